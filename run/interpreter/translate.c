/* translate.c - turning a function into steps.  Each var has a cell in the frame, which it shares
 * with vars that are not live at the same time.  A phi becomes a move on each edge into its block.
 * A failed allocation shows in the heap, once, at the end. */
#include "run/interpreter/translate.h"

#include <stdlib.h>
#include <string.h>

#include "il/analysis/memory/extents.h"
#include "il/evaluation/claims.h"
#include "il/func.h"
#include "il/literal.h"
#include "il/notes.h"
#include "il/rhs.h"
#include "il/tree.h"
#include "il/types/value.h"
#include "passes/ssa/share_storage.h"

typedef struct {
    stil_program *program;
    heap *heap;
    stil_func *f;
    uint32_t *cells;  /* by ref */
    uint32_t *starts; /* a block's first step, by its id */
    uint64_t frame_size;
    uint64_t
        spare_size; /* after the cells, where the operands of phis wait while they are swapped */
    storage_plan plan;
    VEC(step) steps;
    VEC(stil_pos) positions;
    stil_pos position;
    uint32_t num_claims; /* of its parameters */
} translator;

static void *keep(translator *t, const void *bytes, size_t size)
{
    void *copy = pool_alloc(&t->program->pool, size);
    return copy && size ? memcpy(copy, bytes, size) : copy;
}

/* ---- The frame ---- */

static uint32_t cell_size(const stil_type *type)
{
    return (uint32_t)round_up(type->size ? size_with_origins(type) : 1, 8);
}

static uint32_t add_cell(translator *t, uint32_t size)
{
    const uint64_t offset = round_up(t->frame_size, size > 8 ? 16 : 8);
    t->frame_size = offset + size;
    return (uint32_t)offset;
}

static uint32_t cell(const translator *t, const node *var)
{
    return t->cells[ref_of(var)];
}

static uint32_t operand_cell(const translator *t, const node *n, uint32_t index)
{
    return cell(t, operand(t->f, n, index));
}

static bool is_preset(const stil_func *f, const node *n)
{
    if (n->kind == NODE_LOCAL || n->kind == NODE_LITERAL)
        return n->kind == NODE_LOCAL || n->uses > 0;
    const node *def = is_var(n) && !n->erased ? def_of(f, n) : NULL;
    return def && def->kind == NODE_OP && (op_of(f, def)->traits & STIL_PINNED);
}

static void fill_preset(translator *t, prepared_symbol *target)
{
    const stil_func *f = t->f;
    char *preset = pool_alloc(&t->program->pool, target->preset_size);
    if (!preset)
        return;
    target->preset = memset(preset, 0, target->preset_size);
    for (ref r = next_in_memory(f, 0); r; r = next_in_memory(f, r)) {
        const node *n = node_at(f, r);
        if (n->kind == NODE_LOCAL)
            write_default(type_of(f, n), preset + cell(t, n) - target->preset_offset);
        else if (n->kind == NODE_LITERAL && n->uses > 0)
            memcpy(preset + cell(t, n) - target->preset_offset, literal_bytes(type_of(f, n), n),
                   type_of(f, n)->size);
    }
}

static uint32_t shared_size(void *f, const node *var)
{
    return is_preset(f, var) ? 0 : cell_size(type_of(f, var));
}

static bool is_too_large(const translator *t)
{
    if (t->frame_size + t->spare_size <= INT32_MAX)
        return false;
    report(blame_func(t->f), "the values of @%s take more than 2 GiB, too much to run",
           t->f->symbol.notes.name);
    return true;
}

