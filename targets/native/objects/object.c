/* object.c - a module as an object file, or as a listing of what that would hold. */
#include <stil/lower.h>
#include <stil/pass.h>

#include "il/module/copy.h"
#include "il/module/diagnostic.h"
#include "il/verify/verify.h"
#include "targets/common/borders.h"
#include "targets/common/linking.h"
#include "targets/common/prepare.h"
#include "targets/native/data.h"
#include "targets/native/listing.h"
#include "targets/native/objects/elf.h"
#include "targets/native/objects/support.h"

typedef struct {
    backend b;
    machine_job job;
    machine_code code;
    data_plan data;
    elf_file elf;
    const stil_func *stop;
    const compiled_func **funcs; /* by the id of a symbol */
    uint32_t *elf_numbers;       /* by the number that code has for a symbol; 0 until it has one */
} object;

/* ---- Symbols ---- */

typedef struct {
    section_id section;
    uint64_t offset, size;
} placement;

static placement placement_of(const object *o, const symbol *s)
{
    if (s->kind == NODE_FUNC)
        return (placement){IN_TEXT, o->funcs[s->id]->offset, o->funcs[s->id]->code_size};
    const data_place *place = &o->data.places[s->id];
    return (placement){(section_id)(IN_CONSTANTS + place->area), place->offset, place->size};
}

static uint32_t define_symbol(object *o, const symbol *s, const char *name)
{
    const placement at = placement_of(o, s);
    return add_elf_symbol(&o->elf, span_of(name),
                          !is_visible(s) ? STB_LOCAL
                          : is_weak(s)   ? STB_WEAK
                                         : STB_GLOBAL,
                          s->kind == NODE_FUNC ? STT_FUNC : STT_OBJECT, at.section, at.offset,
                          at.size);
}

static void define_symbols(object *o, stil_linkage linkage)
{
    EACH_SYMBOL (s, o->b.m) {
        if (s->linkage != linkage || (!is_own_data(s) && !o->funcs[s->id]))
            continue;
        o->elf_numbers[s->id] = define_symbol(o, s, s->notes.name);
        if (alias_of(s))
            define_symbol(o, s, alias_of(s));
    }
}

/* What the module does not define is added when code first asks for it. */
static uint32_t elf_number_of(object *o, uint32_t number)
{
    const uint32_t count = o->b.m->num_symbols;
    if (!o->elf_numbers[number]) {
        const span name = number < count ? span_of(o->job.symbols[number]->notes.name)
                                         : library_name((stock_id)(number - count));
        o->elf_numbers[number] =
            add_elf_symbol(&o->elf, name, STB_GLOBAL, STT_NOTYPE, IN_NO_SECTION, 0, 0);
    }
    return o->elf_numbers[number];
}

/* ---- Sections ---- */

static void link_note(object *o, uint32_t at, const code_mark *note)
{
    const processor *p = o->job.processor;
    const uint32_t number =
        note->target == trap_symbol(&o->job) ? o->stop->symbol.id : note->target;
    if (note->kind == NOTE_CALL && number < o->b.m->num_symbols && o->funcs[number] &&
        (is_near(&o->job, number) || !is_weak(o->job.symbols[number]))) {
        p->fill_in((uint8_t *)o->elf.sections[IN_TEXT].bytes.text.at + at, note, at,
                   o->funcs[number]->offset);
        return;
    }
    const uint16_t *types = p->note_relocations[note->kind - NOTE_NEAR];
    for (uint32_t i = 0; i < 2 && types[i]; i++)
        add_relocation(&o->elf, IN_TEXT, at + 4 * i, types[i], elf_number_of(o, number),
                       note->amount);
}

static void add_code(object *o)
{
    elf_section *text = &o->elf.sections[IN_TEXT];
    if (!vec_resize(o->b.heap, &text->bytes.text, o->code.size))
        return;
    copy_code(&o->job, &o->code, (uint8_t *)text->bytes.text.at);
    for (const compiled_func *f = o->code.funcs; f < o->code.funcs + o->code.num_funcs; f++) {
        text->alignment = f->alignment > text->alignment ? f->alignment : text->alignment;
        for (const code_mark *note = f->notes; note < f->notes + f->num_notes; note++)
            if (names_symbol(note))
                link_note(o, f->offset + note->at, note);
    }
}

