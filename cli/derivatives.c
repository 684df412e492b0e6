/* derivatives.c - --gradient and --tangent, and the derivatives that a file imports. */
#include "cli/cli.h"

static int declare(stil_module *module, const char *name, stil_func *(*ask)(stil_func *))
{
    if (!name)
        return EXIT_DONE;
    name += *name == '@';
    stil_func *f = stil_find_func(module, name);
    if (!stil_body(f))
        return complain(EXIT_BAD_INPUT, "there is no function @%s to differentiate", name);
    /* Its derivative has its linkage, and must not be dropped as unused. */
    for (const stil_func *other = stil_first_func(module); other; other = stil_next_func(other))
        if (stil_linkage_of(other) == STIL_EXPORTED)
            stil_set_linkage(f, STIL_EXPORTED);
    return ask(f) ? EXIT_DONE : show_diagnostics(module);
}

int declare_derivatives(stil_module *module, const options *o)
{
    const int status = declare(module, o->gradient, stil_gradient_of);
    return status == EXIT_DONE ? declare(module, o->tangent, stil_tangent_of) : status;
}

stil_func *named_derivative(stil_module *module, const options *o)
{
    const char *name = o->tangent ? o->tangent : o->gradient;
    stil_func *f = stil_find_func(module, name + (*name == '@'));
    return o->tangent ? stil_tangent_of(f) : stil_gradient_of(f);
}

bool is_derivative(const stil_func *f)
{
    return stil_linkage_of(f) == STIL_IMPORTED &&
           (has_ending(stil_name(f), ".gradient") || has_ending(stil_name(f), ".tangent"));
}

int define_derivatives(stil_module *module)
{
    for (const stil_func *f = stil_first_func(module); f; f = stil_next_func(f))
        if (is_derivative(f))
            return stil_differentiate(module) ? EXIT_DONE : show_diagnostics(module);
    return EXIT_DONE;
}
