#include "run/log.h"

#define LIMIT 10000

cJSON *wt_log_add(WtLog *log, cJSON *entry, bool is_error)
{
    if (log->count == LIMIT) {
        log->dropped++;
        if (!is_error || !log->plain.length) {
            cJSON_Delete(entry);
            return NULL;
        }
        cJSON_Delete(cJSON_DetachItemViaPointer(log->entries, g_queue_pop_tail(&log->plain)));
        log->count--;
    }
    cJSON_AddItemToArray(log->entries, entry);
    log->count++;
    if (!is_error)
        g_queue_push_tail(&log->plain, entry);
    return entry;
}

void wt_log_clear(WtLog *log)
{
    g_queue_clear(&log->plain);
}
