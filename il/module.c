/* module.c - the life of a module, and its sources. */
#include "il/module.h"

#include <string.h>

#include "il/collector.h"
#include "il/func.h"

const stil_il no_il = {.version = STIL_IL_VERSION, .name = "none"};

const char *stil_version(void)
{
    return STIL_VERSION;
}

stil_module *stil_new_module(const stil_il *il, const stil_module_options *options)
{
    static const stil_module_options defaults;
    if (!options)
        options = &defaults;
    stil_module *m = collector_alloc(sizeof *m);
    if (!m)
        return NULL;
    memset(m, 0, sizeof *m);
    m->kind = NODE_MODULE;
    m->pointer_bits = options->pointer_bits == 32 ? 32 : 64;
    m->out_of_memory = (diagnostic){.public.message = "out of memory", .module = m};
    pthread_mutex_init(&m->lock, NULL);
    heap_init(&m->heap, options->max_bytes);
    pool_init(&m->bytes, &m->heap, 16);
    pool_init(&m->pages, &m->heap, PAGE_BYTES);

    if (options->pointer_bits && options->pointer_bits != m->pointer_bits)
        report(blame_module(m), "expected a pointer width of 32 or 64, found %u",
               options->pointer_bits);
    m->il = check_il(m, il) ? il : &no_il;
    if (!init_types(m)) {
        stil_module_release(m);
        return NULL;
    }
    return m;
}

void stil_module_release(stil_module *module)
{
    if (!module)
        return;
    pool_release(&module->bytes);
    pool_release(&module->pages);
    heap_release(&module->heap);
    pthread_mutex_destroy(&module->lock);
    collector_free(module);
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
    return module ? module->heap.bytes : 0;
}

char *module_copy(stil_module *m, const void *bytes, size_t size)
{
    char *copy = pool_alloc(&m->bytes, size < SIZE_MAX ? size + 1 : size);
    if (!copy)
        return NULL;
    if (size)
        memcpy(copy, bytes, size);
    copy[size] = '\0';
    return copy;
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
    *source = (stil_source){module, module_copy(module, name, strlen(name)),
                            text ? module_copy(module, text, length) : NULL, text ? length : 0};
    return source->name && (source->text || !text) ? source : NULL;
}

const char *stil_source_name(const stil_source *source)
{
    return source ? source->name : NULL;
}
