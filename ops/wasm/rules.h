/* rules.h - the type rules of wasm.def, and what else its operators demand. */
#ifndef OPS_WASM_RULES_H
#define OPS_WASM_RULES_H

#include "il/layout.h"
#include "ops/wasm/wasm.h"

bool wasm_vector_access_rule(stil_typing *t);
bool wasm_tail_call_rule(stil_typing *t);
bool wasm_tail_call_indirect_rule(stil_typing *t);
bool wasm_catching_rule(stil_typing *t);
bool wasm_tag_rule(stil_typing *t);
bool wasm_payload_rule(stil_typing *t);
bool wasm_unpacking_rule(stil_typing *t);

static inline bool applies(const node *a, int op)
{
    return a->kind == NODE_OP && a->op == op;
}

static inline bool is_catching(const node *a)
{
    return applies(a, wasm_OP_catching) || applies(a, wasm_OP_catching_callee);
}

/* The type that `catching` gives for a function of this type, and the reverse. */
const stil_type *with_exception(stil_module *m, const stil_type *type);
const stil_type *without_exception(stil_module *m, const stil_type *type);

/* Whether the only use of a `catching` or a `catching_callee` is the next indirect call of its
 * block.  If not, the caller reports CATCHING_IS_APART. */
bool is_called_next(const stil_assign *catching);
#define CATCHING_IS_APART "the only use of `catching` must be the next indirect call of its block"

/* Whether a function may make a tail call of that type.  A rule cannot see the function. */
bool has_same_results(const stil_func *f, const stil_type *callee);
#define TAIL_CALL_DIFFERS \
    "the callee of a tail call must have the results of the function that makes it"

#endif
