#include "suite/suite.h"

#include "base/file.h"
#include "base/mask.h"
#include "base/progress.h"
#include "base/text.h"
#include "project/folders.h"
#include "report/html.h"
#include "report/picture.h"
#include "report/summary.h"
#include "report/terminal.h"
#include "suite/causes.h"
#include "suite/rates.h"

#include <glib/gstdio.h>

#define FINDINGS_KEPT 10 /* of each entry's problems, and of its warnings */

struct WtSuite {
    GMutex lock;
    char *folder;
    char *junit, *markdown;
    gint64 started;
    int shard, shards; /* from 1; shards is 0 without --shard */
    int planned;       /* entries of all shards */
    GChecksum *plan;   /* of their names, which tells `runs merge` that shards belong together */
    int done;
    WtDraft *draft;
    cJSON *json;        /* the draft's */
    GPtrArray *entries; /* borrowed from list */
    cJSON *list;
};

const WtOption wt_suite_report_options[] = {
    { .name = "junit", .type = WT_OPT_STRING, .metavar = "FILE", .help = "Also write JUnit XML" },
    { .name = "markdown",
      .type = WT_OPT_STRING,
      .metavar = "FILE",
      .help = "Also write a summary for a pull request" },
    { 0 },
};

const WtOption wt_suite_shard_options[] = {
    { .name = "shard",
      .type = WT_OPT_STRING,
      .metavar = "I/N",
      .help = "Run part I of N; `runs merge` joins the parts" },
    { 0 },
};

static bool parse_shard(const WtArgs *args, int *shard, int *shards, GError **error)
{
    const char *text = wt_args_string(args, "shard");
    if (!text)
        return true;
    g_auto(GStrv) parts = g_strsplit(text, "/", 0);
    return (g_strv_length(parts) == 2 &&
            wt_text_to_int(g_strstrip(parts[1]), 1, WT_SHARD_LIMIT, shards) &&
            wt_text_to_int(g_strstrip(parts[0]), 1, *shards, shard)) ||
           wt_fail(error, WT_ERROR_USAGE,
                   "--shard takes I/N, such as 1/4, with I from 1 to N and N up to %d; not \"%s\"",
                   WT_SHARD_LIMIT, text);
}

static bool check_output(const WtArgs *args, const char *flag, GError **error)
{
    const char *path = wt_args_string(args, flag);
    bool folder =
        path && (!*path || g_str_has_suffix(path, "/") || g_file_test(path, G_FILE_TEST_IS_DIR));
    return !folder ||
           wt_fail(error, WT_ERROR_USAGE, "--%s takes a file, and \"%s\" is a folder", flag, path);
}

bool wt_suite_check_args(const WtArgs *args, GError **error)
{
    int shard;
    int shards;
    return !args || (parse_shard(args, &shard, &shards, error) &&
                     check_output(args, "junit", error) && check_output(args, "markdown", error));
}

/* Any other file stays, since the flag may name it by a slip. */
static void remove_report(const char *path)
{
    g_autofree char *real = path ? realpath(path, NULL) : NULL;
    g_autofree char *text = NULL;
    if (real && g_file_test(real, G_FILE_TEST_IS_REGULAR) &&
        g_file_get_contents(real, &text, NULL, NULL) &&
        g_regex_match_simple("\\A(<\\?xml[^>]*>\\s*<testsuite|## [^ ]+ web-tester: )", text,
                             G_REGEX_RAW, 0))
        g_remove(real);
}

void wt_suite_remove_old_reports(const char *const *words)
{
    for (; *words && !g_str_equal(*words, "--"); words++) {
        for (const WtOption *option = wt_suite_report_options; option->name; option++) {
            g_autofree char *flag = g_strconcat("--", option->name, NULL);
            const char *rest = wt_text_after(*words, flag);
            if (rest && (!*rest || *rest == '='))
                remove_report(*rest ? rest + 1 : words[1]);
        }
    }
}

