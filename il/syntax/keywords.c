/* keywords.c - the keywords of the text form, and the rule for when a literal may omit its type. */
#include "il/syntax/keywords.h"

#include "il/syntax/read_value.h"
#include "il/tree.h"
#include "il/types/check_il.h"
#include "il/types/descriptors.h"
#include "il/types/intern.h"
#include "il/types/lanes.h"

const char *const keywords[NUM_WORDS] = {
    "if",   "while", "do",       "loop",   "switch",    "scope", "case", "default",
    "else", "break", "continue", "return", "stabilize", "die",   "trap", "local",
    "phi",  "cons",  "element",  "call",   "func",      "get",   "set",  "op"};

const char *const trait_words[NUM_TRAITS] = {"commutative", "may_trap", "reads", "writes",
                                             "pinned"};

const char *const attr_kind_names[] = {"int",    "double", "bool",  "string",  "type",
                                       "symbol", "ints",   "types", "symbols", "body"};

bool is_vector_word(span word)
{
    return span_is(word, "simd") || span_is(word, "base.simd");
}

bool may_begin_literal(const stil_il *il, span word)
{
    return is_reserved_word(word) || find_scalar_type(word) || is_vector_word(word) ||
           find_declared_type(il, word) >= 0;
}

op_name_kind kind_of_op_name(const stil_il *il, const char *op_name)
{
    span name = span_of(op_name);
    for (size_t i = 0; i < NUM_WORDS; i++)
        if (span_is(name, keywords[i]))
            return NAME_OF_KEYWORD;
    if (is_literal_word(name))
        return NAME_OF_KEYWORD;
    if (span_is(name, "at") || span_is(name, "not"))
        return NAME_OF_PARTICLE;
    return may_begin_literal(il, name) ? NAME_OF_TYPE : NAME_OF_ITS_OWN;
}

const char *block_role(const stil_func *f, const node *b)
{
    const node *prev = prev_of(f, b), *arm = parent_of(f, b), *stmt = enclosing(f, b);
    if (prev)
        return prev->kind == NODE_BLOCK ? "next" : prev->kind == NODE_WHILE ? "done" : "join";
    if (!stmt)
        return arm && arm->attached ? "entry" : "block";
    if (stmt->kind == NODE_SWITCH)
        return arm->cases ? "case" : "default";
    if (stmt->kind == NODE_IF)
        return arm->next ? "then" : "else";
    return arm->next ? "head" : "body";
}

size_t without_suffix(span name)
{
    size_t length = name.length;
    while (length > 0 && is_digit(name.at[length - 1]))
        length--;
    if (length == 0 || length == name.length)
        return length;
    return name.at[length - 1] == '.' ? length - 1 : name.length;
}

static const stil_type *type_at(stil_types types, size_t index)
{
    return index < types.count ? types.items[index] : NULL;
}

/* A number that stands with a vector is like one of its lanes. */
static const stil_type *lane_beside(const stil_type *type)
{
    return type && is_vector(type) && !is_mask(type) ? scalar_of(type) : NULL;
}

const stil_type *expected_operand(const stil_func *f, const stil_rhs *rhs, size_t index,
                                  const stil_type *previous, const stil_type *result)
{
    switch (rhs->kind) {
    case STIL_RHS_OP: {
        const stil_op_desc *op = il_of(f)->ops[rhs->opcode];
        const stil_type *named = index < op->num_operands
                                     ? type_by_id(f->symbol.module, op->operands[index].kind)
                                     : NULL;
        if (named || !f->symbol.module->has_vectors || (op->traits & (STIL_READS | STIL_WRITES)))
            return named;
        return lane_beside(lane_beside(previous) ? previous : result);
    }
    case STIL_RHS_CONS:
        return stil_type_element(result, index);
    case STIL_RHS_CALL:
        return type_at(stil_type_params(stil_type_of(rhs->target)), index);
    case STIL_RHS_CALL_INDIRECT:
        return index ? type_at(stil_type_params(stil_type_of(rhs->operands[0])), index - 1) : NULL;
    case STIL_RHS_SET_LOCAL:
    case STIL_RHS_SET_GLOBAL:
        return stil_type_of(rhs->target);
    case STIL_RHS_ELEMENT:
        return NULL;
    default:
        return result;
    }
}
