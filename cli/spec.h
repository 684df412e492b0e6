/* spec.h - an operator spec in the format of the Diderot compiler, read into descriptors. */
#ifndef CLI_SPEC_H
#define CLI_SPEC_H

#include <stil/stil.h>

typedef struct {
    stil_op_desc desc;
    stil_field results[STIL_FIELDS_MAX], operands[STIL_FIELDS_MAX], attrs[STIL_FIELDS_MAX];
    const char *item_kinds[STIL_FIELDS_MAX]; /* of the attributes that are symbols */
    stil_pos position;
} spec_op;

/* The names point into `text`.  An attribute type that stil does not know is a kind of item. */
typedef struct {
    stil_module *log; /* holds the diagnostics */
    char *text;
    spec_op *ops;
    stil_item_desc *items;
    size_t num_ops, num_items;
} spec;

/* The bytes that the character takes, or 0 if it cannot stand at that place in a name. */
size_t name_char_length(const char *text, bool is_first);

/* Returns whether there are no diagnostics.  The spec must be released either way. */
bool read_spec(spec *s, const char *name, const char *text, size_t length);
void release_spec(spec *s);

#endif
