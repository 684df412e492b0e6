/* `stil gen`: the reader of specs, and what is written from them. */
#include <dirent.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/cli.h"
#include "cli/spec.h"
#include "tests/fuzz/fuzz.h"

static char folder[PATH_MAX];

static void remove_folder(void)
{
    DIR *files = opendir(folder);
    for (const struct dirent *entry; files && (entry = readdir(files));)
        unlinkat(dirfd(files), entry->d_name, 0);
    if (files)
        closedir(files);
    rmdir(folder);
}

static void make_folder(void)
{
    const char *temporary = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/stil-XXXXXX", temporary ? temporary : "/tmp");
    if (!mkdtemp(folder) || atexit(remove_folder) != 0)
        found_fault("a folder cannot be made", folder, NULL);
}

/* Each library replaces the last, so its checksums must be right too. */
static void write_library(const uint8_t *data, size_t size)
{
    if (!*folder)
        make_folder();
    char path[sizeof folder + sizeof "/input.spec"];
    snprintf(path, sizeof path, "%s/input.spec", folder);
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(data, 1, size, file) != size || fclose(file) != 0)
        found_fault("the spec cannot be saved", path, NULL);
    if (generate(stock_registry(), &(options){.operand = path, .output = folder}) != EXIT_DONE)
        found_fault("a spec that was accepted gives no library", NULL, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    spec s;
    if (read_spec(&s, "input", (const char *)data, size))
        write_library(data, size);
    else
        stil_print_diagnostics(nowhere(), s.log, 0);
    release_spec(&s);
    return 0;
}
