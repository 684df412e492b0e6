/* files.c - whole files in and out. */
#include "files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

_Noreturn void give_up(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    fputs("error: ", stderr);
    vfprintf(stderr, format, args);
    fputc('\n', stderr);
    va_end(args);
    exit(1);
}

void *allocated(void *memory)
{
    if (!memory)
        give_up("out of memory");
    return memory;
}

char *read_file(const char *path, size_t *length, size_t limit)
{
    FILE *file = fopen(path, "rb");
    char *bytes = NULL;
    *length = 0;
    for (size_t room = 4096; file && !feof(file) && !ferror(file); room *= 2) {
        bytes = allocated(realloc(bytes, room + 1));
        *length += fread(bytes + *length, 1, room - *length, file);
        if (*length > limit)
            give_up("%s has more than %zu bytes", path, limit);
    }
    if (!bytes || ferror(file))
        give_up("cannot read %s: %s", path, strerror(errno));
    fclose(file);
    bytes[*length] = '\0';
    return bytes;
}

/* The descriptor by which this process already writes to the file, as for /dev/stdout; or -1. */
static int descriptor_of(const struct stat *file)
{
    DIR *open_files = opendir("/dev/fd");
    int found = -1;
    for (const struct dirent *entry; found < 0 && open_files && (entry = readdir(open_files));) {
        const int number = *entry->d_name == '.' ? -1 : (int)strtol(entry->d_name, NULL, 10);
        struct stat other;
        if (fstat(number, &other) == 0 && other.st_dev == file->st_dev &&
            other.st_ino == file->st_ino && (fcntl(number, F_GETFL) & O_ACCMODE) != O_RDONLY)
            found = number;
    }
    if (open_files)
        closedir(open_files);
    return found;
}

new_file begin_file(const char *path)
{
    new_file made = {path, false, stdout};
    if (!path)
        return made;
    struct stat old;
    const bool exists = stat(path, &old) == 0;
    const int held = exists ? descriptor_of(&old) : -1;
    made.is_draft = held < 0 && (!exists || S_ISREG(old.st_mode));
    made.stream = made.is_draft ? tmpfile()
                  : held < 0    ? fopen(path, "wb")
                                : fdopen(dup(held), "wb");
    if (!made.stream)
        give_up("cannot write %s: %s", path, strerror(errno));
    return made;
}

/* Room is reserved first, so that a full disk leaves the old contents. */
static bool copy_draft(FILE *draft, const char *path)
{
    struct stat old;
    const bool is_new = stat(path, &old) != 0;
    const off_t size = ftello(draft);
    const int to = open(path, O_WRONLY | O_CREAT, 0666);
    if (to < 0)
        return false;
    int error = size ? posix_fallocate(to, 0, size) : 0;
    char bytes[1 << 16];
    for (off_t done = 0; !error && done < size;) {
        ssize_t count = pread(fileno(draft), bytes, sizeof bytes, done);
        if (count <= 0 || (count = write(to, bytes, (size_t)count)) < 0)
            error = count ? errno : EIO;
        done += count;
    }
    if (ftruncate(to, !error ? size : is_new ? 0 : old.st_size) != 0 && !error)
        error = errno;
    if (close(to) != 0 && !error)
        error = errno;
    char *unfinished = error && is_new ? realpath(path, NULL) : NULL;
    if (unfinished)
        remove(unfinished);
    free(unfinished);
    errno = error;
    return !error;
}

static volatile sig_atomic_t put_off_signal;

static void put_off(int number)
{
    put_off_signal = number;
}

/* Blocking the signals would not do, since another thread would then take them. */
static bool copy_undisturbed(FILE *draft, const char *path)
{
    enum { NUM_STOPS = 4 };
    static const int stops[NUM_STOPS] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    struct sigaction later = {.sa_handler = put_off, .sa_flags = SA_RESTART}, before[NUM_STOPS];
    for (int i = 0; i < NUM_STOPS; i++)
        sigaction(stops[i], &later, &before[i]);
    const bool copied = copy_draft(draft, path);
    for (int i = 0; i < NUM_STOPS; i++)
        sigaction(stops[i], &before[i], NULL);
    if (put_off_signal)
        raise(put_off_signal);
    return copied;
}

bool end_file(new_file *file, bool is_whole)
{
    bool has_failed = fflush(file->stream) != 0 || ferror(file->stream);
    if (file->is_draft && is_whole && !has_failed)
        has_failed = !copy_undisturbed(file->stream, file->path);
    if (file->path)
        has_failed |= fclose(file->stream) != 0;
    if (has_failed)
        fprintf(stderr, "error: cannot write %s: %s\n", file->path ? file->path : "the output",
                strerror(errno));
    return is_whole && !has_failed;
}
