/* names.c - variables and the scopes and functions that hold them, and constant ints. */
#include <inttypes.h>

#include "../high/kernels.h"
#include "compiler.h"

void open_scope(compiler *c)
{
    c->scope++;
}

void close_scope(compiler *c)
{
    for (; c->newest && c->newest->scope == c->scope; c->newest = c->newest->older)
        c->newest->name->variable = c->newest->hidden;
    c->scope--;
}

stil_func *begin_function(compiler *c, const char *title, const stil_type *signature,
                          unsigned place)
{
    stil_func *f = stil_new_func(c->m, title, signature);
    c->b = stil_build(f, STIL_DEFAULT_UNWRITTEN);
    c->place = place;
    move_to(c, c->position);
    open_scope(c);
    return f;
}

void end_function(compiler *c)
{
    while (c->scope)
        close_scope(c);
    stil_finish(c->b);
    c->b = c->set_up;
    c->place = IN_SET_UP;
}

static bool exists_only_while_compiling(type t)
{
    return t.kind == FIELD || t.kind == KERNEL;
}

variable *declare(compiler *c, const node *declaration, value initial, const char *role)
{
    name *n = declaration->name;
    if (n->variable && n->variable->scope == c->scope)
        FAIL(c, declaration->position, "`%s` has been declared already, in line %" PRIu32, n->text,
             n->variable->position.line);
    variable *v = NEW(c, variable, 1);
    *v = (variable){n,
                    initial.type,
                    role,
                    c->scope == 0,
                    .scope = c->scope,
                    .num_branches = c->num_branches,
                    .position = declaration->position,
                    .hidden = n->variable,
                    .older = c->newest};
    v->lacks_value = !initial.var;
    if (v->is_global && !exists_only_while_compiling(v->type)) {
        v->global = stil_new_global(c->m, symbol_name(c, n->text), il_type(c, v->type), NULL);
        keep(c, v->type, initial.var, NULL);
        if (initial.var)
            stil_set_global(c->b, v->global, initial.var);
    } else if (role || exists_only_while_compiling(v->type)) {
        v->var = initial.var;
        if (v->var && !stil_name(v->var) && !stil_is_literal(v->var))
            stil_set_name(v->var, n->text);
    } else {
        v->local = stil_declare(c->b, n->text, initial.var);
    }
    return c->newest = n->variable = v;
}

value value_of(compiler *c, const variable *v)
{
    if (v->lacks_value)
        FAIL(c, c->position, "`%s` has no value yet", v->name->text);
    if (v->is_constant)
        return int_value(c, v->constant);
    if (v->global || v->local)
        return make_value(c, v->type,
                          v->global ? stil_get_global(c->b, v->global) : stil_get(c->b, v->local));
    return make_value(c, v->type,
                      v->is_global && c->b != c->set_up ? copy_from_set_up(c, v->var) : v->var);
}

value read_variable(compiler *c, const node *use)
{
    const name *n = use->name;
    if (n->variable)
        return value_of(c, n->variable);
    for (const kernel_desc *k = kernels; k->name; k++)
        if (strcmp(k->name, n->text) == 0)
            return make_value(c, (type){KERNEL, .continuity = k->continuity},
                              stil_i64(c->b, k - kernels));
    FAIL(c, use->position,
         n->function ? "`%s` is a function, and needs its arguments" : "`%s` has not been declared",
         n->text);
}

void assign(compiler *c, const node *assignment, value given)
{
    variable *v = assignment->name->variable;
    const char *text = assignment->name->text;
    if (v->role)
        FAIL(c, assignment->position, "`%s` is %s, and cannot be assigned to", text, v->role);
    if (v->is_global && !(c->place & (IN_SET_UP | IN_GLOBAL_STEP)))
        FAIL(c, assignment->position, "`%s` is a global, which only a global block can assign to",
             text);
    if (!v->is_global && exists_only_while_compiling(v->type) && c->num_branches > v->num_branches)
        FAIL(c, assignment->position, "`%s` has the type %s, so no if or loop can change it", text,
             type_name(c, v->type));
    const bool is_fixed =
        v->is_global && (exists_only_while_compiling(v->type) || v->type.kind == IMAGE);
    if (is_fixed && !(v->lacks_value && c->place == IN_SET_UP && !c->num_branches))
        FAIL(c, assignment->position,
             "`%s` has the type %s, so it gets just one value, and not in an if or a loop", text,
             type_name(c, v->type));
    stil_var *var = convert(c, given, v->type).var;
    v->is_assigned = true;
    v->lacks_value = false;
    if (v->local) {
        stil_set(c->b, v->local, var);
    } else if (v->global) {
        keep(c, v->type, var, is_dynamic(v->type) ? stil_get_global(c->b, v->global) : NULL);
        stil_set_global(c->b, v->global, var);
    } else {
        v->var = var;
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): the parser limits the depth */
bool find_constant(const node *e, int64_t *result)
{
    const variable *v = e->kind == EXPR_NAME ? e->name->variable : NULL;
    *result = v ? v->constant : e->integer;
    if (e->kind != EXPR_OPERATOR)
        return e->kind == EXPR_INT || (v && v->is_constant);
    int64_t x = 0, y = 0;
    if ((e->count == 2 && !find_constant(e->parts[0], &x)) ||
        !find_constant(e->parts[e->count - 1], &y) || x != (int32_t)x || y != (int32_t)y ||
        e->name->text[1])
        return false;
    const char mark = e->name->text[0];
    const bool divides = (mark == '/' || mark == '%') && y;
    *result = mark == '+'   ? x + y
              : mark == '-' ? x - y
              : !divides    ? x * y
              : mark == '/' ? x / y
                            : x % y;
    return (divides || strchr("+-*", mark)) && *result == (int32_t)*result;
}

int expect_constant(compiler *c, const node *e, int least, int most)
{
    int64_t number;
    if (!find_constant(e, &number) || number < least || number > most)
        FAIL(c, e->position, "expected a constant int from %d to %d", least, most);
    return (int)number;
}
