/* processor.c - the descriptor of AArch64, with the registers that AAPCS64 gives each job. */
#include <elf.h>

#include "targets/native/aarch64/neon.h"
#include "targets/native/aarch64/words.h"

static const machine_op ops[NUM_AARCH64_OPS] = {
    [M_COPY] = {"copy", .traits = B_MAY_BE_AT_HOME},
    [M_LOAD] = {.name = "load"},
    [M_STORE] = {.name = "store"},
    [M_ADDRESS] = {.name = "address"},
    [M_SELECT] = {"csel", .traits = READS_FLAGS},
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
    [M_ADD] = {"add", .traits = COMMUTES},
    [M_SUB] = {.name = "sub"},
    [M_AND] = {"and", .traits = COMMUTES},
    [M_OR] = {"orr", .traits = COMMUTES},
    [M_XOR] = {"eor", .traits = COMMUTES},
    [M_MUL] = {"mul", .traits = COMMUTES},
    [M_CMP] = {.name = "cmp"},
    [M_TEST] = {.name = "tst"},
    [M_NEG] = {.name = "neg"},
    [M_NOT] = {.name = "mvn"},
    [M_SHIFT] = {.name = "shift"},
    [M_SHIFT_BY] = {.name = "shift"},
    [M_MUL_LOW] = {.name = "umul"},
    [M_MUL_HIGH] = {.name = "mulhigh"},
    [M_DIV] = {"div", .traits = NEEDS_FRAME},
    [M_REM] = {"rem", .traits = NEEDS_FRAME},
    [M_CTZ] = {.name = "ctz"},
    [M_CLZ] = {.name = "clz"},
    [M_POPCNT] = {.name = "popcnt"},
    [M_SET] = {"cset", .traits = READS_FLAGS},
    [M_FADD] = {.name = "fadd"},
    [M_FSUB] = {.name = "fsub"},
    [M_FMUL] = {.name = "fmul"},
    [M_FDIV] = {.name = "fdiv"},
    [M_FMIN] = {.name = "fmin"},
    [M_FMAX] = {.name = "fmax"},
    [M_FMA] = {.name = "fmadd"},
    [M_SQRT] = {.name = "fsqrt"},
    [M_ROUND] = {.name = "round"},
    [M_WIDEN] = {.name = "widen"},
    [M_NARROW] = {.name = "narrow"},
    [M_FCMP] = {.name = "fcmp"},
    [M_FEQUAL] = {.name = "fcmp"},
    [M_TO_FLOAT] = {.name = "tofloat"},
    [M_TRUNCATE] = {.name = "truncate"},
    [M_MOVE_BITS] = {.name = "bits"},
    [A_SHIFTED] = {.name = "shifted"},
    [A_MADD] = {.name = "madd"},
    [A_MSUB] = {.name = "msub"},
    [A_FNEG] = {.name = "fneg"},
    [A_FABS] = {.name = "fabs"},
    [A_VECTOR] = {.name = "v"},
    [A_VECTOR_INTO_A] = {"v", .traits = OVERWRITES_A}};

#define TEN(stem)                                                                             \
    stem "0", stem "1", stem "2", stem "3", stem "4", stem "5", stem "6", stem "7", stem "8", \
        stem "9"
static const char *const reg_names[] = {TEN("x"), TEN("x1"), TEN("x2"), "x30", "sp",
                                        TEN("v"), TEN("v1"), TEN("v2"), "v30"};

#define EIGHT(first)                                                                       \
    (first), (first) + 1, (first) + 2, (first) + 3, (first) + 4, (first) + 5, (first) + 6, \
        (first) + 7
static const uint8_t first_integers[] = {EIGHT(X0)}, first_reals[] = {EIGHT(V0)};

/* Only preserved registers are ever named. */
static const uint8_t dwarf_regs[] = {EIGHT(0),  EIGHT(8),  EIGHT(16),
                                     EIGHT(24), EIGHT(64), EIGHT(72)};

#define REGS(first, last) ((UINT64_C(2) << (last)) - (UINT64_C(1) << (first)))

static const char *describe_variant(const instruction *in)
{
    static const char *const conditions[] = {"eq", "ne", "hs", "lo", "mi", "pl", "vs",
                                             "vc", "hi", "ls", "ge", "lt", "gt", "le"};
    if (in->op >= A_VECTOR)
        return neon_encodings[in->variant].name;
    if (ops[in->op].traits & READS_FLAGS)
        return conditions[aarch64_condition(in->variant)];
    if ((in->op == M_TO_FLOAT || in->op == M_TRUNCATE) && (in->variant & AS_UNSIGNED))
        return in->variant < 8 ? "u32" : "u64";
    return in->op == A_SHIFTED ? ops[in->variant].name
                               : describe_common_variant(in->op, in->variant);
}

/* Every model has all that is used. */
static bool find_features(const char *cpu, unsigned *features)
{
    *features = 0;
    return strcmp(cpu, "armv8-a") == 0 || strcmp(cpu, "native") == 0;
}

const processor aarch64 = {
    .convention = &aapcs64,
    .ops = ops,
    .reg_names = reg_names,
    .describe_variant = describe_variant,

    .usable = {REGS(X0, X15 - 1) | REGS(X19, X28), REGS(V0, V29 - 1)},
    .preserved = REGS(X19, X28) | REGS(V8, V15),
    .scratch = X15,
    .vector_scratch = V29,
    .argument_regs = {first_integers, first_reals},
    .result_regs = {first_integers, first_reals},
    .callee = X9,
    .result_address = X8,

    .find_features = find_features,
    .oldest_model = "armv8-a",
    .known_models = "armv8-a and native",

    .patterns = {aarch64_patterns, common_patterns},
    .takes_number = aarch64_takes_number,
    .vectors_for = neon_target,
    .select_vector_operation = select_neon_operation,

    .encode_entry = encode_aarch64_entry,
    .encode_move = encode_aarch64_move,
    .encode = encode_aarch64,
    .encode_branch = encode_aarch64_branch,
    .compare_with_case = compare_aarch64_case,
    .jump_by_table = jump_by_aarch64_table,
    .call_trap_routine = call_aarch64_trap_routine,
    .call_attend_routine = call_aarch64_attend_routine,
    .short_jump = 4,
    .long_jump = 4,
    .long_branch = 8,
    .loop_alignment = 16,
    .short_reach = (1 << 20) - 8, /* it is measured from the end of a jump, and not its start */
    .most_code_bytes = 127 << 20,
    .write_jump = write_aarch64_jump,
    .write_padding = write_aarch64_padding,
    .fill_in = fill_in_aarch64_note,
    .write_routines = write_aarch64_routines,

    .elf_machine = EM_AARCH64,
    .note_relocations = {{R_AARCH64_ADR_PREL_PG_HI21, R_AARCH64_ADD_ABS_LO12_NC},
                         {R_AARCH64_ADR_GOT_PAGE, R_AARCH64_LD64_GOT_LO12_NC},
                         {R_AARCH64_CALL26}},
    .distance_relocation = R_AARCH64_PREL32,
    .address_relocation = R_AARCH64_ABS64,
    .offset_relocation = R_AARCH64_ABS32,
    .dwarf_regs = dwarf_regs,
    .stack_pointer = SP,
    .dwarf_return_address = LINK};
