/* initializers.c - the first values of variables, with braces and designators. */
#include "passes/meanings/reader.h"

typedef struct {
    c_variable *variable;
    c_init *first, **last;
    uint32_t end;    /* of the furthest bytes that have a value so far */
    uint32_t length; /* that the outermost array needs so far */
    c_expr *waiting; /* a value that has been read, and is for the first scalar further in */
} initializer;

/* NOLINTBEGIN(misc-no-recursion): types nest at most MAX_TYPE_DEPTH deep */

const c_member *find_member(const c_type *type, span name)
{
    const bool has_members = type->kind == C_STRUCT || type->kind == C_UNION;
    for (const c_member *member = has_members ? type->members : NULL; member; member = member->next)
        if (member->name.length ? same_spans(member->name, name)
                                : find_member(member->type, name) != NULL)
            return member;
    return NULL;
}

static void add_init(c_reader *r, initializer *in, c_init at, const c_expr *value)
{
    *in->last = ALLOT(r, c_init, at.type, at.offset, at.first_scalar, value, NULL);
    in->last = &(*in->last)->next;
    if (at.offset + at.type->size > in->end)
        in->end = at.offset + at.type->size;
}

static c_init element_of(c_init array, uint32_t index)
{
    const c_type *type = array.type->inner;
    return (c_init){type, array.offset + index * type->size,
                    .first_scalar = array.first_scalar + index * type->num_scalars};
}

static bool is_designator(token t)
{
    return is_mark(t, ".[");
}

static void note_index(c_reader *r, initializer *in, const c_type *array, uint64_t index)
{
    if (array->count && index >= array->count)
        decline(r, "an initializer has too many values");
    if (!array->count && index >= in->length)
        in->length = array_of(r, array->inner, index + (index < UINT32_MAX))->count;
}

/* A string fills an array of characters. */
static bool read_text(c_reader *r, initializer *in, c_init at)
{
    const span next = r->at.next.text;
    if (at.type->kind != C_ARRAY || at.type->inner->kind != C_INTEGER ||
        at.type->inner->size != 1 || in->waiting || r->at.next.kind != TOKEN_QUOTED ||
        next.at[next.length - 1] != '"' || is_mark(peek_past_next(r), "["))
        return false;
    const c_expr *text = read_c_literal(r);
    for (uint32_t i = 0; text->type->count > i && (!at.type->count || i < at.type->count); i++) {
        note_index(r, in, at.type, i);
        add_init(r, in, element_of(at, i),
                 whole_constant(r, at.type->inner, (unsigned char)text->variable->bytes[i]));
    }
    return true;
}

static void read_object(c_reader *r, initializer *in, c_init at);

/* Moves to what the designator names.  Returns whether more of it is left to follow. */
static bool read_designator(c_reader *r, initializer *in, const c_type *type, uint32_t *index,
                            const c_member **member)
{
    if (type->kind == C_ARRAY) {
        expect(r, "[");
        const uint64_t chosen = read_whole_constant(r, C_SIZE);
        note_index(r, in, type, chosen);
        *index = (uint32_t)chosen;
        expect(r, "]");
    } else {
        if (!sees(r, ".") || !(*member = find_member(type, peek_past_next(r).text)))
            decline(r, "an initializer names a member that is not there");
        if (!(*member)->name.length)
            return true;
        advance(r);
        advance(r);
    }
    return !passes(r, "=");
}

/* The values of an array's elements or a struct's members.  Without braces of its own, it takes as
 * many as it has room for, and leaves the rest and any new designator to the object around it. */
static void read_inside(c_reader *r, initializer *in, c_init at, bool has_braces)
{
    const bool is_array = at.type->kind == C_ARRAY;
    const c_member *member = at.type->members;
    in->variable->is_exposed |= at.type->kind == C_UNION;
    for (uint32_t index = 0; in->waiting || !sees(r, "}"); index++) {
        const bool goes_in = !in->waiting && is_designator(r->at.next) &&
                             read_designator(r, in, at.type, &index, &member);
        if (is_array)
            note_index(r, in, at.type, index);
        else if (!member)
            decline(r, "an initializer has too many values");
        const c_init part = is_array
                                ? element_of(at, index)
                                : (c_init){member->type, at.offset + member->offset,
                                           .first_scalar = at.first_scalar + member->first_scalar};
        if (goes_in)
            read_inside(r, in, part, false);
        else
            read_object(r, in, part);
        member = at.type->kind == C_STRUCT ? member->next : NULL;
        const bool is_full = is_array ? index + 1 == at.type->count : !member;
        if ((!has_braces && (is_full || is_designator(peek_past_next(r)))) || !passes(r, ","))
            return;
    }
}

static void read_object(c_reader *r, initializer *in, c_init at)
{
    if (at.type->flaw)
        decline(r, "it computes with %s", at.type->flaw);
    if (read_text(r, in, at))
        return;
    if (!in->waiting && passes(r, "{")) {
        go_deeper(r);
        if (at.offset < in->end)
            add_init(r, in, at, NULL);
        if (is_c_scalar(at.type))
            read_object(r, in, at);
        else if (!read_text(r, in, at))
            read_inside(r, in, at, true);
        passes(r, ",");
        expect(r, "}");
        come_back(r);
        return;
    }
    if (!in->waiting)
        in->waiting = value_of(r, read_argument(r));
    if (is_c_scalar(at.type) || in->waiting->type == at.type) {
        add_init(r, in, at, convert(r, in->waiting, at.type));
        in->waiting = NULL;
    } else {
        read_inside(r, in, at, false);
    }
}

/* NOLINTEND(misc-no-recursion) */

c_expr *read_initializer(c_reader *r, c_variable *variable)
{
    initializer in = {variable, .last = &in.first};
    read_object(r, &in, (c_init){.type = variable->type});
    if (variable->type->kind == C_ARRAY && !variable->type->count)
        variable->type = array_of(r, variable->type->inner, in.length);
    if (!variable->type->size)
        decline(r, "a variable has a type whose size is not known");
    variable->is_exposed |= variable->type->num_scalars > MOST_SCALARS;
    return new_expr(r,
                    (c_expr){EXPR_DEFINE, variable->type, .variable = variable, .inits = in.first});
}

void make_constant(c_reader *r, const c_expr *definition)
{
    char *bytes = allot(r, definition->type->size);
    for (const c_init *init = definition->inits; init; init = init->next) {
        const c_expr *e = init->value;
        if (e && e->kind != EXPR_CONSTANT)
            decline(r, "it holds an address, or something else that is not a number");
        if (!e) {
            memset(bytes + init->offset, 0, init->type->size);
            continue;
        }
        const stil_value value = e->type == &c_float ? (stil_value){.f32 = (float)e->real}
                                                     : (stil_value){.address = e->bits};
        memcpy(bytes + init->offset, &value, e->type->size);
    }
    definition->variable->bytes = bytes;
}
