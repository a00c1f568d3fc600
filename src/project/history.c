#include "project/history.h"

#include "base/file.h"
#include "base/list.h"
#include "base/text.h"
#include "project/folders.h"

#include <errno.h>
#include <stdio.h>

#define TIME_SHAPE "0000-00-00T00-00-00"

static const char *const kinds[] = { "run", "suite", "sweep", "impact", "verify", "map", "health" };

static bool is_plain(const char *kind)
{
    return g_str_equal(kind, "run");
}

static char *json_path(const char *folder, const char *kind)
{
    return g_strdup_printf("%s/%s.json", folder, is_plain(kind) ? "result" : kind);
}

void wt_past_run_free(WtPastRun *run)
{
    if (!run)
        return;
    g_free(run->id);
    g_free(run->folder);
    g_free(run);
}

static gint64 parse_time(const char *text)
{
    g_autoptr(GTimeZone) zone = g_time_zone_new_local();
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(text, zone);
    return time ? g_date_time_to_unix(time) * G_USEC_PER_SEC + g_date_time_get_microsecond(time)
                : 0;
}

/* The time in "2026-06-04T17-12-03", which "-2" may follow; else 0. */
static gint64 time_in_name(const char *name)
{
    size_t length = strlen(TIME_SHAPE);
    for (size_t i = 0; i < length; i++)
        if (TIME_SHAPE[i] == '0' ? !g_ascii_isdigit(name[i]) : name[i] != TIME_SHAPE[i])
            return 0;
    int repeat = 0;
    if (name[length] &&
        !(name[length] == '-' && wt_text_to_int(name + length + 1, 2, 999999, &repeat)))
        return 0;
    g_autofree char *text = g_strndup(name, length);
    g_strdelimit(strchr(text, 'T'), "-", ':');
    gint64 time = parse_time(text);
    return time ? time + repeat : 0;
}

/* A folder's name has only seconds, in a zone that may since have changed. The true time is among
 * the JSON's first members, so that ordering a long history needs no parsing. */
static void read_start(WtPastRun *run)
{
    g_autofree char *path = json_path(run->folder, run->kind);
    FILE *file = fopen(path, "rbe");
    run->finished = file != NULL;
    if (!file)
        return;
    char head[2048];
    head[fread(head, 1, sizeof head - 1, file)] = '\0';
    (void)fclose(file);
    const char *member = strstr(head, "\"startedAt\"");
    char text[41];
    gint64 time =
        member && sscanf(member, "\"startedAt\" : \"%40[^\"]", text) == 1 ? parse_time(text) : 0;
    run->started = time ? time : run->started;
}

static WtPastRun *past_run_new(const char *folder, const char *kind, gint64 started)
{
    WtPastRun *run = g_new(WtPastRun, 1);
    *run = (WtPastRun){ g_path_get_basename(folder), g_strdup(folder), kind, started, false };
    read_start(run);
    return run;
}

WtPastRun *wt_past_run_at(const char *folder)
{
    g_autofree char *absolute = g_canonicalize_filename(folder, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        g_autoptr(WtPastRun) run = past_run_new(absolute, kinds[i], 0);
        if (run->finished)
            return g_steal_pointer(&run);
    }
    return NULL;
}

