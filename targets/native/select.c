/* select.c - goes backwards through a function, and selects what is the same on every processor. */
#include "targets/native/select.h"

#include <stdlib.h>

#include "il/analysis/numbers/affine.h"
#include "passes/lower/lower.h"
#include "targets/common/backend.h"

static void reverse(instruction *first, instruction *end)
{
    for (; first + 1 < end; first++) {
        end--;
        EXCHANGE(instruction, *first, *end);
    }
}

/* The instructions of one step are written in their own order, but the steps come backwards.  So
 * each step is turned round when it is done, and the whole at the end. */
static void end_step(const selector *s, uint32_t start)
{
    reverse(s->mf->code.at + start, s->mf->code.at + s->mf->code.count);
}

/* ---- Assignments ---- */

static bool is_wanted(const selector *s, const node *a)
{
    for (uint32_t i = 0; i < num_results(a); i++)
        if (s->mf->values_by_ref.at[ref_of(result(s->f, a, i))])
            return true;
    return false;
}

/* A bad load is the program's fault, so one that nothing uses may go. */
static bool must_run(const selector *s, const node *a)
{
    if (a->kind != NODE_OP)
        return a->kind == NODE_CALL || a->kind == NODE_CALL_INDIRECT || a->kind == NODE_SET_GLOBAL;
    const stil_traits traits = op_facts_of(s->f, a).traits;
    if ((traits & (STIL_MAY_TRAP | STIL_READS | STIL_WRITES)) != STIL_MAY_TRAP)
        return traits & STIL_WRITES;
    const node *divisor = a->type && num_operands(a) == 2 ? operand(s->f, a, 1) : NULL;
    return !divisor || !is_safe_divisor(divisor);
}

static bool moves_whole_value(const selector *s, const node *a)
{
    if (a->op == STOCK_load_lanes || a->op == STOCK_store_lanes)
        return !fits_register(type_of(s->f, a->type ? a : operand(s->f, a, 1)),
                              s->mf->job->vectors.bytes);
    return a->op >= NUM_STOCK_OPS;
}

static void select_operation(selector *s, const node *a)
{
    if (moves_whole_value(s, a) && a->type)
        load_var(s, a, use_operand(s, a, 0), 0);
    else if (moves_whole_value(s, a))
        store_var(s, operand(s->f, a, 1), use_operand(s, a, 0), 0);
    else if (is_vector_operation(a))
        s->processor->select_vector_operation(s, a);
    else if (a->op == STOCK_select && is_boxed(type_of(s->f, a)))
        select_rearrangement(s, a);
    else
        select_scalar_operation(s, a);
}

static void select_assignment(selector *s, const node *a)
{
    switch (a->kind) {
    case NODE_OP:
        select_operation(s, a);
        break;
    case NODE_CALL:
    case NODE_CALL_INDIRECT:
        select_call(s, a);
        break;
    case NODE_GET_GLOBAL:
        load_var(s, a, symbol_address(s, a->spill->symbol->id), 0);
        break;
    case NODE_SET_GLOBAL:
        store_var(s, operand(s->f, a, 0), symbol_address(s, a->spill->symbol->id), 0);
        break;
    case NODE_FUNC_VALUE:
        break;
    default:
        select_rearrangement(s, a);
    }
}

static void select_assignments(selector *s, const block *b)
{
    const stil_func *f = s->f;
    for (ref r = b->node.first ? node_at(f, b->node.first)->prev : 0; r;) {
        const node *a = node_at(f, r);
        if (a != s->done &&
            (s->mf->values_by_ref.at[r] || must_run(s, a) || (!a->type && is_wanted(s, a)))) {
            const uint32_t start = s->mf->code.count;
            s->origin = s->place = a;
            select_assignment(s, a);
            end_step(s, start);
        }
        r = r == b->node.first ? 0 : a->prev;
    }
}

/* ---- The ends of blocks ---- */

static void add_copy(selector *s, vreg phi, vreg input)
{
    value_numbered(s->mf, phi)->is_phi = true;
    vec_push(s->mf->heap, &s->mf->copies, (phi_copy){phi, input});
}

