/* build.c - building a random program, and comparing the result with it. */
#include "tests/support/programs.h"

typedef struct {
    const random_func *f;
    base_builder b;
    base_local v[NUM_LOCALS], fuel;
    base_stmt around[16];
    base_func emit, funcs[NUM_FUNCS];
    stil_global *global;
    stil_data *cell;
} site;

static base_var get(const site *s, unsigned local)
{
    return base_get(s->b, s->v[local]);
}

static base_var less(const site *s, const part *p)
{
    base_var a = get(s, p->a);
    return base_op_lt_i64(s->b, a, get(s, p->b));
}

static base_var selector(const site *s, const part *p)
{
    return base_op_and_i64(s->b, get(s, p->a), base_i64(s->b, 3));
}

static base_var out_of_fuel(const site *s)
{
    base_var left = base_op_sub_i64(s->b, base_get(s->b, s->fuel), base_i64(s->b, 1));
    base_set(s->b, s->fuel, left);
    return base_op_lt_i64(s->b, left, base_i64(s->b, 0));
}

static void build_simple(const site *s, const part *p)
{
    static base_var (*const binary[])(base_builder, base_var,
                                      base_var) = {[DO_ADD] = base_op_add_i64,
                                                   [DO_SUB] = base_op_sub_i64,
                                                   [DO_MUL] = base_op_mul_i64,
                                                   [DO_XOR] = base_op_xor_i64,
                                                   [DO_DIV] = base_op_div_i64};
    base_builder b = s->b;
    base_var x[3] = {{NULL}}, made = {NULL};
    for (int i = 0; i < num_reads(p); i++)
        x[i] = get(s, local_read(p, i));
    switch (p->kind) {
    case DO_CONST:
        made = base_i64(b, p->n);
        break;
    case DO_COPY:
        made = p->n == 0 ? base_copy(b, x[0]) : x[0];
        break;
    case DO_ADD_CONST:
        made = base_op_add_i64(b, x[0], base_i64(b, p->n));
        break;
    case DO_EMIT:
        base_call(b, s->emit, x, 1);
        break;
    case DO_GET_GLOBAL:
        made = base_get_global(b, s->global);
        break;
    case DO_SET_GLOBAL:
        base_set_global(b, s->global, x[0]);
        break;
    case DO_LOAD:
        made = base_op_load_i64(b, base_op_address_of(b, s->cell));
        break;
    case DO_STORE:
        base_op_store_i64(b, base_op_address_of(b, s->cell), x[0]);
        break;
    case DO_CALL:
        made = base_result(base_call(b, s->funcs[p->n], x, 3), 0);
        break;
    default:
        made = binary[p->kind](b, x[0], x[1]);
        break;
    }
    if (writes_local(p))
        base_set(b, s->v[p->to], made);
}

/* NOLINTBEGIN(misc-no-recursion) */

static void build_list(site *s, uint16_t at, unsigned depth);

static void build_switch(site *s, const part *p, unsigned depth)
{
    base_switch(s->b, selector(s, p));
    /* The default comes in any position, or is left out if it is empty. */
    for (unsigned i = 0; i < 3; i++) {
        unsigned arm = (i + p->to) % 3;
        if (arm < 2)
            base_case(s->b, (const int64_t[]){arm, 2}, arm + 1);
        else if (p->arms[arm])
            base_default(s->b);
        build_list(s, p->arms[arm], depth + 1);
    }
}

static void build_compound(site *s, const part *p, unsigned depth)
{
    base_builder b = s->b;
    if (p->kind == DO_SWITCH) {
        build_switch(s, p, depth);
    } else if (p->kind == DO_IF || p->kind == DO_SCOPE) {
        s->around[depth] = p->kind == DO_IF ? base_if(b, less(s, p)) : base_scope(b);
        build_list(s, p->arms[0], depth + 1);
        if (p->arms[1])
            base_else(b);
        build_list(s, p->arms[1], depth + 1);
    } else {
        s->around[depth] = base_while(b);
        base_if(b, out_of_fuel(s));
        base_return(b, get(s, p->to));
        base_end(b);
        build_list(s, p->arms[0], depth + 1);
        if (p->kind == DO_WHILE)
            base_do(b, less(s, p));
        build_list(s, p->arms[1], depth + 1);
    }
    base_end(b);
}

