/* tokens.c - C's tokens.  The preprocessor has already taken the comments out. */
#include "passes/meanings/tokens.h"

#include "il/syntax/read_value.h"

static bool is_word_char(char c)
{
    return is_name_char(c) && c != '.';
}

static const char *end_of_quoted(const char *quote)
{
    const char *end = quote + 1;
    for (; *end && *end != *quote; end++)
        end += *end == '\\' && end[1];
    return end + (*end != '\0');
}

static const char *end_of_number(const char *end)
{
    while (is_name_char(*end) || ((*end == '+' || *end == '-') && strchr("eEpP", end[-1])))
        end++;
    return end;
}

static const char *end_of_mark(const char *start)
{
    const bool is_doubled = start[1] == *start;
    if (is_doubled && (*start == '<' || *start == '>'))
        return start + 2 + (start[2] == '=');
    if ((is_doubled && strchr("+-&|", *start)) || (*start == '-' && start[1] == '>'))
        return start + 2;
    return start + 1 + (start[1] == '=' && strchr("+-*/%&|^<>=!", *start));
}

token next_token(const char **at)
{
    const char *start = *at;
    while (*start == ' ' || (*start >= '\t' && *start <= '\r'))
        start++;
    const char *end = start;
    token_kind kind = TOKEN_END;
    if (is_digit(*start) || (*start == '.' && is_digit(start[1]))) {
        kind = TOKEN_NUMBER;
        end = end_of_number(start);
    } else if (*start) {
        while (is_word_char(*end))
            end++;
        /* A short word before a quote is its prefix, as in L'a' or u8"a". */
        if ((*end == '"' || *end == '\'') && end - start <= 2)
            kind = TOKEN_QUOTED;
        else
            kind = end > start ? TOKEN_WORD : TOKEN_MARK;
        end = kind == TOKEN_QUOTED ? end_of_quoted(end) : end > start ? end : end_of_mark(start);
    }
    *at = end;
    return (token){{start, (size_t)(end - start)}, kind};
}

bool is_mark(token t, const char *marks)
{
    return t.kind == TOKEN_MARK && t.text.length == 1 && strchr(marks, *t.text.at);
}

declaration next_declaration(const char **at)
{
    declaration d = {.start = *at + strspn(*at, " ")};
    span called = {0};
    token before = {{0}, TOKEN_END};
    size_t depth = 0;
    bool has_value = false; /* so a brace begins an initial value, and no body */
    for (token t; (t = next_token(at)).kind != TOKEN_END; before = t) {
        if (depth == 0 && is_mark(t, "(") && before.kind == TOKEN_WORD && *before.text.at != '_' &&
            !called.at)
            called = before.text;
        has_value |= depth == 0 && is_mark(t, "=");
        if (depth == 0 && is_mark(t, "{") && is_mark(before, ")") && !has_value)
            d.function = called;
        depth += is_mark(t, "({") ? 1 : is_mark(t, ")}") && depth ? (size_t)-1 : 0;
        if (depth == 0 && is_mark(t, d.function.at ? "}" : ";"))
            break;
    }
    d.end = *at;
    return d;
}

bool mentions(const stil_op_desc *op, const char *name)
{
    for (const stil_clause *c = op->clauses; name && c && c->kind != STIL_CLAUSE_END; c++) {
        const char *at = c->kind == STIL_CLAUSE_C || c->kind == STIL_CLAUSE_TRAP_IF ? c->text : "";
        for (token t; (t = next_token(&at)).kind != TOKEN_END;)
            if (span_is(t.text, name))
                return true;
    }
    return false;
}

bool has_c_text(const stil_op_desc *op)
{
    for (unsigned i = 0; i < op->num_attrs; i++)
        if (op->attrs[i].kind > STIL_ATTR_STRING && mentions(op, op->attrs[i].name))
            return false;
    return stil_find_clause(op->clauses, STIL_CLAUSE_C) ||
           (!op->num_results && stil_find_clause(op->clauses, STIL_CLAUSE_TRAP_IF) &&
            !(stil_op_traits(op) & (STIL_READS | STIL_WRITES)));
}
