/* intern.c - types, interned by their spelling. */
#include "il/types/intern.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "il/module/layout.h"
#include "il/types/descriptors.h"
#include "il/types/lanes.h"

enum { MAX_TYPE_NAME = 1 << 20 };

#define SCALAR(kind_, name_, size_)  \
    [kind_] = {.tag = NODE_TYPE,     \
               .name = (name_),      \
               .kind = (kind_),      \
               .id = (kind_),        \
               .size = (size_),      \
               .alignment = (size_), \
               .has_default = true,  \
               .holds_pointers = (kind_) == STIL_TYPE_PTR}

static const stil_type scalars[] = {
    SCALAR(STIL_TYPE_BOOL, "bool", 1), SCALAR(STIL_TYPE_I32, "i32", 4),
    SCALAR(STIL_TYPE_I64, "i64", 8),   SCALAR(STIL_TYPE_F32, "f32", 4),
    SCALAR(STIL_TYPE_F64, "f64", 8),   SCALAR(STIL_TYPE_PTR, "ptr", 8)};

const stil_type *stil_scalar_type(stil_type_kind kind)
{
    return kind >= STIL_TYPE_BOOL && kind <= STIL_TYPE_PTR ? &scalars[kind] : NULL;
}

const stil_type *find_scalar_type(span name)
{
    for (stil_type_kind kind = STIL_TYPE_BOOL; kind <= STIL_TYPE_PTR; kind++)
        if (name.length && *name.at == *scalars[kind].name && span_is(name, scalars[kind].name))
            return &scalars[kind];
    return NULL;
}

/* ---- Interning ---- */

static bool grow_table(stil_module *m, uint32_t capacity)
{
    const stil_type **table = heap_zeroed(&m->heap, capacity, sizeof(stil_type *));
    if (!table)
        return false;
    if (m->types_capacity)
        memcpy(table, m->types, m->types_capacity * sizeof(stil_type *));
    m->types = table;
    m->types_capacity = capacity;
    return true;
}

/* A type that is being made, with its spelling so far. */
typedef struct {
    stil_module *module;
    stil_type type;
    char_vec name;
    const char *fault;
} draft;

static void spell(draft *d, const char *text)
{
    size_t length = strlen(text);
    if (d->name.count + length > MAX_TYPE_NAME)
        d->fault = "a type must be spelled in at most 1 MiB";
    else
        vec_extend(&d->module->heap, &d->name, text, length);
}

static void add_part(draft *d, size_t index, const stil_type *part)
{
    if (index > 0)
        spell(d, ", ");
    spell(d, part->name);
    d->type.is_unsettled |= part->is_unsettled;
    if (d->type.depth <= part->depth)
        d->type.depth = (uint8_t)(part->depth + 1);
    if (d->type.depth > MAX_TYPE_DEPTH)
        d->fault = "types must nest at most 64 deep";
}

static void add_parts(draft *d, const char *open, stil_types parts, const char *close)
{
    spell(d, open);
    for (size_t i = 0; i < parts.count && !d->fault; i++)
        add_part(d, i, parts.items[i]);
    spell(d, close);
}

static void set_size(draft *d, uint64_t size)
{
    if (size > MAX_VALUE_SIZE)
        d->fault = "a value must take at most 16 MiB";
    d->type.size = (uint32_t)size;
}

/* The type with the draft's spelling, if the module has it. */
static const stil_type *find_draft(const draft *d)
{
    pthread_mutex_lock(&d->module->lock);
    const map_entry *entry = map_find(&d->module->types_by_name, (span){d->name.at, d->name.count});
    const stil_type *type = entry ? entry->pointer : NULL;
    pthread_mutex_unlock(&d->module->lock);
    return type;
}

static bool is_sound(const draft *d)
{
    return !d->fault && !heap_exhausted(&d->module->heap);
}

/* Adds the draft, unless another thread has meanwhile. */
static const stil_type *add_draft(draft *d)
{
    stil_module *m = d->module;
    d->type.module = m;
    d->type.tag = NODE_TYPE;
    d->type.name = module_copy(m, d->name.at, d->name.count);
    stil_type *type = (stil_type *)module_copy(m, &d->type, sizeof d->type);
    if (!is_sound(d))
        return NULL;
    pthread_mutex_lock(&m->lock);
    map_entry *entry = map_insert(&m->heap, &m->types_by_name, span_of(type->name));
    if (entry && !entry->pointer &&
        (m->num_types < m->types_capacity || grow_table(m, m->types_capacity * 2))) {
        if (!type->id)
            type->id = m->num_types++;
        m->types[type->id] = type;
        entry->pointer = type;
    }
    type = entry ? entry->pointer : NULL;
    pthread_mutex_unlock(&m->lock);
    return type;
}

