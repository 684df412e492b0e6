/* vectors.c - operations on vectors, with the extensions of gcc and clang.
 *
 * A value is a struct of its lanes, so that it is laid out and passed alike whatever the processor
 * has.  Only a helper looks at it as a vector.  In a helper's body, these stand for:
 *
 *     $a $b $c   the operands as vectors, with unsigned lanes     $A $B   with signed ones
 *     $r         the result, likewise                             $R      its type
 *     $m         the greatest shift                               $N      the number of lanes
 *     $*         the operand, once for each lane                  $I      a shuffle's indices
 */
#include <inttypes.h>

#include "targets/c/writer.h"

#define BINARY(sign) "$r = $a " sign " $b"
#define TEST(sign) "$r = ($R)($A " sign " $B)"
#define UNSIGNED_TEST(sign) "$r = ($R)($a " sign " $b)"
#define CONVERT(operand) "$r = __builtin_convertvector(" operand ", $R)"

/* By family. */
/* NOLINTBEGIN(bugprone-suspicious-missing-comma): recipes are joined from pieces */
static const char *const recipes[NUM_STOCK_OPS] = {
    [STOCK_splat] = "$r = ($R){$*}",
    [STOCK_lane] = "r = $A[i]",
    [STOCK_with_lane] = "$r = $a; $r[i] = b",
    [STOCK_shuffle] = "$r = __builtin_shufflevector($a, $b$I)",
    [STOCK_sign_bits] =
        "r = 0; for (int i = 0; i < $N; i++) r |= (int64_t)((uint64_t)($A[i] < 0) << i)",
    [STOCK_reinterpret] = "$r = ($R)$a",
    [STOCK_load_lanes] = "memcpy(&r, a, sizeof r)",
    [STOCK_store_lanes] = "memcpy(a, &b, sizeof b)",
    [STOCK_add_i32] = BINARY("+"),
    [STOCK_sub_i32] = BINARY("-"),
    [STOCK_mul_i32] = BINARY("*"),
    [STOCK_and_i32] = BINARY("&"),
    [STOCK_or_i32] = BINARY("|"),
    [STOCK_xor_i32] = BINARY("^"),
    [STOCK_not_i32] = "$r = ~$a",
    [STOCK_shl_i32] = "$r = $a << ($b & $m)",
    [STOCK_shr_i32] = "$r = ($R)($A >> ($B & $m))",
    [STOCK_ushr_i32] = "$r = $a >> ($b & $m)",
    [STOCK_eq_i32] = TEST("=="),
    [STOCK_ne_i32] = TEST("!="),
    [STOCK_lt_i32] = TEST("<"),
    [STOCK_le_i32] = TEST("<="),
    [STOCK_gt_i32] = TEST(">"),
    [STOCK_ge_i32] = TEST(">="),
    [STOCK_ult_i32] = UNSIGNED_TEST("<"),
    [STOCK_ule_i32] = UNSIGNED_TEST("<="),
    [STOCK_ugt_i32] = UNSIGNED_TEST(">"),
    [STOCK_uge_i32] = UNSIGNED_TEST(">="),
    [STOCK_add_f32] = BINARY("+"),
    [STOCK_sub_f32] = BINARY("-"),
    [STOCK_mul_f32] = BINARY("*"),
    [STOCK_div_f32] = BINARY("/"),
    [STOCK_eq_f32] = TEST("=="),
    [STOCK_ne_f32] = TEST("!="),
    [STOCK_lt_f32] = TEST("<"),
    [STOCK_le_f32] = TEST("<="),
    [STOCK_gt_f32] = TEST(">"),
    [STOCK_ge_f32] = TEST(">="),
    [STOCK_widen] = CONVERT("$A"),
    [STOCK_uwiden] = CONVERT("$a"),
    [STOCK_narrow] = CONVERT("$a"),
    [STOCK_i32_to_f32] = CONVERT("$A"),
    [STOCK_i32_to_f64] = CONVERT("$A"),
    [STOCK_i64_to_f64] = CONVERT("$A"),
    [STOCK_f32_to_f64] = CONVERT("$a"),
    [STOCK_f64_to_f32] = CONVERT("$a")};
/* NOLINTEND(bugprone-suspicious-missing-comma) */

