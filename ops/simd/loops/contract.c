/* contract.c - fusing a product and a sum into one operation that rounds once. */
#include "ops/simd/loops/contract.h"

#include "il/edit/erase.h"
#include "il/edit/locals.h"
#include "il/notes.h"
#include "ops/simd/loops/plan.h"

static bool is_fusable(const node *var, const node *sum)
{
    return family_at(var) == STOCK_mul_f32 && var->uses == 1 && var->parent == sum->parent &&
           verdict_in(annotation_of(var, "contract")) != SAYS_NO;
}

static void fuse(stil_func *f, node *sum, uint32_t side)
{
    const spot at = spot_before(f, sum);
    node *product = operand(f, sum, side), *x = operand(f, product, 0),
         *added = operand(f, sum, 1 - side);
    if (family_at(sum) == STOCK_sub_f32)
        *(side ? &x : &added) = OPERATE(at, neg_f32, side ? x : added);
    node *fused = OPERATE(at, fma_f32, x, operand(f, product, 1), added);
    if (!fused)
        return;
    replace_result(f, sum, 0, fused);
    erase_assign(f, sum);
    erase_assign(f, product);
}

bool contract_products(stil_func *f, bool is_dry)
{
    bool has_any = false;
    EACH_BLOCK (b, f) {
        EACH_NODE (a, f, b->node.first) {
            if (a->kind != NODE_OP || (a->op != STOCK_add_f32 && a->op != STOCK_add_f64 &&
                                       a->op != STOCK_sub_f32 && a->op != STOCK_sub_f64))
                continue;
            const uint32_t side = is_fusable(operand(f, a, 1), a);
            if (a->retired || !is_fusable(operand(f, a, side), a) || !is_allowed(f, a, "contract"))
                continue;
            has_any = true;
            if (!is_dry)
                fuse(f, a, side);
        }
    }
    return has_any;
}
