/* strands.c - a strand's record, its methods, and how strands are made and found.
 *
 * A method loads the record into variables, runs its steps, and stores what it may have changed.
 */
#include "compiler.h"

/* ---- The record: the parameters, and then the state ---- */

static void describe_output(compiler *c, const member *m)
{
    if (scalar_of(c, m->type) == SCALAR_TEXT)
        FAIL(c, m->declaration->position, "an output can hold only numbers, and not the type %s",
             type_name(c, m->type));
    const type each = is_dynamic(m->type) ? *m->type.item : m->type;
    c->description->outputs[c->description->num_outputs++] =
        (output_desc){m->declaration->name->text,
                      m->offset,
                      scalar_of(c, m->type),
                      count_scalars(m->type),
                      each.kind == SEQUENCE ? -1 : each.shape.rank,
                      is_dynamic(m->type)};
}

static void lay_out_record(compiler *c)
{
    const node *params = c->tree->parameters, *state = c->tree->state;
    const int count = params->count + state->count;
    member *members = NEW(c, member, count);
    const stil_type **types = NEW(c, const stil_type *, count);
    for (int i = 0; i < count; i++) {
        const node *declaration =
            i < params->count ? params->parts[i] : state->parts[i - params->count];
        const type t = type_of_node(c, declaration->parts[0]);
        if (t.kind == IMAGE || t.kind == KERNEL || t.kind == FIELD)
            FAIL(c, declaration->position, "a strand cannot hold the type %s", type_name(c, t));
        members[i] = (member){declaration, .type = t};
        types[i] = il_type(c, t);
    }
    const stil_type *record = stil_tuple_type(c->m, types, (size_t)count);
    if (!record)
        FAIL(c, state->position, "the strand is too large");
    c->description->strand_size = count ? stil_type_size(record) : 1;
    c->description->outputs = NEW(c, output_desc, count);
    for (int i = 0; i < count; i++) {
        members[i].offset = stil_type_element_offset(record, (size_t)i);
        if (members[i].declaration->kind == DECL_OUTPUT)
            describe_output(c, &members[i]);
    }
    c->members = members;
    c->num_members = count;
}

static const member *find_state(const compiler *c, const char *text)
{
    for (int i = c->tree->parameters->count; i < c->num_members; i++)
        if (strcmp(c->members[i].declaration->name->text, text) == 0)
            return &c->members[i];
    return NULL;
}

static value load_member(compiler *c, const member *m, stil_var *strand)
{
    return make_value(c, m->type, stil_emit_load(c->b, il_type(c, m->type), strand, m->offset));
}

/* With no var, the record only lets go of what it holds. */
static void store_member(compiler *c, const member *m, stil_var *strand, stil_var *var)
{
    keep(c, m->type, var, is_dynamic(m->type) ? load_member(c, m, strand).var : NULL);
    if (var)
        stil_emit_store(c->b, strand, m->offset, var);
}

/* ---- Methods ---- */

static void begin_method(compiler *c, const char *title, unsigned place, int num_loaded)
{
    const stil_type *params[] = {STIL_PTR, STIL_PTR, STIL_I64}, *result = STIL_I64;
    stil_func *f = begin_function(c, title, stil_func_type(c->m, params, 3, &result, 1), place);
    stil_set_linkage(f, STIL_EXPORTED);
    stil_set_name(c->self = stil_param(f, 0), "self");
    for (int i = 0; i < num_loaded; i++) {
        member *m = &c->members[i];
        const bool is_parameter = i < c->tree->parameters->count;
        if (i == c->tree->parameters->count)
            open_scope(c);
        move_to(c, m->declaration->position);
        m->variable = declare(c, m->declaration, load_member(c, m, c->self),
                              is_parameter ? "a parameter" : NULL);
    }
}

static void store_state(compiler *c)
{
    for (const member *m = c->members; m < c->members + c->num_members; m++)
        if (m->variable->is_assigned)
            store_member(c, m, c->self, value_of(c, m->variable).var);
}

static void translate_first_state(compiler *c)
{
    begin_method(c, "initialize_strand", IN_STATE, c->tree->parameters->count);
    open_scope(c);
    for (member *m = c->members + c->tree->parameters->count; m < c->members + c->num_members;
         m++) {
        m->variable = declare(c, m->declaration, initial_value(c, m->declaration, m->type), NULL);
        m->variable->is_assigned = true;
    }
    statement(c, c->tree->initialize);
    store_state(c);
    stil_return(c->b, stil_i64(c->b, 1));
    end_function(c);
}

static void translate_steps(compiler *c, const node *body)
{
    stil_builder *b = c->b;
    stil_local *taken = stil_declare(b, "steps", stil_i64(b, 0));
    c->status = stil_declare(b, "status", stil_i32(b, ACTIVE));
    c->steps = stil_while(b);
    stil_do(b, APPLY(b, "lt", stil_get(b, taken), stil_param(stil_builder_func(b), 2)));
    stil_set(b, taken, APPLY(b, "add", stil_get(b, taken), stil_i64(b, 1)));
    statement(c, body);
    stil_end(b);

    move_to(c, body->position);
    store_state(c);
    if (c->place == IN_UPDATE) {
        APPLY(b, "store8_i32", stil_param(stil_builder_func(b), 1), stil_get(b, c->status));
        stil_if(b, APPLY(b, "eq", stil_get(b, c->status), stil_i32(b, DEAD)));
        for (const member *m = c->members; m < c->members + c->num_members; m++)
            store_member(c, m, c->self, NULL);
        stil_end(b);
    }
    stil_return(b, stil_get(b, taken));
}

