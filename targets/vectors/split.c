/* split.c - splits each vector that does not fit into pieces that do.
 *
 * A piece has a power of two of lanes, and begins at a multiple of that.  So of any two such runs
 * of lanes, one lies within the other or they do not meet.  Nothing is padded: no access touches
 * more, and no lane traps that the program does not have.
 */
#include "il/edit/erase.h"
#include "il/func.h"
#include "il/literal.h"
#include "il/module/diagnostic.h"
#include "targets/vectors/fitter.h"

static bool is_replaced(const fitter *t, const stil_type *type)
{
    return is_vector(type) && !fits_register(type, t->target->bytes);
}

/* A mask that is only moved is its bytes. */
static stil_type_kind lane_in_pieces(const stil_type *type)
{
    return is_mask(type) ? STIL_TYPE_I8 : type->lane;
}

static uint32_t lanes_in_register(const fitter *t, const stil_type *type)
{
    return t->target->bytes / lane_size(type->lane);
}

/* Of the piece that begins at `first`. */
static uint32_t length_of_piece(uint32_t first, uint32_t total, uint32_t most)
{
    return total - first >= most ? most : power_of_two_below(total - first + 1);
}

#define EACH_PIECE(first, count, total, most) \
    for (uint32_t first = 0, count;           \
         first < (total) && (count = length_of_piece(first, total, most)); first += count)

static const stil_type *type_for_phi(const fitter *t, const node *phi, uint32_t first)
{
    const stil_type *type = type_of(t->f, phi);
    return vector_type(t->f, type->lane,
                       length_of_piece(first, type->num_lanes, lanes_in_register(t, type)));
}

/* ---- Finding lanes ---- */

static node *load_piece(spot at, const node *model, node *address, const stil_type *whole,
                        uint32_t first, uint32_t count)
{
    return add_like(at, model, STOCK_load_lanes, vector_type(at.f, lane_in_pieces(whole), count),
                    NODES(offset_address(at, address, (int64_t)first * lane_size(whole->lane))));
}

/* What is widened at once is better loaded in the pieces that are wanted. */
static bool is_loaded_for_widening(const stil_func *f, const node *var, const node *user)
{
    return var->kind == NODE_OP && var->op == STOCK_load_lanes && var->uses == 1 && user &&
           (user->op == STOCK_widen || user->op == STOCK_uwiden) && user->kind == NODE_OP &&
           operand(f, user, 0) == var;
}

/* NOLINTNEXTLINE(misc-no-recursion): each call has half of the lanes */
static node *lanes_from(fitter *t, spot at, node *var, uint32_t first, uint32_t count)
{
    stil_func *f = t->f;
    const stil_type *type = type_of(f, var);
    if (!is_vector(type))
        return var;
    if (var->kind == NODE_LITERAL) {
        const stil_type *part = vector_type(f, lane_in_pieces(type), count);
        const char *bytes = literal_bytes(type, var);
        return part ? literal(f, part, bytes + (size_t)first * lane_size(type->lane)) : NULL;
    }
    if (!num_pieces(t, var))
        return slice_of_lanes(at, var, first, count);
    uint32_t index = 0, start = 0;
    while (start + count_lanes(f, piece_at(t, var, index)) <= first)
        start += count_lanes(f, piece_at(t, var, index++));
    if (count <= count_lanes(f, piece_at(t, var, index)))
        return slice_of_lanes(at, piece_at(t, var, index), first - start, count);
    node *low = lanes_from(t, at, var, first, count / 2);
    return join_lanes(at, low, lanes_from(t, at, var, first + count / 2, count / 2));
}

static node *piece_for_phi(fitter *t, spot at, node *var, uint32_t first, const stil_type *type)
{
    return lanes_from(t, at, var, first, type->num_lanes);
}

/* ---- Whole values, which go through memory ---- */

static node *room_for(const fitter *t, spot at, const stil_type *type)
{
    if (t->num_stock_ops < NUM_STOCK_OPS)
        return report(
            blame_inner(at.origin),
            "in the IL %s, %s can only be computed with; pass or keep vectors of 16 bytes",
            il_of(t->f)->name, type->name);
    return add_stock_op(
        at, STOCK_stack_slot, NULL,
        (stil_attr[]){{.integer = (int64_t)round_up(type->size, 16)}, {.integer = 16}}, NULL, 0);
}

static void take_apart(fitter *t, spot at, node *var)
{
    const stil_type *type = type_of(t->f, var);
    node *room = room_for(t, at, type);
    make_final(t, OPERATE(at, store_lanes, room, var));
    EACH_PIECE (first, count, type->num_lanes, lanes_in_register(t, type))
        add_piece(t, var, load_piece(at, NULL, room, type, first, count));
}

