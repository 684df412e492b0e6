/* calls.c - signatures, calls and returns, with structs passed as C passes them.
 *
 * LLVM leaves that to its front ends.  A struct that goes in registers is stored, and loaded again
 * in pieces; LLVM's optimiser removes the detour.
 */
#include <inttypes.h>

#include "il/analysis/memory/extents.h"
#include "il/func.h"
#include "il/literal.h"
#include "il/tree.h"
#include "targets/common/c_words.h"
#include "targets/common/convention.h"
#include "targets/llvm/writer.h"

/* ---- Types ---- */

/* Where a struct's registers must be a row, LLVM takes them as one value. */
static bool is_one_row(const llvm_writer *w, const passing *p)
{
    return p->kind == PASS_REGISTERS && p->num_pieces > 1 && w->b.convention->takes_rows;
}

static unsigned num_llvm_values(const llvm_writer *w, const passing *p)
{
    return p->kind == PASS_REGISTERS && !is_one_row(w, p) ? p->num_pieces : 1;
}

static bool is_by_address(const passing *p)
{
    return p->kind == PASS_MEMORY || p->kind == PASS_REFERENCE;
}

static const char *piece_type(const llvm_writer *w, const passing *p, unsigned index)
{
    static const char *const rows_of_reals[][MOST_PASSED_PIECES - 1] = {
        {"[2 x float]", "[3 x float]", "[4 x float]"},
        {"[2 x double]", "[3 x double]", "[4 x double]"}};
    if (is_one_row(w, p))
        return p->is_float[0]            ? rows_of_reals[p->piece_size / 8][p->num_pieces - 2]
               : p->layout.alignment > 8 ? "i128"
                                         : "[2 x i64]";
    uint64_t size = p->layout.size - 8 * (uint64_t)index;
    if (p->is_float[index])
        return size > 4 ? "double" : "float";
    if (p->layout.is_scalar && size < 4)
        return size == 1 ? "i8" : "i16";
    return size > 4 ? "i64" : "i32";
}

static const char *extension_of(const llvm_writer *w, const passing *p)
{
    if (!p->layout.is_scalar || p->layout.size >= 4 ||
        (w->b.convention && !w->b.convention->extends_narrow_integers))
        return "";
    return p->layout.is_signed ? " signext" : " zeroext";
}

/* One of the LLVM parameters that a parameter becomes. */
static void say_param_type(llvm_writer *w, buffer *out, const stil_type *type, const passing *p,
                           unsigned piece, bool with_attributes)
{
    const char *whole = is_by_address(p) ? memory_type(w, type) : llvm_type(w, type);
    say(out, is_by_address(p) ? "%s*" : "%s",
        p->kind == PASS_REGISTERS ? piece_type(w, p, piece) : whole);
    if (with_attributes && p->kind == PASS_MEMORY)
        say(out, " byval(%s) align %d", whole, p->layout.alignment > 8 ? 16 : 8);
    else if (with_attributes && p->kind != PASS_UNKNOWN)
        say_text(out, extension_of(w, p));
}

static void say_result_type(llvm_writer *w, buffer *out, const stil_type *type, const passing *p)
{
    if (!type || p->kind == PASS_MEMORY)
        say_text(out, "void");
    else if (num_llvm_values(w, p) == 2)
        say(out, "{ %s, %s }", piece_type(w, p, 0), piece_type(w, p, 1));
    else
        say_text(out, p->kind == PASS_REGISTERS ? piece_type(w, p, 0) : llvm_type(w, type));
}

static void say_result_extension(const llvm_writer *w, buffer *out, const passing *p)
{
    if (p->kind != PASS_UNKNOWN && *extension_of(w, p))
        say(out, "%s ", extension_of(w, p) + 1);
}

/* Begins the next item of a list that a parenthesis has opened. */
static void say_comma(buffer *out)
{
    if (out->text.count && vec_top(&out->text) != '(')
        say_text(out, ", ");
}

static void say_result_pointer(llvm_writer *w, buffer *out, const stil_type *type)
{
    say(out, "%s* sret(%s)", memory_type(w, type), memory_type(w, type));
}

