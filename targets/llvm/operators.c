/* operators.c - the operators of `base` on scalars, as instructions. */
#include <inttypes.h>
#include <math.h>

#include "il/module/diagnostic.h"
#include "il/module/symbol.h"
#include "il/syntax/read_value.h"
#include "targets/llvm/recipes.h"

#define TRAP_IF(cond, code) "call void @stil.trap_if(i1 " cond ", i32 " code ");"
#define NOT_BY_ZERO "$1 = icmp eq $T $b, 0;" TRAP_IF("$1", "$Z")
#define SHIFT(name) "$1 = and $T $b, $m;$r = " name " $T $a, $1"
#define EXTEND(from) "$1 = trunc $T $a to " from ";$r = sext " from " $1 to $T"
/* Without the freeze, clang 14 at -O0 tests the processor's flag after it has overwritten it. */
#define OVERFLOW(name)                                                  \
    "$1 = call {$T, i1} @llvm." name ".with.overflow.$i($T $a, $T $b);" \
    "$r = extractvalue {$T, i1} $1, 0;$2 = extractvalue {$T, i1} $1, 1;$s = freeze i1 $2"
#define EXTREME(test, zeros)                                                            \
    "$1 = fcmp " test " $T $a, $b;$2 = select i1 $1, $T $a, $T $b;"                     \
    "$3 = bitcast $T $a to $I;$4 = bitcast $T $b to $I;$5 = " zeros " $I $3, $4;"       \
    "$6 = bitcast $I $5 to $T;$7 = fcmp oeq $T $a, $b;$8 = select i1 $7, $T $6, $T $2;" \
    "$9 = fcmp uno $T $a, $b;$0 = fadd $T $a, $b;$r = select i1 $9, $T $0, $T $8"
#define LOAD(type) "$1 = bitcast i8* $a to " type "*;$2 = load " type ", " type "* $1, align 1;"
/* The same pointer, of which LLVM no longer knows what object it belongs to.  It costs no code. */
#define HIDE(pointer) "call i8* asm \"\", \"=r,0\"(i8* " pointer ") nounwind readnone willreturn"

/* One recipe for both widths of an operator. */
#define INTS(stem, recipe) [STOCK_##stem##_i32] = (recipe), [STOCK_##stem##_i64] = (recipe)
#define FLOATS(stem, recipe) [STOCK_##stem##_f32] = (recipe), [STOCK_##stem##_f64] = (recipe)

