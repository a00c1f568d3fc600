#include "features/compare/comparison.h"

#include "base/file.h"
#include "base/list.h"
#include "base/text.h"
#include "base/url.h"
#include "features/compare/facts.h"
#include "features/compare/inventory.h"
#include "features/compare/pictures.h"

#define LINES_SHOWN 3 /* of each kind */
#define LINE_BYTES 130
#define TEXT_BYTES 44
#define TEXT_LEAD 12

/* --serve takes another port each time, and so does a dev server whose own is busy. */
static bool same_site(const char *one, const char *other)
{
    return wt_url_same_origin(one, other) || g_str_equal(one, other) ||
           (wt_url_is_loopback(one) && wt_url_is_loopback(other));
}

static bool same_member(const cJSON *one, const cJSON *other, const char *key)
{
    g_autofree char *left = wt_json_print(wt_json_get(one, key));
    g_autofree char *right = wt_json_print(wt_json_get(other, key));
    return g_str_equal(left, right);
}

/* Expectations only look, so a flow is the same with others. */
static bool same_flow(const cJSON *old, const cJSON *result)
{
    static const char *const keys[] = { "flow.url", "flow.before", "flow.steps", "flow.after",
                                        "name",     "device",      "viewport" };
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (!same_member(old, result, keys[i]))
            return false;
    return !wt_json_true(old, "interrupted") &&
           !wt_json_is(old, "runDir", wt_json_string(result, "runDir")) &&
           strcmp(wt_json_text(old, "startedAt"), wt_json_text(result, "startedAt")) <= 0 &&
           same_site(wt_json_text(old, "requestedUrl"), wt_json_text(result, "requestedUrl"));
}

static cJSON *find_in_suite(const cJSON *suite, const cJSON *result)
{
    WT_JSON_EACH(entry, wt_json_get(suite, "entries")) {
        const char *report = wt_json_string(entry, "report");
        if (!report || !wt_json_is(entry, "name", wt_json_string(result, "name")))
            continue;
        g_autofree char *path = g_canonicalize_filename(report, wt_json_text(suite, "runDir"));
        g_autofree char *folder = g_path_get_dirname(path);
        g_autoptr(WtPastRun) run = wt_past_run_at(folder);
        g_autoptr(cJSON) old = run ? wt_past_run_read(run, NULL) : NULL;
        if (old && same_flow(old, result))
            return g_steal_pointer(&old);
    }
    return NULL;
}

cJSON *wt_comparison_find_previous(const WtProject *project, const cJSON *result)
{
    g_autoptr(GPtrArray) history = wt_history_list(project);
    WT_EACH(WtPastRun, run, history) {
        bool single = g_str_equal(run->kind, "run");
        bool journeys = g_str_equal(run->kind, "suite") || g_str_equal(run->kind, "impact");
        if (!run->finished || !(single || (journeys && wt_json_string(result, "name"))))
            continue;
        g_autoptr(cJSON) old = wt_past_run_read(run, NULL);
        if (old && single && same_flow(old, result))
            return g_steal_pointer(&old);
        cJSON *inside = single ? NULL : find_in_suite(old, result);
        if (inside)
            return inside;
    }
    return NULL;
}

cJSON *wt_comparison_load(const WtProject *project, const char *name, GError **error)
{
    g_autoptr(WtPastRun) run = wt_history_find(project, name, error);
    if (run && !g_str_equal(run->kind, "run")) {
        wt_fail(error, WT_ERROR_USAGE,
                "%s is not a single run; name one of inspect or of a journey, such as "
                "suite-ID/001-NAME",
                run->id);
        return NULL;
    }
    return run ? wt_past_run_read(run, error) : NULL;
}

static char *path_in(const cJSON *result, const char *name)
{
    return g_build_filename(wt_json_text(result, "runDir"), name, NULL);
}

static cJSON *read_inventory(const cJSON *result)
{
    g_autofree char *path = path_in(result, WT_INVENTORY_FILE);
    return wt_json_read(path, NULL);
}

static GBytes *read_picture(const cJSON *result, const char *key)
{
    const char *name = wt_json_text(result, key);
    g_autofree char *path = path_in(result, name);
    char *data;
    gsize size;
    bool own = g_str_has_suffix(name, ".png") && !strstr(name, "../");
    return own && g_file_get_contents(path, &data, &size, NULL) ? g_bytes_new_take(data, size)
                                                                : NULL;
}

/* Leaves `picture` out where either run has none. */
static bool add_picture(cJSON *comparison, const cJSON *const results[2],
                        const cJSON *const inventories[2], GError **error)
{
    bool whole = wt_json_string(results[0], "final.screenshotFull") &&
                 wt_json_string(results[1], "final.screenshotFull");
    const char *key = whole ? "final.screenshotFull" : "final.screenshot";
    g_autoptr(GBytes) old_bytes = read_picture(results[0], key);
    g_autoptr(GBytes) new_bytes = read_picture(results[1], key);
    g_autoptr(WtImage) old = old_bytes && new_bytes ? wt_image_decode(old_bytes, NULL) : NULL;
    g_autoptr(WtImage) new = old ? wt_image_decode(new_bytes, NULL) : NULL;
    if (!new)
        return true;
    cJSON *picture =
        wt_views_compare((WtView){ old, inventories[0] }, (WtView){ new, inventories[1] }, whole);
    wt_json_set(comparison, "{picture:%J}", picture);
    if (!wt_json_int(picture, "regionCount"))
        return true;

    g_autofree char *sum = g_compute_checksum_for_bytes(G_CHECKSUM_MD5, old_bytes);
    g_autofree char *copy = g_strdup_printf("before-%.8s.png", sum);
    g_autofree char *path = path_in(results[1], copy);
    wt_json_set(wt_json_get(picture, "before"), "{screenshot:%s}", copy);
    wt_json_set(wt_json_get(picture, "after"), "{screenshot:%s}", wt_json_string(results[1], key));
    return wt_file_write(path, g_bytes_get_data(old_bytes, NULL),
                         (gssize)g_bytes_get_size(old_bytes), error);
}

