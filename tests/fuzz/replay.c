/* replay.c - stands in for libFuzzer: gives a target each file that is named, once. */
#include <stdlib.h>

#include "cli/cli.h"
#include "tests/fuzz/fuzz.h"

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        input_file in;
        if (read_input(argv[i], &in) != EXIT_DONE)
            return EXIT_FAILURE;
        LLVMFuzzerTestOneInput((const uint8_t *)in.text, in.length);
        free(in.text);
    }
    printf("replayed %d\n", argc - 1);
    return EXIT_SUCCESS;
}
