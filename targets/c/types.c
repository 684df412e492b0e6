/* types.c - types and values in C. */
#include <inttypes.h>
#include <math.h>

#include "il/module/diagnostic.h"
#include "il/syntax/spell_value.h"
#include "il/types/value.h"
#include "targets/c/writer.h"
#include "targets/common/namer.h"

const char *file_name(writer *w, const char *wish)
{
    const char *name = named(&w->b, stil_fresh_name(w->namer ? w->namer : w->b.namer, wish));
    if (!reserve_name(w->b.namer, span_of(name)))
        named(&w->b, NULL);
    return named(&w->b, module_copy(w->b.m, name, strlen(name)));
}

/* NOLINTBEGIN(misc-no-recursion): types nest at most MAX_TYPE_DEPTH deep */

/* ---- Types ---- */

void say_declarator(writer *w, buffer *out, const stil_type *type, const char *name)
{
    const char *spelled = c_type(w, type);
    say(out, "%s%s%s", spelled, !*name || strchr(spelled, '\0')[-1] == '*' ? "" : " ", name);
}

static void define_func_type(writer *w, buffer *out, const stil_type *type, const char *name)
{
    size_t count = num_c_params(type);
    if (returned_type(type))
        say_declarator(w, out, returned_type(type), "(");
    else
        say_text(out, "void (");
    say(out, "*%s)(%s", name, count ? "" : "void");
    for (size_t i = 0; i < count; i++) {
        say_text(out, i ? ", " : "");
        say_declarator(w, out, type->parts[i], i < type->num_params ? "" : "*");
    }
    say_text(out, ")");
}

static void define_struct(writer *w, buffer *out, const stil_type *type, const char *name)
{
    char member[32];
    if (is_vector(type)) {
        say(out, "struct { %s at[%" PRIu32 "]; } %s", c_lane_type(type->lane), type->num_lanes,
            name);
        return;
    }
    say_text(out, type->num_elements ? "struct { " : "struct { char unused; ");
    for (size_t i = 0; i < (type->element && type->num_elements ? 1 : type->num_elements); i++) {
        snprintf(member, sizeof member, type->element ? "at[%zu]; " : "e%zu; ",
                 type->element ? type->num_elements : i);
        say_declarator(w, out, stil_type_element(type, i), member);
    }
    say(out, "} %s", name);
}

/* Headers share a typedef by its name, so two types must not come to the same one when their
 * punctuation is dropped.  Where words alone cannot tell, the name ends in a hash. */
static const char *typedef_name(writer *w, const stil_type *type)
{
    enum { LONGEST = 120 };
    const char *name = type->name, *arrow = strstr(name, "->");
    bool is_plain = strlen(name) <= LONGEST;
    for (size_t i = 0; i < type->num_elements; i++)
        is_plain &= !stil_type_element(type, i)->module;
    for (size_t i = 0; is_func_type(type) && i < type->num_params + type->num_results; i++)
        is_plain &= !type->parts[i]->module;
    char wish[LONGEST + 32];
    if (!is_plain)
        snprintf(wish, sizeof wish, "%.40s %08" PRIx32, name,
                 (uint32_t)hash_bytes(0, name, strlen(name)));
    else if (arrow && type->num_results)
        snprintf(wish, sizeof wish, "%.*sto%s", (int)(arrow - name), name, arrow + 2);
    else
        snprintf(wish, sizeof wish, "%s", name);
    return file_name(w, wish);
}

const char *c_type(writer *w, const stil_type *type)
{
    static const char *const scalars[] = {"",      "bool",   "int32_t", "int64_t",
                                          "float", "double", "void *"};
    if (type->kind < COUNT_OF(scalars))
        return scalars[type->kind];
    if (type->id >= w->type_names.count &&
        !vec_resize(w->b.heap, &w->type_names, (size_t)type->id + 1))
        return "void";
    if (w->type_names.at[type->id])
        return w->type_names.at[type->id];
    if (type->desc && !type->element) {
        bool is_given = type->desc->c_type && *type->desc->c_type;
        if (!is_given)
            report(blame_module(w->b.m), "the type %s has no C type", type->name);
        want_words(w, type->desc->c_type);
        return w->type_names.at[type->id] = is_given ? type->desc->c_type : "void";
    }
    const char *name = typedef_name(w, type);
    buffer out = {w->b.heap, {0}};
    (is_func_type(type) ? define_func_type : define_struct)(w, &out, type, name);
    if (w->is_header)
        say(&w->typedefs, "#ifndef STIL_HAS_%s\n#define STIL_HAS_%s\n", name, name);
    say(&w->typedefs, "typedef %s;\n%s", text_of(&out), w->is_header ? "#endif\n" : "");
    vec_free(out.heap, &out.text);
    return w->type_names.at[type->id] = *name ? name : "void";
}

/* ---- Values ---- */

void say_string(buffer *out, const void *bytes, size_t size)
{
    const unsigned char *text = bytes;
    say_text(out, "\"");
    for (size_t i = 0; i < size; i++) {
        /* Two question marks could begin a trigraph. */
        if (text[i] == '"' || text[i] == '\\' || text[i] == '\n' ||
            (text[i] == '?' && i && text[i - 1] == '?'))
            say(out, "\\%c", text[i] == '\n' ? 'n' : text[i]);
        else
            say(out, text[i] >= ' ' && text[i] < 0x7f ? "%c" : "\\%03o", text[i]);
    }
    say_text(out, "\"");
}

