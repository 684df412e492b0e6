/* The names in tensor.def, for functor/shadow.h.  `make docs` writes this file. */
#define STIL_PP_SHADOWED_TYPE_tensor ~, 1
#define STIL_PP_SHADOWED_OP_index ~, 1
#define STIL_PP_SHADOWED_OP_insert ~, 1
#define STIL_PP_SHADOWED_OP_index_at ~, 1
#define STIL_PP_SHADOWED_OP_insert_at ~, 1
#define STIL_PP_SHADOWED_OP_add_tensor ~, 1
#define STIL_PP_SHADOWED_OP_sub_tensor ~, 1
#define STIL_PP_SHADOWED_OP_neg_tensor ~, 1
#define STIL_PP_SHADOWED_OP_scale ~, 1
#define STIL_PP_SHADOWED_OP_dot ~, 1
#define STIL_PP_SHADOWED_OP_cross ~, 1
#define STIL_PP_SHADOWED_OP_outer ~, 1
#define STIL_PP_SHADOWED_OP_matmul ~, 1
#define STIL_PP_SHADOWED_OP_transpose ~, 1
#define STIL_PP_SHADOWED_OP_norm ~, 1
