/*
 * Tandem: deterministic netcode, for C99 and C++.
 *
 *     tandem_game game = {.size = sizeof game, .user = &world, .step = step, .save = save, .load = load};
 *     tandem_room_config room = {.size = sizeof room, .server = "127.0.0.1:8080", .room = "abc",
 *                                .game = "tug", .rate = 60, .players = 2};
 *     tandem_transport *net;
 *     tandem_session *session;
 *     if (tandem_room_join(&room, &net) || tandem_transport_ready(net, TANDEM_FOREVER) ||
 *         tandem_session_new(&game, NULL, net, NULL, &session))
 *         die(tandem_error_message());
 *     while (tandem_session_update(session) == TANDEM_OK)
 *         draw(&world);
 *     tandem_session_close(session);
 *     tandem_transport_close(net);
 *
 * These rules hold for every function, in this release and all later ones.
 *
 * Results. TANDEM_OK is 0, other good news is positive, and an error is negative and sets
 * tandem_error_message. Treat an error that you do not know as TANDEM_ERROR_OTHER.
 *
 * Handles are opaque, and each is closed once by whoever got it, in any order. A null, closed or
 * wrong handle is TANDEM_ERROR_HANDLE. A function that fails to make one sets it to NULL.
 *
 * Structs that begin with `size` may grow. Zero one and set that to its sizeof, also when the
 * library is to fill it. A field that is zero or NULL has its default. A library that is older than
 * your header refuses a struct in which a field that it does not know is set.
 *
 * Buffers. What you pass is yours again when the call returns; the library copies what it keeps.
 * What it passes to a callback is its own, and lasts until that returns. What it fills in points
 * to its own memory, which lasts until that handle is closed or next given to the same function.
 * So you never free anything. Text is UTF-8 and ends in a zero byte.
 *
 * Threads. Any thread may use any handle; calls on one handle take turns. Callbacks run only inside
 * a call of yours, on its thread. They must return: no longjmp, and no exception. Inside one, any
 * function whose comment does not allow it is TANDEM_ERROR_IN_CALLBACK.
 *
 * Processes. In the child of a fork every such function is TANDEM_ERROR_FORKED. The library
 * cannot be unloaded. A signal handler that may run on its threads needs SA_ONSTACK.
 */
#ifndef TANDEM_H
#define TANDEM_H

#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && defined(TANDEM_BUILDING)
#define TANDEM_API __declspec(dllexport)
#else
#define TANDEM_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Basics ---- */

/* Rises whenever this header gains something. */
#define TANDEM_ABI_VERSION 1

enum {
    TANDEM_MAX_PLAYERS = 64,
    TANDEM_MAX_INPUT = 256,     /* bytes of held input, for one player and frame */
    TANDEM_MAX_PACKET = 1100,   /* bytes */
    TANDEM_MAX_COMMAND = 65536, /* bytes */
    TANDEM_TEXT_SIZE = 160,     /* room for a key or a room code */
    TANDEM_NO_PEER = 0xFFFF,    /* in place of a machine's id */
    TANDEM_FOREVER = -1         /* as a timeout */
};

typedef int32_t tandem_result;
enum {
    TANDEM_OK = 0,
    TANDEM_NONE = 1,    /* there is no such item, or no more */
    TANDEM_PENDING = 2, /* not yet; ask again */
    TANDEM_ENDED = 3,   /* the match or the replay has come to an orderly end */

    TANDEM_ERROR_OTHER = -1,
    TANDEM_ERROR_ARGUMENT = -2,
    TANDEM_ERROR_HANDLE = -3,
    TANDEM_ERROR_IN_CALLBACK = -4,
    TANDEM_ERROR_FORKED = -5,
    TANDEM_ERROR_INTERNAL = -6,    /* a fault in Tandem; close the handle */
    TANDEM_ERROR_UNSUPPORTED = -7, /* not for this kind of session or transport */
    TANDEM_ERROR_NOT_NOW = -8,     /* not in the handle's present state */
    TANDEM_ERROR_LIMIT = -9,       /* a value is out of its range */
    TANDEM_ERROR_BUSY = -10,       /* too much is waiting; try again after a few frames */
    TANDEM_ERROR_GAME = -11,       /* a callback called tandem_fail */
    TANDEM_ERROR_FILE = -12,       /* a file cannot be read or written */
    TANDEM_ERROR_ADDRESS = -13,    /* an address or a name is malformed, or in use */

    TANDEM_ERROR_TIMEOUT = -20,
    TANDEM_ERROR_DROPPED = -21,     /* the others play on without this peer */
    TANDEM_ERROR_MISMATCH = -22,    /* another game, version, match or starting state */
    TANDEM_ERROR_REFUSED = -23,     /* for a cause that has no code of its own */
    TANDEM_ERROR_FULL = -24,        /* the room or the server */
    TANDEM_ERROR_NO_ROOM = -25,     /* it does not exist, or no longer */
    TANDEM_ERROR_CREDENTIAL = -26,  /* a wrong key, token or ticket */
    TANDEM_ERROR_MATCH_OVER = -27,  /* too late to join or watch */
    TANDEM_ERROR_SERVER_LOST = -28, /* the signal server */
    TANDEM_ERROR_NO_OPPONENT = -29,
    TANDEM_ERROR_NOT_ALLOWED = -30, /* by the match's conduct, or to anyone but an admin or owner */
    TANDEM_ERROR_TOO_LATE = -31,    /* for the frame that a command chose */
    TANDEM_ERROR_NOT_TO_MOVE = -32,

