/* registry.c - ILs and passes by name. */
#include <string.h>

#include <stil/pass.h>

#include "il/collector.h"
#include "il/module.h"

struct stil_registry {
    heap heap;
    VEC(const stil_il *) ils;
    VEC(const stil_pass *) passes;
};

stil_registry *stil_new_registry(void)
{
    stil_registry *registry = collector_alloc(sizeof *registry);
    if (registry) {
        memset(registry, 0, sizeof *registry);
        heap_init(&registry->heap, 0);
    }
    return registry;
}

void stil_registry_release(stil_registry *registry)
{
    if (registry) {
        heap_release(&registry->heap);
        collector_free(registry);
    }
}

bool stil_register_il(stil_registry *registry, const stil_il *il)
{
    if (!registry || !il || !il->name)
        return false;
    const stil_il *known = stil_find_il(registry, il->name);
    return known ? known == il : vec_push(&registry->heap, &registry->ils, il);
}

const stil_il *stil_registry_il(const stil_registry *registry, size_t index)
{
    return registry && index < registry->ils.count ? registry->ils.at[index] : NULL;
}

const stil_il *stil_find_il(const stil_registry *registry, const char *name)
{
    for (size_t i = 0; registry && name && i < registry->ils.count; i++)
        if (strcmp(registry->ils.at[i]->name, name) == 0)
            return registry->ils.at[i];
    return NULL;
}

bool stil_register_pass(stil_registry *registry, const stil_pass *pass)
{
    if (!registry || !pass || !pass->name)
        return false;
    const stil_pass *known = stil_find_pass(registry, pass->name);
    return known ? known == pass : vec_push(&registry->heap, &registry->passes, pass);
}

const stil_pass *stil_registry_pass(const stil_registry *registry, size_t index)
{
    return registry && index < registry->passes.count ? registry->passes.at[index] : NULL;
}

const stil_pass *stil_find_pass(const stil_registry *registry, const char *name)
{
    for (size_t i = 0; registry && name && i < registry->passes.count; i++)
        if (strcmp(registry->passes.at[i]->name, name) == 0)
            return registry->passes.at[i];
    return NULL;
}
