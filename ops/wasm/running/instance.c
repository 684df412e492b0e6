/* instance.c - studies the module that is to be lowered, and makes the symbols that it gains. */
#include "ops/wasm/running/instance.h"

#include "il/module/diagnostic.h"
#include "il/module/symbol.h"
#include "il/types/layout.h"

/* ---- The source ---- */

bool expect_item(const instance *in, const stil_node *s, const char *kind)
{
    return is_item(s, kind) ||
           report(blame_module(in->m), "in the IL wasm, @%s must be an item of the kind %s here",
                  stil_name(s), kind);
}

uint32_t words_in_payload(const stil_node *tag, size_t end)
{
    const stil_types payload = stil_type_params(tag_signature(tag));
    uint32_t count = 0;
    for (size_t i = 0; i < payload.count && i < end; i++)
        count += payload.items[i]->kind == STIL_TYPE_SIMD ? 2 : 1;
    return count;
}

const stil_type *exnref_in_base(stil_expansion *x)
{
    instance *in = x->state;
    if (in->exnref)
        return in->exnref;
    in->payload_words = 1;
    EACH_SYMBOL (s, x->source) {
        const uint32_t count = words_in_payload(s, SIZE_MAX);
        in->payload_words = count > in->payload_words ? count : in->payload_words;
    }
    const stil_type **parts = heap_zeroed(&x->module->heap, in->payload_words + 1, sizeof *parts);
    for (uint32_t i = 0; parts && i <= in->payload_words; i++)
        parts[i] = i ? STIL_I64 : STIL_PTR;
    in->exnref = parts ? stil_tuple_type(x->module, parts, in->payload_words + 1) : NULL;
    heap_free(&x->module->heap, parts);
    return in->exnref;
}

/* NOLINTNEXTLINE(misc-no-recursion): types nest at most MAX_TYPE_DEPTH deep */
static bool has_reference(const stil_type *type)
{
    bool has = is_reference(type);
    for (uint32_t i = 0; is_func_type(type) && i < type->num_params + type->num_results; i++)
        has |= has_reference(type->parts[i]);
    return has;
}

static void note_border(instance *in, const symbol *s)
{
    const stil_type *type = s->kind == NODE_ITEM ? tag_signature(s) : s->type;
    in->shares_references |= is_item(s, "table") || (type && has_reference(type));
}

static void study_body(instance *in, const stil_func *f)
{
    for (ref r = next_in_memory(f, 0); r; r = next_in_memory(f, r)) {
        const node *a = node_at(f, r);
        if (a->kind != NODE_OP || a->op < wasm_OP_tail_call || a->erased)
            continue;
        if (a->op < wasm_OP_throw)
            in->has_tail_calls = facts_of(in, f)->makes_tail_calls = true;
        else
            in->has_exceptions = true;
    }
}

static void study_tag(instance *in, const symbol *tag)
{
    const stil_types payload = stil_type_params(tag_signature(tag));
    in->has_exceptions = true;
    for (size_t i = 0; i < payload.count; i++)
        if (payload.items[i]->kind == wasm_TYPE_exnref)
            report(blame_module(in->m),
                   "the payload of @%s has an exnref, and stil runs no such module",
                   tag->notes.name);
}

static void study_item(instance *in, const symbol *s)
{
    const stil_attr *attrs = attrs_of_item(s);
    if (is_item(s, "imports")) {
        facts_of(in, attrs[LINK_WHAT].symbol)->import = s;
        note_border(in, attrs[LINK_WHAT].symbol);
    } else if (is_item(s, "exports")) {
        facts_of(in, attrs[LINK_WHAT].symbol)->is_exported = true;
        note_border(in, attrs[LINK_WHAT].symbol);
    } else if (is_item(s, "initial")) {
        facts_of(in, attrs[INITIAL_VARIABLE].symbol)->has_initial = true;
    } else if (is_item(s, "tag")) {
        study_tag(in, s);
    } else if (is_item(s, "memory") && !in->memory) {
        in->memory = s;
    }
}

bool study_source(instance *in)
{
    stil_expansion *x = in->x;
    in->m = x->module;
    in->heap = &in->m->heap;
    if (in->m->pointer_bits != 64)
        return report(blame_module(in->m), "WebAssembly runs only with pointers of 64 bits") !=
               NULL;
    if (!(in->facts = heap_zeroed(in->heap, x->source->num_symbols, sizeof *in->facts)) ||
        !vec_resize(in->heap, &in->signatures, 1) || !exnref_in_base(x))
        return false;
    EACH_SYMBOL (s, x->source) {
        if (s->kind == NODE_ITEM)
            study_item(in, s);
        if (s->kind == NODE_FUNC)
            study_body(in, (const stil_func *)s);
        if (s->linkage != STIL_INTERNAL)
            note_border(in, s);
    }
    return true;
}

