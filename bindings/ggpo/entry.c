/* The functions of ggponet.h. */
#include <stdio.h>

#include "_cgo_export.h"

static GGPOErrorCode refusal(void) {
    border_warn("the library cannot be used after fork: start the child with exec");
    return GGPO_ERRORCODE_GENERAL_FAILURE;
}

#define ENTER(call)                                \
    if (tandem_process_forked()) return refusal(); \
    tandem_process_enter();                        \
    int code = call;                               \
    tandem_process_leave();                        \
    return (GGPOErrorCode)code
#define ID(session) ((uintptr_t)(session))

GGPOErrorCode ggpo_start_session(GGPOSession **session, GGPOSessionCallbacks *cb, const char *game, int num_players, int input_size,
                                 unsigned short localport) {
    if (session) *session = NULL;
    ENTER(goStartSession((uintptr_t *)session, cb, (char *)game, num_players, input_size, localport));
}

GGPOErrorCode ggpo_start_synctest(GGPOSession **session, GGPOSessionCallbacks *cb, const char *game, int num_players, int input_size,
                                  int frames) {
    if (session) *session = NULL;
    ENTER(goStartSyncTest((uintptr_t *)session, cb, (char *)game, num_players, input_size, frames));
}

GGPOErrorCode ggpo_start_spectating(GGPOSession **session, GGPOSessionCallbacks *cb, const char *game, int num_players, int input_size,
                                    unsigned short local_port, const char *host_ip, unsigned short host_port) {
    if (session) *session = NULL;
    ENTER(goStartSpectating((uintptr_t *)session, cb, (char *)game, num_players, input_size, local_port, (char *)host_ip, host_port));
}

GGPOErrorCode ggpo_close_session(GGPOSession *session) { ENTER(goClose(ID(session))); }

GGPOErrorCode ggpo_add_player(GGPOSession *session, GGPOPlayer *player, GGPOPlayerHandle *handle) {
    char host[sizeof player->u.remote.ip_address + 1] = "";
    if (!player) return GGPO_ERRORCODE_INVALID_REQUEST;
    unsigned short port = 0;
    if (player->type != GGPO_PLAYERTYPE_LOCAL) { /* the field need not end in a zero */
        snprintf(host, sizeof host, "%.32s", player->u.remote.ip_address);
        port = player->u.remote.port;
    }
    ENTER(goAddPlayer(ID(session), (int)player->type, player->player_num, host, port, handle));
}

GGPOErrorCode ggpo_set_frame_delay(GGPOSession *session, GGPOPlayerHandle player, int frame_delay) {
    ENTER(goSetFrameDelay(ID(session), player, frame_delay));
}

GGPOErrorCode ggpo_set_disconnect_timeout(GGPOSession *session, int timeout) { ENTER(goSetTimeout(ID(session), timeout)); }

GGPOErrorCode ggpo_set_disconnect_notify_start(GGPOSession *session, int timeout) { ENTER(goSetNotifyStart(ID(session), timeout)); }

GGPOErrorCode ggpo_idle(GGPOSession *session, int timeout) { ENTER(goIdle(ID(session), timeout)); }

GGPOErrorCode ggpo_add_local_input(GGPOSession *session, GGPOPlayerHandle player, const void *values, int size) {
    ENTER(goAddLocalInput(ID(session), player, (void *)values, size));
}

GGPOErrorCode ggpo_synchronize_input(GGPOSession *session, void *values, int size, int *disconnect_flags) {
    ENTER(goSynchronize(ID(session), values, size, disconnect_flags));
}

GGPOErrorCode ggpo_advance_frame(GGPOSession *session) { ENTER(goAdvance(ID(session))); }

GGPOErrorCode ggpo_disconnect_player(GGPOSession *session, GGPOPlayerHandle player) { ENTER(goDisconnect(ID(session), player)); }

GGPOErrorCode ggpo_get_network_stats(GGPOSession *session, GGPOPlayerHandle player, GGPONetworkStats *stats) {
    ENTER(goStats(ID(session), player, stats));
}

GGPOErrorCode ggpo_tandem_desync(GGPOSession *session, int *frame) { ENTER(goDesync(ID(session), frame)); }

void ggpo_logv(GGPOSession *session, const char *fmt, va_list args) {
    static int complained;
    const char *path = getenv("TANDEM_GGPO_LOG");
    FILE *file = fmt && path && *path ? fopen(path, "a") : NULL;
    (void)session;
    if (file) {
        vfprintf(file, fmt, args);
        fclose(file);
    } else if (fmt && path && *path && !complained) {
        complained = 1;
        perror("ggpo: TANDEM_GGPO_LOG");
    }
}

void ggpo_log(GGPOSession *session, const char *fmt, ...) {
    va_list args;
    va_start(args, fmt);
    ggpo_logv(session, fmt, args);
    va_end(args);
}
