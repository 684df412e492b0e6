/* gen.c - `stil gen`: an operator library from a spec. */
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/cli.h"
#include "cli/spec.h"

enum { MAX_NAME = 64, CHECKSUM_DIGITS = 16 };

/* Each file has this near its start, with a checksum after it, which tells whether it was edited.
 */
#define MARKER "made by `stil gen`"
#define BEFORE_CHECKSUM " (checksum "
#define BLANK_MARKER MARKER BEFORE_CHECKSUM "0000000000000000)"

typedef struct {
    spec spec;
    char name[MAX_NAME + 8]; /* of the IL, and of its files */
} library;

/* After the spec's file, as a C name that neither a macro nor a stock IL has. */
static void name_library(library *lib, const stil_registry *registry, const char *path)
{
    static const char *const taken[] = {
        "",     "stil",  "bool",   "true",   "false",         "errno",           "linux",
        "unix", "stdin", "stdout", "stderr", "static_assert", "math_errhandling"};
    const char *file = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    size_t used = 0;
    for (const char *at = file; *at && at != strrchr(file, '.') && used < MAX_NAME; at++) {
        if (used == 0 && isdigit((unsigned char)*at))
            used += (size_t)sprintf(lib->name, "il_");
        if (name_char_length(at, used == 0) == 2) {
            lib->name[used++] = *at++;
            lib->name[used++] = *at;
        } else if (isalnum((unsigned char)*at) || (used && lib->name[used - 1] != '_')) {
            lib->name[used++] =
                (char)(isalnum((unsigned char)*at) ? tolower((unsigned char)*at) : '_');
        }
    }
    lib->name[used] = '\0';
    bool is_taken = stil_find_il(registry, lib->name);
    for (size_t i = 0; i < COUNT_OF(taken); i++)
        is_taken |= strcmp(lib->name, taken[i]) == 0;
    if (is_taken)
        snprintf(lib->name + used, sizeof lib->name - used, used ? "_ops" : "ops");
}

/* ---- The files ---- */

static void put_string(FILE *file, const char *text)
{
    putc('"', file);
    for (const char *at = text; *at; at++) {
        if (*at == '"' || *at == '\\' || (*at == '?' && at > text && at[-1] == '?'))
            fprintf(file, "\\%c", *at);
        else
            fprintf(file, isprint((unsigned char)*at) ? "%c" : "\\%03o", (unsigned char)*at);
    }
    putc('"', file);
}

/* Writes a template, in which `@@` is the library's name. */
static bool put_named(FILE *file, const library *lib, const char *text)
{
    for (const char *mark; (mark = strstr(text, "@@")); text = mark + 2)
        fprintf(file, "%.*s%s", (int)(mark - text), text, lib->name);
    return fputs(text, file) >= 0;
}

static bool names_items(const spec_op *op)
{
    for (unsigned i = 0; i < op->desc.num_attrs; i++)
        if (op->item_kinds[i])
            return true;
    return false;
}

/* A signature says only that an attribute is a symbol, so a type rule checks its kind. */
static void put_type_rules(FILE *file, const library *lib)
{
    put_named(
        file, lib,
        "#ifndef STIL_GEN_@@_RULES\n"
        "#define STIL_GEN_@@_RULES\n"
        "static inline bool @@_names_item(stil_typing *t, int index, const char *kind)\n"
        "{\n"
        "    const stil_node *symbol = t->attrs[index].symbol;\n"
        "    return (stil_node_kind_of(symbol) == STIL_NODE_ITEM &&\n"
        "            strcmp(stil_item_kind((const stil_item *)symbol), kind) == 0) ||\n"
        "           stil_reject(t, \"attribute %d: expected an item of the kind %s, found @%s\",\n"
        "                       index + 1, kind, stil_name(symbol));\n"
        "}\n");
    for (const spec_op *op = lib->spec.ops; op < lib->spec.ops + lib->spec.num_ops; op++) {
        if (!names_items(op))
            continue;
        fprintf(file, "\nstatic inline bool %s_rule_of_%s(stil_typing *t)\n{\n    return ",
                lib->name, op->desc.name);
        for (unsigned i = 0, count = 0; i < op->desc.num_attrs; i++)
            if (op->item_kinds[i])
                fprintf(file, "%s%s_names_item(t, %u, \"%s\")", count++ ? " &&\n           " : "",
                        lib->name, i, op->item_kinds[i]);
        fputs(";\n}\n", file);
    }
    fputs("#endif\n\n", file);
}

