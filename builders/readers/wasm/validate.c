/* validate.c - checking a body on a stack of types, as the specification's appendix does.  NULL is
 * the type that code after a branch pops from an empty stack, which fits any. */
#include "builders/readers/wasm/reader.h"
#include "il/layout.h"

typedef struct {
    unsigned code;
    stil_types params, results;
    uint32_t height, number;
    uint32_t last_branch; /* to it, so that a table checks each of its targets once */
    bool is_dead;
} frame;

typedef struct {
    reader *r;
    type_list stack;
    VEC(frame) frames;
    uint32_t branches;
} validator;

static inline void push(validator *v, const stil_type *type)
{
    vec_push(v->r->heap, &v->stack, type);
}

static void expect(const validator *v, const stil_type *wanted, const stil_type *found)
{
    if (wanted && found && wanted != found)
        refuse_input(v->r, "type mismatch: expected %s, found %s", wanted->name, found->name);
}

static const stil_type *peek(const validator *v, size_t depth, const stil_type *wanted)
{
    const frame *top = &vec_top(&v->frames);
    if (v->stack.count - top->height <= depth)
        return top->is_dead ? NULL
                            : refuse_input(v->r, "type mismatch: expected %s, found nothing",
                                           wanted ? wanted->name : "a value");
    const stil_type *found = v->stack.at[v->stack.count - 1 - depth];
    expect(v, wanted, found);
    return found;
}

static inline const stil_type *pop(validator *v, const stil_type *wanted)
{
    const stil_type *found = peek(v, 0, wanted);
    v->stack.count -= v->stack.count > vec_top(&v->frames).height;
    return found;
}

static void push_all(validator *v, stil_types types)
{
    for (size_t i = 0; i < types.count; i++)
        push(v, types.items[i]);
}

static void pop_all(validator *v, stil_types types)
{
    for (size_t i = types.count; i-- > 0;)
        pop(v, types.items[i]);
}

static void end_reachable_code(validator *v)
{
    v->stack.count = vec_top(&v->frames).height;
    vec_top(&v->frames).is_dead = true;
}

static void open_frame(validator *v, unsigned code, stil_types params, stil_types results)
{
    reader *r = v->r;
    vec_push(r->heap, &v->frames,
             (frame){code, params, results, v->stack.count, .number = r->targeted.count});
    vec_push(r->heap, &r->targeted, false);
    push_all(v, params);
}

static void end_arm(validator *v)
{
    const frame *top = &vec_top(&v->frames);
    pop_all(v, top->results);
    if (v->stack.count > top->height)
        refuse_input(v->r, "type mismatch: %s is left on the stack",
                     vec_top(&v->stack) ? vec_top(&v->stack)->name : "a value");
}

static void begin_else(validator *v)
{
    frame *top = &vec_top(&v->frames);
    if (top->code != CODE_IF)
        refuse_input(v->r, "this 'else' has no 'if'");
    end_arm(v);
    top->code = CODE_ELSE;
    top->is_dead = false;
    push_all(v, top->params);
}

static stil_types carried_by(const frame *f)
{
    return f->code == CODE_LOOP ? f->params : f->results;
}

/* NULL if there is none. */
static frame *take_label(const validator *v, uint32_t label)
{
    if (label >= v->frames.count)
        return refuse_input(v->r, "there is no label %u", label);
    frame *target = &v->frames.at[v->frames.count - 1 - label];
    v->r->targeted.at[target->number] = true;
    return target;
}

static void expect_all(const validator *v, stil_types wanted, stil_types found, const char *what)
{
    if (wanted.count != found.count)
        refuse_input(v->r, "type mismatch: %s gives %zu values, where %zu are expected", what,
                     found.count, wanted.count);
    for (size_t i = 0; i < wanted.count && is_reading(v->r); i++)
        expect(v, wanted.items[i], found.items[i]);
}

