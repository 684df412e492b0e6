/* instructions.c - encoding steps, and the copies that phis need. */
#include "il/handle.h"
#include "il/literal.h"
#include "il/module/diagnostic.h"
#include "targets/wasm/writer.h"

/* Operators that have no instruction of their own: another's, which may take -1 as an operand.
 */
static const struct {
    int op, stand_in;
    bool takes_ones;
} borrowed[] = {
    {wasm_OP_and_bool, wasm_OP_and_i32, false},       {wasm_OP_or_bool, wasm_OP_or_i32, false},
    {wasm_OP_eq_bool, wasm_OP_eq_i32, false},         {wasm_OP_ne_bool, wasm_OP_ne_i32, false},
    {wasm_OP_bool_to_i64, wasm_OP_u32_to_i64, false}, {wasm_OP_neg_i32, wasm_OP_mul_i32, true},
    {wasm_OP_neg_i64, wasm_OP_mul_i64, true},         {wasm_OP_not_i32, wasm_OP_xor_i32, true},
    {wasm_OP_not_i64, wasm_OP_xor_i64, true}};

/* The code of such an operator is negative. */
void find_codes(writer *w)
{
    for (int code = 0; code < NUM_CODES; code++)
        if (operator_codes[code].exists)
            w->codes[operator_codes[code].op] = code;
    for (size_t i = 0; i < COUNT_OF(borrowed); i++)
        w->codes[borrowed[i].op] =
            w->codes[borrowed[i].stand_in] * (borrowed[i].takes_ones ? -1 : 1);
    w->codes[wasm_OP_not_bool] = CODE_I32_EQZ;
    w->codes[wasm_OP_select] = CODE_SELECT;
}

bool can_encode(const writer *w, int opcode)
{
    return w->codes[opcode] || opcode == wasm_OP_bool_to_i32 || opcode == wasm_OP_callee ||
           opcode == wasm_OP_load_lanes || opcode == wasm_OP_store_lanes ||
           opcode >= wasm_OP_tail_call;
}

/* ---- Locals ---- */

void put_push(writer *w, const node *var)
{
    if (var->kind == NODE_LITERAL) {
        if (is_reference(type_of(w->f, var)) && var->bits)
            report(blame_func(w->f), "the only literal of a reference is null");
        put_constant(&w->code, type_of(w->f, var), literal_bytes(type_of(w->f, var), var));
    } else if (last_is(w, CODE_LOCAL_SET) && w->last.slot == plan_of(w, var)->slot) {
        w->code.text.at[w->last.start] = CODE_LOCAL_TEE;
        if (plan_of(w, var)->uses == 1) {
            w->code.text.count = w->last.start;
            w->last.end = 0;
        }
    } else {
        put_byte(&w->code, CODE_LOCAL_GET);
        put_unsigned(&w->code, plan_of(w, var)->slot);
    }
}

void put_write(writer *w, unsigned code, uint32_t slot)
{
    w->last.start = w->code.text.count;
    w->last.slot = slot;
    w->last.opposite = 0;
    put_byte(&w->code, code);
    put_unsigned(&w->code, w->last.slot);
    w->last.end = heap_exhausted(&w->heap) ? 0 : w->code.text.count;
    w->is_written.at[w->last.slot] = true;
}

static bool is_still_zero(const writer *w, const node *phi, const node *var)
{
    return var->kind == NODE_LITERAL && var->type <= STIL_TYPE_F64 && !var->bits &&
           !w->loop_depth && !w->is_written.at[plan_of(w, phi)->slot];
}

void put_early_writes(writer *w, const block *b)
{
    for (uint32_t i = stmt_plan_of(w, b)->first_early; i < stmt_plan_of(w, b)->end_early; i++) {
        const early_write *early = &w->earlies.at[i];
        if (early->is_made && !is_still_zero(w, early->phi, early->literal)) {
            put_push(w, early->literal);
            put_write(w, CODE_LOCAL_SET, plan_of(w, early->phi)->slot);
        }
    }
}

static bool needs_copy(const writer *w, const node *phi, const block *b)
{
    const node *var = incoming(w, phi, b);
    if (var->kind != NODE_LITERAL)
        return plan_of(w, var)->slot != plan_of(w, phi)->slot;
    for (uint32_t i = stmt_plan_of(w, b)->first_spared; i < stmt_plan_of(w, b)->end_spared; i++)
        if (w->earlies.at[w->spared.at[i]].phi == phi)
            return !w->earlies.at[w->spared.at[i]].is_made;
    return true;
}

bool needs_copies(const writer *w, const block *b)
{
    EACH_NEEDED_PHI (phi, w, b) {
        if (needs_copy(w, phi, b))
            return true;
    }
    return false;
}

/* All values go on the stack before any is stored, which makes the copies parallel. */
void put_copies(writer *w, const block *b)
{
    w->operands.count = 0;
    EACH_NEEDED_PHI (phi, w, b) {
        const node *var = incoming(w, phi, b);
        if (needs_copy(w, phi, b) && !is_still_zero(w, phi, var) &&
            vec_push(&w->heap, &w->operands, phi))
            put_push(w, var);
    }
    while (w->operands.count > 0)
        put_write(w, CODE_LOCAL_SET, plan_of(w, vec_pop(&w->operands))->slot);
}

/* ---- Operators ---- */

void put_negation(writer *w)
{
    if (last_is(w, CODE_I32_EQZ))
        w->code.text.count--;
    else if (w->last.end == w->code.text.count && w->last.opposite)
        w->code.text.at[w->last.start] = (char)w->last.opposite;
    else
        put_byte(&w->code, CODE_I32_EQZ);
    w->last.end = 0;
}

