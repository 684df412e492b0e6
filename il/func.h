/* func.h - the representation of functions.
 *
 * Everything in a function is a node of 32 bytes; a block takes two.  Nodes lie in aligned pages
 * and never move.  They point at each other with 32-bit refs, which count slots, and a page's
 * header leads from a node's address back to its function and its ref.
 *
 * An assignment with one result is that var too.  The handle of an assignment is its address plus
 * one, so that a call that takes any node can tell which of the two is meant.
 *
 * Here the tree is plainer than tree.h shows it: a `pre` block is the sibling before its IF or
 * SWITCH, and a block is its own BLOCK statement.
 */
#ifndef IL_FUNC_H
#define IL_FUNC_H

#include <stil/edit.h>

#include "il/module.h"
#include "il/sanitizer.h"

typedef uint32_t ref; /* 0 is no node */
typedef VEC(ref) ref_vec;

/* The operands of a node that has more than two, or that has more to say than fits in it. */
typedef struct {
    union {
        const stil_attr *attrs; /* OP */
        symbol *symbol;         /* CALL, FUNC_VALUE, GET_GLOBAL, SET_GLOBAL */
        uint32_t capacity;      /* PHI */
    };
    ref *results; /* if there are several */
    uint32_t num_results;
    uint32_t count;
    ref operands[];
} spill;

typedef struct {
    size_t count;
    int64_t at[];
} case_values;

enum { SPILLED = 3 };

typedef struct node {
    uint8_t kind;       /* a node_kind */
    unsigned arity : 2; /* the number of `operands`, or SPILLED */
    bool erased : 1;
    bool retired : 1;   /* a var that has been replaced: see `forward` */
    bool reachable : 1; /* a block that control can reach from the entry */
    bool attached : 1;  /* a statement of the function's body */
    bool open : 1;      /* a compound statement that a builder or a walk is inside */
    bool queued : 1;    /* a block on the function's `unsettled` list; see also ssa_set */
    uint16_t op;        /* an opcode, or a block's stil_exit_kind */

    /* Its place in a list.  The first node's `prev` is the last node. */
    ref parent, prev, next;

    union {
        struct {
            uint32_t type; /* 0 in an assignment that does not have exactly one result */
            union {
                uint32_t uses;
                ref forward;
                uint32_t index; /* of a local, in the builder that declared it */
            };
        };
        struct {
            uint32_t id;
            ref first; /* a statement's children, or a block's assignments */
        };
    };
    union {
        ref operands[2]; /* the second is the local of a GET or SET, or the index of an ELEMENT */
        spill *spill;
        uint64_t bits;            /* a literal of up to 8 bytes */
        const void *bytes;        /* a larger one */
        const case_values *cases; /* an arm of a SWITCH; NULL in the default */
    };
} node;

/* Of a block's outgoing edges, at most one leads to a block that can have other predecessors.
 * That one is its `jump`.  The others enter arms, and follow from the tree. */
typedef struct block {
    node node;
    ref phis;
    ref jump;
    uint32_t slot; /* this block's index among the predecessors of `jump` */
    uint32_t num_preds;
    union {
        ref near[2];
        ref *far; /* when there are more; far[-1] is the capacity */
    } preds;
    union {
        ref target;
        stil_trap_code trap;
    };
    ref next_unsettled;
} block;

enum { PAGE_BYTES = 1024, PAGE_SLOTS = PAGE_BYTES / 32 };

/* The header of a page, in its first slot.  The side tables are made when first needed. */
typedef struct {
    stil_func *func;
    stil_pos *positions;
    notes *notes;
    ref base;
} page;

_Static_assert(sizeof(node) == 32 && sizeof(block) == 64 && sizeof(page) == 32, "node layout");

/* See analysis/summary.h. */
typedef struct {
    bool is_current;
    bool has_copies;            /* or takes elements */
    stil_traits effects;        /* other than through direct calls */
    size_t size;                /* in nodes, roughly */
    VEC(stil_func *) callees;   /* one for each direct call, in tree order */
    VEC(const symbol *) others; /* the symbols that it names in other ways */
} func_summary;

struct stil_func {
    symbol symbol;
    stil_traits traits;
    ref body;
    ref locals;
    uint32_t num_stmts; /* the next id of a statement or block; they start at 1 */

    page **pages;
    uint32_t num_pages, pages_capacity;
    ref next_ref;
    uint32_t spare_pages; /* these follow the last page in memory */
    arena arena;

    ref *literals; /* a hash set, whose buckets are linked by `next` */
    uint32_t num_literals, num_buckets;