    TANDEM_ERROR_INCOMPLETE = -40, /* the replay is sound, but stops before its end */
    TANDEM_ERROR_CORRUPT = -41,    /* it was altered, or is no replay */
    TANDEM_ERROR_NEWER = -42,      /* it is in a newer format */
    TANDEM_ERROR_DIVERGED = -43    /* the game does not do what the recorded one did */
};

/* The TANDEM_ABI_VERSION of the library that is loaded. Allowed anywhere. */
TANDEM_API int32_t tandem_abi_version(void);

/* Why this thread's last failing call failed, in one line of under 1,024 bytes that is safe to print.
 * It is never NULL, and lasts until the next failure on this thread. Allowed anywhere. */
TANDEM_API const char *tandem_error_message(void);

/* The four structs without a `size` are elements of arrays or of other structs, and never change. */
typedef struct tandem_bytes {
    const uint8_t *data; /* may be NULL if length is 0 */
    size_t length;
} tandem_bytes;

/* ---- The game ---- */

/* What all peers agree on before frame 0. */
typedef struct tandem_match {
    uint32_t size;
    int32_t rate; /* frames a second, 1 to 240 */
    const char *game;
    const char *version;
    uint64_t seed;
    int32_t players;
    /* The peer that has each seat at frame 0, or TANDEM_NO_PEER. NULL gives seat p to peer p;
     * for a server with a transport it opens every seat to clients. */
    const uint16_t *seats;
    tandem_bytes setup; /* the game's own: map, characters */
} tandem_match;

/* What one player does on one frame. */
typedef struct tandem_input {
    tandem_bytes held;            /* may be empty, also at the start: check its length */
    const tandem_bytes *commands; /* one-shot orders, never guessed */
    int32_t command_count;
    int32_t present; /* whether the seat is occupied */
} tandem_input;

typedef struct tandem_tick {
    uint32_t size;
    int32_t players;
    int64_t frame;
    const tandem_input *inputs; /* by player */
    int64_t elapsed_ns;         /* in the replay of a server with a variable timestep; else 0 */
} tandem_tick;

/* Something for the front end to show or play. When a frame runs again, an effect with the same
 * kind and id is the same effect. */
typedef struct tandem_effect {
    int32_t kind, id;
    int32_t args[3];
} tandem_effect;

enum { TANDEM_TURN_PLANNING, TANDEM_TURN_EXECUTION, TANDEM_TURN_CLEAN_UP };

/* A game is step, save and load. The library copies this struct. It calls the functions until a
 * session's update has given its final result, or else until the session or playback has been closed,
 * which saves the last state. Give the game to no other before then. */
typedef struct tandem_game {
    uint32_t size;
    int32_t inexact; /* step may give other bits on another machine; only a server runs such a game */
    void *user;      /* the first argument of each function; never looked at */

    /* Advances one frame, by nothing but the state and the tick. It may run several times for one
     * frame, and cannot tell a guessed input from a real one. */
    void (*step)(void *user, const tandem_tick *tick);
    /* Returns the state's length, up to 64 MiB, and writes the state if it fits. If not, it is called
     * again with room. The bytes are compared between machines: no pointers, no stray padding. */
    size_t (*save)(void *user, uint8_t *dst, size_t capacity);
    /* Restores what save wrote. It may come from a peer or a file, so check it, and call
     * tandem_fail to refuse it. */
    void (*load)(void *user, const uint8_t *src, size_t length);

    /* The rest may be NULL. */

    /* Puts the game into its starting state, before any other function is called for a match. */
    void (*start)(void *user, const tandem_match *match);
    /* Writes a local player's held controls to dst, which has TANDEM_MAX_INPUT bytes, and returns
     * their length. It is called once for each frame, in order: in one update twice, or never. */
    size_t (*input)(void *user, int32_t player, int64_t frame, uint8_t *dst);

    /* These four depend on the state alone. */
    int32_t (*over)(void *user);                    /* whether the match is over */
    int32_t (*rank)(void *user, int32_t player);    /* the player's place, 0 being first; -1 for no ranks */
    int32_t (*to_move)(void *user, int32_t player); /* in turns; NULL means that all move at once */
    int32_t (*turn_phase)(void *user);              /* in turns; NULL means that a turn is one step */

    /* On a server: like save, but only what a player may know, in a form that load takes. Player -1
     * stands for the spectators. With a view, clients do not get the seed. */
    size_t (*view)(void *user, int32_t player, uint8_t *dst, size_t capacity);
    /* On a server: whether a client's command may reach step. */
    int32_t (*allow_command)(void *user, int32_t player, const uint8_t *command, size_t length);
    /* On a client: the game now holds the server's state after so many frames. Copy out what is
     * drawn between snapshots. */
    void (*snapshot)(void *user, int64_t frames);
} tandem_game;

