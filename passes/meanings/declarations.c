/* declarations.c - types as C spells them, and the names that declarations bring into scope.
 *
 * A type that cannot be computed with is still read as far as its layout, and has a `flaw`.
 */
#include <limits.h>

#include "il/types/layout.h"
#include "passes/meanings/reader.h"

typedef struct {
    const c_type *type;
    bool is_typedef, is_static, is_extern, is_const;
    span name; /* once a declarator has been read */
} declared;

static const c_type *unknown_type(c_reader *r, const char *flaw)
{
    return ALLOT(r, c_type, C_UNKNOWN, 1, 1, 1, .is_opaque = true, .flaw = flaw);
}

static bool is_among(span word, const char *words)
{
    for (const char *at = words; word.length && (at = strchr(at, *word.at)); at++)
        if (at[-1] == ' ' && strncmp(at, word.at, word.length) == 0 && at[word.length] == ' ')
            return true;
    return false;
}

static const char ignored_words[] = " inline __inline __inline__ register auto restrict __restrict "
                                    "__restrict__ _Noreturn __extension__ ";
static const char basic_words[] =
    " void char short int long float double signed unsigned _Complex ";
static const char other_words[] = " const volatile typedef static extern struct union enum _Atomic "
                                  "_Alignas alignas __attribute__ _Static_assert static_assert ";

static const c_type *type_called(const c_reader *r, span word)
{
    const c_name *known = find_c_name(r, word, false);
    return known ? known->type : library_type(word);
}

bool begins_type(const c_reader *r, token t)
{
    return t.kind == TOKEN_WORD &&
           (type_called(r, t.text) || is_among(t.text, basic_words) ||
            is_among(t.text, other_words) || is_among(t.text, ignored_words));
}

/* Returns whether one of them may change a layout. */
static bool skip_attributes(c_reader *r)
{
    static const char *const harmless = " unused always_inline noinline const pure hot cold ";
    bool matters = false;
    while (passes(r, "__attribute__") || passes(r, "_Alignas") || passes(r, "alignas")) {
        const char *at = r->at.next.text.at;
        for (skip_brackets(r); at < r->at.next.text.at;) {
            const token t = next_token(&at);
            matters |= t.text.at < r->at.next.text.at && t.kind != TOKEN_MARK &&
                       !is_among(t.text, harmless);
        }
    }
    return matters;
}

/* NOLINTBEGIN(misc-no-recursion): go_deeper stops it */

static declared read_specifiers(c_reader *r);
static declared read_declarator(c_reader *r, declared d);

/* ---- Structs, unions and enums ---- */

/* A bit-field starts where the last member ended, unless it would then cross a unit of its type.
 * It is listed as the bytes that it touches. */
static c_member place_bits(c_reader *r, c_type *whole, const c_type *type, uint64_t *bits)
{
    const uint64_t width = read_whole_constant(r, C_SIZE), unit = 8 * (uint64_t)type->size;
    if (!width || width > unit)
        decline(r, "a bit-field has no width, or too much");
    if (*bits / unit != (*bits + width - 1) / unit)
        *bits = round_up(*bits, unit);
    const c_member member = {.type = array_of(r, c_integer(1, false), (*bits % 8 + width + 7) / 8),
                             .offset = (uint32_t)(*bits / 8)};
    *bits += width;
    whole->flaw = "a struct that has a bit-field";
    return member;
}

static c_member place_member(c_reader *r, c_type *whole, declared d, uint64_t *bits)
{
    if (!d.type->size || d.type->depth >= MAX_TYPE_DEPTH || *bits / 8 > MAX_VALUE_SIZE)
        decline(r, "a member has no size, or a struct is too large");
    c_member member = {d.name, d.type, (uint32_t)round_up((*bits + 7) / 8, d.type->alignment),
                       .first_scalar = whole->num_scalars};
    if (passes(r, ":"))
        member = place_bits(r, whole, d.type, bits);
    else
        *bits = 8 * ((uint64_t)member.offset + d.type->size);
    if (member.offset + member.type->size > whole->size)
        whole->size = member.offset + member.type->size;
    if (d.type->alignment > whole->alignment)
        whole->alignment = d.type->alignment;
    if (d.type->depth >= whole->depth)
        whole->depth = d.type->depth + 1;
    whole->num_scalars += d.type->num_scalars;
    whole->is_opaque |= d.type->is_opaque;
    whole->has_union |= d.type->has_union;
    whole->flaw = whole->flaw ? whole->flaw : d.type->flaw;
    return member;
}

