/* curve.h */
#define STIL_IL curve
#define STIL_WITH_BASE
#define STIL_TABLE_1 "curve.def"
#include <stil/functor.h>

stil_module *parse(const char *file, const char *text);
