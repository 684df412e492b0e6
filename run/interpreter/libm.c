/* libm.c - finding the functions of <math.h> by name, and calling them on values. */
#include "run/interpreter/libm.h"

#include <math.h>

#include "il/evaluation/context.h"

#define BOTH(name, shape)                                           \
    {                                                               \
#name, shape, (void (*)(void))name, (void (*)(void))name##f \
    }

static const libm_function functions[] = {
    BOTH(acos, "rr"),       BOTH(acosh, "rr"),     BOTH(asin, "rr"),       BOTH(asinh, "rr"),
    BOTH(atan, "rr"),       BOTH(atan2, "rrr"),    BOTH(atanh, "rr"),      BOTH(cbrt, "rr"),
    BOTH(ceil, "rr"),       BOTH(copysign, "rrr"), BOTH(cos, "rr"),        BOTH(cosh, "rr"),
    BOTH(erf, "rr"),        BOTH(erfc, "rr"),      BOTH(exp, "rr"),        BOTH(exp2, "rr"),
    BOTH(expm1, "rr"),      BOTH(fabs, "rr"),      BOTH(fdim, "rrr"),      BOTH(floor, "rr"),
    BOTH(fma, "rrrr"),      BOTH(fmax, "rrr"),     BOTH(fmin, "rrr"),      BOTH(fmod, "rrr"),
    BOTH(frexp, "rrp"),     BOTH(hypot, "rrr"),    BOTH(ilogb, "ir"),      BOTH(ldexp, "rri"),
    BOTH(lgamma, "rr"),     BOTH(llrint, "lr"),    BOTH(llround, "lr"),    BOTH(log, "rr"),
    BOTH(log10, "rr"),      BOTH(log1p, "rr"),     BOTH(log2, "rr"),       BOTH(logb, "rr"),
    BOTH(lrint, "lr"),      BOTH(lround, "lr"),    BOTH(modf, "rrp"),      BOTH(nearbyint, "rr"),
    BOTH(nextafter, "rrr"), BOTH(pow, "rrr"),      BOTH(remainder, "rrr"), BOTH(rint, "rr"),
    BOTH(round, "rr"),      BOTH(scalbn, "rri"),   BOTH(sin, "rr"),        BOTH(sinh, "rr"),
    BOTH(sqrt, "rr"),       BOTH(tan, "rr"),       BOTH(tanh, "rr"),       BOTH(tgamma, "rr"),
    BOTH(trunc, "rr")};

static const libm_function *find_by_name(const char *name, bool *is_of_floats)
{
    for (const libm_function *f = functions; f < functions + COUNT_OF(functions); f++) {
        const size_t length = *name == *f->name ? strlen(f->name) : 0;
        if (length && strncmp(name, f->name, length) == 0 &&
            !name[length + (*is_of_floats = name[length] == 'f')])
            return f;
    }
    return NULL;
}

void (*address_in_libm(const char *name))(void)
{
    bool is_of_floats;
    const libm_function *f = find_by_name(name, &is_of_floats);
    return !f ? NULL : is_of_floats ? f->of_floats : f->of_doubles;
}

const libm_function *find_in_libm(const symbol *import)
{
    bool is_of_floats;
    const stil_type *type = import->type;
    const libm_function *f =
        import->kind == NODE_FUNC ? find_by_name(import->notes.name, &is_of_floats) : NULL;
    if (!f || type->kind != STIL_TYPE_FUNC || type->num_results != 1 ||
        type->num_params + 1 != strlen(f->shape))
        return NULL;
    for (uint32_t i = 0; i <= type->num_params; i++) {
        const char letter = f->shape[i];
        const stil_type *wanted = letter == 'i'   ? STIL_I32
                                  : letter == 'l' ? STIL_I64
                                  : letter == 'p' ? STIL_PTR
                                  : is_of_floats  ? STIL_F32
                                                  : STIL_F64;
        if (type->parts[i ? i - 1 : type->num_params] != wanted)
            return NULL;
    }
    return f;
}

/* The same for either kind of real, whose member of a stil_value is `m`. */
#define CALL_BY_SHAPE(T, m, f)                                                       \
    if (*shape == 'i')                                                               \
        results->i32 = ((int (*)(T))(f))(args[0].m);                                 \
    else if (*shape == 'l')                                                          \
        results->i64 = ((long (*)(T))(f))(args[0].m);                                \
    else                                                                             \
        results->m = !shape[2]         ? ((T(*)(T))(f))(args[0].m)                   \
                     : shape[2] == 'i' ? ((T(*)(T, int))(f))(args[0].m, args[1].i32) \
                     : shape[2] == 'p' ? ((T(*)(T, void *))(f))(args[0].m, place)    \
                     : !shape[3]       ? ((T(*)(T, T))(f))(args[0].m, args[1].m)     \
                                       : ((T(*)(T, T, T))(f))(args[0].m, args[1].m, args[2].m)

stil_trap_code call_libm(stil_context *context, void *function, const stil_value *args,
                         stil_value *results)
{
    const libm_function *f = function;
    const char *shape = f->shape;
    const stil_site *site = context->eval.site;
    const bool is_of_floats = site->types[site->num_operands + 1 - strlen(shape)] == STIL_F32;
    const size_t size = is_of_floats || *f->name == 'f' ? 4 : 8; /* frexp writes an int */
    void *place = shape[2] == 'p' ? stil_access(context, args[1].address, size, true) : NULL;
    if (shape[2] == 'p' && !place)
        return STIL_TRAP_BAD_ACCESS;
    if (is_of_floats) {
        CALL_BY_SHAPE(float, f32, f->of_floats);
    } else {
        CALL_BY_SHAPE(double, f64, f->of_doubles);
    }
    return STIL_NO_TRAP;
}
