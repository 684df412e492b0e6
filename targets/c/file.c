/* file.c - a C file, or its header: the symbols, and what stands before them. */
#include <inttypes.h>

#include "il/analysis/memory/extents.h"
#include "il/func.h"
#include "targets/c/writer.h"
#include "targets/common/c_words.h"
#include "targets/common/linking.h"
#include "targets/common/prepare.h"

const char c_preamble[] =
    "#include <math.h>\n#include <stdbool.h>\n#include <stdint.h>\n#include <stdio.h>\n"
    "#include <stdlib.h>\n#include <string.h>\n\n"
    "/* a * b + c is rounded twice, and the source program may well compare x with x, or assign "
    "it. */\n"
    "#if defined __clang__\n"
    "#pragma STDC FP_CONTRACT OFF\n"
    "#pragma clang diagnostic ignored \"-Wself-assign\"\n"
    "#pragma clang diagnostic ignored \"-Wliteral-range\"\n"
    "#pragma clang diagnostic ignored \"-Wformat-security\"\n"
    "#pragma clang diagnostic ignored \"-Wincompatible-library-redeclaration\"\n"
    "#pragma clang diagnostic ignored \"-Wunknown-warning-option\"\n"
    "#pragma clang diagnostic ignored \"-Wbitwise-instead-of-logical\"\n"
    "#elif defined __GNUC__\n"
    "#pragma GCC diagnostic ignored \"-Wbuiltin-declaration-mismatch\"\n"
    "#ifdef __FP_FAST_FMA\n"
    "#pragma GCC optimize(\"fp-contract=off\")\n"
    "#endif\n"
    "#endif\n"
    "#ifdef __GNUC__\n"
    "#pragma GCC diagnostic ignored \"-Wformat\"\n"
    "#pragma GCC diagnostic ignored \"-Wtautological-compare\"\n"
    "#pragma GCC diagnostic ignored \"-Wtype-limits\"\n"
    "#if defined __clang__ || __GNUC__ >= 13\n"
    "#pragma GCC diagnostic ignored \"-Wxor-used-as-pow\"\n"
    "#endif\n"
    "#endif\n";

/* ---- Functions ---- */

static void say_signature(writer *w, buffer *out, const stil_func *f, bool is_definition)
{
    const stil_type *type = f->symbol.type;
    const char *name = w->b.names[f->symbol.id];
    size_t fixed = num_fixed_params(&f->symbol), count = fixed ? fixed : num_c_params(type);
    say_text(out, is_visible(&f->symbol) ? "" : "static ");
    if (f == w->b.main)
        say(out, "int main(%s", !count ? "" : "int argc, char **argv");
    else if (returned_type(type))
        say_declarator(w, out, returned_type(type), name);
    else
        say(out, "void %s", name);
    say_text(out, f == w->b.main ? "" : "(");
    stil_namer *namer = is_definition ? w->namer : stil_new_namer(w->b.namer, NULL);
    for (size_t i = 0; i < count; i++) {
        bool is_param = i < type->num_params;
        const char *own =
            is_param && is_definition ? variable_name(w, param_at(f, i))
            : is_param && !name_of(param_at(f, i))
                ? ""
                : named(&w->b,
                        stil_fresh_name(namer, is_param ? name_of(param_at(f, i)) : "result"));
        if (!is_param && is_definition)
            w->outs[i - type->num_params] = own;
        if (f == w->b.main)
            continue;
        say_text(out, i ? ", " : "");
        if (is_param && is_definition && is_noalias(param_at(f, i)))
            say(out, "void *restrict %s", own);
        else
            say_declarator(w, out, type->parts[i], is_param ? own : "*");
        say_text(out, is_param ? "" : own);
    }
    say_text(out, fixed ? ", ...)" : count ? ")" : "void)");
    if (!is_definition)
        stil_namer_release(namer);
}

/* A stack slot is an array of the whole function. */
static void say_slots(writer *w)
{
    EACH_BLOCK (b, w->f) {
        EACH_NODE (a, w->f, b->node.first) {
            if (!applies_stock_op(w->f, a, STOCK_stack_slot) ||
                !vec_resize(w->b.heap, &w->slots, w->f->next_ref))
                continue;
            say(&w->scratch, "%s_slot", name_of(a) ? name_of(a) : "stack");
            const char *name = w->slots.at[ref_of(a)] =
                named(&w->b, stil_fresh_name(w->namer, text_of(&w->scratch)));
            w->scratch.text.count = 0;
            int64_t size = attrs_of(a)[0].integer;
            begin_line(w, a);
            say(&w->code, "_Alignas(%" PRId64 ") unsigned char %s[%" PRId64 "]",
                attrs_of(a)[1].integer, name, size ? size : 1);
            end_line(w, " = {0};");
        }
    }
}

