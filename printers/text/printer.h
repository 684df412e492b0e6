/* printer.h - the state of the text printer, which the files of this folder and the views share. */
#ifndef PRINTERS_TEXT_PRINTER_H
#define PRINTERS_TEXT_PRINTER_H

#include <stdio.h>
#include <string.h>

#include <stil/text.h>

#include "il/layout.h"
#include "il/support/buffer.h"
#include "il/types/descriptors.h"

enum { ALL_PRINT_FLAGS = 2 * STIL_PRINT_IDS - 1 };

/* Each sigil has names of its own. */
typedef enum { NAMES_VAR, NAMES_LOCAL, NAMES_BLOCK, NAMES_TARGET, NUM_NAME_SPACES } name_space;

/* A short text that is printed often, such as the name of a var.  It is spelled once and then
 * copied whole, which makes printing more than twice as fast as spelling it each time. */
typedef struct {
    char text[15];
    uint8_t length; /* 0 if the text is not known, or needs more room */
} snippet;

typedef struct {
    snippet spelling; /* with its sigil */
    unsigned
        number : 31;   /* one more than that of earlier nodes of its name; 0 if it has none yet */
    bool labelled : 1; /* a block, loop or scope that shows its name */
} naming;

typedef VEC(naming) naming_vec;

typedef struct {
    bool is_studied;
    uint8_t kind;          /* an op_name_kind */
    const char *qualifier; /* of a stock operator whose name a user has taken */
} op_naming;

typedef struct {
    const block *pred;
    uint32_t slot, order;
} phi_entry;

/* The function around the body that is being printed in its place. */
typedef struct outer_func {
    const stil_func *f;
    const node *op;
    uint32_t first_capture;
    naming_vec namings;
    index_vec order;
    struct outer_func *outer;
    unsigned depth;
} outer_func;

typedef struct printer {
    sink out;
    stil_print_options options;
    unsigned flags;
    bool has_remarks, in_comment;
    bool shows_all; /* every block has its label, and no arm is left out */

    /* If set, it prints body `index` of an operation, which is then not among the symbols. */
    void (*put_in_place)(struct printer *p, const node *op, uint32_t index);

    /* If set, it is called in place of ending a line, with the node that the line is about. */
    void (*take_line)(struct printer *p, const stil_node *about, void *with);
    void *line_taker;

    heap heap; /* its own, so that printing never spends or exhausts the module's */
    const stil_il *il;
    unsigned depth;

    const stil_func *f;
    outer_func *outer;  /* or NULL */
    naming_vec namings; /* by ref */
    index_vec order;    /* of blocks, by id */
    map taken[NUM_NAME_SPACES];
    uint32_t num_unnamed[NUM_NAME_SPACES];
    VEC(op_naming) ops; /* by opcode */
    VEC(phi_entry) entries;

    size_t used;
    char buffer[16384];
} printer;

/* ---- Output (print.c) ---- */

/* The caller sets `out`.  These return whether there has been enough memory. */
bool open_printer(printer *p, const stil_module *m, const stil_print_options *options);
bool close_printer(printer *p);

void flush_printer(printer *p);
void put_long(printer *p, const char *text, size_t length);

static inline void put_snippet(printer *p, const snippet *s)
{
    if (p->used > sizeof p->buffer - sizeof *s)
        flush_printer(p);
    memcpy(p->buffer + p->used, s, sizeof *s);
    p->used += s->length;
}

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

void put_indent(printer *p);

sink sink_of(printer *p);

/* ---- Colours and comments (comments.c) ---- */

typedef enum {
    COLOR_NONE,
    COLOR_KEYWORD,
    COLOR_VAR,
    COLOR_LITERAL,
    COLOR_TYPE,
    COLOR_LABEL,
    COLOR_SYMBOL,
    COLOR_COMMENT
} ink;

void paint(printer *p, ink c);

static inline void set_color(printer *p, ink c)
{
    if ((p->flags & STIL_PRINT_COLOR) && !p->in_comment)
        paint(p, c);
}

static inline void put_colored(printer *p, ink c, const char *text)
{
    set_color(p, c);
    put(p, text);
    set_color(p, COLOR_NONE);
}

void put_remarks(printer *p, const stil_node *handle, bool is_label);

/* `about` may be NULL. */
static inline void end_line(printer *p, const stil_node *about, bool is_label)
{
    if (p->has_remarks && about)
        put_remarks(p, about, is_label);
    if (p->take_line)
        p->take_line(p, about, p->line_taker);
    else
        put(p, "\n");
}

/* ---- Modules and symbols (module.c) ---- */

void put_module(printer *p, const stil_module *m);
void put_declaration(printer *p, const symbol *s);
void put_signature(printer *p, const stil_func *f);
void put_code(printer *p, const stil_func *f); /* in braces */
void put_param(printer *p, const node *param, bool named);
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

static inline size_t num_shown_params(const printer *p, const stil_func *f)
{
    return p->outer ? stil_body_params(f).count : stil_num_params(f);
}

/* With its sigil. */
void spell_name(printer *p, const node *n);

static inline void put_name(printer *p, const node *n)
{
    const snippet *known = &p->namings.at[ref_of(n)].spelling;
    if (known->length)
        put_snippet(p, known);
    else
        spell_name(p, n);
}

/* Whether an arm is left out, being nothing but an empty block. */
bool is_omitted(const printer *p, const node *arm);

/* The block by which a phi names a predecessor: for an omitted arm, the one that enters it. */
const block *shown_pred(const printer *p, const block *pred);

/* ---- Code (assignments.c and statements.c) ---- */

/* Leaves the predecessors of a block in `entries`, in tree order. */
void sort_preds(printer *p, const block *b);

void put_exit(printer *p, const block *b);
void put_assign(printer *p, const node *a);
void put_assigns(printer *p, const block *b);
void put_stmt(printer *p, node *root);
void put_local(printer *p, const node *local);
void put_operand(printer *p, const node *var, const stil_type *expected);

#endif
