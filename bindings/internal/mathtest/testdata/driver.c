/* Reads lines of "function arguments", as in conformance/vectors, and prints a line of
 * results for each, with a space before every word. It is both C and C++. */
#ifdef _WIN32
#include <windows.h> /* for its macros, which the headers must survive */
#endif

#include "tandem_fixed.h"
#include "tandem_rng.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_WORDS = 64, DRAWS = 6 };

static char *words[MAX_WORDS]; /* the function, then its arguments from 1 on */
static size_t word_count;

static void fail(const char *problem) {
    fprintf(stderr, "%s: %s\n", problem, words[0]);
    exit(1);
}

static const char *word(size_t i) {
    if (i >= word_count) fail("too few arguments");
    return words[i];
}

static int64_t integer(size_t i) { return strtoll(word(i), NULL, 10); }
static uint64_t natural(size_t i) { return strtoull(word(i), NULL, 10); }
static tandem_num num(size_t i) { return (tandem_num)integer(i); }
static tandem_vec2 vec2(size_t i) { return tandem_vec2_new(num(i), num(i + 1)); }
static tandem_vec3 vec3(size_t i) { return tandem_vec3_new(num(i), num(i + 1), num(i + 2)); }

/* A double travels as its bits. */
static double real(size_t i) {
    uint64_t bits = natural(i);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Bytes travel as an x and then hex. They get a block of their exact size, for the
 * address sanitizer to guard, or NULL if there are none. */
static uint8_t *bytes(size_t i, size_t *length) {
    const char *hex = word(i) + 1;
    *length = strlen(hex) / 2;
    uint8_t *block = *length == 0 ? NULL : (uint8_t *)malloc(*length);
    for (size_t at = 0; at < *length; at++) {
        char pair[3] = {hex[2 * at], hex[2 * at + 1], 0};
        block[at] = (uint8_t)strtoul(pair, NULL, 16);
    }
    return block;
}

/* Reads the vectors from word i to the end of the line. */
static size_t points_from(size_t i, tandem_vec2 *points) {
    size_t count = 0;
    for (; i < word_count; i += 2) points[count++] = vec2(i);
    return count;
}

static void put(int64_t v) { printf(" %" PRId64, v); }
static void put_natural(uint64_t v) { printf(" %" PRIu64, v); }
static void put_text(const char *text) { printf(" %s", text); }
static void put_bool(bool v) { put_text(v ? "true" : "false"); }
static void put2(tandem_vec2 v) { put(v.x), put(v.y); }
static void put3(tandem_vec3 v) { put(v.x), put(v.y), put(v.z); }

static void put_real(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    put_natural(bits);
}

static void put_bytes(const uint8_t *block, size_t length) {
    put_text("x");
    for (size_t i = 0; i < length; i++) printf("%02x", block[i]);
}

static void constants(void) {
    static const tandem_num all[] = {TANDEM_NUM_EPSILON, TANDEM_NUM_HALF,   TANDEM_NUM_ONE, TANDEM_NUM_HALF_PI,
                                     TANDEM_NUM_PI,      TANDEM_NUM_TWO_PI, TANDEM_NUM_MAX, TANDEM_NUM_MIN};
    for (size_t i = 0; i < sizeof all / sizeof all[0]; i++) put(all[i]);
}

static void format(void) {
    char text[TANDEM_NUM_TEXT_SIZE];
    size_t length = tandem_num_format(text, num(1));
    put_text(length == strlen(text) ? text : "wrong length");
}

static void parse(void) {
    size_t length;
    uint8_t *text = bytes(1, &length);
    tandem_num result = 1;
    tandem_num_parse_status status = tandem_num_parse(&result, (const char *)text, length);
    put(result);
    put_text(status == TANDEM_NUM_PARSE_OK ? "ok" : status == TANDEM_NUM_PARSE_RANGE ? "range" : "syntax");
    free(text);
}

/* The golden vectors give a slice function one element at a time. */
static void mul_add_one(void) {
    tandem_vec2 position = vec2(1), step = vec2(3);
    tandem_vec2_mul_add(&position, &step, 1, num(5));
    put2(position);
}

static void squared_dists_one(void) {
    tandem_vec2 point = vec2(1);
    uint64_t squared;
    tandem_vec2_squared_dists(&squared, &point, 1, vec2(3));
    put_natural(squared);
}

static void append_within_one(void) {
    tandem_vec2 point = vec2(1);
    size_t found;
    put_bool(tandem_vec2_append_within(&found, &point, 1, vec2(3), num(5)) == 1);
}

/* Arguments: where dst and src start among the points, count, k, points. */
static void mul_add_many(void) {
    tandem_vec2 points[MAX_WORDS];
    size_t count = points_from(5, points);
    tandem_vec2_mul_add(points + natural(1), points + natural(2), (size_t)natural(3), num(4));
    for (size_t i = 0; i < count; i++) put2(points[i]);
}

static void squared_dists_many(void) {
    tandem_vec2 points[MAX_WORDS];
    uint64_t squares[MAX_WORDS];
    size_t count = points_from(3, points);
    tandem_vec2_squared_dists(squares, points, count, vec2(1));
    for (size_t i = 0; i < count; i++) put_natural(squares[i]);
}

static void append_within_many(void) {
    tandem_vec2 points[MAX_WORDS];
    size_t found[MAX_WORDS], count = points_from(4, points);
    count = tandem_vec2_append_within(found, points, count, vec2(1), num(3));
    for (size_t i = 0; i < count; i++) put_natural(found[i]);
}

/* Arguments 1 and 2 are seed and stream. Stream -1 is none, and -2 the zero value. */
static tandem_rng generator(void) {
    tandem_rng zero = {0, 0, 0, 0};
    if (strcmp(word(2), "-2") == 0) return zero;
    return strcmp(word(2), "-1") == 0 ? tandem_rng_new(natural(1)) : tandem_rng_stream(natural(1), natural(2));
}

static void swap_letters(void *context, size_t i, size_t j) {
    char *letters = (char *)context, held = letters[i];
    letters[i] = letters[j];
    letters[j] = held;
}

static void shuffle(tandem_rng *r) {
    char letters[MAX_WORDS];
    snprintf(letters, sizeof letters, "%s", word(3));
    tandem_rng_shuffle(r, strlen(letters), swap_letters, letters);
    put_text(letters);
}

static void weighted(tandem_rng *r) {
    uint32_t weights[MAX_WORDS] = {0};
    for (size_t i = 3; i < word_count; i++) weights[i - 3] = (uint32_t)natural(i);
    put(tandem_rng_weighted(r, weights, word_count - 3));
}

static void encode(tandem_rng *r) {
    const uint16_t one = 1;
    bool little_endian = *(const uint8_t *)&one == 1;
    uint8_t encoded[TANDEM_RNG_ENCODED_SIZE];
    tandem_rng_encode(r, encoded);
    if (sizeof *r != sizeof encoded || (little_endian && memcmp(r, encoded, sizeof encoded) != 0)) fail("wrong layout");
    put_bytes(encoded, sizeof encoded);
    tandem_rng_uint64(r);
}

static void decode(tandem_rng *r) {
    size_t length;
    uint8_t *encoded = bytes(3, &length);
    put_bool(tandem_rng_decode(r, encoded, length));
    put_natural(tandem_rng_uint64(r));
    free(encoded);
}

#define ON(name, action) \
    if (strcmp(words[0], name) == 0) { action; return; }
#define ON_DRAW(name, action) ON(name, tandem_rng r = generator(); for (int i = 0; i < DRAWS; i++) action)

static void answer(void) {
    ON("constants", constants())
    ON("fromint", put(tandem_num_from_int(integer(1))))
    ON("ratio", put(tandem_num_ratio(integer(1), integer(2))))
    ON("fromfloat", put(tandem_num_from_double(real(1))))
    ON("int", put(tandem_num_to_int(num(1))))
    ON("float64", put_real(tandem_num_to_double(num(1))))
    ON("text", format())
    ON("parse", parse())

    ON("neg", put(tandem_num_neg(num(1))))
    ON("abs", put(tandem_num_abs(num(1))))
    ON("floor", put(tandem_num_floor(num(1))))
    ON("ceil", put(tandem_num_ceil(num(1))))
    ON("round", put(tandem_num_round(num(1))))
    ON("sqrt", put(tandem_num_sqrt(num(1))))
    ON("sin", put(tandem_num_sin(num(1))))
    ON("cos", put(tandem_num_cos(num(1))))
    ON("tan", put(tandem_num_tan(num(1))))
    ON("asin", put(tandem_num_asin(num(1))))
    ON("acos", put(tandem_num_acos(num(1))))
    ON("exp", put(tandem_num_exp(num(1))))
    ON("log", put(tandem_num_log(num(1))))
    ON("add", put(tandem_num_add(num(1), num(2))))
    ON("sub", put(tandem_num_sub(num(1), num(2))))
    ON("mul", put(tandem_num_mul(num(1), num(2))))
    ON("div", put(tandem_num_div(num(1), num(2))))
    ON("mod", put(tandem_num_mod(num(1), num(2))))
    ON("atan2", put(tandem_num_atan2(num(1), num(2))))
    ON("pow", put(tandem_num_pow(num(1), num(2))))
    ON("clamp", put(tandem_num_clamp(num(1), num(2), num(3))))
    ON("lerp", put(tandem_num_lerp(num(1), num(2), num(3))))

    ON("add2", put2(tandem_vec2_add(vec2(1), vec2(3))))
    ON("sub2", put2(tandem_vec2_sub(vec2(1), vec2(3))))
    ON("neg2", put2(tandem_vec2_neg(vec2(1))))
    ON("scale2", put2(tandem_vec2_scale(vec2(1), num(3))))
    ON("div2", put2(tandem_vec2_div(vec2(1), num(3))))
    ON("lerp2", put2(tandem_vec2_lerp(vec2(1), vec2(3), num(5))))
    ON("dot2", put(tandem_vec2_dot(vec2(1), vec2(3))))
    ON("cross2", put(tandem_vec2_cross(vec2(1), vec2(3))))
    ON("len2", put(tandem_vec2_len(vec2(1))))
    ON("dist2", put(tandem_vec2_dist(vec2(1), vec2(3))))
    ON("within2", put_bool(tandem_vec2_within(vec2(1), vec2(3), num(5))))
    ON("normalize2", put2(tandem_vec2_normalize(vec2(1))))
    ON("rotate2", put2(tandem_vec2_rotate(vec2(1), num(3))))
    ON("angle2", put(tandem_vec2_angle(vec2(1))))

    ON("add3", put3(tandem_vec3_add(vec3(1), vec3(4))))
    ON("sub3", put3(tandem_vec3_sub(vec3(1), vec3(4))))
    ON("neg3", put3(tandem_vec3_neg(vec3(1))))
    ON("scale3", put3(tandem_vec3_scale(vec3(1), num(4))))
    ON("div3", put3(tandem_vec3_div(vec3(1), num(4))))
    ON("lerp3", put3(tandem_vec3_lerp(vec3(1), vec3(4), num(7))))
    ON("dot3", put(tandem_vec3_dot(vec3(1), vec3(4))))
    ON("cross3", put3(tandem_vec3_cross(vec3(1), vec3(4))))
    ON("len3", put(tandem_vec3_len(vec3(1))))
    ON("dist3", put(tandem_vec3_dist(vec3(1), vec3(4))))
    ON("within3", put_bool(tandem_vec3_within(vec3(1), vec3(4), num(7))))
    ON("normalize3", put3(tandem_vec3_normalize(vec3(1))))
    ON("rotate3", put3(tandem_vec3_rotate(vec3(1), vec3(4), num(7))))

    ON("muladd", mul_add_one())
    ON("squareddists", squared_dists_one())
    ON("appendwithin", append_within_one())
    ON("muladdmany", mul_add_many())
    ON("squareddistsmany", squared_dists_many())
    ON("appendwithinmany", append_within_many())

    ON_DRAW("uint64", put_natural(tandem_rng_uint64(&r)))
    ON_DRAW("uint64n", put_natural(tandem_rng_uint64n(&r, natural(3))))
    ON_DRAW("intn", put(tandem_rng_intn(&r, integer(3))))
    ON_DRAW("range", put(tandem_rng_range(&r, integer(3), integer(4))))
    ON_DRAW("fixed", put(tandem_rng_fixed(&r)))
    ON_DRAW("fixedrange", put(tandem_rng_fixed_range(&r, num(3), num(4))))
    ON_DRAW("chance", put_bool(tandem_rng_chance(&r, num(3))))
    ON_DRAW("weighted", weighted(&r))
    ON_DRAW("shuffle", shuffle(&r))
    ON_DRAW("encode", encode(&r))
    ON_DRAW("decode", decode(&r))
    /* Even an empty range must leave the generator where Go leaves it. */
    ON_DRAW("afterrange", (tandem_rng_range(&r, integer(3), integer(4)), put_natural(tandem_rng_uint64(&r))))
    fail("unknown function");
}

int main(void) {
    static char line[4096];
    while (fgets(line, sizeof line, stdin) != NULL) {
        word_count = 0;
        for (char *next = strtok(line, " \r\n"); next != NULL && strcmp(next, "->") != 0; next = strtok(NULL, " \r\n")) {
            if (word_count == MAX_WORDS) fail("too many arguments");
            words[word_count++] = next;
        }
        if (word_count > 0) answer();
        putchar('\n');
    }
    return 0;
}
