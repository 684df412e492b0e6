/* A host that loads the library named by its argument, and uses it on threads that come and
 * go.  The last outlives dlclose.  It prints the module that each has optimised. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include <stil/stil.h>

enum { THREADS = 4 };

static void *library;
static pthread_barrier_t closing;

typedef void (*any_function)(void);

static any_function find(const char *name)
{
    any_function found;
    void *address = dlsym(library, name);
    memcpy(&found, &address, sizeof found);
    return found;
}

#define CALL(name, ...) ((__typeof__(&name))find(#name))(__VA_ARGS__)

static void *read_module(void *unused)
{
    (void)unused;
    static const char text[] = "stil 1 base\n"
                               "func @half() -> i64 { %x = mul_i64 3, 7; return %x }\n"
                               "export func @f() -> i64 {\n"
                               "  %x = call @half(); %y = add_i64 %x, %x; return %y\n"
                               "}\n";
    stil_registry *registry = CALL(stil_new_registry, );
    CALL(stil_register_stock, registry);
    stil_module *m = CALL(stil_read_text, registry, "text", text, strlen(text),
                          &(stil_module_options){.threads = 2});
    CALL(stil_registry_release, registry);
    return m;
}

static void finish_module(stil_module *m)
{
    CALL(stil_optimize, m, NULL);
    char *text = CALL(stil_to_string, m, 0);
    fputs(text, stdout);
    free(text);
    CALL(stil_module_release, m);
}

static void *compile(void *unused)
{
    finish_module(read_module(NULL));
    return unused;
}

static void *finish_and_linger(void *module)
{
    finish_module(module);
    pthread_barrier_wait(&closing);
    pthread_barrier_wait(&closing);
    return NULL;
}

static pthread_t start(void *(*body)(void *), void *argument)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, body, argument) != 0)
        exit(EXIT_FAILURE);
    return thread;
}

int main(int argc, char **argv)
{
    if (argc != 2 || !(library = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL)))
        return EXIT_FAILURE;
    void *orphan;
    pthread_join(start(read_module, NULL), &orphan);

    CALL(stil_module_release, read_module(NULL));

    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        threads[i] = start(compile, NULL);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);

    pthread_barrier_init(&closing, NULL, 2);
    pthread_t last = start(finish_and_linger, orphan);
    pthread_barrier_wait(&closing);
    const int status = dlclose(library);
    pthread_barrier_wait(&closing);
    pthread_join(last, NULL);
    return status;
}
