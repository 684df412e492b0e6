/* aggregates.c - tuples, arrays and C types, each of which is a row of values: one for each scalar.
 * A vector that fits a register counts as a scalar.  Those of any other, and of a C type, are words
 * of its bytes. */
#include "il/literal.h"
#include "il/module/diagnostic.h"
#include "passes/meanings/c_types.h"
#include "targets/native/select.h"

/* ---- Shapes ---- */

/* Its elements have lower ids, and so have been studied. */
static bool study_tuple(machine_job *job, heap *h, const stil_type *type, type_shape *shape)
{
    uint32_t *numbers = heap_zeroed(h, 2 * (size_t)type->num_elements, sizeof *numbers);
    if (!numbers)
        return false;
    uint64_t offset = 0, count = 0;
    for (uint32_t i = 0; i < type->num_elements; i++) {
        const c_layout member = c_layout_of(&job->layouts, type->parts[i]);
        offset = round_up(offset, member.alignment);
        numbers[i] = (uint32_t)count;
        numbers[type->num_elements + i] = (uint32_t)offset;
        offset += member.size;
        count += job->shapes[type->parts[i]->id].num_scalars;
    }
    *shape = (type_shape){(uint32_t)count, numbers, numbers + type->num_elements};
    return true;
}

bool study_types(machine_job *job, heap *h)
{
    stil_module *m = job->m;
    job->layouts = (layouts){m, h, .convention = job->processor->convention};
    job->shapes = heap_zeroed(h, m->num_types, sizeof *job->shapes);
    for (uint32_t id = 0; job->shapes && id < m->num_types; id++) {
        const stil_type *type = type_by_id(m, id);
        type_shape *shape = &job->shapes[id];
        if (type && is_boxed(type))
            c_layout_of(&job->layouts, type);
        if (!type || !is_boxed(type) || fits_register(type, job->vectors.bytes)) {
            shape->num_scalars = 1;
            continue;
        }
        if (type->element)
            shape->num_scalars = type->num_elements * job->shapes[type->element->id].num_scalars;
        else if (type->kind != STIL_TYPE_TUPLE)
            shape->num_scalars = num_words(type->size);
        else if (!study_tuple(job, h, type, shape))
            return false;
    }
    return !heap_exhausted(h);
}

static uint32_t first_scalar_of(const machine_job *job, const stil_type *whole, uint32_t element)
{
    return whole->element ? element * job->shapes[whole->element->id].num_scalars
                          : job->shapes[whole->id].first_scalars[element];
}

/* The last element that begins at or before a scalar, since those before it may be empty. */
static uint32_t element_with(const machine_job *job, const stil_type *whole, uint32_t scalar)
{
    uint32_t low = 0, high = whole->num_elements;
    while (high - low > 1) {
        const uint32_t middle = low + (high - low) / 2;
        *(first_scalar_of(job, whole, middle) <= scalar ? &low : &high) = middle;
    }
    return low;
}

scalar_place scalar_place_at(const machine_job *job, const stil_type *type, uint32_t index)
{
    scalar_place place = {0};
    while (type->num_elements) {
        const uint32_t element = element_with(job, type, index);
        index -= first_scalar_of(job, type, element);
        place.value_offset += (uint32_t)stil_type_element_offset(type, element);
        if (type->element)
            place.offset += element * (is_boxed(type->element)
                                           ? (uint32_t)job->layouts.by_id.at[type->element->id].size
                                           : type->element->size);
        else
            place.offset += job->shapes[type->id].offsets[element];
        type = stil_type_element(type, element);
    }
    const bool is_one_vector = fits_register(type, job->vectors.bytes);
    if (!is_boxed(type) || is_one_vector)
        return (scalar_place){is_one_vector ? FLOATING : (uint8_t)class_of_type(type->id),
                              (uint8_t)type->size, is_one_vector, place.offset, place.value_offset};
    const c_scalar word = scalar_at(&(c_type){C_UNION, .size = type->size}, index);
    return (scalar_place){GENERAL, (uint8_t)word.type->size, false, place.offset + word.offset,
                          place.value_offset + word.offset};
}

uint32_t num_scalars_of(const selector *s, const stil_type *type)
{
    const uint32_t count = s->mf->job->shapes[type->id].num_scalars;
    if (count <= MOST_SCALARS_IN_A_VALUE)
        return count;
    if (is_func_ok(s->f))
        report(blame_inner(s->origin),
               "native code takes at most %d scalars in one value, and this has %u",
               MOST_SCALARS_IN_A_VALUE, count);
    return 0;
}

/* ---- Rows of values ---- */

static vreg constant_in(selector *s, scalar_place place, const void *bytes)
{
    if (place.is_vector)
        return vector_constant(s, (const char *)bytes + place.value_offset, place.size);
    uint64_t bits = 0;
    memcpy(&bits, (const char *)bytes + place.value_offset, place.size);
    return new_constant(s, place.class, bits);
}

