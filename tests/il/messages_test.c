/* messages_test.c - a message says what is wrong, however long or alike the names in it are. */
#include <stil/base.h>
#include <stil/closure.h>
#include <stil/lower.h>

#include "tests/support/support.h"

enum { WIDE = 5000 };

static const stil_type *wide_tuple(stil_module *m, const stil_type *last)
{
    static const stil_type *elements[WIDE];
    for (size_t i = 0; i < WIDE; i++)
        elements[i] = i + 1 < WIDE ? STIL_I64 : last;
    return stil_tuple_type(m, elements, WIDE);
}

/* The message is short, and has these words in this order. */
static void assert_says(stil_module *m, const char *const *words)
{
    const char *message = stil_first_diagnostic(m)->message, *at = message;
    assert_in_range(strlen(message), 1, 600);
    for (; *words; words++)
        if (!at || !(at = strstr(at, *words)))
            fail_msg("no '%s' in: %s", *words, message);
    stil_module_release(m);
}

#define ASSERT_SAYS(m, ...) assert_says(m, (const char *const[]){__VA_ARGS__, NULL})

TEST(a_wide_type_loses_its_middle)
{
    stil_module *m = stil_new_module(base_il(), NULL);
    stil_func *f = new_int_func(m, "f", 1);
    stil_element(stil_build(f, 0), stil_default_value(f, wide_tuple(m, STIL_F32)), WIDE);
    ASSERT_SAYS(m, "tuple<i64, i64", " ... ", "f32> has no element 5000");

    /* An operator's own rule words this one. */
    m = stil_new_module(closure_il(), NULL);
    f = new_int_func(m, "f", 1);
    closure_builder b = closure_build(closure_func_from(f), 0);
    closure_var one = closure_var_from(stil_default_value(f, wide_tuple(m, STIL_F32))),
                other = closure_var_from(stil_default_value(f, wide_tuple(m, STIL_BOOL)));
    closure_op_write_cell(b, closure_op_new_cell(b, one), other);
    ASSERT_SAYS(m, "write_cell: a cell<tuple<", "f32>> cannot hold tuple<", "bool>");
}

TEST(so_does_a_long_name)
{
    static const char *const pieces[] = {"abc", "\xe2\x82\xac", "a b", "(<("};
    for (size_t i = 0; i < LENGTH(pieces); i++) {
        static char name[3 * WIDE + 1];
        for (size_t k = 0; k < WIDE; k++)
            memcpy(name + 3 * k, pieces[i], 3);
        stil_module *m = stil_new_module(base_il(), NULL);
        stil_func *f = new_int_func(m, name, 1);
        stil_finish(stil_build(f, 0));
        const char *message = stil_first_diagnostic(m)->message, *gap = strstr(message, " ... ");
        assert_non_null(gap);
        assert_non_null(strstr(gap, "can reach its end without returning a value"));
        if (*pieces[i] == '\xe2')
            assert_true(gap[-1] == '\xac' && gap[5] == '\xe2');
        stil_module_release(m);
    }
}

TEST(a_handle_of_a_namesake)
{
    for (int kind = 0; kind < 3; kind++) {
        stil_module *m = stil_new_module(base_il(), NULL),
                    *other = stil_new_module(base_il(), NULL);
        stil_builder *own = stil_build_gotos(new_int_func(m, "f", 1), 0),
                     *foreign = stil_build_gotos(new_int_func(other, "f", 1), 0);
        if (kind == 0)
            stil_return(own, stil_param(stil_builder_func(foreign), 0));
        else if (kind == 1)
            stil_get(own, stil_declare_unwritten(foreign, "x", STIL_I64));
        else
            stil_goto(own, stil_new_label(foreign, "x"));
        ASSERT_SAYS(m, "belongs to @f of another module");
        stil_module_release(other);
    }
}

TEST(a_handle_from_before_a_lowering)
{
    for (int kind = 0; kind < 3; kind++) {
        stil_module *m = read_with(NULL, "stil 1 closure\nfunc @f(%x: i64) -> i64 { return %x }");
        stil_func *old = stil_find_func(m, "f");
        assert_true(stil_lower(m));
        stil_func *f = stil_find_func(m, "f");
        stil_builder *cursor = stil_new_cursor(f);
        stil_cursor_at_end(cursor, stil_first_block(f));
        if (kind == 0)
            stil_copy(cursor, stil_param(old, 0));
        else if (kind == 1)
            stil_func_value(cursor, old);
        else
            stil_new_var(f, NULL, stil_type_of(old));
        ASSERT_SAYS(m, "belongs to", "this module as it was before it was lowered");
    }
}

RUN_TESTS(CASE(a_wide_type_loses_its_middle), CASE(so_does_a_long_name),
          CASE(a_handle_of_a_namesake), CASE(a_handle_from_before_a_lowering))
