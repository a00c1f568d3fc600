#include "report/listing.h"

#include "base/list.h"
#include "base/text.h"
#include "report/summary.h"
#include "report/terminal.h"

#define RECENT_MARKS 10

typedef struct {
    char *name;
    int runs, passed, flaky;
    int streak; /* how many of the newest runs ended as the very newest did */
    bool last_ok;
    char recent[RECENT_MARKS + 1]; /* newest first */
} Record;

typedef struct {
    const WtListingFilter *filter;
    GTree *records;     /* of Record, by name */
    GHashTable *shards; /* the suites that have been counted, which a merge holds again */
} Tally;

static void record_free(void *data)
{
    g_free(((Record *)data)->name);
    g_free(data);
}

static bool wanted(const Tally *tally, const char *name)
{
    const char *journey = tally->filter->journey;
    return name && (!journey || g_ascii_strcasecmp(journey, name) == 0);
}

static void count_run(Tally *tally, const char *name, bool ok, bool flaky)
{
    Record *record = g_tree_lookup(tally->records, name);
    if (!record) {
        record = g_new(Record, 1);
        *record = (Record){ .name = g_strdup(name), .last_ok = ok };
        g_tree_insert(tally->records, record->name, record);
    }
    record->streak += record->streak == record->runs && ok == record->last_ok;
    if (record->runs < RECENT_MARKS)
        record->recent[record->runs] = (char)(flaky ? '~' : ok ? '.' : 'F');
    record->runs++;
    record->passed += ok;
    record->flaky += flaky;
}

static char *identity(const cJSON *json)
{
    return g_strconcat(wt_json_text(json, "runId"), wt_json_text(json, "startedAt"), NULL);
}

/* Counts the journeys in a run's JSON. Returns whether it has one that the filter wants. */
static bool count_journeys(Tally *tally, const WtPastRun *run, const cJSON *json)
{
    if (g_str_equal(run->kind, "run")) {
        const char *name = wt_json_string(json, "name");
        if (wanted(tally, name) && !wt_json_true(json, "interrupted"))
            count_run(tally, name, wt_json_true(json, "ok"), false);
        return wanted(tally, name);
    }
    bool counted = !g_hash_table_add(tally->shards, identity(json));
    WT_JSON_EACH(part, wt_json_get(json, "merged"))
        counted |= !g_hash_table_add(tally->shards, identity(part));
    bool found = false;
    WT_JSON_EACH(entry, wt_json_get(json, "entries")) {
        const char *name = wt_json_string(entry, "name");
        if (!wt_json_is(entry, "kind", "journey") || !wanted(tally, name) ||
            wt_json_is(entry, "outcome", "skipped"))
            continue;
        found = true;
        if (!counted)
            count_run(tally, name, wt_json_true(entry, "ok"),
                      wt_json_is(entry, "outcome", "flaky"));
    }
    return found;
}

static gboolean add_record(void *name, void *value, void *list)
{
    Record *record = value;
    wt_json_push(
        list, "{name:%s,runs:%d,passed:%d,flaky:%d,passRate:%f,streak:{ok:%b,length:%d},recent:%s}",
        (const char *)name, record->runs, record->passed, record->flaky,
        (double)record->passed / record->runs, record->last_ok, record->streak,
        g_strreverse(record->recent));
    return FALSE;
}

static char *subject_of(const WtPastRun *run, const cJSON *json)
{
    if (!json)
        return g_strdup(run->finished ? "its JSON cannot be read" : "still running, or killed");
    if (g_str_equal(run->kind, "verify"))
        return g_strdup(wt_verdict_exit_status(json) == WT_EXIT_UNPROVEN ? "verify, unproven"
                                                                         : "verify");
    if (wt_json_get(json, "failureCauses") || wt_json_get(json, "headline"))
        return wt_summary_counts(json);
    static const char *const keys[] = { "name", "target", "requestedUrl", "baseUrl" };
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (wt_json_string(json, keys[i]))
            return g_strdup(wt_json_string(json, keys[i]));
    return g_strdup(run->kind);
}

static void add_row(cJSON *rows, const WtPastRun *run, const cJSON *json)
{
    g_autofree char *subject = subject_of(run, json);
    g_autofree char *page = wt_past_run_find_page(run);
    const cJSON *problem = wt_json_first(wt_json_findings(json, WT_PROBLEM));
    g_autoptr(WtResult) brief = wt_result_from_stored(
        wt_json_new("{steps:%j}", problem ? wt_json_get(json, "steps") : NULL));
    const cJSON *cause = wt_json_first(wt_json_get(json, "failureCauses"));
    g_autofree char *why = problem ? wt_terminal_describe_finding(brief, problem)
                                   : g_strdup(wt_json_string(cause, "text"));
    wt_json_push(
        rows,
        "{id:%s,kind:%s,subject:%s,ok:%j,interrupted?:%j,startedAt?:%s,durationMs?:%j,git?:%j,"
        "problem?:%s,runDir:%s,report?:%s}",
        run->id, run->kind, subject, wt_json_get(json, "ok"), wt_json_get(json, "interrupted"),
        wt_json_string(json, "startedAt"), wt_json_get(json, "durationMs"),
        wt_json_get(json, "git"), why, run->folder, page);
}

static int compare_names(const void *left, const void *right, void *data G_GNUC_UNUSED)
{
    return strcmp(left, right);
}