static bool lay_out_frame(translator *t, prepared_symbol *target)
{
    stil_func *f = t->f;
    index_vec places = {0}; /* their offsets */
    if (!plan_storage(&t->plan, t->heap, f, shared_size, f) ||
        !vec_resize(t->heap, &places, t->plan.sizes.count))
        return false;
    for (uint32_t i = 1; i < places.count; i++)
        places.at[i] = add_cell(t, t->plan.sizes.at[i]);
    target->preset_offset = (uint32_t)t->frame_size;
    for (ref r = next_in_memory(f, 0); r; r = next_in_memory(f, r)) {
        if (t->plan.places[r])
            t->cells[r] = places.at[t->plan.places[r]];
        else if (is_preset(f, node_at(f, r)))
            t->cells[r] = add_cell(t, cell_size(type_of(f, node_at(f, r))));
    }
    vec_free(t->heap, &places);
    if (is_too_large(t))
        return false;
    target->preset_size = (uint32_t)t->frame_size - target->preset_offset;
    fill_preset(t, target);

    const size_t num_params = stil_num_params(f);
    uint32_t *offsets = pool_alloc(&t->program->pool, num_params * sizeof *offsets);
    for (size_t i = 0; offsets && i < num_params; i++)
        offsets[i] = cell(t, param_at(f, i));
    target->param_offsets = offsets;
    return true;
}

/* ---- Assignments ---- */

static void emit(translator *t, step s)
{
    if (vec_push(t->heap, &t->positions, t->position))
        vec_push(t->heap, &t->steps, s);
}

static void emit_move(translator *t, uint32_t to, uint32_t from, uint32_t size, uint8_t cost)
{
    step_code code = size == 8 ? STEP_MOVE_WORD : size == 16 ? STEP_MOVE_PAIR : STEP_MOVE;
    emit(t, (step){.code = code, cost, to, from, size});
}

static const placed_site *make_site(translator *t, const node *n)
{
    uint32_t operands = num_operands(n), results = is_assign(n) ? num_results(n) : 0;
    size_t count = (size_t)operands + results;
    placed_site *s = pool_alloc(&t->program->pool, sizeof *s + count * (sizeof(void *) + 4));
    if (!s)
        return NULL;
    const stil_type **types = (const stil_type **)(s + 1);
    uint32_t *offsets = (uint32_t *)(types + count);
    for (uint32_t i = 0; i < count; i++) {
        const node *var = i < operands ? operand(t->f, n, i) : result(t->f, n, i - operands);
        types[i] = type_of(t->f, var);
        offsets[i] = cell(t, var);
    }
    *s = (placed_site){{attrs_of(n), types, offsets, operands, results}, .position = t->position};
    if (num_bodies(t->f, n)) {
        s->num_attrs = (uint8_t)op_of(t->f, n)->num_attrs;
        s->first_body = (uint8_t)(s->num_attrs - num_bodies(t->f, n));
    }
    return s;
}

static stil_trap_code no_meaning(const stil_eval *eval)
{
    (void)eval;
    return STIL_TRAP_NO_MEANING;
}

/* For pointer arithmetic, which is C that makes a pointer of one pointer and integers, the operand
 * that it starts from.  Otherwise NULL. */
static const node *base_of_arithmetic(const stil_func *f, const node *a)
{
    if (num_results(a) != 1 || a->type != STIL_TYPE_PTR ||
        (traits_of(f, a) & (STIL_READS | STIL_WRITES)) ||
        !stil_find_clause(op_of(f, a)->clauses, STIL_CLAUSE_C))
        return NULL;
    const node *base = NULL;
    for (uint32_t i = 0; i < num_operands(a); i++) {
        const node *var = operand(f, a, i);
        if (var->type == STIL_TYPE_PTR && !base)
            base = var;
        else if (var->type != STIL_TYPE_I32 && var->type != STIL_TYPE_I64)
            return NULL;
    }
    return base;
}

/* Regions past the last number go unchecked. */
static uint32_t number_of_region(translator *t, const char *name)
{
    stil_program *p = t->program;
    if (!p->regions.count && !vec_resize(t->heap, &p->regions, FIRST_REGION))
        return NO_REGION;
    if (strcmp(name, CONSTANT_REGION) == 0)
        return REGION_OF_CONSTANTS;
    map_entry *entry = map_insert(t->heap, &p->regions_by_name, span_of(name));
    if (entry && !entry->number && p->regions.count < MOST_REGIONS &&
        vec_push(t->heap, &p->regions, name))
        entry->number = p->regions.count - 1;
    return entry ? (uint32_t)entry->number : NO_REGION;
}

