/* The steps that show the page to the user: its text, and its picture. */
#include <math.h>

#include "base/mask.h"
#include "browser/picture.h"
#include "browser/survey.h"
#include "media/image.h"
#include "run/internal.h"
#include "run/steps/steps.h"
#include "run/target.h"

#define TEXT_SCRIPT "inpage/text.js"
#define LOOK_SCRIPTS "inpage/read.js inpage/look.js"
#define TEXT_BYTES 4000
#define LEAST_LINE_BYTES 80

/* With WT_ERROR_STALE it is called again. selector may be NULL. */
typedef bool (*Reader)(WtRun *run, const char *selector, const WtDeadline *deadline,
                       GError **error);

static bool read_quiet_page(WtRun *run, const WtStep *step, Reader read, const WtDeadline *limit,
                            GError **error)
{
    if (!wt_run_await_present(run, error))
        return false;
    WtDeadline deadline = wt_deadline_in(limit->limit_ms);
    g_autoptr(GError) cause = NULL;
    do {
        g_clear_error(&cause);
        if (read(run, wt_step_get(step, "selector"), &deadline, &cause))
            return true;
    } while (wt_error_is(cause, WT_ERROR_STALE) && wt_run_await_change(run, &deadline, NULL));
    return wt_fail_with(error, &cause);
}

/* Text */

static bool add_lines(cJSON *lines, cJSON *more)
{
    g_autoptr(cJSON) owned = more;
    WT_JSON_EACH(line, more)
        wt_json_push(lines, "%j", line);
    return more != NULL;
}

static bool add_frame(cJSON *lines, WtFrame *frame, const WtDeadline *deadline, GError **error)
{
    return add_lines(lines,
                     wt_frame_call(frame, TEXT_SCRIPT, "readPageLines", deadline, error, NULL));
}

static bool add_page(cJSON *lines, WtPage *page, const WtDeadline *deadline, GError **error)
{
    g_autoptr(GPtrArray) frames = wt_page_list_shown_frames(page, deadline, error);
    WT_EACH(WtFrame, frame, frames) {
        g_autoptr(cJSON) own = cJSON_CreateArray();
        if (!add_frame(own, frame, deadline, error))
            return false;
        if (frame->parent && own->child) {
            g_autofree char *chain = wt_frame_name(frame, deadline, NULL);
            g_autofree char *title = g_strdup_printf("(in %sbody)", chain ? chain : "a frame's ");
            wt_json_push(lines, "%s", title);
        }
        add_lines(lines, g_steal_pointer(&own));
    }
    return frames != NULL;
}

static bool add_matches(cJSON *lines, WtRun *run, const char *selector, const WtDeadline *deadline,
                        GError **error)
{
    WtElement first;
    if (!wt_run_find(run, selector, &first, deadline, error))
        return false;
    g_autoptr(cJSON) is_frame = wt_element_call(
        &first, NULL, "((element) => element instanceof HTMLIFrameElement)", deadline, NULL, NULL);
    if (cJSON_IsTrue(is_frame)) {
        WtFrame *content = wt_element_get_content(&first, deadline, error);
        return content && add_frame(lines, content, deadline, error);
    }
    g_autoptr(GArray) matches = wt_page_query(wt_run_get_page(run), selector, deadline, error);
    if (!matches)
        return false;
    for (guint i = 0; i < matches->len;) {
        WtFrame *frame = g_array_index(matches, WtElement, i).frame;
        g_autoptr(cJSON) handles = cJSON_CreateArray();
        for (; i < matches->len && g_array_index(matches, WtElement, i).frame == frame; i++)
            if (g_array_index(matches, WtElement, i).visible)
                wt_json_push(handles, "%d", g_array_index(matches, WtElement, i).handle);
        if (!add_lines(lines, wt_frame_call(frame, TEXT_SCRIPT, "readElementLines", deadline, error,
                                            "[%j]", handles)))
            return false;
    }
    return true;
}

static char *print_lines(const cJSON *lines)
{
    static const char more[] = "… %d more line%s; text:SELECTOR shows one part";
    GString *text = g_string_new(NULL);
    int left = cJSON_GetArraySize(lines);
    WT_JSON_EACH(line, lines) {
        int room = TEXT_BYTES - (int)(text->len + sizeof more + sizeof "1000000");
        if (room < MIN(LEAST_LINE_BYTES, (int)strlen(line->valuestring) + 1))
            break;
        g_autofree char *clipped = wt_mask_clip(line->valuestring, (size_t)room - 1);
        g_autofree char *shown = wt_text_printable(clipped);
        g_string_append_printf(text, "%s\n", shown);
        left--;
    }
    if (left)
        g_string_append_printf(text, more, left, wt_plural(left));
    if (!text->len)
        g_string_append(text, "(no text can be seen)");
    return g_strchomp(g_string_free(text, FALSE));
}

static bool read_text(WtRun *run, const char *selector, const WtDeadline *deadline, GError **error)
{
    g_autoptr(cJSON) lines = cJSON_CreateArray();
    if (!(selector ? add_matches(lines, run, selector, deadline, error)
                   : add_page(lines, wt_run_get_page(run), deadline, error)))
        return false;
    g_autofree char *text = print_lines(lines);
    wt_run_note(run, "%s", text);
    return true;
}

static bool step_text(WtRun *run, const WtStep *step, const WtDeadline *deadline, GError **error)
{
    return read_quiet_page(run, step, read_text, deadline, error);
}