static void add_data(object *o)
{
    for (data_area area = 0; area < NUM_DATA_AREAS; area++) {
        elf_section *section = &o->elf.sections[IN_CONSTANTS + area];
        section->alignment = o->data.alignment;
        if (area == DATA_ZEROED)
            section->size = o->data.sizes[area];
        else if (vec_resize(o->b.heap, &section->bytes.text, o->data.sizes[area]))
            copy_data(&o->b.layouts, &o->data, area, section->bytes.text.at);
    }
}

static void write_object(object *o, buffer *out)
{
    o->funcs = heap_zeroed(o->b.heap, o->b.m->num_symbols, sizeof *o->funcs);
    o->elf_numbers = heap_zeroed(o->b.heap, trap_symbol(&o->job), sizeof *o->elf_numbers);
    if (!o->funcs || !o->elf_numbers)
        return;
    for (const compiled_func *f = o->code.funcs; f < o->code.funcs + o->code.num_funcs; f++)
        o->funcs[f->f->symbol.id] = f;
    begin_elf(&o->elf, o->b.heap, o->job.processor);
    define_symbols(o, STIL_INTERNAL);
    define_symbols(o, STIL_EXPORTED);
    add_code(o);
    add_data(o);
    add_unwinding(&o->elf, &o->code);
    add_debug_info(&o->elf, &o->code);
    finish_elf(&o->elf, out);
}

/* ---- The two calls ---- */

static bool take_options(machine_job *job, stil_module *module, const stil_object_options *options)
{
    static const stil_object_options defaults;
    options = options ? options : &defaults;
    if (!stil_ok(module))
        return false;
    if (!LEAVES_RESERVED(options))
        return report(blame_module(module), RESERVED_IS_SET(stil_object_options));
    return choose_processor(job, module, options->target, options->cpu);
}

bool stil_set_target(stil_module *module, const stil_object_options *options)
{
    machine_job job = {0};
    if (!take_options(&job, module, options))
        return false;
    stil_annotate(module, UNIT_ANNOTATION, job.vectors.unit->name);
    if (options && options->target)
        stil_annotate(module, TARGET_ANNOTATION, options->target);
    return stil_ok(module);
}

static bool open_object(object *o, stil_module *module, const stil_object_options *options)
{
    o->b = (backend){module, .binds_own_calls = true, &o->job.vectors, .optimizes = true};
    if (!take_options(&o->job, module, options))
        return false;
    o->b.convention = o->job.processor->convention;
    if (!open_backend(&o->b, module, machine_goal, 0) || !check_passing(&o->b, "native code") ||
        !check_border_types(&o->b, "native code"))
        return false;
    o->job.m = o->b.m;
    return true;
}

static bool has_room_for_data(object *o)
{
    return plan_data(&o->b.layouts, &o->data) &&
           (o->data.total <= MOST_NEAR_DATA ||
            report(blame_module(o->b.m), "an object's data can take at most 1 GiB"));
}

bool stil_print_object(FILE *file, stil_module *module, const stil_object_options *options)
{
    object o = {.job = {.wants_lines = true, .wants_unwinding = true}};
    buffer out = {0};
    if (open_object(&o, module, options) && (o.stop = add_object_support(&o.b)) && stil_ok(o.b.m) &&
        has_room_for_data(&o)) {
        out.heap = o.b.heap;
        if (compile_module(&o.job, &o.code))
            write_object(&o, &out);
        release_machine_code(&o.code);
    }
    return close_backend(&o.b, file, &out);
}

bool stil_list_machine_code(stil_module *module, const stil_object_options *options,
                            stil_line_taker take, void *user)
{
    object o = {.stop = NULL};
    if (!take || !stil_ok(module))
        return false;
    /* What goes wrong is a diagnostic of this copy. */
    stil_module *copy = ensure_sound(module) && is_plain_ssa(module) ? borrow_copy(module)
                                                                     : stil_translate(module, NULL);
    if (copy)
        copy->awaits_target = module->awaits_target;
    if (open_object(&o, copy, options))
        list_machine_module(&o.job, take, user);
    const bool is_listed = stil_ok(o.b.m);
    const stil_diagnostic *why = stil_first_diagnostic(o.b.m ? o.b.m : copy);
    if (!is_listed)
        take(&(stil_listed_line){stage_names[AFTER_SELECTION], why ? why->message : "out of memory",
                                 .position = why ? why->position : (stil_pos){0}},
             user);
    abandon_backend(&o.b);
    stil_module_release(copy);
    return is_listed;
}
