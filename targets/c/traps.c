/* traps.c - the hook that a trap calls, and the two ways for a host to have its own. */
#include <inttypes.h>

#include "il/module/symbol.h"
#include "targets/c/writer.h"

const char hook_declarations[] =
    "/* A trap calls stil_on_trap, which calls the hook that has been set, or else ends the "
    "process.\n"
    " * A host may set one, or define stil_on_trap itself.  Neither function may return. */\n"
    "void stil_on_trap(uint32_t code);\n"
    "void stil_set_trap_hook(void (*hook)(uint32_t code));\n";

/* Every module has these, so that a host need not know which can trap.  They are weak, so that the
 * modules of one program share them. */
static const char setter[] =
    "#ifndef STIL_OWN_TRAP_HOOK\n"
    "#ifdef __GNUC__\n"
    "#define STIL_SHARED __attribute__((weak, visibility(\"default\")))\n"
    "#else\n"
    "#define STIL_SHARED\n"
    "#endif\n"
    "STIL_SHARED void (*stil_trap_hook)(uint32_t code) = 0;\n"
    "STIL_SHARED void stil_set_trap_hook(void (*hook)(uint32_t code)) { stil_trap_hook = hook; }\n";

static void say_default_hook(buffer *out)
{
    say_text(out, "STIL_SHARED void stil_on_trap(uint32_t code)\n{\n"
                  "    static const char *const names[] = {\n        \"\"");
    stil_trap_code code = 1;
    for (; stil_trap_name(code); code++)
        say(out, "%s\"%s\"", code % 5 ? ", " : ",\n        ", stil_trap_name(code));
    say(out,
        "};\n"
        "    if (stil_trap_hook)\n        stil_trap_hook(code);\n"
        "    fprintf(stderr, \"trap %%lu %%s\\n\", (unsigned long)code, names[code < %" PRIu32
        " ? code : 0]);\n"
        "    exit(3);\n}\n",
        code);
}

void say_trap_support(const writer *w, buffer *out)
{
    if (w->host) {
        say_text(out, "static _Noreturn void stil_stop(uint32_t code, uint32_t site);\n\n");
        return;
    }
    say_text(out, hook_declarations);
    say_text(out, setter);
    if (w->traps || find_symbol(w->b.m, span_of("stil_on_trap")))
        say_default_hook(out);
    say_text(out, "#endif\n\n");
    if (w->traps)
        say_text(
            out,
            "static _Noreturn void stil_stop(uint32_t code) { stil_on_trap(code); abort(); }\n\n");
}

bool takes_site(const writer *w, const node *a)
{
    return w->host && a->kind == NODE_OP &&
           stil_find_clause(op_of(w->f, a)->clauses, STIL_CLAUSE_TRAP_IF);
}

void say_site(const writer *w, buffer *out, const node *at)
{
    if (at)
        say(out, ", %" PRIu32, w->host->number_site(position_at(w->f, ref_of(at)), w->host->user));
    else
        say_text(out, ", stil_site");
}

void say_stop(writer *w, buffer *out, stil_trap_code code, const node *at)
{
    w->traps = true;
    say(out, stil_trap_name(code) ? "stil_stop(%" PRIu32 " /* %s */" : "stil_stop(%" PRIu32, code,
        stil_trap_name(code));
    if (w->host)
        say_site(w, out, at);
    say_text(out, ")");
}
