/* expressions.c - values, assignments, and the copies that phis become. */
#include "il/literal.h"
#include "il/syntax/keywords.h"
#include "il/syntax/read_value.h"
#include "targets/c/writer.h"
#include "targets/common/c_text.h"
#include "targets/common/c_words.h"

/* How an operator is written.  Only a stock one stands in line, since another's C may need its
 * operands to be variables of just their types. */
typedef enum {
    STYLE_UNKNOWN,
    STYLE_HELPER,
    STYLE_LOOSE,  /* a + b */
    STYLE_PREFIX, /* -a */
    STYLE_CALL,   /* sqrt(a) */
    STYLE_SLOT,
    STYLE_ADDRESS,
    STYLE_CAST
} op_style;

static int operand_called(const stil_op_desc *op, span name)
{
    for (unsigned i = 0; i < op->num_operands; i++)
        if (span_is(name, op->operands[i].name))
            return (int)i;
    return -1;
}

static op_style find_style(const stil_op_desc *op)
{
    enum { LONGEST = 6 }; /* tokens */
    const stil_clause *meaning = stil_find_clause(op->clauses, STIL_CLAUSE_C);
    if (!is_stock_op(op) || stil_op_traits(op) & ~(stil_traits)(STIL_COMMUTATIVE | STIL_PINNED))
        return STYLE_HELPER;
    if (!meaning)
        return op->num_operands ? STYLE_CAST : op->num_attrs == 1 ? STYLE_ADDRESS : STYLE_SLOT;
    unsigned tokens = 0, operands = 0;
    const char *at = meaning->text;
    for (token t; (t = next_token(&at)).text.length; tokens++)
        operands += operand_called(op, t.text) >= 0;
    /* A comparison of pointers draws a warning where one is the address of an object. */
    if (tokens > LONGEST || operands != op->num_operands || op->num_results != 1 ||
        op->operands[0].kind == STIL_TYPE_PTR || strstr(meaning->text, "stil_"))
        return STYLE_HELPER;
    /* Where gcc 12 sees that x cannot be -0, it turns 0 - x into -x, which is wrong for 0.  It sees
     * that of a conversion and of fabs, but only within one expression. */
    bool gives_real = op->results[0].kind == STIL_TYPE_F32 || op->results[0].kind == STIL_TYPE_F64;
    if (gives_real && (*meaning->text == '(' || strstr(meaning->text, "fabs")))
        return STYLE_HELPER;
    if (!is_name_char(*meaning->text))
        return STYLE_PREFIX;
    return strchr(meaning->text, '(') ? STYLE_CALL : STYLE_LOOSE;
}

static op_style style_of(const writer *w, const node *a)
{
    if (works_on_vectors(w, a))
        return STYLE_HELPER;
    if (!w->op_styles[a->op])
        w->op_styles[a->op] = (uint8_t)find_style(op_of(w->f, a));
    return (op_style)w->op_styles[a->op];
}

const char *variable_name(writer *w, const node *var)
{
    variable *own = &w->vars.all.at[w->vars.of_var[ref_of(var)]];
    if (!own->name)
        own->name = named(&w->b, stil_fresh_name(w->namer, own->wish));
    return own->name;
}

static void say_global(writer *w, const symbol *s)
{
    bool is_plain =
        s->linkage == STIL_IMPORTED || is_spellable(s->type, ((const stil_global *)s)->initial);
    say(&w->code, is_plain ? "%s" : "%s.value", w->b.names[s->id]);
}

/* NOLINTBEGIN(misc-no-recursion): expressions are small */

/* ---- Right-hand sides ---- */

static void say_in_line(writer *w, const node *a, const stil_op_desc *op, op_style style)
{
    for (const char *at = stil_find_clause(op->clauses, STIL_CLAUSE_C)->text; *at;) {
        const char *gap = at;
        token t = next_token(&at);
        int index = operand_called(op, t.text);
        const node *var = index < 0 ? NULL : operand(w->f, a, (size_t)index);
        say_span(&w->code, gap, (size_t)((var ? t.text.at : at) - gap));
        /* Parentheses keep "- -x" from becoming "--x", and "!a == b" from drawing a warning. */
        bool is_strict =
            style == STYLE_PREFIX || (var && var->type == STIL_TYPE_BOOL && strpbrk(at, "=&|"));
        if (var)
            say_value(w, var,
                      style == STYLE_CALL ? BINDS_LOOSELY
                      : is_strict         ? BINDS_TIGHTLY
                                          : BINDS_AS_PREFIX);
    }
}