void say_bytes(buffer *out, const void *bytes, size_t size)
{
    enum { ON_A_LINE = 16 };
    const unsigned char *at = bytes;
    while (size > 0 && (!at || !at[size - 1]))
        size = at ? size - 1 : 0;
    say_text(out, size ? "{" : "{0");
    for (size_t i = 0; i < size; i++)
        say(out, "%s%s%u", i ? "," : "",
            size > ON_A_LINE && i % ON_A_LINE == 0 ? "\n    "
            : i                                    ? " "
                                                   : "",
            at[i]);
    say_text(out, "}");
}

bool is_spellable(const stil_type *type, const void *bytes)
{
    stil_value value = value_at(type, bytes);
    if (type->kind == STIL_TYPE_F32 || type->kind == STIL_TYPE_F64)
        return type->kind == STIL_TYPE_F32
                   ? !isnan(value.f32) || value.i32 == 0x7fc00000
                   : !isnan(value.f64) || value.i64 == INT64_C(0x7ff8) << 48;
    for (size_t i = 0; is_vector(type) && i < type->num_lanes; i++)
        if (!is_spellable(scalar_of(type), &(uint64_t){scalar_bits(type, bytes, i)}))
            return false;
    for (size_t i = 0; i < type->num_elements; i++)
        if (!is_spellable(stil_type_element(type, i),
                          (const char *)bytes + stil_type_element_offset(type, i)))
            return false;
    return !type->desc || type->element;
}

static void say_real(buffer *out, const stil_type *type, const void *bytes)
{
    double x = type == STIL_F32 ? value_at(type, bytes).f32 : value_at(type, bytes).f64;
    if (isfinite(x))
        spell_value(sink_to(out), type, bytes);
    else
        say(out, "%s%s%s", x < 0 ? "-" : "", type == STIL_F32 ? "" : "(double)",
            isnan(x) ? "NAN" : "INFINITY");
    say_text(out, isfinite(x) && type == STIL_F32 ? "f" : "");
}

void say_initializer(writer *w, buffer *out, const stil_type *type, const void *bytes)
{
    stil_value value = value_at(type, bytes);
    if (type->kind == STIL_TYPE_F32 || type->kind == STIL_TYPE_F64) {
        say_real(out, type, bytes);
    } else if (type->kind == STIL_TYPE_I32 && value.i32 == INT32_MIN) {
        say_text(out, "INT32_MIN");
    } else if (type->kind == STIL_TYPE_I64 && value.i64 == INT64_MIN) {
        say_text(out, "INT64_MIN");
    } else if (type->kind <= STIL_TYPE_I64) {
        spell_value(sink_to(out), type, bytes);
    } else if (!is_boxed(type)) {
        say(out, value.address ? "(%s)(uintptr_t)%#" PRIx64 : "(%s)%" PRIu64, c_type(w, type),
            value.address);
    } else if (is_vector(type)) {
        for (size_t i = 0; i < type->num_lanes; i++) {
            say_text(out, i ? ", " : "{{");
            say_initializer(w, out, scalar_of(type), &(uint64_t){scalar_bits(type, bytes, i)});
        }
        say_text(out, "}}");
    } else {
        say_text(out, !type->num_elements ? "{0" : type->element ? "{{" : "{");
        for (size_t i = 0; i < type->num_elements; i++) {
            say_text(out, i ? ", " : "");
            say_initializer(w, out, stil_type_element(type, i),
                            (const char *)bytes + stil_type_element_offset(type, i));
        }
        say_text(out, type->num_elements && type->element ? "}}" : "}");
    }
}

/* NOLINTEND(misc-no-recursion) */

void say_union(writer *w, buffer *out, const stil_type *type, const char *name)
{
    say(out, "union { unsigned char bytes[%" PRIu64 "]; ", c_layout_of(&w->b.layouts, type).size);
    say_declarator(w, out, type, "value");
    say(out, "; } %s", name);
}

void say_union_bytes(writer *w, buffer *out, const stil_type *type, const void *bytes)
{
    size_t size = c_layout_of(&w->b.layouts, type).size;
    char *laid_out = heap_zeroed(w->b.heap, size, 1);
    if (laid_out)
        copy_as_c(&w->b.layouts, type, bytes, laid_out);
    say_text(out, "{");
    say_bytes(out, laid_out, size);
    say_text(out, "}");
    heap_free(w->b.heap, laid_out);
}

static const char *constant_for(writer *w, const stil_type *type, const void *bytes)
{
    say(&w->scratch, "%u:", type->id);
    say_span(&w->scratch, bytes, type->size);
    size_t length = w->scratch.text.count;
    map_entry *entry =
        map_insert(w->b.heap, &w->constant_names,
                   (span){take_text(&w->scratch), heap_exhausted(w->b.heap) ? 0 : length});
    if (entry && !entry->pointer) {
        entry->pointer = (void *)file_name(w, "constant");
        say_text(&w->constants, "static const ");
        say_union(w, &w->constants, type, entry->pointer);
        say_text(&w->constants, " = ");
        say_union_bytes(w, &w->constants, type, bytes);
        say_text(&w->constants, ";\n");
    }
    return entry ? entry->pointer : "";
}

void say_literal(writer *w, buffer *out, const stil_type *type, const void *bytes, binding least)
{
    if (!is_spellable(type, bytes)) {
        say(out, "%s.value", constant_for(w, type, bytes));
        return;
    }
    say_text(out, least == BINDS_TIGHTLY ? "(" : "");
    if (is_boxed(type))
        say(out, "(%s)", c_type(w, type));
    say_initializer(w, out, type, bytes);
    say_text(out, least == BINDS_TIGHTLY ? ")" : "");
}
