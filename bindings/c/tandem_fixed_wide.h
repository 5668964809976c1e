/* Private to tandem_fixed.h: integers wider than a tandem_num. "Qn" means that an
 * integer holds its value times 2^n; a tandem_num is Q16, and a product of two is Q32.
 *
 * C leaves shifts of negative numbers and out-of-range conversions to the compiler,
 * or undefined. The first three functions spell out what Go does.
 */
#ifndef TANDEM_DETAIL_FIXED_WIDE_H
#define TANDEM_DETAIL_FIXED_WIDE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TANDEM_DETAIL_ONE_Q62 (INT64_C(1) << 62)

/* v / 2^n, rounded down. */
static inline int64_t tandem_detail_shift_down(int64_t v, int n) { return v < 0 ? ~(~v >> n) : v >> n; }

/* v * 2^n, which must fit. */
static inline int64_t tandem_detail_shift_up(int64_t v, int n) { return v * (INT64_C(1) << n); }

/* The same bits, as two's complement. */
static inline int64_t tandem_detail_signed(uint64_t bits) {
    return bits <= (uint64_t)INT64_MAX ? (int64_t)bits : ~(int64_t)~bits;
}

static inline uint64_t tandem_detail_magnitude(int64_t v) { return v < 0 ? 0 - (uint64_t)v : (uint64_t)v; }

/* -v if sign is negative, and otherwise v. */
static inline int64_t tandem_detail_times_sign(int64_t v, int64_t sign) { return sign < 0 ? -v : v; }

/* v / 2^n, with ties away from zero. */
static inline int64_t tandem_detail_round_shift(int64_t v, int n) {
    return tandem_detail_shift_down(v - (v < 0) + (INT64_C(1) << (n - 1)), n);
}

typedef struct { uint64_t high, low; } tandem_detail_product;

static inline tandem_detail_product tandem_detail_mul_wide(uint64_t a, uint64_t b) {
    tandem_detail_product product;
#if defined(__GNUC__) && defined(__SIZEOF_INT128__) && !defined(TANDEM_FIXED_PORTABLE)
    product.high = (uint64_t)(__extension__((unsigned __int128)a * b) >> 64);
#else
    uint64_t a_low = a & UINT32_MAX, a_high = a >> 32, b_low = b & UINT32_MAX, b_high = b >> 32;
    uint64_t first = a_high * b_low + (a_low * b_low >> 32);
    uint64_t second = a_low * b_high + (first & UINT32_MAX);
    product.high = a_high * b_high + (first >> 32) + (second >> 32);
#endif
    product.low = a * b;
    return product;
}

/* v must not be 0. */
static inline int tandem_detail_leading_zeros(uint64_t v) {
#if defined(__GNUC__) && !defined(TANDEM_FIXED_PORTABLE)
    return __builtin_clzll(v);
#else
    int zeros = 0;
    for (int width = 32; width > 0; width /= 2) {
        if (v >> (64 - width) == 0) {
            zeros += width;
            v <<= width;
        }
    }
    return zeros;
#endif
}

/* a * b / 2^64. */
static inline uint64_t tandem_detail_mul_q64(uint64_t a, uint64_t b) { return tandem_detail_mul_wide(a, b).high; }

/* a * b / 2^62, truncated toward zero so that results mirror. */
static inline int64_t tandem_detail_mul_q62(int64_t a, int64_t b) {
    tandem_detail_product product = tandem_detail_mul_wide(tandem_detail_magnitude(a), tandem_detail_magnitude(b));
    return tandem_detail_times_sign((int64_t)(product.high << 2 | product.low >> 62), a ^ b);
}

/* The integer nearest to the square root of n, for n up to 3 * 2^62. */
static inline int64_t tandem_detail_root(uint64_t n) {
    if (n == 0) return 0;
    /* The first guess is at most 6.1% high, and three of Heron's steps leave under
     * 2^-39 of the root. None goes below its floor, so r is the answer or one less. */
    int half_bits = (64 - tandem_detail_leading_zeros(n)) / 2;
    uint64_t r = ((UINT64_C(1) << half_bits) + (n >> half_bits)) / 2;
    for (int step = 0; step < 3; step++) r = (r + n / r) / 2;
    return (int64_t)(n > r * r + r ? r + 1 : r);
}

static inline int32_t tandem_detail_saturate(int64_t raw) {
    if (raw > INT32_MAX) return INT32_MAX;
    if (raw < INT32_MIN) return INT32_MIN;
    return (int32_t)raw;
}

/* Rounds a Q32 product to Q16. */
static inline int32_t tandem_detail_narrow(int64_t product) {
    return tandem_detail_saturate(tandem_detail_round_shift(product, 16));
}

/* Rounds the sum of three Q32 products, which may not fit in 64 bits. */
static inline int32_t tandem_detail_narrow_sum(int64_t p, int64_t q, int64_t r) {
    int64_t quarter = tandem_detail_shift_down(p, 2) + tandem_detail_shift_down(q, 2) + tandem_detail_shift_down(r, 2);
    if (tandem_detail_magnitude(quarter) > UINT64_C(1) << 60) return tandem_detail_saturate(quarter);
    /* p + q overflows only when both are 2^62, and then no r brings quarter this low. */
    return tandem_detail_narrow(p + q + r);
}

/* n / d in Q16, correctly rounded and negated on request, for d up to 2^63. A zero d saturates. */
static inline int32_t tandem_detail_quotient(uint64_t n, uint64_t d, bool negative) {
    uint64_t halves;
    if (n >> 16 >= d) return negative ? INT32_MIN : INT32_MAX;
    if (n >> (64 - 17) == 0) {
        halves = (n << 17) / d;
    } else {
        /* Long division, since dividing 128 bits would call the compiler's library. */
        uint64_t rest = n % d;
        halves = n / d;
        for (int bit = 0; bit < 17; bit++) {
            uint64_t digit = 2 * rest >= d;
            halves = 2 * halves + digit;
            rest = 2 * rest - (d & (0 - digit));
        }
    }
    int64_t raw = (int64_t)((halves + 1) >> 1);
    return tandem_detail_saturate(negative ? -raw : raw);
}

#endif
