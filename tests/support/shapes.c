#include "tests/support/shapes.h"

#include <stdlib.h>

#include <stil/base.h>
#include <stil/closure.h>
#include <stil/tensor.h>

enum { FEW = 4 };

/* The function that is being built.  It returns the sum of its few locals. */
struct site {
    stil_module *m;
    stil_func *f;
    stil_builder *b;
    stil_var *n;
    size_t size;
    stil_local *few[FEW];
    void **handles; /* room for `size` of them, and one more */
    void (*after)(site *);
};

static stil_var *apply(const site *s, int opcode, const stil_attr *attrs, stil_var *const *vars)
{
    size_t count = 0;
    while (vars[count])
        count++;
    return stil_result(stil_emit(s->b, opcode, attrs, vars, count), 0);
}

/* The operators of `base` have the same opcodes in all three ILs. */
#define OP(s, op, ...) apply(s, op, NULL, (stil_var *[]){__VA_ARGS__, NULL})
#define OP_WITH(s, op, attr, ...) apply(s, op, &(attr), (stil_var *[]){__VA_ARGS__, NULL})

static stil_var *number(const site *s, size_t value)
{
    return stil_i64(s->b, (int64_t)value);
}

static stil_var *get(const site *s, size_t i)
{
    return stil_get(s->b, s->few[i % FEW]);
}

static void add_to(const site *s, size_t i, stil_var *amount)
{
    stil_set(s->b, s->few[i % FEW], OP(s, base_OP_add_i64, get(s, i), amount));
}

static stil_var *is_below(const site *s, size_t i)
{
    return OP(s, base_OP_lt_i64, s->n, number(s, i));
}

static const char *numbered(const char *stem, size_t i)
{
    static char name[40];
    snprintf(name, sizeof name, "%s%zu", stem, i);
    return name;
}

/* A value that no pass can work out, and that differs for each `i`. */
static stil_var *opaque(const site *s, size_t i)
{
    return OP(s, base_OP_xor_i64, s->n, number(s, i + 1));
}

static void mix_in(const site *s, stil_var *value)
{
    stil_set(s->b, s->few[0],
             OP(s, base_OP_mul_i64, OP(s, base_OP_add_i64, get(s, 0), value), s->n));
}

/* ---- Control ---- */

/* Each if writes a local of its own, and all of them are read at the end. */
static void chain_of_ifs(site *s)
{
    for (size_t i = 0; i < s->size; i++)
        s->handles[i] = stil_declare(s->b, NULL, s->n);
    for (size_t i = 0; i < s->size; i++) {
        stil_if(s->b, is_below(s, i));
        stil_set(s->b, s->handles[i],
                 OP(s, base_OP_add_i64, stil_get(s->b, s->handles[i]),
                    stil_get(s->b, s->handles[i / 2])));
        stil_end(s->b);
    }
    for (size_t i = 0; i < s->size; i++)
        add_to(s, 0, stil_get(s->b, s->handles[i]));
}

static void open_loop(const site *s, size_t i)
{
    stil_while(s->b);
    stil_do(s->b, OP(s, base_OP_lt_i64, get(s, i), s->n));
    add_to(s, i, OP(s, base_OP_mul_i64, s->n, number(s, i)));
}

static void close_all(const site *s)
{
    for (size_t i = 0; i < s->size; i++)
        stil_end(s->b);
}

/* Each level has something that can be hoisted out of them all. */
static void nest_of_loops(site *s)
{
    for (size_t i = 0; i < s->size; i++)
        open_loop(s, i);
    close_all(s);
}

static void row_of_loops(site *s)
{
    for (size_t i = 0; i < s->size; i++) {
        open_loop(s, i);
        stil_end(s->b);
    }
}

static void wide_join(site *s)
{
    stil_stmt *scope = stil_scope(s->b);
    for (size_t i = 0; i < s->size; i++) {
        add_to(s, i, s->n);
        stil_if(s->b, OP(s, base_OP_lt_i64, get(s, i), number(s, i)));
        stil_break(s->b, scope);
        stil_end(s->b);
    }
    stil_end(s->b);
}

static void row_of_guards(site *s)
{
    for (size_t i = 0; i < s->size; i++) {
        stil_if(s->b, OP(s, base_OP_eq_i64, s->n, number(s, i)));
        add_to(s, 0, number(s, i));
        stil_return(s->b, get(s, 0));
        stil_end(s->b);
    }
}

