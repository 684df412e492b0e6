/* heap.c - Bril's pointers, and a heap that catches every misuse of them. */
#include <inttypes.h>

#include "ops/bril/bril.h"

/* ---- Types ---- */

static const stil_type *pointee(const stil_type *pointer)
{
    return stil_type_arg_at(pointer, 0).type;
}

const char *bril_pointer_shape(stil_shape *shape)
{
    return shape->num_args == 1 && is_bril_type(shape->args[0].type)
               ? NULL
               : "expected one argument: bool, i64, f64, char or a pointer";
}

bool bril_alloc_rule(stil_typing *t)
{
    if (!is_bril_type(t->attrs[0].type))
        return stil_reject(t, "there is no pointer to %s", stil_type_name(t->attrs[0].type));
    t->results[0] =
        stil_declared_type(t->module, "pointer", &(stil_type_arg){t->attrs[0].type, 0}, 1);
    return true;
}

bool bril_ptradd_rule(stil_typing *t)
{
    t->results[0] = t->operands[0];
    return true;
}

bool bril_load_rule(stil_typing *t)
{
    t->results[0] = pointee(t->operands[0]);
    return true;
}

bool bril_store_rule(stil_typing *t)
{
    return t->operands[1] == pointee(t->operands[0]) ||
           stil_reject(t, "the value: expected %s, found %s",
                       stil_type_name(pointee(t->operands[0])), stil_type_name(t->operands[1]));
}

/* ---- The heap ---- */

typedef struct {
    unsigned char *bytes;  /* the values, then a byte for each that says whether it was written */
    const stil_type *type; /* of its pointers; NULL once it is freed */
    int64_t count;
    size_t value_size;
    uint32_t generation, next_free;
    stil_pos position;
} allocation;

typedef struct {
    allocation *all; /* by number */
    uint32_t count, capacity, first_free;
} bril_heap;

static stil_trap_code check_for_leaks(stil_context *context, void *state, stil_pos *position)
{
    const bril_heap *heap = state;
    uint32_t leaks = 0;
    for (uint32_t i = 1; i < heap->count; i++)
        if (heap->all[i].type && leaks++ == 0)
            *position = heap->all[i].position;
    return leaks ? stil_fail(context, STIL_TRAP_LEAK,
                             "memory leak: %u allocation%s never freed, such as one made here",
                             leaks, leaks == 1 ? " was" : "s were")
                 : STIL_NO_TRAP;
}

static const stil_state_desc heap_desc = {.size = sizeof(bril_heap), .at_exit = check_for_leaks};

/* The number of an unused entry, or 0. */
static uint32_t take_number(stil_context *context, bril_heap *heap)
{
    uint32_t number = heap->first_free;
    if (number) {
        heap->first_free = heap->all[number].next_free;
        return number;
    }
    if (heap->count == heap->capacity) {
        uint32_t capacity = heap->capacity ? heap->capacity * 2 : 16;
        allocation *all = capacity ? stil_context_alloc(context, capacity * sizeof *all) : NULL;
        if (!all)
            return 0;
        if (heap->count)
            memcpy(all, heap->all, heap->count * sizeof *all);
        stil_context_free(context, heap->all);
        *heap = (bril_heap){all, heap->count ? heap->count : 1, capacity, 0};
    }
    return heap->count++;
}