/* Reports an effect of the frame, each time that it runs. Allowed only inside step, at most 65,536
 * times in one. */
TANDEM_API tandem_result tandem_emit(const tandem_tick *tick, const tandem_effect *effect);

/* Says that the running callback has failed, and why. In load that refuses the state. Anywhere else
 * it ends the session or playback with TANDEM_ERROR_GAME once the callback returns, and the game is
 * not called again. Allowed only inside a callback. */
TANDEM_API tandem_result tandem_fail(const char *message);

/* ---- Transports ---- */

/* Carries packets to other peers. The functions that make one never wait for the network: see
 * tandem_transport_ready. */
typedef struct tandem_transport tandem_transport;

enum {
    TANDEM_ROLE_PLAYING,
    TANDEM_ROLE_WATCHING,
    TANDEM_ROLE_JOINING, /* a running match; a room works that out by itself */
    TANDEM_ROLE_RELAYING /* only in a tandem_member */
};

/* A room at a signal server, through which players get WebRTC links. Its first player sets game,
 * version, rate, players, start_with, relayed, roster and setup, and the others must give the same.
 * A spectator gives only the first two. */
typedef struct tandem_room_config {
    uint32_t size;
    int32_t role;
    const char *server; /* a URL, or HOST:PORT */
    const char *room;   /* a code, in which case, spaces and dashes do not count */
    const char *game;
    const char *version;
    int32_t rate;
    int32_t players;
    int32_t local_players; /* 0 means 1 */
    int32_t start_with;    /* the seats that must be taken; 0 means all */
    int32_t existing;      /* do not create the room */
    int32_t relayed;       /* wait for a relay, and send through that alone */
    int32_t hide_address;  /* send through TURN alone */
    int32_t roster;        /* put each seat's name and payload into the match's setup, as JSON */
    tandem_bytes setup;
    const char *name;     /* shown to the room */
    tandem_bytes payload; /* likewise: up to 256 bytes, such as a character */
    const char *token;    /* for a server that asks for one */
    tandem_bytes secret;  /* 16 or more random bytes, by which a restarted game gets its seats back */
    int32_t timeout_ms;   /* for each stage but the wait for players; 0 means 15 s */

    /* A quick match, in place of a room: it queues with whoever has the same mode and settings. */
    int32_t quick;
    const char *quick_mode;
    const char *regions; /* with commas between, the best first */
    const char *party;   /* a code that friends share */
    int32_t party_seats;
    int32_t teams;
    int32_t rating;
    int32_t max_ping_ms;
} tandem_room_config;

/* Begins to join a room, or to search for one. The transport is ready when the match starts. */
TANDEM_API tandem_result tandem_room_join(const tandem_room_config *config, tandem_transport **transport);

/* Writes a random room code that is easy to read out. */
TANDEM_API tandem_result tandem_room_code(char code[TANDEM_TEXT_SIZE]);

enum {
    TANDEM_NETWORK_UDP,   /* with DTLS */
    TANDEM_NETWORK_TCP,   /* with TLS */
    TANDEM_NETWORK_MULTI, /* UDP, and TCP where that is blocked; not for a mesh */
    TANDEM_NETWORK_IPC,   /* a socket between one user's processes */
    TANDEM_NETWORK_SHM    /* shared memory between them; only on Linux */
};

typedef struct tandem_address {
    const char *address;
    uint16_t peer;
} tandem_address;

/* A link without a signal server. An address is HOST:PORT, or a port on loopback. For IPC and SHM
 * it is a name of up to 32 letters, digits, dashes and underscores, and there is no key. */
typedef struct tandem_link_config {
    uint32_t size;
    int32_t network;
    const char *key;             /* from tandem_key_new; for a client, better tandem_key_for_clients */
    const char *address;         /* listen, dial */
    int32_t max_clients;         /* listen; 0 means 128 */
    int32_t timeout_ms;          /* dial; 0 means 10 s */
    tandem_bytes secret;         /* dial: 16 or more random bytes, by which a client keeps its id */
    const tandem_address *peers; /* mesh: everyone, this peer included */
    int32_t peer_count;          /* mesh */
    int32_t local;               /* mesh: this peer's id */
} tandem_link_config;

/* Starts a server, whose id is 0; a client of one; or one peer of a mesh. */
TANDEM_API tandem_result tandem_listen(const tandem_link_config *config, tandem_transport **transport);
TANDEM_API tandem_result tandem_dial(const tandem_link_config *config, tandem_transport **transport);
TANDEM_API tandem_result tandem_mesh(const tandem_link_config *config, tandem_transport **transport);

/* Writes a random key. Whoever has it can be the server, or any peer of a mesh. */
TANDEM_API tandem_result tandem_key_new(char key[TANDEM_TEXT_SIZE]);
/* Writes the form of a key that lets its holder connect, but not pose as the server. */
TANDEM_API tandem_result tandem_key_for_clients(const char *key, char client_key[TANDEM_TEXT_SIZE]);

