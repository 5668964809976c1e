/*
 * GGPO's API, served by Tandem. A game that was written for GGPO compiles against this header, and
 * links with libggpo, as it is. All its peers must do so: the packets are not GGPO's.
 *
 * Unless TANDEM_GGPO_KEY or TANDEM_GGPO_ROOM is set in the environment, those packets are neither
 * encrypted nor authenticated. docs/ggpo.md has these variables, and each difference from GGPO.
 *
 * One thread at a time may use a session. Its callbacks run inside that thread's calls, and must
 * return: no longjmp, and no exception. A null or closed session is GGPO_ERRORCODE_INVALID_SESSION.
 */
#ifndef _GGPONET_H_
#define _GGPONET_H_

#include <stdarg.h>
#ifndef __cplusplus
#include <stdbool.h>
#endif

#if !defined(_WIN32) && !defined(__cdecl)
#define __cdecl
#endif

#ifndef GGPO_API
#if defined(_WIN32) && defined(GGPO_SDK_EXPORT)
#define GGPO_API __declspec(dllexport)
#else
#define GGPO_API
#endif
#endif

#ifdef __cplusplus
extern "C" {
#endif

#define GGPO_MAX_PLAYERS 4 /* for games that size arrays by it; up to 16 can play */
#define GGPO_MAX_PREDICTION_FRAMES 8
#define GGPO_MAX_SPECTATORS 32
#define GGPO_SPECTATOR_INPUT_INTERVAL 4 /* has no effect */

#define GGPO_INVALID_HANDLE (-1)

/* Defined where this header stands in for GGPO's, and so has ggpo_tandem_desync. */
#define GGPO_TANDEM 1

typedef struct GGPOSession GGPOSession;

/* A player's number, or from 1000 up a spectator. In a sync test, the number less 1. */
typedef int GGPOPlayerHandle;

typedef enum { GGPO_PLAYERTYPE_LOCAL, GGPO_PLAYERTYPE_REMOTE, GGPO_PLAYERTYPE_SPECTATOR } GGPOPlayerType;

typedef struct GGPOPlayer {
    int size; /* its sizeof; not checked */
    GGPOPlayerType type;
    int player_num; /* from 1; a spectator needs none */
    union {
        struct {
            char unused;
        } local;
        struct { /* where a remote player or a spectator listens */
            char ip_address[32];
            unsigned short port;
        } remote;
    } u;
} GGPOPlayer;

typedef struct GGPOLocalEndpoint {
    int player_num;
} GGPOLocalEndpoint;

/* A game may define GGPO_ERRORLIST_ENTRY and expand this, to give the codes their names. */
#define GGPO_ERRORLIST                                            \
    GGPO_ERRORLIST_ENTRY(GGPO_OK, 0)                              \
    GGPO_ERRORLIST_ENTRY(GGPO_ERRORCODE_SUCCESS, 0)               \
    GGPO_ERRORLIST_ENTRY(GGPO_ERRORCODE_GENERAL_FAILURE, -1)      \
    GGPO_ERRORLIST_ENTRY(GGPO_ERRORCODE_INVALID_SESSION, 1)       \
    GGPO_ERRORLIST_ENTRY(GGPO_ERRORCODE_INVALID_PLAYER_HANDLE, 2) \
    GGPO_ERRORLIST_ENTRY(GGPO_ERRORCODE_PLAYER_OUT_OF_RANGE, 3)   \
    GGPO_ERRORLIST_ENTRY(GGPO_ERRORCODE_PREDICTION_THRESHOLD, 4)  \
    GGPO_ERRORLIST_ENTRY(GGPO_ERRORCODE_UNSUPPORTED, 5)           \
    GGPO_ERRORLIST_ENTRY(GGPO_ERRORCODE_NOT_SYNCHRONIZED, 6)      \
    GGPO_ERRORLIST_ENTRY(GGPO_ERRORCODE_IN_ROLLBACK, 7)           \
    GGPO_ERRORLIST_ENTRY(GGPO_ERRORCODE_INPUT_DROPPED, 8)         \
    GGPO_ERRORLIST_ENTRY(GGPO_ERRORCODE_PLAYER_DISCONNECTED, 9)   \
    GGPO_ERRORLIST_ENTRY(GGPO_ERRORCODE_TOO_MANY_SPECTATORS, 10)  \
    GGPO_ERRORLIST_ENTRY(GGPO_ERRORCODE_INVALID_REQUEST, 11)

#define GGPO_ERRORLIST_ENTRY(name, value) name = value,
typedef enum { GGPO_ERRORLIST } GGPOErrorCode;
#undef GGPO_ERRORLIST_ENTRY

#define GGPO_SUCCEEDED(result) ((result) == GGPO_ERRORCODE_SUCCESS)

typedef enum {
    GGPO_EVENTCODE_CONNECTED_TO_PEER = 1000,       /* it has answered */
    GGPO_EVENTCODE_SYNCHRONIZING_WITH_PEER = 1001, /* count of total steps are done */
    GGPO_EVENTCODE_SYNCHRONIZED_WITH_PEER = 1002,
    GGPO_EVENTCODE_RUNNING = 1003, /* everyone is there, and frames may run */
    GGPO_EVENTCODE_DISCONNECTED_FROM_PEER = 1004,
    GGPO_EVENTCODE_TIMESYNC = 1005,               /* wait for frames_ahead frames, at once or bit by bit */
    GGPO_EVENTCODE_CONNECTION_INTERRUPTED = 1006, /* it will be dropped in disconnect_timeout ms */
    GGPO_EVENTCODE_CONNECTION_RESUMED = 1007
} GGPOEventCode;

typedef struct {
    GGPOEventCode code;
    union {
        struct {
            GGPOPlayerHandle player;
        } connected;
        struct {
            GGPOPlayerHandle player;
            int count;
            int total;
        } synchronizing;
        struct {
            GGPOPlayerHandle player;
        } synchronized;
        struct {
            GGPOPlayerHandle player;
        } disconnected;
        struct {
            int frames_ahead;
        } timesync;
        struct {
            GGPOPlayerHandle player;
            int disconnect_timeout;
        } connection_interrupted;
        struct {
            GGPOPlayerHandle player;
        } connection_resumed;
    } u;
} GGPOEvent;

/* What these return is ignored. A player's session and a sync test need save_game_state,
 * load_game_state and advance_frame; any other may be NULL. */
typedef struct {
    /* Called once, while the session starts. */
    bool(__cdecl *begin_game)(const char *game);
    /* Makes a copy of the state after so many frames. The checksum, which may be left alone, is
     * compared between machines: keep pointers and padding out of it. */
    bool(__cdecl *save_game_state)(unsigned char **buffer, int *len, int *checksum, int frame);
    /* Goes back to such a copy, which stays the session's. */
    bool(__cdecl *load_game_state)(unsigned char *buffer, int len);
    /* Describes a copy in a file, when a sync test fails. */
    bool(__cdecl *log_game_state)(char *filename, unsigned char *buffer, int len);
    /* Called once for each copy. At most GGPO_MAX_PREDICTION_FRAMES + 2 exist at a time. */
    void(__cdecl *free_buffer)(void *buffer);
    /* Runs one frame of a rollback: ggpo_synchronize_input, the game's step, ggpo_advance_frame. */
    bool(__cdecl *advance_frame)(int flags);
    bool(__cdecl *on_event)(GGPOEvent *info);
} GGPOSessionCallbacks;

typedef struct GGPONetworkStats {
    struct {
        int send_queue_len; /* frames of our input that it has not acknowledged */
        int recv_queue_len; /* frames that have run on a guess at its input */
        int ping;           /* the round trip, in ms */
        int kbps_sent;      /* kilobits a second, with IP and UDP headers */
    } network;
    struct {
        int local_frames_behind; /* negative if we are ahead */
        int remote_frames_behind;
    } timesync;
} GGPONetworkStats;

/* Starts a player's session on a UDP port. input_size is in bytes, up to 256. Then add every player. */
GGPO_API GGPOErrorCode __cdecl ggpo_start_session(GGPOSession **session, GGPOSessionCallbacks *cb, const char *game, int num_players,
                                                  int input_size, unsigned short localport);

/* Starts a session without a network, which after every so many frames runs them again. If a
 * checksum then differs, it logs both states and aborts the program. */
GGPO_API GGPOErrorCode __cdecl ggpo_start_synctest(GGPOSession **session, GGPOSessionCallbacks *cb, const char *game, int num_players,
                                                   int input_size, int frames);

/* Starts to watch a player's session, which must add this machine as a spectator. */
GGPO_API GGPOErrorCode __cdecl ggpo_start_spectating(GGPOSession **session, GGPOSessionCallbacks *cb, const char *game, int num_players,
                                                     int input_size, unsigned short local_port, const char *host_ip,
                                                     unsigned short host_port);

/* Waits up to a second for the others to have the last inputs, and frees the session. */
GGPO_API GGPOErrorCode __cdecl ggpo_close_session(GGPOSession *session);

GGPO_API GGPOErrorCode __cdecl ggpo_add_player(GGPOSession *session, GGPOPlayer *player, GGPOPlayerHandle *handle);

/* Makes a local player's inputs take effect so many frames later, up to 60. */
GGPO_API GGPOErrorCode __cdecl ggpo_set_frame_delay(GGPOSession *session, GGPOPlayerHandle player, int frame_delay);

/* The silence, in ms, after which a peer is dropped: 5000 at first, and 0 for never. */
GGPO_API GGPOErrorCode __cdecl ggpo_set_disconnect_timeout(GGPOSession *session, int timeout);

/* The silence after which it is reported as interrupted: 750 at first, and 0 for never. */
GGPO_API GGPOErrorCode __cdecl ggpo_set_disconnect_notify_start(GGPOSession *session, int timeout);

/* Receives, rolls back, sends, and reports events. Call it on every pass of the game's loop. With a
 * timeout above 0 it then sleeps for 1 ms. */
GGPO_API GGPOErrorCode __cdecl ggpo_idle(GGPOSession *session, int timeout);

/* A frame is these three, in order. If either of the first two fails, as it does with
 * GGPO_ERRORCODE_PREDICTION_THRESHOLD while the others are too far behind, do not run the frame.
 * A spectator adds no input. */
GGPO_API GGPOErrorCode __cdecl ggpo_add_local_input(GGPOSession *session, GGPOPlayerHandle player, const void *values, int size);
/* Writes all players' inputs, one after the other. Those of a player who has left are zeros, and
 * bit player_num - 1 of disconnect_flags, which may be NULL, is set. */
GGPO_API GGPOErrorCode __cdecl ggpo_synchronize_input(GGPOSession *session, void *values, int size, int *disconnect_flags);
/* Says that the game has stepped. It saves the state, and does what ggpo_idle does. */
GGPO_API GGPOErrorCode __cdecl ggpo_advance_frame(GGPOSession *session);

/* Drops a remote player, for everyone. Given a local one, it leaves all the others. */
GGPO_API GGPOErrorCode __cdecl ggpo_disconnect_player(GGPOSession *session, GGPOPlayerHandle player);

GGPO_API GGPOErrorCode __cdecl ggpo_get_network_stats(GGPOSession *session, GGPOPlayerHandle player, GGPONetworkStats *stats);

/* Append to the file that TANDEM_GGPO_LOG names, if any. */
GGPO_API void __cdecl ggpo_log(GGPOSession *session, const char *fmt, ...);
GGPO_API void __cdecl ggpo_logv(GGPOSession *session, const char *fmt, va_list args);

/* Not GGPO's. Gives the first frame whose result is known to differ between machines, or -1. */
GGPO_API GGPOErrorCode __cdecl ggpo_tandem_desync(GGPOSession *session, int *frame);

#ifdef __cplusplus
}
#endif

#endif