/* ---- Types and symbols of the target ---- */

const stil_type *type_in_base(const instance *in, const stil_type *type)
{
    const stil_types parts = stil_type_parts(in->x, type);
    return parts.count == 1
               ? parts.items[0]
               : report(blame_module(in->m), "%s is no type of WebAssembly", stil_type_name(type));
}

const stil_type *signature_in_base(const instance *in, const stil_type *type)
{
    const size_t count = type ? (size_t)type->num_params + type->num_results : 0;
    const stil_type **parts = type ? heap_zeroed(in->heap, count, sizeof *parts) : NULL;
    for (size_t i = 0; parts && i < count; i++)
        parts[i] = type_in_base(in, type->parts[i]);
    const stil_type *made = parts ? stil_func_type(in->m, parts, type->num_params,
                                                   parts + type->num_params, type->num_results)
                                  : NULL;
    heap_free(in->heap, parts);
    return made;
}

const char *name_for_own(const instance *in, const symbol *owner, const char *what)
{
    return unused_symbol_name(in->m, owner ? owner->notes.name : "instance", what);
}

stil_data *new_own_data(const instance *in, const symbol *owner, const char *what, size_t size)
{
    return stil_new_data(in->m, name_for_own(in, owner, what), NULL, size, WORD, false);
}

stil_global *own_global(const instance *in, stil_global **known, const char *what,
                        const stil_type *type)
{
    return *known ? *known
                  : (*known = stil_new_global(in->m, name_for_own(in, NULL, what), type, NULL));
}

base_builder begin_own_func(const instance *in, stil_func **made, const symbol *owner,
                            const char *what, const stil_type *type)
{
    *made = stil_new_func(in->m, name_for_own(in, owner, what), type);
    return (base_builder){stil_build(*made, 0)};
}

/* ---- Values ---- */

/* NOLINTNEXTLINE(misc-no-recursion): the only tuple is an exnref, which holds none */
base_var load_value(base_builder b, const stil_type *type, base_var address)
{
    switch (stil_type_kind_of(type)) {
    case STIL_TYPE_BOOL:
        return base_op_load_bool(b, address);
    case STIL_TYPE_I32:
        return base_op_load_i32(b, address);
    case STIL_TYPE_I64:
        return base_op_load_i64(b, address);
    case STIL_TYPE_F32:
        return base_op_load_f32(b, address);
    case STIL_TYPE_F64:
        return base_op_load_f64(b, address);
    case STIL_TYPE_SIMD:
        return base_op_load_lanes(b, type, address);
    case STIL_TYPE_TUPLE:
        break;
    default:
        return base_op_load_ptr(b, address);
    }
    heap *h = &((stil_module *)type->module)->heap;
    stil_var **words = heap_zeroed(h, type->num_elements, sizeof *words);
    for (uint32_t i = 0; words && i < type->num_elements; i++)
        words[i] = load_value(b, type->parts[i], field_at(b, address, (uint64_t)WORD * i)).raw;
    stil_var *whole = words ? stil_cons(b.raw, type, words, type->num_elements) : NULL;
    heap_free(h, words);
    return (base_var){whole};
}

/* NOLINTNEXTLINE(misc-no-recursion): likewise */
void store_value(base_builder b, base_var address, base_var value)
{
    const stil_type *type = base_type_of(value);
    switch (stil_type_kind_of(type)) {
    case STIL_TYPE_BOOL:
        base_op_store_bool(b, address, value);
        break;
    case STIL_TYPE_I32:
        base_op_store_i32(b, address, value);
        break;
    case STIL_TYPE_I64:
        base_op_store_i64(b, address, value);
        break;
    case STIL_TYPE_F32:
        base_op_store_f32(b, address, value);
        break;
    case STIL_TYPE_F64:
        base_op_store_f64(b, address, value);
        break;
    case STIL_TYPE_SIMD:
        base_op_store_lanes(b, address, value);
        break;
    case STIL_TYPE_TUPLE:
        for (uint32_t i = 0; i < type->num_elements; i++)
            store_value(b, field_at(b, address, (uint64_t)WORD * i), base_element(b, value, i));
        break;
    default:
        base_op_store_ptr(b, address, value);
    }
}

void return_zeros(base_builder b)
{
    stil_func *f = stil_builder_func(b.raw);
    const stil_types types = stil_type_results(stil_type_of(f));
    stil_var **zeros = f ? heap_zeroed(heap_of(f), types.count, sizeof *zeros) : NULL;
    if (!zeros)
        return;
    for (size_t i = 0; i < types.count; i++)
        zeros[i] = stil_default_value(f, types.items[i]);
    stil_return_values(b.raw, zeros, types.count);
    heap_free(heap_of(f), zeros);
}
