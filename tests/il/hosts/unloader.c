/* A host that loads a plug-in, uses it and unloads it, again and again: on threads that then end,
 * and on its main one.  It prints the most memory that it has had, in MB. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static void *use(void *path)
{
    void *library = dlopen(path, RTLD_NOW), *address = library ? dlsym(library, "compile") : NULL;
    void (*compile)(void);
    if (!address)
        exit(EXIT_FAILURE);
    memcpy(&compile, &address, sizeof compile);
    compile();
    dlclose(library);
    return NULL;
}

int main(int argc, char **argv)
{
    for (int round = 0; round < 100 && argc == 2; round++) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, use, argv[1]) != 0)
            return EXIT_FAILURE;
        pthread_join(thread, NULL);
        use(argv[1]);
    }
    struct rusage usage;
    return getrusage(RUSAGE_SELF, &usage) != 0 || printf("%ld\n", usage.ru_maxrss >> 10) < 0;
}
