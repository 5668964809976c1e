/* Whole matches, with both sides in this process. The argument is a signal server's address. */
#include "check.h"

typedef struct side {
    world w;
    tandem_game game;
    tandem_transport *transport;
    tandem_session *session;
    tandem_result result;
    int events[64], effects[4], messages, reason;
} side;

static side sides[3];
static side *const a = &sides[0], *const b = &sides[1], *const c = &sides[2];

static void prepare(size_t size, int32_t last_step) {
    memset(sides, 0, sizeof sides);
    for (side *s = a; s <= c; s++) s->game = game_of(&s->w, size, last_step);
}

static void update_all(void) {
    for (side *s = a; s <= c; s++) {
        if (!s->session) continue;
        s->result = tandem_session_update(s->session);
        if (s->result != TANDEM_ENDED) OK(s->result);
        tandem_event event = {.size = sizeof event};
        tandem_effect_event effect = {.size = sizeof effect};
        tandem_bytes message;
        while (tandem_session_next_event(s->session, &event) == TANDEM_OK) {
            s->events[event.kind] += strlen(event.text) > 0;
            if (event.kind == TANDEM_EVENT_LEFT) s->reason = event.reason;
        }
        while (tandem_session_next_effect(s->session, &effect) == TANDEM_OK) s->effects[effect.status] += effect.effect.kind == 7 && effect.effect.args[2] == 3;
        while (tandem_session_next_message(s->session, &message) == TANDEM_OK) s->messages += message.length == 2 && !memcmp(message.data, "hi", 2);
    }
    poll(NULL, 0, 2);
}

#define UNTIL(condition) while (!(condition)) update_all()

static void close_all(void) {
    for (side *s = a; s <= c; s++) {
        if (s->transport) OK(tandem_transport_close(s->transport));
        if (s->session) OK(tandem_session_close(s->session));
        s->transport = NULL, s->session = NULL;
    }
}

static uint64_t agreed_hash(void) {
    UNTIL(a->result && b->result);
    tandem_ending ending = ending_of(a->session);
    IS(ending.kind, TANDEM_AGREED);
    IS(ending_of(b->session).hash, ending.hash);
    IS(a->w.now.mix, b->w.now.mix);
    TRUE(ending.rank_count == 2 && ending.ranks[0] == 1 && ending.ranks[1] == 0);
    return ending.hash;
}

static const char *address_of(tandem_transport *transport) {
    tandem_transport_info info = {.size = sizeof info};
    OK(tandem_transport_get_info(transport, &info));
    return info.address;
}

static void open_mesh(void) {
    char key[TANDEM_TEXT_SIZE];
    OK(tandem_key_new(key));
    tandem_address peers[] = {{"0", 0}, {"0", 1}};
    tandem_link_config link = {.size = sizeof link, .key = key, .peers = peers, .peer_count = 2};
    OK(tandem_mesh(&link, &a->transport));
    peers[0].address = address_of(a->transport), link.local = 1;
    OK(tandem_mesh(&link, &b->transport));
    OK(tandem_transport_impair(b->transport, 15, 2, 0.05));
}

static void check_replay(const char *path, uint64_t hash, int64_t frames) {
    tandem_report report = {.size = sizeof report};
    OK(tandem_replay_verify(path, &c->game, &report));
    IS(report.final_hash, hash);
    IS(report.frames, frames);
}

