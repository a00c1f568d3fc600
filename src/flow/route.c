#include "flow/route.h"

#include "base/text.h"
#include "base/url.h"

#define SIGNS_OUT                                                                                  \
    "(log|sign)[ _-]?(out|off)|abmelden|ausloggen|d[eé]conne(xion|cter)|cerrar[ _-]sesi[oó]n|"   \
    "uitloggen"
#define DESTROYS                                                                                   \
    "delete|destroy|remove|erase|purge|unsubscribe|revoke|deactivate|disconnect|unlink|"           \
    "l(ö|oe)schen|entfernen|supprimer|eliminar|borrar|excluir|verwijderen"

typedef struct {
    const char *source;
    GRegex *regex; /* compiled on first use, and kept */
} Pattern;

static GRegex *compiled(Pattern *pattern)
{
    if (g_once_init_enter(&pattern->regex))
        g_once_init_leave(&pattern->regex, g_regex_new(pattern->source, 0, 0, NULL));
    return pattern->regex;
}

static bool matches(Pattern *pattern, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return g_regex_match(compiled(pattern), valid, 0, NULL);
}

static bool is_route_fragment(const char *hash)
{
    return hash && (hash[1] == '/' || hash[1] == '!') && hash[2];
}

const char *wt_route_path(const char *url)
{
    const char *host = g_uri_peek_scheme(url) ? strstr(url, "://") : NULL;
    return host ? host + 3 + strcspn(host + 3, "/?#") : url;
}

char *wt_route_clean(const char *url)
{
    g_autofree char *bare = g_strndup(url, wt_route_path(url) - url);
    g_autofree char *origin = wt_url_origin(bare);
    if (!origin || !(g_str_has_prefix(origin, "http://") || g_str_has_prefix(origin, "https://")))
        return NULL;
    const char *at = wt_route_path(url);
    const char *hash = strchr(at, '#');
    const char *end = hash && !is_route_fragment(hash) ? hash : at + strlen(at);
    GString *clean = g_string_new(origin);
    if (*at != '/')
        g_string_append_c(clean, '/');
    for (; at < end; at++) {
        if (g_ascii_isgraph(*at) && !strchr("{}\"<>`\\", *at) && (*at != '#' || at == hash))
            g_string_append_c(clean, *at);
        else
            g_string_append_printf(clean, "%%%02X", (guchar)*at);
    }
    return g_string_free(clean, FALSE);
}

/* With its route fragment, and without any query. */
static char *bare_path(const char *url)
{
    const char *path = wt_route_path(url);
    const char *hash = strchr(path, '#');
    if (!is_route_fragment(hash))
        hash = "";
    return g_strdup_printf("%.*s%.*s", (int)strcspn(path, "?#"), path, (int)strcspn(hash, "?"),
                           hash);
}

char *wt_route_template(const char *url)
{
    static Pattern id = { "(?i)^(\\d+|[0-9a-f]{12,}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})$|"
                          "-\\d{3,}$|\\d{4}",
                          NULL };
    g_autofree char *path = bare_path(url);
    g_auto(GStrv) segments = g_strsplit(path, "/", 0);
    for (char **segment = segments; *segment; segment++) {
        g_autofree char *plain = g_uri_unescape_string(*segment, NULL);
        if (!strchr(*segment, '#') && matches(&id, plain ? plain : *segment))
            wt_text_set(segment, ":id");
    }
    g_autofree char *joined = g_strjoinv("/", segments);
    size_t length = strlen(joined);
    while (length && joined[length - 1] == '/')
        length--;
    return length ? g_strndup(joined, length) : g_strdup("/");
}

bool wt_route_is_within(const char *url, const char *start)
{
    static Pattern index = { "/(index\\.(html?|php))?$", NULL };
    const char *top = wt_route_path(start);
    g_autofree char *page = g_utf8_make_valid(top, (gssize)strcspn(top, "?#"));
    g_autofree char *folder = g_regex_replace_literal(compiled(&index), page, -1, 0, "", 0, NULL);
    const char *rest = wt_text_after(wt_route_path(url), folder);
    return rest && strchr("/?#", *rest) && wt_url_same_origin(url, start);
}

bool wt_route_has_segment(const char *url, const char *names)
{
    g_autofree char *path = bare_path(url);
    g_autofree char *lower = g_ascii_strdown(path, -1);
    g_auto(GStrv) segments = g_strsplit(lower, "/", 0);
    g_auto(GStrv) wanted = g_strsplit(names, "|", 0);
    for (char **segment = segments; *segment; segment++) {
        (*segment)[strcspn(*segment, ".")] = '\0'; /* login.php */
        if (g_strv_contains((const char *const *)wanted, *segment))
            return true;
    }
    return false;
}

bool wt_route_met_sign_in(const char *url, const char *final_url)
{
    return wt_route_has_segment(final_url, WT_ROUTE_SIGN_IN) &&
           !wt_route_has_segment(url, WT_ROUTE_SIGN_IN);
}

bool wt_route_is_file(const char *url)
{
    static Pattern file = { "(?i)\\.(pdf|zip|t?gz|tar|bz2|xz|7z|rar|bundle|dmg|exe|msi|deb|rpm|apk|"
                            "png|jpe?g|gif|webp|avif|svg|ico|mp[34]|webm|mov|ogg|wav|woff2?|ttf|"
                            "csv|docx?|xlsx?|pptx?|ics|rss|atom|xml)$",
                            NULL };
    g_autofree char *path = bare_path(url);
    return matches(&file, path);
}

bool wt_route_is_risky(const char *url)
{
    static Pattern hump = { "(?<=[a-z])(?=[A-Z])", NULL };
    /* In the middle of a long slug, such as how-to-remove-wine-stains, a verb is only a topic. */
    static Pattern risky = {
        "(?i)(?<![a-z])(do)?(" SIGNS_OUT ")(?![a-z])|"
        "[/?&=;]([^/?&=;_. -]*[_. -])?(" DESTROYS ")(all|user|account|item|post)?(?![a-z])|"
        "[_. -](" DESTROYS ")(\\.\\w+)?([/?&=;#]|$)|"
        "[/?&=;](del|trash|wipe|cancel|close[_-]?account)(\\.\\w+)?([/?&=;#]|$)",
        NULL
    };
    const char *path = wt_route_path(url);
    g_autofree char *plain = g_uri_unescape_string(path, NULL);
    g_autofree char *valid = g_utf8_make_valid(plain ? plain : path, -1);
    g_autofree char *words = g_regex_replace_literal(compiled(&hump), valid, -1, 0, "-", 0, NULL);
    return matches(&risky, words);
}

bool wt_route_label_is_risky(const char *label)
{
    static Pattern risky = {
        "(?i)^.{0,30}\\b(" SIGNS_OUT "|(log|sign) me out)\\b|"
        "^\\W*(\\w+\\W+)?(" DESTROYS ")\\b|\\b(" DESTROYS ")\\W*$|"
        "^\\W*(move to trash|(close|cancel) (my |this |your )?(account|order|subscription))\\b|"
        "^\\W*(退出|注销|登出|删除|刪除|ログアウト|削除|로그아웃|삭제|выйти|выход|удалить)",
        NULL
    };
    return matches(&risky, label);
}
