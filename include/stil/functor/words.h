/* functor/words.h - the words of a table.  They are macros only while tables are being read. */

#pragma GCC system_header

#pragma push_macro("C")
#undef C
#pragma push_macro("TRAP_IF")
#undef TRAP_IF
#pragma push_macro("EVAL")
#undef EVAL
#pragma push_macro("RULE")
#undef RULE
#pragma push_macro("ROLE")
#undef ROLE
#pragma push_macro("OPPOSITE")
#undef OPPOSITE
#pragma push_macro("IN_PLACE")
#undef IN_PLACE
#pragma push_macro("LOADS")
#undef LOADS
#pragma push_macro("STORES")
#undef STORES
#pragma push_macro("REGION")
#undef REGION
#pragma push_macro("SHAPE")
#undef SHAPE
#pragma push_macro("TEXT")
#undef TEXT
#pragma push_macro("DEFAULT")
#undef DEFAULT
#pragma push_macro("NO_DEFAULT")
#undef NO_DEFAULT
#pragma push_macro("LOWER")
#undef LOWER
#pragma push_macro("FORM")
#undef FORM
#pragma push_macro("UNSPECIALIZED")
#undef UNSPECIALIZED
#pragma push_macro("OWN_PASSES")
#undef OWN_PASSES
#pragma push_macro("INEXACT")
#undef INEXACT
#pragma push_macro("EXPANDS")
#undef EXPANDS
#pragma push_macro("BEFORE_LOWERING")
#undef BEFORE_LOWERING
#pragma push_macro("DERIVATIVE")
#undef DERIVATIVE
#pragma push_macro("ZEROS_LIKE")
#undef ZEROS_LIKE
#pragma push_macro("GIVEN")
#undef GIVEN
#pragma push_macro("LET")
#undef LET
#pragma push_macro("WHEN")
#undef WHEN
#pragma push_macro("NONE")
#undef NONE
#pragma push_macro("PURE")
#undef PURE
#pragma push_macro("COMMUTATIVE")
#undef COMMUTATIVE
#pragma push_macro("MAY_TRAP")
#undef MAY_TRAP
#pragma push_macro("READS")
#undef READS
#pragma push_macro("WRITES")
#undef WRITES
#pragma push_macro("PINNED")
#undef PINNED

#define PURE STIL_PURE
#define COMMUTATIVE STIL_COMMUTATIVE
#define MAY_TRAP STIL_MAY_TRAP
#define READS STIL_READS
#define WRITES STIL_WRITES
#define PINNED STIL_PINNED

#define NONE
#define C(...) , (_VALUE, #__VA_ARGS__, __VA_ARGS__)
#define TRAP_IF(condition, code) , (_GUARD, #condition, condition, code)
#define LOADS(...) STIL_PP_ACCESS(__VA_ARGS__)(false, ##__VA_ARGS__)
#define STORES(...) STIL_PP_ACCESS(__VA_ARGS__)(true, ##__VA_ARGS__)
#define REGION(name) , (_WORD, STIL_CLAUSE_REGION, #name)
#define EVAL(function) , (_CALL, function)
#define RULE(function) , (_HOOK, STIL_CLAUSE_RULE, stil_type_rule, function)
#define ROLE(role) , (_NUMBER, STIL_CLAUSE_ROLE, STIL_ROLE_##role)
#define OPPOSITE(name) , (_NAMED, STIL_CLAUSE_OPPOSITE, #name, _OP_##name)
#define IN_PLACE , (_NUMBER, STIL_CLAUSE_IN_PLACE, 0)
#define SHAPE(function) , (_HOOK, STIL_CLAUSE_SHAPE, stil_shape_rule, function)
#define TEXT(format, parse)                                \
    , (_HOOK, STIL_CLAUSE_FORMAT, stil_formatter, format), \
        (_HOOK, STIL_CLAUSE_PARSE, stil_parser, parse)
#define DEFAULT(object) , (_DEFAULT, object)
#define NO_DEFAULT , (_NUMBER, STIL_CLAUSE_DEFAULT, 0)
#define LOWER(function) , (_HOOK, STIL_CLAUSE_LOWER, stil_expander, function)
#define FORM(name) , (_NAMED, STIL_CLAUSE_FORM, #name, _OP_##name)
#define UNSPECIALIZED(name) , (_NAMED, STIL_CLAUSE_FORM, #name, _TYPE_##name)
#define OWN_PASSES(function) , (_HOOK, STIL_CLAUSE_PASSES, stil_pass_supplier, function)
#define BEFORE_LOWERING(function) , (_HOOK, STIL_CLAUSE_PREPARE, stil_pass_supplier, function)
#define DERIVATIVE(...) , (_WORD, STIL_CLAUSE_DERIVATIVE, #__VA_ARGS__)
#define ZEROS_LIKE(function) , (_HOOK, STIL_CLAUSE_ZEROS, stil_zeros_maker, function)
#define INEXACT , (_MARK, STIL_CLAUSE_INEXACT)
#define EXPANDS , (_MARK, STIL_CLAUSE_EXPANDS)
#define GIVEN(type, name) , (_GIVEN, #name, type, name)
#define LET(type, name, ...) , (_LET, #name, type, name, __VA_ARGS__)
#define WHEN(...) , (_WHEN, #__VA_ARGS__, __VA_ARGS__)