static node *put_together(fitter *t, spot at, node *var)
{
    const stil_type *type = type_of(t->f, var);
    node *room = room_for(t, at, type);
    EACH_PIECE (first, count, type->num_lanes, lanes_in_register(t, type)) {
        node *piece = lanes_from(t, at, var, first, count);
        OPERATE(at, store_lanes, offset_address(at, room, (int64_t)first * lane_size(type->lane)),
                piece);
    }
    return make_final(t, add_stock_op(at, STOCK_load_lanes, type, NULL, &room, 1));
}

/* ---- Shuffles ---- */

/* Where the lane that an index names is to be had. */
typedef struct {
    uint32_t operand, first, count;
} source;

static source source_of(const fitter *t, const node *a, int64_t index)
{
    const stil_type *type = type_of(t->f, operand(t->f, a, 0));
    const uint32_t lane = (uint32_t)(index % type->num_lanes);
    source found = {.operand = index >= type->num_lanes};
    while (found.first + found.count <= lane) {
        found.first += found.count;
        found.count = length_of_piece(found.first, type->num_lanes, lanes_in_register(t, type));
    }
    return found;
}

/* Notes which of the lanes that are still -1 a source has, as indices from `base` on. */
static node *draw_on(fitter *t, node *a, source from, const int64_t *wanted, int64_t *found,
                     uint32_t count, uint32_t base)
{
    const int64_t start = from.first + from.operand * count_lanes(t->f, operand(t->f, a, 0));
    for (uint32_t i = 0; i < count; i++)
        if (wanted[i] >= start && wanted[i] < start + from.count)
            found[i] = base + wanted[i] - start;
    return lanes_from(t, spot_before(t->f, a), operand(t->f, a, from.operand), from.first,
                      from.count);
}

static uint32_t first_missing(const int64_t *done, const int64_t *found, uint32_t count)
{
    uint32_t i = 0;
    while (i < count && (done[i] >= count || found[i] >= 0))
        i++;
    return i;
}

/* It takes what it can from two sources at a time, and merges that with what it has. */
static node *shuffle_piece(fitter *t, node *a, const int64_t *wanted, uint32_t count)
{
    enum { MOST = 64 };
    const spot at = spot_before(t->f, a);
    const uint32_t each = count_lanes(t->f, operand(t->f, a, 0));
    const uint32_t start = (uint32_t)(*wanted % each);
    if (are_in_a_row(wanted, count) && start % count == 0 && start + count <= each)
        return lanes_from(t, at, operand(t->f, a, *wanted >= each), start, count);
    int64_t merged[MOST], found[MOST]; /* the first has the lanes that are done from `count` on */
    node *so_far = NULL;
    for (uint32_t i = 0; i < count; i++) {
        merged[i] = i;
        found[i] = -1;
    }
    for (uint32_t next; is_func_ok(t->f) && (next = first_missing(merged, found, count)) < count;) {
        const source first = source_of(t, a, wanted[next]);
        node *x = draw_on(t, a, first, wanted, found, count, 0), *y = NULL;
        next = first_missing(merged, found, count);
        if (next < count && source_of(t, a, wanted[next]).count == first.count)
            y = draw_on(t, a, source_of(t, a, wanted[next]), wanted, found, count, first.count);
        int64_t indices[MOST];
        for (uint32_t i = 0; i < count; i++)
            indices[i] = found[i] < 0 ? 0 : found[i];
        node *part = shuffle_of(at, x, y, indices, count);
        so_far = so_far ? shuffle_of(at, part, so_far, merged, count) : part;
        for (uint32_t i = 0; i < count; i++) {
            merged[i] = found[i] < 0 ? merged[i] : count + i;
            found[i] = -1;
        }
    }
    return so_far;
}

/* ---- Operations ---- */

/* The most lanes at which all of its vectors fit. */
static uint32_t lanes_at_once(const fitter *t, const node *a)
{
    uint32_t most = STIL_LANES_MAX;
    for (uint32_t i = 0; i < num_operands(a) + (a->type != 0); i++) {
        const stil_type *type = type_of(t->f, i < num_operands(a) ? operand(t->f, a, i) : a);
        if (is_vector(type) && lanes_in_register(t, type) < most)
            most = lanes_in_register(t, type);
    }
    return most;
}

/* The same operation on some of the lanes. */
static node *do_to_lanes(fitter *t, node *a, vector_operation op, uint32_t first, uint32_t count)
{
    stil_func *f = t->f;
    const spot at = spot_before(f, a);
    node *operands[3];
    for (uint32_t i = 0; i < num_operands(a); i++) {
        node *var = operand(f, a, i);
        operands[i] = var->type == STIL_TYPE_PTR
                          ? offset_address(at, var, (int64_t)first * lane_size(op.to->lane))
                      : is_loaded_for_widening(f, var, a) && !var->parent
                          ? load_piece(at, var, operand(f, var, 0), op.from, first, count)
                          : lanes_from(t, at, var, first, count);
    }
    return add_like(at, a, (stock_id)a->op, vector_type(f, op.to->lane, count), operands,
                    num_operands(a));
}

