/* Steps that read the page, or set how it is shown. */
#include "base/mask.h"
#include "browser/survey.h"
#include "run/evidence.h"
#include "run/internal.h"
#include "run/outline.h"
#include "run/settle.h"
#include "run/steps/steps.h"
#include "run/target.h"

#define RESULT_LIMIT 1000000

static bool parse_screenshot(const char *argument, cJSON *fields, GError **error G_GNUC_UNUSED)
{
    wt_json_set(fields, "{kind:'screenshot',name?:%s,fullPage:%b}", *argument ? argument : NULL,
                wt_json_is(fields, "kind", "screenshot-full"));
    return true;
}

static bool step_screenshot(WtRun *run, const WtStep *step,
                            const WtDeadline *deadline G_GNUC_UNUSED, GError **error)
{
    g_autofree char *masked = wt_mask_text(wt_json_text(step->fields, "name"));
    g_autofree char *slug = wt_text_slug(masked, "", 60);
    g_autofree char *stem = g_strdup_printf("steps/%02d-%s", run->earlier_steps + run->step_number,
                                            *slug ? slug : "step");
    return wt_evidence_picture(
        run, wt_json_true(step->fields, "fullPage") ? WT_PICTURE_FULL_PNG : WT_PICTURE_PNG, stem,
        run->entry, "screenshot", error);
}

static bool step_eval(WtRun *run, const WtStep *step, const WtDeadline *deadline, GError **error)
{
    WtPage *page = wt_run_get_page(run);
    if (!wt_page_await_document(page, deadline, error) ||
        !wt_run_check_secret(run, page->main->url, error))
        return false;
    g_autoptr(GError) cause = NULL;
    int document = page->main->document;
    g_autoptr(cJSON) value =
        wt_frame_evaluate(page->main, wt_step_get(step, "script"), deadline, &cause);
    /* A script that leaves the page has no answer. */
    if (wt_error_is(cause, WT_ERROR_STALE))
        return page->closed || page->main->navigating || page->main->document != document ||
               wt_fail(error, WT_ERROR_FAILED, "gave a promise that never settles");
    if (!value)
        return wt_fail_with(error, &cause);
    g_autofree char *text = wt_json_print(value);
    g_autofree char *start = strlen(text) > RESULT_LIMIT ? wt_mask_clip(text, RESULT_LIMIT) : NULL;
    if (!cJSON_IsNull(value))
        wt_json_set(run->entry, "{evalResult:%J}",
                    start ? wt_json_new("%s", start) : g_steal_pointer(&value));
    return true;
}

static bool step_outline(WtRun *run, const WtStep *step, const WtDeadline *deadline, GError **error)
{
    const char *scope = wt_step_get(step, "selector");
    if (!wt_run_await_present(run, error))
        return false;
    WtDeadline own = wt_deadline_in(deadline->limit_ms);
    if (scope && !wt_run_find(run, scope, &(WtElement){ 0 }, &own, error))
        return false;
    g_autoptr(cJSON) survey = wt_page_survey(wt_run_get_page(run), scope, false, &own, error);
    g_autofree char *text = survey ? wt_outline_print(survey, WT_OUTLINE_BYTES) : NULL;
    if (text)
        wt_run_note(run, "%s", text);
    return text != NULL;
}

static bool parse_capture(const char *argument G_GNUC_UNUSED, cJSON *fields, GError **error)
{
    return g_regex_match_simple("^[a-zA-Z_][\\w-]*\\z", wt_json_text(fields, "name"), 0, 0) ||
           wt_fail(error, WT_ERROR_USAGE, "a name has letters, digits, _ and -");
}

static bool attempt_capture(WtAttempt *attempt, GError **error)
{
    g_autoptr(cJSON) read = wt_attempt_call(attempt, "readValue", NULL, error);
    if (!read)
        return false;
    const char *value = wt_json_text(read, wt_json_true(read, "own") ? "value" : "text");
    if (!*value) {
        attempt->obstacle = wt_obstacle_new("empty");
        return true;
    }
    if (wt_json_true(read, "password"))
        wt_mask_add(value);
    wt_run_capture(attempt->run, wt_step_get(attempt->step, "name"), value);
    wt_json_set(attempt->run->entry, "{captured:%s}", value);
    return true;
}

static bool step_capture(WtRun *run, const WtStep *step, const WtDeadline *deadline, GError **error)
{
    /* Else it would keep "Loading…". */
    if (!wt_run_await_present(run, error))
        return false;
    WtDeadline own = wt_deadline_in(deadline->limit_ms);
    return wt_run_act(run, step, wt_step_get(step, "selector"),
                      &(WtAction){ .attempt = attempt_capture }, &own, error);
}

static bool parse_viewport(const char *argument, cJSON *fields, GError **error)
{
    int width, height;
    if (!wt_viewport_parse(argument, &width, &height, error))
        return false;
    wt_json_set(fields, "{width:%d,height:%d}", width, height);
    return true;
}

static bool step_viewport(WtRun *run, const WtStep *step, const WtDeadline *deadline G_GNUC_UNUSED,
                          GError **error G_GNUC_UNUSED)
{
    wt_page_resize(wt_run_get_page(run), wt_json_int(step->fields, "width"),
                   wt_json_int(step->fields, "height"));
    return true;
}

static bool parse_dialog(const char *argument, cJSON *fields, GError **error)
{
    const char *text = strchr(argument, '=');
    g_autofree char *answer = g_strchomp(g_ascii_strdown(argument, text ? text - argument : -1));
    wt_json_set(fields, "{action:%s,text?:%s}", answer, text ? text + 1 : NULL);
    return g_str_equal(answer, "accept") || (g_str_equal(answer, "dismiss") && !text) ||
           wt_fail(error, WT_ERROR_USAGE, "it takes accept or dismiss");
}

static bool step_dialog(WtRun *run, const WtStep *step, const WtDeadline *deadline G_GNUC_UNUSED,
                        GError **error)
{
    if (!wt_run_check_secret(run, wt_run_get_page(run)->main->url, error))
        return false;
    wt_context_arm_dialog(run->context, wt_json_is(step->fields, "action", "accept"),
                          wt_step_get(step, "text"));
    return true;
}

// clang-format off
const WtStepKind wt_page_steps[] = {
    { { "outline", "outline[:SEL]", "Print the headings and controls, each with a selector to paste",
        .fields = { "selector" }, .optional = true }, WT_STEP_READS, step_outline },
    { { "capture", "capture:NAME=SEL", "Keep an element's text or value as {{NAME}}", .fields = { "name", "selector" },
        .parse = parse_capture }, 0, step_capture },
    { { "eval", "eval:EXPR", "Run JavaScript in the page, and print its value", .fields = { "script" } },
      WT_STEP_ACTS | WT_STEP_NO_PICTURE, step_eval },
    { { "screenshot", "screenshot[:NAME]", "Keep a PNG of the viewport", .optional = true, .parse = parse_screenshot },
      WT_STEP_NO_PICTURE | WT_STEP_READS, step_screenshot },
    { { "screenshot-full", "screenshot-full[:NAME]", "Keep a PNG of the whole page", .optional = true, .parse = parse_screenshot },
      WT_STEP_NO_PICTURE | WT_STEP_READS, step_screenshot },
    { { "viewport", "viewport:WxH", "Resize the window", .parse = parse_viewport }, WT_STEP_ACTS, step_viewport },
    { { "dialog", "dialog:accept[=TEXT]|dismiss", "Set the answer to the next alert, confirm or prompt", .parse = parse_dialog },
      WT_STEP_NO_PICTURE, step_dialog },
    { .run = NULL },
};
// clang-format on
