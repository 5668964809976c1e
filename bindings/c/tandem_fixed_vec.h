/* Part of tandem_fixed.h: vectors. Their functions keep products at full width and
 * round once, so only a result need fit in a tandem_num. */
#ifndef TANDEM_DETAIL_FIXED_VEC_H
#define TANDEM_DETAIL_FIXED_VEC_H

#include "tandem_fixed_num.h"
#include "tandem_fixed_trig.h"

/* A point or a direction in the plane. */
typedef struct tandem_vec2 { tandem_num x, y; } tandem_vec2;

/* A point or a direction in space. */
typedef struct tandem_vec3 { tandem_num x, y, z; } tandem_vec3;

/* The extra precision that a rotation carries until it rounds. */
#define TANDEM_DETAIL_GUARD_BITS 28

static inline int64_t tandem_detail_guard(tandem_num a) { return tandem_detail_shift_up(a, TANDEM_DETAIL_GUARD_BITS); }

static inline tandem_num tandem_detail_unguard(int64_t guarded) {
    return tandem_detail_saturate(tandem_detail_round_shift(guarded, TANDEM_DETAIL_GUARD_BITS));
}

static inline uint64_t tandem_detail_square(tandem_num a) { return (uint64_t)((int64_t)a * a); }

/* The square of a-b in Q32. It caps the gap just above TANDEM_NUM_MAX, so that three
 * squares sum without overflow and still exceed any radius. */
static inline uint64_t tandem_detail_squared_gap(tandem_num a, tandem_num b) {
    const uint64_t cap = UINT64_C(1) << 31;
    uint64_t gap = tandem_detail_magnitude((int64_t)a - b);
    return gap < cap ? gap * gap : cap * cap;
}

static inline uint64_t tandem_detail_squared_dist2(tandem_vec2 v, tandem_vec2 w) {
    return tandem_detail_squared_gap(v.x, w.x) + tandem_detail_squared_gap(v.y, w.y);
}

static inline uint64_t tandem_detail_squared_dist3(tandem_vec3 v, tandem_vec3 w) {
    return tandem_detail_squared_gap(v.x, w.x) + tandem_detail_squared_gap(v.y, w.y) + tandem_detail_squared_gap(v.z, w.z);
}

static inline uint64_t tandem_detail_squared_len(tandem_vec3 v) {
    return tandem_detail_square(v.x) + tandem_detail_square(v.y) + tandem_detail_square(v.z);
}

/* Doubles a non-zero v until its length, which it returns, has at least 31 bits, so
 * that rounding the length costs a tiny vector no more than a long one. */
static inline int64_t tandem_detail_stretch(int64_t stretched[3], tandem_vec3 v) {
    uint64_t squared = tandem_detail_squared_len(v);
    int shift = (tandem_detail_leading_zeros(squared) - 1) / 2; /* -1 / 2 is 0 */
    stretched[0] = tandem_detail_shift_up(v.x, shift);
    stretched[1] = tandem_detail_shift_up(v.y, shift);
    stretched[2] = tandem_detail_shift_up(v.z, shift);
    return tandem_detail_root(squared << (2 * shift));
}

static inline int64_t tandem_detail_dot_q62(const int64_t a[3], const int64_t b[3]) {
    return tandem_detail_mul_q62(a[0], b[0]) + tandem_detail_mul_q62(a[1], b[1]) + tandem_detail_mul_q62(a[2], b[2]);
}

/* Sets unit to the unit vector along a non-zero v. */
static inline void tandem_detail_unit_q62(int64_t unit[3], tandem_vec3 v) {
    int64_t inverse = TANDEM_DETAIL_ONE_Q62 / tandem_detail_stretch(unit, v);
    for (int i = 0; i < 3; i++) unit[i] *= inverse;
    /* One Newton step takes the length from 30 good bits to nearly 60. */
    int64_t shortfall = (TANDEM_DETAIL_ONE_Q62 - tandem_detail_dot_q62(unit, unit)) / 2;
    for (int i = 0; i < 3; i++) unit[i] += tandem_detail_mul_q62(unit[i], shortfall);
}

