/* A disassembler reads the bytes of each x86 instruction as what was meant, whichever registers and
 * whichever form of address it has. */
#include "targets/native/x86/bytes.h"
#include "tests/support/compiled.h"

/* In a text, r is the result and the first operand, and b the last.  A digit after either is its
 * size in bytes, 0 that of the instruction; in capitals it is a float, and `~` is s or d for one.
 */
static const struct {
    uint8_t op, variant;
    uint8_t sizes; /* a set of them */
    const char *text;
} forms[] = {{M_LOAD, 0, 12, "mov $r0,$b0"},
             {M_LOAD, 0, 3, "movzx $r4,$b0"},
             {M_LOAD, SIGNED_TO_32, 3, "movsx $r4,$b0"},
             {M_LOAD, SIGNED_TO_64, 3, "movsx $r8,$b0"},
             {M_LOAD, SIGNED_TO_64, 4, "movsxd $r8,$b0"},
             {M_LOAD, 0, 12, "movs~ $R0,$B0"},
             {M_STORE, 0, 15, "mov $b0,$r0"},
             {M_STORE, 0, 12, "movs~ $B0,$R0"},
             {M_ADD, 0, 12, "add $r0,$b0"},
             {M_SUB, 0, 12, "sub $r0,$b0"},
             {M_AND, 0, 12, "and $r0,$b0"},
             {M_OR, 0, 12, "or $r0,$b0"},
             {M_XOR, 0, 12, "xor $r0,$b0"},
             {M_MUL, 0, 12, "imul $r0,$b0"},
             {M_CMP, 0, 12, "cmp $r0,$b0"},
             {M_TEST, 0, 12, "test $b0,$r0"},
             {M_NEG, 0, 12, "neg $r0"},
             {M_NOT, 0, 12, "not $r0"},
             {M_SHIFT, SHIFT_LEFT, 12, "shl $r0,0x9"},
             {M_SHIFT, SHIFT_RIGHT, 12, "shr $r0,0x9"},
             {M_SHIFT, SHIFT_SIGNED, 12, "sar $r0,0x9"},
             {M_SHIFT, ROTATE_LEFT, 12, "rol $r0,0x9"},
             {M_SHIFT, ROTATE_RIGHT, 12, "ror $r0,0x9"},
             {M_SHIFT_BY, SHIFT_LEFT, 12, "shlx $r0,$r0,$b0"},
             {M_SHIFT_BY, SHIFT_RIGHT, 12, "shrx $r0,$r0,$b0"},
             {M_SHIFT_BY, SHIFT_SIGNED, 12, "sarx $r0,$r0,$b0"},
             {X_BSF, 0, 12, "bsf $r0,$b0"},
             {X_BSR, 0, 12, "bsr $r0,$b0"},
             {M_CTZ, 0, 12, "tzcnt $r0,$b0"},
             {M_CLZ, 0, 12, "lzcnt $r0,$b0"},
             {M_POPCNT, 0, 12, "popcnt $r0,$b0"},
             {M_SET, IF_LESS, 4, "setl $r1\nmovzx $r4,$r1"},
             {M_SET, IF_NOT_ABOVE, 4, "setbe $r1\nmovzx $r4,$r1"},
             {M_SELECT, IF_GREATER, 12, "cmovg $r0,$b0"},
             {M_SELECT, IF_UNORDERED, 12, "cmovp $r0,$b0"},
             {M_FADD, 0, 12, "adds~ $R0,$B0"},
             {M_FSUB, 0, 12, "subs~ $R0,$B0"},
             {M_FMUL, 0, 12, "muls~ $R0,$B0"},
             {M_FDIV, 0, 12, "divs~ $R0,$B0"},
             {X_LESSER, 0, 12, "mins~ $R0,$B0"},
             {X_GREATER, 0, 12, "maxs~ $R0,$B0"},
             {M_FCMP, 0, 12, "ucomis~ $R0,$B0"},
             {X_FAND, 0, 4, "andps $R0,$B0"},
             {X_FOR, 0, 4, "orps $R0,$B0"},
             {X_FXOR, 0, 4, "xorps $R0,$B0"},
             {M_SQRT, 0, 12, "xorps $R0,$R0\nsqrts~ $R0,$B0"},
             {M_ROUND, DOWNWARDS, 12, "xorps $R0,$R0\nrounds~ $R0,$B0,0x9"},
             {M_WIDEN, 0, 4, "xorps $R0,$R0\ncvtss2sd $R0,$B0"},
             {M_NARROW, 0, 8, "xorps $R0,$R0\ncvtsd2ss $R0,$B0"},
             {M_TO_FLOAT, 4, 12, "xorps $R0,$R0\ncvtsi2s~ $R0,$b4"},
             {M_TO_FLOAT, 8, 12, "xorps $R0,$R0\ncvtsi2s~ $R0,$b8"},
             {M_TRUNCATE, 4, 12, "cvtts~2si $r4,$B0"},
             {M_TRUNCATE, 8, 12, "cvtts~2si $r8,$B0"},
             {M_MOVE_BITS, 0, 8, "movq $R0,$b8"},
             {M_MOVE_BITS, 0, 8, "movq $r8,$B0"}};

