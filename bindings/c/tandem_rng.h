/* A random number generator that lives in game state, with the same draws as
 * Tandem's Go package rng. They are the same on every platform, are part of the
 * replay format, and never change between releases.
 *
 * Take one draw in a statement. C does not say which of two arguments or operands
 * comes first, and compilers differ, so f(tandem_rng_fixed(r), tandem_rng_fixed(r))
 * is a desync.
 *
 * The generator is Blackman and Vigna's xoshiro256**, filled by SplitMix64. It is
 * not cryptographic: every peer can compute every future draw.
 *
 * Like tandem_fixed.h, this is C99 and C++11, with nothing to link.
 */
#ifndef TANDEM_DETAIL_RNG_H
#define TANDEM_DETAIL_RNG_H

#include "tandem_fixed_num.h"

/* A generator: four integers and nothing else, so it is saved, hashed and rolled back
 * with the struct that holds it. A copy continues with the same draws as the original.
 * One that is all zeros draws as tandem_rng_new(0) does. */
typedef struct tandem_rng { uint64_t s0, s1, s2, s3; } tandem_rng;

/* The bytes of an encoded generator. */
#define TANDEM_RNG_ENCODED_SIZE 32

static inline uint64_t tandem_detail_split_mix(uint64_t *state) {
    uint64_t z = *state += UINT64_C(0x9e3779b97f4a7c15);
    z = (z ^ z >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    z = (z ^ z >> 27) * UINT64_C(0x94d049bb133111eb);
    return z ^ z >> 31;
}

static inline tandem_rng tandem_detail_fill_rng(uint64_t first, uint64_t mix) {
    tandem_rng r;
    r.s0 = first;
    r.s1 = tandem_detail_split_mix(&mix);
    r.s2 = tandem_detail_split_mix(&mix);
    r.s3 = tandem_detail_split_mix(&mix);
    return r;
}

static inline uint64_t tandem_detail_rotate_left(uint64_t v, int n) { return v << n | v >> (64 - n); }

/* The generator for seed, usually the match's. */
static inline tandem_rng tandem_rng_new(uint64_t seed) {
    uint64_t first = tandem_detail_split_mix(&seed);
    return tandem_detail_fill_rng(first, seed);
}

/* One of 2^64 generators for seed, independent of each other and of tandem_rng_new(seed).
 * Give one to each system or player, and an extra draw for loot will not change the weather. */
static inline tandem_rng tandem_rng_stream(uint64_t seed, uint64_t stream_id) {
    uint64_t first = tandem_detail_split_mix(&seed), mix = first + stream_id;
    return tandem_detail_fill_rng(first, tandem_detail_split_mix(&mix));
}

/* 64 random bits. */
static inline uint64_t tandem_rng_uint64(tandem_rng *r) {
    /* xoshiro never enters this state, and would never leave it. */
    if ((r->s0 | r->s1 | r->s2 | r->s3) == 0) *r = tandem_rng_new(0);
    uint64_t s0 = r->s0, s1 = r->s1, s2 = r->s2 ^ s0, s3 = r->s3 ^ s1;
    r->s0 = s0 ^ s3;
    r->s1 = s1 ^ s2;
    r->s2 = s2 ^ s1 << 17;
    r->s3 = tandem_detail_rotate_left(s3, 45);
    return tandem_detail_rotate_left(s1 * 5, 7) * 9;
}

/* A number in [0, n), without bias, or 0 if n is 0. */
static inline uint64_t tandem_rng_uint64n(tandem_rng *r, uint64_t n) {
    /* Lemire's method: scale a draw by n, and redraw the 2^64 mod n values that would
     * favour some results. */
    tandem_detail_product scaled = tandem_detail_mul_wide(tandem_rng_uint64(r), n);
    if (scaled.low < n) {
        uint64_t surplus = (0 - n) % n;
        while (scaled.low < surplus) scaled = tandem_detail_mul_wide(tandem_rng_uint64(r), n);
    }
    return scaled.high;
}

/* A number in [lo, hi), without bias, or lo if hi <= lo. A die is tandem_rng_range(r, 1, 7). */
static inline int64_t tandem_rng_range(tandem_rng *r, int64_t lo, int64_t hi) {
    uint64_t span = hi > lo ? (uint64_t)hi - (uint64_t)lo : 0;
    return tandem_detail_signed((uint64_t)lo + tandem_rng_uint64n(r, span));
}

/* A number in [0, n), without bias, or 0 if n <= 0. */
static inline int64_t tandem_rng_intn(tandem_rng *r, int64_t n) { return tandem_rng_range(r, 0, n); }

/* A number in [lo, hi), each equally likely, or lo if hi <= lo. */
static inline tandem_num tandem_rng_fixed_range(tandem_rng *r, tandem_num lo, tandem_num hi) {
    return (tandem_num)tandem_rng_range(r, lo, hi);
}

/* A number in [0, 1). */
static inline tandem_num tandem_rng_fixed(tandem_rng *r) { return tandem_rng_fixed_range(r, 0, TANDEM_NUM_ONE); }

/* True with probability p: never if p <= 0, always if p >= 1. It takes one draw whatever p is. */
static inline bool tandem_rng_chance(tandem_rng *r, tandem_num p) { return tandem_rng_fixed(r) < p; }

/* Puts count elements in random order, every order equally likely, by calling swap with
 * context and pairs of indexes, which may be equal. It does nothing if count < 2. */
static inline void tandem_rng_shuffle(tandem_rng *r, size_t count, void (*swap)(void *context, size_t i, size_t j),
                                      void *context) {
    for (; count > 1; count--) swap(context, count - 1, (size_t)tandem_rng_uint64n(r, count));
}

/* An index i below count, with probability weights[i] over their sum. A weight of zero
 * is never chosen; if there is no other, it returns -1. */
static inline ptrdiff_t tandem_rng_weighted(tandem_rng *r, const uint32_t *weights, size_t count) {
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) total += weights[i];
    uint64_t ticket = tandem_rng_uint64n(r, total);
    for (size_t i = 0; i < count; i++) {
        if (ticket < weights[i]) return (ptrdiff_t)i;
        ticket -= weights[i];
    }
    return -1;
}

/* Writes the state to dst as four little-endian words, TANDEM_RNG_ENCODED_SIZE bytes, as
 * Go does. On a little-endian machine these are the bytes of the struct itself. */
static inline void tandem_rng_encode(const tandem_rng *r, uint8_t *dst) {
    for (int i = 0; i < 8; i++) {
        dst[i] = (uint8_t)(r->s0 >> 8 * i);
        dst[8 + i] = (uint8_t)(r->s1 >> 8 * i);
        dst[16 + i] = (uint8_t)(r->s2 >> 8 * i);
        dst[24 + i] = (uint8_t)(r->s3 >> 8 * i);
    }
}

/* Restores the state from the bytes of tandem_rng_encode. With any other length it
 * returns false and leaves r unchanged. */
static inline bool tandem_rng_decode(tandem_rng *r, const uint8_t *src, size_t length) {
    if (length != TANDEM_RNG_ENCODED_SIZE) return false;
    uint64_t words[4] = {0, 0, 0, 0};
    for (size_t i = 0; i < length; i++) words[i / 8] |= (uint64_t)src[i] << i % 8 * 8;
    r->s0 = words[0];
    r->s1 = words[1];
    r->s2 = words[2];
    r->s3 = words[3];
    return true;
}

#endif