/* Waits up to timeout_ms, which may be 0, for the transport to be usable. Returns TANDEM_OK,
 * TANDEM_PENDING, or why it never will be. Closing the transport from another thread ends the wait.
 * A signal does not, so a program that catches Ctrl-C should wait a little at a time. */
TANDEM_API tandem_result tandem_transport_ready(tandem_transport *transport, int32_t timeout_ms);

enum {
    TANDEM_STAGE_DIAL,    /* reaching the server */
    TANDEM_STAGE_ENTER,   /* asking for seats */
    TANDEM_STAGE_WAIT,    /* in a queue, or for the room to fill */
    TANDEM_STAGE_CONNECT, /* opening links to the peers */
    TANDEM_STAGE_READY
};

typedef struct tandem_transport_info {
    uint32_t size;
    int32_t stage;
    int32_t local;       /* this machine's id once ready, else TANDEM_NO_PEER */
    int32_t taken;       /* seats in the room */
    int32_t waiting;     /* seats in the queue */
    const char *room;    /* its clean code once ready, or "" */
    const char *address; /* at which it listens, or "" */
} tandem_transport_info;

TANDEM_API tandem_result tandem_transport_get_info(tandem_transport *transport, tandem_transport_info *info);

/* The match that a ready room has agreed on. */
TANDEM_API tandem_result tandem_transport_get_match(tandem_transport *transport, tandem_match *match);

/* A machine in a room. */
typedef struct tandem_member {
    uint32_t size;
    int32_t peer; /* as events name it, or TANDEM_NO_PEER */
    const char *name;
    tandem_bytes payload;
    const char *id; /* the subject of its token, or "" */
    int32_t role;
    int32_t seat;  /* its first, or -1 */
    int32_t seats; /* how many it has */
    int32_t local, owner, ready, declined, away, in_match, relayed;
    int64_t round_trip_ns; /* in a lobby; 0 until it is known */
} tandem_member;

/* The room's members count from 0, in order of arrival. Past the last is TANDEM_NONE. */
TANDEM_API tandem_result tandem_transport_get_member(tandem_transport *transport, int32_t index, tandem_member *member);

/* Delays and loses what a ready transport receives, to try a game on a bad connection. Call it
 * before a session has the transport. loss is from 0 to 1. */
TANDEM_API tandem_result tandem_transport_impair(tandem_transport *transport, int32_t delay_ms, int32_t jitter_ms, double loss);

typedef struct tandem_packet {
    uint32_t size;
    int32_t from;
    tandem_bytes data;
} tandem_packet;

/* Packets of your own, on a transport that no session has. They may be lost, and sending is
 * TANDEM_ERROR_NOT_NOW while there is no link to that peer, as in a mesh that has only just started.
 * Receiving never waits: without a packet it is TANDEM_NONE. */
TANDEM_API tandem_result tandem_transport_send(tandem_transport *transport, int32_t to, const void *data, size_t length);
TANDEM_API tandem_result tandem_transport_receive(tandem_transport *transport, tandem_packet *packet);

/* Sleeps until there is a packet for you or for the session, or else until timeout_ms has passed,
 * which is TANDEM_NONE. Other threads may use or close the transport meanwhile. It is not for a
 * room, nor for an impaired transport. */
TANDEM_API tandem_result tandem_transport_wait(tandem_transport *transport, int32_t timeout_ms);

/* TANDEM_OK while there is a link to a peer, and else TANDEM_NONE. A link that breaks is dialled again.
 * It is not for a room. */
TANDEM_API tandem_result tandem_transport_linked(tandem_transport *transport, int32_t peer);

/* The links last until the session on them is closed too. Ending them takes up to a second. */
TANDEM_API tandem_result tandem_transport_close(tandem_transport *transport);

/* ---- Lobbies ---- */

/* A room whose members can talk, change their minds, and play any number of matches. */
typedef struct tandem_lobby tandem_lobby;

enum {
    TANDEM_LOBBY_SEARCH,  /* reaching the room, or in a queue */
    TANDEM_LOBBY_WAITING, /* in the room, before a first match */
    TANDEM_LOBBY_START,   /* a match begins: call tandem_lobby_enter now */
    TANDEM_LOBBY_PLAYING, /* until that match's session has ended */
    TANDEM_LOBBY_RESULTS, /* in the same room, after a match */
    TANDEM_LOBBY_CLOSED   /* for good */
};

typedef struct tandem_lobby_status {
    uint32_t size;
    int32_t phase;
    int32_t stage;        /* of the search */
    int32_t waiting;      /* seats in the queue */
    int32_t reconnecting; /* to the signal server */
    tandem_result error;  /* why it closed, or why the match failed or cannot be played again */
    const char *error_text;
    const char *room; /* its clean code, or "" */
    tandem_bytes setup;
} tandem_lobby_status;

