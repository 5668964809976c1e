/* What the test programs share: checks, and a game that folds in all that it is shown. */
#define _POSIX_C_SOURCE 200809L

#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <tandem.h>

static inline void expect(long long got, long long want, const char *what, int line) {
    if (got != want) {
        fprintf(stderr, "line %d: %s is %lld, not %lld (last error: %s)\n", line, what, got, want, tandem_error_message());
        exit(1);
    }
}

#define IS(value, want) expect((long long)(value), (long long)(want), #value, __LINE__)
#define OK(call) IS(call, TANDEM_OK)
#define TRUE(condition) IS(!!(condition), 1)
#define FAILS(call, code, words) (IS(call, code), TRUE(strstr(tandem_error_message(), words)))

typedef struct state {
    uint64_t mix;
    int32_t steps, commands;
    uint8_t ballast[5000]; /* of which the game's size says how much counts */
} state;

typedef struct world {
    state now;
    size_t size;
    int32_t last_step, players, starts, snapshots;
    pthread_t thread;
    void (*inside)(struct world *, const char *callback); /* or NULL */
} world;

static inline world *enter(void *user, const char *callback) {
    world *w = user;
    TRUE(pthread_equal(w->thread, pthread_self()));
    if (w->inside) w->inside(w, callback);
    return w;
}

static inline void fold(state *s, tandem_bytes bytes) {
    for (size_t i = 0; i < bytes.length; i++) s->mix = s->mix * 31 + bytes.data[i];
    s->mix = s->mix * 31 + bytes.length;
}

static inline void step(void *user, const tandem_tick *tick) {
    world *w = enter(user, "step");
    IS(tick->players, w->players);
    for (int32_t p = 0; p < tick->players; p++) {
        const tandem_input *in = &tick->inputs[p];
        fold(&w->now, in->held);
        for (int32_t i = 0; i < in->command_count; i++) fold(&w->now, in->commands[i]);
        w->now.commands += in->command_count;
        w->now.mix += (uint64_t)in->present;
    }
    for (int32_t id = 0; id < (w->now.steps == 5 ? 40 : 0); id++) OK(tandem_emit(tick, &(tandem_effect){7, id, {1, 2, 3}}));
    w->now.ballast[w->now.steps++ % 5000] = (uint8_t)w->now.mix;
}

static inline size_t save(void *user, uint8_t *dst, size_t capacity) {
    world *w = enter(user, "save");
    if (capacity >= w->size) memcpy(dst, &w->now, w->size);
    return w->size;
}

static inline void load(void *user, const uint8_t *src, size_t length) {
    world *w = enter(user, "load");
    if (length == w->size) memcpy(&w->now, src, length);
    else tandem_fail("the wrong length");
}

static inline void start(void *user, const tandem_match *match) {
    world *w = enter(user, "start");
    if (strcmp(match->game, "fold") != 0) tandem_fail("another game");
    w->now = (state){.mix = match->seed};
    fold(&w->now, match->setup);
    w->players = match->players;
    w->starts++;
}

static inline size_t input(void *user, int32_t player, int64_t frame, uint8_t *dst) {
    enter(user, "input");
    size_t length = (size_t)(frame / 4 + player) % 5 * 64;
    memset(dst, (int)(frame / 4), length);
    return length;
}

static inline int32_t over(void *user) {
    world *w = enter(user, "over");
    return w->now.steps == w->last_step;
}

static inline int32_t rank(void *user, int32_t player) { return enter(user, "rank")->players - 1 - player; }

static inline tandem_game game_of(world *w, size_t size, int32_t last_step) {
    *w = (world){.size = size, .last_step = last_step, .thread = pthread_self()};
    return (tandem_game){.size = sizeof(tandem_game), .user = w, .step = step, .save = save, .load = load,
                         .start = start, .input = input, .over = over, .rank = rank};
}

static const tandem_match duel = {.size = sizeof duel, .game = "fold", .rate = 240, .players = 2, .seed = 9, .setup = {(const uint8_t *)"map", 3}};

static inline tandem_status status_of(tandem_session *session) {
    tandem_status status = {.size = sizeof status};
    OK(tandem_session_get_status(session, &status));
    return status;
}

static inline tandem_ending ending_of(tandem_session *session) {
    tandem_ending ending = {.size = sizeof ending};
    OK(tandem_session_get_ending(session, &ending));
    return ending;
}

typedef struct test {
    const char *name;
    void (*run)(const char *argument);
} test;

/* With no argument it lists the tests, and otherwise runs one. */
static inline int run_tests(const test *tests, int argc, char **argv) {
    for (; tests->name; tests++) {
        if (argc == 1) puts(tests->name);
        if (argc == 3 && strcmp(argv[1], tests->name) == 0) return tests->run(argv[2]), 0;
    }
    return argc != 1;
}
