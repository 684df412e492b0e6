/* native.c - the engine that loads stil's own machine code.
 *
 * One mapping has three parts, each of whole pages.  The first has the functions, the two routines
 * and the table of addresses, and is executable only once it is no longer writable.  Then come the
 * constants, and the rest of the data.
 */
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "il/module/diagnostic.h"
#include "run/engines/debuggers.h"
#include "run/engines/guard.h"
#include "run/interpreter/libm.h"
#include "targets/native/data.h"

typedef struct {
    engine_job *engine;
    machine_job job;
    machine_code code;
    data_plan data;
    size_t routines, table, code_size, constants_size; /* the first two are offsets */
} loader;

bool can_run_native_code(void)
{
    return host_processor() != NULL;
}

static void trap_from(void *code, stil_trap_code trap, const void *return_address)
{
    trap_at_site(code, trap, site_before(code, return_address));
}

static void attend_from(void *code, uint32_t frame_size, const void *return_address)
{
    attend(code, frame_size, site_before(code, return_address));
}

/* ---- Memory ---- */

/* Each use has an entry of its own in the table.  That wastes little, and needs no search. */
static size_t count_far_uses(const machine_code *code)
{
    size_t count = 0;
    for (const compiled_func *f = code->funcs; f < code->funcs + code->num_funcs; f++)
        for (uint32_t i = 0; i < f->num_notes; i++)
            count += f->notes[i].kind == NOTE_FAR;
    return count;
}

static bool map_pages(loader *l)
{
    stil_code *code = l->engine->code;
    const size_t page_size = (size_t)getpagesize();
    const size_t slack = l->data.alignment > page_size ? l->data.alignment : 0;
    l->routines = round_up(l->code.size, 16);
    l->table = l->routines + ROUTINES_SIZE;
    l->code_size = round_up(l->table + sizeof(uintptr_t) * count_far_uses(&l->code), page_size);
    l->constants_size = l->job.has_far_data || !l->data.sizes[DATA_CONSTANT]
                            ? 0
                            : round_up(slack + l->data.sizes[DATA_CONSTANT], page_size);
    const size_t rest = l->job.has_far_data ? 0
                                            : l->data.total - round_up(l->data.sizes[DATA_CONSTANT],
                                                                       l->data.alignment);
    const size_t size =
        l->code_size + l->constants_size + (rest ? round_up(slack + rest, page_size) : 0);
    /* Pages that are all about to be written are cheaper to get at once. */
    void *pages =
        mmap(NULL, size, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | (l->data.sizes[DATA_ZEROED] ? 0 : MAP_POPULATE), -1, 0);
    if (pages == MAP_FAILED)
        return false;
    code->pages = pages;
    code->pages_size = size;
    return true;
}

static bool place_data(loader *l)
{
    engine_job *engine = l->engine;
    stil_code *code = engine->code;
    uintptr_t at = (uintptr_t)code->pages + l->code_size, starts[NUM_DATA_AREAS];
    if (l->job.has_far_data &&
        !(at = (uintptr_t)hold_bytes(&code->blocks, l->data.total + l->data.alignment,
                                     code->collects)))
        return false;
    for (data_area area = 0; area < NUM_DATA_AREAS; area++) {
        if (area == DATA_WRITABLE && !l->job.has_far_data)
            at = (uintptr_t)code->pages + l->code_size + l->constants_size;
        starts[area] = round_up(at, l->data.alignment);
        at = starts[area] + l->data.sizes[area];
        if (area != DATA_ZEROED && l->data.sizes[area])
            copy_data(&engine->b.layouts, &l->data, area, (void *)starts[area]);
    }
    EACH_SYMBOL (s, engine->b.m)
        if (is_own_data(s))
            set_address(engine, s,
                        starts[l->data.places[s->id].area] + l->data.places[s->id].offset);
    return true;
}

/* ---- Linking ---- */

static uintptr_t library_address(stock_id id)
{
    if (id == STOCK_copy_memory || id == STOCK_fill_memory)
        return id == STOCK_copy_memory ? (uintptr_t)memmove : (uintptr_t)memset;
    char name[32];
    snprintf(name, sizeof name, "%.*s", SPAN_ARGS(library_name(id)));
    return (uintptr_t)address_in_libm(name);
}

