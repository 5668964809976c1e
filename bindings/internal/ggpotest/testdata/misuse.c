/* What a game can get wrong, and the layout on which a compiled one relies. The argument is a free port. */
#define _POSIX_C_SOURCE 200809L

#include <assert.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <ggponet.h>

static GGPOSession *ggpo;
static int begun, live, running, close_when_running;

static bool begin(const char *name) { return (begun += strcmp(name, "game") == 0); }

/* Its buffers are numbers, and no addresses. */
static bool save(unsigned char **buffer, int *len, int *checksum, int frame) {
    (void)checksum;
    *buffer = (unsigned char *)(size_t)(frame + 1);
    *len = 100;
    assert(++live <= GGPO_MAX_PREDICTION_FRAMES + 2);
    assert(ggpo_advance_frame(ggpo) == GGPO_ERRORCODE_IN_ROLLBACK);
    return true;
}

static void release(void *buffer) { assert(buffer && --live >= 0); }
static bool load(unsigned char *buffer, int len) { return buffer && len; }
static bool advance(int flags) { return flags == 0; }

static bool on_event(GGPOEvent *event) {
    running += event->code == GGPO_EVENTCODE_RUNNING;
    if (close_when_running) assert(ggpo_close_session(ggpo) == GGPO_OK);
    return true;
}

static GGPOSessionCallbacks callbacks = {begin, save, load, NULL, release, advance, on_event};

static void start_alone(unsigned short port) {
    GGPOPlayer player = {.size = sizeof player, .type = GGPO_PLAYERTYPE_LOCAL, .player_num = 2};
    GGPOPlayerHandle handle = 0;
    assert(ggpo_start_session(&ggpo, &callbacks, "game", 1, 4, port) == GGPO_OK);
    assert(ggpo_add_player(ggpo, &player, &handle) == GGPO_ERRORCODE_PLAYER_OUT_OF_RANGE);
    player.player_num = 1;
    assert(ggpo_add_player(ggpo, &player, &handle) == GGPO_OK && handle == 1);
}

int main(int argc, char **argv) {
    assert(argc == 2);
    unsigned short port = (unsigned short)atoi(argv[1]);
    assert(sizeof(GGPOPlayer) == 48 && offsetof(GGPOPlayer, u.remote.port) == 44 && sizeof(GGPOEvent) == 16 && sizeof(GGPONetworkStats) == 24);

    GGPOSession *other = (GGPOSession *)&port;
    GGPOSessionCallbacks none = {0};
    int input = 7, inputs[2] = {1, 1}, frame = 0;
    assert(ggpo_idle(NULL, 0) == GGPO_ERRORCODE_INVALID_SESSION && ggpo_idle(other, 0) == GGPO_ERRORCODE_INVALID_SESSION);
    assert(ggpo_start_session(&other, &none, "game", 2, 4, port) == GGPO_ERRORCODE_INVALID_REQUEST && !other);
    assert(ggpo_start_session(NULL, &callbacks, "game", 2, 4, port) == GGPO_ERRORCODE_INVALID_REQUEST);
    assert(ggpo_start_session(&other, &callbacks, NULL, 17, 4, port) == GGPO_ERRORCODE_INVALID_REQUEST);
    assert(ggpo_start_session(&other, &callbacks, "game", 2, 257, port) == GGPO_ERRORCODE_INVALID_REQUEST);
    assert(ggpo_start_spectating(&other, &callbacks, "game", 2, 4, port, NULL, 1) == GGPO_ERRORCODE_GENERAL_FAILURE);
    setenv("TANDEM_GGPO_RATE", "fast", 1);
    assert(ggpo_start_session(&other, &callbacks, "game", 2, 4, port) == GGPO_ERRORCODE_GENERAL_FAILURE && begun == 0);
    setenv("TANDEM_GGPO_RATE", " 30\r\n", 1);

    start_alone(port);
    assert(ggpo_start_session(&other, &callbacks, "game", 2, 4, port) == GGPO_ERRORCODE_GENERAL_FAILURE && begun == 1);
    assert(ggpo_add_local_input(ggpo, 1, &input, sizeof input) == GGPO_ERRORCODE_NOT_SYNCHRONIZED);
    assert(ggpo_idle(ggpo, 0) == GGPO_OK && running == 1 && live == 0);
    for (int i = 0; i < 100; i++) {
        assert(ggpo_add_local_input(ggpo, 2, &input, sizeof input) == GGPO_ERRORCODE_INVALID_PLAYER_HANDLE);
        assert(ggpo_add_local_input(ggpo, 1, NULL, sizeof input) == GGPO_ERRORCODE_INVALID_REQUEST);
        assert(ggpo_add_local_input(ggpo, 1, &input, sizeof input) == GGPO_OK);
        assert(ggpo_synchronize_input(ggpo, inputs, 3, NULL) == GGPO_ERRORCODE_INVALID_REQUEST);
        assert(ggpo_synchronize_input(ggpo, inputs, sizeof inputs, NULL) == GGPO_OK && inputs[0] == 7 && inputs[1] == 0);
        assert(ggpo_advance_frame(ggpo) == GGPO_OK);
    }
    assert(ggpo_tandem_desync(ggpo, &frame) == GGPO_OK && frame == -1);
    ggpo_log(ggpo, "seven is %d\n", input);

    int status;
    if (fork() == 0) _exit(ggpo_idle(ggpo, 1) != GGPO_ERRORCODE_GENERAL_FAILURE);
    assert(wait(&status) > 0 && status == 0);

    assert(ggpo_close_session(ggpo) == GGPO_OK && live == 0);
    assert(ggpo_close_session(ggpo) == GGPO_ERRORCODE_INVALID_SESSION);

    close_when_running = 1;
    start_alone(port);
    assert(ggpo_idle(ggpo, 0) == GGPO_OK && ggpo_idle(ggpo, 0) == GGPO_ERRORCODE_INVALID_SESSION);
    assert(ggpo_start_session(&other, &callbacks, "game", 2, 4, port) == GGPO_OK); /* the port is free again */
    return ggpo_close_session(other);
}
