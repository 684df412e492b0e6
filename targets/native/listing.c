/* listing.c - the machine IR as text.  A value goes by its number, after the name of the var that
 * it stands for, and once it has been allocated, by its register too. */
#include "targets/native/listing.h"

#include <inttypes.h>

#include "il/history/steps.h"
#include "il/links.h"
#include "il/syntax/spell_value.h"
#include "targets/native/compile.h"
#include "targets/native/origins.h"

const char *const stage_names[] = {"select", "allocate"};

typedef struct {
    machine_stage stage;
    stil_line_taker take;
    void *user;
    history *history;
    uint32_t *numbers; /* by the id of a function: that of its machine code in the history */
} listing_request;

typedef struct {
    const machine_func *mf;
    const processor *processor;
    const listing_request *request;
    buffer line;
    const char **names; /* by value */
} lister;

static void end_line(lister *l, stil_pos position, uint32_t mark)
{
    const listing_request *request = l->request;
    request->take(
        &(stil_listed_line){stage_names[request->stage], text_of(&l->line), position, .mark = mark},
        request->user);
    l->line.text.count = 0;
}

static void say_name(lister *l, const char *sigil, span name)
{
    say_text(&l->line, sigil);
    if (plain_length(name) == name.length)
        say_span(&l->line, name.at, name.length);
    else
        spell_string(sink_to(&l->line), name.at, name.length);
}

static void say_symbol(lister *l, uint32_t number)
{
    const machine_job *job = l->mf->job;
    const uint32_t count = job->m->num_symbols;
    say_name(l, "@",
             number < count ? span_of(job->symbols[number]->notes.name)
                            : library_name((stock_id)(number - count)));
}

static void say_value(lister *l, vreg v)
{
    static const char *const areas[] = {"outgoing", "temporary", "zeroed", "incoming"};
    const machine_value *value = value_numbered(l->mf, v);
    if (value->kind == VALUE_CONSTANT) {
        say(&l->line,
            value->class == FLOATING || value->bits > UINT16_MAX ? "%#" PRIx64 : "%" PRIu64,
            value->bits);
    } else if (value->kind == VALUE_SYMBOL) {
        say_symbol(l, (uint32_t)value->bits);
    } else if (value->kind > VALUE_SYMBOL) {
        say(&l->line, "%s+%" PRIu64, areas[value->kind - VALUE_OUTGOING], value->bits);
    } else {
        const char *name = l->names[v];
        say(&l->line, "%%%s.v%u", name && !name[plain_length(span_of(name))] ? name : "", v);
    }
}

/* The value, and where it is. */
static void say_placed(lister *l, vreg v, unsigned reg)
{
    const machine_value *value = value_numbered(l->mf, v);
    say_value(l, v);
    if (l->request->stage == AFTER_SELECTION)
        return;
    if (reg != AT_HOME)
        say(&l->line, "/%s", l->processor->reg_names[reg]);
    else if (value->kind == VALUE_COMPUTED)
        say(&l->line, "/slot%u", l->mf->slots.at[value->slot].offset / 8);
    else if (value->kind == VALUE_ARGUMENT)
        say_text(&l->line, "/stack");
}

static void say_operand_b(lister *l, const instruction *in)
{
    if (in->form == FORM_IMMEDIATE) {
        say(&l->line, "%" PRId32, in->immediate);
        return;
    }
    say_text(&l->line, in->form == FORM_VALUE ? "" : "[");
    say_placed(l, in->known ? in->known : in->values[B], in->regs[B]);
    if (in->values[INDEX]) {
        say_text(&l->line, in->form == FORM_VALUE ? ", " : " + ");
        say_placed(l, in->values[INDEX], in->regs[INDEX]);
        if (in->scale)
            say(&l->line, " * %u", 1U << in->scale);
    }
    if (in->form != FORM_VALUE)
        say(&l->line, in->displacement ? " %+" PRId32 "]" : "]", in->displacement);
    if (in->form != FORM_VALUE && !in->values[A] && !in->values[RESULT])
        say(&l->line, ", %" PRId32, in->immediate);
}

static void say_details(lister *l, const machine_block *b, const instruction *in)
{
    const stil_trap_code trap = (stil_trap_code)in->immediate;
    if (in->op == M_RECEIVE || in->op == M_PASS)
        say(&l->line, " in %s", l->processor->reg_names[in->variant]);
    if (in->op == M_CALL && in->immediate >= 0) {
        say_text(&l->line, " ");
        say_symbol(l, (uint32_t)in->immediate);
    }
    if (in->op == M_TRAP || in->op == M_TRAP_IF)
        say(&l->line, stil_trap_name(trap) ? " %u (%s)" : " %u", trap, stil_trap_name(trap));
    for (int32_t i = 0; in->op == M_SWITCH && i < in->displacement; i++) {
        const machine_case *own = &l->mf->cases.at[in->immediate + i];
        say(&l->line, " %" PRId64 ": ^b%u,", own->value, own->block);
    }
    if (in->op >= M_JUMP && in->op <= M_SWITCH)
        say(&l->line, in->op == M_BRANCH ? " ^b%u, ^b%u" : " ^b%u", b->successors[0],
            b->successors[1]);
    if (in->op != M_JUMP || l->request->stage != AFTER_SELECTION)
        return;
    EACH_COPY (copy, l->mf, b) {
        say_text(&l->line, ", ");
        say_value(l, copy->phi);
        say_text(&l->line, " = ");
        say_value(l, copy->input);
    }
}

