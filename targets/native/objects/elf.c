/* elf.c - the headers and tables of an ELF file. */
#include "targets/native/objects/elf.h"

static const struct {
    const char *name;
    uint8_t flags;
} kinds[NUM_SECTIONS] = {
    [IN_TEXT] = {".text", SHF_ALLOC | SHF_EXECINSTR}, [IN_CONSTANTS] = {".rodata", SHF_ALLOC},
    [IN_DATA] = {".data", SHF_ALLOC | SHF_WRITE},     [IN_BSS] = {".bss", SHF_ALLOC | SHF_WRITE},
    [IN_UNWINDING] = {".eh_frame", SHF_ALLOC},        [IN_DEBUG_INFO] = {".debug_info", 0},
    [IN_ABBREVIATIONS] = {".debug_abbrev", 0},        [IN_LINES] = {".debug_line", 0},
    [IN_STACK_NOTE] = {".note.GNU-stack", 0}}; /* no flag: it is not executable */

enum { SYMBOL_TABLE = NUM_SECTIONS, STRING_TABLE, FIRST_RELOCATIONS };

/* Sections and symbols share one table of names. */
static uint32_t add_name(elf_file *e, const char *start, span name)
{
    const uint32_t offset = e->names.text.count;
    say_text(&e->names, start);
    say_span(&e->names, name.at, name.length);
    say_bits(&e->names, 0, 1);
    return offset;
}

uint32_t add_elf_symbol(elf_file *e, span name, unsigned binding, unsigned type, section_id in,
                        uint64_t offset, uint64_t size)
{
    const Elf64_Sym entry = {name.length ? add_name(e, "", name) : 0,
                             (uint8_t)ELF64_ST_INFO(binding, type),
                             STV_DEFAULT,
                             (uint16_t)in,
                             offset,
                             size};
    say_span(&e->symbols, (const char *)&entry, sizeof entry);
    e->num_locals += binding == STB_LOCAL;
    return e->num_symbols++;
}

void begin_elf(elf_file *e, heap *h, const processor *p)
{
    const buffer empty = {h, {0}};
    *e = (elf_file){h, p, .symbols = empty, .names = empty};
    say_bits(&e->names, 0, 1);
    for (section_id id = 0; id < NUM_SECTIONS; id++) {
        e->sections[id] = (elf_section){empty, empty, .alignment = 1};
        add_elf_symbol(e, (span){0}, STB_LOCAL, id ? STT_SECTION : STT_NOTYPE, id, 0, 0);
    }
}

void add_relocation(elf_file *e, section_id in, uint64_t at, unsigned type, uint32_t target,
                    int64_t addend)
{
    const Elf64_Rela entry = {at, ELF64_R_INFO(target, type), addend};
    say_span(&e->sections[in].relocations, (const char *)&entry, sizeof entry);
}

static uint64_t align_output(buffer *out)
{
    say_bits(out, 0, (0 - out->text.count) % 8U);
    return out->text.count;
}

static void add_contents(buffer *out, Elf64_Shdr *header, buffer *bytes)
{
    header->sh_offset = align_output(out);
    header->sh_size += bytes->text.count;
    say_buffer(out, bytes);
}

void finish_elf(elf_file *e, buffer *out)
{
    Elf64_Shdr headers[FIRST_RELOCATIONS + NUM_SECTIONS] = {{0}};
    uint16_t count = FIRST_RELOCATIONS;
    vec_resize(out->heap, &out->text, sizeof(Elf64_Ehdr));
    for (section_id id = IN_TEXT; id < NUM_SECTIONS; id++) {
        elf_section *s = &e->sections[id];
        const span name = span_of(kinds[id].name);
        headers[id] =
            (Elf64_Shdr){add_name(e, "", name), id == IN_BSS || s->size ? SHT_NOBITS : SHT_PROGBITS,
                         kinds[id].flags,       s->address,
                         .sh_size = s->size,    .sh_addralign = s->alignment};
        add_contents(out, &headers[id], &s->bytes);
        if (!s->relocations.text.count)
            continue;
        headers[count] = (Elf64_Shdr){add_name(e, ".rela", name), SHT_RELA, SHF_INFO_LINK,
                                      .sh_link = SYMBOL_TABLE,    id,       8,
                                      sizeof(Elf64_Rela)};
        add_contents(out, &headers[count++], &s->relocations);
    }
    headers[SYMBOL_TABLE] = (Elf64_Shdr){add_name(e, "", span_of(".symtab")),
                                         SHT_SYMTAB,
                                         .sh_link = STRING_TABLE,
                                         e->num_locals,
                                         8,
                                         sizeof(Elf64_Sym)};
    headers[STRING_TABLE] =
        (Elf64_Shdr){add_name(e, "", span_of(".strtab")), SHT_STRTAB, .sh_addralign = 1};
    add_contents(out, &headers[SYMBOL_TABLE], &e->symbols);
    add_contents(out, &headers[STRING_TABLE], &e->names);

    const Elf64_Ehdr start = {
        {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
        ET_REL,
        e->processor->elf_machine,
        EV_CURRENT,
        .e_shoff = align_output(out),
        .e_ehsize = sizeof start,
        .e_shentsize = sizeof *headers,
        count,
        STRING_TABLE};
    say_span(out, (const char *)headers, count * sizeof *headers);
    if (!heap_exhausted(out->heap))
        memcpy(out->text.at, &start, sizeof start);
}
