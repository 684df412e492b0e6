/* assignments.c - reading operands, assignments and phis. */
#include "builders/readers/text/reader.h"
#include "il/checks.h"
#include "il/edit/assign.h"
#include "il/handle.h"
#include "il/notes.h"
#include "il/syntax/keywords.h"
#include "il/tree.h"

static node *look_up(reader *r, const map *names, span name, const char *trouble)
{
    node *found = find_name(r, names, name);
    for (const reader *outer = r->outer; !found && outer && names == &r->vars; outer = outer->outer)
        if ((found = find_name(outer, &outer->vars, name)))
            return check_var(r->f, (stil_var *)found, "a var");
    if (!found)
        fail_at(&r->in, name.at, "%.*s %s", SPAN_ARGS(name), trouble);
    return found;
}

/* The reader of the function that has the local.  If none has, that of the innermost. */
static reader *owner_of_local(reader *r, span name)
{
    for (reader *owner = r; owner; owner = owner->outer)
        if (find_name(owner, &owner->locals, name))
            return owner;
    return r;
}

static node *find_local(reader *r, span name)
{
    return look_up(r, &r->locals, name,
                   owner_of_local(r, name) == r
                       ? "is not declared by a 'local' before this"
                       : "is outside this body, which can use it only as an operand");
}

static node *read_local_name(reader *r)
{
    span name;
    return read_name(r, '$', &name) ? find_local(r, name) : NULL;
}

static node *append(reader *r, node *a)
{
    if (a) {
        append_child(r->f, &r->current->node, a);
        set_position(a, r->f->origin);
        r->fresh = false;
    }
    return a;
}

node *read_operand(reader *r, const stil_type *expected)
{
    span name;
    if (peek(r) == '%')
        return read_name(r, '%', &name)
                   ? look_up(r, &r->vars, name, "is not defined before this use")
                   : NULL;
    if (peek(r) != '$')
        return read_literal(r, expected);
    if (!read_name(r, '$', &name))
        return NULL;
    /* A body captures the value that an outer local has before the operation. */
    reader *owner = owner_of_local(r, name);
    const stil_rhs get = {STIL_RHS_GET_LOCAL, .target = find_local(owner, name)};
    node *value = get.target ? append(owner, make_assign(owner->f, &get, NULL, 0)) : NULL;
    return value && owner != r ? check_var(r->f, (stil_var *)value, "a var") : value;
}

bool read_local(reader *r)
{
    span name;
    const stil_type *type = read_name(r, '$', &name) && expect(r, ':') ? read_type(r) : NULL;
    node *local = type ? new_local(r->f, type) : NULL;
    if (local)
        set_position(local, r->f->origin);
    return local && define_name(r, &r->locals, name, local) && read_notes(r, local);
}

/* ---- Right-hand sides ---- */

/* The type that the only result is said to have, or NULL. */
static const stil_type *stated_type(const reader *r)
{
    return r->destinations.count == 1 ? r->destinations.at[0].type : NULL;
}

static bool add_operand(reader *r, stil_rhs *rhs)
{
    const node *last = rhs->num_operands ? (node *)vec_top(&r->operands) : NULL;
    node *var =
        read_operand(r, expected_operand(r->f, rhs, rhs->num_operands,
                                         last ? type_of(r->f, last) : NULL, stated_type(r)));
    if (!var || !vec_push(r->heap, &r->operands, (stil_var *)var))
        return false;
    rhs->operands = r->operands.at;
    rhs->num_operands++;
    return true;
}

static bool add_operands(reader *r, stil_rhs *rhs)
{
    if (at_end_of_operands(r) || peek(r) == ')')
        return true;
    do
        if (!add_operand(r, rhs))
            return false;
    while (accept_comma(r));
    return true;
}

static bool read_op(reader *r, stil_rhs *rhs, stil_attr *attrs, int opcode)
{
    *rhs = (stil_rhs){STIL_RHS_OP, opcode, .attrs = attrs};
    const stil_op_desc *op = r->in.module->il->ops[opcode];
    const attr_fields plain = plain_attr_fields(op);
    return read_attrs(r, plain, attrs) &&
           ((plain.count < op->num_attrs && span_is(peek_word(r), "do")) || add_operands(r, rhs));
}

