/* What the library's C and Go halves share. No user includes it. A buffer crosses as a number, since
 * a game may hand out anything as one, and Go's runtime checks its pointers. */
#ifndef GGPO_BORDER_H
#define GGPO_BORDER_H

#include <stdint.h>
#include <stdlib.h>

#include "ggponet.h"

typedef struct border_state {
    uintptr_t buffer;
    int length, checksum;
} border_state;

/* From package process. */
int tandem_process_forked(void);
void tandem_process_enter(void);
void tandem_process_leave(void);

void border_begin(GGPOSessionCallbacks *game, const char *name);
border_state border_save(GGPOSessionCallbacks *game, int frame);
void border_load(GGPOSessionCallbacks *game, border_state state);
void border_free(GGPOSessionCallbacks *game, border_state state);
void border_advance(GGPOSessionCallbacks *game);
void border_log(GGPOSessionCallbacks *game, char *file, border_state state);
void border_notify(GGPOSessionCallbacks *game, int code, int first, int second, int third);
void *border_bytes(border_state state);
void border_warn(const char *text);
void border_abort(void);

#endif
