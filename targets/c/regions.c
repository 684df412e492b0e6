/* regions.c - telling a C compiler of regions.
 *
 * C has no word for them, but members of two different structs never overlap.  So each region has a
 * struct of one member, of the type that its first access moves.  Its other accesses copy bytes, as
 * those of no region do, and so may overlap anything.
 */
#include "il/analysis/memory/extents.h"
#include "il/rhs.h"
#include "il/tree.h"
#include "targets/c/writer.h"

typedef struct {
    const stil_type *type;
    const char *tag, *load, *store;
} region_helpers;

/* An exported function that is inlined, or looked into, would take the claims past the end of its
 * call. */
const char apart_from_callers[] = "#ifdef __clang__\n__attribute__((noinline))\n"
                                  "#elif defined __GNUC__\n__attribute__((noipa))\n#endif\n";

static bool may_be_typed(const stil_func *f, const node *a)
{
    if (a->kind == NODE_GET_GLOBAL || a->kind == NODE_SET_GLOBAL)
        return is_visible(a->spill->symbol);
    return a->kind == NODE_OP && (traits_of(f, a) & (STIL_READS | STIL_WRITES)) &&
           !is_stock_op(op_of(f, a));
}

bool only_copies_bytes(const stil_module *m)
{
    for (const stil_func *f = stil_first_func(m); f; f = stil_next_func(f))
        EACH_BLOCK (b, f)
            EACH_NODE (a, f, b->node.first)
                if (may_be_typed(f, a))
                    return false;
    return true;
}

static const char *name_for(writer *w, const char *what, const char *region)
{
    char wish[80];
    snprintf(wish, sizeof wish, "%s_%.60s", what, region);
    return file_name(w, wish);
}

static region_helpers *helpers_of(writer *w, const char *region, const stil_type *type)
{
    map_entry *entry = map_insert(w->b.heap, &w->regions, span_of(region));
    if (!entry || entry->pointer ||
        !(entry->pointer = heap_zeroed(w->b.heap, 1, sizeof(region_helpers))))
        return entry ? entry->pointer : NULL;
    region_helpers *made = entry->pointer;
    *made = (region_helpers){type, name_for(w, "region", region), NULL, NULL};
    say(&w->helpers, "#pragma pack(push, 1)\nstruct %s { %s value; };\n#pragma pack(pop)\n",
        made->tag, c_type(w, type));
    return made;
}

const char *region_helper_for(writer *w, const node *a)
{
    const stil_role role = role_of(w->f, a);
    const char *region =
        role >= STIL_ROLE_LOAD && is_stock_op(op_of(w->f, a)) ? region_of(w->f, a) : NULL;
    const stil_type *type = region ? type_of(w->f, a->type ? a : operand(w->f, a, 1)) : NULL;
    if (!type || type == STIL_BOOL || type == STIL_PTR || size_moved_by(w->f, a) != type->size)
        return NULL;
    region_helpers *own = helpers_of(w, region, type);
    if (!own || own->type != type)
        return NULL;
    if (a->type && !own->load)
        say(&w->helpers,
            "static inline %s %s(void *address) { return ((struct %s *)address)->value; }\n",
            c_type(w, type), own->load = name_for(w, "load", region), own->tag);
    if (!a->type && !own->store)
        say(&w->helpers,
            "static inline void %s(void *address, %s value) { ((struct %s *)address)->value = "
            "value; }\n",
            own->store = name_for(w, "store", region), c_type(w, type), own->tag);
    return a->type ? own->load : own->store;
}
