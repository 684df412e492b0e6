/* messages.c - errors on standard error. */
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/cli.h"

static const char *color_choice = "auto";

void choose_color(const char *when)
{
    color_choice = when ? when : color_choice;
}

unsigned color_for(FILE *file)
{
    const char *no_color = getenv("NO_COLOR");
    bool is_wanted = strcmp(color_choice, "auto") == 0
                         ? isatty(fileno(file)) && !(no_color && *no_color)
                         : strcmp(color_choice, "always") == 0;
    return is_wanted ? STIL_PRINT_COLOR : 0;
}

int complain(int status, const char *format, ...)
{
    /* All of a long path or argument is shown, since the reason comes after it. */
    char brief[1000];
    va_list args;
    va_start(args, format);
    const int length = vsnprintf(brief, sizeof brief, format, args);
    va_end(args);
    char *whole = length >= (int)sizeof brief ? malloc((size_t)length + 1) : NULL;
    if (whole) {
        va_start(args, format);
        vsnprintf(whole, (size_t)length + 1, format, args);
        va_end(args);
    }
    fputs("stil: ", stderr);
    stil_print_error(stderr, (stil_pos){0}, whole ? whole : brief, color_for(stderr));
    free(whole);
    if (status == EXIT_BAD_USAGE)
        fputs("Try 'stil --help'.\n", stderr);
    return status;
}

void give_warning(const char *message, const char *detail)
{
    fprintf(stderr, "stil: warning: %s: ", message);
    for (; *detail; detail++)
        putc(*detail >= ' ' && *detail <= '~' ? *detail : '?', stderr);
    putc('\n', stderr);
}

int show_diagnostics(const stil_module *module)
{
    stil_print_diagnostics(stderr, module, color_for(stderr));
    return EXIT_BAD_INPUT;
}

int report_trap(const char *message, stil_pos position)
{
    char whole[600];
    snprintf(whole, sizeof whole, "trapped: %s", message);
    stil_print_error(stderr, position, whole, color_for(stderr));
    return EXIT_TRAPPED;
}
