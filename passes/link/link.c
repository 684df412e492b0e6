/* link.c - copying symbols from one module to another.  The code goes through a lowerer, which has
 * nothing to lower. */
#include "passes/link/link.h"

#include <stil/analysis.h>

#include "il/analysis/summary.h"
#include "il/checks.h"
#include "il/module/module.h"
#include "il/module/symbol.h"
#include "il/support/message.h"
#include "il/tree.h"
#include "il/types/attr.h"
#include "il/types/value.h"
#include "il/verify/verify.h"
#include "passes/freedoms.h"
#include "passes/lower/lowerer.h"
#include "passes/scalar/dce.h"

typedef struct {
    lowerer l;
    bool keeps_exports;
    bool offers_all, has_all; /* the source, and the target, exports no function */
    bool *is_needed;          /* by the id of a symbol of the source */
    bool *is_checked;         /* by the id of a type of the source */
    VEC(const symbol *) needed;
} linker;

/* ---- What is needed ---- */

static void need(linker *k, const symbol *s)
{
    if (!k->is_needed[s->id])
        k->is_needed[s->id] = vec_push(k->l.heap, &k->needed, s);
}

/* The lowerer would split an instance of a type that the target lacks, and so change signatures. */
/* NOLINTNEXTLINE(misc-no-recursion): types nest at most MAX_TYPE_DEPTH deep */
static void need_type(linker *k, const stil_type *type)
{
    lowerer *l = &k->l;
    if (!type || k->is_checked[type->id] || !is_going(l))
        return;
    k->is_checked[type->id] = true;
    if (type->desc && type->num_args && find_same_type(l->to->il, type->desc) < 0)
        refuse(l, "@%s uses the type %s, which the IL %s lacks", l->owner, type->name,
               l->to->il->name);
    const size_t num_parts =
        type->kind == STIL_TYPE_TUPLE
            ? type->num_elements
            : type->num_params + type->num_results + (size_t)(type->kind == STIL_TYPE_METHOD);
    for (size_t i = 0; i < num_parts; i++)
        need_type(k, type->parts[i]);
    for (size_t i = 0; i < type->num_args; i++)
        need_type(k, type->args[i].type);
}

static void need_attr_types(linker *k, attr_fields fields, const stil_attr *attrs)
{
    for (size_t i = 0; i < fields.count; i++) {
        const stil_types named = attr_types(fields.fields[i].kind, &attrs[i]);
        for (size_t n = 0; n < named.count; n++)
            need_type(k, named.items[n]);
    }
}

static void need_ops_and_types(linker *k, const stil_func *f)
{
    lowerer *l = &k->l;
    EACH_BLOCK (b, f) {
        EACH_NODE (a, f, b->node.first) {
            l->position = lower_position(l, position_at(f, ref_of(a)));
            if (a->kind == NODE_OP && find_same_op(l->to->il, il_of(f), a->op) < 0)
                refuse(l, "@%s uses the operator %s, which the IL %s lacks", l->owner,
                       op_of(f, a)->name, l->to->il->name);
            if (a->kind == NODE_OP && op_of(f, a)->num_attrs)
                need_attr_types(k, op_attr_fields(op_of(f, a)), attrs_of(a));
            for (uint32_t i = 0; i < num_operands(a); i++)
                need_type(k, type_by_id(l->from, operand(f, a, i)->type));
            for (uint32_t i = 0; i < num_results(a); i++)
                need_type(k, type_by_id(l->from, result(f, a, i)->type));
            if (!is_going(l))
                return;
        }
    }
}

static void need_referents(linker *k, const symbol *s)
{
    const stil_item *item = (const stil_item *)s;
    turn_to(&k->l, s);
    need_type(k, s->type);
    if (s->kind == NODE_ITEM &&
        !check_attrs(blame_node(s), item_attr_fields(item->desc), item->attrs))
        return;
    if (s->kind == NODE_ITEM)
        need_attr_types(k, item_attr_fields(item->desc), item->attrs);
    for (size_t i = 0; s->kind == NODE_ITEM && i < item->desc->num_attrs; i++) {
        const stil_symbols named = attr_symbols(item->desc->attrs[i].kind, &item->attrs[i]);
        for (size_t n = 0; n < named.count; n++)
            need(k, named.items[n]);
    }
    if (s->kind != NODE_FUNC || !is_going(&k->l))
        return;
    stil_func *f = (stil_func *)s;
    verify_if_edited(f, NULL);
    if (!is_func_ok(f))
        return;
    need_ops_and_types(k, f);
    const func_summary *own = summary_of(f);
    for (uint32_t i = 0; i < own->callees.count; i++)
        need(k, &own->callees.at[i]->symbol);
    for (uint32_t i = 0; i < own->others.count; i++)
        need(k, own->others.at[i]);
}

