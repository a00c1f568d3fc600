#include "run/joined.h"

#include "base/list.h"
#include "flow/policy.h"
#include "flow/step.h"

#define LOG_BYTES ((size_t)4 << 20) /* of each log, and as much again for its errors */
#define MOST_FINDINGS 1000          /* warnings, and as many problems again */

static const char *const logs[] = { "console.entries", "network.entries", "pageErrors",
                                    "serverErrors",    "deepErrors",      "dialogs",
                                    "downloads",       "expectations" };

struct WtJoined {
    cJSON *first; /* what only the first part can say */
    cJSON *steps, *console_totals;
    cJSON *logs[G_N_ELEMENTS(logs)];
    size_t log_bytes[G_N_ELEMENTS(logs)];
    int step_count, requests, failed_requests, failed_steps, dropped_lines;
    GPtrArray *findings;
    guint before_edit; /* how many of those came before the latest edit */
};

WtJoined *wt_joined_new(void)
{
    WtJoined *joined = g_new0(WtJoined, 1);
    joined->steps = cJSON_CreateArray();
    joined->console_totals = cJSON_CreateObject();
    for (size_t i = 0; i < G_N_ELEMENTS(logs); i++)
        joined->logs[i] = cJSON_CreateArray();
    joined->findings = wt_finding_list_new();
    return joined;
}

void wt_joined_free(WtJoined *joined)
{
    cJSON_Delete(joined->first);
    cJSON_Delete(joined->steps);
    cJSON_Delete(joined->console_totals);
    for (size_t i = 0; i < G_N_ELEMENTS(logs); i++)
        cJSON_Delete(joined->logs[i]);
    g_ptr_array_unref(joined->findings);
    g_free(joined);
}

static bool is_kind(const WtFinding *finding, WtKind kind)
{
    return g_str_equal(finding->kind, wt_kinds[kind].name);
}

static void add_log(WtJoined *joined, size_t index, const cJSON *part, bool is_last)
{
    WT_JSON_EACH(entry, wt_json_get(part, logs[index])) {
        /* A request that is still open is logged again by the part in which it ends. */
        if ((wt_json_true(entry, "open") && !is_last) || wt_json_true(entry, "skipped"))
            continue;
        bool is_error = wt_json_is(entry, "type", "error") || wt_json_int(entry, "status") >= 400;
        if (joined->log_bytes[index] >= LOG_BYTES * (1 + is_error)) {
            joined->dropped_lines += g_str_equal(logs[index], "console.entries");
            continue;
        }
        g_autofree char *text = wt_json_print(entry);
        joined->log_bytes[index] += strlen(text);
        cJSON *copy = wt_json_push(joined->logs[index], "%j", entry);
        if (wt_json_get(copy, "step"))
            wt_json_set(copy, "{step:%d}", joined->step_count + wt_json_int(entry, "step"));
    }
}

static void add_steps(WtJoined *joined, const cJSON *part)
{
    WT_JSON_EACH(entry, wt_json_get(part, "steps")) {
        if (wt_json_true(entry, "skipped"))
            continue;
        cJSON *copy = wt_json_push(joined->steps, "%j", entry);
        /* Each step gets its share of the logs again when the whole is judged. */
        wt_json_set(copy, "{index:%d,console:[],network:[],pageErrors:[]}", ++joined->step_count);
    }
}

static void add_findings(WtJoined *joined, const cJSON *part, WtLevel level, bool is_last)
{
    WT_JSON_EACH(json, wt_json_findings(part, level)) {
        g_autoptr(WtFinding) finding = wt_finding_from_json(level, json);
        /* Each part says anew which changed lines have not run so far. */
        if ((is_kind(finding, WT_KIND_UNRUN_CHANGES) && !is_last) ||
            (joined->findings->len >= MOST_FINDINGS * (level == WT_PROBLEM ? 2U : 1U) && !is_last))
            continue;
        finding->step += finding->step ? joined->step_count : 0;
        g_ptr_array_add(joined->findings, g_steal_pointer(&finding));
    }
}

/* Whether it says that a command missed what it was after, rather than that the app went wrong. */
static bool is_miss(const WtFinding *finding)
{
    return finding->cause == WT_CAUSE_STEP || finding->cause == WT_CAUSE_EXPECTATION ||
           finding->cause == WT_CAUSE_USAGE || is_kind(finding, WT_KIND_WRONG_PAGE) ||
           is_kind(finding, WT_KIND_STALE_CODE);
}

