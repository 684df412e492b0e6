/* The names in simd_memory.def, for functor/shadow.h.  `make docs` writes this file. */
#define STIL_PP_SHADOWED_OP_load_lanes ~, 1
#define STIL_PP_SHADOWED_OP_store_lanes ~, 1
#define STIL_PP_SHADOWED_OP_load_masked ~, 1
#define STIL_PP_SHADOWED_OP_store_masked ~, 1
#define STIL_PP_SHADOWED_OP_gather ~, 1
#define STIL_PP_SHADOWED_OP_scatter ~, 1
