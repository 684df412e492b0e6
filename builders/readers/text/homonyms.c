/* homonyms.c - tells an operator from a keyword, type or literal that has the same name.
 *
 * The word is the keyword, type or literal if the text after it fits that, and otherwise it is the
 * operator.  These functions only look ahead: they consume no text, and report no errors.
 */
#include <string.h>

#include "builders/readers/text/reader.h"
#include "il/syntax/keywords.h"
#include "il/types/check_il.h"
#include "il/types/intern.h"

/* The operands of a statement, as far as they can be told without being read. */
typedef struct {
    const char *first, *second; /* NULL if there are fewer */
    size_t count;
    bool is_applied; /* the first is followed by parentheses, as a callee is */
} outline;

static const char *skip_blanks(const char *at)
{
    return at + strspn(at, " \t\r");
}

/* From an opening quote to the closing one, or to where the line ends without one. */
static const char *string_end(const char *at)
{
    for (at++; *at && *at != '"' && *at != '\n'; at++)
        at += at[0] == '\\' && at[1];
    return at - (*at != '"');
}

/* Past one character, or past all of a string, a comment, an arrow or a part in brackets. */
static const char *skip_part(const char *at)
{
    size_t depth = 0;
    do {
        if (*at == '"')
            at = string_end(at);
        else if (starts_comment(at))
            at += strcspn(at, "\n") - 1;
        else if (at[0] == '-' && at[1] == '>')
            at++;
        else if (*at == '(' || *at == '<')
            depth++;
        else if ((*at == ')' || *at == '>') && depth)
            depth--;
    } while (*++at && depth);
    return at;
}

bool starts_position(const char *at)
{
    if (at[0] != 'a' || at[1] != 't' || is_name_char(at[2]))
        return false;
    at = skip_blanks(at + 2);
    if (strncmp(at, "nowhere", 7) == 0)
        return !is_name_char(at[7]);
    return *skip_blanks(*at == '"' ? string_end(at) + 1 : at + strspn(at, "0123456789")) == ':';
}

static bool ends_operands(const char *at)
{
    return strchr("\n;{}[", *at) || starts_comment(at) || starts_position(at);
}

static outline outline_from(const char *at)
{
    outline o = {0};
    if (ends_operands(at))
        return o;
    o = (outline){.first = at, .count = 1};
    while (!ends_operands(at)) {
        o.is_applied |= *at == '(' && o.count == 1 && at != o.first;
        if (*at != ',') {
            at = skip_part(at);
            continue;
        }
        at += 1 + strspn(at + 1, " \t\r\n");
        if (o.count++ == 1)
            o.second = at;
    }
    return o;
}

static bool fits_keyword(const reader *r, keyword word, outline o)
{
    char first = *(o.first ? o.first : "");
    const stil_type *stated = r->destinations.count == 1 ? r->destinations.at[0].type : NULL;
    switch (word) {
    case WORD_PHI:
        return first == '^';
    case WORD_CONS:
        return !stated || stated->kind == STIL_TYPE_TUPLE || stated->element;
    case WORD_ELEMENT:
        return o.count == 2 && *o.second != '%' && *o.second != '$';
    case WORD_CALL:
        return first == '@' || o.is_applied;
    case WORD_FUNC:
        return first == '@' || (first == '(' && o.count == 1);
    case WORD_GET:
    case WORD_SET:
        return first == '@' || (first == '$' && o.count == (word == WORD_GET ? 1 : 2));
    case WORD_OP:
        return first == '"' || (is_name_char(first) && !is_digit(first));
    default:
        /* A statement has no results, and `case`, `default` and `else` begin none. */
        return !r->destinations.count && (word <= WORD_SCOPE || word >= WORD_BREAK);
    }
}

/* Whether the word and what follows it are a literal, which is all of a right-hand side. */
static bool fits_literal(const reader *r, span word, outline o)
{
    if (!r->destinations.count || span_is(word, "at") || span_is(word, "not"))
        return false;
    if (is_literal_word(word) && !span_is(word, "bytes"))
        return o.count == 0 || (span_is(word, "nan") && word.at[word.length] == '(');
    if (o.count != 1)
        return false;
    /* A result of another type shows that the word is the operator, as it was before stil came to
     * have a type of that name. */
    const stil_type *stated = r->destinations.at[0].type, *scalar = find_scalar_type(word);
    int declared = find_declared_type(r->in.module->il, word);
    if (stated && (declared >= 0 ? stated->kind != STIL_TYPE_DECLARED + (unsigned)declared
                                 : is_vector_word(word) && stated->kind != STIL_TYPE_SIMD))
        return false;
    if (!scalar)
        return *o.first == '"' || *o.first == '(' || strncmp(o.first, "bytes", 5) == 0;
    scanner ahead = r->in.scan;
    stil_value value;
    ahead.at = o.first;
    return scan_value(&ahead, scalar, &value) && ends_operands(skip_blanks(ahead.at));
}

int homonym_meant(reader *r)
{
    if (!r->homonyms.count)
        return -1;
    span word = peek_word(r);
    const map_entry *op = word.length ? map_find(&r->homonyms, word) : NULL;
    if (!op)
        return -1;
    const map_entry *key = map_find(&r->words, word);
    const char *rest = skip_blanks(word.at + word.length);
    bool has_brackets = *rest == '<';
    outline o = outline_from(has_brackets ? skip_blanks(skip_part(rest)) : rest);
    bool fits = key ? !has_brackets && fits_keyword(r, (keyword)key->number, o)
                    : !(has_brackets && (is_literal_word(word) || find_scalar_type(word))) &&
                          fits_literal(r, word, o);
    return fits ? -1 : (int)op->number;
}
