/* statements.c - printing blocks and compound statements. */
#include "il/syntax/keywords.h"
#include "il/syntax/spell_value.h"
#include "il/tree.h"
#include "printers/text/printer.h"

/* ---- Blocks ---- */

static bool is_labelled(const printer *p, const node *n)
{
    return p->namings.at[ref_of(n)].labelled;
}

void put_exit(printer *p, const block *b)
{
    put_indent(p);
    put_colored(p, COLOR_KEYWORD, keywords[WORD_BREAK + b->node.op - STIL_EXIT_BREAK]);
    if (has_target(b) && is_labelled(p, node_at(p->f, b->target))) {
        put(p, " ");
        put_name(p, node_at(p->f, b->target));
    } else if (b->node.op == STIL_EXIT_TRAP) {
        put(p, " ");
        if (stil_trap_name(b->trap))
            put(p, stil_trap_name(b->trap));
        else
            spell_integer(sink_of(p), b->trap);
    }
    stil_types results = stil_type_results(p->f->symbol.type);
    for (uint32_t i = 0; i < num_operands(&b->node); i++) {
        put(p, i ? ", " : " ");
        put_operand(p, operand(p->f, &b->node, i), i < results.count ? results.items[i] : NULL);
    }
    put_position(p, position_of(b), true);
    end_line(p, b, false);
}

static void put_block(printer *p, const block *b)
{
    if (is_labelled(p, &b->node)) {
        put_indent(p);
        put_name(p, &b->node);
        put(p, ":");
        put_annotations(p, b);
        if (falls_through(b))
            put_position(p, position_of(b), false);
        end_line(p, b, true);
    }
    put_assigns(p, b);
    if (!falls_through(b))
        put_exit(p, b);
}

/* ---- Compound statements ---- */

static void put_cond(printer *p, const node *stmt)
{
    put_operand(p, cond_of(p->f, stmt), stmt->kind == NODE_SWITCH ? NULL : STIL_BOOL);
}

static void begin_compound(printer *p, const node *stmt)
{
    put_indent(p);
    if (is_labelled(p, stmt)) {
        put_name(p, stmt);
        put(p, ": ");
    }
    if (stmt->kind == NODE_WHILE) {
        put_colored(p, COLOR_KEYWORD,
                    !stmt->arity                          ? "loop"
                    : is_omitted(p, last_arm(p->f, stmt)) ? "do"
                                                          : "while");
    } else if (stmt->kind == NODE_SCOPE) {
        put_colored(p, COLOR_KEYWORD, "scope");
    } else {
        put_colored(p, COLOR_KEYWORD,
                    stmt->kind == NODE_SWITCH              ? "switch "
                    : is_omitted(p, first_arm(p->f, stmt)) ? "if not "
                                                           : "if ");
        put_cond(p, stmt);
    }
    put_notes(p, stmt, true);
    if (stmt->kind == NODE_SWITCH) {
        put(p, " {");
        end_line(p, stmt, false);
        p->depth++;
    }
}

static void end_compound(printer *p, const node *stmt)
{
    if (stmt->kind == NODE_SWITCH) {
        p->depth--;
        put_indent(p);
        put(p, "}");
    } else if (stmt->kind == NODE_WHILE && stmt->arity && is_omitted(p, last_arm(p->f, stmt))) {
        put_colored(p, COLOR_KEYWORD, " while ");
        put_cond(p, stmt);
    }
    end_line(p, NULL, false);
}

static void begin_arm(printer *p, const node *stmt, const node *arm)
{
    const node *before = prev_of(p->f, arm);
    if (stmt->kind == NODE_SWITCH) {
        put_indent(p);
        put_colored(p, COLOR_KEYWORD, arm->cases ? "case " : "default");
        for (size_t i = 0; arm->cases && i < arm->cases->count; i++) {
            put(p, i ? ", " : "");
            spell_integer(sink_of(p), arm->cases->at[i]);
        }
    } else if (before && stmt->kind == NODE_WHILE) {
        if (stmt->arity) {
            put(p, " ");
            put_cond(p, stmt);
        }
        put_colored(p, COLOR_KEYWORD, " do");
    } else if (before && !is_omitted(p, before)) {
        put_colored(p, COLOR_KEYWORD, " else");
    }
    put(p, " {");
    put_notes(p, arm, false);
    bool opens = stmt->kind != NODE_SWITCH && (!before || is_omitted(p, before));
    end_line(p, opens ? stmt : NULL, false);
    p->depth++;
}

static void end_arm(printer *p, const node *stmt)
{
    p->depth--;
    put_indent(p);
    put(p, "}");
    if (stmt->kind == NODE_SWITCH)
        end_line(p, NULL, false);
}

void put_stmt(printer *p, node *root)
{
    EACH_WALK (w, p->f, root) {
        const node *n = w.at;
        if (n->kind == NODE_BLOCK)
            put_block(p, (const block *)n);
        else if (n->kind != NODE_SEQ)
            (w.leaving ? end_compound : begin_compound)(p, n);
        else if (n == root)
            continue;
        else if (w.leaving)
            end_arm(p, parent_of(p->f, n));
        else if (is_omitted(p, n))
            w.leaving = true;
        else
            begin_arm(p, parent_of(p->f, n), n);
    }
}
