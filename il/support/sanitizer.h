/* sanitizer.h - telling AddressSanitizer which bytes of a slab have been handed out.  In any other
 * build, this makes no code. */
#ifndef IL_SUPPORT_SANITIZER_H
#define IL_SUPPORT_SANITIZER_H

#include <stddef.h>

#if defined(__SANITIZE_ADDRESS__)
#define IS_SANITIZED 1
#elif defined(__has_feature)
#define IS_SANITIZED __has_feature(address_sanitizer)
#else
#define IS_SANITIZED 0
#endif

#if IS_SANITIZED
#include <sanitizer/asan_interface.h>

#else
#define ASAN_POISON_MEMORY_REGION(bytes, size) ((void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(bytes, size) ((void)(size))
#endif

/* Left after each piece, for an overrun to land in. */
enum { SANITIZER_GAP = IS_SANITIZED ? 16 : 0 };

/* Both return `bytes`, which may be NULL. */
static inline void *forbid_bytes(void *bytes, size_t size)
{
    if (bytes)
        ASAN_POISON_MEMORY_REGION(bytes, size);
    return bytes;
}

static inline void *allow_bytes(void *bytes, size_t size)
{
    if (bytes)
        ASAN_UNPOISON_MEMORY_REGION(bytes, size);
    return bytes;
}

#endif
