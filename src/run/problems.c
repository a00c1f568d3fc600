#include "run/problems.h"

#include "base/mask.h"
#include "run/internal.h"

#define MESSAGE_LIMIT 1000
/* Of one kind. Later ones share a finding. */
#define DISTINCT_LIMIT 200

struct WtProblems {
    GHashTable *by_message;
    GHashTable *distinct; /* by kind */
    GHashTable *origins;  /* by finding */
};

WtProblems *wt_problems_new(void)
{
    WtProblems *findings = g_new(WtProblems, 1);
    findings->by_message = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    findings->distinct = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    findings->origins = g_hash_table_new(NULL, NULL);
    return findings;
}

void wt_problems_free(WtProblems *findings)
{
    g_hash_table_unref(findings->by_message);
    g_hash_table_unref(findings->distinct);
    g_hash_table_unref(findings->origins);
    g_free(findings);
}

static cJSON *add(WtRun *run, bool fails, const char *kind, const char *text)
{
    WtProblems *findings = run->findings;
    int distinct = GPOINTER_TO_INT(g_hash_table_lookup(findings->distinct, kind));
    g_autofree char *message = wt_mask_clip(text, MESSAGE_LIMIT);
    g_autofree char *key = g_strdup_printf("%d %s %s", fails, kind, message);
    if (distinct >= DISTINCT_LIMIT && !g_hash_table_contains(findings->by_message, key)) {
        wt_text_set(&message, "and others of this kind");
        g_free(key);
        key = g_strdup_printf("%d %s", fails, kind);
    }
    cJSON *finding = g_hash_table_lookup(findings->by_message, key);
    if (!finding) {
        finding = wt_json_push(wt_json_get(run->result, fails ? "problems" : "warnings"),
                               "{kind:%s,message:%s,count:0,details:[]}", kind, message);
        if (run->entry)
            wt_json_set(finding, "{step:%d}", run->step_number);
        g_hash_table_insert(findings->by_message, g_steal_pointer(&key), finding);
        g_hash_table_insert(findings->distinct, g_strdup(kind), GINT_TO_POINTER(distinct + 1));
    }
    wt_json_set(finding, "{count:%d}", wt_json_int(finding, "count") + 1);
    return finding;
}

cJSON *wt_run_report_about(WtRun *run, WtKind kind, const char *message, const char *about)
{
    if (wt_policy_excuses(run->policy, kind, message) ||
        (about && wt_policy_excuses(run->policy, kind, about)))
        return NULL;
    return add(run, wt_policy_fails(run->policy, kind), wt_kinds[kind].name, message);
}

#define FORMAT_INTO(message)                                                                       \
    va_list values;                                                                                \
    va_start(values, format);                                                                      \
    g_autofree char *message = g_strdup_vprintf(format, values); /* NOLINT(*-parentheses) */       \
    va_end(values)

cJSON *wt_run_report(WtRun *run, WtKind kind, const char *format, ...)
{
    FORMAT_INTO(message);
    return wt_run_report_about(run, kind, message, NULL);
}

cJSON *wt_run_fail(WtRun *run, const char *kind, const char *format, ...)
{
    FORMAT_INTO(message);
    return add(run, true, kind, message);
}

cJSON *wt_run_warn(WtRun *run, const char *kind, const char *format, ...)
{
    FORMAT_INTO(message);
    return add(run, false, kind, message);
}

void wt_run_note(WtRun *run, const char *format, ...)
{
    FORMAT_INTO(text);
    const char *earlier = wt_json_string(run->entry, "output");
    g_autofree char *joined = earlier ? g_strjoin("\n", earlier, text, NULL) : NULL;
    if (run->entry)
        wt_json_set(run->entry, "{output:%s}", joined ? joined : text);
    else
        wt_json_push(wt_json_ensure_array(run->result, "notes"), "%s", text);
}

void wt_finding_add_detail(cJSON *finding, const char *format, ...)
{
    FORMAT_INTO(detail);
    if (wt_json_int(finding, "count") == 1)
        wt_json_push(wt_json_get(finding, "details"), "%s", detail);
}

bool wt_run_would_fail(const WtRun *run, WtKind kind, const char *text)
{
    return wt_policy_fails(run->policy, kind) && !wt_policy_excuses(run->policy, kind, text);
}

bool wt_run_has_failed(const WtRun *run)
{
    WT_JSON_EACH(problem, wt_json_get(run->result, "problems"))
        if (wt_json_int(problem, "count"))
            return true;
    return run->aborted || wt_json_true(run->result, "interrupted");
}

void wt_finding_retract(cJSON *finding)
{
    wt_json_set(finding, "{count:%d}", wt_json_int(finding, "count") - 1);
}

void wt_finding_follow(WtRun *run, cJSON *finding, const cJSON *origin)
{
    if (finding && origin && !g_hash_table_contains(run->findings->origins, finding))
        g_hash_table_insert(run->findings->origins, finding, (void *)origin);
}

/* What can cause the others comes first. */
static int rank(const cJSON *finding)
{
    const char *kind = wt_json_text(finding, "kind");
    if (g_strv_contains((const char *[]){ "tool", "crash", "unreachable", NULL }, kind))
        return -1;
    for (int known = 0; known < WT_KIND_COUNT; known++)
        if (g_str_equal(kind, wt_kinds[known].name))
            return known;
    return WT_KIND_COUNT + g_str_equal(kind, "step") + 2 * g_str_equal(kind, "expectation");
}

static int by_rank(const void *left, const void *right)
{
    return rank(*(cJSON *const *)left) - rank(*(cJSON *const *)right);
}

static void finish_list(WtRun *run, cJSON *list)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    while (list->child)
        g_ptr_array_add(all, cJSON_DetachItemFromArray(list, 0));
    g_ptr_array_sort(all, by_rank);
    WT_EACH(cJSON, finding, all) {
        const cJSON *origin = g_hash_table_lookup(run->findings->origins, finding);
        wt_json_set(finding, "{source?:%j,details?:%j}", wt_json_get(origin, "source"),
                    wt_json_get(origin, "details"));
        if (wt_json_int(finding, "count"))
            cJSON_AddItemToArray(list, finding);
        else
            cJSON_Delete(finding);
    }
}

void wt_problems_finish(WtRun *run)
{
    finish_list(run, wt_json_get(run->result, "problems"));
    finish_list(run, wt_json_get(run->result, "warnings"));
    g_hash_table_remove_all(run->findings->by_message);
    g_hash_table_remove_all(run->findings->origins);
}