static void put_op(FILE *file, const library *lib, const spec_op *entry)
{
    const stil_op_desc *op = &entry->desc;
    static const char *const kinds[] = {
        [STIL_ATTR_INT] = "int",     [STIL_ATTR_STRING] = "string", [STIL_ATTR_TYPE] = "type",
        [STIL_ATTR_TYPES] = "types", [STIL_ATTR_SYMBOL] = "symbol", [STIL_ATTR_INTS] = "ints"};
    fprintf(file, "STIL_OP(%s, OUT(", op->name);
    for (unsigned i = 0; i < op->num_results; i++)
        fputs(i ? ", given" : "given", file);
    fputs("), IN(", file);
    for (unsigned i = 0; i < op->num_operands; i++)
        fprintf(file, "%s(%s, %s)", i ? ", " : "",
                op->operands[i].kind == STIL_TYPE_MANY ? "many" : "any", op->operands[i].name);
    fputs("), ATTRS(", file);
    for (unsigned i = 0; i < op->num_attrs; i++)
        fprintf(file, "%s(%s, %s)", i ? ", " : "", kinds[op->attrs[i].kind], op->attrs[i].name);
    fprintf(file, "), %s,\n        ", op->traits ? "READS | WRITES | MAY_TRAP" : "PURE");
    if (names_items(entry))
        fprintf(file, "RULE(%s_rule_of_%s), ", lib->name, op->name);
    else
        fputs("NONE, ", file);
    put_string(file, op->doc);
    fputs(")\n", file);
}

static bool put_table(FILE *file, const library *lib)
{
    fprintf(file,
            "/* %s.def - " BLANK_MARKER ".\n"
            " * An operator has a name, results, operands, attributes, traits, a meaning and a "
            "doc. */\n\n",
            lib->name);
    if (lib->spec.num_items)
        put_type_rules(file, lib);
    for (size_t i = 0; i < lib->spec.num_items; i++)
        fprintf(file, "STIL_ITEM(%s, ATTRS(), \"%s\")\n%s", lib->spec.items[i].name,
                lib->spec.items[i].doc, i + 1 == lib->spec.num_items ? "\n" : "");
    for (size_t i = 0; i < lib->spec.num_ops; i++)
        put_op(file, lib, &lib->spec.ops[i]);
    return true;
}

static bool put_header(FILE *file, const library *lib)
{
    return put_named(file, lib,
                     "/* @@.h - " BLANK_MARKER ": the IL `@@`, typed.  Compile with -iquote for "
                     "this folder. */\n"
                     "#ifndef STIL_GEN_@@_H\n"
                     "#define STIL_GEN_@@_H\n\n"
                     "#define STIL_IL @@\n"
                     "#define STIL_TABLE_1 \"@@.def\"\n"
                     "#include <stil/functor.h>\n\n"
                     "#endif\n");
}

static bool put_source(FILE *file, const library *lib)
{
    return put_named(file, lib,
                     "/* @@.c - " BLANK_MARKER
                     ": the descriptors of the IL `@@`, and its plug-in. */\n"
                     "#define STIL_IMPLEMENT\n"
                     "#include \"@@.h\"\n\n"
                     "STIL_PLUGIN(registry)\n"
                     "{\n"
                     "    stil_register_il(registry, @@_il());\n"
                     "}\n");
}

