#include "base/url.h"

#include "base/text.h"

#define LENIENT (G_URI_FLAGS_PARSE_RELAXED | G_URI_FLAGS_ENCODED)

static bool has_scheme(const char *target)
{
    return g_regex_match_simple("^([a-z][a-z0-9+.-]*://|about:|data:)", target, G_REGEX_CASELESS,
                                0);
}

static bool starts_with_host(const char *target)
{
    return g_regex_match_simple(
        "^(([a-z0-9.-]+|\\[[0-9a-f:]+\\]):\\d+|localhost|\\d+(\\.\\d+){3})([/?#]|$)", target,
        G_REGEX_CASELESS, 0);
}

bool wt_url_is_absolute(const char *target)
{
    return has_scheme(target) || starts_with_host(target);
}

/* Parsers read "\" as "/" and drop leading spaces and any line break, so each could hide a
 * "//host". */
static char *confine(const char *path)
{
    while (g_ascii_isspace(*path))
        path++;
    size_t slashes = strspn(path, "/\\\t\r\n");
    bool like_scheme = strchr(path, ':') && !strchr("?#", *path);
    return g_strconcat(slashes ? "/" : like_scheme ? "./" : "", path + slashes, NULL);
}

char *wt_url_resolve(const char *base, const char *target, GError **error)
{
    g_autofree char *url = NULL;
    if (has_scheme(target)) {
        url = g_strdup(target);
    } else if (starts_with_host(target)) {
        url = g_strconcat("http://", target, NULL);
    } else {
        g_autofree char *path = confine(target);
        url = g_uri_resolve_relative(base, path, LENIENT, NULL);
    }
    const char *scheme = url ? g_uri_peek_scheme(url) : NULL;
    g_autofree char *origin = wt_url_origin(url);
    if (scheme && (g_strv_contains((const char *[]){ "file", "about", "data", NULL }, scheme) ||
                   (origin && (g_str_equal(scheme, "http") || g_str_equal(scheme, "https")))))
        return g_steal_pointer(&url);
    wt_fail(error, WT_ERROR_USAGE,
            "\"%s\" is not a web address; give a path such as /cart or a URL such as "
            "http://localhost:3000/cart",
            target);
    return NULL;
}

char *wt_url_origin(const char *url)
{
    g_autofree char *scheme = NULL;
    g_autofree char *host = NULL;
    int port;
    /* For a browser, a backslash ends the host. */
    g_autofree char *start = url ? g_strndup(url, strcspn(url, "\\")) : NULL;
    if (!url || !g_uri_split_network(start, LENIENT, &scheme, &host, &port, NULL) || !*host ||
        strchr(host, ' '))
        return NULL;
    g_autofree char *lower = g_ascii_strdown(host, -1);
    bool usual = port == (g_str_has_suffix(scheme, "s") ? 443 : 80);
    return g_uri_join(LENIENT, scheme, NULL, lower, usual ? -1 : port, "", NULL, NULL);
}

bool wt_url_same_origin(const char *left, const char *right)
{
    g_autofree char *one = wt_url_origin(left);
    g_autofree char *other = wt_url_origin(right);
    return one && g_strcmp0(one, other) == 0;
}

bool wt_url_is_loopback(const char *url)
{
    g_autofree char *origin = wt_url_origin(url);
    return origin &&
           g_regex_match_simple("://(([^:]+\\.)?localhost|127(\\.\\d+){3}|\\[::1\\])(:\\d+)?$",
                                origin, 0, 0);
}

const char *wt_url_shorten(const char *url, const char *base)
{
    g_autofree char *origin = wt_url_origin(base);
    const char *rest = origin ? wt_text_after(url, origin) : NULL;
    return rest && *rest == '/' ? rest : url;
}
