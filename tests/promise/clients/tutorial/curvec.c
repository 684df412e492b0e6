/* curvec.c */
#include "curve.h"

int main(void)
{
    static char text[10000];
    text[fread(text, 1, sizeof text - 1, stdin)] = '\0';
    stil_module *module = parse("input", text);
    bool is_done = stil_ok(module) && stil_optimize(module, NULL) && stil_lower(module) &&
                   stil_print_c(stdout, module, 0);
    stil_print_diagnostics(stderr, module, 0);
    stil_module_release(module);
    return !is_done;
}
