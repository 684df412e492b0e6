/* A host whose first call comes from another thread, before the collector has started.  It then
 * releases that thread's module beneath many later ones, so that chunks of both origins mix. */
#include <pthread.h>
#include <stdlib.h>

#include <stil/base.h>

enum { MODULES = 1000 };
static void *modules[MODULES];

static void *new_module(void *unused)
{
    (void)unused;
    return stil_new_module(base_il(), NULL);
}

int main(void)
{

    pthread_t thread;
    if (pthread_create(&thread, NULL, new_module, NULL) != 0)
        return EXIT_FAILURE;
    pthread_join(thread, &modules[0]);
    for (int i = 1; i < MODULES; i++)
        modules[i] = new_module(NULL);
    for (int i = 0; i < MODULES; i++) {
        stil_module_release(modules[i]);
        modules[i] = NULL;
    }
    return EXIT_SUCCESS;
}
