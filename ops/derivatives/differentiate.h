/* differentiate.h - the pass that gives derivatives their code. */
#ifndef OPS_DERIVATIVES_DIFFERENTIATE_H
#define OPS_DERIVATIVES_DIFFERENTIATE_H

#include <stil/pass.h>

extern const stil_pass differentiate_pass;

#endif
