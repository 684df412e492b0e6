/* scripts.c - the module that holds scripts, and the outermost function of each. */
#include "tests/support/scripts/scripts.h"

#include "tests/support/scripts/writer.h"

static void script(writer *w, uint64_t seed)
{
    char called[40];
    snprintf(called, sizeof called, "script_%llu", (unsigned long long)seed);
    closure_func f = closure_func_from(new_int_func(w->m, called, 3));
    stil_set_linkage(f.raw, STIL_EXPORTED);
    w->seed = seed;
    w->num_names = w->budget = 0;
    w->b = closure_build(f, w->flags);
    JS("function %s(h0) {\nfuel = %d;\nkept = ", called, FUEL);
    closure_set_global(w->b, w->fuel, closure_i32(w->b, FUEL));
    begin_script_function(w, closure_op_i64_to_i32(w->b, closure_param(f, 0)));
    closure_set_global(w->b, w->kept, script_function(w));
    JS(";\n");
    w->budget = 60 + pick(w, 200);
    finish_script_function(w);
    JS("\n");
    closure_finish(w->b);
}

stil_module *new_script_module(void)
{
    stil_module *m =
        read_with(NULL, "stil 1 closure\n"
                        "import func @emit(i64)\n"
                        "global @fuel: i32 = 0\n"
                        "global @kept: closure<func(i32) -> (i32, i32, bool)> = \"null\"\n"
                        "func @bump(%c: cell<i32>) { %old = read_cell %c; %new = add_i32 %old, 1; "
                        "write_cell %c, %new }\n"
                        "func @call_kept(%x: i32) -> (i32, i32, bool) [inline=never] {\n"
                        "  %f = get @kept; %code = closure_code %f; %r, %e, %thrown = call "
                        "%code(%f, %x); return %r, %e, %thrown\n"
                        "}\n");
    assert_verifies(m);
    return m;
}

void write_scripts(stil_module *m, uint64_t first_seed, uint64_t count, unsigned flags,
                   FILE *javascript)
{
    fputs("let fuel, kept;\nconst callKept = (x) => kept(x);\n"
          "function* range(i, to, by) { for (; by > 0 ? i < to : i > to; i += by) yield i; }\n",
          javascript);
    const stil_type *i32 = STIL_I32,
                    *signature = stil_throwing_type(m, stil_func_type(m, &i32, 1, &i32, 1), i32);
    writer w = {0,
                javascript,
                m,
                flags,
                signature,
                stil_closure_type(m, signature),
                {stil_find_func(m, "emit")},
                {stil_find_func(m, "bump")},
                {stil_find_func(m, "call_kept")},
                stil_find_symbol(m, "fuel"),
                .kept = stil_find_symbol(m, "kept")};
    for (uint64_t i = 0; i < count; i++)
        script(&w, first_seed + i);
}
