#include "features/health/findings.h"

#include "base/list.h"
#include "base/mask.h"
#include "base/text.h"
#include "base/url.h"
#include "flow/route.h"

#define KEY_DIGITS 8
#define QUOTE_BYTES 48
#define TEXT_BYTES 400
#define MOST_SELECTORS 200

struct WtHealthFindings {
    GPtrArray *list;    /* cJSON, in the order first seen */
    GHashTable *by_key; /* borrows both from list */
    cJSON *unchecked;
};

WtHealthFindings *wt_health_findings_new(void)
{
    WtHealthFindings *findings = g_new(WtHealthFindings, 1);
    *findings =
        (WtHealthFindings){ g_ptr_array_new_with_free_func((GDestroyNotify)cJSON_Delete),
                            g_hash_table_new(g_str_hash, g_str_equal), cJSON_CreateArray() };
    return findings;
}

void wt_health_findings_free(WtHealthFindings *findings)
{
    g_hash_table_unref(findings->by_key);
    g_ptr_array_unref(findings->list);
    cJSON_Delete(findings->unchecked);
    g_free(findings);
}

/* Pages of one route, such as /products/1 and /products/2, share their faults. */
static char *key_of(const cJSON *sighting, const char *url)
{
    g_autofree char *route = wt_json_true(sighting, "sitewide") ? NULL : wt_route_template(url);
    const char *check = wt_json_text(sighting, "check");
    g_autofree char *identity =
        g_strjoin("\n", check, wt_json_text(sighting, "cause"), route, NULL);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1);
    return g_strdup_printf("%s-%.*s", check, KEY_DIGITS, hash);
}

/* The page's own words come between \2 and \3, and are shortened only once they are masked. */
static char *readable(const char *text)
{
    g_autofree char *masked = wt_mask_text(text);
    g_auto(GStrv) parts = g_strsplit_set(masked, "\2\3", 0);
    g_autoptr(GString) whole = g_string_new(NULL);
    for (int i = 0; parts[i]; i++) {
        g_autofree char *brief = wt_text_clip(parts[i], i % 2 ? QUOTE_BYTES : TEXT_BYTES);
        g_string_append_printf(whole, i % 2 ? "\"%s\"" : "%s", brief);
    }
    return wt_text_line(whole->str, TEXT_BYTES);
}

const char *wt_health_finding_place(const WtEngine *engine, const char *url)
{
    g_autofree char *root =
        g_filename_to_uri(wt_project_get_root(wt_engine_get_project(engine)), NULL, NULL);
    const char *below = root ? wt_text_after(url, root) : NULL;
    return below && *below == '/' ? below + 1 : wt_url_shorten(url, wt_engine_get_base_url(engine));
}

bool wt_health_finding_lists(const cJSON *object, const char *key, const char *text)
{
    WT_JSON_EACH(item, wt_json_get(object, key))
        if (g_strcmp0(cJSON_GetStringValue(item), text) == 0)
            return true;
    return false;
}

static void add_places(cJSON *object, const char *url, const char *viewport)
{
    if (url && !wt_health_finding_lists(object, "urls", url))
        wt_json_push(wt_json_get(object, "urls"), "%s", url);
    if (viewport && !wt_health_finding_lists(object, "viewports", viewport))
        wt_json_push(wt_json_get(object, "viewports"), "%s", viewport);
}

static void take_description(cJSON *finding, const cJSON *sighting, const char *url)
{
    const WtCheck *check = wt_check_get(wt_json_text(sighting, "check"));
    const char *advice = wt_json_string(sighting, "recommendation");
    g_autofree char *measured = readable(wt_json_text(sighting, "measured"));
    const cJSON *given = wt_json_get(sighting, "selectors");
    cJSON *selectors = given ? cJSON_Duplicate(given, true) : cJSON_CreateArray();
    wt_mask_json(selectors, NULL);
    wt_json_set(finding,
                "{category:%s,severity:%s,url:%s,selector:%j,measured:%s,recommendation:%s,"
                "selectors:%J,indicative?:%j,details?:%j,source?:%j,excerpt?:%j}",
                check->category, wt_json_text(sighting, "severity"), url, selectors->child,
                measured, advice ? advice : check->recommendation, selectors,
                wt_json_get(sighting, "indicative"), wt_json_get(sighting, "details"),
                wt_json_get(sighting, "source"), wt_json_get(sighting, "excerpt"));
}

/* A view of a page counts its elements, and the view with most of them stands for all. A sighting
 * with no count, such as a broken link, brings one element at a time. */
static void add_elements(cJSON *finding, const cJSON *sighting)
{
    g_autoptr(cJSON) seen = cJSON_Duplicate(wt_json_get(sighting, "selectors"), true);
    const char *first = NULL;
    if (seen) {
        wt_mask_json(seen, NULL);
        first = cJSON_GetStringValue(seen->child);
    }
    cJSON *known = wt_json_get(finding, "selectors");
    int count = wt_json_int(sighting, "count");
    if (!count && first && cJSON_GetArraySize(known) < MOST_SELECTORS &&
        !wt_health_finding_lists(finding, "selectors", first)) {
        wt_json_push(known, "%s", first);
        count = cJSON_GetArraySize(known);
    } else if (cJSON_GetArraySize(seen) > cJSON_GetArraySize(known)) {
        wt_json_set(finding, "{selectors:%j}", seen);
    }
    wt_json_set(finding, "{count:%d}", MAX(count, wt_json_int(finding, "count")));
}