static void row_of_else_ifs(site *s)
{
    for (size_t i = 0; i < s->size; i++) {
        stil_if(s->b, is_below(s, i));
        add_to(s, i, opaque(s, i));
        stil_else(s->b);
    }
    close_all(s);
}

static void wide_switch(site *s)
{
    stil_switch(s->b, s->n);
    for (size_t i = 0; i < s->size; i++) {
        stil_case(s->b, &(int64_t){(int64_t)i * 3}, 1);
        s->handles[i] = stil_parent(stil_block_parent(stil_current_block(s->b)));
        add_to(s, i, opaque(s, i));
    }
    stil_end(s->b);
}

static void erase_cases(site *s)
{
    for (size_t i = 0; i < s->size; i++)
        stil_erase_case(s->handles[i]);
}

/* The cases of the second switch are erased.  Its join is where the third begins. */
static void erased_cases(site *s)
{
    void **arms = s->handles;
    wide_switch(s);
    s->handles = calloc(s->size, sizeof *arms);
    wide_switch(s);
    free(s->handles);
    s->handles = arms;
    s->after = erase_cases;
}

/* Each state goes on to the next, or jumps far. */
static void state_machine(site *s)
{
    const uint32_t count = (uint32_t)s->size;
    for (size_t i = 0; i <= count; i++)
        s->handles[i] = stil_new_label(s->b, NULL);
    for (uint32_t i = 0; i < count; i++) {
        stil_place(s->b, s->handles[i]);
        add_to(s, i, s->n);
        stil_branch(s->b, OP(s, base_OP_gt_i64, get(s, i), number(s, i)), s->handles[i + 1],
                    s->handles[next_state(count, i, 0)]);
    }
    stil_place(s->b, s->handles[count]);
}

/* Loops within loops, each of which can also be entered at its end. */
static void nest_of_tangles(site *s)
{
    for (size_t i = 0; i < s->size; i++) {
        stil_label *head = stil_new_label(s->b, NULL), *inner = stil_new_label(s->b, NULL);
        s->handles[i] = i % 2 ? head : inner;
        stil_branch(s->b, is_below(s, i), head, inner);
        stil_place(s->b, head);
        add_to(s, i, s->n);
        stil_place(s->b, inner);
        add_to(s, i + 1, s->n);
    }
    for (size_t i = s->size; i-- > 0;) {
        stil_label *next = stil_new_label(s->b, NULL);
        stil_branch(s->b, OP(s, base_OP_lt_i64, get(s, i), s->n), s->handles[i], next);
        stil_place(s->b, next);
    }
}

/* ---- Values ---- */

static void straight_line(site *s)
{
    for (size_t i = 0; i < s->size; i++)
        mix_in(s, opaque(s, i));
}

/* Each round of a loop moves every local along by one. */
static void rotating_phis(site *s)
{
    for (size_t i = 0; i < s->size; i++)
        s->handles[i] = stil_declare(s->b, NULL, opaque(s, i));
    open_loop(s, 1);
    stil_var *first = stil_get(s->b, s->handles[0]);
    for (size_t i = 0; i < s->size; i++)
        stil_set(s->b, s->handles[i], i + 1 < s->size ? stil_get(s->b, s->handles[i + 1]) : first);
    stil_end(s->b);
    add_to(s, 0, stil_get(s->b, s->handles[0]));
}

static void many_slots(site *s)
{
    const stil_attr attrs[] = {{.integer = 8}, {.integer = 8}};
    for (size_t i = 0; i < s->size; i++) {
        s->handles[i] = apply(s, base_OP_stack_slot, attrs, (stil_var *[]){NULL});
        OP(s, base_OP_store_i64, s->handles[i], opaque(s, i));
    }
    for (size_t i = 0; i < s->size; i++)
        mix_in(s, OP(s, base_OP_load_i64, s->handles[i]));
}

static stil_var *new_array(const site *s)
{
    const stil_attr symbol = {.symbol =
                                  stil_new_data(s->m, "array", NULL, 8 * s->size + 64, 8, false)};
    return apply(s, base_OP_address_of, &symbol, (stil_var *[]){NULL});
}

static stil_var *element(const site *s, stil_var *array, stil_var *index)
{
    return OP(s, base_OP_add_ptr, array, OP(s, base_OP_mul_i64, index, number(s, 8)));
}