    struct cached *analyses; /* one for each kind, or NULL */
    stil_traits effects;     /* while the module says that they are known */
    func_summary summary;
    unsigned news;      /* see passes/passes.h */
    uint32_t last_step; /* how far it came in a stage: see passes/pipeline.c */
    bool is_as_built;   /* in SSA form, by a builder, which leaves no phi redundant */
    bool is_sound;      /* it is known to verify, and only stock passes have changed it since */

    ref unsettled;   /* blocks whose edges must be derived again */
    bool building;   /* a builder owns the body */
    stil_pos origin; /* the position of errors that have no node yet */
    diagnostics diagnostics;
};

/* ---- Addresses ---- */

static inline page *page_of(const void *n)
{
    return (page *)((const char *)n - ((uintptr_t)n & (PAGE_BYTES - 1)));
}

static inline uint32_t slot_of(const void *n)
{
    return (uint32_t)((uintptr_t)n & (PAGE_BYTES - 1)) / sizeof(node);
}

static inline stil_func *func_of(const void *n)
{
    return page_of(n)->func;
}

static inline ref ref_of(const void *n)
{
    return page_of(n)->base + slot_of(n);
}

static inline node *node_at(const stil_func *f, ref r)
{
    return (node *)f->pages[r / PAGE_SLOTS] + r % PAGE_SLOTS;
}

static inline node *node_or_null(const stil_func *f, ref r)
{
    return r ? node_at(f, r) : NULL;
}

static inline block *block_at(const stil_func *f, ref r)
{
    return (block *)node_at(f, r);
}

static inline block *block_or_null(const stil_func *f, ref r)
{
    return r ? block_at(f, r) : NULL;
}

static inline heap *heap_of(const stil_func *f)
{
    return &f->symbol.module->heap;
}

static inline const stil_il *il_of(const stil_func *f)
{
    return f->symbol.module->il;
}

static inline bool is_func_ok(const stil_func *f)
{
    return !f->diagnostics.count && !heap_exhausted(heap_of(f));
}

/* The ref of the node after `r` in memory, or 0.  The first is the one after 0. */
static inline ref next_in_memory(const stil_func *f, ref r)
{
    r += r && node_at(f, r)->kind == NODE_BLOCK ? 2 : 1;
    if (r % PAGE_SLOTS == 0)
        r++;
    return r < f->next_ref ? r : 0;
}

/* ---- Kinds ---- */

static inline bool is_assign(const node *n)
{
    return n->kind >= NODE_COPY && n->kind <= NODE_PHI;
}

static inline bool is_var(const node *n)
{
    return n->kind >= NODE_COPY && n->kind <= NODE_UNDEFINED && n->type != 0;
}

static inline bool is_stmt(const node *n)
{
    return n->kind >= NODE_BLOCK && n->kind <= NODE_SCOPE;
}

static inline bool is_compound(const node *n)
{
    return n->kind >= NODE_IF && n->kind <= NODE_SCOPE;
}

/* Whether the block before the statement is its `pre` block. */
static inline bool is_branch(const node *n)
{
    return n->kind == NODE_IF || n->kind == NODE_SWITCH;
}

static inline const stil_type *type_of(const stil_func *f, const node *n)
{
    return type_by_id(f->symbol.module, n->type);
}

/* ---- Allocation (func.c).  All of these return NULL or false when memory has run out. ---- */

bool add_page(stil_func *f);

static inline node *new_node(stil_func *f, node_kind kind)
{
    if (f->next_ref % PAGE_SLOTS == 0 && !add_page(f))
        return NULL;
    node *n = allow_bytes(node_at(f, f->next_ref++), sizeof *n);
    *n = (node){.kind = (uint8_t)kind};
    return n;
}

/* Nodes lie roughly in tree order, and one function after another, but not so neatly that the
 * processor sees what to fetch.  So walks ask, at each block, for about a block's worth of what
 * lies some pages on, or back.  No address faults. */
static inline void prefetch_pages_on(const void *n, intptr_t pages)
{
    enum { CACHE_LINE = 64, LINES = 8 };
    const uintptr_t start = (uintptr_t)n + (uintptr_t)(pages * PAGE_BYTES);
#pragma GCC unroll 8
    for (uintptr_t i = 0; i < LINES; i++)
        __builtin_prefetch(
            (const void *)(start + i * CACHE_LINE)); /* NOLINT(performance-no-int-to-ptr) */
}

enum { AHEAD = 12 };

node *new_stmt(stil_func *f, node_kind kind);
block *new_block(stil_func *f);
node *new_var(stil_func *f, node_kind kind, const stil_type *type);
node *new_local(stil_func *f, const stil_type *type);

void *func_alloc(stil_func *f, size_t size);
char *func_copy(stil_func *f, const void *bytes, size_t size);

