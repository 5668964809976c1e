//go:build hosts

// Package cloop is a C program's main loop, for the library's benchmark: a test file cannot use cgo.
package cloop

/*
#cgo CFLAGS: -O2 -I${SRCDIR}/../..
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "tandem.h"

typedef struct world { uint32_t words[1024]; size_t size, moving; } world;

typedef struct match {
	world worlds[2];
	tandem_session *sessions[2];
	int64_t now;
	int frames, polls, rests;
	int64_t spent;
	tandem_result result;
} match;

static void step(void *user, const tandem_tick *tick) {
	world *w = user;
	tandem_bytes held = tick->inputs[tick->players - 1].held;
	uint32_t carry = w->words[tick->frame & 15] += held.length > 0 ? held.data[0] : 0;
	for (size_t i = 0; i < w->moving; i++) carry = w->words[i] += carry ^ carry >> 3;
}

static size_t save(void *user, uint8_t *dst, size_t capacity) {
	world *w = user;
	if (capacity >= w->size) memcpy(dst, w->words, w->size);
	return w->size;
}

static void load(void *user, const uint8_t *src, size_t length) { memcpy(user, src, length); }

static size_t input(void *user, int32_t player, int64_t frame, uint8_t *dst) {
	dst[0] = (uint8_t)(frame / (11 + 6 * player));
	dst[1] = 0;
	return 2;
}

static tandem_result open_session(match *m, int peer, uintptr_t transport) {
	tandem_game game = {.size = sizeof game, .user = &m->worlds[peer], .step = step, .save = save, .load = load, .input = input};
	tandem_match terms = {.size = sizeof terms, .rate = 60, .players = 2};
	tandem_session_config config = {.size = sizeof config, .min_delay = 2, .max_delay = 2, .record_path = "/dev/null"};
	return tandem_session_new(&game, &terms, (tandem_transport *)transport, &config, &m->sessions[peer]);
}

static int64_t nanoseconds(void) {
	struct timespec t;
	clock_gettime(CLOCK_MONOTONIC, &t);
	return (int64_t)t.tv_sec * 1000000000 + t.tv_nsec;
}

static void *loop(void *arg) {
	match *m = arg;
	tandem_status status = {.size = sizeof status};
	tandem_event event = {.size = sizeof event};
	tandem_effect_event effect = {.size = sizeof effect};
	int64_t since = nanoseconds();
	for (int i = 0; i < m->frames; i++) {
		if (m->rests) {
			m->spent += nanoseconds() - since;
			nanosleep(&(struct timespec){0, 1000000}, NULL);
			since = nanoseconds();
		}
		m->now += 1000000000 / 60;
		for (int peer = 0; peer < 2; peer++) {
			m->result |= tandem_session_update_at(m->sessions[peer], m->now);
			if (m->polls) {
				m->result |= tandem_session_get_status(m->sessions[peer], &status);
				while (tandem_session_next_event(m->sessions[peer], &event) == TANDEM_OK) {}
				while (tandem_session_next_effect(m->sessions[peer], &effect) == TANDEM_OK) {}
			}
		}
	}
	m->spent += nanoseconds() - since;
	return NULL;
}

static tandem_result play(match *m) {
	pthread_t thread;
	if (pthread_create(&thread, NULL, loop, m) != 0) return TANDEM_ERROR_OTHER;
	pthread_join(thread, NULL);
	return m->result;
}
*/
import "C"

import (
	"errors"
	"time"
	"unsafe"
)

// Match is two rollback peers of a game whose work is a chain that no compiler can shorten.
type Match struct{ c *C.match }

// Open starts them on two tandem_transport handles, with a state of 16 to 1,024 words, of which
// each step changes some.
func Open(first, second uintptr, words, moving int) (Match, error) {
	m := Match{(*C.match)(C.calloc(1, C.sizeof_match))}
	for i := range m.c.worlds {
		m.c.worlds[i].size, m.c.worlds[i].moving = C.size_t(4*words), C.size_t(moving)
	}
	if C.open_session(m.c, 0, C.uintptr_t(first)) != 0 || C.open_session(m.c, 1, C.uintptr_t(second)) != 0 {
		return m, errors.New("a session was refused")
	}
	return m, nil
}

// Loop is what a loop does beside updating.
type Loop struct {
	Polls bool // it reads the status, the events and the effects
	Rests bool // it sleeps for 1 ms before each frame, which is not counted
}

func flag(set bool) C.int {
	if set {
		return 1
	}
	return 0
}

// Play runs frames on both, from a thread that Go did not make, and reports whether all went well.
func (m Match) Play(frames int, loop Loop) (spent time.Duration, ok bool) {
	m.c.frames, m.c.polls, m.c.rests, m.c.spent = C.int(frames), flag(loop.Polls), flag(loop.Rests), 0
	result := C.play(m.c)
	return time.Duration(m.c.spent), result == 0
}

// State is the first peer's.
func (m Match) State() [1024]uint32 { return *(*[1024]uint32)(unsafe.Pointer(&m.c.worlds[0])) }
