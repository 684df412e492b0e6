/* wasi.c - the functions of WASI.  Every pointer that they are given is checked against the memory.
 */
#include "cli/wasm/wasi.h"

#include <errno.h>
#include <string.h>
#include <sys/random.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

wasi_process wasi;

typedef uint32_t wasi_error;
enum {
    SUCCESS = 0,
    ERROR_AGAIN = 6,
    ERROR_BADF = 8,
    ERROR_DQUOT = 19,
    ERROR_FAULT = 21,
    ERROR_FBIG = 22,
    ERROR_INVAL = 28,
    ERROR_IO = 29,
    ERROR_ISDIR = 31,
    ERROR_NOSPC = 51,
    ERROR_NOSYS = 52,
    ERROR_NOTSOCK = 57,
    ERROR_PIPE = 64,
    ERROR_SPIPE = 70,
    ERROR_NOTCAPABLE = 76
};

static wasi_error error_of_host(void)
{
    static const int known[][2] = {
        {EAGAIN, ERROR_AGAIN}, {EBADF, ERROR_BADF},   {EDQUOT, ERROR_DQUOT}, {EFBIG, ERROR_FBIG},
        {EINVAL, ERROR_INVAL}, {EISDIR, ERROR_ISDIR}, {ENOSPC, ERROR_NOSPC}, {EPIPE, ERROR_PIPE}};
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (errno == known[i][0])
            return (wasi_error)known[i][1];
    return ERROR_IO;
}

/* ---- Memory ---- */

/* NULL unless all of the range is in the memory. */
static char *bytes_at(uint32_t address, uint64_t size)
{
    static char nothing;
    const stil_wasm_space *memory = wasi.memory ? wasi.memory() : NULL;
    if (!memory || address + size > memory->size)
        return NULL;
    return size ? (char *)memory->bytes + address : &nothing;
}

static wasi_error give(uint32_t address, const void *bytes, size_t size)
{
    char *to = bytes_at(address, size);
    if (to)
        memcpy(to, bytes, size);
    return to ? SUCCESS : ERROR_FAULT;
}

static wasi_error give_u32(uint32_t address, uint64_t number)
{
    return give(address, &(uint32_t){(uint32_t)number}, sizeof(uint32_t));
}

/* ---- Arguments and the environment ---- */

static const char *argument(uint32_t index)
{
    return index ? wasi.args[index - 1] : wasi.name;
}

static wasi_error args_sizes_get(uint32_t count, uint32_t size)
{
    uint64_t total = 0;
    for (uint32_t i = 0; i <= wasi.num_args; i++)
        total += strlen(argument(i)) + 1;
    const wasi_error error = give_u32(count, wasi.num_args + 1);
    return error ? error : give_u32(size, total);
}

static wasi_error args_get(uint32_t pointers, uint32_t texts)
{
    for (uint32_t i = 0; i <= wasi.num_args; i++) {
        const uint32_t size = (uint32_t)strlen(argument(i)) + 1;
        if (give_u32(pointers + 4 * i, texts) || give(texts, argument(i), size))
            return ERROR_FAULT;
        texts += size;
    }
    return SUCCESS;
}

static wasi_error environ_sizes_get(uint32_t count, uint32_t size)
{
    const wasi_error error = give_u32(count, 0);
    return error ? error : give_u32(size, 0);
}

/* ---- The three streams ---- */

static bool is_open(uint32_t fd)
{
    return fd < sizeof wasi.is_closed && !wasi.is_closed[fd];
}

/* Fewer bytes may be moved than were asked for, so the first few pieces will do. */
static wasi_error transfer(uint32_t fd, uint32_t list, uint32_t count, uint32_t moved, bool writes)
{
    enum { MOST_PIECES = 64 };
    if (!is_open(fd) || writes != (fd != STDIN_FILENO))
        return ERROR_BADF;
    const char *entries = bytes_at(list, UINT64_C(8) * count);
    if (!entries || !bytes_at(moved, sizeof(uint32_t)))
        return ERROR_FAULT;
    struct iovec pieces[MOST_PIECES];
    int used = 0;
    for (uint32_t i = 0; i < count && used < MOST_PIECES; i++) {
        uint32_t entry[2];
        memcpy(entry, entries + sizeof entry * i, sizeof entry);
        pieces[used] = (struct iovec){bytes_at(entry[0], entry[1]), entry[1]};
        if (entry[1] && !pieces[used++].iov_base)
            return ERROR_FAULT;
    }
    ssize_t done;
    do
        done = (writes ? writev : readv)((int)fd, pieces, used);
    while (done < 0 && errno == EINTR);
    return done < 0 ? error_of_host() : give_u32(moved, (uint64_t)done);
}

