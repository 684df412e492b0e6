/* dwarf.c - what unwinders and debuggers read, as version 4 of DWARF has it: how to find each
 * function's caller, and which line each instruction comes from. */
#include "targets/native/objects/elf.h"

static void say_unsigned(buffer *out, uint64_t number)
{
    for (; number >= 128; number >>= 7)
        say_bits(out, number | 128, 1);
    say_bits(out, number, 1);
}

static void say_signed(buffer *out, int64_t number)
{
    for (; number < -64 || number >= 64; number = (number - (number & 127)) / 128)
        say_bits(out, (uint64_t)number | 128, 1);
    say_bits(out, (uint64_t)number & 127, 1);
}

static void say_with_nul(buffer *out, const char *text)
{
    say_span(out, text, strlen(text) + 1);
}

/* Most parts begin with the length of their rest, which is filled in when they end. */
static uint32_t begin_part(buffer *out)
{
    say_bits(out, 0, 4);
    return out->text.count;
}

static void end_part(buffer *out, uint32_t start, uint32_t alignment)
{
    say_bits(out, 0, (0 - out->text.count) % alignment);
    const uint32_t length = out->text.count - start;
    if (!heap_exhausted(out->heap))
        memcpy(out->text.at + start - sizeof length, &length, sizeof length);
}

/* Leaves room that the linker fills with a place in another section. */
static void refer(elf_file *e, section_id from, unsigned type, section_id to, uint64_t offset)
{
    buffer *out = &e->sections[from].bytes;
    add_relocation(e, from, out->text.count, type, to, (int64_t)offset);
    say_bits(out, 0, type == e->processor->address_relocation ? 8 : 4);
}

/* ---- Unwinding ---- */

enum { ADVANCE_4 = 0x04, SAVED_AT = 0x05, DEFINE_FRAME = 0x0c, ADVANCE = 0x40, WORD = 8 };

static void say_frame_note(buffer *out, unsigned kind, unsigned dwarf_reg, uint32_t amount)
{
    say_bits(out, kind == NOTE_FRAME ? DEFINE_FRAME : SAVED_AT, 1);
    say_unsigned(out, dwarf_reg);
    say_unsigned(out, kind == NOTE_FRAME ? amount : amount / WORD);
}

/* What all functions have in common: how things stand on entry. */
static void say_common_entry(const processor *p, buffer *out)
{
    enum { RELATIVE_32_BITS = 0x1b }; /* how the address of a function is written */
    const uint32_t start = begin_part(out);
    say_bits(out, 0, 4);
    say_bits(out, 1, 1); /* the version */
    say_with_nul(out, "zR");
    say_unsigned(out, 1); /* the units of distances in the code, and on the stack */
    say_signed(out, -WORD);
    say_bits(out, p->dwarf_return_address, 1);
    say_unsigned(out, 1);
    say_bits(out, RELATIVE_32_BITS, 1);
    say_frame_note(out, NOTE_FRAME, p->dwarf_regs[p->stack_pointer], p->pushed_by_call);
    if (p->pushed_by_call)
        say_frame_note(out, NOTE_SAVED, p->dwarf_return_address, p->pushed_by_call);
    end_part(out, start, WORD);
}

void add_unwinding(elf_file *e, const machine_code *code)
{
    buffer *out = &e->sections[IN_UNWINDING].bytes;
    e->sections[IN_UNWINDING].alignment = WORD;
    say_common_entry(e->processor, out);
    for (const compiled_func *f = code->funcs; f < code->funcs + code->num_funcs; f++) {
        const uint32_t start = begin_part(out);
        say_bits(out, start, 4); /* how far back the common entry is */
        refer(e, IN_UNWINDING, e->processor->distance_relocation, IN_TEXT, f->offset);
        say_bits(out, f->code_size, 4);
        say_unsigned(out, 0);
        uint32_t at = 0;
        for (const code_mark *note = f->notes; note < f->notes + f->num_notes; note++) {
            if (note->kind < NOTE_FRAME)
                continue;
            const uint64_t distance = note->at - at;
            if (distance)
                say_bits(out, distance < ADVANCE ? ADVANCE | distance : ADVANCE_4 | distance << 8,
                         distance < ADVANCE ? 1 : 5);
            say_frame_note(out, note->kind, e->processor->dwarf_regs[note->detail],
                           (uint32_t)note->amount);
            at = note->at;
        }
        end_part(out, start, WORD);
    }
}

/* ---- Lines ---- */

enum { ADD_ROW = 1, ADVANCE_ADDRESS, ADVANCE_LINE, SET_FILE, SET_COLUMN, NUM_LINE_OPS };
enum { END_SEQUENCE = 1, SET_ADDRESS }; /* these follow a zero and their length */

typedef struct {
    buffer names, rows;
    map numbers; /* of the files, from 1 */
    const char *first_name;
    uint32_t address;
    stil_pos position;
} line_table;

static void advance_to(line_table *t, uint32_t address)
{
    say_bits(&t->rows, ADVANCE_ADDRESS, 1);
    say_unsigned(&t->rows, address - t->address);
    t->address = address;
}

