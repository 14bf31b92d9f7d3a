#include "support/pool.h"

#ifdef HAVE_THREADS
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>

/* A run's parallel steps follow each other within microseconds, and waking a thread takes tens of them. So a thread
 * that waits first spins, then yields, and only then sleeps. */
enum { SPINS = 4000, YIELDS = 400 };

/* Worker i runs task i + 1, so that it finds its data in its own cache on the next step. */
typedef struct {
    _Alignas(64) atomic_bool busy;
    pthread_t thread;
    void (*task)(void *job, int index); /* NULL ends the thread */
    void *job;
} worker;

static worker workers[MAX_THREADS - 1];
static int worker_count;
static atomic_int sleepers;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

static void await_busy(worker *w, bool busy)
{
    for (int i = 0; i < SPINS + YIELDS; i++) {
        if (w->busy == busy)
            return;
        if (i >= SPINS)
            sched_yield();
    }
    pthread_mutex_lock(&lock);
    sleepers++;
    while (w->busy != busy)
        pthread_cond_wait(&changed, &lock);
    sleepers--;
    pthread_mutex_unlock(&lock);
}

static void set_busy(worker *w, bool busy)
{
    w->busy = busy;
    if (sleepers) {
        pthread_mutex_lock(&lock);
        pthread_cond_broadcast(&changed);
        pthread_mutex_unlock(&lock);
    }
}

static void *work(void *argument)
{
    worker *w = argument;

    for (await_busy(w, true); w->task; await_busy(w, true)) {
        w->task(w->job, (int)(w - workers) + 1);
        set_busy(w, false);
    }
    w->busy = false;
    return NULL;
}

/* Hands out tasks 1 and up for as long as there are threads. Returns how many it handed out. */
static int hand_out(void (*task)(void *job, int index), void *job, int count)
{
    int given = 0;

    for (; given + 1 < count && given < MAX_THREADS - 1; given++) {
        worker *w = &workers[given];
        if (given == worker_count) {
            if (pthread_create(&w->thread, NULL, work, w) != 0)
                break;
            worker_count++;
        }
        w->task = task;
        w->job = job;
        set_busy(w, true);
    }
    return given;
}

void pool_run(void *user, void (*task)(void *job, int index), void *job, int count)
{
    int given = hand_out(task, job, count);

    (void)user;
    for (int i = 0; i < count; i = i ? i + 1 : given + 1)
        task(job, i);
    for (int i = 0; i < given; i++)
        await_busy(&workers[i], false);
}

void pool_stop(void)
{
    for (; worker_count; worker_count--) {
        worker *w = &workers[worker_count - 1];
        w->task = NULL;
        set_busy(w, true);
        pthread_join(w->thread, NULL);
    }
}
#else
void pool_run(void *user, void (*task)(void *job, int index), void *job, int count)
{
    (void)user;
    for (int i = 0; i < count; i++)
        task(job, i);
}

void pool_stop(void)
{
}
#endif
