/* bench.h - phase timing shared by the drivers (Linux only).
 *
 * Usage of every driver: DRIVER FUNCTIONS LENGTH VARIABLES SEED [PHASES-TO-SKIP]
 * Each phase reports one line on stderr as soon as it ends:
 *     phase NAME  NS-PER-EVENT  PEAK-RSS-GROWTH-PER-EVENT  BYTES-WRITTEN-PER-EVENT
 */
#ifndef BENCH_H
#define BENCH_H

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "workload.h"

/* The time that stil's driver has spent in the collector (collector_time.c). */
double collector_ns(void);

static double bench_events, bench_base_kb, bench_started, bench_written, bench_total_ns;
static const char *bench_skip = "";

static inline double bench_now_ns(void)
{
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec * 1e9 + (double)t.tv_nsec;
}

/* Returns the number that follows `key` in a /proc file, or 0. */
static inline double bench_proc(const char *path, const char *key)
{
    char line[256];
    double value = 0;
    FILE *f = fopen(path, "r");
    while (f && fgets(line, sizeof line, f))
        if (strncmp(line, key, strlen(key)) == 0)
            value = atof(line + strlen(key));
    if (f)
        fclose(f);
    return value;
}

/* A hypervisor may take free memory away, and is then slow to give it back.  That is no cost of
 * either driver, so a child touches as much as they need just before. */
static inline void bench_warm_memory(size_t bytes)
{
    if (fork() == 0) {
        char *memory =
            mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (memory != MAP_FAILED && madvise(memory, bytes, MADV_HUGEPAGE) == 0)
            for (size_t at = 0; at < bytes; at += 4096)
                memory[at] = 1;
        _exit(0);
    }
    wait(NULL);
}

/* Generates the workload, then takes the RSS baseline. */
static inline wl_workload bench_setup(int argc, char **argv)
{
    wl_workload w = {0};
    if (argc >= 5)
        w = wl_generate(strtoul(argv[1], NULL, 10), strtoul(argv[2], NULL, 10),
                        (uint32_t)strtoul(argv[3], NULL, 10), strtoul(argv[4], NULL, 10));
    if (!w.events) {
        fprintf(stderr, "usage: %s FUNCTIONS LENGTH VARIABLES SEED [PHASES-TO-SKIP]\n", argv[0]);
        exit(2);
    }
    if (argc > 5)
        bench_skip = argv[5];
    bench_events = (double)(w.functions * w.length);
    bench_warm_memory(w.functions * w.length * 1024);
    bench_base_kb = bench_proc("/proc/self/status", "VmRSS:");
    return w;
}

static inline bool bench_wants(const char *phase)
{
    /* The names are separated by commas. */
    const size_t length = strlen(phase);
    for (const char *at = bench_skip; (at = strstr(at, phase)); at++)
        if ((at == bench_skip || at[-1] == ',') && (!at[length] || at[length] == ','))
            return false;
    return true;
}

/* Starts the clock, or returns false if the phase is to be skipped. */
static inline bool bench_begin(const char *phase)
{
    if (!bench_wants(phase))
        return false;
    bench_written = bench_proc("/proc/self/io", "wchar:");
    bench_started = bench_now_ns();
    return true;
}

static inline void bench_end(const char *phase)
{
    double ns = bench_now_ns() - bench_started;
    bench_total_ns += ns;
    double kb = bench_proc("/proc/self/status", "VmHWM:") - bench_base_kb;
    double written = bench_proc("/proc/self/io", "wchar:") - bench_written;
    fprintf(stderr, "phase %s %.2f %.1f %.1f\n", phase, ns / bench_events, kb * 1024 / bench_events,
            written / bench_events);
}

/* Times the statement that follows as the named phase. */
#define PHASE(name) for (bool on_ = bench_begin(name); on_; on_ = false, bench_end(name))

/* Conditional branches and returns count as operations, and plain jumps do not. */
static inline void bench_report_size(const char *when, double operations, double phis)
{
    fprintf(stderr, "size %s operations/event %.3f phis/event %.3f\n", when,
            operations / bench_events, phis / bench_events);
}

static inline void bench_require(bool ok, const char *what)
{
    if (!ok) {
        fprintf(stderr, "FAILED: %s\n", what);
        exit(1);
    }
}

#endif
