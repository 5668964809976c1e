/* What a host can get wrong. */
#include "check.h"

#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static tandem_session *session;
static int64_t now;

static void open_offline(const tandem_game *game, const char *record) {
    tandem_session_config config = {.size = sizeof config, .record_path = record};
    OK(tandem_session_new(game, &duel, NULL, &config, &session));
}

static tandem_result advance(int frames) {
    tandem_result result = TANDEM_OK;
    while (frames-- > 0 && result == TANDEM_OK) result = tandem_session_update_at(session, now += 1000000000 / 240);
    return result;
}

static void handles(const char *unused) {
    world w;
    tandem_game game = game_of(&w, 16, -1);
    open_offline(&game, NULL);
    tandem_session *stale = session;
    OK(tandem_session_close(session));
    open_offline(&game, NULL);
    FAILS(tandem_session_update(stale), TANDEM_ERROR_HANDLE, "closed");
    FAILS(tandem_session_close(stale), TANDEM_ERROR_HANDLE, "closed");
    FAILS(tandem_session_update(NULL), TANDEM_ERROR_HANDLE, "NULL");
    IS(tandem_session_update((tandem_session *)&unused), TANDEM_ERROR_HANDLE);
    FAILS(tandem_transport_close((tandem_transport *)session), TANDEM_ERROR_HANDLE, "no transport");
    tandem_session *made = session;
    IS(tandem_session_new(&game, &duel, (tandem_transport *)stale, NULL, &made), TANDEM_ERROR_HANDLE);
    TRUE(!made);
    FAILS(tandem_session_new(&game, &duel, NULL, NULL, NULL), TANDEM_ERROR_ARGUMENT, "NULL");
    OK(advance(3));
    OK(tandem_session_close(session));
}

static void arguments(const char *unused) {
    (void)unused;
    world w;
    tandem_game game = game_of(&w, 16, -1), lacking = game;
    lacking.load = NULL;
    FAILS(tandem_session_new(&lacking, &duel, NULL, NULL, &session), TANDEM_ERROR_ARGUMENT, "load");
    FAILS(tandem_session_new(&game, NULL, NULL, NULL, &session), TANDEM_ERROR_ARGUMENT, "match is NULL");
    tandem_match match = duel;
    match.players = 1 << 30;
    FAILS(tandem_session_new(&game, &match, NULL, NULL, &session), TANDEM_ERROR_LIMIT, "players");
    match = duel, match.setup = (tandem_bytes){NULL, 1};
    FAILS(tandem_session_new(&game, &match, NULL, NULL, &session), TANDEM_ERROR_ARGUMENT, "setup");
    match = duel, match.game = "other";
    FAILS(tandem_session_new(&game, &match, NULL, NULL, &session), TANDEM_ERROR_GAME, "another game");
    game.inexact = 1;
    FAILS(tandem_session_new(&game, &duel, NULL, NULL, &session), TANDEM_ERROR_ARGUMENT, "drift");
    game.inexact = 0;

    /* A refused config leaves an earlier replay alone. */
    open_offline(&game, "kept.rep");
    OK(advance(10));
    OK(tandem_session_close(session));
    tandem_session_config config = {.size = sizeof config, .record_path = "kept.rep", .window = 61};
    FAILS(tandem_session_new(&game, &duel, NULL, &config, &session), TANDEM_ERROR_LIMIT, "window");
    OK(tandem_replay_verify("kept.rep", &game, NULL));
    config = (tandem_session_config){.size = sizeof config, .mode = 256};
    FAILS(tandem_session_new(&game, &duel, NULL, &config, &session), TANDEM_ERROR_LIMIT, "mode");
    config = (tandem_session_config){.size = sizeof config, .record_path = "no/such\x1b[2J/folder"};
    FAILS(tandem_session_new(&game, &duel, NULL, &config, &session), TANDEM_ERROR_FILE, "folder");
    TRUE(!strchr(tandem_error_message(), '\x1b'));

    open_offline(&game, NULL);
    OK(tandem_session_submit(session, 0, (void *)1, 0));
    IS(tandem_session_submit(session, 0, NULL, 1), TANDEM_ERROR_ARGUMENT);
    IS(tandem_session_submit(session, 0, "x", (size_t)-1), TANDEM_ERROR_LIMIT);
    IS(tandem_session_submit(session, -5, "x", 1), TANDEM_ERROR_ARGUMENT);
    IS(tandem_session_play(session, 0, NULL, 0), TANDEM_ERROR_UNSUPPORTED);
    IS(tandem_session_send(session, 0, "x", 1), TANDEM_ERROR_UNSUPPORTED);
    IS(tandem_session_get_peer(session, 2, &(int32_t){0}), TANDEM_ERROR_LIMIT);
    IS(tandem_session_save(session, "no/folder"), TANDEM_ERROR_FILE);
    OK(tandem_session_close(session));

    tandem_transport *transport;
    tandem_room_config room = {.size = sizeof room, .server = "127.0.0.1:1", .room = "a", .rate = 999, .players = 2};
    FAILS(tandem_room_join(&room, &transport), TANDEM_ERROR_LIMIT, "rate");
    tandem_link_config link = {.size = sizeof link, .address = "0", .key = "hunter2"};
    FAILS(tandem_listen(&link, &transport), TANDEM_ERROR_ARGUMENT, "hexadecimal");
    link.network = TANDEM_NETWORK_IPC, link.address = "taken";
    OK(tandem_listen(&link, &transport));
    FAILS(tandem_listen(&link, &(tandem_transport *){NULL}), TANDEM_ERROR_ADDRESS, "in use");
    OK(tandem_transport_close(transport));
}

