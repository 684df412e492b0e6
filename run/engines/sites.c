/* sites.c - the positions of traps, with sources of their own, since the module may go. */
#include "run/engines/code.h"

static const stil_source *copy_source(stil_code *code, const stil_source *source)
{
    stil_source *copy = pool_alloc(&code->pool, sizeof *copy);
    if (copy)
        *copy = (stil_source){
            .name = pool_copy(&code->pool, source->name, strlen(source->name)),
            .text = source->text ? pool_copy(&code->pool, source->text, source->length) : NULL,
            .length = source->length};
    return copy;
}

static const stil_source *kept_source(engine_job *job, const stil_source *source)
{
    span key = {(const char *)&source, sizeof source};
    map_entry *entry = map_find(&job->sources, key);
    if (!entry && (key.at = pool_copy(&job->code->pool, key.at, key.length)) &&
        (entry = map_insert(&job->code->heap, &job->sources, key)))
        entry->pointer = (void *)copy_source(job->code, source);
    return entry ? entry->pointer : NULL;
}

uint32_t add_site(engine_job *job, uint32_t offset, stil_pos position)
{
    stil_code *code = job->code;
    if (position.source)
        position.source = kept_source(job, position.source);
    vec_push(&code->heap, &code->sites, (trap_site){offset, position});
    return code->sites.count - 1;
}

/* Sites that have been added before native code was made have the offset 0. */
uint32_t site_before(const stil_code *code, const void *return_address)
{
    const uintptr_t offset = (uintptr_t)return_address - (uintptr_t)code->pages;
    uint32_t low = 0, high = code->sites.count;
    while (high - low > 1) {
        const uint32_t middle = low + (high - low) / 2;
        *(code->sites.at[middle].offset < offset ? &low : &high) = middle;
    }
    return low;
}