static void real_time(int32_t mode, size_t size) {
    static uint8_t large[TANDEM_MAX_COMMAND / 4];
    prepare(size, 300);
    open_mesh();
    tandem_session_config config = {.size = sizeof config, .mode = mode, .max_delay = mode == TANDEM_MODE_ROLLBACK ? TANDEM_NO_DELAY : 0};
    OK(tandem_session_new(&b->game, &duel, b->transport, &config, &b->session));
    config.record_path = "match.rep";
    OK(tandem_session_new(&a->game, &duel, a->transport, &config, &a->session));
    FAILS(tandem_session_new(&c->game, &duel, a->transport, NULL, &c->session), TANDEM_ERROR_NOT_NOW, "a session has");
    OK(tandem_transport_close(a->transport)); /* the session keeps it */
    a->transport = NULL;
    IS(status_of(b->session).phase, TANDEM_PHASE_CONNECTING);
    IS(status_of(b->session).local_players, 2);
    OK(tandem_session_submit(a->session, 0, large, sizeof large));
    OK(tandem_session_submit(b->session, 1, "go", 2));
    OK(tandem_session_submit_at(b->session, 1, 100, "later", 5));
    UNTIL(status_of(a->session).confirmed > 110);
    OK(tandem_session_pause(b->session));
    UNTIL(status_of(a->session).phase == TANDEM_PHASE_PAUSED);
    tandem_stats stats = {.size = sizeof stats};
    tandem_peer_stats link = {.size = sizeof link};
    OK(tandem_session_get_stats(b->session, &stats));
    OK(tandem_session_get_peer_stats(b->session, 0, &link));
    IS(tandem_session_get_peer_stats(b->session, 1, &link), TANDEM_NONE);
    TRUE(stats.bytes_received > (int64_t)sizeof large && link.peer == 0 && link.round_trip_ns > 10000000);
    IS(stats.rollbacks > 0, mode == TANDEM_MODE_ROLLBACK);
    OK(tandem_session_resume(a->session));
    uint64_t hash = agreed_hash();
    int64_t frames = ending_of(a->session).frames;
    TRUE(a->w.now.commands == 3 && frames > 300);
    TRUE(b->effects[TANDEM_EFFECT_APPEARED] == 40 && b->effects[TANDEM_EFFECT_CONFIRMED] == 40);
    TRUE(b->events[TANDEM_EVENT_PAUSED] == 1 && b->events[TANDEM_EVENT_FINISHED] == 1 && b->events[TANDEM_EVENT_DESYNC] == 0);
    close_all();
    check_replay("match.rep", hash, frames);
}

static void rollback(const char *unused) { (void)unused, real_time(TANDEM_MODE_ROLLBACK, 200), real_time(TANDEM_MODE_ROLLBACK, sizeof(state)); }
static void lockstep(const char *unused) { (void)unused, real_time(TANDEM_MODE_LOCKSTEP, 200); }

static void kick(const char *unused) {
    (void)unused;
    prepare(200, -1);
    open_mesh();
    for (side *s = a; s <= b; s++) OK(tandem_session_new(&s->game, &duel, s->transport, NULL, &s->session));
    UNTIL(status_of(a->session).confirmed > 0);
    OK(tandem_session_kick(a->session, 1));
    OK(tandem_session_close(b->session));
    b->session = NULL;
    UNTIL(a->events[TANDEM_EVENT_LEFT]);
    IS(a->reason, TANDEM_REASON_KICKED);
    close_all();
}

static int32_t alternate(void *user, int32_t player) { return enter(user, "to_move")->now.steps / 2 % 2 == player; }
static int32_t two_steps(void *user) { return enter(user, "turn_phase")->now.steps % 2 ? TANDEM_TURN_EXECUTION : TANDEM_TURN_PLANNING; }

static void turns(const char *unused) {
    (void)unused;
    prepare(200, 8);
    open_mesh();
    tandem_session_config config = {.size = sizeof config, .mode = TANDEM_MODE_TURNS, .turn_limit_ms = 600000};
    for (side *s = a; s <= b; s++) {
        s->game.to_move = alternate, s->game.turn_phase = two_steps;
        OK(tandem_session_new(&s->game, &duel, s->transport, &config, &s->session));
    }
    tandem_bytes orders[] = {{(const uint8_t *)"e4", 2}, {(const uint8_t *)1, 0}};
    for (int32_t turn = 0; turn < 4; turn++) {
        side *mover = &sides[turn % 2];
        UNTIL(mover->events[TANDEM_EVENT_TURN_BEGAN] == turn + 1);
        IS(status_of(mover->session).phase, TANDEM_PHASE_PLANNING);
        TRUE(status_of(mover->session).to_move == 1u << turn % 2 && status_of(mover->session).time_left_ns > 0);
        OK(tandem_session_play(mover->session, turn % 2, orders, 2));
        IS(tandem_session_play(mover->session, turn % 2, NULL, 0), TANDEM_ERROR_NOT_TO_MOVE);
    }
    agreed_hash();
    IS(b->w.now.commands, 8);
    close_all();
}

static size_t view(void *user, int32_t player, uint8_t *dst, size_t capacity) {
    size_t length = save(user, dst, capacity);
    if (length <= capacity) dst[length - 1] = (uint8_t)(100 + player);
    return length;
}