typedef struct tandem_chat {
    uint32_t size;
    int32_t from;
    int32_t to; /* TANDEM_NO_PEER for the whole room */
    const char *name;
    const char *text;
} tandem_chat;

/* Begins to join or search. All of a room's players must come this way, or none. */
TANDEM_API tandem_result tandem_lobby_open(const tandem_room_config *config, tandem_lobby **lobby);

/* Call it on every frame, during a match too. It never waits. */
TANDEM_API tandem_result tandem_lobby_update(tandem_lobby *lobby, tandem_lobby_status *status);

/* Gives the ready transport of the match that begins. Make one session on it, and close both. */
TANDEM_API tandem_result tandem_lobby_enter(tandem_lobby *lobby, tandem_transport **transport);

/* As of the last update. Past the last member or line is TANDEM_NONE. */
TANDEM_API tandem_result tandem_lobby_get_member(tandem_lobby *lobby, int32_t index, tandem_member *member);
TANDEM_API tandem_result tandem_lobby_next_chat(tandem_lobby *lobby, tandem_chat *chat);

/* Sends up to 280 characters to one member or, with TANDEM_NO_PEER, to all. */
TANDEM_API tandem_result tandem_lobby_say(tandem_lobby *lobby, int32_t to, const char *text);
/* A match starts when all players are ready. Its start, and a change of setup, undo that. */
TANDEM_API tandem_result tandem_lobby_set_ready(tandem_lobby *lobby, int32_t ready);
TANDEM_API tandem_result tandem_lobby_set_payload(tandem_lobby *lobby, const void *payload, size_t length);
/* Says no to the next match. After a quick match's search, it searches on. */
TANDEM_API tandem_result tandem_lobby_decline(tandem_lobby *lobby);
/* Goes back into the match that this member has left or was dropped from. */
TANDEM_API tandem_result tandem_lobby_rejoin(tandem_lobby *lobby);
/* These two are for the room's owner. */
TANDEM_API tandem_result tandem_lobby_set_setup(tandem_lobby *lobby, const void *setup, size_t length);
TANDEM_API tandem_result tandem_lobby_remove(tandem_lobby *lobby, int32_t peer);

/* Leaves the room: at once, or when a session that is still playing in it is closed. */
TANDEM_API tandem_result tandem_lobby_close(tandem_lobby *lobby);

/* ---- Sessions ---- */

/* One machine's side of a match: a peer, a server or a client. It does nothing between calls. */
typedef struct tandem_session tandem_session;

enum { TANDEM_MODE_ROLLBACK, TANDEM_MODE_LOCKSTEP, TANDEM_MODE_TURNS };
enum { TANDEM_SAVE_WHOLE, TANDEM_SAVE_SPARSE, TANDEM_SAVE_DELTAS };
enum { TANDEM_BY_ANYONE, TANDEM_BY_MAJORITY, TANDEM_BY_NOBODY };
enum { TANDEM_NO_DELAY = -1 };

/* For a peer. Fields marked "all" must be alike on all of them. */
typedef struct tandem_session_config {
    uint32_t size;
    int32_t mode; /* all */
    /* The input delay adapts between these, in frames. A max_delay of 0 means 60; for none at all,
     * give TANDEM_NO_DELAY. Turns have no delay. */
    int32_t min_delay, max_delay;
    int32_t window;           /* rollback: the most frames that are guessed; 0 means 8 */
    int32_t saving;           /* rollback */
    int32_t effect_tolerance; /* rollback: frames by which an effect may move unreported */
    int32_t turn_limit_ms;    /* turns, all; 0 means none */
    int32_t hash_every;       /* all; 0 means every frame */
    int32_t sync_test;        /* run the last 8 frames again after each, for a TANDEM_EVENT_DESYNC */
    int32_t repair;           /* take the majority's state after a desync */

    int32_t kick, pause, finish; /* all: who may; not TANDEM_BY_ANYONE among strangers */
    int32_t max_pauses;          /* all; 0 means any number */
    int32_t max_pause_ms;        /* all; 0 means any length */

    int32_t interrupt_after_ms; /* 0 means 500 */
    int32_t drop_after_ms;      /* 0 means 5 s */
    int32_t connect_timeout_ms; /* 0 means 10 s */
    int32_t max_spectators;     /* 0 means 8, and -1 none */
    int32_t spectator_delay_ms;

    /* A room gives these three itself. */
    int32_t role;
    int32_t local_players; /* when joining; 0 means 1 */
    tandem_bytes secret;

    const char *record_path; /* for the replay; a file that is there is replaced */
    const char *resume_path; /* all: a match from tandem_session_save */
} tandem_session_config;

/* Starts a peer. match may be NULL with a room's transport or a resume_path. A NULL transport plays
 * offline, with all seats local. config may be NULL. A transport serves one session at a time. */
TANDEM_API tandem_result tandem_session_new(const tandem_game *game, const tandem_match *match, tandem_transport *transport,
                                            const tandem_session_config *config, tandem_session **session);

