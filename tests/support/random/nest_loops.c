/* nest_loops.c - the loops of a random nest: their counters, bounds and tests. */
#include "tests/support/random/nest_writer.h"

/* ---- Loops ---- */

static void plan_tame_loop(writer *w, loop_plan *p)
{
    const word other = ROLL(2) ? number(ROLL(LAST_INDEX + 1))
                               : spell("%%%s%s", PICK("n", "m"), is_narrow(p->type) ? "32" : "");
    const bool rises = ROLL(3), is_exact = p->tests_first && ROLL(5) == 0;
    p->start = rises ? number(is_exact ? 0 : !ROLL(4)) : other;
    p->bound = rises ? other : number(0);
    p->step = number((rises ? 1 : -1) * (int)(is_exact || ROLL(4) ? 1 : 2 + ROLL(2)));
    p->test = is_exact ? "ne" : rises ? PICK("lt", "lt", "le", "ult", "ule") : PICK("gt", "ge");
    p->lead = rises && !is_exact && ROLL(8) == 0;
}

/* Its start and its bound lie near a place where numbers wrap. */
static void plan_wild_loop(writer *w, loop_plan *p)
{
    const int64_t edge = some_edge(w, p->type);
    const word drift = spell("%%%s%s", PICK("n", "m"), is_narrow(p->type) ? "32" : "");
    const bool rises = ROLL(2);
    p->start = near_to(w, p->type, edge);
    p->start = ROLL(2) ? p->start : apply(w, "add", p->type, p->start, drift);
    p->needs_fuel = !p->tests_first || ROLL(3);
    if (!p->needs_fuel) {
        p->bound =
            apply(w, rises ? "add" : "sub", p->type, p->start, ROLL(2) ? drift : number(ROLL(10)));
        p->step = number(rises ? 1 : -1);
        p->test = rises ? PICK("lt", "ult", "ne") : PICK("gt", "ugt", "ne");
        return;
    }
    p->bound = near_to(w, p->type, ROLL(6) ? edge : some_edge(w, p->type));
    p->bound = ROLL(2) ? p->bound : apply(w, "sub", p->type, p->bound, drift);
    p->step = ROLL(10) ? number((rises ? 1 : -1) * (ROLL(10) ? 1 + (int)ROLL(3) : 1 << 30)) : drift;
    p->test = rises == (ROLL(8) > 0) ? PICK("lt", "le", "ult", "ule", "ne")
                                     : PICK("gt", "ge", "ugt", "uge", "ne");
    p->lead = ROLL(4) ? 0 : (int)ROLL(5) - 2;
}

loop_plan plan_some_loop(writer *w, bool is_plain)
{
    loop_plan p = {.type = some_type(w),
                   .is_tame = ROLL(is_plain ? 6 : 2),
                   .tests_first = is_plain || ROLL(4)};
    (p.is_tame ? plan_tame_loop : plan_wild_loop)(w, &p);
    return p;
}

static word write_test(writer *w, const loop_plan *p)
{
    const word tested =
        p->lead ? apply(w, "add", p->type, p->counter, number(p->lead)) : p->counter;
    return apply(w, p->test, p->type, tested, p->bound);
}

void advance_counter(writer *w, const loop_plan *p)
{
    LINE("%s = add_%s %s, %s", p->counter.text, p->type, p->counter.text, p->step.text);
}

void open_planned_loop(writer *w, loop_plan plan, bool has_busy_header)
{
    loop_plan *p = &w->loops[w->depth];
    *p = plan;
    p->counter = spell("$%s_%u", p->type, w->depth);
    LINE("%s = %s %s", p->counter.text, *p->start.text == '%' ? "" : p->type, p->start.text);
    LINE("'l%u: %s %s{", w->depth, p->tests_first ? "while" : "do",
         ROLL(5) ? "" : PICK("[unroll] ", "[unroll=2] ", "[unroll=3] ", "[unroll=4] "));
    if (p->tests_first && has_busy_header)
        update_place(w, some_place(w, true));
    if (p->tests_first)
        LINE("} %s do {", write_test(w, p).text);
    if (p->needs_fuel) {
        LINE("$fuel = sub_i64 $fuel, 1");
        LINE("if %s { %s }", apply(w, "lt", "i64", spell("$fuel"), number(0)).text,
             PICK("break", "break", "break", "break 'l0", "return $x1"));
    }
    w->depth++;
}

void close_planned_loop(writer *w)
{
    const loop_plan *p = &w->loops[--w->depth];
    advance_counter(w, p);
    if (p->tests_first)
        LINE("}");
    else
        LINE("} while %s", write_test(w, p).text);
}

/* ---- Nests that the kit may take ---- */

static place element_of(writer *w, object o, bool is_transposed)
{
    word offset = number(0);
    for (unsigned i = 0; i < w->depth; i++) {
        const loop_plan *loop = &w->loops[is_transposed ? w->depth - 1 - i : i];
        const word row = apply(w, "mul", "i64", offset, number(w->depth > 2 ? 2 : LAST_INDEX + 1));
        offset = apply(w, "add", "i64", row, index_from(w, loop));
    }
    offset = apply(w, "mul", "i64", offset, number(ROLL(8) ? 8 : 4));
    offset = apply(w, "add", "i64", offset, number(ROLL(3) ? 8 : 4 * ROLL(12)));
    return (place){apply(w, "add_ptr", "", spell("%s", o.pointer), offset), o.claim};
}

static void write_array_code(writer *w, object from, object to)
{
    const word value = load_from(w, element_of(w, from, !ROLL(4)));
    if (ROLL(3) == 0)
        mix_in(w, value);
    const loop_plan *loop = &w->loops[ROLL(w->depth)];
    const word sum = apply(w, "add", "i64", value, as_type(w, loop->counter, loop->type, "i64"));
    if (ROLL(5))
        store_to(w, element_of(w, to, !ROLL(6)), sum);
}

void write_array_loops(writer *w)
{
    loop_plan plans[DEEPEST];
    const unsigned depth = 1 + ROLL(DEEPEST);
    for (unsigned i = 0; i < depth; i++)
        plans[i] = plan_some_loop(w, true);
    const object objects[] = {some_object(w, true), some_object(w, true)};
    for (unsigned nests = depth == 1 ? 2 : 1; nests > 0; nests--) {
        for (unsigned i = 0; i < depth; i++)
            open_planned_loop(w, plans[i], false);
        const object from = objects[ROLL(2)];
        write_array_code(w, from, objects[ROLL(2)]);
        while (w->depth)
            close_planned_loop(w);
    }
}
