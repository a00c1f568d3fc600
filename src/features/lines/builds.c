#include "features/lines/builds.h"

#include "base/assets.h"
#include "base/list.h"
#include "base/text.h"
#include "browser/console.h"
#include "browser/network.h"
#include "run/parts.h"
#include "source/complaint.h"

#define WORD_MS 3000 /* for a dev server to report what it has just failed to serve */
#define ERROR_LIMIT 5
/* What Vite, Next and webpack-dev-server say once they have seen a file change. */
#define NEWS_OF_AN_EDIT                                                                            \
    "^\\{\"(type|action)\":\"(update|full-reload|prune|built|serverComponentChanges|reloadPage|"   \
    "hash|still-ok|static-changed)\"|^\\{\"type\":\"custom\",\"event\":\"file-changed\""

typedef enum {
    SERVER_VITE = 1 << 0,
    SERVER_NEXT = 1 << 1,
    SERVER_WEBPACK = 1 << 2,
} Server;

struct WtBuilds {
    WtRepo *repo;
    WtRun *run;
    GHashTable *sockets; /* a request's id to its Server */
    Server connected;    /* since the last document */
    Server suspected;    /* those whose failed build would look like what was seen */
    Server heard;
    Server updates;       /* those that have shown themselves to be dev servers by what they said */
    GHashTable *reported; /* files, or summaries that name none */
    bool failed;
    int step;             /* the last one that had begun when the build failed */
    cJSON *complaints;    /* the latest {message, at} of this part */
    double first_word_ms; /* in this part */
    double last_word_ms, last_load_ms, last_complaint_ms;
    GHashTable *refusals; /* for each file, a double with the time of its latest complaint */
    char *last_refused;   /* the file of the latest complaint, or NULL */
};

static void report(WtBuilds *builds, const char *message)
{
    wt_json_push(builds->complaints, "{message:%s,at:%f}", message, wt_now_ms());
    if (cJSON_GetArraySize(builds->complaints) > ERROR_LIMIT)
        cJSON_DeleteItemFromArray(builds->complaints, 0);
    g_auto(WtComplaint) complaint = { 0 };
    wt_complaint_read(&complaint, builds->repo->tree, message);
    builds->last_complaint_ms = wt_now_ms();
    wt_text_set(&builds->last_refused, complaint.path);
    if (complaint.path)
        g_hash_table_insert(builds->refusals, g_strdup(complaint.path),
                            g_memdup2(&builds->last_complaint_ms, sizeof(double)));
    char *key = complaint.path ? g_strdup(complaint.path) : g_strdup(complaint.summary);
    if (!g_hash_table_add(builds->reported, key) ||
        g_hash_table_size(builds->reported) > ERROR_LIMIT)
        return;
    g_autofree char *text = g_strconcat("build error: ", complaint.summary, NULL);
    WtFinding *finding = wt_run_report(builds->run, WT_KIND_BUILD_ERRORS, "%s", text);
    wt_repo_await(builds->repo, NULL);
    g_autoptr(cJSON) blamed = cJSON_CreateObject();
    if (complaint.path)
        wt_repo_blame(
            builds->repo, blamed, NULL,
            &(WtSourcePlace){ complaint.path, complaint.line, complaint.column, NULL, false });
    wt_finding_take_place(finding, blamed);
    if (finding && finding->level == WT_PROBLEM) {
        builds->failed = true;
        builds->step = finding->step;
        wt_run_abort(builds->run, "the build failed");
    }
}

static void report_vite(WtBuilds *builds, const cJSON *error)
{
    const char *file = wt_json_string(error, "loc.file");
    g_autoptr(GString) message = g_string_new(wt_json_text(error, "message"));
    g_autofree char *path = wt_name_to_path(file ? file : wt_json_text(error, "id"));
    g_string_append_printf(message, "\n%s", path);
    if (wt_json_int(error, "loc.line"))
        g_string_append_printf(message, ":%d:%d", wt_json_int(error, "loc.line"),
                               wt_json_int(error, "loc.column"));
    report(builds, message->str);
}

