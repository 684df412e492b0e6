/* words.c - punctuation, words and names. */
#include <string.h>

#include "builders/readers/text/reader.h"
#include "il/notes.h"
#include "il/syntax/keywords.h"
#include "il/syntax/spell_value.h"

static size_t word_length(const reader *r, const char *at)
{
    return plain_length((span){at, (size_t)(r->in.scan.end - at)});
}

span peek_word(reader *r)
{
    const char *at = here(r);
    return (span){at, word_length(r, at)};
}

bool expect_word(reader *r, const char *word)
{
    char quoted[32] = "'";
    strncat(quoted, word, sizeof quoted - 3);
    quoted[strlen(quoted)] = '\'';
    return accept_word(r, word) || fail_expecting(&r->in, quoted);
}

static bool at_end_of_line(reader *r)
{
    char c = peek(r);
    return c == '\n' || c == '\0' || c == ';' || c == '}';
}

bool at_end_of_operands(reader *r)
{
    return at_end_of_line(r) || peek(r) == '[' || (peek(r) == 'a' && span_is(peek_word(r), "at"));
}

bool expect_end_of_line(reader *r)
{
    return accept(r, ';') || at_end_of_line(r) || fail_expecting(&r->in, "the end of the line");
}

bool read_name(reader *r, char sigil, span *name)
{
    scanner *s = &r->in.scan;
    const char *start = here(r);
    if (sigil && !expect(r, sigil))
        return false;
    if (*s->at == '"') {
        if (!scan_string(s, &r->text))
            return fail_expecting(&r->in, s->expected);
        if (strlen(r->text.at) != r->text.count || (sigil && !r->text.count))
            return fail_at(&r->in, start, "a name cannot be empty, or have a NUL in it");
        if (sigil && sigil != '@' && s->at[0] == '.' && is_digit(s->at[1]))
            s->at += 1 + strspn(s->at + 1, "0123456789");
    } else {
        size_t length = word_length(r, s->at);
        if (!length)
            return fail_expecting(&r->in, "a name");
        s->at += length;
    }
    *name = (span){start, (size_t)(s->at - start)};
    return true;
}

const char *meaning_of(reader *r, span name, bool drop_suffix)
{
    if (!is_name_char(*name.at) && *name.at != '"')
        name = (span){name.at + 1, name.length - 1};
    if (*name.at == '"') {
        scanner again = r->in.scan;
        again.at = name.at;
        return scan_string(&again, &r->text) ? r->text.at : NULL;
    }
    r->text.count = 0;
    bool copied =
        vec_extend(r->heap, &r->text, name.at, drop_suffix ? without_suffix(name) : name.length) &&
        vec_push(r->heap, &r->text, '\0');
    return copied ? r->text.at : NULL;
}

bool define_name(reader *r, map *names, span name, node *n)
{
    map_entry *entry = map_insert(r->heap, names, name);
    if (entry && entry->pointer)
        return fail_at(&r->in, name.at, "%.*s is defined twice", SPAN_ARGS(name));
    if (entry)
        entry->pointer = n;
    copy_name(n, meaning_of(r, name, true));
    return entry;
}

/* The number that a var's name is, or SIZE_MAX.  Such vars are kept in an array, which makes
 * reading a long function much faster than the map would. */
static size_t number_in(span name)
{
    size_t number = 0;
    if (name.length > 10 || (name.at[1] == '0' && name.length > 2))
        return SIZE_MAX;
    for (size_t i = 1; i < name.length; i++) {
        if (!is_digit(name.at[i]))
            return SIZE_MAX;
        number = number * 10 + (size_t)(name.at[i] - '0');
    }
    return number;
}

node *find_name(const reader *r, const map *names, span name)
{
    size_t number = names == &r->vars ? number_in(name) : SIZE_MAX;
    if (number < r->number_limit)
        return number < r->numbered.count ? node_or_null(r->f, r->numbered.at[number]) : NULL;
    const map_entry *entry = map_find(names, name);
    return entry ? entry->pointer : NULL;
}

bool define_var(reader *r, span name, node *var)
{
    size_t number = number_in(name);
    if (number >= r->number_limit)
        return define_name(r, &r->vars, name, var);
    if (number >= r->numbered.count &&
        !vec_resize(r->heap, &r->numbered,
                    number + 256 < r->number_limit ? number + 256 : r->number_limit))
        return false;
    if (r->numbered.at[number])
        return fail_at(&r->in, name.at, "%.*s is defined twice", SPAN_ARGS(name));
    r->numbered.at[number] = ref_of(var);
    return true;
}

void free_names(reader *r)
{
    map *const maps[] = {&r->vars, &r->locals, &r->labels, &r->targets};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        map_free(r->heap, maps[i]);
    vec_free(r->heap, &r->numbered);
    vec_free(r->heap, &r->loops);
    vec_free(r->heap, &r->phi_operands);
    vec_free(r->heap, &r->operands);
    vec_free(r->heap, &r->destinations);
    vec_free(r->heap, &r->results);
}
