/* named_numbers.c - gathers the numbers that rules, meanings and lowerings name. */
#include <math.h>
#include <stdlib.h>

#include "il/literal.h"
#include "il/syntax/c_locale.h"
#include "il/types/value.h"
#include "passes/meanings/tokens.h"
#include "run/rules/samples.h"

static void add(sampler *s, named_number n)
{
    for (uint32_t i = 0; i < s->num_named; i++)
        if (s->named[i].whole == n.whole && s->named[i].real == n.real)
            return;
    if (s->num_named < MOST_NAMED && !isnan(n.real))
        s->named[s->num_named++] = n;
}

static void add_real(sampler *s, double real)
{
    add(s, (named_number){fabs(real) < 0x1p63 ? (uint64_t)(int64_t)real : 0, real});
}

static void name_number(sampler *s, const stil_type *type, const void *bytes)
{
    const stil_value value = value_at(type, bytes);
    const int64_t whole = type == STIL_I32 ? value.i32 : value.i64;
    if (type == STIL_F32 || type == STIL_F64)
        add_real(s, type == STIL_F32 ? value.f32 : value.f64);
    else if (type == STIL_I32 || type == STIL_I64)
        add(s, (named_number){(uint64_t)whole, (double)whole});
}

void name_literals_of(sampler *s, const stil_func *f)
{
    for (ref r = next_in_memory(f, 0); r; r = next_in_memory(f, r)) {
        const node *n = node_at(f, r);
        if (n->kind == NODE_LITERAL)
            name_number(s, type_of(f, n), literal_bytes(type_of(f, n), n));
    }
}

static void add_token(sampler *s, token t, bool is_negated)
{
    char *end_of_whole, *end_of_real;
    const uint64_t whole = strtoull(t.text.at, &end_of_whole, 0);
    const locale_t previous = enter_c_locale();
    const double real = strtod(t.text.at, &end_of_real);
    leave_c_locale(previous);
    if (end_of_real > end_of_whole)
        add_real(s, is_negated ? -real : real);
    else
        add(s, (named_number){is_negated ? 0 - whole : whole,
                              is_negated ? -(double)whole : (double)whole});
}

enum { MOST_WORDS = 64 };

typedef struct {
    span words[MOST_WORDS];
    uint32_t count;
} word_list;

static bool has_word(const word_list *list, span word)
{
    for (uint32_t i = 0; i < list->count; i++)
        if (same_spans(list->words[i], word))
            return true;
    return false;
}

static void scan(sampler *s, const char *at, const char *end, word_list *used)
{
    token before = {{0}, TOKEN_END};
    for (token t; at < end && (t = next_token(&at)).kind != TOKEN_END; before = t) {
        if (t.kind == TOKEN_NUMBER)
            add_token(s, t, is_mark(before, "-"));
        else if (t.kind == TOKEN_QUOTED && t.text.length == 3)
            add_real(s, t.text.at[1]);
        else if (t.kind == TOKEN_WORD && used->count < MOST_WORDS && !has_word(used, t.text))
            used->words[used->count++] = t.text;
    }
}

/* A function by its name, or else a declaration that gives a value to the word. */
static bool defines_any(declaration d, const word_list *used)
{
    if (d.function.at)
        return has_word(used, d.function);
    token before = {{0}, TOKEN_END};
    for (const char *at = d.start; at < d.end;) {
        const token t = next_token(&at);
        if (is_mark(t, "=[") && has_word(used, before.text))
            return true;
        before = t;
    }
    return false;
}

void name_numbers_in(sampler *s, const char *text)
{
    enum { ROUNDS = 3 }; /* each goes one call deeper */
    word_list used = {.count = 0};
    scan(s, text, text + strlen(text), &used);
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < s->il->num_preludes; i++) {
            for (const char *at = s->il->preludes[i]; *at;) {
                const declaration d = next_declaration(&at);
                if (defines_any(d, &used))
                    scan(s, d.start, d.end, &used);
            }
        }
    }
}

void name_numbers_of(sampler *s, const stil_clause *clauses)
{
    for (const stil_clause *c = clauses; c && c->kind != STIL_CLAUSE_END; c++)
        if (c->kind == STIL_CLAUSE_C || c->kind == STIL_CLAUSE_TRAP_IF ||
            c->kind == STIL_CLAUSE_WHEN)
            name_numbers_in(s, c->text);
}
