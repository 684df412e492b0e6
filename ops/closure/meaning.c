/* meaning.c - cells and closures in the interpreter.
 *
 * A value is the number of an object of the context, counted from 1, and every use checks the
 * object's types.  So no program can forge one.  Objects last as long as their context.
 */
#include <stil/ops/closure.h>
#include <stil/run.h>
#include <string.h>

#include "il/evaluation/context.h"
#include "il/evaluation/objects.h"
#include "il/evaluation/origins.h"

typedef struct {
    const stil_site *maker;   /* its operands are the contents, and its result the type */
    uint64_t code;            /* a closure's function */
    unsigned char contents[]; /* each with its origins, and no padding */
} object;

typedef VEC(object *) object_vec;

static object_vec *objects_of(const stil_eval *e)
{
    static const stil_state_desc state = {.size = sizeof(object_vec)};
    return stil_context_state(e->context, &state);
}

static stil_trap_code make(const stil_eval *e, uint64_t code)
{
    const stil_site *site = e->site;
    size_t size = 0;
    for (uint32_t i = 0; i < site->num_operands; i++)
        size += size_with_origins(site->types[i]);
    object_vec *all = objects_of(e);
    object *made = all ? stil_context_alloc(e->context, sizeof *made + size) : NULL;
    if (!made || !vec_push(&e->context->heap, all, made))
        return STIL_TRAP_OUT_OF_MEMORY;
    *made = (object){site, code};
    unsigned char *to = made->contents;
    for (uint32_t i = 0; i < site->num_operands; to += size_with_origins(site->types[i++]))
        memcpy(to, STIL_OPERAND(e, i), size_with_origins(site->types[i]));
    keep_objects_in(e->context, made->contents, size);
    memcpy(STIL_RESULT(e, 0), &(uint64_t){all->count}, sizeof(uint64_t));
    return STIL_NO_TRAP;
}

/* The object that the first operand names, or NULL. */
static object *find(const stil_eval *e)
{
    const object_vec *all = objects_of(e);
    uint64_t number;
    memcpy(&number, STIL_OPERAND(e, 0), sizeof number);
    object *found = all && number - 1 < all->count ? all->at[number - 1] : NULL;
    return found && found->maker->types[found->maker->num_operands] == e->site->types[0] ? found
                                                                                         : NULL;
}

static stil_trap_code no_cell(const stil_eval *e)
{
    return stil_fail(e->context, STIL_TRAP_BAD_ACCESS, "a cell is used that was never made");
}

stil_trap_code stil_stock_new_cell_eval(const stil_eval *e)
{
    return make(e, 0);
}

stil_trap_code stil_stock_read_cell_eval(const stil_eval *e)
{
    const object *cell = find(e);
    if (!cell)
        return no_cell(e);
    memcpy(STIL_RESULT(e, 0), cell->contents, size_with_origins(e->site->types[1]));
    e->context->origins_given = e->site->types[1]->holds_pointers;
    return STIL_NO_TRAP;
}

stil_trap_code stil_stock_write_cell_eval(const stil_eval *e)
{
    object *cell = find(e);
    keep_objects_in(e->context, STIL_OPERAND(e, 1), e->site->types[1]->size);
    if (cell)
        memcpy(cell->contents, STIL_OPERAND(e, 1), size_with_origins(e->site->types[1]));
    return cell ? STIL_NO_TRAP : no_cell(e);
}

stil_trap_code stil_stock_make_closure_eval(const stil_eval *e)
{
    return make(e, stil_address_of(e->context, e->site->attrs[0].symbol));
}

stil_trap_code stil_stock_captures_eval(const stil_eval *e)
{
    const object *closure = find(e);
    const stil_type *tuple = e->site->types[1];
    bool fits = closure && closure->maker->num_operands == tuple->num_elements;
    for (uint32_t i = 0; fits && i < tuple->num_elements; i++)
        fits = closure->maker->types[i] == tuple->parts[i];
    if (!fits)
        return stil_fail(e->context, STIL_TRAP_BAD_ACCESS, "the closure has not captured a %s",
                         tuple->name);
    unsigned char *to = memset(STIL_RESULT(e, 0), 0, tuple->size);
    const unsigned char *from = closure->contents;
    for (uint32_t i = 0; i < tuple->num_elements; from += size_with_origins(tuple->parts[i++])) {
        const stil_type *part = tuple->parts[i];
        memcpy(to + tuple->offsets[i], from, part->size);
        if (part->holds_pointers)
            memcpy(to + origins_offset(tuple) + tuple->offsets[i], from + origins_offset(part),
                   part->size);
    }
    e->context->origins_given = tuple->holds_pointers;
    return STIL_NO_TRAP;
}

stil_trap_code stil_stock_closure_code_eval(const stil_eval *e)
{
    const object *closure = find(e);
    if (!closure)
        return stil_fail(e->context, STIL_TRAP_BAD_CALL, "a closure is called that was never made");
    memcpy(STIL_RESULT(e, 0), &closure->code, sizeof closure->code);
    return STIL_NO_TRAP;
}

stil_trap_code stil_stock_clobber_eval(const stil_eval *e)
{
    (void)e;
    return STIL_NO_TRAP;
}
