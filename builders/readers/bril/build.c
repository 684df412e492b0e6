/* build.c - from Bril's instructions to calls of the goto builder. */
#include "builders/readers/bril/reader.h"
#include "il/literal.h"
#include "il/module/symbol.h"

typedef struct {
    program *p;
    input *in;
    stil_func *f;
    stil_builder *b;
    map variables; /* a local, or NULL until the type is known */
    map labels;
    const instruction *now;

    /* The arguments of the instruction in hand, by kind. */
    VEC(stil_var *) vars;
    stil_label *targets[2];
    uint32_t num_targets;
    stil_func *callee;
} translator;

static const struct {
    const char *name;
    bril_op opcode;
} operators[] = {
    {"add", bril_OP_add_i64},
    {"sub", bril_OP_sub_i64},
    {"mul", bril_OP_mul_i64},
    {"div", bril_OP_div_wrap_i64},
    {"eq", bril_OP_eq_i64},
    {"lt", bril_OP_lt_i64},
    {"gt", bril_OP_gt_i64},
    {"le", bril_OP_le_i64},
    {"ge", bril_OP_ge_i64},
    {"not", bril_OP_not_bool},
    {"and", bril_OP_and_bool},
    {"or", bril_OP_or_bool},
    {"print", bril_OP_print},
    {"fadd", bril_OP_add_f64},
    {"fsub", bril_OP_sub_f64},
    {"fmul", bril_OP_mul_f64},
    {"fdiv", bril_OP_div_f64},
    {"feq", bril_OP_eq_f64},
    {"flt", bril_OP_lt_f64},
    {"fgt", bril_OP_gt_f64},
    {"fle", bril_OP_le_f64},
    {"fge", bril_OP_ge_f64},
    {"alloc", bril_OP_alloc},
    {"free", bril_OP_free},
    {"load", bril_OP_load},
    {"store", bril_OP_store},
    {"ptradd", bril_OP_ptradd},
    {"ceq", bril_OP_eq_char},
    {"clt", bril_OP_lt_char},
    {"cgt", bril_OP_gt_char},
    {"cle", bril_OP_le_char},
    {"cge", bril_OP_ge_char},
    {"char2int", bril_OP_char_to_i64},
    {"int2char", bril_OP_i64_to_char},
    {"float2bits", bril_OP_f64_to_bits},
    {"bits2float", bril_OP_bits_to_f64},
};

static const struct {
    const char *name, *extension;
} unsupported[] = {
    {"phi", "SSA"},
    {"set", "SSA"},
    {"get", "SSA"},
    {"undef", "SSA"},
    {"speculate", "speculation"},
    {"commit", "speculation"},
    {"guard", "speculation"},
    {"getmbr", "struct"},
    {"isnull", "struct"},
};

static const char *text_of(const translator *t, span name)
{
    return module_copy(t->in->module, name.at, name.length);
}

/* ---- Variables and labels ---- */

/* Notes that a variable is assigned, and gives it a local if `type` is known. */
static stil_local *declare(translator *t, span name, const stil_type *type)
{
    map_entry *entry = map_insert(t->p->heap, &t->variables, name);
    if (!entry || !type)
        return NULL;
    if (!entry->pointer)
        entry->pointer = stil_declare_unwritten(t->b, text_of(t, name), type);
    if (entry->pointer && stil_type_of(entry->pointer) != type)
        fail_at(
            t->in, name.at, "the variable '%.*s' has the type %s, and is given a value of type %s",
            SPAN_ARGS(name), bril_spell(stil_type_of(entry->pointer)).text, bril_spell(type).text);
    return entry->pointer;
}

static bool assign(translator *t, stil_var *var)
{
    const instruction *i = t->now;
    if (var && i->type && i->type != stil_type_of(var))
        return fail_at(t->in, i->op.at, "'%.*s' is declared as %s, but this gives %s",
                       SPAN_ARGS(i->name), bril_spell(i->type).text,
                       bril_spell(stil_type_of(var)).text);
    if (var)
        stil_set(t->b, declare(t, i->name, stil_type_of(var)), var);
    return stil_ok(t->in->module);
}

