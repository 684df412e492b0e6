/* functor/macros.h - the preprocessor machinery behind functor.h.  Nothing here is for users.
 *
 * functor.h reads an IL's tables several times.  For each reading, a *stage* header says what an
 * entry turns into.  Two ideas keep the stages short:
 *
 *  - A list such as IN((f64, a), (f64, b)) becomes a parenthesised list by pasting a prefix on its
 *    keyword, and STIL_PP_EACH applies a macro to each item.
 *  - A clause such as C(a + b) is a macro, while a table is read, that expands to a comma and a
 *    tagged tuple.  It stringifies its argument before that is expanded, and clauses that stand
 *    side by side make a list.  A stage handles a clause by pasting its own prefix on the tag.
 *
 * The headers that only define macros call themselves system headers.  gcc then reports an error in
 * an entry at that entry, and not through each macro on the way.  No table is read from one, since
 * it would lose its warnings.
 */
#ifndef STIL_FUNCTOR_MACROS_H
#define STIL_FUNCTOR_MACROS_H

#include <assert.h>

#pragma GCC system_header

#define STIL_PP_CAT(a, b) STIL_PP_CAT_(a, b)
#define STIL_PP_CAT_(a, b) a##b
#define STIL_PP_STRING(a) STIL_PP_STRING_(a)
#define STIL_PP_STRING_(a) #a
#define STIL_PP_OPEN(...) __VA_ARGS__
#define STIL_PP_DROP(...)
#define STIL_PP_FIRST(...) STIL_PP_FIRST_(__VA_ARGS__, ~)
#define STIL_PP_FIRST_(a, ...) a
#define STIL_PP_SECOND(...) STIL_PP_SECOND_(__VA_ARGS__, ~)
#define STIL_PP_SECOND_(a, b, ...) b

/* A name of the IL being made: STIL_PP_NAME(_var) is shade_var.  It pastes with macros of its
 * own, because it is used in what STIL_PP_CAT makes, where that one no longer expands. */
#define STIL_PP_NAME(suffix) STIL_PP_NAME_(STIL_IL, suffix)
#define STIL_PP_NAME_(il, suffix) STIL_PP_NAME_PASTE(il, suffix)
#define STIL_PP_NAME_PASTE(il, suffix) il##suffix

/* ---- Stock entries, whose names a user's table may have too ---- */

/* `yes` if the mark is a macro that yields a comma, and `no` if it is not defined. */
#define STIL_PP_IF(mark, yes, no) STIL_PP_IF_(mark, yes, no, ~)
#define STIL_PP_IF_(a, b, chosen, ...) chosen

/* A stock table defines the mark STIL_PP_STOCK as this, for as long as it is being read. */
#define STIL_PP_STOCK_IL(name) ~, name

