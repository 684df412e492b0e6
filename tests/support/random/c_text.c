#include "tests/support/random/c_text.h"

#include "tests/support/support.h"

enum { NUM_FUNCTIONS = 40 };

/* In a pattern, these stand for a random piece of C:
 *
 *     $i  an integer        $r  a real           $n  either         $s  a `struct pair`
 *     $I  an integer type   $R  a real type      $T  either         $f  an earlier function
 *     $S  a statement       $v  a variable of an integer type, which may be assigned
 *     $=  an assignment's operator               $k  a name that no other loop has
 *
 * The first patterns of each list have no pieces of their own kind, so that the text ends.
 */
typedef struct {
    const char *const *patterns;
    uint32_t count, num_leaves;
} grammar;

static const char *const integers[] = {"a",
                                       "b",
                                       "p",
                                       "a",
                                       "b",
                                       "3",
                                       "1",
                                       "0",
                                       "7u",
                                       "-5L",
                                       "0x7fU",
                                       "255",
                                       "0xffffffff",
                                       "017",
                                       "2147483648",
                                       "1000003ULL",
                                       "'z'",
                                       "'\\xe9'",
                                       "INT32_MAX",
                                       "UINT64_MAX",
                                       "INT8_MIN",
                                       "true",
                                       "GREEN",
                                       "sizeof(struct pair)",
                                       "table[2]",
                                       "UINT32_C(9)",
                                       "($i + $i)",
                                       "($i - $i)",
                                       "$i * $i",
                                       "($i / $i)",
                                       "($i % $i)",
                                       "($i & $i)",
                                       "($i | $i)",
                                       "($i ^ $i)",
                                       "$i + $i",
                                       "$i - $i",
                                       "($i << ($i & 15))",
                                       "($i >> ($i & 31))",
                                       "(- $i)",
                                       "(~$i)",
                                       "(+ $i)",
                                       "(!$n)",
                                       "($n < $n)",
                                       "($n <= $n)",
                                       "($n > $n)",
                                       "($n >= $n)",
                                       "($n == $n)",
                                       "($n != $n)",
                                       "($i < $i == $i > $i)",
                                       "($i & $i | $i ^ $i)",
                                       "($n && $n)",
                                       "($n || $n)",
                                       "($n || $n && $n)",
                                       "($n ? $i : $i)",
                                       "($i ? $i : $i ? $i : $i)",
                                       "($I)$i",
                                       "($I)$i",
                                       "($I)($r)",
                                       "(y + $n, $i)",
                                       "sizeof($n)",
                                       "table[$i & 7]",
                                       "(*(table + ($i & 3) + 2))",
                                       "$s.small",
                                       "$s.bytes[$i & 1]",
                                       "$s.inner.wide",
                                       "(enum colour)($i & 3)",
                                       "abs((short)$i)",
                                       "lround($r)",
                                       "(!isnan(($r)))",
                                       "(isinf(($r)) != 0)",
                                       "(&table[$i & 7] - table)",
                                       "\"text\"[$i & 3]",
                                       "($I)$f($i, $i, $r, $r, $n)",
                                       "(union pun){.whole = $i}.halves[$i & 1]",
                                       "(int[]){$i, 2, [3] = $i}[$i & 3]"};

static const char *const reals[] = {"x",
                                    "y",
                                    "x",
                                    "y",
                                    "0.5",
                                    "2.f",
                                    "1e3",
                                    "-.125f",
                                    "0x1.8p3",
                                    "0.1",
                                    "0.1f",
                                    "FLT_EPSILON",
                                    "M_E",
                                    "($r + $n)",
                                    "($n - $r)",
                                    "$r * $n",
                                    "($n / $r)",
                                    "$r + $r",
                                    "(- $r)",
                                    "($R)$n",
                                    "($R)$i",
                                    "($n ? $r : $n)",
                                    "fabs($n)",
                                    "sqrtf($n)",
                                    "floor($r)",
                                    "ceilf($r)",
                                    "round($r)",
                                    "truncf($r)",
                                    "rint($r)",
                                    "fmin($r, $n)",
                                    "fmaxf($n, $r)",
                                    "fdim($r, $r)",
                                    "sin($n)",
                                    "expf($r)",
                                    "pow($r, 2)",
                                    "fmod($r, $n)",
                                    "copysign($n, $r)",
                                    "fma($r, $n, $n)",
                                    "erf($r)",
                                    "ldexp($r, $i & 7)",
                                    "curve[$i & 1][$i & 1]",
                                    "$s.real",
                                    "($R)$f($i, $i, $r, $r, $n)"};

static const char *const pairs[] = {"origin",
                                    "(struct pair){$i, $r}",
                                    "(struct pair){.inner.wide = $i, .real = $n}",
                                    "(struct pair){$i, $r, $i, $i, {$i}}",
                                    "($n ? $s : $s)",
                                    "nudged($s, $i)"};

static const char *const statements[] = {
    "$v $= $i;",
    "$v = $n;",
    "x += $n;",
    "y = $n;",
    "y *= $r;",
    "$v++;",
    "--$v;",
    "p = $n;",
    "s = $s;",
    "a = local++;",
    "local = (a = $i) + 1;",
    "*at $= $i;",
    "at = &cells[$i & 3];",
    "add_to(&local, $i);",
    "if ($n) return $n;",
    "{ $T t = $n; x = t; }",
    "if ($n) { $S }",
    "if ($n) { $S } else { $S $S }",
    "if ($n) { $S } else if ($n) { $S } else { $S }",
    "for (int $k = 0; $k < 3; $k++) { $S if ($n) continue; $S }",
    "{ int $k = 4; while ($k--) { if ($n) break; $S } }",
    "{ unsigned char $k = 254; do { $S if ($n) continue; $S } while (++$k); }",
    "switch ($i & 7) { case 1: $S case 2: case 5: $S break; default: $S case 7: { $S } }",
    ("for (int $k = 0; $k < 4; ++$k) switch ($k) "
     "{ case 0: continue; case 2: $S break; case GREEN: $S }")};