cJSON *wt_listing_new(const GPtrArray *history, const WtListingFilter *filter)
{
    g_autoptr(GTree) records = g_tree_new_full(compare_names, NULL, NULL, record_free);
    g_autoptr(GHashTable) shards = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Tally tally = { filter, records, shards };
    cJSON *rows = cJSON_CreateArray();
    int total = 0;
    WT_EACH(WtPastRun, run, history) {
        g_autoptr(cJSON) json = run->finished ? wt_past_run_read(run, NULL) : NULL;
        bool has_journey = count_journeys(&tally, run, json);
        if ((filter->journey && !has_journey) ||
            (filter->failed && !cJSON_IsFalse(wt_json_get(json, "ok"))))
            continue;
        if (total++ < filter->limit)
            add_row(rows, run, json);
    }
    cJSON *journeys = cJSON_CreateArray();
    g_tree_foreach(records, add_record, journeys);
    return wt_json_new("{schemaVersion:1,total:%d,runs:%J,journeys:%J}", total, rows, journeys);
}

/* rows is an array of arrays of strings. A column that is blank throughout takes no room. */
static void append_table(GString *text, const cJSON *rows)
{
    glong widths[8] = { 0 };
    WT_JSON_EACH(row, rows) {
        glong *width = widths;
        WT_JSON_EACH(cell, row) {
            *width = MAX(*width, g_utf8_strlen(cell->valuestring, -1));
            width++;
        }
    }
    WT_JSON_EACH(row, rows) {
        g_autoptr(GString) line = g_string_new(NULL);
        const glong *width = widths;
        WT_JSON_EACH(cell, row) {
            if (*width)
                g_string_append_printf(line, "%s%*s", cell->valuestring,
                                       (int)(*width + 2 - g_utf8_strlen(cell->valuestring, -1)),
                                       "");
            width++;
        }
        g_string_append_printf(text, "%s\n", g_strchomp(line->str));
    }
}

G_GNUC_PRINTF(3, 4) static void add_cell(cJSON *row, size_t limit, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *whole = g_strdup_vprintf(format, values);
    va_end(values);
    g_autofree char *line = wt_text_line(whole, limit);
    wt_json_push(row, "%s", line);
}

static char *describe_commit(const cJSON *json)
{
    const char *branch = wt_json_text(json, "git.branch");
    const char *commit = wt_json_text(json, "git.commit");
    return g_strdup_printf("%s%s%.7s", branch, *branch && *commit ? "@" : "", commit);
}

static void add_run_cells(cJSON *row, const cJSON *run)
{
    const cJSON *ok = wt_json_get(run, "ok");
    add_cell(row, 60, "%s", wt_json_text(run, "id"));
    add_cell(row, 10, "%s", cJSON_IsTrue(ok) ? "PASS" : cJSON_IsFalse(ok) ? "FAIL" : "-");
    if (wt_json_get(run, "durationMs"))
        add_cell(row, 20, "%.1f s", wt_json_number(run, "durationMs") / 1000);
    else
        add_cell(row, 10, "-");
    g_autofree char *commit = describe_commit(run);
    add_cell(row, 50, "%s", commit);
    const char *problem =
        wt_json_true(run, "interrupted") ? "interrupted" : wt_json_text(run, "problem");
    add_cell(row, 100, "%s%s%s", wt_json_text(run, "subject"), *problem ? ": " : "", problem);
}

static void add_journey_cells(cJSON *row, const cJSON *journey)
{
    int runs = wt_json_int(journey, "runs");
    int passed = wt_json_int(journey, "passed");
    int streak = wt_json_int(journey, "streak.length");
    add_cell(row, 60, "%s", wt_json_text(journey, "name"));
    add_cell(row, 40, "%d%% (%d of %d)", (int)((gint64)passed * 100 / runs), passed, runs);
    add_cell(row, 10, "%d", wt_json_int(journey, "flaky"));
    add_cell(row, 30, "%d %s", streak, wt_json_true(journey, "streak.ok") ? "passed" : "failed");
    add_cell(row, 20, "%s", wt_json_text(journey, "recent"));
}

void wt_listing_print(GString *text, const cJSON *listing)
{
    g_autoptr(cJSON) runs = cJSON_CreateArray();
    WT_JSON_EACH(run, wt_json_get(listing, "runs"))
        add_run_cells(wt_json_push(runs, "[]"), run);
    append_table(text, runs);
    int hidden = wt_json_int(listing, "total") - cJSON_GetArraySize(runs);
    if (hidden)
        g_string_append_printf(text, "and %d older; --limit N shows more\n", hidden);
    if (!runs->child)
        g_string_append(text, "no runs\n");

    g_autoptr(cJSON) journeys =
        wt_json_new("[['journey','pass rate','flaky','streak','oldest to newest']]");
    WT_JSON_EACH(journey, wt_json_get(listing, "journeys"))
        add_journey_cells(wt_json_push(journeys, "[]"), journey);
    if (journeys->child->next)
        append_table(g_string_append_c(text, '\n'), journeys);
}

char *wt_listing_describe_origin(const cJSON *json)
{
    g_autoptr(GDateTime) utc = g_date_time_new_from_iso8601(wt_json_text(json, "startedAt"), NULL);
    g_autoptr(GDateTime) local = utc ? g_date_time_to_local(utc) : NULL;
    g_autofree char *time = local ? g_date_time_format(local, "%F %T") : g_strdup("?");
    g_autofree char *commit = describe_commit(json);
    g_autofree char *line = g_strconcat("ran ", time, *commit ? " on " : "", commit, NULL);
    return wt_text_line(line, 200);
}
