/* output.c - writing where the shell's `>` would, but to a file only whole or not at all.
 *
 * What is meant for a file gathers in memory first.  The disk is touched only once all of it is
 * there, and signals wait until that is over, so none can leave a part or a temporary file. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "cli/cli.h"

/* As many as Linux follows. */
enum { MOST_LINKS = 40 };

/* ---- Where a path leads ---- */

static bool is_same_file(const struct stat *a, const char *path)
{
    struct stat b;
    return stat(path, &b) == 0 && a->st_dev == b.st_dev && a->st_ino == b.st_ino;
}

/* Goes to the last name of `path`, which is cut up on the way.  Holding the folder open, and not
 * joining names, lets a chain of links lead deeper than the longest path. */
static bool move_to(output *out, char *path)
{
    char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    if (slash)
        *slash = '\0';
    const char *parent = !slash ? "." : slash == path ? "/" : path;
    const int folder = openat(out->folder, parent, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return false;
    if (out->folder >= 0)
        close(out->folder);
    out->folder = folder;
    errno = ENAMETOOLONG;
    return (size_t)snprintf(out->name, sizeof out->name, "%s", name) < sizeof out->name;
}

typedef enum { LEADS_NOWHERE, LEADS_TO_NAME, LEADS_TO_OWN_FILE, LEADS_TO_OTHERS_FILE } destination;

/* Follows links to a name that need not exist yet, or to a file that a process has open, as
 * /dev/stdout does.  Leaves the place in `out->folder` and `out->name`. */
static destination follow_links(output *out)
{
    char path[PATH_MAX];
    errno = ENAMETOOLONG;
    if ((size_t)snprintf(path, sizeof path, "%s", out->path) >= sizeof path)
        return LEADS_NOWHERE;
    for (int links = 0; links <= MOST_LINKS; links++) {
        struct stat folder, processes;
        if (!move_to(out, path) || fstat(out->folder, &folder) != 0)
            return LEADS_NOWHERE;
        const ssize_t length = readlinkat(out->folder, out->name, path, sizeof path - 1);
        if (length < 0)
            return LEADS_TO_NAME;
        path[length] = '\0';
        if (is_same_file(&folder, "/proc/self/fd") || is_same_file(&folder, "/proc/thread-self/fd"))
            return LEADS_TO_OWN_FILE;
        if (stat("/proc/self", &processes) == 0 && folder.st_dev == processes.st_dev)
            return LEADS_TO_OTHERS_FILE;
    }
    errno = ELOOP;
    return LEADS_NOWHERE;
}

static bool is_standard_output(const char *path)
{
    return !path || strcmp(path, "-") == 0;
}

bool is_stream(const char *path)
{
    if (is_standard_output(path))
        return true;
    output out = {.path = path, .folder = AT_FDCWD, .old = -1};
    const destination found = follow_links(&out);
    abandon_output(&out);
    struct stat about;
    return found == LEADS_TO_OWN_FILE || found == LEADS_TO_OTHERS_FILE ||
           (stat(path, &about) == 0 && !S_ISREG(about.st_mode) && !S_ISDIR(about.st_mode));
}

/* ---- Opening ---- */

/* open_memstream would do, but glibc's does not show in ferror that memory has run out. */
static ssize_t add_to_draft(void *cookie, const char *bytes, size_t size)
{
    output *out = cookie;
    if (size > out->room - out->size) {
        const size_t room = out->size + out->size / 2 + size;
        char *larger = realloc(out->draft, room);
        if (!larger)
            return 0;
        out->draft = larger;
        out->room = room;
    }
    if (size)
        memcpy(out->draft + out->size, bytes, size);
    out->size += size;
    return (ssize_t)size;
}

static FILE *stream_on(int descriptor)
{
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
    if (!file && descriptor >= 0) {
        const int error = errno == EINVAL ? EBADF : errno; /* it is open only for reading */
        close(descriptor);
        errno = error;
    }
    return file;
}

static FILE *open_path(output *out)
{
    const destination found = follow_links(out);
    if (found == LEADS_NOWHERE)
        return NULL;
    /* A copy of the descriptor goes on from where the shell has got to. */
    if (found == LEADS_TO_OWN_FILE)
        return stream_on(dup((int)strtol(out->name, NULL, 10)));
    if (found == LEADS_TO_OTHERS_FILE)
        return stream_on(open(out->path, O_WRONLY | O_APPEND | O_NOCTTY));
    /* This changes nothing yet, but has the system say whether we may. */
    const int old = open(out->path, O_WRONLY | O_NOCTTY);
    if (old < 0 && errno != ENOENT)
        return NULL;
    if (old >= 0 && (fstat(old, &out->was) != 0 || !S_ISREG(out->was.st_mode)))
        return stream_on(old);
    out->old = old;
    out->is_file = true;
    return fopencookie(out, "wb", (cookie_io_functions_t){.write = add_to_draft});
}

int open_output(output *out, const char *path)
{
    *out = (output){.file = stdout, .path = "standard output", .folder = AT_FDCWD, .old = -1};
    if (is_standard_output(path))
        return EXIT_DONE;
    out->path = path;
    out->file = open_path(out);
    return out->file ? EXIT_DONE : close_output(out, false);
}

/* ---- From the draft to the disk ---- */

static bool write_draft(const output *out, int descriptor)
{
    for (size_t done = 0; done < out->size;) {
        const ssize_t count = write(descriptor, out->draft + done, out->size - done);
        if (count < 0)
            return false;
        done += (size_t)count;
    }
    return ftruncate(descriptor, (off_t)out->size) == 0 && fsync(descriptor) == 0;
}

static void remove_temporary(output *out)
{
    if (*out->temporary)
        unlinkat(out->folder, out->temporary, 0);
    *out->temporary = '\0';
}

/* A new file beside the old one, with that one's owner and permissions. */
static bool write_temporary(output *out)
{
    const bool is_new = out->old < 0;
    int made;
    unsigned attempt = 0;
    do {
        snprintf(out->temporary, sizeof out->temporary, ".stil-%ld-%u", (long)getpid(), attempt++);
        made =
            openat(out->folder, out->temporary, O_WRONLY | O_CREAT | O_EXCL, is_new ? 0666 : 0600);
    } while (made < 0 && errno == EEXIST);
    if (made < 0) {
        *out->temporary = '\0';
        return false;
    }
    const bool written = (is_new || (fchown(made, out->was.st_uid, out->was.st_gid) == 0 &&
                                     fchmod(made, out->was.st_mode & 0777) == 0)) &&
                         write_draft(out, made);
    return close(made) == 0 && written;
}

/* Makes sure that writing over the old file will not stop halfway for lack of room. */
static bool reserve_room(output *out)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && out->size > limit.rlim_cur) {
        errno = EFBIG;
        return false;
    }
    out->has_reserved = true;
    errno = out->size ? posix_fallocate(out->old, 0, (off_t)out->size) : 0;
    return errno == 0;
}

