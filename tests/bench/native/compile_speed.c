/* compile_speed.c - how soon code can be called, beside LLVM's JIT in the same process.
 *
 * The two take turns, and a figure is the median of several.  Releasing is not timed.  A first call
 * is made in a fresh child, where both libraries are loaded and neither has done anything yet.
 */
#include <llvm-c/LLJIT.h>
#include <llvm-c/Target.h>
#include <llvm-c/Transforms/PassBuilder.h>

#include <stil/stil.h>

#include "tests/bench/bench.h"
#include "tests/bench/build.h"

enum { ROUNDS = 5, MOST_SAMPLES = 101 };

/* Each gives nanoseconds. */
typedef double (*compiler)(wl_workload w);

/* ---- stil ---- */

static double time_stil(wl_workload w, bool from_builder)
{
    double start = bench_now_ns();
    stil_module *module = build_with_stil(w, 1);
    (from_builder ? stil_optimize : stil_clean_up)(module, NULL);
    start = from_builder ? start : bench_now_ns();
    stil_code *code = stil_compile(module, NULL);
    bench_require(stil_code_func(code, "f0"), "compile");
    const double ns = bench_now_ns() - start;
    stil_code_release(code);
    stil_module_release(module);
    return ns;
}

static double stil_from_il(wl_workload w)
{
    return time_stil(w, false);
}

static double stil_from_builder(wl_workload w)
{
    return time_stil(w, true);
}

/* ---- LLVM ---- */

typedef struct {
    LLVMOrcLLJITRef jit;
    LLVMTargetMachineRef machine;
} llvm_jit;

static LLVMTargetMachineRef new_machine(LLVMCodeGenOptLevel level)
{
    LLVMTargetRef target = NULL;
    char *triple = LLVMGetDefaultTargetTriple(), *error = NULL;
    bench_require(!LLVMGetTargetFromTriple(triple, &target, &error), "find LLVM's target");
    return LLVMCreateTargetMachine(target, triple, LLVMGetHostCPUName(), LLVMGetHostCPUFeatures(),
                                   level, LLVMRelocPIC, LLVMCodeModelSmall);
}

/* It is made on first use, and kept.  At level 0 it selects by FastISel. */
static const llvm_jit *jit_at(LLVMCodeGenOptLevel level)
{
    static llvm_jit jits[LLVMCodeGenLevelAggressive + 1];
    if (!jits[level].jit) {
        LLVMInitializeNativeTarget();
        LLVMInitializeNativeAsmPrinter();
        LLVMOrcLLJITBuilderRef builder = LLVMOrcCreateLLJITBuilder();
        LLVMOrcLLJITBuilderSetJITTargetMachineBuilder(
            builder, LLVMOrcJITTargetMachineBuilderCreateFromTargetMachine(new_machine(level)));
        bench_require(!LLVMOrcCreateLLJIT(&jits[level].jit, builder), "start ORC");
        jits[level].machine = new_machine(level);
    }
    return &jits[level];
}

static double time_llvm(wl_workload w, bool from_builder)
{
    double start = bench_now_ns();
    const llvm_jit *j = jit_at(from_builder ? LLVMCodeGenLevelDefault : LLVMCodeGenLevelNone);
    LLVMOrcThreadSafeContextRef context = LLVMOrcCreateNewThreadSafeContext();
    LLVMModuleRef module = build_with_llvm(w, LLVMOrcThreadSafeContextGetContext(context));
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    bench_require(
        !LLVMRunPasses(module,
                       from_builder ? "default<O2>" : "mem2reg,sccp,early-cse,adce,simplifycfg",
                       j->machine, options),
        "optimise");
    LLVMDisposePassBuilderOptions(options);
    start = from_builder ? start : bench_now_ns();
    LLVMOrcResourceTrackerRef tracker =
        LLVMOrcJITDylibCreateResourceTracker(LLVMOrcLLJITGetMainJITDylib(j->jit));
    LLVMOrcExecutorAddress address = 0;
    bench_require(!LLVMOrcLLJITAddLLVMIRModuleWithRT(
                      j->jit, tracker, LLVMOrcCreateNewThreadSafeModule(module, context)) &&
                      !LLVMOrcLLJITLookup(j->jit, &address, "f0"),
                  "compile with ORC");
    const double ns = bench_now_ns() - start;
    bench_require(!LLVMOrcResourceTrackerRemove(tracker), "remove from ORC");
    LLVMOrcReleaseResourceTracker(tracker);
    LLVMOrcDisposeThreadSafeContext(context);
    return ns;
}

