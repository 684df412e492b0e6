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
    [M_ADD] = {"add", .traits = BINARY | COMMUTES},
    [M_SUB] = {"sub", .traits = BINARY},
    [M_AND] = {"and", .traits = BINARY | COMMUTES},
    [M_OR] = {"or", .traits = BINARY | COMMUTES},
    [M_XOR] = {"xor", .traits = BINARY | COMMUTES},
    [M_MUL] = {"imul", .traits = BINARY | COMMUTES},
    [M_CMP] = {"cmp", .traits = READS_B},
    [M_TEST] = {"test", .traits = READS_B},
    [M_NEG] = {"neg", .traits = OVERWRITES_A},
    [M_NOT] = {"not", .traits = OVERWRITES_A},
    [M_SHIFT] = {"shift", .traits = OVERWRITES_A},
    [X_SHIFT_CL] = {"shift", .clobbers = 1 << RCX},
    [M_SHIFT_BY] = {.name = "shiftx"},
    [M_MUL_LOW] = {"mul", BINARY, RAX + 1, RAX_AND_RDX},
    [M_MUL_HIGH] = {"mulhigh", BINARY, RDX + 1, RAX_AND_RDX},
    [M_DIV] = {"div", BINARY | NEEDS_FRAME, RAX + 1, RAX_AND_RDX},
    [M_REM] = {"rem", BINARY | NEEDS_FRAME, RDX + 1, RAX_AND_RDX},
    [X_BSF] = {"bsf", .traits = READS_B},
    [X_BSR] = {"bsr", .traits = READS_B},
    [M_CTZ] = {"tzcnt", .traits = READS_B},
    [M_CLZ] = {"lzcnt", .traits = READS_B},
    [M_POPCNT] = {"popcnt", .traits = READS_B},
    [M_SET] = {"set", .traits = READS_FLAGS},
    [M_FADD] = {"fadd", .traits = BINARY | COMMUTES},
    [M_FSUB] = {"fsub", .traits = BINARY},
    [M_FMUL] = {"fmul", .traits = BINARY | COMMUTES},
    [M_FDIV] = {"fdiv", .traits = BINARY},
    [X_LESSER] = {"lesser", .traits = BINARY},
    [X_GREATER] = {"greater", .traits = BINARY},
    [X_FAND] = {"fand", .traits = OVERWRITES_A | COMMUTES},
    [X_FOR] = {"for", .traits = OVERWRITES_A | COMMUTES},
    [X_FXOR] = {"fxor", .traits = OVERWRITES_A | COMMUTES},
    [M_FMIN] = {"fmin", .traits = OVERWRITES_A | COMMUTES},
    [M_FMAX] = {"fmax", .traits = OVERWRITES_A | COMMUTES},
    [M_FMA] = {"fma", .traits = BINARY},
    [M_SQRT] = {"sqrt", .traits = READS_B},
    [M_ROUND] = {"round", .traits = READS_B},
    [M_NARROW] = {"narrow", .traits = READS_B},
    [M_FCMP] = {"fcmp", .traits = READS_B},
    [M_FEQUAL] = {"fequal", .traits = READS_B},
    [M_TO_FLOAT] = {"tofloat", .traits = READS_B},
    [M_TRUNCATE] = {"truncate", .traits = READS_B},
    [M_MOVE_BITS] = {"bits", .traits = READS_B},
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
    if (in->op >= X_VECTOR)
        return vector_encodings[in->variant].name;
    if (ops[in->op].traits & READS_FLAGS)
        return conditions[x86_condition(in->variant)];
    return describe_common_variant(in->op == X_SHIFT_CL ? M_SHIFT_BY : in->op, in->variant);
}

static bool takes_number(unsigned op, unsigned size, int32_t number)
{
    (void)op, (void)size, (void)number;
    return true;
}

static void encode_branch(assembler *as, const instruction *in, unsigned condition, uint32_t label)
{
    (void)in;
    add_jump_to(as, condition, label);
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
    .convention = &system_v,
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
    .result_address = RDI,

    .find_features = find_features,
    .oldest_model = "x86-64-v2",
    .known_models = "x86-64-v2, x86-64-v3, x86-64-v4, icelake and native",

    .patterns = {x86_patterns, common_patterns},
    .has_memory_operands = true,
    .takes_number = takes_number,
    .vectors_for = x86_vector_target,
    .select_vector_operation = select_x86_vector_operation,

    .encode_entry = encode_x86_entry,
    .encode_move = encode_x86_move,
    .encode = encode_x86,
    .encode_branch = encode_branch,
    .compare_with_case = compare_x86_case,
    .jump_by_table = jump_by_x86_table,
    .call_trap_routine = call_x86_trap_routine,
    .call_attend_routine = call_x86_attend_routine,
    .loop_alignment = 32,
    .most_code_bytes = 1 << 30, /* as with data, so that 32 bits reach from any to any */
    .fill_in = fill_in_x86_note,
    .short_jump = 2,
    .long_jump = 5,
    .long_branch = 6,
    .short_reach = 128,
    .write_jump = write_x86_jump,
    .write_padding = write_x86_padding,
    .write_routines = write_x86_routines,

    .elf_machine = EM_X86_64,
    .note_relocations = {{R_X86_64_PC32}, {R_X86_64_GOTPCREL}, {R_X86_64_PLT32}},
    .distance_relocation = R_X86_64_PC32,
    .address_relocation = R_X86_64_64,
    .offset_relocation = R_X86_64_32,
    .dwarf_regs = (const uint8_t[]){0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15},
    .stack_pointer = RSP,
    .dwarf_return_address = 16,
    .pushed_by_call = 8};
