/* format.h - the numbers of WebAssembly's binary format, which its reader and writer share. */
#ifndef OPS_WASM_FORMAT_H
#define OPS_WASM_FORMAT_H

#include "ops/wasm/wasm.h"

#define WASM_HEADER "\0asm\1\0\0\0"

/* A name may hold a zero byte, and a string may not.  These two stand for it, and are no UTF-8. */
#define ESCAPED_ZERO "\xc0\x80"

/* The limits of engines, most of which WebAssembly's JavaScript API lays down.  Its newest edition
 * allows ten times the imports and exports, but Node 20 does not. */
enum { MOST_TYPES = 1000000, MOST_FUNCS = 1000000, MOST_GLOBALS = 1000000, MOST_TABLES = 100000 };
enum { MOST_IMPORTS = 100000, MOST_EXPORTS = 100000, MOST_SEGMENTS = 100000 };
enum { MOST_ELEMENTS = 10000000, LARGEST_BODY = 7654321, LARGEST_MODULE = 1 << 30 };
enum { MOST_LOCALS = 50000, MOST_PARAMS = 1000, MOST_TABLE_LABELS = 65520 };
enum { WASM_PAGE = 65536, MOST_PAGES = 65536 };

enum {
    SECTION_CUSTOM,
    SECTION_TYPE,
    SECTION_IMPORT,
    SECTION_FUNCTION,
    SECTION_TABLE,
    SECTION_MEMORY,
    SECTION_GLOBAL,
    SECTION_EXPORT,
    SECTION_START,
    SECTION_ELEMENT,
    SECTION_CODE,
    SECTION_DATA,
    SECTION_DATA_COUNT,
    SECTION_TAG,
    NUM_SECTIONS
};
extern const uint8_t section_order[NUM_SECTIONS];

enum { NAMES_OF_FUNCTIONS = 1, NAMES_OF_GLOBALS = 7 }; /* parts of the custom section "name" */

/* The flags of a segment. */
enum { SEGMENT_INACTIVE = 1, SEGMENT_EXPLICIT = 2, SEGMENT_EXPRESSIONS = 4 };

/* What indexes count.  The first five are also the kinds of import and export. */
typedef enum {
    SPACE_FUNC,
    SPACE_TABLE,
    SPACE_MEMORY,
    SPACE_GLOBAL,
    SPACE_TAG,
    SPACE_ELEMENTS,
    SPACE_SEGMENT,
    NUM_SPACES
} index_space;
extern const char *const space_names[NUM_SPACES];

enum {
    FORM_EMPTY = 0x40,
    FORM_FUNC = 0x60,
    FORM_EXNREF = 0x69,
    FORM_EXTERNREF = 0x6f,
    FORM_FUNCREF = 0x70,
    FORM_NO_EXCEPTION = 0x74,
    FORM_V128 = 0x7b,
    FORM_F64,
    FORM_F32,
    FORM_I64,
    FORM_I32
};

/* Instructions.  Those that follow CODE_PREFIX are numbered here from PREFIXED on, and those that
 * follow CODE_VECTOR_PREFIX from VECTOR_CODES. */
enum {
    CODE_UNREACHABLE,
    CODE_NOP,
    CODE_BLOCK,
    CODE_LOOP,
    CODE_IF,
    CODE_ELSE,
    CODE_THROW = 0x08,
    CODE_THROW_REF = 0x0a,
    CODE_END,
    CODE_BR,
    CODE_BR_IF,
    CODE_BR_TABLE,
    CODE_RETURN,
    CODE_CALL,
    CODE_CALL_INDIRECT,
    CODE_RETURN_CALL,
    CODE_RETURN_CALL_INDIRECT,
    CODE_DROP = 0x1a,
    CODE_SELECT,
    CODE_SELECT_TYPED,
    CODE_TRY_TABLE = 0x1f,
    CODE_LOCAL_GET,
    CODE_LOCAL_SET,
    CODE_LOCAL_TEE,
    CODE_GLOBAL_GET,
    CODE_GLOBAL_SET,
    CODE_I32_CONST = 0x41,
    CODE_I64_CONST,
    CODE_F32_CONST,
    CODE_F64_CONST,
    CODE_I32_EQZ,
    CODE_I64_EQZ = 0x50,
    CODE_REF_NULL = 0xd0,
    CODE_REF_IS_NULL,
    CODE_REF_FUNC,
    CODE_PREFIX = 0xfc,
    CODE_VECTOR_PREFIX,
    PREFIXED = 0x100,
    NUM_CODES = PREFIXED + 18,
    VECTOR_CODES = 0x200
};

/* The flags of a clause of try_table. */
enum { CATCH_GIVES_EXCEPTION = 1, CATCH_ALL = 2 };

/* An instruction that is one operator. */
typedef struct {
    bool exists, is_access;
    uint8_t log_size;  /* of an access */
    uint8_t spaces[2]; /* of any other: what each attribute is */
    uint16_t op;
} operator_code;

extern const operator_code operator_codes[NUM_CODES];

bool is_item(const stil_node *handle, const char *kind);

static inline bool is_reference(const stil_type *type)
{
    stil_type_kind kind = stil_type_kind_of(type);
    return kind == wasm_TYPE_funcref || kind == wasm_TYPE_externref || kind == wasm_TYPE_exnref;
}

/* The type of a tag, or NULL for any other symbol and for a tag whose type is no good. */
const stil_type *tag_signature(const stil_node *handle);

static inline bool never_completes(int opcode)
{
    return opcode >= wasm_OP_tail_call && opcode <= wasm_OP_throw_ref;
}

/* What a table or an element segment holds; NULL for any other symbol. */
static inline const stil_type *element_type(const stil_node *handle)
{
    return is_item(handle, "table")      ? stil_item_attrs(handle)[TABLE_ELEMENT].type
           : is_item(handle, "elements") ? stil_item_attrs(handle)[ELEMENTS_TYPE].type
                                         : NULL;
}

#endif
