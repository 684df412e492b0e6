/* world.c - the life of the strands: each step updates all that are active, and then the globals.
 */
#include "world.h"

#include <inttypes.h>
#include <string.h>

world_state world;

static const program_code *code;
static size_t num_started; /* the strands after these have yet to run `start` */
static int64_t steps_taken, census[STABLE_STRANDS + 1];
static double seconds_running;

/* ---- What compiled code calls ---- */

void add_grid_axis(int64_t size)
{
    static double total = 1;
    if (!size)
        give_up("the program creates no strands");
    if ((total *= (double)size) > INT32_MAX)
        give_up("there are more than %d strands", INT32_MAX);
    *(size_t *)add_to_pile(&world.grid, sizeof(size_t)) = (size_t)size;
}

void *new_strand(void)
{
    pile *newborn = &current_task()->newborn;
    if (newborn->size / options.program->strand_size >= INT32_MAX)
        give_up("there are more than %d strands", INT32_MAX);
    return add_to_pile(newborn, options.program->strand_size);
}

static bool is_in_set(size_t index, int64_t set)
{
    const strand_status status = (strand_status)world.statuses.bytes[index];
    return set == ALL_STRANDS ? status != DEAD
                              : status == (set == ACTIVE_STRANDS ? ACTIVE : STABLE);
}

static void take_census(void)
{
    int64_t active = 0, stable = 0;
    for (size_t i = 0; i < count_all(); i++) {
        active += world.statuses.bytes[i] == ACTIVE;
        stable += world.statuses.bytes[i] == STABLE;
    }
    census[ACTIVE_STRANDS] = active;
    census[STABLE_STRANDS] = stable;
    census[ALL_STRANDS] = active + stable;
}

int64_t count_strands(int64_t set)
{
    return census[set];
}

buffer *list_strands(int64_t set)
{
    buffer *list = new_buffer(count_strands(set), sizeof(char *));
    char **next = (char **)list->items;
    for (size_t i = 0; i < count_all(); i++)
        if (is_in_set(i, set))
            *next++ = strand_at(i);
    return list;
}

/* No step follows this, so the dead stay where they are. */
void end_active_strands(int64_t status)
{
    if (status == STABLE)
        run_phase(code, STABILIZE, 0, 1);
    for (size_t i = 0; i < count_all(); i++)
        if (world.statuses.bytes[i] == ACTIVE)
            world.statuses.bytes[i] = (char)status;
    take_census();
}

/* ---- Steps ---- */

static void remove_dead(void)
{
    if (!count_all() || !memchr(world.statuses.bytes, DEAD, count_all()))
        return;
    size_t kept = 0, started = 0;
    for (size_t i = 0; i < count_all(); i++) {
        if (world.statuses.bytes[i] == DEAD)
            continue;
        started += i < num_started;
        memmove(strand_at(kept), strand_at(i), options.program->strand_size);
        world.statuses.bytes[kept++] = world.statuses.bytes[i];
    }
    num_started = started;
    world.statuses.size = kept;
    world.strands.size = kept * options.program->strand_size;
}

static void admit_newborn(void)
{
    pile *newborn = &current_task()->newborn;
    const size_t first = count_all();
    add_to_pile(&world.statuses, newborn->size / options.program->strand_size);
    if (!world.strands.bytes) {
        world.strands = *newborn;
        *newborn = (pile){0};
    } else if (newborn->size) {
        memcpy(add_to_pile(&world.strands, newborn->size), newborn->bytes, newborn->size);
        newborn->size = 0;
    }
    take_census();
    run_phase(code, INITIALIZE, first, 1);
}

static void run_global(void (*block)(void))
{
    block();
    release_buffers(&current_task()->temporary);
    release_buffers(&current_task()->replaced);
}

/* Where no strand can notice, each takes all its steps at once, with its state in registers. */
static void take_steps(int64_t most)
{
    const double start = seconds_now();
    const int64_t end = most > INT64_MAX - steps_taken ? INT64_MAX : steps_taken + most;
    while (steps_taken < end && count_strands(ACTIVE_STRANDS)) {
        run_phase(code, START, num_started, 1);
        num_started = count_all();
        const int64_t taken =
            run_phase(code, UPDATE, 0, options.program->keeps_step ? 1 : end - steps_taken);
        steps_taken += taken ? taken : 1;
        remove_dead();
        admit_newborn();
        run_global(code->global_update);
        show_progress(steps_taken, (size_t)count_strands(STABLE_STRANDS), count_all());
    }
    seconds_running += seconds_now() - start;
}

void run_program(const program_code *compiled)
{
    code = compiled;
    open_console();
    code->set_up();
    world.lasting = current_task()->temporary;
    current_task()->temporary = (pile){0};
    admit_newborn();
    if (!count_all())
        give_up("the program creates no strands");
    if (options.is_verbose)
        fprintf(stderr, "running %zu strands\n", count_all());
    run_global(code->global_start);

    const int64_t limit = options.step_limit ? options.step_limit : INT64_MAX;
    const int64_t period = options.snapshot_period ? options.snapshot_period : INT64_MAX;
    for (;;) {
        if (options.snapshot_period && count_strands(ALL_STRANDS))
            write_outputs(steps_taken);
        if (steps_taken == limit || !count_strands(ACTIVE_STRANDS))
            break;
        take_steps(period < limit - steps_taken ? period : limit - steps_taken);
    }
    close_console();
    if (options.is_verbose)
        fprintf(stderr,
                "done: %" PRId64 " steps in %g seconds; %" PRId64 " of %" PRId64
                " strands are stable\n",
                steps_taken, seconds_running, count_strands(STABLE_STRANDS),
                count_strands(ALL_STRANDS));
    if (options.shows_time)
        printf("usr=%g\n", seconds_running);
    write_outputs(-1);
}