WtSuite *wt_suite_new(const WtProject *project, const char *kind, const WtArgs *args,
                      GError **error)
{
    g_autofree char *prefix = g_strconcat(kind, "-", NULL);
    char *folder = wt_suite_check_args(args, error)
                       ? wt_project_make_run_folder(project, prefix, error)
                       : NULL;
    if (!folder)
        return NULL;
    WtSuite *suite = g_new(WtSuite, 1);
    *suite = (WtSuite){ .folder = folder,
                        .started = g_get_monotonic_time(),
                        .plan = g_checksum_new(G_CHECKSUM_SHA256),
                        .entries = g_ptr_array_new(),
                        .list = cJSON_CreateArray() };
    g_mutex_init(&suite->lock);
    if (args) {
        parse_shard(args, &suite->shard, &suite->shards, NULL);
        suite->junit = g_strdup(wt_args_string(args, "junit"));
        suite->markdown = g_strdup(wt_args_string(args, "markdown"));
    }
    g_autofree char *id = g_path_get_basename(folder);
    g_autofree char *time = wt_now_iso();
    suite->json = wt_json_new("{schemaVersion:1,kind:%s,runId:%s,runDir:%s,startedAt:%s,ok:false,"
                              "problems:[],warnings:[]}",
                              kind, id, folder, time);
    suite->draft = wt_draft_new(suite->json);
    return suite;
}

void wt_suite_free(WtSuite *suite)
{
    if (!suite)
        return;
    g_rmdir(suite->folder); /* fails unless it is empty */
    g_mutex_clear(&suite->lock);
    g_checksum_free(suite->plan);
    g_ptr_array_unref(suite->entries);
    cJSON_Delete(suite->list);
    g_clear_pointer(&suite->draft, wt_draft_free);
    g_free(suite->folder);
    g_free(suite->junit);
    g_free(suite->markdown);
    g_free(suite);
}

const char *wt_suite_get_folder(const WtSuite *suite)
{
    return suite->folder;
}

WtDraft *wt_suite_get_draft(WtSuite *suite)
{
    return suite->draft;
}

cJSON *wt_suite_get_json(WtSuite *suite)
{
    return suite->json;
}

static void join_fields(cJSON *entry, cJSON *fields)
{
    if (fields)
        wt_json_set(entry, "%J", fields);
}

static int append_entry(WtSuite *suite, cJSON *entry)
{
    cJSON_AddItemToArray(suite->list, entry);
    g_ptr_array_add(suite->entries, entry);
    return (int)suite->entries->len - 1;
}

int wt_suite_add(WtSuite *suite, const char *kind, const char *name, cJSON *fields)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&suite->lock);
    int position = suite->planned++;
    g_checksum_update(suite->plan, (const guchar *)name, (gssize)strlen(name) + 1);
    if (suite->shards && position % suite->shards != suite->shard - 1) {
        cJSON_Delete(fields);
        return -1;
    }
    cJSON *entry = wt_json_new("{index:%d,kind:%s,name:%s,ok:false,outcome:'skipped',attempts:0}",
                               position + 1, kind, name);
    join_fields(entry, fields);
    return append_entry(suite, entry);
}

char *wt_suite_entry_path(WtSuite *suite, int slot)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&suite->lock);
    const cJSON *entry = suite->entries->pdata[slot];
    /* An example's name shows its values, and one of them may yet turn out to be a password. */
    const char *name = wt_json_text(entry, wt_json_get(entry, "journey") ? "journey" : "name");
    g_autofree char *slug = wt_text_slug(name, "", 60);
    GString *path = g_string_new(NULL);
    g_string_printf(path, "%s/%03d-%s", suite->folder, wt_json_int(entry, "index"),
                    *slug ? slug : "home");
    if (wt_json_int(entry, "attempts"))
        g_string_append_printf(path, "-retry-%d", wt_json_int(entry, "attempts"));
    return g_string_free(path, FALSE);
}

/* The way from the suite's folder to name in folder; NULL if there is no such file. */
static char *path_to(const WtSuite *suite, const char *folder, const char *name)
{
    g_autofree char *path = folder && name ? g_canonicalize_filename(name, folder) : NULL;
    if (!path || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return NULL;
    size_t shared = 0;
    g_autofree char *from = g_strconcat(suite->folder, "/", NULL);
    for (size_t i = 0; from[i] && from[i] == path[i]; i++)
        if (from[i] == '/')
            shared = i + 1;
    GString *way = g_string_new(NULL);
    for (const char *at = from + shared; (at = strchr(at, '/')); at++)
        g_string_append(way, "../");
    return g_string_free(g_string_append(way, path + shared), FALSE);
}

/* Points the entry at the files in folder that source names. */
static void set_files(const WtSuite *suite, cJSON *entry, const char *folder, const cJSON *source)
{
    static const char *const keys[] = { "screenshot", "report", "detailJson" };
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        g_autofree char *path = path_to(suite, folder, wt_json_string(source, keys[i]));
        cJSON_DeleteItemFromObjectCaseSensitive(entry, keys[i]);
        if (path)
            cJSON_AddStringToObject(entry, keys[i], path);
    }
}

