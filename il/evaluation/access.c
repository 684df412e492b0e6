/* access.c - checking what operators and imported functions touch. */
#include "il/evaluation/access.h"

#include <inttypes.h>

#include <stil/base.h>

#include "il/evaluation/claims.h"
#include "il/evaluation/memory.h"

/* The object in which `size` bytes, at least one, may be touched; or NULL, with the trap worded. */
static region *reach(stil_context *c, pointer p, uint64_t size, bool writing)
{
    const uint64_t origin = is_tag(p.origin) ? untagged(c, p.origin) : p.origin;
    region *r = object_at(c, p.address);
    if (!r && !origin && c->shares_addresses && lies_in(&c->host_memory, p.address))
        r = &c->host_memory;
    const char *fault =
        !r || size > r->size - (p.address - r->address) ? "which is not within an object"
        : origin && !lies_in(r, origin)
            ? "which is not within the object that the pointer came from; to reach another, make "
              "the pointer with i64_to_ptr"
        : writing && !r->writable ? "which is read-only"
                                  : NULL;
    if (!fault)
        return !has_claims(c) || keeps_claims(c, p, size, writing) ? r : NULL;
    stil_fail(c, STIL_TRAP_BAD_ACCESS,
              "bad memory access: a %s of %" PRIu64 " byte%s at 0x%" PRIx64 ", %s",
              writing ? "write" : "read", size, size == 1 ? "" : "s", p.address, fault);
    return NULL;
}

static char *bytes_at(const region *r, uint64_t address)
{
    return r->bytes + (address - r->address);
}

static char *touch(stil_context *c, pointer p, uint64_t size, bool writing)
{
    const region *r = reach(c, p, size, writing);
    if (r && writing && r->strays)
        forget_pointers(c, r, p.address, size);
    return r ? bytes_at(r, p.address) : NULL;
}

/* ---- By address ---- */

/* An address that is an operand of the running operation or call has that operand's origin. */
static pointer operand_at(const stil_eval *e, uint64_t address)
{
    pointer found = {address, 0};
    for (uint32_t i = 0; e->site && i < e->site->num_operands; i++) {
        if (e->site->types[i]->kind != STIL_TYPE_PTR)
            continue;
        pointer given = pointer_in(STIL_OPERAND(e, i));
        if (given.address != address)
            continue;
        if (!given.origin || (found.origin && found.origin != given.origin))
            return (pointer){address, 0};
        found = given;
    }
    return found;
}

void *stil_access(stil_context *context, uint64_t address, size_t size, bool writing)
{
    if (!context)
        return NULL;
    if (size == 0)
        return context->globals; /* any pointer will do, since nothing is touched */
    return touch(context, operand_at(&context->eval, address), size, writing);
}

void *access_from_operand(const stil_eval *e, size_t index, uint64_t offset, size_t size,
                          bool writing)
{
    pointer p = pointer_in(STIL_OPERAND(e, index));
    p.address += offset;
    return e->context ? touch(e->context, p, size, writing) : NULL;
}

/* ---- For the functor ---- */

/* The program's pointer that an evaluator has copied to `place`, where an earlier access may have
 * replaced it.  One within a C type has only its address to go by. */
static pointer pointer_for(const stil_eval *e, const stil_pp_operand *operands, const void *place)
{
    const char *source = place;
    for (size_t i = 0; operands[i].copy && source == place; i++) {
        uintptr_t offset = (uintptr_t)place - (uintptr_t)operands[i].copy;
        if (offset < operands[i].size && e->site->types[i]->kind == STIL_TYPE_PTR)
            return pointer_in(STIL_OPERAND(e, i));
        if (offset < operands[i].size)
            source = (const char *)STIL_OPERAND(e, i) + offset;
    }
    return pointer_at(e->context, stil_address_in(source));
}

bool stil_pp_follow(const stil_eval *eval, const stil_pp_operand *operands, void *place,
                    int64_t offset, uint64_t size, bool writing)
{
    if (!eval || !eval->context)
        return false;
    if (size == 0)
        return true;
    pointer p = pointer_for(eval, operands, place);
    p.address += (uint64_t)offset;
    const char *bytes = touch(eval->context, p, size, writing);
    uintptr_t base = (uintptr_t)bytes - (uintptr_t)offset;
    memcpy(place, &base, sizeof base);
    return bytes;
}