static c_type read_members(c_reader *r, c_kind kind)
{
    c_type whole = {kind, .alignment = 1, .has_union = kind == C_UNION};
    c_member *last = NULL;
    for (uint64_t bits = 0; !passes(r, "}"); expect(r, ";")) {
        const declared common = read_specifiers(r);
        do {
            bits = kind == C_UNION ? 0 : bits;
            const c_member placed = place_member(r, &whole, read_declarator(r, common), &bits);
            c_member *member = memcpy(allot(r, sizeof placed), &placed, sizeof placed);
            if (last)
                last->next = member;
            else
                whole.members = member;
            last = member;
        } while (passes(r, ","));
    }
    whole.size = (uint32_t)round_up(whole.size, whole.alignment);
    if (is_made_of_words(&whole))
        whole.num_scalars = num_words(whole.size);
    return whole;
}

/* The constants are ints.  The type itself is unsigned unless one is negative, as gcc has it. */
static const c_type *read_enumerators(c_reader *r)
{
    bool has_negative = false;
    for (int64_t value = 0; !passes(r, "}"); value++) {
        const span name = advance(r).text;
        if (passes(r, "="))
            value = (int64_t)read_whole_constant(r, C_LONG);
        if (value < INT32_MIN || value > INT32_MAX)
            decline(r, "the constant of an enum does not fit an int");
        has_negative |= value < 0;
        declare_name(r, (c_name){name, .constant = whole_constant(r, C_INT, (uint64_t)value)});
        if (!sees(r, "}"))
            expect(r, ",");
    }
    return c_integer(4, has_negative);
}

static bool is_of_this_block(const c_reader *r, const c_name *name)
{
    for (const c_name *local = r->at.locals; local != r->at.outside; local = local->outer)
        if (local == name)
            return true;
    return !r->at.is_local;
}

/* The type is made when its tag is first met, so that pointers to it see it completed. */
static const c_type *read_tagged(c_reader *r, span keyword)
{
    const bool is_enum = span_is(keyword, "enum");
    const c_kind kind = span_is(keyword, "union") ? C_UNION : C_STRUCT;
    bool has_attributes = skip_attributes(r);
    const span tag = r->at.next.kind == TOKEN_WORD ? advance(r).text : (span){0};
    c_name *known = tag.length ? find_c_name(r, tag, true) : NULL;
    if (!known || (sees(r, "{") && (known->type->size || !is_of_this_block(r, known)))) {
        const c_type *fresh = ALLOT(r, c_type, kind, .is_opaque = true,
                                    .flaw = "a type whose members no prelude gives in plain words");
        known = tag.length ? declare_name(r, (c_name){tag, true, .type = fresh})
                           : ALLOT(r, c_name, .type = fresh);
    }
    if (!passes(r, "{"))
        return known->type;
    go_deeper(r);
    c_type *type = (c_type *)known->type;
    if (is_enum)
        known->type = read_enumerators(r);
    else
        *type = read_members(r, kind);
    come_back(r);
    has_attributes |= skip_attributes(r);
    if (has_attributes) {
        *type = *unknown_type(r, "a type that has attributes");
        known->type = type;
    }
    return known->type;
}

/* ---- Specifiers ---- */

/* The words of an arithmetic type, which may come in any order. */
typedef struct {
    unsigned count, longs, size;
    const c_type *other; /* void, float or double */
    bool is_signed, is_unsigned, is_complex;
} basic_type;