static void choose_file(line_table *t, const stil_source *source)
{
    const char *name = *source->name ? source->name : "?"; /* an empty one would end the list */
    map_entry *entry = map_insert(t->names.heap, &t->numbers, span_of(name));
    if (entry && !entry->number) {
        entry->number = t->numbers.count;
        t->first_name = t->first_name ? t->first_name : name;
        say_with_nul(&t->names, name);
        say_bits(&t->names, 0, 3); /* its folder, time and size are not given */
    }
    say_bits(&t->rows, SET_FILE, 1);
    say_unsigned(&t->rows, entry ? entry->number : 0);
}

static void add_row(line_table *t, uint32_t address, stil_pos position)
{
    if (!position.source)
        position = (stil_pos){t->position.source, 0, 0};
    if (!position.source || memcmp(&position, &t->position, sizeof position) == 0)
        return;
    advance_to(t, address);
    if (position.source != t->position.source)
        choose_file(t, position.source);
    say_bits(&t->rows, ADVANCE_LINE, 1);
    say_signed(&t->rows, (int64_t)position.line - t->position.line);
    say_bits(&t->rows, SET_COLUMN, 1);
    say_unsigned(&t->rows, position.column);
    say_bits(&t->rows, ADD_ROW, 1);
    t->position = position;
}

/* What has no position of its own, as most jumps do not, belongs to the line before. */
static void list_rows(line_table *t, const machine_code *code)
{
    for (const compiled_func *f = code->funcs; f < code->funcs + code->num_funcs; f++)
        for (const code_mark *note = f->notes; note < f->notes + f->num_notes; note++)
            if (note->kind == NOTE_LINE &&
                (!note->target || is_known(position_of(node_at(f->f, note->target)))))
                add_row(t, f->offset + note->at, position_at(f->f, note->target));
    advance_to(t, code->size);
    say_bits(&t->rows, END_SEQUENCE << 16 | 1 << 8, 3);
}

static void say_line_table(elf_file *e, line_table *t)
{
    /* Each instruction takes a byte or more, and begins a statement.  No short forms of rows are
     * used.  Then come the numbers of operands of the line operations, and no folders. */
    static const char settings[] = {1, 1, 1, 0, 1, NUM_LINE_OPS, 0, 1, 1, 1, 1, 0};
    buffer *out = &e->sections[IN_LINES].bytes;
    const uint32_t start = begin_part(out);
    say_bits(out, 4, 2);
    const uint32_t header = begin_part(out);
    say_span(out, settings, sizeof settings);
    say_buffer(out, &t->names);
    say_bits(out, 0, 1);
    end_part(out, header, 1);
    say_bits(out, SET_ADDRESS << 16 | 9 << 8, 3);
    refer(e, IN_LINES, e->processor->address_relocation, IN_TEXT, 0);
    say_buffer(out, &t->rows);
    end_part(out, start, 1);
}

/* ---- The unit and its functions ---- */

enum { UNIT = 1, FUNCTION };

static void say_abbreviations(buffer *out)
{
    enum { TAG_UNIT = 0x11, TAG_FUNCTION = 0x2e };
    enum { NAME = 0x03, LINES = 0x10, START = 0x11, SIZE = 0x12, PRODUCER = 0x25 };
    enum { AS_ADDRESS = 0x01, AS_4_BYTES = 0x06, AS_STRING = 0x08, AS_OFFSET = 0x17 };
    static const char unit[] = {UNIT,      TAG_UNIT,   true,      NAME,       AS_STRING,
                                START,     AS_ADDRESS, SIZE,      AS_4_BYTES, PRODUCER,
                                AS_STRING, LINES,      AS_OFFSET, 0,          0};
    static const char function[] = {FUNCTION,   TAG_FUNCTION, false,      NAME, AS_STRING, START,
                                    AS_ADDRESS, SIZE,         AS_4_BYTES, 0,    0};
    say_span(out, unit, sizeof unit);
    say_span(out, function, sizeof function);
    say_bits(out, 0, 1);
}

static void say_entry(elf_file *e, unsigned kind, const char *name, uint32_t offset, uint32_t size)
{
    buffer *out = &e->sections[IN_DEBUG_INFO].bytes;
    say_unsigned(out, kind);
    say_with_nul(out, name);
    refer(e, IN_DEBUG_INFO, e->processor->address_relocation, IN_TEXT, offset);
    say_bits(out, size, 4);
}

void add_debug_info(elf_file *e, const machine_code *code)
{
    line_table t = {{e->heap, {0}}, {e->heap, {0}}, .position.line = 1};
    list_rows(&t, code);
    if (!t.first_name)
        return;
    say_line_table(e, &t);
    say_abbreviations(&e->sections[IN_ABBREVIATIONS].bytes);
    buffer *out = &e->sections[IN_DEBUG_INFO].bytes;
    const uint32_t start = begin_part(out);
    say_bits(out, 4, 2);
    refer(e, IN_DEBUG_INFO, e->processor->offset_relocation, IN_ABBREVIATIONS, 0);
    say_bits(out, WORD, 1);
    say_entry(e, UNIT, t.first_name, 0, code->size);
    say_with_nul(out, "stil");
    refer(e, IN_DEBUG_INFO, e->processor->offset_relocation, IN_LINES, 0);
    for (const compiled_func *f = code->funcs; f < code->funcs + code->num_funcs; f++)
        say_entry(e, FUNCTION, f->f->symbol.notes.name, f->offset, f->code_size);
    say_bits(out, 0, 1);
    end_part(out, start, 1);
}