typedef struct tandem_server_config {
    uint32_t size;
    int32_t wait_for_players; /* before play begins; 0 begins at once */
    int32_t turns;            /* play in turns; then 0 above waits for every seat */
    int32_t turn_limit_ms;
    int32_t snapshot_every; /* frames; 0 means about 20 snapshots a second */
    int32_t hash_every;
    int32_t bots;              /* seats that the server plays through input until clients come */
    int32_t max_local_players; /* of one client; 0 means 1 */
    int32_t max_spectators;    /* 0 means none */
    int32_t spectator_delay_ms;
    int32_t interrupt_after_ms; /* 0 means 500 */
    int32_t drop_after_ms;      /* 0 means 5 s */
    const char *ticket_keys;    /* public keys as PEM text; every client then needs a ticket */
    const char *match_id;       /* for which the tickets are made out */
    const char *record_path;
    const char *resume_path;
} tandem_server_config;

/* Starts an authoritative server. The arguments are as for tandem_session_new. */
TANDEM_API tandem_result tandem_server_new(const tandem_game *game, const tandem_match *match, tandem_transport *transport,
                                           const tandem_server_config *config, tandem_session **session);

typedef struct tandem_client_config {
    uint32_t size;
    int32_t watch;
    const char *game;
    const char *version;
    const char *ticket;
    tandem_bytes secret;      /* by which a restarted game gets its seat back */
    int32_t local_players;    /* 0 means 1 */
    int32_t delay;            /* frames */
    int32_t window;           /* the most frames that are predicted; 0 means about a second's */
    int32_t interpolation_ms; /* how far `viewed` stays behind the snapshots; 0 adapts */
    int32_t interrupt_after_ms, drop_after_ms, connect_timeout_ms;
    int32_t reconnect_ms; /* how long to try to get back in, given a secret or a ticket */
} tandem_client_config;

/* Starts a server's client. The game's start is called during an update, for each match. */
TANDEM_API tandem_result tandem_client_new(const tandem_game *game, tandem_transport *transport,
                                           const tandem_client_config *config, tandem_session **session);

/* Reads packets, runs the frames that are due, and sends. Call it each time that you draw: it does
 * the pacing, and never waits. Any result but TANDEM_OK is final, and TANDEM_ENDED is the good one. */
TANDEM_API tandem_result tandem_session_update(tandem_session *session);

/* The same, at a time on a clock of yours that never goes back. It may start anywhere. Offline, it
 * need not be real: add a frame's time for each call to run as fast as the machine can. */
TANDEM_API tandem_result tandem_session_update_at(tandem_session *session, int64_t now_ns);

enum {
    TANDEM_PHASE_CONNECTING,
    TANDEM_PHASE_WAITING, /* a server, for its players */
    TANDEM_PHASE_LOADING, /* a server, for their levels */
    TANDEM_PHASE_PLAYING,
    TANDEM_PHASE_PLANNING, /* a turn waits for orders */
    TANDEM_PHASE_PAUSED,
    TANDEM_PHASE_OVER
};

/* In each mask, bit p stands for player p. */
typedef struct tandem_status {
    uint32_t size;
    int32_t phase;
    int64_t frame;     /* how many have run */
    int64_t confirmed; /* how many are final */
    double fraction;   /* of the way to the next, for drawing */
    double viewed;     /* on a client: the time, in frames, at which to draw remote objects */
    uint64_t local_players;
    uint64_t waiting_for; /* whose missing input holds up a frame */
    uint64_t to_move;     /* for whose orders the turn waits */
    int64_t time_left_ns; /* of a turn, or -1 */
} tandem_status;

TANDEM_API tandem_result tandem_session_get_status(tandem_session *session, tandem_status *status);

/* The machine that has a seat, or TANDEM_NO_PEER. */
TANDEM_API tandem_result tandem_session_get_peer(tandem_session *session, int32_t player, int32_t *peer);

/* Later releases may add kinds. */
enum {
    TANDEM_EVENT_STARTED = 1,
    TANDEM_EVENT_LEFT,   /* player is absent from frame on, for reason */
    TANDEM_EVENT_JOINED, /* player is present from frame on */
    TANDEM_EVENT_PAUSED,
    TANDEM_EVENT_RESUMED,
    TANDEM_EVENT_FINISHED,    /* frame was the last */
    TANDEM_EVENT_INTERRUPTED, /* peer has gone silent */
    TANDEM_EVENT_RESTORED,
    TANDEM_EVENT_SLOWED, /* peer cannot keep up */
    TANDEM_EVENT_RECOVERED,
    TANDEM_EVENT_MINORITY, /* those who are left are no majority */
    TANDEM_EVENT_DESYNC,   /* frame is the first whose result differs from peer's */
    TANDEM_EVENT_EVIDENCE, /* text says which bytes differ */
    TANDEM_EVENT_REPAIRED,
    TANDEM_EVENT_SPECTATOR_JOINED,
    TANDEM_EVENT_SPECTATOR_LEFT,
    TANDEM_EVENT_RECORDING_FAILED,
    TANDEM_EVENT_TURN_BEGAN,
    TANDEM_EVENT_TURN_ENDED,
    TANDEM_EVENT_TURN_MISSED,
    TANDEM_EVENT_COMMAND_REFUSED,
    TANDEM_EVENT_RECLAIMED,
    TANDEM_EVENT_SERVER_FULL,
    TANDEM_EVENT_MISMATCHED,
    TANDEM_EVENT_SHUT_DOWN,
    TANDEM_EVENT_VOTED_TO_KICK,
    TANDEM_EVENT_VOTED_TO_PAUSE,
    TANDEM_EVENT_VOTED_TO_FINISH,
    TANDEM_EVENT_SUBSTITUTED,
    TANDEM_EVENT_LOADED,
    TANDEM_EVENT_LOADING_BEGAN,
    TANDEM_EVENT_PLAY_BEGAN,
    TANDEM_EVENT_REQUEST_REFUSED
};

