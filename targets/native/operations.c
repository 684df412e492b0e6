/* operations.c - the words for variants, in listings. */
#include "targets/native/operations.h"

const char *describe_common_variant(unsigned op, unsigned variant)
{
    static const char *const shifts[] = {"rol", "ror", "", "", "shl", "shr", "", "sar"};
    static const char *const extensions[] = {"", "sx32", "sx64"};
    static const char *const roundings[] = {"nearest", "down", "up", "inwards"};
    if (op == M_SHIFT || op == M_SHIFT_BY)
        return shifts[variant];
    if (op >= M_MUL_HIGH && op <= M_REM)
        return variant ? "signed" : "unsigned";
    if (op == M_TO_FLOAT || op == M_TRUNCATE)
        return variant == 4 ? "i32" : "i64";
    return op == M_LOAD ? extensions[variant] : op == M_ROUND ? roundings[variant] : "";
}
