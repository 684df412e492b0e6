/* property.c - side tables indexed by id, in rows that are made when first touched. */
#include "il/checks.h"

enum { ROW_CELLS = 64 };

struct stil_property {
    stil_module *module;
    const stil_module *predecessor; /* the module's, when the property was made */
    stil_func *func;                /* NULL if the keys are symbols */
    stil_node_kind key;
    size_t cell_size;
    VEC(char *) rows;
};

static bool is_symbol_kind(stil_node_kind kind)
{
    return kind >= STIL_NODE_FUNC && kind <= STIL_NODE_ITEM;
}

/* Once a module has been lowered, its old nodes and their properties are its predecessor's. */
static stil_module *owner_of(const stil_property *p)
{
    stil_module *m = p->module;
    while (m->predecessor != p->predecessor)
        m = m->predecessor;
    return m;
}

stil_property *stil_new_property(stil_node *owner, stil_node_kind key, size_t size)
{
    if (!owner)
        return NULL;
    if (key <= STIL_NODE_MODULE || key > STIL_NODE_LOCAL)
        return report(blame_node(owner), "a property cannot have keys of kind %u", (unsigned)key);
    stil_node_kind wanted = is_symbol_kind(key) ? STIL_NODE_MODULE : STIL_NODE_FUNC;
    if (stil_node_kind_of(owner) != wanted)
        return report(blame_node(owner), "a property of %s belongs to %s, not to %s",
                      describe_kind(key), describe_kind(wanted),
                      describe_kind(stil_node_kind_of(owner)));
    stil_module *m = stil_module_of(owner);
    stil_property *p = heap_alloc(&m->heap, sizeof *p);
    if (p)
        *p = (stil_property){.module = m,
                             .predecessor = m->predecessor,
                             .func = stil_func_of(owner),
                             .key = key,
                             .cell_size = size};
    return p;
}

static void *cell_at(stil_property *p, uint32_t id)
{
    heap *h = &owner_of(p)->heap;
    size_t row = id / ROW_CELLS;
    if (row >= p->rows.count && !vec_resize(h, &p->rows, row + 1))
        return NULL;
    if (!p->rows.at[row])
        p->rows.at[row] = heap_zeroed(h, ROW_CELLS, p->cell_size);
    return p->rows.at[row] ? p->rows.at[row] + id % ROW_CELLS * p->cell_size : NULL;
}

void *stil_property_at(stil_property *property, const stil_node *key)
{
    if (!property)
        return NULL;
    const char *what = "the key of a property";
    if (property->func)
        return check_node(property->func, key, property->key, what)
                   ? cell_at(property, stil_id(key))
                   : NULL;

    stil_module *m = owner_of(property);
    if (!key)
        return report_poison(blame_module(m), what);
    if (stil_node_kind_of(key) != property->key || stil_module_of(key) != m)
        return report(blame_module(m), "%s: expected %s of its module", what,
                      describe_kind(property->key));
    /* Each thread may be working on a function of its own. */
    pthread_mutex_lock(&m->lock);
    void *cell = cell_at(property, stil_id(key));
    pthread_mutex_unlock(&m->lock);
    return cell;
}

void stil_property_release(stil_property *property)
{
    if (!property)
        return;
    heap *h = &owner_of(property)->heap;
    for (uint32_t i = 0; i < property->rows.count; i++)
        heap_free(h, property->rows.at[i]);
    vec_free(h, &property->rows);
    heap_free(h, property);
}
