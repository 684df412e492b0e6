/* complex.c - a plug-in: `base` with complex numbers.  Their table is all that they need: stil
 * reads its C, and so can take them apart for any target.
 *
 *     cc -shared -fPIC -iquote . complex.c $(pkg-config --cflags --libs stil) -o complex.so
 *     stil run --load complex.so -p optimize,lower mandelbrot.stil -- -0.75 0.1
 */
#include <stil/base.h>

#define STIL_IL cplx
#define STIL_WITH_BASE
#define STIL_TABLE_1 "complex.def"
#define STIL_IMPLEMENT
#include <stil/functor.h>

STIL_PLUGIN(registry)
{
    stil_register_il(registry, cplx_il());
}