vreg use_scalar(selector *s, const node *var, uint32_t index)
{
    const stil_type *type = type_of(s->f, var);
    if (!is_boxed(type))
        return use(s, var);
    const machine_job *job = s->mf->job;
    /* The same bytes need no register of their own. */
    if (is_op(var, STOCK_reinterpret) && !is_op(operand(s->f, var, 0), STOCK_reinterpret))
        type = type_of(s->f, var = var_in(s->f, operands_of(var)));
    vreg *first = &s->mf->values_by_ref.at[ref_of(var)];
    if (var->kind == NODE_LITERAL && !(*first && is_vector(type))) {
        const scalar_place place = scalar_place_at(job, type, index);
        const vreg constant = constant_in(s, place, literal_bytes(type, var));
        return place.is_vector && is_vector(type) ? *first = constant : constant;
    }
    if (!*first) {
        const uint32_t count = num_scalars_of(s, type);
        if (!count || !vec_reserve(s->mf->heap, &s->mf->values, s->mf->values.count + count))
            return 0;
        *first = s->mf->values.count;
        for (uint32_t i = 0; i < count; i++) {
            const scalar_place place = scalar_place_at(job, type, i);
            (place.is_vector ? new_vector : new_value)(s,
                                                       place.is_vector ? place.size : place.class);
        }
    }
    value_numbered(s->mf, *first + index)->is_used = true;
    return *first + index;
}

vreg wanted_scalar(const selector *s, const node *var, uint32_t index)
{
    const vreg first = s->mf->values_by_ref.at[ref_of(var)];
    if (!first || !is_boxed(type_of(s->f, var)))
        return first;
    return value_numbered(s->mf, first + index)->is_used ? first + index : 0;
}

/* ---- Memory ---- */

void load_var(selector *s, const node *var, vreg base, int32_t displacement)
{
    const stil_type *type = type_of(s->f, var);
    const uint32_t count = s->mf->values_by_ref.at[ref_of(var)] ? num_scalars_of(s, type) : 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!wanted_scalar(s, var, i))
            continue;
        const scalar_place place = scalar_place_at(s->mf->job, type, i);
        with_memory(s, emit(s, M_LOAD, place.size, wanted_scalar(s, var, i), 0), base,
                    displacement + (int32_t)place.offset);
    }
}

void store_var(selector *s, const node *var, vreg base, int32_t displacement)
{
    const stil_type *type = type_of(s->f, var);
    for (uint32_t i = 0, count = num_scalars_of(s, type); i < count; i++) {
        const scalar_place place = scalar_place_at(s->mf->job, type, i);
        const vreg value = use_scalar(s, var, i);
        with_memory(s, emit(s, M_STORE, place.size, 0, value), base,
                    displacement + (int32_t)place.offset);
    }
}

void store_bytes(selector *s, const stil_type *type, const void *bytes, vreg base)
{
    for (uint32_t i = 0, count = num_scalars_of(s, type); i < count; i++) {
        const scalar_place place = scalar_place_at(s->mf->job, type, i);
        const vreg value = constant_in(s, place, bytes);
        with_memory(s, emit(s, M_STORE, place.size, 0, value), base, (int32_t)place.offset);
    }
}

/* ---- Rearranging ---- */

static void copy_scalars(selector *s, const node *to, uint32_t first_to, const node *from,
                         uint32_t first_from, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        const vreg wanted = wanted_scalar(s, to, first_to + i);
        const vreg value = wanted ? use_scalar(s, from, first_from + i) : 0;
        if (wanted)
            with_value(emit(s, M_COPY, 8, wanted, 0), value);
    }
}

static void select_scalars(selector *s, const node *a, uint32_t count)
{
    const uint8_t holds = select_test(s, operand(s->f, a, 0));
    for (uint32_t i = 0; i < count; i++) {
        if (!wanted_scalar(s, a, i))
            continue;
        const vreg then = use_scalar(s, operand(s->f, a, 1), i),
                   otherwise = use_scalar(s, operand(s->f, a, 2), i);
        with_value(emit(s, M_SELECT, 8, wanted_scalar(s, a, i), otherwise), then)->variant = holds;
    }
}

void select_rearrangement(selector *s, const node *a)
{
    const machine_job *job = s->mf->job;
    const stil_type *type = type_of(s->f, a);
    const uint32_t count = num_scalars_of(s, type);
    if (a->kind == NODE_OP) {
        select_scalars(s, a, count);
    } else if (a->kind == NODE_CONS) {
        for (uint32_t i = 0; count && i < num_operands(a); i++)
            copy_scalars(s, a, first_scalar_of(job, type, i), operand(s->f, a, i), 0,
                         num_scalars_of(s, stil_type_element(type, i)));
    } else {
        const node *from = operand(s->f, a, 0);
        copy_scalars(
            s, a, 0, from,
            a->kind == NODE_COPY ? 0 : first_scalar_of(job, type_of(s->f, from), a->operands[1]),
            count);
    }
}
