/* values.c - types, constants and names in LLVM IR. */
#include <inttypes.h>
#include <math.h>

#include "il/literal.h"
#include "il/notes.h"
#include "il/syntax/keywords.h"
#include "il/syntax/spell_value.h"
#include "il/types/value.h"
#include "targets/llvm/writer.h"

/* Each instruction repeats its types, so a tuple with a longer text than this gets a name. */
enum { LONGEST_SPELLED_TYPE = 100 };

/* A user's C type is its bytes, after this, which takes no room but aligns them. */
static const char *aligner_of(const stil_type *type)
{
    static const char *const by_alignment[] = {
        [1] = "[0 x i8]", [2] = "[0 x i16]", [4] = "[0 x i32]", [8] = "[0 x i64]"};
    return type->alignment <= 8 ? by_alignment[type->alignment] : "[0 x <2 x i64>]";
}

const char *llvm_lane_type(stil_type_kind lane)
{
    return lane == STIL_TYPE_F32   ? "float"
           : lane == STIL_TYPE_F64 ? "double"
                                   : lane_name(integer_lane(lane_size(lane)));
}

void say_intrinsic_type(buffer *out, const stil_type *type)
{
    if (is_vector(type))
        say(out, "v%" PRIu32, type->num_lanes);
    say_text(out, is_vector(type) ? lane_name(type->lane) : type->name);
}

/* NOLINTBEGIN(misc-no-recursion): types nest at most MAX_TYPE_DEPTH deep */

/* Where the text of a boxed type is kept, or NULL. */
static const char **text_for(llvm_writer *w, const stil_type *type, bool is_in_memory)
{
    const size_t index = 2 * (size_t)type->id + is_in_memory;
    return index < w->type_names.count || vec_resize(w->b.heap, &w->type_names, index + 1)
               ? &w->type_names.at[index]
               : NULL;
}

static const char *lanes_type(llvm_writer *w, const stil_type *type, bool is_in_memory)
{
    const char **text = text_for(w, type, is_in_memory);
    if (text && !*text) {
        buffer out = {w->b.heap, {0}};
        say(&out, is_in_memory ? "[%u x %s]" : "<%u x %s>", type->num_lanes,
            llvm_lane_type(type->lane));
        *text = text_of(&out);
    }
    return text ? *text : "";
}

const char *llvm_type(llvm_writer *w, const stil_type *type)
{
    static const char *const scalars[] = {"", "i1", "i32", "i64", "float", "double"};
    if (!is_boxed(type))
        return type->kind < STIL_TYPE_PTR ? scalars[type->kind] : "i8*";
    if (is_vector(type))
        return lanes_type(w, type, false);
    const char **known = text_for(w, type, false);
    if (!known || *known)
        return known ? *known : "";

    buffer out = {w->b.heap, {0}};
    if (type->desc && !type->element)
        say(&out, "{ %s, [%u x i8] }", aligner_of(type), type->size);
    else if (!type->num_elements)
        say_text(&out, "{ i8 }"); /* as in C, which has no empty struct */
    else if (type->element)
        say(&out, "[%u x %s]", type->num_elements, memory_type(w, type->element));
    for (size_t i = 0; !type->desc && i < type->num_elements; i++)
        say(&out, "%s%s%s", i ? ", " : "{ ", memory_type(w, type->parts[i]),
            i + 1 == type->num_elements ? " }" : "");
    if (out.text.count > LONGEST_SPELLED_TYPE && type->kind == STIL_TYPE_TUPLE) {
        say(&w->types, "%%tuple.%" PRIu32 " = type ", type->id);
        say_buffer(&w->types, &out);
        say_text(&w->types, "\n");
        say(&out, "%%tuple.%" PRIu32, type->id);
    }
    return *text_for(w, type, false) = text_of(&out);
}

const char *memory_type(llvm_writer *w, const stil_type *type)
{
    return type == STIL_BOOL ? "i8"
           : is_vector(type) ? lanes_type(w, type, true)
                             : llvm_type(w, type);
}

void say_symbol_type(llvm_writer *w, buffer *out, const symbol *s)
{
    const stil_data *data = (const stil_data *)s;
    if (s->kind == NODE_FUNC)
        say_func_type(w, out, s->type, 0);
    else if (s->kind == NODE_DATA) /* an empty one must still have an address of its own */
        say(out, "[%zu x i8]", data->size ? data->size : 1);
    else
        say_text(out, memory_type(w, s->type));
}