/* Whether a var of the block is a phi plus a constant, and has no use but one phi and addresses. */
static bool is_mere_step(const selector *s, const node *var, const block *b)
{
    enum { FARTHEST = 16 };
    const stil_func *f = s->f;
    affine step;
    if (var->parent != ref_of(b) || s->mf->values_by_ref.at[ref_of(var)] ||
        !(is_op(var, STOCK_add_ptr) ? operand(f, var, 1)->kind == NODE_LITERAL
                                    : affine_step(f, var, &step) && step.scale == 1) ||
        operand(f, var, 0)->kind != NODE_PHI)
        return false;
    uint32_t uses = 1;
    const node *a = next_of(f, var);
    for (int i = 0; a && uses < var->uses && i < FARTHEST; i++, a = next_of(f, a))
        uses += role_of(f, a) >= STIL_ROLE_LOAD && operand(f, a, 0) == var;
    return uses == var->uses;
}

/* A step that is made last of all can keep the register of the phi, which has died by then. */
static vreg use_at_end(selector *s, const node *var, const block *b)
{
    if (!is_mere_step(s, var, b))
        return use(s, var);
    const node *origin = s->origin;
    const vreg value = use(s, s->origin = var);
    select_operation(s, var);
    s->mf->values_by_ref.at[ref_of(var)] = 0;
    s->origin = origin;
    return value;
}

/* A loop's phis come later in this walk, so all that have uses are taken to be wanted. */
static void select_jump(selector *s, machine_block *b, const block *from)
{
    const stil_func *f = s->f;
    const bool goes_back = s->mf->blocks.at + b->successors[0] <= b;
    b->copies.first = s->mf->copies.count;
    EACH_NODE (phi, f, phis_after(f, from)) {
        if (!(goes_back ? phi->uses : s->mf->values_by_ref.at[ref_of(phi)]))
            continue;
        const node *input = operand(f, phi, from->slot);
        if (phi->type <= STIL_TYPE_PTR) {
            const vreg value = use(s, phi);
            add_copy(s, value, b->source ? use_at_end(s, input, from) : use(s, input));
            continue;
        }
        for (uint32_t i = 0, count = num_scalars_of(s, type_of(f, phi)); i < count; i++) {
            const vreg value = goes_back ? use_scalar(s, phi, i) : wanted_scalar(s, phi, i);
            if (value)
                add_copy(s, value, use_scalar(s, input, i));
        }
    }
    b->copies.count = s->mf->copies.count - b->copies.first;
    emit(s, M_JUMP, 0, 0, 0);
}

static void select_flattened(selector *s, const node *stmt)
{
    const stil_func *f = s->f;
    const block *then = first_block(f, first_arm(f, stmt)),
                *otherwise = first_block(f, last_arm(f, stmt));
    int holds = -1;
    EACH_NODE (phi, f, phis_after(f, then)) {
        const vreg value = s->mf->values_by_ref.at[ref_of(phi)];
        if (!value)
            continue;
        if (holds < 0)
            holds = select_test(s, cond_of(f, stmt));
        const vreg a = use_operand(s, phi, otherwise->slot), b = use_operand(s, phi, then->slot);
        with_value(emit(s, M_SELECT, size_of_type(phi->type), value, a), b)->variant =
            (uint8_t)holds;
    }
    emit(s, M_JUMP, 0, 0, 0);
}

static int compare_cases(const void *a, const void *b)
{
    const int64_t x = ((const machine_case *)a)->value, y = ((const machine_case *)b)->value;
    return (x > y) - (x < y);
}

static void select_switch(selector *s, const node *stmt)
{
    machine_func *mf = s->mf;
    const uint32_t first = mf->cases.count;
    if (!vec_reserve(mf->heap, &mf->cases, 1)) /* so that even no cases lie somewhere */
        return;
    EACH_NODE (arm, s->f, stmt->first)
        for (size_t i = 0; arm->cases && i < arm->cases->count; i++)
            vec_push(mf->heap, &mf->cases,
                     (machine_case){arm->cases->at[i],
                                    s->block_numbers.at[node_at(s->f, arm->first)->id]});
    if (mf->cases.count > first)
        qsort(mf->cases.at + first, mf->cases.count - first, sizeof *mf->cases.at, compare_cases);
    const node *cond = cond_of(s->f, stmt);
    const vreg value = use(s, cond);
    instruction *in = emit(s, M_SWITCH, size_of_type(cond->type), new_value(s, GENERAL), value);
    in->immediate = (int32_t)first;
    in->displacement = (int32_t)(mf->cases.count - first);
}

