/* node.h - what nodes of every kind have: names, types, positions, annotations and operands. */
#ifndef STIL_NODE_H
#define STIL_NODE_H

#include <stil/core.h>

STIL_BEGIN_API

typedef enum {
    STIL_NODE_POISON,
    STIL_NODE_MODULE,
    STIL_NODE_FUNC,
    STIL_NODE_GLOBAL,
    STIL_NODE_DATA,
    STIL_NODE_ITEM,
    STIL_NODE_STMT,
    STIL_NODE_BLOCK, /* a block is also the BLOCK statement around it */
    STIL_NODE_ASSIGN,
    STIL_NODE_VAR,
    STIL_NODE_LOCAL
} stil_node_kind;

/* What a handle is.  NULL is poison. */
stil_node_kind stil_node_kind_of(const stil_node *node);

/* What the node belongs to.  A module and a function belong to themselves. */
stil_module *stil_module_of(const stil_node *node);
stil_func *stil_func_of(const stil_node *node);

/* Whether the node was erased.  It can still be asked that; any other use is a diagnostic. */
bool stil_is_erased(const stil_node *node);

/* The name of a symbol, var, local, block, loop or scope, or NULL.  Only the names of symbols need
 * be unique.  A literal takes no name. */
const char *stil_name(const stil_node *node);
void stil_set_name(stil_node *node, const char *name);

/* The type of a var, local, global or function. */
const stil_type *stil_type_of(const stil_node *node);

/* A var has the position and annotations of its assignment.  A block's position is its exit's. */
stil_pos stil_position(const stil_node *node);
void stil_set_position(stil_node *node, stil_pos position);

/* Sets an annotation, or removes it if `value` is NULL.  Both strings are copied. */
void stil_annotate(stil_node *node, const char *key, const char *value);
const char *stil_annotation(const stil_node *node, const char *key);

/* The node's keys, in the order in which they were first set; NULL past the last. */
const char *stil_annotation_key(const stil_node *node, size_t index);

/* The vars that a node uses: an assignment's operands (for an indirect call, the callee first),
 * the values of a block's exit, or the condition of a statement.  Operand i of a phi comes from
 * predecessor i of its block. */
size_t stil_num_operands(const stil_node *node);
stil_var *stil_operand(const stil_node *node, size_t index);

/* Replaces an operand by another of the same type. */
void stil_set_operand(stil_node *node, size_t index, stil_var *var);

/* A number that is small, fixed, and never used again in the function.  Vars, assignments and
 * locals draw on one series, statements and blocks on another, symbols on their module's.  An
 * assignment may share its number with its only result. */
uint32_t stil_id(const stil_node *node);

/* ---- Properties: side tables, with a cell of `size` bytes for each node of one kind ---- */

typedef struct stil_property stil_property;

/* `owner` is a function, or the module when the keys are symbols.  STIL_NODE_STMT admits blocks. */
stil_property *stil_new_property(stil_node *owner, stil_node_kind key, size_t size);

/* The node's cell, which starts as zero bytes and never moves; NULL after an error. */
void *stil_property_at(stil_property *property, const stil_node *node);

/* Gives the memory back before the module is released.  The handle must not be used again. */
void stil_property_release(stil_property *property);

/* Defines the type NAME, and NAME_new(owner), NAME_get(table, key), NAME_set(table, key, value) and
 * NAME_release(table).  KEY is var, assign, local, block, stmt or func. */
#define STIL_PROPERTY(NAME, KEY, VALUE)                                                       \
    typedef struct {                                                                          \
        stil_property *raw;                                                                   \
    } NAME;                                                                                   \
    __attribute__((unused)) static inline NAME NAME##_new(stil_node *owner)                   \
    {                                                                                         \
        NAME table = {stil_new_property(owner, STIL_PP_KEY_##KEY, sizeof(VALUE))};            \
        return table;                                                                         \
    }                                                                                         \
    __attribute__((unused)) static inline VALUE NAME##_get(NAME table, const stil_##KEY *key) \
    {                                                                                         \
        static VALUE zero;                                                                    \
        void *cell = stil_property_at(table.raw, key);                                        \
        return cell ? *(VALUE *)cell : zero;                                                  \
    }                                                                                         \
    __attribute__((unused)) static inline void NAME##_set(NAME table, const stil_##KEY *key,  \
                                                          VALUE value)                        \
    {                                                                                         \
        void *cell = stil_property_at(table.raw, key);                                        \
        if (cell)                                                                             \
            *(VALUE *)cell = value;                                                           \
    }                                                                                         \
    __attribute__((unused)) static inline void NAME##_release(NAME table)                     \
    {                                                                                         \
        stil_property_release(table.raw);                                                     \
    }                                                                                         \
    struct NAME##_needs_a_semicolon

#define STIL_PP_KEY_var STIL_NODE_VAR
#define STIL_PP_KEY_assign STIL_NODE_ASSIGN
#define STIL_PP_KEY_local STIL_NODE_LOCAL
#define STIL_PP_KEY_block STIL_NODE_BLOCK
#define STIL_PP_KEY_stmt STIL_NODE_STMT
#define STIL_PP_KEY_func STIL_NODE_FUNC

STIL_END_API
#endif