void say_func_type(llvm_writer *w, buffer *out, const stil_type *type, size_t num_fixed)
{
    registers taken;
    const passing result = pass_result(&w->b.layouts, returned_type(type), &taken);
    say_result_type(w, out, returned_type(type), &result);
    say_text(out, " (");
    if (result.kind == PASS_MEMORY)
        say(out, "%s*", memory_type(w, returned_type(type)));
    for (size_t i = 0; i < (num_fixed ? num_fixed : type->num_params); i++) {
        const passing p = pass_param(&w->b.layouts, type->parts[i], &taken);
        for (unsigned piece = 0; piece < num_llvm_values(w, &p); piece++) {
            say_comma(out);
            say_param_type(w, out, type->parts[i], &p, piece, false);
        }
    }
    for (size_t i = type->num_params; !num_fixed && i < num_c_params(type); i++) {
        say_comma(out);
        say(out, "%s*", memory_type(w, type->parts[i]));
    }
    say_text(out, num_fixed ? ", ...)" : ")");
}

/* ---- Pieces ---- */

/* Room for a struct that goes in registers, as which and as whose pieces it can be reached. */
typedef struct {
    temporary whole, pieces[2];
} detour;

static detour new_detour(llvm_writer *w, const stil_type *type, const passing *p)
{
    temporary slot = new_alloca(w, "[4 x i64]");
    detour d = {
        .whole = instruction(w, "bitcast [4 x i64]* %s to %s*", slot.name, memory_type(w, type))};
    for (unsigned i = 0; i < num_llvm_values(w, p); i++) {
        temporary place =
            instruction(w, "getelementptr [4 x i64], [4 x i64]* %s, i32 0, i32 %u", slot.name, i);
        d.pieces[i] = instruction(w, "bitcast i64* %s to %s*", place.name, piece_type(w, p, i));
    }
    return d;
}

static void take_apart(llvm_writer *w, const node *var, const passing *p, temporary pieces[2])
{
    detour d = new_detour(w, type_of(w->f, var), p);
    store(w, var, d.whole.name);
    for (unsigned i = 0; i < num_llvm_values(w, p); i++)
        pieces[i] = instruction(w, "load %s, %s* %s", piece_type(w, p, i), piece_type(w, p, i),
                                d.pieces[i].name);
}

static void put_together(llvm_writer *w, const node *var, const passing *p,
                         const temporary pieces[2])
{
    detour d = new_detour(w, type_of(w->f, var), p);
    for (unsigned i = 0; i < num_llvm_values(w, p); i++) {
        say(&w->line, "store %s %s, %s* %s", piece_type(w, p, i), pieces[i].name,
            piece_type(w, p, i), d.pieces[i].name);
        end_instruction(w);
    }
    load(w, var, d.whole.name);
}

/* ---- Definitions ---- */

static void say_param(llvm_writer *w, buffer *out, const stil_func *f, size_t index,
                      registers *taken)
{
    const stil_type *type = f->symbol.type->parts[index];
    const passing p = pass_param(&w->b.layouts, type, taken);
    bool is_direct = p.kind == PASS_SCALAR || p.kind == PASS_UNKNOWN;
    temporary pieces[2];
    for (unsigned i = 0; i < num_llvm_values(w, &p); i++) {
        say_comma(out);
        say_param_type(w, out, type, &p, i, true);
        if (f->body && is_direct)
            say(out, is_noalias(param_at(f, index)) ? " noalias %%%s" : " %%%s",
                local_name(w, param_at(f, index)));
        else if (f->body)
            say(out, " %s", (pieces[i] = new_temporary(w)).name);
    }
    if (f->body && is_by_address(&p))
        load(w, param_at(f, index), pieces[0].name);
    else if (f->body && p.kind == PASS_REGISTERS)
        put_together(w, param_at(f, index), &p, pieces);
}