/* Renaming a new file over the old one is best, since even a power cut leaves one of them whole.
 * But it would part the file from its other names and its access list, and the folder or the
 * file's owner may not allow it. */
static bool prepare(output *out)
{
    if (out->old < 0)
        return write_temporary(out);
    if (out->was.st_nlink > 1 || fgetxattr(out->old, "system.posix_acl_access", NULL, 0) > 0)
        return reserve_room(out);
    if (write_temporary(out))
        return true;
    if (errno != EACCES && errno != EPERM && errno != EROFS && errno != EINVAL)
        return false;
    remove_temporary(out);
    return reserve_room(out);
}

static bool commit(output *out)
{
    if (*out->temporary) {
        if (renameat(out->folder, out->temporary, out->folder, out->name) == 0) {
            *out->temporary = '\0';
            return true;
        }
        /* A file that is mounted by itself, as in a container, is busy. */
        if (errno != EBUSY || out->old < 0)
            return false;
        remove_temporary(out);
        if (!reserve_room(out))
            return false;
    }
    out->has_reserved = !write_draft(out, out->old);
    return !out->has_reserved;
}

/* ---- Closing ---- */

void abandon_output(output *out)
{
    if (out->file && out->file != stdout)
        fclose(out->file);
    remove_temporary(out);
    /* With its old time, so that make does not take the file for a new one. */
    if (out->has_reserved && ftruncate(out->old, out->was.st_size) == 0)
        futimens(out->old, (struct timespec[]){out->was.st_atim, out->was.st_mtim});
    if (out->old >= 0)
        close(out->old);
    if (out->folder >= 0)
        close(out->folder);
    free(out->draft);
}

static bool end_stream(output *out)
{
    if (fflush(out->file) != 0 || ferror(out->file))
        return false;
    FILE *file = out->file;
    out->file = NULL;
    return file == stdout || fclose(file) == 0;
}

static int complain_of(const output *out, int error)
{
    /* `reduce` holds SIGPIPE back until it has tidied up, and then ends by it without a word. */
    sigset_t pending;
    if (error == EPIPE && sigpending(&pending) == 0 && sigismember(&pending, SIGPIPE))
        return EXIT_BAD_INPUT;
    return complain(EXIT_BAD_INPUT, "cannot write %s: %s", out->path, strerror(error));
}

int close_outputs(output *outs, size_t count)
{
    const output *failed = NULL;
    for (size_t i = 0; i < count && !failed; i++)
        failed = end_stream(&outs[i]) ? NULL : &outs[i];
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    for (size_t i = 0; i < count && !failed; i++)
        failed = !outs[i].is_file || prepare(&outs[i]) ? NULL : &outs[i];
    for (size_t i = 0; i < count && !failed; i++)
        failed = !outs[i].is_file || commit(&outs[i]) ? NULL : &outs[i];
    const int error = errno;
    for (size_t i = 0; i < count; i++)
        abandon_output(&outs[i]);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return failed ? complain_of(failed, error) : EXIT_DONE;
}

int close_output(output *out, bool complete)
{
    if (complete)
        return close_outputs(out, 1);
    const int error = errno;
    abandon_output(out);
    return complain_of(out, error);
}