static bool declare_label(translator *t, span name)
{
    map_entry *entry = map_insert(t->p->heap, &t->labels, name);
    if (entry && entry->pointer)
        return fail_at(t->in, name.at - 1, "the label '.%.*s' is defined twice", SPAN_ARGS(name));
    return entry && (entry->pointer = stil_new_label(t->b, text_of(t, name)));
}

static bool read_arg(translator *t, span arg)
{
    span bare = {arg.at + 1, arg.length - 1};
    if (*arg.at == '@') {
        if (t->callee || !span_is(t->now->op, "call"))
            return fail_at(t->in, arg.at, "did not expect a function here");
        t->callee = (stil_func *)find_symbol(t->in->module, bare);
        return t->callee ||
               fail_at(t->in, arg.at, "the function %.*s is not defined", SPAN_ARGS(arg));
    }
    const map_entry *entry =
        *arg.at == '.' ? map_find(&t->labels, bare) : map_find(&t->variables, arg);
    if (!entry || !entry->pointer)
        return fail_at(t->in, arg.at, "the %s '%.*s' %s", *arg.at == '.' ? "label" : "variable",
                       SPAN_ARGS(arg),
                       entry ? "is used before its type is known; state the type"
                             : "is not defined");
    if (*arg.at != '.')
        return vec_push(t->p->heap, &t->vars, stil_get(t->b, entry->pointer));
    if (t->num_targets < COUNT_OF(t->targets))
        t->targets[t->num_targets] = entry->pointer;
    t->num_targets++;
    return true;
}

/* ---- Instructions ---- */

enum { ANY_NUMBER = -1 };

static bool check_shape(translator *t, int vars, uint32_t targets, bool gives_value)
{
    const instruction *i = t->now;
    if (vars != ANY_NUMBER && t->vars.count != (uint32_t)vars)
        return fail_at(t->in, i->op.at, "%.*s expects %d argument%s, found %u", SPAN_ARGS(i->op),
                       vars, vars == 1 ? "" : "s", t->vars.count);
    if (t->num_targets != targets)
        return fail_at(t->in, i->op.at, "%.*s expects %u label%s, found %u", SPAN_ARGS(i->op),
                       targets, targets == 1 ? "" : "s", t->num_targets);
    if (gives_value != (i->name.length > 0))
        return fail_at(t->in, i->op.at,
                       gives_value ? "the value of this %.*s must be assigned to a variable"
                                   : "this %.*s gives no value to assign",
                       SPAN_ARGS(i->op));
    return true;
}

static bool build_operator(translator *t, bril_op opcode)
{
    const instruction *i = t->now;
    const stil_op_desc *op = bril_il()->ops[opcode];
    if (!check_shape(t, opcode == bril_OP_print ? ANY_NUMBER : (int)op->num_operands, 0,
                     op->num_results))
        return false;
    if (opcode == bril_OP_alloc && stil_type_kind_of(i->type) != bril_TYPE_pointer)
        return fail_at(t->in, i->name.at,
                       "the variable that alloc assigns needs a type such as ptr<int>");
    stil_attr element = {.type = stil_type_arg_at(i->type, 0).type};
    const stil_assign *a = stil_emit(t->b, opcode, &element, t->vars.at, t->vars.count);
    return a && assign(t, stil_result(a, 0));
}

static bool build_call(translator *t)
{
    if (!t->callee)
        return fail_at(t->in, t->now->op.at, "call expects a function, such as @f");
    if (!check_shape(t, ANY_NUMBER, 0, t->callee->symbol.type->num_results))
        return false;
    const stil_assign *a = stil_call(t->b, t->callee, t->vars.at, t->vars.count);
    return a && assign(t, stil_result(a, 0));
}

