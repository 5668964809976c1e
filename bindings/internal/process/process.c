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
 * stack too, so the signal is held off while a thread is inside the library. */
static int shielding;

static int runs_on_own_stack(struct sigaction *handler) {
    return sigaction(SIGRTMIN, NULL, handler) == 0 && handler->sa_handler != SIG_DFL && handler->sa_handler != SIG_IGN &&
           !(handler->sa_flags & SA_ONSTACK);
}

__attribute__((constructor(101))) static void before_go(void) {
    struct sigaction handler;
    shielding = runs_on_own_stack(&handler);
}

/* Go's own constructor is linked before any of cgo's. */
__attribute__((constructor)) static void after_go(void) {
    struct sigaction handler;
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

/* Comes before a call into Go, and returns what tandem_process_leave takes after it. */
int tandem_process_enter(void) {
    static _Thread_local int adopted;
    if (!shielding) return 0;
    int was_blocked = mask(SIG_BLOCK);
    if (!adopted) { /* that unblocks it */
        adopted = 1;
        goAdoptThread();
        mask(SIG_BLOCK);
    }
    return !was_blocked;
}

void tandem_process_leave(int entered) {
    if (entered) mask(SIG_UNBLOCK);
}
#else
int tandem_process_enter(void) { return 0; }
void tandem_process_leave(int entered) { (void)entered; }
#endif
