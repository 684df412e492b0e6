/* names.c - giving each node a name that is unique, and that depends on the tree alone.
 *
 * The second var called x prints as %x.1, and vars with no name are numbered.  A name that looks
 * like either is quoted, so the reader can take the numbers off again.
 */
#include "il/func.h"
#include "il/syntax/keywords.h"
#include "il/syntax/spell_value.h"
#include "il/tree.h"
#include "printers/text/printer.h"

static bool is_plain(span word)
{
    return word.length > 0 && plain_length(word) == word.length;
}

void put_word(printer *p, const char *word, bool takes_suffix)
{
    span s = span_of(word);
    if (is_plain(s) && (!takes_suffix || without_suffix(s) == s.length))
        put_span(p, s.at, s.length);
    else
        spell_string(sink_of(p), s.at, s.length);
}

static bool is_bare(const printer *p, const node *n)
{
    return !name_of(n) && !notes_of(n).annotations &&
           !((p->flags & STIL_PRINT_POSITIONS) && is_known(position_of(n)));
}

static bool is_empty_arm(const printer *p, const node *arm)
{
    const block *b = first_block(p->f, arm);
    return !b->node.next && !b->node.first && !b->phis && falls_through(b) &&
           is_bare(p, &b->node) && is_bare(p, arm);
}

bool is_omitted(const printer *p, const node *arm)
{
    const node *stmt = parent_of(p->f, arm);
    if (!stmt || p->shows_all || stmt->kind == NODE_SCOPE || arm->cases || !is_empty_arm(p, arm))
        return false;
    return !arm->next || (stmt->kind == NODE_IF && !is_empty_arm(p, next_of(p->f, arm)));
}

const block *shown_pred(const printer *p, const block *pred)
{
    const node *arm = parent_of(p->f, &pred->node);
    if (!arm || arm->first != ref_of(pred) || !is_omitted(p, arm))
        return pred;
    const node *stmt = parent_of(p->f, arm);
    return stmt->kind == NODE_WHILE ? last_block(p->f, first_arm(p->f, stmt))
                                    : (const block *)prev_of(p->f, stmt);
}

static name_space space_of(const node *n)
{
    return n->kind == NODE_LOCAL   ? NAMES_LOCAL
           : n->kind == NODE_BLOCK ? NAMES_BLOCK
           : is_stmt(n)            ? NAMES_TARGET
                                   : NAMES_VAR;
}

static const char *stem_of(const printer *p, const node *n)
{
    if (name_of(n) || !is_stmt(n))
        return name_of(n);
    return n->kind == NODE_BLOCK ? block_role(p->f, n) : n->kind == NODE_WHILE ? "loop" : "scope";
}

static const char sigils[NUM_NAME_SPACES] = {'%', '$', '^', '\''};

/* Ends the snippet with a number after its first `length` bytes, if there is room. */
static void add_number(snippet *s, size_t length, uint32_t number)
{
    size_t end = length + 1;
    for (uint32_t rest = number; rest >= 10; rest /= 10)
        end++;
    if (end > sizeof s->text)
        return;
    s->length = (uint8_t)end;
    for (; end > length; number /= 10)
        s->text[--end] = (char)('0' + number % 10);
}

/* What spell_name writes, if that is short and needs no quotes. */
static void note_spelling(snippet *s, span stem, uint32_t number)
{
    if (stem.length + 2 > sizeof s->text || !is_plain(stem) || without_suffix(stem) != stem.length)
        return;
    memcpy(s->text + 1, stem.at, stem.length);
    s->text[stem.length + 1] = '.';
    if (number)
        add_number(s, stem.length + 2, number);
    else
        s->length = (uint8_t)(stem.length + 1);
}

static inline void give_name(printer *p, const node *n, name_space space)
{
    naming *given = &p->namings.at[ref_of(n)];
    if (given->number || (p->flags & STIL_PRINT_IDS))
        return;
    const char *stem = space == NAMES_VAR ? name_of(n) : stem_of(p, n);
    map_entry *entry = stem ? map_insert(&p->heap, &p->taken[space], span_of(stem)) : NULL;
    uint32_t number = entry ? (uint32_t)entry->number++ : p->num_unnamed[space]++;
    given->number = (number + 1) & INT32_MAX;
    if ((p->flags & STIL_PRINT_COLOR) || n->retired || n->erased)
        return;
    given->spelling.text[0] = sigils[space];
    if (entry)
        note_spelling(&given->spelling, (span){entry->key, entry->length}, number);
    else
        add_number(&given->spelling, 1, number);
}

