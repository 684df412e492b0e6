/* temporaries.c - malloc and free, as the interpreter has them for stil_emit_malloc. */
#include "run/interpreter/temporaries.h"

#include <string.h>

#include "passes/lower/lower.h"

static stil_trap_code allocate(stil_context *c, void *user, const stil_value *args,
                               stil_value *results)
{
    (void)user;
    const size_t size = args[0].i64 ? (size_t)args[0].i64 : 1; /* to find it by */
    void *bytes = stil_context_alloc(c, size);
    if (!(results[0].address = stil_allow_memory(c, bytes, size, true)))
        stil_context_free(c, bytes);
    return STIL_NO_TRAP;
}

static stil_trap_code release(stil_context *c, void *user, const stil_value *args,
                              stil_value *results)
{
    (void)user, (void)results;
    void *bytes = args[0].address ? stil_access(c, args[0].address, 1, true) : NULL;
    if (args[0].address && !stil_revoke_memory(c, args[0].address))
        return stil_fail(c, STIL_TRAP_BAD_ACCESS, "cannot free what malloc has not given");
    stil_context_free(c, bytes);
    return STIL_NO_TRAP;
}

stil_host_func find_allocator(const symbol *import)
{
    if (!stil_annotation(import, TEMPORARY_KEY))
        return NULL;
    return is_malloc(import) ? allocate : is_free(import) ? release : NULL;
}
