/* bril.h - the IL `bril`, typed, and the functions that its table names. */
#ifndef OPS_BRIL_H
#define OPS_BRIL_H

#include <stil/bril.h>
#include <stil/stil.h>

/* All zero is the null pointer, since allocations count from 1. */
typedef struct {
    uint32_t allocation;
    uint32_t generation; /* tells an allocation from later ones that take its number */
    int64_t index;
} bril_pointer;

/* heap.c */
const char *bril_pointer_shape(stil_shape *shape);
bool bril_alloc_rule(stil_typing *t);
bool bril_ptradd_rule(stil_typing *t);
bool bril_load_rule(stil_typing *t);
bool bril_store_rule(stil_typing *t);
stil_trap_code bril_alloc(const stil_eval *e);
stil_trap_code bril_free(const stil_eval *e);
stil_trap_code bril_ptradd(const stil_eval *e);
stil_trap_code bril_load(const stil_eval *e);
stil_trap_code bril_store(const stil_eval *e);

/* print.c */
size_t bril_format_char(char *text, const void *value);
bool bril_parse_char(const char *text, size_t length, void *value);
bool bril_print_rule(stil_typing *t);
stil_trap_code bril_print(const stil_eval *e);

#define STIL_IL bril
#define STIL_WITH_BASE
#define STIL_TABLE_1 "ops/bril/bril.def"
#define STIL_LOWERING bril_to_base
#include <stil/functor.h>

/* Whether Bril has a name for the type. */
static inline bool is_bril_type(const stil_type *type)
{
    stil_type_kind kind = stil_type_kind_of(type);
    return kind == STIL_TYPE_BOOL || kind == STIL_TYPE_I64 || kind == STIL_TYPE_F64 ||
           kind == bril_TYPE_char || kind == bril_TYPE_pointer;
}

#endif