static void check_clause(const validator *v, catch_clause clause)
{
    const frame *target = take_label(v, clause.label);
    stil_types wanted = target ? carried_by(target) : (stil_types){0};
    if ((clause.flags & CATCH_GIVES_EXCEPTION) && !wanted.count)
        refuse_input(v->r,
                     "type mismatch: this catch gives an exnref, and its label takes nothing");
    else if (clause.flags & CATCH_GIVES_EXCEPTION)
        expect(v, wanted.items[--wanted.count], exnref_type(v->r));
    expect_all(v, wanted, stil_type_params(tag_signature(clause.tag)), "the tag of a catch");
}

static void check_branch(validator *v, unsigned code)
{
    reader *r = v->r;
    stil_types carried = {0};
    if (code != CODE_BR)
        pop(v, STIL_I32);
    v->branches++;
    for (uint32_t i = 0; i < r->labels.count; i++) {
        frame *target = take_label(v, r->labels.at[i]);
        if (!target)
            return;
        stil_types types = carried_by(target);
        if (i > 0 && types.count != carried.count)
            refuse_input(r, "type mismatch: the labels take different numbers of values");
        for (size_t k = 0; target->last_branch != v->branches && k < types.count; k++)
            peek(v, k, types.items[types.count - 1 - k]);
        target->last_branch = v->branches;
        carried = types;
    }
    pop_all(v, carried);
    if (code == CODE_BR_IF)
        push_all(v, carried);
    else
        end_reachable_code(v);
}

static void check_select(validator *v, const stil_type *stated)
{
    pop(v, STIL_I32);
    const stil_type *second = pop(v, stated), *first = pop(v, stated ? stated : second);
    const stil_type *type = stated ? stated : first ? first : second;
    if (!stated && is_reference(type))
        refuse_input(v->r, "type mismatch: a select of references must state their type");
    push(v, type);
}

static void check_local(validator *v, const instruction *in)
{
    const stil_type *type = local_type(v->r, in->index);
    if (in->code != CODE_LOCAL_GET)
        pop(v, type);
    if (in->code != CODE_LOCAL_SET)
        push(v, type);
}

/* What a signature leaves open is the type of the table's elements. */
static const stil_type *field_type(const reader *r, const instruction *in, stil_field field)
{
    return field.kind == STIL_TYPE_BOOL      ? STIL_I32
           : field.kind == wasm_TYPE_funcref ? r->funcref
           : field.kind >= STIL_TYPE_I32 && field.kind <= STIL_TYPE_F64
               ? type_by_id(r->m, field.kind)
               : in->type;
}

static void check_operator(validator *v, const instruction *in)
{
    reader *r = v->r;
    const stil_op_desc *op = r->m->il->ops[operator_codes[in->code].op];
    if (in->code == CODE_REF_FUNC && !r->referable.at[in->index])
        refuse_input(r, "function %u is not declared by a segment, an export or a global",
                     in->index);
    for (unsigned i = op->num_operands; i-- > 0;) {
        const stil_type *found = pop(v, field_type(r, in, op->operands[i]));
        if (in->code == CODE_REF_IS_NULL && found && !is_reference(found))
            refuse_input(r, "type mismatch: expected a reference, found %s", found->name);
    }
    if (op->num_results)
        push(v, field_type(r, in, op->results[0]));
}

static void check_vector_instruction(validator *v, const instruction *in)
{
    const vector_code *code = &vector_codes[in->code - VECTOR_CODES];
    const vector_shape shape = (vector_shape)code->shape;
    if (shape == SHAPE_SHIFT || shape == SHAPE_SPLAT || shape == SHAPE_REPLACE)
        pop(v, shape == SHAPE_SHIFT ? STIL_I32 : scalar_for_lane(code->from));
    for (unsigned i = 0; i < num_vectors_taken(shape); i++)
        pop(v, in->type);
    if (shape >= SHAPE_LOAD)
        pop(v, STIL_I32);
    if (shape == SHAPE_EXTRACT || shape == SHAPE_EXTRACT_UNSIGNED)
        push(v, scalar_for_lane(code->from));
    else if (shape == SHAPE_SIGNS || shape == SHAPE_ANY_TRUE || shape == SHAPE_ALL_TRUE)
        push(v, STIL_I32);
    else if (shape < SHAPE_STORE_LANE)
        push(v, in->type);
}

