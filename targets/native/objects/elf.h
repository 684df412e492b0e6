/* elf.h - a relocatable ELF file of 64 bits, which always has the same sections. */
#ifndef TARGETS_NATIVE_OBJECTS_ELF_H
#define TARGETS_NATIVE_OBJECTS_ELF_H

#include <elf.h>

#include "targets/native/compile.h"

/* This is also the number of the symbol that stands for the section's start. */
typedef enum {
    IN_NO_SECTION,
    IN_TEXT,
    IN_CONSTANTS, /* these three are in the order of data_area */
    IN_DATA,
    IN_BSS,
    IN_UNWINDING,
    IN_DEBUG_INFO,
    IN_ABBREVIATIONS,
    IN_LINES,
    IN_STACK_NOTE,
    NUM_SECTIONS
} section_id;

typedef struct {
    buffer bytes, relocations;
    uint64_t size; /* if it has no bytes in the file */
    uint64_t address, alignment;
} elf_section;

typedef struct {
    heap *heap;
    const processor *processor;
    elf_section sections[NUM_SECTIONS];
    buffer symbols, names;
    uint32_t num_symbols, num_locals;
} elf_file;

void begin_elf(elf_file *e, heap *h, const processor *p);

/* Gives its number.  All local symbols must come before the first other one. */
uint32_t add_elf_symbol(elf_file *e, span name, unsigned binding, unsigned type, section_id in,
                        uint64_t offset, uint64_t size);
void add_relocation(elf_file *e, section_id in, uint64_t at, unsigned type, uint32_t target,
                    int64_t addend);
void finish_elf(elf_file *e, buffer *out);

/* Little-endian. */
static inline void say_bits(buffer *out, uint64_t bits, size_t size)
{
    say_span(out, (const char *)&bits, size);
}

/* dwarf.c.  These describe code that was compiled with `wants_unwinding` and `wants_lines`. */
void add_unwinding(elf_file *e, const machine_code *code);
void add_debug_info(elf_file *e, const machine_code *code);

#endif
