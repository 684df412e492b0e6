/* math.c - exp, log, sin, cos and pow on whole vectors, to within 4 units in the last place.
 *
 * Each reduces its argument to a small range, and takes the first terms of a series.  That serves
 * the *usual* arguments.  If any lane has another, such as a NaN or a huge angle, that one is asked
 * of the C library.
 */
#include <math.h>

#include "il/edit/assign.h"
#include "il/edit/erase.h"
#include "il/edit/splice.h"
#include "il/tree.h"
#include "ops/simd/units.h"
#include "targets/vectors/fitter.h"

/* A constant is given in parts, all but the last of which are short enough that their products with
 * a count of periods are exact. */
typedef struct {
    int fraction_bits, bias;
    int exp_terms, log_terms, sin_terms;
    double largest_exponent, largest_angle, ln_2[2];
    int num_pi_parts;
    double pi[5];
} precision;

static const precision
    of_f32 = {23,     127,
              8,      4,
              7,      87,
              0x1p13, {0x1.62e4p-1, 0x1.7f7d1cf79abcap-20},
              5,      {0x1.92p+1, 0x1.fb4p-11, 0x1.444p-23, 0x1.68cp-38, 0x1.1a62633145c07p-53}},
    of_f64 = {52,     1023,
              14,     10,
              11,     708,
              0x1p20, {0x1.62e42feep-1, 0x1.a39ef35793c76p-33},
              4,      {0x1.921fb544p+1, 0x1.0b4611a6p-33, 0x1.3198a2ep-68, 0x1.b839a252049c1p-103}};

typedef struct {
    spot at;
    bool has_fma;
    const precision *p;
    node *like;  /* a vector of the type that is computed in */
    node *usual; /* a mask, or NULL for all lanes */
} formula;

#define DO(family, ...) OPERATE(m->at, family, __VA_ARGS__)

static node *real(const formula *m, double value)
{
    return real_like(m->at.f, m->like, value);
}

static node *times_plus(const formula *m, node *x, node *y, node *z)
{
    return m->has_fma ? DO(fma_f32, x, y, z) : DO(add_f32, DO(mul_f32, x, y), z);
}

static node *from_bits(const formula *m, node *bits)
{
    return m->like ? as_lanes(m->at, bits, lane_of(m->at.f, m->like)) : NULL;
}

static int64_t bits_of(const formula *m, double value)
{
    const node *literal = real(m, value);
    return literal ? (int64_t)literal->bits : 0;
}

static void require(formula *m, node *holds)
{
    m->usual = m->usual ? DO(and_bool, m->usual, holds) : holds;
}

static void require_within(formula *m, node *x, double limit)
{
    require(m, DO(lt_f32, DO(abs_f32, x), real_like(m->at.f, x, limit)));
}

/* So many terms of a series, from the last. */
static node *series(const formula *m, node *x, int count, double (*coefficient)(int index))
{
    node *sum = real(m, coefficient(count - 1));
    for (int i = count - 2; i >= 0; i--)
        sum = times_plus(m, sum, x, real(m, coefficient(i)));
    return sum;
}

static double inverse_factorial(int n)
{
    double product = 1;
    while (n > 1)
        product *= n--;
    return 1 / product;
}

static double of_sine(int index)
{
    return (index % 2 ? -1 : 1) * inverse_factorial(2 * index + 1);
}

static double of_log(int index)
{
    return 2.0 / (2 * index + 3);
}

/* Adding this leaves no fraction, and the whole number in the low bits. */
static node *rounder(const formula *m)
{
    return real(m, ldexp(1.5, m->p->fraction_bits));
}

/* ---- The functions ---- */

/* Of x + low, where `low` is far smaller, or NULL. */
static node *exponential(formula *m, node *x, node *low)
{
    node *whole = low ? DO(add_f32, x, low) : x;
    require_within(m, whole, m->p->largest_exponent);
    node *rounded = times_plus(m, whole, real(m, M_LOG2E), rounder(m));
    node *n = DO(sub_f32, rounded, rounder(m)), *r = times_plus(m, n, real(m, -m->p->ln_2[0]), x);
    r = times_plus(m, n, real(m, -m->p->ln_2[1]), low ? DO(add_f32, r, low) : r);
    node *power = as_integers(m->at, series(m, r, m->p->exp_terms, inverse_factorial));
    return from_bits(
        m, DO(add_i32, power,
              OPERATE_WITH(m->at, shl_i32, as_integers(m->at, rounded), m->p->fraction_bits)));
}

