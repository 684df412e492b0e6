/* contents.h - what a load finds in bytes whose contents are a known var. */
#ifndef PASSES_MEMORY_CONTENTS_H
#define PASSES_MEMORY_CONTENTS_H

#include "il/analysis/memory/overlap.h"
#include "il/edit/arithmetic.h"

/* What a plain access moves: the result of a load, or the operand of a store. */
node *moved_var(const stil_func *f, const memory_access *x);

/* Whether the IL can compute what a load gives from the var of a plain access that covers it. */
bool can_read_from(const stil_func *f, const memory_access *whole, const memory_access *load);

/* Does so, for a `value` that is of the type of that var. */
node *read_from(spot at, node *value, const memory_access *whole, const memory_access *load);

/* Erases a load, whose uses get `value`.  It does nothing if that is NULL. */
void replace_load(stil_func *f, const memory_access *load, node *value);

/* Turns a plain access into one of a local that holds the var of `whole`.  A store may stay too. */
void access_local(stil_func *f, const memory_access *x, node *local, const memory_access *whole,
                  bool keeps_store);

#endif