static bool put_reference(FILE *file, const library *lib)
{
    const spec *s = &lib->spec;
    const stil_op_desc **ops = calloc(s->num_ops, sizeof *ops);
    const stil_item_desc **items = calloc(s->num_items + 1, sizeof *items);
    for (size_t i = 0; ops && i < s->num_ops; i++) {
        s->ops[i].desc.table = lib->name;
        ops[i] = &s->ops[i].desc;
    }
    for (size_t i = 0; items && i < s->num_items; i++)
        items[i] = &s->items[i];
    stil_il il = {STIL_IL_VERSION, lib->name,      ops,
                  s->num_ops,      .items = items, .num_items = s->num_items};
    fputs("<!-- " BLANK_MARKER " -->\n", file);
    bool printed = ops && items && stil_print_reference(file, &il);
    free(ops);
    free(items);
    return printed;
}

/* The headers of this very stil lie beside it in a build folder, and one level up once installed.
 */
static char *find_headers(void)
{
    static const char *const places[] = {"include", "../include"};
    char *self = realpath("/proc/self/exe", NULL), *found = NULL, path[PATH_MAX + 32];
    int folder = self ? (int)(strrchr(self, '/') - self) : 0;
    for (size_t i = 0; self && !found && i < COUNT_OF(places); i++) {
        snprintf(path, sizeof path, "%.*s/%s/stil/functor.h", folder, self, places[i]);
        if (access(path, R_OK) == 0) {
            path[strlen(path) - strlen("/stil/functor.h")] = '\0';
            found = realpath(path, NULL);
        }
    }
    free(self);
    return found;
}

static bool put_makefile(FILE *file, const library *lib)
{
    char *headers = find_headers();
    put_named(file, lib,
              "# GNUmakefile - " BLANK_MARKER ".  It builds a plug-in: stil ops --load "
              "./@@.so\n\nSTIL_CFLAGS ?= ");
    if (headers && !strpbrk(headers, "\n\\")) {
        fputs("-I'", file);
        for (const char *at = headers; *at; at++)
            fprintf(file,
                    *at == '\''  ? "'\\%c'"
                    : *at == '$' ? "$%c"
                    : *at == '#' ? "\\%c"
                                 : "%c",
                    *at);
        fputs("'\n", file);
    } else {
        fputs("$(shell pkg-config --cflags stil)\n", file);
    }
    free(headers);
    return put_named(file, lib,
                     "CFLAGS ?= -O2\n\n"
                     "# The program that loads the plug-in supplies stil's functions.\n"
                     "@@.so: @@.c @@.h @@.def\n"
                     "\t$(CC) -std=c11 -iquote . $(STIL_CFLAGS) $(CPPFLAGS) $(CFLAGS) -fPIC "
                     "-shared $(LDFLAGS) $< -o $@\n\n"
                     ".PHONY: clean\n"
                     "clean:\n"
                     "\trm -f @@.so\n");
}

/* ---- The folder ---- */

static int make_folder(const char *path)
{
    char *copy = strdup(path);
    bool made = copy;
    for (char *at = copy; made && *at;) {
        at += 1 + strcspn(at + 1, "/");
        char cut = *at;
        *at = '\0';
        made = mkdir(copy, 0777) == 0 || errno == EEXIST;
        *at = cut;
    }
    int error = errno;
    free(copy);
    return made ? EXIT_DONE
                : complain(EXIT_BAD_INPUT, "cannot make the folder %s: %s", path, strerror(error));
}

/* The digits of a file's checksum, or NULL. */
static char *find_checksum(char *text)
{
    char *marker = strstr(text, MARKER BEFORE_CHECKSUM);
    char *digits = marker ? marker + strlen(MARKER BEFORE_CHECKSUM) : NULL;
    return digits && strspn(digits, "0123456789abcdef") == CHECKSUM_DIGITS ? digits : NULL;
}

