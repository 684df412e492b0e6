/* recipes.h - the text from which an operator's instructions are made.
 *
 * A recipe is instructions with semicolons between, in which these stand for:
 *
 *     $a $b $c   the operands           $T $V   the type of the first and of the last
 *     $r $s      the results            $R      the type of the first
 *     $1 ... $9  temporaries            $i $j   $T and $R, as the names of intrinsics have them
 *     $m $n      the greatest shift of a $T, and its least value
 *     $I         the integer as wide as $T
 *     $Z $O $C   the traps for division by zero, overflow and a bad conversion
 *     $A         that for a bad access
 *
 * Of a shuffle that has one operand, that is $b too.
 */
#ifndef TARGETS_LLVM_RECIPES_H
#define TARGETS_LLVM_RECIPES_H

#include "targets/llvm/writer.h"

#define BINARY(name) "$r = " name " $T $a, $b"
#define INTRINSIC(name, args) "$r = call $T @llvm." name ".$i(" args ")"
#define UNARY(name) INTRINSIC(name, "$T $a")
#define OF_TWO(name) INTRINSIC(name, "$T $a, $T $b")
#define CONVERT(name) "$r = " name " $T $a to $R"
#define LOAD_WHOLE "$1 = bitcast i8* $a to $R*;$r = load $R, $R* $1, align 1"
#define STORE(type, value) \
    "$1 = bitcast i8* $a to " type "*;store " type " " value ", " type "* $1, align 1"

/* An intrinsic, whose type is "RESULT (PARAMETERS)". */
void declare_once(llvm_writer *w, span name, const char *type);

/* Writes its instructions, and declares the intrinsics that they call. */
void follow_recipe(llvm_writer *w, const node *a, const char *at);

#endif
