/* files.h - whole files in and out. */
#ifndef FILES_H
#define FILES_H

#include <stdbool.h>
#include <stdio.h>

/* Prints an error, and exits with the status 1. */
_Noreturn void give_up(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Gives up if the memory is NULL. */
void *allocated(void *memory);

/* The whole file and a NUL, for the caller to free.  It gives up on one that is longer than the
 * limit. */
char *read_file(const char *path, size_t *length, size_t limit);

/* A file that changes only if all is written.  With no path, standard output. */
typedef struct {
    const char *path;
    bool is_draft; /* the stream is a file with no name, to be copied to the path */
    FILE *stream;
} new_file;

new_file begin_file(const char *path);
bool end_file(new_file *file, bool is_whole);

#endif