/* a*b - c*d, correctly rounded. */
static inline tandem_num tandem_detail_cross(tandem_num a, tandem_num b, tandem_num c, tandem_num d) {
    return tandem_detail_narrow((int64_t)a * b - (int64_t)c * d);
}

/* The vector (x, y, z). */
static inline tandem_vec3 tandem_vec3_new(tandem_num x, tandem_num y, tandem_num z) {
    tandem_vec3 v;
    v.x = x;
    v.y = y;
    v.z = z;
    return v;
}

/* v+w. */
static inline tandem_vec3 tandem_vec3_add(tandem_vec3 v, tandem_vec3 w) {
    return tandem_vec3_new(tandem_num_add(v.x, w.x), tandem_num_add(v.y, w.y), tandem_num_add(v.z, w.z));
}

/* v-w. */
static inline tandem_vec3 tandem_vec3_sub(tandem_vec3 v, tandem_vec3 w) {
    return tandem_vec3_new(tandem_num_sub(v.x, w.x), tandem_num_sub(v.y, w.y), tandem_num_sub(v.z, w.z));
}

/* -v. */
static inline tandem_vec3 tandem_vec3_neg(tandem_vec3 v) {
    return tandem_vec3_new(tandem_num_neg(v.x), tandem_num_neg(v.y), tandem_num_neg(v.z));
}

/* v times k. */
static inline tandem_vec3 tandem_vec3_scale(tandem_vec3 v, tandem_num k) {
    return tandem_vec3_new(tandem_num_mul(v.x, k), tandem_num_mul(v.y, k), tandem_num_mul(v.z, k));
}

/* v divided by k, each component as by tandem_num_div. */
static inline tandem_vec3 tandem_vec3_div(tandem_vec3 v, tandem_num k) {
    return tandem_vec3_new(tandem_num_div(v.x, k), tandem_num_div(v.y, k), tandem_num_div(v.z, k));
}

/* Interpolates from v to w, each component as by tandem_num_lerp. */
static inline tandem_vec3 tandem_vec3_lerp(tandem_vec3 v, tandem_vec3 w, tandem_num t) {
    return tandem_vec3_new(tandem_num_lerp(v.x, w.x, t), tandem_num_lerp(v.y, w.y, t), tandem_num_lerp(v.z, w.z, t));
}

/* The dot product, correctly rounded. */
static inline tandem_num tandem_vec3_dot(tandem_vec3 v, tandem_vec3 w) {
    return tandem_detail_narrow_sum((int64_t)v.x * w.x, (int64_t)v.y * w.y, (int64_t)v.z * w.z);
}

/* The right-handed cross product, correctly rounded. */
static inline tandem_vec3 tandem_vec3_cross(tandem_vec3 v, tandem_vec3 w) {
    return tandem_vec3_new(tandem_detail_cross(v.y, w.z, v.z, w.y),
                           tandem_detail_cross(v.z, w.x, v.x, w.z),
                           tandem_detail_cross(v.x, w.y, v.y, w.x));
}

/* The length of v, correctly rounded. */
static inline tandem_num tandem_vec3_len(tandem_vec3 v) {
    return tandem_detail_saturate(tandem_detail_root(tandem_detail_squared_len(v)));
}

/* The distance from v to w, correctly rounded. */
static inline tandem_num tandem_vec3_dist(tandem_vec3 v, tandem_vec3 w) {
    return tandem_detail_saturate(tandem_detail_root(tandem_detail_squared_dist3(v, w)));
}

/* Whether the exact distance from v to w is at most radius. It takes no square root.
 * Nothing is within a negative radius. */
static inline bool tandem_vec3_within(tandem_vec3 v, tandem_vec3 w, tandem_num radius) {
    return radius >= 0 && tandem_detail_squared_dist3(v, w) <= tandem_detail_square(radius);
}

