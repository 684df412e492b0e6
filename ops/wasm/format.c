/* format.c - which instruction is which operator. */
#include "ops/wasm/format.h"

#include <string.h>

#define PLAIN(code, name) [code] = {true, .op = wasm_OP_##name}
#define ACCESS(code, name, log_size) [code] = {true, true, log_size, .op = wasm_OP_##name}
#define INDEXED(code, name, ...) [code] = {true, .spaces = {__VA_ARGS__}, .op = wasm_OP_##name}

/* An instruction that comes in both widths: its code for 32 bits, and that for 64. */
#define INTEGERS(narrow, wide, stem) PLAIN(narrow, stem##_i32), PLAIN(wide, stem##_i64)
#define FLOATS(narrow, wide, stem) PLAIN(narrow, stem##_f32), PLAIN(wide, stem##_f64)

const operator_code operator_codes[NUM_CODES] = {
    ACCESS(0x28, load_i32, 2),
    ACCESS(0x29, load_i64, 3),
    ACCESS(0x2a, load_f32, 2),
    ACCESS(0x2b, load_f64, 3),
    ACCESS(0x2c, load8_i32, 0),
    ACCESS(0x2d, uload8_i32, 0),
    ACCESS(0x2e, load16_i32, 1),
    ACCESS(0x2f, uload16_i32, 1),
    ACCESS(0x30, load8_i64, 0),
    ACCESS(0x31, uload8_i64, 0),
    ACCESS(0x32, load16_i64, 1),
    ACCESS(0x33, uload16_i64, 1),
    ACCESS(0x34, load32_i64, 2),
    ACCESS(0x35, uload32_i64, 2),
    ACCESS(0x36, store_i32, 2),
    ACCESS(0x37, store_i64, 3),
    ACCESS(0x38, store_f32, 2),
    ACCESS(0x39, store_f64, 3),
    ACCESS(0x3a, store8_i32, 0),
    ACCESS(0x3b, store16_i32, 1),
    ACCESS(0x3c, store8_i64, 0),
    ACCESS(0x3d, store16_i64, 1),
    ACCESS(0x3e, store32_i64, 2),
    INTEGERS(0x46, 0x51, eq),
    INTEGERS(0x47, 0x52, ne),
    INTEGERS(0x48, 0x53, lt),
    INTEGERS(0x49, 0x54, ult),
    INTEGERS(0x4a, 0x55, gt),
    INTEGERS(0x4b, 0x56, ugt),
    INTEGERS(0x4c, 0x57, le),
    INTEGERS(0x4d, 0x58, ule),
    INTEGERS(0x4e, 0x59, ge),
    INTEGERS(0x4f, 0x5a, uge),
    FLOATS(0x5b, 0x61, eq),
    FLOATS(0x5c, 0x62, ne),
    FLOATS(0x5d, 0x63, lt),
    FLOATS(0x5e, 0x64, gt),
    FLOATS(0x5f, 0x65, le),
    FLOATS(0x60, 0x66, ge),
    INTEGERS(0x67, 0x79, clz),
    INTEGERS(0x68, 0x7a, ctz),
    INTEGERS(0x69, 0x7b, popcnt),
    INTEGERS(0x6a, 0x7c, add),
    INTEGERS(0x6b, 0x7d, sub),
    INTEGERS(0x6c, 0x7e, mul),
    INTEGERS(0x6d, 0x7f, div),
    INTEGERS(0x6e, 0x80, udiv),
    INTEGERS(0x6f, 0x81, rem),
    INTEGERS(0x70, 0x82, urem),
    INTEGERS(0x71, 0x83, and),
    INTEGERS(0x72, 0x84, or),
    INTEGERS(0x73, 0x85, xor),
    INTEGERS(0x74, 0x86, shl),
    INTEGERS(0x75, 0x87, shr),
    INTEGERS(0x76, 0x88, ushr),
    INTEGERS(0x77, 0x89, rotl),
    INTEGERS(0x78, 0x8a, rotr),
    FLOATS(0x8b, 0x99, abs),
    FLOATS(0x8c, 0x9a, neg),
    FLOATS(0x8d, 0x9b, ceil),
    FLOATS(0x8e, 0x9c, floor),
    FLOATS(0x8f, 0x9d, trunc),
    FLOATS(0x90, 0x9e, nearest),
    FLOATS(0x91, 0x9f, sqrt),
    FLOATS(0x92, 0xa0, add),
    FLOATS(0x93, 0xa1, sub),
    FLOATS(0x94, 0xa2, mul),
    FLOATS(0x95, 0xa3, div),
    FLOATS(0x96, 0xa4, min),
    FLOATS(0x97, 0xa5, max),
    FLOATS(0x98, 0xa6, copysign),
    PLAIN(0xa7, i64_to_i32),
    PLAIN(0xa8, f32_to_i32),
    PLAIN(0xa9, f32_to_u32),
    PLAIN(0xaa, f64_to_i32),
    PLAIN(0xab, f64_to_u32),
    PLAIN(0xac, i32_to_i64),
    PLAIN(0xad, u32_to_i64),
    PLAIN(0xae, f32_to_i64),
    PLAIN(0xaf, f32_to_u64),
    PLAIN(0xb0, f64_to_i64),
    PLAIN(0xb1, f64_to_u64),
    PLAIN(0xb2, i32_to_f32),
    PLAIN(0xb3, u32_to_f32),
    PLAIN(0xb4, i64_to_f32),
    PLAIN(0xb5, u64_to_f32),
    PLAIN(0xb6, f64_to_f32),
    PLAIN(0xb7, i32_to_f64),
    PLAIN(0xb8, u32_to_f64),
    PLAIN(0xb9, i64_to_f64),
    PLAIN(0xba, u64_to_f64),
    PLAIN(0xbb, f32_to_f64),
    PLAIN(0xbc, f32_to_bits),
    PLAIN(0xbd, f64_to_bits),
    PLAIN(0xbe, bits_to_f32),
    PLAIN(0xbf, bits_to_f64),
    INTEGERS(0xc0, 0xc2, extend8),
    INTEGERS(0xc1, 0xc3, extend16),
    PLAIN(0xc4, extend32_i64),
    PLAIN(0xd1, ref_is_null),
    PLAIN(0x100, f32_to_i32_sat),
    PLAIN(0x101, f32_to_u32_sat),
    PLAIN(0x102, f64_to_i32_sat),
    PLAIN(0x103, f64_to_u32_sat),
    PLAIN(0x104, f32_to_i64_sat),
    PLAIN(0x105, f32_to_u64_sat),
    PLAIN(0x106, f64_to_i64_sat),
    PLAIN(0x107, f64_to_u64_sat),
    INDEXED(0x25, table_get, SPACE_TABLE),
    INDEXED(0x26, table_set, SPACE_TABLE),
    INDEXED(0x3f, memory_size, SPACE_MEMORY),
    INDEXED(0x40, memory_grow, SPACE_MEMORY),
    INDEXED(0xd2, ref_func, SPACE_FUNC),
    INDEXED(0x108, memory_init, SPACE_SEGMENT, SPACE_MEMORY),
    INDEXED(0x109, data_drop, SPACE_SEGMENT),
    INDEXED(0x10a, memory_copy, SPACE_MEMORY, SPACE_MEMORY),
    INDEXED(0x10b, memory_fill, SPACE_MEMORY),
    INDEXED(0x10c, table_init, SPACE_ELEMENTS, SPACE_TABLE),
    INDEXED(0x10d, elem_drop, SPACE_ELEMENTS),
    INDEXED(0x10e, table_copy, SPACE_TABLE, SPACE_TABLE),
    INDEXED(0x10f, table_grow, SPACE_TABLE),
    INDEXED(0x110, table_size, SPACE_TABLE),
    INDEXED(0x111, table_fill, SPACE_TABLE)};

const char *const space_names[NUM_SPACES] = {"function", "table",           "memory",      "global",
                                             "tag",      "element segment", "data segment"};

const uint8_t section_order[NUM_SECTIONS] = {
    SECTION_CUSTOM,  SECTION_TYPE,       SECTION_IMPORT, SECTION_FUNCTION, SECTION_TABLE,
    SECTION_MEMORY,  SECTION_TAG,        SECTION_GLOBAL, SECTION_EXPORT,   SECTION_START,
    SECTION_ELEMENT, SECTION_DATA_COUNT, SECTION_CODE,   SECTION_DATA};

bool is_item(const stil_node *handle, const char *kind)
{
    return stil_node_kind_of(handle) == STIL_NODE_ITEM && strcmp(stil_item_kind(handle), kind) == 0;
}

const stil_type *tag_signature(const stil_node *handle)
{
    const stil_attr *attrs = is_item(handle, "tag") ? stil_item_attrs(handle) : NULL;
    const stil_type *type = attrs ? attrs[0].type : NULL;
    return stil_type_kind_of(type) == STIL_TYPE_FUNC && !stil_type_results(type).count ? type
                                                                                       : NULL;
}
