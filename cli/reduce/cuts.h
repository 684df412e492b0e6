/* cuts.h - the ways to make a module smaller.  They name no operator, so they serve every IL. */
#ifndef CLI_REDUCE_CUTS_H
#define CLI_REDUCE_CUTS_H

#include <stil/stil.h>

/* A place to cut.  The index tells apart those of one node. */
typedef struct {
    stil_node *node;
    size_t index;
} site;

typedef struct {
    site *at; /* for the caller to free */
    size_t count, capacity;
    bool exhausted; /* memory ran out, so some are missing */
} site_list;

/* A kind of cut has one of the two functions that cut. */
typedef struct {
    const char *name;
    size_t (*count_sites)(const stil_node *node);
    void (*cut_one)(site where);
    void (*cut_all)(stil_module *module, const site *sites, size_t count);
    bool from_last; /* users go before what they use, and inner statements before outer ones */
} cut_kind;

/* cuts.c.  The kinds that take the most come first; NULL is past the last. */
const cut_kind *cut_kind_at(size_t index);

/* Makes the cuts and mends what they break.  Returns whether the module then verifies. */
bool make_cuts(stil_module *module, const cut_kind *kind, const site *sites, size_t count);

/* Erases an assignment or a phi, and puts defaults for its results.  It stays if one has none. */
void drop_assign(stil_assign *assign);

/* sites.c.  In the order of the text, so a cut leaves those before it where they were. */
site_list list_sites(stil_module *module, size_t (*count_sites)(const stil_node *node));

/* How many parts the module has.  A cut must lower that, so that the search ends. */
size_t weigh(stil_module *module);

bool is_compound_stmt(const stil_node *node);
size_t count_annotations(const stil_node *node);

/* symbols.c.  What refers to the symbols goes with them. */
void drop_symbols(stil_module *module, const site *sites, size_t count);

/* unwrap.c.  Puts one of a statement's SEQs in its place, to run once. */
void unwrap_stmt(stil_stmt *stmt, stil_stmt *part);

/* mend.c */
void mend_func(stil_func *func);

#endif