static uint32_t number_of(printer *p, const node *n)
{
    if (p->flags & STIL_PRINT_IDS)
        return (is_stmt(n) ? n->id : ref_of(n)) + 1;
    give_name(p, n, space_of(n));
    return p->namings.at[ref_of(n)].number;
}

void spell_name(printer *p, const node *n)
{
    set_color(p, is_stmt(n) ? COLOR_LABEL : COLOR_VAR);
    put_span(p, &sigils[space_of(n)], 1);
    const char *stem = stem_of(p, n);
    uint32_t number = number_of(p, n) - 1;
    if (stem)
        put_word(p, stem, true);
    if (stem && number)
        put(p, ".");
    if (!stem || number)
        spell_integer(sink_of(p), number);
    set_color(p, COLOR_NONE);
}

static void name_results(printer *p, ref list)
{
    EACH_NODE (a, p->f, list) {
        if (a->type)
            give_name(p, a, NAMES_VAR);
        else
            for (uint32_t i = 0; i < num_results(a); i++)
                number_of(p, result(p->f, a, i));
    }
}

static void label(printer *p, const node *n)
{
    p->namings.at[ref_of(n)].labelled = true;
}

static void survey_block(printer *p, const block *b, ref innermost_loop)
{
    const stil_func *f = p->f;
    prefetch_pages_on(b, AHEAD);
    const node *prev = prev_of(f, &b->node), *next = next_of(f, &b->node);
    bool has_neighbour = (prev && prev->kind == NODE_BLOCK) || (next && next->kind == NODE_BLOCK);
    notes own = notes_of(b);
    bool is_shown = p->shows_all || (p->options.comment && p->options.comment(b, p->options.user));
    if (has_neighbour || is_shown || own.name || own.annotations ||
        (falls_through(b) && !is_bare(p, &b->node)))
        label(p, &b->node);
    for (uint32_t i = 0; b->phis && i < b->num_preds; i++)
        label(p, &shown_pred(p, block_at(f, preds_of(b)[i]))->node);
    if (has_target(b) && b->target != innermost_loop)
        label(p, node_at(f, b->target));
    name_results(p, b->phis);
    name_results(p, b->node.first);
}

static bool name_tree(printer *p, node *root, uint32_t *order)
{
    ref_vec loops = {0};
    EACH_WALK (w, p->f, root) {
        if (w.at->kind == NODE_BLOCK) {
            p->order.at[w.at->id] = ++*order;
            survey_block(p, (block *)w.at, loops.count ? vec_top(&loops) : 0);
        } else if (w.at->kind == NODE_WHILE && w.leaving) {
            loops.count--;
        } else if (w.at->kind == NODE_WHILE && !vec_push(&p->heap, &loops, ref_of(w.at))) {
            return false;
        }
    }
    vec_free(&p->heap, &loops);
    EACH_WALK (w, p->f, root) {
        if (name_of(w.at))
            label(p, w.at);
        if (p->namings.at[ref_of(w.at)].labelled)
            number_of(p, w.at);
    }
    return true;
}

bool name_func(printer *p, const stil_func *f, node *extra)
{
    p->f = f;
    p->namings.count = p->order.count = 0;
    for (size_t i = 0; !p->outer && i < NUM_NAME_SPACES; i++) {
        p->num_unnamed[i] = 0;
        map_clear(&p->heap, &p->taken[i]);
    }
    if (!vec_resize(&p->heap, &p->namings, f->next_ref) ||
        !vec_resize(&p->heap, &p->order, f->num_stmts))
        return false;
    for (size_t i = 0; i < num_shown_params(p, f); i++)
        number_of(p, param_at(f, i));
    EACH_NODE (local, f, f->locals)
        number_of(p, local);
    uint32_t order = 0;
    return (!f->body || name_tree(p, node_at(f, f->body), &order)) &&
           (!extra || name_tree(p, extra, &order));
}
