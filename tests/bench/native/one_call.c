/* one_call.c - calls the function of programs.stil that is named first, with the number after it.
 */
#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    static int64_t memory[8 << 20];
    int64_t (*program)(void *, int64_t) = NULL;
    if (argc == 3)
        program = (int64_t(*)(void *, int64_t))(uintptr_t)dlsym(dlopen(NULL, RTLD_NOW), argv[1]);
    return printf("%" PRId64 "\n", program ? program(memory, strtoll(argv[2], NULL, 10)) : 0) < 0;
}
