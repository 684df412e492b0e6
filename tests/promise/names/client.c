/* client.c - a program that uses the names of mine.def, in the typed face and in a saved file.
 * With LATER defined, it also uses the stock entries that have come to have those names. */
#include <stdlib.h>

#define STIL_IL mine
#ifdef LISTS_TABLES
#define STIL_TABLE_1 "mine.def"
#define STIL_TABLE_2 <stil/ops/int.def>
#define STIL_TABLE_3 <stil/ops/memory.def>
#else
#define STIL_WITH_BASE
#define STIL_TABLE_1 "mine.def"
#endif
#define STIL_IMPLEMENT
#include <stil/functor.h>

/* Optimises the module, prints its function's result for 1, and releases it. */
static void show(stil_module *m)
{
    stil_optimize(m, NULL);
    stil_program *program = stil_new_program(m);
    stil_context *context = stil_new_context(program, NULL);
    stil_value argument = {.i64 = 1}, result = {0};
    stil_run(context, stil_first_func(m), &argument, 1, &result);
    printf("%lld\n", (long long)result.i64);
    stil_print_diagnostics(stdout, m, 0);
    stil_context_release(context);
    stil_program_release(program);
    stil_module_release(m);
}

static mine_builder begin(stil_module *m)
{
    const stil_type *word = STIL_I64;
    return mine_build(mine_new_func(m, "f", stil_func_type(m, &word, 1, &word, 1)), 0);
}

static void use_own_names(void)
{
    stil_module *m = stil_new_module(mine_il(), NULL);
    mine_builder b = begin(m);
    mine_var sum = mine_op_boost(b, mine_op_boost(b, mine_param(mine_builder_func(b), 0)));
    mine_var money = mine_op_cents(b, sum);
    printf("%s %d %d\n", stil_type_name(mine_type_of(money)),
           stil_type_kind_of(stil_declared_type(m, "money", NULL, 0)) == mine_TYPE_money,
           stil_find_op(mine_il(), "boost") == mine_OP_boost);
    mine_return(b, mine_op_worth(b, money));
    mine_finish(b);
    show(m);
}

static void use_text(const char *text)
{
    stil_registry *registry = stil_new_registry();
    if (!stil_register_il(registry, mine_il()))
        puts(stil_registry_error(registry));
    stil_module *m = stil_read_text(registry, "text", text, strlen(text), NULL);
    char *printed = stil_to_string(m, 0);
    puts(printed && strcmp(printed, text) == 0 ? "whole" : "changed");
    free(printed);
    show(m);
    stil_registry_release(registry);
}

#ifdef LATER
static void use_stock_names(void)
{
    stil_module *m = stil_new_module(mine_il(), NULL);
    mine_builder b = begin(m);
    const stil_type *type = mine_type_of(mine_op_dollars(b, mine_f32(b, 1)));
    printf("%s %d\n", stil_type_name(type), stil_type_kind_of(type) == mine_stock_TYPE_money);
    mine_return(b, mine_stock_op_boost(b, mine_op_boost(b, mine_param(mine_builder_func(b), 0))));
    mine_finish(b);
    char *text = stil_to_string(m, 0);
    stil_module_release(m);
    use_text(text);
    free(text);
}
#endif

int main(void)
{
    static char saved[1000];
    if (!fread(saved, 1, sizeof saved - 1, stdin))
        return 1;
    use_own_names();
    use_text(saved);
#ifdef LATER
    use_stock_names();
#endif
    return 0;
}
