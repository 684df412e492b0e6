/* interpret.h - running a module of Mid or Low in stil's interpreter, on the runtime of compiled
 * code. */
#ifndef INTERPRET_H
#define INTERPRET_H

#include <stil/stil.h>

/* Returns the exit status. */
int interpret(stil_module *module, int argc, char **argv);

#endif
