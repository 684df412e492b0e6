/* statements.c - reads the body of a function.
 *
 * The tree is built from the top down, and is attached to the function and given edges only when it
 * is complete.  Until then, two fields of its nodes are borrowed: `is_open` marks the loops and
 * scopes that the reader is inside, and `op` holds the keyword of a compound statement.
 */
#include "builders/readers/text/reader.h"
#include "il/edit/block.h"
#include "il/edit/splice.h"
#include "il/edit/stmt.h"
#include "il/edit/typing.h"
#include "il/notes.h"
#include "il/syntax/keywords.h"
#include "il/tree.h"

enum { WORD_IF_NOT = NUM_WORDS };

bool reopen_block(reader *r)
{
    if (!falls_through(r->current)) {
        r->current = add_block(r->f, parent_of(r->f, &r->current->node));
        r->fresh = true;
    }
    return r->current;
}

static bool read_label(reader *r)
{
    span name;
    if (!read_name(r, '^', &name) || !expect(r, ':'))
        return false;
    if (!r->fresh && !(r->current = add_block(r->f, parent_of(r->f, &r->current->node))))
        return false;
    r->fresh = false;
    return define_name(r, &r->labels, name, &r->current->node) && read_notes(r, r->current);
}

/* ---- Exits ---- */

static bool read_jump(reader *r, stil_exit_kind kind, const char *start)
{
    const node *target = r->loops.count ? node_at(r->f, vec_top(&r->loops)) : NULL;
    if (peek(r) == '\'') {
        span name;
        if (!read_name(r, '\'', &name))
            return false;
        target = find_name(r, &r->targets, name);
        if (!target || !target->is_open)
            return fail_at(&r->in, name.at, "no loop or scope around this is called %.*s",
                           SPAN_ARGS(name));
    }
    if (!target)
        return fail_at(&r->in, start, "there is no loop around this; to leave a scope, name it");
    set_jump_exit(r->f, r->current, kind, target);
    return check_target(r->f, kind, (const stil_stmt *)target);
}

static bool read_trap(reader *r)
{
    const char *start = here(r);
    for (stil_trap_code code = 1; stil_trap_name(code); code++)
        if (accept_word(r, stil_trap_name(code)))
            return set_trap_exit(r->f, r->current, code);
    int64_t code = 0;
    if (!is_digit(*start))
        return fail_expecting(&r->in, "a trap code, such as 'unreachable' or 256");
    if (!read_integer(r, &code))
        return false;
    return code == (uint32_t)code ? set_trap_exit(r->f, r->current, (uint32_t)code)
                                  : fail_at(&r->in, start, "a trap code must fit in 32 bits");
}

static bool read_results_of_exit(reader *r, stil_exit_kind kind)
{
    stil_types types = stil_type_results(r->f->symbol.type);
    r->operands.count = 0;
    for (bool more = !at_end_of_operands(r); more; more = accept_comma(r)) {
        uint32_t i = r->operands.count;
        node *var = read_operand(r, i < types.count ? types.items[i] : NULL);
        if (!var || !vec_push(r->heap, &r->operands, (stil_var *)var))
            return false;
    }
    return set_exit(r->f, r->current, kind, r->operands.at, r->operands.count);
}

static bool read_exit(reader *r, keyword word, const char *start)
{
    stil_exit_kind kind = (stil_exit_kind)(STIL_EXIT_BREAK + word - WORD_BREAK);
    if (!reopen_block(r))
        return false;
    set_position(r->current, r->f->origin);
    r->fresh = false;
    bool ok = kind <= STIL_EXIT_CONTINUE ? read_jump(r, kind, start)
              : kind == STIL_EXIT_TRAP   ? read_trap(r)
                                         : read_results_of_exit(r, kind);
    return ok && read_notes(r, r->current) && expect_end_of_line(r);
}

/* ---- Compound statements ---- */

static bool begin_arm(reader *r, node *arm)
{
    if (!arm)
        return false;
    r->current = first_block(r->f, arm);
    r->fresh = true;
    scan_lines(&r->in.scan);
    return expect(r, '{') && read_notes(r, arm);
}

/* Marks an arm that the text leaves out, for the phis that name it by the block before it. */
static bool omit_arm(const reader *r, const node *arm)
{
    if (arm)
        first_block(r->f, arm)->node.is_omitted = true;
    return arm;
}

static node *read_cond(reader *r, node_kind kind)
{
    node *var = reopen_block(r) ? read_operand(r, kind == NODE_SWITCH ? NULL : STIL_BOOL) : NULL;
    return var && type_cond(blame_func(r->f), kind, var) ? var : NULL;
}

static bool end_compound(reader *r, node *stmt)
{
    r->loops.count -= stmt->kind == NODE_WHILE;
    stmt->is_open = false;
    stmt->op = 0;
    r->current = block_at(r->f, stmt->next);
    r->fresh = true;
    return true;
}

static bool read_case_values(reader *r, node *arm)
{
    VEC(int64_t) values = {0};
    bool ok = true;
    do {
        int64_t value = 0;
        ok = read_integer(r, &value) && vec_push(r->heap, &values, value);
    } while (ok && accept_comma(r));
    ok = ok && set_case_values(r->f, arm, (stil_ints){values.at, values.count});
    vec_free(r->heap, &values);
    return ok;
}

static bool next_case(reader *r, node *stmt)
{
    scan_lines(&r->in.scan);
    r->f->origin = locate(&r->in, here(r));
    if (accept_word(r, "default"))
        return begin_arm(r, add_arm(r->f, stmt));
    if (accept_word(r, "case")) {
        node *arm = add_arm(r->f, stmt);
        return arm && read_case_values(r, arm) && begin_arm(r, arm);
    }
    if (!accept(r, '}'))
        return fail_expecting(&r->in, "'case', 'default' or '}'");
    return (has_default_arm(r->f, stmt) || omit_arm(r, add_arm(r->f, stmt))) &&
           check_arms(blame_inner(stmt), stmt) && end_compound(r, stmt);
}

