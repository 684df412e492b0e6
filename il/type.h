/* type.h - the representation of types, and values as bytes and as text. */
#ifndef IL_TYPE_H
#define IL_TYPE_H

#include <stil/table.h>

#include "il/map.h"

enum { MAX_TYPE_DEPTH = 64, MAX_VALUE_SIZE = 16 << 20 };

struct stil_type {
    uint8_t tag; /* NODE_TYPE */
    bool has_default;
    bool holds_pointers; /* it is a ptr, or has one among its elements at any depth */
    uint8_t depth;
    stil_type_kind kind;
    const char *name;
    uint32_t id; /* a type that has no parameters has its kind as its id */
    uint32_t size, alignment;
    /* It is unspecialised, or has such a type in it.  Two equal values of it may yet get different
     * types, so passes must not merge them, or put them in one local. */
    bool is_unsettled;
    const stil_module *module; /* NULL for a scalar */

    /* The elements of a tuple, or the parameters and then the results of a function.  A method's
     * results are followed by the type of its status. */
    const stil_type *const *parts;
    uint32_t num_params, num_results;

    const uint32_t *offsets;  /* of a tuple's elements */
    const stil_type *element; /* of a declared array */

    const stil_type_desc *desc;
    const stil_type_arg *args;
    uint32_t num_args;

    uint32_t num_elements;
};

/* Gives a new module the types that need no arguments. */
bool init_types(stil_module *m);

/* A scalar type by its name, or NULL. */
const stil_type *find_scalar_type(span name);

/* How a table spells a kind of type. */
const char *type_kind_name(const stil_il *il, stil_type_kind kind);

/* The index in the IL of the declared type with this name, or -1. */
int find_declared_type(const stil_il *il, span name);

/* Like stil_declared_type, but a refusal is left in `*why` for the caller to report. */
const stil_type *declared_type(stil_module *m, size_t index, const stil_type_arg *args,
                               size_t count, const char **why);
const stil_type *tuple_type(stil_module *m, stil_types elements, const char **why);
const stil_type *func_type(stil_module *m, stil_type_kind kind, stil_types params,
                           stil_types results, const char **why);

/* Whether a type may stand where a signature has this kind. */
static inline bool fits_kind(const stil_type *type, stil_type_kind kind)
{
    return kind == STIL_TYPE_ANY || kind == STIL_TYPE_MANY || type->kind == kind;
}

static inline bool is_func_type(const stil_type *type)
{
    return type->kind == STIL_TYPE_FUNC || type->kind == STIL_TYPE_METHOD;
}

/* What a call yields: the results, and a method's status. */
static inline stil_types call_results(const stil_type *type)
{
    return (stil_types){type->parts + type->num_params,
                        type->num_results + (type->kind == STIL_TYPE_METHOD)};
}

/* ---- Values (value.c) ---- */

/* Whether a stil_value of the type holds a pointer to its bytes. */
static inline bool is_boxed(const stil_type *type)
{
    return type->kind == STIL_TYPE_TUPLE || type->kind >= STIL_TYPE_DECLARED;
}

static inline const void *value_bytes(const stil_type *type, const stil_value *value)
{
    return is_boxed(type) ? value->bytes : value;
}

/* The value that `bytes` hold.  A boxed one goes on pointing at them. */
stil_value value_at(const stil_type *type, const void *bytes);

/* Writes the type's default; the parts that have none are zero bytes. */
void write_default(const stil_type *type, void *bytes);

/* ---- Spelling (spell.c and parse.c) ---- */

/* Where text goes. */
typedef struct {
    void (*write)(void *to, const char *text, size_t length);
    void *to;
} sink;

void spell_integer(sink out, int64_t value);
void spell_string(sink out, const void *bytes, size_t length);
void spell_value(sink out, const stil_type *type, const void *bytes);

/* The length of the well-formed UTF-8 character that starts the text, or 0. */
size_t utf8_length(const char *text, size_t available);

/* Whether a text's first character is one that a terminal merely shows.  `*length` is its length.
 */
bool is_printable(span text, size_t *length);

/* Text that is being read.  It ends in a NUL, at `end`.  After a failure, `at` is the place and
 * `expected` says what should have stood there. */
typedef struct {
    const char *at, *end;
    const char *expected;
    heap *heap;
} scanner;

/* Letters, digits, '_' and '.'. */
extern const bool ascii_name_chars[256];

static inline bool is_ascii_name_char(char c)
{
    return ascii_name_chars[(unsigned char)c];
}

/* Whether a character can be part of a name that needs no quotes. */
static inline bool is_name_char(char c)
{
    return is_ascii_name_char(c) || (c & 0x80);
}

/* How much of the text is a name that needs no quotes.  It ends at a byte that is not UTF-8, and at
 * a no-break space, so that an error can be about that. */
size_t plain_length(span text);

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Skips blanks, comments and line ends. */
void scan_lines(scanner *s);

/* A signed or unsigned integer of `bits` bits, as the signed one with the same bits. */
bool scan_integer(scanner *s, unsigned bits, int64_t *value);

/* Replaces the contents of `bytes` with those of a quoted string. */
bool scan_string(scanner *s, char_vec *bytes);
bool scan_value(scanner *s, const stil_type *type, void *bytes);

#endif
