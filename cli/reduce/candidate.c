/* candidate.c - turns a cut-down module into the file that is tested, and saves the best so far. */
#include <stdlib.h>
#include <string.h>

#include <stil/wasm.h>

#include "cli/reduce/cuts.h"
#include "cli/reduce/reducer.h"

static bool encode_as_wasm(stil_module *module, input_file *file)
{
    *file = (input_file){.name = "candidate.wasm"};
    FILE *bytes = open_memstream(&file->text, &file->length);
    if (!bytes)
        return false;
    bool written = stil_print_wasm(bytes, module, 0);
    if (fclose(bytes) != 0 || !written)
        return false;
    stil_module *decoded = stil_read_wasm(file->name, file->text, file->length, 0, NULL);
    bool is_valid = stil_ok(decoded);
    stil_module_release(decoded);
    return is_valid;
}

bool make_candidate(const reducer *r, stil_module *module, candidate *c)
{
    *c = (candidate){.text = stil_to_string(module, r->o->flags)};
    if (!c->text)
        return false;
    c->file = (input_file){"candidate.stil", c->text, strlen(c->text)};
    for (const char *at = c->text; (at = strchr(at, '\n')); at++)
        c->lines++;
    stil_module *read = stil_read_text(r->registry, c->file.name, c->text, c->file.length, NULL);
    bool is_valid = stil_ok(read);
    c->weight = is_valid ? weigh(read) : 0;
    stil_module_release(read);
    return is_valid && (!r->as_wasm || encode_as_wasm(module, &c->file));
}

void release_candidate(candidate *c)
{
    if (c->file.text != c->text)
        free(c->file.text);
    free(c->text);
}

int save_best(const reducer *r)
{
    const input_file *file = &r->best.file;
    output out;
    int status = open_output(&out, r->output);
    return status != EXIT_DONE
               ? status
               : close_output(&out, fwrite(file->text, 1, file->length, out.file) == file->length);
}
