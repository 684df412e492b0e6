/* functor/mistakes.h - finding what is wrong with an entry, and saying so in one error.
 *
 * The preprocessor checks the form of an entry, field by field, up to the first that is wrong.
 * Only the compiler knows which types are declared, so it checks their names.  `who` is the words
 * that name the entry.  A message is words too, so no parameter has the name of one of them.
 */
#ifndef STIL_FUNCTOR_MISTAKES_H
#define STIL_FUNCTOR_MISTAKES_H

#include <stil/functor/macros.h>

#pragma GCC system_header

/* ---- Tools ---- */

/* Reports the words as they stand, and defines the macro that check.h has pushed. */
#define STIL_PP_MISTAKE(...) \
    STIL_PP_PRAGMA(GCC error #__VA_ARGS__) _Pragma("pop_macro(\"STIL_PP_TABLES_ARE_WRONG\")")

/* The name of one of two macros, which then takes the arguments that follow. */
#define STIL_PP_CHOOSE(truth, yes, no) STIL_PP_CAT(STIL_PP_CHOOSE_, truth)(yes, no)
#define STIL_PP_CHOOSE_1(yes, no) yes
#define STIL_PP_CHOOSE_0(yes, no) no
#define STIL_PP_UNLESS(truth) STIL_PP_CHOOSE(truth, STIL_PP_DROP, STIL_PP_MISTAKE)
#define STIL_PP_ONLY_IF(truth, check) STIL_PP_CHOOSE(truth, check, STIL_PP_DROP)
#define STIL_PP_NOT(truth) STIL_PP_CHOOSE(truth, 0, 1)
#define STIL_PP_AND(a, b) STIL_PP_CHOOSE(a, b, 0)
#define STIL_PP_NO(...) 0

/* Whether the two words, pasted, are a macro that is defined as `~, 1`. */
#define STIL_PP_IS(prefix, word) STIL_PP_SECOND(STIL_PP_CAT(prefix, word), 0)

/* Whether the argument is a list in parentheses, with nothing after it. */
#define STIL_PP_IS_LIST(a) \
    STIL_PP_AND(STIL_PP_SECOND(STIL_PP_PROBE a, 0), STIL_PP_IS_EMPTY(STIL_PP_DROP a))

/* These take the items of a list, and look for nothing where it should have ended. */
#define STIL_PP_IS_SHORT(...) \
    STIL_PP_IS_EMPTY(STIL_PP_PICK(__VA_ARGS__, , , , , , , , , , , , , , , , , ))
#define STIL_PP_IS_PAIR(...) STIL_PP_IS_PAIR_(__VA_ARGS__, , , )
#define STIL_PP_IS_PAIR_(a, b, c, ...) \
    STIL_PP_AND(STIL_PP_NOT(STIL_PP_IS_EMPTY(b)), STIL_PP_IS_EMPTY(c))
#define STIL_PP_IS_ONE(...) STIL_PP_IS_EMPTY(STIL_PP_SECOND(__VA_ARGS__, ))
#define STIL_PP_IS_FILLED(...)               \
    STIL_PP_AND(STIL_PP_IS_ONE(__VA_ARGS__), \
                STIL_PP_NOT(STIL_PP_IS_EMPTY(STIL_PP_FIRST(__VA_ARGS__))))
#define STIL_PP_IS_BLANK(...) \
    STIL_PP_AND(STIL_PP_IS_ONE(__VA_ARGS__), STIL_PP_IS_EMPTY(STIL_PP_FIRST(__VA_ARGS__)))

/* ---- OUT, IN and ATTRS ---- */

/* Meanwhile each is a macro that yields a tag and its items, as a clause does.  `field` is a field
 * in parentheses, so a good one is (, (tag, items)). */
#define STIL_PP_HOLDS(tag, field)                                          \
    STIL_PP_CHOOSE(STIL_PP_HOLDS_A_TAG field, STIL_PP_HAS_TAG, STIL_PP_NO) \
    (tag, STIL_PP_SECOND field)
#define STIL_PP_HOLDS_A_TAG(...)                                          \
    STIL_PP_AND(STIL_PP_IS_PAIR(__VA_ARGS__),                             \
                STIL_PP_AND(STIL_PP_IS_EMPTY(STIL_PP_FIRST(__VA_ARGS__)), \
                            STIL_PP_IS_LIST(STIL_PP_SECOND(__VA_ARGS__, ~))))
#define STIL_PP_HAS_TAG(tag, tuple) STIL_PP_IS(STIL_PP_TAG##tag, STIL_PP_FIRST tuple)
#define STIL_PP_TAG_OUT_OUT ~, 1
#define STIL_PP_TAG_IN_IN ~, 1
#define STIL_PP_TAG_ATTRS_ATTRS ~, 1
#define STIL_PP_ITEMS(field) STIL_PP_ITEMS_(STIL_PP_SECOND field)
#define STIL_PP_ITEMS_(tuple) STIL_PP_SECOND tuple

/* clang-format off */

#define STIL_PP_CHECK_LIST(who, check, items) \
    STIL_PP_UNLESS(STIL_PP_IS_SHORT items)(who: a list has at most 16 entries) \
    STIL_PP_ONLY_IF(STIL_PP_IS_SHORT items, STIL_PP_EACH)(check, who, items)

#define STIL_PP_IS_BARE(item) STIL_PP_NOT(STIL_PP_SECOND(STIL_PP_PROBE item, 0))
#define STIL_PP_CHECK_RESULT(who, n, item) \
    STIL_PP_UNLESS(STIL_PP_IS_BARE(item))( \
        who: a result is a type alone, as in OUT(f64), and not item) \
    STIL_PP_ONLY_IF(STIL_PP_IS_BARE(item), STIL_PP_CHECK_WORD)(who, item)

#define STIL_PP_IS_FIELD(item) \
    STIL_PP_CHOOSE(STIL_PP_IS_LIST(item), STIL_PP_IS_FIELD_, STIL_PP_NO)(item)
#define STIL_PP_IS_FIELD_(item) STIL_PP_IS_PAIR item
#define STIL_PP_CHECK_OPERAND(who, n, item) \
    STIL_PP_UNLESS(STIL_PP_IS_FIELD(item))( \
        who: an operand is a type and a name, as in IN((f64, x)), and not item) \
    STIL_PP_ONLY_IF(STIL_PP_IS_FIELD(item), STIL_PP_CHECK_WORD)(who, STIL_PP_FIRST item)

/* The compiler can be asked only about a type of one word.  These begin C types of several. */
#define STIL_PP_CHECK_WORD(who, word) \
    STIL_PP_UNLESS(STIL_PP_IS_ONE(STIL_PP_CAT(STIL_PP_AFTER_, word)))( \
        who: word is a C type, where one such as i64, f64 or ptr should be)
#define STIL_PP_AFTER_void ~,
#define STIL_PP_AFTER_const ~,
#define STIL_PP_AFTER_struct ~,
#define STIL_PP_AFTER_unsigned ~,
#define STIL_PP_AFTER_char ~,
#define STIL_PP_AFTER_int ~,
#define STIL_PP_AFTER_long ~,
#define STIL_PP_AFTER_float ~,
#define STIL_PP_AFTER_double ~,

#define STIL_PP_CHECK_ATTR(who, n, item) \
    STIL_PP_UNLESS(STIL_PP_IS_FIELD(item))( \
        who: an attribute is a kind and a name, as in ATTRS((int, k)), and not item) \
    STIL_PP_ONLY_IF(STIL_PP_IS_FIELD(item), STIL_PP_CHECK_KIND)(who, STIL_PP_FIRST item)
#define STIL_PP_CHECK_KIND(who, word) \
    STIL_PP_UNLESS(STIL_PP_NOT(STIL_PP_IS_ONE(STIL_PP_CAT(STIL_PP_ATTR_, word))))( \
        who: word is no kind of attribute; \
        those are int, double, bool, string, type, symbol, ints, types, symbols and body)

/* ---- Clauses.  Whatever is not one stands after the tuple of the clause before it. ---- */

#define STIL_PP_CHECK_CLAUSES(who, takes, row) \
    STIL_PP_UNLESS(STIL_PP_IS_SHORT row)(who: an entry has at most 15 clauses) \
    STIL_PP_ONLY_IF(STIL_PP_IS_SHORT row, STIL_PP_EACH)(STIL_PP_CHECK_CLAUSE, (who, takes), row)
#define STIL_PP_CHECK_CLAUSE(x, n, item) \
    STIL_PP_CHECK_CLAUSE_(STIL_PP_FIRST x, STIL_PP_SECOND x, STIL_PP_TAG_OF(item), STIL_PP_DROP item)
#define STIL_PP_TAG_OF(item) STIL_PP_FIRST(STIL_PP_SPLIT_TAG item)
#define STIL_PP_SPLIT_TAG(tag, ...) tag,
#define STIL_PP_CHECK_CLAUSE_(who, takes, tag, rest) \
    STIL_PP_UNLESS(STIL_PP_IS_EMPTY(rest))( \
        who: expected NONE or clauses such as C(...), and found rest) \
    STIL_PP_UNLESS(STIL_PP_NOT(STIL_PP_IS(STIL_PP_IS, tag)))( \
        who: LOADS and STORES take the name of a ptr operand, perhaps an offset in bytes, \
        and a size) \
    STIL_PP_UNLESS(STIL_PP_IS(takes, tag))( \
        who: one of its clauses belongs to another kind of entry)
#define STIL_PP_IS_BAD_ACCESS ~, 1

/* Chooses the form of LOADS or STORES.  Its pointer cannot be a cast. */
#define STIL_PP_ACCESS(...) \
    STIL_PP_CHOOSE(STIL_PP_IS_CAST(STIL_PP_FIRST(__VA_ARGS__)), STIL_PP_BAD_ACCESS, \
                   STIL_PP_ACCESS_(__VA_ARGS__, STIL_PP_BAD_ACCESS, STIL_PP_BAD_ACCESS, \
                                   STIL_PP_ACCESS_AT, STIL_PP_ACCESS_AT_0, STIL_PP_BAD_ACCESS, ~))
#define STIL_PP_ACCESS_(a, b, c, d, e, form, ...) form
#define STIL_PP_IS_CAST(a) STIL_PP_CHOOSE(STIL_PP_IS_BARE(a), 0, STIL_PP_NOT(STIL_PP_IS_LIST(a)))
#define STIL_PP_BAD_ACCESS(...) , (_BAD_ACCESS, ~)

#define STIL_PP_OP_TAKES_SKIP ~, 1
#define STIL_PP_OP_TAKES_VALUE ~, 1
#define STIL_PP_OP_TAKES_GUARD ~, 1
#define STIL_PP_OP_TAKES_ACCESS ~, 1
#define STIL_PP_OP_TAKES_BAD_ACCESS ~, 1
#define STIL_PP_OP_TAKES_CALL ~, 1
#define STIL_PP_OP_TAKES_HOOK ~, 1
#define STIL_PP_OP_TAKES_NAMED ~, 1
#define STIL_PP_OP_TAKES_NUMBER ~, 1
#define STIL_PP_OP_TAKES_WORD ~, 1
#define STIL_PP_TYPE_TAKES_SKIP ~, 1
#define STIL_PP_TYPE_TAKES_DEFAULT ~, 1
#define STIL_PP_TYPE_TAKES_HOOK ~, 1
#define STIL_PP_TYPE_TAKES_NAMED ~, 1
#define STIL_PP_TYPE_TAKES_NUMBER ~, 1
#define STIL_PP_RULE_TAKES_SKIP ~, 1
#define STIL_PP_RULE_TAKES_GIVEN ~, 1
#define STIL_PP_RULE_TAKES_LET ~, 1
#define STIL_PP_RULE_TAKES_WHEN ~, 1
#define STIL_PP_RULE_TAKES_MARK ~, 1

/* With several results, C(...) has an expression for each.  With fewer, commas are C's own. */
#define STIL_PP_CHECK_VALUES(x, n, item) \
    STIL_PP_ONLY_IF(STIL_PP_IS(STIL_PP_IS_C, STIL_PP_TAG_OF(item)), STIL_PP_COUNT_VALUES)( \
        STIL_PP_FIRST x, STIL_PP_SECOND x, STIL_PP_FIRST(STIL_PP_SPLIT_COUNT item))
#define STIL_PP_IS_C_VALUE ~, 1
#define STIL_PP_SPLIT_COUNT(tag, ...) STIL_PP_COUNT_0(__VA_ARGS__),
#define STIL_PP_COUNT_VALUES(who, count, with_text) \
    STIL_PP_UNLESS(STIL_PP_IS(STIL_PP_CAT(STIL_PP_VALUES_, count), with_text))( \
        who: C(...) needs one expression for each result, and serves up to four)
#define STIL_PP_VALUES_23 ~, 1
#define STIL_PP_VALUES_34 ~, 1
#define STIL_PP_VALUES_45 ~, 1

/* ---- Entries ---- */

/* The ## hands the fields on unexpanded, and empty ones follow for those that are missing. */
#define STIL_PP_FORM_OP(name, ...) \
    STIL_PP_CHECK_OP(the operator #name, ##__VA_ARGS__, , , , , , , , )
#define STIL_PP_FORM_TYPE(name, ...) STIL_PP_CHECK_TYPE(the type #name, ##__VA_ARGS__, , , , , )
#define STIL_PP_FORM_ITEM(name, ...) STIL_PP_CHECK_ITEM(the item #name, ##__VA_ARGS__, , , , )
#define STIL_PP_FORM_REWRITE(name, ...) \
    STIL_PP_CHECK_REWRITE(the rule #name, ##__VA_ARGS__, STIL_PP_END_MARK, , , , )

#define STIL_PP_CHECK_OP(who, outs, ins, attrs, flags, row, text, more, ...) \
    STIL_PP_CHECK_OUT(who, (outs), (ins), (attrs), (flags), (STIL_PP_NO_CLAUSE row), (text), (more))
#define STIL_PP_CHECK_OUT(who, outs, ...) \
    STIL_PP_UNLESS(STIL_PP_HOLDS(_OUT, outs))(who: expected OUT(...) and a comma after its name) \
    STIL_PP_ONLY_IF(STIL_PP_HOLDS(_OUT, outs), STIL_PP_CHECK_IN)( \
        who, STIL_PP_ITEMS(outs), __VA_ARGS__)
#define STIL_PP_CHECK_IN(who, outs, ins, ...) \
    STIL_PP_CHECK_LIST(who, STIL_PP_CHECK_RESULT, outs) \
    STIL_PP_UNLESS(STIL_PP_HOLDS(_IN, ins))( \
        who: expected IN(...) and a comma after OUT(...); with no operands, write IN()) \
    STIL_PP_ONLY_IF(STIL_PP_HOLDS(_IN, ins), STIL_PP_CHECK_ATTRS)( \
        who, outs, STIL_PP_ITEMS(ins), __VA_ARGS__)
#define STIL_PP_CHECK_ATTRS(who, outs, ins, attrs, ...) \
    STIL_PP_CHECK_LIST(who, STIL_PP_CHECK_OPERAND, ins) \
    STIL_PP_UNLESS(STIL_PP_HOLDS(_ATTRS, attrs))( \
        who: expected ATTRS(...) and a comma after IN(...); with no attributes, write ATTRS()) \
    STIL_PP_ONLY_IF(STIL_PP_HOLDS(_ATTRS, attrs), STIL_PP_CHECK_TRAITS)( \
        who, outs, STIL_PP_ITEMS(attrs), __VA_ARGS__)
#define STIL_PP_CHECK_TRAITS(who, outs, attrs, flags, ...) \
    STIL_PP_CHECK_LIST(who, STIL_PP_CHECK_ATTR, attrs) \
    STIL_PP_UNLESS(STIL_PP_IS_FILLED flags)( \
        who: expected traits such as PURE or READS, and a comma, after ATTRS(...)) \
    STIL_PP_ONLY_IF(STIL_PP_IS_FILLED flags, STIL_PP_CHECK_MEANING)(who, outs, __VA_ARGS__)
#define STIL_PP_CHECK_MEANING(who, outs, row, text, more) \
    STIL_PP_CHECK_TAIL(who, STIL_PP_OP_TAKES, row, text, more) \
    STIL_PP_ONLY_IF(STIL_PP_AND(STIL_PP_AND(STIL_PP_IS_SHORT outs, STIL_PP_IS_SHORT row), \
                                STIL_PP_NOT(STIL_PP_IS_ONE outs)), STIL_PP_EACH)( \
        STIL_PP_CHECK_VALUES, (who, STIL_PP_COUNT outs), row)

#define STIL_PP_CHECK_TAIL(who, takes, row, text, more) \
    STIL_PP_UNLESS(STIL_PP_IS_FILLED text)( \
        who: expected NONE or clauses with no commas between them, and then a doc string) \
    STIL_PP_ONLY_IF(STIL_PP_IS_FILLED text, STIL_PP_CHECK_CLAUSES)(who, takes, row) \
    STIL_PP_ONLY_IF(STIL_PP_IS_FILLED text, STIL_PP_CHECK_END)(who, more)
#define STIL_PP_CHECK_END(who, more) \
    STIL_PP_UNLESS(STIL_PP_IS_BLANK more)(who: it has too many fields; the doc string is the last)

#define STIL_PP_CHECK_TYPE(who, c_type, row, text, more, ...) \
    STIL_PP_UNLESS(STIL_PP_IS_FILLED(c_type))(who: expected a C type after its name) \
    STIL_PP_ONLY_IF(STIL_PP_IS_FILLED(c_type), STIL_PP_CHECK_TAIL)( \
        who, STIL_PP_TYPE_TAKES, (STIL_PP_NO_CLAUSE row), (text), (more))

#define STIL_PP_CHECK_ITEM(who, attrs, text, more, ...) \
    STIL_PP_UNLESS(STIL_PP_HOLDS(_ATTRS, (attrs)))( \
        who: expected ATTRS(...) and a comma after its name) \
    STIL_PP_ONLY_IF(STIL_PP_HOLDS(_ATTRS, (attrs)), STIL_PP_CHECK_ITEM_)( \
        who, STIL_PP_ITEMS((attrs)), (text), (more))
#define STIL_PP_CHECK_ITEM_(who, attrs, text, more) \
    STIL_PP_CHECK_LIST(who, STIL_PP_CHECK_ATTR, attrs) \
    STIL_PP_UNLESS(STIL_PP_IS_FILLED text)(who: expected a doc string after ATTRS(...)) \
    STIL_PP_CHECK_END(who, more)

/* A rule's last field may be empty, so a mark follows it. */
#define STIL_PP_CHECK_REWRITE(who, left, right, row, mark, ...) \
    STIL_PP_UNLESS(STIL_PP_HOLDS(_END, (mark)))( \
        who: expected a pattern, a replacement, and NONE or clauses with no commas between them) \
    STIL_PP_ONLY_IF(STIL_PP_HOLDS(_END, (mark)), STIL_PP_CHECK_CLAUSES)( \
        who, STIL_PP_RULE_TAKES, (STIL_PP_NO_CLAUSE row))
#define STIL_PP_END_MARK , (_END, ~)
#define STIL_PP_TAG_END_END ~, 1

/* clang-format on */

/* ---- What the compiler checks.  Here `who` is a string. ---- */

/* `int(word)` declares a parameter of that name, unless the word is the name of a type. */
#define STIL_PP_IS_TYPEDEF(word) !STIL_PP_SAME_TYPE(void(int(word)), void(int))

/* A static_assert.  clang would go on to a page for each echo, so check.h has it stop at this
 * warning. */
#ifdef __clang__
#define STIL_PP_INSIST(truth, message) \
    STIL_PP_INSIST_(STIL_PP_CAT(stil_pp_insist, __COUNTER__), truth, message)
#define STIL_PP_INSIST_(name, truth, message)                                  \
    int name(void) __attribute__((diagnose_if(!(truth), message, "warning"))); \
    static_assert(sizeof(name()) == sizeof(int) && (truth), message)
#else
#define STIL_PP_INSIST(truth, message) static_assert(truth, message)
#endif

#define STIL_PP_KNOW_RESULT(who, n, type)                          \
    STIL_PP_INSIST(                                                \
        STIL_PP_IS_TYPEDEF(STIL_PP_NAME(_KNOWS_##type)), who #type \
        " is no type; expected bool, i32, i64, f32, f64, ptr or one that STIL_TYPE declares");
#define STIL_PP_KNOW_OPERAND(who, n, type, name) STIL_PP_KNOW_RESULT(who, n, type)
#define STIL_PP_KNOW_SKIP(...)
#define STIL_PP_KNOW_WHEN(...)
#define STIL_PP_KNOW_MARK(...)
#define STIL_PP_KNOW_GIVEN(who, text, type, ...) STIL_PP_KNOW_RESULT(who, ~, type)
#define STIL_PP_KNOW_LET(who, text, type, ...) STIL_PP_KNOW_RESULT(who, ~, type)

#define STIL_PP_EXPECT_DOC(who, doc) \
    STIL_PP_INSIST(STIL_PP_IS_POINTER(doc), who "its last field must be a doc string");

#define STIL_PP_KNOW_TYPE(name, c_type, clauses, doc) \
    typedef int STIL_PP_NAME(_KNOWS_##name);          \
    STIL_PP_EXPECT_DOC(STIL_PP_WHO(type, #name), doc)
#define STIL_PP_KNOW_ITEM(name, attrs, doc) STIL_PP_EXPECT_DOC(STIL_PP_WHO(item, #name), doc)
#define STIL_PP_KNOW_OP(name, results, operands, attrs, traits, meaning, doc)                 \
    STIL_PP_EACH(STIL_PP_KNOW_RESULT, STIL_PP_WHO(operator, #name), STIL_PP_OUT_##results)    \
    STIL_PP_FIELDS(STIL_PP_KNOW_OPERAND, STIL_PP_WHO(operator, #name), STIL_PP_IN_##operands) \
    STIL_PP_EXPECT_DOC(STIL_PP_WHO(operator, #name), doc)
#define STIL_PP_KNOW_REWRITE(name, pattern, replacement, clauses) \
    STIL_PP_CLAUSES(STIL_PP_KNOW, STIL_PP_WHO(rule, #name), (STIL_PP_NO_CLAUSE clauses))

#endif