static bool has_recipe(const vector_target *target, vector_operation op)
{
    (void)target;
    return recipes[op.family];
}

/* gcc keeps a vector in memory if no register holds it, so none is wider than the module asks for.
 */
vector_target c_vector_target(const stil_module *m)
{
    const vector_unit *unit = unit_named_by(m) ? unit_named_by(m) : &sse4_unit;
    return (vector_target){unit->bytes, .has = has_recipe};
}

/* ---- Types ---- */

const char *c_lane_type(stil_type_kind lane)
{
    static const char *const names[] = {
        [STIL_TYPE_BOOL] = "bool",   [STIL_TYPE_I8] = "int8_t",   [STIL_TYPE_I16] = "int16_t",
        [STIL_TYPE_I32] = "int32_t", [STIL_TYPE_I64] = "int64_t", [STIL_TYPE_F32] = "float",
        [STIL_TYPE_F64] = "double"};
    return names[lane];
}

/* The compilers' own type for those lanes. */
static const char *view_of(writer *w, const stil_type *type, bool is_signed)
{
    const stil_type_kind lane = is_mask(type) ? STIL_TYPE_I8 : type->lane;
    const char *sign = is_signed || is_float_lane(lane) ? "" : "u";
    char wish[32];
    snprintf(wish, sizeof wish, "%s%sx%" PRIu32, sign, lane_name(lane) + (*sign != 0),
             type->num_lanes);
    const map_entry *known = map_find(&w->view_names, span_of(wish));
    if (known)
        return known->pointer;
    const char *name = file_name(w, wish),
               *key = named(&w->b, module_copy(w->b.m, wish, strlen(wish)));
    map_entry *entry = map_insert(w->b.heap, &w->view_names, span_of(key));
    if (entry)
        entry->pointer = (void *)name;
    say(&w->typedefs,
        "typedef %s%s %s __attribute__((vector_size(%" PRIu32 "), aligned(1), may_alias));\n", sign,
        c_lane_type(lane), name, type->size);
    return name;
}

/* ---- Helpers ---- */

static void say_view(writer *w, const stil_type *type, char name, bool is_signed)
{
    if (is_vector(type))
        say(&w->helpers, "(*(%s *)&%c)", view_of(w, type, is_signed), name);
    else
        say(&w->helpers, "%c", name);
}

static void say_placeholder(writer *w, const node *a, char which)
{
    const vector_operation op = vector_operation_of(w->f, a);
    const uint32_t index = (which == 'b' || which == 'B') && num_operands(a) > 1;
    switch (which) {
    case 'r':
        say_view(w, op.to, 'r', false);
        break;
    case 'R':
        say_text(&w->helpers, view_of(w, op.to, false));
        break;
    case 'm':
    case 'N':
        say(&w->helpers, "%" PRIu32,
            which == 'm' ? 8 * lane_size(op.from->lane) - 1 : op.from->num_lanes);
        break;
    case '*':
        for (uint32_t i = 0; i < op.to->num_lanes; i++)
            say_text(&w->helpers, i ? ", a" : "a");
        break;
    case 'I':
        for (uint32_t i = 0; i < op.to->num_lanes; i++)
            say(&w->helpers, ", %" PRId64, attrs_of(a)[0].ints.items[i]);
        break;
    default:
        say_view(w, type_of(w->f, operand(w->f, a, index)), (char)('a' + index), which < 'a');
    }
}

void define_vector_helper(writer *w, const node *a, const char *name)
{
    buffer *out = &w->helpers;
    const char *made = a->type ? c_type(w, type_of(w->f, a)) : "void";
    say(out, "static inline %s %s(%s", made, name,
        a->op == STOCK_lane || a->op == STOCK_with_lane ? "int i, " : "");
    for (uint32_t i = 0; i < num_operands(a); i++) {
        say_text(out, i ? ", " : "");
        say_declarator(w, out, type_of(w->f, operand(w->f, a, i)), (char[]){(char)('a' + i), 0});
    }
    say(out, a->type ? ") { %s r; " : ") { ", made);
    for (const char *at = recipes[vector_operation_of(w->f, a).family]; *at; at++) {
        if (*at == '$')
            say_placeholder(w, a, *++at);
        else
            say_span(out, at, 1);
    }
    say_text(out, a->type ? "; return r; }\n" : "; }\n");
}