static bool say_attrs(writer *w, const node *a)
{
    bool any = false;
    for (unsigned i = 0; a->kind == NODE_OP && i < op_of(w->f, a)->num_attrs; i++) {
        stil_attr_kind kind = (stil_attr_kind)op_of(w->f, a)->attrs[i].kind;
        const stil_attr *attr = &attrs_of(a)[i];
        say_text(&w->code, any && kind <= STIL_ATTR_STRING ? ", " : "");
        if (kind == STIL_ATTR_STRING)
            say_string(&w->code, attr->string, strlen(attr->string));
        else if (kind < STIL_ATTR_STRING)
            say_literal(w, &w->code, scalar_attr_type(kind), attr, BINDS_LOOSELY);
        any |= kind <= STIL_ATTR_STRING;
    }
    return any;
}

/* How many results are given through pointers.  They are the first. */
static uint32_t num_pointed(const stil_func *f, const node *a)
{
    const stil_type *type = callee_type(f, a);
    return type                 ? (has_out_params(type) ? type->num_results : 0)
           : num_results(a) > 1 ? num_results(a)
                                : 0;
}

static void say_arguments(writer *w, const node *a)
{
    say_text(&w->code, "(");
    size_t fixed = a->kind == NODE_CALL ? num_fixed_params(a->spill->symbol) : 0;
    bool any = say_attrs(w, a);
    for (uint32_t i = a->kind == NODE_CALL_INDIRECT; i < num_operands(a); i++, any = true) {
        const node *var = operand(w->f, a, i);
        /* After the dots, nothing converts an expression that C takes for an int. */
        bool is_cast =
            fixed && i >= fixed && var->type == STIL_TYPE_I64 && !w->vars.of_var[ref_of(var)];
        say(&w->code, "%s%s", any ? ", " : "", is_cast ? "(int64_t)" : "");
        say_value(w, var, is_cast ? BINDS_AS_PREFIX : BINDS_LOOSELY);
    }
    for (uint32_t i = 0; i < num_pointed(w->f, a); i++, any = true)
        say(&w->code, "%s&%s", any ? ", " : "", variable_name(w, result(w->f, a, i)));
    if (takes_site(w, a))
        say_site(w, &w->code, a);
    say_text(&w->code, ")");
}

static void say_op(writer *w, const node *a)
{
    const stil_op_desc *op = op_of(w->f, a);
    op_style style = style_of(w, a);
    if (style == STYLE_HELPER) {
        const char *in_region = w->names_regions ? region_helper_for(w, a) : NULL;
        say_text(&w->code, in_region ? in_region : helper_for(w, a));
        say_arguments(w, a);
    } else if (style == STYLE_SLOT) {
        say_text(&w->code, w->slots.at[ref_of(a)]);
    } else if (style == STYLE_ADDRESS) {
        const symbol *s = attrs_of(a)[0].symbol;
        say(&w->code,
            s->kind != NODE_FUNC          ? "(void *)%s"
            : s->linkage == STIL_EXPORTED ? "(void *)(volatile uintptr_t[]){(uintptr_t)%s}[0]"
                                          : "(void *)(uintptr_t)%s",
            w->b.names[s->id]);
    } else if (style == STYLE_CAST) {
        say(&w->code, "(%s)(uintptr_t)", c_type(w, type_of(w->f, a)));
        say_value(w, operand(w->f, a, 0), BINDS_AS_PREFIX);
    } else {
        say_in_line(w, a, op, style);
    }
}

static void say_cons(writer *w, const node *a)
{
    const stil_type *type = type_of(w->f, a);
    bool is_array = type->element && type->num_elements;
    say(&w->code, "(%s){%s", c_type(w, type), is_array ? "{" : num_operands(a) ? "" : "0");
    for (uint32_t i = 0; i < num_operands(a); i++) {
        say_text(&w->code, i ? ", " : "");
        say_value(w, operand(w->f, a, i), BINDS_LOOSELY);
    }
    say_text(&w->code, is_array ? "}}" : "}");
}

static void say_func_value(writer *w, const symbol *s)
{
    const char *type = c_type(w, s->type), *name = w->b.names[s->id];
    /* A header may declare an import with a type of its own.  An export is hidden behind
     * `volatile`, as for address_of, so that a call of the value is no call of a built-in. */
    if (s->linkage == STIL_IMPORTED)
        say(&w->code, "(%s)(void (*)(void))%s", type, name);
    else if (s->linkage == STIL_EXPORTED)
        say(&w->code, "(volatile %s[]){%s}[0]", type, name);
    else
        say_text(&w->code, name);
}

