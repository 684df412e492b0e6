/* parse.c */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "curve.h"

static const char *at;
static stil_pos here;
static stil_module *module;
static curve_builder b;

/* Moves on so many characters, and then past space and comments. */
static void skip(size_t count)
{
    for (bool in_comment = false; *at; at++, count -= count > 0) {
        in_comment |= strncmp(at, "/*", 2) == 0;
        if (!count && !in_comment && !isspace((unsigned char)*at))
            break;
        here.line += *at == '\n';
        here.column = *at == '\n' ? 1 : here.column + 1;
        in_comment &= *at != '\n';
    }
}

static bool accept(const char *text)
{
    size_t length = strlen(text);
    if (strncmp(at, text, length) != 0 || (isalpha(*text) && isalpha((unsigned char)at[length])))
        return false;
    curve_at(b, here);
    skip(length);
    return true;
}

static void require(bool holds, stil_pos where, const char *complaint)
{
    if (!holds && stil_ok(module))
        stil_error(module, where, "%s", complaint);
}

static void expect(const char *text)
{
    require(accept(text), here, "this is unexpected");
}

static void read_name(char name[32])
{
    *name = '\0';
    require(sscanf(at, "%31[a-z]", name) == 1, here, "expected a name");
    skip(strlen(name));
}

static curve_var sum(void);

static curve_var factor(void)
{
    stil_pos start = here;
    if (accept("clamp"))
        return curve_op_clamp(b, factor());
    if (accept("smooth"))
        return curve_op_smooth(b, factor());
    if (accept("(")) {
        curve_var inner = sum();
        expect(")");
        return inner;
    }
    char *end, name[32];
    if (isdigit((unsigned char)*at)) {
        double number = strtod(at, &end);
        skip((size_t)(end - at));
        return curve_f64(b, number);
    }
    read_name(name);
    require(curve_lookup(b, name), start, "this name has no value");
    return curve_get_binding(b, curve_lookup(b, name));
}

static curve_var product(void)
{
    curve_var left = factor();
    while (accept("*"))
        left = curve_op_mul_f64(b, left, factor());
    return left;
}

static curve_var sum(void)
{
    curve_var left = product();
    while (accept("+"))
        left = curve_op_add_f64(b, left, product());
    return left;
}

static void assign(const char *name, curve_var value)
{
    curve_define(b, curve_bind(b, name, STIL_F64, STIL_HOISTED), value);
}

static void statement(void)
{
    if (accept("repeat")) {
        curve_range(b, curve_i32(b, 0), curve_op_f64_to_i32_sat(b, sum()), 1);
        expect("{");
        while (stil_ok(module) && !accept("}"))
            statement();
        curve_end(b);
    } else if (accept("return")) {
        curve_return(b, sum());
        expect(";");
    } else {
        char name[32];
        read_name(name);
        expect("=");
        assign(name, sum());
        expect(";");
    }
}

stil_module *parse(const char *file, const char *text)
{
    module = stil_new_module(curve_il(), NULL);
    here = (stil_pos){stil_new_source(module, file, text, strlen(text)), 1, 1};
    at = text;
    const stil_type *real = STIL_F64;
    curve_func f = curve_new_func(module, "curve", stil_func_type(module, &real, 1, &real, 1));
    b = curve_build(f, 0);
    assign("x", curve_param(f, 0));
    for (skip(0); *at && stil_ok(module);)
        statement();
    if (stil_ok(module))
        curve_finish(b);
    return module;
}
