/* Part of tandem_fixed.h: trigonometry, in radians. */
#ifndef TANDEM_DETAIL_FIXED_TRIG_H
#define TANDEM_DETAIL_FIXED_TRIG_H

#include "tandem_fixed_num.h"
#include "tandem_fixed_tables.h"

/* A phase is an angle in turns, in Q64, so that wrapping reduces it to one circle
 * and its top bits index a table. */
static inline uint64_t tandem_detail_phase(int64_t radians) {
    return (uint64_t)radians * TANDEM_DETAIL_TURNS_PER_RADIAN_Q80_HIGH;
}

static inline tandem_num tandem_detail_sine(uint64_t phase) {
    const tandem_detail_sine_arc *arc = &tandem_detail_sine_arcs[phase >> 56];
    int64_t step = (int64_t)(phase << 8 >> (64 - TANDEM_DETAIL_SINE_STEP_BITS));
    return (tandem_num)tandem_detail_shift_down(arc->constant + step * (arc->linear + step * arc->quadratic), 62 - 16);
}

typedef struct { int64_t sine, cosine; } tandem_detail_turn;

/* The sine and cosine of x in Q62, good to 53 bits, for results that magnify their
 * error: a tangent near a pole, or a long vector rotated. */
static inline tandem_detail_turn tandem_detail_turn_by(tandem_num x) {
    const int64_t one = TANDEM_DETAIL_ONE_Q62;
    int64_t radians = tandem_detail_times_sign(x, x);
    uint64_t phase = tandem_detail_phase(radians) + ((uint64_t)radians * TANDEM_DETAIL_TURNS_PER_RADIAN_Q80_LOW >> 32);

    const int node_bits = 9;
    const uint64_t nodes = UINT64_C(1) << node_bits;
    uint64_t nearest = (phase + (UINT64_C(1) << (63 - node_bits))) >> (64 - node_bits);
    int64_t node_sin = tandem_detail_sine_table[nearest];
    int64_t node_cos = tandem_detail_sine_table[(nearest + nodes / 4) % nodes];

    int64_t offset = tandem_detail_mul_q62(tandem_detail_signed(phase << node_bits), TANDEM_DETAIL_SINE_NODE_GAP_Q60);
    int64_t squared = tandem_detail_mul_q62(offset, offset);
    int64_t offset_sin = tandem_detail_mul_q62(offset, one - tandem_detail_mul_q62(squared, one / 6 - squared / 120));
    int64_t offset_cos = one - tandem_detail_mul_q62(squared, one / 2 - squared / 24);

    tandem_detail_turn turn;
    turn.sine = tandem_detail_mul_q62(node_sin, offset_cos) + tandem_detail_mul_q62(node_cos, offset_sin);
    turn.sine = tandem_detail_times_sign(turn.sine, x);
    turn.cosine = tandem_detail_mul_q62(node_cos, offset_cos) - tandem_detail_mul_q62(node_sin, offset_sin);
    return turn;
}

/* atan2 for coordinates of any one scale, up to 2^31 in magnitude. */
static inline tandem_num tandem_detail_direction(int64_t y, int64_t x) {
    uint64_t rise = tandem_detail_magnitude(y), run = tandem_detail_magnitude(x);
    if (rise == 0 && run == 0) return 0;
    int64_t tangent = (int64_t)(rise > run ? (run << 32) / rise : (rise << 32) / run); /* Q32, in the first octant */

    const int step_bits = 32 - 7; /* the table has 2^7 steps */
    int64_t nearest = tandem_detail_round_shift(tangent, step_bits);
    const tandem_detail_atan_node *node = &tandem_detail_atan_table[nearest];
    int64_t offset = tangent - (nearest << step_bits);
    int64_t slope = node->slope_q30 - tandem_detail_shift_down(node->bend_q30 * offset, 32);
    int64_t angle = node->value_q48 + tandem_detail_shift_down(offset * slope, 14);

    if (rise > run) angle = TANDEM_DETAIL_HALF_PI_Q48 - angle;
    if (x < 0) angle = 2 * TANDEM_DETAIL_HALF_PI_Q48 - angle;
    return (tandem_num)tandem_detail_times_sign(tandem_detail_shift_down(angle + (INT64_C(1) << 31), 32), y);
}

/* x, clamped to [-1, 1], in Q31: one leg of a right triangle in the unit circle. */
static inline int64_t tandem_detail_leg(tandem_num x) {
    return tandem_detail_shift_up(tandem_num_clamp(x, -TANDEM_NUM_ONE, TANDEM_NUM_ONE), 31 - 16);
}

static inline int64_t tandem_detail_other_leg(int64_t leg) {
    return tandem_detail_root((uint64_t)(TANDEM_DETAIL_ONE_Q62 - leg * leg));
}

/* The sine of x, within 0.51 ULP for every x. */
static inline tandem_num tandem_num_sin(tandem_num x) { return tandem_detail_sine(tandem_detail_phase(x)); }

/* The cosine of x, within 0.51 ULP for every x. */
static inline tandem_num tandem_num_cos(tandem_num x) {
    const uint64_t quarter_turn = UINT64_C(1) << 62;
    return tandem_detail_sine(tandem_detail_phase(x) + quarter_turn);
}

/* The tangent of x, within 0.51 ULP for every x. It saturates near the poles. */
static inline tandem_num tandem_num_tan(tandem_num x) {
    tandem_detail_turn turn = tandem_detail_turn_by(x);
    return tandem_num_ratio(turn.sine, turn.cosine);
}

/* The direction of the point (x, y), from -pi to pi, within 0.51 ULP. That of
 * (0, 0) is 0, and that of the negative x axis is pi. */
static inline tandem_num tandem_num_atan2(tandem_num y, tandem_num x) { return tandem_detail_direction(y, x); }

/* The arcsine of x, from -pi/2 to pi/2, within 0.51 ULP. It first clamps x to [-1, 1]. */
static inline tandem_num tandem_num_asin(tandem_num x) {
    int64_t opposite = tandem_detail_leg(x);
    return tandem_detail_direction(opposite, tandem_detail_other_leg(opposite));
}

/* The arccosine of x, from 0 to pi, within 0.51 ULP. It first clamps x to [-1, 1]. */
static inline tandem_num tandem_num_acos(tandem_num x) {
    int64_t adjacent = tandem_detail_leg(x);
    return tandem_detail_direction(tandem_detail_other_leg(adjacent), adjacent);
}

#endif
