/* meanings.c - reads the preludes when something needs them, and the clauses of operators. */
#include "passes/meanings/meanings.h"

#include <limits.h>

#include "passes/meanings/reader.h"

c_reader *new_c_reader(heap *h, const stil_il *il)
{
    c_reader *r = heap_zeroed(h, 1, sizeof *r);
    if (r) {
        r->heap = h;
        r->il = il;
        pool_init(&r->pool, h, 8);
    }
    return r;
}

void free_c_reader(c_reader *r)
{
    if (!r)
        return;
    map_free(r->heap, &r->names);
    map_free(r->heap, &r->tags);
    map_free(r->heap, &r->library);
    map_free(r->heap, &r->meanings);
    pool_release(&r->pool);
    heap_free(r->heap, r);
}

/* ---- Preludes ---- */

static void read_one_declaration(c_reader *r, void *unused)
{
    (void)unused;
    read_declaration(r);
}

static void note_failure(c_reader *r, void *why_not)
{
    declare_name(r, (c_name){r->declaring, .why_not = why_not});
}

/* A declaration that cannot be read matters only to what uses it. */
static void read_preludes_of(c_reader *r, const stil_il *il)
{
    for (size_t i = 0; il && i < il->num_preludes; i++) {
        for (const char *at = il->preludes[i]; *(at += strspn(at, " \t\n;"));) {
            r->declaring = (span){0};
            const char *why_not =
                attempt(r, next_declaration(&at).start, read_one_declaration, NULL);
            if (why_not && r->declaring.length)
                attempt(r, "", note_failure, (void *)why_not);
        }
    }
}

static void read_preludes(c_reader *r)
{
    if (r->has_read_preludes)
        return;
    r->has_read_preludes = true;
    read_preludes_of(r, r->il->parent);
    read_preludes_of(r, r->il);
}

/* Many meanings are formulas of their operands, and are read far sooner without. */
static void read_preludes_for(c_reader *r, const char *text)
{
    for (token t; !r->has_read_preludes && (t = next_token(&text)).kind != TOKEN_END;)
        if (t.kind == TOKEN_WORD && !find_c_name(r, t.text, false) && !library_type(t.text) &&
            !is_in_library(t.text) && !span_is(t.text, "float") && !span_is(t.text, "double"))
            read_preludes(r);
}

/* ---- Types ---- */

static void read_whole_type(c_reader *r, void *type)
{
    const c_type *found = read_type_name(r);
    expect(r, "");
    *(const c_type **)type = found;
}

const c_type *read_declared_type(c_reader *r, const stil_type_desc *desc)
{
    const char *text = desc->c_type ? desc->c_type : "";
    const c_type *type = NULL;
    read_preludes_for(r, text);
    attempt(r, text, read_whole_type, (void *)&type);
    /* The compiler has said how large it is, which shows whether all of it was understood. */
    if (type && !type->is_opaque && type->size == desc->size && type->alignment == desc->alignment)
        return type;
    c_type *opaque = pool_alloc(&r->pool, sizeof *opaque);
    if (opaque)
        *opaque =
            (c_type){C_UNKNOWN,
                     (uint32_t)desc->size,
                     (uint32_t)desc->alignment,
                     num_words((uint32_t)desc->size),
                     .is_opaque = true,
                     .flaw = type && type->flaw ? type->flaw
                                                : "a type that no prelude defines in plain words"};
    return opaque;
}

/* ---- Operators ---- */

typedef struct {
    const stil_op_desc *op;
    const stil_type_kind *kinds;
    c_meaning *meaning;
} request;

static const c_type *c_type_for(c_reader *r, stil_type_kind kind)
{
    const c_type *type = kind < STIL_TYPE_DECLARED
                             ? c_type_of_kind(kind)
                             : read_declared_type(r, r->il->types[kind - STIL_TYPE_DECLARED]);
    if (!type)
        decline(r, "it takes or gives a tuple, an array or a function");
    if (type->num_scalars > MOST_SCALARS)
        decline(r, "a value has more than %d scalars", MOST_SCALARS);
    return type;
}

static c_variable *declare_field(c_reader *r, const char *name, const c_type *type)
{
    c_variable *variable = ALLOT(r, c_variable, span_of(name), .type = type);
    declare_name(r, (c_name){variable->name, .variable = variable});
    return variable;
}