/* Each store is followed by a load of what was stored long before. */
static void block_of_stores(site *s)
{
    stil_var *array = new_array(s);
    for (size_t i = 0; i < s->size; i++) {
        OP(s, base_OP_store_i64, element(s, array, number(s, i)), get(s, 0));
        mix_in(s, OP(s, base_OP_load_i64, element(s, array, number(s, i / 2))));
    }
}

/* Each loop has a check, a load that it does not change, a sum in memory and a test of its own. */
static void row_of_kernels(site *s)
{
    stil_var *array = new_array(s), *rounds = OP(s, base_OP_and_i64, s->n, number(s, 3));
    for (size_t i = 0; i < s->size; i += 4) {
        stil_var *sum = element(s, array, number(s, i));
        stil_local *k = stil_declare(s->b, NULL, number(s, 0));
        stil_while(s->b);
        stil_do(s->b, OP(s, base_OP_lt_i64, stil_get(s->b, k), rounds));
        OP(s, base_OP_check_bounds, stil_get(s->b, k), number(s, 4));
        stil_var *scale = OP(s, base_OP_load_i64, element(s, array, number(s, i + 1)));
        OP(s, base_OP_store_i64, sum,
           OP(s, base_OP_add_i64, OP(s, base_OP_load_i64, sum),
              OP(s, base_OP_mul_i64, scale, stil_get(s->b, k))));
        stil_if(s->b, is_below(s, i));
        add_to(s, 0, OP(s, base_OP_urem_i64, scale, number(s, 7)));
        stil_end(s->b);
        stil_set(s->b, k, OP(s, base_OP_add_i64, stil_get(s->b, k), number(s, 1)));
        stil_end(s->b);
    }
}

static void many_globals(site *s)
{
    for (size_t i = 0; i < s->size; i++) {
        s->handles[i] = stil_new_global(s->m, numbered("g", i), STIL_I64, NULL);
        mix_in(s, stil_get_global(s->b, s->handles[i / 2]));
        stil_set_global(s->b, s->handles[i], get(s, 0));
    }
}

static void chain_of_calls(site *s)
{
    stil_func *last = NULL;
    for (size_t i = 0; i < s->size; i++) {
        site inner = {s->m, .f = stil_new_func(s->m, numbered("g", i), stil_type_of(s->f))};
        inner.b = stil_build(inner.f, 0);
        inner.n = stil_param(inner.f, 0);
        stil_var *value = opaque(&inner, i);
        stil_return(inner.b, last ? stil_result(stil_call(inner.b, last, &value, 1), 0) : value);
        stil_finish(inner.b);
        last = inner.f;
    }
    add_to(s, 0, stil_result(stil_call(s->b, last, &s->n, 1), 0));
}

/* It passes through a global, so that no pass can look through it. */
static void wide_tuple(site *s)
{
    for (size_t i = 0; i < s->size; i++)
        s->handles[i] = opaque(s, i);
    stil_var *made = stil_cons(s->b, NULL, (stil_var **)s->handles, s->size);
    stil_global *kept = stil_new_global(s->m, "kept", stil_type_of(made), NULL);
    stil_var *old = stil_get_global(s->b, kept);
    stil_set_global(s->b, kept, made);
    for (size_t i = 0; i < s->size; i++)
        mix_in(s, stil_element(s->b, old, i));
}

/* ---- Tensors ---- */

static stil_var *zeros(const site *s, size_t rows, size_t columns)
{
    const stil_type_arg args[] = {{STIL_I64, 0}, {NULL, (int64_t)rows}, {NULL, (int64_t)columns}};
    return stil_default_value(s->f, stil_declared_type(s->m, "tensor", args, columns ? 3 : 2));
}

static void filled_tensor(site *s)
{
    stil_var *t = zeros(s, s->size, 0);
    for (size_t i = 0; i < s->size; i++)
        t = OP_WITH(s, tensor_OP_insert, (stil_attr){.integer = (int64_t)i}, t,
                    i % 2 ? opaque(s, i) : s->n);
    add_to(s, 0, OP(s, tensor_OP_dot, t, t));
}

