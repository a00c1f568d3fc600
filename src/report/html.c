#include "report/html.h"

#include "report/document.h"
#include "report/summary.h"
#include "report/terminal.h"

/* How many pictures a suite's page holds, failures first. It finds the others beside it. */
#define WHOLE_PICTURES 20
#define THUMBNAILS 1000

static void embed_named_files(WtDocument *document, const char *folder, const cJSON *json)
{
    if (cJSON_IsString(json))
        wt_document_embed(document, folder, json->valuestring);
    /* These lists hold the page's words and files, and never a picture of ours. */
    static const char *const foreign[] = { "console",    "network", "downloads",
                                           "evalResult", "excerpt", NULL };
    WT_JSON_EACH(member, json)
        if (!member->string || !g_strv_contains(foreign, member->string))
            embed_named_files(document, folder, member);
}

/* A copy in which each finding also reads as in the terminal. It only refers to the other members.
 */
static cJSON *with_sentences(const WtResult *result)
{
    cJSON *data = cJSON_CreateObject();
    const cJSON *json = wt_result_get_json(result);
    WT_JSON_EACH(member, json) {
        if (member != wt_json_findings(json, WT_PROBLEM) &&
            member != wt_json_findings(json, WT_WARNING)) {
            cJSON_AddItemReferenceToObject(data, member->string, member);
            continue;
        }
        cJSON *list = cJSON_AddArrayToObject(data, member->string);
        WT_JSON_EACH(finding, member) {
            g_autofree char *text = wt_terminal_describe_finding(result, finding);
            wt_json_set(wt_json_push(list, "%j", finding), "{text:%s}", text);
        }
    }
    return data;
}

static bool write_run(const WtResult *sealed, bool is_diff, const char *path, GError **error)
{
    const cJSON *result = wt_result_get_json(sealed);
    g_autofree char *folder = g_path_get_dirname(path);
    const char *name = wt_json_string(result, "name");
    const char *verdict_word = wt_json_true(result, "ok") ? "PASS " : "FAIL ";
    g_autofree char *title = g_strconcat(is_diff ? "What changed in " : verdict_word,
                                         name ? name : wt_json_text(result, "target"), NULL);
    g_autoptr(cJSON) data = with_sentences(sealed);
    wt_json_set(data, "{isDiff:%b}", is_diff);
    g_autoptr(WtDocument) document = wt_document_new("report", title, data);
    g_autoptr(GString) verdict = g_string_new(NULL);
    wt_terminal_print_run(verdict, sealed, NULL);
    if (!is_diff)
        wt_document_set_plain_text(document, verdict->str);
    WT_JSON_EACH(step, wt_json_get(result, "steps"))
        if (!wt_json_true(step, "ok"))
            wt_document_embed(document, folder, wt_json_string(step, "screenshot"));
    embed_named_files(document, folder, wt_json_get(result, "final"));
    embed_named_files(document, folder, result);
    return wt_document_write(document, path, error);
}

bool wt_html_write_run(const WtResult *sealed, const char *path, GError **error)
{
    return write_run(sealed, false, path, error);
}

bool wt_html_write_diff(const WtResult *sealed, const char *path, GError **error)
{
    return write_run(sealed, true, path, error);
}

bool wt_html_write_report(const WtResult *result, GError **error)
{
    const char *folder = wt_json_text(wt_result_get_json(result), "runDir");
    g_autofree char *path = g_build_filename(folder, "report.html", NULL);
    return wt_html_write_run(result, path, error);
}

bool wt_html_write_suite(const WtResult *sealed, const char *path, GError **error)
{
    const cJSON *suite = wt_result_get_json(sealed);
    g_autofree char *title = wt_summary_headline(suite);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(WtDocument) document = wt_document_new("suite", title, suite);
    g_autoptr(GString) verdict = g_string_new(NULL);
    wt_summary_append_terminal(verdict, sealed, NULL);
    wt_document_set_plain_text(document, verdict->str);
    int whole = 0;
    WT_JSON_EACH(entry, wt_json_get(suite, "entries"))
        if (wt_json_is(entry, "outcome", "failed") && whole++ < WHOLE_PICTURES)
            wt_document_embed(document, folder, wt_json_string(entry, "screenshot"));
    WT_JSON_EACH(entry, wt_json_get(suite, "entries"))
        WT_JSON_EACH(attempt, wt_json_get(entry, "failedAttempts"))
            if (wt_json_is(entry, "outcome", "flaky") && !attempt->next)
                wt_document_embed_thumbnail(document, folder,
                                            wt_json_string(attempt, "screenshot"));
    int small = 0;
    for (int ok = 0; ok <= 1; ok++)
        WT_JSON_EACH(entry, wt_json_get(suite, "entries"))
            if (wt_json_true(entry, "ok") == ok && small++ < THUMBNAILS)
                wt_document_embed_thumbnail(document, folder, wt_json_string(entry, "screenshot"));
    return wt_document_write(document, path, error);
}
