#include "run/evidence.h"

#include "base/file.h"
#include "base/mask.h"
#include "browser/picture.h"
#include "browser/storage.h"
#include "media/video.h"
#include "run/before.h"
#include "run/internal.h"

#include <glib/gstdio.h>
#include <unistd.h>

struct WtRecording {
    WtVideo *video;
    char *name;
    WtPage *page; /* while it is recorded */
    double start_ms, end_ms;
};

bool wt_run_save(WtRun *run, const char *name, GBytes *bytes, GError **error)
{
    if (!run->folder)
        return true;
    g_autofree char *path = g_build_filename(run->folder, name, NULL);
    gsize size;
    const char *data = g_bytes_get_data(bytes, &size);
    return wt_file_write(path, data, (gssize)size, error);
}

static void report_loss(WtRun *run, const char *what, const GError *error)
{
    if (wt_error_is(error, WT_ERROR_TOOL))
        wt_run_fail(run, WT_CAUSE_TOOL, "%s", error->message);
    else if (wt_error_is(error, WT_ERROR_TIMEOUT) || wt_error_is(error, WT_ERROR_PROTOCOL))
        wt_run_warn(run, "evidence", "%s could not be kept: %s", what, error->message);
}

bool wt_evidence_picture(WtRun *run, WtPictureKind kind, const char *stem, cJSON *holder,
                         const char *key, GError **error)
{
    WtDeadline deadline = wt_run_get_wrap_up_deadline(run);
    g_autoptr(GError) cause = NULL;
    g_autoptr(GBytes) bytes = NULL;
    do {
        g_clear_error(&cause);
        WtPage *page = wt_run_get_page(run);
        bytes = kind == WT_PICTURE_JPEG
                    ? wt_page_snapshot(page, &deadline, &cause)
                    : wt_page_screenshot(page, kind == WT_PICTURE_FULL_PNG, &deadline, &cause);
    } while (wt_error_is(cause, WT_ERROR_STALE) && wt_run_await_change(run, &deadline, NULL));
    if (!bytes)
        return wt_fail_with(error, &cause);
    if (kind == WT_PICTURE_JPEG && run->recording && run->recording->page)
        wt_video_add(run->recording->video, bytes, wt_now_ms() - run->recording->start_ms, true);
    g_autofree char *name = g_strconcat(stem, kind == WT_PICTURE_JPEG ? ".jpg" : ".png", NULL);
    if (!wt_run_save(run, name, bytes, error))
        return false;
    cJSON_DeleteItemFromObjectCaseSensitive(holder, key);
    if (run->folder)
        cJSON_AddStringToObject(holder, key, name);
    if (kind != WT_PICTURE_FULL_PNG)
        wt_before_note_picture(run, name);
    return true;
}

void wt_evidence_try_picture(WtRun *run, WtPictureKind kind, const char *stem, cJSON *holder,
                             const char *key)
{
    g_autoptr(GError) error = NULL;
    if (!wt_evidence_picture(run, kind, stem, holder, key, &error))
        report_loss(run, "a picture", error);
}

/* Names are kept, and values only where they give nobody a login. */
static cJSON *list_cookies(WtPage *page, const WtDeadline *deadline)
{
    g_autoptr(cJSON) jar = wt_storage_list_cookies(page, deadline, NULL);
    cJSON *cookies = cJSON_CreateArray();
    WT_JSON_EACH(cookie, jar) {
        const char *name = wt_json_text(cookie, "name");
        g_autofree char *value = wt_mask_named(name, wt_json_text(cookie, "value"));
        wt_json_push(cookies, "{name:%s,value:%s,domain:%s,path:%s}", name,
                     wt_json_true(cookie, "httpOnly") ? WT_MASK : value,
                     wt_json_text(cookie, "domain"), wt_json_text(cookie, "path"));
    }
    return cookies;
}

static void mask_stored_tokens(const cJSON *stores)
{
    WT_JSON_EACH(store, stores)
        WT_JSON_EACH(item, store) {
            g_autofree char *masked =
                cJSON_IsString(item) ? wt_mask_named(item->string, item->valuestring) : NULL;
            if (masked)
                cJSON_SetValuestring(item, masked);
        }
}

/* For a page whose viewport shows all of it. */
static bool link_picture(WtRun *run, cJSON *snapshot, const char *stem)
{
    g_autofree char *from =
        g_build_filename(run->folder, wt_json_text(snapshot, "screenshot"), NULL);
    g_autofree char *name = g_strconcat(stem, ".png", NULL);
    g_autofree char *to = g_build_filename(run->folder, name, NULL);
    if (link(from, to) != 0)
        return false;
    wt_json_set(snapshot, "{screenshotFull:%s}", name);
    return true;
}

