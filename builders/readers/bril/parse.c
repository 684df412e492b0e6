/* parse.c - Bril's syntax, and the reader's entry point. */
#include "builders/readers/bril/reader.h"

static stil_pos here(program *p)
{
    bril_peek(&p->in);
    return locate(&p->in, p->in.scan.at);
}

static bool parse_args(program *p, instruction *i)
{
    input *in = &p->in;
    i->first_arg = p->args.count;
    for (char c; (c = bril_peek(in)) != ';'; i->num_args++) {
        bool marked = c == '@' || c == '.';
        span arg = bril_name(in, (char)(marked ? c : 0));
        if (!arg.length)
            return fail_expecting(in, "a variable, a label, a function or ';'");
        if (!vec_push(p->heap, &p->args, (span){arg.at - marked, arg.length + marked}))
            return false;
    }
    return true;
}

static bool parse_instruction(program *p)
{
    input *in = &p->in;
    instruction i = {.position = here(p), .name = bril_name(in, '.')};
    if (i.name.length)
        return bril_expect(in, ':') && vec_push(p->heap, &p->code, i);

    i.op = bril_name(in, 0);
    if (!i.op.length)
        return fail_expecting(in, "an instruction, a label or '}'");
    if (bril_peek(in) == ':' || bril_peek(in) == '=') {
        i.name = i.op;
        if ((bril_accept(in, ':') && !(i.type = bril_type(in))) || !bril_expect(in, '='))
            return false;
        i.op = bril_name(in, 0);
        if (!i.op.length)
            return fail_expecting(in, "an operation");
    }
    bool parsed =
        span_is(i.op, "const") ? bril_constant(in, &i.type, &i.constant) : parse_args(p, &i);
    return parsed && bril_expect(in, ';') && vec_push(p->heap, &p->code, i);
}

static bool parse_params(program *p)
{
    input *in = &p->in;
    if (!bril_accept(in, '(') || bril_accept(in, ')'))
        return true;
    do {
        instruction param = {.position = here(p), .name = bril_name(in, 0)};
        if (!param.name.length)
            return fail_expecting(in, "the name of a parameter");
        if (!bril_expect(in, ':') || !(param.type = bril_type(in)) ||
            !vec_push(p->heap, &p->code, param))
            return false;
    } while (bril_accept(in, ','));
    return bril_expect(in, ')');
}

static stil_func *declare(program *p, span name, const function *f, const stil_type *result)
{
    stil_module *m = p->in.module;
    const stil_type **params = heap_zeroed(p->heap, f->num_params, sizeof(stil_type *));
    const char *text = module_copy(m, name.at, name.length);
    if (!params || !text)
        return NULL;
    for (uint32_t i = 0; i < f->num_params; i++)
        params[i] = p->code.at[f->first + i].type;
    stil_func *func =
        stil_new_func(m, text, stil_func_type(m, params, f->num_params, &result, result != NULL));
    heap_free(p->heap, params);
    if (span_is(name, "main"))
        stil_set_linkage(func, STIL_EXPORTED);
    return func;
}

static bool refuse_declaration(input *in)
{
    span word = bril_name(in, 0);
    if (span_is(word, "struct") || span_is(word, "from"))
        return fail_at(in, word.at, "Bril's %s extension is not supported",
                       *word.at == 's' ? "struct" : "import");
    in->scan.at = word.at;
    if (*word.at == '{')
        return fail_at(in, word.at,
                       "this looks like Bril's JSON form; convert it to text with bril2txt");
    return fail_expecting(in, "a function, such as '@main'");
}

static bool parse_function(program *p)
{
    input *in = &p->in;
    stil_pos position = here(p);
    span name = bril_name(in, '@');
    if (!name.length)
        return refuse_declaration(in);
    function f = {.first = p->code.count};
    const stil_type *result = NULL;
    if (!parse_params(p) || (bril_accept(in, ':') && !(result = bril_type(in))) ||
        !bril_expect(in, '{'))
        return false;
    f.num_params = p->code.count - f.first;
    f.func = declare(p, name, &f, result);
    if (!f.func)
        return fail_here(in, name.at - 1);
    stil_set_position(f.func, position);
    while (bril_peek(in) != '}')
        if (!parse_instruction(p))
            return false;
    f.end = p->code.count;
    f.closing = here(p);
    return bril_accept(in, '}') && vec_push(p->heap, &p->functions, f);
}

static bool parse_bril(program *p)
{
    while (bril_peek(&p->in))
        if (!parse_function(p))
            return false;
    return true;
}

stil_module *stil_read_bril(const char *name, const char *text, size_t length,
                            const stil_module_options *options)
{
    stil_module *m = stil_new_module(bril_il(), options);
    if (!m)
        return NULL;
    program p = {.heap = &m->heap};
    if (open_input(&p.in, m, name, (span){text, length}) && parse_bril(&p) && build_bril(&p))
        stil_verify(m);
    vec_free(p.heap, &p.functions);
    vec_free(p.heap, &p.code);
    vec_free(p.heap, &p.args);
    return m;
}
