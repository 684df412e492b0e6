/* program.c - the declarations at the top of a program, and the functions that the runtime calls.
 *
 * `set_up` gives the globals their values and creates the strands.  Its builder stays open while
 * the other functions are built.
 */
#include "compiler.h"

/* ---- Globals ---- */

/* An input that is not given has its default, so a file that is only the default is never read. */
static void translate_input(compiler *c, const node *d)
{
    const type t = type_of_node(c, d->parts[0]);
    const bool is_file = t.kind == IMAGE || is_dynamic(t);
    if (t.kind == FIELD || t.kind == KERNEL)
        FAIL(c, d->position, "an input cannot have the type %s", type_name(c, t));
    const int index = c->description->num_inputs++;
    c->description->inputs[index] = (input_desc){d->name->text,
                                                 type_name(c, t),
                                                 d->parts[2] ? d->parts[2]->name->text : NULL,
                                                 d->text,
                                                 is_file ? SCALAR_TEXT : scalar_of(c, t),
                                                 is_file ? 1 : count_scalars(t)};
    move_to(c, d->position);
    stil_var *given = CALL(c->b, "given_input", stil_i64(c->b, index));
    if (d->parts[1]) {
        stil_if(c->b,
                APPLY(c->b, "eq", given, stil_default_value(stil_builder_func(c->b), STIL_PTR)));
        stil_else_with(c->b, initial_value(c, d, t).var);
    }
    stil_var *var = stil_emit_load(c->b, is_file ? STIL_PTR : il_type(c, t), given, 0);
    var = is_file ? load_file(c, t, var).var : var;
    declare(c, d, make_value(c, t, d->parts[1] ? stil_end_with(c->b, var) : var), "an input");
}

static bool sets_constant(const char *setting, const node *d)
{
    const size_t length = strlen(d->name->text);
    return d->kind == DECL_CONST && strncmp(setting, d->name->text, length) == 0 &&
           setting[length] == '=';
}

static void translate_constant(compiler *c, const node *d)
{
    const type t = type_of_node(c, d->parts[0]);
    const node *definition = d->parts[1];
    for (size_t i = 0; i < c->job->num_constants; i++)
        if (sets_constant(c->job->constants[i], d))
            definition = parse_value(c->source, formatted(c->source, "-C%s", d->name->text),
                                     strchr(c->job->constants[i], '=') + 1);
    if (!definition)
        FAIL(c, d->position, "the constant needs a value, here or as -C%s=VALUE", d->name->text);
    int64_t constant = 0;
    const bool is_known = t.kind == INT && find_constant(definition, &constant);
    c->declared = t;
    variable *v = declare(c, d, expression_as(c, definition, t), "a constant");
    v->is_constant = is_known;
    v->constant = constant;
}

static void check_constants(compiler *c)
{
    for (size_t i = 0; i < c->job->num_constants; i++) {
        bool is_used = false;
        for (int k = 0; k < c->tree->globals->count; k++)
            is_used |= sets_constant(c->job->constants[i], c->tree->globals->parts[k]);
        if (!is_used)
            FAIL(c, (stil_pos){0},
                 "-C%s does not set a constant of the program, as -CNAME=VALUE would",
                 c->job->constants[i]);
    }
}

static void translate_variable(compiler *c, const node *d)
{
    const type t = type_of_node(c, d->parts[0]);
    const bool comes_later =
        !d->parts[1] && (t.kind == FIELD || t.kind == KERNEL || t.kind == IMAGE);
    declare(c, d, comes_later ? make_value(c, t, NULL) : initial_value(c, d, t), NULL);
}

/* With the field of coordinates for its parameter, the formula itself comes out as a field. */
static void translate_field_function(compiler *c, const node *d)
{
    const type t = type_of_node(c, d->parts[0]);
    if (t.kind != FIELD)
        FAIL(c, d->position, "only a field has a parameter; a function begins with `function`");
    open_scope(c);
    declare(c, d->parts[2], coordinates(c, t.axes), "a parameter");
    value formula = expect_numeric(c, expression(c, d->parts[1]));
    close_scope(c);
    if (formula.type.kind == TENSOR && same_shape(formula.type.shape, t.shape))
        formula = pack(c, t, unpack(c, formula));
    declare(c, d, convert(c, formula, t), NULL);
}

/* ---- Functions ---- */

