/* closures.c - finding closure.def in an IL. */
#include "il/closures.h"

#include <string.h>

bool find_closure_ops(const stil_il *il, closure_ops *ops)
{
    /* A user's tables mostly come last, and a table's operators stay in its order. */
    int first = (int)il->num_ops;
    while (--first >= 0 &&
           (strcmp(il->ops[first]->name, "new_cell") != 0 || !il->ops[first]->table ||
            !span_is(table_name(il->ops[first]->table), "closure"))) {
    }
    int cell = find_declared_type(il, span_of("cell")),
        closure = find_declared_type(il, span_of("closure"));
    *ops = (closure_ops){first,
                         first + 1,
                         first + 2,
                         first + 3,
                         first + 4,
                         first + 5,
                         first + 6,
                         STIL_TYPE_DECLARED + (unsigned)cell,
                         STIL_TYPE_DECLARED + (unsigned)closure};
    return first >= 0 && cell >= 0 && closure >= 0 && (size_t)ops->clobber < il->num_ops &&
           strcmp(il->ops[ops->clobber]->name, "clobber") == 0;
}

bool need_closures(blame where, closure_ops *ops)
{
    if (find_closure_ops(where.module->il, ops))
        return true;
    return report(where, "closures need the table <stil/ops/closure.def>, which the IL %s lacks",
                  where.module->il->name);
}

const stil_type *cell_type(stil_module *m, const stil_type *value)
{
    return stil_declared_type(m, "cell", &(stil_type_arg){.type = value}, 1);
}

const stil_type *code_type(stil_module *m, const stil_type *closure)
{
    const stil_type *signature = closure->args[0].type, *type = NULL;
    stil_types results = stil_type_results(signature);
    VEC(const stil_type *) params = {0};
    if (vec_push(&m->heap, &params, closure) &&
        vec_extend(&m->heap, &params, signature->parts, signature->num_params))
        type = (signature->kind == STIL_TYPE_METHOD ? stil_method_type : stil_func_type)(
            m, params.at, params.count, results.items, results.count);
    vec_free(&m->heap, &params);
    return type;
}
