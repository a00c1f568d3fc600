/* run/log.h: a bounded array of entries, in which errors are the last to go. */
#pragma once
#include "base/json.h"

typedef struct {
    cJSON *entries; /* borrowed */
    int count;
    int dropped;
    GQueue plain; /* the entries that may make room for an error */
} WtLog;

/* Takes over entry, and lends it back unless there is no room. An error stays for good. */
cJSON *wt_log_add(WtLog *log, cJSON *entry, bool is_error);

void wt_log_clear(WtLog *log);