/* Gives a node that has no operands room for `count` of them, all empty. */
bool add_spill(stil_func *f, node *n, size_t count);

static inline bool make_operands(stil_func *f, node *n, size_t count)
{
    if (count >= SPILLED)
        return add_spill(f, n, count);
    n->arity = count & 3;
    n->bits = 0;
    return true;
}

static inline node *param_at(const stil_func *f, size_t index)
{
    /* They are a function's first nodes. */
    return node_at(f, (ref)(index / (PAGE_SLOTS - 1) * PAGE_SLOTS + index % (PAGE_SLOTS - 1) + 1));
}

/* Literals (literal.c). */
node *literal(stil_func *f, const stil_type *type, const void *bytes);
node *small_literal(stil_func *f, uint32_t type, uint64_t bits);
node *default_literal(stil_func *f, const stil_type *type);

static inline const void *literal_bytes(const stil_type *type, const node *n)
{
    return type->size <= sizeof n->bits ? (const void *)&n->bits : n->bytes;
}

/* ---- Names, annotations and positions (notes.c) ---- */

static inline notes notes_of(const void *n)
{
    const notes *table = page_of(n)->notes;
    return table ? table[slot_of(n)] : (notes){0};
}

static inline const char *name_of(const void *n)
{
    return notes_of(n).name;
}

static inline stil_pos position_of(const void *n)
{
    const stil_pos *table = page_of(n)->positions;
    return table ? table[slot_of(n)] : (stil_pos){0};
}

static inline bool is_known(stil_pos position)
{
    return position.source || position.line;
}

/* The strings must last as long as the module. */
void set_notes(void *n, notes value);
void set_name(void *n, const char *name);
void set_first_position(void *n, stil_pos position);

static inline void set_position(void *n, stil_pos position)
{
    if (page_of(n)->positions)
        page_of(n)->positions[slot_of(n)] = position;
    else if (is_known(position))
        set_first_position(n, position);
}

/* Reports a position that points into a source of another module. */
bool check_position(blame where, stil_pos position);

/* Gives a var that has no name, and can take one, that of the var or local that it stands for. */
static inline void lend_name(node *var, const node *from)
{
    if (name_of(from) && var->kind != NODE_LITERAL && !name_of(var))
        set_name(var, name_of(from));
}

/* Sets a copy of `name`, which may be NULL. */
void copy_name(void *n, const char *name);

/* ---- Lists ---- */

#define EACH_NODE(n, f, head) for (node *n = node_or_null(f, head); n; n = node_or_null(f, n->next))

static inline node *list_last(const stil_func *f, ref head)
{
    return head ? node_at(f, node_at(f, head)->prev) : NULL;
}

static inline node *prev_of(const stil_func *f, const node *n)
{
    node *prev = node_or_null(f, n->prev);
    return prev && prev->next ? prev : NULL;
}

static inline node *next_of(const stil_func *f, const node *n)
{
    return node_or_null(f, n->next);
}

static inline node *parent_of(const stil_func *f, const node *n)
{
    return node_or_null(f, n->parent);
}

static inline void list_append(const stil_func *f, ref *head, ref parent, node *n)
{
    ref r = ref_of(n);
    n->parent = parent;
    n->next = 0;
    if (*head) {
        node *first = node_at(f, *head);
        node_at(f, first->prev)->next = r;
        n->prev = first->prev;
        first->prev = r;
    } else {
        *head = n->prev = r;
    }
}

/* Inserts before `anchor`, or at the end if that is NULL. */
void list_insert(const stil_func *f, ref *head, ref parent, node *anchor, node *n);

/* The node keeps its `next`, so that a loop that stands on it can go on. */
void list_remove(const stil_func *f, ref *head, node *n);

static inline void append_child(const stil_func *f, node *parent, node *n)
{
    list_append(f, &parent->first, ref_of(parent), n);
}

/* ---- Operands and results ---- */

static inline uint32_t num_operands(const node *n)
{
    return n->arity == SPILLED ? n->spill->count : n->arity;
}

static inline ref *operands_of(const node *n)
{
    return n->arity == SPILLED ? n->spill->operands : (ref *)n->operands;
}

node *follow_forwards(const stil_func *f, node *var);

/* The var that a handle or an operand means now. */
static inline node *resolve(const stil_func *f, node *var)
{
    return var->retired ? follow_forwards(f, var) : var;
}

/* The var that an operand, which is not empty, means.  The operand is brought up to date. */
static inline node *var_in(const stil_func *f, ref *slot)
{
    node *var = node_at(f, *slot);
    if (var->retired)
        *slot = ref_of(var = follow_forwards(f, var));
    return var;
}

