/* browser/downloads.h: the files that a context's tabs download. */
#pragma once
#include "browser/page.h"

/* Both callbacks borrow their arguments, and must not wait. */
typedef struct {
    void (*started)(const char *id, const char *url, const char *suggested_name, void *data);
    /* The id may be one that never started here, as other contexts share the browser. */
    void (*ended)(const char *id, bool completed, void *data);
} WtDownloadObserver;

/* Has the browser save each download in folder, under its id; with NULL, it refuses them. folder is
 * borrowed and observer must be static. Both serve until the context forgets its listeners. */
void wt_downloads_observe(WtContext *context, const char *folder,
                          const WtDownloadObserver *observer, void *data);
