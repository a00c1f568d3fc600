/* Steps that set a flow up: another journey's steps, and requests to the app's API. */
#include "base/mask.h"
#include "base/url.h"
#include "browser/resource.h"
#include "flow/vars.h"
#include "run/arrival.h"
#include "run/internal.h"
#include "run/steps/steps.h"

#define REPLY_LIMIT (10 * 1024 * 1024)
#define SHOWN_BYTES 300

/* project/uses.h has put the journey's steps behind this one. Its values are filled now, so that a
 * later reply or capture does not change them. */
static bool step_use(WtRun *run, const WtStep *step, const WtDeadline *deadline G_GNUC_UNUSED,
                     GError **error)
{
    const char *id = wt_step_get(step, "id");
    if (!id)
        return wt_fail(error, WT_ERROR_USAGE, "works only in a journey or as a --step");
    wt_run_capture(run, id, run->step_has_secret ? "with a secret" : "");
    WT_JSON_EACH(argument, wt_json_get(step->fields, "args")) {
        g_autofree char *key = wt_vars_name_argument(id, wt_json_text(argument, "name"));
        wt_run_capture(run, key, wt_json_text(argument, "value"));
    }
    return true;
}

static bool check_json(const char *text, GError **error)
{
    g_autoptr(cJSON) json = wt_json_parse(text, "its body", error);
    return json != NULL;
}

static bool parse_api(const char *argument, cJSON *fields, GError **error)
{
    g_auto(GStrv) parts = g_regex_split_simple(
        "^(?:([a-z_][\\w-]*)\\s*=\\s*)?(GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)\\s+(?=\\S)",
        argument, G_REGEX_CASELESS, 0);
    if (g_strv_length(parts) != 4)
        return wt_fail(error, WT_ERROR_USAGE, "it needs a method, such as POST, and a path");
    if (g_strv_contains((const char *[]){ "env", "secret", "totp", NULL }, parts[1]))
        return wt_fail(error, WT_ERROR_USAGE, "a reply cannot be named %s", parts[1]);
    g_autofree char *method = g_ascii_strup(parts[2], -1);
    const char *end = wt_placeholders_skip_word(parts[3]);
    g_autofree char *url = g_strndup(parts[3], end - parts[3]);
    g_autofree char *body = g_strstrip(g_strdup(end));
    wt_json_set(fields, "{name:%s,method:%s,url:%s,json?:%s}", *parts[1] ? parts[1] : "reply",
                method, url, *body ? body : NULL);
    if (*body && (g_str_equal(method, "GET") || g_str_equal(method, "HEAD")))
        return wt_fail(error, WT_ERROR_USAGE, "a %s has no body", method);
    g_autofree char *sample = wt_placeholders_sample(body, WT_PLACE_JSON);
    return !*body || check_json(sample, error);
}

static bool check_reply(const cJSON *reply, const char *url, GError **error)
{
    int status = wt_json_int(reply, "status");
    if (wt_json_true(reply, "tooLong"))
        return wt_fail(error, WT_ERROR_FAILED, "got a reply of over 10 MB");
    if (!status)
        return wt_fail(error, WT_ERROR_FAILED,
                       "got no answer from %s, or was sent on to another origin", url);
    if (status >= 400) {
        g_autofree char *start = wt_mask_clip(wt_json_text(reply, "text"), SHOWN_BYTES);
        g_autofree char *line = g_strstrip(wt_text_line(start, SHOWN_BYTES));
        return wt_fail(error, WT_ERROR_FAILED, "was answered with %d%s%s", status,
                       *line ? "\n" : "", line);
    }
    /* The sign-in page answers 200, though the request did nothing. */
    const char *landed = wt_json_text(reply, "url");
    bool signs_out = g_regex_match_simple("(log|sign)[-_]?(out|off)", url, G_REGEX_CASELESS, 0);
    return !wt_url_names_sign_in(landed) || wt_url_names_sign_in(url) || signs_out ||
           wt_fail(error, WT_ERROR_FAILED, "was sent on to the sign-in page %s", landed);
}

static void keep_reply(WtRun *run, const char *name, const char *text, const char *json)
{
    g_autofree char *key = g_strconcat(name, ".", NULL);
    wt_run_capture(run, name, text);
    wt_run_capture(run, key, json);
}

static bool step_api(WtRun *run, const WtStep *step, const WtDeadline *deadline, GError **error)
{
    const char *name = wt_step_get(step, "name");
    const char *body = wt_step_get(step, "json");
    /* After a `try:` that failed, the reply before it must not stand in for this one. */
    keep_reply(run, name, NULL, NULL);
    g_autofree char *url = wt_url_resolve(
        wt_url_is_absolute(run->flow->url) ? run->url : wt_engine_get_base_url(run->engine),
        wt_step_get(step, "url"), error);
    if (!url || !wt_run_check_secret(run, url, error))
        return false;
    if (!g_str_has_prefix(url, "http"))
        return wt_fail(error, WT_ERROR_FAILED, "needs an http or https address");
    wt_variables_mask_json(body, false);
    WtApiRequest request = { wt_step_get(step, "method"), url, body, REPLY_LIMIT };
    g_autoptr(cJSON) reply = wt_page_send_request(wt_run_get_page(run), &request, deadline, error);
    if (!reply)
        return false;
    wt_variables_mask_json(wt_json_string(reply, "json"), true);
    if (run->entry)
        wt_json_set(run->entry, "{status:%d}", wt_json_int(reply, "status"));
    if (!check_reply(reply, url, error))
        return false;
    g_autofree char *text = g_strstrip(g_strdup(wt_json_text(reply, "text")));
    keep_reply(run, name, text, wt_json_text(reply, "json"));
    return true;
}

// clang-format off
const WtStepKind wt_data_steps[] = {
    { { "use", "use:NAME [VAR=VALUE...]", "Run another journey's URL, steps and expectations here",
        .parse = wt_vars_parse_use }, WT_STEP_NO_PICTURE, step_use },
    { { "api", "api:[NAME=]METHOD PATH [JSON]", "Send a request with the page's cookies, and keep the answer as {{reply}}",
        .parse = parse_api }, WT_STEP_NO_PICTURE, step_api },
    { .run = NULL },
};
// clang-format on
