/* statements.c - the tree as C's statements, in the forms that plans.c chooses. */
#include <inttypes.h>

#include "il/notes.h"
#include "il/tree.h"
#include "il/types/value.h"
#include "targets/c/plans.h"

/* ---- Lines ---- */

/* Deeper code lines up, so that a deep nest is not mostly blanks. */
static const char *indent_for(size_t depth)
{
    static const char blanks[] = "                                        "
                                 "                                        ";
    return 4 * depth < sizeof blanks ? blanks + sizeof blanks - 1 - 4 * depth : blanks;
}

void begin_line_at(writer *w, stil_pos position)
{
    /* A line that has no position must not be taken for the next one of the source. */
    if (!position.line || position.line > INT32_MAX || !position.source)
        position = w->last_line;
    if ((w->flags & STIL_PRINT_POSITIONS) && position.source &&
        (position.source != w->line.source || position.line != w->line.line)) {
        say(&w->code, "#line %" PRIu32, position.line);
        if (position.source != w->line.source) {
            say_text(&w->code, " ");
            say_string(&w->code, position.source->name, strlen(position.source->name));
        }
        say_text(&w->code, "\n");
        w->line = position;
    }
    w->last_line = position;
    say_text(&w->code, indent_for(w->depth));
}

void begin_line(writer *w, const node *at)
{
    begin_line_at(w, at ? position_of(at) : (stil_pos){0});
}

void end_line(writer *w, const char *last_words)
{
    say_text(&w->code, last_words);
    say_text(&w->code, "\n");
    w->line.line++;
}

static void say_line(writer *w, const node *at, const char *text)
{
    begin_line(w, at);
    end_line(w, text);
}

/* It has no code, so it needs no place in the source. */
static void close_braces(writer *w, const char *text)
{
    say(&w->code, "%s%s", indent_for(--w->depth), text);
}

/* ---- Labels ---- */

static const char *label_for(const planner *p, const node *stmt, bool at_start)
{
    writer *w = p->w;
    if (!vec_resize(w->b.heap, &w->labels, 2 * (size_t)p->f->num_stmts))
        return "";
    uint32_t *number = &w->labels.at[2 * stmt->id + at_start];
    if (!*number) {
        const char *role = stmt->kind == NODE_SEQ ? "arm" : at_start ? "again" : "done";
        say(&w->scratch, "%s%s%s", name_of(stmt) ? name_of(stmt) : "", name_of(stmt) ? "_" : "",
            role);
        const char *name = named(&w->b, stil_fresh_name(w->namer, text_of(&w->scratch)));
        w->scratch.text.count = 0;
        if (!vec_push(w->b.heap, &w->label_names, name))
            return "";
        *number = w->label_names.count;
    }
    return w->label_names.at[*number - 1];
}

static void say_label(const planner *p, const node *stmt, bool at_start)
{
    say(&p->w->code, "%s%s", indent_for(p->w->depth - 1), label_for(p, stmt, at_start));
    end_line(p->w, ":;");
}

static void end_with_goto(const planner *p, const node *stmt, bool at_start)
{
    plan_of(p, stmt)->ends_with_label |= !at_start;
    say(&p->w->code, "goto %s", label_for(p, stmt, at_start));
    end_line(p->w, ";");
}

static void say_goto(const planner *p, const node *at, const node *stmt, bool at_start)
{
    begin_line(p->w, at);
    end_with_goto(p, stmt, at_start);
}

/* ---- Blocks ---- */

static void say_return(writer *w, const block *b)
{
    const stil_func *f = w->f;
    const stil_type *type = f->symbol.type;
    for (uint32_t i = 0; has_out_params(type) && i < type->num_results; i++) {
        const stil_type *result = type->parts[type->num_params + i];
        void *bytes = b->node.op == STIL_EXIT_DIE ? heap_alloc(w->b.heap, result->size) : NULL;
        begin_line(w, &b->node);
        say(&w->code, "*%s = ", w->outs[i]);
        if (bytes) {
            write_default(result, bytes);
            say_literal(w, &w->code, result, bytes, BINDS_LOOSELY);
        } else if (b->node.op != STIL_EXIT_DIE) {
            say_value(w, operand(f, &b->node, i), BINDS_LOOSELY);
        }
        heap_free(w->b.heap, bytes);
        end_line(w, ";");
    }
    bool is_last = b == last_block(f, node_at(f, f->body));
    if (type->kind == STIL_TYPE_METHOD) {
        static const char *const statuses[] = {
            "return 0; /* active */", "return 1; /* stabilized */", "return 2; /* died */"};
        say_line(w, &b->node, statuses[status_of(b)]);
    } else if (type->num_results == 1) {
        begin_line(w, &b->node);
        say_text(&w->code, "return ");
        say_value(w, operand(f, &b->node, 0), BINDS_LOOSELY);
        end_line(w, ";");
    } else if (!is_last) {
        say_line(w, &b->node, "return;");
    }
}

