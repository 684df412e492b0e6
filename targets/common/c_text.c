/* c_text.c - the words in the C that tables hold. */
#include "targets/common/c_text.h"

#include "targets/common/backend.h"

bool has_c_meaning(const stil_op_desc *op)
{
    return has_c_text(op) || is_stock_op(op);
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
        if (t.kind == TOKEN_WORD && !is_field_of(op, t.text))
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
        if (t.kind == TOKEN_WORD && depth == 0)
            note_word(h, words, t.text, is_followed_by(at, "([=,;") ? declared : WORD_APPEARS);
        else if (t.kind == TOKEN_WORD && d.function.at && is_followed_by(at, "("))
            note_word(h, words, t.text, WORD_LINKED);
        else if (t.kind == TOKEN_WORD && is_enum)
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
