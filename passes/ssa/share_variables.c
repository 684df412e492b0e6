/* share_variables.c - choosing the variable of each var, in two stages.
 *
 * First a phi is put in one *group* with each of its operands, unless their lives overlap.  A group
 * gets one variable, so no copy is needed between its members.  Then a sweep over the positions
 * gives each group the variable of one that has ended, or a new one.
 *
 * Only the first stage needs exact lives.  Those can be quadratic in size, so it has a budget. Once
 * that is spent it makes do with ranges that cover lives, and after as much again it stops.
 */
#include "passes/ssa/share_variables.h"

#include <string.h>

#include "il/links.h"
#include "il/notes.h"

enum { BUDGET_FOR_EACH_READ = 100 };

/* Each life has one, with the same number.  All but `leader` matter only in a group's leader. */
typedef struct {
    uint32_t leader;       /* another member that is nearer to the leader, or 0 in the leader */
    range_list ranges;     /* empty until they are needed */
    uint32_t room;         /* how many ranges fit where those lie, if they have been moved */
    uint32_t clashes_with; /* the last group that it was found to overlap */
    uint32_t variable;
    uint32_t next; /* in a list of the sweep */
    const char *name;
} group;

typedef struct {
    lives *l;
    group *groups;
    uint64_t budget; /* for the `work` of the lives */
} sharer;

static uint32_t leader_of(const sharer *s, uint32_t number)
{
    uint32_t leader = number;
    while (s->groups[leader].leader)
        leader = s->groups[leader].leader;
    while (number != leader) {
        const uint32_t next = s->groups[number].leader;
        s->groups[number].leader = leader;
        number = next;
    }
    return leader;
}

/* ---- Forming groups ---- */

static bool overlap(lives *l, range_list large, range_list small)
{
    for (uint32_t i = 0; i < small.count; i++, l->work++)
        if (meets_range(l, large, l->ranges.at[small.first + i]))
            return true;
    return false;
}

/* A range that touches one of the group's only makes that one longer.  Returns the others. */
static range_list extend_ranges(const lives *l, const group *g, range_list added)
{
    live_range *own = l->ranges.at + g->ranges.first;
    range_list apart = {added.first, 0};
    for (uint32_t i = 0; i < added.count; i++) {
        const live_range range = l->ranges.at[added.first + i];
        const uint32_t next = ranges_before(l, g->ranges, range.from);
        if (next > 0 && own[next - 1].to == range.from)
            own[next - 1].to = range.to;
        else if (next < g->ranges.count && own[next].from == range.to)
            own[next].from = range.from;
        else
            l->ranges.at[apart.first + apart.count++] = range;
    }
    return apart;
}

/* Merges from the back, so that ranges which come after all of the group's move nothing. */
static void add_ranges(lives *l, group *g, range_list added)
{
    const uint32_t total = g->ranges.count + added.count, fresh = l->ranges.count;
    if (total > g->room) {
        if (!vec_resize(l->heap, &l->ranges, fresh + (size_t)2 * total))
            return;
        memcpy(l->ranges.at + fresh, l->ranges.at + g->ranges.first,
               g->ranges.count * sizeof(live_range));
        g->ranges.first = fresh;
        g->room = 2 * total;
    }
    live_range *all = l->ranges.at + g->ranges.first;
    for (uint32_t left = added.count; left > 0; left--) {
        const live_range range = l->ranges.at[added.first + left - 1];
        const uint32_t stay = ranges_before(l, g->ranges, range.from),
                       moved = g->ranges.count - stay;
        memmove(all + stay + left, all + stay, moved * sizeof(live_range));
        l->work += moved / 4;
        all[stay + left - 1] = range;
        g->ranges.count = stay;
    }
    g->ranges.count = total;
}

static void find_ranges(const sharer *s, uint32_t number)
{
    if (!s->groups[number].ranges.count)
        s->groups[number].ranges =
            (s->l->work <= s->budget ? trace_life : cover_life)(s->l, number);
}

