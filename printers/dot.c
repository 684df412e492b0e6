/* dot.c - control-flow graphs for Graphviz, with the text printer's lines in their blocks. */
#include <stil/view.h>

#include "il/module/diagnostic.h"
#include "il/syntax/spell_value.h"
#include "il/tree.h"
#include "printers/text/printer.h"

/* Graphviz recurses on clusters, and cannot take a very long label. */
enum { DEEPEST = 24, LONGEST_LINE = 160 };

typedef struct {
    printer p;
    buffer out, text;
    unsigned depth;
} grapher;

/* Moves what the printer has written into a label, with each line set to the left. */
static void move_text(grapher *g, const char *line_end)
{
    flush_printer(&g->p);
    const char *at = text_of(&g->text);
    for (size_t column = 0, length; *at; at += length) {
        length = utf8_length(at, g->text.text.count - (size_t)(at - g->text.text.at));
        bool is_odd = !length || (length == 3 && memcmp(at, "\xef\xbf", 2) == 0);
        length += !length;
        const char *special = strchr("&<>\"\\", *at);
        if (*at == '\n')
            say_text(&g->out, line_end);
        else if (column == LONGEST_LINE || (is_odd && column < LONGEST_LINE))
            say_text(&g->out, is_odd ? "?" : "...");
        else if (column < LONGEST_LINE && special)
            say(&g->out, *at == '\\' ? "\\\\" : "&#%d;", *at);
        else if (column < LONGEST_LINE)
            say_span(&g->out, at, length);
        column = *at == '\n' ? 0 : column + 1;
    }
    g->text.text.count = 0;
}

static void add_row(grapher *g, const char *style)
{
    if (!g->p.used && !g->text.text.count)
        return;
    say(&g->out, "<tr><td align=\"left\" balign=\"left\"%s>", style);
    g->p.used -= g->p.used && g->p.buffer[g->p.used - 1] == '\n';
    move_text(g, "<br/>\n");
    say_text(&g->out, "</td></tr>\n");
}

static void say_id(grapher *g, const node *n)
{
    say(&g->out, "f%u_%u", g->p.f->symbol.id, n->id);
}

static void add_node(grapher *g, const block *b)
{
    printer *p = &g->p;
    const node *branch = falls_through(b) ? branch_of(p->f, b) : NULL;
    say_id(g, &b->node);
    say_text(&g->out, " [label=<<table border=\"1\" cellborder=\"0\" cellspacing=\"0\" "
                      "cellpadding=\"3\" bgcolor=\"white\" color=\"#57606a\">\n");
    put_name(p, &b->node);
    put_annotations(p, b);
    add_row(g, " bgcolor=\"#e4e7eb\"");
    EACH_NODE (phi, p->f, b->phis)
        put_assign(p, phi);
    add_row(g, " bgcolor=\"#fff4cc\"");
    EACH_NODE (a, p->f, b->node.first)
        put_assign(p, a);
    if (!falls_through(b))
        put_exit(p, b);
    if (branch && branch->arity) {
        put(p, branch->kind == NODE_IF ? "if " : branch->kind == NODE_WHILE ? "while " : "switch ");
        put_operand(p, cond_of(p->f, branch), NULL);
    }
    add_row(g, "");
    say_text(&g->out, "</table>>]\n");
}

static void begin_cluster(grapher *g, const node *stmt)
{
    static const struct {
        const char *word, *fill, *line;
    } looks[] = {{"if", "#f1f8f2", "#8fbf97"},
                 {"loop", "#eef4fd", "#84a9e0"},
                 {"switch", "#faf2fb", "#c39bca"},
                 {"scope", "#fdf6ee", "#dbb184"}};
    size_t kind = (size_t)stmt->kind - NODE_IF;
    say_text(&g->out, "subgraph cluster_");
    say_id(g, stmt);
    say(&g->out, " {\nstyle=\"rounded,filled\" fillcolor=\"%s\" color=\"%s\" label=<",
        looks[kind].fill, looks[kind].line);
    put(&g->p, looks[kind].word);
    if (g->p.namings.at[ref_of(stmt)].labelled) {
        put(&g->p, " ");
        put_name(&g->p, stmt);
    }
    move_text(g, "");
    say_text(&g->out, ">\n");
}

