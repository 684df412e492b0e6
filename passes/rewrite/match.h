/* match.h - matching the pattern of a rule, and what its names then stand for. */
#ifndef PASSES_REWRITE_MATCH_H
#define PASSES_REWRITE_MATCH_H

#include "il/syntax/patterns.h"

typedef struct {
    stil_func *f;
    const rewrite *rule;
    const term *at;
    node *root;

    /* Bit i says whether the i-th commutative operator met is taken the other way round. */
    unsigned swaps, num_met;
    uint8_t num_matched;
    node *matched[MAX_TERMS];

    struct {
        node *var; /* for a body, its operation */
        stil_attr attr;
        uint32_t first_capture;
    } bound[MAX_VARIABLES];
    void *constants[MAX_VARIABLES];
    _Alignas(16) unsigned char computed[MAX_VARIABLES][MAX_CONSTANT_SIZE];
} matcher;

/* Whether the rule applies to the root.  The caller has set those two, and the function. */
bool match_rule(matcher *m);

/* What a term of the replacement comes to that is a name or a literal.  `type` is for a literal
 * that nothing else gives one. */
stil_attr attr_of_term(const matcher *m, const term *t);
node *var_of_term(const matcher *m, const term *t, const stil_type *type);

const stil_type *type_for_replacement(const matcher *m);

/* Whether what was built can replace the root.  If not, a diagnostic points at it and the rule. */
bool check_replacement_of(const matcher *m, const node *var);

#endif
