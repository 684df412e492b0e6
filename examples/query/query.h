/* query.h - a small query engine: a table in memory, and questions that are compiled to scan it. */
#ifndef QUERY_H
#define QUERY_H

#include <stil/base.h>

typedef struct {
    const char *name;
    const stil_type *type; /* i32 or f64 */
    void *values;
} column;

enum { NUM_COLUMNS = 4 };

typedef struct {
    column columns[NUM_COLUMNS];
    int64_t num_rows;
} table;

/* The module of one function, `double scan(const table *)`, or of the query's mistakes. */
stil_module *parse_query(const table *t, const char *text);

#endif