/* The unit vector along v, each component within 0.501 ULP however short or long v
 * is. The zero vector stays zero. */
static inline tandem_vec3 tandem_vec3_normalize(tandem_vec3 v) {
    if ((v.x | v.y | v.z) == 0) return v;
    int64_t stretched[3];
    int64_t length = tandem_detail_stretch(stretched, v);
    return tandem_vec3_new(tandem_num_ratio(stretched[0], length),
                           tandem_num_ratio(stretched[1], length),
                           tandem_num_ratio(stretched[2], length));
}

/* v turned about axis by angle radians, counterclockwise when the axis points at the
 * viewer, each component within 0.501 ULP. The axis may have any length; a zero axis
 * leaves v as it is. */
static inline tandem_vec3 tandem_vec3_rotate(tandem_vec3 v, tandem_vec3 axis, tandem_num angle) {
    if ((axis.x | axis.y | axis.z) == 0) return v;
    int64_t k[3], p[3];
    tandem_detail_unit_q62(k, axis);
    p[0] = tandem_detail_guard(v.x);
    p[1] = tandem_detail_guard(v.y);
    p[2] = tandem_detail_guard(v.z);
    tandem_detail_turn turn = tandem_detail_turn_by(angle);

    /* Rodrigues' formula: p cos + cross(k, p) sin + k dot(k, p) (1-cos). */
    int64_t along = tandem_detail_dot_q62(k, p);
    along -= tandem_detail_mul_q62(along, turn.cosine);
    tandem_num turned[3];
    for (int x = 0; x < 3; x++) {
        int y = (x + 1) % 3, z = (x + 2) % 3;
        int64_t across = tandem_detail_mul_q62(k[y], p[z]) - tandem_detail_mul_q62(k[z], p[y]);
        turned[x] = tandem_detail_unguard(tandem_detail_mul_q62(p[x], turn.cosine) +
                                          tandem_detail_mul_q62(across, turn.sine) +
                                          tandem_detail_mul_q62(k[x], along));
    }
    return tandem_vec3_new(turned[0], turned[1], turned[2]);
}

/* The vector (x, y). */
static inline tandem_vec2 tandem_vec2_new(tandem_num x, tandem_num y) {
    tandem_vec2 v;
    v.x = x;
    v.y = y;
    return v;
}

/* v+w. */
static inline tandem_vec2 tandem_vec2_add(tandem_vec2 v, tandem_vec2 w) {
    return tandem_vec2_new(tandem_num_add(v.x, w.x), tandem_num_add(v.y, w.y));
}

/* v-w. */
static inline tandem_vec2 tandem_vec2_sub(tandem_vec2 v, tandem_vec2 w) {
    return tandem_vec2_new(tandem_num_sub(v.x, w.x), tandem_num_sub(v.y, w.y));
}

/* -v. */
static inline tandem_vec2 tandem_vec2_neg(tandem_vec2 v) { return tandem_vec2_new(tandem_num_neg(v.x), tandem_num_neg(v.y)); }

/* v times k. */
static inline tandem_vec2 tandem_vec2_scale(tandem_vec2 v, tandem_num k) {
    return tandem_vec2_new(tandem_num_mul(v.x, k), tandem_num_mul(v.y, k));
}

/* v divided by k, each component as by tandem_num_div. */
static inline tandem_vec2 tandem_vec2_div(tandem_vec2 v, tandem_num k) {
    return tandem_vec2_new(tandem_num_div(v.x, k), tandem_num_div(v.y, k));
}

/* Interpolates from v to w, each component as by tandem_num_lerp. */
static inline tandem_vec2 tandem_vec2_lerp(tandem_vec2 v, tandem_vec2 w, tandem_num t) {
    return tandem_vec2_new(tandem_num_lerp(v.x, w.x, t), tandem_num_lerp(v.y, w.y, t));
}