/* Returns the IF if that is flattened, since its arms are still to do. */
static const node *select_end(selector *s, machine_block *b)
{
    const block *from = b->source ? b->source : b[-1].source;
    const node *stmt = b->source && falls_through(from) ? branch_of(s->f, from) : NULL;
    s->origin = stmt ? stmt : &from->node;
    s->place = NULL;
    if (stmt && stmt->kind == NODE_SWITCH) {
        select_switch(s, stmt);
    } else if (stmt && b->successors[1]) {
        const uint8_t holds = select_test(s, cond_of(s->f, stmt));
        emit(s, M_BRANCH, 0, 0, 0)->variant = holds;
    } else if (stmt && stmt->kind == NODE_IF) {
        select_flattened(s, stmt);
        return stmt;
    } else if (b->successors[0]) {
        select_jump(s, b, from);
    } else if (from->node.op == STIL_EXIT_TRAP) {
        emit(s, M_TRAP, 0, 0, 0)->immediate = (int32_t)from->trap;
        s->mf->traps = true;
    } else {
        select_return(s, from);
    }
    return NULL;
}

/* ---- The function ---- */

static void select_start(selector *s, const machine_block *b)
{
    machine_func *mf = s->mf;
    const bool is_entry = b == mf->blocks.at + 1;
    const bool is_head = b->source && b == mf->blocks.at + mf->loops.at[b->loop].head;
    const uint32_t start = mf->code.count;
    s->origin = is_head     ? enclosing(s->f, &b->source->node)
                : b->source ? &b->source->node
                            : s->origin;
    if (is_entry)
        select_parameters(s);
    if (mf->job->is_stoppable && (is_head || (is_entry && mf->calls)))
        emit(s, M_POLL, 0, 0, 0);
    end_step(s, start);
}

/* Listings and the page ask for the value of each var. */
static void name_late_steps(const machine_func *mf, uint32_t start, uint32_t end)
{
    for (const instruction *in = mf->code.at + start; in < mf->code.at + end; in++)
        if (in->values[RESULT] && !mf->values_by_ref.at[in->origin])
            mf->values_by_ref.at[in->origin] = in->values[RESULT];
}

static void select_block(selector *s, machine_block *b)
{
    const uint32_t start = s->mf->code.count;
    s->block = b;
    const node *flattened = select_end(s, b);
    const uint32_t after_end = s->mf->code.count;
    end_step(s, start);
    if (flattened) {
        select_assignments(s, first_block(s->f, last_arm(s->f, flattened)));
        select_assignments(s, first_block(s->f, first_arm(s->f, flattened)));
    }
    if (b->source)
        select_assignments(s, b->source);
    if (b->copies.count)
        name_late_steps(s->mf, start, after_end);
    select_start(s, b);
    b->end = start; /* both count from the back for now */
    b->first = s->mf->code.count;
}

static bool make_room(const selector *s)
{
    machine_func *mf = s->mf;
    const size_t guess = s->f->next_ref;
    mf->values.count = mf->code.count = mf->blocks.count = mf->arms.count = mf->loops.count =
        mf->copies.count = mf->cases.count = mf->vectors.count = mf->widest_value =
            mf->values_by_ref.count = 0;
    memset(mf->area_sizes, 0, sizeof mf->area_sizes);
    mf->calls = mf->traps = false;
    return vec_resize(mf->heap, &mf->values_by_ref, guess) &&
           vec_reserve(mf->heap, &mf->values, guess / 2 + 16) &&
           vec_reserve(mf->heap, &mf->code, guess / 2 + 16) &&
           vec_reserve(mf->heap, &mf->copies, guess / 4 + 1);
}

void select_instructions(selector *s)
{
    machine_func *mf = s->mf;
    s->f = mf->f;
    s->done = NULL;
    s->result_address = 0;
    if (!make_room(s))
        return;
    new_value(s, GENERAL); /* number 0 */
    s->first_out_param = mf->values.count;
    for (size_t i = s->f->symbol.type->num_params; i < num_c_params(s->f->symbol.type); i++)
        new_value(s, GENERAL);
    plan_blocks(s);
    for (uint32_t number = num_blocks(mf); !heap_exhausted(mf->heap) && --number > 0;)
        select_block(s, &mf->blocks.at[number]);
    if (!vec_push(mf->heap, &mf->code, (instruction){0}) || heap_exhausted(mf->heap))
        return;
    reverse(mf->code.at, mf->code.at + mf->code.count);
    for (machine_block *b = mf->blocks.at + 1; b < mf->blocks.at + mf->blocks.count; b++) {
        b->first = mf->code.count - b->first;
        b->end = mf->code.count - b->end;
    }
}
