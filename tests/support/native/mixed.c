/* mixed.c - builds random statements straight away.  Only the bits of a NaN could differ from one
 * engine to another, so nothing looks at those. */
#include "tests/support/native/mixed.h"

enum {
    MOST_LOCALS = 40,
    MOST_FUNCS = 4,
    MOST_PARAMS = 18,
    MOST_DEPTH = 5,
    SLOT_BYTES = 64,
    LAPS = 40
};
enum { NUM_KINDS = STIL_TYPE_F64 - STIL_TYPE_BOOL + 1 };

typedef struct {
    uint64_t seed;
    stil_module *m;
    stil_func *emit, *funcs[MOST_FUNCS];
    stil_global *globals[NUM_KINDS];
    unsigned num_funcs;

    base_builder b;
    stil_local *locals[MOST_LOCALS], *fuel;
    unsigned num_locals, budget, calls_in_100;
    base_var slots[3]; /* for integers, and for each kind of float */
    stil_stmt *exits[MOST_DEPTH + 1];
    unsigned num_exits;
} mixer;

static const stil_type *random_type(mixer *x)
{
    return stil_scalar_type((stil_type_kind)(STIL_TYPE_BOOL + roll(&x->seed, NUM_KINDS)));
}

static stil_local *local_of_type(mixer *x, const stil_type *type)
{
    for (unsigned i = roll(&x->seed, x->num_locals);; i = (i + 1) % x->num_locals)
        if (stil_type_of(x->locals[i]) == type)
            return x->locals[i];
}

static stil_var *random_constant(mixer *x, const stil_type *type)
{
    static const int64_t numbers[] = {
        0,   1,    -1,        2,         3,           4,         5,
        7,   8,    9,         10,        31,          64,        -6,
        255, 1000, INT32_MIN, INT32_MAX, 0x100000000, INT64_MIN, 0x123456789abcdef};
    const int64_t number = numbers[roll(&x->seed, LENGTH(numbers))];
    stil_builder *b = x->b.raw;
    return type == STIL_BOOL  ? stil_bool(b, number & 1)
           : type == STIL_I32 ? stil_i32(b, (int32_t)number)
           : type == STIL_I64 ? stil_i64(b, number)
           : type == STIL_F32 ? stil_f32(b, (float)number / 4)
                              : stil_f64(b, (double)number / 4);
}

static stil_var *apply(mixer *x, const char *format, const stil_type *type, stil_var *a,
                       stil_var *b)
{
    const int opcode = op_named(format, stil_type_name(type), NULL);
    return stil_result(stil_emit(x->b.raw, opcode, NULL, (stil_var *[]){a, b}, b ? 2 : 1), 0);
}

static base_var random_place(mixer *x, const stil_type *type)
{
    const base_builder b = x->b;
    const int64_t size = (int64_t)stil_type_size(type);
    base_var at = x->slots[type == STIL_F32 ? 1 : type == STIL_F64 ? 2 : 0];
    if (roll(&x->seed, 2)) {
        const base_var index = base_op_and_i64(
            b, (base_var){stil_get(b.raw, local_of_type(x, STIL_I64))}, base_i64(b, 3));
        at = base_op_add_ptr(b, at, base_op_mul_i64(b, index, base_i64(b, size)));
    }
    return base_op_add_ptr(b, at, base_i64(b, size * roll(&x->seed, 4)));
}

static bool is_fit(const stil_op_desc *op, const stil_type *type, bool is_bold)
{
    bool is = !op->num_attrs && op->num_results &&
              op->results[op->num_results - 1].kind == stil_type_kind_of(type) &&
              !(stil_op_traits(op) & (is_bold ? STIL_READS : STIL_MAY_TRAP)) &&
              (is_bold || !strstr(op->table, "math.def")) && !strstr(op->name, "_to_bits") &&
              !strstr(op->name, "copysign");
    for (unsigned i = 0; i < op->num_operands; i++)
        is &= op->operands[i].kind >= STIL_TYPE_BOOL && op->operands[i].kind <= STIL_TYPE_F64;
    return is;
}

