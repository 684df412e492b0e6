/* comments.c - colours, and what the text form can show beside the code. */
#include "il/func.h"
#include "il/handle.h"
#include "il/syntax/spell_value.h"
#include "printers/text/printer.h"

void paint(printer *p, ink c)
{
    static const char *const codes[] = {"\033[0m",  "\033[1;35m", "\033[36m", "\033[33m",
                                        "\033[32m", "\033[34m",   "\033[1m",  "\033[2m"};
    put(p, codes[c]);
}

static void begin_remark(printer *p, bool *any, const char *words)
{
    if (!*any)
        set_color(p, COLOR_COMMENT);
    put(p, *any ? "; " : "  # ");
    put(p, words);
    *any = true;
    p->in_comment = true;
}

static void remark_on_uses(printer *p, bool *any, const node *n)
{
    bool is_func = !n;
    size_t count = is_func ? stil_num_params(p->f) : is_assign(n) ? num_results(n) : 0;
    for (size_t i = 0; i < count; i++) {
        const node *var = is_func ? param_at(p->f, i) : result(p->f, n, i);
        if (i == 0)
            begin_remark(p, any, "uses: ");
        put(p, i ? ", " : "");
        spell_integer(sink_of(p), var->retired ? 0 : var->uses);
    }
}

static void remark_on_types(printer *p, bool *any, const node *n)
{
    for (uint32_t i = 0; n->kind != NODE_PHI && i < num_operands(n); i++) {
        const node *var = operand(p->f, n, i);
        if (i == 0)
            begin_remark(p, any, "operands: ");
        put(p, i ? ", " : "");
        put(p, var ? type_of(p->f, var)->name : "<missing>");
    }
}

static void remark_on_edges(printer *p, bool *any, const block *b)
{
    begin_remark(p, any, b->node.reachable ? "preds:" : "unreachable");
    sort_preds(p, b);
    for (uint32_t i = 0; i < p->entries.count; i++) {
        put(p, " ");
        put_name(p, &p->entries.at[i].pred->node);
    }
    if (!b->node.reachable)
        return;
    put(p, b->num_preds ? "; succs:" : " none; succs:");
    const stil_block *handle = (const stil_block *)b, *succ = stil_first_succ(handle);
    put(p, succ ? "" : " none");
    for (; succ; succ = stil_next_succ(handle, succ)) {
        put(p, " ");
        put_name(p, (const node *)succ);
    }
}

/* Nothing in it may end the comment, or work a terminal. */
static void remark_for_user(printer *p, bool *any, const stil_node *handle)
{
    const char *text = p->options.comment(handle, p->options.user);
    if (text && *text)
        begin_remark(p, any, "");
    for (size_t left = text ? strlen(text) : 0, length; left > 0; text += length, left -= length) {
        bool is_safe = is_printable((span){text, left}, &length);
        put_span(p, is_safe ? text : " ", is_safe ? length : 1);
    }
}

void put_remarks(printer *p, const stil_node *handle, bool is_label)
{
    const node *n = inner_node(handle);
    bool any = false, is_exit = n && n->kind == NODE_BLOCK && !is_label;
    if ((p->flags & STIL_PRINT_EDGES) && n && is_label)
        remark_on_edges(p, &any, (const block *)n);
    if ((p->flags & STIL_PRINT_TYPES) && n && !is_label && n->kind != NODE_LOCAL)
        remark_on_types(p, &any, n);
    if ((p->flags & STIL_PRINT_USES) && (n || stil_body(stil_func_of(handle))))
        remark_on_uses(p, &any, n);
    if (p->options.comment && !is_exit)
        remark_for_user(p, &any, handle);
    p->in_comment = false;
    if (any)
        set_color(p, COLOR_NONE);
}