/* Whether its result may hold a pointer in a form that has no origin. */
static bool hides_pointers(const stil_func *f, const node *a)
{
    const stil_type *type = a->type ? type_of(f, a) : NULL;
    return type && !(traits_of(f, a) & STIL_READS) &&
           (type == STIL_I64 || (a->type > STIL_TYPE_PTR && !type->holds_pointers));
}

static void translate_op(translator *t, const node *a)
{
    stil_evaluator evaluate = op_of(t->f, a)->evaluate;
    const placed_site *site = make_site(t, a);
    for (uint32_t i = 0; i < num_operands(a); i++)
        if (operand(t->f, a, i)->type == STIL_TYPE_PTR && hides_pointers(t->f, a))
            emit(t, (step){.code = STEP_LOSE_TRACK, .a = cell(t, operand(t->f, a, i))});
    const char *region_name = region_of(t->f, a);
    if (region_name)
        emit(t, (step){.code = STEP_REGION, .a = number_of_region(t, region_name)});
    emit(t, (step){a->is_lanewise && evaluate ? STEP_EVAL_LANES : STEP_EVAL, 1, a->op,
                   .evaluate = evaluate ? evaluate : no_meaning, .site = site});
    if (region_name)
        emit(t, (step){.code = STEP_REGION, .a = NO_REGION});
    bool makes_pointers = false;
    for (uint32_t i = 0; i < num_results(a); i++)
        makes_pointers |= type_of(t->f, result(t->f, a, i))->holds_pointers;
    const node *base = base_of_arithmetic(t->f, a);
    if (base && t->program->module->pointer_bits == 32)
        emit(t, (step){.code = STEP_NARROW, .a = cell(t, a)});
    if (base)
        emit(t, (step){.code = STEP_DERIVE, .a = cell(t, a), .b = cell(t, base)});
    else if (makes_pointers)
        emit(t, (step){.code = STEP_TRACE, .site = site});
}

static void translate_cons(translator *t, const node *a)
{
    const stil_type *type = type_of(t->f, a);
    emit(t, (step){.code = STEP_ZERO, 1, cell(t, a), .c = type->size});
    for (uint32_t i = 0; i < num_operands(a); i++) {
        const stil_type *element = stil_type_element(type, i);
        uint32_t to = cell(t, a) + (uint32_t)stil_type_element_offset(type, i),
                 from = operand_cell(t, a, i);
        emit_move(t, to, from, element->size, 0);
        if (element->holds_pointers)
            emit_move(t, to + origins_offset(type), from + origins_offset(element), element->size,
                      0);
    }
}

static void translate_element(translator *t, const node *a)
{
    const stil_type *type = type_of(t->f, operand(t->f, a, 0)), *element = type_of(t->f, a);
    uint32_t to = cell(t, a), from = operand_cell(t, a, 0) +
                                     (uint32_t)stil_type_element_offset(type, a->operands[1]);
    emit_move(t, to, from, element->size, 1);
    if (element->holds_pointers)
        emit_move(t, to + origins_offset(element), from + origins_offset(type), element->size, 0);
}