static void translate_function(compiler *c, const node *d)
{
    node *const *params = d->parts + 2;
    function *f = d->name->function;
    *f = (function){
        .result = type_of_node(c, d->parts[0]), NEW(c, type, d->count - 2), d->count - 2};
    const stil_type **types = NEW(c, const stil_type *, f->num_params),
                    *result = il_type(c, f->result);
    bool has_fields = f->result.kind == FIELD || f->result.kind == KERNEL;
    for (int i = 0; i < f->num_params; i++) {
        types[i] = il_type(c, f->params[i] = type_of_node(c, params[i]->parts[0]));
        has_fields |= f->params[i].kind == FIELD || f->params[i].kind == KERNEL;
    }
    move_to(c, d->position);
    f->func =
        begin_function(c, symbol_name(c, d->name->text),
                       stil_func_type(c->m, types, (size_t)f->num_params, &result, 1), IN_FUNCTION);
    if (has_fields)
        stil_annotate(f->func, "inline", "always");
    for (int i = 0; i < f->num_params; i++)
        declare(c, params[i], make_value(c, f->params[i], stil_param(f->func, (size_t)i)),
                "a parameter");
    c->function = f;
    if (statement(c, d->parts[1]))
        FAIL(c, d->position, "`%s` can come to its end without a `return`", d->name->text);
    end_function(c);
    f->is_finished = true;
}

/* NOLINTNEXTLINE(misc-no-recursion): the parser limits the depth */
static bool needs_later_value(const node *e)
{
    if (e && (e->kind == EXPR_NAME || e->kind == EXPR_KERNEL))
        return (e->name->variable && e->name->variable->lacks_value) ||
               (e->name->function && e->name->function->waits);
    for (int i = 0; e && i < e->count; i++)
        if (needs_later_value(e->parts[i]))
            return true;
    return false;
}

/* Functions stand before `initialize`, but may use the fields and images that it makes. */
static void declare_function(compiler *c, const node *d)
{
    if (d->name->function)
        FAIL(c, d->position, "there is a function `%s` already", d->name->text);
    d->name->function = NEW(c, function, 1);
    d->name->function->waits = needs_later_value(d);
    if (!d->name->function->waits)
        translate_function(c, d);
}

static void translate_waiting_functions(compiler *c)
{
    for (int i = 0; i < c->tree->globals->count; i++) {
        const node *d = c->tree->globals->parts[i];
        if (d->kind == DECL_FUNCTION && d->name->function->waits)
            translate_function(c, d);
    }
}

static void translate_global_block(compiler *c, const char *title, const node *body)
{
    stil_set_linkage(
        begin_function(c, title, stil_func_type(c->m, NULL, 0, NULL, 0), IN_GLOBAL_STEP),
        STIL_EXPORTED);
    statement(c, body);
    end_function(c);
}

/* This is all that it takes to have threads, in an engine and in C. */
static void add_sharing(compiler *c)
{
    const stil_type *number = STIL_I64;
    stil_func *f = begin_function(c, "share_tasks", stil_func_type(c->m, &number, 1, NULL, 0), 0);
    stil_set_linkage(f, STIL_EXPORTED);
    stil_builder *each = stil_begin_body(c->b, &number, 1);
    CALL(each, "run_task", stil_param(stil_builder_func(each), 0));
    stil_return_values(each, NULL, 0);
    stil_emit_parallel(c->b, stil_end_body(each), stil_param(f, 0));
    end_function(c);
}

static void translate_tree(compiler *c)
{
    const program_tree *tree = c->tree;
    stil_func *set_up = stil_new_func(c->m, "set_up", stil_func_type(c->m, NULL, 0, NULL, 0));
    stil_set_linkage(set_up, STIL_EXPORTED);
    c->b = c->set_up = stil_build(set_up, STIL_DEFAULT_UNWRITTEN);
    c->place = IN_SET_UP;
    c->description->inputs = NEW(c, input_desc, tree->globals->count);
    c->description->keeps_step = tree->global_update;
    check_constants(c);
    for (int i = 0; i < tree->globals->count; i++) {
        const node *d = tree->globals->parts[i];
        (d->kind == DECL_INPUT            ? translate_input
         : d->kind == DECL_CONST          ? translate_constant
         : d->kind == DECL_FUNCTION       ? declare_function
         : d->kind == DECL_FIELD_FUNCTION ? translate_field_function
                                          : translate_variable)(c, d);
    }
    statement(c, tree->global_initialize);
    translate_waiting_functions(c);
    translate_strand(c);
    translate_global_block(c, "global_start", tree->global_start);
    translate_global_block(c, "global_update", tree->global_update);
    add_sharing(c);
    create_first_strands(c);
    stil_finish(c->set_up);
}

bool translate_program(source *s, const compile_job *job, program_desc *description)
{
    if (setjmp(s->failure))
        return false;
    const program_tree tree = parse_program(s, job->file, job->text, job->length);
    description->real = job->has_doubles ? SCALAR_F64 : SCALAR_F32;
    translate_tree(&(compiler){s, s->module, job, &tree, description,
                               job->has_doubles ? STIL_F64 : STIL_F32,
                               .integer = job->has_long_ints ? STIL_I64 : STIL_I32});
    return stil_ok(s->module);
}
