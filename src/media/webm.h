/* media/webm.h: a WebM file with one VP8 track, written as its frames come. One thread at a time.
 */
#pragma once
#include "base/error.h"

typedef struct WtWebm WtWebm;

WtWebm *wt_webm_new(const char *path, int width, int height, GError **error);

/* Times must rise, and the first frame be a keyframe. A failed write shows at the finish. */
void wt_webm_add(WtWebm *webm, const void *frame, gsize size, gint64 time_ms, bool keyframe);

bool wt_webm_finish(WtWebm *webm, gint64 duration_ms, GError **error);

/* Removes the file, unless it was finished. */
void wt_webm_free(WtWebm *webm);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtWebm, wt_webm_free)
