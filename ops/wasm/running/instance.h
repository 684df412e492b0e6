/* instance.h - what the parts of the lowering from `wasm` to `base` share.
 *
 * The result is one instance, whose state is the module's globals and data.  doc/wasm.md says how a
 * host sees it.  Inside:
 *
 *   a memory or a table   is a *space*: a stil_wasm_space, whose bytes move when it grows
 *   a funcref             points to a *record*, which has the function's signature and its entries
 *   an exnref             is a tuple of its tag's address and its payload, so nothing is allocated
 *
 * `base` has neither exceptions nor tail calls.  A function that throws leaves the exception
 * *pending* and returns, and each caller tests for that.  One that makes a tail call leaves the
 * arguments in the callee's *area*, names the callee's *thunk* as the next, and returns to a loop.
 */
#ifndef OPS_WASM_RUNNING_INSTANCE_H
#define OPS_WASM_RUNNING_INSTANCE_H

#include <stil/base.h>
#include <stil/lower.h>

#include "il/links.h"
#include "ops/wasm/format.h"

enum { WORD = 8 }; /* the room for any number or pointer */

/* Of a symbol of the source.  What it points to in the target is made when first needed. */
typedef struct {
    const symbol *import; /* the item that imports it */
    bool is_exported;     /* by an item */
    bool makes_tail_calls;
    bool has_initial;

    /* A space, a tag, a global that the host sees, a segment's elements, or a function's record. */
    stil_data *object;
    stil_global *length;      /* of a segment */
    stil_global *link;        /* of an imported function: the exporter's record, or null */
    stil_func *inner, *thunk; /* see calls.c */
} symbol_facts;

typedef struct {
    stil_data *text;
    stil_func *foreign_caller;
} signature_facts;

/* What is known of the memory at the end of a block so far; NULL where it must be read again. */
typedef struct {
    stil_var *space, *bytes, *size;
    bool is_seen;
} memory_view;

/* The bytes up to `extent` from an address are known to be in the memory, which never shrinks. */
typedef struct {
    const block *where;
    uint64_t extent;
    uint32_t earlier; /* the check of the same address before it */
} bounds_check;

/* The `state` of the expanders. */
typedef struct {
    stil_expansion *x; /* the latest */
    stil_module *m;
    heap *heap;
    symbol_facts *facts;             /* by the id of a symbol of the source */
    VEC(signature_facts) signatures; /* by the id of a type of the source; 0 is a spare */
    const symbol *memory;
    const stil_type *exnref; /* in the target */
    uint32_t payload_words;
    bool has_exceptions, has_tail_calls;
    bool shares_references; /* with its host, so that any funcref may be called from outside */

    stil_data *pending, *area;
    stil_global *next_thunk, *foreign_record, *is_ready;
    stil_func *grow, *adapt, *instantiate;

    /* For loads and stores. */
    int base_opcodes[NUM_WASM_OPS];
    const stil_func *func;  /* of the source: the rest is about this */
    VEC(memory_view) views; /* by the id of a block */
    index_vec last_checks;  /* by the ref of an address */
    VEC(bounds_check) checks;
} instance;

static inline symbol_facts *facts_of(const instance *in, const stil_node *s)
{
    return &in->facts[((const symbol *)s)->id];
}

static inline const stil_attr *attrs_of_item(const stil_node *item)
{
    return ((const stil_item *)item)->attrs;
}

static inline base_var input(const instance *in, size_t index)
{
    return (base_var){in->x->inputs[index]};
}

static inline const base_var *inputs_from(const instance *in, size_t first)
{
    return (const base_var *)(const void *)(first ? in->x->inputs + first : in->x->inputs);
}

static inline base_var null_pointer(base_builder b)
{
    return (base_var){stil_default_value(stil_builder_func(b.raw), STIL_PTR)};
}

static inline base_var is_null(base_builder b, base_var pointer)
{
    return base_op_eq_ptr(b, pointer, null_pointer(b));
}

static inline base_var is_not_null(base_builder b, base_var pointer)
{
    return base_op_ne_ptr(b, pointer, null_pointer(b));
}

static inline base_var field_at(base_builder b, base_var object, uint64_t offset)
{
    return offset ? base_op_add_ptr(b, object, base_i64(b, (int64_t)offset)) : object;
}

static inline void trap_when(base_builder b, base_var cond, stil_trap_code code)
{
    base_if(b, cond);
    base_trap(b, code);
    base_end(b);
}

/* ---- instance.c ---- */