static int32_t allow(void *user, int32_t player, const uint8_t *command, size_t length) { return (void)user, player == 0 && length > 0 && *command != '!'; }
static void snapshot(void *user, int64_t frames) { enter(user, "snapshot")->snapshots += frames > 0; }

static void serve(int32_t network, const char *address) {
    prepare(sizeof(state), -1);
    char key[TANDEM_TEXT_SIZE], client_key[TANDEM_TEXT_SIZE];
    OK(tandem_key_new(key));
    OK(tandem_key_for_clients(key, client_key));
    tandem_link_config link = {.size = sizeof link, .network = network, .key = key, .address = address};
    OK(tandem_listen(&link, &a->transport));
    link.key = client_key, link.address = *address == '0' ? address_of(a->transport) : address;
    OK(tandem_dial(&link, &b->transport));
    OK(tandem_transport_ready(b->transport, TANDEM_FOREVER));

    tandem_packet packet = {.size = sizeof packet};
    OK(tandem_transport_linked(b->transport, 0));
    IS(tandem_transport_linked(a->transport, 2), TANDEM_NONE);
    IS(tandem_transport_wait(a->transport, 1), TANDEM_NONE);
    IS(tandem_transport_receive(a->transport, &packet), TANDEM_NONE);
    OK(tandem_transport_send(b->transport, 0, "raw", 3));
    OK(tandem_transport_wait(a->transport, TANDEM_FOREVER));
    OK(tandem_transport_receive(a->transport, &packet));
    TRUE(packet.from == 1 && packet.data.length == 3 && !memcmp(packet.data.data, "raw", 3));

    a->game.view = view, a->game.allow_command = allow, b->game.snapshot = snapshot;
    tandem_server_config server = {.size = sizeof server, .wait_for_players = 1, .record_path = "served.rep"};
    tandem_client_config client = {.size = sizeof client, .game = "fold"};
    OK(tandem_server_new(&a->game, &duel, a->transport, &server, &a->session));
    OK(tandem_client_new(&b->game, b->transport, &client, &b->session));
    IS(tandem_session_submit(b->session, 0, "early", 5), TANDEM_ERROR_NOT_NOW);
    IS(tandem_session_send(a->session, 0, "hi", 2), TANDEM_ERROR_NOT_NOW);
    UNTIL(b->w.snapshots > 2);
    int32_t peer;
    OK(tandem_session_get_peer(a->session, 0, &peer));
    TRUE(peer == 1 && b->w.starts == 1 && status_of(b->session).local_players == 1 && status_of(b->session).viewed > 0);
    IS(tandem_session_pause(b->session), TANDEM_ERROR_NOT_ALLOWED);
    IS(tandem_session_finish(b->session), TANDEM_ERROR_UNSUPPORTED);
    OK(tandem_session_submit(b->session, 0, "!cheat", 6));
    OK(tandem_session_submit(b->session, 0, "fair", 4));
    OK(tandem_session_send(a->session, 0, "hi", 2));
    UNTIL(a->w.now.commands == 1 && b->messages == 1 && b->events[TANDEM_EVENT_COMMAND_REFUSED] == 1);
    OK(tandem_session_finish(a->session));
    UNTIL(a->result && b->result);
    TRUE(b->w.now.mix == a->w.now.mix && b->w.now.ballast[4999] == 100 && ending_of(b->session).rank_count == 2);
    tandem_ending ending = ending_of(a->session);
    close_all();
    check_replay("served.rep", ending.hash, ending.frames);
}

static void authority(const char *unused) {
    (void)unused;
    serve(TANDEM_NETWORK_UDP, "0"), serve(TANDEM_NETWORK_TCP, "0"), serve(TANDEM_NETWORK_MULTI, "0");
    serve(TANDEM_NETWORK_IPC, "fold"), serve(TANDEM_NETWORK_SHM, "fold");
}

static tandem_room_config room_at(const char *server, const char *name) {
    return (tandem_room_config){.size = sizeof(tandem_room_config), .server = server, .name = name, .game = "fold", .rate = 240, .players = 2};
}

