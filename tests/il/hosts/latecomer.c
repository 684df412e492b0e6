/* A host whose only use of stil is on another thread, and which then turns to the collector. */
#include <pthread.h>

#include <stil/base.h>

#include <gc.h>

static void *make_module(void *unused)
{
    (void)unused;
    return stil_new_module(base_il(), NULL);
}

int main(void)
{
    pthread_t thread;
    void *module;
    if (pthread_create(&thread, NULL, make_module, NULL) != 0 || pthread_join(thread, &module) != 0)
        return 1;
    GC_INIT();
    for (int i = 0; i < 100000; i++)
        if (!GC_MALLOC(1000))
            return 1;
    stil_module_release(module);
    return GC_get_heap_size() > 20 << 20;
}
