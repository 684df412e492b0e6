/* llvm_driver.c - times LLVM's phases on workload.h.  It reaches SSA by mem2reg. */
#include <signal.h>
#include <unistd.h>

#include <llvm-c/Analysis.h>
#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Transforms/PassBuilder.h>

#include "bench.h"
#include "build.h"

static void run_passes(LLVMModuleRef module, const char *passes)
{
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    bench_require(!LLVMRunPasses(module, passes, NULL, options), passes);
    LLVMDisposePassBuilderOptions(options);
}

/* Untimed: shows how much IR there is. */
static void report_size(LLVMModuleRef module, const char *when)
{
    double operations = 0, phis = 0;
    for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f))
        for (LLVMBasicBlockRef b = LLVMGetFirstBasicBlock(f); b; b = LLVMGetNextBasicBlock(b))
            for (LLVMValueRef i = LLVMGetFirstInstruction(b); i; i = LLVMGetNextInstruction(i)) {
                LLVMOpcode opcode = LLVMGetInstructionOpcode(i);
                phis += opcode == LLVMPHI;
                operations += opcode == LLVMBr ? LLVMIsConditional(i) : opcode != LLVMPHI;
            }
    bench_report_size(when, operations, phis);
}

static void give_up(int signal_number)
{
    static const char report[] = "capped 1\n";
    (void)signal_number;
    _exit(write(STDERR_FILENO, report, sizeof report - 1) < 0);
}

static void read_back(LLVMModuleRef module)
{
    char *text = LLVMPrintModuleToString(module), *error = NULL;
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(text, strlen(text), "", 1);
    LLVMContextRef other = LLVMContextCreate();
    LLVMModuleRef copy = NULL;
    PHASE ("read")
        bench_require(!LLVMParseIRInContext(other, buffer, &copy, &error), "read");
    LLVMDisposeMessage(text);
}

int main(int argc, char **argv)
{
    LLVMContextRef context = LLVMContextCreate();
    wl_workload w = bench_setup(argc, argv);
    LLVMModuleRef module = NULL;
    char *error = NULL;

    PHASE ("build")
        module = build_with_llvm(w, context);
    PHASE ("ssa")
        run_passes(module, "mem2reg");
    report_size(module, "ssa");
    PHASE ("verify")
        bench_require(!LLVMVerifyModule(module, LLVMPrintMessageAction, NULL), "verify");
    PHASE ("print")
        bench_require(!LLVMPrintModuleToFile(module, "/dev/null", &error), "print");
    if (bench_wants("read"))
        read_back(module);
    const char *limit = getenv("CLEAN_LIMIT"); /* in seconds */
    signal(SIGALRM, give_up);
    alarm(limit ? (unsigned)atoi(limit) : 0);
    PHASE ("clean")
        run_passes(module, "sccp,early-cse,adce,simplifycfg");
    report_size(module, "clean");
    free(w.events);
    return 0;
}
