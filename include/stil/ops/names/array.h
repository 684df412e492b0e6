/* The names in array.def, for functor/shadow.h.  `make docs` writes this file. */
#define STIL_PP_SHADOWED_TYPE_array ~, 1
#define STIL_PP_SHADOWED_OP_generate ~, 1
#define STIL_PP_SHADOWED_OP_from_memory ~, 1
#define STIL_PP_SHADOWED_OP_to_memory ~, 1
#define STIL_PP_SHADOWED_OP_size ~, 1
#define STIL_PP_SHADOWED_OP_element_at ~, 1
#define STIL_PP_SHADOWED_OP_map ~, 1
#define STIL_PP_SHADOWED_OP_zip ~, 1
#define STIL_PP_SHADOWED_OP_reduce ~, 1
#define STIL_PP_SHADOWED_OP_sum ~, 1
#define STIL_PP_SHADOWED_OP_scan ~, 1
#define STIL_PP_SHADOWED_OP_filter ~, 1
#define STIL_PP_SHADOWED_OP_slice ~, 1
#define STIL_PP_SHADOWED_OP_transpose_array ~, 1
#define STIL_PP_SHADOWED_OP_windows ~, 1
#define STIL_PP_SHADOWED_OP_count_references ~, 1
