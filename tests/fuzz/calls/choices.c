/* choices.c - keeping handles, and turning a byte into an argument. */
#include "tests/fuzz/calls/calls.h"

call_state state;

void *keep(pool_kind kind, void *handle)
{
    const bool is_shared = kind == FUNCS || kind == GLOBALS || kind >= BINDINGS;
    if (handle && state.pools[kind].count < MAX_HANDLES)
        state.pools[kind].at[state.pools[kind].count++] =
            (entry){handle, .owner = is_shared ? NULL : state.f};
    return handle;
}

void keep_results(stil_assign *assign)
{
    keep(ASSIGNS, assign);
    for (size_t i = 0; !stil_is_erased(assign) && i < stil_num_results(assign); i++)
        keep(VARS, stil_result(assign, i));
}

void keep_body(void)
{
    for (stil_walk w = stil_walk_from(stil_body(state.f)); w.stmt; stil_walk_next(&w))
        if (!w.leaving && stil_stmt_kind_of(w.stmt) != STIL_STMT_BLOCK)
            keep(STMTS, w.stmt);
    for (stil_block *b = stil_first_block(state.f); b; b = stil_following_block(b)) {
        keep(BLOCKS, b);
        for (stil_assign *a = stil_first_phi(b); a; a = stil_next_assign(a))
            keep_results(a);
        for (stil_assign *a = stil_first_assign(b); a; a = stil_next_assign(a))
            keep_results(a);
    }
    keep(LOCALS, stil_first_local(state.f));
}

/* `type` may be NULL.  Returns NULL if nothing suits. */
entry *choose(pool_kind kind, uint8_t choice, const stil_type *type)
{
    entry *suitable[MAX_HANDLES];
    size_t count = 0;
    for (size_t i = state.pools[kind].count; i-- > 0;) {
        entry *e = &state.pools[kind].at[i];
        if (choice >= FIRST_WILD || (!e->spent && (!e->owner || e->owner == state.f) &&
                                     (kind >= LABELS || !stil_is_erased(e->handle)) &&
                                     (!type || stil_type_of(e->handle) == type)))
            suitable[count++] = e;
    }
    if (!count || choice == POISON)
        return NULL;
    return suitable[choice < FIRST_WILD ? choice % count
                                        : (choice - FIRST_WILD) * count / (POISON - FIRST_WILD)];
}

void *pick(pool_kind kind, uint8_t choice)
{
    const entry *e = choose(kind, choice, NULL);
    return e ? e->handle : NULL;
}

/* The same, for what can be used only once. */
void *spend(pool_kind kind, uint8_t choice)
{
    entry *e = choose(kind, choice, NULL);
    if (e)
        e->spent = true;
    return e ? e->handle : NULL;
}

stil_var *var_of(const stil_type *type, uint8_t choice)
{
    const entry *e = choose(VARS, choice, type);
    if (e || choice >= FIRST_WILD)
        return e ? e->handle : NULL;
    return stil_default_value(state.f, type ? type : STIL_I64);
}

/* Fills `vars`, which has room for MAX_LIST, and returns how many: as a rule, one for each type. */
size_t vars_of(stil_types types, uint8_t choice, stil_var **vars)
{
    const size_t count =
        choice >= FIRST_WILD || types.count > MAX_LIST ? choice % MAX_LIST : types.count;
    for (size_t i = 0; i < count; i++)
        vars[i] = var_of(i < types.count ? types.items[i] : NULL, (uint8_t)(choice + i));
    return count;
}

const stil_type *signature(uint8_t choice)
{
    const stil_type *types[] = {STIL_I64, STIL_BOOL, STIL_F64};
    const stil_type *type = (choice / 12 % 4 == 3 ? stil_method_type : stil_func_type)(
        state.module, types, choice % 4, types, choice / 4 % 3);
    return choice / 48 == 2 ? stil_throwing_type(state.module, type, STIL_I64) : type;
}

const stil_type *type_for(uint8_t choice)
{
    const stil_type *pair[] = {STIL_I64, STIL_BOOL};
    if (choice >= FIRST_WILD)
        return choice == POISON ? NULL : stil_tuple_type(state.other, pair, 2);
    return choice < 128   ? pair[choice % 2]
           : choice < 192 ? stil_scalar_type(STIL_TYPE_BOOL + choice % 6)
           : choice < 208 ? stil_tuple_type(state.module, pair, choice % 3)
           : choice < 216 ? signature(choice % 8)
                          : stil_closure_type(state.module, signature(choice % 8));
}

const char *name_for(uint8_t choice)
{
    static const char *const names[] = {"a",  "b",    "c",    "d",       NULL,   "a.1",
                                        "7",  "",     ".",    "a b",     "\"\n", "\xff",
                                        "if", "main", "exit", "\xc2\xa0"};
    return names[choice % COUNT_OF(names)];
}

unsigned flags_for(const stil_type *type, uint8_t choice)
{
    const stil_types results = stil_type_results(type);
    const bool throws = results.count > 2 || (results.count == 2 && choice / 4 % 2);
    return choice >= FIRST_WILD ? choice % 16U : choice % 4U | (throws ? STIL_THROWS : 0);
}