/* say_operation deals with the operators that have none. */
/* NOLINTBEGIN(bugprone-suspicious-missing-comma): recipes are joined from pieces */
static const char *const recipes[NUM_STOCK_OPS] = {
    [STOCK_not_bool] = "$r = xor i1 $a, true",
    [STOCK_select] = "$r = select i1 $a, $V $b, $V $c",
    [STOCK_check_bounds] = "$1 = icmp ugt i64 $a, $b;" TRAP_IF("$1", "$A"),
    INTS(add, BINARY("add")),
    INTS(sub, BINARY("sub")),
    INTS(mul, BINARY("mul")),
    INTS(neg, "$r = sub $T 0, $a"),
    INTS(div, NOT_BY_ZERO
         "$2 = icmp eq $T $a, $n;$3 = icmp eq $T $b, -1;$4 = and i1 $2, $3;" TRAP_IF("$4", "$O")
             BINARY("sdiv")),
    INTS(rem,
         NOT_BY_ZERO "$2 = icmp eq $T $b, -1;$3 = select i1 $2, $T 1, $T $b;$r = srem $T $a, $3"),
    INTS(udiv, NOT_BY_ZERO BINARY("udiv")),
    INTS(urem, NOT_BY_ZERO BINARY("urem")),
    INTS(min, OF_TWO("smin")),
    INTS(max, OF_TWO("smax")),
    INTS(and, BINARY("and")),
    [STOCK_and_bool] = BINARY("and"),
    INTS(or, BINARY("or")),
    [STOCK_or_bool] = BINARY("or"),
    INTS(xor, BINARY("xor")),
    INTS(not, "$r = xor $T $a, -1"),
    INTS(shl, SHIFT("shl")),
    INTS(shr, SHIFT("ashr")),
    INTS(ushr, SHIFT("lshr")),
    INTS(rotl, INTRINSIC("fshl", "$T $a, $T $a, $T $b")),
    INTS(rotr, INTRINSIC("fshr", "$T $a, $T $a, $T $b")),
    INTS(clz, INTRINSIC("ctlz", "$T $a, i1 false")),
    INTS(ctz, INTRINSIC("cttz", "$T $a, i1 false")),
    INTS(popcnt, UNARY("ctpop")),
    INTS(extend8, EXTEND("i8")),
    INTS(extend16, EXTEND("i16")),
    [STOCK_extend32_i64] = EXTEND("i32"),
    INTS(eq, BINARY("icmp eq")),
    [STOCK_eq_bool] = BINARY("icmp eq"),
    [STOCK_eq_ptr] = BINARY("icmp eq"),
    INTS(ne, BINARY("icmp ne")),
    [STOCK_ne_bool] = BINARY("icmp ne"),
    [STOCK_ne_ptr] = BINARY("icmp ne"),
    [STOCK_lt_ptr] = BINARY("icmp ult"),
    [STOCK_le_ptr] = BINARY("icmp ule"),
    INTS(lt, BINARY("icmp slt")),
    INTS(le, BINARY("icmp sle")),
    INTS(gt, BINARY("icmp sgt")),
    INTS(ge, BINARY("icmp sge")),
    INTS(ult, BINARY("icmp ult")),
    INTS(ule, BINARY("icmp ule")),
    INTS(ugt, BINARY("icmp ugt")),
    INTS(uge, BINARY("icmp uge")),
    INTS(add_overflow, OVERFLOW("sadd")),
    INTS(sub_overflow, OVERFLOW("ssub")),
    INTS(mul_overflow, OVERFLOW("smul")),
    INTS(uadd_overflow, OVERFLOW("uadd")),
    INTS(usub_overflow, OVERFLOW("usub")),
    INTS(umul_overflow, OVERFLOW("umul")),
    INTS(add_sat, OF_TWO("sadd.sat")),
    INTS(sub_sat, OF_TWO("ssub.sat")),
    INTS(bool_to, CONVERT("zext")),
    [STOCK_i32_to_i64] = CONVERT("sext"),
    [STOCK_u32_to_i64] = CONVERT("zext"),
    [STOCK_i64_to_i32] = CONVERT("trunc"),
    FLOATS(i32_to, CONVERT("sitofp")),
    FLOATS(i64_to, CONVERT("sitofp")),
    FLOATS(u32_to, CONVERT("uitofp")),
    FLOATS(u64_to, CONVERT("uitofp")),
    FLOATS(bits_to, CONVERT("bitcast")),
    [STOCK_sub_ptr] = "$1 = ptrtoint i8* $a to i64;$2 = ptrtoint i8* $b to i64;$r = sub i64 $1, $2",
    [STOCK_ptr_to_i64] = "$1 = " HIDE("$a") ";$r = ptrtoint i8* $1 to i64",
    [STOCK_i64_to_ptr] = "$1 = inttoptr i64 $a to i8*;$r = " HIDE("$1"),
    [STOCK_ptr_to_func] = CONVERT("bitcast"),
    [STOCK_func_to_ptr] = CONVERT("bitcast"),
    [STOCK_load_bool] = "$1 = load i8, i8* $a;$r = icmp ne i8 $1, 0",
    INTS(load, LOAD_WHOLE),
    FLOATS(load, LOAD_WHOLE),
    [STOCK_load_ptr] = LOAD_WHOLE,
    INTS(load8, LOAD("i8") "$r = sext i8 $2 to $R"),
    INTS(uload8, LOAD("i8") "$r = zext i8 $2 to $R"),
    INTS(load16, LOAD("i16") "$r = sext i16 $2 to $R"),
    INTS(uload16, LOAD("i16") "$r = zext i16 $2 to $R"),
    [STOCK_load32_i64] = LOAD("i32") "$r = sext i32 $2 to $R",
    [STOCK_uload32_i64] = LOAD("i32") "$r = zext i32 $2 to $R",
    [STOCK_store_bool] = "$1 = zext i1 $b to i8;store i8 $1, i8* $a",
    INTS(store, STORE("$V", "$b")),
    FLOATS(store, STORE("$V", "$b")),
    [STOCK_store_ptr] = STORE("$V", "$b"),
    INTS(store8, "$2 = trunc $V $b to i8;" STORE("i8", "$2")),
    INTS(store16, "$2 = trunc $V $b to i16;" STORE("i16", "$2")),
    [STOCK_store32_i64] = "$2 = trunc $V $b to i32;" STORE("i32", "$2"),
    [STOCK_copy_memory] = "call void @llvm.memmove.p0i8.p0i8.i64(i8* $a, i8* $b, i64 $c, i1 false)",
    [STOCK_fill_memory] =
        "$1 = trunc i32 $b to i8;call void @llvm.memset.p0i8.i64(i8* $a, i8 $1, i64 $c, i1 false)",
    FLOATS(add, BINARY("fadd")),
    FLOATS(sub, BINARY("fsub")),
    FLOATS(mul, BINARY("fmul")),
    FLOATS(div, BINARY("fdiv")),
    FLOATS(neg, "$r = fneg $T $a"),
    FLOATS(abs, UNARY("fabs")),
    FLOATS(sqrt, UNARY("sqrt")),
    FLOATS(copysign, OF_TWO("copysign")),
    FLOATS(fma, INTRINSIC("fma", "$T $a, $T $b, $T $c")),
    FLOATS(min, EXTREME("olt", "or")),
    FLOATS(max, EXTREME("ogt", "and")),
    FLOATS(ceil, UNARY("ceil")),
    FLOATS(floor, UNARY("floor")),
    FLOATS(trunc, UNARY("trunc")),
    FLOATS(nearest, UNARY("nearbyint")),
    FLOATS(eq, BINARY("fcmp oeq")),
    FLOATS(ne, BINARY("fcmp une")),
    FLOATS(lt, BINARY("fcmp olt")),
    FLOATS(le, BINARY("fcmp ole")),
    FLOATS(gt, BINARY("fcmp ogt")),
    FLOATS(ge, BINARY("fcmp oge")),
    [STOCK_f32_to_bits] = CONVERT("bitcast"),
    [STOCK_f64_to_bits] = CONVERT("bitcast"),
    [STOCK_f32_to_f64] = CONVERT("fpext"),
    [STOCK_f64_to_f32] = CONVERT("fptrunc"),
};
/* NOLINTEND(bugprone-suspicious-missing-comma) */

