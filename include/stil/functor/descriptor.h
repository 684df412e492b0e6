/* functor/descriptor.h - the descriptor of each kind of entry. */
#ifndef STIL_FUNCTOR_DESCRIPTOR_H
#define STIL_FUNCTOR_DESCRIPTOR_H

#include <stil/functor/evaluator.h>

#pragma GCC system_header

#ifdef __cplusplus
#define STIL_PP_ALIGNOF(type) alignof(type)
#define STIL_PP_CONVERTS(function, type) sizeof(static_cast<type>(function))
#else
#define STIL_PP_ALIGNOF(type) _Alignof(type)
#define STIL_PP_CONVERTS(function, type) _Generic(function, type : 1, void * : 1, default : 0)
#endif

/* ---- The condition of a rewrite rule: its clauses, in order ---- */

#define STIL_PP_TRY_SKIP(...)
#define STIL_PP_TRY_MARK(...)
#define STIL_PP_TRY_GIVEN(x, text, type, name) \
    STIL_PP_OWN(_TYPE_##type, _C_##type) name; \
    memcpy(&(name), *stil_constants++, sizeof(name));
#define STIL_PP_TRY_LET(x, text, type, name, ...)              \
    STIL_PP_OWN(_TYPE_##type, _C_##type) name = (__VA_ARGS__); \
    memcpy(*stil_constants++, &(name), sizeof(name));
#define STIL_PP_TRY_WHEN(x, text, ...) \
    if (!(__VA_ARGS__))                \
        return false;

/* ---- Descriptors.  Each list has a last entry to spare, so that none is empty. ---- */

#define STIL_PP_LIST_SKIP(...)
#define STIL_PP_LIST_ACCESS(x, writing, pointer_text, offset_text, size_text, ...)             \
    {STIL_CLAUSE_ACCESS, STIL_MAY_TRAP | ((writing) ? STIL_WRITES : STIL_READS), pointer_text, \
     NULL, NULL},                                                                              \
        {STIL_CLAUSE_OFFSET, 0, offset_text, NULL, NULL},                                      \
        {STIL_CLAUSE_SIZE, 0, size_text, NULL, NULL},
#define STIL_PP_LIST_CALL(...)
#define STIL_PP_LIST_VALUE(x, text, ...) {STIL_CLAUSE_C, 0, text, NULL, NULL},
#define STIL_PP_LIST_GUARD(x, text, condition, code) {STIL_CLAUSE_TRAP_IF, code, text, NULL, NULL},
#define STIL_PP_LIST_NUMBER(x, kind, number) {kind, number, NULL, NULL, NULL},
#define STIL_PP_LIST_MARK(x, kind) {kind, 0, NULL, NULL, NULL},
#define STIL_PP_LIST_WORD(x, kind, text) {kind, 0, text, NULL, NULL},
#define STIL_PP_LIST_NAMED(x, kind, text, number) \
    {kind, STIL_PP_CONSTANT(number), text, NULL, NULL},
#define STIL_PP_LIST_GIVEN(x, text, type, ...) \
    STIL_PP_LIST_NAMED(x, STIL_CLAUSE_GIVEN, text, _TYPE_##type)
#define STIL_PP_LIST_LET(x, text, type, ...) \
    STIL_PP_LIST_NAMED(x, STIL_CLAUSE_LET, text, _TYPE_##type)
#define STIL_PP_LIST_WHEN(x, text, ...) {STIL_CLAUSE_WHEN, 0, text, NULL, NULL},
#define STIL_PP_LIST_DEFAULT(x, object) {STIL_CLAUSE_DEFAULT, 0, NULL, &(object), NULL},
#define STIL_PP_LIST_HOOK(x, kind, type, function) \
    {kind, 0, NULL, NULL, (void (*)(void))(function)},

/* The list would hide the type of a function or of a default, so those are checked before it. */
#define STIL_PP_EXPECT_SKIP(...)
#define STIL_PP_EXPECT_ACCESS(...)
#define STIL_PP_EXPECT_VALUE(...)
#define STIL_PP_EXPECT_GUARD(...)
#define STIL_PP_EXPECT_NUMBER(...)
#define STIL_PP_EXPECT_WORD(...)
#define STIL_PP_EXPECT_MARK(...)
#define STIL_PP_EXPECT_NAMED(...)
#define STIL_PP_EXPECT_GIVEN(...)
#define STIL_PP_EXPECT_LET(...)
#define STIL_PP_EXPECT_WHEN(...)
#define STIL_PP_EXPECT_CALL(entry, function) STIL_PP_EXPECT_HOOK(entry, ~, stil_evaluator, function)
#define STIL_PP_EXPECT_HOOK(entry, kind, type, function) \
    static_assert(STIL_PP_CONVERTS(function, type),      \
                  STIL_PP_FIRST entry #function " must be a " #type);
#define STIL_PP_EXPECT_DEFAULT(entry, object)                     \
    static_assert(sizeof(object) == sizeof(STIL_PP_SECOND entry), \
                  STIL_PP_FIRST entry "its default, " #object ", must be of its C type");

/* The last clause of a stock entry says that it is one.  For a user's, it is a second end. */
#define STIL_PP_LIST_STOCK                                             \
    {STIL_PP_IF(STIL_PP_STOCK, STIL_CLAUSE_STOCK, STIL_CLAUSE_END), 0, \
     STIL_PP_SECOND(STIL_PP_STOCK, NULL), NULL, NULL},

#define STIL_PP_CLAUSE_LIST(name, who, c_type, clauses)     \
    STIL_PP_CLAUSES(STIL_PP_EXPECT, (who, c_type), clauses) \
    static const stil_clause name[] = {STIL_PP_CLAUSES(     \
        STIL_PP_LIST, ~, clauses) STIL_PP_LIST_STOCK{STIL_CLAUSE_END, 0, NULL, NULL, NULL}};

#define STIL_PP_RESULT_FIELD(x, n, type) {STIL_PP_CONSTANT(_TYPE_##type), NULL},
#define STIL_PP_OPERAND_FIELD(x, n, type, name) {STIL_PP_CONSTANT(_TYPE_##type), #name},
#define STIL_PP_ATTR_FIELD(x, n, kind, name) {STIL_PP_ATTR_KIND(kind), #name},

#define STIL_PP_DESCRIBE_OP(text, desc, evaluator, fields, list, results, operands, attrs, traits, \
                            clauses, doc)                                                          \
    STIL_PP_EVALUATOR(text, evaluator, results, operands, attrs, traits, clauses)                  \
    STIL_PP_CLAUSE_LIST(list, STIL_PP_WHO(operator, text), ~, clauses)                             \
    static const stil_field fields[] = {                                                           \
        STIL_PP_EACH(STIL_PP_RESULT_FIELD, ~, results)                                             \
            STIL_PP_FIELDS(STIL_PP_OPERAND_FIELD, ~, operands)                                     \
                STIL_PP_FIELDS(STIL_PP_ATTR_FIELD, ~, attrs){0, NULL}};                            \
    static const stil_op_desc desc = {text,                                                        \
                                      "" doc,                                                      \
                                      __FILE__,                                                    \
                                      traits,                                                      \
                                      STIL_PP_COUNT results,                                       \
                                      STIL_PP_COUNT operands,                                      \
                                      STIL_PP_COUNT attrs,                                         \
                                      fields,                                                      \
                                      (fields) + STIL_PP_COUNT results,                            \
                                      (fields) + STIL_PP_COUNT results + STIL_PP_COUNT operands,   \
                                      evaluator,                                                   \
                                      list};

#define STIL_PP_DESCRIBE_ITEM(text, desc, fields, attrs, doc)                                   \
    static const stil_field fields[] = {STIL_PP_FIELDS(STIL_PP_ATTR_FIELD, ~, attrs){0, NULL}}; \
    static const stil_item_desc desc = {text, "" doc, STIL_PP_COUNT attrs, fields};

/* Most rules have no clauses, and then need no function. */
#define STIL_PP_DESCRIBE_REWRITE(text, pattern, replacement, desc, condition, list, clauses) \
    STIL_PP_INLINE bool condition(void *const *stil_constants)                               \
    {                                                                                        \
        (void)stil_constants;                                                                \
        STIL_PP_CLAUSES(STIL_PP_TRY, ~, clauses)                                             \
        return true;                                                                         \
    }                                                                                        \
    STIL_PP_CLAUSE_LIST(list, STIL_PP_WHO(rule, text), ~, clauses)                           \
    static const stil_rewrite_desc desc = {                                                  \
        text,     pattern,  replacement,                                                     \
        __FILE__, __LINE__, STIL_PP_COUNT clauses > 1 ? (condition) : NULL,                  \
        list};

/* ---- Entries ---- */

#define STIL_PP_IMPLEMENT_TYPE(name, c_type, clauses, doc)                                 \
    typedef c_type STIL_PP_OWN(_TYPE_##name, _C_##name);                                   \
    static_assert(STIL_PP_ALIGNOF(c_type) <= 16,                                           \
                  STIL_PP_WHO(type, #name) "a type can be aligned to at most 16 bytes");   \
    STIL_PP_CLAUSE_LIST(STIL_PP_INNER(_TYPE_CLAUSES_##name), STIL_PP_WHO(type, #name),     \
                        STIL_PP_OWN(_TYPE_##name, _C_##name), (STIL_PP_NO_CLAUSE clauses)) \
    static const stil_type_desc STIL_PP_INNER(_TYPE_DESC_##name) = {                       \
        #name,                                                                             \
        "" doc,                                                                            \
        #c_type,                                                                           \
        sizeof(c_type),                                                                    \
        STIL_PP_ALIGNOF(c_type),                                                           \
        STIL_PP_INNER(_TYPE_CLAUSES_##name)};
#define STIL_PP_IMPLEMENT_ITEM(name, attrs, doc)                   \
    STIL_PP_DESCRIBE_ITEM(#name, STIL_PP_INNER(_ITEM_DESC_##name), \
                          STIL_PP_INNER(_ITEM_FIELDS_##name), STIL_PP_ATTRS_##attrs, doc)
#define STIL_PP_IMPLEMENT_OP(name, results, operands, attrs, traits, meaning, doc)           \
    STIL_PP_DESCRIBE_OP(#name, STIL_PP_INNER(_DESC_##name), STIL_PP_INNER(_EVAL_##name),     \
                        STIL_PP_INNER(_FIELDS_##name), STIL_PP_INNER(_CLAUSES_##name),       \
                        STIL_PP_OUT_##results, STIL_PP_IN_##operands, STIL_PP_ATTRS_##attrs, \
                        traits, (STIL_PP_NO_CLAUSE meaning), doc)
#define STIL_PP_IMPLEMENT_REWRITE(name, pattern, replacement, clauses)                           \
    STIL_PP_DESCRIBE_REWRITE(#name, #pattern, #replacement, STIL_PP_INNER(_REWRITE_##name),      \
                             STIL_PP_INNER(_CONDITION_##name), STIL_PP_INNER(_CONSTANTS_##name), \
                             (STIL_PP_NO_CLAUSE clauses))

#define STIL_PP_WITH_LENGTH(list) STIL_PP_NAME(list), sizeof STIL_PP_NAME(list) / sizeof(void *) - 1

#endif
