/* helpers.c - the C file that the other targets need for the meanings that could not be read. */
#include <inttypes.h>

#include <stil/wasm.h>

#include "passes/meanings/tokens.h"
#include "targets/c/writer.h"
#include "targets/common/prepare.h"

static const char head[] =
    "/* Made by stil.  Compile it with the headers that the tables' C needs, "
    "as by -include. */\n";

/* The types of the call belong to another module, so this goes by their descriptors. */
static const char *spell_type(writer *w, const stil_type *type)
{
    if (!type->desc)
        return c_type(w, type);
    want_words(w, type->desc->c_type);
    return type->desc->c_type;
}

static void take_from_frame(buffer *out, const char *type, const char *name, uint32_t offset)
{
    say(out, "    %s %s;\n    memcpy(&%s, stil_frame + %" PRIu32 ", sizeof %s);\n", type, name,
        name, offset, name);
}

static void say_results(writer *w, const called_meaning *call, const char *text)
{
    const stil_site *site = &call->site;
    if (!site->num_results)
        say(&w->code, "    (void)(%s);\n", text);
    for (uint32_t i = site->num_operands; i < site->num_operands + site->num_results; i++) {
        const span own = site->num_results == 1 ? span_of(text) : next_result(&text);
        say(&w->code, "    {\n        %s stil_result = (%.*s);\n", spell_type(w, site->types[i]),
            (int)own.length, own.at);
        say(&w->code,
            "        memcpy(stil_frame + %" PRIu32 ", &stil_result, sizeof stil_result);\n    }\n",
            site->offsets[i]);
    }
}

/* It is weak, since the helpers of two modules may be linked together. */
static void define_helper(writer *w, const called_meaning *call)
{
    const stil_op_desc *op = call->op;
    buffer *out = &w->code;
    say(out, "uint32_t %s(unsigned char *stil_frame);\n", call->helper);
    say(out,
        "__attribute__((weak)) uint32_t %s(unsigned char *stil_frame)\n{\n    (void)stil_frame;\n",
        call->helper);
    for (unsigned i = 0; i < op->num_attrs; i++)
        if (mentions(op, op->attrs[i].name))
            take_from_frame(out, attr_c_types[op->attrs[i].kind], op->attrs[i].name,
                            ROOM_FOR_ATTR * i);
    for (unsigned i = 0; i < op->num_operands && i < call->site.num_operands; i++)
        if (mentions(op, op->operands[i].name))
            take_from_frame(out, spell_type(w, call->site.types[i]), op->operands[i].name,
                            call->site.offsets[i]);
    for (const stil_clause *c = op->clauses; c->kind != STIL_CLAUSE_END; c++) {
        if (c->kind == STIL_CLAUSE_C || c->kind == STIL_CLAUSE_TRAP_IF)
            want_words(w, c->text);
        if (c->kind == STIL_CLAUSE_TRAP_IF)
            say(out, "    if (%s)\n        return %" PRIu32 ";\n", c->text, c->number);
        if (c->kind == STIL_CLAUSE_C) {
            say_results(w, call, c->text);
            break;
        }
    }
    say_text(out, "    return 0;\n}\n\n");
}

bool stil_print_c_helpers(FILE *file, stil_module *module, unsigned flags)
{
    writer w = {0};
    buffer out = {0};
    if (open_backend(&w.b, module, machine_goal, flags)) {
        out = w.code = (buffer){w.b.heap, {0}};
        for (const called_meaning *call = w.b.residue.calls; call; call = call->next)
            define_helper(&w, call);
        say(&out, "%s%s", head, c_preamble);
        VEC(const stil_il *) ils = {0};
        for (const called_meaning *call = w.b.residue.calls; call; call = call->next)
            if (!ils.count || vec_top(&ils) != call->il)
                vec_push(w.b.heap, &ils, call->il);
        say_preludes(&w, &out, ils.at, ils.count);
        say_buffer(&out, &w.code);
    }
    return close_backend(&w.b, file, &out);
}

bool stil_needs_c_helpers(stil_module *module)
{
    backend b = {0};
    /* Finding out takes a whole lowering, which these two ILs are spared. */
    const bool needs = stil_ok(module) && module->il != base_il() && module->il != wasm_il() &&
                       open_backend(&b, module, machine_goal, 0) && b.residue.calls;
    abandon_backend(&b);
    return needs;
}
