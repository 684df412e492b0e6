/* bodies.c - building the body of an operation in its place. */
#include "builders/builder.h"
#include "builders/captures.h"
#include "il/module/diagnostic.h"

stil_builder *stil_begin_body(stil_builder *b, const stil_type *const *params, size_t count)
{
    if (!is_ready(b, BUILDER_ANY))
        return NULL;
    stil_func *body = open_body(b->f, stil_func_type(b->f->symbol.module, params, count, NULL, 0));
    stil_builder *inner = stil_build(body, b->flags & STIL_DEFAULT_UNWRITTEN);
    if (!inner)
        return NULL;
    body->draft->awaits_results = true;
    inner->outer = b;
    stil_at(inner, b->position);
    return inner;
}

stil_func *stil_end_body(stil_builder *inner)
{
    if (!is_ready(inner, BUILDER_ANY))
        return NULL;
    stil_func *body = inner->f;
    if (!inner->outer)
        return report(blame_func(body), "stil_end_body needs a builder from stil_begin_body");
    inner->outer = NULL;
    return stil_finish(inner) && close_body(body) ? body : NULL;
}
