/* GLib builds its locks on futexes, which ThreadSanitizer cannot see. The TSan build links with
 * --wrap for each function here, so that they tell it of the order that they give. */
#include <glib.h>
#include <sanitizer/tsan_interface.h>

/* What came before the call is seen by whoever next acquires object. */
#define RELEASING(name, parameters, arguments, object)                                             \
    void __real_##name parameters;                                                                 \
    void __wrap_##name parameters                                                                  \
    {                                                                                              \
        __tsan_release((void *)(object));                                                          \
        __real_##name arguments;                                                                   \
    }

/* The caller goes on to see all that was released on object. */
#define ACQUIRING(Result, name, parameters, arguments, object)                                     \
    Result __real_##name parameters;                                                               \
    Result __wrap_##name parameters                                                                \
    {                                                                                              \
        Result result = __real_##name arguments;                                                   \
        __tsan_acquire((void *)(object));                                                          \
        return result;                                                                             \
    }

RELEASING(g_mutex_unlock, (GMutex * mutex), (mutex), mutex)
RELEASING(g_async_queue_push, (GAsyncQueue * queue, void *item), (queue, item), queue)
RELEASING(g_async_queue_push_front, (GAsyncQueue * queue, void *item), (queue, item), queue)
RELEASING(g_once_init_leave, (volatile void *place, gsize value), (place, value), place)
ACQUIRING(gboolean, g_mutex_trylock, (GMutex * mutex), (mutex), mutex)
ACQUIRING(void *, g_async_queue_pop, (GAsyncQueue * queue), (queue), queue)
ACQUIRING(void *, g_async_queue_try_pop, (GAsyncQueue * queue), (queue), queue)
ACQUIRING(void *, g_async_queue_timeout_pop, (GAsyncQueue * queue, guint64 limit), (queue, limit),
          queue)
ACQUIRING(gboolean, g_once_init_enter, (volatile void *place), (place), place)

void __real_g_mutex_lock(GMutex *mutex);
void __wrap_g_mutex_lock(GMutex *mutex)
{
    __real_g_mutex_lock(mutex);
    __tsan_acquire(mutex);
}

void __real_g_cond_wait(GCond *cond, GMutex *mutex);
void __wrap_g_cond_wait(GCond *cond, GMutex *mutex)
{
    __tsan_release(mutex);
    __real_g_cond_wait(cond, mutex);
    __tsan_acquire(mutex);
}

gboolean __real_g_cond_wait_until(GCond *cond, GMutex *mutex, gint64 end);
gboolean __wrap_g_cond_wait_until(GCond *cond, GMutex *mutex, gint64 end)
{
    __tsan_release(mutex);
    gboolean woken = __real_g_cond_wait_until(cond, mutex, end);
    __tsan_acquire(mutex);
    return woken;
}

/* The libraries' own calls of malloc and memcpy are ordered by locks that no wrapper reaches. */
const char *__tsan_default_options(void)
{
    return "ignore_interceptors_accesses=1";
}