static void add_tensor_steps(const site *s, stil_var *t, size_t count)
{
    stil_var *row =
        OP(s, tensor_OP_insert_at, OP(s, tensor_OP_index_at, t, number(s, 0)), s->n, number(s, 1));
    t = OP(s, tensor_OP_insert_at, t, row, number(s, 1));
    for (size_t i = 0; i < count; i++)
        t = i % 2 ? OP(s, tensor_OP_add_tensor, t, t) : OP(s, tensor_OP_scale, opaque(s, i), t);
    add_to(s, 0,
           OP(s, tensor_OP_index_at, OP(s, tensor_OP_index_at, t, number(s, 1)), number(s, 1)));
}

/* At the size 40,000, it is about as large as 1024 by 1024. */
static void large_tensor(site *s)
{
    add_tensor_steps(s, zeros(s, s->size, 26), 16);
}

static void row_of_tensors(site *s)
{
    add_tensor_steps(s, zeros(s, 10, 10), s->size);
}

/* ---- Closures ---- */

static site begin_closure(const site *s, const char *name)
{
    const stil_type *i64 = STIL_I64;
    const stil_type_arg signature = {stil_func_type(s->m, NULL, 0, &i64, 1), 0};
    const stil_type *closure = stil_declared_type(s->m, "closure", &signature, 1);
    site inner = {s->m, .f = stil_new_func(s->m, name, stil_func_type(s->m, &closure, 1, &i64, 1))};
    inner.b = stil_build(inner.f, 0);
    return inner;
}

static stil_var *own_captures(const site *inner, const stil_type *const *types, size_t count)
{
    const stil_type *tuple = stil_tuple_type(inner->m, types, count);
    stil_var *self = stil_param(inner->f, 0);
    const stil_rhs rhs = {STIL_RHS_OP, closure_OP_captures, .operands = &self, .num_operands = 1,
                          .result_types = &tuple};
    return stil_result(stil_emit_rhs(inner->b, &rhs, NULL, 0), 0);
}

static void call_closure(const site *s, stil_var *closure)
{
    mix_in(s,
           stil_result(
               stil_call_indirect(s->b, OP(s, closure_OP_closure_code, closure), &closure, 1), 0));
}

static void many_captures(site *s)
{
    site inner = begin_closure(s, "sum");
    for (size_t i = 0; i < s->size; i++)
        s->handles[i] = (void *)STIL_I64;
    stil_var *all = own_captures(&inner, (const stil_type **)s->handles, s->size);
    stil_var *sum = number(&inner, 0);
    for (size_t i = 0; i < s->size; i++)
        sum = OP(&inner, base_OP_add_i64, sum, stil_element(inner.b, all, i));
    stil_return(inner.b, sum);
    stil_finish(inner.b);
    for (size_t i = 0; i < s->size; i++)
        s->handles[i] = opaque(s, i);
    call_closure(s, apply(s, closure_OP_make_closure, &(stil_attr){.symbol = inner.f},
                          (stil_var **)s->handles));
}

/* Each closure counts in a cell of its own, which is read after the call. */
static void many_closures(site *s)
{
    for (size_t i = 0; i < s->size; i++) {
        stil_var *cell = OP(s, closure_OP_new_cell, opaque(s, i));
        site inner = begin_closure(s, numbered("count", i));
        stil_var *own = stil_element(
            inner.b, own_captures(&inner, (const stil_type *[]){stil_type_of(cell)}, 1), 0);
        stil_var *count =
            OP(&inner, base_OP_add_i64, OP(&inner, closure_OP_read_cell, own), number(&inner, i));
        OP(&inner, closure_OP_write_cell, own, count);
        stil_return(inner.b, count);
        stil_finish(inner.b);
        call_closure(s, OP_WITH(s, closure_OP_make_closure, (stil_attr){.symbol = inner.f}, cell));
        mix_in(s, OP(s, closure_OP_read_cell, cell));
    }
}

static void optimize_often(site *s)
{
    for (size_t i = 0; i < s->size / 10; i++)
        stil_optimize(s->m, NULL);
}

static void optimized_again(site *s)
{
    stil_var *cell = OP(s, closure_OP_new_cell, s->n);
    OP(s, closure_OP_clobber, cell);
    stil_if(s->b, is_below(s, 0));
    OP(s, closure_OP_write_cell, cell, number(s, 1));
    stil_end(s->b);
    add_to(s, 0, OP(s, closure_OP_read_cell, cell));
    s->after = optimize_often;
}

