/* module.c - the life of a module, and its sources. */
#include "il/module/module.h"

#include <string.h>

#include "il/history/history.h"
#include "il/module/diagnostic.h"
#include "il/support/chunks.h"
#include "il/support/workers.h"
#include "il/types/check_il.h"
#include "il/types/descriptors.h"
#include "il/types/intern.h"

const char *stil_version(void)
{
    return STIL_VERSION;
}

stil_module *stil_new_module(const stil_il *il, const stil_module_options *options)
{
    static const stil_module_options defaults;
    if (!options)
        options = &defaults;
    stil_module *m = chunk_alloc(sizeof *m);
    if (!m)
        return NULL;
    memset(m, 0, sizeof *m);
    static atomic_uint_least64_t modules_made;
    m->kind = NODE_MODULE;
    m->serial = modules_made++;
    m->pointer_bits = options->pointer_bits == 32 ? 32 : 64;
    m->threads =
        options->threads > MAX_THREADS ? MAX_THREADS : options->threads + !options->threads;
    m->out_of_memory = (diagnostic){.public.message = "out of memory", .module = m};
    pthread_mutex_init(&m->lock, NULL);
    pthread_mutex_init(&m->rewrites_lock, NULL);
    heap_init(&m->heap, options->max_bytes);
    pool_init(&m->bytes, &m->heap, 16);
    pool_init(&m->pages, &m->heap, PAGE_BYTES);

    if (options->pointer_bits && options->pointer_bits != m->pointer_bits)
        report(blame_module(m), "expected a pointer width of 32 or 64, found %u",
               options->pointer_bits);
    if (!LEAVES_RESERVED(options))
        report(blame_module(m), RESERVED_IS_SET(stil_module_options));
    m->il = check_il(m, il) ? il : &no_il;
    if (!init_types(m) || !study_ops(m)) {
        stil_module_release(m);
        return NULL;
    }
    return m;
}

void stil_module_release(stil_module *module)
{
    for (stil_module *m = module, *next; m; m = next) {
        next = m->predecessor;
        leave_history(m);
        pool_release(&m->bytes);
        pool_release(&m->pages);
        heap_release(&m->heap);
        pthread_mutex_destroy(&m->lock);
        pthread_mutex_destroy(&m->rewrites_lock);
        chunk_free(m, sizeof *m);
    }
}

static void claim_contents(stil_module *m)
{
    EACH_SYMBOL (s, m) {
        s->module = m;
        s->erased = m->successor;
    }
    for (uint32_t id = STIL_TYPE_TUPLE; id < m->num_types; id++)
        if (m->types[id])
            ((stil_type *)m->types[id])->module = m;
    for (size_t i = 0; i < NUM_RECENT_VECTORS; i++)
        m->recent_vectors[i] = NULL;
    m->effects_known = false;
}

void replace_contents(stil_module *m, stil_module *fresh)
{
    heap_exchange(&m->heap, &fresh->heap);
    pool_exchange(&m->bytes, &fresh->bytes);
    pool_exchange(&m->pages, &fresh->pages);
    EXCHANGE(const stil_il *, m->il, fresh->il);
    EXCHANGE(const op_facts *, m->ops, fresh->ops);
    EXCHANGE(const struct rewrite_set *_Atomic *, m->rewrites, fresh->rewrites);
    EXCHANGE(const uint16_t *, m->rule_heads, fresh->rule_heads);
    EXCHANGE(const struct op_index *, m->op_index, fresh->op_index);
    EXCHANGE(const role_table *, m->roles, fresh->roles);
    EXCHANGE(uint8_t, m->pointer_bits, fresh->pointer_bits);
    EXCHANGE(bool, m->has_body_ops, fresh->has_body_ops);
    EXCHANGE(uint64_t, m->serial, fresh->serial);
    EXCHANGE(map, m->copies, fresh->copies);
    EXCHANGE(notes, m->notes, fresh->notes);
    EXCHANGE(const stil_type **, m->types, fresh->types);
    EXCHANGE(unsigned, m->num_types, fresh->num_types);
    EXCHANGE(bool, m->has_vectors, fresh->has_vectors);
    EXCHANGE(uint32_t, m->types_capacity, fresh->types_capacity);
    EXCHANGE(map, m->types_by_name, fresh->types_by_name);
    EXCHANGE(map, m->symbols_by_name, fresh->symbols_by_name);
    EXCHANGE(symbol *, m->first_symbol, fresh->first_symbol);
    EXCHANGE(symbol *, m->last_symbol, fresh->last_symbol);
    EXCHANGE(uint32_t, m->num_symbols, fresh->num_symbols);
    /* The old sources stay the module's, since a front end may go on using them. */
    for (stil_source *source = m->sources = fresh->sources; source; source = source->next)
        source->module = m;
    fresh->successor = m;
    fresh->predecessor = m->predecessor;
    m->predecessor = fresh;
    claim_contents(m);
    claim_contents(fresh);
}

stil_module_options options_of(const stil_module *m)
{
    return (stil_module_options){
        .pointer_bits = m->pointer_bits, .threads = m->threads, .max_bytes = m->heap.max_bytes};
}

const stil_il *stil_module_il(const stil_module *module)
{
    return module ? module->il : NULL;
}

unsigned stil_module_pointer_bits(const stil_module *module)
{
    return module ? module->pointer_bits : 0;
}

size_t stil_module_bytes(const stil_module *module)
{
    size_t bytes = 0;
    for (; module; module = module->predecessor)
        bytes += module->heap.bytes;
    return bytes;
}

const stil_source *stil_new_source(stil_module *module, const char *name, const char *text,
                                   size_t length)
{
    if (!module)
        return NULL;
    if (!name)
        return report(blame_module(module), "a source needs a name");
    stil_source *source = pool_alloc(&module->bytes, sizeof *source);
    if (!source)
        return NULL;
    char *copy =
        text ? pool_alloc(&module->bytes, length < SIZE_MAX / 2 ? length + SOURCE_PADDING : length)
             : NULL;
    if (copy)
        memset((char *)memcpy(copy, text, length) + length, 0, SOURCE_PADDING);
    *source = (stil_source){module, module_copy(module, name, strlen(name)), copy,
                            copy ? length : 0, NULL};
    pthread_mutex_lock(&module->lock);
    source->next = module->sources;
    module->sources = source;
    pthread_mutex_unlock(&module->lock);
    return source->name && (source->text || !text) ? source : NULL;
}

const char *stil_source_name(const stil_source *source)
{
    return source ? source->name : NULL;
}
