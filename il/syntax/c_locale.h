/* c_locale.h - numbers are read and written with a point, whatever locale the host has set. */
#ifndef IL_SYNTAX_C_LOCALE_H
#define IL_SYNTAX_C_LOCALE_H

#include <locale.h>

/* Puts this thread in the C locale, and returns what leave_c_locale needs to undo that. */
static inline locale_t enter_c_locale(void)
{
    locale_t c = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return c ? uselocale(c) : (locale_t)0;
}

static inline void leave_c_locale(locale_t previous)
{
    if (previous)
        freelocale(uselocale(previous));
}

#endif
