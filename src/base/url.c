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

static bool starts_with_decoded(const char *at, const char *part)
{
    for (; *part; part++) {
        bool escaped = *at == '%' && g_ascii_isxdigit(at[1]) && g_ascii_isxdigit(at[2]);
        int letter = escaped ? g_ascii_xdigit_value(at[1]) * 16 + g_ascii_xdigit_value(at[2]) : *at;
        if ((char)letter != *part)
            return false;
        at += escaped ? 3 : 1;
    }
    return true;
}

bool wt_url_is_at(const char *url, const char *part)
{
    /* A parameter carries an address if its name says so, or its value starts as one does. */
    g_autoptr(GRegex) carried =
        g_regex_new("[?&#](?:(?:next|continue|redirect|return|callback)[\\w-]*=|"
                    "[^=&#?/]*=(?=\\.*(?:/|%2F|%252F)|https?(?::|%3A)))\\K[^&#]+",
                    G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    size_t length = strlen(part);
    g_regex_match(carried, url, 0, &match);
    for (int at = 0, start, end; url[at]; at++) {
        if (g_match_info_matches(match) && g_match_info_fetch_pos(match, 0, &start, &end) &&
            at == start) {
            at = end - 1;
            g_match_info_next(match, NULL);
        } else if (strncmp(url + at, part, length) == 0 || starts_with_decoded(url + at, part)) {
            return true;
        }
    }
    return false;
}
