/* Calls into the game, and into its C runtime. */
#include <stdio.h>
#include <string.h>

#include "border.h"

#define CALL(callback) (tandem_process_leave(), (callback), tandem_process_enter())

void border_begin(GGPOSessionCallbacks *game, const char *name) {
    if (game->begin_game) CALL(game->begin_game(name));
}

border_state border_save(GGPOSessionCallbacks *game, int frame) {
    border_state state = {0, 0, 0};
    unsigned char *buffer = NULL;
    if (game->save_game_state) CALL(game->save_game_state(&buffer, &state.length, &state.checksum, frame));
    state.buffer = (uintptr_t)buffer;
    return state;
}

void *border_bytes(border_state state) { return (void *)state.buffer; }

void border_load(GGPOSessionCallbacks *game, border_state state) { CALL(game->load_game_state(border_bytes(state), state.length)); }

void border_free(GGPOSessionCallbacks *game, border_state state) {
    if (game->free_buffer) CALL(game->free_buffer(border_bytes(state)));
}

void border_advance(GGPOSessionCallbacks *game) { CALL(game->advance_frame(0)); }

void border_log(GGPOSessionCallbacks *game, char *file, border_state state) {
    if (game->log_game_state) CALL(game->log_game_state(file, border_bytes(state), state.length));
}

/* Every member of the union begins like its longest. */
void border_notify(GGPOSessionCallbacks *game, int code, int first, int second, int third) {
    GGPOEvent event = {(GGPOEventCode)code, {.synchronizing = {first, second, third}}};
    if (game->on_event) CALL(game->on_event(&event));
}

void border_warn(const char *text) {
    fprintf(stderr, "ggpo: %s\n", text);
    ggpo_log(NULL, "ggpo: %s\n", text);
}

void border_abort(void) {
    fflush(NULL);
    abort();
}