static bool read_call(reader *r, stil_rhs *rhs)
{
    rhs->kind = peek(r) == '@' ? STIL_RHS_CALL : STIL_RHS_CALL_INDIRECT;
    if (rhs->kind == STIL_RHS_CALL ? !(rhs->target = read_symbol(r)) : !add_operand(r, rhs))
        return false;
    return expect(r, '(') && add_operands(r, rhs) && expect(r, ')');
}

static bool read_access(reader *r, stil_rhs *rhs, bool writes)
{
    bool local = peek(r) == '$';
    rhs->kind = local ? (writes ? STIL_RHS_SET_LOCAL : STIL_RHS_GET_LOCAL)
                      : (writes ? STIL_RHS_SET_GLOBAL : STIL_RHS_GET_GLOBAL);
    rhs->target = local ? (stil_node *)read_local_name(r) : read_symbol(r);
    return rhs->target && (!writes || (expect(r, ',') && add_operand(r, rhs)));
}

static bool read_element(reader *r, stil_rhs *rhs)
{
    int64_t index = 0;
    rhs->kind = STIL_RHS_ELEMENT;
    bool ok = add_operand(r, rhs) && expect(r, ',') && read_integer(r, &index);
    rhs->index = (size_t)index;
    return ok;
}

/* Reads an operator that `words` does not have: one after `op`, or one with a qualified name. */
static bool read_named_op(reader *r, stil_rhs *rhs, stil_attr *attrs)
{
    span name;
    if (!read_name(r, 0, &name))
        return false;
    int opcode = stil_find_op(r->in.module->il, meaning_of(r, name, false));
    if (opcode < 0)
        return fail_at(&r->in, name.at, "the IL %s has no operator '%.*s'", r->in.module->il->name,
                       SPAN_ARGS(name));
    return read_op(r, rhs, attrs, opcode);
}

static bool read_rhs(reader *r, stil_rhs *rhs, stil_attr *attrs)
{
    span word = peek_word(r);
    const map_entry *known = word.length ? map_find(&r->words, word) : NULL;
    if (!known || (known->number == WORD_FUNC && word.at[word.length] == '(')) {
        if (word.length && !is_digit(*word.at) && *word.at != '.' &&
            !may_begin_literal(r->in.module->il, word))
            return read_named_op(r, rhs, attrs);
        rhs->kind = STIL_RHS_VAR;
        return r->destinations.count ? add_operand(r, rhs) : fail_expecting(&r->in, "a statement");
    }
    r->in.scan.at += word.length;
    switch (known->number) {
    case WORD_OP:
        return read_named_op(r, rhs, attrs);
    case WORD_CONS:
        *rhs = (stil_rhs){STIL_RHS_CONS, .type = stated_type(r)};
        return add_operands(r, rhs);
    case WORD_ELEMENT:
        return read_element(r, rhs);
    case WORD_CALL:
        return read_call(r, rhs);
    case WORD_FUNC:
        rhs->kind = STIL_RHS_FUNC;
        return (rhs->target = read_symbol(r)) != NULL;
    case WORD_GET:
    case WORD_SET:
        return read_access(r, rhs, known->number == WORD_SET);
    default:
        if (known->number >= NUM_WORDS)
            return read_op(r, rhs, attrs, (int)(known->number - NUM_WORDS));
        return fail_at(&r->in, word.at, "'%.*s' cannot stand here", SPAN_ARGS(word));
    }
}

/* ---- Phis ---- */

static bool read_phi(reader *r, const char *start)
{
    stil_func *f = r->f;
    if (!stated_type(r) || r->destinations.at[0].local)
        return fail_at(&r->in, start, "a phi defines one var, and needs its type");
    if (r->current->node.first)
        return fail_at(&r->in, start, "a phi must stand at the start of its block");
    node *phi = new_var(f, NODE_PHI, stated_type(r));
    if (!phi || !define_var(r, r->destinations.at[0].name, phi))
        return false;
    list_append(f, &r->current->phis, ref_of(r->current), phi);
    set_position(phi, f->origin);
    r->fresh = false;
    do {
        phi_operand o = {.phi = phi};
        if (!read_name(r, '^', &o.label) ||
            (peek(r) == '%' ? !read_name(r, '%', &o.name)
                            : !(o.literal = read_literal(r, stated_type(r)))) ||
            !vec_push(r->heap, &r->phi_operands, o))
            return false;
    } while (accept_comma(r));
    return read_notes(r, assign_handle(phi));
}