static bool can_hold(lowerer *l)
{
    if (l->from->pointer_bits != l->to->pointer_bits)
        return refuse(l, "one module has pointers of %u bits, and the other of %u",
                      l->to->pointer_bits, l->from->pointer_bits);
    return true;
}

/* ---- Names ---- */

/* Whether another module can see it. */
static bool is_public(const symbol *s, bool exports_all)
{
    return s->linkage != STIL_INTERNAL || (exports_all && is_own_func(s));
}

/* The symbol of the target that is one with this, or NULL. */
static symbol *namesake_of(const linker *k, const symbol *s)
{
    symbol *t = find_symbol(k->l.to, span_of(s->notes.name));
    if (!t || !is_public(s, k->offers_all) || !is_public(t, k->has_all))
        return NULL;
    return k->keeps_exports || s->linkage == STIL_IMPORTED || t->linkage == STIL_IMPORTED ? t
                                                                                          : NULL;
}

/* A symbol with state that an earlier copy has brought. */
static map_entry *earlier_copy(const linker *k, const symbol *s)
{
    stil_module *to = k->l.to;
    const uint64_t key[] = {k->l.from->serial, s->id};
    span bytes = {(const char *)key, sizeof key};
    if (s->kind == NODE_FUNC || k->keeps_exports)
        return NULL;
    map_entry *entry = map_find(&to->copies, bytes);
    if (!entry && (bytes.at = module_copy(to, key, sizeof key)))
        entry = map_insert(&to->heap, &to->copies, bytes);
    if (entry && stil_is_erased(entry->pointer))
        entry->pointer = NULL;
    return entry;
}

typedef struct {
    char text[300];
} description;

static description describe(const symbol *s)
{
    description d;
    const stil_data *data = (const stil_data *)s;
    if (s->kind == NODE_DATA)
        write_message(d.text, sizeof d.text, "%sdata of %zu bytes, aligned to %zu",
                      data->constant ? "constant " : "", data->size, data->alignment);
    else
        write_message(d.text, sizeof d.text, "%s %s",
                      s->kind == NODE_FUNC     ? "a"
                      : s->kind == NODE_GLOBAL ? "a global"
                                               : "an item of the kind",
                      s->type ? s->type->name : ((const stil_item *)s)->desc->name);
    return d;
}

static bool can_stand_for(lowerer *l, const symbol *s, const symbol *t)
{
    if (s->kind != t->kind || s->kind == NODE_ITEM)
        return false;
    if (s->kind != NODE_DATA)
        return only_type(l, s->type) == t->type;
    if (s->linkage == STIL_IMPORTED && t->linkage == STIL_IMPORTED)
        return true;
    const stil_data *import = (const stil_data *)(s->linkage == STIL_IMPORTED ? s : t);
    const stil_data *other = (const stil_data *)(s->linkage == STIL_IMPORTED ? t : s);
    return import->size <= other->size && import->alignment <= other->alignment &&
           import->constant >= other->constant;
}

static void check_clash(linker *k, const symbol *s)
{
    lowerer *l = &k->l;
    const symbol *t = namesake_of(k, s);
    const bool is_defined_twice = t && s->linkage != STIL_IMPORTED && t->linkage != STIL_IMPORTED;
    if (!t || (!is_defined_twice && can_stand_for(l, s, t)))
        return;
    l->position = lower_position(l, s->position);
    if (is_defined_twice)
        refuse(l, "@%s is defined in both modules%s", s->notes.name,
               s->linkage == t->linkage && s->linkage == STIL_EXPORTED
                   ? ""
                   : "; one that exports no function counts as exporting all");
    else
        refuse(l, "@%s is %s here, and %s in the other module", s->notes.name, describe(s).text,
               describe(t).text);
    stil_note(l->to, t->position, "the other @%s", s->notes.name);
}

