/* wasm.h - the IL `wasm`, typed, and the lowering to it. */
#ifndef OPS_WASM_H
#define OPS_WASM_H

#include <stil/stil.h>
#include <stil/wasm.h>

#define STIL_IL wasm
#define STIL_TABLE_1 <stil/ops/int.def>
#define STIL_TABLE_2 <stil/ops/float.def>
#define STIL_TABLE_3 "ops/wasm/wasm.def"
#include <stil/functor.h>

/* The places of the items' attributes. */
enum { LIMIT_LEAST, LIMIT_MOST, TABLE_ELEMENT };
enum { LINK_NAME, LINK_WHAT, LINK_FROM };
enum { INITIAL_VARIABLE, INITIAL_SOURCE };
enum { SEGMENT_INTO, SEGMENT_BASE, SEGMENT_OFFSET, SEGMENT_BYTES };
enum { ELEMENTS_TYPE = SEGMENT_BYTES, ELEMENTS_DECLARES, ELEMENTS_ENTRIES, ELEMENTS_NULLS };
enum { CUSTOM_NAME, CUSTOM_BYTES, CUSTOM_AFTER };

/* From `base`, or from `wasm` itself, to the types and operators that the binary format has. */
extern const stil_lowering lowering_to_wasm;

#endif
