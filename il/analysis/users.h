/* users.h - the uses of each var. */
#ifndef IL_ANALYSIS_USERS_H
#define IL_ANALYSIS_USERS_H

#include "il/layout.h"

typedef struct {
    ref user;
    uint32_t index;
} use;

typedef struct {
    index_vec starts; /* by ref: where a var's uses begin, and so where those before them end */
    VEC(use) uses;
} user_lists;

const user_lists *users_of(stil_func *f);

typedef struct {
    const use *at, *end;
} use_range;

static inline use_range uses_of(const user_lists *lists, const node *var)
{
    ref r = ref_of(var);
    if (r + 1 >= lists->starts.count)
        return (use_range){0};
    return (use_range){lists->uses.at + lists->starts.at[r],
                       lists->uses.at + lists->starts.at[r + 1]};
}

/* The block in which a use takes place: for a phi's, the predecessor. */
block *block_of_use(const stil_func *f, use u);

#endif
