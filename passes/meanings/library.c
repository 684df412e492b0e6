/* library.c - the types, constants and functions of the standard headers that meanings may use. */
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <sys/types.h>

#include "passes/meanings/reader.h"

/* ---- Types and constants ---- */

/* The macros about a type begin with its stem, as INT8_MAX and INT8_C do. */
#define INTEGER(type, stem)                      \
    {                                            \
#type, #stem, sizeof(type), (type)-1 < 1 \
    }
#define WIDTH(n)                                                                            \
    INTEGER(int##n##_t, INT##n), INTEGER(uint##n##_t, UINT##n),                             \
        INTEGER(int_least##n##_t, INT_LEAST##n), INTEGER(uint_least##n##_t, UINT_LEAST##n), \
        INTEGER(int_fast##n##_t, INT_FAST##n), INTEGER(uint_fast##n##_t, UINT_FAST##n)

static const struct {
    char name[19], stem[13];
    uint8_t size;
    bool is_signed;
} integers[] = {WIDTH(8),
                WIDTH(16),
                WIDTH(32),
                WIDTH(64),
                INTEGER(intptr_t, INTPTR),
                INTEGER(uintptr_t, UINTPTR),
                INTEGER(intmax_t, INTMAX),
                INTEGER(uintmax_t, UINTMAX),
                INTEGER(size_t, SIZE),
                INTEGER(ssize_t, SSIZE),
                INTEGER(ptrdiff_t, PTRDIFF),
                INTEGER(char, CHAR),
                INTEGER(signed char, SCHAR),
                INTEGER(unsigned char, UCHAR),
                INTEGER(short, SHRT),
                INTEGER(unsigned short, USHRT),
                INTEGER(int, INT),
                INTEGER(unsigned, UINT),
                INTEGER(long, LONG),
                INTEGER(unsigned long, ULONG),
                INTEGER(long long, LLONG),
                INTEGER(unsigned long long, ULLONG)};

#define REAL(name)                \
    {                             \
#name, sizeof(name), name \
    }
#define WHOLE(name)    \
    {                  \
#name, 0, name \
    }

static const struct {
    char name[15];
    uint8_t size_of_real;
    double value;
} constants[] = {WHOLE(true),         WHOLE(false),        WHOLE(CHAR_BIT),     WHOLE(FP_NAN),
                 WHOLE(FP_INFINITE),  WHOLE(FP_ZERO),      WHOLE(FP_SUBNORMAL), WHOLE(FP_NORMAL),
                 WHOLE(FLT_MANT_DIG), WHOLE(DBL_MANT_DIG), WHOLE(FLT_MAX_EXP),  WHOLE(DBL_MAX_EXP),
                 WHOLE(FLT_MIN_EXP),  WHOLE(DBL_MIN_EXP),  REAL(FLT_MAX),       REAL(DBL_MAX),
                 REAL(FLT_MIN),       REAL(DBL_MIN),       REAL(FLT_TRUE_MIN),  REAL(DBL_TRUE_MIN),
                 REAL(FLT_EPSILON),   REAL(DBL_EPSILON),   REAL(INFINITY),      REAL(NAN),
                 REAL(HUGE_VAL),      REAL(HUGE_VALF),     REAL(M_E),           REAL(M_LOG2E),
                 REAL(M_LOG10E),      REAL(M_LN2),         REAL(M_LN10),        REAL(M_PI),
                 REAL(M_PI_2),        REAL(M_PI_4),        REAL(M_1_PI),        REAL(M_2_PI),
                 REAL(M_2_SQRTPI),    REAL(M_SQRT2),       REAL(M_SQRT1_2)};

static bool ends_in(span name, const char *ending)
{
    const size_t length = strlen(ending);
    return name.length > length && memcmp(name.at + name.length - length, ending, length) == 0;
}

const c_type *library_type(span name)
{
    for (size_t i = 0; ends_in(name, "_t") && i < COUNT_OF(integers); i++)
        if (span_is(name, integers[i].name))
            return c_integer(integers[i].size, integers[i].is_signed);
    return span_is(name, "bool") || span_is(name, "_Bool") ? &c_bool : NULL;
}

static const c_type *type_with_macro(span name, const char *ending)
{
    for (size_t i = 0; ends_in(name, ending) && i < COUNT_OF(integers); i++)
        if (span_is((span){name.at, name.length - strlen(ending)}, integers[i].stem))
            return c_integer(integers[i].size, integers[i].is_signed);
    return NULL;
}

const c_type *library_constant_type(span name)
{
    const c_type *type = type_with_macro(name, "_C");
    return type ? promoted(type) : NULL;
}

c_expr *library_constant(c_reader *r, span name)
{
    const c_type *type;
    if ((type = type_with_macro(name, "_MAX")))
        return whole_constant(r, promoted(type),
                              UINT64_MAX >> (64 - 8 * type->size + type->is_signed));
    if ((type = type_with_macro(name, "_MIN")))
        return whole_constant(r, promoted(type),
                              type->is_signed ? UINT64_MAX << (8 * type->size - 1) : 0);
    for (size_t i = 0; i < COUNT_OF(constants); i++) {
        const unsigned size = constants[i].size_of_real;
        if (span_is(name, constants[i].name))
            return size ? real_constant(r, size == 4 ? &c_float : &c_double, constants[i].value)
                        : whole_constant(r, C_INT, (uint64_t)(int64_t)constants[i].value);
    }
    return span_is(name, "NULL") ? whole_constant(r, &c_address, 0) : NULL;
}

/* ---- Functions ---- */

typedef enum {
    ONE_FORM,
    FLOAT_TOO, /* the word `real` means double, or float if the name has an `f` added */
    ANY_REAL   /* it means the type of the first argument */
} function_forms;

/* After its type, an entry has a body, or nothing if it is to be called in libm. */
static const struct {
    const char *names;
    function_forms forms;
    const char *text;
    const char *stock; /* in place of a body: an operator's stem, or "" for the function's name */
} functions[] = {
    {"sqrt floor ceil trunc sin cos tan asin acos atan sinh cosh tanh exp exp2 expm1 log log2 "
     "log10 log1p cbrt",
     FLOAT_TOO, "real (real)", ""},
    {"pow atan2 hypot fmod copysign", FLOAT_TOO, "real (real, real)", ""},
    {"fma", FLOAT_TOO, "real (real, real, real)", ""},
    {"fabs", FLOAT_TOO, "real (real)", "abs"},
    {"rint nearbyint", FLOAT_TOO, "real (real)", "nearest"},
    {"round", FLOAT_TOO,
     "real (real x) { real t = trunc(x); return fabs(x - t) >= 0.5 ? t + copysign(1, x) : t; }",
     NULL},
    {"lround llround", FLOAT_TOO, "long (real x) { return round(x); }", NULL},
    {"lrint llrint", FLOAT_TOO, "long (real x) { return rint(x); }", NULL},
    {"fmin", FLOAT_TOO, "real (real a, real b) { return a < b || b != b ? a : b; }", NULL},
    {"fmax", FLOAT_TOO, "real (real a, real b) { return a > b || b != b ? a : b; }", NULL},
    {"fdim", FLOAT_TOO, "real (real a, real b) { return a <= b ? 0 : a - b; }", NULL},
    {"asinh acosh atanh erf erfc tgamma lgamma logb", FLOAT_TOO, "real (real)", NULL},
    {"remainder nextafter", FLOAT_TOO, "real (real, real)", NULL},
    {"ldexp scalbn", FLOAT_TOO, "real (real, int)", NULL},
    {"ilogb", FLOAT_TOO, "int (real)", NULL},
    {"frexp", FLOAT_TOO,
     "real (real x, int *e) { *e = x != 0 && isfinite(x) ? ilogb(x) + 1 : 0; return ldexp(x, -*e); "
     "}",
     NULL},
    {"modf", FLOAT_TOO,
     "real (real x, real *t) { *t = trunc(x); return copysign(isinf(x) ? 0 : x - *t, x); }", NULL},
    {"isnan", ANY_REAL, "int (real x) { return x != x; }", NULL},
    {"isinf", ANY_REAL, "int (real x) { return (x == INFINITY) - (x == -INFINITY); }", NULL},
    {"isfinite", ANY_REAL, "int (real x) { return fabs(x) < INFINITY; }", NULL},
    {"signbit", ANY_REAL, "int (real x) { return copysign(1, x) < 0; }", NULL},
    {"isnormal", ANY_REAL, "int (real x) { return fpclassify(x) == FP_NORMAL; }", NULL},
    {"fpclassify", ANY_REAL,
     "int (real x) { return x != x ? FP_NAN : x == 0 ? FP_ZERO : isinf(x) ? FP_INFINITE"
     ": fabs(x) < (sizeof x == 4 ? FLT_MIN : DBL_MIN) ? FP_SUBNORMAL : FP_NORMAL; }",
     NULL},
    {"isless", ONE_FORM, "int (double a, double b) { return a < b; }", NULL},
    {"islessequal", ONE_FORM, "int (double a, double b) { return a <= b; }", NULL},
    {"isgreater", ONE_FORM, "int (double a, double b) { return a > b; }", NULL},
    {"isgreaterequal", ONE_FORM, "int (double a, double b) { return a >= b; }", NULL},
    {"islessgreater", ONE_FORM, "int (double a, double b) { return a < b || a > b; }", NULL},
    {"isunordered", ONE_FORM, "int (double a, double b) { return a != a || b != b; }", NULL},
    {"abs", ONE_FORM, "int (int x) { return x < 0 ? -x : x; }", NULL},
    {"labs llabs imaxabs", ONE_FORM, "long (long x) { return x < 0 ? -x : x; }", NULL},
    {"memcpy memmove", ONE_FORM, "void *(void *, const void *, size_t)", "copy_memory"},
    {"memset", ONE_FORM, "void *(void *, int, size_t)", "fill_memory"},
    {"__builtin_expect", ONE_FORM, "long (long x, long likely) { return x; }", NULL},
    {"__builtin_popcount", ONE_FORM, "int (unsigned)", "popcnt"},
    {"__builtin_popcountl __builtin_popcountll", ONE_FORM, "int (unsigned long)", "popcnt"},
    {"__builtin_clz", ONE_FORM, "int (unsigned)", "clz"},
    {"__builtin_clzl __builtin_clzll", ONE_FORM, "int (unsigned long)", "clz"},
    {"__builtin_ctz", ONE_FORM, "int (unsigned)", "ctz"},
    {"__builtin_ctzl __builtin_ctzll", ONE_FORM, "int (unsigned long)", "ctz"}};

typedef struct {
    size_t index;
    span stem; /* the name without any `f` */
} function_entry;

static function_entry find_entry(span name)
{
    const span stem = {name.at, name.length - 1};
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        const bool may_be_float = functions[i].forms == FLOAT_TOO && ends_in(name, "f");
        for (const char *at = functions[i].names; *at; at += *at == ' ') {
            const span own = {at, strcspn(at, " ")};
            if (same_spans(own, name) || (may_be_float && same_spans(own, stem)))
                return (function_entry){i, own};
            at += own.length;
        }
    }
    return (function_entry){0};
}

bool is_in_library(span name)
{
    return find_entry(name).stem.length;
}

static void read_heading(c_reader *r, void *function)
{
    c_function *f = function;
    r->at.is_local = true;
    declare_name(r, (c_name){span_of("real"), .type = f->real});
    f->type = read_type_name(r);
    f->params = allot(r, f->type->count * sizeof(c_variable *));
    f->text = sees(r, "{") ? r->at.next.text.at : NULL;
}

static const char *copy_name(c_reader *r, span name, const char *ending)
{
    const size_t size = name.length + strlen(ending) + 1;
    char *copy = allot(r, size);
    snprintf(copy, size, "%.*s%s", SPAN_ARGS(name), ending);
    return copy;
}

static uint32_t weight_of(const c_function *f, bool may_be_slow)
{
    enum { QUICK = 2, SLOW = 20 };
    for (const c_member *param = f->type->members; param; param = param->next)
        if (param->type->kind == C_POINTER)
            return 0;
    return f->imported ? 0 : may_be_slow ? SLOW : QUICK;
}

c_function *library_function(c_reader *r, span name, const c_type *first)
{
    const function_entry found = find_entry(name);
    if (!found.stem.length)
        return NULL;
    const char *stock = functions[found.index].stock;
    const bool is_float = name.length > found.stem.length ||
                          (functions[found.index].forms == ANY_REAL && first == &c_float);
    const char *full_name = copy_name(r, found.stem, is_float ? "f" : "");
    const map_entry *known = map_find(&r->library, span_of(full_name));
    if (known)
        return known->pointer;
    c_function *f =
        ALLOT(r, c_function, span_of(full_name), .real = is_float ? &c_float : &c_double,
              .stock = stock && !*stock ? copy_name(r, found.stem, "") : stock);
    const char *why_not = attempt(r, functions[found.index].text, read_heading, f);
    map_entry *entry = why_not ? NULL : map_insert(r->heap, &r->library, f->name);
    if (!entry)
        decline(r, "memory has run out");
    f->imported = f->text || stock ? NULL : full_name;
    f->weight = weight_of(f, stock && !*stock);
    return entry->pointer = f;
}