bool stil_pp_follow_all(const stil_eval *eval, const stil_pp_operand *operands)
{
    for (size_t i = 0; eval && eval->context && operands[i].copy; i++) {
        if (operands[i].size != sizeof(void *) || eval->site->types[i]->kind != STIL_TYPE_PTR)
            continue;
        pointer p = pointer_in(STIL_OPERAND(eval, i));
        const region *r = object_at(eval->context, p.address);
        p.origin = untagged(eval->context, p.origin);
        if (p.origin && !(r && lies_in(r, p.origin))) {
            stil_fail(eval->context, STIL_TRAP_BAD_ACCESS,
                      "bad memory access: an operator that does not say which bytes it touches is "
                      "given 0x%" PRIx64 ", which is not within the object that it came from",
                      p.address);
            return false;
        }
        /* What lies in no object is the host's own, such as a FILE. */
        if (r)
            memcpy(operands[i].copy, &(char *){bytes_at(r, p.address)}, sizeof(char *));
    }
    return true;
}

/* ---- The stock operators that move pointers, and so their origins ---- */

stil_trap_code stil_stock_select_eval(const stil_eval *e)
{
    const stil_type *type = e->site->types[1];
    bool has_origins = e->context && type->holds_pointers;
    memcpy(STIL_RESULT(e, 0), STIL_OPERAND(e, *(const bool *)STIL_OPERAND(e, 0) ? 1 : 2),
           has_origins ? size_with_origins(type) : type->size);
    if (has_origins)
        e->context->origins_given = true;
    return STIL_NO_TRAP;
}

stil_trap_code stil_stock_load_ptr_eval(const stil_eval *e)
{
    stil_context *c = e->context;
    size_t size = stil_context_pointer_bits(c) / 8;
    const region *r = c ? reach(c, pointer_in(STIL_OPERAND(e, 0)), size, false) : NULL;
    if (!r)
        return STIL_TRAP_BAD_ACCESS;
    uint64_t place = pointer_in(STIL_OPERAND(e, 0)).address, address = 0;
    memcpy(&address, bytes_at(r, place), size);
    pointer loaded = recall_pointer(c, r, place, address);
    memcpy(STIL_RESULT(e, 0), &loaded, sizeof loaded);
    c->origins_given = true;
    return STIL_NO_TRAP;
}

stil_trap_code stil_stock_store_ptr_eval(const stil_eval *e)
{
    stil_context *c = e->context;
    size_t size = stil_context_pointer_bits(c) / 8;
    region *r = c ? reach(c, pointer_in(STIL_OPERAND(e, 0)), size, true) : NULL;
    if (!r)
        return STIL_TRAP_BAD_ACCESS;
    uint64_t place = pointer_in(STIL_OPERAND(e, 0)).address;
    pointer stored = pointer_in(STIL_OPERAND(e, 1));
    memcpy(bytes_at(r, place), &stored.address, size);
    if (r->strays)
        forget_pointers(c, r, place, size);
    return r == &c->host_memory || remember_pointer(c, r, place, stored) ? STIL_NO_TRAP
                                                                         : STIL_TRAP_OUT_OF_MEMORY;
}

stil_trap_code stil_stock_copy_memory_eval(const stil_eval *e)
{
    stil_context *c = e->context;
    if (!c)
        return STIL_TRAP_BAD_ACCESS;
    pointer to = pointer_in(STIL_OPERAND(e, 0)), from = pointer_in(STIL_OPERAND(e, 1));
    uint64_t size = *(const uint64_t *)STIL_OPERAND(e, 2);
    if (size == 0)
        return STIL_NO_TRAP;
    region *target = reach(c, to, size, true);
    const region *source = target ? reach(c, from, size, false) : NULL;
    if (!source)
        return STIL_TRAP_BAD_ACCESS;
    memmove(bytes_at(target, to.address), bytes_at(source, from.address), size);
    return target == &c->host_memory ||
                   copy_pointers(c, target, to.address, source, from.address, size)
               ? STIL_NO_TRAP
               : STIL_TRAP_OUT_OF_MEMORY;
}
