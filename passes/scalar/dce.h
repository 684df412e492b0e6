/* dce.h - marking what is needed, from effects and from exports, and erasing the rest. */
#ifndef PASSES_SCALAR_DCE_H
#define PASSES_SCALAR_DCE_H

#include "il/module/layout.h"

/* A module that exports no function has not said which are wanted, so all of them are. */
bool exports_a_function(const stil_module *m);

#endif
