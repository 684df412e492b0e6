/* build.h - the workload as a module of either library.  Its functions are f0, f1 and so on. */
#ifndef BUILD_H
#define BUILD_H

#include "workload.h"

struct LLVMOpaqueContext;

struct stil_module *build_with_stil(wl_workload w, unsigned threads);
struct LLVMOpaqueModule *build_with_llvm(wl_workload w, struct LLVMOpaqueContext *owner);

#endif