static void check(validator *v, const instruction *in)
{
    if (in->code == CODE_IF || in->code == CODE_CALL_INDIRECT ||
        in->code == CODE_RETURN_CALL_INDIRECT)
        pop(v, STIL_I32);
    pop_all(v, in->params);
    switch (in->code) {
    case CODE_NOP:
        break;
    case CODE_UNREACHABLE:
    case CODE_THROW:
        end_reachable_code(v);
        break;
    case CODE_THROW_REF:
        pop(v, exnref_type(v->r));
        end_reachable_code(v);
        break;
    case CODE_RETURN_CALL:
    case CODE_RETURN_CALL_INDIRECT:
        expect_all(v, v->frames.at[0].results, in->results, "the callee of a tail call");
        end_reachable_code(v);
        break;
    case CODE_TRY_TABLE:
        for (uint32_t i = 0; i < v->r->clauses.count; i++)
            check_clause(v, v->r->clauses.at[i]);
        open_frame(v, in->code, in->params, in->results);
        break;
    case CODE_BLOCK:
    case CODE_LOOP:
    case CODE_IF:
        open_frame(v, in->code, in->params, in->results);
        break;
    case CODE_ELSE:
        begin_else(v);
        break;
    case CODE_END:
        if (vec_top(&v->frames).code == CODE_IF)
            begin_else(v);
        end_arm(v);
        push_all(v, vec_pop(&v->frames).results);
        break;
    case CODE_BR:
    case CODE_BR_IF:
    case CODE_BR_TABLE:
        check_branch(v, in->code);
        break;
    case CODE_RETURN:
        pop_all(v, v->frames.at[0].results);
        end_reachable_code(v);
        break;
    case CODE_CALL:
    case CODE_CALL_INDIRECT:
        push_all(v, in->results);
        break;
    case CODE_DROP:
        pop(v, NULL);
        break;
    case CODE_SELECT:
    case CODE_SELECT_TYPED:
        check_select(v, in->type);
        break;
    case CODE_LOCAL_GET:
    case CODE_LOCAL_SET:
    case CODE_LOCAL_TEE:
        check_local(v, in);
        break;
    case CODE_GLOBAL_SET:
        if (stil_annotation(in->attrs[0].symbol, "constant"))
            refuse_input(v->r, "global %u is immutable", in->index);
        pop(v, in->type);
        break;
    case CODE_GLOBAL_GET:
    case CODE_I32_CONST:
    case CODE_I64_CONST:
    case CODE_F32_CONST:
    case CODE_F64_CONST:
    case CODE_REF_NULL:
        push(v, in->type);
        break;
    case CODE_I32_EQZ:
    case CODE_I64_EQZ:
        pop(v, in->code == CODE_I32_EQZ ? STIL_I32 : STIL_I64);
        push(v, STIL_I32);
        break;
    default:
        (in->code < VECTOR_CODES ? check_operator : check_vector_instruction)(v, in);
    }
}

bool validate_body(reader *r, const stil_func *f)
{
    validator v = {.r = r};
    r->targeted.count = 0;
    open_frame(&v, CODE_BLOCK, (stil_types){0}, stil_type_results(f->symbol.type));
    for (instruction in = {0}; v.frames.count && decode(r, &in);)
        check(&v, &in);
    r->mark = r->at;
    if (r->at != r->end)
        refuse_input(r, "the body goes on after its last 'end'");
    vec_free(r->heap, &v.stack);
    vec_free(r->heap, &v.frames);
    return is_reading(r);
}