static void add_edge(grapher *g, const block *from, const block *to, const char *style)
{
    say_id(g, &from->node);
    say_text(&g->out, " -> ");
    say_id(g, &to->node);
    say(&g->out, " [%s", style);
}

static void add_edges(grapher *g, const block *b)
{
    static const char *const truths[] = {
        "color=\"#cf222e\" fontcolor=\"#cf222e\" arrowhead=empty label=\" false\"",
        "color=\"#1a7f37\" fontcolor=\"#1a7f37\" label=\" true\""};
    const stil_func *f = g->p.f;
    const node *branch = falls_through(b) ? branch_of(f, b) : NULL;
    EACH_NODE (arm, f, branch ? ref_of(first_entered(f, branch)) : 0) {
        bool is_case = branch->kind == NODE_SWITCH;
        add_edge(g, b, first_block(f, arm),
                 is_case         ? "label=\""
                 : branch->arity ? truths[arm == first_entered(f, branch)]
                                 : "");
        for (size_t i = 0; is_case && arm->cases && i < arm->cases->count && i <= 8; i++)
            say(&g->out, i < 8 ? " %lld" : " ...", (long long)arm->cases->at[i]);
        say_text(&g->out, !is_case ? "]\n" : arm->cases ? "\"]\n" : " default\"]\n");
    }
    if (b->jump) {
        const block *to = block_at(f, b->jump);
        bool goes_back = g->p.order.at[to->node.id] <= g->p.order.at[b->node.id];
        add_edge(g, b, to,
                 goes_back ? "color=\"#0969da\" style=dashed constraint=false"
                 : branch  ? truths[0]
                           : "");
        say_text(&g->out, "]\n");
    }
}

static void add_func(grapher *g, const stil_func *f)
{
    if (!f->body || !name_func(&g->p, f, NULL))
        return;
    say(&g->out, "subgraph cluster_f%u {\nstyle=rounded color=\"#8c959f\" label=<", f->symbol.id);
    put_symbol(&g->p, f);
    put_signature(&g->p, f);
    move_text(g, "");
    say_text(&g->out, ">\n");
    EACH_WALK (w, f, node_at(f, f->body)) {
        if (w.at->kind == NODE_BLOCK && (w.at->reachable || w.at->first))
            add_node(g, (const block *)w.at);
        else if (is_compound(w.at) && !w.leaving && g->depth++ < DEEPEST)
            begin_cluster(g, w.at);
        else if (is_compound(w.at) && w.leaving && --g->depth < DEEPEST)
            say_text(&g->out, "}\n");
    }
    say_text(&g->out, "}\n");
    EACH_BLOCK (b, f)
        if (b->node.reachable)
            add_edges(g, b);
}

bool stil_print_dot(FILE *file, const stil_node *module_or_func, unsigned flags)
{
    const stil_module *m = stil_module_of(module_or_func);
    const stil_func *only = stil_func_of(module_or_func);
    if (!m || !check_flags(blame_node(module_or_func), "stil_print_dot", flags, ALL_PRINT_FLAGS))
        return false;
    grapher g = {.depth = 0};
    bool opened =
        open_printer(&g.p, m, &(stil_print_options){.flags = flags & ~(unsigned)STIL_PRINT_COLOR});
    g.out = g.text = (buffer){&g.p.heap, {0}};
    g.p.out = sink_to(&g.text);
    g.p.shows_all = true;
    say_text(&g.out, "digraph stil {\n"
                     "graph [fontname=monospace fontsize=11 labeljust=l nodesep=0.4 ranksep=0.3]\n"
                     "node [shape=plain fontname=monospace fontsize=11]\n"
                     "edge [fontname=monospace fontsize=10 color=\"#57606a\" arrowsize=0.7]\n");
    for (const stil_func *f = only ? only : stil_first_func(m); opened && f;
         f = only ? NULL : stil_next_func(f))
        add_func(&g, f);
    say_text(&g.out, "}\n");
    bool written = write_buffer(file, &g.out);
    return close_printer(&g.p) && written;
}
