/* program.c - reading declarations.  A program becomes the three functions that runtime/runtime.h
 * describes: its top level is `setup`, and a strand is `create` and `step` around its `update`. */
#include <stdlib.h>
#include <string.h>

#include "front.h"

enum { SLOT = 8, MAX_AXES = 3 };

/* ---- Calling the runtime ---- */

static high_var text_var(parser *p, const char *text, size_t length)
{
    char label[32];
    snprintf(label, sizeof label, "strands_text_%d", ++p->num_texts);
    char *copy = strndup(text, length);
    stil_data *data = stil_new_data(p->m, label, copy, length + 1, 1, true);
    free(copy);
    return high_op_address_of(p->setup, data);
}

static high_var name_var(parser *p, const name *n)
{
    return text_var(p, n->text, strlen(n->text));
}

static high_var ask(parser *p, const char *service, const stil_type *result, const high_var *args,
                    size_t count)
{
    const stil_type *params[4];
    for (size_t i = 0; i < count; i++)
        params[i] = high_type_of(args[i]);
    stil_func *f = stil_find_func(p->m, service);
    if (!f)
        f = stil_import_func(p->m, service,
                             stil_func_type(p->m, params, count, &result, result != NULL),
                             STIL_EFFECTS);
    return high_result(high_call(p->setup, high_func_from(f), args, count), 0);
}

#define ASK(service, result, ...)                                 \
    ask(p, "strands_" service, result, (high_var[]){__VA_ARGS__}, \
        sizeof((high_var[]){__VA_ARGS__}) / sizeof(high_var))

static high_var whole(const parser *p, size_t value)
{
    return high_i64(p->setup, (int64_t)value);
}

/* ---- Inputs and globals ---- */

static high_var input_image(parser *p, const name *n, const stil_type *type)
{
    token file = {.text = ""};
    if (accept(p, "=")) {
        file = p->next;
        if (file.kind != TOKEN_STRING)
            fail(p, file.position, "expected the name of a file, in quotes");
        advance(p);
    }
    size_t axes = (size_t)axes_of(type);
    high_var option = name_var(p, n), path = text_var(p, file.text, file.length), sizes[MAX_AXES];
    high_var voxels = ASK("image", STIL_PTR, option, path, whole(p, axes));
    for (size_t axis = 0; axis < axes; axis++)
        sizes[axis] = high_op_i64_to_i32(p->b, ASK("image_size", STIL_I64, whole(p, axis)));
    return high_op_make_image(p->b, type, voxels, sizes, axes);
}

static high_var input(parser *p, const name *n, const stil_type *type)
{
    if (stil_type_kind_of(type) == high_TYPE_fimage)
        return input_image(p, n, type);
    expect(p, "=");
    high_var usual = expression_of(p, type), option = name_var(p, n), reals[16];
    if (type == STIL_BOOL || type == STIL_I64)
        return type == STIL_BOOL ? ASK("bool", type, option, usual)
                                 : ASK("int", type, option, usual);
    if (type == STIL_F64)
        return ASK("real", type, option, whole(p, 0), whole(p, 1), usual);
    size_t count = stil_type_num_elements(type);
    for (size_t i = 0; i < count; i++)
        reals[i] = ASK("real", STIL_F64, option, whole(p, i), whole(p, count),
                       high_element(p->b, usual, i));
    return high_cons(p->b, type, reals, count);
}

static name new_symbol_name(parser *p)
{
    name n = expect_name(p);
    const stil_node *old = stil_find_symbol(p->m, n.text);
    if (old) {
        stil_error(p->m, n.position, "'%s' is declared twice", n.text);
        stil_note(p->m, stil_position(old), "it is declared here");
    }
    check(p);
    return n;
}

static high_func begin_function(parser *p, const char *called, const stil_type *type, stil_pos at)
{
    high_func f = high_new_func(p->m, called, type);
    stil_set_position(f.raw, at);
    p->b = high_build(f, 0);
    high_at(p->b, at);
    return f;
}

static void end_function(parser *p)
{
    high_finish(p->b);
    p->b = p->setup;
    check(p);
}

/* A global field is a function that gives it.  Once that is inlined, each probe sees its
 * definition. */
static void global_field(parser *p, const name *n, const stil_type *type)
{
    high_func f =
        begin_function(p, "strands_field", stil_func_type(p->m, NULL, 0, &type, 1), n->position);
    stil_annotate(f.raw, "field", "");
    stil_annotate(f.raw, "inline", "always");
    high_return(p->b, expression_of(p, type));
    end_function(p);
    stil_set_name(f.raw, n->text);
}

