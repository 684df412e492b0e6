/* linking.c - the names of symbols, for the linker and in the file.
 *
 * What is exported or imported has its own name for the linker, with a label if C cannot spell it.
 * The name of anything else ends in an underscore.  No function of a C library has such a name, so
 * no compiler takes it for a built-in, and none of the calls that a compiler makes up can reach it.
 */
#include "targets/common/linking.h"

#include "il/module/diagnostic.h"
#include "il/module/symbol.h"
#include "il/syntax/read_value.h"
#include "targets/common/c_text.h"
#include "targets/common/c_words.h"
#include "targets/common/namer.h"

static const char alias_key[] = "linker alias";

static bool is_identifier(const char *name)
{
    for (const char *at = name; *at; at++)
        if (!is_ascii_name_char(*at) || *at == '.')
            return false;
    return !is_digit(*name);
}

/* Compilers and their headers give a meaning to any number of such words. */
static bool is_for_compilers(const char *name)
{
    return name[0] == '_' && (name[1] == '_' || (name[1] >= 'A' && name[1] <= 'Z'));
}

/* gcc hands a label to the assembler as it is, so it must be one word there. */
static bool is_assembler_word(const char *name)
{
    for (const char *at = name; *at; at++)
        if (!is_name_char(*at) && *at != '$')
            return false;
    return !is_digit(*name) && !strchr(".$", *name);
}

/* In an object file, an at sign begins a version, and a dot a label of the compiler's. */
static bool can_be_quoted(const char *name)
{
    for (const char *at = name; *at; at++)
        if ((unsigned char)*at < ' ' || strchr("\"\\@\x7f", *at))
            return false;
    return *name != '.';
}

const char *alias_of(const symbol *s)
{
    const char *alias = s->linkage == STIL_EXPORTED ? stil_annotation(s, alias_key) : NULL;
    return alias && can_be_quoted(alias) ? alias : NULL;
}

/* ---- Before lowering ---- */

static void give_free_name(backend *b, symbol *s, stil_namer *namer)
{
    const char *name;
    do
        name = named(b, stil_fresh_name(namer, s->notes.name));
    while (*name && find_symbol(b->m, span_of(name)));
    stil_set_name(s, name);
}

void choose_exports(backend *b)
{
    stil_namer *namer = stil_new_namer(b->taken, NULL);
    EACH_SYMBOL (s, b->m) {
        const char *own = s->notes.name;
        /* Nobody has asked for these names, so they give way to all that C has. */
        if (b->exports_all && is_own_func(s)) {
            stil_set_linkage(s, STIL_EXPORTED);
            if (strcmp(own, "main") != 0 &&
                (!is_identifier(own) || *own == '_' || is_name_taken(b->taken, span_of(own))))
                give_free_name(b, s, namer);
        } else if (s->linkage == STIL_EXPORTED && s->kind != NODE_ITEM && !is_assembler_word(own)) {
            stil_annotate(s, alias_key, own);
            give_free_name(b, s, namer);
        }
    }
    stil_namer_release(namer);
}

/* ---- Clashes ---- */

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static bool has_type(const symbol *s, const char *spelled)
{
    return s->kind == NODE_FUNC && strcmp(s->type->name, spelled) == 0;
}

static bool is_own_word(const char *name)
{
    return starts_with(name, "stil.") ||
           is_among_words("stil_on_trap stil_set_trap_hook stil_trap_hook stil_stop stil_usage ",
                          name);
}

/* What else the linker would find under the name of a visible symbol, or NULL. */
static const char *find_clash(const backend *b, const symbol *s)
{
    const char *name = s->notes.name;
    const map_entry *entry = map_find(&b->table_words, span_of(name));
    word_use use = entry && !is_among_words(c_keywords, name) ? entry->number : WORD_APPEARS;
    bool is_import = s->linkage == STIL_IMPORTED, is_func = s->kind == NODE_FUNC;
    if (is_own_word(name) || (!is_import && starts_with(name, "stil_")))
        return "a name that the emitted code keeps for itself";
    if (use == WORD_DEFINED)
        return "what the C of the IL's tables defines under that name";
    if (is_import && (is_func || strcmp(name, "stderr") == 0))
        return NULL;
    if (is_among_words(iso_functions, name) || is_among_words(unasked_functions, name))
        return "what the C library has under that name, which emitted code may use";
    return use == WORD_LINKED && !is_import ? "what the C of the IL's tables uses under that name"
                                            : NULL;
}