const input_shape shapes[] = {
    {"chain of ifs", base_il, chain_of_ifs},
    {"nest of loops", base_il, nest_of_loops},
    {"wide join", base_il, wide_join},
    {"row of guards", base_il, row_of_guards},
    {"block of stores", base_il, block_of_stores},
    {"row of kernels", base_il, row_of_kernels},
    {"row of loops", base_il, row_of_loops},
    {"row of else-ifs", base_il, row_of_else_ifs},
    {"wide switch", base_il, wide_switch},
    {"erased cases", base_il, erased_cases},
    {"state machine", base_il, state_machine},
    {"nest of tangles", base_il, nest_of_tangles},
    {"straight line", base_il, straight_line},
    {"rotating phis", base_il, rotating_phis},
    {"many slots", base_il, many_slots},
    {"many globals", base_il, many_globals},
    {"chain of calls", base_il, chain_of_calls},
    {"wide tuple", base_il, wide_tuple},
    {"filled tensor", tensor_il, filled_tensor},
    {"large tensor", tensor_il, large_tensor},
    {"row of tensors", tensor_il, row_of_tensors},
    {"many captures", closure_il, many_captures},
    {"many closures", closure_il, many_closures},
    {"optimised again", closure_il, optimized_again},
};

const size_t num_shapes = sizeof shapes / sizeof *shapes;

stil_module *build_shape(const input_shape *shape, size_t size, unsigned flags)
{
    const stil_type *i64 = STIL_I64;
    site s = {stil_new_module(shape->il(), &(stil_module_options){.threads = 1}), .size = size,
              .handles = calloc(size + 1, sizeof(void *))};
    s.f = stil_new_func(s.m, "f", stil_func_type(s.m, &i64, 1, &i64, 1));
    stil_set_linkage(s.f, STIL_EXPORTED);
    const bool has_gotos = shape->build == state_machine || shape->build == nest_of_tangles;
    s.b = (has_gotos ? stil_build_gotos : stil_build)(s.f, flags);
    s.n = stil_param(s.f, 0);
    for (size_t i = 0; i < FEW; i++)
        s.few[i] = stil_declare(s.b, NULL, s.n);
    shape->build(&s);
    for (size_t i = 1; i < FEW; i++)
        add_to(&s, 0, get(&s, i));
    stil_return(s.b, get(&s, 0));
    stil_finish(s.b);
    if (s.after)
        s.after(&s);
    free(s.handles);
    return s.m;
}

/* ---- A matcher ---- */

uint32_t next_state(uint32_t num_states, uint32_t state, unsigned symbol)
{
    uint64_t bits = ((uint64_t)state * NUM_SYMBOLS + symbol + 1) * UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 31) * UINT64_C(0xbf58476d1ce4e5b9);
    return symbol == NUM_SYMBOLS - 1 ? (state + 1) % num_states
                                     : (uint32_t)(bits >> 32) % num_states;
}

stil_module *build_matcher(uint32_t num_states)
{
    stil_module *m = stil_new_module(base_il(), NULL);
    const stil_type *types[] = {STIL_PTR, STIL_I64};
    base_func f = base_new_func(m, "match", stil_func_type(m, types, 2, types + 1, 1));
    base_builder b = base_build_gotos(f, 0);
    base_local at = base_declare(b, "at", base_param(f, 0));
    base_var end = base_op_add_ptr(b, base_param(f, 0), base_param(f, 1));
    base_label *states = calloc(num_states, sizeof *states);
    for (uint32_t i = 0; i < num_states; i++)
        states[i] = base_new_label(b, NULL);
    for (uint32_t i = 0; i < num_states; i++) {
        base_label done = base_new_label(b, NULL), more = base_new_label(b, NULL),
                   next[NUM_SYMBOLS];
        base_place(b, states[i]);
        base_branch(b, base_op_eq_ptr(b, base_get(b, at), end), done, more);
        base_place(b, done);
        base_return(b, base_i64(b, i));
        base_place(b, more);
        base_var byte = base_op_uload8_i32(b, base_get(b, at));
        base_set(b, at, base_op_add_ptr(b, base_get(b, at), base_i64(b, 1)));
        for (unsigned symbol = 0; symbol < NUM_SYMBOLS; symbol++)
            next[symbol] = states[next_state(num_states, i, symbol)];
        base_goto_table(b, base_op_and_i32(b, byte, base_i32(b, NUM_SYMBOLS - 1)),
                        (const int64_t[]){0, 1, 2}, next, NUM_SYMBOLS - 1, next[NUM_SYMBOLS - 1]);
    }
    base_finish(b);
    free(states);
    return m;
}