/* A name that users do not see.  In a stock table it begins with IL_stock, so it meets no other. */
#define STIL_PP_INNER(suffix) \
    STIL_PP_IF(STIL_PP_STOCK, STIL_PP_NAME(_stock##suffix), STIL_PP_NAME(suffix))

/* A name that users do see, of the operator or type that `key` stands for, such as _OP_add_i32.  It
 * begins with IL_stock only if shadow.h has found that a user's table has taken the plain one. */
#define STIL_PP_OWN(key, suffix) \
    STIL_PP_IF(STIL_PP_SHADOWED##key, STIL_PP_INNER, STIL_PP_NAME)(suffix)
#define STIL_PP_CONSTANT(key) STIL_PP_OWN(key, key)

#define STIL_PP_PRAGMA(...) _Pragma(#__VA_ARGS__)
#define STIL_PP_SAVE(mark) STIL_PP_PRAGMA(push_macro(#mark))
#define STIL_PP_RESTORE(mark) STIL_PP_PRAGMA(pop_macro(#mark))

/* ---- Differences between compilers ---- */

#define STIL_PP_INLINE __attribute__((unused)) static inline

#ifdef __cplusplus
#define STIL_PP_EXTERN extern "C"
#define STIL_PP_SAME_TYPE(a, b) __is_same(a, b)
#define STIL_PP_IS_POINTER(value) (sizeof(stil_pp_one_byte_for_pointer(value)) == 1)
extern "C++" char stil_pp_one_byte_for_pointer(const void *);
extern "C++" long stil_pp_one_byte_for_pointer(...);
#else
#define STIL_PP_EXTERN extern
#define STIL_PP_SAME_TYPE(a, b) __builtin_types_compatible_p(a, b)
#define STIL_PP_IS_POINTER(value) \
    (__builtin_classify_type(value) == __builtin_classify_type((void *)0))
#endif

/* How a message about an entry begins. */
#define STIL_PP_WHO(kind, name) "the " #kind " " name ": "

/* ---- Lists ---- */

#define STIL_PP_OUT_OUT(...) (__VA_ARGS__)
#define STIL_PP_IN_IN(...) (__VA_ARGS__)
#define STIL_PP_ATTRS_ATTRS(...) (__VA_ARGS__)

/* 1 if the argument is nothing at all.  A probe followed by parentheses yields an extra comma; it
 * does so with the argument between only if that is empty or itself in parentheses. */
#define STIL_PP_PROBE(...) ~, 1,
#define STIL_PP_IS_EMPTY(a)                                                     \
    STIL_PP_CAT(STIL_PP_EMPTY_, STIL_PP_CAT(STIL_PP_SECOND(STIL_PP_PROBE a, 0), \
                                            STIL_PP_SECOND(STIL_PP_PROBE a(), 0)))
#define STIL_PP_EMPTY_00 0
#define STIL_PP_EMPTY_01 1
#define STIL_PP_EMPTY_11 0

#define STIL_PP_COUNT(...) \
    STIL_PP_CAT(STIL_PP_COUNT_, STIL_PP_IS_EMPTY(STIL_PP_FIRST(__VA_ARGS__)))(__VA_ARGS__)
#define STIL_PP_COUNT_1(...) 0
#define STIL_PP_COUNT_0(...) \
    STIL_PP_PICK(__VA_ARGS__, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, ~)
#define STIL_PP_PICK(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, count, ...) count

/* Applies m(context, n, item) to each item of a parenthesised list.  n counts down to 1, so the
 * item's index is the length less n. */
#define STIL_PP_EACH(m, x, list) STIL_PP_EACH_(m, x, STIL_PP_OPEN list)
#define STIL_PP_EACH_(m, x, ...) \
    STIL_PP_CAT(STIL_PP_E, STIL_PP_COUNT(__VA_ARGS__))(m, x, __VA_ARGS__, ~)
#define STIL_PP_E0(m, x, ...)
#define STIL_PP_E1(m, x, a, ...) m(x, 1, a)
#define STIL_PP_E2(m, x, a, ...) m(x, 2, a) STIL_PP_E1(m, x, __VA_ARGS__)
#define STIL_PP_E3(m, x, a, ...) m(x, 3, a) STIL_PP_E2(m, x, __VA_ARGS__)
#define STIL_PP_E4(m, x, a, ...) m(x, 4, a) STIL_PP_E3(m, x, __VA_ARGS__)
#define STIL_PP_E5(m, x, a, ...) m(x, 5, a) STIL_PP_E4(m, x, __VA_ARGS__)
#define STIL_PP_E6(m, x, a, ...) m(x, 6, a) STIL_PP_E5(m, x, __VA_ARGS__)
#define STIL_PP_E7(m, x, a, ...) m(x, 7, a) STIL_PP_E6(m, x, __VA_ARGS__)
#define STIL_PP_E8(m, x, a, ...) m(x, 8, a) STIL_PP_E7(m, x, __VA_ARGS__)
#define STIL_PP_E9(m, x, a, ...) m(x, 9, a) STIL_PP_E8(m, x, __VA_ARGS__)
#define STIL_PP_E10(m, x, a, ...) m(x, 10, a) STIL_PP_E9(m, x, __VA_ARGS__)
#define STIL_PP_E11(m, x, a, ...) m(x, 11, a) STIL_PP_E10(m, x, __VA_ARGS__)
#define STIL_PP_E12(m, x, a, ...) m(x, 12, a) STIL_PP_E11(m, x, __VA_ARGS__)
#define STIL_PP_E13(m, x, a, ...) m(x, 13, a) STIL_PP_E12(m, x, __VA_ARGS__)
#define STIL_PP_E14(m, x, a, ...) m(x, 14, a) STIL_PP_E13(m, x, __VA_ARGS__)
#define STIL_PP_E15(m, x, a, ...) m(x, 15, a) STIL_PP_E14(m, x, __VA_ARGS__)
#define STIL_PP_E16(m, x, a, ...) m(x, 16, a) STIL_PP_E15(m, x, __VA_ARGS__)

/* Applies m(context, n, type, name) to each (type, name) of a list. */
#define STIL_PP_FIELDS(m, x, list) STIL_PP_EACH(STIL_PP_FIELD, (m, x), list)
#define STIL_PP_FIELD(mx, n, field) STIL_PP_FIELD_(STIL_PP_OPEN mx, n, STIL_PP_OPEN field)
#define STIL_PP_FIELD_(...) STIL_PP_FIELD_APPLY(__VA_ARGS__)
#define STIL_PP_FIELD_APPLY(m, x, n, type, name) m(x, n, type, name)

/* Applies PREFIX##TAG(context, text, ...) to each clause.  The list starts with a dummy. */
#define STIL_PP_CLAUSES(prefix, x, list) STIL_PP_EACH(STIL_PP_CLAUSE, (prefix, x), list)
#define STIL_PP_CLAUSE(px, n, clause) STIL_PP_CLAUSE_(STIL_PP_OPEN px, STIL_PP_OPEN clause)
#define STIL_PP_CLAUSE_(...) STIL_PP_CLAUSE_APPLY(__VA_ARGS__)
#define STIL_PP_CLAUSE_APPLY(prefix, x, tag, ...) prefix##tag(x, __VA_ARGS__)
#define STIL_PP_NO_CLAUSE (_SKIP, ~)

/* The two forms of LOADS and STORES. */
#define STIL_PP_ACCESS_AT_0(writing, pointer, size) \
    , (_ACCESS, writing, #pointer, "0", #size, pointer, 0, size)
#define STIL_PP_ACCESS_AT(writing, pointer, offset, size) \
    , (_ACCESS, writing, #pointer, #offset, #size, pointer, offset, size)

/* NONE, ONE or MANY, for a parenthesised list. */
#define STIL_PP_AMOUNT(list) STIL_PP_SECOND(STIL_PP_CAT(STIL_PP_AMOUNT_, STIL_PP_COUNT list), _MANY)
#define STIL_PP_AMOUNT_0 ~, _NONE
#define STIL_PP_AMOUNT_1 ~, _ONE

/* Chooses PREFIX_REST for the operand type `many`, and PREFIX_FIXED for any other. */
#define STIL_PP_BY_OPERAND(prefix, type) \
    STIL_PP_CAT(prefix, STIL_PP_SECOND(STIL_PP_IS_##type, _FIXED))
#define STIL_PP_IS_many ~, _REST

/* Likewise PREFIX_GIVEN for the result type `given`, and PREFIX_KNOWN for any other. */
#define STIL_PP_BY_RESULT(prefix, type) \
    STIL_PP_CAT(prefix, STIL_PP_SECOND(STIL_PP_RESULT_IS_##type, _KNOWN))
#define STIL_PP_RESULT_IS_given ~, _GIVEN

/* ---- Attributes: the C type, the member of stil_attr, and the kind ---- */

#define STIL_PP_ATTR_int int64_t, integer, STIL_ATTR_INT
#define STIL_PP_ATTR_double double, real, STIL_ATTR_DOUBLE
#define STIL_PP_ATTR_bool bool, boolean, STIL_ATTR_BOOL
#define STIL_PP_ATTR__Bool STIL_PP_ATTR_bool
#define STIL_PP_ATTR_string const char *, string, STIL_ATTR_STRING
#define STIL_PP_ATTR_type const stil_type *, type, STIL_ATTR_TYPE
#define STIL_PP_ATTR_symbol stil_node *, symbol, STIL_ATTR_SYMBOL
#define STIL_PP_ATTR_body stil_node *, symbol, STIL_ATTR_BODY
#define STIL_PP_ATTR_ints stil_ints, ints, STIL_ATTR_INTS
#define STIL_PP_ATTR_types stil_types, types, STIL_ATTR_TYPES
#define STIL_PP_ATTR_symbols stil_symbols, symbols, STIL_ATTR_SYMBOLS

#define STIL_PP_ATTR_TYPE(kind) STIL_PP_FIRST(STIL_PP_ATTR_##kind)
#define STIL_PP_ATTR_MEMBER(kind) STIL_PP_SECOND(STIL_PP_ATTR_##kind)
#define STIL_PP_ATTR_KIND(kind) STIL_PP_THIRD(STIL_PP_ATTR_##kind, ~)
#define STIL_PP_THIRD(...) STIL_PP_THIRD_(__VA_ARGS__)
#define STIL_PP_THIRD_(a, b, c, ...) c

#endif
