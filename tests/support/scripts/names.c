/* names.c - a script's names.  One is used only where JavaScript is sure to have initialised it. */
#include "tests/support/scripts/writer.h"

name *add_script_name(writer *w, char letter, int number)
{
    assert_true(w->num_names < MOST_NAMES);
    w->names[w->num_names] = (name){{letter, (char)('0' + number)}, .is_usable = false};
    return &w->names[w->num_names++];
}

const name *some_name(writer *w, bool is_function, bool to_write)
{
    for (int tries = 0; tries < 8; tries++) {
        const name *n = &w->names[pick(w, w->num_names)];
        for (const name *later = n; later < w->names + w->num_names; later++)
            n = strcmp(later->text, n->text) == 0 ? later : n;
        if (n->is_usable && (n->text[0] == 'f') == is_function && !(to_write && n->is_constant))
            return n;
    }
    return NULL;
}

stil_binding *bind_script_name(writer *w, const name *n)
{
    return closure_bind(w->b, n->text, n->text[0] == 'f' ? w->function : STIL_I32,
                        n->text[0] == 'h' ? STIL_HOISTED
                        : n->is_constant  ? STIL_CONST
                                          : STIL_LET);
}

closure_var read_script_name(writer *w, const name *n)
{
    return closure_get_binding(w->b, closure_lookup(w->b, n->text));
}

void write_script_name(writer *w, const name *n, closure_var value)
{
    closure_set_binding(w->b, closure_lookup(w->b, n->text), value);
}

/* Opens a block of names with one variable in it, which close_names takes away. */
const name *open_with(writer *w, closure_var value, bool is_constant)
{
    name *n = add_script_name(w, 'v', pick(w, 5));
    n->is_usable = true;
    n->is_constant = is_constant;
    closure_open_names(w->b);
    closure_define(w->b, bind_script_name(w, n), value);
    return n;
}

void close_names(writer *w, int count)
{
    closure_close_names(w->b);
    w->num_names -= count;
}
