/* messages.c - errors on standard error. */
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/cli.h"

unsigned error_flags(void)
{
    const char *no_color = getenv("NO_COLOR");
    return isatty(STDERR_FILENO) && !(no_color && *no_color) ? STIL_PRINT_COLOR : 0;
}

int complain(int status, const char *format, ...)
{
    char message[1000];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    fputs("stil: ", stderr);
    stil_print_error(stderr, (stil_pos){0}, message, error_flags());
    if (status == EXIT_BAD_USAGE)
        fputs("Try 'stil --help'.\n", stderr);
    return status;
}

int show_diagnostics(const stil_module *module)
{
    stil_print_diagnostics(stderr, module, error_flags());
    return EXIT_BAD_INPUT;
}