/* The dot product, correctly rounded. */
static inline tandem_num tandem_vec2_dot(tandem_vec2 v, tandem_vec2 w) {
    return tandem_detail_narrow_sum((int64_t)v.x * w.x, (int64_t)v.y * w.y, 0);
}

/* v.x*w.y - v.y*w.x, correctly rounded. It is positive when w lies counterclockwise
 * of v, with y pointing up. */
static inline tandem_num tandem_vec2_cross(tandem_vec2 v, tandem_vec2 w) { return tandem_detail_cross(v.x, w.y, v.y, w.x); }

/* The length of v, correctly rounded. */
static inline tandem_num tandem_vec2_len(tandem_vec2 v) { return tandem_vec3_len(tandem_vec3_new(v.x, v.y, 0)); }

/* The distance from v to w, correctly rounded. */
static inline tandem_num tandem_vec2_dist(tandem_vec2 v, tandem_vec2 w) {
    return tandem_detail_saturate(tandem_detail_root(tandem_detail_squared_dist2(v, w)));
}

/* Whether the exact distance from v to w is at most radius. It takes no square root.
 * Nothing is within a negative radius. */
static inline bool tandem_vec2_within(tandem_vec2 v, tandem_vec2 w, tandem_num radius) {
    return radius >= 0 && tandem_detail_squared_dist2(v, w) <= tandem_detail_square(radius);
}

/* The unit vector along v, each component within 0.501 ULP however short or long v
 * is. The zero vector stays zero. */
static inline tandem_vec2 tandem_vec2_normalize(tandem_vec2 v) {
    tandem_vec3 unit = tandem_vec3_normalize(tandem_vec3_new(v.x, v.y, 0));
    return tandem_vec2_new(unit.x, unit.y);
}

/* v turned counterclockwise by angle radians, with y pointing up, each component
 * within 0.501 ULP however long v is. */
static inline tandem_vec2 tandem_vec2_rotate(tandem_vec2 v, tandem_num angle) {
    tandem_detail_turn turn = tandem_detail_turn_by(angle);
    int64_t x = tandem_detail_guard(v.x), y = tandem_detail_guard(v.y);
    return tandem_vec2_new(tandem_detail_unguard(tandem_detail_mul_q62(x, turn.cosine) - tandem_detail_mul_q62(y, turn.sine)),
                           tandem_detail_unguard(tandem_detail_mul_q62(x, turn.sine) + tandem_detail_mul_q62(y, turn.cosine)));
}

/* The direction of v, which is tandem_num_atan2(v.y, v.x). */
static inline tandem_num tandem_vec2_angle(tandem_vec2 v) { return tandem_num_atan2(v.y, v.x); }

/* Adds src[i] times k to each of count dst[i], as when velocities move positions. The
 * arrays may overlap: the result is that of a loop from the first element to the last. */
static inline void tandem_vec2_mul_add(tandem_vec2 *dst, const tandem_vec2 *src, size_t count, tandem_num k) {
    for (size_t i = 0; i < count; i++) dst[i] = tandem_vec2_add(dst[i], tandem_vec2_scale(src[i], k));
}

/* Sets each of count dst[i] to the exact square of the distance from points[i] to
 * center, in square ULP, for ranking points without a square root. A gap of over 32768
 * along an axis counts as 32768, which is still beyond any radius. */
static inline void tandem_vec2_squared_dists(uint64_t *dst, const tandem_vec2 *points, size_t count, tandem_vec2 center) {
    for (size_t i = 0; i < count; i++) dst[i] = tandem_detail_squared_dist2(points[i], center);
}

/* Writes from dst on, in ascending order, each i below count for which points[i] is
 * within radius of center, and returns how many there are. dst needs room for count. */
static inline size_t tandem_vec2_append_within(size_t *dst, const tandem_vec2 *points, size_t count, tandem_vec2 center,
                                               tandem_num radius) {
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        if (tandem_vec2_within(points[i], center, radius)) dst[found++] = i;
    }
    return found;
}

#endif
