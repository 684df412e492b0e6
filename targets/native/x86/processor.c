/* processor.c - the descriptor of x86-64, with the convention of System V. */
#include <elf.h>
#ifdef __x86_64__
#include <sys/platform/x86.h>
#endif

#include "targets/native/x86/vectors/vectors.h"

enum {
    READS_B = B_MAY_BE_AT_HOME,
    BINARY = OVERWRITES_A | B_MAY_BE_AT_HOME,
    RAX_AND_RDX = 1 << RAX | 1 << RDX
};

static const machine_op ops[NUM_X86_OPS] = {
    [M_COPY] = {"copy", .traits = READS_B},
    [M_LOAD] = {"load", .traits = READS_B},
    [M_STORE] = {.name = "store"},
    [M_ADDRESS] = {.name = "lea"},
    [M_WIDEN] = {"widen", .traits = READS_B},
    [M_SELECT] = {"cmov", .traits = BINARY | COMMUTES | READS_FLAGS},
    [M_TRAP_IF] = {"trap", .traits = READS_FLAGS | NEEDS_FRAME},
    [M_POLL] = {"poll", .traits = NEEDS_FRAME},
    [M_RECEIVE] = {.name = "receive"},
    [M_PASS] = {.name = "pass"},
    [M_CALL] = {"call", .traits = NEEDS_FRAME},
    [M_RETURN] = {.name = "return"},
    [M_TRAP] = {"trap", .traits = NEEDS_FRAME},
    [M_JUMP] = {.name = "jump"},
    [M_BRANCH] = {"branch", .traits = READS_FLAGS},
    [M_SWITCH] = {"switch", .traits = RESULT_STANDS_APART | NEEDS_FRAME},
    [X_ADD] = {"add", .traits = BINARY | COMMUTES},
    [X_SUB] = {"sub", .traits = BINARY},
    [X_AND] = {"and", .traits = BINARY | COMMUTES},
    [X_OR] = {"or", .traits = BINARY | COMMUTES},
    [X_XOR] = {"xor", .traits = BINARY | COMMUTES},
    [X_IMUL] = {"imul", .traits = BINARY | COMMUTES},
    [X_CMP] = {"cmp", .traits = READS_B},
    [X_TEST] = {"test", .traits = READS_B},
    [X_NEG] = {"neg", .traits = OVERWRITES_A},
    [X_NOT] = {"not", .traits = OVERWRITES_A},
    [X_SHIFT] = {"shift", .traits = OVERWRITES_A},
    [X_SHIFT_CL] = {"shift", .clobbers = 1 << RCX},
    [X_SHIFTX] = {.name = "shiftx"},
    [X_MUL_LOW] = {"mul", BINARY, RAX + 1, RAX_AND_RDX},
    [X_MUL_HIGH] = {"mulhigh", BINARY, RDX + 1, RAX_AND_RDX},
    [X_DIV] = {"div", BINARY | NEEDS_FRAME, RAX + 1, RAX_AND_RDX},
    [X_REM] = {"rem", BINARY | NEEDS_FRAME, RDX + 1, RAX_AND_RDX},
    [X_BSF] = {"bsf", .traits = READS_B},
    [X_BSR] = {"bsr", .traits = READS_B},
    [X_TZCNT] = {"tzcnt", .traits = READS_B},
    [X_LZCNT] = {"lzcnt", .traits = READS_B},
    [X_POPCNT] = {"popcnt", .traits = READS_B},
    [X_SET] = {"set", .traits = READS_FLAGS},
    [X_FADD] = {"fadd", .traits = BINARY | COMMUTES},
    [X_FSUB] = {"fsub", .traits = BINARY},
    [X_FMUL] = {"fmul", .traits = BINARY | COMMUTES},
    [X_FDIV] = {"fdiv", .traits = BINARY},
    [X_LESSER] = {"lesser", .traits = BINARY},
    [X_GREATER] = {"greater", .traits = BINARY},
    [X_FAND] = {"fand", .traits = OVERWRITES_A | COMMUTES},
    [X_FOR] = {"for", .traits = OVERWRITES_A | COMMUTES},
    [X_FXOR] = {"fxor", .traits = OVERWRITES_A | COMMUTES},
    [X_FMIN] = {"fmin", .traits = OVERWRITES_A | COMMUTES},
    [X_FMAX] = {"fmax", .traits = OVERWRITES_A | COMMUTES},
    [X_FMA] = {"fma", .traits = BINARY},
    [X_SQRT] = {"sqrt", .traits = READS_B},
    [X_ROUND] = {"round", .traits = READS_B},
    [X_NARROW] = {"narrow", .traits = READS_B},
    [X_FCMP] = {"fcmp", .traits = READS_B},
    [X_FEQUAL] = {"fequal", .traits = READS_B},
    [X_TO_FLOAT] = {"tofloat", .traits = READS_B},
    [X_TRUNCATE] = {"truncate", .traits = READS_B},
    [X_MOVE_BITS] = {"bits", .traits = READS_B},
    [X_ADD_TO] = {.name = "addto"},
    [X_VECTOR] = {"v", .traits = READS_B},
    [X_VECTOR_OF_REGS] = {.name = "v"},
    [X_VECTOR_INTO_A] = {"v", .traits = BINARY},
    [X_VECTOR_IN_PLACE] = {"v", .traits = OVERWRITES_A},
    [X_VECTOR_COMMUTING] = {"v", .traits = OVERWRITES_A | COMMUTES}};

