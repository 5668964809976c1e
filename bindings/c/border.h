/* What the library's C and Go halves share. No user includes it. */
#ifndef TANDEM_BORDER_H
#define TANDEM_BORDER_H

#include <stdlib.h>
#include <string.h>

#include "tandem.h"

#define BORDER_MESSAGE_SIZE 1024
/* Up to this size, copying a state once more costs less than a call to fetch it. */
#define BORDER_SMALL_STATE 1024

/* A game, and what it says while one of its functions runs. */
typedef struct border_caller {
    tandem_game game;
    tandem_tick tick;
    tandem_effect *effects;
    int32_t effect_count, effect_capacity;
    const char *last_called; /* by border_step */
    int32_t stepping;
    int32_t over;   /* as of the last step */
    int32_t failed; /* tandem_fail was called */
    uint8_t held[TANDEM_MAX_INPUT];
    uint8_t small_state[BORDER_SMALL_STATE];
    char message[BORDER_MESSAGE_SIZE];
} border_caller;

/* From package process. */
int tandem_process_forked(void);
void tandem_process_enter(void);
void tandem_process_leave(void);

/* The caller whose game runs on this thread, or NULL. */
border_caller *border_running(void);

/* Sets this thread's message, and returns result. */
tandem_result border_error(tandem_result result, const char *message, size_t length);

/* The two that every frame takes get the caller's address as a number, which cgo does not check. */
size_t border_step(uintptr_t address, int32_t saves);
size_t border_input(uintptr_t address, int32_t player, int64_t frame);

size_t border_save(border_caller *caller, uint8_t *dst, size_t capacity);
void border_load(border_caller *caller, const uint8_t *src, size_t length);
void border_start(border_caller *caller, const tandem_match *match);
int32_t border_over(border_caller *caller);
int32_t border_rank(border_caller *caller, int32_t player);
int32_t border_to_move(border_caller *caller, int32_t player);
int32_t border_turn_phase(border_caller *caller);
size_t border_view(border_caller *caller, int32_t player, uint8_t *dst, size_t capacity);
int32_t border_allow_command(border_caller *caller, int32_t player, const uint8_t *command, size_t length);
void border_snapshot(border_caller *caller, int64_t frames);

#endif