static bool has_file(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

static WtPastRun *run_named(const char *runs, const char *name)
{
    g_autofree char *folder = g_build_filename(runs, name, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        g_autofree char *prefix =
            is_plain(kinds[i]) ? g_strdup("") : g_strconcat(kinds[i], "-", NULL);
        gint64 time = g_str_has_prefix(name, prefix) ? time_in_name(name + strlen(prefix)) : 0;
        if (!time || g_file_test(folder, G_FILE_TEST_IS_SYMLINK) ||
            !g_file_test(folder, G_FILE_TEST_IS_DIR))
            continue;
        g_autoptr(WtPastRun) run = past_run_new(folder, kinds[i], time);
        /* Among the user's own folders, a name alone does not make one ours. */
        if (run->finished || has_file(folder, ".gitignore") ||
            g_str_has_suffix(runs, "/.web-tester/runs"))
            return g_steal_pointer(&run);
    }
    return NULL;
}

static int newest_first(const void *left, const void *right)
{
    const WtPastRun *one = *(WtPastRun *const *)left;
    const WtPastRun *other = *(WtPastRun *const *)right;
    if (one->started != other->started)
        return one->started > other->started ? -1 : 1;
    return strcmp(other->id, one->id);
}

GPtrArray *wt_history_list(const WtProject *project)
{
    GPtrArray *history = g_ptr_array_new_with_free_func((GDestroyNotify)wt_past_run_free);
    g_autofree char *runs = wt_project_runs_path(project);
    g_auto(GStrv) names = wt_file_list(runs, "");
    for (char **name = names; *name; name++) {
        WtPastRun *run = run_named(runs, *name);
        if (run)
            g_ptr_array_add(history, run);
    }
    g_ptr_array_sort(history, newest_first);
    return history;
}

static WtPastRun *find_recent(const GPtrArray *history, int back, GError **error)
{
    int count = 0;
    WT_EACH(WtPastRun, run, history)
        if (run->finished && count++ == back)
            return past_run_new(run->folder, run->kind, run->started);
    if (count)
        wt_fail(error, WT_ERROR_USAGE, "no run last~%d: this project has %d", back, count);
    else
        wt_fail(error, WT_ERROR_USAGE,
                "this project has no runs yet; web-tester inspect / makes one");
    return NULL;
}

static WtPastRun *find_by_part(const GPtrArray *history, const char *name, GError **error)
{
    const WtPastRun *found = NULL;
    int count = 0;
    WT_EACH(WtPastRun, run, history) {
        if (g_str_equal(run->id, name)) {
            wt_fail(error, WT_ERROR_USAGE,
                    "run %s has no result: it is still running, or was killed", name);
            return NULL;
        }
        if (*name && run->finished && strstr(run->id, name) && count++ == 0)
            found = run;
    }
    if (count == 1)
        return past_run_new(found->folder, found->kind, found->started);
    if (count)
        wt_fail(error, WT_ERROR_USAGE, "\"%s\" is part of %d runs' ids; the newest is %s", name,
                count, found->id);
    else
        wt_fail(error, WT_ERROR_USAGE, "no run \"%s\"; web-tester runs list shows their ids", name);
    return NULL;
}

static WtPastRun *find_by_path(const char *name, const char *base)
{
    g_autofree char *path = g_canonicalize_filename(name, base);
    g_autofree char *parent = g_path_get_dirname(path);
    return wt_past_run_at(g_file_test(path, G_FILE_TEST_IS_REGULAR) ? parent : path);
}

WtPastRun *wt_history_find(const WtProject *project, const char *name, GError **error)
{
    int back = 0;
    const char *steps = wt_text_after(name, "last~");
    bool recent = g_str_equal(name, "last") || (steps && wt_text_to_int(steps, 0, G_MAXINT, &back));
    g_autofree char *runs = wt_project_runs_path(project);
    WtPastRun *run = recent || !*name ? NULL : find_by_path(name, runs);
    if (!run && !recent && *name)
        run = find_by_path(name, NULL);
    if (run)
        return run;
    g_autoptr(GPtrArray) history = wt_history_list(project);
    return recent ? find_recent(history, back, error) : find_by_part(history, name, error);
}

/* Gives a result of web-tester-for-claude the members that ours are read by. */
static void modernise(cJSON *json)
{
    if (wt_json_get(json, "sweepId") && !wt_json_get(json, "ok"))
        wt_json_set(json, "{ok:%b}", wt_json_int(json, "failed") == 0);
    if (!wt_json_get(json, "verdictTriggers") || wt_json_get(json, "problems"))
        return;
    wt_json_set(json, "{target:%s,problems:[]}", wt_json_text(json, "requestedUrl"));
    WT_JSON_EACH(trigger, wt_json_get(json, "verdictTriggers"))
        wt_json_push(wt_json_get(json, "problems"), "{kind:'trigger',message:%j}", trigger);
    WT_JSON_EACH(step, wt_json_get(json, "steps"))
        wt_json_set(step, "{text:%s}", wt_json_text(step, "label"));
    WT_JSON_EACH(check, wt_json_get(json, "expectations")) {
        g_autofree char *text = wt_json_print(wt_json_get(check, "expectation"));
        wt_json_set(check, "{text:%s}", text);
    }
}

/* Not wt_json_read: a noisy page's result can be over the limit for the user's own files. */
cJSON *wt_past_run_read(const WtPastRun *run, GError **error)
{
    g_autofree char *path = json_path(run->folder, run->kind);
    g_autofree char *bytes = NULL;
    if (!g_file_get_contents(path, &bytes, NULL, NULL)) {
        wt_fail(error, WT_ERROR_USAGE, "%s: %s", path, g_strerror(errno));
        return NULL;
    }
    g_autofree char *text = g_utf8_make_valid(bytes, -1);
    g_autoptr(cJSON) json = wt_json_parse(text, path, error);
    if (json && !wt_json_string(json, "startedAt"))
        wt_fail(error, WT_ERROR_USAGE, "%s: not a result of web-tester", path);
    if (!wt_json_string(json, "startedAt"))
        return NULL;
    wt_json_set(json, "{runDir:%s}", run->folder);
    modernise(json);
    return g_steal_pointer(&json);
}

char *wt_past_run_find_page(const WtPastRun *run)
{
    g_autofree char *own = g_strconcat(run->kind, ".html", NULL);
    const char *name = has_file(run->folder, own) ? own : "report.html";
    return has_file(run->folder, name) ? g_build_filename(run->folder, name, NULL) : NULL;
}
