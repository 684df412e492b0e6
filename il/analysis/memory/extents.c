/* extents.c - which bytes an operation touches, read from the text of its LOADS and STORES.
 *
 * An offset or a size is understood if it is a product of numbers, attributes and one i64 operand.
 */
#include "il/analysis/memory/extents.h"

#include <stdlib.h>

#include "il/notes.h"
#include "il/rhs.h"

static int field_called(const stil_field *fields, size_t count, span name)
{
    for (size_t i = 0; i < count; i++)
        if (fields[i].name && span_is(name, fields[i].name))
            return (int)i;
    return -1;
}

/* Multiplies `*product` by the factor, or else makes that `*var`. */
static bool read_factor(const stil_func *f, const node *a, span text, int64_t *product, node **var)
{
    const stil_op_desc *op = op_of(f, a);
    char *end = NULL;
    int64_t factor = strtoll(text.at, &end, 0);
    if (end != text.at + text.length || !text.length) {
        const int attr = field_called(op->attrs, op->num_attrs, text);
        const int index = field_called(op->operands, op->num_operands, text);
        if (attr >= 0 && op->attrs[attr].kind == STIL_ATTR_INT) {
            factor = attrs_of(a)[attr].integer;
        } else if (index >= 0 && op->operands[index].kind == STIL_TYPE_I64 && !*var) {
            *var = operand(f, a, (size_t)index);
            return true;
        } else {
            return false;
        }
    }
    return !__builtin_mul_overflow(*product, factor, product);
}

static bool read_product(const stil_func *f, const node *a, const char *text, int64_t *product,
                         node **var)
{
    const bool is_digit = text && (unsigned)(text[0] - '0') < 10 && !text[1];
    const bool is_pointer = text && !is_digit && strcmp(text, "sizeof(void *)") == 0;
    *product = is_digit ? text[0] - '0' : is_pointer ? f->symbol.module->pointer_bits / 8 : 1;
    *var = NULL;
    if (text && !is_digit && strcmp(text, "stil_size_of_vector") == 0) {
        *product = type_of(f, a->type ? a : operand(f, a, 1))->size;
        return true;
    }
    if (!text || is_digit || is_pointer)
        return text;
    for (;; text++) {
        text += strspn(text, " ");
        const span factor = {text, strcspn(text, " *")};
        text += factor.length + strspn(text + factor.length, " ");
        if (!read_factor(f, a, factor, product, var))
            return false;
        if (*text != '*')
            return !*text;
    }
}

extent extent_in(const stil_func *f, const node *a, const stil_clause *clause)
{
    const stil_op_desc *op = op_of(f, a);
    const int position =
        clause->text ? field_called(op->operands, op->num_operands, span_of(clause->text)) : -1;
    if (position < 0 || op->operands[position].kind != STIL_TYPE_PTR)
        return (extent){0};
    const extent whole = {operand(f, a, (size_t)position), .position = (uint32_t)position};
    extent e = whole;
    int64_t size = 0;
    node *count = NULL;
    if (clause[1].kind != STIL_CLAUSE_OFFSET || clause[2].kind != STIL_CLAUSE_SIZE ||
        !read_product(f, a, clause[2].text, &size, &count))
        return whole;
    /* Such a clause says only that the pointer is not followed, and so leaves all else open. */
    if (size == 0)
        return (extent){0};
    if (count &&
        (count->kind != NODE_LITERAL || __builtin_mul_overflow(size, (int64_t)count->bits, &size)))
        return whole;
    if (size <= 0 || size > INT32_MAX || !read_product(f, a, clause[1].text, &e.scale, &e.index))
        return whole;
    if (!e.index)
        EXCHANGE(int64_t, e.scale, e.offset);
    e.size = (uint32_t)size;
    return e;
}

uint32_t size_moved_by(const stil_func *f, const node *a)
{
    const bool stores = role_of(f, a) == STIL_ROLE_STORE;
    const stil_clause *clause = stil_find_clause(op_of(f, a)->clauses, STIL_CLAUSE_ACCESS);
    if (!clause || !op_facts_of(f, a).only_faults ||
        traits_of(f, a) != (STIL_MAY_TRAP | (stores ? STIL_WRITES : STIL_READS)) ||
        stil_find_clause(clause + 1, STIL_CLAUSE_ACCESS))
        return 0;
    const extent e = extent_in(f, a, clause);
    const stil_type *type = type_of(f, stores ? operand(f, a, 1) : a);
    const uint32_t whole = type == STIL_PTR ? f->symbol.module->pointer_bits / 8U : type->size;
    const bool is_part = (type == STIL_I32 || type == STIL_I64) && e.size < whole;
    return !e.index && !e.offset && (e.size == whole || is_part) ? e.size : 0;
}

const char *region_of(const stil_func *f, const node *a)
{
    if (a->kind != NODE_OP || !(traits_of(f, a) & (STIL_READS | STIL_WRITES)))
        return NULL;
    const stil_clause *own = stil_find_clause(op_of(f, a)->clauses, STIL_CLAUSE_REGION);
    const char *name = annotation_of(a, "region");
    return name && *name ? name : own ? own->text : NULL;
}

bool is_noalias(const node *param)
{
    return param->type == STIL_TYPE_PTR && annotation_of(param, "noalias");
}