static void build_list(site *s, uint16_t at, unsigned depth)
{
    for (; at && s->f->parts[at].kind < DO_GOTO; at = s->f->parts[at].next) {
        const part *p = &s->f->parts[at];
        if (p->kind < DO_IF)
            build_simple(s, p);
        else if (p->kind < DO_BREAK)
            build_compound(s, p, depth);
        else if (p->kind == DO_RETURN)
            base_return(s->b, get(s, p->a));
        else if (p->kind == DO_TRAP)
            base_trap(s->b, STIL_TRAP_USER);
        else
            (p->kind == DO_BREAK ? base_break : base_continue)(s->b, s->around[p->n]);
    }
}

/* NOLINTEND(misc-no-recursion) */

static void build_block_end(const site *s, unsigned block, const base_label *labels)
{
    base_builder b = s->b;
    const part *p = block_end(s->f, block);
    /* Made before the test of the fuel, so that it is used in a block other than its own. */
    base_var tested = p->kind == DO_BRANCH  ? less(s, p)
                      : p->kind == DO_TABLE ? selector(s, p)
                                            : base_i64(b, 0);
    if (jumps_back(p, block)) {
        base_label stop = base_new_label(b, "stop"), go = base_new_label(b, NULL);
        base_branch(b, out_of_fuel(s), stop, go);
        base_place(b, stop);
        base_return(b, get(s, p->to));
        base_place(b, go);
    }
    if (p->kind == DO_GOTO)
        base_goto(b, labels[p->arms[0]]);
    else if (p->kind == DO_BRANCH)
        base_branch(b, tested, labels[p->arms[0]], labels[p->arms[1]]);
    else if (p->kind == DO_TABLE)
        base_goto_table(
            b, tested, (const int64_t[]){1, 0, 2},
            (const base_label[]){labels[p->arms[1]], labels[p->arms[0]], labels[p->arms[1]]}, 3,
            labels[p->arms[2]]);
}

static void build_graph(site *s)
{
    base_label labels[MAX_BLOCKS] = {{NULL}};
    for (unsigned i = 0; i < s->f->num_blocks; i++)
        labels[i] = base_new_label(s->b, i % 2 ? "odd" : NULL);
    base_goto(s->b, labels[0]);
    for (unsigned i = 0; i < s->f->num_blocks; i++) {
        unsigned block = s->f->placing[i];
        base_place(s->b, labels[block]);
        build_list(s, s->f->blocks[block], 0);
        build_block_end(s, block, labels);
    }
}

stil_module *new_program_module(void)
{
    stil_module *m = stil_new_module(base_il(), NULL);
    const stil_type *i64 = STIL_I64;
    stil_import_func(m, "emit", stil_func_type(m, &i64, 1, NULL, 0), STIL_WRITES);
    stil_new_global(m, "global", i64, NULL);
    stil_new_data(m, "cell", NULL, 8, 8, false);
    return m;
}

static void add_idle_parts(const site *s, base_func f, const random_program *p)
{
    for (unsigned i = 0; i < p->idle_locals; i++)
        base_get(s->b, base_declare(s->b, NULL, base_param(f, 0)));
    for (unsigned i = 0; i < p->idle_ifs; i++) {
        base_var cond = base_op_lt_i64(s->b, base_param(f, 0), base_param(f, 1));
        if (s->f->is_graph) {
            base_label arm = base_new_label(s->b, NULL), join = base_new_label(s->b, NULL);
            base_branch(s->b, cond, arm, join);
            base_place(s->b, arm);
            base_op_neg_i64(s->b, base_param(f, 0));
            base_goto(s->b, join);
            base_place(s->b, join);
        } else {
            base_if(s->b, cond);
            base_end(s->b);
        }
    }
}

