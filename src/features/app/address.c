#include "features/app/address.h"

#include "base/url.h"
#include "project/config.h"

/* NULL where the config names no address. */
static char *parse_configured(const WtProject *project, const char *path)
{
    const char *typed = wt_json_string(wt_project_get_config(project), path);
    return typed ? wt_config_parse_url(typed, NULL) : NULL;
}

char *wt_app_find_url(const WtProject *project)
{
    char *url = parse_configured(project, "app.url");
    url = url ? url : parse_configured(project, "baseUrl");
    const char *base = wt_project_get_base_url(project);
    return url ? url : g_strdup(wt_url_is_loopback(base) ? base : WT_DEFAULT_BASE_URL);
}

/* An origin leaves out its scheme's usual port. */
static int find_port(const char *url)
{
    g_autofree char *origin = wt_url_origin(url);
    int port = -1;
    g_uri_split_network(origin, G_URI_FLAGS_NONE, NULL, NULL, &port, NULL);
    int usual = g_str_has_prefix(origin, "https:") ? 443 : 80;
    return port < 0 ? usual : port;
}

/* People write localhost in one place and 127.0.0.1 in another. */
static bool same_server(const char *left, const char *right)
{
    if (!wt_url_is_loopback(left) || !wt_url_is_loopback(right))
        return wt_url_same_origin(left, right);
    return find_port(left) == find_port(right);
}

bool wt_app_serves(const WtProject *project, const char *url)
{
    if (!wt_json_get(wt_project_get_config(project), "app"))
        return false;
    g_autofree char *own = wt_app_find_url(project);
    g_autofree char *base = parse_configured(project, "baseUrl");
    return same_server(url, own) || (wt_url_is_loopback(base) && same_server(url, base));
}
