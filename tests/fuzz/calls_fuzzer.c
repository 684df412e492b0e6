/* Calls of the builders and the edits, legal or not.  calls/calls.h says how bytes become calls. */
#include <string.h>

#include "tests/fuzz/calls/calls.h"

enum { CALLS_AFTER_ERROR = 12 };

/* Something for the edits to work on. */
static const char start[] =
    "stil 1 closure\n"
    "global @count: i64 = 1\n"
    "func @given(%n: i64, %c: bool) -> i64 {\n"
    "  local $kept: i64\n"
    "  ^entry:\n"
    "  'outer: while {\n"
    "    %i: i64 = phi ^entry 0, ^odd %j, ^last %k\n"
    "    %more = lt_i64 %i, %n\n"
    "  } %more do {\n"
    "    %j = add_i64 %i, 1\n"
    "    'inner: scope {\n"
    "      switch %j {\n"
    "        case 1, 3 { ^odd: continue 'outer }\n"
    "        case 2 { break 'inner }\n"
    "        default { set $kept, %j }\n"
    "      }\n"
    "    }\n"
    "    if %c { ^yes: } else { ^no: }\n"
    "    ^last:\n"
    "    %k: i64 = phi ^yes %j, ^no %n\n"
    "  }\n"
    "  %sum = add_i64 %i, $kept\n"
    "  return %sum\n"
    "}\n"
    "func @nest(%p: ptr, %n: i64) {\n"
    "  ^a: while { %i: i64 = phi ^a 0, ^c %k; %s = lt_i64 %i, 4 } %s do {\n"
    "    ^b: while { %j: i64 = phi ^b 0, ^d %l; %t = lt_i64 %j, %n } %t do {\n"
    "      ^d: %q = add_ptr %p, %j; store8_i64 %q, %i; %l = add_i64 %j, 1\n"
    "    }\n"
    "    ^c: %k = add_i64 %i, 1\n"
    "  }\n"
    "  ^e: while { %x: i64 = phi ^e 0, ^f %y; %u = lt_i64 %x, 4 } %u do {\n"
    "    ^f: %y = add_i64 %x, 1\n"
    "  }\n"
    "}\n";

/* A user can leave a function wrong, but no call may break what the library keeps for itself. */
static void require_sound_structure(const stil_module *module)
{
    static const char *const damage[] = {
        "use count",     "the tree",       "SEQ must",      "must stand before",
        "marked as one", "can be reached", "arms, and has", "operands, and its block"};
    for (const stil_diagnostic *d = stil_first_diagnostic(module); d; d = stil_next_diagnostic(d))
        for (size_t i = 0; i < COUNT_OF(damage); i++)
            if (strstr(d->message, damage[i]))
                require_ok(module, "the calls have broken an invariant");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static void (*const families[16])(call) = {
        operator_calls,   value_calls,      value_calls,       value_calls,
        structured_calls, structured_calls, goto_calls,        language_calls,
        name_calls,       name_calls,       constructor_calls, edit_calls,
        edit_calls,       function_calls,   node_calls,        loop_calls};
    if (size < 4)
        return 0;
    memset(&state, 0, sizeof state);
    state.module = stil_read_text(stock_registry(), "start", start, strlen(start), &fuzz_options);
    require_ok(state.module, "the module to start from is refused");
    state.other = stil_new_module(closure_il(), &fuzz_options);
    keep(GLOBALS, stil_find_symbol(state.module, "count"));
    begin_editing(keep(FUNCS, stil_find_func(state.module, data[0] % 8 == 4 ? "nest" : "given")));
    if (data[0] % 4)
        begin_func((call){0, data[1] % FIRST_WILD, data[2], data[3]}, state.module);
    /* Errors last, so the calls long after the first would find little. */
    size_t left = CALLS_AFTER_ERROR;
    for (const uint8_t *at = data + 4; at + 4 <= data + size && left; at += 4) {
        families[at[0] / 16]((call){at[0] % 16, at[1], at[2], at[3]});
        left -= !stil_ok(state.module);
    }
    for (entry *open; (open = choose(BUILDERS, 0, NULL));) {
        use_builder(open);
        finish(0);
    }
    stil_verify(state.module);
    require_sound_structure(state.module);
    stil_print(nowhere(), state.module, 0);
    exercise(state.module);
    stil_module_release(state.other);
    return 0;
}