/* An error is its text, or has a message and perhaps its module apart. */
static void report_each(WtBuilds *builds, const cJSON *errors)
{
    WT_JSON_EACH(error, errors) {
        const char *file = wt_json_string(error, "file");
        g_autofree char *message = g_strdup_printf(
            "%s %s\n%s", file ? file : wt_json_text(error, "moduleName"),
            wt_json_text(error, "loc"),
            cJSON_IsString(error) ? error->valuestring : wt_json_text(error, "message"));
        report(builds, message);
    }
}

static void on_message(WtBuilds *builds, Server server, const char *text)
{
    /* Next also streams whole pages here. */
    bool telling = server == SERVER_VITE ? g_str_has_prefix(text, "{\"type\":\"error\"")
                                         : *text == '{' && strstr(text, "\"errors\"");
    g_autoptr(cJSON) json = telling ? wt_json_parse(text, "message", NULL) : NULL;
    const cJSON *first = wt_json_first(wt_json_get(json, "data"));
    if (server == SERVER_VITE && wt_json_get(json, "err"))
        report_vite(builds, wt_json_get(json, "err"));
    else if (server == SERVER_NEXT && json)
        report_each(builds, wt_json_get(json, "errors"));
    else if (server == SERVER_WEBPACK && wt_json_is(json, "type", "errors") &&
             (wt_json_get(first, "moduleName") || wt_json_get(first, "file")))
        report_each(builds, wt_json_get(json, "data"));
    else
        return;
    builds->heard |= server;
}

static void add_socket(WtBuilds *builds, const char *id, Server server)
{
    g_hash_table_insert(builds->sockets, g_strdup(id), GINT_TO_POINTER(server));
    builds->connected |= server;
}

static void on_socket_created(const char *id, const char *url, void *builds)
{
    if (strstr(url, "/_next/") && strstr(url, "hmr"))
        add_socket(builds, id, SERVER_NEXT);
    else if (g_str_has_suffix(url, "/ws") || strstr(url, "/ws?"))
        add_socket(builds, id, SERVER_WEBPACK);
}

static void on_socket_handshake(const char *id, const char *protocols, void *builds)
{
    if (g_str_equal(protocols, "vite-hmr"))
        add_socket(builds, id, SERVER_VITE);
}

/* Astro sends the error of one request to every tab, or keeps it for the next tab that connects,
 * which may come after the fault was mended. Its overlay would then cover a healthy page. */
static void close_foreign_overlay(WtBuilds *builds)
{
    WtPage *page = wt_run_get_page(builds->run);
    g_autofree char *script = g_strdup_printf("{\n%s\ncloseForeignOverlay();\n}",
                                              wt_asset_get("features/lines/overlay.js"));
    if (page && !builds->suspected)
        wt_frame_load_library(page->main, script);
}

static void on_socket_message(const char *id, const char *payload, void *data)
{
    WtBuilds *builds = data;
    Server server = GPOINTER_TO_INT(g_hash_table_lookup(builds->sockets, id));
    if (server && g_regex_match_simple(NEWS_OF_AN_EDIT, payload, G_REGEX_RAW, 0)) {
        builds->last_word_ms = wt_now_ms();
        builds->first_word_ms = builds->first_word_ms ? builds->first_word_ms : wt_now_ms();
        builds->updates |= server;
    }
    if (server == SERVER_VITE && g_str_has_prefix(payload, "{\"__isEnhancedAstroErrorPayload"))
        close_foreign_overlay(builds);
    if (server)
        on_message(builds, server, payload);
}

static void on_response(const WtResponse *response, void *data)
{
    WtBuilds *builds = data;
    if (g_str_has_suffix(response->url, "/@vite/client"))
        builds->connected |= SERVER_VITE;
    if (response->is_document)
        builds->last_load_ms = wt_now_ms();
    if (response->status < 500)
        return;
    builds->suspected |= response->is_script ? SERVER_VITE : 0;
    if (response->is_document) {
        builds->suspected |= SERVER_NEXT;
        builds->heard &= ~SERVER_NEXT;
    }
}

