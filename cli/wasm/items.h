/* items.h - the items of a module of the IL `wasm`, as the public headers show them. */
#ifndef CLI_WASM_ITEMS_H
#define CLI_WASM_ITEMS_H

#include <string.h>

#include <stil/stil.h>
#include <stil/wasm.h>

enum { ITEM_NAME, ITEM_WHAT, ITEM_FROM }; /* the attributes of `imports` and `exports` */

static inline bool is_item_of(const stil_node *s, const char *kind)
{
    return stil_node_kind_of(s) == STIL_NODE_ITEM && strcmp(stil_item_kind(s), kind) == 0;
}

#endif
