/* program.c - a `main` that parses the command line, and calls the module's own. */
#include "targets/common/program.h"

#include <stil/base.h>

#include "il/module/symbol.h"

typedef struct {
    stil_module *m;
    base_builder b;
    base_var end; /* where strtoll and strtod say how far they came */
} starter;

static base_var call_libc(const starter *s, const char *name, const stil_type *result,
                          const base_var *args, size_t count)
{
    const stil_type *params[3];
    for (size_t i = 0; i < count; i++)
        params[i] = base_type_of(args[i]);
    stil_func *f = import_c_function(s->m, name, stil_func_type(s->m, params, count, &result, 1));
    return base_result(base_call(s->b, (base_func){f}, args, count), 0);
}

static base_var text_at(const starter *s, const char *name, const char *text)
{
    stil_data *data = stil_new_data(s->m, unused_symbol_name(s->m, name, "text"), text,
                                    strlen(text) + 1, 1, true);
    return base_op_address_of(s->b, data);
}

static void leave_if(const starter *s, base_var cond, base_stmt parsing)
{
    base_if(s->b, cond);
    base_break(s->b, parsing);
    base_end(s->b);
}

static base_var is_word(const starter *s, base_var text, const char *word)
{
    base_var order =
        call_libc(s, "strcmp", STIL_I32, (base_var[]){text, text_at(s, word, word)}, 2);
    return base_op_eq_i32(s->b, order, base_i32(s->b, 0));
}

/* The first byte of a character in UTF-8 begins with a one for each byte, unless it is the only
 * one. */
static base_var parse_character(const starter *s, base_var text, base_stmt parsing)
{
    base_builder b = s->b;
    base_var lead = base_op_uload8_i32(b, text);
    base_var ones =
        base_op_clz_i32(b, base_op_not_i32(b, base_op_shl_i32(b, lead, base_i32(b, 24))));
    base_var length = base_op_u32_to_i64(b, base_op_max_i32(b, ones, base_i32(b, 1)));
    leave_if(s, base_op_ne_i64(b, call_libc(s, "strlen", STIL_I64, &text, 1), length), parsing);
    base_local code = base_declare(
        b, "code", base_op_and_i32(b, lead, base_op_ushr_i32(b, base_i32(b, 0x7f), ones)));
    base_local i = base_declare(b, "i", base_i64(b, 1));
    base_while(b);
    base_do(b, base_op_lt_i64(b, base_get(b, i), length));
    base_var bits = base_op_and_i32(
        b, base_op_uload8_i32(b, base_op_add_ptr(b, text, base_get(b, i))), base_i32(b, 0x3f));
    base_set(b, code,
             base_op_or_i32(b, base_op_shl_i32(b, base_get(b, code), base_i32(b, 6)), bits));
    base_set(b, i, base_op_add_i64(b, base_get(b, i), base_i64(b, 1)));
    base_end(b);
    return base_get(b, code);
}

/* Breaks out of `parsing` if the text is no value for the parameter. */
static base_var parse(const starter *s, const stil_var *param, base_var text, base_stmt parsing)
{
    base_builder b = s->b;
    const stil_type *type = stil_type_of(param);
    if (type == STIL_I32 && stil_annotation(param, "character"))
        return parse_character(s, text, parsing);
    if (type == STIL_BOOL) {
        base_var value = is_word(s, text, "true");
        leave_if(s, base_op_eq_bool(b, value, is_word(s, text, "false")), parsing);
        return value;
    }
    bool is_whole = type == STIL_I32 || type == STIL_I64;
    base_var value = call_libc(s,
                               is_whole           ? "strtoll"
                               : type == STIL_F32 ? "strtof"
                                                  : "strtod",
                               is_whole ? STIL_I64 : type,
                               (base_var[]){text, s->end, base_i32(b, 10)}, 2 + is_whole);
    base_var end = base_op_load_ptr(b, s->end), empty = base_op_eq_ptr(b, end, text);
    leave_if(s, base_op_or_bool(b, empty, base_op_load_bool(b, end)), parsing);
    return type == STIL_I32 ? base_op_i64_to_i32(b, value) : value;
}

static void call_program(stil_builder *b, stil_func *program, stil_var *const *args)
{
    stil_var *result = stil_result(stil_call(b, program, args, stil_num_params(program)), 0);
    stil_return(b, stil_type_of(result) == STIL_I32 ? result : stil_i32(b, 0));
}

static void parse_and_call(backend *to, stil_func *program, stil_builder *builder)
{
    base_builder b = {builder};
    starter s = {to->m, b, base_op_stack_slot(b, 8, 8)};
    stil_set_name(s.end.raw, "end");
    size_t count = stil_num_params(program);
    stil_var **args = heap_zeroed(to->heap, count, sizeof *args);
    buffer usage = {to->heap, {0}};
    say_text(&usage, "expected arguments:");
    base_stmt parsing = base_scope(b);
    leave_if(
        &s, base_op_ne_i32(b, (base_var){stil_param(to->main, 0)}, base_i32(b, (int32_t)count + 1)),
        parsing);
    for (size_t i = 0; args && i < count; i++) {
        const stil_var *param = stil_param(program, i);
        base_var argv = {stil_param(to->main, 1)};
        base_var text = base_op_load_ptr(
            b, base_op_add_ptr(b, argv, base_i64(b, (int64_t)(i + 1) * to->m->pointer_bits / 8)));
        stil_set_name(text.raw, "text");
        stil_set_name(args[i] = parse(&s, param, text, parsing).raw, stil_name(param));
        say(&usage, " %s:%s", stil_name(param) ? stil_name(param) : "",
            stil_annotation(param, "character") ? "char" : stil_type_of(param)->name);
    }
    call_program(builder, program, args);
    base_end(b);
    say_text(&usage, "\n");
    const stil_type *text_type = STIL_PTR;
    to->usage =
        import_c_function(to->m, "stil_usage", stil_func_type(to->m, &text_type, 1, NULL, 0));
    base_call(b, (base_func){to->usage}, (base_var[]){text_at(&s, "usage", text_of(&usage))}, 1);
    base_return(b, base_i32(b, 2));
}

static bool is_program(const stil_func *f)
{
    const stil_type *type = stil_type_of(f);
    if (!stil_body(f) || !is_visible(&f->symbol) || type->kind != STIL_TYPE_FUNC)
        return false;
    if (!stil_annotation(f, "program"))
        return !type->num_params &&
               (!type->num_results || (type->num_results == 1 && type->parts[0] == STIL_I32));
    for (size_t i = 0; i < type->num_params; i++)
        if (type->parts[i]->kind > STIL_TYPE_F64 ||
            (il_of(f) != base_il() && il_of(f)->parent != base_il()))
            return false;
    return true;
}

void add_main(backend *to)
{
    stil_func *program = stil_find_func(to->m, "main");
    if (!is_program(program))
        return;
    stil_set_name(program, unused_symbol_name(to->m, "program", "main"));
    stil_set_linkage(program, STIL_INTERNAL);
    const stil_type *types[] = {STIL_I32, STIL_PTR};
    bool has_args = stil_num_params(program) > 0;
    to->main =
        stil_new_func(to->m, "main", stil_func_type(to->m, types, has_args ? 2 : 0, types, 1));
    stil_set_linkage(to->main, STIL_EXPORTED);
    stil_set_name(stil_param(to->main, 0), "argc");
    stil_set_name(stil_param(to->main, 1), "argv");
    stil_builder *b = stil_build(to->main, 0);
    if (has_args)
        parse_and_call(to, program, b);
    else
        call_program(b, program, NULL);
    stil_finish(b);
}
