/* distances.c - instructions that hold a distance, which is known only once all code is written.
 *
 * A plain jump or call reaches 128 MiB, which is why a module's code must be smaller.  All else
 * that names a label reaches 1 MiB, and has a longer form for beyond that.
 */
#include "targets/native/aarch64/words.h"

enum { JUMP = 0x14000000, JUMP_IF = 0x54000000, ADR = 0x10000000, NEXT_BUT_ONE = 2 << 5 };

/* The `detail` of a mark that is no plain branch.  Its `amount` is then its short form. */
enum { BY_ZERO = 250, TAKES_ADDRESS, LOADS_REAL };

/* The first instruction gives the page, and the second the rest. */
void load_symbol_address(assembler *as, unsigned reg, uint32_t number)
{
    const bool is_far = !is_near(as->mf->job, number);
    add_mark(as, is_far ? NOTE_FAR : NOTE_NEAR, 0, number, 0);
    put_with_regs(as, ADR | UINT32_C(1) << 31, reg, 0, 0);
    if (is_far)
        access_memory(as, LOADS, 8, reg, offset_from(reg, 0));
    else
        add_number(as, 8, 0, reg, reg, 0);
}

void load_label_address(assembler *as, unsigned reg, uint32_t label)
{
    add_reaching(as, TAKES_ADDRESS, (int32_t)(ADR | reg), label, 16);
}

void load_real_at_label(assembler *as, unsigned size, unsigned reg, uint32_t label)
{
    const uint32_t word = 0x1c000000 | size / 8 << 30 | (reg & 31);
    add_reaching(as, LOADS_REAL, (int32_t)word, label, 16);
}

void jump_by_zero(assembler *as, unsigned condition, unsigned size, unsigned reg, uint32_t label)
{
    const uint32_t word = 0x34000000 | wide_bit(size) | (condition & 1) << 24 | reg;
    add_reaching(as, BY_ZERO, (int32_t)word, label, 8);
}

/* ---- Once the distances are known ---- */

static void add_to_word(uint8_t *at, uint32_t fields)
{
    uint32_t word;
    memcpy(&word, at, sizeof word);
    word |= fields;
    memcpy(at, &word, sizeof word);
}

static uint32_t words_field(uint32_t distance, unsigned bits)
{
    return distance / 4 % (UINT32_C(1) << bits);
}

/* Constants and tables come after the code, so the distance is positive. */
static void reach_far_data(uint32_t words[4], const code_mark *mark, uint32_t distance)
{
    enum { MOVK_HIGH = MOVK | 1 << 21, INDEXED_LOAD = 0x3c606800 };
    const uint32_t short_form = (uint32_t)mark->amount;
    const uint32_t last = mark->detail == TAKES_ADDRESS ? ADD | wide_bit(8)
                          : short_form >> 31            ? INDEXED_LOAD | 1U << 23
                                                        : INDEXED_LOAD | 3U << 30;
    words[0] = ADR | SPARE;
    words[1] = MOVZ | (distance & 0xffff) << 5 | SECOND_SPARE;
    words[2] = MOVK_HIGH | distance >> 16 << 5 | SECOND_SPARE;
    words[3] = last | SECOND_SPARE << 16 | SPARE << 5 | (short_form & 31);
}

void write_aarch64_jump(uint8_t *to, const code_mark *jump, int32_t distance)
{
    uint32_t words[4] = {jump->detail < BY_ZERO ? JUMP_IF | aarch64_condition(jump->detail)
                                                : (uint32_t)jump->amount};
    if (jump->detail == ALWAYS) {
        words[0] = JUMP | words_field((uint32_t)distance, 26);
    } else if (jump->size == 4) {
        words[0] |= words_field((uint32_t)distance, 19) << 5;
    } else if (jump->size == 8) {
        /* The opposite branch skips a plain jump. */
        words[0] ^= NEXT_BUT_ONE | (jump->detail == BY_ZERO ? 1U << 24 : 1);
        words[1] = JUMP | words_field((uint32_t)distance - 4, 26);
    } else {
        reach_far_data(words, jump, (uint32_t)distance);
    }
    memcpy(to, words, jump->size);
}

void write_aarch64_padding(uint8_t *to, size_t size)
{
    const uint32_t nop = 0xd503201f;
    for (size_t done = 0; done < size; done += sizeof nop)
        memcpy(to + done, &nop, sizeof nop);
}

void fill_in_aarch64_note(uint8_t *to, const code_mark *note, uint64_t here, uint64_t target)
{
    if (note->kind == NOTE_CALL) {
        add_to_word(to, words_field((uint32_t)(target - here), 26));
        return;
    }
    const uint32_t pages = (uint32_t)((target >> 12) - (here >> 12)), rest = target & 0xfff;
    add_to_word(to, pages % 4 << 29 | words_field(pages, 19) << 5);
    add_to_word(to + 4, (note->kind == NOTE_FAR ? rest / 8 : rest) << 10);
}
