/* Part of tandem_fixed.h: numbers and their arithmetic. */
#ifndef TANDEM_DETAIL_FIXED_NUM_H
#define TANDEM_DETAIL_FIXED_NUM_H

#include "tandem_fixed_wide.h"

/* A number from -32768 to just under 32768, in steps of 1/65536.
 *
 * Compare with C's operators, but compute with the functions: + and - can overflow,
 * and * and / ignore the scale. A plain integer is a raw value, so 3 is 3/65536;
 * three is tandem_num_from_int(3) or 3 * TANDEM_NUM_ONE. */
typedef int32_t tandem_num;

/* Common values, each the number nearest to its name. */
#define TANDEM_NUM_EPSILON INT32_C(1) /* the smallest step */
#define TANDEM_NUM_HALF INT32_C(32768)
#define TANDEM_NUM_ONE INT32_C(65536)
#define TANDEM_NUM_HALF_PI INT32_C(102944)
#define TANDEM_NUM_PI INT32_C(205887)
#define TANDEM_NUM_TWO_PI INT32_C(411775)
#define TANDEM_NUM_MAX INT32_MAX /* 32767.99998 */
#define TANDEM_NUM_MIN INT32_MIN /* -32768 */

/* n, saturated. */
static inline tandem_num tandem_num_from_int(int64_t n) {
    return tandem_detail_saturate(tandem_detail_shift_up(tandem_detail_saturate(n), 16));
}

/* n/d, correctly rounded: tandem_num_ratio(9, 10) is 0.9. Only the quotient need
 * fit. A zero d behaves as in tandem_num_div. */
static inline tandem_num tandem_num_ratio(int64_t n, int64_t d) {
    if (n == 0) return 0;
    return tandem_detail_quotient(tandem_detail_magnitude(n), tandem_detail_magnitude(d), (n < 0) != (d < 0));
}

/* The number nearest to f, saturated; NaN gives 0. The conversion is the same on
 * every CPU, but a computed f may not be, so keep it for constants and loaded data. */
static inline tandem_num tandem_num_from_double(double f) {
    /* Read as IEEE 754 bits, which neither a rounding mode nor -ffast-math can sway. */
    uint64_t bits = 0;
    for (size_t i = 0; i < sizeof bits; i++) ((unsigned char *)&bits)[i] = ((const unsigned char *)&f)[i];
    uint64_t leading_one = UINT64_C(1) << 52, fraction = bits & (leading_one - 1);
    int exponent = (int)(bits >> 52 & 0x7ff) - 1023;
    bool negative = bits >> 63 != 0, is_nan = exponent == 1024 && fraction != 0;

    if (is_nan || exponent < -17) return 0;
    if (exponent >= 15) return negative ? TANDEM_NUM_MIN : TANDEM_NUM_MAX;
    int64_t raw = tandem_detail_round_shift((int64_t)(leading_one | fraction), 52 - 16 - exponent);
    return tandem_detail_saturate(negative ? -raw : raw);
}

/* a without its fraction, rounded toward zero. For the cell of a grid, take
 * tandem_num_floor first. */
static inline int32_t tandem_num_to_int(tandem_num a) { return a / TANDEM_NUM_ONE; }

/* a exactly, for drawing. */
static inline double tandem_num_to_double(tandem_num a) { return (double)a / TANDEM_NUM_ONE; }

/* a+b. */
static inline tandem_num tandem_num_add(tandem_num a, tandem_num b) { return tandem_detail_saturate((int64_t)a + b); }

/* a-b. */
static inline tandem_num tandem_num_sub(tandem_num a, tandem_num b) { return tandem_detail_saturate((int64_t)a - b); }

/* a*b, correctly rounded. */
static inline tandem_num tandem_num_mul(tandem_num a, tandem_num b) { return tandem_detail_narrow((int64_t)a * b); }

/* a/b, correctly rounded. Dividing by zero saturates by the sign of a, and 0/0 is 0. */
static inline tandem_num tandem_num_div(tandem_num a, tandem_num b) {
    if (b == 0) return a == 0 ? 0 : a < 0 ? TANDEM_NUM_MIN : TANDEM_NUM_MAX;
    return tandem_detail_saturate(tandem_detail_round_shift(tandem_detail_shift_up(a, 17) / b, 1));
}

/* The exact remainder of a/b, with the sign of a. A zero b gives 0. */
static inline tandem_num tandem_num_mod(tandem_num a, tandem_num b) {
    return b == 0 || b == -1 ? 0 : a % b; /* INT32_MIN % -1 traps */
}

/* -a. The negative of TANDEM_NUM_MIN is TANDEM_NUM_MAX. */
static inline tandem_num tandem_num_neg(tandem_num a) { return tandem_detail_saturate(-(int64_t)a); }

/* The magnitude of a. That of TANDEM_NUM_MIN is TANDEM_NUM_MAX. */
static inline tandem_num tandem_num_abs(tandem_num a) { return a < 0 ? tandem_num_neg(a) : a; }

/* The greatest whole number that is at most a. */
static inline tandem_num tandem_num_floor(tandem_num a) { return a & -TANDEM_NUM_ONE; }

/* The least whole number that is at least a, or TANDEM_NUM_MAX if that is 32768. */
static inline tandem_num tandem_num_ceil(tandem_num a) {
    return tandem_detail_saturate(((int64_t)a + TANDEM_NUM_ONE - 1) & -TANDEM_NUM_ONE);
}

/* The nearest whole number, with halves away from zero, or TANDEM_NUM_MAX if that is 32768. */
static inline tandem_num tandem_num_round(tandem_num a) { return tandem_num_from_int(tandem_detail_round_shift(a, 16)); }

/* a limited to the range from lo to hi, or lo if lo > hi. */
static inline tandem_num tandem_num_clamp(tandem_num a, tandem_num lo, tandem_num hi) {
    tandem_num capped = a > hi ? hi : a;
    return capped < lo ? lo : capped;
}

/* a + (b-a)*t, correctly rounded: a when t is 0 and b when t is 1. Other values of
 * t extrapolate, and b-a need not fit. */
static inline tandem_num tandem_num_lerp(tandem_num a, tandem_num b, tandem_num t) {
    return tandem_detail_narrow_sum(tandem_detail_shift_up(a, 16), (int64_t)b * t, -(int64_t)a * t);
}

/* The square root of x, correctly rounded, or 0 if x is negative. */
static inline tandem_num tandem_num_sqrt(tandem_num x) {
    return x < 0 ? 0 : (tandem_num)tandem_detail_root((uint64_t)x << 16);
}

#endif
