/* exceptions.c - exceptions as values, and the one that is pending.
 *
 * That one lies in a data object, whose tag is null while there is none.  A tag is a data object
 * too, which holds the number of words in its payload.
 */
#include "il/types/layout.h"
#include "ops/wasm/running/instance.h"

base_var address_of_tag(const instance *in, base_builder b, const stil_node *tag)
{
    const uint64_t num_words = words_in_payload(tag, SIZE_MAX);
    stil_data **object = &facts_of(in, tag)->object;
    if (!*object)
        *object =
            stil_new_data(in->m, name_for_own(in, tag, "words"), &num_words, WORD, WORD, false);
    return base_op_address_of(b, *object);
}

/* ---- The pending exception ---- */

static base_var address_of_pending(instance *in, base_builder b)
{
    if (!in->pending)
        in->pending = new_own_data(in, NULL, "exception", in->exnref->size);
    return base_op_address_of(b, in->pending);
}

static base_var is_pending(base_builder b, base_var pending)
{
    return is_not_null(b, base_op_load_ptr(b, pending));
}

static void clear_pending(base_builder b, base_var pending)
{
    base_op_store_ptr(b, pending, null_pointer(b));
}

base_var pending_or_null(instance *in, base_builder b)
{
    if (!in->has_exceptions)
        return null_pointer(b);
    const base_var pending = address_of_pending(in, b);
    return base_op_select(b, is_pending(b, pending), pending, null_pointer(b));
}

/* A module may have no room for the payload of another's exception. */
void take_exception(instance *in, base_builder b, base_var theirs)
{
    const base_var own = in->has_exceptions ? address_of_pending(in, b) : null_pointer(b);
    base_if(b, base_op_and_bool(b, is_not_null(b, theirs), base_op_ne_ptr(b, theirs, own)));
    const base_var tag = base_op_load_ptr(b, theirs), num_words = base_op_load_i64(b, tag);
    clear_pending(b, theirs);
    if (in->has_exceptions) {
        trap_when(b, base_op_gt_i64(b, num_words, base_i64(b, in->payload_words)),
                  STIL_TRAP_UNCAUGHT);
        base_op_store_ptr(b, own, tag);
        const base_var to = field_at(b, own, WORD), from = field_at(b, theirs, WORD);
        base_op_copy_memory(b, to, from, base_op_mul_i64(b, num_words, base_i64(b, WORD)));
    } else {
        base_trap(b, STIL_TRAP_UNCAUGHT);
    }
    base_end(b);
}

void return_if_pending(instance *in, base_builder b)
{
    if (!in->has_exceptions)
        return;
    base_if(b, is_pending(b, address_of_pending(in, b)));
    return_zeros(b);
    base_end(b);
}

void trap_if_pending(instance *in, base_builder b)
{
    if (!in->has_exceptions)
        return;
    const base_var pending = address_of_pending(in, b);
    base_if(b, is_pending(b, pending));
    clear_pending(b, pending);
    base_trap(b, STIL_TRAP_UNCAUGHT);
    base_end(b);
}

/* Where the tag is null, the payload means nothing. */
base_var catch_pending(instance *in, base_builder b)
{
    const base_var pending = address_of_pending(in, b), caught = load_value(b, in->exnref, pending);
    clear_pending(b, pending);
    return caught;
}

/* ---- Payloads ---- */

static base_var to_word(base_builder b, base_var value)
{
    switch (stil_type_kind_of(base_type_of(value))) {
    case STIL_TYPE_I32:
        return base_op_u32_to_i64(b, value);
    case STIL_TYPE_F32:
        return base_op_u32_to_i64(b, base_op_f32_to_bits(b, value));
    case STIL_TYPE_F64:
        return base_op_f64_to_bits(b, value);
    case STIL_TYPE_PTR:
        return base_op_ptr_to_i64(b, value);
    default:
        return value;
    }
}