static void list_instruction(lister *l, const machine_block *b, const instruction *in)
{
    const char *variant = l->processor->describe_variant(in);
    say_text(&l->line, "    ");
    if (in->values[RESULT] && in->op != M_SWITCH) {
        say_placed(l, in->values[RESULT], in->regs[RESULT]);
        say_text(&l->line, " = ");
    }
    say(&l->line, "%s%s%s", l->processor->ops[in->op].name, *variant ? "." : "", variant);
    if (in->size && in->op != M_RECEIVE && in->op != M_PASS)
        say(&l->line, ".%u", 8U * in->size);
    if (in->values[A]) {
        say_text(&l->line, " ");
        say_placed(l, in->values[A], in->regs[A]);
    }
    if (in->form) {
        say_text(&l->line, in->values[A] ? ", " : " ");
        say_operand_b(l, in);
    }
    say_details(l, b, in);
    end_line(l, position_of(node_at(l->mf->f, in->origin)), id_of_instruction(l->mf, in));
}

static void list_block(lister *l, uint32_t number)
{
    const machine_func *mf = l->mf;
    const machine_block *b = &mf->blocks.at[number];
    say(&l->line, "  ^b%u:%s", number,
        mf->loops.at[b->loop].head == number ? "  # head of a loop"
        : b->is_cold                         ? "  # cold"
                                             : "");
    end_line(l, (stil_pos){0}, 0);
    uint32_t next_move = b->first_move;
    for (const instruction *in = mf->code.at + b->first; in < mf->code.at + b->end; in++) {
        for (uint32_t i = 0; i < in->num_moves; i++) {
            const machine_move *move = &mf->moves.at[next_move++];
            say_text(&l->line, "    move ");
            say_placed(l, move->value, move->from);
            if (move->to == AT_HOME)
                say(&l->line, " to slot%u",
                    mf->slots.at[value_numbered(mf, move->owner)->slot].offset / 8);
            else
                say(&l->line, " to %s", l->processor->reg_names[move->to]);
            end_line(l, position_of(node_at(mf->f, in->origin)), 0);
        }
        list_instruction(l, b, in);
    }
}

/* Each value goes into the history under the name that its definition has in this stage. */
static void tell_history(lister *l, uint32_t *number)
{
    const machine_func *mf = l->mf;
    history *h = l->request->history;
    pthread_mutex_lock(&h->lock);
    if (l->request->stage == AFTER_SELECTION)
        *number = link_machine_values(h, mf);
    for (vreg v = 1; v < mf->values.count; v++) {
        if (value_numbered(mf, v)->kind > VALUE_ARGUMENT)
            continue;
        say_placed(l, v, value_numbered(mf, v)->first_reg);
        see_value(h, (value_key){*number, v}, 0, text_of(&l->line), (stil_pos){0});
        l->line.text.count = 0;
    }
    pthread_mutex_unlock(&h->lock);
}

static void list_func(const machine_func *mf, machine_stage stage, void *request)
{
    lister l = {mf, mf->job->processor, request, .line = {mf->heap, {0}}};
    if (stage != l.request->stage ||
        !(l.names = heap_zeroed(mf->heap, mf->values.count, sizeof *l.names)))
        return;
    for (ref r = 1; r < mf->values_by_ref.count; r++)
        if (mf->values_by_ref.at[r])
            l.names[mf->values_by_ref.at[r]] = name_of(node_at(mf->f, r));
    uint32_t *number = &l.request->numbers[mf->f->symbol.id];
    if (l.request->history)
        tell_history(&l, number);
    say_name(&l, "func @", span_of(mf->f->symbol.notes.name));
    say_text(&l.line, " {");
    end_line(&l, mf->f->symbol.position, *number);
    for (uint32_t block_number = 1; block_number < num_blocks(mf); block_number++)
        list_block(&l, block_number);
    say_text(&l.line, "}");
    end_line(&l, (stil_pos){0}, 0);
    vec_free(mf->heap, &l.line.text);
    heap_free(mf->heap, l.names);
}

void list_machine_module(machine_job *job, stil_line_taker take, void *user)
{
    stil_module *m = job->m;
    listing_request request = {AFTER_SELECTION, take, user, history_of(m),
                               heap_zeroed(&m->heap, m->num_symbols, sizeof(uint32_t))};
    job->trial = (machine_trial){0, list_func, &request};
    for (; request.stage <= AFTER_ALLOCATION && stil_ok(m); request.stage++) {
        if (request.history) {
            pthread_mutex_lock(&request.history->lock);
            begin_step(request.history, m, stage_names[request.stage]);
            pthread_mutex_unlock(&request.history->lock);
        }
        machine_code code;
        compile_module(job, &code);
        release_machine_code(&code);
    }
    job->trial = (machine_trial){0};
    heap_free(&m->heap, request.numbers);
}
