/* writer.h - the state of the LLVM back end.
 *
 * Every pointer is an i8*, cast where it is followed: LLVM 14 needs typed pointers, and LLVM 19
 * still reads them.
 */
#ifndef TARGETS_LLVM_WRITER_H
#define TARGETS_LLVM_WRITER_H

#include "targets/common/backend.h"

typedef struct {
    backend b;
    buffer code, line, scratch, types, variables, declarations, metadata;
    VEC(const char *) type_names; /* two for each id */
    map declared;
    bool traps, names_regions;

    map files;   /* by the address of a source: its node of metadata */
    map regions; /* by name: the node that tags their accesses */
    uint32_t num_metadata;
    uint32_t unit, all_regions, constants; /* these are numbers of metadata, or 0 */
    uint32_t subprogram, scope, location;
    stil_pos position; /* of `location` */

    stil_func *f;
    stil_namer *namer;
    const char **names; /* by ref */
    bool hides_null;    /* whether it has %hidden.null: see add_to_pointer */
    uint32_t num_temporaries;
    buffer allocas;
} llvm_writer;

/* The name of a value that no var stands for, with its sigil. */
typedef struct {
    char name[32];
} temporary;

/* ---- values.c ---- */

const char *llvm_type(llvm_writer *w, const stil_type *type);

const char *llvm_lane_type(stil_type_kind lane);
void say_intrinsic_type(buffer *out, const stil_type *type);

/* In memory, and in a tuple or an array, a bool takes a byte and a vector is an array. */
const char *memory_type(llvm_writer *w, const stil_type *type);

/* The type of a function, a global or a data object. */
void say_symbol_type(llvm_writer *w, buffer *out, const symbol *s);

void say_llvm_string(buffer *out, const void *bytes, size_t size);

/* A constant of its memory_type. */
void say_constant(llvm_writer *w, buffer *out, const stil_type *type, const void *bytes);

/* A symbol's address, as an i8*. */
void say_address(llvm_writer *w, buffer *out, const symbol *s);

/* The name of a var or a block, without its sigil. */
const char *local_name(llvm_writer *w, const node *n);

void say_operand(llvm_writer *w, buffer *out, const node *var);

/* The value after its type: in `w->line`, and as a text that lasts until the next call. */
void say_typed(llvm_writer *w, const node *var);
const char *typed_text(llvm_writer *w, const node *var);

/* ---- recipes.c and operators.c ---- */

/* Adds a function of the C library, whose type is "RESULT (PARAMETERS)", to a call in `out`. */
void say_c_function(llvm_writer *w, buffer *out, span name, const char *type);
void say_operation(llvm_writer *w, const node *a);

/* ---- vectors.c ---- */

vector_target llvm_vector_target(const stil_module *m);
void say_vector_operation(llvm_writer *w, const node *a);

/* ---- metadata.c ---- */

/* Begins the debug information of a function, and returns its number, or 0 if it has no position.
 */
uint32_t describe_func(llvm_writer *w, const stil_func *f);
void locate_at(llvm_writer *w, stil_pos position);

/* Adds what an operation's region says to the load or the store in `w->line`. */
void say_region(llvm_writer *w, const node *a);

void say_metadata(llvm_writer *w, buffer *out);

/* ---- instructions.c ---- */

/* Ends the instruction in `w->line`. */
void end_instruction(llvm_writer *w);

void begin_definition(llvm_writer *w, const node *var);

temporary new_temporary(llvm_writer *w);
temporary new_alloca(llvm_writer *w, const char *type);

/* Writes a whole instruction, and names its result. */
temporary instruction(llvm_writer *w, const char *format, ...) STIL_PRINTF(2, 3);

/* The place is a pointer to the memory_type of the var. */
void load(llvm_writer *w, const node *var, const char *place);
void store(llvm_writer *w, const node *var, const char *place);

/* The var after its memory_type, as a text that lasts until the next typed_text. */
const char *stored_form(llvm_writer *w, const node *var);

/* These two go around the instruction that gives a var in its memory_type. */
temporary begin_reading(llvm_writer *w, const node *var);
void end_reading(llvm_writer *w, const node *var, temporary read);

/* ---- code.c ---- */

void define_llvm_func(llvm_writer *w, stil_func *f);

/* ---- calls.c ---- */

/* "RESULT (PARAMETERS)".  Unless `num_fixed` is 0, dots follow that many parameters. */
void say_func_type(llvm_writer *w, buffer *out, const stil_type *type, size_t num_fixed);

/* For a definition, this also writes the instructions that make vars of the parameters. */
void say_signature(llvm_writer *w, buffer *out, const stil_func *f);

/* Leaves the last instruction in `w->line`. */
void say_return(llvm_writer *w, const block *b);
void say_call(llvm_writer *w, const node *a);

#endif
