/* tasks.c - runs one method of many strands, in tasks that threads share. */
#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "world.h"

/* Small tasks keep all threads busy to the end. */
enum { FEWEST_TASKS = 64, MOST_IN_TASK = 256 };

/* A long-lived strand returns now and then, so that its temporary buffers can be freed. */
enum { MOST_STEPS_AT_ONCE = 1024, STEPS_BETWEEN_REPORTS = 4 * MOST_STEPS_AT_ONCE };

/* A phase that is done sooner than this is not worth starting a thread for. */
static const double SHORT_PHASE = 200e-6;

static struct {
    method *run, *stabilize;
    int64_t steps;
    double began;
    bool has_onlookers; /* neighbours or a global block, which may hold a strand's old sequences */
    task *tasks;
    size_t count;
    pthread_mutex_t lock; /* guards the console, and what follows */
    size_t front;         /* the first task that is not done.  Only that prints at once */
} phase = {.lock = PTHREAD_MUTEX_INITIALIZER};

static task main_task;
static _Thread_local task *running;

task *current_task(void)
{
    return running ? running : &main_task;
}

/* ---- Printing, in the order of the strands ---- */

static void pass_on_printed(task *t)
{
    write_to_console(t->printed.bytes, t->printed.size);
    free_pile(&t->printed);
}

void print_text(const char *text)
{
    task *t = current_task();
    pthread_mutex_lock(&phase.lock);
    if (t == &main_task || t == &phase.tasks[phase.front])
        write_to_console(text, strlen(text));
    else
        memcpy(add_to_pile(&t->printed, strlen(text)), text, strlen(text));
    pthread_mutex_unlock(&phase.lock);
}

void print_int(int64_t number)
{
    char text[32];
    snprintf(text, sizeof text, "%" PRId64, number);
    print_text(text);
}

/* With enough digits to tell any two reals apart. */
void print_real(double number)
{
    char text[32];
    snprintf(text, sizeof text, "%.*g", options.program->real == SCALAR_F32 ? 9 : 17, number);
    print_text(isnan(number) ? "nan" : text);
}

/* Only for a phase that is long by itself, since the world shows the steps.  The lock is held. */
static void show_phase_progress(void)
{
    if (phase.front < phase.count && is_long_since(phase.began))
        show_progress(0, phase.tasks[phase.front].first, count_all());
}

static void finish_task(task *t)
{
    pthread_mutex_lock(&phase.lock);
    t->is_done = true;
    while (phase.front < phase.count && phase.tasks[phase.front].is_done)
        if (++phase.front < phase.count)
            pass_on_printed(&phase.tasks[phase.front]);
    show_phase_progress();
    pthread_mutex_unlock(&phase.lock);
}

/* ---- Running ---- */

static void run_strand(task *t, size_t index)
{
    char *status = &world.statuses.bytes[index];
    int64_t taken = 0;
    while (*status == ACTIVE && taken < phase.steps) {
        const int64_t left = phase.steps - taken;
        taken += phase.run(strand_at(index), status,
                           left < MOST_STEPS_AT_ONCE ? left : MOST_STEPS_AT_ONCE);
        if (*status == STABLE)
            phase.stabilize(strand_at(index), status, 1);
        release_buffers(&t->temporary);
        if (!phase.has_onlookers)
            release_buffers(&t->replaced);
        if (taken % STEPS_BETWEEN_REPORTS == 0) {
            pthread_mutex_lock(&phase.lock);
            show_phase_progress();
            pthread_mutex_unlock(&phase.lock);
        }
    }
    t->most_steps = taken > t->most_steps ? taken : t->most_steps;
}

void run_task(int64_t number)
{
    task *t = running = &phase.tasks[number];
    for (size_t i = t->first; i < t->end; i++)
        run_strand(t, i);
    running = NULL;
    free_pile(&t->temporary);
    finish_task(t);
}

static void plan_tasks(size_t first)
{
    const size_t share = (count_all() - first) / FEWEST_TASKS;
    const size_t size = share < 1 ? 1 : share > MOST_IN_TASK ? MOST_IN_TASK : share;
    phase.count = (count_all() - first + size - 1) / size;
    phase.tasks = allocated(calloc(phase.count, sizeof(task)));
    phase.front = 0;
    for (size_t i = 0; i < phase.count; i++) {
        phase.tasks[i].first = first + i * size;
        phase.tasks[i].end = i + 1 < phase.count ? first + (i + 1) * size : count_all();
    }
}

static void move_pile(pile *to, pile *from)
{
    if (from->size)
        memcpy(add_to_pile(to, from->size), from->bytes, from->size);
    free_pile(from);
}

static int64_t gather_tasks(void)
{
    int64_t most_steps = 0;
    for (task *t = phase.tasks; t < phase.tasks + phase.count; t++) {
        move_pile(&main_task.newborn, &t->newborn);
        move_pile(&main_task.replaced, &t->replaced);
        most_steps = t->most_steps > most_steps ? t->most_steps : most_steps;
    }
    free(phase.tasks);
    phase.tasks = NULL;
    return most_steps;
}

int64_t run_phase(const program_code *code, phase_kind kind, size_t first, int64_t steps)
{
    static bool was_short[STABILIZE + 1];
    if (first == count_all())
        return 0;
    phase.run = (method *[]){code->initialize, code->start, code->update, code->stabilize}[kind];
    phase.stabilize = code->stabilize;
    phase.steps = steps;
    phase.has_onlookers = options.program->pos_axes || kind == STABILIZE;
    if (options.program->pos_axes && kind != INITIALIZE)
        survey_strands();
    plan_tasks(first);

    phase.began = seconds_now();
    if (was_short[kind])
        for (size_t i = 0; i < phase.count; i++)
            run_task((int64_t)i);
    else
        code->share_tasks((int64_t)phase.count);
    was_short[kind] = seconds_now() - phase.began < SHORT_PHASE;
    return gather_tasks();
}
