/* accesses.c - lists what each assignment does to memory, and searches back for writes.
 *
 * The search goes up the dominator tree.  All paths from a block's dominator to the block lie
 * between the two in tree order, and a loop is a range too.  So their writes are a slice of one
 * list, and no graph of memory states is needed.
 */
#include "il/analysis/memory/accesses.h"

#include "il/analysis/cache.h"
#include "il/analysis/effects.h"
#include "il/analysis/memory/extents.h"
#include "il/analysis/memory/objects.h"
#include "il/analysis/numbers/affine.h"

typedef struct {
    memory_map *m;
    stil_func *f;
    pointer_source *sources;
} lister;

/* ---- Describing one access ---- */

static uint32_t home_of(const lister *l, ref var)
{
    const node *def = var ? def_of(l->f, node_at(l->f, var)) : NULL;
    return def ? number_of(&l->m->nest->d->order, block_at(l->f, def->parent)) + 1 : 0;
}

/* Returns false if that would make a second var in the address. */
static bool add_to_address(const stil_func *f, memory_access *x, node *bytes, int64_t times)
{
    const affine form = affine_of(f, bytes);
    if (form.var && x->index)
        return false;
    x->offset = (int64_t)((uint64_t)x->offset + (uint64_t)form.offset * (uint64_t)times);
    if (form.var) {
        x->index = ref_of(form.var);
        x->scale = (int64_t)((uint64_t)form.scale * (uint64_t)times);
    }
    return true;
}

static void find_address(const stil_func *f, memory_access *x, extent e)
{
    enum { MOST_STEPS = 8 };
    x->size = e.size;
    x->offset = e.offset;
    if (e.index)
        add_to_address(f, x, e.index, e.scale);
    const node *base = e.pointer;
    for (int i = 0; i < MOST_STEPS && role_of(f, base) == STIL_ROLE_ADD_PTR &&
                    add_to_address(f, x, operand(f, base, 1), 1);
         i++)
        base = operand(f, base, 0);
    x->base = role_of(f, base) == STIL_ROLE_ADDRESS_OF && x->kind == IN_DATA ? 0 : ref_of(base);
}

/* Returns how many bytes the object is sure to have. */
static uint64_t find_object(const lister *l, memory_access *x, const node *pointer)
{
    const node *root = node_or_null(l->f, l->sources[ref_of(pointer)].root);
    const stil_role role = root ? role_of(l->f, root) : (stil_role)0;
    const stil_data *data = role == STIL_ROLE_ADDRESS_OF ? attrs_of(root)[0].symbol : NULL;
    x->object = root;
    x->kind = role == STIL_ROLE_STACK_SLOT        ? IN_SLOT
              : !root || root->kind != NODE_PARAM ? IN_UNKNOWN
              : is_noalias(root)                  ? IN_NOALIAS
                                                  : IN_PARAM;
    x->is_private = x->kind >= IN_NOALIAS && !l->sources[ref_of(root)].escapes;
    if (data && data->symbol.kind == NODE_DATA) {
        x->object = data;
        x->kind = IN_DATA;
        x->is_constant |= data->constant && data->symbol.linkage != STIL_IMPORTED;
        return data->symbol.linkage == STIL_IMPORTED ? 0 : data->size;
    }
    return x->kind == IN_SLOT ? (uint64_t)attrs_of(root)[0].integer : 0;
}

static void locate(const lister *l, memory_access *x, extent e)
{
    const uint64_t room = find_object(l, x, e.pointer);
    find_address(l->f, x, e);
    const uint32_t first = home_of(l, x->base), second = home_of(l, x->index);
    x->settled = first > second ? first : second;
    x->is_safe = x->size && !x->index && (!x->base || node_at(l->f, x->base) == x->object) &&
                 x->size <= room && (uint64_t)x->offset <= room - x->size;
}

/* ---- Listing ---- */

static void add_access(const lister *l, memory_access x)
{
    memory_map *m = l->m;
    heap *h = heap_of(l->f);
    if (!vec_extend(h, &m->accesses, &x, 1))
        return;
    if (!m->first_access.at[x.assign])
        m->first_access.at[x.assign] = m->accesses.count;
    if (x.writes)
        vec_push(h, &m->writes, m->accesses.count - 1);
}

/* Lists what the clauses say, and returns the effects that they leave unexplained. */
static stil_traits list_clauses(const lister *l, const node *a, memory_access like)
{
    const stil_traits effects = traits_of(l->f, a);
    stil_traits explained = 0, open = effects & STIL_PINNED ? effects : 0;
    like.is_plain = role_of(l->f, a) >= STIL_ROLE_LOAD && size_moved_by(l->f, a);
    for (const stil_clause *c = op_of(l->f, a)->clauses;
         (c = stil_find_clause(c, STIL_CLAUSE_ACCESS)); c++) {
        const extent e = extent_in(l->f, a, c);
        memory_access x = like;
        x.writes = c->number & STIL_WRITES;
        x.reads = !x.writes;
        explained |= c->number;
        if (e.pointer) {
            locate(l, &x, e);
            add_access(l, x);
        } else {
            open = effects;
        }
    }
    return open | (effects & ~explained);
}

