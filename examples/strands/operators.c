/* operators.c - choosing the operator of High that a mark or a built-in function means. */
#include <string.h>

#include "front.h"

static bool is_number(high_var x)
{
    return is_kind(x, STIL_TYPE_I64) || is_kind(x, STIL_TYPE_F64);
}

static high_var as_real(parser *p, high_var x)
{
    return is_kind(x, STIL_TYPE_I64) ? high_op_i64_to_f64(p->b, x) : x;
}

/* The operator STEM_i64 of `base` if all are ints and it has one, or else STEM_f64; or poison. */
static high_var on_numbers(parser *p, const char *stem, const high_var *args, size_t count)
{
    stil_var *operands[2];
    bool are_ints = true;
    for (size_t i = 0; i < count; i++) {
        if (count > 2 || !is_number(args[i]))
            return (high_var){NULL};
        are_ints &= is_kind(args[i], STIL_TYPE_I64);
    }
    for (int is_real = !are_ints; is_real <= 1; is_real++) {
        char full[MAX_NAME + 4];
        snprintf(full, sizeof full, "%s_%s", stem, is_real ? "f64" : "i64");
        int opcode = stil_find_op(high_il(), full);
        if (opcode < 0 || high_il()->ops[opcode]->num_operands != count)
            continue;
        for (size_t i = 0; i < count; i++)
            operands[i] = (is_real ? as_real(p, args[i]) : args[i]).raw;
        return (high_var){stil_result(stil_emit(p->b.raw, opcode, NULL, operands, count), 0)};
    }
    return (high_var){NULL};
}

/* A multiple of a tensor or a field; or poison. */
static high_var scale(parser *p, high_var factor, high_var x)
{
    if (is_number(factor) && is_kind(x, high_TYPE_tensor))
        return high_op_scale(p->b, as_real(p, factor), x);
    if (is_number(factor) && is_kind(x, high_TYPE_field))
        return high_op_scale_field(p->b, x, as_real(p, factor));
    return (high_var){NULL};
}

static high_var inverse(parser *p, high_var x)
{
    return high_op_div_f64(p->b, high_f64(p->b, 1), as_real(p, x));
}

high_var negate(parser *p, high_var x, stil_pos position)
{
    high_at(p->b, position);
    high_var made = is_number(x) ? on_numbers(p, "neg", &x, 1) : scale(p, high_f64(p->b, -1), x);
    if (!made.raw)
        fail(p, position, "'-' does not apply to %s", type_name(high_type_of(x)).text);
    return made;
}

static high_var on_others(parser *p, const char *mark, high_var x, high_var y, stil_pos position)
{
    high_builder b = p->b;
    bool is_alike = high_type_of(x) == high_type_of(y), subtracts = *mark == '-';
    bool are_tensors = is_kind(x, high_TYPE_tensor) && is_kind(y, high_TYPE_tensor);
    if ((*mark == '+' || subtracts) && is_alike && are_tensors)
        return (subtracts ? high_op_sub_tensor : high_op_add_tensor)(b, x, y);
    if ((*mark == '+' || subtracts) && is_alike && is_kind(x, high_TYPE_field))
        return high_op_add_field(b, x, subtracts ? negate(p, y, position) : y);
    if (*mark == '*')
        return is_number(x) ? scale(p, x, y) : scale(p, y, x);
    if (*mark == '/' && is_number(y))
        return scale(p, inverse(p, y), x);
    if (strcmp(mark, "•") == 0 && are_tensors)
        return high_op_matmul(b, x, y);
    if (strcmp(mark, "×") == 0 && are_tensors)
        return high_op_cross(b, x, y);
    if ((*mark == '=' || *mark == '!') && is_alike && is_kind(x, STIL_TYPE_BOOL))
        return (*mark == '=' ? high_op_eq_bool : high_op_ne_bool)(b, x, y);
    return (high_var){NULL};
}

high_var apply_operator(parser *p, const char *mark, high_var x, high_var y, stil_pos position)
{
    static const char *const stems[][2] = {{"+", "add"}, {"-", "sub"}, {"*", "mul"}, {"/", "div"},
                                           {"%", "rem"}, {"<", "lt"},  {"<=", "le"}, {">", "gt"},
                                           {">=", "ge"}, {"==", "eq"}, {"!=", "ne"}};
    high_at(p->b, position);
    high_var made = {NULL};
    for (size_t i = 0; i < sizeof stems / sizeof *stems; i++)
        if (strcmp(mark, stems[i][0]) == 0)
            made = on_numbers(p, stems[i][1], (high_var[]){x, y}, 2);
    if (!made.raw)
        made = on_others(p, mark, x, y, position);
    if (!made.raw)
        fail(p, position, "'%s' does not apply to %s and %s", mark, type_name(high_type_of(x)).text,
             type_name(high_type_of(y)).text);
    return made;
}

static high_var size_of(parser *p, high_var image)
{
    high_var sizes[3];
    int64_t axes = axes_of(high_type_of(image));
    for (int64_t axis = 0; axis < axes; axis++)
        sizes[axis] = high_op_i32_to_f64(p->b, high_op_image_size(p->b, axis, image));
    return high_cons(p->b, cube_type(p->m, 1, axes), sizes, (size_t)axes);
}

static high_var of_one(parser *p, const char *called, high_var x)
{
    high_builder b = p->b;
    if (strcmp(called, "real") == 0 && is_number(x))
        return as_real(p, x);
    if (strcmp(called, "int") == 0 && is_kind(x, STIL_TYPE_F64))
        return high_op_f64_to_i64_sat(b, x);
    if (strcmp(called, "size") == 0 && is_kind(x, high_TYPE_fimage))
        return size_of(p, x);
    if (strcmp(called, "norm") == 0 && is_kind(x, high_TYPE_tensor))
        return high_op_norm(b, x);
    if (strcmp(called, "normalize") == 0 && is_kind(x, high_TYPE_tensor))
        return scale(p, inverse(p, high_op_norm(b, x)), x);
    if (strcmp(called, "transpose") == 0 && is_kind(x, high_TYPE_tensor))
        return high_op_transpose(b, x);
    return (high_var){NULL};
}

high_var apply_builtin(parser *p, const name *builtin, const high_var *args, size_t count)
{
    char word[MAX_NAME + 2];
    snprintf(word, sizeof word, " %s ", builtin->text);
    high_at(p->b, builtin->position);
    high_var made = {NULL};
    if (strstr(" abs floor ceil sqrt exp log pow sin cos tan asin acos atan2 min max ", word))
        made = on_numbers(p, builtin->text, args, count);
    else if (strcmp(builtin->text, "inside") == 0 && count == 2 &&
             is_kind(args[1], high_TYPE_field))
        made =
            high_op_inside(p->b, args[1],
                           convert(p, args[0], cube_type(p->m, 1, axes_of(high_type_of(args[1]))),
                                   builtin->position));
    else if (count == 1)
        made = of_one(p, builtin->text, args[0]);
    if (!made.raw)
        fail(p, builtin->position, "there is no function '%s' for these arguments", builtin->text);
    return made;
}