void say_signature(llvm_writer *w, buffer *out, const stil_func *f)
{
    const stil_type *type = f->symbol.type;
    registers taken;
    const passing result = pass_result(&w->b.layouts, returned_type(type), &taken);
    say_text(out, !f->body ? "declare " : is_visible(&f->symbol) ? "define " : "define internal ");
    say_result_extension(w, out, &result);
    say_result_type(w, out, returned_type(type), &result);
    say(out, " %s(", w->b.names[f->symbol.id]);
    if (result.kind == PASS_MEMORY) {
        say_result_pointer(w, out, returned_type(type));
        say_text(out, f->body ? " %result.0" : "");
    }
    for (size_t i = 0; i < type->num_params; i++)
        say_param(w, out, f, i, &taken);
    for (size_t i = type->num_params; i < num_c_params(type); i++) {
        say_comma(out);
        say(out, f->body ? "%s* %%result.%zu" : "%s*", memory_type(w, type->parts[i]),
            i - type->num_params);
    }
    say_text(out, ")");
}

static void say_only_result(llvm_writer *w, const node *var)
{
    const stil_type *type = type_of(w->f, var);
    const passing p = pass_result(&w->b.layouts, type, &(registers){0});
    if (p.kind == PASS_MEMORY) {
        store(w, var, "%result.0");
        say_text(&w->line, "ret void");
    } else if (p.kind == PASS_REGISTERS) {
        temporary pieces[2], so_far = {"undef"};
        take_apart(w, var, &p, pieces);
        for (unsigned i = 0; num_llvm_values(w, &p) == 2 && i < 2; i++)
            so_far = instruction(w, "insertvalue { %s, %s } %s, %s %s, %u", piece_type(w, &p, 0),
                                 piece_type(w, &p, 1), so_far.name, piece_type(w, &p, i),
                                 pieces[i].name, i);
        say_text(&w->line, "ret ");
        say_result_type(w, &w->line, type, &p);
        say(&w->line, " %s", num_llvm_values(w, &p) == 2 ? so_far.name : pieces[0].name);
    } else {
        say_text(&w->line, "ret ");
        say_typed(w, var);
    }
}

void say_return(llvm_writer *w, const block *b)
{
    stil_func *f = w->f;
    const stil_type *type = f->symbol.type;
    for (uint32_t i = 0; has_out_params(type) && i < type->num_results; i++) {
        const node *var = b->node.op == STIL_EXIT_DIE
                              ? default_literal(f, type->parts[type->num_params + i])
                              : operand(f, &b->node, i);
        temporary place;
        snprintf(place.name, sizeof place.name, "%%result.%" PRIu32, i);
        if (var)
            store(w, var, place.name);
    }
    if (type->kind == STIL_TYPE_METHOD)
        say(&w->line, "ret i32 %d", status_of(b));
    else if (type->num_results == 1)
        say_only_result(w, operand(f, &b->node, 0));
    else
        say_text(&w->line, "ret void");
}

/* ---- Calls ---- */

static void say_callee(llvm_writer *w, buffer *out, const node *a, const passing *result)
{
    const stil_type *type = callee_type(w->f, a);
    const symbol *s = a->kind == NODE_CALL ? a->spill->symbol : NULL;
    size_t num_fixed = s ? num_fixed_params(s) : 0;
    say_result_extension(w, out, result);
    if (num_fixed) {
        say_func_type(w, out, type, num_fixed);
        say_text(out, " bitcast (");
        say_func_type(w, out, type, 0);
        say(out, "* %s to ", w->b.names[s->id]);
        say_func_type(w, out, type, num_fixed);
        say_text(out, "*)");
        return;
    }
    say_result_type(w, out, returned_type(type), result);
    if (s) {
        say(out, " %s", w->b.names[s->id]);
        return;
    }
    const char *value = typed_text(w, operand(w->f, a, 0));
    temporary is_null = instruction(w, "icmp eq %s, null", value), callee = new_temporary(w);
    w->traps = true;
    say(&w->line, "call void @stil.trap_if(i1 %s, i32 %d)", is_null.name, STIL_TRAP_BAD_CALL);
    end_instruction(w);
    say(&w->line, "%s = bitcast %s to ", callee.name, typed_text(w, operand(w->f, a, 0)));
    say_func_type(w, &w->line, type, 0);
    say_text(&w->line, "*");
    end_instruction(w);
    say(out, " %s", callee.name);
}

