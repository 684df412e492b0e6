/* calls.h - the parts of the fuzzer of builder and edit calls.
 *
 * Four bytes make a call: one says which, and three choose its arguments.  A choice below
 * FIRST_WILD takes a handle that suits, counting back from the newest.  The others take any at all,
 * or NULL.
 */
#ifndef TESTS_FUZZ_CALLS_CALLS_H
#define TESTS_FUZZ_CALLS_CALLS_H

#include <stil/closure.h>

#include "tests/fuzz/fuzz.h"

enum { MAX_HANDLES = 256, MAX_LIST = 4, MAX_DEPTH = 64, FIRST_WILD = 240, POISON = 255 };

typedef enum {
    VARS,
    FRESH_VARS,
    LOCALS,
    ASSIGNS,
    BLOCKS,
    STMTS,
    FUNCS,
    GLOBALS,
    LABELS,
    BINDINGS,
    BUILDERS,
    NUM_POOLS
} pool_kind;

typedef struct {
    void *handle;
    const stil_func *owner; /* NULL if it suits any */
    bool spent;             /* out of sight, placed or finished */
    size_t depth;           /* of a builder: the statements that are open */
    bool is_nested;
} entry;

typedef struct {
    stil_module *module, *other;
    stil_func *f;
    stil_builder *b;
    entry *builder, no_builder;
    struct {
        entry at[MAX_HANDLES];
        size_t count;
    } pools[NUM_POOLS];
    size_t first_var[MAX_DEPTH], depth; /* of each open statement */
} call_state;

extern call_state state;

typedef struct {
    uint8_t which, x, y, z;
} call;

/* choices.c */
void *keep(pool_kind kind, void *handle);
void keep_results(stil_assign *assign);
void keep_body(void);
entry *choose(pool_kind kind, uint8_t choice, const stil_type *type);
void *pick(pool_kind kind, uint8_t choice);
void *spend(pool_kind kind, uint8_t choice);
stil_var *var_of(const stil_type *type, uint8_t choice);
size_t vars_of(stil_types types, uint8_t choice, stil_var **vars);
const stil_type *signature(uint8_t choice);
const stil_type *type_for(uint8_t choice);
const char *name_for(uint8_t choice);
unsigned flags_for(const stil_type *type, uint8_t choice);

/* progress.c */
void open_statement(stil_stmt *stmt);
void leave_arm(void);
void close_statement(void);
void use_builder(entry *e);
void begin(stil_builder *builder, bool is_nested);
void begin_editing(stil_func *func);
void give_results(uint8_t choice, bool stabilize);
void finish(uint8_t choice);

/* building.c */
void operator_calls(call c);
void value_calls(call c);
void structured_calls(call c);
void goto_calls(call c);
void language_calls(call c);
void name_calls(call c);

/* editing.c */
void constructor_calls(call c);
void edit_calls(call c);
void begin_func(call c, stil_module *module);
void function_calls(call c);
void node_calls(call c);
void loop_calls(call c);

#endif