/* An internal symbol makes way for a public one. */
static const char *free_name(const linker *k, const symbol *s)
{
    stil_module *to = k->l.to;
    symbol *t = find_symbol(to, span_of(s->notes.name));
    if (!t)
        return s->notes.name;
    const char *other = part_name(&k->l, s->notes.name, "own");
    if (s->linkage != STIL_IMPORTED && !(k->keeps_exports && is_public(s, k->offers_all)))
        return other;
    stil_set_name(t, other);
    return s->notes.name;
}

/* ---- Copies ---- */

static symbol *declare(linker *k, const symbol *s)
{
    lowerer *l = &k->l;
    const char *name = free_name(k, s);
    const stil_type *type = s->type ? only_type(l, s->type) : NULL;
    if (s->type && !type)
        return refuse(l, "the IL %s lacks the type of @%s", l->to->il->name, s->notes.name);
    switch (s->kind) {
    case NODE_FUNC:
        return (symbol *)stil_new_func(l->to, name, type);
    case NODE_GLOBAL:
        return (symbol *)stil_new_global(l->to, name, type, NULL);
    case NODE_DATA:
        return (symbol *)stil_new_data(l->to, name, NULL, 0, 1, false);
    default:
        return (symbol *)stil_new_item(l->to, name, ((const stil_item *)s)->desc->name, NULL);
    }
}

/* What was said of the source as a whole must hold for its functions, and for no others. */
static void hand_down_annotations(const lowerer *l, stil_func *f)
{
    const char *key;
    for (size_t i = 0; (key = stil_annotation_key(l->from, i)); i++)
        if (!stil_annotation(f, key) && !stil_annotation(l->to, key))
            stil_annotate(f, key, stil_annotation(l->from, key));
}

/* All but a function's code, and an item's attributes. */
static void fill(linker *k, const symbol *s, symbol *t)
{
    lowerer *l = &k->l;
    describe_as(l, s, t);
    if (s->linkage == STIL_EXPORTED && !k->keeps_exports)
        t->linkage = STIL_INTERNAL;
    if (s->kind == NODE_FUNC) {
        describe_func_as(l, (const stil_func *)s, (stil_func *)t, false);
        hand_down_annotations(l, (stil_func *)t);
        if (((const stil_func *)s)->body)
            carry_freedoms((const stil_func *)s, (stil_func *)t);
    } else if (s->kind == NODE_GLOBAL) {
        ((stil_global *)t)->initial =
            module_copy(l->to, ((const stil_global *)s)->initial, s->type->size);
    } else if (s->kind == NODE_DATA) {
        const stil_data *from = (const stil_data *)s;
        *(stil_data *)t =
            (stil_data){*t, from->bytes ? module_copy(l->to, from->bytes, from->size) : NULL,
                        from->size, from->alignment, from->constant};
    }
}

/* Two imports of one function promise only what both do. */
static void merge_traits(stil_func *kept, const stil_func *other)
{
    kept->traits = ((kept->traits | other->traits) & ~(stil_traits)STIL_COMMUTATIVE) |
                   (kept->traits & other->traits);
}

/* Two imports of one data object ask for all that either does. */
static void merge_demands(stil_data *kept, const stil_data *other)
{
    kept->size = other->size > kept->size ? other->size : kept->size;
    kept->alignment = other->alignment > kept->alignment ? other->alignment : kept->alignment;
    kept->constant &= other->constant;
}

/* Returns whether the symbol's copy has yet to be completed. */
static bool place(linker *k, const symbol *s)
{
    lowerer *l = &k->l;
    turn_to(l, s);
    map_entry *earlier = earlier_copy(k, s);
    symbol *t = earlier && earlier->pointer ? earlier->pointer : namesake_of(k, s);
    const bool is_new = !t || (s->linkage != STIL_IMPORTED && t->linkage == STIL_IMPORTED);
    if (!t && !(t = declare(k, s)))
        return false;
    if (is_new)
        fill(k, s, t);
    else if (s->kind == NODE_FUNC && t->linkage == STIL_IMPORTED)
        merge_traits((stil_func *)t, (const stil_func *)s);
    else if (s->kind == NODE_DATA && t->linkage == STIL_IMPORTED)
        merge_demands((stil_data *)t, (const stil_data *)s);
    if (earlier)
        earlier->pointer = t;
    if (vec_push(l->heap, &l->symbol_parts, t))
        l->symbols[s->id] = (slice){l->symbol_parts.count, 1};
    return is_new;
}

