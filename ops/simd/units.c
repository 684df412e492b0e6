/* units.c - the vector units of processors, and what a user allows. */
#include "ops/simd/units.h"

#include <string.h>

#include "il/notes.h"
#include "ops/simd/families.h"

const vector_unit sse4_unit = {"sse4", .bytes = 16}, avx2_unit = {"avx2", 32, 4, true, true},
                  avx512_unit = {"avx512", 64, 1, true, true},
                  neon_unit = {"neon", 16, 0, true, true}, wasm_unit = {"wasm", .bytes = 16};

const vector_unit *unit_named_by(const stil_module *m)
{
    static const vector_unit *const units[] = {&sse4_unit, &avx2_unit, &avx512_unit, &neon_unit,
                                               &wasm_unit};
    const char *name = stil_annotation(m, UNIT_ANNOTATION);
    for (size_t i = 0; name && i < COUNT_OF(units); i++)
        if (strcmp(name, units[i]->name) == 0)
            return units[i];
    return NULL;
}

bool has_vector_form(const node *a)
{
    const stock_id family = a->kind == NODE_OP ? family_of((stock_id)a->op) : NOT_STOCK;
    return family == STOCK_exp_f32 || family == STOCK_log_f32 || family == STOCK_sin_f32 ||
           family == STOCK_cos_f32 || family == STOCK_pow_f32;
}

bool may_be_approximated(const stil_func *f, const node *a)
{
    return has_vector_form(a) && is_allowed(f, a, "approximate");
}