/* x is 2^e (1 + f), with f near 0.  log(1 + f) is 2s + s * rest, where s is f / (2 + f). */
typedef struct {
    node *e, *f, *divisor, *s, *rest;
} reduced_log;

static reduced_log reduce_log(formula *m, node *x)
{
    const int64_t root = bits_of(m, M_SQRT1_2), unit = INT64_C(1) << m->p->fraction_bits;
    require(m, DO(ge_f32, x, real(m, ldexp(1, 1 - m->p->bias))));
    require(m, DO(lt_f32, x, real(m, INFINITY)));
    node *bits = OPERATE_WITH(m->at, add_i32, as_integers(m->at, x), bits_of(m, 1) - root);
    node *exponent = OPERATE_WITH(m->at, ushr_i32, bits, m->p->fraction_bits);
    reduced_log l;
    l.e = DO(sub_f32, from_bits(m, OPERATE_WITH(m->at, or_i32, exponent, bits_of(m, (double)unit))),
             real(m, (double)(unit + m->p->bias)));
    bits = OPERATE_WITH(m->at, add_i32, OPERATE_WITH(m->at, and_i32, bits, unit - 1), root);
    l.f = DO(sub_f32, from_bits(m, bits), real(m, 1));
    l.divisor = DO(add_f32, l.f, real(m, 2));
    l.s = DO(div_f32, l.f, l.divisor);
    node *square = DO(mul_f32, l.s, l.s);
    l.rest = DO(mul_f32, square, series(m, square, m->p->log_terms, of_log));
    return l;
}

/* 2s is f - s * f, and f is exact. */
static node *logarithm(formula *m, node *x)
{
    const reduced_log l = reduce_log(m, x);
    node *small = DO(mul_f32, l.e, real(m, m->p->ln_2[1]));
    small = times_plus(m, l.s, DO(sub_f32, l.rest, l.f), small);
    return times_plus(m, l.e, real(m, m->p->ln_2[0]), DO(add_f32, small, l.f));
}

/* The cosine is the sine half a turn of pi on.  Each whole one changes the sign. */
static node *sine(formula *m, node *x, bool is_cosine)
{
    require_within(m, x, m->p->largest_angle);
    node *turns = times_plus(m, x, real(m, M_1_PI), real(m, is_cosine ? 0.5 : 0));
    node *rounded = DO(add_f32, turns, rounder(m)), *n = DO(sub_f32, rounded, rounder(m));
    n = is_cosine ? DO(sub_f32, n, real(m, 0.5)) : n;
    for (int i = 0; i < m->p->num_pi_parts; i++)
        x = times_plus(m, n, real(m, -m->p->pi[i]), x);
    node *value = DO(mul_f32, x, series(m, DO(mul_f32, x, x), m->p->sin_terms, of_sine));
    node *sign = OPERATE_WITH(m->at, shl_i32, as_integers(m->at, rounded), -1);
    return from_bits(m, DO(xor_i32, sign, as_integers(m->at, value)));
}

/* The first 21 bits of a double, so that the product of two is exact. */
static node *leading_part(const formula *m, node *x)
{
    return from_bits(m, OPERATE_WITH(m->at, and_i32, as_integers(m->at, x), -(INT64_C(1) << 32)));
}

