/* tester.h - running the user's command on a file, with a time limit. */
#ifndef CLI_REDUCE_TESTER_H
#define CLI_REDUCE_TESTER_H

#include <limits.h>
#include <signal.h>

#include "cli/cli.h"

typedef enum { ENDED_BY_EXIT, ENDED_BY_SIGNAL, ENDED_BY_TIMEOUT } ending;

typedef struct {
    ending how;
    int number; /* the status or the signal */
    double seconds;
} verdict;

/* While one is open, the signals that ask the program to stop wait to be noticed. */
typedef struct {
    const char *command;
    double timeout; /* in seconds; 0 for none */
    unsigned runs;
    int stop_signal; /* the one that has come, or 0 */
    char folder[PATH_MAX];
    sigset_t stops, old_mask;
} tester;

int open_tester(tester *t, const char *test, double timeout);

/* Removes the folder.  If a signal has asked for it, the program ends here, by that signal. */
void close_tester(tester *t);

bool is_stopped(tester *t);

/* Writes the file, whose name is the last part of a path, and runs the command on it.  Only the
 * first run's standard error is shown.  Once the tester is stopped, the verdict means nothing. */
int run_test(tester *t, const input_file *file, verdict *result);

#endif
