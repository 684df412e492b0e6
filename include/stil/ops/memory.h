/* ops/memory.h - the type rules and evaluators that memory.def names.  They are not for users. */
#ifndef STIL_OPS_MEMORY_H
#define STIL_OPS_MEMORY_H

#include <string.h>

#include <stil/functor/macros.h>
#include <stil/stil.h>

STIL_PP_INLINE stil_trap_code stil_yield_address(const stil_eval *e, uint64_t address)
{
    memcpy(STIL_RESULT(e, 0), &address, sizeof address);
    return STIL_NO_TRAP;
}

STIL_PP_INLINE uint64_t stil_address_in(const void *cell)
{
    uint64_t address;
    memcpy(&address, cell, sizeof address);
    return address;
}

STIL_PP_INLINE bool stil_stack_slot_rule(stil_typing *t)
{
    long long size = t->attrs[0].integer, alignment = t->attrs[1].integer;
    if (size < 0 || size > INT32_MAX)
        return stil_reject(t, "expected a size from 0 to 2^31 - 1, found %lld", size);
    return (alignment > 0 && alignment <= 65536 && (alignment & (alignment - 1)) == 0) ||
           stil_reject(t, "expected an alignment that is a power of two up to 65536, found %lld",
                       alignment);
}

STIL_PP_INLINE stil_trap_code stil_stack_slot_eval(const stil_eval *e)
{
    /* The operator is pinned, so its result is still there if it has run before in this call. */
    uint64_t address = stil_address_in(STIL_RESULT(e, 0));
    if (!address)
        address = stil_stack_slot(e->context, (size_t)e->site->attrs[0].integer,
                                  (size_t)e->site->attrs[1].integer);
    return address ? stil_yield_address(e, address) : (stil_trap_code)STIL_TRAP_STACK_OVERFLOW;
}

STIL_PP_INLINE bool stil_address_of_rule(stil_typing *t)
{
    stil_node_kind kind = stil_node_kind_of(t->attrs[0].symbol);
    return kind == STIL_NODE_DATA || kind == STIL_NODE_FUNC ||
           stil_reject(t, "@%s is neither a data object nor a function",
                       stil_name(t->attrs[0].symbol));
}

STIL_PP_INLINE stil_trap_code stil_address_of_eval(const stil_eval *e)
{
    const stil_node *object = e->site->attrs[0].symbol;
    uint64_t address = stil_address_of(e->context, object);
    return address ? stil_yield_address(e, address)
                   : stil_fail(e->context, STIL_TRAP_BAD_ACCESS,
                               "the host does not supply the imported data @%s", stil_name(object));
}

STIL_PP_INLINE bool stil_ptr_to_func_rule(stil_typing *t)
{
    stil_type_kind kind = stil_type_kind_of(t->attrs[0].type);
    t->results[0] = t->attrs[0].type;
    return kind == STIL_TYPE_FUNC || kind == STIL_TYPE_METHOD ||
           stil_reject(t, "expected a function type, found %s", stil_type_name(t->attrs[0].type));
}

STIL_PP_INLINE bool stil_func_to_ptr_rule(stil_typing *t)
{
    stil_type_kind kind = stil_type_kind_of(t->operands[0]);
    return kind == STIL_TYPE_FUNC || kind == STIL_TYPE_METHOD ||
           stil_reject(t, "expected a function, found %s", stil_type_name(t->operands[0]));
}

STIL_PP_INLINE stil_trap_code stil_ptr_to_func_eval(const stil_eval *e)
{
    return stil_yield_address(e, stil_address_in(STIL_OPERAND(e, 0)));
}

/* These are the library's, since a pointer takes its object with it through memory. */
STIL_BEGIN_API
stil_trap_code stil_stock_load_ptr_eval(const stil_eval *e);
stil_trap_code stil_stock_store_ptr_eval(const stil_eval *e);
stil_trap_code stil_stock_copy_memory_eval(const stil_eval *e);
STIL_END_API

#endif