static void global(parser *p, bool is_input)
{
    const stil_type *type = expect_type(p);
    name n = new_symbol_name(p);
    bool is_field = stil_type_kind_of(type) == high_TYPE_field;
    if (is_input && is_field)
        fail(p, n.position, "a field cannot be an input, though its image can");
    if (!is_input)
        expect(p, "=");
    high_at(p->b, n.position);
    if (is_field) {
        global_field(p, &n, type);
    } else {
        high_var value = is_input ? input(p, &n, type) : expression_of(p, type);
        stil_global *made = stil_new_global(p->m, n.text, type, NULL);
        stil_set_position(made, n.position);
        high_set_global(p->b, made, value);
    }
    expect(p, ";");
}

/* ---- Functions ---- */

/* Reads a type and a name. */
static size_t add_variable(parser *p, variables *list, bool is_constant)
{
    stil_pos at = p->next.position;
    const stil_type *type = expect_type(p);
    if (stil_type_kind_of(type) == high_TYPE_field || stil_type_kind_of(type) == high_TYPE_fimage)
        fail(p, at, "images and fields are global or local, and not parameters or state");
    if (list->count == MAX_LIST - 1)
        fail(p, at, "there is room for only %d variables here", MAX_LIST - 1);
    list->types[list->count] = type;
    list->names[list->count] = expect_name(p);
    list->is_constant[list->count] = is_constant;
    return list->count++;
}

static void parameters(parser *p, variables *list, bool are_constant)
{
    expect(p, "(");
    while (!accept(p, ")")) {
        if (list->count)
            expect(p, ",");
        add_variable(p, list, are_constant);
    }
}

static void bind_variable(parser *p, variables *list, size_t i, high_var value)
{
    declare(p, &list->names[i], value, list->is_constant[i]);
    list->bindings[i] = high_lookup(p->b, list->names[i].text);
}

static void function(parser *p)
{
    const stil_type *result = expect_type(p);
    name n = new_symbol_name(p);
    variables params = {0};
    parameters(p, &params, false);
    high_func f = begin_function(
        p, n.text, stil_func_type(p->m, params.types, params.count, &result, 1), n.position);
    for (size_t i = 0; i < params.count; i++)
        bind_variable(p, &params, i, high_param(f, i));
    block(p);
    end_function(p);
}

/* ---- Strands.  The state of one is a row of slots, with a scalar in each. ---- */

static size_t slots_for(const stil_type *type)
{
    return stil_type_kind_of(type) == high_TYPE_tensor ? stil_type_num_elements(type) : 1;
}

static high_var slot_at(const parser *p, size_t index)
{
    return high_op_add_ptr(p->b, high_param(high_builder_func(p->b), 0),
                           high_i64(p->b, (int64_t)(SLOT * index)));
}

static void store(const parser *p, size_t *slot, high_var value)
{
    const stil_type *type = high_type_of(value);
    for (size_t i = 0; i < slots_for(type); i++) {
        high_var scalar = is_kind(value, high_TYPE_tensor) ? high_element(p->b, value, i) : value;
        (type == STIL_BOOL  ? high_op_store_bool
         : type == STIL_I64 ? high_op_store_i64
                            : high_op_store_f64)(p->b, slot_at(p, (*slot)++), scalar);
    }
}

static high_var load(const parser *p, size_t *slot, const stil_type *type)
{
    high_var scalars[16];
    for (size_t i = 0; i < slots_for(type); i++)
        scalars[i] = (type == STIL_BOOL  ? high_op_load_bool
                      : type == STIL_I64 ? high_op_load_i64
                                         : high_op_load_f64)(p->b, slot_at(p, (*slot)++));
    return stil_type_kind_of(type) == high_TYPE_tensor
               ? high_cons(p->b, type, scalars, slots_for(type))
               : scalars[0];
}

/* Reads the state, and builds the function that stores its first values. */
static void initial_state(parser *p, variables *state)
{
    const stil_type *types[MAX_LIST] = {STIL_PTR};
    memcpy(types + 1, state->types, state->count * sizeof *types);
    high_func f =
        begin_function(p, "strands_begin", stil_func_type(p->m, types, 1 + state->count, NULL, 0),
                       p->strand.position);
    size_t slot = 0;
    for (size_t i = 0; i < state->count; i++) {
        bind_variable(p, state, i, high_param(f, 1 + i));
        store(p, &slot, high_param(f, 1 + i));
    }
    while (!is_next(p, "update")) {
        bool is_output = accept(p, "output");
        size_t i = add_variable(p, state, false);
        if (is_output && (state->types[i] == STIL_BOOL || state->types[i] == STIL_I64))
            fail(p, state->names[i].position, "an output is a real, a vector or a matrix");
        if (is_output)
            ASK("output", NULL, name_var(p, &state->names[i]), whole(p, slot),
                whole(p, slots_for(state->types[i])));
        expect(p, "=");
        high_var value = expression_of(p, state->types[i]);
        bind_variable(p, state, i, value);
        store(p, &slot, value);
        expect(p, ";");
    }
    ASK("state", NULL, whole(p, slot));
    end_function(p);
}