static bool ever_returns(const stil_func *f)
{
    EACH_BLOCK (b, f)
        if (b->node.reachable && !falls_through(b) && !has_target(b) &&
            b->node.op != STIL_EXIT_TRAP)
            return true;
    return false;
}

static void say_unused(writer *w, const char *name)
{
    say(&w->code, "    (void)%s", name);
    end_line(w, ";");
}

/* Compiled without -fopenmp, it makes the calls one after another. */
static void say_sharing(writer *w)
{
    const char *task = variable_name(w, param_at(w->f, 0));
    const char *record = variable_name(w, param_at(w->f, 1));
    const char *count = variable_name(w, param_at(w->f, 2));
    const char *i = named(&w->b, stil_fresh_name(w->namer, "i"));
    say(&w->code, "#ifdef _OPENMP\n#pragma omp parallel for schedule(dynamic)\n#endif\n");
    say(&w->code, "    for (int64_t %s = 0; %s < %s; %s++)\n", i, i, count, i);
    say(&w->code, "        %s(%s, %s);\n", task, record, i);
    w->line = (stil_pos){0};
}

static void define_func(writer *w, stil_func *f)
{
    heap *h = w->b.heap;
    w->f = f;
    w->namer = stil_new_namer(w->b.namer, NULL);
    w->labels.count = w->label_names.count = w->slots.count = 0;
    w->outs = heap_zeroed(h, f->symbol.type->num_results, sizeof *w->outs);
    h->exhausted |= !w->namer;
    if (find_variables(f, &w->vars)) {
        say_text(&w->code, "\n");
        w->line.line++;
        if (w->names_regions && is_visible(&f->symbol)) {
            say_text(&w->code, apart_from_callers);
            w->line = (stil_pos){0};
        }
        begin_line_at(w, f->symbol.position);
        say_signature(w, &w->code, f, true);
        end_line(w, "");
        begin_line_at(w, f->symbol.position);
        end_line(w, "{");
        w->depth = 1;
        for (size_t i = 0; i < stil_num_params(f); i++)
            if (!param_at(f, i)->uses)
                say_unused(w, variable_name(w, param_at(f, i)));
        bool has_idle_outs = w->outs && has_out_params(f->symbol.type) && !ever_returns(f);
        for (size_t i = 0; has_idle_outs && i < f->symbol.type->num_results; i++)
            say_unused(w, w->outs[i]);
        say_slots(w);
        if (!heap_exhausted(h))
            (is_sharer(&f->symbol) && !w->host ? say_sharing : say_body)(w);
        w->depth = 0;
        begin_line(w, NULL);
        end_line(w, "}");
    }
    free_variables(h, &w->vars);
    heap_free(h, w->outs);
    stil_namer_release(w->namer);
    w->namer = NULL;
}

/* ---- The other symbols ---- */

static void declare_data(writer *w, buffer *out, const stil_data *data, bool defines)
{
    if (data->alignment > 1 && defines)
        say(out, "_Alignas(%zu) ", data->alignment);
    say(out, "%sunsigned char %s[%zu]", data->constant ? "const " : "", w->b.names[data->symbol.id],
        data->size ? data->size : 1);
}

static void declare_global(writer *w, buffer *out, const symbol *s, bool defines)
{
    if (defines && !is_spellable(s->type, ((const stil_global *)s)->initial))
        say_union(w, out, s->type, w->b.names[s->id]);
    else
        say_declarator(w, out, s->type, w->b.names[s->id]);
}

static void say_initial_value(writer *w, buffer *out, const symbol *s)
{
    enum { LONGEST_STRING = 4000 };
    const stil_data *data = s->kind == NODE_DATA ? (const stil_data *)s : NULL;
    const char *bytes = data ? data->bytes : ((const stil_global *)s)->initial;
    if (data && !bytes && !data->constant)
        return;
    say_text(out, " = ");
    if (!data)
        (is_spellable(s->type, bytes) ? say_initializer : say_union_bytes)(w, out, s->type, bytes);
    else if (bytes && data->size > 1 && data->size < LONGEST_STRING &&
             strlen(bytes) == data->size - 1)
        say_string(out, bytes, data->size - 1);
    else
        say_bytes(out, bytes, data->size);
}

/* A symbol whose own name is not free in C goes by another, with a label for the linker. */
static void declare_symbol(writer *w, buffer *out, const symbol *s)
{
    const char *label = s->notes.name;
    bool defines = s->linkage != STIL_IMPORTED && !w->is_header;
    bool is_labelled = is_visible(s) && strcmp(label, w->b.names[s->id]) != 0;
    if (s->kind != NODE_FUNC)
        say_text(out, !defines ? "extern " : is_visible(s) ? "" : "static ");
    if (s->kind == NODE_FUNC)
        say_signature(w, out, (const stil_func *)s, false);
    else if (s->kind == NODE_DATA)
        declare_data(w, out, (const stil_data *)s, defines);
    else
        declare_global(w, out, s, defines);
    if (is_labelled) {
        say_text(out, " __asm__(");
        say_string(out, label, strlen(label));
        say_text(out, ")");
    }
    if (defines && s->kind != NODE_FUNC)
        say_initial_value(w, out, s);
    say_text(out, ";\n");
    if (defines && alias_of(s)) {
        say(&w->scratch, ".globl \"%s\"\n.set \"%s\", %s", alias_of(s), alias_of(s), label);
        say_text(out, "#ifdef __ELF__\n__asm__(");
        say_string(out, text_of(&w->scratch), w->scratch.text.count);
        say_text(out, ");\n#endif\n");
        w->scratch.text.count = 0;
    }
}

