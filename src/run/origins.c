/* Which origin is the app's, and which ones a flow may give a secret to, or let a model act on. */
#include "base/url.h"
#include "flow/app_origin.h"
#include "project/config.h"
#include "run/internal.h"

void wt_run_follow_base_url(const WtRun *run, const WtStep *step, cJSON *texts)
{
    const char *saved = wt_app_origin_of(run->flow, wt_step_get_scope(step));
    if (!saved || !wt_engine_has_own_base_url(run->engine))
        return;
    g_autofree char *origin = wt_url_origin(wt_engine_get_base_url(run->engine));
    wt_app_origin_move_all(texts, saved, origin);
}

void wt_run_warn_of_unused_base_url(WtRun *run)
{
    g_autofree char *origin = wt_url_origin(run->url);
    if (origin && wt_json_get(run->flow->extra, "path") && !wt_run_is_errand(run) &&
        wt_args_has(run->engine->args, "base-url") &&
        !wt_url_same_origin(origin, wt_engine_get_base_url(run->engine)))
        wt_run_warn(run, "base-url",
                    "it ran on %s, which its url names; to follow --base-url, add \"appOrigin\": "
                    "\"%s\" to the journey",
                    origin, origin);
}

static void add_origin(cJSON *origins, const char *url)
{
    g_autofree char *origin = url ? wt_url_origin(url) : NULL;
    if (origin)
        wt_json_push(origins, "%s", origin);
}

cJSON *wt_run_list_trusted_origins(const WtRun *run)
{
    const WtEngine *engine = run->engine;
    cJSON *origins = cJSON_CreateArray();
    add_origin(origins, wt_engine_get_base_url(engine));
    /* With no base URL set, the one that the flow names is the app. */
    if (!engine->server && wt_project_get_base_url_rank(engine->project) == WT_BASE_URL_DEFAULT)
        add_origin(origins, run->url);
    WT_JSON_EACH(allowed, wt_json_get(wt_project_get_config(engine->project), "allowedOrigins")) {
        g_autofree char *url = wt_config_parse_url(allowed->valuestring, NULL);
        add_origin(origins, url);
    }
    return origins;
}

bool wt_origins_include(const cJSON *origins, const char *url)
{
    WT_JSON_EACH(origin, origins)
        if (wt_url_same_origin(origin->valuestring, url))
            return true;
    return false;
}

bool wt_run_trusts(const WtRun *run, const char *url)
{
    g_autoptr(cJSON) origins = wt_run_list_trusted_origins(run);
    bool both_files = g_str_has_prefix(url, "file:") && g_str_has_prefix(run->url, "file:");
    return both_files || wt_origins_include(origins, url);
}

bool wt_run_check_secret(WtRun *run, const char *url, GError **error)
{
    if (!run->step_has_secret || wt_run_trusts(run, url))
        return true;
    g_autofree char *origin = wt_url_origin(url);
    return wt_fail(error, WT_ERROR_FAILED,
                   "would give a secret to %s, which is not the base URL's origin\n"
                   "to allow it, add it to allowedOrigins in .web-tester/config.json",
                   origin ? origin : "a page with no origin");
}
