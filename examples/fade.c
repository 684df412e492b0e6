/* fade.c - defines an IL with two operators of its own, builds a loop in it, prints it, calls it.
 */
#include <stdlib.h>

#define STIL_IL shade
#define STIL_TABLE_1 <stil/ops/float.def>
#define STIL_TABLE_2 "fade.def"
#define STIL_IMPLEMENT
#include <stil/functor.h>

/* while (level < goal) level = lerp(level, 1, 0.25); return gamma(level) */
static shade_func build_fade(stil_module *module)
{
    const stil_type *reals[] = {STIL_F64, STIL_F64};
    shade_func fade = shade_new_func(module, "fade", stil_func_type(module, reals, 2, reals, 1));
    shade_builder b = shade_build(fade, 0);
    shade_local level = shade_declare(b, "level", shade_param(fade, 0));
    shade_local goal = shade_declare(b, "goal", shade_param(fade, 1));

    shade_while(b);
    shade_do(b, shade_op_lt_f64(b, shade_get(b, level), shade_get(b, goal)));
    shade_set(b, level, shade_op_lerp(b, shade_get(b, level), shade_f64(b, 1), shade_f64(b, 0.25)));
    shade_end(b);
    shade_return(b, shade_op_gamma(b, 2.2, shade_get(b, level)));
    shade_finish(b);
    return fade;
}

int main(void)
{
    stil_module *module = stil_new_module(shade_il(), NULL);
    shade_func fade = build_fade(module);

    /* Any mistake so far is a diagnostic, so this is the one place to check. */
    stil_code *code = stil_compile(module, NULL);
    stil_print_diagnostics(stderr, module, 0);
    stil_print(stdout, module, 0);

    double (*call)(double, double) =
        (double (*)(double, double))stil_code_func(code, stil_name(fade.raw));
    if (call)
        printf("\nfade(0, 0.5) = %g\n", call(0, 0.5));

    stil_code_release(code);
    stil_module_release(module);
    return call ? EXIT_SUCCESS : EXIT_FAILURE;
}
