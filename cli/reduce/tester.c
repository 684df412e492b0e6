/* tester.c - runs the user's command in a process group of its own, so that all that it starts can
 * be ended with it.  Signals are blocked and waited for, so that none is missed. */
#define _XOPEN_SOURCE 700 /* for nftw */
#include "cli/reduce/tester.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

extern char **environ;

/* A path of these means the same to the shell inside quotes and out. */
static const char plain_chars[] =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-+";

int open_tester(tester *t, const char *test, double timeout)
{
    *t = (tester){.command = test, .timeout = timeout};
    const char *parent = getenv("TMPDIR");
    if (!parent || *parent != '/' || parent[strspn(parent, plain_chars)])
        parent = "/tmp";
    snprintf(t->folder, sizeof t->folder, "%s/stil-reduce-XXXXXX", parent);
    if (!mkdtemp(t->folder))
        return complain(EXIT_BAD_INPUT, "cannot make a folder in %s: %s", parent, strerror(errno));
    get_stop_signals(&t->stops);
    sigset_t awaited = t->stops;
    sigaddset(&awaited, SIGCHLD);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &awaited, &t->old_mask);
    /* A command that crashes would otherwise dump core on every run. */
    struct rlimit cores;
    if (getrlimit(RLIMIT_CORE, &cores) == 0)
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, cores.rlim_max});
    return EXIT_DONE;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

void close_tester(tester *t)
{
    enum { MAX_OPEN_FOLDERS = 16 };
    nftw(t->folder, remove_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    sigprocmask(SIG_SETMASK, &t->old_mask, NULL);
    if (t->stop_signal)
        raise(t->stop_signal);
}

bool is_stopped(tester *t)
{
    int pending = sigtimedwait(&t->stops, NULL, &(struct timespec){0});
    if (pending > 0)
        t->stop_signal = pending;
    return t->stop_signal != 0;
}

/* The command with the path for each `{}`, or else after it; for the caller to free. */
static char *command_for(const char *test, const char *path)
{
    char *line = malloc((strlen(test) / 2 + 1) * (strlen(path) + 2) + 2), *end = line;
    if (!line)
        return NULL;
    const char *rest = test;
    for (const char *mark; (mark = strstr(rest, "{}")); rest = mark + 2)
        end += sprintf(end, "%.*s%s", (int)(mark - rest), rest, path);
    end = stpcpy(end, rest);
    if (rest == test) {
        while (end > line && strchr(" \t\r\n", end[-1]))
            end--;
        sprintf(end, " %s", path);
    }
    return line;
}

/* Returns 0, or an error number. */
static int start_shell(const tester *t, char *line, pid_t *child)
{
    posix_spawn_file_actions_t files;
    posix_spawnattr_t setup;
    sigset_t ignored_here;
    sigemptyset(&ignored_here);
    sigaddset(&ignored_here, SIGPIPE);
    sigaddset(&ignored_here, SIGXFSZ);
    if (posix_spawn_file_actions_init(&files) != 0)
        return ENOMEM;
    bool is_ready =
        posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0) == 0 &&
        posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0) == 0 &&
        (t->runs == 0 ||
         posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO) == 0) &&
        posix_spawnattr_init(&setup) == 0;
    int error = ENOMEM;
    if (is_ready) {
        posix_spawnattr_setflags(&setup, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK |
                                             POSIX_SPAWN_SETSIGDEF);
        posix_spawnattr_setsigmask(&setup, &t->old_mask);
        posix_spawnattr_setsigdefault(&setup, &ignored_here);
        error = posix_spawn(child, "/bin/sh", &files, &setup,
                            (char *const[]){"sh", "-c", line, NULL}, environ);
        posix_spawnattr_destroy(&setup);
    }
    posix_spawn_file_actions_destroy(&files);
    return error;
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* It is left to be reaped, so that the number of its group cannot pass to another. */
static bool has_ended(pid_t child)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

static verdict await(tester *t, pid_t child)
{
    sigset_t awaited = t->stops;
    sigaddset(&awaited, SIGCHLD);
    double start = now();
    bool is_late = false;
    while (!t->stop_signal && !is_late && !has_ended(child)) {
        double left = t->timeout > 0 ? start + t->timeout - now() : 1;
        struct timespec pause = {left >= 1, left < 1 ? (long)(left * 1e9) : 0};
        is_late = left <= 0;
        int received = is_late ? 0 : sigtimedwait(&awaited, NULL, &pause);
        if (received > 0 && received != SIGCHLD)
            t->stop_signal = received;
    }
    kill(-child, SIGKILL);
    int status = 0;
    waitpid(child, &status, 0);
    if (is_late)
        return (verdict){ENDED_BY_TIMEOUT, 0, t->timeout};
    return WIFSIGNALED(status) ? (verdict){ENDED_BY_SIGNAL, WTERMSIG(status), now() - start}
                               : (verdict){ENDED_BY_EXIT, WEXITSTATUS(status), now() - start};
}

/* Nothing outlasts the run, so it need not be written with the care that output is. */
static int write_candidate(const char *path, const input_file *file)
{
    unlink(path);
    FILE *out = fopen(path, "wb");
    bool written = out && fwrite(file->text, 1, file->length, out) == file->length;
    if (out && fclose(out) != 0)
        written = false;
    return written ? EXIT_DONE
                   : complain(EXIT_BAD_INPUT, "cannot write %s: %s", path, strerror(errno));
}

int run_test(tester *t, const input_file *file, verdict *result)
{
    char path[sizeof t->folder + NAME_MAX + 1];
    snprintf(path, sizeof path, "%s/%s", t->folder, file->name);
    int status = write_candidate(path, file);
    if (status != EXIT_DONE)
        return status;
    char *line = command_for(t->command, path);
    pid_t child = 0;
    int error = line ? start_shell(t, line, &child) : ENOMEM;
    free(line);
    if (error)
        return complain(EXIT_BAD_INPUT, "cannot start /bin/sh: %s", strerror(error));
    t->runs++;
    *result = await(t, child);
    return EXIT_DONE;
}