/* Pictures */

static WtImage *take_picture(WtPage *page, bool whole, const WtDeadline *deadline, GError **error)
{
    g_autoptr(GBytes) png = wt_page_screenshot(page, whole, deadline, error);
    return png ? wt_image_decode(png, error) : NULL;
}

/* Scrolls to the element through all its frames. Returns what placeInPicture does. */
static cJSON *find_place(WtElement element, const WtDeadline *deadline, GError **error)
{
    g_autoptr(cJSON) edges = cJSON_CreateNull();
    for (;;) {
        cJSON_Delete(
            wt_element_call(&element, LOOK_SCRIPTS, "scrollForPicture", deadline, NULL, NULL));
        g_autoptr(cJSON) inner = g_steal_pointer(&edges);
        edges = wt_element_call(&element, LOOK_SCRIPTS, "edgesForPicture", deadline, error, "[%j]",
                                inner);
        if (!edges)
            return NULL;
        if (!element.frame->parent)
            return wt_frame_call(element.frame, LOOK_SCRIPTS, "placeInPicture", deadline, error,
                                 "[%j]", edges);
        if (!wt_frame_get_owner(element.frame, &element, deadline, error))
            return NULL;
    }
}

/* The part of picture at place, at that place's size in CSS pixels. */
static WtImage *cut_out(const WtImage *picture, const cJSON *place, double device_scale,
                        GError **error)
{
    double scale = wt_json_true(place, "whole") ? picture->width / wt_json_number(place, "span")
                                                : device_scale * wt_json_number(place, "scale");
    double x = wt_json_number(place, "x"), y = wt_json_number(place, "y");
    int left = (int)CLAMP(round(x * scale), 0, picture->width);
    int top = (int)CLAMP(round(y * scale), 0, picture->height);
    int right = (int)CLAMP(round((x + wt_json_number(place, "width")) * scale), 0, picture->width);
    int bottom =
        (int)CLAMP(round((y + wt_json_number(place, "height")) * scale), 0, picture->height);
    if (right <= left || bottom <= top) {
        wt_fail(error, WT_ERROR_FAILED,
                "found its element off the screen\nstyles: says what puts it there");
        return NULL;
    }
    g_autoptr(WtImage) part = wt_image_new(right - left, bottom - top);
    for (int row = 0; row < part->height; row++)
        memcpy(wt_image_at(part, 0, row), wt_image_at(picture, left, top + row),
               (size_t)part->width * WT_IMAGE_CHANNELS);
    return wt_image_fit(part, (int)MAX(round(part->width / scale), 1),
                        (int)MAX(round(part->height / scale), 1));
}

static bool take_element(WtAttempt *attempt, GError **error G_GNUC_UNUSED)
{
    *(WtElement *)attempt->data = attempt->element;
    return true;
}

static WtImage *picture_element(WtRun *run, const char *selector, const WtDeadline *deadline,
                                GError **error)
{
    WtElement element;
    if (!wt_run_act(run, run->step, selector, &(WtAction){ take_element, .data = &element },
                    deadline, error))
        return NULL;
    WtDeadline own = wt_run_get_wrap_up_deadline(run);
    g_autoptr(cJSON) place = find_place(element, &own, error);
    g_autoptr(WtImage) picture =
        place ? take_picture(wt_run_get_page(run), wt_json_true(place, "whole"), &own, error)
              : NULL;
    /* A saved journey leaves this step out, so the next one must find the page as it was. */
    for (WtFrame *frame = element.frame; frame; frame = frame->parent)
        cJSON_Delete(wt_frame_call(frame, LOOK_SCRIPTS, "restoreScroll", &own, NULL, NULL));
    return picture ? cut_out(picture, place, wt_run_get_device(run)->scale, error) : NULL;
}

static WtImage *picture_window(WtRun *run, GError **error)
{
    WtPage *page = wt_run_get_page(run);
    WtDeadline deadline = wt_run_get_wrap_up_deadline(run);
    g_autoptr(WtImage) picture = take_picture(page, false, &deadline, error);
    return picture ? wt_image_fit(picture, page->width, page->height) : NULL;
}

static bool read_picture(WtRun *run, const char *selector, const WtDeadline *deadline,
                         GError **error)
{
    g_autoptr(WtImage) image =
        selector ? picture_element(run, selector, deadline, error) : picture_window(run, error);
    if (!image || !run->folder)
        return image != NULL;
    g_autofree char *name =
        g_strdup_printf("steps/%02d-look.png", run->earlier_steps + run->step_number);
    g_autofree char *path = g_build_filename(run->folder, name, NULL);
    if (!wt_image_write_png(image, path, error))
        return false;
    wt_json_set(run->entry, "{screenshot:%s}", name);
    return true;
}

static bool step_look(WtRun *run, const WtStep *step, const WtDeadline *deadline, GError **error)
{
    return read_quiet_page(run, step, read_picture, deadline, error);
}

// clang-format off
const WtStepKind wt_look_steps[] = {
    { { "text", "text[:SEL]", "Print the text that a person sees", .fields = { "selector" }, .optional = true },
      WT_STEP_NO_PICTURE | WT_STEP_READS, step_text },
    { { "look", "look[:SEL]", "Save a PNG of the window or an element, and print its path", .fields = { "selector" },
        .optional = true }, WT_STEP_NO_PICTURE | WT_STEP_READS, step_look },
    { .run = NULL },
};
// clang-format on
