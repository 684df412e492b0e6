/* parser.h - what the parsers of expressions and of programs share. */
#ifndef PARSER_H
#define PARSER_H

#include "tokens.h"
#include "tree.h"

node *new_node(reader *r, node_kind kind, stil_pos position, name *n);

/* Returns `whole`. */
node *add_part(reader *r, node *whole, node *part);

/* These go around whatever can hold itself, so that no program overflows the stack. */
void descend(reader *r);
node *ascend(reader *r, node *made);

node *parse_expression(reader *r);
node *parse_iterator(reader *r);
node *parse_type(reader *r);
bool is_type_next(const reader *r);

/* Adds expressions with commas between them, up to and past the closing mark. */
node *parse_list(reader *r, node *whole, const char *closing);

#endif