static void build_step(parser *p, const variables *state, high_func update)
{
    const stil_type *row = STIL_PTR, *status = STIL_I32;
    high_func f = begin_function(p, "strands_step", stil_func_type(p->m, &row, 1, &status, 1),
                                 p->strand.position);
    stil_set_linkage(f.raw, STIL_EXPORTED);
    high_var values[MAX_LIST];
    size_t slot = 0;
    for (size_t i = 0; i < state->count; i++)
        values[i] = load(p, &slot, state->types[i]);
    high_assign updated = high_call(p->b, update, values, state->count);
    slot = 0;
    for (size_t i = 0; i < state->count; i++) {
        if (state->is_constant[i])
            slot += slots_for(state->types[i]);
        else
            store(p, &slot, high_result(updated, i));
    }
    high_return(p->b, high_result(updated, state->count));
    end_function(p);
}

static void strand(parser *p)
{
    variables state = {0};
    p->strand = expect_name(p);
    parameters(p, &state, true);
    expect(p, "{");
    initial_state(p, &state);

    const stil_type *type =
        stil_method_type(p->m, state.types, state.count, state.types, state.count);
    high_func update = begin_function(p, "strands_update", type, p->next.position);
    expect(p, "update");
    for (size_t i = 0; i < state.count; i++)
        bind_variable(p, &state, i, high_param(update, i));
    p->state = &state;
    block(p);
    leave_update(p, false);
    p->state = NULL;
    end_function(p);
    expect(p, "}");
    build_step(p, &state, update);
}

/* `y in height, x in width: Ray(x, y);` where the last index runs fastest. */
static void population(parser *p, bool is_grid)
{
    name indices[MAX_AXES];
    stil_global *counts[MAX_AXES];
    size_t axes = 0;
    do {
        char label[32];
        snprintf(label, sizeof label, "strands_count_%zu", axes);
        indices[axes] = expect_name(p);
        expect(p, "in");
        high_var count = expression_of(p, STIL_I64);
        counts[axes] = stil_new_global(p->m, label, STIL_I64, NULL);
        high_set_global(p->b, counts[axes], count);
        ASK("axis", NULL, count, high_bool(p->b, is_grid));
    } while (++axes < MAX_AXES && accept(p, ","));
    expect(p, ":");

    const stil_type *types[] = {STIL_PTR, STIL_I64};
    high_func f = begin_function(p, "strands_create", stil_func_type(p->m, types, 2, NULL, 0),
                                 p->next.position);
    stil_set_linkage(f.raw, STIL_EXPORTED);
    high_var rest = high_param(f, 1), args[MAX_LIST] = {high_param(f, 0)};
    while (axes-- > 0) {
        high_var count = high_get_global(p->b, counts[axes]);
        declare(p, &indices[axes], high_op_rem_i64(p->b, rest, count), true);
        rest = high_op_div_i64(p->b, rest, count);
    }
    expect(p, p->strand.text);
    expect(p, "(");
    call(p, high_func_from(stil_find_func(p->m, "strands_begin")), args, 1);
    expect(p, ";");
    end_function(p);
}

/* ---- The whole ---- */

static void program(parser *p)
{
    stil_set_linkage(
        begin_function(p, "strands_setup", stil_func_type(p->m, NULL, 0, NULL, 0), p->line).raw,
        STIL_EXPORTED);
    p->setup = p->b;
    for (advance(p); !accept(p, "strand"); check(p)) {
        if (p->next.kind == TOKEN_END)
            fail(p, p->next.position, "expected a strand");
        if (accept(p, "function"))
            function(p);
        else
            global(p, accept(p, "input"));
    }
    strand(p);
    bool is_grid = accept(p, "grid");
    if (!is_grid && !accept(p, "collection"))
        fail(p, p->next.position, "expected 'grid' or 'collection'");
    population(p, is_grid);
    if (p->next.kind != TOKEN_END)
        fail(p, p->next.position, "expected the end of the program");
    end_function(p);
}

stil_module *parse_program(const char *file, const char *text, size_t length)
{
    stil_module *m = stil_new_module(high_il(), NULL);
    const char *start = strncmp(text, "\xef\xbb\xbf", 3) == 0 ? text + 3 : text,
               *end = text + length;
    parser p = {
        start, end, start, {stil_new_source(m, file, start, (size_t)(end - start)), 1, 1}, .m = m};
    if (!setjmp(p.failure))
        program(&p);
    return m;
}
