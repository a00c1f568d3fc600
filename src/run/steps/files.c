/* Steps that move files between the disk and the page. */
#include "base/file.h"
#include "browser/drag.h"
#include "browser/quiet.h"
#include "net/static_site.h"
#include "run/internal.h"
#include "run/recorders.h"
#include "run/steps/steps.h"
#include "run/target.h"

#define REMOTE_UPLOAD_LIMIT (50 << 20)
#define CHOOSER_MS 200
#define LATE_CHOOSER_MS 3000

/* From the working folder, else from the project's root, where a journey's paths start. */
static char *find_file(const WtRun *run, const char *typed, GError **error)
{
    g_autofree char *name = g_strstrip(g_strdup(typed));
    const char *const folders[] = { NULL, wt_project_get_root(run->engine->project) };
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *path = g_canonicalize_filename(name, folders[i]);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&path);
    }
    wt_fail(error, WT_ERROR_FAILED, "found no file %s", name);
    return NULL;
}

static cJSON *list_files(const WtRun *run, const char *typed, GError **error)
{
    g_autofree char *whole = find_file(run, typed, NULL);
    if (whole)
        return wt_json_new("[%s]", whole);
    g_autoptr(cJSON) paths = cJSON_CreateArray();
    g_auto(GStrv) names = g_strsplit(*typed ? typed : ".", ",", 0);
    for (char **name = names; *name; name++) {
        g_autofree char *path = find_file(run, *name, error);
        if (!path)
            return NULL;
        wt_json_push(paths, "%s", path);
    }
    return g_steal_pointer(&paths);
}

static bool send_files(WtFrame *frame, const char *input, const cJSON *paths,
                       const WtDeadline *deadline, GError **error)
{
    g_autoptr(cJSON) files = cJSON_CreateArray();
    WT_JSON_EACH(path, paths) {
        g_autoptr(GMappedFile) file = g_mapped_file_new(path->valuestring, FALSE, error);
        if (!file)
            return false;
        if (g_mapped_file_get_length(file) > REMOTE_UPLOAD_LIMIT)
            return wt_fail(error, WT_ERROR_FAILED,
                           "cannot send more than 50 MB to a remote browser");
        g_autofree char *bytes = g_base64_encode((guchar *)g_mapped_file_get_contents(file),
                                                 g_mapped_file_get_length(file));
        g_autofree char *name = g_path_get_basename(path->valuestring);
        wt_json_push(files, "{name:%s,type:%s,bytes:%s}", name, wt_static_site_content_type(name),
                     bytes);
    }
    g_autoptr(cJSON) given = wt_frame_invoke(
        frame, "inpage/field.js", "giveFiles",
        wt_json_new("[{objectId:%s},{value:%j}]", input, files), true, deadline, error);
    return given != NULL;
}

static bool give_files(WtFrame *frame, const char *input, const cJSON *paths,
                       const WtDeadline *deadline, GError **error)
{
    WtContext *context = frame->page->context;
    if (!wt_browser_is_own(wt_context_get_browser(context)))
        return send_files(frame, input, paths, deadline, error);
    return wt_frame_set_input_files(frame, input, paths, deadline, error);
}

typedef struct {
    const cJSON *paths;
    WtPage *clicked;    /* set where there was no file input to give them to */
    const char *opened; /* what that click opened, for the error */
} Upload;

static bool attempt_upload(WtAttempt *attempt, GError **error)
{
    Upload *upload = attempt->data;
    const cJSON *paths = upload->paths;
    g_autoptr(cJSON) found = wt_attempt_call(attempt, "fileInputOf", NULL, error);
    if (!found)
        return false;
    WtElement input = attempt->element;
    if (cJSON_IsObject(found)) {
        input.handle = wt_json_int(found, "handle");
        if (paths->child->next && !wt_json_true(found, "multiple"))
            return wt_fail(error, WT_ERROR_FAILED, "found an input that takes one file");
        if (!wt_element_ready(&input, attempt->needs | WT_NEEDS_ENABLED | WT_NEEDS_TYPING,
                              &attempt->obstacle, attempt->deadline, error))
            return false;
        g_autofree char *object =
            attempt->obstacle ? NULL : wt_element_get_object(&input, attempt->deadline, error);
        return attempt->obstacle ||
               (object && give_files(input.frame, object, paths, attempt->deadline, error));
    }
    wt_page_expect_chooser(input.frame->page);
    if (!wt_attempt_point(attempt, WT_CLICK, error) || attempt->obstacle)
        return wt_attempt_paused(attempt);
    upload->clicked = input.frame->page;
    return true;
}

static bool attempt_drop_files(WtAttempt *attempt, GError **error)
{
    const Upload *upload = attempt->data;
    bool accepted = false;
    attempt->run->target = attempt->element;
    if (!wt_element_drop_files(&attempt->element, upload->paths, &accepted, &attempt->obstacle,
                               attempt->deadline, error))
        return false;
    return attempt->obstacle || accepted ||
           wt_fail(error, WT_ERROR_FAILED,
                   "found no file input, a click opened %s, and a drop was not accepted",
                   upload->opened);
}