static const char *const variables[] = {"a",       "b",          "local",        "narrow",
                                        "s.small", "s.bytes[1]", "cells[b & 3]", "s.inner.wide"};
static const char *const assignments[] = {"=", "+=", "-=", "*=", "^=", "|=", "&=", "/=", "%="};
static const char *const integer_types[] = {"int",
                                            "unsigned",
                                            "long",
                                            "unsigned long long",
                                            "char",
                                            "signed char",
                                            "unsigned char",
                                            "short",
                                            "unsigned short int",
                                            "int8_t",
                                            "uint16_t",
                                            "uint32_t",
                                            "int64_t",
                                            "size_t",
                                            "bool"};

typedef struct {
    uint64_t *seed;
    FILE *out;
    uint32_t num_functions;
} generator;

/* NOLINTBEGIN(misc-no-recursion): the depth runs out */

static void expand(const generator *g, const char *pattern, int depth);

static void pick(const generator *g, grammar from, int depth)
{
    const bool is_leaf = depth <= 0 || from.num_leaves == from.count;
    const uint32_t index =
        is_leaf ? roll(g->seed, from.num_leaves)
                : from.num_leaves / 2 + roll(g->seed, from.count - from.num_leaves / 2);
    expand(g, from.patterns[index], depth - 1);
}

#define GRAMMAR(list, num_leaves) ((grammar){list, LENGTH(list), num_leaves})
#define WORDS(list) GRAMMAR(list, LENGTH(list))

static void expand_piece(const generator *g, char letter, int depth)
{
    if (letter == 'n' || letter == 'T')
        letter = (roll(g->seed, 3) ? "iI" : "rR")[letter == 'T'];
    if (letter == 'i' || letter == 'r')
        pick(g, letter == 'i' ? GRAMMAR(integers, 26) : GRAMMAR(reals, 13),
             depth - (int)roll(g->seed, 2));
    else if (letter == 's')
        pick(g, GRAMMAR(pairs, 1), depth + 1);
    else if (letter == 'S')
        pick(g, GRAMMAR(statements, 16), depth);
    else if (letter == 'R')
        fputs(roll(g->seed, 2) ? "float" : "double", g->out);
    else if (letter == 'f')
        fprintf(g->out, "f%u", roll(g->seed, g->num_functions));
    else if (letter == 'k')
        fprintf(g->out, "k%d", depth + 100);
    else
        pick(g,
             letter == 'v'   ? WORDS(variables)
             : letter == 'I' ? WORDS(integer_types)
                             : WORDS(assignments),
             0);
}

static void expand(const generator *g, const char *pattern, int depth)
{
    const bool is_statement = strchr(pattern, ';');
    for (const char *at = pattern; *at; at++) {
        if (*at != '$')
            fputc(*at, g->out);
        else if (*++at == 'S' || *at == 'k' || !is_statement)
            expand_piece(g, *at, depth);
        else
            expand_piece(g, *at, 2);
    }
}

/* NOLINTEND(misc-no-recursion) */

static const char fixed_part[] =
    "enum colour { RED, GREEN = 3, BLUE }; "
    "struct pair { short small; float real; uint8_t bytes[2]; struct { int64_t wide; } inner; }; "
    "union pun { uint32_t whole; int16_t halves[2]; }; "
    "static const struct pair origin = {-3, 1.5f, {200, 7}, {1LL << 33}}; "
    "static const int16_t table[8] = {1, -2, 300, GREEN * 100, [6] = -32768}; "
    "static const float curve[][2] = {{0.5, 1.0 / 3}, {-7}}; "
    "static inline struct pair nudged(struct pair s, int by) { s.bytes[by & 1] += by; s.real /= 2; "
    "return s; } "
    "static inline void add_to(unsigned *total, unsigned more) { *total += more; } "
    "static inline int f0(int a, long b, double x, float y, bool p) { return p ? a : (int)b; } ";

/* NOLINTNEXTLINE(readability-non-const-parameter): the generator changes it */
char *random_prelude(uint64_t *seed)
{
    char *text;
    size_t size;
    generator g = {seed, open_memstream(&text, &size), 1};
    fputs(fixed_part, g.out);
    for (uint32_t number = 1; number < NUM_FUNCTIONS; number++) {
        /* Calls lead only to the first few, so that they do not multiply. */
        g.num_functions = number < 3 ? number : 3;
        expand(&g, "\nstatic inline $T ", 0);
        fprintf(g.out, "f%u(int32_t a, int64_t b, double x, float y, bool p) { ", number);
        expand(&g,
               "unsigned local = 1; $I narrow = 1; struct pair s = origin; long cells[4] = {a, 2}, "
               "*at = cells; "
               "$S $S return x + y + (a ^ b ^ local ^ narrow ^ s.small ^ s.bytes[1] ^ *at ^ "
               "s.inner.wide) % 101; } ",
               number < 3 ? 0 : 2);
    }
    fclose(g.out);
    return text;
}

char *random_expression(uint64_t *seed)
{
    char *text;
    size_t size;
    const generator g = {seed, open_memstream(&text, &size), NUM_FUNCTIONS};
    expand(&g, roll(seed, 4) ? "$n" : "$f(a, b, x, y, p)", 4);
    fclose(g.out);
    return text;
}