static void sizes(const char *unused) {
    (void)unused;
    world w;
    tandem_game game = game_of(&w, 16, -1);
    /* An older program's struct ends earlier, and not a byte after it may be touched. */
    size_t older = offsetof(tandem_game, input);
    game.size = (uint32_t)older;
    void *shorter = memcpy(malloc(older), &game, older);
    open_offline(shorter, NULL);
    free(shorter);
    OK(advance(3));
    uint32_t *part = calloc(1, offsetof(tandem_status, confirmed));
    *part = offsetof(tandem_status, confirmed);
    OK(tandem_session_get_status(session, (void *)part));
    IS(((int64_t *)(void *)part)[1], 3);
    IS(*part, offsetof(tandem_status, confirmed));
    free(part);

    struct { tandem_status status; int64_t more; } newer = {{.size = sizeof newer}, -1};
    OK(tandem_session_get_status(session, &newer.status));
    TRUE(newer.status.frame == 3 && newer.more == 0);
    for (uint32_t size = 0; size <= 8; size += 4) FAILS(tandem_session_get_status(session, &(tandem_status){.size = size}), TANDEM_ERROR_ARGUMENT, "sizeof");
    OK(tandem_session_close(session));

    struct { tandem_session_config config; int64_t more; } later = {{.size = sizeof later}, 0};
    game.size = sizeof game;
    OK(tandem_session_new(&game, &duel, NULL, &later.config, &session));
    OK(advance(1));
    IS(tandem_session_next_event(session, &(tandem_event){0}), TANDEM_ERROR_ARGUMENT);
    OK(tandem_session_next_event(session, &(tandem_event){.size = sizeof(tandem_event)})); /* it was not lost */
    OK(tandem_session_close(session));
    later.more = 1;
    FAILS(tandem_session_new(&game, &duel, NULL, &later.config, &session), TANDEM_ERROR_UNSUPPORTED, "does not know");
}

static int calls;

static void call_back_in(world *w, const char *callback) {
    (void)w;
    calls++;
    FAILS(tandem_session_update(session), TANDEM_ERROR_IN_CALLBACK, "callback");
    IS(tandem_session_close(session), TANDEM_ERROR_IN_CALLBACK);
    IS(tandem_emit(&(tandem_tick){0}, &(tandem_effect){0}), strcmp(callback, "step") == 0 ? TANDEM_ERROR_ARGUMENT : TANDEM_ERROR_NOT_NOW);
}

static void reentry(const char *unused) {
    (void)unused;
    world w;
    tandem_game game = game_of(&w, 16, 20);
    w.inside = call_back_in;
    open_offline(&game, NULL);
    IS(advance(100), TANDEM_ENDED);
    TRUE(calls > 80);
    OK(tandem_session_close(session));
    IS(tandem_fail("outside"), TANDEM_ERROR_NOT_NOW);
    IS(tandem_emit(NULL, NULL), TANDEM_ERROR_NOT_NOW);
}

static const char *failing;

static void fail_once(world *w, const char *callback) {
    IS(calls, 0); /* nothing follows a failure */
    if (w->now.steps >= 10 && strcmp(callback, failing) == 0) calls = tandem_fail("on purpose") == TANDEM_OK;
}

