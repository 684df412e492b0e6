/* quick.c - a short cut for parameters, and for the two kinds of line that most of a large file is
 * made of.
 *
 *     %x: i64 = add_i64 %a, 1
 *     %y: i64 = phi ^then %x, ^entry 0
 *
 * It takes them only if they are spaced as the printer spaces them, and have nothing wrong.  At any
 * other line it stops, having changed nothing, and the rest of the reader goes on.
 */
#include <string.h>

#include "builders/readers/text/reader.h"
#include "il/edit/assign.h"
#include "il/literal.h"
#include "il/notes.h"
#include "il/syntax/keywords.h"
#include "il/tree.h"

/* The text ends in NULs, which stop each of these, and let them read a word or two at once. */
static ALWAYS_INLINE bool take(const char **at, const char *mark)
{
    if (memcmp(*at, mark, strlen(mark)) != 0)
        return false;
    *at += strlen(mark);
    return true;
}

/* Takes up to seven digits, with no branch on how many there are, and returns their count. */
static ALWAYS_INLINE unsigned take_digits(const char **at, uint32_t *number)
{
    uint64_t word;
    memcpy(&word, *at, sizeof word);
    word ^= 0x3030303030303030;
    const uint64_t others = (word | (word + 0x7676767676767676)) & 0x8080808080808080;
    const unsigned count = (unsigned)__builtin_ctzll(others | UINT64_C(1) << 63) / 8;
    word = word << (56 - count * 8) << 8;
    word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
    word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
    *number = (uint32_t)(word * 10000 + (word >> 32));
    *at += count;
    return count;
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

/* A var as it stands in the text. */
typedef struct {
    span name;
    node *var;   /* if it is defined */
    ref *number; /* its place in `numbered`, if that is known */
} mention;

/* Most names are numbers, which take one look. */
static ALWAYS_INLINE bool take_var(const reader *r, const char **at, mention *m)
{
    const char *start = *at, *end = start + 1;
    uint32_t number;
    if (*start != '%')
        return false;
    if (take_digits(&end, &number) && start[1] != '0' && !is_ascii_name_char(*end) &&
        number < r->numbered.count) {
        ref *place = &r->numbered.at[number];
        *m = (mention){{start, (size_t)(end - start)}, node_or_null(r->f, *place), place};
        *at = end;
        return true;
    }
    *m = (mention){0};
    if (!take_name(at, '%', &m->name))
        return false;
    m->var = find_var(r, m->name);
    return true;
}

static ALWAYS_INLINE void define_new(reader *r, const mention *m, node *var)
{
    if (m->number)
        *m->number = ref_of(var);
    else
        define_var(r, m->name, var);
}

static ALWAYS_INLINE stil_type_kind take_type(const char **at)
{
    return take(at, ": i64")    ? STIL_TYPE_I64
           : take(at, ": i32")  ? STIL_TYPE_I32
           : take(at, ": bool") ? STIL_TYPE_BOOL
           : take(at, ": f64")  ? STIL_TYPE_F64
           : take(at, ": f32")  ? STIL_TYPE_F32
           : take(at, ": ptr")  ? STIL_TYPE_PTR
                                : STIL_TYPE_ANY;
}

/* One of at most seven digits, which fits either type. */
static node *take_integer(const reader *r, const char **at, stil_type_kind type)
{
    bool is_negative = **at == '-';
    const char *first = *at + is_negative, *end = first;
    uint32_t magnitude;
    take_digits(&end, &magnitude);
    if (end == first || (*end != ',' && *end != '\n') ||
        (type != STIL_TYPE_I32 && type != STIL_TYPE_I64))
        return NULL;
    *at = end;
    const int64_t value = is_negative ? -(int64_t)magnitude : magnitude;
    return small_literal(r->f, type, type == STIL_TYPE_I32 ? (uint32_t)value : (uint64_t)value);
}

static ALWAYS_INLINE node *take_operand(const reader *r, const char **at, stil_type_kind type)
{
    mention m;
    if (**at != '%')
        return take_integer(r, at, type);
    return take_var(r, at, &m) && m.var && m.var->type == type ? m.var : NULL;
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

/* The phis of a block mostly list the same labels, so `model` may have this one. */
static ALWAYS_INLINE bool take_label(const reader *r, const char **at, const phi_operand *model,
                                     phi_operand *o)
{
    const size_t length = model ? model->label.length : 0;
    const bool repeats = model && (size_t)(r->in.scan.end - *at) > length && (*at)[length] == ' ' &&
                         same_bytes(*at, model->label.at, length);
    o->same_label = repeats ? o->same_label : 0;
    if (!repeats)
        return take_name(at, '^', &o->label);
    o->label = (span){*at, length};
    *at += length;
    return true;
}

/* `width` is the number of operands of the phi on the line before, or 0; it is left as this one's.
 */
static node *take_phi(reader *r, const char **at, stil_type_kind type, uint32_t *width)
{
    const uint32_t first = r->phi_operands.count;
    bool ok = !r->current->node.first;
    for (bool more = ok; more; more = ok && take(at, ", ")) {
        const uint32_t count = r->phi_operands.count;
        const phi_operand *model =
            count - first < *width ? &r->phi_operands.at[count - *width] : NULL;
        phi_operand o = {.same_label = *width};
        mention m = {0};
        ok = take_label(r, at, model, &o) && take(at, " ") &&
             (**at == '%' ? take_var(r, at, &m) : (m.var = take_integer(r, at, type)) != NULL);
        o.name = m.name;
        o.var = m.var;
        ok = ok && vec_push(r->heap, &r->phi_operands, o);
    }
    *width = r->phi_operands.count - first;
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
    uint32_t width = 0;
    for (const char *at = start;;) {
        mention m;
        stil_type_kind type = take_var(r, &at, &m) ? take_type(&at) : STIL_TYPE_ANY;
        node *a = !type || m.var || !take(&at, " = ") ? NULL
                  : take(&at, "phi ")                 ? take_phi(r, &at, type, &width)
                                                      : take_op(r, &at, type);
        if (!a)
            return position.line != first_line;
        define_new(r, &m, a);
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

size_t read_quick_params(reader *r, type_vec *types)
{
    const char *at = r->in.scan.at;
    for (size_t count = 0;; count++) {
        mention m;
        stil_type_kind type = take_var(r, &at, &m) ? take_type(&at) : STIL_TYPE_ANY;
        if (!type || m.var || !take(&at, ", ") || *at != '%' ||
            (types && !vec_push(r->heap, types, stil_scalar_type(type))))
            return count;
        if (!types)
            define_new(r, &m, param_at(r->f, count));
        r->in.scan.at = at;
    }
}