static base_builder cursor_in(stil_func *f)
{
    stil_set_body(f, stil_mk_block(stil_new_block(f, NULL)));
    stil_builder *cursor = stil_new_cursor(f);
    stil_cursor_at_end(cursor, stil_first_block(f));
    /* Only within a statement can a cursor go on after an exit. */
    stil_if(cursor, stil_bool(cursor, true));
    return (base_builder){cursor};
}

stil_func *add_program(stil_module *m, const random_program *p, unsigned flags, const char *suffix)
{
    static const char *const func_names[NUM_FUNCS] = {"leaf", "helper", "main"};
    static const char *const local_names[NUM_LOCALS] = {"a", "b", NULL, "d", "d", "f.1", "7"};
    site s = {.emit = base_func_from(stil_find_func(m, "emit")),
              .global = stil_find_symbol(m, "global"),
              .cell = stil_find_symbol(m, "cell")};
    for (unsigned i = 0; i < NUM_FUNCS; i++) {
        char name[64];
        snprintf(name, sizeof name, "%s%s", func_names[i], suffix);
        s.f = &p->funcs[i];
        s.funcs[i] = base_func_from(new_int_func(m, name, NUM_PARAMS));
        s.b = flags & BY_CURSOR
                  ? cursor_in(s.funcs[i].raw)
                  : (s.f->is_graph ? base_build_gotos : base_build)(s.funcs[i], flags);
        add_idle_parts(&s, s.funcs[i], p);
        s.fuel = base_declare(s.b, "fuel", base_i64(s.b, FUEL));
        for (unsigned k = 0; k < NUM_LOCALS; k++)
            s.v[k] = k < NUM_PARAMS ? base_declare(s.b, local_names[k], base_param(s.funcs[i], k))
                                    : base_declare_unwritten(s.b, local_names[k], STIL_I64);
        if (s.f->is_graph) {
            build_graph(&s);
        } else {
            build_list(&s, s.f->blocks[0], 0);
            base_var mixed = base_op_xor_i64(s.b, get(&s, 0), get(&s, 1));
            base_return(s.b, base_op_xor_i64(s.b, mixed, get(&s, NUM_PARAMS)));
        }
        if (flags & BY_CURSOR) {
            base_end(s.b);
            base_trap(s.b, STIL_TRAP_UNREACHABLE);
        }
        base_finish(s.b);
    }
    stil_set_linkage(s.funcs[NUM_FUNCS - 1].raw, STIL_EXPORTED);
    return s.funcs[NUM_FUNCS - 1].raw;
}

stil_module *build_program(const random_program *p, unsigned flags)
{
    stil_module *m = new_program_module();
    add_program(m, p, flags, "");
    return m;
}

stil_trap_code host_emit(stil_context *context, void *user, const stil_value *args,
                         stil_value *results)
{
    (void)context, (void)results;
    record_emit(user, args[0].i64);
    return STIL_NO_TRAP;
}

void assert_behaves_as(stil_module *module, const random_program *p, uint64_t seed)
{
    assert_verifies(module);
    stil_program *program = stil_new_program(module);
    uint64_t dice = seed;
    for (int attempt = 0; attempt < 6; attempt++) {
        int64_t args[NUM_PARAMS];
        stil_value values[NUM_PARAMS], result = {0};
        for (int i = 0; i < NUM_PARAMS; i++)
            values[i].i64 = args[i] = (int64_t)roll(&dice, 12) - 3;
        behaviour found = {0}, expected = evaluate_program(p, args);
        stil_context *context =
            stil_new_context(program, &(stil_context_options){.max_steps = 1 << 30});
        stil_supply_func(context, "emit", host_emit, &found);
        if (stil_run(context, stil_find_func(module, "main"), values, NUM_PARAMS, &result) ==
            STIL_TRAPPED)
            found.trap = stil_last_trap(context)->code;
        stil_context_release(context);
        if (found.trap != expected.trap || result.i64 != expected.result ||
            found.trace != expected.trace) {
            stil_print(stderr, module, 0);
            fail_msg(
                "seed %llu: expected %lld and trap %u, found %lld and trap %u, or another trace",
                (unsigned long long)seed, (long long)expected.result, expected.trap,
                (long long)result.i64, found.trap);
        }
    }
    stil_program_release(program);
}