/* NOLINTBEGIN(misc-no-recursion) */

static stil_var *random_value(mixer *x, const stil_type *type, unsigned depth);

static stil_var *random_operation(mixer *x, const stil_type *type, unsigned depth)
{
    const stil_il *il = base_il();
    const bool is_bold = roll(&x->seed, 6) == 0;
    uint32_t opcode;
    do
        opcode = roll(&x->seed, (uint32_t)il->num_ops);
    while (!is_fit(il->ops[opcode], type, is_bold));
    const stil_op_desc *op = il->ops[opcode];
    stil_var *operands[3];
    for (unsigned i = 0; i < op->num_operands; i++)
        operands[i] = random_value(x, stil_scalar_type(op->operands[i].kind), depth + 1);
    const stil_assign *a = stil_emit(x->b.raw, (int)opcode, NULL, operands, op->num_operands);
    if (op->num_results == 2 && roll(&x->seed, 2))
        stil_set(x->b.raw, local_of_type(x, stil_type_of(stil_result(a, 0))), stil_result(a, 0));
    return stil_result(a, op->num_results - 1U);
}

static stil_var *random_value(mixer *x, const stil_type *type, unsigned depth)
{
    stil_builder *b = x->b.raw;
    const uint32_t choice = roll(&x->seed, 12 + 12 * depth * depth + 12 * depth);
    if (choice < 6)
        return random_operation(x, type, depth);
    if (choice < 9 && type != STIL_BOOL) {
        static const char *const usual[] = {"add_%s", "sub_%s", "mul_%s"};
        stil_var *first = random_value(x, type, depth + 1);
        return apply(x, usual[choice % 3], type, first, random_value(x, type, depth + 1));
    }
    if (choice == 9) {
        stil_var *operands[3];
        for (size_t i = 0; i < 3; i++)
            operands[i] = random_value(x, i ? type : STIL_BOOL, depth + 1);
        return stil_result(stil_emit(b, op_named("select", "", ""), NULL, operands, 3), 0);
    }
    if (choice % 16 == 10)
        return apply(x, "load_%s", type, random_place(x, type).raw, NULL);
    if (choice % 32 == 11)
        return stil_get_global(b, x->globals[stil_type_kind_of(type) - STIL_TYPE_BOOL]);
    return choice % 4 == 0 ? random_constant(x, type) : stil_get(b, local_of_type(x, type));
}

static base_var as_number(mixer *x, stil_var *var)
{
    const base_builder b = x->b;
    const stil_type *type = stil_type_of(var);
    if (type != STIL_F32 && type != STIL_F64)
        return (base_var){type == STIL_I64 ? var : apply(x, "%s_to_i64", type, var, NULL)};
    const base_var real =
        type == STIL_F32 ? base_op_f32_to_f64(b, (base_var){var}) : (base_var){var};
    return base_op_select(b, base_op_ne_f64(b, real, real), base_i64(b, 1),
                          base_op_f64_to_bits(b, real));
}

static void random_call(mixer *x)
{
    stil_builder *b = x->b.raw;
    const uint32_t which = roll(&x->seed, x->num_funcs + 1);
    if (which == x->num_funcs) {
        stil_call(b, x->emit, (stil_var *[]){as_number(x, random_value(x, random_type(x), 1)).raw},
                  1);
        return;
    }
    stil_func *callee = x->funcs[which];
    stil_var *args[MOST_PARAMS];
    for (size_t i = 0; i < stil_num_params(callee); i++)
        args[i] = random_value(x, stil_type_of(stil_param(callee, i)), 2);
    const stil_assign *call =
        roll(&x->seed, 4)
            ? stil_call(b, callee, args, stil_num_params(callee))
            : stil_call_indirect(b, stil_func_value(b, callee), args, stil_num_params(callee));
    for (size_t i = 0; i < stil_num_results(call); i++)
        stil_set(b, local_of_type(x, stil_type_of(stil_result(call, i))), stil_result(call, i));
}