static const char *const reg_names[] = {
    "rax",  "rcx",  "rdx",  "rbx",  "rsp",   "rbp",   "rsi",   "rdi",   "r8",    "r9",   "r10",
    "r11",  "r12",  "r13",  "r14",  "r15",   "xmm0",  "xmm1",  "xmm2",  "xmm3",  "xmm4", "xmm5",
    "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15"};

static const char *describe_variant(const instruction *in)
{
    static const char *const conditions[] = {"o", "no", "b", "ae", "e", "ne", "be", "a",
                                             "s", "ns", "p", "np", "l", "ge", "le", "g"};
    static const char *const shifts[] = {"rol", "ror", "", "", "shl", "shr", "", "sar"};
    static const char *const extensions[] = {"", "sx32", "sx64"};
    if (in->op >= X_VECTOR)
        return vector_encodings[in->variant].name;
    if (ops[in->op].traits & READS_FLAGS)
        return conditions[in->variant];
    if (in->op >= X_SHIFT && in->op <= X_SHIFTX)
        return shifts[in->variant];
    if (in->op >= X_MUL_HIGH && in->op <= X_REM)
        return in->variant ? "signed" : "unsigned";
    if (in->op == X_TO_FLOAT || in->op == X_TRUNCATE)
        return in->variant == 4 ? "i32" : "i64";
    return in->op == M_LOAD ? extensions[in->variant] : "";
}

/* The C library has asked the processor already, and knows what the kernel allows too. */
static bool find_own_features(unsigned *features)
{
#ifdef __x86_64__
    *features =
        (CPU_FEATURE_ACTIVE(BMI1) ? HAS_BMI1 : 0U) | (CPU_FEATURE_ACTIVE(BMI2) ? HAS_BMI2 : 0U) |
        (CPU_FEATURE_ACTIVE(LZCNT) ? HAS_LZCNT : 0U) | (CPU_FEATURE_ACTIVE(FMA) ? HAS_FMA : 0U);
    if (CPU_FEATURE_ACTIVE(AVX2) && CPU_FEATURE_ACTIVE(FMA))
        *features |= HAS_AVX2;
    /* The processors that lack VBMI slow down for vectors of 64 bytes. */
    /* Every processor with these has AVX512VL too.  glibc's test for that overflows an int. */
    if ((*features & HAS_AVX2) && CPU_FEATURE_ACTIVE(AVX512BW) && CPU_FEATURE_ACTIVE(AVX512DQ) &&
        CPU_FEATURE_ACTIVE(AVX512_VBMI))
        *features |= HAS_AVX512;
    return CPU_FEATURE_ACTIVE(SSE4_2) && CPU_FEATURE_ACTIVE(POPCNT);
#else
    *features = 0;
    return false;
#endif
}

static bool find_features(const char *cpu, unsigned *features)
{
    if (strcmp(cpu, "native") == 0)
        return find_own_features(features);
    const bool is_newest = strcmp(cpu, "icelake") == 0;
    const bool is_newer =
        is_newest || strcmp(cpu, "x86-64-v3") == 0 || strcmp(cpu, "x86-64-v4") == 0;
    *features = (is_newer ? HAS_BMI1 | HAS_BMI2 | HAS_LZCNT | HAS_FMA | HAS_AVX2 : 0U) |
                (is_newest ? HAS_AVX512 : 0U);
    return is_newer || strcmp(cpu, "x86-64-v2") == 0;
}

const processor x86_64 = {
    .name = "x86_64",
    .ops = ops,
    .reg_names = reg_names,
    .describe_variant = describe_variant,

    .usable = {0xffff & ~(1 << RSP | 1 << R11), 0x7fffU << XMM0},
    .preserved = 1 << RBX | 1 << RBP | 1 << R12 | 1 << R13 | 1 << R14 | 1 << R15,
    .scratch = R11,
    .vector_scratch = XMM15,
    .argument_regs = {(const uint8_t[]){RDI, RSI, RDX, RCX, R8, R9},
                      (const uint8_t[]){XMM0, XMM0 + 1, XMM0 + 2, XMM0 + 3, XMM0 + 4, XMM0 + 5,
                                        XMM0 + 6, XMM0 + 7}},
    .result_regs = {(const uint8_t[]){RAX, RDX}, (const uint8_t[]){XMM0, XMM0 + 1}},
    .callee = R10,

    .find_features = find_features,
    .oldest_model = "x86-64-v2",
    .known_models = "x86-64-v2, x86-64-v3, x86-64-v4, icelake and native",

    .select_operation = select_x86_operation,
    .vectors_for = x86_vector_target,
    .select_vector_operation = select_x86_vector_operation,
    .select_test = select_x86_test,
    .select_test_for_zero = select_x86_test_for_zero,
    .is_cheap = is_cheap_on_x86,

    .encode_entry = encode_x86_entry,
    .encode_move = encode_x86_move,
    .encode = encode_x86,
    .encode_stubs = encode_x86_stubs,
    .short_jump = 2,
    .long_jump = 5,
    .long_branch = 6,
    .short_reach = 128,
    .write_jump = write_x86_jump,
    .write_padding = write_x86_padding,
    .write_routines = write_x86_routines,

    .elf_machine = EM_X86_64,
    .near_relocation = R_X86_64_PC32,
    .call_relocation = R_X86_64_PLT32,
    .table_relocation = R_X86_64_GOTPCREL,
    .address_relocation = R_X86_64_64,
    .offset_relocation = R_X86_64_32,
    .dwarf_regs = (const uint8_t[]){0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15},
    .stack_pointer = RSP,
    .dwarf_return_address = 16};
