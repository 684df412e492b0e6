/* editing.c - the calls of edit.h, and those on whole functions and on any node. */
#include "tests/fuzz/calls/calls.h"

void constructor_calls(call c)
{
    stil_func *f = state.f;
    stil_var *var = NULL;
    stil_stmt *made = NULL;
    switch (c.which) {
    case 0:
        keep(FRESH_VARS, keep(VARS, stil_new_var(f, name_for(c.x), type_for(c.y))));
        break;
    case 1:
        keep(LOCALS, stil_new_local(f, name_for(c.x), type_for(c.y)));
        break;
    case 2:
        keep(BLOCKS, stil_new_block(f, name_for(c.x)));
        break;
    case 3:
        made = stil_mk_block(pick(BLOCKS, c.x));
        break;
    case 4:
        made = stil_mk_block(keep(BLOCKS, stil_new_block(f, NULL)));
        break;
    case 5:
        made = stil_mk_seq(f, (stil_stmt *[]){pick(STMTS, c.x), pick(STMTS, c.y)}, c.z % 3);
        break;
    case 6:
    case 7:
        made = stil_mk_if(c.which == 6 ? pick(BLOCKS, c.z) : keep(BLOCKS, stil_new_block(f, NULL)),
                          var_of(STIL_BOOL, c.z), pick(STMTS, c.x), pick(STMTS, c.y));
        break;
    case 8:
        made = stil_mk_while(f, pick(STMTS, c.x), var_of(STIL_BOOL, c.z), pick(STMTS, c.y));
        break;
    case 9:
        made = stil_mk_scope(f, pick(STMTS, c.x));
        break;
    case 10: {
        const int64_t values[] = {1, c.z % 4};
        const stil_switch_case cases[] = {{{values, 1}, pick(STMTS, c.x)}, {{values + 1, 1}, NULL}};
        made = stil_mk_switch(keep(BLOCKS, stil_new_block(f, NULL)), var_of(STIL_I64, c.z), cases,
                              c.z % 3, pick(STMTS, c.y));
        break;
    }
    case 11:
        stil_set_body(f, pick(STMTS, c.x));
        break;
    case 12:
        keep(ASSIGNS, stil_add_phi(pick(BLOCKS, c.x), spend(FRESH_VARS, c.y)));
        break;
    case 13: {
        stil_var *result = spend(FRESH_VARS, c.y);
        var = var_of(stil_type_of(result), c.x);
        keep(ASSIGNS,
             stil_new_assign(f, &(stil_rhs){STIL_RHS_VAR, .operands = &var, .num_operands = 1},
                             &result, 1));
        break;
    }
    default:
        var = var_of(NULL, c.x);
        keep_results(
            stil_new_assign(f,
                            &(stil_rhs){c.z % 16, .operands = &var, .num_operands = c.which % 2,
                                        .target = pick(c.z / 16 % LABELS, c.y)},
                            NULL, 0));
    }
    keep(STMTS, made);
}

/* Gives each empty operand a value, as a pass does after it has added an edge. */
static void fill_phis(uint8_t choice)
{
    for (stil_block *b = stil_first_block(state.f); b; b = stil_following_block(b))
        for (stil_assign *phi = stil_first_phi(b); phi; phi = stil_next_assign(phi))
            for (size_t i = 0; i < stil_num_preds(b); i++)
                if (!stil_phi_operand(phi, stil_pred(b, i)))
                    stil_set_phi_operand(phi, stil_pred(b, i),
                                         var_of(stil_type_of(stil_result(phi, 0)), choice));
}

void edit_calls(call c)
{
    stil_block *block = pick(BLOCKS, c.x);
    stil_assign *assign = pick(ASSIGNS, c.y);
    stil_stmt *stmt = pick(STMTS, c.y);
    stil_var *vars[MAX_LIST];
    switch (c.which) {
    case 0:
        stil_replace_var(var_of(NULL, c.x), var_of(stil_type_of(var_of(NULL, c.x)), c.y));
        break;
    case 1:
        stil_append(block, assign);
        break;
    case 2:
        stil_insert_before(pick(ASSIGNS, c.x), assign);
        break;
    case 3:
        stil_erase(assign);
        break;
    case 4:
        stil_set_phi_operand(assign, block, var_of(stil_type_of(stil_result(assign, 0)), c.z));
        break;
    case 5:
        stil_set_exit(block, c.y % 8, vars,
                      c.y % 8 ? vars_of(stil_type_results(stil_type_of(state.f)), c.z, vars) : 0);
        break;
    case 6:
        stil_set_break(block, stmt);
        break;
    case 7:
        stil_set_continue(block, stmt);
        break;
    case 8:
        stil_set_trap(block, c.y);
        break;
    case 9:
        keep(BLOCKS, stil_split_block(c.z % 2 ? stil_block_of(assign) : block, assign));
        break;
    case 10:
        stil_merge_next_block(block);
        break;
    case 11:
        stil_insert_stmt(block, stmt);
        break;
    case 12:
        stil_replace_stmt(pick(STMTS, c.x), stmt);
        break;
    case 13:
        stil_erase_case(stmt);
        break;
    case 14:
        stil_erase_unused_locals(state.f);
        break;
    default:
        fill_phis(c.x);
    }
}

void begin_func(call c, stil_module *module)
{
    char name[] = {'f', (char)('a' + state.pools[FUNCS].count % 26), '\0'};
    stil_func *f = keep(FUNCS, stil_new_func(module, c.x < FIRST_WILD ? name : name_for(c.x),
                                             module == state.module
                                                 ? signature(c.y)
                                                 : stil_func_type(module, NULL, 0, NULL, 0)));
    const unsigned flags = flags_for(stil_type_of(f), c.z);
    stil_annotate(f, "throws", flags & STIL_THROWS ? "" : NULL);
    begin((c.x % 4 == 3 ? stil_build_gotos : stil_build)(f, flags), false);
}

