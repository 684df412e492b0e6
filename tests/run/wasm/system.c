/* A command of WASI that says what it finds of its system. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

extern char **environ;

static double seconds(clockid_t clock)
{
    struct timespec now;
    return clock_gettime(clock, &now) ? 0 : (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        printf("[%s]", argv[i]);
    printf("\nvariables: %s\n", environ && *environ ? "some" : "none");
    for (int c; (c = getchar()) != EOF;)
        putchar(c);

    const double start = seconds(CLOCK_MONOTONIC);
    usleep(20000);
    printf("slept: %d\n", seconds(CLOCK_MONOTONIC) - start >= 0.02);
    printf("after 2020: %d\n", seconds(CLOCK_REALTIME) > 1.6e9);
    char one[16], other[16];
    printf("random: %d\n",
           !getentropy(one, 16) && !getentropy(other, 16) && memcmp(one, other, 16) != 0);

    FILE *file = fopen(argv[0], "r");
    printf("file: %s\n", file ? "opened" : "refused");
    if (file)
        fclose(file);
    printf("seek: %d\n", lseek(0, 0, SEEK_SET) < 0 && errno == ESPIPE);

    char *large = calloc(40 << 20, 1);
    printf("memory grows: %d\n", large && !*(volatile char *)(large + (40 << 20) - 1));
    free(large);
    fputs("done\n", stderr);
    return 40 + argc;
}
