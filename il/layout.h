/* layout.h - the representation of functions.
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
#ifndef IL_LAYOUT_H
#define IL_LAYOUT_H

#include <stil/edit.h>

#include "il/module/layout.h"
#include "il/support/index_map.h"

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
    uint8_t kind; /* a node_kind */

    /* The first six bits are common to all nodes.  Each kind has its own names for the last two. */
    union {
        struct {
            uint8_t arity : 2; /* the number of `operands`, or SPILLED */
            bool erased : 1;
            bool retired : 1;   /* a var that has been replaced: see `forward` */
            bool reachable : 1; /* a block that control can reach from the entry */
            bool attached : 1;  /* a statement of the function's body */
            bool is_open : 1;   /* a compound statement that a builder or a walk is inside */
        };
        struct {
            uint8_t : 6;
            bool is_omitted : 1;   /* a block that begins an arm which the text left out */
            bool is_unsettled : 1; /* a block on the function's `unsettled` list */
        };
        struct {
            uint8_t : 6;
            bool is_marked : 1; /* a var that an algorithm has marked, and will clear when done */
            bool was_held : 1;  /* a var that has been written to some local */
        };
        struct {
            uint8_t : 4;
            bool is_lanewise : 1; /* an operator of scalars that is applied to vectors */
        };
        struct {
            uint8_t : 6;
            bool is_lenient : 1; /* a local that may give any value where no write reaches */
        };
    };
    uint16_t op; /* an opcode, or a block's stil_exit_kind */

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
    stil_traits effects;        /* other than through direct calls */
    size_t size;                /* in nodes, roughly */
    VEC(stil_func *) callees;   /* one for each direct call and body, in tree order */
    VEC(const symbol *) others; /* the symbols that it names in other ways */
} func_summary;

enum { MAX_BODY_DEPTH = 64 };

/* See builders/captures.c. */
typedef struct {
    stil_func *outer;
    node *(*capture)(stil_func *body, const node *var); /* NULL once the body is complete */
    ref_vec captured;                                   /* vars of `outer` */
    index_map stand_ins;                                /* for those */
    unsigned depth;
    bool awaits_results; /* which its first return will give it */
} body_draft;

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
    bool is_sound; /* it is known to verify, and only stock passes have changed it since */
    bool has_no_redundant_phi; /* is known; any change forgets it */
    bool has_annotations;      /* some node in it has had one */
    bool is_meaning;           /* it was read from the C of an operator */

    /* As the body of an operation. */
    bool is_body;          /* it was made as one, and is no function of the user's own */
    uint32_t num_captures; /* among its parameters, of which they are the last */
    body_draft *draft;     /* until an operation has been given it */

    uint32_t number_in_history;

    ref unsettled;   /* blocks whose edges must be derived again */
    bool is_claimed; /* its body is being made, and takes no other edits */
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

/* Starts to fetch a node or a block, and the header that ref_of will read. */
static inline void prefetch_node(const node *n)
{
    __builtin_prefetch(n);
    __builtin_prefetch(n + 1);
    __builtin_prefetch(page_of(n));
}

enum { FETCHED_AHEAD = 16 };

/* For a walk along a list.  In a large function, it fetches what is to come meanwhile. */
static inline node *listed_node(const stil_func *f, const ref_vec *list, uint32_t index)
{
    if (index + FETCHED_AHEAD < list->count)
        prefetch_node(node_at(f, list->at[index + FETCHED_AHEAD]));
    return node_at(f, list->at[index]);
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

static inline bool is_draft(const stil_func *f)
{
    return f->draft && f->draft->capture;
}

/* Whether it counts as exported in a module that exports no function. */
static inline bool is_own_func(const symbol *s)
{
    return s->kind == NODE_FUNC && s->linkage != STIL_IMPORTED && !((const stil_func *)s)->is_body;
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

#endif