enum { TANDEM_REASON_DEPARTED = 1, TANDEM_REASON_QUIT, TANDEM_REASON_TIMED_OUT, TANDEM_REASON_KICKED };

typedef struct tandem_event {
    uint32_t size;
    int32_t kind;
    int64_t frame;
    int32_t peer;   /* whom it is about, or TANDEM_NO_PEER */
    int32_t player; /* where its kind names one */
    int32_t reason;
    tandem_result error; /* its cause, or TANDEM_OK */
    const char *text;    /* all of this in one line, which is safe to print */
} tandem_event;

/* Each effect appears once, and is later either confirmed or cancelled. */
enum { TANDEM_EFFECT_APPEARED = 1, TANDEM_EFFECT_CONFIRMED, TANDEM_EFFECT_CANCELLED };

typedef struct tandem_effect_event {
    uint32_t size;
    int32_t status;
    int64_t frame;
    tandem_effect effect;
} tandem_effect_event;

/* Each gives the next item of the last update, and then TANDEM_NONE. Read them after the last
 * update too. Messages are those that a client has from tandem_session_send. */
TANDEM_API tandem_result tandem_session_next_event(tandem_session *session, tandem_event *event);
TANDEM_API tandem_result tandem_session_next_effect(tandem_session *session, tandem_effect_event *effect);
TANDEM_API tandem_result tandem_session_next_message(tandem_session *session, tandem_bytes *message);

/* Counts are totals. */
typedef struct tandem_stats {
    uint32_t size;
    int32_t delay; /* frames */
    double speed;  /* as a share of the rate */
    int64_t stalls;
    int64_t rollbacks, rolled_back_frames;
    int32_t rollback_depth, max_rollback_depth; /* in the last update, and in any */
    int32_t waiting_commands, waiting_bytes;
    int64_t packets_sent, bytes_sent, packets_received, bytes_received, packets_rejected;
    int64_t snapshots, snapshot_bytes; /* on a server or a client */
} tandem_stats;

typedef struct tandem_peer_stats {
    uint32_t size;
    int32_t peer;
    int64_t round_trip_ns, jitter_ns;
    double loss;            /* from 0 to 1 */
    double frame_advantage; /* by which this machine runs ahead */
    int32_t delay;          /* the peer's, in frames */
    int32_t unacked_frames, queued_bytes;
    int32_t detoured; /* packets also go through a third player */
} tandem_peer_stats;

TANDEM_API tandem_result tandem_session_get_stats(tandem_session *session, tandem_stats *stats);
/* Links count from 0. Past the last is TANDEM_NONE. */
TANDEM_API tandem_result tandem_session_get_peer_stats(tandem_session *session, int32_t index, tandem_peer_stats *stats);

enum { TANDEM_UNDECIDED, TANDEM_AGREED, TANDEM_DESYNCED, TANDEM_CUT_OFF };

typedef struct tandem_ending {
    uint32_t size;
    int32_t kind;         /* a player trusts only TANDEM_AGREED; a spectator, server or client has no say */
    int64_t frames;       /* that are confirmed */
    uint64_t hash;        /* of the state after them; 0 on a client */
    int32_t unplayed;     /* on a peer: local commands that reached no confirmed step */
    int32_t rank_count;   /* 0 until the match is over, or without the game's rank */
    const int32_t *ranks; /* by player */
} tandem_ending;

/* How the match ended or, before that, how it stands. Then it calls the game's save. */
TANDEM_API tandem_result tandem_session_get_ending(tandem_session *session, tandem_ending *ending);

/* The requests from here on are TANDEM_ERROR_NOT_NOW once the session is leaving or has ended. */

/* Queues a one-shot command, which reaches step once, on every machine. In turns it is the
 * player's one order. */
TANDEM_API tandem_result tandem_session_submit(tandem_session *session, int32_t player, const void *command, size_t length);
/* The same for one frame and no other. If it misses that, TANDEM_EVENT_COMMAND_REFUSED follows. */
TANDEM_API tandem_result tandem_session_submit_at(tandem_session *session, int32_t player, int64_t frame, const void *command, size_t length);
/* Gives all of a player's orders for this turn. None is a pass. */
TANDEM_API tandem_result tandem_session_play(tandem_session *session, int32_t player, const tandem_bytes *orders, int32_t count);
/* From a server to a player's client, once and in order. It is no part of the game. */
TANDEM_API tandem_result tandem_session_send(tandem_session *session, int32_t player, const void *message, size_t length);

