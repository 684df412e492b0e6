/* functor/read_names.h - applies STIL_PP_ON_NAME to the mark of each operator and type.  shadow.h
 * explains the marks. */

#define STIL_OP(name, ...) STIL_PP_ON_NAME(STIL_PP_SHADOWED_OP_##name)
#define STIL_TYPE(name, ...) STIL_PP_ON_NAME(STIL_PP_SHADOWED_TYPE_##name)
#include <stil/functor/read.h>
#undef STIL_PP_ON_NAME