void function_calls(call c)
{
    stil_func *func = pick(FUNCS, c.x);
    stil_node *symbol = pick(c.y % 2 ? GLOBALS : FUNCS, c.x);
    switch (c.which) {
    case 0:
        begin_func(c, state.module);
        break;
    case 1:
        begin_func(c, state.other);
        break;
    case 2:
        begin((c.y % 2 ? stil_build_gotos : stil_build)(func, c.z % 8), false);
        break;
    case 3:
        finish(c.x);
        break;
    case 4:
        c.x % 2 ? (void)stil_finish(state.b) : (void)stil_finish_nested(state.b);
        break;
    case 5:
        use_builder(choose(BUILDERS, c.x, NULL));
        break;
    case 6:
        begin_editing(func);
        break;
    case 7:
        stil_cursor_at_end(state.b, pick(BLOCKS, c.x));
        break;
    case 8:
        stil_cursor_before(state.b, pick(ASSIGNS, c.x));
        break;
    case 9:
        keep(FUNCS, stil_clone_func(func, name_for(c.y)));
        break;
    case 10:
        keep(FUNCS, stil_import_func(state.module, name_for(c.x), signature(c.y), c.z));
        break;
    case 11:
        keep(GLOBALS, stil_new_global(c.z % 2 ? state.other : state.module, name_for(c.x),
                                      type_for(c.y), NULL));
        break;
    case 12:
        stil_set_linkage(symbol, c.z % 4);
        break;
    case 13:
        stil_erase_symbols(state.module, &symbol, 1);
        break;
    case 14:
        keep(FUNCS, stil_new_func(state.module, name_for(c.x), signature(c.y)));
        break;
    default:
        keep_body();
    }
}

/* What takes a node of any kind, and what looks at a function that may be half built. */
void node_calls(call c)
{
    stil_node *node = pick(c.x % LABELS, c.y);
    stil_block *block = pick(BLOCKS, c.y);
    stil_var *var = var_of(NULL, c.z);
    const stil_pass *pass = stil_registry_pass(stock_registry(), c.x % 32);
    switch (c.which) {
    case 0:
        stil_set_name(node, name_for(c.z));
        break;
    case 1:
        stil_annotate(node, name_for(c.z), name_for(c.z / 16));
        break;
    case 2:
        stil_set_position(node, (stil_pos){stil_new_source(c.z % 8 ? state.module : state.other,
                                                           name_for(c.z), NULL, 0),
                                           c.z / 8, c.z / 32});
        break;
    case 3:
    case 4:
        stil_set_operand(node, c.x / 64, var_of(stil_type_of(stil_operand(node, c.x / 64)), c.z));
        break;
    case 5:
        stil_print(nowhere(), node, c.z);
        break;
    case 6:
        stil_print_dot(nowhere(), state.f, c.z);
        break;
    case 7:
        stil_verify(state.f);
        break;
    case 8:
        stil_run_passes(state.module, &pass, 1, NULL);
        break;
    case 9:
        stil_invalidate(state.f, STIL_ALL_ANALYSES);
        break;
    case 10:
        keep(BLOCKS, stil_common_dominator(stil_idom(block), pick(BLOCKS, c.x)));
        break;
    case 11:
        keep(STMTS, stil_outer_loop(stil_loop_of(block)));
        break;
    case 12:
        stil_is_live_in(var, block), stil_is_live_out(var, block), stil_use_at(var, c.x % 4);
        break;
    case 13:
        stil_reaching_writes(pick(ASSIGNS, c.x), NULL, 0), stil_effects_of(node),
            stil_may_nest(var);
        break;
    case 14:
        keep(STMTS, stil_block_parent(block)), keep(BLOCKS, stil_first_succ(block));
        break;
    default:
        keep(BLOCKS, stil_next_block(pick(STMTS, c.x))),
            keep(BLOCKS, stil_entry_block(pick(STMTS, c.y)));
    }
}

/* The kit, the cloner, and the analyses that go with them. */
void loop_calls(call c)
{
    stil_stmt *stmt = pick(STMTS, c.x);
    stil_var *var = var_of(NULL, c.y);
    const size_t sizes[] = {c.y % 4, c.y / 4, 2};
    switch (c.which) {
    case 0:
        keep(STMTS, stil_split_loop(stmt, c.y, NULL));
        break;
    case 1:
        keep(STMTS, stil_tile_loops(stmt, sizes, c.z % 4, NULL));
        break;
    case 2:
        keep(STMTS, stil_interchange_loops(stmt, NULL));
        break;
    case 3:
        keep(STMTS, stil_fuse_loops(stmt, pick(STMTS, c.y), NULL));
        break;
    case 4:
    case 5:
    case 6:
        keep(STMTS, stil_clone_stmt(state.b, stmt));
        break;
    case 7:
        stil_map_var(state.b, var, var_of(stil_type_of(var), c.z));
        break;
    case 8:
        keep(VARS, stil_mapped_var(state.b, var));
        break;
    case 9:
        stil_count_loop(stmt, NULL), keep(VARS, stil_step_of(stmt, var));
        break;
    case 10:
        stil_range_of(var, pick(c.z % 2 ? BLOCKS : ASSIGNS, c.x));
        stil_is_known(var, (stil_role)(c.z % 16), var_of(NULL, c.z), pick(BLOCKS, c.x));
        break;
    case 11:
        stil_overlap_of(pick(ASSIGNS, c.x), pick(ASSIGNS, c.y)),
            stil_write_seen_by(pick(ASSIGNS, c.z));
        break;
    default:
        operator_calls((call){c.z % 16, c.x, c.y, c.z});
    }
}