/* Ends a draft.  `complete` fills in its layout, and runs only if the type is new. */
static const stil_type *intern(draft *d, void (*complete)(draft *, const void *), const void *with,
                               const char **why)
{
    const stil_type *type = is_sound(d) ? find_draft(d) : NULL;
    if (!type && is_sound(d)) {
        complete(d, with);
        type = is_sound(d) ? add_draft(d) : NULL;
    }
    vec_free(&d->module->heap, &d->name);
    *why = d->fault ? d->fault : "out of memory";
    return type;
}

/* ---- Tuples ---- */

static void complete_tuple(draft *d, const void *with)
{
    const stil_types *elements = with;
    stil_type *t = &d->type;
    uint32_t *offsets = pool_alloc(&d->module->bytes, elements->count * sizeof *offsets);
    uint64_t size = 0;
    for (size_t i = 0; offsets && i < elements->count; i++) {
        const stil_type *element = elements->items[i];
        size = round_up(size, element->alignment);
        offsets[i] = (uint32_t)size;
        size += element->size;
        t->alignment = t->alignment > element->alignment ? t->alignment : element->alignment;
        t->has_default &= element->has_default;
        t->holds_pointers |= element->holds_pointers;
    }
    set_size(d, round_up(size, t->alignment));
    t->parts = (void *)module_copy(d->module, elements->items, elements->count * sizeof(void *));
    t->offsets = offsets;
    t->num_elements = (uint32_t)elements->count;
}

const stil_type *tuple_type(stil_module *m, stil_types elements, const char **why)
{
    draft d = {.module = m, .type = {.kind = STIL_TYPE_TUPLE, .alignment = 1, .has_default = true}};
    add_parts(&d, "tuple<", elements, ">");
    return intern(&d, complete_tuple, &elements, why);
}

/* ---- Functions ---- */

static void complete_func(draft *d, const void *with)
{
    const stil_types *lists = with;
    size_t count = 0;
    const stil_type **parts =
        pool_alloc(&d->module->bytes, (lists[0].count + lists[1].count + 1) * sizeof(void *));
    if (!parts)
        return;
    for (size_t list = 0; list < 2; list++)
        for (size_t i = 0; i < lists[list].count; i++)
            parts[count++] = lists[list].items[i];
    parts[count] = STIL_I32;
    d->type.parts = parts;
    d->type.num_params = (uint32_t)lists[0].count;
    d->type.num_results = (uint32_t)lists[1].count;
}

const stil_type *func_type(stil_module *m, stil_type_kind kind, stil_types params,
                           stil_types results, const char **why)
{
    draft d = {.module = m, .type = {.kind = kind, .size = 8, .alignment = 8, .has_default = true}};
    add_parts(&d, kind == STIL_TYPE_METHOD ? "method(" : "func(", params, ") -> ");
    add_parts(&d, results.count == 1 ? "" : "(", results, results.count == 1 ? "" : ")");
    return intern(&d, complete_func, (const stil_types[]){params, results}, why);
}

/* ---- Vectors ---- */

static void complete_simd(draft *d, const void *with)
{
    (void)with;
    d->type.alignment = lane_size(d->type.lane);
    d->type.size = d->type.alignment * d->type.num_lanes;
    d->module->has_vectors = true;
}

const stil_type *simd_type(stil_module *m, stil_type_kind lane, uint32_t count)
{
    /* Passes ask for the same few again and again, and looking one up by its name takes a lock. */
    const stil_type *_Atomic *recent = &m->recent_vectors[(count * 13 + lane) % NUM_RECENT_VECTORS];
    const stil_type *type = *recent;
    if (type && type->lane == lane && type->num_lanes == count)
        return type;
    draft d = {m, .type = {.kind = STIL_TYPE_SIMD,
                           .has_default = true,
                           .lane = (uint8_t)lane,
                           .num_lanes = (uint16_t)count}};
    char name[40];
    snprintf(name, sizeof name, "%ssimd<%s, %u>",
             find_declared_type(m->il, span_of("simd")) < 0 ? "" : "base.", lane_name(lane), count);
    spell(&d, name);
    type = intern(&d, complete_simd, NULL, &(const char *){NULL});
    *recent = type;
    return type;
}

/* ---- Declared types ---- */