static void try_joining(const sharer *s, uint32_t a, uint32_t b)
{
    find_ranges(s, a);
    find_ranges(s, b);
    if (s->groups[a].ranges.count < s->groups[b].ranges.count)
        EXCHANGE(uint32_t, a, b);
    group *large = &s->groups[a], *small = &s->groups[b];
    if (small->clashes_with == a ||
        (large->name && small->name && strcmp(large->name, small->name) != 0))
        return;
    if (overlap(s->l, large->ranges, small->ranges)) {
        small->clashes_with = a;
        return;
    }
    add_ranges(s->l, large, extend_ranges(s->l, large, small->ranges));
    large->name = large->name ? large->name : small->name;
    small->leader = a;
}

static void form_groups(const sharer *s)
{
    const lives *l = s->l;
    for (uint32_t i = 0; i < l->hints.count && l->work / 2 <= s->budget && !heap_exhausted(l->heap);
         i++) {
        const uint32_t phi = leader_of(s, life_number(l, l->hints.at[i].phi)),
                       input = leader_of(s, life_number(l, l->hints.at[i].input));
        if (phi && input && phi != input)
            try_joining(s, phi, input);
    }
}

/* ---- Giving out variables ---- */

static void push_group(const sharer *s, uint32_t *list, uint32_t number)
{
    s->groups[number].next = *list;
    *list = number;
}

static uint32_t pop_group(const sharer *s, uint32_t *list)
{
    const uint32_t number = *list;
    *list = s->groups[number].next;
    return number;
}

/* Lives are in the order of their writes, so a group begins where its first member is met.
 * `ending` has a list of groups for each position, and `ended` one for each class. */
static void sweep(const sharer *s, uint32_t *ending, uint32_t *ended, uint32_t *variables)
{
    lives *l = s->l;
    uint32_t count = 0, position = 0;
    for (uint32_t i = 1; i < l->all.count; i++) {
        const life *own = &l->all.at[i];
        if (!life_number(l, own->var))
            continue;
        for (; position <= own->birth; position++) {
            while (ending[position]) {
                const uint32_t over = pop_group(s, &ending[position]);
                push_group(s, &ended[l->all.at[over].class], over);
            }
        }
        const uint32_t leader = leader_of(s, i);
        group *g = &s->groups[leader];
        if (!g->variable) {
            const bool reuses = own->class != NEVER_REUSED && ended[own->class];
            const range_list list = g->ranges.count ? g->ranges : cover_life(l, i);
            if (!list.count)
                return;
            g->variable = reuses ? s->groups[pop_group(s, &ended[own->class])].variable : ++count;
            push_group(s, &ending[l->ranges.at[list.first + list.count - 1].to], leader);
        }
        variables[own->var] = g->variable;
    }
}

uint32_t *share_variables(lives *l, name_policy names)
{
    heap *h = l->heap;
    const sharer s = {l, heap_zeroed(h, l->all.count, sizeof *s.groups),
                      BUDGET_FOR_EACH_READ * ((uint64_t)l->reads.count + l->blocks.count)};
    uint32_t last_class = 0;
    for (uint32_t i = 1; s.groups && i < l->all.count; i++) {
        last_class = l->all.at[i].class > last_class ? l->all.at[i].class : last_class;
        if (names == KEEPING_NAMES_APART)
            s.groups[i].name = name_of(node_at(l->f, l->all.at[i].var));
    }
    uint32_t *ending = heap_zeroed(h, (size_t)l->now + 2, sizeof *ending);
    uint32_t *ended = heap_zeroed(h, (size_t)last_class + 1, sizeof *ended);
    uint32_t *variables = heap_zeroed(h, l->by_ref.count, sizeof *variables);
    if (s.groups && !heap_exhausted(h))
        form_groups(&s);
    if (s.groups && !heap_exhausted(h))
        sweep(&s, ending, ended, variables);
    heap_free(h, s.groups);
    heap_free(h, ending);
    heap_free(h, ended);
    if (!heap_exhausted(h))
        return variables;
    heap_free(h, variables);
    return NULL;
}
