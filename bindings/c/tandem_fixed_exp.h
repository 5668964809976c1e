/* Part of tandem_fixed.h: powers and logarithms. */
#ifndef TANDEM_DETAIL_FIXED_EXP_H
#define TANDEM_DETAIL_FIXED_EXP_H

#include "tandem_fixed_num.h"
#include "tandem_fixed_tables.h"

/* Past the exponents at which e^x saturates and rounds to zero. */
#define TANDEM_DETAIL_MAX_EXPONENT 12

/* 2 to a Q58 power between -18 and 18 as a raw value, not yet saturated. It works
 * to 49 bits, since a result may have 31. */
static inline int64_t tandem_detail_exp2(int64_t exponent) {
    int64_t whole = tandem_detail_shift_down(exponent, 58);
    uint64_t fraction = (uint64_t)exponent << 6;
    uint64_t node = tandem_detail_exp2_table[fraction >> 56], rest = fraction << 8 >> 8;

    uint64_t growth = TANDEM_DETAIL_EXP2_TERM4_Q64; /* becomes 2^rest - 1 */
    growth = tandem_detail_mul_q64(rest, growth) + TANDEM_DETAIL_EXP2_TERM3_Q64;
    growth = tandem_detail_mul_q64(rest, growth) + TANDEM_DETAIL_EXP2_TERM2_Q64;
    growth = tandem_detail_mul_q64(rest, growth) + TANDEM_DETAIL_EXP2_TERM1_Q64;
    growth = tandem_detail_mul_q64(rest, growth);

    uint64_t halves = (node + tandem_detail_mul_q64(node, growth)) >> (62 - 17 - whole);
    return (int64_t)((halves + 1) >> 1);
}

/* A logarithm as coarse + ln(1+z), with coarse in Q58, and z in Q62 between 0 and about 2^-8. */
typedef struct { int64_t coarse, z; } tandem_detail_log_parts;

/* raw is from 1 to 2^31. */
static inline tandem_detail_log_parts tandem_detail_split_log(uint64_t raw) {
    int shift = tandem_detail_leading_zeros(raw) - 32;
    int64_t mantissa = (int64_t)(raw << shift); /* Q31, from 1 to 2 */
    const tandem_detail_log_node *node = &tandem_detail_log_table[mantissa >> 23 & 0xff];
    tandem_detail_log_parts parts;
    parts.coarse = (31 - 16 - shift) * TANDEM_DETAIL_LN2_Q58 + node->log_q58;
    parts.z = mantissa * node->reciprocal_q31 - TANDEM_DETAIL_ONE_Q62;
    return parts;
}

/* The logarithm to 54 bits, since a power multiplies its error by up to 2^15. */
static inline int64_t tandem_detail_log_q58(uint64_t raw) {
    const int64_t one = TANDEM_DETAIL_ONE_Q62;
    const int64_t coefficients[6] = {one / 6, one / 5, one / 4, one / 3, one / 2, one};
    tandem_detail_log_parts parts = tandem_detail_split_log(raw);
    int64_t series = 0;
    for (int i = 0; i < 6; i++) series = tandem_detail_mul_q62(parts.z, coefficients[i] - series);
    return parts.coarse + (series >> 4);
}

/* e to the power x, within 0.51 ULP. It saturates above 10.397. */
static inline tandem_num tandem_num_exp(tandem_num x) {
    const tandem_num limit = TANDEM_DETAIL_MAX_EXPONENT * TANDEM_NUM_ONE;
    return tandem_detail_saturate(tandem_detail_exp2(tandem_num_clamp(x, -limit, limit) * TANDEM_DETAIL_LOG2_E_Q42));
}

/* The natural logarithm of x, within 0.51 ULP, or TANDEM_NUM_MIN if x <= 0. */
static inline tandem_num tandem_num_log(tandem_num x) {
    if (x <= 0) return TANDEM_NUM_MIN;
    tandem_detail_log_parts parts = tandem_detail_split_log((uint64_t)x);
    int64_t fine = (parts.z >> 4) - (parts.z >> 33) * (parts.z >> 34); /* z - z*z/2, in Q58 */
    return (tandem_num)tandem_detail_round_shift(parts.coarse + fine, 58 - 16);
}

/* x to the power y, within 0.51 ULP. Any x to the power 0 is 1, and 0 to a negative
 * power is TANDEM_NUM_MAX. A negative x needs a whole y; with any other the result is 0. */
static inline tandem_num tandem_num_pow(tandem_num x, tandem_num y) {
    if (y == 0) return TANDEM_NUM_ONE;
    if (x == 0) return y < 0 ? TANDEM_NUM_MAX : 0;
    if (x < 0 && y != tandem_num_floor(y)) return 0;

    int64_t logarithm = tandem_detail_log_q58(tandem_detail_magnitude(x));
    tandem_detail_product q74 = tandem_detail_mul_wide(tandem_detail_magnitude(logarithm), tandem_detail_magnitude(y));
    int64_t exponent = (int64_t)TANDEM_DETAIL_MAX_EXPONENT << 58;
    if (q74.high < TANDEM_DETAIL_MAX_EXPONENT << 10) exponent = (int64_t)(q74.high << 48 | q74.low >> 16);
    exponent = tandem_detail_mul_q62(tandem_detail_times_sign(exponent, logarithm ^ y), TANDEM_DETAIL_LOG2_E_Q62);

    /* An exact power can be a tie, as 0.5^17 is. A nudge just larger than the error
     * so far makes it round away from zero like any other. */
    const int64_t nudge = 1 << (58 - 48);
    int64_t power = tandem_detail_exp2(exponent + nudge);
    return tandem_detail_saturate(x < 0 && (y & TANDEM_NUM_ONE) != 0 ? -power : power);
}

#endif