static void on_page_error(const WtPageError *error, void *data)
{
    WtBuilds *builds = data;
    const char *text = error->description;
    if (strstr(text, "Module parse failed") || strstr(text, "Module build failed") ||
        strstr(text, "Cannot find module"))
        builds->suspected |= SERVER_WEBPACK;
}

WtBuilds *wt_builds_new(WtRepo *repo, WtRun *run)
{
    static const WtResponseObserver responses = {
        .response = on_response,
        .socket_created = on_socket_created,
        .socket_handshake = on_socket_handshake,
        .socket_message = on_socket_message,
    };
    static const WtConsoleObserver errors = { .error = on_page_error };
    WtBuilds *builds = g_new(WtBuilds, 1);
    *builds =
        (WtBuilds){ .repo = repo,
                    .run = run,
                    .complaints = cJSON_CreateArray(),
                    .refusals = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                    .sockets = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                    .reported = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL) };
    wt_responses_observe(wt_run_get_context(run), &responses, builds);
    wt_console_observe(wt_run_get_context(run), &errors, builds);
    return builds;
}

void wt_builds_free(WtBuilds *builds)
{
    cJSON_Delete(builds->complaints);
    g_hash_table_unref(builds->reported);
    g_hash_table_unref(builds->sockets);
    g_hash_table_unref(builds->refusals);
    g_free(builds->last_refused);
    g_free(builds);
}

static bool owes_no_word(void *data)
{
    const WtBuilds *builds = data;
    return !(builds->connected & builds->suspected & ~builds->heard);
}

void wt_builds_check(WtBuilds *builds)
{
    WtPage *page = wt_run_get_page(builds->run);
    WtDeadline outer = wt_run_get_wrap_up_deadline(builds->run);
    WtDeadline deadline = wt_deadline_within(&outer, WORD_MS);
    if (!page || g_hash_table_size(builds->reported))
        return;
    if (!wt_context_wait(page->context, owes_no_word, builds, &deadline, NULL))
        builds->suspected = 0;
    if (g_hash_table_size(builds->reported) || !wt_frame_is_live(page->main))
        return;
    deadline = wt_deadline_within(&outer, WORD_MS);
    g_autoptr(cJSON) text = wt_frame_call(page->main, "features/lines/overlay.js", "readOverlay",
                                          &deadline, NULL, "[]");
    if (cJSON_IsString(text) && !g_hash_table_size(builds->reported))
        report(builds, text->valuestring);
}

bool wt_builds_failed(const WtBuilds *builds)
{
    return builds->failed;
}

static bool is_echo(const WtFinding *finding)
{
    static const WtKind kinds[] = { WT_KIND_PAGE_ERRORS,    WT_KIND_HTTP_5XX,
                                    WT_KIND_CONSOLE_ERRORS, WT_KIND_FAILED_REQUESTS,
                                    WT_KIND_OVERFLOW,       WT_KIND_MISSING_CODE,
                                    WT_KIND_CAUGHT_ERRORS,  WT_KIND_BLANK_PAGE,
                                    WT_KIND_SERVER_ERRORS,  WT_KIND_LOGGED_ERRORS };
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (g_str_equal(finding->kind, wt_kinds[kinds[i]].name))
            return true;
    return false;
}

void wt_builds_drop_echoes(const WtBuilds *builds)
{
    WT_EACH(WtFinding, finding, wt_draft_get_findings(wt_run_get_draft(builds->run)))
        if (builds->failed && is_echo(finding) && finding->step >= builds->step)
            finding->count = 0;
}

bool wt_builds_has_dev_server(const WtBuilds *builds)
{
    /* Any app may have a socket at /ws. */
    return builds->connected & ~SERVER_WEBPACK || builds->updates;
}

