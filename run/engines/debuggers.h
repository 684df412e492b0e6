/* debuggers.h - telling perf and gdb of native code in memory. */
#ifndef RUN_ENGINES_DEBUGGERS_H
#define RUN_ENGINES_DEBUGGERS_H

#include "run/engines/code.h"
#include "targets/native/compile.h"

/* A failure is a diagnostic of `m`. */
bool show_to_perf(const stil_code *code, stil_module *m, const machine_code *funcs);

/* False if memory has run out. */
bool show_to_gdb(stil_code *code, const processor *p, const machine_code *funcs);
void hide_from_gdb(stil_code *code);

#endif