static void translate_assign(translator *t, const node *a)
{
    const stil_func *f = t->f;
    const prepared_symbol *target =
        has_symbol(a) ? &t->program->symbols[a->spill->symbol->id] : NULL;
    t->position = position_of(a);
    if (a->kind == NODE_OP) {
        translate_op(t, a);
    } else if (a->kind == NODE_CONS) {
        translate_cons(t, a);
    } else if (a->kind == NODE_ELEMENT) {
        translate_element(t, a);
    } else if (a->kind == NODE_CALL || a->kind == NODE_CALL_INDIRECT) {
        emit(t, (step){.code = target ? STEP_CALL : STEP_CALL_INDIRECT,
                       1,
                       .callee = target,
                       .site = make_site(t, a)});
    } else if (target && a->kind == NODE_FUNC_VALUE) {
        emit(t, (step){.code = STEP_WORD, 1, cell(t, a), .word = target->address});
    } else if (target && t->program->is_shared) {
        const stil_type *type = target->symbol->type;
        emit(t, (step){.code = a->type ? STEP_LOAD : STEP_STORE,
                       1,
                       a->type ? cell(t, a) : operand_cell(t, a, 0),
                       .c = type->size,
                       .word = target->address});
        if (a->type && type->holds_pointers)
            emit(t, (step){.code = STEP_TRACE, .site = make_site(t, a)});
    } else if (target) {
        emit(t, (step){.code = a->type ? STEP_GET_GLOBAL : STEP_SET_GLOBAL,
                       1,
                       a->type ? cell(t, a) : operand_cell(t, a, 0),
                       .c = size_with_origins(target->symbol->type),
                       .word = target->address});
    } else {
        const node *to = a->kind == NODE_SET_LOCAL ? local_of(f, a) : a;
        const node *from = a->kind == NODE_GET_LOCAL ? local_of(f, a) : operand(f, a, 0);
        emit_move(t, cell(t, to), cell(t, from), cell_size(type_of(f, to)), 1);
    }
}

/* ---- Control.  Until the function is done, a target is the id of a block. ---- */

static void translate_phis(translator *t, const block *from)
{
    list_phi_copies(&t->plan, from);
    const phi_copy *copies = t->plan.copies.at;
    uint64_t saved = t->frame_size;
    for (uint32_t i = 0; i < t->plan.copies.count; i++) {
        const uint32_t size = cell_size(type_of(t->f, copies[i].phi));
        if (copies[i].is_clobbered) {
            emit_move(t, (uint32_t)saved, cell(t, copies[i].input), size, 0);
            saved += size;
        }
    }
    if (saved - t->frame_size > t->spare_size)
        t->spare_size = saved - t->frame_size;
    saved = t->frame_size;
    for (uint32_t i = 0; i < t->plan.copies.count; i++) {
        const uint32_t size = cell_size(type_of(t->f, copies[i].phi));
        const uint32_t source = copies[i].is_clobbered ? (uint32_t)saved : cell(t, copies[i].input);
        emit_move(t, cell(t, copies[i].phi), source, size, 0);
        saved += copies[i].is_clobbered ? size : 0;
    }
}

static void translate_jump(translator *t, const block *from, bool may_fall)
{
    const block *to = block_at(t->f, from->jump);
    translate_phis(t, from);
    if (t->starts[to->node.id] != UINT32_MAX)
        emit(t, (step){.code = STEP_LOOP, .b = to->node.id});
    else if (!may_fall || following_block(t->f, from) != to)
        emit(t, (step){.code = STEP_JUMP, .b = to->node.id});
}

static int compare_cases(const void *a, const void *b)
{
    int64_t x = ((const switch_case *)a)->value, y = ((const switch_case *)b)->value;
    return (x > y) - (x < y);
}

static void translate_switch(translator *t, const node *stmt)
{
    const stil_func *f = t->f;
    step s = {cond_of(f, stmt)->type == STIL_TYPE_I32 ? STEP_SWITCH_32 : STEP_SWITCH, 1,
              .a = operand_cell(t, stmt, 0)};
    size_t count = 0;
    EACH_NODE (arm, f, stmt->first)
        count += arm->cases ? arm->cases->count : 0;
    s.cases = pool_alloc(&t->program->pool, count * sizeof *s.cases);
    if (!s.cases)
        return;
    EACH_NODE (arm, f, stmt->first) {
        uint32_t id = first_block(f, arm)->node.id;
        if (!arm->cases)
            s.b = id;
        for (size_t i = 0; arm->cases && i < arm->cases->count; i++)
            s.cases[s.c++] = (switch_case){arm->cases->at[i], id};
    }
    qsort(s.cases, count, sizeof *s.cases, compare_cases);
    emit(t, s);
}

