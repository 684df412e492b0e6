/* registry.c - ILs and passes by name, checked as they come. */
#include "il/module/registry.h"

#include <string.h>

#include "il/module/diagnostic.h"
#include "il/support/chunks.h"
#include "il/support/message.h"
#include "il/syntax/patterns.h"
#include "il/types/descriptors.h"

typedef struct {
    const stil_pass *pass;
    bool is_stock; /* so that a user's pass of the same name takes its place */
} listed_pass;

struct stil_registry {
    heap heap;
    VEC(const stil_il *) ils;
    VEC(listed_pass) passes;
    size_t refusals;
    char error[1000];
};

stil_registry *stil_new_registry(void)
{
    stil_registry *registry = chunk_alloc(sizeof *registry);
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
        chunk_free(registry, sizeof *registry);
    }
}

static STIL_PRINTF(2, 3) bool refuse(stil_registry *registry, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    if (registry && registry->refusals++ == 0)
        format_message(registry->error, sizeof registry->error, format, args);
    va_end(args);
    return false;
}

const char *stil_registry_error(const stil_registry *registry)
{
    return !registry ? "out of memory" : registry->refusals ? registry->error : NULL;
}

/* ---- ILs ---- */

/* A name may be used once among the stock operators, and once among the user's. */
static void check_op_names(stil_module *m)
{
    map stock = {0}, own = {0};
    for (size_t i = 0; i < m->il->num_ops; i++) {
        const stil_op_desc *op = m->il->ops[i];
        map *seen = stock_il_of(op->clauses) ? &stock : &own;
        map_entry *entry = map_insert(&m->heap, seen, span_of(op->name));
        const stil_op_desc *first = entry ? entry->pointer : NULL;
        if (first)
            report(blame_module(m),
                   "the IL %s has the operator %s twice: in the tables %.*s and %.*s", m->il->name,
                   op->name, SPAN_ARGS(table_name(first->table)), SPAN_ARGS(table_name(op->table)));
        else if (entry)
            entry->pointer = (void *)op;
    }
    map_free(&m->heap, &stock);
    map_free(&m->heap, &own);
}

static bool is_sound(stil_registry *registry, const stil_il *il)
{
    stil_module *m = stil_new_module(il, NULL);
    if (!m)
        return refuse(registry, "out of memory");
    check_op_names(m);
    for (size_t i = 0; i < m->il->num_rewrites && stil_ok(m); i++)
        parse_rewrite(m, il->rewrites[i]);
    const stil_diagnostic *d = stil_first_diagnostic(m);
    if (d && d->position.source)
        refuse(registry, "%s:%u: %s", d->position.source->name, d->position.line, d->message);
    else if (d)
        refuse(registry, "%s", d->message);
    stil_module_release(m);
    return !d;
}

bool add_il(stil_registry *registry, const stil_il *il)
{
    const stil_il *known = stil_find_il(registry, il->name);
    if (known)
        return known == il || refuse(registry, "there is an IL called %s already", il->name);
    return (registry && vec_push(&registry->heap, &registry->ils, il)) ||
           refuse(registry, "out of memory");
}

bool stil_register_il(stil_registry *registry, const stil_il *il)
{
    return is_sound(registry, il) && add_il(registry, il);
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

/* ---- Passes ---- */

static listed_pass *find_listed(const stil_registry *registry, const char *name)
{
    for (size_t i = 0; registry && name && i < registry->passes.count; i++)
        if (strcmp(registry->passes.at[i].pass->name, name) == 0)
            return &registry->passes.at[i];
    return NULL;
}

static bool list_pass(stil_registry *registry, listed_pass added)
{
    return (registry && vec_push(&registry->heap, &registry->passes, added)) ||
           refuse(registry, "out of memory");
}

bool register_stock_pass(stil_registry *registry, const stil_pass *pass)
{
    return find_listed(registry, pass->name) || list_pass(registry, (listed_pass){pass, true});
}

bool stil_register_pass(stil_registry *registry, const stil_pass *pass)
{
    if (!pass || !pass->name || !*pass->name || strchr(pass->name, ','))
        return refuse(registry, "a pass needs a name, with no comma in it");
    if (strcmp(pass->name, "optimize") == 0 || strcmp(pass->name, "all") == 0)
        return refuse(registry, "in a list of passes, '%s' has a meaning already", pass->name);
    if (!LEAVES_RESERVED(pass))
        return refuse(registry, "the pass '%s': " RESERVED_IS_SET(stil_pass), pass->name);
    listed_pass *known = find_listed(registry, pass->name);
    if (!known)
        return list_pass(registry, (listed_pass){pass, false});
    if (known->pass != pass && !known->is_stock)
        return refuse(registry, "there is a pass called %s already", pass->name);
    *known = (listed_pass){pass, known->pass == pass && known->is_stock};
    return true;
}

const stil_pass *stil_registry_pass(const stil_registry *registry, size_t index)
{
    return registry && index < registry->passes.count ? registry->passes.at[index].pass : NULL;
}

const stil_pass *stil_find_pass(const stil_registry *registry, const char *name)
{
    const listed_pass *found = find_listed(registry, name);
    return found ? found->pass : NULL;
}

/* ---- Plug-ins ---- */

bool stil_register_plugin(stil_registry *registry, const stil_plugin *plugin)
{
    if (plugin && plugin->interface_version != STIL_INTERFACE_VERSION)
        return refuse(registry,
                      "it was built for version %u of stil's interface, and this is version %d; "
                      "compile it again",
                      plugin->interface_version, STIL_INTERFACE_VERSION);
    if (!registry || !plugin || !plugin->start)
        return refuse(registry, "it is not a plug-in: it has no STIL_PLUGIN");
    size_t refusals = registry->refusals;
    plugin->start(registry);
    return registry->refusals == refusals;
}
