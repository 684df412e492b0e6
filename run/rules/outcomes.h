/* outcomes.h - what a run has given: a value, or a trap. */
#ifndef RUN_RULES_OUTCOMES_H
#define RUN_RULES_OUTCOMES_H

#include <stil/type.h>

enum { SHOWN = 200 };

typedef struct {
    stil_trap_code trap;
    stil_value value;
    const stil_type *type;
} outcome;

typedef struct {
    char text[SHOWN];
} spelling;

spelling spell_outcome(outcome got);

/* Whether two values have the same bits, or differ only in which NaNs they hold. */
bool same_value(const stil_type *type, const void *a, const void *b);

/* The same, but floats may differ by rounding, and any may stand for one that is not finite. */
bool nearly_same_value(const stil_type *type, const void *a, const void *b);

#endif
