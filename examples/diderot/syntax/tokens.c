/* tokens.c - splits a program, which is in UTF-8, into tokens. */
#include "tokens.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char keywords[] =
    " bool continue die else false field foreach function identity if image in input int kernel"
    " nan new output print real return stabilize strand string tensor true update vec2 vec3 vec4"
    " zeros ";
static const char *const keywords_of_version[] = {
    [1] = " global initially load ",
    [2] = " const create_array create_collection initialize load_image load_sequence mat2 mat3"
          " mat4 start "};

/* The marks of more than one byte.  A longer one stands before any that it begins with. */
static const struct {
    const char *spelling, *meaning;
} long_marks[] = {{"||", "||"}, {"&&", "&&"}, {"<=", "<="}, {">=", ">="}, {"==", "=="},
                  {"!=", "!="}, {"+=", "+="}, {"-=", "-="}, {"*=", "*="}, {"/=", "/="},
                  {"%=", "%="}, {"..", ".."}, {"∇•", "∇•"}, {"∇⋅", "∇•"}, {"∇⊗", "∇⊗"},
                  {"∇×", "∇×"}, {"∇", "∇"},   {"⊛", "⊛"},   {"•", "•"},   {"⋅", "•"},
                  {"×", "×"},   {"⊗", "⊗"},   {"∘", "∘"}};

static stil_pos here(const reader *r)
{
    return (stil_pos){r->line.source, r->line.line, (uint32_t)(r->at - r->line_start) + 1};
}

static bool skip_text(reader *r, const char *text)
{
    const bool is_there = *r->at == *text && strncmp(r->at, text, strlen(text)) == 0;
    r->at += is_there ? strlen(text) : 0;
    return is_there;
}

static void skip_byte(reader *r)
{
    if (*r->at++ == '\n') {
        r->line.line++;
        r->line_start = r->at;
    }
}

static void skip_space(reader *r)
{
    for (;;) {
        const stil_pos start = here(r);
        if (isspace((unsigned char)*r->at)) {
            skip_byte(r);
        } else if (skip_text(r, "//")) {
            r->at += strcspn(r->at, "\r\n");
        } else if (skip_text(r, "/*")) {
            for (; !skip_text(r, "*/"); skip_byte(r))
                if (r->at == r->end)
                    fail(r->source, start, "this comment never ends");
        } else {
            return;
        }
    }
}

/* The bytes of the Latin or Greek letter there, or 0. */
static int letter_length(const char *at)
{
    const unsigned char first = (unsigned char)at[0];
    if (first == 0xce || first == 0xcf)
        return ((unsigned char)at[1] & 0xc0) == 0x80 ? 2 : 0;
    return isalpha(first) != 0;
}

static bool is_among(const char *words, const char *word)
{
    for (const char *at = words; (at = strstr(at + 1, word));)
        if (at[-1] == ' ' && at[strlen(word)] == ' ')
            return true;
    return false;
}

static void read_word(reader *r, token *t)
{
    while (letter_length(r->at) || isdigit((unsigned char)*r->at) || *r->at == '_' ||
           *r->at == '\'')
        r->at += letter_length(r->at) == 2 ? 2 : 1;
    t->name = intern(r->source, t->start, (size_t)(r->at - t->start));
    const char *word = t->name->text;
    t->real = strcmp(word, "π") == 0 ? M_PI : strcmp(word, "inf") == 0 ? INFINITY : 0;
    const bool is_keyword =
        is_among(keywords, word) || is_among(keywords_of_version[r->version], word);
    t->kind = t->real != 0 ? TOKEN_REAL : is_keyword ? TOKEN_MARK : TOKEN_NAME;
}

static void read_number(reader *r, token *t)
{
    char *end;
    errno = 0;
    t->integer = strtoll(t->start, &end, 10);
    t->kind = TOKEN_INT;
    if ((end[0] == '.' && end[1] != '.') || end[0] == 'e' || end[0] == 'E') {
        t->real = strtod(t->start, &end);
        t->kind = TOKEN_REAL;
    }
    if (t->kind == TOKEN_INT ? errno != 0 : isinf(t->real))
        fail(r->source, t->position, "this number is too large");
    r->at = end;
}

/* What follows a backslash: a letter as in C, or three decimal digits. */
static char read_escape(reader *r)
{
    static const char letters[] = "abfnrtv\\\"", meanings[] = "\a\b\f\n\r\t\v\\\"";
    const char *letter = *r->at ? strchr(letters, *r->at) : NULL;
    const int code = strspn(r->at, "0123456789") < 3
                         ? 0
                         : (r->at[0] - '0') * 100 + (r->at[1] - '0') * 10 + r->at[2] - '0';
    if (!letter && (code < 1 || code > 255))
        fail(r->source, here(r), "expected an escape such as \\n, \\\" or \\065");
    r->at += letter ? 1 : 3;
    return (char)(letter ? meanings[letter - letters] : code);
}

