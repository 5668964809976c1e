/* Tug, the smallest whole game: two machines pull on a rope. It plays against examples/tug, which has
 * the same rules in Go, or against another copy of itself:
 *
 *     tug SERVER ROOM REPLAY
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <tandem.h>
#include <tandem_fixed.h>
#include <tandem_rng.h>

#ifdef _WIN32
#include <windows.h>
static void wait_for_display(void) { Sleep(16); }
#else
#include <poll.h>
static void wait_for_display(void) { poll(NULL, 0, 16); }
#endif

/* The whole state. It has no pointers and no padding, so on little-endian machines its bytes can be
 * saved as they are. */
typedef struct tug {
    tandem_num rope;
    int32_t frames;
    tandem_rng luck;
} tug;

static void start(void *user, const tandem_match *match) {
    tug *game = user;
    *game = (tug){.luck = tandem_rng_new(match->seed)};
    if (strcmp(match->game, "tug") != 0) tandem_fail("the match is not of tug");
}

/* step may use nothing but the state and the tick. */
static void step(void *user, const tandem_tick *tick) {
    tug *game = user;
    for (int32_t p = 0; p < tick->players; p++) {
        tandem_bytes held = tick->inputs[p].held;
        if (held.length > 0 && held.data[0] == 1) {
            tandem_num pull = tandem_num_mul(tandem_rng_fixed(&game->luck), tandem_num_from_int(2 * p - 1));
            game->rope = tandem_num_add(game->rope, pull);
        }
    }
    game->frames++;
}

static size_t save(void *user, uint8_t *dst, size_t capacity) {
    if (capacity >= sizeof(tug)) memcpy(dst, user, sizeof(tug));
    return sizeof(tug);
}

static void load(void *user, const uint8_t *src, size_t length) {
    if (length == sizeof(tug)) {
        memcpy(user, src, length);
    } else {
        tandem_fail("the state has the wrong length");
    }
}

static int32_t over(void *user) { return ((tug *)user)->frames == 120; }

/* This stands in for a controller. Unlike step, it may do anything. */
static size_t read_pad(void *user, int32_t player, int64_t frame, uint8_t *dst) {
    (void)user, (void)player, (void)frame;
    dst[0] = (uint8_t)(rand() % 2);
    return 1;
}

static void check(tandem_result result) {
    if (result < 0) {
        fprintf(stderr, "tug: %s\n", tandem_error_message());
        exit(1);
    }
}

int main(int argc, char **argv) {
    if (argc != 4) {
        fprintf(stderr, "usage: tug SERVER ROOM REPLAY\n");
        return 2;
    }
    tug world;
    tandem_game game = {.size = sizeof game, .user = &world, .step = step, .save = save, .load = load,
                        .start = start, .input = read_pad, .over = over};
    tandem_room_config room = {.size = sizeof room, .server = argv[1], .room = argv[2],
                               .game = "tug", .version = "1", .rate = 60, .players = 2};
    /* The other may be a stranger. */
    tandem_session_config config = {.size = sizeof config, .record_path = argv[3],
                                    .kick = TANDEM_BY_NOBODY, .pause = TANDEM_BY_NOBODY, .finish = TANDEM_BY_NOBODY};
    tandem_transport *transport;
    tandem_session *session;
    check(tandem_room_join(&room, &transport));
    check(tandem_transport_ready(transport, TANDEM_FOREVER));
    check(tandem_session_new(&game, NULL, transport, &config, &session));

    tandem_result result;
    do {
        result = tandem_session_update(session);
        tandem_event event = {.size = sizeof event};
        while (tandem_session_next_event(session, &event) == TANDEM_OK) puts(event.text);
        wait_for_display(); /* draw the world here */
    } while (result == TANDEM_OK);
    check(tandem_session_close(session));
    check(tandem_transport_close(transport));
    check(result);

    tandem_report report = {.size = sizeof report};
    check(tandem_replay_verify(argv[3], &game, &report));
    printf("verified %" PRId64 " frames, hash %016" PRIx64 "\n", report.frames, report.final_hash);
    return 0;
}
