/* lower.h - what the parts of the lowering to `wasm` share. */
#ifndef OPS_WASM_LOWER_H
#define OPS_WASM_LOWER_H

#include "ops/wasm/format.h"
#include "passes/passes.h"

typedef struct {
    uint32_t address; /* of a data object, or of a function in the table; 0 until it has one */
    uint32_t frame;   /* the bytes of a function's stack slots */
} symbol_place;

/* The `state` of the expanders. */
typedef struct {
    stil_expander *expanders; /* by the source's opcode */
    symbol_place *places;     /* by the id of the source's symbol */
    stil_item *memory, *table;
    stil_global *stack_pointer;
    VEC(stil_node *) table_entries;
} layout;

/* Applies an operator that has one or two operands. */
static inline stil_var *apply(const stil_expansion *x, int op, stil_var *a, stil_var *b)
{
    return stil_result(
        stil_emit(x->builder, op, NULL, (stil_var *[]){a, b}, wasm_il()->ops[op]->num_operands), 0);
}

/* ---- lower_arithmetic.c ---- */

/* The expander of an operator of `int.def` that has no instruction, or NULL. */
stil_expander arithmetic_expander(const char *name);

/* ---- layout.c ---- */

/* Makes the memory when first asked.  NULL if memory has run out. */
layout *layout_of(stil_expansion *x);

/* The source's symbol, as an i32. */
stil_var *address_of_symbol(stil_expansion *x, const symbol *s);
stil_item *function_table(stil_expansion *x);

bool expand_stack_slot(stil_expansion *x);
void finish_layout(stil_expansion *x);

#endif
