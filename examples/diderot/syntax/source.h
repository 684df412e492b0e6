/* source.h - what every stage of the front end shares: memory, names, and a way to give up. */
#ifndef SOURCE_H
#define SOURCE_H

#include <setjmp.h>
#include <stil/stil.h>

/* There is one of these for each spelling, so names compare with ==. */
typedef struct name {
    const char *text;
    struct variable *variable; /* what it means at this point of the program, or NULL */
    struct function *function;
    struct name *next; /* with the same hash */
} name;

enum { NUM_BUCKETS = 512 };

typedef struct {
    stil_module *module; /* it gets the diagnostic */
    jmp_buf failure;     /* the first mistake ends the compilation */
    struct arena_block *blocks;
    name *names[NUM_BUCKETS];
} source;

_Noreturn void fail(source *s, stil_pos position, const char *format, ...) STIL_PRINTF(3, 4);

/* These last until the source is released.  The first gives zeros. */
void *allocate(source *s, size_t count, size_t size);
const char *formatted(source *s, const char *format, ...) STIL_PRINTF(2, 3);
name *intern(source *s, const char *text, size_t length);

void release_source(source *s);

#endif