static double llvm_from_il(wl_workload w)
{
    return time_llvm(w, false);
}

static double llvm_from_builder(wl_workload w)
{
    return time_llvm(w, true);
}

/* ---- Measuring ---- */

static double in_fresh_child(compiler compile, wl_workload w)
{
    int ends[2];
    double ns = 0;
    fflush(stdout);
    bench_require(pipe(ends) == 0, "pipe");
    if (fork() == 0) {
        ns = compile(w);
        _exit(write(ends[1], &ns, sizeof ns) < 0);
    }
    close(ends[1]);
    bench_require(read(ends[0], &ns, sizeof ns) == sizeof ns, "a first call");
    close(ends[0]);
    wait(NULL);
    return ns;
}

static double first_with_stil(wl_workload w)
{
    return in_fresh_child(stil_from_builder, w);
}

static double first_with_llvm(wl_workload w)
{
    return in_fresh_child(llvm_from_builder, w);
}

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

typedef struct {
    compiler compile;
    wl_workload w;
} contestant;

/* In each turn, one first runs `warming` times, as in a host that compiles all the time. */
static void show_row(const char *label, contestant a, contestant b, size_t rounds, size_t warming)
{
    double times[2][MOST_SAMPLES];
    for (size_t turn = 0; turn < 2 * rounds; turn++) {
        const contestant c = turn % 2 ? b : a;
        for (size_t i = 0; i <= warming; i++)
            times[turn % 2][turn / 2] = c.compile(c.w) / 1000;
    }
    qsort(times[0], rounds, sizeof **times, compare_times);
    qsort(times[1], rounds, sizeof **times, compare_times);
    printf("  %-34s %9.0f %9.0f %9.1f\n", label, times[0][rounds / 2], times[1][rounds / 2],
           times[1][rounds / 2] / times[0][rounds / 2]);
    fflush(stdout);
}

static void show_heading(const char *title, const char *first, const char *second)
{
    printf("\n%s (us)\n  %-34s %9s %9s %9s\n", title, "", first, second, "ratio");
}

static void show_shapes(compiler ours, compiler theirs)
{
    static const unsigned shapes[][4] = {{200, 100, 32, 1}, {200, 100, 4, 3}, {1, 2000, 32, 1}};
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        const wl_workload w = wl_generate(shapes[i][0], shapes[i][1], shapes[i][2], shapes[i][3]);
        char label[60];
        snprintf(label, sizeof label, "%u x %u events, %u variables", shapes[i][0], shapes[i][1],
                 shapes[i][2]);
        show_row(label, (contestant){ours, w}, (contestant){theirs, w}, ROUNDS, 0);
        free(w.events);
    }
}

int main(void)
{
    const wl_workload small = wl_generate(1, 50, 6, 1);
    show_heading("One function of 50 events, from builder calls to callable code", "stil -O",
                 "LLVM -O2");
    show_row("the first time", (contestant){first_with_stil, small},
             (contestant){first_with_llvm, small}, 21, 0);
    show_row("about the thousandth", (contestant){stil_from_builder, small},
             (contestant){llvm_from_builder, small}, 21, 50);
    free(small.events);
    show_heading("From optimised IL to callable code", "stil", "LLVM -O0");
    show_shapes(stil_from_il, llvm_from_il);
    show_heading("From builder calls to callable code", "stil -O", "LLVM -O2");
    show_shapes(stil_from_builder, llvm_from_builder);
    show_heading("From optimised IL to callable code, and for a function ten times the size",
                 "small", "large");
    for (size_t length = 1000; length <= 100000; length *= 10) {
        const wl_workload w = wl_generate(1, length, 32, 1),
                          larger = wl_generate(1, 10 * length, 32, 1);
        char label[60];
        snprintf(label, sizeof label, "%zu events", length);
        show_row(label, (contestant){stil_from_il, w}, (contestant){stil_from_il, larger}, ROUNDS,
                 1);
        free(w.events);
        free(larger.events);
    }
    return 0;
}
