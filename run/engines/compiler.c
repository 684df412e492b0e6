/* compiler.c - runs the C compiler in a private folder, with no shell, and removes the folder.
 *
 * Signals that would end the process wait until then.  The compiler is sent them at once.
 */
#define _GNU_SOURCE /* NOLINT: for pipe2, secure_getenv and environ */
#include "run/engines/compiler.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "il/module/diagnostic.h"

enum { MOST_WORDS = 2000 }; /* the bytes that are kept of what the compiler says */

typedef struct {
    stil_module *log;
    char folder[PATH_MAX], source[PATH_MAX + 16], library[PATH_MAX + 16];
    sigset_t held, hosts; /* the signals that wait, and the mask that the thread had */
    char words[MOST_WORDS + 1];
} build;

static const int ending_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGALRM, SIGUSR1, SIGUSR2};

static void hold_signals(build *b)
{
    sigemptyset(&b->held);
    pthread_sigmask(SIG_BLOCK, NULL, &b->hosts);
    for (size_t i = 0; i < COUNT_OF(ending_signals); i++) {
        struct sigaction action;
        if (sigaction(ending_signals[i], NULL, &action) == 0 && action.sa_handler == SIG_DFL &&
            !sigismember(&b->hosts, ending_signals[i]))
            sigaddset(&b->held, ending_signals[i]);
    }
    pthread_sigmask(SIG_BLOCK, &b->held, NULL);
}

static bool is_asked_to_end(const build *b)
{
    sigset_t pending;
    return sigpending(&pending) == 0 && sigandset(&pending, &pending, &b->held) == 0 &&
           !sigisemptyset(&pending);
}

/* ---- The folder ---- */

static bool make_folder(build *b)
{
    const char *parent = secure_getenv("TMPDIR");
    parent = parent && *parent == '/' ? parent : "/tmp";
    snprintf(b->folder, sizeof b->folder, "%s/stil-XXXXXX", parent);
    if (!mkdtemp(b->folder))
        return report(blame_module(b->log), "cannot make a folder in %s: %s", parent,
                      strerror(errno));
    snprintf(b->source, sizeof b->source, "%s/code.c", b->folder);
    snprintf(b->library, sizeof b->library, "%s/code.so", b->folder);
    return true;
}

static void remove_folder(const build *b)
{
    DIR *folder = opendir(b->folder);
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        unlinkat(dirfd(folder), entry->d_name, 0);
    if (folder)
        closedir(folder);
    rmdir(b->folder);
}

static bool save_source(const build *b, bool (*write)(FILE *, void *), void *user)
{
    FILE *file = fopen(b->source, "we");
    const bool is_written = file && write(file, user);
    if (((file && fclose(file) != 0) || !is_written) && stil_ok(b->log))
        report(blame_module(b->log), "cannot write %s: %s", b->source, strerror(errno));
    return stil_ok(b->log);
}

/* ---- The compiler ---- */

typedef VEC(const char *) word_vec;

/* A tail call would turn runaway recursion into an endless loop. */
static void list_arguments(const build *b, const char *const *command, word_vec *args)
{
    const char *const rest[] = {"-shared",
                                "-fPIC",
                                "-w",
                                "-ffp-contract=off",
                                "-fno-math-errno",
                                "-fno-optimize-sibling-calls",
                                "-Wl,-Bsymbolic",
                                "-o",
                                b->library,
                                b->source,
                                "-lm",
                                NULL};
    for (; *command; command++)
        vec_push(&b->log->heap, args, *command);
    vec_extend(&b->log->heap, args, rest, COUNT_OF(rest));
}

/* The compiler's own temporary files go in the folder too. */
static void list_environment(const build *b, char *setting, size_t size, word_vec *settings)
{
    snprintf(setting, size, "TMPDIR=%s", b->folder);
    vec_push(&b->log->heap, settings, setting);
    for (char **own = environ; own && *own; own++)
        if (strncmp(*own, "TMPDIR=", strlen("TMPDIR=")) != 0)
            vec_push(&b->log->heap, settings, *own);
    vec_push(&b->log->heap, settings, NULL);
}

/* Returns 0 or an errno. */
static int start_compiler(const build *b, const char *const *command, int output, pid_t *child)
{
    word_vec args = {0}, settings = {0};
    char setting[sizeof b->folder + 8];
    list_arguments(b, command, &args);
    list_environment(b, setting, sizeof setting, &settings);
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, output, STDERR_FILENO);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &b->hosts);
    posix_spawnattr_setpgroup(&attributes, 0);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);
    const int error = heap_exhausted(&b->log->heap)
                          ? ENOMEM
                          : posix_spawnp(child, *command, &files, &attributes,
                                         (char *const *)args.at, (char *const *)settings.at);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return error;
}

static void listen_to(build *b, pid_t child, int input)
{
    enum { MILLISECONDS = 50 };
    char rest[512];
    for (size_t length = 0; !is_asked_to_end(b);) {
        if (poll(&(struct pollfd){input, POLLIN, 0}, 1, MILLISECONDS) <= 0)
            continue;
        const ssize_t count = length < MOST_WORDS
                                  ? read(input, b->words + length, MOST_WORDS - length)
                                  : read(input, rest, sizeof rest);
        if (count <= 0)
            return;
        length += length < MOST_WORDS ? (size_t)count : 0;
    }
    kill(-child, SIGKILL);
}

static bool run_compiler(build *b, const char *const *command)
{
    int ends[2], status = 0;
    pid_t child = 0;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return report(blame_module(b->log), "cannot run the C compiler: %s", strerror(errno));
    const int error = start_compiler(b, command, ends[1], &child);
    close(ends[1]);
    if (!error)
        listen_to(b, child, ends[0]);
    close(ends[0]);
    if (error)
        return report(blame_module(b->log), "cannot run the C compiler '%s': %s", *command,
                      strerror(error));
    /* If the host reaps its children, only the library can tell how this one has ended. */
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    if (status == 0 && access(b->library, F_OK) == 0)
        return true;
    size_t length = strlen(b->words);
    while (length && b->words[length - 1] == '\n')
        b->words[--length] = '\0';
    return report(blame_module(b->log), "the C compiler '%s' has failed%s%s", *command,
                  length ? ": " : "", b->words);
}

void *compile_library(stil_module *log, const char *const *command,
                      bool (*write)(FILE *file, void *user), void *user)
{
    static const char *const usual[] = {"cc", "-O2", NULL};
    build *b = heap_zeroed(&log->heap, 1, sizeof *b);
    void *library = NULL;
    if (!b)
        return NULL;
    b->log = log;
    hold_signals(b);
    if (make_folder(b)) {
        if (save_source(b, write, user) && run_compiler(b, command && *command ? command : usual) &&
            !(library = dlopen(b->library, RTLD_NOW | RTLD_LOCAL)))
            report(blame_module(log), "cannot load what the C compiler has made: %s", dlerror());
        remove_folder(b);
    }
    pthread_sigmask(SIG_SETMASK, &b->hosts, NULL);
    return library;
}