static void read_string(reader *r, token *t)
{
    const char *end = r->at;
    for (; *end != '"'; end += end[0] == '\\' && end[1] ? 2 : 1)
        if (!*end || *end == '\n')
            fail(r->source, t->position, "this string does not end on its line");
    char *bytes = allocate(r->source, (size_t)(end - r->at) + 1, 1);
    size_t length = 0;
    while (!skip_text(r, "\""))
        bytes[length++] = (char)(skip_text(r, "\\") ? read_escape(r) : *r->at++);
    t->kind = TOKEN_STRING;
    t->name = intern(r->source, bytes, length);
}

static _Noreturn void refuse_character(reader *r)
{
    const unsigned char *bytes = (const unsigned char *)r->at;
    const int length = bytes[0] < 0x80 ? 1 : bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
    unsigned code = length == 1 ? bytes[0] : bytes[0] & (0x7fU >> length);
    for (int i = 1; i < length; i++) {
        if (bytes[0] < 0xc2 || bytes[0] > 0xf4 || (bytes[i] & 0xc0) != 0x80)
            fail(r->source, here(r), "this is not UTF-8; save the file in that encoding");
        code = code << 6 | (bytes[i] & 0x3f);
    }
    fail(r->source, here(r), "the character U+%04X%s has no meaning here", code,
         code == 0xa0                       ? ", a no-break space,"
         : code >= 0x2018 && code <= 0x201f ? ", a curly quote,"
         : code == 0x2212 || code == 0x2013 ? ", a dash other than `-`,"
                                            : "");
}

static void read_mark(reader *r, token *t)
{
    t->kind = TOKEN_MARK;
    for (size_t i = 0; i < sizeof long_marks / sizeof *long_marks && !t->name; i++)
        if (skip_text(r, long_marks[i].spelling))
            t->name = intern(r->source, long_marks[i].meaning, strlen(long_marks[i].meaning));
    if (!t->name && (!*r->at || !strchr("+-*/%^@<>=!|()[]{},;:#.", *r->at)))
        refuse_character(r);
    if (!t->name)
        t->name = intern(r->source, r->at++, 1);
}

token advance(reader *r)
{
    const token taken = r->next;
    r->last_end = taken.end;
    skip_space(r);
    token *t = &r->next;
    *t = (token){.kind = TOKEN_END, .position = here(r), .start = r->at};
    if (letter_length(r->at)) {
        read_word(r, t);
    } else if (isdigit((unsigned char)*r->at)) {
        read_number(r, t);
    } else if (skip_text(r, "\"")) {
        read_string(r, t);
    } else if (skip_text(r, "∞")) {
        t->kind = TOKEN_REAL;
        t->real = INFINITY;
    } else if (r->at < r->end) {
        read_mark(r, t);
    }
    t->end = r->at;
    return taken;
}

reader begin_reading(source *s, const char *file, const char *text, size_t length)
{
    const size_t byte_order_mark = strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    reader r = {s, .version = 1, .at = text + byte_order_mark, .end = text + length};
    r.line_start = r.at;
    r.line = (stil_pos){stil_new_source(s->module, file, r.at, (size_t)(r.end - r.at)), 1, 0};
    if (memchr(text, '\0', length))
        fail(s, here(&r), "this file has NUL bytes, as UTF-16 has; save it as UTF-8");
    skip_space(&r);
    if (skip_text(&r, "#version")) {
        advance(&r);
        const double version = r.next.kind == TOKEN_INT ? (double)r.next.integer : r.next.real;
        if (version != 1 && version != 2)
            fail_expecting(&r, "the version 1.0 or 2.0");
        r.version = (int)version;
    }
    advance(&r);
    return r;
}

bool is_next(const reader *r, const char *mark)
{
    return r->next.kind == TOKEN_MARK && strcmp(r->next.name->text, mark) == 0;
}

bool is_next_among(const reader *r, const char *marks_between_spaces)
{
    return r->next.kind == TOKEN_MARK && is_among(marks_between_spaces, r->next.name->text);
}

bool consume(reader *r, const char *mark)
{
    const bool is_there = is_next(r, mark);
    if (is_there)
        advance(r);
    return is_there;
}

void fail_expecting(reader *r, const char *description)
{
    const token *t = &r->next;
    if (t->kind == TOKEN_END)
        fail(r->source, t->position, "expected %s, but the file ends", description);
    fail(r->source, t->position, "expected %s, but found `%.*s`", description,
         (int)(t->end - t->start), t->start);
}

void expect(reader *r, const char *mark)
{
    if (!consume(r, mark))
        fail_expecting(r, formatted(r->source, "`%s`", mark));
}

token expect_kind(reader *r, token_kind kind, const char *description)
{
    if (r->next.kind != kind)
        fail_expecting(r, description);
    return advance(r);
}