/* A page may open its chooser after a timer or a request. */
static char *await_chooser(WtPage *page, WtFrame **frame, const WtDeadline *deadline,
                           GError **error)
{
    g_autoptr(GError) cause = NULL;
    WtDeadline soon = wt_deadline_within(deadline, CHOOSER_MS);
    char *input = wt_page_await_chooser(page, frame, &soon, &cause);
    if (!wt_error_is(cause, WT_ERROR_TIMEOUT)) {
        if (cause)
            wt_fail_with(error, &cause);
        return input;
    }
    WtQuiet quiet = { .horizon_ms = LATE_CHOOSER_MS,
                      .requests = WT_AWAIT_ALL,
                      .patience_ms = LATE_CHOOSER_MS };
    soon = wt_deadline_within(deadline, LATE_CHOOSER_MS);
    wt_page_await_quiet(page, &quiet, &soon, NULL);
    soon = wt_deadline_within(deadline, CHOOSER_MS);
    return wt_page_await_chooser(page, frame, &soon, error);
}

/* What follows the click is outside the retry loop, so that there is never a second one. */
static bool step_upload(WtRun *run, const WtStep *step, const WtDeadline *deadline, GError **error)
{
    const char *selector = wt_step_get(step, "selector");
    g_autoptr(cJSON) paths = list_files(run, wt_step_get(step, "path"), error);
    Upload upload = { .paths = paths };
    if (!paths ||
        !wt_run_act(run, step, selector, &(WtAction){ attempt_upload, true, .data = &upload },
                    deadline, error))
        return false;
    if (!upload.clicked)
        return true;
    g_autoptr(GError) cause = NULL;
    WtFrame *frame = NULL;
    g_autofree char *input = await_chooser(upload.clicked, &frame, deadline, &cause);
    if (input)
        return give_files(frame, input, paths, deadline, error);
    if (!wt_error_is(cause, WT_ERROR_TIMEOUT) && !wt_error_is(cause, WT_ERROR_NO_MATCH))
        return wt_fail_with(error, &cause);
    upload.opened = wt_error_is(cause, WT_ERROR_TIMEOUT)
                        ? "no file chooser"
                        : "a picker that takes no file from a test (showOpenFilePicker)";
    if (!wt_browser_is_own(wt_context_get_browser(run->context)))
        return wt_fail(error, WT_ERROR_FAILED,
                       "found no file input, a click opened %s, and a remote browser takes no drop",
                       upload.opened);
    return wt_run_act(run, NULL, selector, &(WtAction){ attempt_drop_files, .data = &upload },
                      deadline, error);
}

static bool attempt_click(WtAttempt *attempt, GError **error)
{
    return wt_attempt_point(attempt, WT_CLICK, error);
}

static bool step_download(WtRun *run, const WtStep *step, const WtDeadline *deadline,
                          GError **error)
{
    int count = cJSON_GetArraySize(wt_json_get(run->result, "downloads"));
    return wt_run_act(run, step, wt_step_get(step, "selector"),
                      &(WtAction){ .attempt = attempt_click }, deadline, error) &&
           wt_downloads_await(run->downloads, count, deadline, error);
}

/* A glob may hold "=" in its query, so the answer is what follows the last one. */
static bool parse_mock(const char *argument, cJSON *fields, GError **error)
{
    const char *equals = strrchr(argument, '=');
    if (!equals || equals == argument || !equals[1])
        return wt_fail(error, WT_ERROR_USAGE, "it needs a glob, \"=\" and an answer");
    g_autofree char *glob = g_strstrip(g_strndup(argument, equals - argument));
    const char *answer = equals + 1 + strspn(equals + 1, " ");
    int status;
    wt_json_set(fields, "{glob:%s}", glob);
    if (g_ascii_strcasecmp(answer, "abort") == 0)
        wt_json_set(fields, "{abort:true}");
    else if (wt_text_to_int(answer, 200, 599, &status))
        wt_json_set(fields, "{status:%d}", status);
    else if (answer[strspn(answer, G_CSET_DIGITS)])
        wt_json_set(fields, "{status:200,path:%s}", answer);
    else
        return wt_fail(error, WT_ERROR_USAGE, "a status is from 200 to 599");
    return true;
}

static bool step_mock(WtRun *run, const WtStep *step, const WtDeadline *deadline, GError **error)
{
    const char *name = wt_step_get(step, "path");
    g_autofree char *path = name ? find_file(run, name, error) : NULL;
    g_autoptr(GMappedFile) file = path ? g_mapped_file_new(path, FALSE, error) : NULL;
    if (name && !file)
        return false;
    if (file && g_mapped_file_get_length(file) > (gsize)WT_FILE_LIMIT)
        return wt_fail(error, WT_ERROR_FAILED, "takes a file of at most 10 MB");
    g_autoptr(GBytes) body = file ? g_mapped_file_get_bytes(file) : g_bytes_new_static("{}", 2);
    wt_intercept_add_mock(run->context, wt_step_get(step, "glob"),
                          wt_json_int(step->fields, "status"),
                          path ? wt_static_site_content_type(path) : "application/json", body);
    /* In force before the next step. */
    return wt_page_ping(wt_run_get_page(run), deadline, error);
}

// clang-format off
const WtStepKind wt_file_steps[] = {
    { { "upload", "upload:SEL=PATH", "Give a file, or a comma list, to a file input, a file chooser or a drop zone",
        .fields = { "selector", "path" } }, WT_STEP_ACTS, step_upload },
    { { "download", "download:SEL", "Click, and keep the file in the run's downloads/", .fields = { "selector" } },
      WT_STEP_ACTS, step_download },
    { { "mock", "mock:GLOB=STATUS|FILE|abort", "Answer later requests in the server's place", .parse = parse_mock },
      WT_STEP_NO_PICTURE, step_mock },
    { .run = NULL },
};
// clang-format on
