#include "_cgo_export.h"

static int forked;

/* Whether this is the child of a fork. Go has lost its other threads there, and would wait for them
 * for ever, so it must not be entered. */
int tandem_process_forked(void) { return forked; }

#ifndef _WIN32
#include <pthread.h>
#include <signal.h>

static void note_fork(void) { forked = 1; }

__attribute__((constructor)) static void watch_for_forks(void) { pthread_atfork(NULL, NULL, note_fork); }
#endif

#ifdef __linux__
/* .NET's collector stops a thread with SIGRTMIN. As it loads, Go moves every handler to the thread's
 * alternate stack, which that one overflows. So it is moved back. It would overflow a goroutine's
 * stack too, so the signal is held off while a thread runs Go. */
static int shielding;

static int runs_on_own_stack(struct sigaction *handler) {
    return sigaction(SIGRTMIN, NULL, handler) == 0 && handler->sa_handler != SIG_DFL && handler->sa_handler != SIG_IGN &&
           !(handler->sa_flags & SA_ONSTACK);
}

/* Go checks its own divisions, so it has no use for SIGFPE. It would pass one on from the alternate
 * stack, where .NET cannot make an exception of it. */
static struct sigaction on_division;

__attribute__((constructor(101))) static void before_go(void) {
    struct sigaction handler;
    sigaction(SIGFPE, NULL, &on_division);
    shielding = runs_on_own_stack(&handler);
}

/* Go's own constructor is linked before any of cgo's. */
__attribute__((constructor)) static void after_go(void) {
    struct sigaction handler;
    sigaction(SIGFPE, &on_division, NULL);
    if (shielding && !runs_on_own_stack(&handler)) {
        handler.sa_flags &= ~SA_ONSTACK;
        sigaction(SIGRTMIN, &handler, NULL);
    }
}

/* Returns whether the signal was blocked before. */
static int mask(int how) {
    sigset_t one, before;
    sigemptyset(&one);
    sigaddset(&one, SIGRTMIN);
    pthread_sigmask(how, &one, &before);
    return sigismember(&before, SIGRTMIN);
}

static _Thread_local int adopted, holding;

/* These come on each way into Go, and each way out: to the caller, or into a callback. A thread that a
 * callback started would otherwise keep the signal blocked for life. */
void tandem_process_enter(void) {
    if (!shielding) return;
    holding = !mask(SIG_BLOCK);
    if (!adopted) { /* that unblocks it */
        adopted = 1;
        goAdoptThread();
        mask(SIG_BLOCK);
    }
}

void tandem_process_leave(void) {
    if (shielding && holding) mask(SIG_UNBLOCK);
}
#else
void tandem_process_enter(void) {}
void tandem_process_leave(void) {}
#endif
