/* borders.c - compares the types of visible symbols with what C can be given. */
#include "targets/common/borders.h"

#include "il/module/diagnostic.h"
#include "il/module/symbol.h"
#include "targets/common/convention.h"
#include "targets/common/prepare.h"

/* NOLINTBEGIN(misc-no-recursion): types nest at most MAX_TYPE_DEPTH deep */

static size_t num_parts(const stil_type *type)
{
    return type->element ? 1
           : type->desc  ? 0
                         : type->num_elements + type->num_params + type->num_results;
}

static const stil_type *part_of(const stil_type *type, size_t index)
{
    return type->element ? type->element : type->parts[index];
}

/* A type that a call within this one passes in a way that is not known, or NULL. */
static const stil_type *find_unknown(layouts *known, const stil_type *type)
{
    const stil_type *found = NULL;
    for (size_t i = 0; i < num_parts(type) && !found; i++) {
        const stil_type *part = part_of(type, i);
        bool is_by_value = is_func_type(type) && (i < type->num_params || !has_out_params(type));
        found = is_by_value && pass_result(known, part, &(registers){0}).kind == PASS_UNKNOWN
                    ? part
                    : find_unknown(known, part);
    }
    return found;
}

static bool has_c_type(const stil_type *type)
{
    for (size_t i = 0; i < num_parts(type); i++)
        if (has_c_type(part_of(type, i)))
            return true;
    return type->desc && !type->element;
}

static bool same_layout(c_layout a, c_layout b)
{
    for (size_t i = 0; i < DESCRIBED_BYTES && !a.is_opaque && !b.is_opaque; i++)
        if (a.bytes[i] != BYTE_PADDING && a.bytes[i] != b.bytes[i])
            return false;
    return a.size == b.size;
}

/* The first of the header's types that the lowered module has in another form, or NULL. */
static const stil_type *find_difference(backend *header, const stil_type *shown, backend *b,
                                        const stil_type *lowered, bool is_param)
{
    if (is_func_type(shown) && is_func_type(lowered) && num_parts(shown) == num_parts(lowered)) {
        const stil_type *found = NULL;
        for (size_t i = 0; i < num_parts(shown) && !found; i++)
            found = find_difference(header, shown->parts[i], b, lowered->parts[i],
                                    i < shown->num_params || !has_out_params(shown));
        return found;
    }
    c_layout layout = c_layout_of(&header->layouts, shown);
    bool is_widened = is_param && layout.is_scalar && layout.size < 4 && lowered == STIL_I32;
    bool is_same = !is_func_type(shown) && same_layout(layout, c_layout_of(&b->layouts, lowered));
    return is_widened || is_same ? NULL : shown;
}

/* NOLINTEND(misc-no-recursion) */

/* A function that was exported only because no other was can do without that. */
static bool must_be_visible(const backend *b, symbol *s)
{
    if (!b->exports_all || s->linkage != STIL_EXPORTED || s->kind != NODE_FUNC)
        return true;
    stil_set_linkage(s, STIL_INTERNAL);
    return false;
}

/* C keeps a user's type for as long as it can, and other targets have the parts that a lowering
 * chose. */
static void compare_with_header(backend *b, const char *target)
{
    backend header = {0};
    if (open_backend(&header, b->original, c_goal, 0)) {
        EACH_SYMBOL (shown, header.m) {
            /* A program's `main` is the back end's own. */
            symbol *s = (stil_func *)shown == header.main
                            ? NULL
                            : find_symbol(b->m, span_of(shown->notes.name));
            const stil_type *type =
                s && is_visible(s) && is_visible(shown) && s->type && shown->type
                    ? find_difference(&header, shown->type, b, s->type, false)
                    : NULL;
            if (type && must_be_visible(b, s))
                report(
                    blame_node(s),
                    "%s cannot give @%s the type %s as C has it, since the lowering's parts "
                    "are not its members; lower the module first, and its header shows the parts",
                    target, s->notes.name, type->name);
        }
    }
    b->heap->exhausted |= !header.m || heap_exhausted(&header.m->heap);
    abandon_backend(&header);
}

bool check_passing(backend *b, const char *target)
{
    EACH_SYMBOL (s, b->m) {
        const stil_type *type =
            is_visible(s) && s->type ? find_unknown(&b->layouts, s->type) : NULL;
        if (type && must_be_visible(b, s))
            report(blame_node(s), "%s cannot pass the %s of @%s as C does, since %s", target,
                   type->name, s->notes.name,
                   c_layout_of(&b->layouts, type).is_opaque
                       ? "no prelude declares its C type in plain words; use a pointer, or emit C"
                       : "it knows how structs are passed only on " KNOWN_TARGETS
                         "; use a pointer, or emit C");
    }
    return stil_ok(b->m);
}

bool check_border_types(backend *b, const char *target)
{
    bool may_differ = false;
    EACH_SYMBOL (s, b->original)
        may_differ |= (is_visible(s) || b->exports_all) && s->type && has_c_type(s->type);
    if (may_differ && stil_ok(b->m))
        compare_with_header(b, target);
    return stil_ok(b->m);
}