const char *wt_health_findings_add(WtHealthFindings *findings, const cJSON *sighting,
                                   const char *url, const char *viewport)
{
    g_autofree char *key = key_of(sighting, url);
    g_autofree char *place = wt_mask_text(url);
    cJSON *finding = g_hash_table_lookup(findings->by_key, key);
    if (!finding) {
        finding = wt_json_new("{key:%s,check:%s}", key, wt_json_text(sighting, "check"));
        take_description(finding, sighting, place);
        wt_json_set(finding, "{count:1,urls:[],viewports:[]}");
        g_ptr_array_add(findings->list, finding);
        g_hash_table_insert(findings->by_key, wt_json_get(finding, "key")->valuestring, finding);
    } else if (wt_severity_of(sighting) > wt_severity_of(finding)) {
        take_description(finding, sighting, place);
    }
    add_elements(finding, sighting);
    add_places(finding, place, viewport);
    return wt_json_text(finding, "key");
}

void wt_health_findings_add_unchecked(WtHealthFindings *findings, const cJSON *gap, const char *url,
                                      const char *viewport)
{
    g_autofree char *reason = readable(wt_json_text(gap, "reason"));
    g_autofree char *place = url ? wt_mask_text(url) : NULL;
    const char *check = wt_json_text(gap, "check");
    cJSON *entry = NULL;
    WT_JSON_EACH(known, findings->unchecked)
        if (wt_json_is(known, "check", check) && wt_json_is(known, "reason", reason))
            entry = known;
    if (!entry)
        entry = wt_json_push(findings->unchecked, "{check:%s,reason:%s,urls:[],viewports:[]}",
                             check, reason);
    if (wt_json_int(gap, "count") > wt_json_int(entry, "count"))
        wt_json_set(entry, "{count:%d}", wt_json_int(gap, "count"));
    add_places(entry, place, viewport);
}

/* A page that throws or does not load explains much else, and the layout comes next. */
static int rank(const cJSON *finding)
{
    int order = wt_json_is(finding, "check", "page-error")  ? 2
                : wt_json_is(finding, "category", "layout") ? 1
                                                            : 0;
    return (int)wt_severity_of(finding) * 3 + order;
}

static int worst_first(const void *left, const void *right)
{
    return rank(*(cJSON *const *)right) - rank(*(cJSON *const *)left);
}

void wt_health_findings_finish(WtHealthFindings *findings, cJSON *json)
{
    g_ptr_array_sort(findings->list, worst_first);
    g_ptr_array_set_free_func(findings->list, NULL);
    cJSON *list = cJSON_CreateArray();
    WT_EACH(cJSON, finding, findings->list)
        cJSON_AddItemToArray(list, finding);
    wt_json_set(json, "{findings:%J,unchecked:%J}", list, g_steal_pointer(&findings->unchecked));
}

WtFinding *wt_health_finding_describe(const cJSON *finding, int size_count, WtLevel level)
{
    bool warning = level == WT_WARNING;
    g_autoptr(GString) place = g_string_new(NULL);
    if (wt_json_string(finding, "selector")) {
        g_autofree char *selector = wt_text_line(wt_json_text(finding, "selector"), 70);
        g_string_append(place, selector);
        if (wt_json_int(finding, "count") > 1)
            g_string_append_printf(place, " and %d more", wt_json_int(finding, "count") - 1);
        g_string_append_c(place, ' ');
    }
    g_autofree char *url = wt_text_line(wt_json_text(finding, "url"), 60);
    g_string_append_printf(place, "in %s", url);
    int others = cJSON_GetArraySize(wt_json_get(finding, "urls")) - 1;
    if (others > 0)
        g_string_append_printf(place, " and %d more page%s", others, wt_plural(others));
    const cJSON *viewports = wt_json_get(finding, "viewports");
    if (cJSON_GetArraySize(viewports) < size_count)
        WT_JSON_EACH(viewport, viewports)
            g_string_append_printf(place, "%s%s", viewport == viewports->child ? " at " : ", ",
                                   viewport->valuestring);

    g_autofree char *message = g_strdup_printf(
        "%s (%s): %s%s%s", wt_json_text(finding, "key"), wt_json_text(finding, "severity"),
        wt_json_text(finding, "measured"), warning ? "; " : "", warning ? place->str : "");
    WtFinding *described = wt_finding_new(level, wt_json_text(finding, "check"), message);
    wt_finding_take_place(described, finding);
    if (!warning)
        g_ptr_array_insert(described->details, 0, g_strdup(place->str));
    wt_finding_add_detail(described, "%s", wt_json_text(finding, "recommendation"));
    return described;
}
