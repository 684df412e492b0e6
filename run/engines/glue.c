/* glue.c - builds the glue in the IL, so that only the compiled engines need know how C calls. */
#include "run/engines/glue.h"

#include <stil/base.h>

#include "il/module/symbol.h"
#include "il/types/intern.h"
#include "passes/lower/borders.h"
#include "targets/common/c_words.h"

typedef struct {
    engine_job *glue;
    stil_module *m;
    base_builder b;
    base_var values;
} gluer;

static base_var offset_from(const gluer *g, base_var start, size_t offset)
{
    return base_op_add_ptr(g->b, start, base_i64(g->b, (int64_t)offset));
}

/* NOLINTBEGIN(misc-no-recursion): types nest at most MAX_TYPE_DEPTH deep */

/* Elements go one by one, since the interpreter may lay them out unlike C. */
static void store_at(const gluer *g, base_var at, base_var var)
{
    const stil_type *type = base_type_of(var);
    for (size_t i = 0; i < stil_type_num_elements(type); i++)
        store_at(g, offset_from(g, at, stil_type_element_offset(type, i)),
                 base_element(g->b, var, i));
    if (type && !type->element && type->kind != STIL_TYPE_TUPLE)
        stil_emit(g->b.raw, (int)g->m->il->num_ops - 1, NULL, (stil_var *[]){at.raw, var.raw}, 2);
}

static stil_var *load_at(const gluer *g, base_var at, const stil_type *type)
{
    if (!type->element && type->kind != STIL_TYPE_TUPLE) {
        const void *zeros = heap_zeroed(&g->m->heap, type->size, 1);
        stil_var *like =
            stil_literal(stil_builder_func(g->b.raw), type,
                         is_boxed(type) ? (stil_value){.bytes = zeros} : (stil_value){0});
        return stil_result(
            stil_emit(g->b.raw, (int)g->m->il->num_ops - 2, NULL, (stil_var *[]){at.raw, like}, 2),
            0);
    }
    stil_var **elements = heap_zeroed(&g->m->heap, type->num_elements, sizeof *elements);
    for (size_t i = 0; elements && i < type->num_elements; i++)
        elements[i] = load_at(g, offset_from(g, at, stil_type_element_offset(type, i)),
                              stil_type_element(type, i));
    return elements ? stil_cons(g->b.raw, type, elements, type->num_elements) : NULL;
}

/* NOLINTEND(misc-no-recursion) */

static base_var place_of_value(const gluer *g, size_t index, const stil_type *type)
{
    const base_var own = offset_from(g, g->values, index * sizeof(stil_value));
    return is_boxed(type) ? base_op_load_ptr(g->b, own) : own;
}

/* A method's status is its last result. */
static const stil_type *type_of_value(const stil_type *signature, size_t index)
{
    return index < signature->num_params + signature->num_results ? signature->parts[index]
                                                                  : STIL_I32;
}

static base_var literal_address(const gluer *g, const void *address)
{
    return (base_var){stil_literal(stil_builder_func(g->b.raw), STIL_PTR,
                                   (stil_value){.address = (uintptr_t)address})};
}

static void build_entry(gluer *g, const stil_func *f, const stil_type *type, stil_func *entry,
                        stil_var **vars)
{
    const size_t num_params = type->num_params, count = num_params + call_results(type).count;
    g->values =
        base_op_stack_slot(g->b, (int64_t)((count + 1) * sizeof(stil_value)), sizeof(stil_value));
    for (size_t i = 0; i < count; i++) {
        const stil_type *own = type_of_value(type, i);
        if (is_boxed(own))
            base_op_store_ptr(g->b, offset_from(g, g->values, i * sizeof(stil_value)),
                              base_op_stack_slot(g->b, own->size, 16));
        if (i < num_params)
            store_at(g, place_of_value(g, i, own),
                     (base_var){stil_param(stil_builder_func(g->b.raw), i)});
    }
    base_call(g->b, (base_func){entry},
              (base_var[]){literal_address(g, g->glue->code), literal_address(g, f), g->values}, 3);
    for (size_t i = num_params; i < count; i++)
        vars[i - num_params] =
            load_at(g, place_of_value(g, i, type_of_value(type, i)), type_of_value(type, i));
    return_with_status(g->b.raw, type->kind == STIL_TYPE_METHOD ? vars[type->num_results] : NULL,
                       vars, type->num_results);
}

static void build_caller(gluer *g, const symbol *import, const stil_type *type, uintptr_t address,
                         stil_var **vars)
{
    g->values = (base_var){stil_param(stil_builder_func(g->b.raw), 0)};
    for (size_t i = 0; i < type->num_params; i++)
        vars[i] = load_at(g, place_of_value(g, i, type->parts[i]), type->parts[i]);
    stil_func *callee =
        address ? import_service(g->glue, import->notes.name, type, (stil_c_func)address) : NULL;
    pass_on_dots(import, callee);
    const stil_assign *call =
        address ? stil_call(g->b.raw, callee, vars, type->num_params)
                : stil_call_indirect(g->b.raw, vars[0], vars + 1, type->num_params - 1);
    for (size_t i = 0; i < call_results(type).count; i++)
        store_at(g,
                 place_of_value(g, type->num_params + i, type_of_value(type, type->num_params + i)),
                 (base_var){stil_result(call, i)});
}

void build_glue(const engine_job *job, engine_job *glue, interpreter_entry entry,
                const symbol **made)
{
    gluer g = {glue, .m = glue->b.m};
    const stil_type *pointers[] = {STIL_PTR, STIL_PTR, STIL_PTR};
    stil_func *enter = import_service(glue, "interpret", stil_func_type(g.m, pointers, 3, NULL, 0),
                                      (stil_c_func)entry);
    for (const stil_func *f = stil_first_func(job->b.m); f && stil_ok(g.m); f = stil_next_func(f)) {
        const uintptr_t address = job->addresses.at[f->symbol.id];
        if (!f->body && !address && !stil_annotation(f, CALLS_ITS_ARGUMENT))
            continue;
        char name[32];
        snprintf(name, sizeof name, "glue%u", f->symbol.id);
        const stil_type *type = copy_type(g.m, f->symbol.type);
        stil_func *own =
            stil_new_func(g.m, name, f->body ? type : stil_func_type(g.m, pointers, 1, NULL, 0));
        stil_var **vars =
            own && type
                ? heap_zeroed(&g.m->heap, type->num_params + type->num_results + 1, sizeof *vars)
                : NULL;
        if (!vars)
            return;
        stil_set_linkage(own, STIL_EXPORTED);
        made[f->symbol.id] = &own->symbol;
        g.b = base_build((base_func){own}, 0);
        if (f->body)
            build_entry(&g, f, type, enter, vars);
        else
            build_caller(&g, &f->symbol, type, address, vars);
        base_finish(g.b);
    }
}
