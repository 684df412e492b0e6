/* quick.c - a short cut for the two kinds of line that most of a large file is made of.
 *
 *     %x: i64 = add_i64 %a, 1
 *     %y: i64 = phi ^then %x, ^entry 0
 *
 * It takes them only if they are spaced as the printer spaces them, and have nothing wrong.  At any
 * other line it stops, having changed nothing, and the rest of the reader goes on.
 */
#include <string.h>

#include "builders/text/reader.h"

/* The text ends in a NUL, which stops each of these. */
static ALWAYS_INLINE bool take(const char **at, const char *mark)
{
    size_t length = strlen(mark);
    for (size_t i = 0; i < length; i++)
        if ((*at)[i] != mark[i])
            return false;
    *at += length;
    return true;
}

/* From `*at`, over a sigil if there is one, to the first character that is not ASCII of a name. */
static ALWAYS_INLINE bool take_name(const char **at, char sigil, span *name)
{
    const char *start = *at, *first = start + (sigil != 0), *end = first;
    if (sigil && *start != sigil)
        return false;
    while (is_ascii_name_char(*end))
        end++;
    *name = (span){start, (size_t)(end - start)};
    *at = end;
    return end > first;
}

static ALWAYS_INLINE stil_type_kind take_type(const char **at)
{
    return take(at, ": i64 = ")    ? STIL_TYPE_I64
           : take(at, ": i32 = ")  ? STIL_TYPE_I32
           : take(at, ": bool = ") ? STIL_TYPE_BOOL
           : take(at, ": f64 = ")  ? STIL_TYPE_F64
           : take(at, ": f32 = ")  ? STIL_TYPE_F32
           : take(at, ": ptr = ")  ? STIL_TYPE_PTR
                                   : STIL_TYPE_ANY;
}

/* One of at most nine digits, which fits either type. */
static node *take_integer(const reader *r, const char **at, stil_type_kind type)
{
    bool is_negative = **at == '-';
    const char *first = *at + is_negative, *end = first;
    int64_t value = 0;
    for (; is_digit(*end) && end - first < 9; end++)
        value = value * 10 + (*end - '0');
    if (end == first || (*end != ',' && *end != '\n') ||
        (type != STIL_TYPE_I32 && type != STIL_TYPE_I64))
        return NULL;
    *at = end;
    value = is_negative ? -value : value;
    return small_literal(r->f, type, type == STIL_TYPE_I32 ? (uint32_t)value : (uint64_t)value);
}

static ALWAYS_INLINE node *take_operand(const reader *r, const char **at, stil_type_kind type)
{
    span name;
    if (**at != '%')
        return take_integer(r, at, type);
    node *var = take_name(at, '%', &name) ? find_var(r, name) : NULL;
    return var && var->type == type ? var : NULL;
}

static node *take_op(reader *r, const char **at, stil_type_kind type)
{
    span word;
    const map_entry *known = take_name(at, 0, &word) ? map_find(&r->words, word) : NULL;
    if (!known || known->number < NUM_WORDS)
        return NULL;
    const int opcode = (int)(known->number - NUM_WORDS);
    const op_facts op = r->in.module->ops[opcode];
    node *x = op.arity && !op.num_attrs && op.result == type && take(at, " ")
                  ? take_operand(r, at, op.first)
                  : NULL;
    node *y = !x || op.arity == 1 ? x : take(at, ", ") ? take_operand(r, at, op.last) : NULL;
    node *a = y && **at == '\n' ? make_plain_op(r->f, opcode, NULL, x, y) : NULL;
    if (a)
        append_child(r->f, &r->current->node, a);
    return a;
}

static node *take_phi(reader *r, const char **at, stil_type_kind type)
{
    const uint32_t first = r->phi_operands.count;
    bool ok = !r->current->node.first;
    for (bool more = ok; more; more = ok && take(at, ", ")) {
        phi_operand o = {0};
        ok = take_name(at, '^', &o.label) && take(at, " ") &&
             (**at == '%' ? take_name(at, '%', &o.name)
                          : (o.literal = take_integer(r, at, type)) != NULL) &&
             vec_push(r->heap, &r->phi_operands, o);
    }
    node *phi = ok && **at == '\n' ? new_node(r->f, NODE_PHI) : NULL;
    if (!phi) {
        r->phi_operands.count = first;
        return NULL;
    }
    phi->type = type;
    list_append(r->f, &r->current->phis, ref_of(r->current), phi);
    for (uint32_t i = first; i < r->phi_operands.count; i++)
        r->phi_operands.at[i].phi = phi;
    return phi;
}

bool read_quick_lines(reader *r)
{
    const char *start = r->in.scan.at;
    if (*start != '%' || !falls_through(r->current))
        return false;
    stil_pos position = locate(&r->in, start);
    const uint32_t first_line = position.line;
    for (const char *at = start;;) {
        span name;
        stil_type_kind type = take_name(&at, '%', &name) ? take_type(&at) : STIL_TYPE_ANY;
        node *a = !type || find_var(r, name) ? NULL
                  : take(&at, "phi ")        ? take_phi(r, &at, type)
                                             : take_op(r, &at, type);
        if (!a)
            return position.line != first_line;
        define_var(r, name, a);
        set_position(a, position);
        r->fresh = false;

        const char *line = ++at;
        while (*at == ' ')
            at++;
        position.line++;
        position.column = (uint32_t)(at - line) + 1;
        r->in.known = (bookmark){at, line, position.line};
        r->in.scan.at = at;
    }
}
