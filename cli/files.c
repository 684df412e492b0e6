/* files.c - reading a module from a file. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include <stil/bril.h>
#include <stil/wasm.h>

#include "cli/cli.h"

enum { MAX_FILE_SIZE = 1 << 30 };

/* The file's bytes and a NUL, for the caller to free; NULL, with errno set, on failure. */
static char *read_all(FILE *file, size_t *length)
{
    struct stat about;
    bool fits = fstat(fileno(file), &about) != 0 || !S_ISREG(about.st_mode) ||
                about.st_size <= MAX_FILE_SIZE;
    char *text = NULL;
    *length = 0;
    for (size_t capacity = 1 << 16; fits; capacity *= 2) {
        char *larger = realloc(text, capacity + 2);
        if (!larger)
            break;
        text = larger;
        /* One byte more shows whether the file goes on. */
        *length += fread(text + *length, 1, capacity + 1 - *length, file);
        text[*length] = '\0';
        if (ferror(file))
            break;
        if (*length <= capacity)
            return text;
        fits = *length <= MAX_FILE_SIZE;
    }
    int error = fits ? errno : EFBIG;
    free(text);
    errno = error;
    return NULL;
}

bool has_ending(const char *path, const char *ending)
{
    size_t length = strlen(path);
    return length >= strlen(ending) && strcasecmp(path + length - strlen(ending), ending) == 0;
}

/* By the name, or failing that by how the text begins.  Its JSON form counts too, which the reader
 * has a hint for. */
static bool is_bril(const char *path, const char *text)
{
    if (has_ending(path, ".bril") || has_ending(path, ".stil"))
        return has_ending(path, ".bril");
    text += strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    while (*(text += strspn(text, " \t\r\n")) == '#')
        text += strcspn(text, "\r\n");
    return *text == '@' || *text == '{';
}

/* Its text form too, which the reader has a hint for. */
static bool is_wasm(const char *path, const input_file *in)
{
    if (has_ending(path, ".bril") || has_ending(path, ".stil"))
        return false;
    return has_ending(path, ".wasm") || has_ending(path, ".wat") || has_ending(path, ".wast") ||
           (in->length >= 4 && memcmp(in->text, "\0asm", 4) == 0) ||
           strncmp(in->text, "(module", 7) == 0;
}

int read_input(const char *path, input_file *in)
{
    bool piped = strcmp(path, "-") == 0;
    *in = (input_file){.name = piped ? "<stdin>" : path};
    FILE *file = piped ? stdin : fopen(path, "rb");
    in->text = file ? read_all(file, &in->length) : NULL;
    int error = errno;
    if (file && !piped)
        fclose(file);
    if (!in->text)
        complain(EXIT_BAD_INPUT, "cannot read %s: %s", in->name,
                 error == EFBIG    ? "the file is larger than 1 GiB"
                 : error == ENOMEM ? "out of memory"
                                   : strerror(error));
    return in->text ? EXIT_DONE : EXIT_BAD_INPUT;
}

int read_module(const stil_registry *registry, const input_file *in, const options *o,
                stil_module **module)
{
    const stil_module_options chosen = {.threads = o->threads};
    if (is_wasm(in->name, in))
        *module = stil_read_wasm(in->name, in->text, in->length, o->locals ? STIL_KEEP_LOCALS : 0,
                                 &chosen);
    else if (is_bril(in->name, in->text))
        *module = stil_read_bril(in->name, in->text, in->length, &chosen);
    else
        *module = stil_read_text(registry, in->name, in->text, in->length, &chosen);
    return stil_ok(*module) ? EXIT_DONE : show_diagnostics(*module);
}

/* The module whose IL has the other's becomes the whole. */
static int link_one(stil_module **whole, stil_module **other, const char *name)
{
    if (stil_module_il(*whole) == wasm_il() || stil_module_il(*other) == wasm_il())
        return complain(EXIT_BAD_INPUT, "cannot link %s: modules of WebAssembly are not linked",
                        name);
    if (stil_module_il(*other)->num_ops > stil_module_il(*whole)->num_ops) {
        stil_module *first = *whole;
        *whole = *other;
        *other = first;
    }
    return stil_link(*whole, *other) ? EXIT_DONE : show_diagnostics(*whole);
}

int link_files(const stil_registry *registry, const options *o, stil_module **module)
{
    int status = EXIT_DONE;
    for (const char *const *path = o->more_files; *path && status == EXIT_DONE; path++) {
        input_file in;
        stil_module *other = NULL;
        if ((status = read_input(*path, &in)) == EXIT_DONE &&
            (status = read_module(registry, &in, o, &other)) == EXIT_DONE)
            status = link_one(module, &other, in.name);
        stil_module_release(other);
        free(in.text);
    }
    return status;
}