static bool build_control(translator *t)
{
    span op = t->now->op;
    if (span_is(op, "jmp") && check_shape(t, 0, 1, false))
        stil_goto(t->b, t->targets[0]);
    else if (span_is(op, "br") && check_shape(t, 1, 2, false))
        stil_branch(t->b, t->vars.at[0], t->targets[0], t->targets[1]);
    else if (span_is(op, "ret") && check_shape(t, ANY_NUMBER, 0, false))
        stil_return_values(t->b, t->vars.at, t->vars.count);
    else if (!span_is(op, "nop") || !check_shape(t, 0, 0, false))
        return fail_at(t->in, op.at, "Bril has no operation '%.*s'", SPAN_ARGS(op));
    return stil_ok(t->in->module);
}

static bool build_instruction(translator *t, const instruction *i)
{
    t->now = i;
    stil_at(t->b, i->position);
    if (!i->op.length) {
        stil_place(t->b, map_find(&t->labels, i->name)->pointer);
        return true;
    }
    for (size_t k = 0; k < COUNT_OF(unsupported); k++)
        if (span_is(i->op, unsupported[k].name))
            return fail_at(t->in, i->op.at,
                           "'%s' belongs to Bril's %s extension, which is not supported",
                           unsupported[k].name, unsupported[k].extension);
    t->vars.count = t->num_targets = 0;
    t->callee = NULL;
    for (uint32_t k = 0; k < i->num_args; k++)
        if (!read_arg(t, t->p->args.at[i->first_arg + k]))
            return false;

    if (span_is(i->op, "const"))
        return check_shape(t, 0, 0, true) &&
               assign(t, (stil_var *)literal(t->f, i->type, &i->constant));
    if (span_is(i->op, "id"))
        return check_shape(t, 1, 0, true) && assign(t, t->vars.at[0]);
    if (span_is(i->op, "call"))
        return build_call(t);
    for (size_t k = 0; k < COUNT_OF(operators); k++)
        if (span_is(i->op, operators[k].name))
            return build_operator(t, operators[k].opcode);
    return build_control(t);
}

static bool declare_names(translator *t, const function *f)
{
    for (uint32_t k = f->first; k < f->end && stil_ok(t->in->module); k++) {
        const instruction *i = &t->p->code.at[k];
        if (k - f->first < f->num_params) {
            if (map_find(&t->variables, i->name))
                return fail_at(t->in, i->name.at, "there are two parameters called '%.*s'",
                               SPAN_ARGS(i->name));
            stil_set(t->b, declare(t, i->name, i->type), stil_param(t->f, k - f->first));
        } else if (!i->op.length) {
            declare_label(t, i->name);
        } else if (i->name.length) {
            declare(t, i->name, i->type);
        }
    }
    return stil_ok(t->in->module);
}

static bool build_function(translator *t, const function *f)
{
    map_clear(t->p->heap, &t->variables);
    map_clear(t->p->heap, &t->labels);
    t->f = f->func;
    t->b = stil_build_gotos(f->func, 0);
    bool ok = t->b && declare_names(t, f);
    for (uint32_t k = f->first + f->num_params; ok && k < f->end; k++)
        ok = build_instruction(t, &t->p->code.at[k]);
    stil_at(t->b, f->closing);
    /* Running off the end with no value is an error in Bril only if it happens. */
    if (ok && f->func->symbol.type->num_results)
        stil_trap(t->b, STIL_TRAP_UNREACHABLE);
    return ok && stil_finish(t->b);
}

bool build_bril(program *p)
{
    translator t = {.p = p, .in = &p->in};
    bool ok = true;
    for (uint32_t i = 0; ok && i < p->functions.count; i++)
        ok = build_function(&t, &p->functions.at[i]);
    map_free(p->heap, &t.variables);
    map_free(p->heap, &t.labels);
    vec_free(p->heap, &t.vars);
    return ok;
}
