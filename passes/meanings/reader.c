/* reader.c - moving through tokens, names in scope, and giving up. */
#include "passes/meanings/reader.h"

#include <stdarg.h>
#include <stdio.h>

#include "il/types/layout.h"

static _Noreturn void give_up(c_reader *r, const char *why)
{
    r->why_not = why ? why : "memory has run out";
    longjmp(*r->escape, 1);
}

void decline(c_reader *r, const char *format, ...)
{
    char text[400];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    give_up(r, pool_copy(&r->pool, text, strlen(text)));
}

const char *attempt(c_reader *r, const char *text, void (*read)(c_reader *r, void *with),
                    void *with)
{
    const c_cursor before = r->at;
    jmp_buf escape, *const outer = r->escape;
    r->escape = &escape;
    r->at = (c_cursor){.rest = text};
    advance(r);
    if (setjmp(escape) == 0) {
        read(r, with);
        r->why_not = NULL;
    }
    r->escape = outer;
    r->at = before;
    return r->why_not;
}

void *allot(c_reader *r, size_t size)
{
    void *bytes = arena_alloc(&r->arena, &r->pool, size + !size);
    if (!bytes)
        give_up(r, NULL);
    return memset(bytes, 0, size);
}

/* ---- Tokens ---- */

token advance(c_reader *r)
{
    const token passed = r->at.next;
    r->at.next = next_token(&r->at.rest);
    return passed;
}

token peek_past_next(const c_reader *r)
{
    return next_token(&(const char *){r->at.rest});
}

bool sees(const c_reader *r, const char *text)
{
    return *r->at.next.text.at == *text && span_is(r->at.next.text, text);
}

bool passes(c_reader *r, const char *text)
{
    return sees(r, text) && (advance(r), true);
}

void expect(c_reader *r, const char *text)
{
    if (passes(r, text))
        return;
    if (r->at.next.kind == TOKEN_END)
        decline(r, "the text ends where `%s` should stand", text);
    decline(r, "`%.*s` is not understood there", SPAN_ARGS(r->at.next.text));
}

void skip_brackets(c_reader *r)
{
    size_t depth = 0;
    do {
        const token t = advance(r);
        if (t.kind == TOKEN_END)
            decline(r, "a bracket is not closed");
        depth += is_mark(t, "([{") ? 1 : is_mark(t, ")]}") && depth ? (size_t)-1 : 0;
    } while (depth);
}

void go_deeper(c_reader *r)
{
    if (++r->at.depth > DEEPEST_NESTING)
        decline(r, "it nests more than %d deep", DEEPEST_NESTING);
}

/* ---- Names ---- */

c_name *declare_name(c_reader *r, c_name name)
{
    c_name *made = memcpy(allot(r, sizeof name), &name, sizeof name);
    if (r->at.is_local) {
        made->outer = r->at.locals;
        return r->at.locals = made;
    }
    map_entry *entry = map_insert(r->heap, name.is_tag ? &r->tags : &r->names, name.name);
    if (!entry)
        give_up(r, NULL);
    return entry->pointer = made;
}

c_name *find_c_name(const c_reader *r, span name, bool is_tag)
{
    for (c_name *local = r->at.locals; local; local = local->outer)
        if (local->is_tag == is_tag && same_spans(local->name, name))
            return local;
    const map_entry *entry = map_find(is_tag ? &r->tags : &r->names, name);
    return entry ? entry->pointer : NULL;
}

/* ---- Types that are made of another ---- */

const c_type *pointer_to(c_reader *r, const c_type *inner)
{
    return ALLOT(r, c_type, C_POINTER, 8, 8, 1, .inner = inner);
}

/* A count of 0 leaves the array incomplete. */
const c_type *array_of(c_reader *r, const c_type *element, uint64_t count)
{
    if (count > MAX_VALUE_SIZE || count * element->size > MAX_VALUE_SIZE)
        decline(r, "an array takes more than %d MiB", MAX_VALUE_SIZE >> 20);
    if (element->depth >= MAX_TYPE_DEPTH)
        decline(r, "a type nests more than %d deep", MAX_TYPE_DEPTH);
    return ALLOT(r, c_type, C_ARRAY, (uint32_t)count * element->size,
                 count ? element->alignment : 0, (uint32_t)count * element->num_scalars,
                 .is_opaque = element->is_opaque, .has_union = element->has_union,
                 .depth = element->depth + 1, .flaw = element->flaw, .inner = element,
                 .count = (uint32_t)count);
}
