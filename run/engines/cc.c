/* cc.c - the engine that writes C, has the system's compiler make a library of it, and loads that.
 *
 * The library needs nothing linked but libm: the addresses of imports stand in its text.
 */
#include <dlfcn.h>
#include <inttypes.h>

#include "il/module/diagnostic.h"
#include "il/module/symbol.h"
#include "run/engines/compiler.h"
#include "run/engines/guard.h"
#include "targets/c/hosted.h"
#include "targets/common/c_words.h"

/* Names of the user's could clash with C's, so visible symbols go by their numbers. */
static void rename_visible(stil_module *m)
{
    char name[32];
    EACH_SYMBOL (s, m) {
        snprintf(name, sizeof name, "%" PRIu32, s->id);
        if (strncmp(s->notes.name, "hosted_", strlen("hosted_")) == 0)
            stil_set_name(s, unused_symbol_name(m, "own", name));
    }
    EACH_SYMBOL (s, m) {
        snprintf(name, sizeof name, "hosted_%" PRIu32, s->id);
        pass_on_dots(s, s);
        if (is_visible(s))
            stil_set_name(s, name);
    }
}

static void say_check(buffer *out, const stil_func *check, const char *condition, int32_t offset,
                      unsigned frame_size)
{
    if (!check)
        return;
    say(out, "#define %s(code, site) \\\n    do { \\\n", check->symbol.notes.name);
    say(out,
        "        intptr_t *stil_gauge = (intptr_t *)((char *)__builtin_thread_pointer() + %" PRId32
        "); \\\n",
        offset);
    say(out, "        if (__builtin_expect(%s, 0)) \\\n", condition);
    say(out,
        "            ((void (*)(void *, uint32_t, uint32_t))%#" PRIxPTR
        "u)(code, %u, site); \\\n    } while (0)\n",
        (uintptr_t)attend, frame_size);
}

static void say_links(const engine_job *job, buffer *out, const stil_func *check_stack,
                      const stil_func *burn_fuel)
{
    say(out,
        "static _Noreturn void stil_stop(uint32_t code, uint32_t site)\n{\n"
        "    ((void (*)(void *, uint32_t, uint32_t))%#" PRIxPTR "u)((void *)%#" PRIxPTR
        "u, code, site);\n"
        "    __builtin_unreachable();\n}\n",
        (uintptr_t)trap_at_site, (uintptr_t)job->code);
    say_check(out, check_stack, "(uintptr_t)__builtin_frame_address(0) < (uintptr_t)*stil_gauge",
              stack_limit_offset(), 1);
    say_check(out, burn_fuel, "--*stil_gauge < 0", fuel_offset(), 0);
    EACH_SYMBOL (s, job->b.m)
        if (s->linkage == STIL_IMPORTED && job->addresses.at[s->id])
            say(out, "#define %s (*(__typeof__(%s) *)%#" PRIxPTR "u)\n", s->notes.name,
                s->notes.name, job->addresses.at[s->id]);
}

static uint32_t number_site(stil_pos position, void *job)
{
    return add_site(job, 0, position);
}

static bool write_source(FILE *file, void *user)
{
    engine_job *job = user;
    stil_module *m = job->b.m;
    const stil_type *type =
        stil_func_type(m, (const stil_type *[]){STIL_PTR, STIL_I32}, 2, NULL, 0);
    stil_func *check_stack = import_service(job, "check_stack", type, NULL);
    stil_func *burn_fuel = is_stoppable(job) ? import_service(job, "burn_fuel", type, NULL) : NULL;
    add_checks(job, check_stack, burn_fuel);
    if (!stil_ok(m) || heap_exhausted(&job->code->heap))
        return false;
    rename_visible(m);
    buffer links = {&m->heap, {0}};
    say_links(job, &links, check_stack, burn_fuel);
    return print_hosted_c(file, m, &(c_host){text_of(&links), number_site, job});
}

bool load_with_cc(engine_job *job)
{
    stil_module *m = job->b.m;
    if (!(job->code->library = compile_library(m, job->options->cc, write_source, job)))
        return false;
    EACH_SYMBOL (s, m) {
        void *address = is_export(job, s) ? dlsym(job->code->library, s->notes.name) : NULL;
        if (is_export(job, s) && !address)
            return report(blame_module(m),
                          "the library that the C compiler has made lacks an export");
        if (address)
            set_address(job, s, (uintptr_t)address);
    }
    return true;
}

void release_library(stil_code *code)
{
    if (code->library)
        dlclose(code->library);
}
