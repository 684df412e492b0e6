/* The names in closure.def, for functor/shadow.h.  `make docs` writes this file. */
#define STIL_PP_SHADOWED_TYPE_cell ~, 1
#define STIL_PP_SHADOWED_TYPE_closure ~, 1
#define STIL_PP_SHADOWED_OP_new_cell ~, 1
#define STIL_PP_SHADOWED_OP_read_cell ~, 1
#define STIL_PP_SHADOWED_OP_write_cell ~, 1
#define STIL_PP_SHADOWED_OP_make_closure ~, 1
#define STIL_PP_SHADOWED_OP_captures ~, 1
#define STIL_PP_SHADOWED_OP_closure_code ~, 1
#define STIL_PP_SHADOWED_OP_clobber ~, 1