static void quick_match(const char *server) {
    prepare(200, 200);
    for (side *s = a; s <= b; s++) {
        tandem_room_config room = room_at(server, s == a ? "Ada" : "Bo");
        room.quick = 1, room.regions = s == a ? "eu, us," : " US", room.setup = duel.setup;
        OK(tandem_room_join(&room, &s->transport));
    }
    for (side *s = a; s <= b; s++) {
        OK(tandem_transport_ready(s->transport, TANDEM_FOREVER));
        OK(tandem_session_new(&s->game, NULL, s->transport, NULL, &s->session));
    }
    tandem_transport_info info = {.size = sizeof info};
    tandem_match match = {.size = sizeof match};
    tandem_member member = {.size = sizeof member};
    OK(tandem_transport_get_info(a->transport, &info));
    OK(tandem_transport_get_match(a->transport, &match));
    OK(tandem_transport_get_member(a->transport, 1, &member));
    TRUE(info.stage == TANDEM_STAGE_READY && match.setup.length == 3 && match.seats[member.seat] == member.peer);
    IS(strcmp(member.name, member.local ? "Ada" : "Bo"), 0);

    tandem_room_config room = {.size = sizeof room, .server = server, .room = info.room, .game = "fold", .role = TANDEM_ROLE_WATCHING};
    OK(tandem_room_join(&room, &c->transport));
    OK(tandem_transport_ready(c->transport, TANDEM_FOREVER));
    OK(tandem_session_new(&c->game, NULL, c->transport, NULL, &c->session));
    agreed_hash();
    UNTIL(c->result);
    IS(c->w.now.mix, a->w.now.mix);
    close_all();

    room = room_at(server, NULL), room.room = "nowhere", room.existing = 1;
    OK(tandem_room_join(&room, &a->transport));
    IS(tandem_transport_ready(a->transport, TANDEM_FOREVER), TANDEM_ERROR_NO_ROOM);
    close_all();
}

static tandem_lobby *lobbies[2];
static tandem_lobby_status shown[2];
static int heard;

static void await_lobbies(int32_t phase) {
    do {
        for (int i = 0; i < 2; i++) {
            tandem_chat chat = {.size = sizeof chat};
            shown[i].size = sizeof shown[i];
            OK(tandem_lobby_update(lobbies[i], &shown[i]));
            OK(shown[i].error);
            while (tandem_lobby_next_chat(lobbies[i], &chat) == TANDEM_OK) heard += !strcmp(chat.name, "Ada") && !strcmp(chat.text, "gg");
            if (shown[i].phase == TANDEM_LOBBY_START) {
                OK(tandem_lobby_enter(lobbies[i], &sides[i].transport));
                tandem_session_config bad = {.size = sizeof bad, .record_path = "no/folder"};
                IS(tandem_session_new(&sides[i].game, NULL, sides[i].transport, &bad, &sides[i].session), TANDEM_ERROR_FILE);
                OK(tandem_session_new(&sides[i].game, NULL, sides[i].transport, NULL, &sides[i].session));
            }
        }
        update_all();
    } while (shown[0].phase != phase || shown[1].phase != phase);
}

static void lobby(const char *server) {
    char code[TANDEM_TEXT_SIZE];
    OK(tandem_room_code(code));
    prepare(200, 50);
    for (int i = 0; i < 2; i++) {
        tandem_room_config room = room_at(server, i ? "Bo" : "Ada");
        room.room = code;
        OK(tandem_lobby_open(&room, &lobbies[i]));
        shown[i].size = sizeof shown[i];
        while (shown[i].phase != TANDEM_LOBBY_WAITING) OK(tandem_lobby_update(lobbies[i], &shown[i]));
    }
    IS(tandem_lobby_enter(lobbies[0], &a->transport), TANDEM_ERROR_NOT_NOW);
    IS(tandem_lobby_set_setup(lobbies[1], "x", 1), TANDEM_ERROR_NOT_ALLOWED);
    OK(tandem_lobby_set_setup(lobbies[0], "cave", 4));
    OK(tandem_lobby_set_payload(lobbies[0], "ninja", 5));
    OK(tandem_lobby_say(lobbies[0], TANDEM_NO_PEER, "gg"));
    tandem_member member = {.size = sizeof member};
    while (heard < 2 || shown[1].setup.length != 4 || member.payload.length != 5) {
        await_lobbies(TANDEM_LOBBY_WAITING);
        OK(tandem_lobby_get_member(lobbies[1], 0, &member));
    }
    TRUE(member.owner && !member.local);

    uint64_t last = 0;
    for (int round = 0; round < 3; round++) {
        if (round == 2) prepare(200, -1);
        for (int i = 0; i < 2; i++) OK(tandem_lobby_set_ready(lobbies[i], 1));
        await_lobbies(TANDEM_LOBBY_PLAYING);
        if (round == 2) break;
        await_lobbies(TANDEM_LOBBY_RESULTS);
        uint64_t hash = agreed_hash();
        TRUE(hash != last);
        last = hash;
        OK(tandem_session_close(a->session));
        a->session = NULL;
        IS(tandem_transport_receive(a->transport, &(tandem_packet){.size = sizeof(tandem_packet)}), TANDEM_ERROR_MATCH_OVER);
        close_all();
    }
    /* A lobby that is closed first still lets its session say goodbye. */
    UNTIL(status_of(b->session).confirmed > 0);
    OK(tandem_lobby_close(lobbies[0]));
    OK(tandem_session_close(a->session));
    a->session = NULL;
    UNTIL(b->events[TANDEM_EVENT_LEFT]);
    IS(b->reason, TANDEM_REASON_QUIT);
    close_all();
    OK(tandem_lobby_close(lobbies[1]));
}

