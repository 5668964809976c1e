/* Part of tandem_fixed.h: numbers as decimal text, whatever the locale. */
#ifndef TANDEM_DETAIL_FIXED_TEXT_H
#define TANDEM_DETAIL_FIXED_TEXT_H

#include "tandem_fixed_num.h"

/* The bytes that tandem_num_format may write: "-32767.99998" and a NUL. */
#define TANDEM_NUM_TEXT_SIZE 13

/* What tandem_num_parse made of a text. */
typedef enum tandem_num_parse_status {
    TANDEM_NUM_PARSE_OK = 0,
    TANDEM_NUM_PARSE_SYNTAX = 1, /* not a decimal; the result is 0 */
    TANDEM_NUM_PARSE_RANGE = 2   /* does not fit once rounded; the result is saturated */
} tandem_num_parse_status;

/* Writes the digits of value from the place of the given power of ten down, and returns their end. */
static inline char *tandem_detail_put_digits(char *dst, int64_t value, int64_t place) {
    for (; place > 0; place /= 10) *dst++ = (char)('0' + value / place % 10);
    return dst;
}

/* Writes the shortest decimal that parses back to a, the nearest if there are several,
 * and a NUL. It has at most five places and no exponent. dst needs room for
 * TANDEM_NUM_TEXT_SIZE bytes. Returns the length without the NUL. */
static inline size_t tandem_num_format(char *dst, tandem_num a) {
    int64_t raw = tandem_detail_times_sign(a, a), whole = raw >> 16, fraction = raw % TANDEM_NUM_ONE;
    int64_t place = 1;
    char *end = dst;
    if (a < 0) *end++ = '-';
    while (place * 10 <= whole) place *= 10;
    end = tandem_detail_put_digits(end, whole, place);
    if (fraction != 0) {
        int64_t scale = 10;
        while (tandem_num_ratio(tandem_detail_round_shift(fraction * scale, 16), scale) != fraction) scale *= 10;
        *end++ = '.';
        end = tandem_detail_put_digits(end, tandem_detail_round_shift(fraction * scale, 16), scale / 10);
    }
    *end = '\0';
    return (size_t)(end - dst);
}

/* A text, and the index of the first byte not yet read. */
typedef struct { const char *text; size_t at, length; } tandem_detail_scanner;

/* Reads the next byte if it is from lo to hi. */
static inline bool tandem_detail_accept(tandem_detail_scanner *in, char lo, char hi) {
    if (in->at == in->length || in->text[in->at] < lo || in->text[in->at] > hi) return false;
    in->at++;
    return true;
}

static inline void tandem_detail_skip_space(tandem_detail_scanner *in) {
    while (tandem_detail_accept(in, ' ', ' ') || tandem_detail_accept(in, '\t', '\r')) {}
}

static inline int64_t tandem_detail_scan_sign(tandem_detail_scanner *in) {
    return !tandem_detail_accept(in, '+', '+') && tandem_detail_accept(in, '-', '-') ? -1 : 1;
}

static inline int64_t tandem_detail_count_digits(tandem_detail_scanner *in) {
    int64_t count = 0;
    while (tandem_detail_accept(in, '0', '9')) count++;
    return count;
}

/* Reads what follows an e, and reports whether it had digits. */
static inline bool tandem_detail_scan_exponent(tandem_detail_scanner *in, int64_t *exponent) {
    const int64_t beyond_any_text = INT64_C(1) << 47;
    int64_t sign = tandem_detail_scan_sign(in), value = 0;
    size_t first = in->at;
    while (tandem_detail_accept(in, '0', '9')) {
        if (value < beyond_any_text) value = value * 10 + (in->text[in->at - 1] - '0');
    }
    *exponent = sign * value;
    return in->at > first;
}

/* The raw value nearest to digits, of which the first counts 10^power, or one that
 * is out of range if that is. It skips a point among them. */
static inline int64_t tandem_detail_digits_value(const char *digits, size_t length, int64_t power) {
    /* Half an ULP is 5^17/10^17, so every tie ends within 17 places, and since ties
     * round away from zero no later digit can matter. */
    const int64_t places = 17, half_ulp = INT64_C(762939453125);
    int64_t whole = 0, fraction = 0;
    for (size_t i = 0; i < length && power >= -places; i++) {
        if (digits[i] == '.') continue;
        int64_t value = digits[i] - '0';
        if (value != 0) {
            if (power >= 5) return INT64_MAX;
            for (int64_t zeros = power < 0 ? power + places : power; zeros > 0; zeros--) value *= 10;
            *(power < 0 ? &fraction : &whole) += value;
        }
        power--;
    }
    return (whole << 16) + (fraction / half_ulp + 1) / 2;
}

/* Sets *result to the number nearest to a decimal such as "-1.5", ".25" or "1e-3",
 * exactly, however many digits it has. It reads length bytes and needs no NUL. It
 * ignores surrounding ASCII white space. */
static inline tandem_num_parse_status tandem_num_parse(tandem_num *result, const char *text, size_t length) {
    tandem_detail_scanner in;
    in.text = text;
    in.at = 0;
    in.length = length;
    *result = 0;

    tandem_detail_skip_space(&in);
    int64_t sign = tandem_detail_scan_sign(&in), exponent = 0;
    size_t first = in.at;
    int64_t whole_digits = tandem_detail_count_digits(&in);
    int64_t places = tandem_detail_accept(&in, '.', '.') ? tandem_detail_count_digits(&in) : 0;
    size_t end = in.at;
    if (whole_digits + places == 0) return TANDEM_NUM_PARSE_SYNTAX;
    if (tandem_detail_accept(&in, 'e', 'e') || tandem_detail_accept(&in, 'E', 'E')) {
        if (!tandem_detail_scan_exponent(&in, &exponent)) return TANDEM_NUM_PARSE_SYNTAX;
    }
    tandem_detail_skip_space(&in);
    if (in.at != length) return TANDEM_NUM_PARSE_SYNTAX;

    int64_t raw = sign * tandem_detail_digits_value(text + first, end - first, whole_digits - 1 + exponent);
    *result = tandem_detail_saturate(raw);
    return *result == raw ? TANDEM_NUM_PARSE_OK : TANDEM_NUM_PARSE_RANGE;
}

#endif
