/* linking.h - the names of symbols, for the linker and in the file. */
#ifndef TARGETS_COMMON_LINKING_H
#define TARGETS_COMMON_LINKING_H

#include "targets/common/backend.h"

/* Before lowering: exports what `exports_all` says, and replaces names that no header can have. */
void choose_exports(backend *b);

/* For a module that needs the collector: no export may take the place of what that calls. */
bool make_way_for_collector(backend *b);

/* Reports each name that the linker would take for something else too. */
bool check_link_names(backend *b);

/* Fills in `names`. */
void name_symbols(backend *b);

/* A further name of an export for the linker, which is its own but is no identifier; or NULL. */
const char *alias_of(const symbol *s);

#endif