static void replays(const char *unused) {
    (void)unused;
    prepare(200, 100);
    tandem_session_config config = {.size = sizeof config, .record_path = "match.rep", .sync_test = 1};
    OK(tandem_session_new(&a->game, &duel, NULL, &config, &a->session));
    for (int64_t frame = 0; frame < 40; frame++) OK(tandem_session_update_at(a->session, frame * 1000000000 / 240 - 5));
    OK(tandem_session_save(a->session, "match.save"));
    uint64_t mix = a->w.now.mix;
    IS(a->w.now.steps, 40);
    close_all();

    config = (tandem_session_config){.size = sizeof config, .resume_path = "match.save"};
    OK(tandem_session_new(&b->game, NULL, NULL, &config, &b->session));
    TRUE(b->w.now.mix == mix && status_of(b->session).frame == 40);
    close_all();
    config.record_path = "./match.save";
    FAILS(tandem_session_new(&b->game, NULL, NULL, &config, &b->session), TANDEM_ERROR_ARGUMENT, "would be lost");
    config.record_path = NULL;
    b->w.size++;
    FAILS(tandem_session_new(&b->game, NULL, NULL, &config, &b->session), TANDEM_ERROR_GAME, "the wrong length");
    IS(tandem_replay_verify("match.rep", &b->game, NULL), TANDEM_ERROR_DIVERGED);

    tandem_playback *playback;
    tandem_playback_status status = {.size = sizeof status};
    tandem_match match = {.size = sizeof match};
    OK(tandem_playback_open("match.rep", &c->game, &playback));
    OK(tandem_playback_get_match(playback, &match));
    OK(tandem_playback_get_status(playback, &status));
    TRUE(match.seed == 9 && status.whole && status.end == 40 && status.frame == 0);
    for (int pass = 0; pass < 2; pass++) {
        int effects = 0;
        while (tandem_playback_step(playback) == TANDEM_OK) {
            while (tandem_playback_next_effect(playback, &(tandem_effect_event){.size = sizeof(tandem_effect_event)}) == TANDEM_OK) effects++;
        }
        IS(tandem_playback_step(playback), TANDEM_ENDED);
        TRUE(effects == 40 && c->w.now.mix == mix);
        OK(tandem_playback_seek(playback, 3));
    }
    IS(tandem_playback_seek(playback, 41), TANDEM_ERROR_LIMIT);
    OK(tandem_playback_close(playback));
    IS(tandem_playback_open("/dev/zero", &c->game, &playback), TANDEM_ERROR_CORRUPT);
    IS(tandem_replay_verify("missing.rep", &c->game, NULL), TANDEM_ERROR_FILE);
}

int main(int argc, char **argv) {
    const test tests[] = {{"rollback", rollback}, {"lockstep", lockstep}, {"kick", kick}, {"turns", turns}, {"authority", authority},
                          {"quick_match", quick_match}, {"lobby", lobby}, {"replays", replays}, {NULL, NULL}};
    return run_tests(tests, argc, argv);
}
