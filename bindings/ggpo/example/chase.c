/* Chase is a game that knows only GGPO's API. Bots steer dots after one another for some frames, and
 * each machine prints where that has led:
 *
 *     chase FRAMES PORT PLAYER... [+SPECTATOR...]    a PLAYER is "local" or IP:PORT, a SPECTATOR IP:PORT
 *     chase FRAMES PORT watch PLAYERS IP:PORT
 *     chase FRAMES synctest
 */
#define _POSIX_C_SOURCE 200809L

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <ggponet.h>

enum { DELAY = 2, FRAME_US = 1000000 / 60 };

typedef struct world {
    const char *stage; /* a pointer, which differs between machines and so stays out of the checksum */
    int frame;
    uint32_t x[GGPO_MAX_PLAYERS], catches;
} world;

static world now = {"plain", 0, {0, 64, 128, 192}, 0};
static GGPOSession *ggpo;
static int players, last_frame, last_checksum, rollbacks;
static int64_t next_frame_at;

static int checksum(void) {
    uint32_t sum = now.catches;
    for (int p = 0; p < players; p++) sum = sum * 31 + now.x[p];
    return (int)(sum >> 1);
}

/* The same function serves a new frame and a rollback. */
static bool run_frame(int flags) {
    uint16_t pads[GGPO_MAX_PLAYERS];
    int gone;
    (void)flags;
    if (!GGPO_SUCCEEDED(ggpo_synchronize_input(ggpo, pads, sizeof pads, &gone))) return false;
    for (int p = 0; p < players; p++) {
        now.x[p] = now.x[p] * 3 + pads[p];
        now.catches += !(gone >> p & 1) && now.x[p] % 16 == now.x[(p + 1) % players] % 16;
    }
    if (++now.frame == last_frame) last_checksum = checksum();
    ggpo_advance_frame(ggpo);
    return true;
}

static bool save(unsigned char **buffer, int *len, int *sum, int frame) {
    (void)frame;
    *len = sizeof now;
    *sum = checksum();
    *buffer = malloc(sizeof now);
    return *buffer && memcpy(*buffer, &now, sizeof now);
}

static bool load(unsigned char *buffer, int len) {
    rollbacks++;
    return memcpy(&now, buffer, (size_t)len);
}

static bool on_event(GGPOEvent *event) {
    if (event->code == GGPO_EVENTCODE_RUNNING) puts("running");
    if (event->code == GGPO_EVENTCODE_DISCONNECTED_FROM_PEER) printf("lost %d\n", event->u.disconnected.player);
    if (event->code == GGPO_EVENTCODE_TIMESYNC) next_frame_at += event->u.timesync.frames_ahead * FRAME_US;
    fflush(stdout);
    return true;
}

static int64_t microseconds(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (int64_t)t.tv_sec * 1000000 + t.tv_nsec / 1000;
}

static void check(GGPOErrorCode code) {
    if (!GGPO_SUCCEEDED(code)) {
        fprintf(stderr, "chase: error %d\n", code);
        exit(1);
    }
}

static GGPOPlayer describe(const char *text, int number) {
    GGPOPlayer player = {.size = sizeof player, .type = GGPO_PLAYERTYPE_LOCAL, .player_num = number};
    if (strcmp(text, "local") != 0) {
        player.type = *text == '+' ? GGPO_PLAYERTYPE_SPECTATOR : GGPO_PLAYERTYPE_REMOTE;
        sscanf(text + (*text == '+'), "%31[^:]:%hu", player.u.remote.ip_address, &player.u.remote.port);
    }
    return player;
}

int main(int argc, char **argv) {
    GGPOSessionCallbacks callbacks = {
        .save_game_state = save, .load_game_state = load, .free_buffer = free, .advance_frame = run_frame, .on_event = on_event};
    GGPOPlayerHandle handles[GGPO_MAX_PLAYERS];
    bool local[GGPO_MAX_PLAYERS] = {false};
    while (3 + players < argc && *argv[3 + players] != '+') players++;
    bool watching = argc == 6 && strcmp(argv[3], "watch") == 0;
    if (watching) players = atoi(argv[4]);
    if (argc < 3 || players > GGPO_MAX_PLAYERS) {
        fputs("usage: see the top of chase.c\n", stderr);
        return 2;
    }
    last_frame = atoi(argv[1]);
    unsigned short port = (unsigned short)atoi(argv[2]);

    if (watching) {
        GGPOPlayer host = describe(argv[5], 0);
        check(ggpo_start_spectating(&ggpo, &callbacks, "chase", players, sizeof(uint16_t), port, host.u.remote.ip_address, host.u.remote.port));
    } else if (strcmp(argv[2], "synctest") == 0) {
        GGPOPlayer player = describe("local", players = 1);
        check(ggpo_start_synctest(&ggpo, &callbacks, "chase", players, sizeof(uint16_t), 4));
        check(ggpo_add_player(ggpo, &player, &handles[0]));
        local[0] = true;
    } else {
        check(ggpo_start_session(&ggpo, &callbacks, "chase", players, sizeof(uint16_t), port));
        for (int p = 0; 3 + p < argc; p++) {
            GGPOPlayer player = describe(argv[3 + p], p + 1);
            GGPOPlayerHandle handle;
            check(ggpo_add_player(ggpo, &player, &handle));
            if (player.type == GGPO_PLAYERTYPE_LOCAL && p < players) {
                handles[p] = handle;
                local[p] = true;
                check(ggpo_set_frame_delay(ggpo, handle, DELAY));
            }
        }
    }

    /* A frame is final once so many more have run that no rollback can reach it. A spectator never guesses. */
    int end = last_frame + (watching ? 0 : GGPO_MAX_PREDICTION_FRAMES);
    for (next_frame_at = microseconds(); now.frame < end; next_frame_at += FRAME_US) {
        do check(ggpo_idle(ggpo, 1));
        while (microseconds() < next_frame_at);
        bool ready = true;
        for (int p = 0; p < players && ready; p++) {
            uint16_t pad = (uint16_t)(now.frame / (5 + p) * 7919);
            ready = !local[p] || GGPO_SUCCEEDED(ggpo_add_local_input(ggpo, handles[p], &pad, sizeof pad));
        }
        if (ready) run_frame(0);
    }
    printf("frame %d has checksum %08x, after %d rollbacks\n", last_frame, (unsigned)last_checksum, rollbacks);
    check(ggpo_close_session(ggpo));
    return 0;
}