static void failures(const char *unused) {
    (void)unused;
    const char *callbacks[] = {"step", "save", "input", "over"};
    for (size_t i = 0; i < 8; i++) {
        world w;
        tandem_game game = game_of(&w, i < 4 ? 16 : sizeof(state), -1);
        failing = callbacks[i % 4], calls = 0, w.inside = fail_once;
        open_offline(&game, "failed.rep");
        FAILS(advance(100), TANDEM_ERROR_GAME, "on purpose");
        FAILS(advance(1), TANDEM_ERROR_GAME, failing);
        IS(status_of(session).phase, TANDEM_PHASE_OVER);
        IS(tandem_session_save(session, "failed.save"), TANDEM_ERROR_GAME);
        OK(tandem_session_close(session));

        /* The frames before it are kept, and no wrong hash is. */
        tandem_report report = {.size = sizeof report};
        w.inside = NULL;
        tandem_result verdict = tandem_replay_verify("failed.rep", &game, &report);
        TRUE(verdict == TANDEM_OK || verdict == TANDEM_ERROR_INCOMPLETE);
        TRUE(report.frames >= 9);
    }
}

/* A server or a sparse peer asks for the state once more as it closes. */
static void last_state(const char *unused) {
    (void)unused;
    for (int i = 0; i < 4; i++) {
        world w;
        tandem_game game = game_of(&w, 16, -1);
        tandem_server_config server = {.size = sizeof server, .hash_every = 7, .record_path = "last.rep"};
        tandem_session_config peer = {.size = sizeof peer, .mode = TANDEM_MODE_LOCKSTEP, .hash_every = 7, .record_path = "last.rep"};
        OK(i % 2 ? tandem_server_new(&game, &duel, NULL, &server, &session) : tandem_session_new(&game, &duel, NULL, &peer, &session));
        OK(advance(100));
        failing = i < 2 ? "step" : "save", calls = 0, w.inside = fail_once;
        if (i < 2) IS(advance(5), TANDEM_ERROR_GAME);
        IS(rename("last.rep", "moved.rep"), 0);
        IS(tandem_session_close(session), i < 2 ? TANDEM_OK : TANDEM_ERROR_GAME);
        tandem_report report = {.size = sizeof report};
        w.inside = NULL;
        IS(tandem_replay_verify("moved.rep", &game, &report), TANDEM_ERROR_INCOMPLETE);
        TRUE(report.frames > 90);
    }
}

static void after_the_end(const char *unused) {
    (void)unused;
    world w;
    tandem_game game = game_of(&w, 16, -1);
    tandem_server_config config = {.size = sizeof config};
    OK(tandem_server_new(&game, &duel, NULL, &config, &session));
    OK(advance(10));
    OK(tandem_session_finish(session));
    IS(advance(100), TANDEM_ENDED);
    uint64_t hash = ending_of(session).hash;
    calls = 0, w.inside = call_back_in, w.now.mix++;
    IS(tandem_session_submit(session, 0, "x", 1), TANDEM_ERROR_NOT_NOW);
    IS(tandem_session_kick(session, 1), TANDEM_ERROR_NOT_NOW);
    OK(tandem_session_leave(session));
    IS(ending_of(session).hash, hash);
    umask(022);
    OK(tandem_session_save(session, "ended.sav"));
    OK(tandem_session_close(session));
    IS(calls, 0);
    struct stat saved;
    IS(stat("ended.sav", &saved), 0);
    IS(saved.st_mode & 0777, 0644);

    game = game_of(&w, 16, 20);
    failing = "rank", calls = 0, w.inside = fail_once;
    open_offline(&game, NULL);
    IS(advance(100), TANDEM_ERROR_GAME);
    IS(tandem_session_set_delay(session, 3, 3), TANDEM_ERROR_NOT_NOW);
    OK(tandem_session_close(session));

    game = game_of(&w, 16, -1);
    w.inside = NULL;
    open_offline(&game, NULL);
    OK(tandem_session_set_delay(session, 3, 3));
    OK(advance(10));
    tandem_stats stats = {.size = sizeof stats};
    OK(tandem_session_get_stats(session, &stats));
    IS(stats.delay, 3);
    OK(tandem_session_leave(session));
    IS(tandem_session_pause(session), TANDEM_ERROR_NOT_NOW);
    IS(advance(100), TANDEM_ENDED);
    OK(tandem_session_close(session));
}

static size_t greedy(void *user, uint8_t *dst, size_t capacity) { return (void)dst, user == (void *)1 ? capacity + 1 : (size_t)-1; }
static size_t too_much(void *user, int32_t player, int64_t frame, uint8_t *dst) { return (void)user, (void)player, (void)frame, (void)dst, 257; }

