/* links.c - changing lists, and following a var that has been replaced. */
#include "il/links.h"

void list_insert(const stil_func *f, ref *head, ref parent, node *anchor, node *n)
{
    if (!anchor) {
        list_append(f, head, parent, n);
        return;
    }
    n->parent = parent;
    n->next = ref_of(anchor);
    n->prev = anchor->prev;
    anchor->prev = ref_of(n);
    *(*head == n->next ? head : &node_at(f, n->prev)->next) = anchor->prev;
}

void list_remove(const stil_func *f, ref *head, node *n)
{
    *(*head == ref_of(n) ? head : &node_at(f, n->prev)->next) = n->next;
    if (*head)
        node_at(f, n->next ? n->next : *head)->prev = n->prev;
    n->parent = n->prev = 0;
}

node *follow_forwards(const stil_func *f, node *var)
{
    node *end = var;
    while (end->retired)
        end = node_at(f, end->forward);
    while (var != end) {
        node *next = node_at(f, var->forward);
        var->forward = ref_of(end);
        var = next;
    }
    return end;
}
