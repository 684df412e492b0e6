/* tokens.h - a program's text as a row of tokens. */
#ifndef TOKENS_H
#define TOKENS_H

#include "source.h"

typedef enum { TOKEN_END, TOKEN_NAME, TOKEN_MARK, TOKEN_INT, TOKEN_REAL, TOKEN_STRING } token_kind;

typedef struct {
    token_kind kind; /* a keyword is a mark */
    stil_pos position;
    const char *start, *end; /* in the program */
    name *name;              /* of a name or a mark; of a string, what it says */
    int64_t integer;
    double real;
} token;

typedef struct {
    source *source;
    int version; /* 1 or 2, which have other keywords */
    token next;
    const char *last_end; /* of the token before `next` */
    const char *at, *end, *line_start;
    stil_pos line;
    int depth; /* of what the parser is in */
} reader;

/* The text ends in a NUL, past `length`. */
reader begin_reading(source *s, const char *file, const char *text, size_t length);

token advance(reader *r);
bool is_next(const reader *r, const char *mark);
bool is_next_among(const reader *r, const char *marks_between_spaces);
bool consume(reader *r, const char *mark);
void expect(reader *r, const char *mark);
token expect_kind(reader *r, token_kind kind, const char *description);
_Noreturn void fail_expecting(reader *r, const char *description);

#endif
