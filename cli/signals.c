/* signals.c - which signals end the command. */
#include "cli/cli.h"

static const int stop_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                   SIGPIPE, SIGALRM, SIGUSR1, SIGUSR2};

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
    /* A file past its limit is a failed write, like any other. */
    signal(SIGXFSZ, SIG_IGN);
}
