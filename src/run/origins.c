/* Which origins a flow may give a secret to, or let a model act on. */
#include "base/url.h"
#include "project/config.h"
#include "run/internal.h"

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