/* NULL for a phi operand that is still empty. */
static inline node *operand(const stil_func *f, const node *n, size_t index)
{
    ref *slot = &operands_of(n)[index];
    return *slot ? var_in(f, slot) : NULL;
}

/* The operands of a node, for var_in. */
#define EACH_SLOT(slot, n)                                                                     \
    for (ref *slot = operands_of(n), *slot##_end = slot + num_operands(n); slot != slot##_end; \
         slot++)

static inline node *cond_of(const stil_func *f, const node *stmt)
{
    return stmt->arity ? operand(f, stmt, 0) : NULL;
}

/* `var` is resolved, or NULL. */
static inline void set_operand(const stil_func *f, node *n, size_t index, node *var)
{
    node *old = operand(f, n, index);
    if (old)
        old->uses--;
    if (var)
        var->uses++;
    operands_of(n)[index] = var ? ref_of(var) : 0;
}

static inline uint32_t num_results(const node *a)
{
    return a->type ? 1 : a->arity == SPILLED ? a->spill->num_results : 0;
}

/* Not resolved: it may be retired. */
static inline node *result(const stil_func *f, const node *a, size_t index)
{
    return a->type ? (node *)a : node_at(f, a->spill->results[index]);
}

/* The assignment that defines a var, or NULL. */
static inline node *def_of(const stil_func *f, const node *var)
{
    return is_assign(var) ? (node *)var : var->kind == NODE_RESULT ? node_at(f, var->parent) : NULL;
}

static inline const stil_op_desc *op_of(const stil_func *f, const node *a)
{
    return il_of(f)->ops[a->op];
}

static inline op_facts op_facts_of(const stil_func *f, const node *a)
{
    return f->symbol.module->ops[a->op];
}

static inline const stil_attr *attrs_of(const node *a)
{
    return a->kind == NODE_OP && a->arity == SPILLED ? a->spill->attrs : NULL;
}

static inline bool has_local(const node *a)
{
    return a->kind == NODE_GET_LOCAL || a->kind == NODE_SET_LOCAL;
}

static inline node *local_of(const stil_func *f, const node *a)
{
    return node_at(f, a->operands[1]);
}

static inline bool has_symbol(const node *a)
{
    return a->kind == NODE_CALL || a->kind == NODE_FUNC_VALUE || a->kind == NODE_GET_GLOBAL ||
           a->kind == NODE_SET_GLOBAL;
}

/* Retires `old`.  Both are resolved, and differ. */
static inline void forward_var(node *old, node *var)
{
    var->uses += old->uses;
    old->retired = true;
    old->forward = ref_of(var);
}

/* ---- Handles (handle.c) ---- */

static inline stil_assign *assign_handle(const node *a)
{
    return a ? (stil_assign *)((const char *)a + 1) : NULL;
}

static inline bool is_assign_handle(const stil_node *handle)
{
    return (uintptr_t)handle & 1;
}

static inline node *assign_node(const stil_assign *handle)
{
    return handle ? (node *)((const char *)handle - 1) : NULL;
}

/* The resolved var of a handle, or NULL for poison. */
static inline node *var_node(const stil_var *handle)
{
    return handle ? resolve(func_of(handle), (node *)handle) : NULL;
}

/* The node that any handle means; NULL for poison, a module or a symbol. */
node *inner_node(const stil_node *handle);

/* The handle by which users know a node, taking it for an assignment if it can be one. */
stil_node *handle_of(const node *n);

/* For messages: "a block", "an assignment". */
const char *describe_kind(stil_node_kind kind);

blame blame_func(stil_func *f);
blame blame_inner(const void *n);

/* The node of a handle that should be a `kind` of this function and not erased.  Otherwise they
 * report it, as `what`, and return NULL. */
node *check_node(stil_func *f, const stil_node *handle, stil_node_kind kind, const char *what);

/* The node of a var of this function that stands for itself, as most do; otherwise NULL. */
static ALWAYS_INLINE node *plain_var(const stil_func *f, const stil_var *handle)
{
    node *n = (node *)handle;
    bool plain = n && !is_assign_handle(n) && is_var(n) && !(n->retired | n->erased);
    return plain && func_of(n) == f ? n : NULL;
}

static ALWAYS_INLINE node *check_var(stil_func *f, const stil_var *handle, const char *what)
{
    return plain_var(f, handle) ? (node *)handle : check_node(f, handle, STIL_NODE_VAR, what);
}

/* Whether there is memory, and no builder is at work on the function.  Reports if not. */
bool check_idle(stil_func *f);

/* The same before an edit, after which the function is not known to be sound. */
bool check_editable(stil_func *f);

/* The node of a handle that is about to be edited, checked in both ways. */
node *check_edit(const stil_node *handle, stil_node_kind kind, const char *what);

#endif
