/* behaviour.c - comparing what two modules do in the interpreter. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/fuzz/fuzz.h"

enum { MAX_FUNCS = 4, MAX_VALUES = 8, MAX_STEPS = 2000, MAX_BYTES = 1 << 20 };

/* Passes may move what lies in memory, and change the bits of a NaN; these would show it. */
static bool may_differ(const stil_module *module)
{
    static const char *const words[] = {"ptr_to_",   "_to_ptr",  "sub_ptr",  "lt_ptr",
                                        "le_ptr",    "eq_ptr",   "ne_ptr",   "store_f",
                                        "store_ptr", "_to_bits", "copysign", "import func"};
    char *text = stil_to_string(module, 0);
    bool found = !text;
    for (size_t i = 0; !found && i < COUNT_OF(words); i++)
        found = strstr(text, words[i]);
    free(text);
    return found;
}

static bool are_numbers(stil_types types)
{
    for (size_t i = 0; i < types.count; i++)
        if (stil_type_kind_of(types.items[i]) > STIL_TYPE_F64)
            return false;
    return types.count <= MAX_VALUES;
}

static stil_value argument(const stil_type *type, size_t index)
{
    const int number = 5 - 3 * (int)index;
    return type == STIL_BOOL  ? (stil_value){.boolean = index % 2}
           : type == STIL_I32 ? (stil_value){.i32 = number}
           : type == STIL_I64 ? (stil_value){.i64 = number}
           : type == STIL_F32 ? (stil_value){.f32 = (float)number / 2}
                              : (stil_value){.f64 = number / 2.0};
}

static void put_value(FILE *file, const stil_type *type, stil_value value)
{
    char text[64] = "nan";
    if (!(type == STIL_F32 && isnan(value.f32)) && !(type == STIL_F64 && isnan(value.f64)))
        stil_format_value(text, sizeof text, type, value);
    fprintf(file, " %s", text);
}

/* Running out of something, or a fault that only the interpreter sees. */
static bool is_inconclusive(stil_trap_code code)
{
    return code >= STIL_TRAP_BAD_ACCESS && code <= STIL_TRAP_NO_MEANING;
}

/* What the function prints and how it ends, for the caller to free; NULL if that says nothing. */
static char *outcome(const stil_program *program, const stil_func *func)
{
    const stil_types params = stil_type_params(stil_type_of(func)),
                     results = stil_type_results(stil_type_of(func));
    if (!stil_body(func) || !are_numbers(params) || !are_numbers(results))
        return NULL;
    char *text = NULL;
    size_t length = 0;
    FILE *file = open_memstream(&text, &length);
    const stil_context_options limits = {MAX_STEPS, MAX_BYTES / 4, MAX_BYTES, .output = file};
    stil_context *context = stil_new_context(program, &limits);
    stil_value args[MAX_VALUES], values[MAX_VALUES];
    for (size_t i = 0; i < params.count; i++)
        args[i] = argument(params.items[i], i);
    const stil_status status = stil_run(context, func, args, params.count, values);
    const stil_trap_code code = status == STIL_TRAPPED ? stil_last_trap(context)->code : 0;
    fprintf(file, "@%s: status %d, trap %u,", stil_name(func), (int)status, code);
    for (size_t i = 0; status < STIL_DIED && i < results.count; i++)
        put_value(file, results.items[i], values[i]);
    fclose(file);
    if (!context || is_inconclusive(code)) {
        free(text);
        text = NULL;
    }
    stil_context_release(context);
    return text;
}

void require_same_behaviour(stil_module *before, stil_module *after, const char *fault)
{
    stil_program *old = stil_new_program(before), *new = stil_new_program(after);
    stil_func *func = old && new ? stil_first_func(before) : NULL;
    for (size_t i = 0; func && i < MAX_FUNCS; i++, func = stil_next_func(func)) {
        const stil_func *same = stil_find_func(after, stil_name(func));
        char *expected = same ? outcome(old, func) : NULL;
        char *found = expected ? outcome(new, same) : NULL;
        if (found && strcmp(expected, found) != 0 && !may_differ(before)) {
            printf("expected %s\nfound %s\n", expected, found);
            found_fault(fault, stil_to_string(before, 0), stil_to_string(after, 0));
        }
        free(expected);
        free(found);
    }
    stil_program_release(old);
    stil_program_release(new);
}
