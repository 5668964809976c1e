/* A game in C: the sum of each player's inputs. The input 255 makes it fail. */
#include <string.h>

#include <tandem.h>

static struct { uint8_t frames, sums[2]; } state;
static uint8_t bonus; /* the match decides it, so it is not saved */

static void start(void *user, const tandem_match *match) {
    (void)user;
    memset(&state, 0, sizeof state);
    bonus = (uint8_t)match->seed;
}

static void step(void *user, const tandem_tick *tick) {
    (void)user;
    for (int32_t p = 0; p < tick->players; p++) {
        tandem_bytes held = tick->inputs[p].held;
        if (held.length == 0) continue;
        if (held.data[0] == 255) tandem_fail("no such button");
        state.sums[p] = (uint8_t)(state.sums[p] + held.data[0] + bonus);
    }
    tandem_emit(tick, &(tandem_effect){.kind = ++state.frames});
}

static size_t save(void *user, uint8_t *dst, size_t capacity) {
    (void)user;
    if (capacity >= sizeof state) memcpy(dst, &state, sizeof state);
    return sizeof state;
}

static void load(void *user, const uint8_t *src, size_t length) {
    (void)user;
    if (length == sizeof state) memcpy(&state, src, length);
}

const tandem_game sum = {.size = sizeof sum, .start = start, .step = step, .save = save, .load = load};