static void list_accesses(const lister *l, const node *a, uint32_t number)
{
    stil_traits effects = has_local(a) ? 0 : effects_of(l->f, a);
    if (!(effects & (STIL_READS | STIL_WRITES | STIL_MAY_TRAP)))
        return;
    memory_access x = {ref_of(a), number, .traps = has_own_trap(l->f, a),
                       .region = region_of(l->f, a)};
    x.is_constant = x.region && strcmp(x.region, CONSTANT_REGION) == 0;
    if (a->kind == NODE_OP) {
        effects = list_clauses(l, a, x);
    } else if (a->kind == NODE_GET_GLOBAL || a->kind == NODE_SET_GLOBAL) {
        x.kind = IN_GLOBAL;
        x.object = a->spill->symbol;
        x.size = 1;
        x.is_plain = x.is_safe = true;
    }
    x.reads = effects & STIL_READS;
    x.writes = effects & STIL_WRITES;
    if (x.reads || x.writes || !access_of(l->m, a))
        add_access(l, x);
}

/* ---- The writes that may come on the way into a block ---- */

typedef struct {
    uint32_t first, end;
} write_slice;

static write_slice writes_of_loop(const memory_map *m, uint32_t loop)
{
    const loop_span own = m->nest->spans.at[loop];
    return (write_slice){m->blocks.at[own.head].writes, m->blocks.at[own.end + 1].writes};
}

static uint32_t dominator_of(const memory_map *m, uint32_t number)
{
    return m->nest->d->order.tree.at[number].parent;
}

static write_slice writes_on_way_to(const memory_map *m, uint32_t number)
{
    const uint32_t loop = m->nest->of_block.at[number];
    if (m->nest->spans.at[loop].head == number)
        return writes_of_loop(m, loop);
    if (numbered_block(m->nest->d, number)->num_preds == 1)
        return (write_slice){0, 0};
    return (write_slice){m->blocks.at[dominator_of(m, number) + 1].writes,
                         m->blocks.at[number].writes};
}

static void find_hops(const memory_map *m)
{
    for (uint32_t i = 1; i < num_blocks(m->nest->d); i++) {
        const block_accesses *above = &m->blocks.at[dominator_of(m, i)];
        const write_slice way = writes_on_way_to(m, i);
        m->blocks.at[i].hop =
            way.first == way.end && above[0].writes == above[1].writes ? above->hop : i;
    }
}

static bool compute(stil_func *f, void *result)
{
    memory_map *m = result;
    heap *h = heap_of(f);
    find_effects(f->symbol.module);
    m->f = f;
    m->nest = loops_of(f);
    const lister l = {m, f, m->nest ? trace_pointers(m->nest->d) : NULL};
    const uint32_t count = l.sources ? num_blocks(m->nest->d) : 0;
    if (count && vec_resize(h, &m->first_access, f->next_ref) &&
        vec_resize(h, &m->blocks, count + 1) && vec_reserve(h, &m->accesses, 1) &&
        !heap_exhausted(h)) {
        for (uint32_t i = 0; i < count; i++) {
            EACH_NODE (a, f, numbered_block(m->nest->d, i)->node.first)
                list_accesses(&l, a, i);
            m->blocks.at[i + 1] = (block_accesses){m->accesses.count, m->writes.count, 0};
        }
        find_hops(m);
    }
    heap_free(h, l.sources);
    return !heap_exhausted(h);
}

static void release(heap *h, void *result)
{
    memory_map *m = result;
    vec_free(h, &m->accesses);
    vec_free(h, &m->writes);
    vec_free(h, &m->blocks);
    vec_free(h, &m->first_access);
}

const memory_map *memory_of(stil_func *f)
{
    return analysis_of(f, &(analysis){STIL_MEMORY, sizeof(memory_map), compute, release});
}

/* ---- Searching ---- */

/* The last write of the slice that may touch the bytes, or at which the budget has run out. */
static const memory_access *last_write(const memory_map *m, const memory_access *read,
                                       write_slice slice, bool at_once, int *budget)
{
    while (slice.end > slice.first) {
        const memory_access *write = &m->accesses.at[m->writes.at[--slice.end]];
        if (--*budget < 0 || overlap_of(m->f, write, read, at_once) != STIL_APART)
            return write;
    }
    return NULL;
}

bool may_be_written_in(const memory_map *m, const memory_access *read, uint32_t loop)
{
    int budget = FARTHEST_SEARCH;
    return !read->is_constant && last_write(m, read, writes_of_loop(m, loop), true, &budget);
}

/* From the block with that number, where the writes before `end` have been made. */
static sighting search(const memory_map *m, const memory_access *read, uint32_t number,
                       uint32_t end)
{
    for (int budget = FARTHEST_SEARCH; !read->is_constant;) {
        const memory_access *write =
            last_write(m, read, (write_slice){m->blocks.at[number].writes, end}, true, &budget);
        if (write || !(number = m->blocks.at[number].hop))
            return (sighting){write, 0};
        const uint32_t above = dominator_of(m, number);
        if (last_write(m, read, writes_on_way_to(m, number), read->settled <= above + 1, &budget))
            return (sighting){NULL, number};
        number = above;
        end = m->blocks.at[above + 1].writes;
    }
    return (sighting){NULL, 0};
}

sighting write_seen_by(const memory_map *m, const memory_access *read)
{
    const uint32_t own = m->first_access.at[read->assign] - 1;
    uint32_t low = m->blocks.at[read->block].writes, high = m->blocks.at[read->block + 1].writes;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (m->writes.at[middle] < own)
            low = middle + 1;
        else
            high = middle;
    }
    return search(m, read, read->block, low);
}

sighting write_seen_from(const memory_map *m, const memory_access *read, uint32_t number)
{
    return search(m, read, number, m->blocks.at[number + 1].writes);
}
