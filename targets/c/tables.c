/* tables.c - the C that tables hold: meanings, which become functions, and preludes. */
#include <inttypes.h>

#include "il/types/descriptors.h"
#include "targets/c/writer.h"
#include "targets/common/c_text.h"

void want_words(writer *w, const char *text)
{
    add_words(w->b.heap, &w->wanted, text, NULL);
}

/* ---- Preludes ---- */

/* The preprocessor has put it all on one line. */
static void say_declaration(buffer *out, declaration d)
{
    size_t braces = 0, parentheses = 0;
    bool at_start = true;
    token before = {{d.start, 0}, false};
    for (const char *at = d.start; at < d.end;) {
        const char *gap = at;
        token t = next_token(&at);
        bool closes_block =
            is_mark(t, "}") && is_mark(before, ";}") && d.function.at && !parentheses && at_start;
        bool opens_block = is_mark(t, "{") && d.function.at && !parentheses &&
                           (is_mark(before, ")") || before.kind == TOKEN_WORD);
        braces -= closes_block && braces;
        if (opens_block && braces == 0)
            say_text(out, "\n");
        else if (at_start)
            say(out, "%*s", (int)(4 * braces), "");
        else
            say_span(out, gap, (size_t)(t.text.at - gap));
        say_span(out, t.text.at, t.text.length);
        braces += opens_block;
        parentheses += is_mark(t, "(") ? 1 : is_mark(t, ")") && parentheses ? (size_t)-1 : 0;
        at_start = opens_block || closes_block || (is_mark(t, ";") && braces && !parentheses);
        say_text(out, at_start ? "\n" : "");
        before = t;
    }
    say_text(out, at_start ? "\n" : "\n\n");
}

typedef VEC(declaration) declaration_vec;

/* Two ILs may have the same table, and so the same prelude. */
static void add_declarations(heap *h, declaration_vec *all, map *seen, const stil_il *il)
{
    for (size_t i = 0; il && i < il->num_preludes; i++) {
        map_entry *entry = map_insert(h, seen, span_of(il->preludes[i]));
        for (const char *at = il->preludes[i];
             entry && !entry->number && *(at += strspn(at, " "));) {
            /* Read first, since a push that fails does not compute its value. */
            const declaration next = next_declaration(&at);
            vec_push(h, all, next);
        }
        if (entry)
            entry->number = 1;
    }
}

/* A function is left out unless something names it.  What it names comes before it, unless that has
 * a prototype, which is never left out. */
void say_preludes(writer *w, buffer *out, const stil_il *const *ils, size_t count)
{
    declaration_vec all = {0};
    map seen = {0};
    for (size_t k = 0; k < count; k++) {
        add_declarations(w->b.heap, &all, &seen, ils[k]->parent);
        add_declarations(w->b.heap, &all, &seen, ils[k]);
    }
    for (int functions = 0; functions < 2; functions++) {
        for (uint32_t i = all.count; i-- > 0;) {
            declaration *d = &all.at[i];
            if ((d->function.at != NULL) != functions)
                continue;
            if (functions && !map_find(&w->wanted, d->function))
                d->end = d->start;
            for (const char *at = d->start; at < d->end;)
                map_insert(w->b.heap, &w->wanted, next_token(&at).text);
        }
    }
    for (uint32_t i = 0; i < all.count; i++)
        if (all.at[i].end > all.at[i].start)
            say_declaration(out, all.at[i]);
}

/* ---- Meanings ---- */

const char *const attr_c_types[] = {"int64_t ", "double ", "bool ", "const char *"};

/* An operand that `many` takes, or that a descriptor made by hand leaves nameless, has its number.
 */
static const char *operand_name(const stil_op_desc *op, uint32_t index, char room[32])
{
    snprintf(room, 32, "stil_operand%u", index);
    bool is_named = index < op->num_operands && op->operands[index].kind != STIL_TYPE_MANY &&
                    op->operands[index].name;
    return is_named ? op->operands[index].name : room;
}

static void say_helper_head(writer *w, const node *a, const char *name, buffer *body)
{
    const stil_op_desc *op = op_of(w->f, a);
    buffer *out = &w->helpers;
    const char *comma = "";
    char room[32];
    say_text(out, "static inline ");
    if (op->num_results == 1)
        say_declarator(w, out, type_of(w->f, a), name);
    else
        say(out, "void %s", name);
    say_text(out, "(");
    for (uint32_t i = 0; i < op->num_attrs + num_operands(a); i++) {
        const char *own =
            i < op->num_attrs ? op->attrs[i].name : operand_name(op, i - op->num_attrs, room);
        if (i < op->num_attrs && op->attrs[i].kind > STIL_ATTR_STRING)
            continue;
        say_text(out, comma);
        comma = ", ";
        if (i < op->num_attrs)
            say(out, "%s%s", attr_c_types[op->attrs[i].kind], own);
        else
            say_declarator(w, out, type_of(w->f, operand(w->f, a, i - op->num_attrs)), own);
        if (!mentions(op, own))
            say(body, "    (void)%s;\n", own);
    }
    for (uint32_t i = 0; op->num_results > 1 && i < op->num_results; i++, comma = ", ") {
        snprintf(room, sizeof room, "*stil_result%u", i);
        say_text(out, comma);
        say_declarator(w, out, type_of(w->f, result(w->f, a, i)), room);
    }
    say(out, "%s)", takes_site(w, a) ? ", uint32_t stil_site" : *comma ? "" : "void");
}

