/* files.h - reading and writing files, and images in them. */
#ifndef FILES_H
#define FILES_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* ---- files.c ---- */

/* Prints an error, and exits with the status 1. */
_Noreturn void give_up(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Gives up if the memory is NULL. */
void *allocated(void *memory);

/* The whole file and a NUL, for the caller to free. */
char *read_file(const char *path, size_t *length);

/* A file that changes only if all is written.  With no path, standard output. */
typedef struct {
    const char *path;
    bool is_draft; /* the stream is a file with no name, to be copied to the path */
    FILE *stream;
} new_file;

new_file begin_file(const char *path);
bool end_file(new_file *file, bool is_whole);

/* ---- Images ---- */

typedef struct {
    int axes;
    int64_t sizes[3]; /* fastest first */
    int64_t components;
    void *samples; /* floats when read, and doubles to write */
} raster;

/* NRRD or PGM (reading.c). */
raster read_image(const char *path);

/* PNG or NRRD, by the path's ending; with no path, a line of text for each sample (writing.c). */
bool write_values(const char *path, const raster *values);

#endif
