/* op_names.c - a hash table of the operators of a module's IL. */
#include "il/types/op_names.h"

#include "il/types/descriptors.h"

enum { NUM_BUCKETS = 512 };

/* Each link is an opcode plus one, or 0 at the end of a chain. */
typedef struct op_index {
    uint16_t first[NUM_BUCKETS];
    uint16_t next[];
} op_index;

static size_t bucket_of(span name)
{
    return hash_bytes(0, name.at, name.length) % NUM_BUCKETS;
}

static const op_index *index_of(stil_module *m)
{
    const op_index *known = atomic_load_explicit(&m->op_index, memory_order_acquire);
    if (known)
        return known;
    op_index *made = heap_zeroed(&m->heap, 1, sizeof *made + m->il->num_ops * sizeof *made->next);
    for (size_t i = m->il->num_ops; made && i-- > 0;) {
        uint16_t *first = &made->first[bucket_of(span_of(m->il->ops[i]->name))];
        made->next[i] = *first;
        *first = (uint16_t)(i + 1);
    }
    /* If two threads make one, either will do. */
    atomic_store_explicit(&m->op_index, made, memory_order_release);
    return made;
}

static int choose(stil_module *m, span name, bool wants_stock)
{
    const op_index *index = name.length && !memchr(name.at, '.', name.length) ? index_of(m) : NULL;
    if (!index)
        return (wants_stock ? find_stock_op : find_op)(m->il, name);
    int second = -1;
    for (int link = index->first[bucket_of(name)]; link; link = index->next[link - 1]) {
        const stil_op_desc *op = m->il->ops[link - 1];
        if (op->name[0] != name.at[0] || !span_is(name, op->name))
            continue;
        if ((stock_il_of(op->clauses) != NULL) == wants_stock)
            return link - 1;
        second = second < 0 ? link - 1 : second;
    }
    return second;
}

int look_up_op(stil_module *m, span name)
{
    return choose(m, name, false);
}

int look_up_stock_op(stil_module *m, span name)
{
    return choose(m, name, true);
}