static bool name_target(reader *r, span name, node *stmt)
{
    /* A name can be used again once its statement has ended. */
    map_entry *earlier = map_find(&r->targets, name);
    if (earlier && !((node *)earlier->pointer)->is_open)
        earlier->pointer = NULL;
    return define_name(r, &r->targets, name, stmt);
}

static bool begin_compound(reader *r, keyword word, span name)
{
    stil_func *f = r->f;
    node_kind kind = word == WORD_IF       ? NODE_IF
                     : word == WORD_SWITCH ? NODE_SWITCH
                     : word == WORD_SCOPE  ? NODE_SCOPE
                                           : NODE_WHILE;
    bool negated = kind == NODE_IF && accept_word(r, "not"),
         tests = kind == NODE_IF || kind == NODE_SWITCH;
    if (tests && name.at)
        return fail_at(&r->in, name.at, "only a loop or a scope takes a name");
    node *cond = tests ? read_cond(r, kind) : NULL;
    node *stmt = (cond || !tests) && reopen_block(r)
                     ? add_compound(f, parent_of(f, &r->current->node), kind)
                     : NULL;
    if (!stmt || (name.at && !name_target(r, name, stmt)) || !read_notes(r, stmt) ||
        (kind == NODE_WHILE && !vec_push(r->heap, &r->loops, ref_of(stmt))))
        return false;
    if (cond)
        set_cond(f, stmt, cond);
    stmt->is_open = true;
    stmt->op = (uint16_t)(negated ? WORD_IF_NOT : word);
    if (kind == NODE_SWITCH)
        return expect(r, '{') && next_case(r, stmt);
    return begin_arm(r, negated ? last_arm(f, stmt) : first_arm(f, stmt));
}

/* Accepts a word that may stand on a later line than the brace before it. */
static bool accept_else(reader *r)
{
    const char *start = r->in.scan.at;
    scan_lines(&r->in.scan);
    if (accept_word(r, "else"))
        return true;
    r->in.scan.at = start;
    return false;
}

static bool end_header(reader *r, node *loop)
{
    if (loop->op == WORD_DO)
        scan_lines(&r->in.scan);
    if (loop->op == WORD_DO && !expect_word(r, "while"))
        return false;
    if (loop->op != WORD_LOOP) {
        r->f->origin = locate(&r->in, here(r));
        node *cond = read_cond(r, NODE_WHILE);
        if (!cond)
            return false;
        set_cond(r->f, loop, cond);
    }
    if (loop->op == WORD_WHILE && !expect_word(r, "do"))
        return false;
    if (loop->op == WORD_WHILE || (loop->op == WORD_LOOP && accept_word(r, "do")))
        return begin_arm(r, last_arm(r->f, loop));
    return omit_arm(r, last_arm(r->f, loop)) && end_compound(r, loop);
}

/* Goes on after the brace that closes an arm of `stmt`. */
static bool end_arm(reader *r, node *stmt)
{
    bool was_first = r->current->node.parent == stmt->first;
    if (stmt->kind == NODE_SWITCH)
        return next_case(r, stmt);
    if (stmt->kind == NODE_WHILE && was_first)
        return end_header(r, stmt);
    if (stmt->kind == NODE_IF && was_first == (stmt->op == WORD_IF)) {
        node *other = was_first ? last_arm(r->f, stmt) : first_arm(r->f, stmt);
        if (accept_else(r))
            return begin_arm(r, other);
        omit_arm(r, other);
    }
    return end_compound(r, stmt);
}

/* ---- Bodies ---- */

static bool read_statement(reader *r)
{
    const char *start = here(r);
    span name = {0};
    r->f->origin = locate(&r->in, start);
    if (*start == '^')
        return read_label(r);
    if (*start == '\'' && (!read_name(r, '\'', &name) || !expect(r, ':')))
        return false;
    span word = peek_word(r);
    const map_entry *known = word.length ? map_find(&r->words, word) : NULL;
    keyword key = known && known->number < NUM_WORDS ? (keyword)known->number : NUM_WORDS;
    if (key > WORD_SCOPE && name.at)
        return fail_expecting(&r->in, "a loop or a scope");
    r->destinations.count = 0;
    if (key > WORD_LOCAL || (key > WORD_SCOPE && key < WORD_BREAK) || homonym_meant(r) >= 0)
        return read_assignment(r) && expect_end_of_line(r);
    r->in.scan.at += word.length;
    if (key == WORD_LOCAL)
        return read_local(r) && expect_end_of_line(r);
    return key <= WORD_SCOPE ? begin_compound(r, key, name) : read_exit(r, key, start);
}

bool read_body(reader *r)
{
    stil_func *f = r->f;
    node *body = add_arm(f, NULL);
    r->loops.count = r->phi_operands.count = 0;
    if (!begin_arm(r, body))
        return false;
    for (;;) {
        scan_lines(&r->in.scan);
        if (accept(r, ';'))
            continue;
        if (!accept(r, '}')) {
            if (!read_statement(r))
                return false;
        } else if (!enclosing(f, &r->current->node)) {
            break;
        } else if (!end_arm(r, enclosing(f, &r->current->node))) {
            return false;
        }
    }
    /* A fault with no place of its own, such as running off the end, points at the brace. */
    f->origin = locate(&r->in, r->in.scan.at - 1);
    attach_body(f, body);
    bool ok = stil_ok(r->in.module) && complete_phis(r);
    ok = ok && stil_verify(f);
    f->origin = (stil_pos){0};
    return ok;
}
