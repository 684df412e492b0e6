/* vectors.c - operations on vectors as instructions.  Their recipes also have:
 *
 *     #L #N   the type of a lane, and the number of lanes     #M   as many of i1
 *     #x #y   the cast from a scalar to a lane, and back      #z   that from #N bits to 64
 *     #k      the attribute: a lane, or a shuffle's indices   #m   the greatest shift, in each lane
 *     #v      the type of the vector, as the names of intrinsics have it
 */
#include <inttypes.h>

#include "targets/llvm/recipes.h"

#define TEST(name) "$1 = " name " $T $a, $b;$r = sext #M $1 to $R"
#define SPLAT(result, scalar)                                                       \
    "$8 = #x $V " scalar " to #L;$9 = insertelement $R undef, #L $8, i32 0;" result \
    " = shufflevector $R $9, $R undef, <#N x i32> zeroinitializer"
#define SHIFT(name, count) "$1 = and $T " count ", #m;$r = " name " $T $a, $1"
#define SHIFT_BY_SCALAR(name) SPLAT("$2", "$b") ";" SHIFT(name, "$2")
#define NEGATIVE(vector) "$2 = icmp slt $V " vector ", zeroinitializer;"

/* By family. */
/* NOLINTBEGIN(bugprone-suspicious-missing-comma): recipes are joined from pieces */
static const char *const recipes[NUM_STOCK_OPS] = {
    [STOCK_splat] = SPLAT("$r", "$a"),
    [STOCK_lane] = "$1 = extractelement $T $a, i32 #k;$r = #y #L $1 to $R",
    [STOCK_with_lane] = "$1 = #x $V $b to #L;$r = insertelement $T $a, #L $1, i32 #k",
    [STOCK_shuffle] = "$r = shufflevector $T $a, $T $b, #k",
    [STOCK_sign_bits] = NEGATIVE("$a") "$1 = bitcast #M $2 to i#N;$r = #z i#N $1 to i64",
    [STOCK_reinterpret] = CONVERT("bitcast"),
    [STOCK_load_lanes] = LOAD_WHOLE,
    [STOCK_store_lanes] = STORE("$V", "$b"),
    [STOCK_load_masked] = NEGATIVE(
        "$b") "$1 = bitcast i8* $a to $R*;"
              "$r = call $R @llvm.masked.load.#v.p0#v($R* $1, i32 1, #M $2, $R zeroinitializer)",
    [STOCK_store_masked] = NEGATIVE(
        "$c") "$1 = bitcast i8* $a to <#N x #L>*;"
              "call void @llvm.masked.store.#v.p0#v(<#N x #L> $b, <#N x #L>* $1, i32 1, #M $2)",
    [STOCK_add_i32] = BINARY("add"),
    [STOCK_sub_i32] = BINARY("sub"),
    [STOCK_mul_i32] = BINARY("mul"),
    [STOCK_and_i32] = BINARY("and"),
    [STOCK_or_i32] = BINARY("or"),
    [STOCK_xor_i32] = BINARY("xor"),
    [STOCK_shl_i32] = SHIFT("shl", "$b"),
    [STOCK_shr_i32] = SHIFT("ashr", "$b"),
    [STOCK_ushr_i32] = SHIFT("lshr", "$b"),
    [STOCK_min_i32] = OF_TWO("smin"),
    [STOCK_max_i32] = OF_TWO("smax"),
    [STOCK_umin_lanes] = OF_TWO("umin"),
    [STOCK_umax_lanes] = OF_TWO("umax"),
    [STOCK_add_sat_lanes] = OF_TWO("sadd.sat"),
    [STOCK_uadd_sat_lanes] = OF_TWO("uadd.sat"),
    [STOCK_sub_sat_lanes] = OF_TWO("ssub.sat"),
    [STOCK_usub_sat_lanes] = OF_TWO("usub.sat"),
    [STOCK_abs_lanes] = INTRINSIC("abs", "$T $a, i1 false"),
    [STOCK_popcnt_lanes] = UNARY("ctpop"),
    [STOCK_clz_i32] = INTRINSIC("ctlz", "$T $a, i1 false"),
    [STOCK_ctz_i32] = INTRINSIC("cttz", "$T $a, i1 false"),
    [STOCK_eq_i32] = TEST("icmp eq"),
    [STOCK_gt_i32] = TEST("icmp sgt"),
    [STOCK_add_f32] = BINARY("fadd"),
    [STOCK_sub_f32] = BINARY("fsub"),
    [STOCK_mul_f32] = BINARY("fmul"),
    [STOCK_div_f32] = BINARY("fdiv"),
    [STOCK_neg_f32] = "$r = fneg $T $a",
    [STOCK_abs_f32] = UNARY("fabs"),
    [STOCK_sqrt_f32] = UNARY("sqrt"),
    [STOCK_fma_f32] = INTRINSIC("fma", "$T $a, $T $b, $T $c"),
    [STOCK_ceil_f32] = UNARY("ceil"),
    [STOCK_floor_f32] = UNARY("floor"),
    [STOCK_trunc_f32] = UNARY("trunc"),
    [STOCK_nearest_f32] = UNARY("nearbyint"),
    [STOCK_eq_f32] = TEST("fcmp oeq"),
    [STOCK_ne_f32] = TEST("fcmp une"),
    [STOCK_lt_f32] = TEST("fcmp olt"),
    [STOCK_le_f32] = TEST("fcmp ole"),
    [STOCK_gt_f32] = TEST("fcmp ogt"),
    [STOCK_ge_f32] = TEST("fcmp oge"),
    [STOCK_widen] = CONVERT("sext"),
    [STOCK_uwiden] = CONVERT("zext"),
    [STOCK_narrow] = CONVERT("trunc"),
    [STOCK_i32_to_f32] = CONVERT("sitofp"),
    [STOCK_i32_to_f64] = CONVERT("sitofp"),
    [STOCK_i64_to_f64] = CONVERT("sitofp"),
    [STOCK_f32_to_f64] = CONVERT("fpext"),
    [STOCK_f64_to_f32] = CONVERT("fptrunc"),
    [STOCK_f32_to_i32_sat] = "$r = call $R @llvm.fptosi.sat.$j.$i($T $a)",
    [STOCK_f64_to_i32_sat] = "$r = call $R @llvm.fptosi.sat.$j.$i($T $a)"};

