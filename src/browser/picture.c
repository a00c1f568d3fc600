#include "browser/internal.h"
#include "browser/script.h"

#define JPEG_QUALITY 80
/* A tab that draws nothing sends no frame. */
#define FRAME_WAIT_MS 1000
#define PIXEL_LIMIT 80e6

static GBytes *decode(const cJSON *reply)
{
    gsize size;
    guchar *bytes = g_base64_decode(wt_json_text(reply, "data"), &size);
    return g_bytes_new_take(bytes, size);
}

GBytes *wt_page_screenshot(WtPage *page, bool full_page, const WtDeadline *deadline, GError **error)
{
    g_autoptr(cJSON) size =
        wt_frame_call(page->main, "inpage/read.js", "prepareScreenshot", deadline, error, NULL);
    if (!size)
        return NULL;
    double width = wt_json_number(size, "width");
    double height = wt_json_number(size, "height");
    double scale = page->context->device.scale;
    full_page &= width > page->width || height > page->height;
    cJSON *clip =
        full_page ? wt_json_new("{x:0,y:0,width:%f,height:%f,scale:1}", width,
                                MIN(height, (double)(int)(PIXEL_LIMIT / (width * scale * scale))))
                  : NULL;
    page->state->distorted = full_page;
    g_autoptr(cJSON) reply = wt_session_call(
        page->session, deadline, error, "Page.captureScreenshot",
        "{format:'png',optimizeForSpeed:true,captureBeyondViewport:%b,clip?:%J}", full_page, clip);
    page->state->distorted = false;
    cJSON_Delete(
        wt_frame_call(page->main, "inpage/read.js", "hideCaret", deadline, NULL, "[false]"));
    return reply ? decode(reply) : NULL;
}

static int start_casting(WtPage *page)
{
    page->state->casting = true;
    return wt_session_start(page->session, "Page.startScreencast",
                            "{format:'jpeg',quality:%d,maxWidth:%d,maxHeight:%d}", JPEG_QUALITY,
                            page->width, page->height);
}

static void stop_casting(WtPage *page)
{
    if (page->state->casting)
        wt_session_send(page->session, "Page.stopScreencast", NULL);
    page->state->casting = false;
}

static bool has_frame(void *data)
{
    const WtPage *page = data;
    return page->state->last_frame || page->closed || page->session->crashed;
}

GBytes *wt_page_snapshot(WtPage *page, const WtDeadline *deadline, GError **error)
{
    /* A screencast that starts sends what was last drawn, even if nothing changes. */
    g_autoptr(cJSON) drawn = wt_frame_call(page->main, NULL, "untilDrawn", deadline, error, NULL);
    if (!drawn)
        return NULL;
    stop_casting(page);
    if (!wt_context_confirm(page->context, start_casting(page), deadline, error))
        return NULL;
    g_clear_pointer(&page->state->last_frame, g_bytes_unref);
    WtDeadline soon = wt_deadline_within(deadline, FRAME_WAIT_MS);
    bool waited = wt_context_wait_a_while(page->context, has_frame, page, &soon, error);
    if (!page->state->on_frame)
        stop_casting(page);
    if (!waited || page->state->last_frame)
        return g_steal_pointer(&page->state->last_frame);
    g_autoptr(cJSON) reply =
        wt_session_call(page->session, deadline, error, "Page.captureScreenshot",
                        "{format:'jpeg',quality:%d}", JPEG_QUALITY);
    return reply ? decode(reply) : NULL;
}

void wt_page_film(WtPage *page, WtOnFrame on_frame, void *data)
{
    page->state->on_frame = on_frame;
    page->state->on_frame_data = data;
    stop_casting(page);
    if (on_frame)
        start_casting(page);
}

void wt_pictures_handle(WtSession *session, const char *method, const cJSON *params)
{
    if (!g_str_equal(method, "Page.screencastFrame"))
        return;
    struct WtPageState *state = session->page->state;
    wt_session_send(session, "Page.screencastFrameAck", "{sessionId:%d}",
                    wt_json_int(params, "sessionId"));
    if (state->distorted)
        return;
    g_bytes_unref(state->last_frame);
    state->last_frame = decode(params);
    if (state->on_frame)
        state->on_frame(state->last_frame, wt_json_number(params, "metadata.timestamp") * 1000,
                        state->on_frame_data);
}