static void put_register(FILE *file, unsigned reg, unsigned size)
{
    static const char *const stems[] = {"ax", "cx", "dx", "bx", "sp", "bp", "si", "di"};
    if (reg >= XMM0)
        fprintf(file, "xmm%u", reg - XMM0);
    else if (reg >= R8)
        fprintf(file, "r%u%s", reg, size == 1 ? "b" : size == 2 ? "w" : size == 4 ? "d" : "");
    else if (size == 1)
        fprintf(file, "%.*sl", reg < RSP ? 1 : 2, stems[reg]);
    else
        fprintf(file, "%s%s", size == 8 ? "r" : size == 4 ? "e" : "", stems[reg]);
}

static void put_last_operand(FILE *file, const instruction *in, unsigned size)
{
    if (in->form == FORM_VALUE) {
        put_register(file, in->regs[B], size);
        return;
    }
    fprintf(file, "%s PTR [",
            size == 1   ? "BYTE"
            : size == 2 ? "WORD"
            : size == 4 ? "DWORD"
                        : "QWORD");
    put_register(file, in->regs[B], 8);
    if (in->values[INDEX]) {
        fputs("+", file);
        put_register(file, in->regs[INDEX], 8);
        fprintf(file, "*%d", 1 << in->scale);
    }
    if (in->displacement || in->regs[B] == RBP || in->regs[B] == R13)
        fprintf(file, "%c0x%x", in->displacement < 0 ? '-' : '+', (unsigned)abs(in->displacement));
    fputs("]", file);
}

static void put_expected(FILE *file, const char *text, const instruction *in)
{
    for (const char *at = text; *at; at++) {
        const unsigned size = *at == '$' && at[2] != '0' ? (unsigned)(at[2] - '0') : in->size;
        if (*at != '$')
            putc(*at != '~' ? *at : in->size == 4 ? 's' : 'd', file);
        else if (at[1] == 'r' || at[1] == 'R')
            put_register(file, in->regs[RESULT], size);
        else
            put_last_operand(file, in, size);
        at += *at == '$' ? 2 : 0;
    }
    putc('\n', file);
}

static instruction some_instruction(size_t form, unsigned size, unsigned turn, uint64_t *seed)
{
    static const int32_t displacements[] = {0, 0, 1, -1, 127, 128, -128, -129, 0x12345678};
    const uint8_t op = forms[form].op;
    const bool takes_memory = op != M_SHIFT_BY && op != M_MOVE_BITS && (op < X_FAND || op > X_FXOR);
    const bool is_memory = op == M_STORE || (takes_memory && turn >= 256);
    const uint8_t reg = (uint8_t)(turn % 16 + (strstr(forms[form].text, "$R") ? XMM0 : 0));
    const uint8_t last =
        (uint8_t)(turn / 16 % 16 + (!is_memory && strstr(forms[form].text, "$B") ? XMM0 : 0));
    const uint8_t index = (uint8_t)roll(seed, 16);
    const bool has_index = is_memory && index != RSP && turn % 3;
    return (instruction){op,
                         (uint8_t)size,
                         forms[form].variant,
                         is_memory ? FORM_MEMORY : FORM_VALUE,
                         has_index ? roll(seed, 4) & 3 : 0,
                         {reg, reg, last, index},
                         {1, 1, 1, has_index},
                         .immediate = 9,
                         displacements[roll(seed, LENGTH(displacements))]};
}

TEST(each_form_with_all_registers)
{
    FILE *bytes = open_scratch("bytes", "w"), *expected = open_scratch("expected", "w");
    machine_value values[2] = {{0}};
    const machine_func mf = {.values = {values, 2, 2}};
    uint64_t seed = 1;
    for (size_t form = 0; form < LENGTH(forms); form++) {
        for (unsigned turn = 0; turn < 4 * 512; turn++) {
            const unsigned size = 1U << turn / 512;
            const instruction in = some_instruction(form, size, turn % 512, &seed);
            const bool is_in_place = in.form == FORM_VALUE && in.regs[B] == in.regs[RESULT];
            if (!(forms[form].sizes & size) ||
                (is_in_place && strstr(forms[form].text, "xorps $R0,$R0")))
                continue;
            uint8_t room[LONGEST_SEQUENCE];
            assembler as = {&mf, &x86_64, .at = room};
            x86_64.encode(&as, &in);
            fwrite(room, 1, (size_t)(as.at - room), bytes);
            put_expected(expected, forms[form].text, &in);
        }
    }
    fclose(bytes);
    fclose(expected);
    assert_runs("x86_64-linux-gnu-objdump -D -b binary -m i386:x86-64 -M intel --no-show-raw-insn "
                "bytes | grep -P "
                "'^ *[0-9a-f]+:\\t' | cut -f 2 | "
                "sed 's/  */ /g; s/ $//' >found && diff expected found");
}

RUN_TESTS(CASE(each_form_with_all_registers))