static void add_basic_word(basic_type *basic, span word)
{
    basic->count++;
    basic->longs += span_is(word, "long");
    basic->size = span_is(word, "char") ? 1 : span_is(word, "short") ? 2 : basic->size;
    basic->is_signed |= span_is(word, "signed");
    basic->is_unsigned |= span_is(word, "unsigned");
    basic->is_complex |= span_is(word, "_Complex");
    basic->other = span_is(word, "void")     ? &c_void
                   : span_is(word, "float")  ? &c_float
                   : span_is(word, "double") ? &c_double
                                             : basic->other;
}

static const c_type *with_flaw(c_reader *r, const c_type *type, const char *flaw)
{
    c_type *copy = memcpy(allot(r, sizeof *type), type, sizeof *type);
    copy->flaw = flaw;
    if (is_made_of_words(copy))
        copy->num_scalars = num_words(copy->size);
    return copy;
}

static const c_type *type_of_words(c_reader *r, basic_type basic)
{
    if (basic.other && basic.longs)
        return unknown_type(r, "a long double");
    const bool is_signed = basic.size == 1 && !basic.is_signed ? CHAR_MIN < 0 : true;
    const c_type *type =
        basic.other ? basic.other
                    : c_integer(basic.longs ? 8 : basic.size, is_signed && !basic.is_unsigned);
    return basic.is_complex ? with_flaw(r, array_of(r, type, 2), "a _Complex number") : type;
}

static declared read_specifiers(c_reader *r)
{
    declared d = {0};
    basic_type basic = {.size = 4};
    bool is_volatile = false, has_attributes = false;
    while (has_attributes |= skip_attributes(r), r->at.next.kind == TOKEN_WORD) {
        const span word = r->at.next.text;
        const bool is_keyword = is_among(word, basic_words) || is_among(word, other_words) ||
                                is_among(word, ignored_words);
        if (!is_keyword && (d.type || basic.count))
            break;
        advance(r);
        d.is_typedef |= span_is(word, "typedef");
        d.is_static |= span_is(word, "static");
        d.is_extern |= span_is(word, "extern");
        d.is_const |= span_is(word, "const");
        is_volatile |= span_is(word, "volatile") || span_is(word, "_Atomic");
        if (is_among(word, basic_words))
            add_basic_word(&basic, word);
        else if (is_among(word, " struct union enum "))
            d.type = read_tagged(r, word);
        else if (!is_keyword && !(d.type = type_called(r, word)))
            d.type = unknown_type(r, "a type that no prelude defines");
    }
    if (!d.type && !basic.count)
        expect(r, "int");
    if (basic.count)
        d.type =
            d.type ? unknown_type(r, "a type that no prelude defines") : type_of_words(r, basic);
    if (has_attributes)
        d.type = unknown_type(r, "a type that has attributes");
    else if (is_volatile)
        d.type = with_flaw(r, d.type, "a volatile value");
    return d;
}

/* ---- Declarators ---- */

static const c_type *read_parameters(c_reader *r, const c_type *result)
{
    c_type *type = ALLOT(r, c_type, C_FUNCTION, .inner = result);
    c_member *last = NULL;
    if (sees(r, "void") && is_mark(peek_past_next(r), ")"))
        advance(r);
    for (; !passes(r, ")"); type->count++) {
        if (last)
            expect(r, ",");
        if (sees(r, ".")) {
            type->flaw = "a variadic function";
            while (passes(r, "."))
                continue;
            continue;
        }
        declared d = read_declarator(r, read_specifiers(r));
        if (d.type->kind == C_ARRAY || d.type->kind == C_FUNCTION)
            d.type = pointer_to(r, d.type->kind == C_ARRAY ? d.type->inner : d.type);
        c_member *param = ALLOT(r, c_member, d.name, .type = d.type);
        if (last)
            last->next = param;
        else
            type->members = param;
        last = param;
    }
    return type;
}

static const c_type *read_suffixes(c_reader *r, const c_type *type)
{
    go_deeper(r);
    if (passes(r, "(")) {
        type = read_parameters(r, type);
    } else if (passes(r, "[")) {
        while (passes(r, "static") || passes(r, "const") || passes(r, "restrict"))
            continue;
        const uint64_t count = sees(r, "]") ? 0 : read_whole_constant(r, C_SIZE);
        expect(r, "]");
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a failure jumps out */
        if (!(type = read_suffixes(r, type))->size)
            decline(r, "the elements of an array have no size");
        type = array_of(r, type, count);
    }
    come_back(r);
    return type;
}

