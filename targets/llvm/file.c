/* file.c - a module in LLVM IR: its symbols, and the functions that traps call. */
#include <inttypes.h>

#include "il/module/symbol.h"
#include "il/syntax/read_value.h"
#include "targets/common/borders.h"
#include "targets/common/c_words.h"
#include "targets/common/convention.h"
#include "targets/common/linking.h"
#include "targets/common/prepare.h"
#include "targets/llvm/writer.h"

enum { NAME_SIZE = 16 };

static void say_variable(llvm_writer *w, buffer *out, const symbol *s)
{
    const stil_data *data = s->kind == NODE_DATA ? (const stil_data *)s : NULL;
    bool is_imported = s->linkage == STIL_IMPORTED;
    say(out, "%s = %s%s ", w->b.names[s->id],
        is_imported     ? "external "
        : is_visible(s) ? ""
                        : "internal ",
        data && data->constant ? "constant" : "global");
    say_symbol_type(w, out, s);
    if (!is_imported && data && data->bytes && data->size) {
        say_text(out, " c");
        say_llvm_string(out, data->bytes, data->size);
    } else if (!is_imported) {
        say_text(out, data ? " zeroinitializer" : " ");
        if (!data)
            say_constant(w, out, s->type, ((const stil_global *)s)->initial);
    }
    say(out, ", align %zu\n", data ? data->alignment : s->type->alignment);
}

/* Begins a call that prints on standard error, with a format that is a constant of that size. */
static void begin_complaint(llvm_writer *w, const char *format, size_t size)
{
    say_text(&w->code, "  call i32 (i32, i8*, ...) ");
    say_c_function(w, &w->code, span_of("dprintf"), "i32 (i32, i8*, ...)");
    say(&w->code, "(i32 2, i8* bitcast ([%zu x i8]* @%s to i8*)", size, format);
}

/* Every module has these, so that a host need not know which can trap. */
static const char hook_setter[] = "\n@stil_trap_hook = weak global void (i32)* null\n"
                                  "define weak void @stil_set_trap_hook(void (i32)* %hook) {\n"
                                  "  store void (i32)* %hook, void (i32)** @stil_trap_hook\n"
                                  "  ret void\n}\n";

/* LLVM IR has no static assertion, but the assembler has. */
static const char width_check[] =
    "\ndefine weak void @stil.check_pointer_width() {\n"
    "  call void asm sideeffect \".if ${0:c} - 4\\0A"
    ".error \\22this module is for pointers of 32 bits\\22\\0A.endif\", \"i\""
    "(i32 ptrtoint (i8** getelementptr (i8*, i8** null, i32 1) to i32))\n"
    "  ret void\n}\n";

static void define_trap(llvm_writer *w)
{
    buffer *out = &w->code;
    stil_trap_code count = 1;
    while (stil_trap_name(count))
        count++;
    say_text(out, "\n@stil.trap_format = private constant [12 x i8] c\"trap %u %s\\0A\\00\"\n");
    say(out, "@stil.trap_names = private constant [%" PRIu32 " x [%d x i8]] [", count, NAME_SIZE);
    for (stil_trap_code code = 0; code < count; code++) {
        char name[NAME_SIZE] = "";
        snprintf(name, sizeof name, "%s", code ? stil_trap_name(code) : "");
        say(out, "%s\n  [%d x i8] c", code ? "," : "", NAME_SIZE);
        say_llvm_string(out, name, sizeof name);
    }
    say(out,
        "]\n\n; A host may define its own, which must not return.\n"
        "define weak void @stil_on_trap(i32 %%code) {\n"
        "  %%hook = load void (i32)*, void (i32)** @stil_trap_hook\n"
        "  %%is_set = icmp ne void (i32)* %%hook, null\n"
        "  br i1 %%is_set, label %%hooked, label %%report\n"
        "hooked:\n  call void %%hook(i32 %%code)\n  br label %%report\n"
        "report:\n"
        "  %%known = icmp ult i32 %%code, %" PRIu32 "\n"
        "  %%index = select i1 %%known, i32 %%code, i32 0\n"
        "  %%name = getelementptr [%" PRIu32 " x [%d x i8]], [%" PRIu32
        " x [%d x i8]]* @stil.trap_names, i32 0, i32 %%index, i32 0\n",
        count, count, NAME_SIZE, count, NAME_SIZE);
    begin_complaint(w, "stil.trap_format", 12);
    say_text(out, ", i32 %code, i8* %name)\n  call void ");
    say_c_function(w, out, span_of("exit"), "void (i32)");
    say_text(out, "(i32 3)\n  unreachable\n}\n\n"
                  "define internal void @stil.trap(i32 %code) cold noreturn {\n"
                  "  call void @stil_on_trap(i32 %code)\n  call void ");
    say_c_function(w, out, span_of("abort"), "void ()");
    say_text(out, "()\n  unreachable\n}\n\n"
                  "define internal void @stil.trap_if(i1 %fails, i32 %code) alwaysinline {\n"
                  "  br i1 %fails, label %stop, label %go\n"
                  "stop:\n  call void @stil.trap(i32 %code)\n  unreachable\n"
                  "go:\n  ret void\n}\n");
}

