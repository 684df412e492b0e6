/* paint_rules.h - the functions and objects that paint.def names. */
#ifndef TESTS_PAINT_RULES_H
#define TESTS_PAINT_RULES_H

extern int64_t paint_ticks;
static const rgb paint_white = {1, 1, 1};

static inline size_t paint_format_brush(char *text, const void *value)
{
    text[0] = (char)*(const int32_t *)value;
    return text[0] >= 'a' && text[0] <= 'z';
}

static inline bool paint_parse_brush(const char *text, size_t length, void *value)
{
    *(int32_t *)value = length == 1 ? text[0] : 0;
    return length == 1;
}

static inline const char *paint_vector_shape(stil_shape *shape)
{
    if (shape->num_args != 2 || !shape->args[0].type || shape->args[1].integer < 1)
        return "expected a type and a length";
    shape->element = shape->args[0].type;
    shape->num_elements = (size_t)shape->args[1].integer;
    return NULL;
}

static inline bool paint_sum_rule(stil_typing *t)
{
    for (size_t i = 0; i < t->num_operands; i++)
        if (t->operands[i] != STIL_F64)
            return stil_reject(t, "cannot add %s", stil_type_name(t->operands[i]));
    return true;
}

static inline stil_trap_code paint_sum(const stil_eval *e)
{
    double sum = 0;
    for (uint32_t i = 0; i < e->site->num_operands; i++)
        sum += *(const double *)STIL_OPERAND(e, i);
    *(double *)STIL_RESULT(e, 0) = sum;
    return STIL_NO_TRAP;
}

static inline stil_trap_code paint_length(const stil_eval *e)
{
    *(int64_t *)STIL_RESULT(e, 0) = (int64_t)stil_type_num_elements(e->site->types[0]);
    return STIL_NO_TRAP;
}

#endif