/* The predecessor that a label stands for: its block, or an omitted arm that this enters. */
static const block *pred_meant(const stil_func *f, const block *named, ref join)
{
    if (named->jump == join)
        return named;
    const node *branch = falls_through(named) ? branch_of(f, named) : NULL;
    if (!branch)
        return NULL;
    const block *last = first_block(f, last_arm(f, branch));
    const block *omitted = last->node.is_omitted ? last : first_block(f, first_arm(f, branch));
    return omitted->node.is_omitted && omitted->jump == join ? omitted : NULL;
}

static bool complete_operand(reader *r, const phi_operand *o)
{
    stil_func *f = r->f;
    const block *named = (block *)look_up(r, &r->labels, o->label, "is not the label of any block");
    node *var = o->literal ? o->literal : look_up(r, &r->vars, o->name, "is not defined");
    if (!named || !var)
        return false;
    if (o->phi->erased || !named->node.reachable)
        return true;
    const block *pred = pred_meant(f, named, o->phi->parent);
    if (!pred)
        return fail_at(&r->in, o->label.at, "%.*s is not a predecessor of this block",
                       SPAN_ARGS(o->label));
    if (operands_of(o->phi)[pred->slot])
        return fail_at(&r->in, o->label.at, "the phi has two operands for %.*s",
                       SPAN_ARGS(o->label));
    set_operand(f, o->phi, pred->slot, var);
    return true;
}

bool complete_phis(reader *r)
{
    for (uint32_t i = 0; i < r->phi_operands.count; i++)
        if (!complete_operand(r, &r->phi_operands.at[i]))
            return false;
    return true;
}

/* ---- Assignments ---- */

static bool read_destinations(reader *r)
{
    r->destinations.count = 0;
    if (peek(r) != '%' && peek(r) != '$')
        return true;
    do {
        destination d = {0};
        if (peek(r) == '$') {
            if (!(d.local = read_local_name(r)))
                return false;
            d.type = type_of(r->f, d.local);
        } else if (!read_name(r, '%', &d.name) || (accept(r, ':') && !(d.type = read_type(r)))) {
            return false;
        }
        if (!vec_push(r->heap, &r->destinations, d))
            return false;
    } while (accept_comma(r));
    return expect(r, '=');
}

/* Where every type is stated, the results are made first, so that they can settle an open one. */
static node *make_stated(reader *r, const stil_rhs *rhs)
{
    r->results.count = 0;
    for (uint32_t i = 0; i < r->destinations.count; i++)
        if (!r->destinations.at[i].type)
            return make_assign(r->f, rhs, NULL, 0);
    for (uint32_t i = 0; i < r->destinations.count; i++) {
        node *var = new_var(r->f, NODE_UNDEFINED, r->destinations.at[i].type);
        if (!var || !vec_push(r->heap, &r->results, (stil_var *)var))
            return NULL;
    }
    return make_assign(r->f, rhs, r->results.count ? r->results.at : NULL, r->results.count);
}

static bool define_results(reader *r, const node *a, const char *start)
{
    uint32_t count = r->destinations.count;
    if (count && count != num_results(a))
        return fail_at(
            &r->in, start, "the right-hand side has %u result%s, and is assigned to %u var%s",
            num_results(a), num_results(a) == 1 ? "" : "s", count, count == 1 ? "" : "s");
    for (uint32_t i = 0; i < count; i++) {
        destination d = r->destinations.at[i];
        stil_var *var = (stil_var *)result(r->f, a, i);
        if (d.type && d.type != stil_type_of(var))
            return fail_at(&r->in, start,
                           "result %u has the type %s, and is assigned to a var of type %s", i + 1,
                           stil_type_of(var)->name, d.type->name);
        stil_rhs write = {STIL_RHS_SET_LOCAL, .operands = &var, .num_operands = 1,
                          .target = d.local};
        if (d.local ? !append(r, make_assign(r->f, &write, NULL, 0))
                    : !define_var(r, d.name, (node *)var))
            return false;
    }
    return true;
}

/* NOLINTBEGIN(misc-no-recursion): bodies nest at most MAX_BODY_DEPTH deep */