static wasi_error fd_read(uint32_t fd, uint32_t list, uint32_t count, uint32_t moved)
{
    return transfer(fd, list, count, moved, false);
}

static wasi_error fd_write(uint32_t fd, uint32_t list, uint32_t count, uint32_t moved)
{
    return transfer(fd, list, count, moved, true);
}

/* The stream stays open for the command's own messages. */
static wasi_error fd_close(uint32_t fd)
{
    if (!is_open(fd))
        return ERROR_BADF;
    wasi.is_closed[fd] = true;
    return SUCCESS;
}

/* A C library takes a character device that cannot seek for a terminal. */
static uint64_t type_of_stream(uint32_t fd)
{
    enum { UNKNOWN = 0, CHARACTER_DEVICE = 2 };
    return isatty((int)fd) ? CHARACTER_DEVICE : UNKNOWN;
}

static wasi_error fd_fdstat_get(uint32_t fd, uint32_t to)
{
    enum { MAY_READ = 1 << 1, MAY_WRITE = 1 << 6, MAY_STAT = 1 << 21, MAY_POLL = 1 << 27 };
    if (!is_open(fd))
        return ERROR_BADF;
    const uint64_t state[3] = {type_of_stream(fd),
                               (fd == STDIN_FILENO ? MAY_READ : MAY_WRITE) | MAY_STAT | MAY_POLL};
    return give(to, state, sizeof state);
}

static wasi_error fd_filestat_get(uint32_t fd, uint32_t to)
{
    if (!is_open(fd))
        return ERROR_BADF;
    const uint64_t state[8] = {[2] = type_of_stream(fd), [3] = 1 /* link */};
    return give(to, state, sizeof state);
}

/* ---- Time and chance ---- */

enum { NUM_CLOCKS = 4, NANOSECONDS = 1000000000 };

static uint64_t ask_clock(uint32_t id, int (*ask)(clockid_t, struct timespec *))
{
    static const clockid_t clocks[NUM_CLOCKS] = {CLOCK_REALTIME, CLOCK_MONOTONIC,
                                                 CLOCK_PROCESS_CPUTIME_ID, CLOCK_THREAD_CPUTIME_ID};
    struct timespec time = {0};
    ask(clocks[id], &time);
    return (uint64_t)time.tv_sec * NANOSECONDS + (uint64_t)time.tv_nsec;
}

static wasi_error clock_res_get(uint32_t id, uint32_t to)
{
    return id < NUM_CLOCKS ? give(to, &(uint64_t){ask_clock(id, clock_getres)}, 8) : ERROR_INVAL;
}

static wasi_error clock_time_get(uint32_t id, uint64_t precision, uint32_t to)
{
    (void)precision;
    return id < NUM_CLOCKS ? give(to, &(uint64_t){ask_clock(id, clock_gettime)}, 8) : ERROR_INVAL;
}

typedef struct {
    uint64_t user;
    uint8_t kind; /* 0 for a clock */
    _Alignas(8) uint32_t clock_or_fd;
    uint64_t time, precision;
    uint16_t is_absolute;
} subscription;

typedef struct {
    uint64_t user;
    uint16_t error;
    uint8_t kind;
    uint64_t size, flags;
} event;

_Static_assert(sizeof(subscription) == 48 && sizeof(event) == 32, "WASI's layout");

/* A stream counts as ready, since reading it or writing it waits. */
static uint64_t time_until(const subscription *s)
{
    if (s->kind || s->clock_or_fd >= NUM_CLOCKS)
        return 0;
    const uint64_t now = s->is_absolute & 1 ? ask_clock(s->clock_or_fd, clock_gettime) : 0;
    return s->time > now ? s->time - now : 0;
}

static wasi_error poll_oneoff(uint32_t list, uint32_t events, uint32_t count, uint32_t num_events)
{
    const char *all = bytes_at(list, sizeof(subscription) * (uint64_t)count);
    if (!all || !bytes_at(events, sizeof(event) * (uint64_t)count))
        return ERROR_FAULT;
    subscription s;
    uint64_t least = UINT64_MAX;
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t wait = time_until(memcpy(&s, all + sizeof s * i, sizeof s));
        least = wait < least ? wait : least;
    }
    uint32_t found = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (time_until(memcpy(&s, all + sizeof s * i, sizeof s)) > least)
            continue;
        event made;
        memset(&made, 0, sizeof made); /* its padding goes to the command too */
        made.user = s.user;
        made.kind = s.kind;
        made.error = s.kind ? (is_open(s.clock_or_fd) ? SUCCESS : ERROR_BADF)
                            : (s.clock_or_fd < NUM_CLOCKS ? SUCCESS : ERROR_INVAL);
        give(events + (uint32_t)sizeof made * found++, &made, sizeof made);
    }
    struct timespec wait = {(time_t)(least / NANOSECONDS), (long)(least % NANOSECONDS)};
    while (count && nanosleep(&wait, &wait) != 0 && errno == EINTR)
        continue;
    return count ? give_u32(num_events, found) : ERROR_INVAL;
}

