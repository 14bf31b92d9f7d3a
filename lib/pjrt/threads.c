/* All clients share the one pool of threads that the hlo command uses too. */
#include "pjrt/plugin.h"
#include "support/pool.h"

static pthread_mutex_t pool_lock = PTHREAD_MUTEX_INITIALIZER;

/* While another run has the pool, this one does its own tasks. */
void pjrt_parallel(void *user, void (*task)(void *job, int index), void *job, int count)
{
    if (pthread_mutex_trylock(&pool_lock) != 0) {
        for (int i = 0; i < count; i++)
            task(job, i);
        return;
    }
    pool_run(user, task, job, count);
    pthread_mutex_unlock(&pool_lock);
}

void pjrt_stop_threads(void)
{
    pthread_mutex_lock(&pool_lock);
    pool_stop();
    pthread_mutex_unlock(&pool_lock);
}