static node *result_piece(fitter *t, node *a, vector_operation op, uint32_t first, uint32_t count)
{
    stil_func *f = t->f;
    const spot at = spot_before(f, a);
    const stil_attr *attrs = attrs_of(a);
    node *lanes[STIL_LANES_MAX];
    if (op.family == STOCK_shuffle)
        return shuffle_piece(t, a, attrs[0].ints.items + first, count);
    if (op.family == STOCK_reinterpret) {
        const uint32_t from = lane_size(op.from->lane), to = lane_size(op.to->lane);
        return as_lanes(at,
                        lanes_from(t, at, operand(f, a, 0), first * to / from, count * to / from),
                        lane_in_pieces(op.to));
    }
    if (op.family == STOCK_with_lane) {
        node *piece = lanes_from(t, at, operand(f, a, 0), first, count);
        const uint32_t index = (uint32_t)attrs[0].integer - first;
        return index < count ? put_lane(at, piece, index, operand(f, a, 1)) : piece;
    }
    if (op.family != STOCK_from_lanes)
        return do_to_lanes(t, a, op, first, count);
    for (uint32_t i = 0; i < count; i++)
        lanes[i] = operand(f, a, first + i);
    return add_stock_op(at, STOCK_from_lanes, vector_type(f, op.to->lane, count), NULL, lanes,
                        count);
}

static node *scalar_from_pieces(fitter *t, node *a, vector_operation op)
{
    const spot at = spot_before(t->f, a);
    node *v = operand(t->f, a, 0), *bits = NULL;
    if (op.family == STOCK_lane) {
        const source from = source_of(t, a, attrs_of(a)[0].integer);
        return take_lane(at, lanes_from(t, at, v, from.first, from.count),
                         (uint32_t)attrs_of(a)[0].integer - from.first);
    }
    EACH_PIECE (first, count, op.from->num_lanes, lanes_in_register(t, op.from)) {
        node *own = OPERATE(at, sign_bits, lanes_from(t, at, v, first, count));
        bits = first ? OPERATE(at, or_i32, bits, OPERATE_WITH(at, shl_i32, own, first)) : own;
    }
    return bits;
}

static void split(fitter *t, node *a, vector_operation op)
{
    if (op.family == STOCK_lane || op.family == STOCK_sign_bits) {
        replace_by(t, a, scalar_from_pieces(t, a, op));
        return;
    }
    const uint32_t most =
        op.family == STOCK_reinterpret ? lanes_in_register(t, op.to) : lanes_at_once(t, a);
    EACH_PIECE (first, count, op.to->num_lanes, most) {
        node *piece = result_piece(t, a, op, first, count);
        if (a->type)
            add_piece(t, a, piece);
    }
    if (a->type && !is_replaced(t, op.to) && is_func_ok(t->f))
        replace_by(t, a, lanes_from(t, spot_before(t->f, a), a, 0, op.to->num_lanes));
}

static bool has_type_to_split(const fitter *t, const node *a)
{
    for (uint32_t i = 0; i < num_operands(a); i++)
        if (is_replaced(t, type_of(t->f, operand(t->f, a, i))))
            return true;
    return a->type && is_replaced(t, type_of(t->f, a));
}

/* Those whose lanes do not stay in their places are first said in simpler terms. */
static bool can_split(const fitter *t, const node *a)
{
    const stock_id id = (stock_id)a->op;
    return a->op < t->num_stock_ops && num_results(a) <= 1 && !is_reduction(id) &&
           id != STOCK_lane_at && id != STOCK_with_lane_at && id != STOCK_pack_sat &&
           id != STOCK_upack_sat && id != STOCK_dot_pairs && id != STOCK_gather &&
           id != STOCK_scatter;
}

static bool rewrite(fitter *t, node *a)
{
    const node *user = next_of(t->f, a);
    if (t->num_stock_ops == NUM_STOCK_OPS && is_loaded_for_widening(t->f, a, user) &&
        has_type_to_split(t, user))
        return true;
    if (!has_type_to_split(t, a) && a->op < t->num_stock_ops && target_has(t->target, t->f, a))
        return false;
    if (has_type_to_split(t, a) && can_split(t, a))
        split(t, a, vector_operation_of(t->f, a));
    else
        expand_vector_operation(t, a);
    return true;
}

const fitting_walk splitting = {is_replaced, type_for_phi, piece_for_phi,
                                take_apart,  put_together, rewrite};
