/* literal.c - a function's literals, interned by their type and their bits. */
#include "il/literal.h"

#include <string.h>

#include "il/checks.h"
#include "il/func.h"
#include "il/types/lanes.h"
#include "il/types/value.h"

/* A literal that is being looked for.  `bytes` is NULL if it fits in `bits`. */
typedef struct {
    uint32_t type;
    uint64_t bits;
    const void *bytes;
    size_t size;
} literal_key;

static inline ref *bucket_of(const stil_func *f, literal_key key)
{
    /* Mixing twice spreads floats, which differ in their high bits.  Integers that are close stay
     * so, which the cache likes. */
    uint64_t hash = key.bytes ? hash_bytes(0, key.bytes, key.size) : hash_mix(0, key.bits >> 4);
    return &f->literals[(hash_mix(hash, key.type) + key.bits) & (f->num_buckets - 1)];
}

static literal_key key_of(const stil_type *type, const void *bytes)
{
    literal_key key = {.type = type->id, .size = type->size};
    if (key.size > sizeof key.bits)
        key.bytes = bytes;
    else if (key.size)
        memcpy(&key.bits, bytes, key.size);
    return key;
}

/* Outgrown buckets stay in the arena, so they grow seldom, and by long strides. */
enum { FIRST_BUCKETS = 8, MOST_IN_BUCKET = 4, GROWTH = 8 };

static bool grow(stil_func *f)
{
    const ref *old = f->literals;
    uint32_t old_count = f->num_buckets, count = old_count ? old_count * GROWTH : FIRST_BUCKETS;
    ref *buckets = func_alloc(f, count * sizeof *buckets);
    if (!buckets)
        return false;
    f->literals = memset(buckets, 0, count * sizeof *buckets);
    f->num_buckets = count;
    for (uint32_t i = 0; i < old_count; i++) {
        for (ref r = old[i], next; r; r = next) {
            node *n = node_at(f, r);
            const stil_type *type = type_of(f, n);
            ref *bucket = bucket_of(f, key_of(type, literal_bytes(type, n)));
            next = n->next;
            n->next = *bucket;
            *bucket = r;
        }
    }
    return true;
}

static inline node *intern(stil_func *f, literal_key key)
{
    if (f->num_literals / MOST_IN_BUCKET == f->num_buckets && !grow(f))
        return NULL;
    ref *bucket = bucket_of(f, key);
    EACH_NODE (n, f, *bucket)
        if (n->type == key.type &&
            (key.bytes ? memcmp(n->bytes, key.bytes, key.size) == 0 : n->bits == key.bits))
            return n;

    const void *copy = key.bytes ? module_copy(f->symbol.module, key.bytes, key.size) : NULL;
    node *n = copy || !key.bytes ? new_node(f, NODE_LITERAL) : NULL;
    if (!n)
        return NULL;
    n->type = key.type;
    if (copy)
        n->bytes = copy;
    else
        n->bits = key.bits;
    n->next = *bucket;
    *bucket = ref_of(n);
    f->num_literals++;
    return n;
}

node *small_literal(stil_func *f, uint32_t type, uint64_t bits)
{
    return intern(f, (literal_key){.type = type, .bits = bits});
}

node *literal(stil_func *f, const stil_type *type, const void *bytes)
{
    return intern(f, key_of(type, bytes));
}

node *uniform_literal(stil_func *f, const stil_type *type, uint64_t bits)
{
    uint64_t lanes[STIL_LANES_MAX];
    for (uint32_t i = 0; i < type->num_lanes; i++)
        set_lane(type, lanes, i, bits);
    return literal(f, type, lanes);
}

node *default_literal(stil_func *f, const stil_type *type)
{
    if (!is_boxed(type))
        return small_literal(f, type->id, 0);
    void *bytes = heap_alloc(heap_of(f), type->size);
    if (!bytes)
        return NULL;
    write_default(type, bytes);
    node *n = literal(f, type, bytes);
    heap_free(heap_of(f), bytes);
    return n;
}

stil_var *stil_literal(stil_func *func, const stil_type *type, stil_value value)
{
    if (!check_kind(func, STIL_NODE_FUNC) || !check_type(blame_func(func), type))
        return NULL;
    const void *bytes = value_bytes(type, &value);
    if (!bytes)
        return report(blame_func(func), "a literal of type %s needs its bytes", type->name);
    return (stil_var *)literal(func, type, bytes);
}

stil_var *stil_default_value(stil_func *func, const stil_type *type)
{
    if (!check_kind(func, STIL_NODE_FUNC) || !check_type(blame_func(func), type))
        return NULL;
    if (!type->has_default)
        return report(blame_func(func), "the type %s has no default value", type->name);
    return (stil_var *)default_literal(func, type);
}

bool stil_is_literal(const stil_var *var)
{
    return var && var_node(var)->kind == NODE_LITERAL;
}

stil_value stil_literal_value(const stil_var *var)
{
    if (!stil_is_literal(var))
        return (stil_value){0};
    const node *n = var_node(var);
    const stil_type *type = type_of(func_of(n), n);
    return value_at(type, literal_bytes(type, n));
}
