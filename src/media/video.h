/* media/video.h: JPEG frames into a VP8 WebM file, on a thread of the video's own.
 * One thread at a time may call these. Times are milliseconds into the video. */
#pragma once
#include "base/error.h"

typedef struct WtVideo WtVideo;

/* Creates path, and its folders. */
WtVideo *wt_video_new(const char *path, int width, int height, GError **error);

/* Takes a reference to jpeg and never blocks. The first frame shows from time 0.
 *
 * A frame that is soon replaced may be dropped, unless keep is set. To keep a frame afterwards,
 * add it again with keep: an equal frame costs nothing, and its first time counts.
 *
 * Only a kept frame can bring another shape, which is shrunk to fit and centred. A browser also
 * sends odd frames as a tab opens and around a whole-page screenshot; those are left out, as is an
 * unreadable one. */
void wt_video_add(WtVideo *video, GBytes *jpeg, double time_ms, bool keep);

/* Keeps the newest frame that was added, however soon the next one comes. */
void wt_video_keep_newest(WtVideo *video);

/* Whether no frame was added. Such a video is not worth finishing. */
bool wt_video_is_empty(const WtVideo *video);

/* Shows the last frame until end_ms and completes the file. Reports any earlier failure too, such
 * as a full disk, as WT_ERROR_TOOL. Call it once. */
bool wt_video_finish(WtVideo *video, double end_ms, GError **error);

/* Removes the file, unless it was finished. */
void wt_video_free(WtVideo *video);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtVideo, wt_video_free)
