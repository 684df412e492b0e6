/* The verifier catches each kind of damage.  The API cannot do most of it, so this reaches inside.
 */
#include <stil/base.h>

#include "il/edit/assign.h"
#include "il/edit/block.h"
#include "il/edit/edges.h"
#include "il/edit/erase.h"

#include "tests/support/support.h"

static const char *const sound = "func @f(%p: i64) -> i64 {\n"
                                 "  ^entry:\n"
                                 "  while {\n"
                                 "    ^head:\n"
                                 "    %i: i64 = phi ^entry 0, ^join %k\n"
                                 "    %c: bool = lt_i64 %i, %p\n"
                                 "  } %c do {\n"
                                 "    ^body:\n"
                                 "    %j: i64 = add_i64 %i, 1\n"
                                 "    %k: i64 = add_i64 %j, 1\n"
                                 "    switch %k {\n"
                                 "      case 7 { ^out: break }\n"
                                 "      case 8 { ^stay: }\n"
                                 "    }\n"
                                 "    ^join:\n"
                                 "  }\n"
                                 "  ^done:\n"
                                 "  if %c { ^yes: return 0 } else { ^no: return %i }\n"
                                 "  ^never:\n"
                                 "}\n";

static stil_func *f;

static node *V(const char *name)
{
    return (node *)var_named(f, name);
}

static block *B(const char *name)
{
    return (block *)block_named(f, name);
}

static node *after(const char *name)
{
    return next_of(f, &B(name)->node);
}

static node *arm_of(const char *name)
{
    return parent_of(f, &B(name)->node);
}

#define DAMAGE(statements, words)          \
    do {                                   \
        stil_module *m = read_base(sound); \
        f = stil_first_func(m);            \
        statements;                        \
        assert_error(m, words);            \
    } while (0)

TEST(parents_and_lists)
{
    DAMAGE(V("j")->parent = ref_of(B("head")), "parent is not the one that holds it");
    DAMAGE(B("out")->node.parent = B("stay")->node.parent, "parent is not the one that holds it");
    DAMAGE(V("k")->prev = ref_of(V("c")), "does not read the same backwards");
    DAMAGE(V("j")->prev = ref_of(V("j")), "does not read the same backwards");
    DAMAGE(V("k")->next = ref_of(V("j")), "holds a node twice");
    DAMAGE(V("k")->next = 1000000, "something that is no node");
    DAMAGE(V("k")->erased = true, "an erased node");
    DAMAGE(V("k")->kind = NODE_PHI, "of the wrong kind");
    DAMAGE(f->body = ref_of(B("entry")), "is not a SEQ of its own");
}

TEST(the_shape_of_statements)
{
    DAMAGE(list_remove(f, &arm_of("entry")->first, &B("entry")->node), "a block must stand before");
    DAMAGE(list_remove(f, &arm_of("join")->first, &B("join")->node), "must end with a block");
    DAMAGE(list_remove(f, &after("done")->first, arm_of("no")), "needs 2 arms, and has 1");
    DAMAGE(after("done")->arity = 0, "wrong number of conditions");
    DAMAGE(arm_of("stay")->cases = arm_of("out")->cases, "the case 7 twice");
    DAMAGE(arm_of("stay")->cases = NULL, "one default arm, found 2");
    DAMAGE(B("out")->target = ref_of(after("done")), "must enclose it");
    DAMAGE(B("out")->target = ref_of(after("body")), "must be a loop or a scope");
    DAMAGE(B("out")->node.op = 99, "unknown exit");
}

TEST(edges)
{
    DAMAGE(B("stay")->jump = ref_of(B("done")), "successor is not the one that the tree gives it");
    DAMAGE(clear_exit(f, B("out")), "successor is not the one that the tree gives it");
    DAMAGE(B("done")->num_preds--, "lacks a predecessor");
    DAMAGE(B("yes")->preds.near[0] = ref_of(B("entry")), "lacks a predecessor");
    DAMAGE(B("stay")->slot ^= 1, "lacks a predecessor");
    DAMAGE(B("yes")->num_preds++, "has a predecessor that the tree does not give it");
    DAMAGE(B("never")->node.reachable = true, "wrong about whether it can be reached");
    DAMAGE(add_jump(f, B("never"), B("join")), "has a successor that the tree does not give it");
    DAMAGE(place_assign(f, B("never"), NULL, V("k")), "where control cannot reach it");
    DAMAGE(stil_set_exit((stil_block *)B("yes"), STIL_EXIT_FALL, NULL, 0),
           "without returning a value");
}

TEST(dominance)
{
    DAMAGE(set_operand(f, V("j"), 0, V("k")), "%k is used where its definition does not dominate");
    DAMAGE(set_operand(f, V("j"), 0, V("j")), "%j is used where its definition does not dominate");
    DAMAGE(set_operand(f, &B("no")->node, 0, V("j")), "does not dominate");
    DAMAGE(set_operand(f, V("i"), B("entry")->slot, V("i")), "does not dominate");
    DAMAGE(place_assign(f, B("body"), NULL, V("c")),
           "%c is used where its definition does not dominate");
    DAMAGE(unplace(f, V("j")), "the function's body does not define it");
    DAMAGE(erase_assign(f, V("j")), "%j is used, but has been erased");
}

TEST(phis)
{
    DAMAGE(set_operand(f, V("i"), 0, NULL), "no operand for one of its predecessors");
    DAMAGE(V("i")->arity = 1, "has 1 operands, and its block 2 predecessors");
    DAMAGE(set_operand(f, V("i"), B("join")->slot, V("c")), "the phi: expected i64, found bool");
}

TEST(types)
{
    DAMAGE(set_operand(f, V("k"), 1, V("c")), "operand 2 of add_i64: expected i64, found bool");
    DAMAGE(V("c")->op = base_OP_add_i64, "has the type i64, and is assigned to a var of type bool");
    DAMAGE(V("k")->op = base_OP_neg_i64, "expects 1 operand, found 2");
    DAMAGE(V("k")->op = 60000, "no operator with the opcode");
    DAMAGE(V("k")->operands[0] = ref_of(B("head")), "operand 1 is not a var");
    DAMAGE(set_operand(f, after("done"), 0, V("i")), "the condition: expected bool, found i64");
    DAMAGE(set_operand(f, after("body"), 0, V("c")), "expected i32 or i64, found bool");
    DAMAGE(set_operand(f, &B("no")->node, 0, V("c")), "result 1 of @f: expected i64, found bool");
    DAMAGE(B("no")->node.op = STIL_EXIT_STABILIZE, "only a method can stabilize");
}

TEST(use_counts)
{
    DAMAGE(V("i")->uses++, "%i has a use count of 4, and 3 uses");
    DAMAGE(V("p")->uses = 0, "%p has a use count of 0, and 1 uses");
    DAMAGE(operand(f, V("j"), 1)->uses--, "has a use count of 1, and 2 uses");
}

TEST(symbols)
{
    DAMAGE(new_int_func(m, "g", 0), "@g has no body, and is not imported");
}

RUN_TESTS(CASE(parents_and_lists), CASE(the_shape_of_statements), CASE(edges), CASE(dominance),
          CASE(phis), CASE(types), CASE(use_counts), CASE(symbols))