/* These act on every machine, on one frame. Go on updating after any of them. */
TANDEM_API tandem_result tandem_session_pause(tandem_session *session);
TANDEM_API tandem_result tandem_session_resume(tandem_session *session);
TANDEM_API tandem_result tandem_session_finish(tandem_session *session);
TANDEM_API tandem_result tandem_session_kick(tandem_session *session, int32_t player);

/* Begins an orderly exit, which costs the others no stall. Go on updating until TANDEM_ENDED.
 * To call it again, or after the end, is no error. */
TANDEM_API tandem_result tandem_session_leave(tandem_session *session);

/* Replaces a peer's min_delay and max_delay. */
TANDEM_API tandem_result tandem_session_set_delay(tandem_session *session, int32_t min_delay, int32_t max_delay);

/* Writes the match as of the confirmed frames, for a resume_path. If it fails, a file that was
 * there is unchanged. It calls the game's save while the match runs, and works after the end too. */
TANDEM_API tandem_result tandem_session_save(tandem_session *session, const char *path);

/* Ends the session at once, and completes its recording. An error is that of the recording; the
 * handle is closed all the same. */
TANDEM_API tandem_result tandem_session_close(tandem_session *session);

/* ---- Replays ---- */

typedef struct tandem_report {
    uint32_t size;
    int32_t stored_start; /* a state was taken from the file, on trust */
    int32_t on_trust;     /* the game is inexact, so nothing was checked but the file */
    int32_t unfinished;   /* a relay recorded it, and not from the match's start to its end */
    int64_t start;        /* the first frame */
    int64_t frames;       /* from there, that matched */
    uint64_t final_hash;  /* only with TANDEM_OK */
} tandem_report;

/* Plays a recording into a game, and compares every hash. report, which may be NULL, says how far
 * that came, with an error too. The game's start is the place to refuse another game's replay. */
TANDEM_API tandem_result tandem_replay_verify(const char *path, const tandem_game *game, tandem_report *report);

/* Plays a recording into a game, by the frame. It has no clock. */
typedef struct tandem_playback tandem_playback;

typedef struct tandem_playback_status {
    uint32_t size;
    int32_t whole;      /* the file has its end; if not, it is cut, damaged or still growing */
    int64_t start, end; /* the first frame, and the one after the last */
    int64_t frame;      /* the next to run */
} tandem_playback_status;

TANDEM_API tandem_result tandem_playback_open(const char *path, const tandem_game *game, tandem_playback **playback);

/* Runs the next frame; one that was paused does not call step. After the last it is TANDEM_ENDED.
 * Play can go on after TANDEM_ERROR_DIVERGED and, if the file grows, TANDEM_ERROR_INCOMPLETE. */
TANDEM_API tandem_result tandem_playback_step(tandem_playback *playback);
/* Makes a frame the next to run, which takes at most 30 seconds' worth of steps. */
TANDEM_API tandem_result tandem_playback_seek(tandem_playback *playback, int64_t frame);

TANDEM_API tandem_result tandem_playback_get_status(tandem_playback *playback, tandem_playback_status *status);
TANDEM_API tandem_result tandem_playback_get_match(tandem_playback *playback, tandem_match *match);
/* Each gives the next item of the last step, and then TANDEM_NONE. Effects only appear. */
TANDEM_API tandem_result tandem_playback_next_event(tandem_playback *playback, tandem_event *event);
TANDEM_API tandem_result tandem_playback_next_effect(tandem_playback *playback, tandem_effect_event *effect);

TANDEM_API tandem_result tandem_playback_close(tandem_playback *playback);

/* ---- Games written in Go ---- */

/* One instance of a game that package wasmgame has exported. It runs in this process with no limit
 * on its time, so open only modules that you trust. Its effects and its turn order do not come through.
 *
 * These functions are allowed inside a callback, so that a tandem_game can pass its calls on. */
typedef struct tandem_module tandem_module;

TANDEM_API tandem_result tandem_module_open(const char *path, tandem_module **module);
/* Makes the game anew, for a match that has its name and version. The next five need that. */
TANDEM_API tandem_result tandem_module_start(tandem_module *module, const tandem_match *match);
TANDEM_API tandem_result tandem_module_step(tandem_module *module, const tandem_tick *tick);
TANDEM_API tandem_result tandem_module_save(tandem_module *module, tandem_bytes *state);
TANDEM_API tandem_result tandem_module_load(tandem_module *module, const void *state, size_t length);
TANDEM_API tandem_result tandem_module_over(tandem_module *module, int32_t *over);
/* TANDEM_NONE if the game does not rank its players. */
TANDEM_API tandem_result tandem_module_rank(tandem_module *module, int32_t player, int32_t *place);
TANDEM_API tandem_result tandem_module_close(tandem_module *module);

#ifdef __cplusplus
}
#endif

#endif
