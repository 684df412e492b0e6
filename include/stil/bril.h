/* bril.h - the stock IL `bril`, and a reader for the text form of the Bril language. */
#ifndef STIL_BRIL_H
#define STIL_BRIL_H

#include <stil/module.h>

STIL_BEGIN_API

/* The IL's descriptor. */
const stil_il *bril_il(void);

/* Reads the core language and its float, memory, char and bitcast extensions into verified SSA.
 * The arguments and the result are those of stil_read_text. */
stil_module *stil_read_bril(const char *name, const char *text, size_t length,
                            const stil_module_options *options);

STIL_END_API
#endif