static void say_argument(llvm_writer *w, buffer *out, const node *var, registers *taken,
                         bool follows_dots)
{
    const stil_type *type = type_of(w->f, var);
    const passing p = pass_param(&w->b.layouts, type, taken);
    temporary pieces[2];
    if (follows_dots && (type == STIL_F32 || type == STIL_BOOL)) {
        const char *wide = type == STIL_F32 ? "double" : "i32";
        temporary promoted = instruction(w, "%s %s to %s", type == STIL_F32 ? "fpext" : "zext",
                                         typed_text(w, var), wide);
        say(out, ", %s %s", wide, promoted.name);
        return;
    }
    if (p.kind == PASS_REGISTERS)
        take_apart(w, var, &p, pieces);
    else if (is_by_address(&p))
        store(w, var, (pieces[0] = new_alloca(w, memory_type(w, type))).name);
    for (unsigned i = 0; i < num_llvm_values(w, &p); i++) {
        say_comma(out);
        say_param_type(w, out, type, &p, i, true);
        say_text(out, " ");
        if (p.kind == PASS_SCALAR || p.kind == PASS_UNKNOWN)
            say_operand(w, out, var);
        else
            say_text(out, pieces[i].name);
    }
}

/* Writes the call, and defines the var that it returns, which may be NULL. */
static void finish_call(llvm_writer *w, buffer *call, const node *var, const passing *p)
{
    temporary returned = new_temporary(w), pieces[2] = {returned};
    if (p->kind == PASS_REGISTERS)
        say(&w->line, "%s = ", returned.name);
    else if (var && p->kind != PASS_MEMORY)
        say(&w->line, "%%%s = ", local_name(w, var));
    say(&w->line, "call %s)", text_of(call));
    end_instruction(w);
    if (!var || p->kind != PASS_REGISTERS)
        return;
    for (unsigned i = 0; num_llvm_values(w, p) == 2 && i < 2; i++)
        pieces[i] = instruction(w, "extractvalue { %s, %s } %s, %u", piece_type(w, p, 0),
                                piece_type(w, p, 1), returned.name, i);
    put_together(w, var, p, pieces);
}

void say_call(llvm_writer *w, const node *a)
{
    const stil_func *f = w->f;
    const stil_type *type = callee_type(f, a), *returned = returned_type(type);
    size_t num_fixed = a->kind == NODE_CALL ? num_fixed_params(a->spill->symbol) : 0;
    registers taken;
    const passing p = pass_result(&w->b.layouts, returned, &taken);
    buffer call = {w->b.heap, {0}};
    VEC(temporary) outs = {0}; /* where the first results arrive */
    say_callee(w, &call, a, &p);
    say_text(&call, "(");
    if (p.kind == PASS_MEMORY &&
        vec_push(call.heap, &outs, new_alloca(w, memory_type(w, returned)))) {
        say_result_pointer(w, &call, returned);
        say(&call, " %s", outs.at[0].name);
    }
    for (size_t i = 0; i < type->num_params; i++)
        say_argument(w, &call, operand(f, a, i + (a->kind == NODE_CALL_INDIRECT)), &taken,
                     num_fixed && i >= num_fixed);
    for (size_t i = type->num_params; i < num_c_params(type); i++) {
        temporary slot = new_alloca(w, memory_type(w, type->parts[i]));
        vec_push(call.heap, &outs, slot);
        say_comma(&call);
        say(&call, "%s* %s", memory_type(w, type->parts[i]), slot.name);
    }
    finish_call(w, &call, returned ? result(f, a, num_results(a) - 1) : NULL, &p);
    for (uint32_t i = 0; i < outs.count; i++)
        load(w, result(f, a, i), outs.at[i].name);
    vec_free(call.heap, &outs);
    vec_free(call.heap, &call.text);
}
