/* The reader of C meanings.  The input is a prelude, an at sign and an expression, which need not
 * be C that a compiler would take. */
#include <stdlib.h>
#include <string.h>

#include "tests/fuzz/fuzz.h"

/* The operands have the names that the seeds use most. */
static const stil_field fields[] = {
    {STIL_TYPE_I64, NULL}, {STIL_TYPE_I64, "a"}, {STIL_TYPE_I32, "b"}, {STIL_TYPE_I32, "i"},
    {STIL_TYPE_I64, "n"},  {STIL_TYPE_F32, "x"}, {STIL_TYPE_F64, "t"}, {STIL_TYPE_DECLARED, "p"}};
enum { NUM_OPERANDS = COUNT_OF(fields) - 1 };

static stil_module *apply_last_op(const stil_il *il)
{
    stil_module *m = stil_new_module(il, &fuzz_options);
    const stil_type *types[COUNT_OF(fields)];
    stil_var *operands[NUM_OPERANDS];
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        types[i] = i < NUM_OPERANDS ? stil_scalar_type(fields[i].kind)
                                    : stil_declared_type(m, "pixel", NULL, 0);
    stil_func *f = stil_new_func(m, "f", stil_func_type(m, types + 1, NUM_OPERANDS, types, 1));
    stil_builder *b = stil_build(f, 0);
    for (size_t i = 0; i < NUM_OPERANDS; i++)
        operands[i] = stil_param(f, i);
    stil_return(b,
                stil_result(stil_emit(b, (int)il->num_ops - 1, NULL, operands, NUM_OPERANDS), 0));
    stil_finish(b);
    return m;
}

/* A compiler would have refused two cases with one value. */
static bool is_fault_of_the_input(const stil_module *m)
{
    return strstr(stil_first_diagnostic(m)->message, "case");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const stil_type_desc pixel = {"pixel", "", "pixel", 3, 1, NULL}, *types[] = {&pixel};
    char *prelude = strndup((const char *)data, size), *at = strrchr(prelude, '@');
    if (at)
        *at = '\0';
    const stil_clause clauses[] = {{STIL_CLAUSE_C, .text = at ? at + 1 : prelude}, {0}};
    const stil_op_desc op = {"tried",      "", "input", STIL_EFFECTS, 1,
                             NUM_OPERANDS, 0,  fields,  fields + 1,   .clauses = clauses};
    const size_t count = base_il()->num_ops;
    const stil_op_desc **ops = calloc(count + 1, sizeof *ops);
    memcpy(ops, base_il()->ops, count * sizeof *ops);
    ops[count] = &op;
    const stil_il il = {STIL_IL_VERSION,
                        "fuzzed",
                        ops,
                        count + 1,
                        types,
                        1,
                        .preludes = (const char *const *)&prelude,
                        at != NULL,
                        .parent = base_il()};

    stil_module *log = stil_check_meanings(&il), *m = apply_last_op(&il);
    if (!stil_lower(m) && stil_ok(log) && !is_fault_of_the_input(m))
        require_ok(m, "a meaning that is read cannot be built");
    if (stil_ok(m) && !stil_verify(m))
        require_ok(m, "a meaning has been built wrongly");
    exercise(m);
    stil_module_release(log);
    free(ops);
    free(prelude);
    return 0;
}