static cJSON *identify(const cJSON *result)
{
    return wt_json_new("{runId:%s,runDir:%s,startedAt:%s,ok:%b,git?:%j}",
                       wt_json_text(result, "runId"), wt_json_text(result, "runDir"),
                       wt_json_text(result, "startedAt"), wt_json_true(result, "ok"),
                       wt_json_get(result, "git"));
}

cJSON *wt_comparison_new(const cJSON *before, const cJSON *after, GError **error)
{
    g_autoptr(cJSON) old = read_inventory(before);
    g_autoptr(cJSON) new = read_inventory(after);
    /* The earlier run may have been made before anyone thought of a mask. */
    wt_inventory_share_masks(new, old);
    g_autoptr(cJSON) comparison =
        wt_json_new("{schemaVersion:1,before:%J,after:%J,errors:%J,requests:%J,text?:%J}",
                    identify(before), identify(after), wt_facts_compare_errors(before, after),
                    wt_facts_compare_requests(before, after),
                    old && new ? wt_facts_compare_text(old, new) : NULL);
    if (wt_json_true(old, "partial") || wt_json_true(new, "partial"))
        wt_json_set(comparison, "{partialText:true}");
    if (!add_picture(comparison, (const cJSON *[]){ before, after }, (const cJSON *[]){ old, new },
                     error))
        return NULL;
    static const char *const lists[] = { "errors.new", "errors.fixed", "requests", "text",
                                         "picture.regions" };
    bool changed = wt_json_true(before, "ok") != wt_json_true(after, "ok");
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        changed |= wt_json_first(wt_json_get(comparison, lists[i])) != NULL;
    wt_json_set(comparison, "{changed:%b}", changed);
    return g_steal_pointer(&comparison);
}

static char *describe_error(const cJSON *error)
{
    return g_strdup(wt_json_text(error, "message"));
}

static char *describe_request(const cJSON *change)
{
    const char *before = wt_json_string(change, "before");
    const char *after = wt_json_string(change, "after");
    g_autofree char *request = wt_text_clip(wt_json_text(change, "request"), 70);
    if (!before || !after)
        return g_strdup_printf("%s %s %s", request, before ? "no longer gives" : "now gives",
                               before ? before : after);
    return g_strdup_printf("%s %s → %s", request, before, after);
}

/* Two long texts are shown from just before their first difference. */
static char *describe_text(const cJSON *change)
{
    const char *before = wt_json_text(change, "before");
    const char *after = wt_json_text(change, "after");
    size_t start = 0;
    while (before[start] && before[start] == after[start])
        start++;
    start = start > TEXT_BYTES - TEXT_LEAD ? start - TEXT_LEAD : 0;
    while (start && (before[start] & 0xc0) == 0x80)
        start--;
    g_autofree char *old = wt_text_clip(before + start, TEXT_BYTES);
    g_autofree char *new = wt_text_clip(after + start, TEXT_BYTES);
    const char *cut = start ? "…" : "";
    const char *element = wt_json_text(change, "element");
    if (*before && *after)
        return g_strdup_printf("\"%s%s\" → \"%s%s\" in %s", cut, old, cut, new, element);
    return g_strdup_printf("%s \"%s\" in %s", *after ? "added" : "removed", *after ? new : old,
                           element);
}

static void append_line(GString *text, const char *label, const char *whole)
{
    g_autofree char *line = wt_text_line(whole, LINE_BYTES);
    g_string_append_printf(text, "\n  %s%s", label, line);
}

static void append_list(GString *text, const char *label, const cJSON *list,
                        char *(*describe)(const cJSON *))
{
    int count = 0;
    WT_JSON_EACH(item, list) {
        g_autofree char *line = count++ < LINES_SHOWN ? describe(item) : NULL;
        if (line)
            append_line(text, label, line);
    }
    if (count > LINES_SHOWN)
        g_string_append_printf(text, " (and %d more)", count - LINES_SHOWN);
}

char *wt_comparison_print(const cJSON *comparison)
{
    GString *text = g_string_new(NULL);
    bool was_ok = wt_json_true(comparison, "before.ok");
    g_string_printf(text, "%s since %s",
                    wt_json_true(comparison, "changed") ? "changes" : "no change",
                    wt_json_text(comparison, "before.runId"));
    if (was_ok != wt_json_true(comparison, "after.ok"))
        g_string_append_printf(text, ", which %s", was_ok ? "passed" : "failed");
    append_list(text, "new error: ", wt_json_get(comparison, "errors.new"), describe_error);
    append_list(text, "fixed: ", wt_json_get(comparison, "errors.fixed"), describe_error);
    append_list(text, "request: ", wt_json_get(comparison, "requests"), describe_request);
    append_list(text, "text: ", wt_json_get(comparison, "text"), describe_text);

    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    if (wt_json_int(comparison, "picture.regionCount"))
        wt_views_describe(lines, wt_json_get(comparison, "picture"));
    for (guint i = 0; i < lines->len; i++)
        append_line(text, i ? "  " : "picture: ", lines->pdata[i]);
    if (!wt_json_get(comparison, "text") || wt_json_true(comparison, "partialText"))
        append_line(text, "not compared: ",
                    wt_json_get(comparison, "text") ? "text past the first 3,000 elements"
                                                    : "text, which one run did not keep");
    if (!wt_json_get(comparison, "picture"))
        append_line(text, "not compared: ", "pictures, which one run did not keep");
    return g_string_free(text, FALSE);
}