/* Such as "x", "*p", "rows[3][4]" or "(*f)(int)".  It may have no name. */
static declared read_declarator(c_reader *r, declared d)
{
    while (passes(r, "*")) {
        d.type = pointer_to(r, d.type);
        for (d.is_const = false; sees(r, "const") || is_among(r->at.next.text, ignored_words);)
            d.is_const |= span_is(advance(r).text, "const");
    }
    if (sees(r, "(") && is_mark(peek_past_next(r), "*")) {
        /* What follows the parentheses applies first. */
        c_cursor inside = r->at;
        skip_brackets(r);
        d.type = read_suffixes(r, d.type);
        EXCHANGE(c_cursor, inside, r->at);
        advance(r);
        go_deeper(r);
        d = read_declarator(r, d);
        r->at = inside;
        return d;
    }
    if (r->at.next.kind == TOKEN_WORD && !sees(r, "__attribute__"))
        d.name = advance(r).text;
    d.type = read_suffixes(r, d.type);
    if (skip_attributes(r))
        d.type = unknown_type(r, "a type that has attributes");
    return d;
}

const c_type *read_type_name(c_reader *r)
{
    return read_declarator(r, read_specifiers(r)).type;
}

/* NOLINTEND(misc-no-recursion) */

/* ---- Declarations ---- */

/* Its body is read only once something calls it. */
static void declare_function(c_reader *r, declared d)
{
    const c_name *known = find_c_name(r, d.name, false);
    c_function *f = known ? known->function : NULL;
    if (!f) {
        f = ALLOT(r, c_function, d.name, d.type, .why_not = "no prelude has its body");
        declare_name(r, (c_name){d.name, .function = f});
    }
    if (sees(r, "{") && !r->at.is_local && !f->params) {
        f->type = d.type;
        f->why_not = NULL;
        f->text = r->at.next.text.at;
        f->params = allot(r, d.type->count * sizeof(c_variable *));
    }
}

static c_expr *declare_variable(c_reader *r, declared d)
{
    const bool is_static = d.is_static || d.is_extern || !r->at.is_local;
    if (is_static && (!d.is_const || !sees(r, "=")))
        decline(r, "`%.*s` is a static variable, and no constant", SPAN_ARGS(d.name));
    c_variable *variable = ALLOT(r, c_variable, d.name, d.type, .is_written = true);
    if (!is_static)
        declare_name(r, (c_name){d.name, .variable = variable});
    if (!passes(r, "=")) {
        if (!d.type->size)
            decline(r, "a variable has a type whose size is not known");
        variable->is_exposed = d.type->num_scalars > MOST_SCALARS;
        return new_expr(r, (c_expr){EXPR_DEFINE, d.type, .variable = variable});
    }
    c_expr *definition = read_initializer(r, variable);
    if (!is_static)
        return definition;
    make_constant(r, definition);
    declare_name(r, (c_name){d.name, .variable = variable});
    return NULL;
}

c_expr *read_declaration(c_reader *r)
{
    c_expr *all = NULL;
    if (passes(r, "_Static_assert") || passes(r, "static_assert")) {
        skip_brackets(r);
        return NULL;
    }
    const declared common = read_specifiers(r);
    do {
        const declared d = read_declarator(r, common);
        c_expr *definition = NULL;
        if (!d.name.length)
            break;
        r->declaring = d.name;
        if (d.is_typedef)
            declare_name(r, (c_name){d.name, .type = d.type});
        else if (d.type->kind == C_FUNCTION)
            declare_function(r, d);
        else
            definition = declare_variable(r, d);
        if (definition) {
            definition = new_expr(r, (c_expr){EXPR_CONVERT, &c_void, .a = definition});
            all = all ? new_expr(r, (c_expr){EXPR_COMMA, &c_void, .a = all, .b = definition})
                      : definition;
        }
    } while (passes(r, ","));
    return all;
}
