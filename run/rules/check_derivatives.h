/* check_derivatives.h - comparing the derivative that a table gives with differences. */
#ifndef RUN_RULES_CHECK_DERIVATIVES_H
#define RUN_RULES_CHECK_DERIVATIVES_H

#include "il/module/diagnostic.h"
#include "run/rules/samples.h"

/* Adds a diagnostic to the log if it is wrong, or cannot be tried. */
void check_derivative(stil_module *log, sampler *s, int opcode, blame where, size_t trials);

#endif
