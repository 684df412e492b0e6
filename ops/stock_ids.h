/* stock_ids.h - a number for each operator of `base`, which is the same in every IL that has it.
 *
 * An opcode depends on the IL, and a name may be a user's, so back ends select by these ids.  That
 * of add_i32 is STOCK_add_i32.  They are for the library alone, and change when a table does.
 */
#ifndef OPS_STOCK_IDS_H
#define OPS_STOCK_IDS_H

#include <string.h>

#include <stil/functor/macros.h>
#include <stil/stil.h>

/* The first reading takes in the tables' plain C, which cannot stand in an enum. */
#define STIL_WITH_BASE
#define STIL_ONCE(guard) 0
#include <stil/functor/read.h>
typedef enum {
    NOT_STOCK = -1,
#define STIL_ONCE(guard) 0
#define STIL_OP(name, ...) STOCK_##name,
#include <stil/functor/read.h>

    NUM_STOCK_OPS
} stock_id;
#undef STIL_WITH_BASE

/* The id of an IL's operator, or NOT_STOCK if it is not one of `base`. */
stock_id stock_id_of(const stil_il *il, int opcode);

/* Whether the operator is one of `base`, in whichever IL. */
bool is_stock_op(const stil_op_desc *op);

/* The opcode that an operator of `base` has in an IL, or -1. */
int stock_opcode(const stil_il *il, stock_id id);

/* How many of an IL's first operators are those of `base`, and so have their ids as opcodes. */
int num_leading_stock_ops(const stil_il *il);

#endif