static void lengths(const char *unused) {
    (void)unused;
    tandem_game game = {.size = sizeof game, .user = (void *)1, .step = step, .save = greedy, .load = load};
    FAILS(tandem_session_new(&game, &duel, NULL, NULL, &session), TANDEM_ERROR_GAME, "asked for more");
    game.user = (void *)2;
    FAILS(tandem_session_new(&game, &duel, NULL, NULL, &session), TANDEM_ERROR_LIMIT, "save");
    world w;
    game = game_of(&w, 16, -1);
    game.input = too_much;
    open_offline(&game, NULL);
    FAILS(advance(5), TANDEM_ERROR_LIMIT, "input");
    OK(tandem_session_close(session));
}

static void forking(const char *unused) {
    (void)unused;
    world w;
    tandem_game game = game_of(&w, 16, -1);
    open_offline(&game, NULL);
    if (fork() == 0) {
        FAILS(advance(1), TANDEM_ERROR_FORKED, "fork");
        IS(tandem_session_new(&game, &duel, NULL, NULL, &session), TANDEM_ERROR_FORKED);
        IS(tandem_module_close(NULL), TANDEM_ERROR_FORKED);
        _exit(session != NULL);
    }
    int status;
    TRUE(wait(&status) > 0 && status == 0);
    OK(advance(1));
    OK(tandem_session_close(session));
}

static void anywhere(void *user, const tandem_tick *tick) { (void)tick, ++*(int *)user; }
static size_t nothing(void *user, uint8_t *dst, size_t capacity) { return (void)user, (void)dst, (void)capacity, 0; }

static void *update_until_closed(void *unused) {
    tandem_result result;
    while ((result = tandem_session_update(session)) == TANDEM_OK) tandem_session_next_event(session, &(tandem_event){.size = sizeof(tandem_event)});
    FAILS(result, TANDEM_ERROR_HANDLE, "session");
    return unused;
}

static void *wait_until_closed(void *transport) {
    tandem_result result = tandem_transport_ready(transport, TANDEM_FOREVER);
    IS(result == TANDEM_OK ? tandem_transport_wait(transport, TANDEM_FOREVER) : result, TANDEM_ERROR_HANDLE);
    return NULL;
}

static void threads(const char *unused) {
    (void)unused;
    int steps = 0;
    tandem_game game = {.size = sizeof game, .user = &steps, .step = anywhere, .save = nothing, .load = load};
    char key[TANDEM_TEXT_SIZE];
    OK(tandem_key_new(key));
    tandem_transport *listening, *dialling;
    OK(tandem_listen(&(tandem_link_config){.size = sizeof(tandem_link_config), .key = key, .address = "0"}, &listening));
    OK(tandem_dial(&(tandem_link_config){.size = sizeof(tandem_link_config), .network = TANDEM_NETWORK_IPC, .address = "nobody", .timeout_ms = TANDEM_FOREVER}, &dialling));
    IS(tandem_transport_ready(dialling, 1), TANDEM_PENDING);
    IS(tandem_session_new(&game, &duel, dialling, NULL, &session), TANDEM_ERROR_NOT_NOW);
    open_offline(&game, NULL);
    tandem_session *server; /* which keeps the links that a thread waits on */
    OK(tandem_server_new(&game, &duel, listening, NULL, &server));

    pthread_t others[5];
    for (int i = 0; i < 5; i++) IS(pthread_create(&others[i], NULL, i < 3 ? update_until_closed : wait_until_closed, i == 3 ? listening : dialling), 0);
    while (status_of(session).frame < 20) poll(NULL, 0, 1);
    OK(tandem_session_close(session));
    OK(tandem_transport_close(listening));
    OK(tandem_transport_close(dialling));
    for (int i = 0; i < 5; i++) pthread_join(others[i], NULL);
    OK(tandem_session_close(server));
    TRUE(steps >= 20);
    TRUE(strstr(tandem_error_message(), "not ready")); /* the other threads' errors were their own */
}

int main(int argc, char **argv) {
    const test tests[] = {{"handles", handles}, {"arguments", arguments}, {"sizes", sizes}, {"reentry", reentry}, {"failures", failures},
                          {"last_state", last_state}, {"after_the_end", after_the_end}, {"lengths", lengths},
                          {"forking", forking}, {"threads", threads}, {NULL, NULL}};
    return run_tests(tests, argc, argv);
}
