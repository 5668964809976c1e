/* The functions of tandem.h. What must be refused without entering Go is refused here. */
#include "_cgo_export.h"

static _Thread_local char message[BORDER_MESSAGE_SIZE];

int32_t tandem_abi_version(void) { return TANDEM_ABI_VERSION; }

const char *tandem_error_message(void) { return message; }

tandem_result border_error(tandem_result result, const char *text, size_t length) {
    if (length >= sizeof message) { /* cut between two characters */
        for (length = sizeof message - 1; length > 0 && (text[length] & 0xC0) == 0x80;) length--;
    }
    memcpy(message, text, length);
    message[length] = 0;
    return result;
}

static tandem_result refusal(void) {
    int forked = tandem_process_forked();
    const char *text = forked ? "Tandem cannot be used after fork: start the child with exec, or load the library only there"
                              : "Tandem was called from inside one of its callbacks: make the call once that has returned";
    return border_error(forked ? TANDEM_ERROR_FORKED : TANDEM_ERROR_IN_CALLBACK, text, strlen(text));
}

#define ENTER_UNLESS(refused, call)                             \
    if (tandem_process_forked() || (refused)) return refusal(); \
    tandem_process_enter();                                     \
    tandem_result result = call;                                \
    tandem_process_leave();                                     \
    return result
#define ENTER(call) ENTER_UNLESS(border_running(), call)
#define ENTER_ANYWHERE(call) ENTER_UNLESS(0, call)
#define CLEAR(made) if (made) *made = NULL

#define ID(handle) ((uintptr_t)(handle))
#define OUT(made) ((uintptr_t *)(made))
#define IN(pointer) ((void *)(pointer))
/* Some languages point an empty buffer at address 1, which Go's runtime takes for corruption. */
#define DATA(pointer, length) ((length) ? IN(pointer) : NULL), length

