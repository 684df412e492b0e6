/* typing.h - the type rules of right-hand sides, exits and conditions. */
#ifndef IL_EDIT_TYPING_H
#define IL_EDIT_TYPING_H

#include "il/module/diagnostic.h"

/* The result types of a right-hand side. */
typedef struct {
    stil_types types;
    bool is_lanewise;
    const stil_type *room[STIL_FIELDS_MAX];
} rhs_results;

/* Type-checks a right-hand side whose operands are sound handles.  `given` is NULL, or
 * has the vars that stand for the results, whose types fill in what a signature leaves open. */
bool type_rhs(blame where, const stil_rhs *rhs, stil_var *const *given, size_t num_given,
              rhs_results *results);

/* Checks that these vars can leave the function by an exit of this kind. */
bool type_exit(blame where, stil_exit_kind kind, stil_var *const *vars, size_t count);

/* Checks the condition of a statement of this kind. */
bool type_cond(blame where, node_kind kind, const node *cond);

/* Checks that no value selects two arms of a SWITCH, and that it has one default. */
bool check_arms(blame where, const node *stmt);

/* Sorts the values of a switch, and checks that none comes twice. */
bool check_distinct(blame where, int64_t *values, size_t count);

/* Checks that a var can be written to a local or global. */
bool check_write(blame where, const stil_node *target, const node *var);

/* How a table spells a kind of type. */
const char *type_kind_name(const stil_il *il, stil_type_kind kind);

#endif