void wt_evidence_snapshot(WtRun *run, const char *name)
{
    WtEvidence evidence = run->options->evidence;
    WtPage *page = wt_run_get_page(run);
    cJSON *snapshot = wt_json_get(run->result, name);
    g_autofree char *full = g_strconcat(name, "-full", NULL);
    if (evidence & WT_EVIDENCE_PICTURES)
        wt_evidence_try_picture(run, WT_PICTURE_PNG, name, snapshot, "screenshot");

    WtDeadline deadline = wt_run_get_wrap_up_deadline(run);
    g_autoptr(cJSON) state =
        wt_frame_call(page->main, "inpage/read.js", "readPage", &deadline, NULL, "[%b,%b]",
                      evidence & WT_EVIDENCE_HTML, wt_run_has_flag(run, "storage"));
    wt_json_set(run->result, "{finalUrl:%s,title?:%s}", wt_page_get_url(page),
                wt_json_string(state, "title"));
    if (evidence & WT_EVIDENCE_FULL_PAGES &&
        !(wt_json_true(state, "fits") && link_picture(run, snapshot, full)))
        wt_evidence_try_picture(run, WT_PICTURE_FULL_PNG, full, snapshot, "screenshotFull");
    mask_stored_tokens(wt_json_get(state, "storage"));
    wt_json_set(snapshot, "{attrs?:%j,storage?:%j}", wt_json_get(state, "attrs"),
                wt_json_get(state, "storage"));
    if (wt_json_get(snapshot, "storage"))
        wt_json_set(wt_json_get(snapshot, "storage"), "{cookies:%J}",
                    list_cookies(page, &deadline));
    /* It is written only at the end, when every secret is known. */
    wt_text_set(g_str_equal(name, "final") ? &run->final_html : &run->initial_html,
                wt_json_string(state, "html"));
}

static void on_frame(GBytes *jpeg, void *data)
{
    /* By our clock, as the steps are: a remote browser's may be anywhere. */
    struct WtRecording *recording = data;
    wt_video_add(recording->video, jpeg, wt_now_ms() - recording->start_ms, false);
}

void wt_recording_follow(WtRun *run)
{
    if (!run->recording &&
        run->options->evidence & (WT_EVIDENCE_VIDEO | WT_EVIDENCE_VIDEO_ON_FAILURE)) {
        g_autofree char *name = g_strdup_printf("video/page@%08x.webm", g_random_int());
        g_autofree char *path = g_build_filename(run->folder, name, NULL);
        g_autoptr(GError) error = NULL;
        WtVideo *video = wt_video_new(path, run->device.width, run->device.height, &error);
        if (!video) {
            report_loss(run, "the video", error);
            return;
        }
        run->recording = g_new(struct WtRecording, 1);
        *run->recording =
            (struct WtRecording){ video, g_steal_pointer(&name), .start_ms = wt_now_ms() };
    }
    if (!run->recording || run->recording->end_ms)
        return;
    if (run->recording->page)
        wt_page_screencast(run->recording->page, NULL, NULL);
    wt_page_screencast(run->recording->page = run->page, on_frame, run->recording);
}

void wt_recording_stamp(WtRun *run, cJSON *holder, const char *key)
{
    if (!run->recording)
        return;
    /* The report's player stops at these moments. */
    wt_video_keep_newest(run->recording->video);
    cJSON_AddNumberToObject(holder, key, wt_now_ms() - run->recording->start_ms);
}

void wt_recording_stop(WtRun *run)
{
    if (!run->recording || !run->recording->page)
        return;
    wt_page_screencast(g_steal_pointer(&run->recording->page), NULL, NULL);
    run->recording->end_ms = wt_now_ms();
}

void wt_recording_finish(WtRun *run)
{
    wt_recording_stop(run);
    g_autofree struct WtRecording *recording = g_steal_pointer(&run->recording);
    if (!recording)
        return;
    g_autoptr(GError) error = NULL;
    bool wanted = (run->options->evidence & WT_EVIDENCE_VIDEO || wt_run_has_failed(run)) &&
                  !wt_video_is_empty(recording->video);
    if (wanted &&
        wt_video_finish(recording->video, recording->end_ms - recording->start_ms, &error))
        wt_json_set(run->result, "{video:%s}", recording->name);
    else if (error)
        report_loss(run, "the video", error);
    wt_video_free(recording->video);
    g_free(recording->name);
    g_autofree char *folder = g_build_filename(run->folder, "video", NULL);
    g_rmdir(folder);
}

static bool write_json(const WtRun *run, const char *name, const cJSON *json, GError **error)
{
    g_autofree char *path = g_build_filename(run->folder, name, NULL);
    return wt_json_write(path, json, error);
}

void wt_evidence_name_html(WtRun *run)
{
    if (!(run->options->evidence & WT_EVIDENCE_HTML))
        return;
    if (run->initial_html)
        wt_json_set(wt_json_get(run->result, "initial"), "{html:'initial.html'}");
    if (run->final_html)
        wt_json_set(wt_json_get(run->result, "final"), "{html:'final.html'}");
}

static bool write_html(const WtRun *run, const char *name, const char *html, GError **error)
{
    if (!html)
        return true;
    g_autofree char *path = g_build_filename(run->folder, name, NULL);
    g_autofree char *masked = wt_mask_text(html);
    return wt_file_write(path, masked, -1, error);
}

bool wt_evidence_write(const WtRun *run, const WtResult *result, GError **error)
{
    const cJSON *json = wt_result_get_json(result);
    if (!write_html(run, "initial.html", run->initial_html, error) ||
        !write_html(run, "final.html", run->final_html, error))
        return false;
    return !(run->options->evidence & WT_EVIDENCE_FILES) ||
           (write_json(run, "result.json", json, error) &&
            write_json(run, "console.json", wt_json_get(json, "console.entries"), error) &&
            write_json(run, "network.json", wt_json_get(json, "network.entries"), error));
}
