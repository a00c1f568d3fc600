#include "features/health/audit.h"

#include "base/file.h"
#include "browser/accessibility.h"
#include "browser/picture.h"

#define MODULES                                                                                    \
    "inpage/name.js inpage/overflow.js features/health/health-scene.js "                           \
    "features/health/health-findings.js "                                                          \
    "features/health/health-contrast.js features/health/health-overlap.js "                        \
    "features/health/health-clip.js "                                                              \
    "features/health/health-target.js features/health/health-page.js features/health/health.js"
#define WALK_MS 15000
#define WALK_SETTLE_MS 3000
#define PICTURE_LIMIT 8
#define LOW_PICTURE_LIMIT 3 /* up to this many, a low finding is worth one */

static WtFrame *frame_of(WtRun *run)
{
    return wt_run_get_page(run)->main;
}

/* A large page on a busy machine takes seconds to check. */
static WtDeadline check_deadline(const WtRun *run)
{
    return wt_deadline_in(wt_run_get_timeouts(run)->goto_ms);
}

/* As wt_frame_call, for the health scripts. */
static cJSON *call(WtRun *run, const char *function, GError **error,
                   WT_SHAPE(array) const char *shape, ...)
{
    va_list values;
    va_start(values, shape);
    cJSON *arguments = wt_json_new_valist(shape, values);
    va_end(values);
    WtDeadline deadline = check_deadline(run);
    g_autofree char *spread = g_strdup_printf("((list) => %s(...list))", function);
    return wt_frame_call(frame_of(run), MODULES, spread, &deadline, error, "[%J]", arguments);
}

static bool succeeded(cJSON *result)
{
    bool answered = result != NULL;
    cJSON_Delete(result);
    return answered;
}

bool wt_audit_read_axe(const WtProject *project, char **source, GError **error)
{
    /* As Node would find it from the working folder, which may be one package of several. */
    g_autofree char *folder = g_get_current_dir();
    const char *root = wt_project_get_root(project);
    for (*source = NULL; g_str_has_prefix(folder, root);) {
        g_autofree char *path = g_build_filename(folder, "node_modules/axe-core/axe.min.js", NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return (*source = wt_file_read_text(path, error)) != NULL;
        char *end = strrchr(folder, '/');
        if (!end)
            break;
        *end = '\0';
    }
    return true;
}

cJSON *wt_audit_measure_load(WtRun *run, GError **error)
{
    return call(run, "measureLoad", error, "[]");
}

/* A page that never goes quiet is checked as it is. */
static bool settle_briefly(WtRun *run, GError **error)
{
    WtDeadline deadline = wt_deadline_in(WALK_SETTLE_MS);
    g_autoptr(GError) cause = NULL;
    return wt_run_settle(run, &deadline, &cause) || wt_error_is(cause, WT_ERROR_TIMEOUT) ||
           wt_error_is(cause, WT_ERROR_FAILED) || wt_fail_with(error, &cause);
}

static bool walk_page(WtRun *run, const WtAuditOptions *options, GError **error)
{
    WtDeadline deadline = wt_deadline_in(WALK_MS);
    bool finished = false;
    while (!finished && !wt_deadline_passed(&deadline)) {
        g_autoptr(cJSON) scrolled = call(run, "walkOn", error, "[]");
        finished = !cJSON_IsTrue(scrolled);
        if (!scrolled || (!finished && !settle_briefly(run, error)))
            return false;
    }
    g_autoptr(cJSON) changed =
        call(run, "endWalk", error, "[%f,%b,%b]", options->shift_budget, !options->axe, finished);
    return changed && (!cJSON_IsTrue(changed) || settle_briefly(run, error));
}

static bool check_names(WtRun *run, GError **error)
{
    WtFrame *frame = frame_of(run);
    WtDeadline deadline = check_deadline(run);
    g_autoptr(cJSON) suspects = wt_frame_invoke(frame, MODULES, "listNameSuspects",
                                                cJSON_CreateArray(), false, &deadline, error);
    g_autoptr(cJSON) nameless =
        suspects ? wt_frame_list_accessible_names(frame, suspects, &deadline, error) : NULL;
    if (!nameless)
        return false;
    return succeeded(call(run, "reportNameless", error, "[%j]", nameless));
}

/* Its version. In the isolated world it is free of the page's CSP and globals. */
static cJSON *run_axe(WtRun *run, const char *source, GError **error)
{
    WtFrame *frame = frame_of(run);
    wt_frame_load_library(frame, source);
    return call(run, "runAxe", error, "[]");
}

cJSON *wt_audit_page(WtRun *run, const WtAuditOptions *options, GError **error)
{
    if (!succeeded(call(run, "beginHealth", error, "[]")) ||
        (!options->still && !walk_page(run, options, error)))
        return NULL;
    g_autoptr(GError) axe_fault = NULL;
    g_autoptr(cJSON) axe = options->axe ? run_axe(run, options->axe, &axe_fault) : NULL;
    if (!succeeded(call(run, "checkPage", error, "[%b,%b]", options->still, !axe)) ||
        (!axe && !check_names(run, error)))
        return NULL;
    if (!options->still &&
        !succeeded(call(run, "checkHead", error, "[%s]", options->robots_header)))
        return NULL;

    g_autoptr(cJSON) audit = call(run, "listFindings", error, "[]");
    cJSON *links = audit && !options->still ? call(run, "listPageLinks", error, "[]") : NULL;
    if (!audit || (!options->still && !links))
        return NULL;
    wt_json_set(audit, "{links?:%J,axeVersion?:%j}", links, axe);
    if (axe_fault) {
        g_autofree char *reason = g_strconcat("the built-in checks ran in its place, since it ",
                                              axe_fault->message, NULL);
        wt_json_push(wt_json_get(audit, "unchecked"), "{check:'axe-core',reason:%s}", reason);
    }
    return g_steal_pointer(&audit);
}

cJSON *wt_audit_take_pictures(WtRun *run, const char *stem, GError **error)
{
    g_autoptr(cJSON) screens = cJSON_CreateArray();
    for (int taken = 0; taken < PICTURE_LIMIT; taken++) {
        g_autoptr(cJSON) outlines = call(run, taken ? "showNextFinding" : "listOutlines", error,
                                         "[%s]", taken < LOW_PICTURE_LIMIT ? "low" : "medium");
        if (!outlines)
            return NULL;
        if (!cJSON_IsArray(outlines))
            break;
        WtDeadline deadline = check_deadline(run);
        g_autoptr(GBytes) jpeg = wt_page_snapshot(wt_run_get_page(run), &deadline, error);
        g_autofree char *name =
            taken ? g_strdup_printf("%s-%d.jpg", stem, taken + 1) : g_strconcat(stem, ".jpg", NULL);
        if (!jpeg || !wt_run_save(run, name, jpeg, error))
            return NULL;
        wt_json_push(screens, "{screenshot:%s,outlines:%j}", name, outlines);
    }
    return g_steal_pointer(&screens);
}
