/* stand_ins.c - adds *stand-ins*: functions that only call another one.
 *
 * A call of an exported name may reach the wrong code: a compiler may know the name as a built-in,
 * and a loader may find it in another library first.  So an exported function that the module
 * itself calls becomes internal, and a stand-in takes its name.  A variadic import cannot be called
 * through a plain function pointer, so a stand-in is used where its address is taken.
 */
#include "targets/common/stand_ins.h"

#include "il/module/symbol.h"
#include "il/tree.h"
#include "il/types/attr.h"
#include "passes/lower/borders.h"
#include "targets/common/c_words.h"

static stil_func *new_stand_in(backend *b, stil_func *f, const char *name)
{
    stil_func *made = stil_new_func(b->m, name, f->symbol.type);
    size_t count = stil_num_params(f), num_results = f->symbol.type->num_results;
    stil_var **vars = heap_zeroed(b->heap, count + num_results, sizeof *vars);
    if (!made || !vars)
        return NULL;
    made->symbol.position = f->symbol.position;
    for (size_t i = 0; i < count; i++)
        stil_set_name(vars[i] = stil_param(made, i), stil_name(stil_param(f, i)));
    stil_builder *builder = stil_build(made, 0);
    stil_at(builder, f->symbol.position);
    const stil_assign *call = stil_call(builder, f, vars, count);
    for (size_t i = 0; i < num_results; i++)
        vars[i] = stil_result(call, i);
    return_as_callee_did(builder, call, vars, num_results);
    stil_finish(builder);
    heap_free(b->heap, vars);
    return made;
}

static stil_func *stand_in_for_export(backend *b, stil_func *f)
{
    const char *name = f->symbol.notes.name;
    stil_set_name(f, unused_symbol_name(b->m, name, "body"));
    stil_set_linkage(f, STIL_INTERNAL);
    stil_func *made = new_stand_in(b, f, name);
    stil_set_linkage(made, STIL_EXPORTED);
    if (made)
        made->symbol.notes.annotations = f->symbol.notes.annotations;
    return made;
}

/* `stand_ins` is by the id of a symbol.  The host and the module must agree on an address. */
static void redirect_value(backend *b, stil_func *f, node *a, stil_func *const *stand_ins)
{
    if (a->kind == NODE_FUNC_VALUE && stand_ins[a->spill->symbol->id]) {
        a->spill->symbol = &stand_ins[a->spill->symbol->id]->symbol;
    } else if (applies_stock_op(f, a, STOCK_address_of)) {
        const symbol *s = attrs_of(a)[0].symbol;
        const stil_attr attr = {.symbol = s->linkage == STIL_IMPORTED ? NULL : stand_ins[s->id]};
        const stil_attr *copy =
            attr.symbol ? copy_attrs(b->m, op_attr_fields(op_of(f, a)), &attr) : NULL;
        if (copy)
            a->spill->attrs = copy;
    }
}

void add_stand_ins(backend *b, bool is_for_linker)
{
    const uint32_t count = b->m->num_symbols;
    stil_func **stand_ins = heap_zeroed(b->heap, count, sizeof *stand_ins);
    stil_func *f;
    for (f = stil_first_func(b->m); f && f->symbol.id < count && stand_ins; f = stil_next_func(f)) {
        EACH_BLOCK (at, f) {
            EACH_NODE (a, f, at->node.first) {
                symbol *s = has_symbol(a) ? a->spill->symbol : NULL;
                if (is_for_linker && a->kind == NODE_CALL && s && s->linkage == STIL_EXPORTED)
                    stand_ins[s->id] = stand_in_for_export(b, (stil_func *)s);
                else if (a->kind == NODE_FUNC_VALUE && s && !stand_ins[s->id] &&
                         num_fixed_params(s))
                    stand_ins[s->id] = new_stand_in(
                        b, (stil_func *)s, unused_symbol_name(b->m, s->notes.name, "caller"));
            }
        }
    }
    for (f = stil_first_func(b->m); f && f->symbol.id < count && stand_ins; f = stil_next_func(f))
        EACH_BLOCK (at, f)
            EACH_NODE (a, f, at->node.first)
                redirect_value(b, f, a, stand_ins);
    stil_invalidate(b->m, STIL_ALL_ANALYSES);
    heap_free(b->heap, stand_ins);
}
