/* closure_ops.c - finding closure.def in an IL. */
#include "builders/language/closure_ops.h"

#include <string.h>

#include "il/types/descriptors.h"

/* The opcode of the table's operator of this name, or -1.  A user's tables mostly come last. */
static int find_op(const stil_il *il, const char *name)
{
    int opcode = (int)il->num_ops;
    while (--opcode >= 0 && (strcmp(il->ops[opcode]->name, name) != 0 || !il->ops[opcode]->table ||
                             !span_is(table_name(il->ops[opcode]->table), "closure")))
        continue;
    return opcode;
}

bool find_closure_ops(const stil_module *m, closure_ops *ops)
{
    const stil_il *il = m->il;
    int cell = find_declared_type(il, span_of("cell")),
        closure = find_declared_type(il, span_of("closure"));
    *ops = (closure_ops){.cell = STIL_TYPE_DECLARED + (unsigned)cell,
                         .closure = STIL_TYPE_DECLARED + (unsigned)closure};
    return cell >= 0 && closure >= 0 && (ops->new_cell = find_op(il, "new_cell")) >= 0 &&
           (ops->read_cell = find_op(il, "read_cell")) >= 0 &&
           (ops->write_cell = find_op(il, "write_cell")) >= 0 &&
           (ops->make_closure = find_op(il, "make_closure")) >= 0 &&
           (ops->captures = find_op(il, "captures")) >= 0 &&
           (ops->closure_code = find_op(il, "closure_code")) >= 0 &&
           (ops->clobber = find_op(il, "clobber")) >= 0;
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
