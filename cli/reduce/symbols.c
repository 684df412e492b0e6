/* symbols.c - dropping symbols, along with the assignments and items that name them. */
#include <stdlib.h>
#include <string.h>

#include "cli/reduce/cuts.h"

typedef struct {
    stil_module *module;
    bool *doomed;     /* by id */
    stil_node **list; /* the same, with room for every symbol */
    size_t count;
} purge;

static bool is_doomed(const purge *p, const stil_node *node)
{
    return node && stil_node_kind_of(node) != STIL_NODE_LOCAL && p->doomed[stil_id(node)];
}

static void doom(purge *p, stil_node *symbol)
{
    p->doomed[stil_id(symbol)] = true;
    p->list[p->count++] = symbol;
}

/* Looks at the attributes that are one symbol, and with `lists` at those that are several. */
static bool names_doomed(const purge *p, const stil_field *fields, size_t count,
                         const stil_attr *attrs, bool lists)
{
    for (size_t i = 0; i < count; i++) {
        if ((fields[i].kind == STIL_ATTR_SYMBOL || fields[i].kind == STIL_ATTR_BODY) &&
            is_doomed(p, attrs[i].symbol))
            return true;
        for (size_t k = 0;
             lists && fields[i].kind == STIL_ATTR_SYMBOLS && k < attrs[i].symbols.count; k++)
            if (is_doomed(p, attrs[i].symbols.items[k]))
                return true;
    }
    return false;
}

/* NULL for a symbol that is no item, or that is to go. */
static const stil_item_desc *kind_of_kept_item(const purge *p, const stil_node *symbol)
{
    const stil_il *il = stil_module_il(p->module);
    if (stil_node_kind_of(symbol) != STIL_NODE_ITEM || is_doomed(p, symbol))
        return NULL;
    for (size_t i = 0; i < il->num_items; i++)
        if (strcmp(il->items[i]->name, stil_item_kind(symbol)) == 0)
            return il->items[i];
    return NULL;
}

static void doom_items(purge *p)
{
    for (size_t before = 0; before < p->count;) {
        before = p->count;
        for (stil_node *s = stil_first_symbol(p->module); s; s = stil_next_symbol(s)) {
            const stil_item_desc *kind = kind_of_kept_item(p, s);
            if (kind && names_doomed(p, kind->attrs, kind->num_attrs, stil_item_attrs(s), false))
                doom(p, s);
        }
    }
}

/* An item that lists symbols stays, with a shorter list. */
static void shorten_list(const purge *p, stil_item *item, const stil_item_desc *kind, size_t index)
{
    stil_attr attrs[STIL_FIELDS_MAX];
    memcpy(attrs, stil_item_attrs(item), kind->num_attrs * sizeof *attrs);
    stil_symbols old = attrs[index].symbols;
    stil_node **kept = calloc(old.count + 1, sizeof *kept);
    size_t count = 0;
    for (size_t i = 0; kept && i < old.count; i++)
        if (!is_doomed(p, old.items[i]))
            kept[count++] = old.items[i];
    attrs[index].symbols = (stil_symbols){kept, count};
    if (kept && count < old.count)
        stil_set_item_attrs(item, attrs);
    free(kept);
}

/* From the end of each block, so that a result without a default may have lost its users. */
static void drop_references(const purge *p, const stil_func *func)
{
    const stil_il *il = stil_module_il(p->module);
    for (stil_block *block = stil_first_block(func); block; block = stil_following_block(block)) {
        for (stil_assign *a = stil_last_assign(block), *before; a; a = before) {
            const stil_op_desc *op = stil_opcode(a) >= 0 ? il->ops[stil_opcode(a)] : NULL;
            before = stil_prev_assign(a);
            if (op ? names_doomed(p, op->attrs, op->num_attrs, stil_attrs(a), true)
                   : is_doomed(p, stil_target(a)))
                drop_assign(a);
        }
    }
}

static void purge_module(purge *p)
{
    doom_items(p);
    for (stil_node *s = stil_first_symbol(p->module); s; s = stil_next_symbol(s)) {
        const stil_item_desc *kind = kind_of_kept_item(p, s);
        for (size_t i = 0; kind && i < kind->num_attrs; i++)
            if (kind->attrs[i].kind == STIL_ATTR_SYMBOLS)
                shorten_list(p, s, kind, i);
        if (stil_node_kind_of(s) == STIL_NODE_FUNC && !is_doomed(p, s))
            drop_references(p, s);
    }
    stil_erase_symbols(p->module, p->list, p->count);
}

void drop_symbols(stil_module *module, const site *sites, size_t count)
{
    size_t room = 1;
    for (const stil_node *s = stil_first_symbol(module); s; s = stil_next_symbol(s))
        room = stil_id(s) < room ? room : (size_t)stil_id(s) + 1;
    purge p = {module, calloc(room, sizeof *p.doomed), calloc(room, sizeof *p.list), 0};
    if (p.doomed && p.list) {
        for (size_t i = 0; i < count; i++)
            doom(&p, sites[i].node);
        purge_module(&p);
    }
    free(p.doomed);
    free(p.list);
}
