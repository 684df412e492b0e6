/* outputs.c - the programs that diderotc writes. */
#include "outputs.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/files.h"

/* ---- C ---- */

static void write_string(FILE *file, const char *text)
{
    fputs(text ? "\"" : "NULL", file);
    for (const unsigned char *at = (const unsigned char *)text; at && *at; at++)
        fprintf(file, *at < ' ' || *at > '~' || strchr("\"\\?", *at) ? "\\%03o" : "%c", *at);
    fputs(text ? "\", " : ", ", file);
}

static const char c_main[] =
    "\nstatic void end_after_trap(uint32_t code)\n{\n"
    "    abandon_run();\n"
    "    fprintf(stderr, \"error: %s\\n\",\n"
    "            code == TRAP_BAD_INDEX ? BAD_INDEX_MESSAGE : \"an int is divided by zero, or "
    "overflows\");\n"
    "    _Exit(1);\n"
    "}\n"
    "\nint main(int argc, char **argv)\n{\n"
    "    const int threads = read_options(&description, argc, argv);\n"
    "    if (threads)\n"
    "        omp_set_num_threads(threads);\n"
    "    stil_set_trap_hook(end_after_trap);\n"
    "    run_program(&(program_code){set_up, global_start, global_update, initialize_strand,\n"
    "                                start_strand, update_strand, stabilize_strand, "
    "share_tasks});\n"
    "}\n";

bool write_c(FILE *file, stil_module *module, const program_desc *d)
{
    if (!stil_print_c(file, module, 0))
        return false;
    fputs("\n#include <omp.h>\n#include <stdio.h>\n#include <stdlib.h>\n\n#include "
          "\"program.h\"\n\nstatic input_desc inputs[] = {\n",
          file);
    for (const input_desc *in = d->inputs; in < d->inputs + d->num_inputs; in++) {
        fputs("    {", file);
        write_string(file, in->name);
        write_string(file, in->type);
        write_string(file, in->help);
        write_string(file, in->fallback);
        fprintf(file, "%d, %d},\n", in->scalar, in->count);
    }
    fputs("    {0}};\n\nstatic output_desc outputs[] = {\n", file);
    for (const output_desc *out = d->outputs; out < d->outputs + d->num_outputs; out++) {
        fputs("    {", file);
        write_string(file, out->name);
        fprintf(file, "%zu, %d, %d, %d, %d},\n", out->offset, out->scalar, out->count, out->rank,
                out->is_dynamic);
    }
    fprintf(file,
            "    {0}};\n\nstatic const program_desc description = {inputs, outputs, %d, %d, %d, "
            "%zu, %zu, %d, %d, %d};\n",
            d->num_inputs, d->num_outputs, d->real, d->strand_size, d->pos_offset, d->pos_axes,
            d->keeps_step, d->is_single_thread);
    return fputs(c_main, file) >= 0;
}

/* ---- Copies of diderotc ---- */

static const char this_program[] = "/proc/self/exe";

/* It ends the file, after the strings and their NULs. */
typedef struct {
    uint64_t count, size;
    char mark[16];
} trailer;

#define MARK "carries Diderot"

bool write_program(const char *path, char **options, size_t count, const char *text)
{
    size_t size;
    char *itself = read_file(this_program, &size, SIZE_MAX);
    new_file out = begin_file(path);
    fwrite(itself, 1, size, out.stream);
    free(itself);
    trailer end = {count + 1, 0, MARK};
    for (size_t i = 0; i <= count; i++) {
        const char *string = i < count ? options[i] : text;
        end.size += fwrite(string, 1, strlen(string) + 1, out.stream);
    }
    fwrite(&end, sizeof end, 1, out.stream);
    if (!end_file(&out, true))
        return false;
    /* Whoever may read it may run it. */
    struct stat made;
    if (out.is_draft &&
        (stat(path, &made) != 0 || chmod(path, made.st_mode | (made.st_mode & 0444) >> 2) != 0))
        give_up("cannot make %s executable: %s", path, strerror(errno));
    return true;
}

char **carried_strings(void)
{
    FILE *file = fopen(this_program, "rb");
    trailer end;
    char **strings = NULL;
    if (file && fseek(file, -(long)sizeof end, SEEK_END) == 0 &&
        fread(&end, sizeof end, 1, file) == 1 && memcmp(end.mark, MARK, sizeof MARK) == 0) {
        strings = allocated(calloc(1, (end.count + 1) * sizeof *strings + end.size));
        char *next = (char *)(strings + end.count + 1);
        if (fseek(file, -(long)(sizeof end + end.size), SEEK_END) != 0 ||
            fread(next, end.size, 1, file) != 1)
            give_up("this program is damaged");
        for (size_t i = 0; i < end.count; i++, next += strlen(next) + 1)
            strings[i] = next;
    }
    if (file)
        fclose(file);
    return strings;
}