static void translate_method(compiler *c, const char *title, unsigned place, const node *body)
{
    begin_method(c, title, place, body ? c->num_members : 0);
    if (body)
        translate_steps(c, body);
    else
        stil_return(c->b, stil_i64(c->b, 1));
    end_function(c);
}

void translate_strand(compiler *c)
{
    lay_out_record(c);
    translate_first_state(c);
    translate_method(c, "start_strand", IN_UPDATE, c->tree->start);
    translate_method(c, "update_strand", IN_UPDATE, c->tree->update);
    translate_method(c, "stabilize_strand", IN_STABILIZE, c->tree->stabilize);
}

/* ---- Making strands ---- */

void create_strand(compiler *c, const node *creation)
{
    const int count = c->tree->parameters->count;
    move_to(c, creation->position);
    if (creation->name != c->tree->strand)
        FAIL(c, creation->position, "expected the name of the strand, `%s`", c->tree->strand->text);
    if (creation->count != count)
        FAIL(c, creation->position, "`%s` takes %d as its number of arguments, but has %d",
             creation->name->text, count, creation->count);
    stil_var **args = NEW(c, stil_var *, count);
    for (int i = 0; i < count; i++)
        args[i] = expression_as(c, creation->parts[i], c->members[i].type).var;
    stil_var *strand = call_service(c->b, "new_strand", NULL, 0);
    for (int i = 0; i < count; i++)
        store_member(c, &c->members[i], strand, args[i]);
}

/* In a collection, an iterator may depend on those before it.  A grid must be a box. */
void create_first_strands(compiler *c)
{
    enum { MAX_ITERATORS = 15 };
    const node *creation = c->tree->creation;
    node *const *iterators = creation->parts + 1;
    const int count = creation->count - 1;
    iteration plans[MAX_ITERATORS];
    move_to(c, creation->position);
    if (count > MAX_ITERATORS)
        FAIL(c, creation->position, "there may be at most %d iterators", MAX_ITERATORS);
    for (int i = 0; i < count && c->tree->is_grid; i++) {
        plans[i] = plan_iteration(c, iterators[i]->parts[0]);
        CALL(c->b, "add_grid_axis", plans[i].count);
    }
    for (int i = 0; i < count; i++) {
        if (!c->tree->is_grid)
            plans[i] = plan_iteration(c, iterators[i]->parts[0]);
        declare(c, iterators[i], begin_iteration(c, &plans[i]), "the variable of a loop");
    }
    create_strand(c, creation->parts[0]);
    for (int i = 0; i < count; i++)
        end_iteration(c);
}

/* ---- Finding strands ---- */

int strand_set_named(const char *text)
{
    return strcmp(text, "all") == 0      ? ALL_STRANDS
           : strcmp(text, "active") == 0 ? ACTIVE_STRANDS
           : strcmp(text, "stable") == 0 ? STABLE_STRANDS
                                         : -1;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
value read_member(compiler *c, const node *selection)
{
    const node *whole = selection->parts[0];
    const char *text = selection->name->text;
    const name *n = whole->kind == EXPR_NAME ? whole->name : NULL;
    if (n && n == c->tree->strand && (!n->variable || n->variable->type.kind != STRAND)) {
        expect_place(c, IN_GLOBAL_STEP, "a set of strands");
        if (strand_set_named(text) < 0)
            FAIL(c, selection->position,
                 "expected the set `all`, `active` or `stable`, but found `%s`", text);
        return sequence_in(c, strand_type,
                           CALL(c->b, "list_strands", stil_i64(c->b, strand_set_named(text))));
    }
    const value strand = expression(c, whole);
    if (strand.type.kind != STRAND)
        fail_on_type(c, strand, "a strand");
    if (!find_state(c, text))
        FAIL(c, selection->position, "the strand has no state variable `%s`", text);
    return load_member(c, find_state(c, text), strand.var);
}

value query_sphere(compiler *c, const application *a)
{
    expect_place(c, IN_UPDATE | IN_STABILIZE, "`sphere`");
    const member *pos = find_state(c, "pos");
    if (!pos || pos->type.kind != TENSOR || pos->type.shape.rank > 1 ||
        count_scalars(pos->type) > 3)
        FAIL(c, c->position, "`sphere` needs the strand to have a real, vec2 or vec3 called `pos`");
    const int axes = c->description->pos_axes = count_scalars(pos->type);
    c->description->pos_offset = pos->offset;
    c->description->keeps_step = true;
    stil_var **centre =
        unpack(c, a->count == 2 ? convert(c, a->args[0], pos->type) : value_of(c, pos->variable));
    stil_var *radius = convert(c, a->args[a->count - 1], real_type).var, *zero = stil_f64(c->b, 0);
    return sequence_in(c, strand_type,
                       CALL(c->b, "find_neighbours", c->self, centre[0],
                            axes > 1 ? centre[1] : zero, axes > 2 ? centre[2] : zero, radius));
}
