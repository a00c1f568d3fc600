#include "suite/pool.h"

#include "base/interrupt.h"

#include <stdatomic.h>

typedef struct {
    int count;
    bool (*job)(int index, void *data);
    void *data;
    atomic_int next;
    atomic_bool stopped;
} Pool;

static void *work(void *data)
{
    Pool *pool = data;
    for (int index; !pool->stopped && !wt_interrupted() && (index = pool->next++) < pool->count;)
        if (!pool->job(index, pool->data))
            pool->stopped = true;
    return NULL;
}

void wt_pool_each(int count, int concurrency, bool (*job)(int index, void *data), void *data)
{
    Pool pool = { count, job, .data = data };
    GThread *others[WT_CONCURRENCY_LIMIT];
    int started = 0;
    while (started + 1 < MIN(MIN(count, concurrency), WT_CONCURRENCY_LIMIT))
        others[started++] = g_thread_new("worker", work, &pool);
    work(&pool);
    while (started > 0)
        g_thread_join(others[--started]);
}