static void define_usage(llvm_writer *w)
{
    say_text(&w->code, "\n@stil.usage_format = private constant [3 x i8] c\"%s\\00\"\n"
                       "define internal void @stil_usage(i8* %text) {\n");
    begin_complaint(w, "stil.usage_format", 3);
    say_text(&w->code, ", i8* %text)\n  ret void\n}\n");
}

/* From here on a name has its sigil, and that of a visible symbol is the linker's. */
static void spell_names(llvm_writer *w)
{
    EACH_SYMBOL (s, w->b.m) {
        const char *name = is_visible(s) ? s->notes.name : w->b.names[s->id];
        /* A byte 1 is dropped from a name, but keeps it from being that of an intrinsic. */
        bool is_escaped = s->linkage == STIL_EXPORTED && strncmp(name, "llvm.", 5) == 0;
        bool is_plain = !is_escaped;
        for (const char *at = name; *at; at++)
            is_plain &= is_ascii_name_char(*at);
        say(&w->scratch, "%s%s", is_escaped ? "\1" : "", name);
        say_text(&w->line, "@");
        if (is_plain)
            say_text(&w->line, name);
        else
            say_llvm_string(&w->line, text_of(&w->scratch), w->scratch.text.count);
        w->scratch.text.count = 0;
        w->b.names[s->id] = take_text(&w->line);
    }
}

static void say_alias(llvm_writer *w, buffer *out, const symbol *s)
{
    say_text(out, "@");
    say_llvm_string(out, alias_of(s), strlen(alias_of(s)));
    say_text(out, " = alias ");
    say_symbol_type(w, out, s);
    say_text(out, ", ");
    say_symbol_type(w, out, s);
    say(out, "* %s\n", w->b.names[s->id]);
}

/* Only ISO C's functions are surely the C library's; a host may have its own of any other name. */
static void declare_import(llvm_writer *w, const stil_func *f)
{
    bool is_known = libc_prototype(&f->symbol) || strncmp(f->symbol.notes.name, "llvm.", 5) == 0;
    say_signature(w, &w->declarations, f);
    say_text(&w->declarations, is_known ? "\n" : " nobuiltin\n");
}

static void write_module(llvm_writer *w, buffer *out)
{
    const symbol *hook = find_symbol(w->b.m, span_of("stil_on_trap"));
    if (hook && hook->linkage != STIL_IMPORTED)
        hook = NULL;
    spell_names(w);
    w->names_regions = names_any_region(w->b.m);
    EACH_SYMBOL (s, w->b.m) {
        stil_func *f = (stil_func *)s;
        if (s->kind == NODE_GLOBAL || s->kind == NODE_DATA)
            say_variable(w, &w->variables, s);
        else if (s->kind == NODE_FUNC && f->body)
            define_llvm_func(w, f);
        else if (s->kind == NODE_FUNC && f != w->b.usage && s != hook)
            declare_import(w, f);
        if (s->kind != NODE_ITEM && alias_of(s))
            say_alias(w, &w->variables, s);
    }
    say_text(&w->code, hook_setter);
    if (w->traps || hook)
        define_trap(w);
    if (w->b.m->pointer_bits == 32 && needs_pointer_width(&w->b))
        say_text(&w->code, width_check);
    if (w->b.usage)
        define_usage(w);
    say_text(out, "; Made by stil.\n");
    /* Clang warns when a file's is not its own, and takes the file all the same. */
    if (w->b.convention && w->b.m->pointer_bits == 64)
        say(out, "target triple = \"%s\"\n", w->b.convention->triple);
    say_text(out, "\n");
    say_buffer(out, &w->types);
    say_buffer(out, &w->variables);
    say_buffer(out, &w->declarations);
    say_buffer(out, &w->code);
    say_metadata(w, out);
}

bool stil_print_llvm(FILE *file, stil_module *module, unsigned flags)
{
    const vector_target vectors = llvm_vector_target(module);
    llvm_writer w = {.b = {.vectors = &vectors, .convention = convention_for(module)}};
    buffer out = {0};
    if (open_backend(&w.b, module, machine_goal, flags) && check_passing(&w.b, "LLVM IR") &&
        check_border_types(&w.b, "LLVM IR")) {
        out = w.code = w.line = w.scratch = w.types = w.variables = w.declarations = w.metadata =
            w.allocas = (buffer){w.b.heap, {0}};
        write_module(&w, &out);
    }
    return close_backend(&w.b, file, &out);
}
