/* closure_ops.c - finding closure.def in an IL. */
#include "builders/language/closure_ops.h"

#include "il/types/descriptors.h"

bool find_closure_ops(const stil_module *m, closure_ops *ops)
{
    const stil_il *il = m->il;
    int cell = find_declared_type(il, span_of("closure.cell")),
        closure = find_declared_type(il, span_of("closure.closure"));
    *ops = (closure_ops){.cell = STIL_TYPE_DECLARED + (unsigned)cell,
                         .closure = STIL_TYPE_DECLARED + (unsigned)closure};
    return cell >= 0 && closure >= 0 &&
           (ops->new_cell = stil_find_op(il, "closure.new_cell")) >= 0 &&
           (ops->read_cell = stil_find_op(il, "closure.read_cell")) >= 0 &&
           (ops->write_cell = stil_find_op(il, "closure.write_cell")) >= 0 &&
           (ops->make_closure = stil_find_op(il, "closure.make_closure")) >= 0 &&
           (ops->captures = stil_find_op(il, "closure.captures")) >= 0 &&
           (ops->closure_code = stil_find_op(il, "closure.closure_code")) >= 0 &&
           (ops->clobber = stil_find_op(il, "closure.clobber")) >= 0;
}

bool need_closures(blame where, closure_ops *ops)
{
    if (find_closure_ops(where.module, ops))
        return true;
    return report(where, "closures need the table <stil/ops/closure.def>, which the IL %s lacks",
                  where.module->il->name);
}

const stil_type *cell_type(stil_module *m, const stil_type *value)
{
    return stil_declared_type(m, "closure.cell", &(stil_type_arg){.type = value}, 1);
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
