/* reader.h - what the parts of the WebAssembly reader share.
 *
 * The first error is the only one.  After it, reads give zeros and NULLs, so that callers check
 * only before they use what they have read.  A body is validated first and built afterwards.
 */
#ifndef BUILDERS_READERS_WASM_READER_H
#define BUILDERS_READERS_WASM_READER_H

#include "il/module/layout.h"
#include "ops/wasm/format.h"
#include "ops/wasm/vector_codes.h"

typedef VEC(const stil_type *) type_list;

/* Locals stay in the groups that declare them, where a few bytes can stand for thousands. */
typedef struct {
    uint32_t end; /* the index after its last */
    const stil_type *type;
} local_group;

typedef struct {
    unsigned flags;
    stil_item *tag; /* NULL if it catches all */
    uint32_t label;
} catch_clause;

typedef struct {
    const uint8_t *start, *at;
    const uint8_t *end;  /* of the section or body in hand */
    const uint8_t *mark; /* where the thing in hand begins, which errors point at */
    size_t length;       /* of the file */
    bool failed;
    bool forgiving; /* errors are not reported */

    stil_module *m;
    heap *heap;
    const stil_source *source;
    unsigned flags;
    const stil_type *funcref, *externref;

    type_list types;
    VEC(stil_node *) spaces[NUM_SPACES];
    uint32_t num_imports[NUM_SPACES];
    VEC(bool) referable; /* by function: whether ref.func may name it */
    bool has_data_count;
    uint32_t num_import_items, num_bodies, num_segments, num_customs, num_customs_before_names;
    span names; /* the contents of the name section */
    char_vec text, dropped;

    /* Of the body in hand. */
    VEC(local_group) locals;
    VEC(stil_local *) declared; /* by index; those of earlier functions are left in it */
    VEC(bool) targeted; /* whether a branch names the body, or each block of any kind in turn */
    index_vec labels;   /* of the last branch, with a table's default last */
    VEC(catch_clause) clauses; /* of the last try_table */
} reader;

/* ---- bytes.c ---- */

/* Returns NULL, which is also false. */
void *refuse_input(reader *r, const char *format, ...) STIL_PRINTF(2, 3);
void *refuse_proposal(reader *r, const char *proposal);

static inline bool is_reading(const reader *r)
{
    return !r->failed && !r->m->failed && !heap_exhausted(r->heap);
}

span read_span(reader *r, size_t length);
uint64_t read_number(reader *r, unsigned bits, bool is_signed);

static inline uint8_t read_byte(reader *r)
{
    return r->at < r->end ? *r->at++ : (uint8_t)*read_span(r, 1).at;
}

static inline uint32_t read_u32(reader *r)
{
    return r->at < r->end && *r->at < 0x80 ? *r->at++ : (uint32_t)read_number(r, 32, false);
}

/* The length of a vector, which cannot be more than the bytes that are left. */
uint32_t read_count(reader *r);

/* It lasts until the module is released. */
const char *read_utf8(reader *r);

/* Only a module that names this type has it. */
static inline const stil_type *exnref_type(const reader *r)
{
    return stil_declared_type(r->m, "exnref", NULL, 0);
}

const stil_type *read_value_type(reader *r);
const stil_type *read_reference_type(reader *r);
const stil_type *read_type_index(reader *r);
const stil_type *local_type(reader *r, uint32_t index);
stil_node *symbol_at(reader *r, index_space space, uint32_t index);

/* ---- decode.c ---- */

typedef struct {
    unsigned code;
    uint32_t index;             /* of a local, a global, a function or a lane */
    const stil_type *type;      /* of a constant, a select, a table's elements, or a callee */
    stil_types params, results; /* of a block, loop, if, try_table, call or throw */
    stil_value value;
    stil_attr attrs[2];
} instruction;

static inline bool opens_frame(unsigned code)
{
    return (code >= CODE_BLOCK && code <= CODE_IF) || code == CODE_TRY_TABLE;
}

/* Reads an instruction, and checks its immediates other than labels and locals. */
bool decode(reader *r, instruction *in);

/* ---- validate.c and build.c.  Both begin at the first instruction. ---- */

bool validate_body(reader *r, const stil_func *f);
void build_body(reader *r, stil_func *f);

/* ---- sections.c, bodies.c and custom.c ---- */

void read_section(reader *r, unsigned id);
void read_bodies(reader *r, uint32_t count);

/* A name such as "table.0", which lasts until the next call. */
const char *numbered_name(reader *r, const char *stem, uint32_t number);

void read_custom_section(reader *r, unsigned after);
void name_functions(reader *r);

#endif