/* A function of the module, and in parentheses what its last parameters are to be. */
static stil_func *read_named_body(reader *r)
{
    const char *start = here(r);
    stil_func *body = (stil_func *)read_symbol(r);
    const uint32_t first = r->operands.count;
    if (!body || (accept(r, '(') &&
                  !(add_operands(r, &(stil_rhs){.kind = STIL_RHS_ELEMENT}) && expect(r, ')'))))
        return NULL;
    const uint32_t count = r->operands.count - first;
    map_entry *earlier = map_insert(r->heap, r->captures, span_of(body->symbol.notes.name));
    if (!earlier)
        return NULL;
    if (!has_tag(body, NODE_FUNC) || count > stil_num_params(body) ||
        (earlier->pointer && count != body->num_captures)) {
        fail_at(&r->in, start,
                "a body must be a function, with as many captured vars wherever it is named");
        return NULL;
    }
    earlier->pointer = body;
    body->num_captures = count;
    return body;
}

static stil_func *read_body_in_place(reader *r)
{
    const char *params = here(r);
    const stil_pos position = locate(&r->in, params);
    const stil_type *type = read_signature(r, STIL_TYPE_FUNC);
    const char *rest = r->in.scan.at;
    stil_func *body = type ? open_body(r->f, type) : NULL;
    if (!body)
        return NULL;
    body->symbol.position = position;
    reader inner = {r->in,    r->heap,     r->text,     r->bytes,  r->sources,
                    r->words, r->homonyms, r->captures, .f = body, .outer = r};
    inner.in.scan.at = params;
    bool ok = read_params(&inner, NULL);
    inner.in.scan.at = ok ? rest : inner.in.scan.at;
    ok = ok && read_notes(&inner, body) && read_body(&inner);
    r->in = inner.in;
    r->text = inner.text;
    r->bytes = inner.bytes;
    r->sources = inner.sources;
    free_names(&inner);
    return ok && close_body(body) && take_captures(r->f, body, &r->operands) ? body : NULL;
}

static bool read_op_bodies(reader *r, stil_rhs *rhs, stil_attr *attrs)
{
    const stil_op_desc *op = r->in.module->il->ops[rhs->opcode];
    for (size_t i = plain_attr_fields(op).count; i < op->num_attrs; i++)
        if (!expect_word(r, "do") ||
            !(attrs[i].symbol = peek(r) == '@' ? read_named_body(r) : read_body_in_place(r)))
            return false;
    rhs->operands = r->operands.at;
    rhs->num_operands = r->operands.count;
    return true;
}

/* Its notes come before its bodies, and are read again once there is an assignment to take them. */
static bool read_op_with_bodies(reader *r, stil_rhs *rhs, stil_attr *attrs, const char *start)
{
    const char *notes_start = here(r);
    if (!read_notes(r, NULL) || !read_op_bodies(r, rhs, attrs))
        return false;
    const char *end = r->in.scan.at;
    node *a = append(r, make_stated(r, rhs));
    r->in.scan.at = notes_start;
    if (!a || !read_notes(r, assign_handle(a)))
        return false;
    r->in.scan.at = end;
    return define_results(r, a, start);
}

bool read_assignment(reader *r)
{
    const char *start = here(r);
    if (!reopen_block(r) || !read_destinations(r))
        return false;
    int homonym = homonym_meant(r);
    if (homonym < 0 && accept_word(r, "phi"))
        return read_phi(r, start);
    stil_rhs rhs = {0};
    stil_attr attrs[STIL_FIELDS_MAX];
    r->operands.count = 0;
    if (homonym >= 0)
        r->in.scan.at += peek_word(r).length;
    if (!(homonym >= 0 ? read_op(r, &rhs, attrs, homonym) : read_rhs(r, &rhs, attrs)))
        return false;
    if (rhs.kind == STIL_RHS_OP && r->in.module->ops[rhs.opcode].num_bodies)
        return read_op_with_bodies(r, &rhs, attrs, start);
    if (!at_end_of_operands(r))
        return fail_expecting(&r->in, "',' or the end of the line");
    if (rhs.kind == STIL_RHS_VAR && r->destinations.count == 1 && r->destinations.at[0].local) {
        rhs.kind = STIL_RHS_SET_LOCAL;
        rhs.target = r->destinations.at[0].local;
        r->destinations.count = 0;
    }
    node *a = append(r, make_stated(r, &rhs));
    return a && read_notes(r, assign_handle(a)) && define_results(r, a, start);
}

/* NOLINTEND(misc-no-recursion) */