static void check_link_name(const backend *b, symbol *s)
{
    const char *name = s->notes.name, *clash = find_clash(b, s);
    bool is_import = s->linkage == STIL_IMPORTED;
    if (is_import && strcmp(name, "stil_on_trap") == 0) {
        if (!has_type(s, "func(i32) -> ()"))
            report(blame_node(s), "@stil_on_trap is the hook for traps: import it as a function of "
                                  "one i32, with no result");
    } else if (is_import && stil_annotation(s, "variadic") && !num_fixed_params(s)) {
        report(blame_node(s),
               "[variadic=N] counts the parameters of @%s that stand before its "
               "dots, so N is at least 1 and at most their number",
               name);
    } else if (!is_assembler_word(name)) {
        report(blame_node(s),
               "C cannot ask the linker for @%s; such a name has only letters, digits, '_', '.' "
               "and '$', and begins with a letter or '_'",
               name);
    } else if (clash) {
        report(blame_node(s), "the %s @%s clashes with %s; give it another name",
               is_import ? "import" : "export", name, clash);
    }
}

static bool is_used_by_collector(const char *name)
{
    return starts_with(name, "GC_") || starts_with(name, "pthread_") ||
           is_among_words(collector_functions, name);
}

bool make_way_for_collector(backend *b)
{
    EACH_SYMBOL (s, b->m) {
        if (s->linkage != STIL_EXPORTED || s->kind == NODE_ITEM ||
            !is_used_by_collector(s->notes.name))
            continue;
        if (b->exports_all && s->kind == NODE_FUNC)
            give_free_name(b, s, b->namer);
        else
            report(blame_node(s),
                   "the export @%s clashes with what the collector of closures uses under that "
                   "name; give it another name",
                   s->notes.name);
    }
    return stil_ok(b->m);
}

bool check_link_names(backend *b)
{
    /* C's start-up code calls whatever has this name, so only a program may. */
    symbol *not_main = b->main ? NULL : find_symbol(b->m, span_of("main"));
    if (not_main && not_main->linkage == STIL_EXPORTED)
        give_free_name(b, not_main, b->namer);
    EACH_SYMBOL (s, b->m)
        if (is_visible(s) && s->kind != NODE_ITEM && (stil_func *)s != b->main &&
            (stil_func *)s != b->usage)
            check_link_name(b, s);
    return stil_ok(b->m);
}

/* ---- Identifiers ---- */

static bool keeps_own_name(const backend *b, const symbol *s)
{
    const char *own = s->notes.name;
    if ((const stil_func *)s == b->main || (const stil_func *)s == b->usage || libc_prototype(s))
        return true;
    return is_identifier(own) && !is_name_taken(b->taken, span_of(own)) &&
           (*own != '_' || (s->linkage == STIL_EXPORTED && !is_for_compilers(own)));
}

void name_symbols(backend *b)
{
    b->names = heap_zeroed(b->heap, b->m->num_symbols, sizeof *b->names);
    if (!b->names)
        return;
    /* A static name is one for the assembler too, so none may be the same as a label. */
    EACH_SYMBOL (s, b->m)
        if (is_visible(s) && !reserve_name(b->namer, span_of(s->notes.name)))
            b->heap->exhausted = true;
    EACH_SYMBOL (s, b->m)
        if (is_visible(s))
            b->names[s->id] = keeps_own_name(b, s)
                                  ? s->notes.name
                                  : named(b, stil_fresh_name(b->namer, s->notes.name));
    buffer wish = {b->heap, {0}};
    EACH_SYMBOL (s, b->m) {
        if (is_visible(s))
            continue;
        wish.text.count = 0;
        say(&wish, "%.150s_", s->notes.name);
        b->names[s->id] = named(b, stil_fresh_name(b->namer, text_of(&wish)));
    }
    vec_free(b->heap, &wish.text);
}
