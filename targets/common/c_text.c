/* c_text.c - the tokens, declarations and words of the C that tables hold. */
#include "targets/common/c_text.h"

#include "il/syntax/read_value.h"
#include "targets/common/backend.h"

token next_token(const char **at)
{
    const char *start = *at + strspn(*at, " \t\n"), *end = start;
    if (*start == '"' || *start == '\'') {
        for (end++; *end && *end != *start; end++)
            end += *end == '\\' && end[1];
        end += *end != '\0';
    } else {
        while (is_name_char(*end) && (*end != '.' || is_digit(*start)))
            end++;
    }
    *at = end + (end == start && *end);
    return (token){{start, (size_t)(*at - start)},
                   end > start && is_name_char(*start) && !is_digit(*start)};
}

bool is_mark(token t, const char *marks)
{
    return t.text.length == 1 && !t.is_word && strchr(marks, *t.text.at);
}

declaration next_declaration(const char **at)
{
    declaration d = {.start = *at + strspn(*at, " ")};
    span called = {0};
    token before = {{0}, false};
    size_t depth = 0;
    for (token t; (t = next_token(at)).text.length; before = t) {
        if (depth == 0 && is_mark(t, "(") && before.is_word && *before.text.at != '_' && !called.at)
            called = before.text;
        if (depth == 0 && is_mark(t, "{") && is_mark(before, ")"))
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
        for (token t; (t = next_token(&at)).text.length;)
            if (span_is(t.text, name))
                return true;
    }
    return false;
}

bool has_c_meaning(const stil_op_desc *op)
{
    for (unsigned i = 0; i < op->num_attrs; i++)
        if (op->attrs[i].kind > STIL_ATTR_STRING && mentions(op, op->attrs[i].name))
            return false;
    return stil_find_clause(op->clauses, STIL_CLAUSE_C) || is_stock_op(op) ||
           (!op->num_results && stil_find_clause(op->clauses, STIL_CLAUSE_TRAP_IF) &&
            !(stil_op_traits(op) & (STIL_READS | STIL_WRITES)));
}

/* ---- Words ---- */

static void note_word(heap *h, map *words, span word, word_use use)
{
    map_entry *entry = map_insert(h, words, word);
    if (entry && entry->number < use)
        entry->number = use;
}

static bool is_field_of(const stil_op_desc *op, span word)
{
    for (unsigned i = 0; op && i < op->num_operands + op->num_attrs; i++) {
        const char *name =
            (i < op->num_attrs ? op->attrs[i] : op->operands[i - op->num_attrs]).name;
        if (name && span_is(word, name))
            return true;
    }
    return false;
}

static bool is_followed_by(const char *at, const char *marks)
{
    return is_mark(next_token(&at), marks);
}

void add_words(heap *h, map *words, const char *text, const stil_op_desc *op)
{
    for (token t; text && (t = next_token(&text)).text.length;)
        if (t.is_word && !is_field_of(op, t.text))
            note_word(h, words, t.text, is_followed_by(text, "(") ? WORD_LINKED : WORD_APPEARS);
}

/* Those are what it declares, the constants of its enums, and the functions that it calls. */
static void add_words_of_declaration(heap *h, map *words, declaration d)
{
    word_use declared = d.function.at ? WORD_DEFINED : WORD_LINKED;
    bool is_enum = false;
    size_t depth = 0;
    for (const char *at = d.start; at < d.end;) {
        token t = next_token(&at);
        is_enum |= depth == 0 && !d.function.at && span_is(t.text, "enum");
        if (depth == 0 && (span_is(t.text, "static") || span_is(t.text, "typedef")))
            declared = *t.text.at == 's' ? WORD_DEFINED : WORD_APPEARS;
        if (t.is_word && depth == 0)
            note_word(h, words, t.text, is_followed_by(at, "([=,;") ? declared : WORD_APPEARS);
        else if (t.is_word && d.function.at && is_followed_by(at, "("))
            note_word(h, words, t.text, WORD_LINKED);
        else if (t.is_word && is_enum)
            note_word(h, words, t.text, WORD_APPEARS);
        depth += is_mark(t, "({") ? 1 : is_mark(t, ")}") && depth ? (size_t)-1 : 0;
    }
}

static void add_prelude_words(heap *h, map *words, const stil_il *il)
{
    for (size_t i = 0; il && i < il->num_preludes; i++)
        for (const char *at = il->preludes[i]; *at;)
            add_words_of_declaration(h, words, next_declaration(&at));
}

void add_table_words(heap *h, map *words, const stil_il *il)
{
    add_prelude_words(h, words, il->parent);
    add_prelude_words(h, words, il);
    for (size_t i = il->parent ? il->parent->num_ops : 0; il != base_il() && i < il->num_ops; i++)
        for (const stil_clause *c = il->ops[i]->clauses; c && c->kind != STIL_CLAUSE_END; c++)
            if (c->kind == STIL_CLAUSE_C || c->kind == STIL_CLAUSE_TRAP_IF)
                add_words(h, words, c->text, il->ops[i]);
    for (size_t i = 0; i < il->num_types; i++)
        add_words(h, words, il->types[i]->c_type, NULL);
}
