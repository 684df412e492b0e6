/* code.c - functions in LLVM IR.  Each block stays one block, so its phis carry over as they are.
 */
#include <inttypes.h>

#include "printers/llvm/writer.h"

typedef struct {
    char name[32];
} temporary;

static temporary new_temporary(llvm_writer *w)
{
    temporary t;
    snprintf(t.name, sizeof t.name, "%%t.%" PRIu32, ++w->num_temporaries);
    return t;
}

void end_instruction(llvm_writer *w)
{
    say_text(&w->code, "  ");
    say_buffer(&w->code, &w->line);
    say(&w->code, w->location ? ", !dbg !%" PRIu32 "\n" : "\n", w->location);
}

static void begin_definition(llvm_writer *w, const node *var)
{
    say(&w->line, "%%%s = ", local_name(w, var));
}

/* C passes a bool as a whole byte. */
static const char *extension_of(const stil_type *type)
{
    return type == STIL_BOOL ? "zeroext " : "";
}

static void say_result_type(llvm_writer *w, buffer *out, const stil_type *func)
{
    const stil_type *type = returned_type(func);
    say(out, "%s%s ", extension_of(type), type ? llvm_type(w, type) : "void");
}

/* ---- Memory: globals, and results that go through pointers ---- */

static void load(llvm_writer *w, const node *var, char sigil, const char *place)
{
    const char *type = memory_type(w, type_of(w->f, var));
    temporary byte = new_temporary(w);
    if (var->type == STIL_TYPE_BOOL) {
        say(&w->line, "%s = load i8, i8* %c%s", byte.name, sigil, place);
        end_instruction(w);
    }
    begin_definition(w, var);
    if (var->type == STIL_TYPE_BOOL)
        say(&w->line, "trunc i8 %s to i1", byte.name);
    else
        say(&w->line, "load %s, %s* %c%s", type, type, sigil, place);
    end_instruction(w);
}

static void store(llvm_writer *w, const node *var, char sigil, const char *place)
{
    temporary byte = new_temporary(w);
    if (var->type == STIL_TYPE_BOOL) {
        say(&w->line, "%s = zext ", byte.name);
        say_typed(w, var);
        say_text(&w->line, " to i8");
        end_instruction(w);
    }
    say(&w->line, var->type == STIL_TYPE_BOOL ? "store i8 %s" : "store ", byte.name);
    if (var->type != STIL_TYPE_BOOL)
        say_typed(w, var);
    say(&w->line, ", %s* %c%s", memory_type(w, type_of(w->f, var)), sigil, place);
    end_instruction(w);
}

/* ---- Assignments ---- */

static temporary check_callee(llvm_writer *w, const node *a)
{
    temporary is_null = new_temporary(w), callee = new_temporary(w);
    w->traps = true;
    say(&w->line, "%s = icmp eq ", is_null.name);
    say_typed(w, operand(w->f, a, 0));
    say_text(&w->line, ", null");
    end_instruction(w);
    say(&w->line, "call void @stil.trap_if(i1 %s, i32 %d)", is_null.name, STIL_TRAP_BAD_CALL);
    end_instruction(w);
    say(&w->line, "%s = bitcast ", callee.name);
    say_typed(w, operand(w->f, a, 0));
    say_text(&w->line, " to ");
    say_func_type(w, &w->line, callee_type(w->f, a));
    say_text(&w->line, "*");
    end_instruction(w);
    return callee;
}

/* printf and its kin must be called as variadic, or they may not find their floats. */
static bool say_variadic_callee(llvm_writer *w, const symbol *s)
{
    const char *letters = libc_prototype(s);
    if (!letters || !strchr(letters, '.'))
        return false;
    buffer type = {w->b.heap, {0}};
    say_text(&type, "i32 (");
    for (size_t i = 0; letters[i + 1] != '.'; i++)
        say(&type, "%s, ", llvm_type(w, s->type->parts[i]));
    say_text(&type, "...)");
    say(&w->line, "%s ", text_of(&type));
    say_c_function(w, &w->line, span_of(s->notes.name), text_of(&type));
    vec_free(type.heap, &type.text);
    return true;
}

static void say_call(llvm_writer *w, const node *a)
{
    const stil_func *f = w->f;
    const stil_type *type = callee_type(f, a);
    bool is_indirect = a->kind == NODE_CALL_INDIRECT;
    temporary callee = is_indirect ? check_callee(w, a) : (temporary){"@"};
    if (returned_type(type))
        begin_definition(w, result(f, a, num_results(a) - 1));
    say_text(&w->line, "call ");
    if (is_indirect || !say_variadic_callee(w, a->spill->symbol)) {
        say_result_type(w, &w->line, type);
        say(&w->line, "%s%s", callee.name, is_indirect ? "" : w->b.names[a->spill->symbol->id]);
    }
    say_text(&w->line, "(");
    uint32_t call = ++w->num_temporaries;
    for (size_t i = 0; i < num_c_params(type); i++) {
        const stil_type *part = type->parts[i];
        say_text(&w->line, i ? ", " : "");
        if (i < type->num_params) {
            say(&w->line, "%s %s", llvm_type(w, part), extension_of(part));
            say_operand(w, operand(f, a, i + is_indirect));
        } else {
            say(&w->allocas, "  %%out.%" PRIu32 ".%zu = alloca %s\n", call, i,
                memory_type(w, part));
            say(&w->line, "%s* %%out.%" PRIu32 ".%zu", memory_type(w, part), call, i);
        }
    }
    say_text(&w->line, ")");
    end_instruction(w);
    for (size_t i = type->num_params; i < num_c_params(type); i++) {
        char place[48];
        snprintf(place, sizeof place, "out.%" PRIu32 ".%zu", call, i);
        load(w, result(f, a, i - type->num_params), '%', place);
    }
}

