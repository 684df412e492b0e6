/* irreducible.h - giving each loop that has several entries a single one. */
#ifndef BUILDERS_GOTOS_IRREDUCIBLE_H
#define BUILDERS_GOTOS_IRREDUCIBLE_H

#include "builders/gotos/search.h"

/* Makes the graph reducible.  That adds vertices, so the search is out of date afterwards. */
bool untangle(graph *g, const search *s);

#endif
