/* steps.h - the moments at which a view looks.  The caller holds the history's lock. */
#ifndef IL_HISTORY_STEPS_H
#define IL_HISTORY_STEPS_H

#include "il/history/history.h"

/* Begins a step, and says that it sees a value. */
void begin_step(history *h, const stil_module *m, const char *title);
void see_value(history *h, value_key key, char sigil, const char *name, stil_pos position);

/* A step that sees all of a module. */
void see_module(history *h, const stil_module *m, const char *title);

#endif
