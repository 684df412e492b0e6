/* signals.c - ending cleanly: no signal that can be helped leaves a temporary file behind. */
#include <unistd.h>

#include "cli/cli.h"

enum { MAX_TEMPORARIES = 8 };

static const int stop_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};

/* A handler can reach nothing but globals. */
static const char *volatile temporaries[MAX_TEMPORARIES];

void swap_temporary(const char *old, const char *new)
{
    for (size_t i = 0; i < MAX_TEMPORARIES; i++) {
        if (temporaries[i] == old) {
            temporaries[i] = new;
            return;
        }
    }
}

static void clean_up_and_stop(int number)
{
    for (size_t i = 0; i < MAX_TEMPORARIES; i++)
        if (temporaries[i])
            unlink(temporaries[i]);
    signal(number, SIG_DFL);
    raise(number);
}

void get_stop_signals(sigset_t *set)
{
    sigemptyset(set);
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++) {
        struct sigaction action;
        if (sigaction(stop_signals[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(set, stop_signals[i]);
    }
}

void handle_signals(void)
{
    /* A file past its limit and a pipe with no reader are failed writes, like any other. */
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
    struct sigaction action = {.sa_handler = clean_up_and_stop};
    get_stop_signals(&action.sa_mask);
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++)
        if (sigismember(&action.sa_mask, stop_signals[i]))
            sigaction(stop_signals[i], &action, NULL);
}
