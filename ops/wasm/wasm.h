/* wasm.h - the opcodes and types of the IL `wasm`, and the lowerings to it and from it. */
#ifndef OPS_WASM_H
#define OPS_WASM_H

#include <string.h>

#include <stil/functor/macros.h>
#include <stil/stil.h>
#include <stil/wasm.h>

#define STIL_TABLE_1 <stil/ops/int.def>
#define STIL_TABLE_2 <stil/ops/float.def>
#define STIL_TABLE_3 <stil/ops/simd.def>
#define STIL_TABLE_4 "ops/wasm/wasm.def"
/* The first reading takes in the tables' plain C, which cannot stand in an enum. */
#include <stil/functor/read.h>
enum {
#define STIL_OP(name, ...) wasm_OP_##name,
#include <stil/functor/read.h>

    NUM_WASM_OPS
};
#undef STIL_TABLE_1
#undef STIL_TABLE_2
#undef STIL_TABLE_3
#undef STIL_TABLE_4

enum { wasm_TYPE_funcref = STIL_TYPE_DECLARED, wasm_TYPE_externref, wasm_TYPE_exnref };

/* The places of the items' attributes. */
enum { LIMIT_LEAST, LIMIT_MOST, TABLE_ELEMENT };
enum { LINK_NAME, LINK_WHAT, LINK_FROM };
enum { INITIAL_VARIABLE, INITIAL_SOURCE };
enum { SEGMENT_INTO, SEGMENT_BASE, SEGMENT_OFFSET, SEGMENT_BYTES };
enum { ELEMENTS_TYPE = SEGMENT_BYTES, ELEMENTS_DECLARES, ELEMENTS_ENTRIES, ELEMENTS_NULLS };
enum { CUSTOM_NAME, CUSTOM_BYTES, CUSTOM_AFTER };

/* From `base`, or from `wasm` itself, to the types and operators that the binary format has. */
extern const stil_lowering lowering_to_wasm;

/* From `wasm` to `base`. */
extern const stil_lowering lowering_from_wasm;

#endif
