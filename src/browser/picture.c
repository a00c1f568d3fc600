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

/* NULL where the viewport shows it all. */
static cJSON *clip_whole(const WtPage *page, const cJSON *size)
{
    double width = wt_json_number(size, "width");
    double height = wt_json_number(size, "height");
    double scale = page->context->device.scale;
    if (width <= page->width && height <= page->height)
        return NULL;
    return wt_json_new("{x:0,y:0,width:%f,height:%f,scale:1}", width,
                       MIN(height, (double)(int)(PIXEL_LIMIT / (width * scale * scale))));
}

bool wt_page_is_developed(void *data)
{
    const WtPage *page = data;
    return !wt_context_is_pending(page->context, page->state->exposure);
}

int wt_page_expose(WtPage *page, WtPictureKind kind, const WtDeadline *deadline, GError **error)
{
    /* A tab takes one picture at a time. */
    if (!wt_context_wait(page->context, wt_page_is_developed, page, deadline, error))
        return 0;
    bool png = kind != WT_PICTURE_JPEG;
    g_autoptr(cJSON) size =
        png ? wt_frame_call(page->main, READ, "prepareScreenshot", deadline, error, NULL) : NULL;
    if (png && !size)
        return 0;
    g_autoptr(cJSON) clip = kind == WT_PICTURE_FULL_PNG ? clip_whole(page, size) : NULL;
    page->state->exposure = wt_session_start(
        page->session, "Page.captureScreenshot",
        "{format:%s,quality:%d,optimizeForSpeed:true,captureBeyondViewport:%b,clip?:%j}",
        png ? "png" : "jpeg", JPEG_QUALITY, clip != NULL, clip);

    /* Our own browser copies the first frame that follows the call, and draws no later one before
     * it. Any other copies at a time of its choosing, as all do for frames in other processes. */
    bool first_frame = !clip && wt_browser_is_own(page->context->browser) && page->frames->len == 1;
    page->state->distorted = clip != NULL;
    g_autoptr(cJSON) framed =
        first_frame ? wt_frame_call(page->main, NULL, "untilFramed", deadline, NULL, NULL) : NULL;
    bool fixed = cJSON_IsTrue(framed) ||
                 wt_context_wait(page->context, wt_page_is_developed, page, deadline, error);
    page->state->distorted = false;
    if (wt_json_true(size, "hidCaret"))
        cJSON_Delete(wt_frame_call(page->main, READ, "hideCaret", deadline, NULL, "[false]"));
    int call = page->state->exposure;
    /* One that timed out must not hold up the next. */
    page->state->exposure = fixed ? call : 0;
    return fixed ? call : 0;
}

GBytes *wt_page_develop(WtPage *page, int call, const WtDeadline *deadline, GError **error)
{
    g_autoptr(cJSON) reply = call ? wt_context_await(page->context, call, deadline, error) : NULL;
    return reply ? decode(reply) : NULL;
}

GBytes *wt_page_screenshot(WtPage *page, bool full_page, const WtDeadline *deadline, GError **error)
{
    int call =
        wt_page_expose(page, full_page ? WT_PICTURE_FULL_PNG : WT_PICTURE_PNG, deadline, error);
    return wt_page_develop(page, call, deadline, error);
}

GBytes *wt_page_snapshot(WtPage *page, const WtDeadline *deadline, GError **error)
{
    return wt_page_develop(page, wt_page_expose(page, WT_PICTURE_JPEG, deadline, error), deadline,
                           error);
}

void wt_page_film(WtPage *page, WtOnFrame on_frame, void *data)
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
