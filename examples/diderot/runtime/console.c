/* console.c - where `print` goes, and the line that shows how far a long run has come. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "world.h"

static const double FIRST_SHOWN = 0.5, SHOWN_EVERY = 0.1;

static FILE *console;
static bool has_terminal, is_shared, is_shown, is_within_line;
static double began, next_shown;

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void open_console(void)
{
    const char *path = options.print_path;
    console = !path || strcmp(path, "-") == 0 ? stdout : fopen(path, "w");
    if (!console)
        give_up("cannot write %s: %s", path, strerror(errno));
    has_terminal = isatty(STDERR_FILENO);
    is_shared = isatty(fileno(console));
    began = seconds_now();
    next_shown = began + FIRST_SHOWN;
}

static void hide_progress(void)
{
    if (is_shown)
        fputs("\r\033[K", stderr);
    is_shown = false;
}

void abandon_run(void)
{
    hide_progress();
    fflush(console);
}

void close_console(void)
{
    hide_progress();
    if (fflush(console) != 0 || ferror(console) || (console != stdout && fclose(console) != 0))
        give_up("cannot write what the program prints: %s", strerror(errno));
}

void write_to_console(const char *bytes, size_t size)
{
    if (!size)
        return;
    if (is_shared) {
        hide_progress();
        is_within_line = bytes[size - 1] != '\n';
    }
    fwrite(bytes, 1, size, console);
}

bool is_long_since(double time)
{
    return has_terminal && seconds_now() - time > FIRST_SHOWN;
}

void show_progress(int64_t step, size_t done, size_t total)
{
    if (!has_terminal || is_within_line || seconds_now() < next_shown)
        return;
    next_shown = seconds_now() + SHOWN_EVERY;
    is_shown = true;
    fprintf(stderr, "\r%.1f s: ", seconds_now() - began);
    if (step)
        fprintf(stderr, "step %" PRId64 ", ", step);
    fprintf(stderr, "%zu of %zu strands done\033[K", done, total);
}