static base_var from_word(base_builder b, const stil_type *type, base_var word)
{
    switch (stil_type_kind_of(type)) {
    case STIL_TYPE_I32:
        return base_op_i64_to_i32(b, word);
    case STIL_TYPE_F32:
        return base_op_bits_to_f32(b, base_op_i64_to_i32(b, word));
    case STIL_TYPE_F64:
        return base_op_bits_to_f64(b, word);
    case STIL_TYPE_PTR:
        return base_op_i64_to_ptr(b, word);
    default:
        return word;
    }
}

static const stil_type *two_words(const instance *in)
{
    return stil_simd_type(in->m, STIL_TYPE_I64, 2);
}

static base_var make_exception(const instance *in, base_builder b, const stil_node *tag)
{
    base_var *words = heap_zeroed(in->heap, in->payload_words + 1, sizeof *words);
    if (!words)
        return (base_var){NULL};
    words[0] = address_of_tag(in, b, tag);
    for (uint32_t i = 0, filled = 1; filled <= in->payload_words; i++) {
        const base_var value = i < in->x->num_inputs ? input(in, i) : base_i64(b, 0);
        const bool is_v128 = stil_type_kind_of(base_type_of(value)) == STIL_TYPE_SIMD;
        const base_var word =
            is_v128 ? base_op_reinterpret(b, two_words(in), value) : to_word(b, value);
        words[filled++] = is_v128 ? base_op_lane(b, 0, word) : word;
        if (is_v128)
            words[filled++] = base_op_lane(b, 1, word);
    }
    const base_var made = base_cons(b, in->exnref, words, in->payload_words + 1);
    heap_free(in->heap, words);
    return made;
}

/* ---- Operators ---- */

static base_var tag_of(base_builder b, base_var exception)
{
    const base_var tag = base_element(b, exception, 0);
    trap_when(b, is_null(b, tag), STIL_TRAP_BAD_ACCESS);
    return tag;
}

/* An expansion must end in a block, so the return stands in a scope. */
static void leave_with(instance *in, base_builder b, base_var exception)
{
    store_value(b, address_of_pending(in, b), exception);
    base_scope(b);
    return_zeros(b);
    base_end(b);
}

static base_var unpack_exception(const instance *in, base_builder b, int opcode)
{
    const stil_attr *attrs = stil_attrs(in->x->assign);
    const base_var tag = tag_of(b, input(in, 0));
    const base_var has_tag = base_op_eq_ptr(b, tag, address_of_tag(in, b, attrs[0].symbol));
    if (opcode == wasm_OP_has_tag)
        return has_tag;
    const stil_type *type = type_in_base(in, stil_type_of(stil_result(in->x->assign, 0)));
    const bool is_v128 = stil_type_kind_of(type) == STIL_TYPE_SIMD;
    const size_t first = words_in_payload(attrs[0].symbol, (size_t)attrs[1].integer) + 1;
    base_var words[2];
    for (size_t i = 0; i <= is_v128; i++)
        words[i] =
            base_op_select(b, has_tag, base_element(b, input(in, 0), first + i), base_i64(b, 0));
    return is_v128 ? base_op_reinterpret(b, type, base_op_from_lanes(b, two_words(in), words, 2))
                   : from_word(b, type, words[0]);
}

void expand_exception_operation(instance *in, int opcode)
{
    const base_builder b = {in->x->builder};
    const stil_attr *attrs = stil_attrs(in->x->assign);
    if (opcode == wasm_OP_throw) {
        leave_with(in, b, make_exception(in, b, attrs[0].symbol));
    } else if (opcode == wasm_OP_throw_ref) {
        tag_of(b, input(in, 0));
        leave_with(in, b, input(in, 0));
    } else {
        stil_yield(in->x, opcode == wasm_OP_new_exception
                              ? make_exception(in, b, attrs[0].symbol).raw
                              : unpack_exception(in, b, opcode).raw);
    }
}