static void say_rhs(writer *w, const node *a)
{
    switch (a->kind) {
    case NODE_OP:
        say_op(w, a);
        break;
    case NODE_CONS:
        say_cons(w, a);
        break;
    case NODE_ELEMENT:
        say_value(w, operand(w->f, a, 0), BINDS_TIGHTLY);
        say(&w->code, type_of(w->f, operand(w->f, a, 0))->element ? ".at[%u]" : ".e%u",
            a->operands[1]);
        break;
    case NODE_CALL:
        /* libc's own may be unsigned. */
        if (num_results(a) == 1 && a->type == STIL_TYPE_I64 && libc_prototype(a->spill->symbol))
            say_text(&w->code, "(int64_t)");
        say_text(&w->code, w->b.names[a->spill->symbol->id]);
        say_arguments(w, a);
        break;
    case NODE_CALL_INDIRECT:
        say_value(w, operand(w->f, a, 0), BINDS_TIGHTLY);
        say_arguments(w, a);
        break;
    case NODE_FUNC_VALUE:
        say_func_value(w, a->spill->symbol);
        break;
    case NODE_COPY:
        say_value(w, operand(w->f, a, 0), BINDS_AS_PREFIX);
        break;
    default:
        say_global(w, a->spill->symbol);
        if (a->kind == NODE_SET_GLOBAL) {
            say_text(&w->code, " = ");
            say_value(w, operand(w->f, a, 0), BINDS_LOOSELY);
        }
    }
}

static binding binding_of(const writer *w, const node *a)
{
    op_style style = a->kind == NODE_OP ? style_of(w, a) : STYLE_UNKNOWN;
    if (style == STYLE_LOOSE)
        return BINDS_LOOSELY;
    return style == STYLE_PREFIX || style >= STYLE_ADDRESS || a->kind == NODE_COPY ||
                   a->kind == NODE_FUNC_VALUE
               ? BINDS_AS_PREFIX
               : BINDS_TIGHTLY;
}

void say_value(writer *w, const node *var, binding least)
{
    const stil_type *type = type_of(w->f, var);
    if (var->kind == NODE_LITERAL) {
        say_literal(w, &w->code, type, literal_bytes(type, var), least);
    } else if (!w->vars.nesting[ref_of(var)].nests) {
        say_text(&w->code, variable_name(w, var));
    } else {
        bool wrapped = binding_of(w, var) < least;
        say_text(&w->code, wrapped ? "(" : "");
        say_rhs(w, var);
        say_text(&w->code, wrapped ? ")" : "");
    }
}

/* NOLINTEND(misc-no-recursion) */

void say_negation(writer *w, const node *cond)
{
    const stil_op_desc *op = cond->kind == NODE_OP && w->vars.nesting[ref_of(cond)].nests &&
                                     style_of(w, cond) != STYLE_HELPER
                                 ? op_of(w->f, cond)
                                 : NULL;
    const stil_clause *opposite = op ? stil_find_clause(op->clauses, STIL_CLAUSE_OPPOSITE) : NULL;
    if (opposite) {
        say_in_line(w, cond, il_of(w->f)->ops[opposite->number], STYLE_LOOSE);
    } else if (op && role_of(w->f, cond) == STIL_ROLE_NOT) {
        say_value(w, operand(w->f, cond, 0), BINDS_LOOSELY);
    } else {
        say_text(&w->code, "!");
        say_value(w, cond, BINDS_AS_PREFIX);
    }
}

/* ---- Statements ---- */

static variable *variable_of(const writer *w, const node *var)
{
    return &w->vars.all.at[w->vars.of_var[ref_of(var)]];
}

static bool is_declared_by(const variable *own, const node *n)
{
    return own->first == ref_of(n) && !own->is_param;
}

/* It starts as zero, so that no compiler need wonder whether it is written before it is read. */
static void declare(writer *w, variable *own)
{
    const stil_type *type = own->type;
    if (!own->name)
        own->name = named(&w->b, stil_fresh_name(w->namer, own->wish));
    begin_line(w, NULL);
    say_declarator(w, &w->code, type, own->name);
    end_line(w, is_boxed(type) ? " = {0};" : type == STIL_BOOL ? " = false;" : " = 0;");
}

void say_hoisted(writer *w, const node *stmt)
{
    for (uint32_t i = w->vars.hoisted[ref_of(stmt)]; i; i = w->vars.all.at[i].next)
        declare(w, &w->vars.all.at[i]);
}