static void declare_symbols(writer *w, buffer *out)
{
    EACH_SYMBOL (s, w->b.m) {
        const stil_func *f = (const stil_func *)s;
        bool is_needless =
            s->kind == NODE_ITEM || f == w->b.main || f == w->b.usage || libc_prototype(s);
        if (!is_needless && (!w->is_header || s->linkage == STIL_EXPORTED))
            declare_symbol(w, out, s);
    }
}

/* ---- Files ---- */

static void write_source(writer *w, buffer *out, buffer *declarations)
{
    w->names_regions = names_any_region(w->b.m) && only_copies_bytes(w->b.m);
    for (stil_func *f = stil_first_func(w->b.m); f && stil_ok(w->b.m); f = stil_next_func(f))
        if (f->body)
            define_func(w, f);
    say_text(out, c_preamble);
    if (needs_pointer_width(&w->b))
        say(out, "_Static_assert(sizeof(void *) == %d, \"the module's width of pointers\");\n\n",
            w->b.m->pointer_bits / 8);
    say_trap_support(w, out);
    if (w->b.usage)
        say_text(out,
                 "static void stil_usage(const void *text)\n{\n    fputs(text, stderr);\n}\n\n");
    say_preludes(w, out, &w->b.m->il, 1);
    buffer *const parts[] = {&w->typedefs, &w->constants, &w->helpers};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        say_text(parts[i], parts[i]->text.count ? "\n" : "");
        say_buffer(out, parts[i]);
    }
    say_buffer(out, declarations);
    say_text(out, w->host ? w->host->links : "");
    say_buffer(out, &w->code);
}

/* The guard comes from what is declared, so that the headers of two modules differ in it. */
static void write_header(writer *w, buffer *out, buffer *declarations)
{
    uint64_t guard = hash_bytes(0, declarations->text.at, declarations->text.count);
    say(out, "#ifndef STIL_MODULE_%016" PRIX64 "\n#define STIL_MODULE_%016" PRIX64 "\n\n", guard,
        guard);
    say_text(out, "#include <stdbool.h>\n#include <stdint.h>\n\n#ifdef __cplusplus\nextern \"C\" "
                  "{\n#endif\n\n");
    if (w->wanted.count)
        say_preludes(w, out, &w->b.m->il, 1);
    say_text(&w->typedefs, w->typedefs.text.count ? "\n" : "");
    say_buffer(out, &w->typedefs);
    say_buffer(out, declarations);
    say(out, "\n%s\n#ifdef __cplusplus\n}\n#endif\n#endif\n", hook_declarations);
}

static bool write_c(FILE *file, stil_module *module, writer w)
{
    buffer out = {0}, declarations = {0};
    const vector_target vectors = c_vector_target(module);
    w.b.vectors = w.is_header ? NULL : &vectors;
    if (open_backend(&w.b, module, c_goal, w.flags) &&
        (w.op_styles = heap_zeroed(w.b.heap, w.b.m->il->num_ops, 1)) &&
        (w.plain_helpers = heap_zeroed(w.b.heap, w.b.m->il->num_ops, sizeof *w.plain_helpers))) {
        out = declarations = w.typedefs = w.constants = w.helpers = w.code = w.scratch =
            (buffer){w.b.heap, {0}};
        /* These come first so that the header and the source name them alike. */
        EACH_SYMBOL (s, w.b.m)
            for (size_t i = 0; s->linkage == STIL_EXPORTED && s->kind == NODE_FUNC &&
                               i < s->type->num_params + s->type->num_results;
                 i++)
                c_type(&w, s->type->parts[i]);
        declare_symbols(&w, &declarations);
        say_text(&out, "/* Made by stil. */\n");
        (w.is_header ? write_header : write_source)(&w, &out, &declarations);
    }
    return close_backend(&w.b, file, &out);
}

bool stil_print_c(FILE *file, stil_module *module, unsigned flags)
{
    return write_c(file, module, (writer){.flags = flags});
}

bool stil_print_c_header(FILE *file, stil_module *module, unsigned flags)
{
    return write_c(file, module, (writer){.flags = flags, .is_header = true});
}

bool print_hosted_c(FILE *file, stil_module *module, const c_host *host)
{
    return write_c(file, module, (writer){.host = host});
}