stil_trap_code bril_alloc(const stil_eval *e)
{
    int64_t count = *(const int64_t *)STIL_OPERAND(e, 0);
    if (count <= 0)
        return stil_fail(e->context, STIL_TRAP_BAD_ACCESS,
                         "cannot allocate %" PRId64 " values: the number must be positive", count);
    size_t value_size = stil_type_size(e->site->attrs[0].type), size = 0;
    bril_heap *heap = stil_context_state(e->context, &heap_desc);
    uint32_t number = heap ? take_number(e->context, heap) : 0;
    bool fits = number && !__builtin_mul_overflow((size_t)count, value_size + 1, &size);
    unsigned char *bytes = fits ? stil_context_alloc(e->context, size) : NULL;
    if (!bytes)
        return stil_fail(e->context, STIL_TRAP_OUT_OF_MEMORY,
                         "out of memory: cannot allocate %" PRId64 " values", count);
    allocation *a = &heap->all[number];
    *a = (allocation){bytes,
                      e->site->types[1],
                      count,
                      value_size,
                      a->generation,
                      0,
                      stil_context_position(e->context)};
    *(bril_pointer *)STIL_RESULT(e, 0) = (bril_pointer){number, a->generation, 0};
    return STIL_NO_TRAP;
}

/* The allocation that the first operand points into; NULL after wording a trap. */
static allocation *find_allocation(const stil_eval *e, bril_heap *heap, const char *verb)
{
    const bril_pointer *p = STIL_OPERAND(e, 0);
    allocation *a =
        heap && p->allocation && p->allocation < heap->count ? &heap->all[p->allocation] : NULL;
    if (a && a->generation == p->generation && a->type == e->site->types[0])
        return a;
    stil_fail(e->context, STIL_TRAP_BAD_ACCESS, "cannot %s %s", verb,
              a ? "memory that has been freed already" : "a pointer that no alloc has made");
    return NULL;
}

stil_trap_code bril_free(const stil_eval *e)
{
    const bril_pointer *p = STIL_OPERAND(e, 0);
    bril_heap *heap = stil_context_state(e->context, &heap_desc);
    allocation *a = find_allocation(e, heap, "free");
    if (!a)
        return STIL_TRAP_BAD_ACCESS;
    if (p->index != 0)
        return stil_fail(e->context, STIL_TRAP_BAD_ACCESS,
                         "cannot free a pointer at offset %" PRId64 " of its allocation", p->index);
    stil_context_free(e->context, a->bytes);
    *a = (allocation){.generation = a->generation + 1, .next_free = heap->first_free};
    heap->first_free = p->allocation;
    return STIL_NO_TRAP;
}

stil_trap_code bril_ptradd(const stil_eval *e)
{
    bril_pointer p = *(const bril_pointer *)STIL_OPERAND(e, 0);
    p.index = (int64_t)((uint64_t)p.index + *(const uint64_t *)STIL_OPERAND(e, 1));
    *(bril_pointer *)STIL_RESULT(e, 0) = p;
    return STIL_NO_TRAP;
}

static stil_trap_code access_value(const stil_eval *e, bool writing)
{
    int64_t index = ((const bril_pointer *)STIL_OPERAND(e, 0))->index;
    const char *verb = writing ? "store through" : "load from";
    const allocation *a = find_allocation(e, stil_context_state(e->context, &heap_desc), verb);
    if (!a)
        return STIL_TRAP_BAD_ACCESS;
    if (index < 0 || index >= a->count)
        return stil_fail(e->context, STIL_TRAP_BAD_ACCESS,
                         "out of bounds: cannot %s offset %" PRId64 " of an allocation of %" PRId64,
                         writing ? "store at" : verb, index, a->count);
    unsigned char *value = a->bytes + (size_t)index * a->value_size;
    unsigned char *written = a->bytes + (size_t)a->count * a->value_size + index;
    if (!writing && !*written)
        return stil_fail(e->context, STIL_TRAP_BAD_ACCESS,
                         "cannot load from offset %" PRId64 ", which is uninitialised", index);
    *written = 1;
    if (writing)
        memcpy(value, STIL_OPERAND(e, 1), a->value_size);
    else
        memcpy(STIL_RESULT(e, 0), value, a->value_size);
    return STIL_NO_TRAP;
}

stil_trap_code bril_load(const stil_eval *e)
{
    return access_value(e, false);
}

stil_trap_code bril_store(const stil_eval *e)
{
    return access_value(e, true);
}
