/* lower.h - what the parts of the lowering to `wasm` share. */
#ifndef OPS_WASM_LOWER_H
#define OPS_WASM_LOWER_H

#include <stil/builder.h>
#include <stil/lower.h>
#include <stil/wasm.h>

#include "il/module/layout.h"
#include "ops/stock_ids.h"
#include "ops/wasm/format.h"

typedef struct {
    uint32_t address; /* of a data object, or of a function in the table; 0 until it has one */
    uint32_t frame;   /* the bytes of a function's stack slots */
    stil_func *entry; /* what the host calls for a function, once that is known */
} symbol_place;

/* See stack.c.  The symbols are NULL in a module that has no stack slots, and the last two also in
 * one that never calls the host. */
typedef struct {
    uint32_t size; /* what one call from the host may use */
    stil_global *start, *pointer, *limit;
    stil_func *enter, *push, *suspend, *resume;
} call_stack;

/* The `state` of the expanders. */
typedef struct {
    stil_expander *expanders; /* by the source's opcode, as is the next */
    stil_func **math_imports;
    symbol_place *places; /* by the id of the source's symbol */
    stil_item *memory, *table, *inner_table;
    call_stack stack;
    VEC(const stil_func *) table_entries; /* the source's */
} layout;

/* Which operator of `base` is being expanded. */
static inline stock_id id_of(const stil_expansion *x)
{
    return stock_id_of(stil_module_il(x->source), stil_opcode(x->assign));
}

/* Applies an operator that has one or two operands. */
static inline stil_var *operate(stil_builder *builder, int op, stil_var *a, stil_var *b)
{
    return stil_result(
        stil_emit(builder, op, NULL, (stil_var *[]){a, b}, wasm_il()->ops[op]->num_operands), 0);
}

static inline stil_var *apply(const stil_expansion *x, int op, stil_var *a, stil_var *b)
{
    return operate(x->builder, op, a, b);
}

/* ---- lower_arithmetic.c ---- */

/* The expander of an operator of `int.def` that has no instruction, or NULL. */
stil_expander arithmetic_expander(stock_id id);

/* ---- layout.c ---- */

/* Makes the memory when first asked.  NULL if memory has run out. */
layout *layout_of(stil_expansion *x);

/* A name for a symbol that the lowering adds. */
const char *own_name(const stil_expansion *x, const char *suffix);

/* A global that the lowering adds, and exports by this name. */
stil_global *export_own_number(stil_expansion *x, const char *name, uint32_t value);

/* The source's symbol, as an i32. */
stil_var *address_of_symbol(stil_expansion *x, const symbol *s);

/* Makes the tables of functions when first asked.  False if memory has run out. */
bool need_tables(stil_expansion *x);

void finish_layout(stil_expansion *x);

/* ---- stack.c ---- */

/* Makes what keeps the stack, and returns the address at which it ends. */
uint64_t lay_out_stack(stil_expansion *x);

bool expand_stack_slot(stil_expansion *x);

/* Has a function of the target take and give back a frame of so many bytes. */
void add_frame(const layout *l, stil_func *f, uint32_t bytes);

/* ---- host.c ---- */

/* What the host calls for a function of the source, and what the module's own code calls. */
stil_func *outer_function(stil_expansion *x, const stil_func *f);
stil_func *inner_function(stil_expansion *x, const stil_func *f);

/* A call of an import, a call of a function as a value, and a read of a global that the host has
 * too. */
bool expand_import_call(stil_expansion *x, const symbol *import);
bool expand_indirect_call(stil_expansion *x);
bool expand_shared_read(stil_expansion *x, const symbol *global);

#endif
