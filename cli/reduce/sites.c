/* sites.c - visiting every node of a module, to find where it can be cut and how large it is. */
#include <stdlib.h>

#include "cli/reduce/cuts.h"

typedef struct {
    size_t (*count_sites)(const stil_node *node);
    site_list *list; /* NULL, to count only */
    size_t total;
} visitor;

static void add_site(site_list *list, site where)
{
    if (list->count == list->capacity) {
        size_t capacity = 2 * list->capacity + 64;
        site *larger = list->exhausted ? NULL : realloc(list->at, capacity * sizeof *larger);
        list->exhausted = !larger;
        if (!larger)
            return;
        list->at = larger;
        list->capacity = capacity;
    }
    list->at[list->count++] = where;
}

static void visit(visitor *v, stil_node *node)
{
    size_t count = v->count_sites(node);
    v->total += count;
    for (size_t i = 0; v->list && i < count; i++)
        add_site(v->list, (site){node, i});
}

static void visit_block(visitor *v, stil_block *block)
{
    visit(v, block);
    for (stil_assign *phi = stil_first_phi(block); phi; phi = stil_next_assign(phi))
        visit(v, phi);
    for (stil_assign *a = stil_first_assign(block); a; a = stil_next_assign(a))
        visit(v, a);
}

static void visit_func(visitor *v, const stil_func *func)
{
    for (size_t i = 0; i < stil_num_params(func); i++)
        visit(v, stil_param(func, i));
    for (stil_local *local = stil_first_local(func); local; local = stil_next_local(local))
        visit(v, local);
    for (stil_walk w = stil_walk_from(stil_body(func)); w.stmt; stil_walk_next(&w)) {
        stil_stmt_kind kind = stil_stmt_kind_of(w.stmt);
        if (w.leaving)
            continue;
        if (kind == STIL_STMT_BLOCK || kind == STIL_STMT_IF || kind == STIL_STMT_SWITCH)
            visit_block(v, stil_entry_block(w.stmt));
        if (kind != STIL_STMT_BLOCK)
            visit(v, w.stmt);
    }
}

static void visit_module(visitor *v, stil_module *module)
{
    visit(v, module);
    for (stil_node *s = stil_first_symbol(module); s; s = stil_next_symbol(s)) {
        visit(v, s);
        if (stil_node_kind_of(s) == STIL_NODE_FUNC)
            visit_func(v, s);
    }
}

site_list list_sites(stil_module *module, size_t (*count_sites)(const stil_node *node))
{
    site_list list = {0};
    visit_module(&(visitor){count_sites, &list, 0}, module);
    return list;
}

bool is_compound_stmt(const stil_node *node)
{
    return stil_node_kind_of(node) == STIL_NODE_STMT && stil_stmt_kind_of(node) != STIL_STMT_SEQ;
}

size_t count_annotations(const stil_node *node)
{
    size_t count = 0;
    while (stil_annotation_key(node, count))
        count++;
    return count;
}

static size_t count_parts(const stil_node *node)
{
    size_t parts = 1 + count_annotations(node) + (stil_linkage_of(node) == STIL_EXPORTED);
    if (stil_node_kind_of(node) == STIL_NODE_BLOCK)
        parts += (stil_name(node) != NULL) + (stil_exit_of(node) != STIL_EXIT_FALL);
    return parts;
}

size_t weigh(stil_module *module)
{
    visitor v = {count_parts, NULL, 0};
    visit_module(&v, module);
    return v.total;
}
