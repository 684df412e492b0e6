/* keywords.h - what the printer and the reader of the text form must agree on. */
#ifndef IL_SYNTAX_KEYWORDS_H
#define IL_SYNTAX_KEYWORDS_H

#include "il/layout.h"

enum { TEXT_VERSION = 1 };

/* The words that begin a statement or a right-hand side. */
typedef enum {
    WORD_IF,
    WORD_WHILE,
    WORD_DO,
    WORD_LOOP,
    WORD_SWITCH,
    WORD_SCOPE,
    WORD_CASE,
    WORD_DEFAULT,
    WORD_ELSE,
    WORD_BREAK,
    WORD_CONTINUE,
    WORD_RETURN,
    WORD_STABILIZE,
    WORD_DIE,
    WORD_TRAP,
    WORD_LOCAL,
    WORD_PHI,
    WORD_CONS,
    WORD_ELEMENT,
    WORD_CALL,
    WORD_FUNC,
    WORD_GET,
    WORD_SET,
    WORD_OP,
    NUM_WORDS
} keyword;

extern const char *const keywords[NUM_WORDS];

/* The word for each bit of a stil_traits, lowest first. */
enum { NUM_TRAITS = 5 };
extern const char *const trait_words[NUM_TRAITS];

/* How a table spells each stil_attr_kind. */
extern const char *const attr_kind_names[STIL_ATTR_BODY + 1];

/* The type as whose literal an attribute of kind int, double or bool is written. */
static inline const stil_type *scalar_attr_type(stil_attr_kind kind)
{
    return kind == STIL_ATTR_INT ? STIL_I64 : kind == STIL_ATTR_DOUBLE ? STIL_F64 : STIL_BOOL;
}

/* The qualified form is for an IL that has a type of that name. */
bool is_vector_word(span word);

/* Whether the word names a type, or is reserved where a type or a value may stand. */
bool may_begin_literal(const stil_il *il, span word);

/* What else an operator's name means, and so when the printer puts the word `op` before it. */
typedef enum {
    NAME_OF_ITS_OWN,
    NAME_OF_PARTICLE, /* `at` or `not`, which begin nothing: never */
    NAME_OF_TYPE,     /* if its only operand is a literal, which might be one of that type */
    NAME_OF_KEYWORD   /* or that of a literal: always */
} op_name_kind;

op_name_kind kind_of_op_name(const stil_il *il, const char *op_name);

/* What to call a block that has no name: after the part that it plays. */
const char *block_role(const stil_func *f, const node *b);

/* The length of a name without the ".2" that tells it from others like it. */
size_t without_suffix(span name);

/* The type that an operand must have, which a literal there need not state; or NULL.  `rhs` has the
 * operands before it, and `result` is the type of the only result if that is known. */
const stil_type *expected_operand(const stil_func *f, const stil_rhs *rhs, size_t index,
                                  const stil_type *previous, const stil_type *result);

#endif
