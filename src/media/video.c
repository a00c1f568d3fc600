#include "media/video.h"

#include "base/file.h"
#include "media/jpeg.h"
#include "media/vp8.h"

#define FRAME_INTERVAL_MS 66
#define BACKLOG_BUSY 2  /* from here on, only frames that stayed on screen are encoded */
#define BACKLOG_FULL 32 /* and from here only kept ones */
#define SIDE_LIMIT 4096
#define SIZE_SLACK 2 /* a phone's fractional scale rounds a side either way */

typedef struct {
    GBytes *jpeg; /* NULL ends the video */
    double time_ms;
} Frame;

struct WtVideo {
    int width, height;
    WtRect first, usual; /* the viewport at the start, and the newest kept frame */
    GAsyncQueue *queue;  /* of Frame */
    GThread *thread;
    Frame sent; /* the newest in the queue */
    Frame held; /* came too soon after it; its successor decides whether it is shown */

    /* The thread's, until it is joined. */
    WtWebm *webm;
    WtVp8 *vp8;
    gint64 next_ms; /* the earliest time that the next frame can have */
    GError *failure;
};

static void frame_free(Frame *frame)
{
    g_bytes_unref(frame->jpeg);
    g_free(frame);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Frame, frame_free)

static void encode(WtVideo *video, const WtImage *picture, double time_ms)
{
    if (video->failure)
        return;
    gint64 time = video->next_ms ? MAX((gint64)time_ms, video->next_ms) : 0;
    wt_vp8_encode(video->vp8, picture, time, &video->failure);
    video->next_ms = time + 1;
}

static void *encode_frames(void *data)
{
    WtVideo *video = data;
    video->vp8 = wt_vp8_new(video->webm, video->width, video->height, &video->failure);
    for (;;) {
        g_autoptr(Frame) frame = g_async_queue_pop(video->queue);
        if (!frame->jpeg)
            return NULL;
        g_autoptr(WtImage) picture = wt_jpeg_decode(frame->jpeg, WT_JPEG_YCBCR, video->width, NULL);
        if (picture)
            encode(video, picture, frame->time_ms);
    }
}

WtVideo *wt_video_new(const char *path, int width, int height, GError **error)
{
    WtRect usual = { 0, 0, width, height };
    double scale = MIN(1, (double)SIDE_LIMIT / MAX(width, height));
    width = MAX(1, (int)(width * scale));
    height = MAX(1, (int)(height * scale));
    g_autofree char *folder = g_path_get_dirname(path);
    WtWebm *webm =
        wt_file_make_folder(folder, error) ? wt_webm_new(path, width, height, error) : NULL;
    if (!webm)
        return NULL;
    WtVideo *video = g_new(WtVideo, 1);
    *video =
        (WtVideo){ .width = width, .height = height, .first = usual, .usual = usual, .webm = webm };
    video->queue = g_async_queue_new_full((GDestroyNotify)frame_free);
    video->thread = g_thread_new("video", encode_frames, video);
    return video;
}

static void send_held(WtVideo *video)
{
    g_bytes_unref(video->sent.jpeg);
    video->sent = video->held;
    video->held.jpeg = NULL;
    g_bytes_ref(video->sent.jpeg);
    g_async_queue_push(video->queue, g_memdup2(&video->sent, sizeof(Frame)));
}

static bool same_shape(WtRect one, WtRect other)
{
    return ABS((double)one.width * other.height - (double)other.width * one.height) <=
           (double)SIZE_SLACK * MAX(MAX(one.width, one.height), MAX(other.width, other.height));
}

/* A kept frame may be in device pixels, so it tells only the page's shape. */
static bool is_stray(const WtVideo *video, WtRect size)
{
    bool resized = !same_shape(video->first, video->usual);
    return !size.width || !same_shape(size, video->usual) ||
           (!resized && size.width + SIZE_SLACK < MIN(video->first.width, video->usual.width));
}

void wt_video_add(WtVideo *video, GBytes *jpeg, double time_ms, bool keep)
{
    WtRect size = wt_jpeg_measure(jpeg);
    if (keep && size.width)
        video->usual = size;
    if (is_stray(video, size))
        return;
    GBytes *newest = video->held.jpeg ? video->held.jpeg : video->sent.jpeg;
    int backlog = g_async_queue_length(video->queue);
    if (!newest || !g_bytes_equal(newest, jpeg)) {
        if (video->held.jpeg && time_ms - video->held.time_ms >= FRAME_INTERVAL_MS &&
            backlog < BACKLOG_FULL)
            send_held(video);
        g_bytes_unref(video->held.jpeg);
        video->held = (Frame){ g_bytes_ref(jpeg), time_ms };
    }
    bool due = time_ms - video->sent.time_ms >= FRAME_INTERVAL_MS && backlog < BACKLOG_BUSY;
    if (video->held.jpeg && (keep || due || !newest))
        send_held(video);
}

void wt_video_keep_newest(WtVideo *video)
{
    if (video->held.jpeg)
        send_held(video);
}

bool wt_video_is_empty(const WtVideo *video)
{
    return !video->sent.jpeg;
}

bool wt_video_finish(WtVideo *video, double end_ms, GError **error)
{
    wt_video_keep_newest(video);
    g_async_queue_push(video->queue, g_new0(Frame, 1));
    g_thread_join(g_steal_pointer(&video->thread));
    /* An idle page sends no frames, and players stop at the last one. */
    if (video->next_ms)
        encode(video, NULL, end_ms - 1);
    if (video->failure)
        return wt_fail_with(error, &video->failure);
    if (!video->next_ms)
        return wt_fail(error, WT_ERROR_TOOL, "the browser sent no readable video frame");
    return wt_webm_finish(video->webm, video->next_ms, error);
}

void wt_video_free(WtVideo *video)
{
    if (!video)
        return;
    if (video->thread) {
        g_async_queue_push_front(video->queue, g_new0(Frame, 1));
        g_thread_join(video->thread);
    }
    g_async_queue_unref(video->queue);
    g_bytes_unref(video->sent.jpeg);
    g_bytes_unref(video->held.jpeg);
    wt_vp8_free(video->vp8);
    wt_webm_free(video->webm);
    g_clear_error(&video->failure);
    g_free(video);
}
