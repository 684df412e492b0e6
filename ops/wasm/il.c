/* il.c - the descriptor of the IL `wasm`.  For its integers, floats and vectors it borrows the
 * operators and rules of `base`, which begins with the same three tables, so that the library holds
 * them once. */
#include "ops/wasm/rules.h"
#include "ops/wasm/wasm.h"

#define STIL_IL wasm_own
#define STIL_TABLE_1 "ops/wasm/wasm.def"
#define STIL_IMPLEMENT
#include <stil/functor.h>

/* Each entry adds one to a sum. */
enum {
    NUM_BORROWED_RULES = 0
#define STIL_TABLE_1 <stil/ops/int.def>
#define STIL_TABLE_2 <stil/ops/float.def>
#define STIL_REWRITE(...) +1 /* NOLINT(bugprone-macro-parentheses) */
#include <stil/functor/read.h>
};

static stil_il whole;

static void compose(void)
{
    static const stil_op_desc *ops[NUM_WASM_OPS];
    const stil_il *own = wasm_own_il(), *base = base_il();
    for (size_t i = 0, borrowed = NUM_WASM_OPS - own->num_ops; i < NUM_WASM_OPS; i++)
        ops[i] = i < borrowed ? base->ops[i] : own->ops[i - borrowed];
    whole = *own;
    whole.name = "wasm";
    whole.ops = ops;
    whole.num_ops = NUM_WASM_OPS;
    whole.preludes = base->preludes;
    whole.num_preludes = base->num_preludes;
    whole.rewrites = base->rewrites;
    whole.num_rewrites = NUM_BORROWED_RULES;
    whole.lowering = &lowering_from_wasm;
}

const stil_il *wasm_il(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, compose);
    return &whole;
}
