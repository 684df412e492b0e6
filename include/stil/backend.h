/* backend.h - writing a module as C or as LLVM IR, and parts for a back end of your own.
 * doc/backends.md describes what is written.
 */
#ifndef STIL_BACKEND_H
#define STIL_BACKEND_H

#include <stdio.h>

#include <stil/text.h>

STIL_BEGIN_API

/* These lower a copy of the module as far as they need, and leave the module as it is.  If that
 * fails, they write nothing, and the module has the diagnostics.  They return whether all was
 * written.  The only flag is STIL_PRINT_POSITIONS, with which C has #line directives. */
bool stil_print_c(FILE *file, stil_module *module, unsigned flags);
bool stil_print_llvm(FILE *file, stil_module *module, unsigned flags);

/* A header for the exported symbols of either. */
bool stil_print_c_header(FILE *file, stil_module *module, unsigned flags);

/* ---- Native code ---- */

/* Zero is the default of every field. */
typedef struct {
    /* "x86_64" or "aarch64".  The default is that of `cpu`, what stil_set_target has named, or the
     * host's. */
    const char *target;

    /* "x86-64-v2" or "armv8-a", the defaults; "x86-64-v3", "icelake", or "native" for the host's.
     */
    const char *cpu;
    uint64_t reserved[6];
} stil_object_options;

/* Writes a position-independent ELF object, for the same header.  `options` may be NULL. */
bool stil_print_object(FILE *file, stil_module *module, const stil_object_options *options);

/* Tells the passes which processor the module is for, so that -O vectorises its loops at once.  It
 * sets the annotation [vectors].  Otherwise an engine or a writer does so for its own target.  If
 * the options name a `target`, it sets [target] too, which objects and LLVM IR then follow. */
bool stil_set_target(stil_module *module, const stil_object_options *options);

typedef void (*stil_line_taker)(const stil_listed_line *line, void *user);

/* Lists the machine IR that such an object is made of, for people to read: all of it after the
 * selection of instructions, and again after the allocation of registers.  If there can be none,
 * the only line says why, and the module is left as it is. */
bool stil_list_machine_code(stil_module *module, const stil_object_options *options,
                            stil_line_taker take, void *user);

/* ---- Helpers ---- */

/* For any target but C: whether the module uses an operator whose C could not be read, and a file
 * with the functions that the output imports for such operators. */
bool stil_needs_c_helpers(stil_module *module);
bool stil_print_c_helpers(FILE *file, stil_module *module, unsigned flags);

/* ---- Names that a target accepts ----
 *
 * A name is ASCII letters, digits and single underscores, and begins with a letter.  It differs
 * from the keywords, and from all other names of its namer and of the outer ones.
 */

typedef struct stil_namer stil_namer;

/* `outer` may be NULL, and must outlive this one.  `keywords` may be NULL; it is words with spaces
 * between, of which one such as "gl_*" or "*_t" stands for all that begin or end so. */
stil_namer *stil_new_namer(const stil_namer *outer, const char *keywords);
void stil_namer_release(stil_namer *namer);

/* A new name as like `wish` as may be.  It lasts as long as the namer; NULL if memory ran out. */
const char *stil_fresh_name(stil_namer *namer, const char *wish);

/* The name that this namer or an outer one has given the node, or else a new one after its own. */
const char *stil_name_for(stil_namer *namer, const stil_node *node);

STIL_END_API
#endif