static void declare_fields(c_reader *r, const request *asked)
{
    const stil_op_desc *op = asked->op;
    const c_type *const attr_types[] = {C_LONG, &c_double, &c_bool,
                                        pointer_to(r, c_integer(1, CHAR_MIN < 0))};
    r->at.is_local = true;
    for (unsigned i = 0; i < op->num_attrs; i++)
        if (mentions(op, op->attrs[i].name))
            asked->meaning->attrs[i] =
                declare_field(r, op->attrs[i].name, attr_types[op->attrs[i].kind]);
    for (unsigned i = 0; i < op->num_operands; i++)
        if (mentions(op, op->operands[i].name))
            asked->meaning->operands[i] =
                declare_field(r, op->operands[i].name, c_type_for(r, asked->kinds[i]));
}

/* Reads each function that the calls can lead to. */
static void read_callees(c_reader *r, const c_call *calls)
{
    c_call *waiting = NULL;
    r->visits++;
    for (;;) {
        for (; calls; calls = calls->next) {
            if (calls->callee->visit != r->visits)
                waiting = ALLOT(r, c_call, calls->callee, waiting);
            calls->callee->visit = r->visits;
        }
        if (!waiting)
            return;
        c_function *f = waiting->callee;
        waiting = waiting->next;
        if (f->text)
            f->why_not = attempt(r, f->text, read_function_body, f);
        f->text = NULL;
        if (f->why_not)
            decline(r, "`%.*s` cannot be read: %s", SPAN_ARGS(f->name), f->why_not);
        calls = f->calls;
    }
}

static c_step **add_step(c_reader *r, c_step **last, const c_expr *value, stil_trap_code trap)
{
    *last = ALLOT(r, c_step, value, trap, NULL);
    return &(*last)->next;
}

static c_step **read_results(c_reader *r, const request *asked, c_step **last)
{
    const stil_op_desc *op = asked->op;
    if (!op->num_results)
        return add_step(r, last, convert(r, read_expression(r), &c_void), STIL_NO_TRAP);
    for (unsigned i = 0; i < op->num_results; i++) {
        if (i)
            expect(r, ",");
        const c_type *type = c_type_for(r, asked->kinds[op->num_operands + i]);
        c_expr *value = op->num_results == 1 ? read_expression(r) : read_argument(r);
        last = add_step(r, last, convert(r, value, type), STIL_NO_TRAP);
    }
    return last;
}

static void read_clauses(c_reader *r, void *with)
{
    const request *asked = with;
    c_step *first = NULL, **last = &first;
    if (!has_c_text(asked->op))
        decline(r, "it has no meaning in C");
    declare_fields(r, asked);
    for (const stil_clause *c = asked->op->clauses; c->kind != STIL_CLAUSE_END; c++) {
        if (c->kind != STIL_CLAUSE_C && c->kind != STIL_CLAUSE_TRAP_IF)
            continue;
        read_preludes_for(r, c->text);
        r->at.rest = c->text;
        advance(r);
        last = c->kind == STIL_CLAUSE_C
                   ? read_results(r, asked, last)
                   : add_step(r, last, convert(r, read_expression(r), &c_bool), c->number);
        expect(r, "");
        if (c->kind == STIL_CLAUSE_C)
            break;
    }
    read_callees(r, r->at.calls);
    asked->meaning->steps = first;
}

const c_meaning *read_meaning(c_reader *r, const stil_op_desc *op, const stil_type_kind *kinds)
{
    struct {
        const stil_op_desc *op;
        stil_type_kind kinds[2 * STIL_FIELDS_MAX];
    } key = {op, {0}};
    const size_t size = (op->num_operands + op->num_results) * sizeof *kinds;
    memcpy(key.kinds, kinds, size);
    span bytes = {(const char *)&key, sizeof key.op + size};
    map_entry *entry = map_find(&r->meanings, bytes);
    if (entry)
        return entry->pointer;
    c_meaning *meaning = pool_alloc(&r->pool, sizeof *meaning);
    if (!meaning || !(bytes.at = pool_copy(&r->pool, bytes.at, bytes.length)) ||
        !(entry = map_insert(r->heap, &r->meanings, bytes)))
        return NULL;
    *meaning = (c_meaning){0};
    entry->pointer = meaning;
    meaning->why_not = attempt(r, "", read_clauses, &(request){op, kinds, meaning});
    return heap_exhausted(r->heap) ? NULL : meaning;
}