/* ---- What takes more than a recipe ---- */

static bool truncates_to_unsigned(stock_id id)
{
    return id == STOCK_f32_to_u32 || id == STOCK_f32_to_u32_sat || id == STOCK_f32_to_u64 ||
           id == STOCK_f32_to_u64_sat || id == STOCK_f64_to_u32 || id == STOCK_f64_to_u32_sat ||
           id == STOCK_f64_to_u64 || id == STOCK_f64_to_u64_sat;
}

/* A conversion from a float to an integer, which saturates unless it traps. */
static void truncate_float(llvm_writer *w, const node *a, stock_id id)
{
    char sign = truncates_to_unsigned(id) ? 'u' : 's', recipe[400];
    const stil_type *from = type_of(w->f, operand(w->f, a, 0));
    stil_value high = {.f64 = ldexp(1, (int)type_of(w->f, a)->size * 8 - (sign == 's'))};
    /* Numbers between the least integer and the one below it fit too, where there are any. */
    bool has_between = sign == 'u' || (from == STIL_F64 && a->type == STIL_TYPE_I32);
    stil_value low = {.f64 = (sign == 'u' ? 0 : -high.f64) - has_between};
    if (!(stil_op_traits(op_of(w->f, a)) & STIL_MAY_TRAP))
        snprintf(recipe, sizeof recipe, "$r = call $R @llvm.fpto%ci.sat.$j.$i($T $a)", sign);
    else
        snprintf(recipe, sizeof recipe,
                 "$1 = fcmp uno $T $a, $a;" TRAP_IF(
                     "$1", "$C") "$2 = fcmp %s $T $a, 0x%016" PRIX64 ";"
                                 "$3 = fcmp oge $T $a, 0x%016" PRIX64
                                 ";$4 = or i1 $2, $3;" TRAP_IF("$4", "$O") CONVERT("fpto%ci"),
                 has_between ? "ole" : "olt", low.address, high.address, sign);
    follow_recipe(w, a, recipe);
}

