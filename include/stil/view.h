/* view.h - pictures of a module, for debugging a compiler.  doc/debugging.md shows them. */
#ifndef STIL_VIEW_H
#define STIL_VIEW_H

#include <stil/text.h>

STIL_BEGIN_API

/* The control-flow graph of a module or a function, for Graphviz, with its tree as clusters.  The
 * flags are those of stil_print. */
bool stil_print_dot(FILE *file, const stil_node *module_or_func, unsigned flags);

/* ---- A page that shows the source, and a module at each step of a pipeline ---- */

typedef struct stil_view stil_view;

/* An empty view, or NULL if memory has run out. */
stil_view *stil_new_view(const char *title);
void stil_view_release(stil_view *view);

/* Adds a column with the module as it is now, and the text of its sources.  From then on, the
 * module records what becomes of its values, until the view is released.  Either may be released
 * first. */
void stil_view_add(stil_view *view, const stil_module *module, const char *title);

/* The same for a pass, with its time.  It is an `observe` for stil_pipeline_options. */
void stil_view_observe(const stil_pass_report *report, void *view);

/* For stil_list_machine_code: adds a line, and a column when the stage changes. */
void stil_view_add_line(const stil_listed_line *line, void *view);

/* Writes one file that needs no other.  False if writing failed, or memory ran out at any time. */
bool stil_print_html(FILE *file, const stil_view *view);

/* ---- What a click on the page finds ---- */

typedef enum {
    STIL_ITSELF,
    STIL_ANCESTOR,
    STIL_DESCENDANT,
    STIL_SUCCESSOR /* a descendant that took the value's place when that ended */
} stil_kinship;

/* A value that some column shows.  The strings are good during the call that is given them. */
typedef struct {
    stil_kinship kinship;
    const char *func;

    /* "%x.12" or "$x.3", with its stil_id; "%x.v4/rax" in machine code; the text of a constant;
     * "@f" for a function; NULL for an assignment that has not exactly one result. */
    const char *name;

    /* The titles of the first column that has it, and of the first that no longer does, or NULL. */
    const char *made_by, *ended_by;
    const char *source; /* its position, with the name of the source */
    uint32_t line, column;
    uint64_t reserved[4];
} stil_relative;

typedef void (*stil_relative_taker)(const stil_relative *relative, void *user);

/* Gives `take` a var, local or assignment, and then all that it came from and became.  The handle
 * may be of one that has since been replaced, erased or lowered.  False, with nothing given, if no
 * view is watching, no column has the value, or memory has run out. */
bool stil_trace_value(const stil_node *value, stil_relative_taker take, void *user);

STIL_END_API
#endif
