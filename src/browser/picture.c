#include "browser/internal.h"
#include "browser/script.h"

#define JPEG_QUALITY 80
#define PIXEL_LIMIT 80e6
#define READ "inpage/read.js"

static GBytes *decode(const cJSON *reply)
{
    gsize size;
    guchar *bytes = g_base64_decode(wt_json_text(reply, "data"), &size);
    return g_bytes_new_take(bytes, size);
}

/* In CSS pixels. */
static int limit_height(const WtPage *page, double width)
{
    double scale = page->context->device.scale;
    return (int)(PIXEL_LIMIT / (width * scale * scale));
}

bool wt_page_check_picture_fits(WtPage *page, const WtDeadline *deadline, GError **error)
{
    g_autoptr(cJSON) size = wt_frame_call(page->main, READ, "measurePage", deadline, error, NULL);
    if (!size)
        return false;
    int limit = limit_height(page, MAX(wt_json_number(size, "width"), 1));
    if (wt_json_int(size, "height") <= limit)
        return true;
    return wt_fail(error, WT_ERROR_FAILED,
                   "cannot see the whole page: it is %d px high, and a picture ends at %d px",
                   wt_json_int(size, "height"), limit);
}

/* NULL where the viewport shows it all. */
static cJSON *clip_whole(const WtPage *page, const cJSON *size)
{
    double width = wt_json_number(size, "width");
    double height = wt_json_number(size, "height");
    if (width <= page->width && height <= page->height)
        return NULL;
    return wt_json_new("{x:0,y:0,width:%f,height:%f,scale:1}", width,
                       MIN(height, (double)limit_height(page, width)));
}

static void begin(WtPage *page, const char *format, const cJSON *clip)
{
    page->state->pictured_document = page->main->document;
    page->state->picture_call = wt_session_start(
        page->session, "Page.captureScreenshot",
        "{format:%s,quality:%d,optimizeForSpeed:true,captureBeyondViewport:%b,clip?:%j}", format,
        JPEG_QUALITY, clip != NULL, clip);
}

static bool is_over(void *data)
{
    const WtPage *page = data;
    return !wt_context_is_pending(page->context, page->state->picture_call) ||
           page->main->document != page->state->pictured_document;
}

/* Waits for the picture under way. The page must be left alone until it has come, since the browser
 * copies the page at a time of its choosing. */
static GBytes *finish(WtPage *page, const WtDeadline *deadline, GError **error)
{
    bool over = wt_context_wait(page->context, is_over, page, deadline, error);
    int call = page->state->picture_call;
    page->state->picture_call = 0;
    /* One that a navigation overtook may never come. */
    if (over && wt_context_is_pending(page->context, call))
        over = wt_fail(error, WT_ERROR_STALE, "the page went away");
    g_autoptr(cJSON) reply = over ? wt_context_await(page->context, call, deadline, error) : NULL;
    return reply ? decode(reply) : NULL;
}

/* A tab takes one picture at a time. Returns the anticipated one, if there is any. */
static GBytes *finish_earlier(WtPage *page, const WtDeadline *deadline)
{
    return page->state->picture_call ? finish(page, deadline, NULL) : NULL;
}

/* A tab whose link turned out to be a download never paints, so its picture would never come. */
static bool check_paints(WtPage *page, const WtDeadline *deadline, GError **error)
{
    if (!page->opener || !g_str_equal(page->main->url, "about:blank"))
        return true;
    g_autoptr(cJSON) empty = wt_frame_call(page->main, NULL, "(() => !document.body?.firstChild)",
                                           deadline, error, NULL);
    if (cJSON_IsTrue(empty))
        return wt_fail(error, WT_ERROR_FAILED,
                       "found its tab empty, as when a link leads to a download");
    return empty != NULL;
}

GBytes *wt_page_screenshot(WtPage *page, bool full_page, const WtDeadline *deadline, GError **error)
{
    if (!check_paints(page, deadline, error))
        return NULL;
    g_bytes_unref(finish_earlier(page, deadline));
    g_autoptr(cJSON) size =
        wt_frame_call(page->main, READ, "prepareScreenshot", deadline, error, NULL);
    if (!size)
        return NULL;
    g_autoptr(cJSON) clip = full_page ? clip_whole(page, size) : NULL;
    page->state->distorted = clip != NULL;
    begin(page, "png", clip);
    GBytes *png = finish(page, deadline, error);
    page->state->distorted = false;
    if (wt_json_true(size, "hidCaret"))
        cJSON_Delete(wt_frame_call(page->main, READ, "hideCaret", deadline, NULL, "[false]"));
    return png;
}

void wt_page_anticipate_snapshot(WtPage *page, const WtDeadline *deadline)
{
    if (page->state->picture_call || page->frames->len != 1 || page->main->navigating ||
        !check_paints(page, deadline, NULL))
        return;
    g_autoptr(cJSON) promising =
        wt_frame_call(page->main, NULL, "markPicture", deadline, NULL, NULL);
    if (cJSON_IsTrue(promising))
        begin(page, "jpeg", NULL);
}

GBytes *wt_page_snapshot(WtPage *page, const WtDeadline *deadline, GError **error)
{
    if (!check_paints(page, deadline, error))
        return NULL;
    g_autoptr(cJSON) same =
        page->state->picture_call
            ? wt_frame_call(page->main, NULL, "isAsPictured", deadline, NULL, NULL)
            : NULL;
    g_autoptr(GBytes) early = finish_earlier(page, deadline);
    if (early && cJSON_IsTrue(same))
        return g_steal_pointer(&early);
    begin(page, "jpeg", NULL);
    return finish(page, deadline, error);
}

void wt_page_screencast(WtPage *page, WtOnFrame on_frame, void *data)
{
    if (page->state->on_frame)
        wt_session_send(page->session, "Page.stopScreencast", NULL);
    page->state->on_frame = on_frame;
    page->state->on_frame_data = data;
    if (on_frame)
        wt_session_send(page->session, "Page.startScreencast",
                        "{format:'jpeg',quality:%d,maxWidth:%d,maxHeight:%d}", JPEG_QUALITY,
                        page->width, page->height);
}

void wt_pictures_handle(WtSession *session, const char *method, const cJSON *params)
{
    if (!g_str_equal(method, "Page.screencastFrame"))
        return;
    const struct WtPageState *state = session->page->state;
    wt_session_send(session, "Page.screencastFrameAck", "{sessionId:%d}",
                    wt_json_int(params, "sessionId"));
    g_autoptr(GBytes) jpeg = state->on_frame && !state->distorted ? decode(params) : NULL;
    if (jpeg)
        state->on_frame(jpeg, state->on_frame_data);
}
