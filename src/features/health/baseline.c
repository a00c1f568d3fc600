#include "features/health/baseline.h"

#include "base/file.h"
#include "base/text.h"
#include "features/health/findings.h"
#include "project/folders.h"

/* The file is {runId, findings[{key, severity, url, viewport}]}, with a row for each place. */

static char *file_name(const WtProject *project)
{
    const char *environment = wt_project_get_environment(project);
    g_autofree char *slug = environment ? wt_text_slug(environment, "", 60) : NULL;
    return g_strconcat("health-baseline", slug ? "-" : "", slug ? slug : "", ".json", NULL);
}

/* Without one every finding is new, which is the safe way to lose it. */
static cJSON *load(const WtProject *project)
{
    g_autofree char *name = file_name(project);
    g_autofree char *path = wt_project_path(project, "cache/%s", name);
    return wt_json_read(path, NULL);
}

void wt_health_baseline_compare(const WtProject *project, cJSON *health)
{
    g_autoptr(cJSON) baseline = load(project);
    g_autoptr(GHashTable) worst = g_hash_table_new(g_str_hash, g_str_equal);
    WT_JSON_EACH(row, wt_json_get(baseline, "findings")) {
        const cJSON *known = g_hash_table_lookup(worst, wt_json_text(row, "key"));
        if (!known || wt_severity_of(row) > wt_severity_of(known))
            g_hash_table_insert(worst, (char *)wt_json_text(row, "key"), row);
    }
    WT_JSON_EACH(finding, wt_json_get(health, "findings")) {
        const cJSON *known = g_hash_table_lookup(worst, wt_json_text(finding, "key"));
        wt_json_set(finding, "{new:%b}", !known || wt_severity_of(finding) > wt_severity_of(known));
    }
    wt_json_set(health, "{baseline:%s}", wt_json_string(baseline, "runId"));
}

static char *place_of(const char *url, const char *viewport)
{
    return g_strjoin(" ", viewport, url, NULL);
}

static void keep_unchecked_rows(const cJSON *baseline, const cJSON *health, cJSON *rows)
{
    g_autoptr(GHashTable) checked = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    WT_JSON_EACH(page, wt_json_get(health, "pages"))
        WT_JSON_EACH(view, wt_json_get(page, "views"))
            if (wt_json_true(view, "checked"))
                g_hash_table_add(
                    checked, place_of(wt_json_text(view, "url"), wt_json_text(view, "viewport")));
    WT_JSON_EACH(row, wt_json_get(baseline, "findings")) {
        g_autofree char *place = place_of(wt_json_text(row, "url"), wt_json_text(row, "viewport"));
        if (wt_json_string(row, "viewport") && !g_hash_table_contains(checked, place))
            wt_json_push(rows, "%j", row);
    }
}

bool wt_health_baseline_save(const WtProject *project, const cJSON *health, GError **error)
{
    g_autoptr(WtLock) lock = wt_project_lock(project, "health", error);
    g_autofree char *name = file_name(project);
    g_autofree char *path = lock ? wt_project_make_cache_path(project, name, error) : NULL;
    if (!path)
        return false;
    g_autoptr(cJSON) before = load(project);
    g_autoptr(cJSON) after = wt_json_new("{runId:%s,findings:[]}", wt_json_text(health, "runId"));
    cJSON *rows = wt_json_get(after, "findings");
    keep_unchecked_rows(before, health, rows);
    WT_JSON_EACH(finding, wt_json_get(health, "findings")) {
        /* One that was excused is new again when its mark is cleared. */
        if (wt_json_true(finding, "intended"))
            continue;
        const cJSON *viewports = wt_json_get(finding, "viewports");
        WT_JSON_EACH(url, wt_json_get(finding, "urls"))
            for (int i = 0; i < MAX(cJSON_GetArraySize(viewports), 1); i++)
                wt_json_push(rows, "{key:%s,severity:%s,url:%j,viewport:%j}",
                             wt_json_text(finding, "key"), wt_json_text(finding, "severity"), url,
                             cJSON_GetArrayItem(viewports, i));
    }
    g_autofree char *text = wt_json_print(after);
    return wt_file_write(path, text, -1, error);
}
