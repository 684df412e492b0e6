/* contents.c - what a load finds in bytes whose contents are a known var.  Memory is little-endian.
 */
#include "passes/memory/contents.h"

#include "il/analysis/numbers/affine.h"
#include "il/edit/erase.h"
#include "il/edit/locals.h"

node *moved_var(const stil_func *f, const memory_access *x)
{
    node *a = node_at(f, x->assign);
    return x->writes ? operand(f, a, num_operands(a) - 1) : a;
}

/* The integer type of the same size, or 0. */
static uint32_t bits_type(uint32_t type)
{
    return type == STIL_TYPE_I32 || type == STIL_TYPE_F32   ? STIL_TYPE_I32
           : type == STIL_TYPE_I64 || type == STIL_TYPE_F64 ? STIL_TYPE_I64
                                                            : 0;
}

static bool is_whole_value(uint32_t type, const memory_access *load)
{
    return load->kind == IN_GLOBAL || !bits_type(type) ||
           8 * load->size == width_of(bits_type(type));
}

bool can_read_from(const stil_func *f, const memory_access *whole, const memory_access *load)
{
    const uint32_t from = moved_var(f, whole)->type, to = moved_var(f, load)->type;
    if (from == to && is_whole_value(to, load))
        return !type_by_id(f->symbol.module, to)->is_unsettled;
    const role_set shifts = ROLE_BIT(AND) | ROLE_BIT(SHL) | ROLE_BIT(SHR) | ROLE_BIT(USHR);
    return bits_type(from) && bits_type(to) &&
           has_roles(f, STIL_TYPE_I32, shifts | ROLE_BIT(UWIDEN)) &&
           has_roles(f, STIL_TYPE_I64, shifts | ROLE_BIT(NARROW)) &&
           (from == bits_type(from) || has_roles(f, from, ROLE_BIT(SAME_BITS))) &&
           (to == bits_type(to) || has_roles(f, bits_type(to), ROLE_BIT(SAME_BITS)));
}

node *read_from(spot at, node *value, const memory_access *whole, const memory_access *load)
{
    const node *a = node_at(at.f, load->assign);
    if (!value || (value->type == a->type && is_whole_value(a->type, load)))
        return value;
    const uint32_t from = bits_type(value->type), to = bits_type(a->type);
    const unsigned spare = width_of(to) - 8 * load->size;
    if (value->type != from)
        value = compute(at, STIL_ROLE_SAME_BITS, value, NULL);
    value = compute_with(at, STIL_ROLE_USHR, value,
                         8 * (int64_t)((uint64_t)load->offset - (uint64_t)whole->offset));
    if (from != to)
        value = compute(at, to == STIL_TYPE_I32 ? STIL_ROLE_NARROW : STIL_ROLE_UWIDEN, value, NULL);
    if (spare && role_of(at.f, a) == STIL_ROLE_ULOAD)
        return compute_with(at, STIL_ROLE_AND, value, (INT64_C(1) << 8 * load->size) - 1);
    if (spare)
        return compute_with(at, STIL_ROLE_SHR, compute_with(at, STIL_ROLE_SHL, value, spare),
                            spare);
    return a->type == to ? value : compute(at, STIL_ROLE_SAME_BITS, value, NULL);
}

void replace_load(stil_func *f, const memory_access *load, node *value)
{
    if (value) {
        replace_result(f, node_at(f, load->assign), 0, value);
        erase_assign(f, node_at(f, load->assign));
    }
}

void access_local(stil_func *f, const memory_access *x, node *local, const memory_access *whole,
                  bool keeps_store)
{
    const spot at = spot_before(f, node_at(f, x->assign));
    if (x->reads)
        replace_load(f, x, read_from(at, add_get(f, at.b, at.anchor, local), whole, x));
    else if (add_set(f, at.b, at.anchor, local, moved_var(f, x)) && !keeps_store)
        erase_assign(f, at.anchor);
}