/* All that can be foreseen is refused before the target is changed. */
static void check_needed(linker *k)
{
    lowerer *l = &k->l;
    for (uint32_t i = 0; i < k->needed.count && is_going(l); i++)
        need_referents(k, k->needed.at[i]);
    if (!is_going(l))
        return;
    for (uint32_t i = 0; i < k->needed.count; i++)
        check_clash(k, k->needed.at[i]);
}

static void copy_needed(linker *k)
{
    lowerer *l = &k->l;
    for (uint32_t i = 0; i < k->needed.count && is_going(l); i++)
        k->is_needed[k->needed.at[i]->id] = place(k, k->needed.at[i]);
    /* Items first, since the rule of an operator may look at their attributes. */
    for (node_kind kind = NODE_ITEM; kind; kind = kind == NODE_ITEM ? NODE_FUNC : NODE_UNUSED) {
        for (uint32_t i = 0; i < k->needed.count && is_going(l); i++) {
            const symbol *s = k->needed.at[i];
            if (s->kind != kind || !k->is_needed[s->id])
                continue;
            turn_to(l, s);
            if (kind == NODE_ITEM)
                complete_item(l, (const stil_item *)s, only_symbol(l, s));
            else if (((const stil_func *)s)->body)
                lower_body(l, (stil_func *)s, only_symbol(l, s));
        }
    }
    stil_invalidate(l->to, STIL_ALL_ANALYSES);
}

static bool open_linker(linker *k, stil_module *to, stil_module *from)
{
    open_lowerer(&k->l, from, to, NULL, (translation_goal){0});
    if (to == from)
        return report(blame_module(to), "a module cannot be linked with itself");
    k->is_needed = heap_zeroed(&to->heap, from->num_symbols, sizeof(bool));
    k->is_checked = heap_zeroed(&to->heap, from->num_types, sizeof(bool));
    return k->is_needed && k->is_checked && is_going(&k->l) && can_hold(&k->l);
}

static bool close_linker(linker *k)
{
    heap_free(k->l.heap, k->is_needed);
    heap_free(k->l.heap, k->is_checked);
    vec_free(k->l.heap, &k->needed);
    close_lowerer(&k->l);
    return stil_ok(k->l.to);
}

static stil_func *copy_func(linker *k, stil_module *to, stil_func *func)
{
    if (open_linker(k, to, func->symbol.module)) {
        need(k, &func->symbol);
        check_needed(k);
        copy_needed(k);
    }
    stil_func *copy = is_going(&k->l) ? only_symbol(&k->l, &func->symbol) : NULL;
    return close_linker(k) ? copy : NULL;
}

stil_func *stil_copy_func(stil_module *to, stil_func *func)
{
    if (!stil_ok(to))
        return NULL;
    if (!check_idle(func))
        return report_poison(blame_module(to), "the function to copy");
    return copy_func(&(linker){.has_all = !exports_a_function(to),
                               .offers_all = !exports_a_function(func->symbol.module)},
                     to, func);
}

stil_module *extract_func(stil_func *func)
{
    stil_module *from = func->symbol.module;
    const stil_module_options options = options_of(from);
    stil_module *to = stil_new_module(from->il, &options);
    const char *key;
    for (size_t i = 0; (key = stil_annotation_key(from, i)); i++)
        stil_annotate(to, key, stil_annotation(from, key));
    if (to)
        stil_set_linkage(copy_func(&(linker){.keeps_exports = true}, to, func), STIL_EXPORTED);
    return to;
}

static void export_all(stil_module *m, const linker *k)
{
    EACH_SYMBOL (s, m)
        if (is_own_func(s))
            stil_set_linkage(k ? only_symbol(&k->l, s) : s, STIL_EXPORTED);
}

bool stil_link(stil_module *to, stil_module *from)
{
    if (!stil_ok(to))
        return false;
    if (!from)
        return report_poison(blame_module(to), "the module to link");
    linker k = {.keeps_exports = true,
                .offers_all = !exports_a_function(from),
                .has_all = !exports_a_function(to)};
    if (open_linker(&k, to, from)) {
        EACH_SYMBOL (s, from)
            need(&k, s);
        check_needed(&k);
        /* Functions that only counted as exported must not be lost among those that are. */
        if (is_going(&k.l) && k.has_all && !k.offers_all)
            export_all(to, NULL);
        copy_needed(&k);
        if (is_going(&k.l) && k.offers_all && !k.has_all)
            export_all(from, &k);
    }
    return close_linker(&k);
}