static void link_func(loader *l, const compiled_func *f, uintptr_t *known, size_t *next_entry)
{
    uint8_t *const pages = l->engine->code->pages;
    const uint32_t count = l->job.m->num_symbols;
    for (const code_mark *note = f->notes; note < f->notes + f->num_notes; note++) {
        const uint32_t at = f->offset + note->at, number = note->target;
        if (note->kind == NOTE_LINE)
            add_site(l->engine, at, position_at(f->f, number));
        if (!names_symbol(note))
            continue;
        if (number >= count && !known[number - count])
            known[number - count] = library_address((stock_id)(number - count));
        uintptr_t target = number < count ? l->engine->addresses.at[number] : known[number - count];
        if (note->kind == NOTE_FAR) {
            target = (uintptr_t)memcpy(pages + *next_entry, &target, sizeof target);
            *next_entry += sizeof target;
        }
        l->job.processor->fill_in(pages + at, note, (uintptr_t)(pages + at), target);
    }
}

static void link_code(loader *l)
{
    stil_code *code = l->engine->code;
    const compiled_func *const first = l->code.funcs, *const end = first + l->code.num_funcs;
    uintptr_t known[NUM_STOCK_OPS + 2] = {0}; /* the symbols that come after the module's */
    copy_code(&l->job, &l->code, code->pages);
    known[NUM_STOCK_OPS] = (uintptr_t)code->pages + l->routines;
    known[NUM_STOCK_OPS + 1] =
        known[NUM_STOCK_OPS] +
        l->job.processor->write_routines(code->pages + l->routines,
                                         (engine_routines){code, trap_from, attend_from},
                                         l->job.features);
    for (const compiled_func *f = first; f < end; f++)
        set_address(l->engine, &f->f->symbol, (uintptr_t)code->pages + f->offset);
    size_t next_entry = l->table;
    for (const compiled_func *f = first; f < end; f++)
        link_func(l, f, known, &next_entry);
}

static bool load(loader *l)
{
    engine_job *engine = l->engine;
    stil_code *code = engine->code;
    if (!map_pages(l) || (l->data.places && !place_data(l)))
        return false;
    link_code(l);
    if (mprotect(code->pages, l->code_size, PROT_READ | PROT_EXEC) != 0 ||
        (l->constants_size &&
         mprotect(code->pages + l->code_size, l->constants_size, PROT_READ) != 0))
        return report(blame_module(l->job.m), "the system does not let memory become code: %s",
                      strerror(errno));
    __builtin___clear_cache((char *)code->pages, (char *)code->pages + l->code_size);
    const unsigned flags = engine->options->flags;
    return (!(flags & STIL_NAMES_FOR_PERF) || show_to_perf(code, l->job.m, &l->code)) &&
           (!(flags & STIL_NAMES_FOR_GDB) || show_to_gdb(code, l->job.processor, &l->code));
}

bool load_native_code(engine_job *engine)
{
    const bool is_debugged = engine->options->flags & STIL_NAMES_FOR_GDB;
    loader l = {engine,
                .job = {engine->b.m, .wants_lines = is_debugged, .wants_unwinding = is_debugged,
                        .is_for_engine = true, .is_stoppable = is_stoppable(engine),
                        .stack_limit_offset = stack_limit_offset(), .fuel_offset = fuel_offset(),
                        .trial = engine->trial}};
    if (!choose_processor(&l.job, l.job.m, NULL, engine->options->cpu) ||
        !plan_data(&engine->b.layouts, &l.data))
        return false;
    l.job.has_far_data = engine->code->collects || l.data.total > MOST_NEAR_DATA - (1 << 20);
    const bool is_loaded = compile_module(&l.job, &l.code) && load(&l);
    release_machine_code(&l.code);
    return is_loaded;
}

void release_native_code(stil_code *code)
{
    hide_from_gdb(code);
    if (code->pages)
        munmap(code->pages, code->pages_size);
}