/* A part that only read the page does not show that an earlier fault has gone. */
static bool proves_something(const cJSON *part)
{
    bool proves = wt_json_first(wt_json_get(part, "expectations")) != NULL;
    WT_JSON_EACH(entry, wt_json_get(part, "steps")) {
        g_autoptr(WtStep) step = wt_step_parse(wt_json_text(entry, "text"), NULL);
        /* One that no longer parses has had a secret masked, and so has typed it. */
        proves = proves || !step || !(step->kind->flags & WT_STEP_READS);
    }
    return proves && wt_json_true(part, "ok");
}

/* Once a later part has passed, a miss is only a warning, and so is a fault of code that has been
 * edited since. */
static void supersede(WtJoined *joined)
{
    for (guint i = 0; i < joined->findings->len; i++) {
        WtFinding *finding = joined->findings->pdata[i];
        if (finding->level != WT_PROBLEM || !(is_miss(finding) || i < joined->before_edit))
            continue;
        finding->level = WT_WARNING;
        g_ptr_array_insert(finding->details, 0,
                           g_strdup(is_miss(finding) ? "a later command passed"
                                                     : "a later command passed after an edit"));
    }
    joined->failed_steps = 0;
}

static void add_part(WtJoined *joined, const cJSON *part, bool is_last)
{
    if (!joined->first)
        joined->first = wt_json_new("{target:%j,startedAt:%j,initial:%j,landedUrl?:%j}",
                                    wt_json_get(part, "target"), wt_json_get(part, "startedAt"),
                                    wt_json_get(part, "initial"), wt_json_get(part, "landedUrl"));
    if (proves_something(part))
        supersede(joined);
    for (size_t i = 0; i < G_N_ELEMENTS(logs); i++)
        add_log(joined, i, part, is_last);
    add_findings(joined, part, WT_PROBLEM, is_last);
    add_findings(joined, part, WT_WARNING, is_last);
    add_steps(joined, part);
    WT_JSON_EACH(total, wt_json_get(part, "console.totals")) {
        cJSON *sum = cJSON_GetObjectItemCaseSensitive(joined->console_totals, total->string);
        sum = sum ? sum : cJSON_AddNumberToObject(joined->console_totals, total->string, 0);
        cJSON_SetNumberHelper(sum, sum->valuedouble + total->valuedouble);
    }
    joined->requests += wt_json_int(part, "network.count");
    joined->failed_requests += wt_json_int(part, "network.failedCount");
    joined->failed_steps += wt_json_int(part, "failedSteps");
    joined->dropped_lines += wt_json_int(part, "console.dropped");
}

int wt_joined_add(WtJoined *joined, const cJSON *part)
{
    add_part(joined, part, false);
    return joined->step_count;
}

cJSON *wt_joined_get_last_step(const WtJoined *joined)
{
    return joined->steps->child ? joined->steps->child->prev : NULL;
}

void wt_joined_note_edit(WtJoined *joined)
{
    joined->before_edit = joined->findings->len;
}

/* path is one of `logs`. */
static void replace_log(cJSON *json, const char *path, cJSON *log)
{
    g_autofree char *key = g_strndup(path, strcspn(path, "."));
    if (strchr(path, '.')) {
        wt_json_set(wt_json_get(json, key), "{entries:%J}", log);
    } else if (log->child || wt_json_get(json, key)) {
        cJSON_DeleteItemFromObjectCaseSensitive(json, key);
        cJSON_AddItemToObject(json, key, log);
    } else {
        cJSON_Delete(log);
    }
}

WtDraft *wt_joined_finish(WtJoined *joined, cJSON *last)
{
    add_part(joined, last, true);
    WT_JSON_EACH(member, joined->first) {
        cJSON_DeleteItemFromObjectCaseSensitive(last, member->string);
        cJSON_AddItemToObject(last, member->string, cJSON_Duplicate(member, true));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(logs); i++)
        replace_log(last, logs[i], g_steal_pointer(&joined->logs[i]));
    wt_json_set(last, "{steps:%J,failedSteps:%d,problems:[],warnings:[],verdictTriggers:[]}",
                g_steal_pointer(&joined->steps), joined->failed_steps);
    wt_json_set(wt_json_get(last, "console"), "{totals:%j,dropped?:%J}", joined->console_totals,
                joined->dropped_lines ? cJSON_CreateNumber(joined->dropped_lines) : NULL);
    wt_json_set(wt_json_get(last, "network"), "{count:%d,failedCount:%d}", joined->requests,
                joined->failed_requests);

    WtDraft *draft = wt_draft_new(last);
    WT_EACH(WtFinding, finding, joined->findings) {
        WtFinding *kept = wt_draft_count_in(draft, finding->level, finding->kind, finding->message);
        if (kept->count > 1) {
            kept->count += finding->count - 1;
            continue;
        }
        /* The first of its kind and message is taken whole, with its step and its source. */
        WtFinding bare = *kept;
        *kept = *finding;
        *finding = bare;
    }
    return draft;
}