static void say_block(const planner *p, const block *b)
{
    writer *w = p->w;
    const stil_func *f = p->f;
    EACH_NODE (a, f, b->node.first)
        if (!w->vars.nesting[ref_of(a)].nests)
            say_assignment(w, a);
    if (!falls_through(b) || !branch_of(f, b))
        say_copies(w, b);
    if (has_target(b) && is_direct(p, b)) {
        say_line(w, &b->node, b->node.op == STIL_EXIT_BREAK ? "break;" : "continue;");
    } else if (has_target(b)) {
        say_goto(p, &b->node, node_at(f, b->target), b->node.op == STIL_EXIT_CONTINUE);
    } else if (b->node.op == STIL_EXIT_TRAP) {
        begin_line(w, &b->node);
        say_stop(w, &w->code, b->trap, &b->node);
        end_line(w, ";");
    } else if (!falls_through(b) ||
               (b->node.reachable && b == last_block(f, node_at(f, f->body)))) {
        say_return(w, b);
    }
}

static bool runs_on(const planner *p, const node *seq)
{
    const block *last = last_block(p->f, seq);
    return last->node.reachable && falls_through(last);
}

/* ---- Compound statements ---- */

static void say_test(writer *w, const char *word, const node *stmt, bool negated)
{
    /* An expression of small literals is an int, and may not hold the values of the cases. */
    const node *cond = cond_of(w->f, stmt);
    bool is_widened = cond->type == STIL_TYPE_I64 && !w->vars.of_var[ref_of(cond)];
    say(&w->code, "%s (%s", word, is_widened ? "(int64_t)" : "");
    if (negated)
        say_negation(w, cond);
    else
        say_value(w, cond, is_widened ? BINDS_AS_PREFIX : BINDS_LOOSELY);
    say_text(&w->code, ")");
}

static void open_braces(writer *w)
{
    end_line(w, " {");
    w->depth++;
}

static void say_cases(const planner *p, const node *arm, bool is_flat)
{
    writer *w = p->w;
    const stil_type *type = type_of(p->f, cond_of(p->f, parent_of(p->f, arm)));
    for (size_t i = 0, count = arm->cases ? arm->cases->count : 1; i < count; i++) {
        say(&w->code, "%s%s", indent_for(w->depth), arm->cases ? "case " : "default");
        if (arm->cases)
            say_initializer(w, &w->code, type, &arm->cases->at[i]);
        if (i + 1 < count)
            end_line(w, ":");
    }
    say_text(&w->code, is_flat ? ": " : ":");
    if (is_flat)
        end_with_goto(p, arm, true);
    else
        open_braces(w);
}

static void open_statement(const planner *p, const node *stmt)
{
    writer *w = p->w;
    const plan *own = plan_of(p, stmt);
    say_hoisted(w, stmt);
    if (own->begins_with_label)
        say_label(p, stmt, true);
    if (!is_branch(stmt) &&
        (own->form == FORM_FLAT || (stmt->kind == NODE_SCOPE && own->form != FORM_DO)))
        return;
    if (own->form != FORM_CHAINED)
        begin_line(w, stmt);
    if (stmt->kind == NODE_SWITCH) {
        say_test(w, "switch", stmt, false);
        end_line(w, " {");
        EACH_NODE (arm, p->f, own->form == FORM_FLAT ? stmt->first : 0)
            say_cases(p, arm, true);
        if (own->form == FORM_FLAT)
            say_line(w, NULL, "}");
    } else if (own->form == FORM_FLAT) {
        say_test(w, "if", stmt, true);
        say_text(&w->code, " ");
        end_with_goto(p, last_arm(p->f, stmt), true);
    } else {
        if (stmt->kind == NODE_IF)
            say_test(w, "if", stmt, written_arm(p, stmt, false)->next == 0);
        else
            say_text(&w->code, own->form == FORM_DO ? "do" : "for (;;)");
        open_braces(w);
    }
}

