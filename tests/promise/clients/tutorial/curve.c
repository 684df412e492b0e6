/* curve.c */
#define STIL_IMPLEMENT
#include "curve.h"

STIL_PLUGIN(registry)
{
    stil_register_il(registry, curve_il());
}