span next_result(const char **at)
{
    const char *start = *at + strspn(*at, " ");
    token t;
    for (size_t depth = 0; (t = next_token(at)).text.length && (depth || !is_mark(t, ","));)
        depth += is_mark(t, "(") ? 1 : is_mark(t, ")") ? (size_t)-1 : 0;
    return (span){start, (size_t)(t.text.at - start)};
}

static void say_results(buffer *out, const stil_op_desc *op, const char *at)
{
    if (op->num_results < 2)
        say(out, op->num_results ? "    return %s;\n" : "    (void)(%s);\n", at);
    for (unsigned i = 0; op->num_results > 1 && i < op->num_results; i++) {
        const span own = next_result(&at);
        say(out, "    *stil_result%u = %.*s;\n", i, (int)own.length, own.at);
    }
}

/* Compilers follow a pointer through the numbers that are made of it, to its old object. */
static const char hiding[] =
    "#ifdef __GNUC__\n    __asm__(\"\" : \"+r\"(a)); /* of any object */\n#endif\n";

/* The result may lie outside the object, so ISO C allows this only on a number.  But clang then
 * cannot follow it through a loop. */
static const char adding_for_clang[] =
    "#ifdef __clang__\n#if !__has_feature(undefined_behavior_sanitizer)\n%s"
    "    return __extension__(a + bytes);\n#endif\n#endif\n";

static void define_helper(writer *w, const node *a, const char *name)
{
    const stil_op_desc *op = op_of(w->f, a);
    buffer body = {w->b.heap, {0}};
    say_helper_head(w, a, name, &body);
    if (applies_stock_op(w->f, a, STOCK_ptr_to_i64) || applies_stock_op(w->f, a, STOCK_i64_to_ptr))
        say_text(&body, hiding);
    if (applies_stock_op(w->f, a, STOCK_add_ptr))
        say(&body, adding_for_clang,
            may_lead_from_null(w->f, a) ? "    __asm__(\"\" : \"+r\"(a)); /* it may be null */\n"
                                        : "");
    for (const stil_clause *c = op->clauses; c && c->kind != STIL_CLAUSE_END; c++) {
        if (c->kind == STIL_CLAUSE_C || c->kind == STIL_CLAUSE_TRAP_IF)
            want_words(w, c->text);
        if (c->kind == STIL_CLAUSE_TRAP_IF) {
            say(&body, "    if (%s)\n        ", c->text);
            say_stop(w, &body, c->number, NULL);
            say_text(&body, ";\n");
        } else if (c->kind == STIL_CLAUSE_C) {
            say_results(&body, op, c->text);
            break;
        }
    }
    const char *text = text_of(&body);
    if (strchr(text, '\n') && strchr(text, '\n')[1] == '\0')
        say(&w->helpers, " { %.*s }\n", (int)body.text.count - 5, text + 4);
    else
        say(&w->helpers, "\n{\n%s}\n", text);
    vec_free(body.heap, &body.text);
}

static const char *new_helper(writer *w, const node *a, bool is_second_form)
{
    const stil_op_desc *op = op_of(w->f, a);
    char wish[160];
    if (works_on_vectors(w, a)) {
        const stil_type *type = vector_operation_of(w->f, a).from;
        snprintf(wish, sizeof wish, "%s %sx%" PRIu32, op->name, lane_name(type->lane),
                 type->num_lanes);
        const char *name = file_name(w, wish);
        define_vector_helper(w, a, name);
        return name;
    }
    /* A user's operator may be named like a built-in, so it ends as internal names do. */
    snprintf(wish, sizeof wish, is_stock_op(op) ? "%s" : "%.150s_",
             is_second_form ? "index_ptr" : op->name);
    const char *name = file_name(w, wish);
    define_helper(w, a, name);
    return name;
}

const char *helper_for(writer *w, const node *a)
{
    const bool is_of_vectors = works_on_vectors(w, a);
    const char **only =
        op_facts_of(w->f, a).arity && !is_of_vectors ? &w->plain_helpers[a->op] : NULL;
    const bool is_second_form =
        applies_stock_op(w->f, a, STOCK_add_ptr) && may_lead_from_null(w->f, a);
    if (only && !is_second_form)
        return *only ? *only : (*only = new_helper(w, a, false));
    say(&w->scratch, "%u", a->op);
    for (uint32_t i = 0; i < num_operands(a) + num_results(a); i++)
        say(&w->scratch, " %u",
            (i < num_operands(a) ? operand(w->f, a, i) : result(w->f, a, i - num_operands(a)))
                ->type);
    for (size_t i = 0; is_of_vectors && a->op == STOCK_shuffle && i < attrs_of(a)->ints.count; i++)
        say(&w->scratch, ",%" PRId64, attrs_of(a)->ints.items[i]);
    map_entry *entry = map_find(&w->helper_names, span_of(text_of(&w->scratch)));
    if (!entry &&
        (entry = map_insert(w->b.heap, &w->helper_names, span_of(take_text(&w->scratch)))))
        entry->pointer = (void *)new_helper(w, a, is_second_form);
    w->scratch.text.count = 0;
    return entry ? entry->pointer : "";
}