/* The test between a loop's header and its body. */
static void say_loop_test(const planner *p, const node *loop)
{
    writer *w = p->w;
    const block *test = last_block(p->f, first_arm(p->f, loop));
    bool is_flat = plan_of(p, loop)->form == FORM_FLAT;
    begin_line(w, loop);
    say_test(w, "if", loop, true);
    if (!is_flat && !has_copies(p->f, &w->vars, test)) {
        end_line(w, " break;");
        return;
    }
    open_braces(w);
    say_copies(w, test);
    if (is_flat)
        say_goto(p, loop, loop, false);
    else
        say_line(w, loop, "break;");
    close_braces(w, "}");
    end_line(w, "");
}

static bool has_chained_if(const planner *p, const node *arm)
{
    const node *first = next_of(p->f, &first_block(p->f, arm)->node);
    return first && is_compound(first) && plan_of(p, first)->form == FORM_CHAINED;
}

static void open_arm(const planner *p, const node *stmt, const node *arm)
{
    writer *w = p->w;
    form own = (form)plan_of(p, stmt)->form;
    if (stmt->kind == NODE_WHILE && !arm->next) {
        if (stmt->arity)
            say_loop_test(p, stmt);
        say_hoisted(w, arm);
    } else if (own == FORM_FLAT &&
               (stmt->kind == NODE_SWITCH || (stmt->kind == NODE_IF && !arm->next))) {
        say_label(p, arm, true);
    } else if (stmt->kind == NODE_SWITCH) {
        say_cases(p, arm, false);
    } else if (stmt->kind == NODE_IF && own != FORM_FLAT && written_arm(p, stmt, true) == arm) {
        close_braces(w, has_chained_if(p, arm) ? "} else " : "} else");
        if (!has_chained_if(p, arm))
            open_braces(w);
    }
}

static void close_arm(const planner *p, const node *stmt, const node *arm)
{
    bool is_flat = plan_of(p, stmt)->form == FORM_FLAT;
    if (is_flat && runs_on(p, arm) &&
        (is_branch(stmt) ? arm->next != 0 : stmt->kind == NODE_WHILE && !arm->next))
        say_goto(p, NULL, stmt, stmt->kind == NODE_WHILE);
    if (!is_flat && stmt->kind == NODE_SWITCH) {
        if (runs_on(p, arm))
            say_line(p->w, NULL, "break;");
        close_braces(p->w, "}");
        end_line(p->w, "");
    }
}

static void close_statement(const planner *p, const node *stmt)
{
    writer *w = p->w;
    const plan *own = plan_of(p, stmt);
    bool is_closed = stmt->kind == NODE_IF ? has_chained_if(p, last_arm(p->f, stmt))
                                           : stmt->kind == NODE_SCOPE && own->form != FORM_DO;
    if (own->form != FORM_FLAT && !is_closed) {
        w->depth += stmt->kind == NODE_SWITCH;
        close_braces(w, own->form == FORM_DO ? "} while (0);" : "}");
        end_line(w, "");
    }
    if (own->ends_with_label)
        say_label(p, stmt, false);
}

void say_body(writer *w)
{
    const stil_func *f = w->f;
    const planner p = {w, f, heap_zeroed(w->b.heap, f->num_stmts, sizeof(plan))};
    if (!p.plans)
        return;
    make_plans(&p);
    EACH_WALK (step, f, node_at(f, f->body)) {
        const node *n = step.at;
        if (n->kind == NODE_BLOCK)
            say_block(&p, (const block *)n);
        else if (n->kind != NODE_SEQ)
            (step.leaving ? close_statement : open_statement)(&p, n);
        else if (n->parent)
            (step.leaving ? close_arm : open_arm)(&p, parent_of(f, n), n);
    }
    heap_free(w->b.heap, p.plans);
}