/* The first result depends on most of the locals, so that they stay live. */
static void return_all(mixer *x)
{
    const base_builder b = x->b;
    const stil_types types = stil_type_results(stil_type_of(stil_builder_func(b.raw)));
    base_var sum = base_i64(b, 0);
    for (unsigned i = 0; i < x->num_locals; i++)
        if (roll(&x->seed, 4))
            sum = base_op_add_i64(b, base_op_mul_i64(b, sum, base_i64(b, 31)),
                                  as_number(x, stil_get(b.raw, x->locals[i])));
    stil_var *results[3] = {sum.raw};
    for (size_t i = 1; i < types.count; i++)
        results[i] = random_value(x, types.items[i], 2);
    stil_return_values(b.raw, results, types.count);
}

static void random_statements(mixer *x, unsigned depth);

static void random_loop(mixer *x, unsigned depth)
{
    const base_builder b = x->b;
    stil_stmt *loop = x->exits[x->num_exits++] = stil_while(b.raw);
    const base_var fuel = base_op_sub_i32(b, (base_var){stil_get(b.raw, x->fuel)}, base_i32(b, 1));
    stil_set(b.raw, x->fuel, fuel.raw);
    const uint32_t form = roll(&x->seed, 3);
    if (form) {
        base_if(b, base_op_lt_i32(b, fuel, base_i32(b, 0)));
        stil_break(b.raw, loop);
        base_end(b);
    } else {
        base_do(b, base_op_gt_i32(b, fuel, base_i32(b, (int32_t)roll(&x->seed, LAPS))));
    }
    random_statements(x, depth + 1);
    if (form == 1)
        stil_do(b.raw, random_value(x, STIL_BOOL, 0));
    base_end(b);
    x->num_exits--;
}

static void random_switch(mixer *x, unsigned depth)
{
    const base_builder b = x->b;
    const int64_t stride = roll(&x->seed, 3) ? 1 : 1 + roll(&x->seed, 40),
                  first = (int64_t)roll(&x->seed, 4) - 2;
    const base_var wide =
        base_op_and_i64(b, (base_var){random_value(x, STIL_I64, 1)}, base_i64(b, 7));
    const base_var value = base_op_mul_i64(b, wide, base_i64(b, stride));
    base_switch(b, roll(&x->seed, 2) ? value : base_op_i64_to_i32(b, value));
    for (int64_t i = first, end = first + roll(&x->seed, 8); i < end; i++) {
        stil_case(b.raw, (int64_t[]){i * stride, (i + 9) * stride}, 1 + roll(&x->seed, 2));
        random_statements(x, depth + 2);
    }
    base_default(b);
    random_statements(x, depth + 2);
    base_end(b);
}

static void random_if(mixer *x, unsigned depth)
{
    stil_builder *b = x->b.raw;
    stil_if(b, random_value(x, STIL_BOOL, 0));
    random_statements(x, depth + 1 + roll(&x->seed, 4));
    stil_stmt *target = x->num_exits ? x->exits[roll(&x->seed, x->num_exits)] : NULL;
    const uint32_t ending = roll(&x->seed, 20);
    if (target && ending < 4)
        stil_break(b, target);
    else if (target && ending < 7 && stil_stmt_kind_of(target) == STIL_STMT_WHILE)
        stil_continue(b, target);
    else if (ending == 7)
        return_all(x);
    if (roll(&x->seed, 2)) {
        stil_else(b);
        random_statements(x, depth + 1 + roll(&x->seed, 4));
    }
    stil_end(b);
}

static void random_simple_statement(mixer *x)
{
    stil_builder *b = x->b.raw;
    const stil_type *type = random_type(x);
    const uint32_t choice = roll(&x->seed, 16);
    stil_local *local = local_of_type(x, type), *other = local_of_type(x, type);
    stil_var *value = choice < 3 ? stil_get(b, other) : random_value(x, type, 0);
    if (choice < 2)
        stil_set(b, other, stil_get(b, local));
    if (choice == 3)
        stil_set_global(b, x->globals[stil_type_kind_of(type) - STIL_TYPE_BOOL], value);
    else if (choice == 4 || choice == 5)
        apply(x, "store_%s", type, random_place(x, type).raw, value);
    else
        stil_set(b, local, value);
}