tandem_result tandem_room_join(const tandem_room_config *config, tandem_transport **transport) {
    CLEAR(transport);
    ENTER(goRoomJoin(IN(config), OUT(transport)));
}
tandem_result tandem_room_code(char code[TANDEM_TEXT_SIZE]) { ENTER(goRoomCode(code)); }
tandem_result tandem_listen(const tandem_link_config *config, tandem_transport **transport) {
    CLEAR(transport);
    ENTER(goListen(IN(config), OUT(transport)));
}
tandem_result tandem_dial(const tandem_link_config *config, tandem_transport **transport) {
    CLEAR(transport);
    ENTER(goDial(IN(config), OUT(transport)));
}
tandem_result tandem_mesh(const tandem_link_config *config, tandem_transport **transport) {
    CLEAR(transport);
    ENTER(goMesh(IN(config), OUT(transport)));
}
tandem_result tandem_key_new(char key[TANDEM_TEXT_SIZE]) { ENTER(goKeyNew(key)); }
tandem_result tandem_key_for_clients(const char *key, char client_key[TANDEM_TEXT_SIZE]) { ENTER(goKeyForClients(IN(key), client_key)); }
tandem_result tandem_transport_ready(tandem_transport *transport, int32_t timeout_ms) {
    ENTER(goTransportReady(ID(transport), timeout_ms));
}
tandem_result tandem_transport_get_info(tandem_transport *transport, tandem_transport_info *info) {
    ENTER(goTransportGetInfo(ID(transport), info));
}
tandem_result tandem_transport_get_match(tandem_transport *transport, tandem_match *match) {
    ENTER(goTransportGetMatch(ID(transport), match));
}
tandem_result tandem_transport_get_member(tandem_transport *transport, int32_t index, tandem_member *member) {
    ENTER(goTransportGetMember(ID(transport), index, member));
}
tandem_result tandem_transport_impair(tandem_transport *transport, int32_t delay_ms, int32_t jitter_ms, double loss) {
    ENTER(goTransportImpair(ID(transport), delay_ms, jitter_ms, loss));
}
tandem_result tandem_transport_send(tandem_transport *transport, int32_t to, const void *data, size_t length) {
    ENTER(goTransportSend(ID(transport), to, DATA(data, length)));
}
tandem_result tandem_transport_receive(tandem_transport *transport, tandem_packet *packet) {
    ENTER(goTransportReceive(ID(transport), packet));
}
tandem_result tandem_transport_wait(tandem_transport *transport, int32_t timeout_ms) { ENTER(goTransportWait(ID(transport), timeout_ms)); }
tandem_result tandem_transport_linked(tandem_transport *transport, int32_t peer) { ENTER(goTransportLinked(ID(transport), peer)); }
tandem_result tandem_transport_close(tandem_transport *transport) { ENTER(goTransportClose(ID(transport))); }
tandem_result tandem_lobby_open(const tandem_room_config *config, tandem_lobby **lobby) {
    CLEAR(lobby);
    ENTER(goLobbyOpen(IN(config), OUT(lobby)));
}
tandem_result tandem_lobby_update(tandem_lobby *lobby, tandem_lobby_status *status) { ENTER(goLobbyUpdate(ID(lobby), status)); }
tandem_result tandem_lobby_enter(tandem_lobby *lobby, tandem_transport **transport) {
    CLEAR(transport);
    ENTER(goLobbyEnter(ID(lobby), OUT(transport)));
}
tandem_result tandem_lobby_get_member(tandem_lobby *lobby, int32_t index, tandem_member *member) {
    ENTER(goLobbyGetMember(ID(lobby), index, member));
}
tandem_result tandem_lobby_next_chat(tandem_lobby *lobby, tandem_chat *chat) { ENTER(goLobbyNextChat(ID(lobby), chat)); }
tandem_result tandem_lobby_say(tandem_lobby *lobby, int32_t to, const char *text) { ENTER(goLobbySay(ID(lobby), to, IN(text))); }
tandem_result tandem_lobby_set_ready(tandem_lobby *lobby, int32_t ready) { ENTER(goLobbySetReady(ID(lobby), ready)); }
tandem_result tandem_lobby_set_payload(tandem_lobby *lobby, const void *payload, size_t length) {
    ENTER(goLobbySetPayload(ID(lobby), DATA(payload, length)));
}
tandem_result tandem_lobby_decline(tandem_lobby *lobby) { ENTER(goLobbyDecline(ID(lobby))); }
tandem_result tandem_lobby_rejoin(tandem_lobby *lobby) { ENTER(goLobbyRejoin(ID(lobby))); }
tandem_result tandem_lobby_set_setup(tandem_lobby *lobby, const void *setup, size_t length) {
    ENTER(goLobbySetSetup(ID(lobby), DATA(setup, length)));
}
tandem_result tandem_lobby_remove(tandem_lobby *lobby, int32_t peer) { ENTER(goLobbyRemove(ID(lobby), peer)); }
tandem_result tandem_lobby_close(tandem_lobby *lobby) { ENTER(goLobbyClose(ID(lobby))); }
tandem_result tandem_session_new(const tandem_game *game, const tandem_match *match, tandem_transport *transport,
                                 const tandem_session_config *config, tandem_session **session) {
    CLEAR(session);
    ENTER(goSessionNew(IN(game), IN(match), ID(transport), IN(config), OUT(session)));
}
tandem_result tandem_server_new(const tandem_game *game, const tandem_match *match, tandem_transport *transport,
                                const tandem_server_config *config, tandem_session **session) {
    CLEAR(session);
    ENTER(goServerNew(IN(game), IN(match), ID(transport), IN(config), OUT(session)));
}
tandem_result tandem_client_new(const tandem_game *game, tandem_transport *transport, const tandem_client_config *config,
                                tandem_session **session) {
    CLEAR(session);
    ENTER(goClientNew(IN(game), ID(transport), IN(config), OUT(session)));
}
tandem_result tandem_session_update(tandem_session *session) { ENTER(goSessionUpdate(ID(session), 0, 0)); }
tandem_result tandem_session_update_at(tandem_session *session, int64_t now_ns) { ENTER(goSessionUpdate(ID(session), 1, now_ns)); }
tandem_result tandem_session_get_status(tandem_session *session, tandem_status *status) { ENTER(goSessionGetStatus(ID(session), status)); }
tandem_result tandem_session_get_peer(tandem_session *session, int32_t player, int32_t *peer) {
    ENTER(goSessionGetPeer(ID(session), player, peer));
}
tandem_result tandem_session_next_event(tandem_session *session, tandem_event *event) { ENTER(goSessionNextEvent(ID(session), event)); }
tandem_result tandem_session_next_effect(tandem_session *session, tandem_effect_event *effect) {
    ENTER(goSessionNextEffect(ID(session), effect));
}
tandem_result tandem_session_next_message(tandem_session *session, tandem_bytes *message) {
    ENTER(goSessionNextMessage(ID(session), message));
}
tandem_result tandem_session_get_stats(tandem_session *session, tandem_stats *stats) { ENTER(goSessionGetStats(ID(session), stats)); }
tandem_result tandem_session_get_peer_stats(tandem_session *session, int32_t index, tandem_peer_stats *stats) {
    ENTER(goSessionGetPeerStats(ID(session), index, stats));
}
tandem_result tandem_session_get_ending(tandem_session *session, tandem_ending *ending) { ENTER(goSessionGetEnding(ID(session), ending)); }
tandem_result tandem_session_submit(tandem_session *session, int32_t player, const void *command, size_t length) {
    ENTER(goSessionSubmit(ID(session), player, DATA(command, length)));
}
tandem_result tandem_session_submit_at(tandem_session *session, int32_t player, int64_t frame, const void *command, size_t length) {
    ENTER(goSessionSubmitAt(ID(session), player, frame, DATA(command, length)));
}
tandem_result tandem_session_play(tandem_session *session, int32_t player, const tandem_bytes *orders, int32_t count) {
    ENTER(goSessionPlay(ID(session), player, DATA(orders, count)));
}
tandem_result tandem_session_send(tandem_session *session, int32_t player, const void *message, size_t length) {
    ENTER(goSessionSend(ID(session), player, DATA(message, length)));
}
tandem_result tandem_session_pause(tandem_session *session) { ENTER(goSessionPause(ID(session))); }
tandem_result tandem_session_resume(tandem_session *session) { ENTER(goSessionResume(ID(session))); }
tandem_result tandem_session_finish(tandem_session *session) { ENTER(goSessionFinish(ID(session))); }
tandem_result tandem_session_kick(tandem_session *session, int32_t player) { ENTER(goSessionKick(ID(session), player)); }
tandem_result tandem_session_leave(tandem_session *session) { ENTER(goSessionLeave(ID(session))); }
tandem_result tandem_session_set_delay(tandem_session *session, int32_t min_delay, int32_t max_delay) {
    ENTER(goSessionSetDelay(ID(session), min_delay, max_delay));
}
tandem_result tandem_session_save(tandem_session *session, const char *path) { ENTER(goSessionSave(ID(session), IN(path))); }
tandem_result tandem_session_close(tandem_session *session) { ENTER(goSessionClose(ID(session))); }
tandem_result tandem_replay_verify(const char *path, const tandem_game *game, tandem_report *report) {
    ENTER(goReplayVerify(IN(path), IN(game), report));
}
tandem_result tandem_playback_open(const char *path, const tandem_game *game, tandem_playback **playback) {
    CLEAR(playback);
    ENTER(goPlaybackOpen(IN(path), IN(game), OUT(playback)));
}
tandem_result tandem_playback_step(tandem_playback *playback) { ENTER(goPlaybackStep(ID(playback))); }
tandem_result tandem_playback_seek(tandem_playback *playback, int64_t frame) { ENTER(goPlaybackSeek(ID(playback), frame)); }
tandem_result tandem_playback_get_status(tandem_playback *playback, tandem_playback_status *status) {
    ENTER(goPlaybackGetStatus(ID(playback), status));
}
tandem_result tandem_playback_get_match(tandem_playback *playback, tandem_match *match) { ENTER(goPlaybackGetMatch(ID(playback), match)); }
tandem_result tandem_playback_next_event(tandem_playback *playback, tandem_event *event) {
    ENTER(goPlaybackNextEvent(ID(playback), event));
}
tandem_result tandem_playback_next_effect(tandem_playback *playback, tandem_effect_event *effect) {
    ENTER(goPlaybackNextEffect(ID(playback), effect));
}
tandem_result tandem_playback_close(tandem_playback *playback) { ENTER(goPlaybackClose(ID(playback))); }
tandem_result tandem_module_open(const char *path, tandem_module **module) {
    CLEAR(module);
    ENTER_ANYWHERE(goModuleOpen(IN(path), OUT(module)));
}
tandem_result tandem_module_start(tandem_module *module, const tandem_match *match) {
    ENTER_ANYWHERE(goModuleStart(ID(module), IN(match)));
}
tandem_result tandem_module_step(tandem_module *module, const tandem_tick *tick) { ENTER_ANYWHERE(goModuleStep(ID(module), IN(tick))); }
tandem_result tandem_module_save(tandem_module *module, tandem_bytes *state) { ENTER_ANYWHERE(goModuleSave(ID(module), state)); }
tandem_result tandem_module_load(tandem_module *module, const void *state, size_t length) {
    ENTER_ANYWHERE(goModuleLoad(ID(module), DATA(state, length)));
}
tandem_result tandem_module_over(tandem_module *module, int32_t *over) { ENTER_ANYWHERE(goModuleOver(ID(module), over)); }
tandem_result tandem_module_rank(tandem_module *module, int32_t player, int32_t *place) {
    ENTER_ANYWHERE(goModuleRank(ID(module), player, place));
}
tandem_result tandem_module_close(tandem_module *module) { ENTER_ANYWHERE(goModuleClose(ID(module))); }
