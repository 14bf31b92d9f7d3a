/* While any run is watched, the plugin's handler stands before the client's. */
#include "pjrt/interrupt.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

/* A handler can take no lock, so it looks through a table that never moves. Further runs at once go unwatched. */
enum { MOST_WATCHES = 1024 };

static volatile int flags[MOST_WATCHES];
static atomic_int signals_left[MOST_WATCHES];

/* The lock guards these. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_taken[MOST_WATCHES];
static size_t watch_count;
static struct sigaction clients;

static void note_interrupt(int number, siginfo_t *info, void *context)
{
    for (size_t i = 0; i < MOST_WATCHES; i++)
        if (signals_left[i] > 0 && --signals_left[i] == 0)
            flags[i] = 1;
    if (clients.sa_flags & SA_SIGINFO)
        clients.sa_sigaction(number, info, context);
    else
        clients.sa_handler(number);
}

static bool is_ours(const struct sigaction *action)
{
    return (action->sa_flags & SA_SIGINFO) && action->sa_sigaction == note_interrupt;
}

/* Gives false if there is no handler to stand before. */
static bool install(void)
{
    struct sigaction action;

    if (sigaction(SIGINT, NULL, &action) != 0 || action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN)
        return false;
    if (is_ours(&action))
        return true;
    clients = action;
    action.sa_sigaction = note_interrupt;
    action.sa_flags |= SA_SIGINFO;
    return sigaction(SIGINT, &action, NULL) == 0;
}

/* A handler that the client has set during a run stays. */
static void uninstall(void)
{
    struct sigaction action;

    if (sigaction(SIGINT, NULL, &action) == 0 && is_ours(&action))
        sigaction(SIGINT, &clients, NULL);
}

const volatile int *pjrt_watch_interrupts(int signals)
{
    size_t slot = 0;

    pthread_mutex_lock(&lock);
    while (slot < MOST_WATCHES && is_taken[slot])
        slot++;

    bool watches = slot < MOST_WATCHES && install();
    if (watches) {
        is_taken[slot] = true;
        watch_count++;
        flags[slot] = 0;
        signals_left[slot] = signals;
    }
    pthread_mutex_unlock(&lock);
    return watches ? &flags[slot] : NULL;
}

void pjrt_end_watch(const volatile int *flag)
{
    if (!flag)
        return;
    pthread_mutex_lock(&lock);
    signals_left[flag - flags] = 0;
    is_taken[flag - flags] = false;
    if (--watch_count == 0)
        uninstall();
    pthread_mutex_unlock(&lock);
}