/* FNV-1a of all but the digits themselves, and carriage returns, which version control may add. */
static uint64_t checksum_of(const char *text, size_t length, const char *digits)
{
    uint64_t sum = UINT64_C(0xcbf29ce484222325);
    for (const char *at = text; at < text + length; at++)
        if (*at != '\r' && (at < digits || at >= digits + CHECKSUM_DIGITS))
            sum = (sum ^ (unsigned char)*at) * UINT64_C(0x100000001b3);
    return sum;
}

static bool put_with_checksum(FILE *file, const library *lib, bool (*put)(FILE *, const library *))
{
    char *text = NULL;
    size_t length = 0;
    FILE *draft = open_memstream(&text, &length);
    if (!draft)
        return false;
    bool whole = put(draft, lib) && !ferror(draft);
    const char *digits = fclose(draft) == 0 && whole ? find_checksum(text) : NULL;
    bool written =
        digits && fprintf(file, "%.*s%016" PRIx64 "%s", (int)(digits - text), text,
                          checksum_of(text, length, digits), digits + CHECKSUM_DIGITS) > 0;
    free(text);
    return written;
}

/* Only a file that is as this command left it holds nothing of the user's. */
static int check_replaceable(const char *path)
{
    input_file old;
    struct stat existing;
    if (stat(path, &existing) != 0)
        return EXIT_DONE;
    if (!S_ISREG(existing.st_mode))
        return complain(EXIT_BAD_INPUT, "cannot write %s: it is not a regular file", path);
    if (read_input(path, &old) != EXIT_DONE)
        return EXIT_BAD_INPUT;
    const char *digits = find_checksum(old.text);
    bool is_intact =
        digits && strtoull(digits, NULL, 16) == checksum_of(old.text, old.length, digits);
    const char *fault = strstr(old.text, MARKER) ? "has been edited since stil gen made it"
                                                 : "was not made by stil gen";
    free(old.text);
    return is_intact || old.length == 0
               ? EXIT_DONE
               : complain(EXIT_BAD_INPUT, "%s %s; move it, or choose another folder", path, fault);
}

/* No file is replaced until all have been written. */
static int write_library(const library *lib, const char *folder)
{
    static const struct {
        const char *ending;
        bool (*put)(FILE *, const library *);
    } files[] = {{".def", put_table},
                 {".h", put_header},
                 {".c", put_source},
                 {".md", put_reference},
                 {NULL, put_makefile}};
    char paths[COUNT_OF(files)][PATH_MAX + sizeof lib->name + 16];
    output outs[COUNT_OF(files)];
    size_t opened = 0;
    int status = make_folder(folder);
    while (status == EXIT_DONE && opened < COUNT_OF(files)) {
        const char *ending = files[opened].ending;
        snprintf(paths[opened], sizeof *paths, "%s/%s%s", folder,
                 ending ? lib->name : "GNUmakefile", ending ? ending : "");
        output *out = &outs[opened];
        status = check_replaceable(paths[opened]);
        if (status == EXIT_DONE)
            status = open_output(out, paths[opened]);
        if (status != EXIT_DONE)
            break;
        if (put_with_checksum(out->file, lib, files[opened].put) && fflush(out->file) == 0)
            opened++;
        else
            status = close_output(out, false);
    }
    if (status == EXIT_DONE)
        return close_outputs(outs, opened);
    for (size_t i = 0; i < opened; i++)
        abandon_output(&outs[i]);
    return status;
}

int generate(const stil_registry *registry, const options *o)
{
    input_file in;
    int status = read_input(o->operand, &in);
    if (status != EXIT_DONE)
        return status;
    library lib;
    name_library(&lib, registry, o->operand);
    status = read_spec(&lib.spec, in.name, in.text, in.length) ? write_library(&lib, o->output)
                                                               : show_diagnostics(lib.spec.log);
    release_spec(&lib.spec);
    free(in.text);
    return status;
}
