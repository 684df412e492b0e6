/* printer.h - the state of the text printer, which text.c, names.c and code.c share. */
#ifndef PRINTERS_PRINTER_H
#define PRINTERS_PRINTER_H

#include <stdio.h>
#include <string.h>

#include <stil/text.h>

#include "il/syntax.h"

/* Each sigil has names of its own. */
typedef enum { NAMES_VAR, NAMES_LOCAL, NAMES_BLOCK, NAMES_TARGET, NUM_NAME_SPACES } name_space;

typedef struct {
    uint32_t
        number;    /* one more than the number of earlier nodes of its name; 0 if it has none yet */
    bool labelled; /* a block, loop or scope that shows its name */
} naming;

typedef struct {
    const block *pred;
    uint32_t slot, order;
} phi_entry;

typedef struct {
    FILE *file;
    unsigned flags;
    bool failed;
    heap heap; /* its own, so that printing never spends or exhausts the module's */
    const stil_il *il;
    unsigned depth;

    const stil_func *f;
    VEC(naming) namings; /* by ref */
    index_vec order;     /* of blocks, by id */
    map taken[NUM_NAME_SPACES];
    uint32_t num_unnamed[NUM_NAME_SPACES];
    VEC(uint8_t) escapes; /* by opcode: 0 unknown, 1 plain, 2 needs the word `op` */
    VEC(phi_entry) entries;

    size_t used;
    char buffer[4096];
} printer;

/* ---- Output (text.c) ---- */

void put_long(printer *p, const char *text, size_t length);

static inline void put_span(printer *p, const char *text, size_t length)
{
    if (length > sizeof p->buffer - p->used) {
        put_long(p, text, length);
    } else {
        memcpy(p->buffer + p->used, text, length);
        p->used += length;
    }
}

static inline void put(printer *p, const char *text)
{
    put_span(p, text, strlen(text));
}

sink sink_of(printer *p);
void put_attrs(printer *p, attr_fields fields, const stil_attr *attrs);
void put_symbol(printer *p, const stil_node *s);

/* A node's annotations, its position, and both.  One that `must_say` is a node that the reader
 * would otherwise give the position of its line. */
void put_annotations(printer *p, const stil_node *handle);
void put_position(printer *p, stil_pos position, bool must_say);
void put_notes(printer *p, const stil_node *handle, bool must_say);

/* ---- Names (names.c) ---- */

/* A word as it is, or in quotes if it would not read back the same. */
void put_word(printer *p, const char *word, bool takes_suffix);

/* Names the nodes of the function's body, and then those under `extra`, which may be NULL. */
bool name_func(printer *p, const stil_func *f, node *extra);

/* With its sigil. */
void put_name(printer *p, const node *n);

/* Whether an arm is left out, being nothing but an empty block. */
bool is_omitted(const printer *p, const node *arm);

/* The block by which a phi names a predecessor: for an omitted arm, the one that enters it. */
const block *shown_pred(const printer *p, const block *pred);

/* ---- Code (code.c) ---- */

void put_assign(printer *p, const node *a);
void put_stmt(printer *p, node *root);
void put_local(printer *p, const node *local);
void put_operand(printer *p, const node *var, const stil_type *expected);

#endif
