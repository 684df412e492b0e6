/* tokens.c - cutting the text into tokens, and reporting mistakes. */
#include <ctype.h>
#include <stdarg.h>
#include <string.h>

#include "front.h"

_Noreturn void fail(parser *p, stil_pos position, const char *format, ...)
{
    char message[300];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    if (stil_ok(p->m))
        stil_error(p->m, position, "%s", message);
    longjmp(p->failure, 1);
}

void check(parser *p)
{
    if (!stil_ok(p->m))
        longjmp(p->failure, 1);
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static void skip_space(parser *p)
{
    for (bool in_comment = false; p->at < p->end; p->at++) {
        in_comment |= starts_with(p->at, "//");
        if (*p->at == '\n' || (*p->at == '\r' && p->at[1] != '\n')) {
            in_comment = false;
            p->line.line++;
            p->line_start = p->at + 1;
        } else if (!in_comment && !isspace((unsigned char)*p->at)) {
            return;
        }
    }
}

static const char *end_of_number(const char *at)
{
    at += strspn(at, "0123456789");
    if (*at == '.')
        at += 1 + strspn(at + 1, "0123456789");
    size_t sign = *at == 'e' && (at[1] == '-' || at[1] == '+');
    return *at == 'e' && isdigit((unsigned char)at[1 + sign])
               ? at + 1 + sign + strspn(at + 1 + sign, "0123456789")
               : at;
}

static const char *end_of_mark(const char *at)
{
    static const char *const long_marks[] = {"<=", ">=", "==", "!=", "&&",
                                             "||", "∇",  "⊛",  "•",  "×"};
    for (size_t i = 0; i < sizeof long_marks / sizeof *long_marks; i++)
        if (starts_with(at, long_marks[i]))
            return at + strlen(long_marks[i]);
    return at + (*at && strchr("()[]{}<>+-*/%=!?:;,", *at));
}

/* Each mark beyond ASCII can be written as a word too. */
static void respell(token *t)
{
    static const char *const pairs[][2] = {
        {"grad", "∇"}, {"conv", "⊛"}, {"dot", "•"}, {"cross", "×"}};
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++)
        if (t->length == strlen(pairs[i][0]) && starts_with(t->text, pairs[i][0]))
            *t = (token){TOKEN_MARK, pairs[i][1], strlen(pairs[i][1]), t->position};
}

void advance(parser *p)
{
    skip_space(p);
    const char *start = p->at;
    token t = {TOKEN_END, start, 0, p->line};
    t.position.column = (uint32_t)(start - p->line_start) + 1;
    if (isalpha((unsigned char)*start) || *start == '_') {
        t.kind = TOKEN_WORD;
        while (isalnum((unsigned char)*p->at) || *p->at == '_')
            p->at++;
    } else if (isdigit((unsigned char)*start)) {
        t.kind = TOKEN_NUMBER;
        p->at = end_of_number(start);
    } else if (*start == '"') {
        p->at += 1 + strcspn(start + 1, "\"\r\n");
        if (*p->at++ != '"')
            fail(p, t.position, "this string does not end");
        p->next = (token){TOKEN_STRING, start + 1, (size_t)(p->at - start) - 2, t.position};
        return;
    } else if (start < p->end) {
        t.kind = TOKEN_MARK;
        if ((p->at = end_of_mark(start)) == start)
            fail(p, t.position, "this character has no meaning; is the file UTF-8?");
    }
    t.length = (size_t)(p->at - start);
    respell(&t);
    p->next = t;
}

bool is_next(const parser *p, const char *text)
{
    return p->next.kind != TOKEN_STRING && p->next.length == strlen(text) &&
           starts_with(p->next.text, text);
}

bool accept(parser *p, const char *text)
{
    bool found = is_next(p, text);
    if (found)
        advance(p);
    return found;
}

void expect(parser *p, const char *text)
{
    if (!accept(p, text))
        fail(p, p->next.position, "expected '%s'", text);
}

name expect_name(parser *p)
{
    name n = {.position = p->next.position};
    if (p->next.kind != TOKEN_WORD)
        fail(p, n.position, "expected a name");
    if (p->next.length >= MAX_NAME || starts_with(p->next.text, "strands_"))
        fail(p, n.position, "a name has under %d letters, and does not begin with 'strands_'",
             MAX_NAME);
    memcpy(n.text, p->next.text, p->next.length);
    advance(p);
    return n;
}

int64_t expect_small_number(parser *p, int64_t least, int64_t most)
{
    int64_t value = p->next.kind == TOKEN_NUMBER && p->next.length == 1 ? *p->next.text - '0' : -1;
    if (value < least || value > most)
        fail(p, p->next.position, "expected a number from %d to %d", (int)least, (int)most);
    advance(p);
    return value;
}

void descend(parser *p)
{
    if (++p->depth > MAX_DEPTH)
        fail(p, p->next.position, "this is nested more than %d deep", MAX_DEPTH);
}

void ascend(parser *p)
{
    p->depth--;
}