/* Fills in an instance that has only its `x`.  False if the rest cannot go on. */
bool study_source(instance *in);

/* The type of an exnref, which is needed before the rest. */
const stil_type *exnref_in_base(stil_expansion *x);

/* Reports a symbol that is not an item of that kind. */
bool expect_item(const instance *in, const stil_node *s, const char *kind);

/* What stands for a type of the source, and the type of a function with what stands for its parts.
 */
const stil_type *type_in_base(const instance *in, const stil_type *type);
const stil_type *signature_in_base(const instance *in, const stil_type *type);

/* Symbols that the lowering adds.  `owner` is a symbol of the source, or NULL. */
const char *name_for_own(const instance *in, const symbol *owner, const char *what);
stil_data *new_own_data(const instance *in, const symbol *owner, const char *what, size_t size);
stil_global *own_global(const instance *in, stil_global **known, const char *what,
                        const stil_type *type);
base_builder begin_own_func(const instance *in, stil_func **made, const symbol *owner,
                            const char *what, const stil_type *type);

/* A value of any type in memory, where it takes a whole number of words. */
base_var load_value(base_builder b, const stil_type *type, base_var address);
void store_value(base_builder b, base_var address, base_var value);

/* How many the first values of a tag's payload take, up to `end`. */
uint32_t words_in_payload(const stil_node *tag, size_t end);

/* A return of each result's default. */
void return_zeros(base_builder b);

/* ---- accesses.c ---- */

/* A load or a store. */
void expand_access(instance *in);

/* After anything that may have made the memory grow. */
void forget_memory(instance *in);

/* ---- spaces.c ---- */

#define SPACE_FIELD(b, space, name) field_at(b, space, offsetof(stil_wasm_space, name))

/* The address of a memory's or a table's stil_wasm_space. */
base_var space_of_item(const instance *in, base_builder b, const stil_node *item);

/* An element of such a table, after a check of the index. */
base_var load_funcref(base_builder b, base_var space, base_var index);

/* An operator on a memory, a table or a segment, other than a load or a store. */
void expand_space_operation(instance *in, int opcode);

/* For instantiation.  The first makes a space, or checks one that is imported.  The second works
 * out the references of an element segment.  The last copies any segment that is active. */
void prepare_space(instance *in, base_builder b, const symbol *item);
void prepare_elements(const instance *in, base_builder b, const symbol *item);
void apply_segment(instance *in, base_builder b, const symbol *item);

/* ---- exceptions.c ---- */

/* A pointer to the pending exception, or null. */
base_var pending_or_null(instance *in, base_builder b);

/* Makes what that has given in any instance this one's pending exception, or traps. */
void take_exception(instance *in, base_builder b, base_var theirs);

/* What follows a call: a return, a trap, or the exception as a value, which is then not pending. */
void return_if_pending(instance *in, base_builder b);
void trap_if_pending(instance *in, base_builder b);
base_var catch_pending(instance *in, base_builder b);

base_var address_of_tag(const instance *in, base_builder b, const stil_node *tag);
void expand_exception_operation(instance *in, int opcode);

/* ---- calls.c ---- */

/* The address of a function's record.  fill_record must follow, once. */
base_var reference_to(const instance *in, base_builder b, const stil_node *f);
void fill_record(instance *in, base_builder b, const symbol *f);

/* Whether imported and exported functions have records, by which instances can be linked. */
static inline bool links_by_records(const instance *in)
{
    return in->has_exceptions || in->has_tail_calls;
}

/* Calls a function of the source.  An exception is left pending. */
base_assign call_function(instance *in, base_builder b, const symbol *f, const base_var *args);

/* A function that C can call, which instantiates the module if need be. */
stil_func *new_entry(instance *in, const symbol *f);

void expand_call(instance *in);
void expand_tail_call(instance *in);

/* ---- links.c ---- */

/* Gives the imports their names and their objects, before any code is made. */
void name_imports(instance *in);

/* A global of the source, wherever it lies. */
base_var read_global(const instance *in, base_builder b, const symbol *global);
void write_global(const instance *in, base_builder b, const symbol *global, base_var value);

/* What a function or a global stands for in a constant of that type. */
base_var constant_from(const instance *in, base_builder b, const symbol *s, const stil_type *type);

/* Instantiates the module unless that has been done. */
void ensure_instance(instance *in, base_builder b);

/* Adds the exports, and the function that instantiates the module. */
void finish_instance(instance *in);

#endif