static cJSON *first_findings(const WtResult *result, WtLevel level)
{
    cJSON *kept = cJSON_CreateArray();
    int count = 0;
    WT_JSON_EACH(finding, wt_json_findings(wt_result_get_json(result), level)) {
        if (count++ == FINDINGS_KEPT)
            break;
        g_autofree char *text = wt_terminal_describe_finding(result, finding);
        wt_json_set(wt_json_push(kept, "%j", finding), "{text:%s}", text);
    }
    return kept;
}

void wt_suite_record(WtSuite *suite, int slot, const WtResult *result, cJSON *fields)
{
    const cJSON *json = wt_result_get_json(result);
    WtExit status = wt_result_exit_status(result);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&suite->lock);
    cJSON *entry = suite->entries->pdata[slot];
    int attempts = wt_json_int(entry, "attempts");
    if (attempts && status == WT_EXIT_INTERRUPTED) {
        /* The failure that was being retried stands. */
        cJSON_Delete(fields);
        return;
    }
    if (attempts && !wt_json_true(entry, "ok"))
        wt_json_push(wt_json_ensure_array(entry, "failedAttempts"),
                     "{problems:%j,report?:%s,screenshot?:%s}", wt_json_findings(entry, WT_PROBLEM),
                     wt_json_string(entry, "report"), wt_json_string(entry, "screenshot"));
    cJSON_DeleteItemFromObjectCaseSensitive(entry, "accept");
    if (status != WT_EXIT_PASS)
        wt_json_set(entry, "{rerun?:%s,accept?:%s}", wt_json_string(json, "rerun"),
                    wt_json_string(json, "accept"));
    wt_json_set(entry,
                "{ok:%b,outcome:%s,attempts:%d,durationMs:%f,title?:%s,finalUrl?:%s,problems:%J,"
                "warnings:%J}",
                status == WT_EXIT_PASS, wt_verdict_entry_outcome(entry, status), attempts + 1,
                wt_json_number(json, "durationMs"), wt_json_string(json, "title"),
                wt_json_string(json, "finalUrl"), first_findings(result, WT_PROBLEM),
                first_findings(result, WT_WARNING));
    g_autoptr(cJSON) files =
        wt_json_new("{screenshot:%s,report:'report.html'}", wt_picture_choose(result));
    set_files(suite, entry, wt_json_string(json, "runDir"), files);
    join_fields(entry, fields);
    if (wt_json_get(json, "git") && !wt_json_get(suite->json, "git"))
        wt_json_set(suite->json, "{git:%j}", wt_json_get(json, "git"));

    suite->done += attempts == 0;
    g_autofree char *masked = wt_mask_text(wt_json_text(entry, "name"));
    g_autofree char *label = wt_text_line(masked, 80);
    wt_progress_update(suite->done, (int)suite->entries->len, label);
}

void wt_suite_record_error(WtSuite *suite, int slot, const GError *error)
{
    if (wt_error_is(error, WT_ERROR_INTERRUPTED))
        return;
    WtCause cause = wt_error_exit_status(error) == WT_EXIT_TOOL ? WT_CAUSE_TOOL : WT_CAUSE_OTHER;
    WtDraft *draft = wt_draft_new(cJSON_CreateObject());
    wt_draft_add(draft, WT_PROBLEM, wt_cause_get_kind(cause), "%s", error->message);
    g_autoptr(WtResult) result = wt_draft_seal(draft, NULL);
    wt_suite_record(suite, slot, result, NULL);
}

/* A sweep of version 0.1.0 gave a failed page only its JSON, from which its report can be made. */
static void add_missing_report(const WtSuite *suite, cJSON *entry)
{
    const char *name = wt_json_text(entry, "detailJson");
    if (wt_json_true(entry, "ok") || wt_json_get(entry, "report") ||
        !g_str_has_suffix(name, ".json") || g_str_has_prefix(name, "../"))
        return;
    g_autofree char *path = g_build_filename(suite->folder, name, NULL);
    g_autofree char *report =
        g_strdup_printf("%.*s.html", (int)(strlen(name) - strlen(".json")), name);
    g_autofree char *page = g_build_filename(suite->folder, report, NULL);
    cJSON *json = wt_json_read(path, NULL);
    g_autoptr(WtResult) result = json ? wt_result_from_stored(json) : NULL;
    if (result && wt_html_write_run(result, page, NULL))
        wt_json_set(entry, "{report:%s}", report);
}