/* What the operator's signature leaves open must be what its tables and segments hold. */
static void check_elements(const writer *w, const node *a)
{
    const stil_op_desc *op = op_of(w->f, a);
    const stil_type *element = element_type(attrs_of(a)[0].symbol);
    bool fits = op->num_attrs < 2 || element == element_type(attrs_of(a)[1].symbol);
    for (unsigned i = 0; i < op->num_operands; i++)
        fits &=
            op->operands[i].kind != STIL_TYPE_ANY || type_of(w->f, operand(w->f, a, i)) == element;
    if (element && (!fits || (a->op == wasm_OP_table_get && type_of(w->f, a) != element)))
        report(blame_inner(a), "%s: expected elements of type %s", op->name, element->name);
}

void put_memory_argument(writer *w, const node *a, unsigned log_size)
{
    const uint64_t offset = (uint64_t)attrs_of(a)[0].integer;
    if (!w->spaces[SPACE_MEMORY].count || offset > UINT32_MAX)
        report(blame_inner(a), "%s needs a memory, and an offset from 0 to 2^32 - 1",
               op_of(w->f, a)->name);
    put_byte(&w->code, log_size);
    put_unsigned(&w->code, offset);
}

static void put_immediates(writer *w, const node *a, const operator_code *code)
{
    const stil_attr *attrs = attrs_of(a);
    if (code->is_access) {
        put_memory_argument(w, a, code->log_size);
        return;
    }
    for (unsigned i = 0; i < op_of(w->f, a)->num_attrs; i++) {
        const symbol *s = attrs[i].symbol;
        put_unsigned(&w->code, index_in(w, code->spaces[i], s, assign_handle(a)));
        w->needs_data_count |= code->spaces[i] == SPACE_SEGMENT;
        w->referred[s->id] |= code->spaces[i] == SPACE_FUNC;
    }
    check_elements(w, a);
}

static void put_operator(writer *w, const node *a)
{
    static const int64_t ones = -1;
    buffer *out = &w->code;
    int code = w->codes[a->op];
    if (code < 0) {
        put_constant(out, type_of(w->f, a), &ones);
        code = -code;
    }
    if (is_zero_test(w, a))
        code = a->op == wasm_OP_eq_i32 ? CODE_I32_EQZ : CODE_I64_EQZ;
    if (code == CODE_SELECT && is_reference(type_of(w->f, a))) {
        say_span(out, (char[]){CODE_SELECT_TYPED, 1, (char)form_of(type_of(w->f, a))}, 3);
        return;
    }
    if (code == CODE_REF_IS_NULL && !is_reference(type_of(w->f, operand(w->f, a, 0))))
        report(blame_inner(a), "ref_is_null: expected a reference");
    if (code >= PREFIXED)
        put_byte(out, CODE_PREFIX);
    put_byte(out, (unsigned)code % PREFIXED);
    if (attrs_of(a) && op_of(w->f, a)->num_attrs) {
        put_immediates(w, a, &operator_codes[code]);
    } else if (a->type == STIL_TYPE_BOOL && code != CODE_SELECT && !heap_exhausted(&w->heap)) {
        const stil_clause *other =
            operator_codes[code].exists
                ? stil_find_clause(op_of(w->f, a)->clauses, STIL_CLAUSE_OPPOSITE)
                : NULL;
        w->last.start = out->text.count - 1;
        w->last.end = out->text.count;
        w->last.opposite = other ? w->codes[other->number] : 0;
    }
}

static void put_assign(writer *w, const node *a)
{
    if (a->kind == NODE_CALL_INDIRECT || (a->kind == NODE_OP && a->op >= wasm_OP_tail_call)) {
        put_call_or_throw(w, a);
    } else if (works_on_lanes(a)) {
        put_vector_operation(w, a);
    } else if (applies(a, wasm_OP_load_lanes) || applies(a, wasm_OP_store_lanes)) {
        put_vector_access(w, a);
    } else if (a->kind == NODE_OP) {
        put_operator(w, a);
    } else if (a->kind == NODE_GET_LOCAL) {
        put_push(w, local_of(w->f, a));
    } else if (a->kind == NODE_SET_LOCAL) {
        put_write(w, CODE_LOCAL_SET, plan_of(w, local_of(w->f, a))->slot);
    } else if (a->kind == NODE_FUNC_VALUE) {
        report(blame_inner(a), "in the IL wasm, a function becomes a value by `ref_func`");
    } else {
        if (a->kind == NODE_SET_GLOBAL && stil_annotation(a->spill->symbol, "constant"))
            report(blame_inner(a), "@%s is constant", a->spill->symbol->notes.name);
        put_byte(&w->code, a->kind == NODE_CALL         ? CODE_CALL
                           : a->kind == NODE_GET_GLOBAL ? CODE_GLOBAL_GET
                                                        : CODE_GLOBAL_SET);
        put_unsigned(&w->code, w->indexes[a->spill->symbol->id]);
    }
}

void put_steps(writer *w, const block *b)
{
    for (uint32_t i = stmt_plan_of(w, b)->first; i < stmt_plan_of(w, b)->end; i++) {
        step_kind kind = w->steps.at[i].kind;
        const node *n = node_at(w->f, w->steps.at[i].node);
        if (kind == STEP_PUSH)
            put_push(w, n);
        else if (kind == STEP_RUN)
            put_assign(w, n);
        else if (kind == STEP_DROP)
            put_byte(&w->code, CODE_DROP);
        else
            put_write(w, kind == STEP_SET ? CODE_LOCAL_SET : CODE_LOCAL_TEE, plan_of(w, n)->slot);
    }
}