static void say_target(writer *w, const node *var, const node *by)
{
    if (is_declared_by(variable_of(w, var), by))
        say_declarator(w, &w->code, type_of(w->f, var), variable_name(w, var));
    else
        say_text(&w->code, variable_name(w, var));
    say_text(&w->code, " = ");
}

void say_assignment(writer *w, const node *a)
{
    const stil_func *f = w->f;
    uint32_t pointed = num_pointed(f, a);
    for (uint32_t i = 0; i < pointed; i++)
        if (is_declared_by(variable_of(w, result(f, a, i)), a))
            declare(w, variable_of(w, result(f, a, i)));
    if (a->kind == NODE_CALL_INDIRECT) {
        begin_line(w, a);
        say_text(&w->code, "if (!");
        say_value(w, operand(f, a, 0), BINDS_AS_PREFIX);
        say_text(&w->code, ") ");
        say_stop(w, &w->code, STIL_TRAP_BAD_CALL, a);
        end_line(w, ";");
    }
    begin_line(w, a);
    if (pointed < num_results(a) && result(f, a, pointed)->uses)
        say_target(w, result(f, a, pointed), a);
    else if (pointed < num_results(a) && a->kind == NODE_CALL &&
             a->spill->symbol->linkage == STIL_IMPORTED)
        say_text(&w->code, "(void)");
    say_rhs(w, a);
    end_line(w, ";");
}

/* ---- Copies ---- */

/* Counts a value among the readers of each variable that it reads, but for the one it goes to. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void count_reads(writer *w, const node *var, const variable *except, int change,
                        index_vec *ready)
{
    bool nests = w->vars.nesting[ref_of(var)].nests;
    for (uint32_t i = 0; nests && i < num_operands(var); i++)
        count_reads(w, operand(w->f, var, i), except, change, ready);
    variable *own = variable_of(w, var);
    if (own != except && (own->readers += (uint32_t)change) == 0 && own->awaits)
        vec_push(w->b.heap, ready, own->awaits);
}

static void say_copy(writer *w, const block *b, const node *phi, index_vec *ready)
{
    const node *value = operand(w->f, phi, b->slot);
    variable *own = variable_of(w, phi);
    own->awaits = 0;
    begin_line(w, w->vars.nesting[ref_of(value)].nests ? value : NULL);
    say_target(w, phi, &b->node);
    if (own->saved) {
        say_text(&w->code, own->saved);
    } else {
        say_value(w, value, BINDS_LOOSELY);
        count_reads(w, value, own, -1, ready);
    }
    own->saved = NULL;
    end_line(w, ";");
}

/* Where the copies that are left all wait for each other, one's value is put aside. */
static void save_value(writer *w, const block *b, const node *phi, index_vec *ready)
{
    const node *value = operand(w->f, phi, b->slot);
    variable *own = variable_of(w, phi);
    say(&w->scratch, "next_%s", variable_name(w, phi));
    own->saved = named(&w->b, stil_fresh_name(w->namer, text_of(&w->scratch)));
    w->scratch.text.count = 0;
    begin_line(w, w->vars.nesting[ref_of(value)].nests ? value : NULL);
    say_declarator(w, &w->code, own->type, own->saved);
    say_text(&w->code, " = ");
    say_value(w, value, BINDS_LOOSELY);
    end_line(w, ";");
    count_reads(w, value, own, -1, ready);
}

/* The phis of an edge take their values at once, so a variable is written after its last reader. */
void say_copies(writer *w, const block *b)
{
    const stil_func *f = w->f;
    index_vec ready = {0};
    EACH_NODE (phi, f, phis_after(f, b)) {
        if (!is_in_place(f, &w->vars, phi, b)) {
            variable_of(w, phi)->awaits = ref_of(phi);
            count_reads(w, operand(f, phi, b->slot), variable_of(w, phi), 1, &ready);
        }
    }
    EACH_NODE (phi, f, phis_after(f, b))
        if (variable_of(w, phi)->awaits && !variable_of(w, phi)->readers)
            vec_push(w->b.heap, &ready, ref_of(phi));
    uint32_t done = 0;
    EACH_NODE (phi, f, phis_after(f, b)) {
        for (int saving = 1; saving >= 0; saving--) {
            while (done < ready.count)
                say_copy(w, b, node_at(f, ready.at[done++]), &ready);
            if (saving && variable_of(w, phi)->awaits)
                save_value(w, b, phi, &ready);
        }
    }
    vec_free(w->b.heap, &ready);
}
