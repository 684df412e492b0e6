/* debuggers.c - the list of names that perf reads, and the list of object files that gdb does. */
#include "run/engines/debuggers.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "il/module/diagnostic.h"
#include "targets/native/objects/elf.h"

/* The name is perf's choice, and anyone can write in its folder.  So it must be a file of our own.
 */
static int open_map(const char *path)
{
    struct stat status;
    const int file =
        open(path, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
    if (file < 0 || (fstat(file, &status) == 0 && S_ISREG(status.st_mode) &&
                     status.st_uid == geteuid() && status.st_nlink == 1))
        return file;
    close(file);
    errno = EPERM;
    return -1;
}

bool show_to_perf(const stil_code *code, stil_module *m, const machine_code *funcs)
{
    buffer lines = {&m->heap, {0}};
    for (const compiled_func *f = funcs->funcs; f < funcs->funcs + funcs->num_funcs; f++) {
        say(&lines, "%" PRIxPTR " %" PRIx32 " ", (uintptr_t)code->pages + f->offset, f->code_size);
        for (const char *at = f->f->symbol.notes.name; *at; at++)
            say_span(&lines, (unsigned char)*at < ' ' ? "?" : at, 1);
        say_text(&lines, "\n");
    }
    char path[40];
    snprintf(path, sizeof path, "/tmp/perf-%ld.map", (long)getpid());
    const int file = open_map(path);
    if (file < 0 || write(file, text_of(&lines), lines.text.count) != (ssize_t)lines.text.count)
        report(blame_module(m), "cannot write %s: %s", path, strerror(errno));
    if (file >= 0)
        close(file);
    vec_free(&m->heap, &lines.text);
    return stil_ok(m);
}

/* ---- gdb, which knows these two names, and has a breakpoint in the function ---- */

struct debugger_entry {
    struct debugger_entry *next, *previous;
    const char *file;
    uint64_t size;
};

enum { ADDED = 1, REMOVED };

/* NOLINTBEGIN(bugprone-reserved-identifier) */
static volatile struct {
    uint32_t version, change;
    struct debugger_entry *changed, *first;
} __jit_debug_descriptor __attribute__((used)) = {.version = 1};

__attribute__((noinline, used)) static void __jit_debug_register_code(void)
{
    __asm__ volatile("" ::: "memory");
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void change_list(struct debugger_entry *entry, uint32_t change)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    if (change == ADDED)
        entry->next = __jit_debug_descriptor.first;
    if (entry->next)
        entry->next->previous = change == ADDED ? entry : entry->previous;
    if (entry->previous)
        entry->previous->next = entry->next;
    else
        __jit_debug_descriptor.first = change == ADDED ? entry : entry->next;
    __jit_debug_descriptor.changed = entry;
    __jit_debug_descriptor.change = change;
    __jit_debug_register_code();
    pthread_mutex_unlock(&lock);
}

bool show_to_gdb(stil_code *code, const processor *p, const machine_code *funcs)
{
    elf_file e;
    buffer file = {&code->heap, {0}};
    begin_elf(&e, &code->heap, p);
    e.sections[IN_TEXT].address = (uintptr_t)code->pages;
    e.sections[IN_TEXT].size = funcs->size;
    for (const compiled_func *f = funcs->funcs; f < funcs->funcs + funcs->num_funcs; f++)
        add_elf_symbol(&e, span_of(f->f->symbol.notes.name), STB_LOCAL, STT_FUNC, IN_TEXT,
                       f->offset, f->code_size);
    add_unwinding(&e, funcs);
    add_debug_info(&e, funcs);
    /* The distances from the unwinding table to the code must fit in 32 bits. */
    e.sections[IN_UNWINDING].address = (uintptr_t)code->pages + round_up(funcs->size, 16);
    finish_elf(&e, &file);
    struct debugger_entry *entry = heap_alloc(&code->heap, sizeof *entry);
    if (!entry || heap_exhausted(&code->heap))
        return false;
    *entry = (struct debugger_entry){.file = file.text.at, file.text.count};
    change_list(code->shown_to_gdb = entry, ADDED);
    return true;
}

void hide_from_gdb(stil_code *code)
{
    if (code->shown_to_gdb)
        change_list(code->shown_to_gdb, REMOVED);
}