static wasi_error random_get(uint32_t address, uint32_t size)
{
    char *bytes = bytes_at(address, size);
    for (size_t done = 0; bytes && done < size;) {
        const ssize_t more = getrandom(bytes + done, size - done, 0);
        if (more < 0 && errno != EINTR)
            return error_of_host();
        done += more < 0 ? 0 : (size_t)more;
    }
    return bytes ? SUCCESS : ERROR_FAULT;
}

static void proc_exit(uint32_t status)
{
    wasi.has_exited = true;
    wasi.status = status;
    stil_raise(STIL_TRAP_USER, NULL);
}

/* ---- The rest.  Each stands for functions of several types, whose other arguments C's calling
 * conventions let it ignore. ---- */

static wasi_error do_nothing(void)
{
    return SUCCESS;
}

static wasi_error lack_function(void)
{
    return ERROR_NOSYS;
}

/* This is also how a C library learns that it has been given no folder. */
static wasi_error lack_folder(void)
{
    return ERROR_BADF;
}

static wasi_error refuse_as_no_file(uint32_t fd)
{
    return is_open(fd) ? ERROR_NOTCAPABLE : ERROR_BADF;
}

static wasi_error refuse_to_seek(uint32_t fd)
{
    return is_open(fd) ? ERROR_SPIPE : ERROR_BADF;
}

static wasi_error refuse_as_no_socket(uint32_t fd)
{
    return is_open(fd) ? ERROR_NOTSOCK : ERROR_BADF;
}

#define BY(name, params, func)             \
    {                                      \
#name, params, (stil_c_func)(func) \
    }
#define OWN(name, params) BY(name, params, name)

const wasi_function wasi_functions[NUM_WASI_FUNCTIONS] = {
    OWN(args_get, "ii"),
    OWN(args_sizes_get, "ii"),
    OWN(clock_res_get, "ii"),
    OWN(clock_time_get, "iIi"),
    BY(environ_get, "ii", do_nothing),
    OWN(environ_sizes_get, "ii"),
    BY(fd_advise, "iIIi", refuse_to_seek),
    BY(fd_allocate, "iII", refuse_to_seek),
    OWN(fd_close, "i"),
    BY(fd_datasync, "i", refuse_as_no_file),
    OWN(fd_fdstat_get, "ii"),
    BY(fd_fdstat_set_flags, "ii", refuse_as_no_file),
    BY(fd_fdstat_set_rights, "iII", refuse_as_no_file),
    OWN(fd_filestat_get, "ii"),
    BY(fd_filestat_set_size, "iI", refuse_as_no_file),
    BY(fd_filestat_set_times, "iIIi", refuse_as_no_file),
    BY(fd_pread, "iiiIi", refuse_to_seek),
    BY(fd_prestat_dir_name, "iii", lack_folder),
    BY(fd_prestat_get, "ii", lack_folder),
    BY(fd_pwrite, "iiiIi", refuse_to_seek),
    OWN(fd_read, "iiii"),
    BY(fd_readdir, "iiiIi", refuse_as_no_file),
    BY(fd_renumber, "ii", refuse_as_no_file),
    BY(fd_seek, "iIii", refuse_to_seek),
    BY(fd_sync, "i", refuse_as_no_file),
    BY(fd_tell, "ii", refuse_to_seek),
    OWN(fd_write, "iiii"),
    BY(path_create_directory, "iii", refuse_as_no_file),
    BY(path_filestat_get, "iiiii", refuse_as_no_file),
    BY(path_filestat_set_times, "iiiiIIi", refuse_as_no_file),
    BY(path_link, "iiiiiii", refuse_as_no_file),
    BY(path_open, "iiiiiIIii", refuse_as_no_file),
    BY(path_readlink, "iiiiii", refuse_as_no_file),
    BY(path_remove_directory, "iii", refuse_as_no_file),
    BY(path_rename, "iiiiii", refuse_as_no_file),
    BY(path_symlink, "iiiii", lack_folder),
    BY(path_unlink_file, "iii", refuse_as_no_file),
    OWN(poll_oneoff, "iiii"),
    OWN(proc_exit, "i"),
    BY(proc_raise, "i", lack_function),
    OWN(random_get, "ii"),
    BY(sched_yield, "", do_nothing),
    BY(sock_accept, "iii", refuse_as_no_socket),
    BY(sock_recv, "iiiiii", refuse_as_no_socket),
    BY(sock_send, "iiiii", refuse_as_no_socket),
    BY(sock_shutdown, "ii", refuse_as_no_socket)};