static void call_libm(llvm_writer *w, const node *a, const char *meaning)
{
    const char *real = llvm_type(w, type_of(w->f, a));
    char type[64];
    snprintf(type, sizeof type, num_operands(a) == 1 ? "%s (%s)" : "%s (%s, %s)", real, real, real);
    say(&w->line, "%%%s = call %s ", local_name(w, a), real);
    say_c_function(w, &w->line, (span){meaning, strcspn(meaning, "(")}, type);
    follow_recipe(w, a, num_operands(a) == 1 ? "($T $a)" : "($T $a, $T $b)");
}

static void add_stack_slot(llvm_writer *w, const node *a)
{
    const char *name = local_name(w, a);
    int64_t size = attrs_of(a)[0].integer;
    declare_once(w, span_of("llvm.memset.p0i8.i64"), "void (i8*, i8, i64, i1)");
    say(&w->allocas, "  %%%s = alloca i8, i64 %" PRId64 ", align %" PRId64 "\n", name,
        size ? size : 1, attrs_of(a)[1].integer);
    say(&w->allocas,
        "  call void @llvm.memset.p0i8.i64(i8* %%%s, i8 0, i64 %" PRId64 ", i1 false)\n", name,
        size);
}

/* LLVM takes all that is reached from null to be no object.  So if a pointer that may be null goes
 * far, it starts from a null that LLVM cannot see through.  The choice moves out of loops. */
static void add_to_pointer(llvm_writer *w, const node *a)
{
    const stil_func *f = w->f;
    const node *root = root_of_fields(f, operand(f, a, 0));
    if (!may_lead_from_null(f, a)) {
        follow_recipe(w, a, "$r = getelementptr i8, i8* $a, i64 $b");
        return;
    }
    if (!w->hides_null)
        say_text(&w->allocas, "  %hidden.null = " HIDE("null") "\n");
    w->hides_null = true;
    temporary is_null = instruction(w, "icmp eq %s, null", typed_text(w, root));
    temporary hidden = {"%hidden.null"};
    if (root != operand(f, a, 0)) {
        temporary gap = instruction(w, "ptrtoint %s to i64", typed_text(w, operand(f, a, 0)));
        hidden = instruction(w, "getelementptr i8, i8* %s, i64 %s", hidden.name, gap.name);
    }
    temporary start = instruction(w, "select i1 %s, i8* %s, %s", is_null.name, hidden.name,
                                  typed_text(w, operand(f, a, 0)));
    say(&w->line, "%%%s = getelementptr i8, i8* %s, ", local_name(w, a), start.name);
    follow_recipe(w, a, "i64 $b");
}

/* One of the two operators of whole_access.c.  Its slot is aligned for any type. */
static void move_whole(llvm_writer *w, const node *a)
{
    const node *value = operand(w->f, a, 1);
    const char *type = llvm_type(w, type_of(w->f, value));
    const temporary place =
        instruction(w, "bitcast %s to %s*", typed_text(w, operand(w->f, a, 0)), type);
    if (op_of(w->f, a) == &load_whole_op)
        load(w, a, place.name);
    else
        store(w, value, place.name);
}

void say_operation(llvm_writer *w, const node *a)
{
    const stock_id id = stock_id_of(il_of(w->f), a->op);
    if (id == NOT_STOCK) {
        move_whole(w, a);
    } else if (is_vector_operation(a)) {
        say_vector_operation(w, a);
    } else if (id == STOCK_stack_slot) {
        add_stack_slot(w, a);
    } else if (id == STOCK_add_ptr) {
        add_to_pointer(w, a);
    } else if (id == STOCK_address_of) {
        say(&w->line, "%%%s = ", local_name(w, a));
        say_address(w, &w->line, attrs_of(a)[0].symbol);
        end_instruction(w);
    } else if (recipes[id]) {
        follow_recipe(w, a, recipes[id]);
    } else if (a->type == STIL_TYPE_I32 || a->type == STIL_TYPE_I64) {
        truncate_float(w, a, id);
    } else {
        call_libm(w, a, stil_find_clause(op_of(w->f, a)->clauses, STIL_CLAUSE_C)->text);
    }
}
