/* named.h - emits a target's operators by name, so that the stock lowerings serve any target. */
#ifndef PASSES_LOWER_NAMED_H
#define PASSES_LOWER_NAMED_H

#include <stil/lower.h>
#include <stil/node.h>

/* Applies the target's operator STEM_TYPE, or STEM if `type` is NULL, and returns its first result.
 * If the target has no such operator, that is the diagnostic. */
stil_var *emit_named(stil_expansion *x, const char *stem, const stil_type *type,
                     stil_var *const *operands, size_t count);

/* What stands for a function of the source where its address is taken. */
stil_node *func_as_value(stil_expansion *x, const stil_func *f);

/* How many parts the elements of a tuple have before element `index`. */
size_t parts_before(stil_expansion *x, const stil_type *tuple, size_t index);

#define EMIT(x, stem, type, ...) \
    emit_named(x, stem, type, (stil_var *[]){__VA_ARGS__}, EMIT_COUNT(__VA_ARGS__, 3, 2, 1, ~))
#define EMIT_COUNT(a, b, c, count, ...) count

static inline const stil_type *operand_type(const stil_expansion *x, size_t index)
{
    return stil_type_of(stil_operand(x->assign, index));
}

static inline void trap_if(stil_builder *b, stil_var *cond, stil_trap_code code)
{
    stil_if(b, cond);
    stil_trap(b, code);
    stil_end(b);
}

#endif
