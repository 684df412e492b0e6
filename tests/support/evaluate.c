/* evaluate.c - running a random program directly, as the oracle for its IL. */
#include "tests/support/programs.h"

typedef struct {
    const random_program *program;
    behaviour seen;
    int64_t global, cell;
} machine;

typedef struct {
    machine *m;
    const random_func *f;
    int64_t v[NUM_LOCALS], fuel, result;
    int64_t level; /* of the target of a break or continue */
} frame;

typedef enum { GO_ON, BREAKING, CONTINUING, LEAVING } flow;

/* NOLINTBEGIN(misc-no-recursion) */

static int64_t evaluate_func(machine *m, size_t index, const int64_t *args);

static flow trap(frame *fr, stil_trap_code code)
{
    fr->m->seen.trap = code;
    return LEAVING;
}

static flow evaluate_simple(frame *fr, const part *p)
{
    machine *m = fr->m;
    int64_t a = fr->v[p->a], b = fr->v[p->b], *to = &fr->v[p->to];
    switch (p->kind) {
    case DO_CONST:
        *to = p->n;
        break;
    case DO_COPY:
        *to = a;
        break;
    case DO_ADD:
        __builtin_add_overflow(a, b, to);
        break;
    case DO_ADD_CONST:
        __builtin_add_overflow(a, p->n, to);
        break;
    case DO_SUB:
        __builtin_sub_overflow(a, b, to);
        break;
    case DO_MUL:
        __builtin_mul_overflow(a, b, to);
        break;
    case DO_XOR:
        *to = a ^ b;
        break;
    case DO_DIV:
        if (b == 0 || (a == INT64_MIN && b == -1))
            return trap(fr, b ? STIL_TRAP_OVERFLOW : STIL_TRAP_DIVIDE_BY_ZERO);
        *to = a / b;
        break;
    case DO_EMIT:
        record_emit(&m->seen, a);
        break;
    case DO_GET_GLOBAL:
        *to = m->global;
        break;
    case DO_SET_GLOBAL:
        m->global = a;
        break;
    case DO_LOAD:
        *to = m->cell;
        break;
    case DO_STORE:
        m->cell = a;
        break;
    default:
        *to = evaluate_func(m, (size_t)p->n, (const int64_t[]){a, b, *to});
        break;
    }
    return m->seen.trap ? LEAVING : GO_ON;
}

static flow leave_with(frame *fr, int64_t result)
{
    fr->result = result;
    return LEAVING;
}

/* The arm that a value selects. */
static int arm_for(int64_t value)
{
    return (value & 3) == 0 ? 0 : (value & 3) == 3 ? 2 : 1;
}

static flow evaluate_list(frame *fr, uint16_t at, int64_t depth);

static flow evaluate_loop(frame *fr, const part *p, int64_t depth)
{
    for (;;) {
        if (--fr->fuel < 0)
            return leave_with(fr, fr->v[p->to]);
        flow f = evaluate_list(fr, p->arms[0], depth + 1);
        if (f == GO_ON && p->kind == DO_WHILE && fr->v[p->a] >= fr->v[p->b])
            return GO_ON;
        if (f == GO_ON)
            f = evaluate_list(fr, p->arms[1], depth + 1);
        if (f != GO_ON && !(f == CONTINUING && fr->level == depth))
            return f;
    }
}

static flow evaluate_part(frame *fr, const part *p, int64_t depth)
{
    switch (p->kind) {
    case DO_IF:
        return evaluate_list(fr, p->arms[fr->v[p->a] < fr->v[p->b] ? 0 : 1], depth + 1);
    case DO_SWITCH:
        return evaluate_list(fr, p->arms[arm_for(fr->v[p->a])], depth + 1);
    case DO_SCOPE:
        return evaluate_list(fr, p->arms[0], depth + 1);
    case DO_WHILE:
    case DO_LOOP:
        return evaluate_loop(fr, p, depth);
    case DO_BREAK:
    case DO_CONTINUE:
        fr->level = p->n;
        return p->kind == DO_BREAK ? BREAKING : CONTINUING;
    case DO_RETURN:
        return leave_with(fr, fr->v[p->a]);
    case DO_TRAP:
        return trap(fr, STIL_TRAP_USER);
    default:
        return evaluate_simple(fr, p);
    }
}

static flow evaluate_list(frame *fr, uint16_t at, int64_t depth)
{
    for (; at; at = fr->f->parts[at].next) {
        flow f = evaluate_part(fr, &fr->f->parts[at], depth);
        if (f != GO_ON && !(f == BREAKING && fr->level == depth))
            return f;
    }
    return GO_ON;
}

static void evaluate_graph(frame *fr)
{
    unsigned block = 0;
    for (uint16_t at = fr->f->blocks[0];;) {
        const part *p = &fr->f->parts[at];
        if (p->kind < DO_GOTO) {
            if (evaluate_part(fr, p, 0) == LEAVING)
                return;
            at = p->next;
            continue;
        }
        if (jumps_back(p, block) && --fr->fuel < 0) {
            leave_with(fr, fr->v[p->to]);
            return;
        }
        block = p->arms[p->kind == DO_TABLE ? arm_for(fr->v[p->a])
                                            : p->kind == DO_BRANCH && fr->v[p->a] >= fr->v[p->b]];
        at = fr->f->blocks[block];
    }
}

static int64_t evaluate_func(machine *m, size_t index, const int64_t *args)
{
    frame fr = {.m = m, .f = &m->program->funcs[index], .fuel = FUEL};
    memcpy(fr.v, args, NUM_PARAMS * sizeof *args);
    if (fr.f->is_graph)
        evaluate_graph(&fr);
    else if (evaluate_list(&fr, fr.f->blocks[0], 0) == GO_ON)
        fr.result = fr.v[0] ^ fr.v[1] ^ fr.v[NUM_PARAMS];
    return fr.result;
}

/* NOLINTEND(misc-no-recursion) */

behaviour evaluate_program(const random_program *p, const int64_t args[NUM_PARAMS])
{
    machine m = {.program = p};
    int64_t result = evaluate_func(&m, NUM_FUNCS - 1, args);
    m.seen.result = m.seen.trap ? 0 : result;
    return m.seen;
}
