/* services.h - the C functions that compiled code calls. */
#ifndef SERVICES_H
#define SERVICES_H

#include "high.h"

/* Emits a call, whose numbers are first cast to the types of C.  Returns the result, if any. */
stil_var *call_service(stil_builder *b, const char *name, stil_var *const *args, size_t count);
#define CALL(b, name, ...) call_service(b, name, VARS(__VA_ARGS__))

/* Compiles a module into this process, where it finds those functions. */
stil_code *compile_with_services(stil_module *module, size_t threads);

#endif
