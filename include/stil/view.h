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

/* Adds a column with the module as it is now, and the text of its sources.  The view keeps no
 * handle. */
void stil_view_add(stil_view *view, const stil_module *module, const char *title);

/* The same for a pass, with its time.  It is an `observe` for stil_pipeline_options. */
void stil_view_observe(const stil_pass_report *report, void *view);

/* Adds an empty column for lines of text, such as those of stil_list_machine_code.  The second call
 * is a stil_line_taker that adds to it.  Two spaces at the start of a line are one level of depth.
 */
void stil_view_add_listing(stil_view *view, const char *title);
void stil_view_add_line(const char *line, stil_pos position, void *view);

/* Writes one file that needs no other.  False if writing failed, or memory ran out at any time. */
bool stil_print_html(FILE *file, const stil_view *view);

STIL_END_API
#endif