static void random_statements(mixer *x, unsigned depth)
{
    for (unsigned count = roll(&x->seed, depth >= MOST_DEPTH ? 3 : 9) + (depth ? 0 : 6);
         count && x->budget; count--) {
        const uint32_t choice = depth >= MOST_DEPTH ? 100 : roll(&x->seed, 28);
        x->budget--;
        if (choice < 4) {
            random_if(x, depth);
        } else if (choice < 7) {
            random_loop(x, depth);
        } else if (choice == 7) {
            random_switch(x, depth);
        } else if (choice == 8) {
            x->exits[x->num_exits++] = stil_scope(x->b.raw);
            random_statements(x, depth + 1);
            x->num_exits--;
            stil_end(x->b.raw);
        } else {
            (roll(&x->seed, 100) < x->calls_in_100 ? random_call : random_simple_statement)(x);
        }
    }
}

/* NOLINTEND(misc-no-recursion) */

static void build_body(mixer *x, stil_func *f)
{
    const base_builder b = x->b = base_build((base_func){f}, 0);
    for (size_t i = 0; i < LENGTH(x->slots); i++)
        x->slots[i] = base_op_stack_slot(b, SLOT_BYTES, 8 << roll(&x->seed, 3));
    x->fuel = stil_declare(b.raw, "fuel", stil_i32(b.raw, LAPS));
    x->num_locals = 0;
    for (size_t i = 0; i < stil_num_params(f); i++)
        x->locals[x->num_locals++] = stil_declare(b.raw, NULL, stil_param(f, i));
    for (unsigned kind = STIL_TYPE_BOOL; kind <= STIL_TYPE_F64; kind++)
        x->locals[x->num_locals++] =
            stil_declare(b.raw, NULL, random_constant(x, stil_scalar_type((stil_type_kind)kind)));
    for (unsigned more = roll(&x->seed, MOST_LOCALS - x->num_locals); more; more--) {
        stil_var *initial = random_value(x, random_type(x), 0);
        x->locals[x->num_locals++] = stil_declare(b.raw, NULL, initial);
    }
    x->budget = 5 + roll(&x->seed, 60);
    x->calls_in_100 = roll(&x->seed, 3) * 8;
    random_statements(x, 0);
    return_all(x);
    base_finish(b);
}

stil_module *build_mixed_program(uint64_t seed)
{
    mixer x = {seed, .m = new_program_module()};
    x.emit = stil_find_func(x.m, "emit");
    for (unsigned i = 0; i < NUM_KINDS; i++) {
        const stil_type *type = stil_scalar_type((stil_type_kind)(STIL_TYPE_BOOL + i));
        x.globals[i] = stil_new_global(x.m, stil_type_name(type), type, NULL);
    }
    for (unsigned count = roll(&x.seed, MOST_FUNCS); x.num_funcs < count; x.num_funcs++) {
        const stil_type *types[MOST_PARAMS + 3] = {STIL_I64};
        for (size_t i = 1; i < LENGTH(types); i++)
            types[i] = random_type(&x);
        const size_t num_params = roll(&x.seed, MOST_PARAMS + 1),
                     num_results = roll(&x.seed, 3) ? 1 : 3;
        const char name[] = {(char)('f' + x.num_funcs), '\0'};
        build_body(&x,
                   x.funcs[x.num_funcs] = stil_new_func(
                       x.m, name, stil_func_type(x.m, types + 3, num_params, types, num_results)));
    }
    stil_func *entry = new_int_func(x.m, "main", NUM_PARAMS);
    stil_set_linkage(entry, STIL_EXPORTED);
    build_body(&x, entry);
    return x.m;
}
