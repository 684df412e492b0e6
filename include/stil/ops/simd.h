/* ops/simd.h - the functions of the library that simd.def and simd_memory.def name.  They are not
 * for users. */
#ifndef STIL_OPS_SIMD_H
#define STIL_OPS_SIMD_H

#include <stil/table.h>

/* The passes know these sizes of an access by their names. */
enum { stil_size_of_vector = 1, stil_size_unknown = 1 };

STIL_BEGIN_API

const struct stil_pass *const *stil_stock_vector_passes(void);

bool stil_stock_splat_rule(stil_typing *t);
bool stil_stock_from_lanes_rule(stil_typing *t);
bool stil_stock_lane_rule(stil_typing *t);
bool stil_stock_with_lane_rule(stil_typing *t);
bool stil_stock_shuffle_rule(stil_typing *t);
bool stil_stock_lookup_bytes_rule(stil_typing *t);
bool stil_stock_blend_bits_rule(stil_typing *t);
bool stil_stock_sign_bits_rule(stil_typing *t);
bool stil_stock_reinterpret_rule(stil_typing *t);
bool stil_stock_widen_rule(stil_typing *t);
bool stil_stock_narrow_rule(stil_typing *t);
bool stil_stock_pack_rule(stil_typing *t);
bool stil_stock_integers_rule(stil_typing *t);
bool stil_stock_mul_q15_rule(stil_typing *t);
bool stil_stock_dot_pairs_rule(stil_typing *t);
bool stil_stock_reduce_numbers_rule(stil_typing *t);
bool stil_stock_reduce_bits_rule(stil_typing *t);
bool stil_stock_load_lanes_rule(stil_typing *t);
bool stil_stock_store_lanes_rule(stil_typing *t);
bool stil_stock_gather_rule(stil_typing *t);
bool stil_stock_scatter_rule(stil_typing *t);

stil_trap_code stil_stock_splat_eval(const stil_eval *e);
stil_trap_code stil_stock_lane_eval(const stil_eval *e);
stil_trap_code stil_stock_with_lane_eval(const stil_eval *e);
stil_trap_code stil_stock_shuffle_eval(const stil_eval *e);
stil_trap_code stil_stock_lookup_bytes_eval(const stil_eval *e);
stil_trap_code stil_stock_blend_bits_eval(const stil_eval *e);
stil_trap_code stil_stock_sign_bits_eval(const stil_eval *e);
stil_trap_code stil_stock_reinterpret_eval(const stil_eval *e);
stil_trap_code stil_stock_widen_eval(const stil_eval *e);
stil_trap_code stil_stock_uwiden_eval(const stil_eval *e);
stil_trap_code stil_stock_narrow_eval(const stil_eval *e);
stil_trap_code stil_stock_pack_sat_eval(const stil_eval *e);
stil_trap_code stil_stock_upack_sat_eval(const stil_eval *e);
stil_trap_code stil_stock_abs_lanes_eval(const stil_eval *e);
stil_trap_code stil_stock_popcnt_lanes_eval(const stil_eval *e);
stil_trap_code stil_stock_umin_lanes_eval(const stil_eval *e);
stil_trap_code stil_stock_umax_lanes_eval(const stil_eval *e);
stil_trap_code stil_stock_add_sat_lanes_eval(const stil_eval *e);
stil_trap_code stil_stock_uadd_sat_lanes_eval(const stil_eval *e);
stil_trap_code stil_stock_sub_sat_lanes_eval(const stil_eval *e);
stil_trap_code stil_stock_usub_sat_lanes_eval(const stil_eval *e);
stil_trap_code stil_stock_uaverage_lanes_eval(const stil_eval *e);
stil_trap_code stil_stock_mul_high_lanes_eval(const stil_eval *e);
stil_trap_code stil_stock_umul_high_lanes_eval(const stil_eval *e);
stil_trap_code stil_stock_mul_q15_eval(const stil_eval *e);
stil_trap_code stil_stock_dot_pairs_eval(const stil_eval *e);
stil_trap_code stil_stock_reduce_add_eval(const stil_eval *e);
stil_trap_code stil_stock_reduce_mul_eval(const stil_eval *e);
stil_trap_code stil_stock_reduce_min_eval(const stil_eval *e);
stil_trap_code stil_stock_reduce_max_eval(const stil_eval *e);
stil_trap_code stil_stock_reduce_and_eval(const stil_eval *e);
stil_trap_code stil_stock_reduce_or_eval(const stil_eval *e);
stil_trap_code stil_stock_reduce_xor_eval(const stil_eval *e);
stil_trap_code stil_stock_load_lanes_eval(const stil_eval *e);
stil_trap_code stil_stock_store_lanes_eval(const stil_eval *e);

STIL_END_API
#endif