/* NOLINTEND(bugprone-suspicious-missing-comma) */

/* LLVM 14 cannot compile some of them for one lane. */
static bool has_recipe(const vector_target *target, vector_operation op)
{
    (void)target;
    return recipes[op.family] && op.from->num_lanes > 1;
}

/* LLVM splits what its processor cannot hold. */
vector_target llvm_vector_target(const stil_module *m)
{
    return (vector_target){64, unit_named_by(m) && unit_named_by(m)->has_fma, .has = has_recipe};
}

static void say_attribute(buffer *out, const node *a)
{
    const stil_attr *attr = attrs_of(a);
    if (a->op != STOCK_shuffle) {
        say(out, "%" PRId64, attr->integer);
        return;
    }
    say(out, "<%zu x i32> ", attr->ints.count);
    for (size_t i = 0; i < attr->ints.count; i++)
        say(out, "%si32 %" PRId64, i ? ", " : "<", attr->ints.items[i]);
    say_text(out, ">");
}

static void say_placeholder(buffer *out, const node *a, const stil_type *type, char which)
{
    const char *lane = llvm_lane_type(type->lane);
    if (which == 'L')
        say_text(out, lane);
    else if (which == 'N' || which == 'M')
        say(out, which == 'N' ? "%" PRIu32 : "<%" PRIu32 " x i1>", type->num_lanes);
    else if (which == 'x' || which == 'y')
        say_text(out, !is_narrow_lane(type->lane) ? "bitcast" : which == 'x' ? "trunc" : "sext");
    else if (which == 'z')
        say_text(out, type->num_lanes < 64 ? "zext" : "bitcast");
    else if (which == 'v')
        say_intrinsic_type(out, type);
    else if (which == 'k')
        say_attribute(out, a);
    for (uint32_t i = 0; which == 'm' && i < type->num_lanes; i++)
        say(out, "%s%s %" PRIu32 "%s", i ? ", " : "<", lane, 8 * lane_size(type->lane) - 1,
            i + 1 < type->num_lanes ? "" : ">");
}

void say_vector_operation(llvm_writer *w, const node *a)
{
    const vector_operation op = vector_operation_of(w->f, a);
    const stil_type *type = op.family == STOCK_load_masked ? op.to : op.from;
    buffer recipe = {w->b.heap, {0}};
    const char *at = !op.has_scalar_count         ? recipes[op.family]
                     : op.family == STOCK_shl_i32 ? SHIFT_BY_SCALAR("shl")
                     : op.family == STOCK_shr_i32 ? SHIFT_BY_SCALAR("ashr")
                                                  : SHIFT_BY_SCALAR("lshr");
    for (; *at; at++) {
        if (*at == '#')
            say_placeholder(&recipe, a, type, *++at);
        else
            say_span(&recipe, at, 1);
    }
    follow_recipe(w, a, text_of(&recipe));
    vec_free(recipe.heap, &recipe.text);
}