void say_llvm_string(buffer *out, const void *bytes, size_t size)
{
    say_text(out, "\"");
    for (const unsigned char *at = bytes; size > 0; size--, at++) {
        if (*at >= ' ' && *at < 0x7f && *at != '"' && *at != '\\')
            say_span(out, (const char *)at, 1);
        else
            say(out, "\\%02X", *at);
    }
    say_text(out, "\"");
}

/* A float is written as the double that it equals, which a signalling NaN has none of. */
static void say_real(buffer *out, const stil_type *type, stil_value value)
{
    char text[40];
    if (type == STIL_F32 && isnan(value.f32)) {
        say(out, "bitcast (i32 %" PRId32 " to float)", value.i32);
        return;
    }
    if (type == STIL_F32)
        value = (stil_value){.f64 = value.f32};
    stil_format_value(text, sizeof text, STIL_F64, value);
    if (strchr(text, '.'))
        say_text(out, text);
    else
        say(out, "0x%016" PRIX64, value.address);
}

static void say_lanes(llvm_writer *w, buffer *out, const stil_type *type, const void *bytes,
                      const char *brackets)
{
    for (size_t i = 0; i < type->num_lanes; i++) {
        say(out, "%.*s%s ", i ? 2 : 1, i ? ", " : brackets, llvm_lane_type(type->lane));
        say_constant(w, out, scalar_of(type), &(uint64_t){scalar_bits(type, bytes, i)});
    }
    say_text(out, brackets + 1);
}

void say_constant(llvm_writer *w, buffer *out, const stil_type *type, const void *bytes)
{
    stil_value value = value_at(type, bytes);
    if (type == STIL_BOOL) {
        say(out, "%d", *(const bool *)bytes);
    } else if (type->kind <= STIL_TYPE_I64) {
        spell_value(sink_to(out), type, bytes);
    } else if (type->kind <= STIL_TYPE_F64) {
        say_real(out, type, value);
    } else if (!is_boxed(type)) {
        say(out, value.i64 ? "inttoptr (i64 %" PRId64 " to i8*)" : "null", value.i64);
    } else if (type->desc && !type->element) {
        say(out, "{ %s zeroinitializer, [%u x i8] c", aligner_of(type), type->size);
        say_llvm_string(out, bytes, type->size);
        say_text(out, " }");
    } else if (is_vector(type)) {
        say_lanes(w, out, type, bytes, "[]");
    } else if (!type->num_elements) {
        say_text(out, "zeroinitializer");
    } else {
        say_text(out, type->element ? "[" : "{");
        for (size_t i = 0; i < type->num_elements; i++) {
            say(out, "%s%s ", i ? ", " : "", memory_type(w, stil_type_element(type, i)));
            say_constant(w, out, stil_type_element(type, i),
                         (const char *)bytes + stil_type_element_offset(type, i));
        }
        say_text(out, type->element ? "]" : "}");
    }
}

/* NOLINTEND(misc-no-recursion) */

void say_address(llvm_writer *w, buffer *out, const symbol *s)
{
    say_text(out, "bitcast ");
    say_symbol_type(w, out, s);
    say(out, "* %s to i8*", w->b.names[s->id]);
}

const char *local_name(llvm_writer *w, const node *n)
{
    const char **name = &w->names[ref_of(n)];
    if (!*name)
        *name = named(&w->b, stil_fresh_name(w->namer, name_of(n) || n->kind != NODE_BLOCK
                                                           ? name_of(n)
                                                           : block_role(w->f, n)));
    return *name;
}

void say_operand(llvm_writer *w, buffer *out, const node *var)
{
    const stil_type *type = type_of(w->f, var);
    if (var->kind == NODE_LITERAL && is_vector(type))
        say_lanes(w, out, type, literal_bytes(type, var), "<>");
    else if (var->kind == NODE_LITERAL)
        say_constant(w, out, type, literal_bytes(type, var));
    else
        say(out, "%%%s", local_name(w, var));
}

const char *typed_text(llvm_writer *w, const node *var)
{
    w->scratch.text.count = 0;
    say(&w->scratch, "%s ", llvm_type(w, type_of(w->f, var)));
    say_operand(w, &w->scratch, var);
    return text_of(&w->scratch);
}

void say_typed(llvm_writer *w, const node *var)
{
    say_text(&w->line, typed_text(w, var));
}
