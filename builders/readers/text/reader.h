/* reader.h - the reader of the text form.
 *
 * It works on characters, with no tokens between, and stops at the first error.  A first pass
 * declares every symbol and skips the bodies; a second reads those.  Every function here that
 * returns false or NULL has reported why.
 */
#ifndef BUILDERS_READERS_TEXT_READER_H
#define BUILDERS_READERS_TEXT_READER_H

#include "builders/captures.h"
#include "builders/readers/input.h"
#include "il/layout.h"
#include "il/types/descriptors.h"

/* A phi's operand, which can be looked up only when the whole body has been read. */
typedef struct {
    node *phi;
    span label, name;
    node *literal; /* in place of a name */
} phi_operand;

typedef struct reader {
    input in;
    heap *heap;
    char_vec text, bytes; /* room for a string, and for a value */
    map sources;
    map words;     /* a keyword, or NUM_WORDS plus an opcode */
    map homonyms;  /* the opcodes that `words` lacks, since their names mean something else too */
    map *captures; /* by name: the functions that have been named as bodies */

    /* The function in hand.  The keys of the maps are names as they stand in the text. */
    stil_func *f;
    struct reader *outer; /* if it is the body of an operation: that of the function around */
    map vars, locals, labels, targets;
    ref_vec numbered;    /* the vars whose names are numbers below `number_limit`, not in `vars` */
    size_t number_limit; /* the length of the body, so that `numbered` stays in proportion */
    block *current;
    bool fresh; /* nothing has gone into the current block, not even a label */
    ref_vec loops;
    VEC(phi_operand) phi_operands;
    handle_vec operands;
    VEC(struct destination) destinations;
    VEC(stil_var *) results;
} reader;

/* What an assignment defines, or the local that it writes. */
typedef struct destination {
    span name;
    const stil_type *type; /* NULL if it is left to the right-hand side */
    node *local;
} destination;

/* ---- Characters and words (words.c) ---- */

/* The next character that is not a blank.  A comment counts as the end of its line. */
static inline char peek(reader *r)
{
    scanner *s = &r->in.scan;
    while (*s->at == ' ' || *s->at == '\t' || *s->at == '\r')
        s->at++;
    return (char)(starts_comment(s->at) ? '\n' : *s->at);
}

static inline const char *here(reader *r)
{
    peek(r);
    return r->in.scan.at;
}

static inline bool accept(reader *r, char c)
{
    bool found = peek(r) == c;
    r->in.scan.at += found;
    return found;
}

/* A list may go on to the next line after a comma. */
static inline bool accept_comma(reader *r)
{
    bool found = accept(r, ',');
    if (found)
        scan_lines(&r->in.scan);
    return found;
}

static inline bool expect(reader *r, char c)
{
    return accept(r, c) || fail_expecting_char(&r->in, c);
}

/* The word that comes next, which may be empty, without moving past it. */
span peek_word(reader *r);

static inline bool accept_word(reader *r, const char *word)
{
    bool found = peek(r) == *word && span_is(peek_word(r), word);
    if (found)
        r->in.scan.at += strlen(word);
    return found;
}

bool expect_word(reader *r, const char *word);

/* Whether nothing more of a statement follows, except perhaps its notes. */
bool at_end_of_operands(reader *r);
bool expect_end_of_line(reader *r);

/* A word or a string, as it stands in the text; after a sigil, with that and any suffix. */
bool read_name(reader *r, char sigil, span *name);

/* What a name means, in `r->text`: without sigil or quotes, and perhaps without its suffix. */
const char *meaning_of(reader *r, span name, bool drop_suffix);

/* Enters a name of the function in hand, which must be new, and gives it to the node. */
bool define_name(reader *r, map *names, span name, node *n);

/* The same for a var. */
bool define_var(reader *r, span name, node *var);

/* NULL, with no report, if it is not defined. */
node *find_name(const reader *r, const map *names, span name);

/* ---- Operators whose names mean something else too (homonyms.c) ---- */

/* The opcode, if the next word names such an operator and means it here; or else -1.  The
 * statement's destinations have been read. */
int homonym_meant(reader *r);

/* Whether the text begins with `at` and a position. */
bool starts_position(const char *at);

/* ---- Types and values (values.c) ---- */

bool read_integer(reader *r, int64_t *value);
const stil_type *read_type(reader *r);

/* What follows "->", if that comes next: a type, or a list in parentheses. */
typedef VEC(const stil_type *) type_vec;
bool read_results(reader *r, type_vec *results, unsigned depth);

/* Leaves the bytes in `r->bytes`. */
bool read_value(reader *r, const stil_type *type);
node *read_literal(reader *r, const stil_type *expected);

symbol *read_symbol(reader *r);
bool read_attrs(reader *r, attr_fields fields, stil_attr *attrs);

/* Annotations and a position, each if it is there. */
bool read_notes(reader *r, stil_node *handle);

/* The parameters of a function: for their `types`, or with none for their names and notes. */
bool read_params(reader *r, type_vec *types);

/* Those for their types, and the results. */
const stil_type *read_signature(reader *r, stil_type_kind kind);

/* ---- Bodies (assignments.c and statements.c) ---- */

/* A var, a literal, or a local, which is read first. */
node *read_operand(reader *r, const stil_type *expected);
bool read_assignment(reader *r);
bool read_local(reader *r);

/* Goes on in a new block if the current one has an exit. */
bool reopen_block(reader *r);

/* Looks up the operands of the phis, once the edges are known. */
bool complete_phis(reader *r);

/* Reads from just before the opening brace.  The parameters are defined. */
bool read_body(reader *r);

/* Frees what it has for the function in hand. */
void free_names(reader *r);

#endif
