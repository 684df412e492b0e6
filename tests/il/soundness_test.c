/* Passes and back ends skip verifying a function that is known to be sound.  No edit leaves it so.
 */
#include "tests/support/programs.h"

static bool receive_rule(stil_typing *t)
{
    t->results[0] = stil_item_attrs(t->attrs[0].symbol)[0].type;
    return true;
}

#define STIL_IL ports
#define STIL_TABLE_1 "tests/il/ports.def"
#define STIL_IMPLEMENT
#include <stil/functor.h>

#include "il/links.h"

typedef struct {
    stil_func *f;
    stil_block *entry, *join;
    stil_var *x, *y, *loose_var;
    stil_assign *loose_assign;
    stil_stmt *loose_stmt;
    stil_builder *cursor;
} sample;

/* All that an edit needs is made first, so that only the edit follows verifying. */
static sample new_sample(void)
{
    stil_func *f =
        stil_first_func(read_base("func @f(%p: i64) -> i64 {\n"
                                  "  ^entry: %x = add_i64 %p, 1; %y = add_i64 %x, 1\n"
                                  "  switch %p { case 0 { ^arm: } default { ^other: } }\n"
                                  "  ^join: %z: i64 = phi ^arm %p, ^other %x\n"
                                  "  loop { ^head: return %z }\n"
                                  "}"));
    sample s = {f, block_named(f, "entry"), block_named(f, "join"), var_named(f, "x"),
                .y = var_named(f, "y")};
    s.loose_var = stil_new_var(f, NULL, STIL_I64);
    s.loose_assign = stil_new_assign(
        f, &(stil_rhs){.kind = STIL_RHS_VAR, .operands = &s.y, .num_operands = 1}, NULL, 1);
    s.loose_stmt = stil_mk_scope(f, NULL);
    s.cursor = stil_new_cursor(f);
    stil_cursor_before(s.cursor, stil_def(s.x));
    assert_verifies(stil_module_of(f));
    assert_true(f->is_sound);
    return s;
}

static stil_stmt *around(const stil_block *b)
{
    return (stil_stmt *)parent_of(func_of(b), (const node *)b);
}

static stil_stmt *loop_of(const sample *s)
{
    return stil_loop_of(block_named(s->f, "head"));
}

static void assert_is_suspect(const sample *s, const char *edit)
{
    if (s->f->is_sound)
        fail_msg("the function is taken to be sound after %s", edit);
    stil_module_release(stil_module_of(s->f));
}

#define AFTER(...) (s = new_sample(), (__VA_ARGS__), assert_is_suspect(&s, #__VA_ARGS__))

TEST(each_edit_makes_its_function_suspect)
{
    sample s;
    AFTER(stil_replace_var(s.x, s.y));
    AFTER(stil_set_operand(stil_def(s.x), 0, s.y));
    AFTER(stil_append(s.join, stil_def(s.x)));
    AFTER(stil_insert_before(stil_def(s.x), s.loose_assign));
    AFTER(stil_erase(s.loose_assign));
    AFTER(stil_add_phi(s.join, s.loose_var));
    AFTER(stil_set_phi_operand(stil_first_phi(s.join), block_named(s.f, "arm"), s.loose_var));
    AFTER(stil_set_exit(s.join, STIL_EXIT_RETURN, &s.loose_var, 1));
    AFTER(stil_set_break(block_named(s.f, "head"), loop_of(&s)));
    AFTER(stil_set_continue(block_named(s.f, "head"), loop_of(&s)));
    AFTER(stil_set_trap(s.join, STIL_TRAP_USER));
    AFTER(stil_split_block(s.entry, stil_def(s.y)));
    AFTER(stil_merge_next_block(s.entry));
    AFTER(stil_set_body(s.f, s.loose_stmt));
    AFTER(stil_insert_stmt(s.join, s.loose_stmt));
    AFTER(stil_replace_stmt(loop_of(&s), NULL));
    AFTER(stil_erase_case(around(block_named(s.f, "arm"))));
    AFTER(stil_erase_unused_locals(s.f));
    AFTER(stil_copy(s.cursor, s.y));
    AFTER(base_op_add_i64((base_builder){s.cursor}, base_var_from(s.y), base_var_from(s.y)));
    AFTER(stil_return(s.cursor, s.loose_var));
}

TEST(a_fault_that_an_edit_brings_stops_the_passes)
{
    const sample s = new_sample();
    stil_copy(s.cursor, s.y);
    assert_false(stil_optimize(stil_module_of(s.f), NULL));
    assert_error(stil_module_of(s.f), "does not dominate");
}

TEST(so_does_one_that_comes_of_changing_an_item)
{
    stil_module *m = read_with(ports_il(), "stil 1 ports\n"
                                           "item @in = port<i64>\n"
                                           "func @f() -> i64 { %r = receive<@in>; return %r }");
    assert_verifies(m);
    stil_set_item_attrs(stil_find_symbol(m, "in"), &(stil_attr){.type = STIL_F32});
    assert_false(stil_run_passes(m, NULL, 0, NULL));
    assert_error(m, "has the type f32");
}

RUN_TESTS(CASE(each_edit_makes_its_function_suspect),
          CASE(a_fault_that_an_edit_brings_stops_the_passes),
          CASE(so_does_one_that_comes_of_changing_an_item))
