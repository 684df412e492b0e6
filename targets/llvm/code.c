/* code.c - functions in LLVM IR.  Each block stays one block, so its phis carry over as they are.
 */
#include <inttypes.h>

#include "il/literal.h"
#include "il/notes.h"
#include "il/tree.h"
#include "targets/llvm/writer.h"

/* ---- Assignments ---- */

static void say_cons(llvm_writer *w, const node *a)
{
    const char *type = llvm_type(w, type_of(w->f, a));
    temporary so_far = {"undef"};
    for (uint32_t i = 0; i + 1 < num_operands(a); i++)
        so_far = instruction(w, "insertvalue %s %s, %s, %" PRIu32, type, so_far.name,
                             stored_form(w, operand(w->f, a, i)), i);
    uint32_t last = num_operands(a) - 1;
    const char *value = num_operands(a) ? stored_form(w, operand(w->f, a, last)) : NULL;
    begin_definition(w, a);
    if (value)
        say(&w->line, "insertvalue %s %s, %s, %" PRIu32, type, so_far.name, value, last);
    else
        say(&w->line, "freeze %s zeroinitializer", type);
    end_instruction(w);
}

static void say_element(llvm_writer *w, const node *a)
{
    const node *whole = operand(w->f, a, 0);
    const stil_type *type = type_of(w->f, whole), *part = type_of(w->f, a);
    temporary read = begin_reading(w, a);
    if (whole->kind == NODE_LITERAL) { /* which may be far longer than its element */
        say(&w->line, "freeze %s ", memory_type(w, part));
        say_constant(w, &w->line, part,
                     (const char *)literal_bytes(type, whole) +
                         stil_type_element_offset(type, a->operands[1]));
    } else {
        say(&w->line, "extractvalue %s, %" PRIu32, typed_text(w, whole), a->operands[1]);
    }
    end_reading(w, a, read);
}

static void say_assignment(llvm_writer *w, const node *a)
{
    const stil_func *f = w->f;
    locate_at(w, position_of(a));
    if (a->kind == NODE_OP) {
        say_operation(w, a);
    } else if (a->kind == NODE_CONS) {
        say_cons(w, a);
    } else if (callee_type(f, a)) {
        say_call(w, a);
    } else if (a->kind == NODE_GET_GLOBAL) {
        load(w, a, w->b.names[a->spill->symbol->id]);
    } else if (a->kind == NODE_SET_GLOBAL) {
        store(w, operand(f, a, 0), w->b.names[a->spill->symbol->id]);
    } else if (a->kind == NODE_ELEMENT) {
        say_element(w, a);
    } else {
        begin_definition(w, a);
        if (a->kind == NODE_FUNC_VALUE)
            say_address(w, &w->line, a->spill->symbol);
        else
            say(&w->line, "freeze %s", typed_text(w, operand(f, a, 0)));
        end_instruction(w);
    }
}

/* ---- Blocks ---- */

static void say_label(llvm_writer *w, const char *before, const block *b)
{
    say(&w->line, "%slabel %%%s", before, local_name(w, &b->node));
}

static void say_switch(llvm_writer *w, const node *stmt)
{
    const stil_func *f = w->f;
    say_text(&w->line, "switch ");
    say_typed(w, cond_of(f, stmt));
    EACH_NODE (arm, f, stmt->first)
        if (!arm->cases)
            say_label(w, ", ", first_block(f, arm));
    say_text(&w->line, " [");
    EACH_NODE (arm, f, stmt->first) {
        for (size_t i = 0; arm->cases && i < arm->cases->count; i++) {
            say(&w->line, "\n    %s %" PRId64, type_of(f, cond_of(f, stmt))->name,
                arm->cases->at[i]);
            say_label(w, ", ", first_block(f, arm));
        }
    }
    say_text(&w->line, "\n  ]");
}

static void say_branch(llvm_writer *w, const block *b, const node *stmt)
{
    const stil_func *f = w->f;
    locate_at(w, position_of(stmt));
    if (stmt->kind == NODE_SWITCH) {
        say_switch(w, stmt);
        return;
    }
    say_text(&w->line, "br ");
    if (stmt->arity)
        say_typed(w, cond_of(f, stmt));
    say_label(w, stmt->arity ? ", " : "", first_block(f, first_entered(f, stmt)));
    if (stmt->arity)
        say_label(w, ", ",
                  stmt->kind == NODE_IF ? first_block(f, last_arm(f, stmt)) : block_at(f, b->jump));
}

static void say_block(llvm_writer *w, const block *b)
{
    const stil_func *f = w->f;
    EACH_NODE (phi, f, b->phis) {
        say(&w->code, "  %%%s = phi %s ", local_name(w, phi), llvm_type(w, type_of(f, phi)));
        for (uint32_t i = 0; i < b->num_preds; i++) {
            say_text(&w->line, i ? ", [ " : "[ ");
            say_operand(w, &w->line, operand(f, phi, i));
            say(&w->line, ", %%%s ]", local_name(w, node_at(f, preds_of(b)[i])));
        }
        say_buffer(&w->code, &w->line);
        say_text(&w->code, "\n");
    }
    EACH_NODE (a, f, b->node.first)
        say_assignment(w, a);
    locate_at(w, position_of(b));
    if (falls_through(b) && branch_of(f, b)) {
        say_branch(w, b, branch_of(f, b));
    } else if (b->jump) {
        say_label(w, "br ", block_at(f, b->jump));
    } else if (b->node.op == STIL_EXIT_TRAP) {
        w->traps = true;
        say(&w->line, "call void @stil.trap(i32 %" PRId32 ")", (int32_t)b->trap);
        end_instruction(w);
        say_text(&w->line, "unreachable");
    } else {
        say_return(w, b);
    }
    end_instruction(w);
}

/* ---- Functions ---- */

/* The body is written first, since its allocas go in the entry block. */
void define_llvm_func(llvm_writer *w, stil_func *f)
{
    heap *h = w->b.heap;
    buffer done = w->code;
    w->code = (buffer){h, {0}};
    w->f = f;
    w->num_temporaries = 0;
    w->namer = stil_new_namer(NULL, NULL);
    w->names = heap_zeroed(h, f->next_ref, sizeof *w->names);
    w->hides_null = false;
    if (w->names) {
        uint32_t described = describe_func(w, f);
        say_text(&done, "\n");
        say_signature(w, &done, f);
        say_text(&done, is_visible(&f->symbol) ? " nobuiltin" : "");
        /* Claims about regions end with the host's call. */
        say_text(&done, is_visible(&f->symbol) && w->names_regions ? " noinline" : "");
        say(&done, described ? " !dbg !%" PRIu32 " {\n" : " {\n", described);
        say(&done, "%s:\n", local_name(w, node_at(f, node_at(f, f->body)->first)));
        EACH_BLOCK (b, f) {
            if (b->num_preds)
                say(&w->code, "%s:\n", local_name(w, &b->node));
            if (b->node.reachable)
                say_block(w, b);
        }
        say_buffer(&done, &w->allocas);
        say_buffer(&done, &w->code);
        say_text(&done, "}\n");
    }
    vec_free(h, &w->code.text);
    w->code = done;
    heap_free(h, w->names);
    stil_namer_release(w->namer);
}
