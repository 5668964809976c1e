/* Calls into the game, and the two functions that the game may call meanwhile. */
#include <stdio.h>

#include "border.h"

enum { MAX_EFFECTS = 65536 };

static _Thread_local border_caller *running;

border_caller *border_running(void) { return running; }

/* Callbacks never nest, since none can call what would start another. */
#define CALL(statement) (tandem_process_leave(), running = caller, (statement), running = NULL, tandem_process_enter())

/* Asks whether the game is over and may save it too, since a crossing from Go costs more than
 * either. Returns what save did. */
size_t border_step(uintptr_t address, int32_t saves) {
    border_caller *caller = (border_caller *)address;
    const tandem_game *game = &caller->game;
    size_t length = 0;
    tandem_process_leave();
    running = caller;
    caller->effect_count = 0;
    caller->stepping = 1;
    game->step(game->user, &caller->tick);
    caller->stepping = 0;
    caller->last_called = "step";
    if (game->over && !caller->failed) {
        caller->last_called = "over";
        caller->over = game->over(game->user);
    }
    if (saves && !caller->failed) {
        caller->last_called = "save";
        length = game->save(game->user, caller->small_state, sizeof caller->small_state);
    }
    running = NULL;
    tandem_process_enter();
    return length;
}

size_t border_save(border_caller *caller, uint8_t *dst, size_t capacity) {
    size_t length;
    CALL(length = caller->game.save(caller->game.user, dst, capacity));
    return length;
}

void border_load(border_caller *caller, const uint8_t *src, size_t length) {
    CALL(caller->game.load(caller->game.user, src, length));
}

void border_start(border_caller *caller, const tandem_match *match) { CALL(caller->game.start(caller->game.user, match)); }

size_t border_input(uintptr_t address, int32_t player, int64_t frame) {
    border_caller *caller = (border_caller *)address;
    size_t length;
    CALL(length = caller->game.input(caller->game.user, player, frame, caller->held));
    return length;
}

int32_t border_over(border_caller *caller) {
    int32_t over;
    CALL(over = caller->game.over(caller->game.user));
    return over;
}

int32_t border_rank(border_caller *caller, int32_t player) {
    int32_t place;
    CALL(place = caller->game.rank(caller->game.user, player));
    return place;
}

int32_t border_to_move(border_caller *caller, int32_t player) {
    int32_t to_move;
    CALL(to_move = caller->game.to_move(caller->game.user, player));
    return to_move;
}

int32_t border_turn_phase(border_caller *caller) {
    int32_t phase;
    CALL(phase = caller->game.turn_phase(caller->game.user));
    return phase;
}

size_t border_view(border_caller *caller, int32_t player, uint8_t *dst, size_t capacity) {
    size_t length;
    CALL(length = caller->game.view(caller->game.user, player, dst, capacity));
    return length;
}

int32_t border_allow_command(border_caller *caller, int32_t player, const uint8_t *command, size_t length) {
    int32_t allowed;
    CALL(allowed = caller->game.allow_command(caller->game.user, player, command, length));
    return allowed;
}

void border_snapshot(border_caller *caller, int64_t frames) { CALL(caller->game.snapshot(caller->game.user, frames)); }

#define REFUSE(result, message) border_error(result, message, sizeof message - 1)

tandem_result tandem_emit(const tandem_tick *tick, const tandem_effect *effect) {
    border_caller *caller = running;
    if (!caller || !caller->stepping) return REFUSE(TANDEM_ERROR_NOT_NOW, "tandem_emit was called outside step");
    if (tick != &caller->tick || !effect) return REFUSE(TANDEM_ERROR_ARGUMENT, "tandem_emit needs step's own tick, and an effect");
    if (caller->effect_count == MAX_EFFECTS) return REFUSE(TANDEM_ERROR_LIMIT, "one step may emit at most 65,536 effects");
    if (caller->effect_count == caller->effect_capacity) {
        int32_t capacity = caller->effect_capacity ? 2 * caller->effect_capacity : 16;
        tandem_effect *effects = realloc(caller->effects, (size_t)capacity * sizeof *effects);
        if (!effects) return REFUSE(TANDEM_ERROR_OTHER, "out of memory");
        caller->effects = effects;
        caller->effect_capacity = capacity;
    }
    caller->effects[caller->effect_count++] = *effect;
    return TANDEM_OK;
}

tandem_result tandem_fail(const char *message) {
    border_caller *caller = running;
    if (!caller) return REFUSE(TANDEM_ERROR_NOT_NOW, "tandem_fail was called outside a callback");
    if (!caller->failed) snprintf(caller->message, sizeof caller->message, "%s", message ? message : "");
    caller->failed = 1;
    return TANDEM_OK;
}
