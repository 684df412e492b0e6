/* builders.c - the three ways to build a function, each printed as a module of its own. */
#include <stil/base.h>

static void structured(base_func f)
{
    base_builder b = base_build(f, 0);
    base_local a = base_declare(b, "a", base_param(f, 0));
    base_local r = base_declare(b, "r", base_param(f, 1));
    base_while(b);
    base_do(b, base_op_ne_i64(b, base_get(b, r), base_i64(b, 0)));
    base_var next = base_op_rem_i64(b, base_get(b, a), base_get(b, r));
    base_set(b, a, base_get(b, r));
    base_set(b, r, next);
    base_end(b);
    base_return(b, base_get(b, a));
    base_finish(b);
}

static void gotos(base_func f)
{
    base_builder b = base_build_gotos(f, 0);
    base_label test = base_new_label(b, "test"), body = base_new_label(b, "body"),
               done = base_new_label(b, "done");
    base_local n = base_declare(b, "n", base_param(f, 0));
    base_goto(b, test);
    base_place(b, body);
    base_set(b, n, base_op_sub_i64(b, base_get(b, n), base_i64(b, 7)));
    base_place(b, test);
    base_branch(b, base_op_gt_i64(b, base_get(b, n), base_i64(b, 6)), body, done);
    base_place(b, done);
    base_return(b, base_get(b, n));
    base_finish(b);
}

static void constructors(base_func f)
{
    base_block entry = base_new_block(f, NULL), yes = base_new_block(f, NULL),
               no = base_new_block(f, NULL), join = base_new_block(f, NULL);
    base_builder b = base_new_cursor(f);
    base_var x = base_param(f, 0), size = base_new_var(f, "size", STIL_I64);
    base_assign phi = base_add_phi(join, size);

    base_cursor_at_end(b, entry);
    base_var negative = base_op_lt_i64(b, x, base_i64(b, 0));
    base_cursor_at_end(b, yes);
    base_set_phi_operand(phi, yes, base_op_neg_i64(b, x));
    base_set_phi_operand(phi, no, x);
    base_cursor_at_end(b, join);
    base_return(b, size);

    base_stmt parts[] = {base_mk_if(entry, negative, base_mk_block(yes), base_mk_block(no)),
                         base_mk_block(join)};
    base_set_body(f, base_mk_seq(f, parts, 2));
}

int main(int argc, char **argv)
{
    const char *way = argv[argc - 1];
    stil_module *m = stil_new_module(base_il(), NULL);
    const stil_type *ints[] = {STIL_I64, STIL_I64};
    base_func f = base_new_func(m, "f", stil_func_type(m, ints, *way == 's' ? 2 : 1, ints, 1));
    (*way == 's' ? structured : *way == 'g' ? gotos : constructors)(f);
    stil_print(stdout, m, 0);
    stil_module_release(m);
}
