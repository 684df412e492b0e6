/* files.c - whole files in and out. */
#include "files.h"

#include <errno.h>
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

char *read_file(const char *path, size_t *length)
{
    FILE *file = fopen(path, "rb");
    char *bytes = NULL;
    *length = 0;
    for (size_t room = 4096; file && !feof(file) && !ferror(file); room *= 2) {
        bytes = allocated(realloc(bytes, room + 1));
        *length += fread(bytes + *length, 1, room - *length, file);
    }
    if (!bytes || ferror(file))
        give_up("cannot read %s: %s", path, strerror(errno));
    fclose(file);
    bytes[*length] = '\0';
    return bytes;
}

new_file begin_file(const char *path)
{
    new_file made = {path, NULL, stdout};
    struct stat old;
    /* A device or a link is written through, and not replaced. */
    if (path && (lstat(path, &old) != 0 || S_ISREG(old.st_mode))) {
        size_t size = strlen(path) + 24;
        snprintf(made.temporary = allocated(malloc(size)), size, "%s.%ld", path, (long)getpid());
    }
    if (path && !(made.stream = fopen(made.temporary ? made.temporary : path, "wb")))
        give_up("cannot write %s: %s", path, strerror(errno));
    return made;
}

bool end_file(new_file *file, bool is_whole)
{
    bool has_failed = ferror(file->stream);
    has_failed |= (file->path ? fclose(file->stream) : fflush(file->stream)) != 0;
    if (file->temporary && is_whole && !has_failed)
        has_failed = rename(file->temporary, file->path) != 0;
    if (has_failed)
        fprintf(stderr, "error: cannot write %s: %s\n", file->path ? file->path : "the output",
                strerror(errno));
    if (file->temporary && (has_failed || !is_whole))
        remove(file->temporary);
    free(file->temporary);
    return is_whole && !has_failed;
}