void wt_suite_adopt(WtSuite *suite, const cJSON *source, const char *folder)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&suite->lock);
    cJSON *entry = cJSON_Duplicate(source, true);
    set_files(suite, entry, folder, source);
    add_missing_report(suite, entry);
    WT_JSON_EACH(attempt, wt_json_get(entry, "failedAttempts")) {
        g_autoptr(cJSON) before = cJSON_Duplicate(attempt, true);
        set_files(suite, attempt, folder, before);
    }
    wt_json_set(entry, "{index:%d}", ++suite->planned);
    append_entry(suite, entry);
    suite->done++;
}

static int count_outcome(const cJSON *entries, const char *outcome)
{
    int count = 0;
    WT_JSON_EACH(entry, entries)
        count += wt_json_is(entry, "outcome", outcome);
    return count;
}

int wt_suite_count(const WtSuite *suite, const char *outcome)
{
    return count_outcome(suite->list, outcome);
}

static void add_totals(WtSuite *suite)
{
    cJSON *json = suite->json;
    int total = (int)suite->entries->len;
    int flaky = count_outcome(suite->list, "flaky");
    int passed = count_outcome(suite->list, "passed") + flaky;
    int quarantined = count_outcome(suite->list, "quarantined");
    int skipped = count_outcome(suite->list, "skipped");
    /* Whatever is not known to be anything else has failed. */
    int failed = total - passed - quarantined - skipped;

    if (!wt_json_get(json, "durationMs"))
        wt_json_set(json, "{durationMs:%d}",
                    (int)((g_get_monotonic_time() - suite->started) / 1000));
    wt_json_set(json, "{total:%d,passed:%d,failed:%d,flaky:%d,quarantined:%d,skipped:%d}", total,
                passed, failed, flaky, quarantined, skipped);

    if (suite->shards) {
        g_autofree char *plan = g_strndup(g_checksum_get_string(suite->plan), 16);
        wt_json_set(json, "{shard:{index:%d,count:%d,planned:%d,plan:%s}}", suite->shard,
                    suite->shards, suite->planned, plan);
    }
    if (wt_json_is(json, "kind", "sweep"))
        wt_json_set(json, "{sweepId:%s}", wt_json_string(json, "runId"));
    wt_json_set(json, "{entries:%J}", g_steal_pointer(&suite->list));
    wt_rates_add(json);
    wt_causes_group(json);
}

/* Sealing leaves a journey's name whole, but the values of an example follow it there. */
static void mask_example_values(cJSON *entry)
{
    const char *journey = wt_json_text(entry, "journey");
    const char *values = wt_text_after(wt_json_text(entry, "name"), journey);
    if (!wt_json_get(entry, "example") || !values)
        return;
    g_autofree char *masked = wt_mask_text(values);
    g_autofree char *name = g_strconcat(journey, masked, NULL);
    wt_json_set(entry, "{name:%s}", name);
}

WtResult *wt_suite_seal(WtSuite *suite, const WtRerun *rerun)
{
    WT_JSON_EACH(entry, suite->list)
        mask_example_values(entry);
    WT_JSON_EACH(entry, suite->list)
        if (wt_json_get(entry, "accept"))
            wt_draft_offer_baselines(suite->draft);
    add_totals(suite);
    int total = (int)suite->entries->len;
    if (suite->done < total)
        wt_progress_update(total, total, "");
    suite->json = NULL;
    return wt_draft_seal(g_steal_pointer(&suite->draft), rerun);
}

static bool write_summary(const char *path, char *(*render)(const WtResult *),
                          const WtResult *result, GError **error)
{
    g_autofree char *text = path ? render(result) : NULL;
    return !text || wt_file_write(path, text, -1, error);
}

bool wt_suite_write(const WtSuite *suite, const WtResult *result, GString *text, GError **error)
{
    const cJSON *json = wt_result_get_json(result);
    const char *kind = wt_json_text(json, "kind");
    g_autofree char *data = g_strdup_printf("%s/%s.json", suite->folder, kind);
    g_autofree char *page = g_strdup_printf("%s/%s.html", suite->folder, kind);
    bool has_page = wt_json_write(data, json, error) && wt_html_write_suite(result, page, error);
    if (text)
        wt_summary_append_terminal(text, result, has_page ? page : NULL);
    return has_page && write_summary(suite->junit, wt_summary_junit, result, error) &&
           write_summary(suite->markdown, wt_summary_markdown, result, error);
}