static void complete_declared(draft *d, const void *with)
{
    stil_shape shape = *(const stil_shape *)with;
    stil_type *t = &d->type;
    const stil_clause *rule = stil_find_clause(t->desc->clauses, STIL_CLAUSE_SHAPE);
    const stil_clause *given = stil_find_clause(t->desc->clauses, STIL_CLAUSE_DEFAULT);
    if (rule)
        d->fault = ((stil_shape_rule)rule->function)(&shape);
    else if (shape.num_args)
        d->fault = "it takes no arguments";
    else
        t->id = t->kind;
    if (d->fault)
        return;

    t->size = (uint32_t)t->desc->size;
    t->alignment = (uint32_t)t->desc->alignment;
    t->has_default = !given || given->data;
    t->is_unsettled |= stil_find_clause(t->desc->clauses, STIL_CLAUSE_FORM) != NULL;
    if (shape.element) {
        if (shape.num_elements > MAX_VALUE_SIZE || shape.element->depth >= MAX_TYPE_DEPTH) {
            d->fault = "it has too many elements";
            return;
        }
        set_size(d, (uint64_t)shape.num_elements * shape.element->size);
        t->element = shape.element;
        t->num_elements = (uint32_t)shape.num_elements;
        t->alignment = shape.element->alignment;
        t->has_default &= shape.element->has_default;
        t->holds_pointers = shape.element->holds_pointers;
        if (t->depth <= shape.element->depth)
            t->depth = (uint8_t)(shape.element->depth + 1);
    }
    t->args = (void *)module_copy(d->module, shape.args, shape.num_args * sizeof *shape.args);
    t->num_args = (uint32_t)shape.num_args;
}

const stil_type *declared_type(stil_module *m, size_t index, const stil_type_arg *args,
                               size_t count, const char **why)
{
    const stil_type_desc *desc = m->il->types[index];
    draft d = {.module = m, .type = {.kind = STIL_TYPE_DECLARED + (unsigned)index, .desc = desc}};
    const char *qualifier = type_qualifier(m->il, (int)index);
    if (qualifier) {
        spell(&d, qualifier);
        spell(&d, ".");
    }
    spell(&d, desc->name);
    for (size_t i = 0; i < count && !d.fault; i++) {
        spell(&d, i == 0 ? "<" : ", ");
        char digits[24];
        snprintf(digits, sizeof digits, "%" PRId64, args[i].integer);
        if (args[i].type)
            add_part(&d, 0, args[i].type);
        else
            spell(&d, digits);
    }
    spell(&d, count ? ">" : "");
    return intern(&d, complete_declared,
                  &(stil_shape){.module = m, .args = args, .num_args = count}, why);
}

bool init_types(stil_module *m)
{
    m->num_types = STIL_TYPE_DECLARED + (uint32_t)m->il->num_types;
    if (!grow_table(m, m->num_types + 16))
        return false;
    for (stil_type_kind kind = STIL_TYPE_BOOL; kind <= STIL_TYPE_PTR; kind++)
        m->types[kind] = &scalars[kind];
    const char *why = NULL;
    for (size_t i = 0; i < m->il->num_types; i++)
        if (!stil_find_clause(m->il->types[i]->clauses, STIL_CLAUSE_SHAPE) &&
            !declared_type(m, i, NULL, 0, &why))
            return false;
    return true;
}

/* NOLINTNEXTLINE(misc-no-recursion): types nest at most MAX_TYPE_DEPTH deep */
const stil_type *copy_type(stil_module *m, const stil_type *type)
{
    if (!type->module)
        return type;
    if (is_vector(type))
        return simd_type(m, type->lane, type->num_lanes);
    const size_t count =
        type->desc ? type->num_args : type->num_elements + type->num_params + type->num_results;
    stil_type_arg *args = heap_zeroed(&m->heap, count, sizeof *args);
    const stil_type **parts = heap_zeroed(&m->heap, count, sizeof *parts), *made = NULL;
    for (size_t i = 0; i < count && !heap_exhausted(&m->heap); i++) {
        args[i] = type->desc ? type->args[i] : (stil_type_arg){type->parts[i], 0};
        parts[i] = args[i].type = args[i].type ? copy_type(m, args[i].type) : NULL;
    }
    const char *why;
    if (!heap_exhausted(&m->heap))
        made = type->desc ? declared_type(m, type->kind - STIL_TYPE_DECLARED, args, count, &why)
               : is_func_type(type)
                   ? func_type(m, type->kind, (stil_types){parts, type->num_params},
                               (stil_types){parts + type->num_params, type->num_results}, &why)
                   : tuple_type(m, (stil_types){parts, count}, &why);
    heap_free(&m->heap, args);
    heap_free(&m->heap, parts);
    return made;
}