/* exp(y log x) magnifies the error of the logarithm, so that is kept as a sum of two doubles. */
static node *power_of_doubles(formula *m, node *x, node *y)
{
    require_within(m, y, 64);
    const reduced_log l = reduce_log(m, x);
    node *s = leading_part(m, l.s), *divisor = leading_part(m, l.divisor);
    node *left = DO(sub_f32, l.f, DO(mul_f32, s, divisor));
    left = DO(sub_f32, left, DO(mul_f32, s, DO(sub_f32, l.f, DO(sub_f32, divisor, real(m, 2)))));
    node *tail = DO(mul_f32, DO(div_f32, left, l.divisor), real(m, 2));
    tail = times_plus(m, l.e, real(m, m->p->ln_2[1]), times_plus(m, l.s, l.rest, tail));
    node *doublings = DO(mul_f32, l.e, real(m, m->p->ln_2[0])), *twice = DO(add_f32, s, s);
    node *high = leading_part(m, DO(add_f32, DO(add_f32, doublings, twice), tail));
    node *low = DO(add_f32, DO(add_f32, DO(sub_f32, doublings, high), twice), tail);
    node *most = leading_part(m, y);
    low = DO(mul_f32, y, low);
    low = times_plus(m, DO(sub_f32, y, most), high, low);
    return exponential(m, DO(mul_f32, most, high), low);
}

/* Doubles, with a few terms fewer than they need for themselves, have the bits to spare. */
static node *power_of_floats(formula *m, node *x, node *y)
{
    precision enough = of_f64;
    enough.exp_terms = 9;
    enough.log_terms = 6;
    enough.largest_exponent = of_f32.largest_exponent;
    m->p = &enough;
    m->like = DO(f32_to_f64, x);
    node *log = logarithm(m, m->like);
    node *power = exponential(m, DO(mul_f32, log, DO(f32_to_f64, y)), NULL);
    m->p = NULL;
    return DO(f64_to_f32, power);
}

static node *approximation(formula *m, node *a)
{
    stil_func *f = m->at.f;
    const stock_id family = family_of((stock_id)a->op);
    node *x = splat_to(m->at, lane_of(f, a), count_lanes(f, a), operand(f, a, 0));
    if (family == STOCK_pow_f32)
        return (m->p == &of_f32 ? power_of_floats : power_of_doubles)(
            m, x, splat_to(m->at, lane_of(f, a), count_lanes(f, a), operand(f, a, 1)));
    return family == STOCK_exp_f32   ? exponential(m, x, NULL)
           : family == STOCK_log_f32 ? logarithm(m, x)
                                     : sine(m, x, family == STOCK_cos_f32);
}

/* ---- Replacing an operation ---- */

static void approximate(stil_func *f, node *a, bool has_fma)
{
    formula m = {spot_before(f, a), has_fma, lane_of(f, a) == STIL_TYPE_F32 ? &of_f32 : &of_f64, a,
                 NULL};
    node *quick = approximation(&m, a), *is_usual = OPERATE(m.at, reduce_and, m.usual);
    const node *test = quick && is_usual ? insert_compound(f, m.at.b, a, NODE_IF, is_usual) : NULL;
    if (!test)
        return;
    block *other = first_block(f, last_arm(f, test));
    const spot rarely = {f, other, NULL, a};
    node *exact = add_stock_op(rarely, (stock_id)a->op, NULL, NULL,
                               (node *[]){operand(f, a, 0), operand(f, a, num_operands(a) - 1)},
                               num_operands(a));
    node *mended = OPERATE(rarely, select, m.usual, quick, exact);
    node *phi = mended ? insert_phi(f, block_at(f, test->next), type_of(f, a), a) : NULL;
    if (!phi)
        return;
    set_operand(f, phi, other->slot, mended);
    set_operand(f, phi, 1 - other->slot, quick);
    forward_var(a, phi);
    erase_assign(f, a);
}

bool approximate_math(stil_func *f, bool has_fma)
{
    ref_vec found = {0};
    EACH_BLOCK (b, f)
        EACH_NODE (a, f, b->node.first)
            if (a->is_lanewise && a->uses && may_be_approximated(f, a))
                vec_push(heap_of(f), &found, ref_of(a));
    const bool has_any = found.count;
    /* From the last, so that splitting a block moves little. */
    while (found.count && is_func_ok(f))
        approximate(f, node_at(f, vec_pop(&found)), has_fma);
    vec_free(heap_of(f), &found);
    return has_any;
}