static void translate_branch(translator *t, const block *b, const node *stmt)
{
    const stil_func *f = t->f;
    t->position = position_of(stmt);
    uint32_t first = first_block(f, first_entered(f, stmt))->node.id;
    if (stmt->kind == NODE_SWITCH) {
        translate_switch(t, stmt);
    } else if (stmt->kind == NODE_IF) {
        emit(t, (step){.code = STEP_BRANCH,
                       1,
                       operand_cell(t, stmt, 0),
                       first,
                       first_block(f, last_arm(f, stmt))->node.id});
    } else if (stmt->arity) {
        /* The loop's own id names the moves on its way out. */
        emit(t, (step){.code = STEP_BRANCH, 1, operand_cell(t, stmt, 0), first, stmt->id});
        t->starts[stmt->id] = t->steps.count;
        translate_jump(t, b, false);
    }
}

static void translate_return(translator *t, const block *b)
{
    if (t->num_claims)
        emit(t, (step){.code = STEP_END_CLAIMS, .a = t->num_claims});
    emit(t, (step){STEP_RETURN, .a = status_of(b), .site = make_site(t, &b->node)});
}

static void translate_block(translator *t, const block *b)
{
    t->starts[b->node.id] = t->steps.count;
    EACH_NODE (a, t->f, b->node.first)
        translate_assign(t, a);
    const node *branch = falls_through(b) ? branch_of(t->f, b) : NULL;
    const node *around = enclosing(t->f, &b->node);
    t->position = position_of(is_known(position_of(b)) || !around ? &b->node : around);
    if (branch)
        translate_branch(t, b, branch);
    else if (b->jump)
        translate_jump(t, b, true);
    else if (b->node.op == STIL_EXIT_TRAP)
        emit(t, (step){.code = STEP_TRAP, .a = b->trap});
    else
        translate_return(t, b);
}

static void translate_claims(translator *t)
{
    t->position = t->f->symbol.position;
    for (size_t i = 0; i < stil_num_params(t->f); i++) {
        const node *param = param_at(t->f, i);
        if (param->uses && is_noalias(param)) {
            emit(t, (step){.code = STEP_CLAIM, .a = cell(t, param), .name = name_of(param)});
            t->num_claims++;
        }
    }
}

static void resolve_targets(const translator *t, step *s)
{
    if (s->code >= STEP_JUMP && s->code <= STEP_SWITCH_32)
        s->b = t->starts[s->b];
    if (s->code == STEP_BRANCH)
        s->c = t->starts[s->c];
    for (uint32_t i = 0; (s->code == STEP_SWITCH || s->code == STEP_SWITCH_32) && i < s->c; i++)
        s->cases[i].target = t->starts[s->cases[i].target];
}

bool translate_func(stil_program *p, prepared_symbol *target)
{
    stil_func *f = (stil_func *)target->symbol;
    translator t = {.program = p, .heap = &p->heap, .f = f};
    t.cells = heap_zeroed(t.heap, (size_t)f->next_ref + f->num_stmts, sizeof *t.cells);
    if (!t.cells || !lay_out_frame(&t, target))
        return false;
    t.starts = memset(t.cells + f->next_ref, 0xff, f->num_stmts * sizeof *t.starts);
    translate_claims(&t);
    EACH_BLOCK (b, f)
        if (b->node.reachable)
            translate_block(&t, b);
    for (uint32_t i = 0; i < t.steps.count; i++)
        resolve_targets(&t, &t.steps.at[i]);
    target->steps = keep(&t, t.steps.at, t.steps.count * sizeof(step));
    target->positions = keep(&t, t.positions.at, t.positions.count * sizeof(stil_pos));
    target->frame_size = (uint32_t)round_up(t.frame_size + t.spare_size, 16);
    free_storage_plan(&t.plan);
    heap_free(t.heap, t.cells);
    vec_free(t.heap, &t.steps);
    vec_free(t.heap, &t.positions);
    return !heap_exhausted(t.heap) && !is_too_large(&t);
}