static void say_cons(llvm_writer *w, const node *a)
{
    const char *type = llvm_type(w, type_of(w->f, a));
    temporary so_far = {"undef"};
    for (uint32_t i = 0; i < num_operands(a); i++) {
        temporary next = new_temporary(w);
        if (i + 1 == num_operands(a))
            begin_definition(w, a);
        else
            say(&w->line, "%s = ", next.name);
        say(&w->line, "insertvalue %s %s, ", type, so_far.name);
        say_typed(w, operand(w->f, a, i));
        say(&w->line, ", %" PRIu32, i);
        end_instruction(w);
        so_far = next;
    }
    if (!num_operands(a)) {
        say(&w->line, "%%%s = freeze %s zeroinitializer", local_name(w, a), type);
        end_instruction(w);
    }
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
        load(w, a, '@', w->b.names[a->spill->symbol->id]);
    } else if (a->kind == NODE_SET_GLOBAL) {
        store(w, operand(f, a, 0), '@', w->b.names[a->spill->symbol->id]);
    } else {
        begin_definition(w, a);
        if (a->kind == NODE_FUNC_VALUE) {
            say_address(w, &w->line, a->spill->symbol);
        } else {
            say_text(&w->line, a->kind == NODE_COPY ? "freeze " : "extractvalue ");
            say_typed(w, operand(f, a, 0));
            if (a->kind != NODE_COPY)
                say(&w->line, ", %" PRIu32, a->operands[1]);
        }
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

static void say_return(llvm_writer *w, const block *b)
{
    stil_func *f = w->f;
    const stil_type *type = f->symbol.type;
    for (uint32_t i = 0; has_out_params(type) && i < type->num_results; i++) {
        const node *var = b->node.op == STIL_EXIT_DIE
                              ? default_literal(f, type->parts[type->num_params + i])
                              : operand(f, &b->node, i);
        if (var)
            store(w, var, '%', w->outs[i]);
    }
    if (type->kind == STIL_TYPE_METHOD)
        say(&w->line, "ret i32 %d", status_of(b));
    else
        say_text(&w->line, type->num_results == 1 ? "ret " : "ret void");
    if (type->kind == STIL_TYPE_FUNC && type->num_results == 1)
        say_typed(w, operand(f, &b->node, 0));
}

static void say_block(llvm_writer *w, const block *b)
{
    const stil_func *f = w->f;
    EACH_NODE (phi, f, b->phis) {
        say(&w->code, "  %%%s = phi %s ", local_name(w, phi), llvm_type(w, type_of(f, phi)));
        for (uint32_t i = 0; i < b->num_preds; i++) {
            say_text(&w->line, i ? ", [ " : "[ ");
            say_operand(w, operand(f, phi, i));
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

static void say_signature(llvm_writer *w, buffer *out, const stil_func *f)
{
    const stil_type *type = f->symbol.type;
    say_text(out, !f->body ? "declare " : is_visible(&f->symbol) ? "define " : "define internal ");
    say_result_type(w, out, type);
    say(out, "@%s(", w->b.names[f->symbol.id]);
    for (size_t i = 0; i < num_c_params(type); i++) {
        bool is_param = i < type->num_params;
        say(out, "%s%s%s", i ? ", " : "", (is_param ? llvm_type : memory_type)(w, type->parts[i]),
            !is_param                     ? "*"
            : type->parts[i] == STIL_BOOL ? " zeroext"
                                          : "");
        if (f->body && !is_param)
            w->outs[i - type->num_params] = named(&w->b, stil_fresh_name(w->namer, "result"));
        if (f->body)
            say(out, " %%%s",
                is_param ? local_name(w, param_at(f, i)) : w->outs[i - type->num_params]);
    }
    say_text(out, ")");
}

void declare_llvm_func(llvm_writer *w, const stil_func *f)
{
    say_signature(w, &w->declarations, f);
    say_text(&w->declarations, "\n");
}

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
    w->outs = heap_zeroed(h, f->symbol.type->num_results, sizeof *w->outs);
    if (w->names && w->outs) {
        say_text(&done, "\n");
        say_signature(w, &done, f);
        uint32_t described = describe_func(w, f);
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
    heap_free(h, w->outs);
    stil_namer_release(w->namer);
}