double wt_builds_get_last_word(const WtBuilds *builds)
{
    return builds->last_word_ms;
}

double wt_builds_get_last_load(const WtBuilds *builds)
{
    return builds->last_load_ms;
}

static bool is_current(const WtBuilds *builds, const cJSON *complaint)
{
    return wt_json_number(complaint, "at") >=
           MAX(builds->repo->latest_save_ms, builds->last_word_ms);
}

bool wt_builds_has_complaint(const WtBuilds *builds)
{
    const cJSON *first = wt_json_first(builds->complaints);
    return first && is_current(builds, first->prev);
}

bool wt_builds_last_complained(const WtBuilds *builds)
{
    return builds->last_complaint_ms && builds->last_complaint_ms >= builds->last_word_ms;
}

double wt_builds_get_refusal(const WtBuilds *builds, const char *path)
{
    const double *at_ms = g_hash_table_lookup(builds->refusals, path);
    return at_ms ? *at_ms : 0;
}

/* Vite takes its overlay away only with an update, and Svelte's plugin sends none for a file that
 * is put back as it was. A file that was still broken would have brought a new complaint. */
static void close_outdated_overlay(WtBuilds *builds)
{
    const char *path = builds->last_refused;
    if (!path ||
        (double)wt_tree_get_time(builds->repo->tree, path) / 1000 <= builds->last_complaint_ms)
        return;
    g_clear_pointer(&builds->last_refused, g_free);
    WtDeadline deadline = wt_deadline_in(WORD_MS);
    cJSON_Delete(wt_frame_call(wt_run_get_page(builds->run)->main, "features/lines/overlay.js",
                               "closeViteOverlay", &deadline, NULL, NULL));
}

static void forget_failure(WtBuilds *builds)
{
    builds->failed = false;
    builds->suspected = builds->heard = 0;
    g_hash_table_remove_all(builds->reported);
    cJSON_Delete(builds->complaints);
    builds->complaints = cJSON_CreateArray();
}

void wt_builds_end_part(WtBuilds *builds)
{
    forget_failure(builds);
    builds->first_word_ms = 0;
}

/* Whether the error came only while the page ran code that has been edited again since. */
static bool is_between_edits(const WtBuilds *builds, const WtFinding *finding)
{
    static const char *const logs[][2] = { { "pageErrors", "message" },
                                           { "console.entries", "text" } };
    if (!finding->origin)
        return builds->failed;
    for (size_t i = 0; i < G_N_ELEMENTS(logs); i++)
        WT_JSON_EACH(entry, wt_json_get(wt_run_get_result(builds->run), logs[i][0]))
            if (wt_json_number(entry, "timestamp") >= builds->repo->latest_save_ms &&
                (entry == finding->origin ||
                 strstr(wt_json_text(entry, logs[i][1]), finding->message)))
                return false;
    return builds->first_word_ms &&
           wt_json_number(finding->origin, "timestamp") >= builds->first_word_ms;
}

void wt_builds_resume(WtBuilds *builds)
{
    WT_EACH(WtFinding, finding, wt_draft_get_findings(wt_run_get_draft(builds->run))) {
        bool is_past = finding->count && is_echo(finding) && is_between_edits(builds, finding);
        if (is_past && finding->level == WT_PROBLEM && !builds->failed)
            wt_run_warn(builds->run, "edit", "between two of your edits: %s", finding->message);
        if (is_past || g_str_equal(finding->kind, wt_kinds[WT_KIND_BUILD_ERRORS].name))
            finding->count = 0;
    }
    /* They are read again, since the files that they quote have been too. */
    g_autoptr(cJSON) complaints = g_steal_pointer(&builds->complaints);
    forget_failure(builds);
    wt_run_take_back_abort(builds->run);
    WT_JSON_EACH(complaint, complaints)
        if (is_current(builds, complaint))
            report(builds, wt_json_text(complaint, "message"));
    close_outdated_overlay(builds);
    if (wt_builds_has_dev_server(builds))
        wt_builds_check(builds);
}
