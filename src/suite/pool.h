/* suite/pool.h: jobs side by side. */
#pragma once
#include <stdbool.h>

#define WT_CONCURRENCY_LIMIT 32

/* Calls job for 0 to count - 1 in order, on up to concurrency threads, and waits for them. No more
 * are begun once one returns false, or after Ctrl-C. */
void wt_pool_each(int count, int concurrency, bool (*job)(int index, void *data), void *data);
