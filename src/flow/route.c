#include "flow/route.h"

#include "base/text.h"
#include "base/url.h"

#define SIGNS_OUT                                                                                  \
    "(log|sign)[ _-]?(out|off)|abmelden|ausloggen|d[eé]conne(xion|cter)|cerrar[ _-]sesi[oó]n|"   \
    "uitloggen"
#define DESTROYS                                                                                   \
    "delete|destroy|remove|erase|purge|unsubscribe|revoke|deactivate|disconnect|unlink|"           \
    "l(ö|oe)schen|entfernen|supprimer|eliminar|borrar|excluir|verwijderen"

/* Verbs that change something wherever they stand. */
#define CHANGES                                                                                    \
    "(un|dis|de|re)?(approve|publish|ban|block|lock|suspend|activate|follow|like|star|pin|mute|"   \
    "assign|flag)|un(archive|watch|install|do|spam|trash|share|set)|reset|refund|reject|decline|"  \
    "deny|accept|confirm|enable|disable|toggle|restore|revert|rollback|restart|reboot|shutdown|"   \
    "terminate|kill|flush|clear|truncate|wipe|trash|spam|discard|dismiss|(up|down)?vote|mark|"     \
    "promote|demote|impersonate|regenerate|rotate|resend|retry|rerun|reindex|rebuild|reopen|"      \
    "duplicate|void|kick|expire|execute|trigger|(add|move)[ _-]to|switch[ _-](to|user)|"           \
    "zur(ü|ue)cksetzen|sperren|freigeben|r[eé]initialiser|approuver|restablecer|aprobar"
/* Verbs that also name pages, as in /archive or /install. They count after a record's id, and at
 * the start of a label. */
#define MAY_CHANGE                                                                                 \
    "archive|close|cancel|complete|finish|resolve|merge|run|start|stop|pause|resume|send|submit|"  \
    "save|apply|pay|buy|charge|renew|install|upgrade|update|sync|deploy|migrate|seed|import|"      \
    "generate|clone|copy|move|join|leave|subscribe|watch|hide|empty|drop|grant|make|set|verify|"   \
    "transfer|claim|place|turn"
/* What makes a topic or a view of such a verb: "Refund policy", "Clear filters". */
#define NO_COMMAND                                                                                 \
    "(?![ _-](all[ _-])?(polic(y|ies)|guides?|history|lists?|logs?|notes|status|requests|"         \
    "reports?|filters?|search|faq|here|of|us)\\b)"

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

/* The path and query, decoded, with "banUser" as "ban-User". */
static char *spell_out(const char *url)
{
    static Pattern hump = { "(?<=[a-z])(?=[A-Z])", NULL };
    const char *path = wt_route_path(url);
    g_autofree char *plain = g_uri_unescape_string(path, NULL);
    g_autofree char *valid = g_utf8_make_valid(plain ? plain : path, -1);
    return g_regex_replace_literal(compiled(&hump), valid, -1, 0, "-", 0, NULL);
}

bool wt_route_is_risky(const char *url)
{
    /* In the middle of a long slug, such as how-to-remove-wine-stains, a verb is only a topic. */
    static Pattern risky = {
        "(?i)(?<![a-z])(do)?(" SIGNS_OUT ")(?![a-z])|"
        "[/?&=;]([^/?&=;_. -]*[_. -])?(" DESTROYS ")(all|user|account|item|post)?(?![a-z])|"
        "[_. -](" DESTROYS ")(\\.\\w+)?([/?&=;#]|$)|"
        "[/?&=;](del|trash|wipe|cancel|close[_-]?account)(\\.\\w+)?([/?&=;#]|$)",
        NULL
    };
    g_autofree char *words = spell_out(url);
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

bool wt_route_signs_out(const char *text)
{
    static Pattern out = { "(?i)(?<![a-z])(do)?(" SIGNS_OUT "|(log|sign) me out)(?![a-z])|"
                           "退出|注销|登出|ログアウト|로그아웃|выйти|выход",
                           NULL };
    return matches(&out, text);
}

/* In a manual, "Reset" at /docs/reset is a topic. Below /admin/, the documents are records. */
static bool is_in_manual(const char *url)
{
    static Pattern manual = { "(?i)^(?!.*(\\?|/\\d+(/|$)|/(admin|dashboard|manage)/.*/.*/))"
                              ".*/(docs|documentation|guides?|help|"
                              "manual|reference|tutorials?|learn|faq)/",
                              NULL };
    return matches(&manual, wt_route_path(url));
}

bool wt_route_is_command(const char *url)
{
    static Pattern in_path = {
        /* A short segment that starts or ends with the verb, then at most what it acts on. */
        "(?i)/((" CHANGES ")" NO_COMMAND "([_-][a-z]+){0,2}|[a-z]+[_-](" CHANGES "))"
        "(\\.\\w+)?(/[^/]+)?(/:id)*$|"
        "/:id/(" MAY_CHANGE ")" NO_COMMAND "([_-][a-z]+){0,2}(\\.\\w+)?$",
        NULL
    };
    static Pattern in_query = {
        "(?i)[?&;](" CHANGES ")([_-][a-z]+){0,2}(=|&|$)|"
        /* A parameter that picks an action may pick anything, so only known views pass. */
        "[?&;](\\w+[_-])?(action|act|do|op|operation|cmd|command|task)=(?!(&|$)|"
        "(view|show|list|index|browse|display|read|details?|info|history|diff|preview|search|help|"
        "home|main|dashboard|overview|about|contact|page|profile|settings|edit|new|login|register|"
        "lostpassword)(&|$))",
        NULL
    };
    if (wt_route_is_risky(url))
        return true;
    g_autofree char *template = wt_route_template(url);
    g_autofree char *path = spell_out(template);
    g_autofree char *words = spell_out(url);
    return !is_in_manual(url) && (matches(&in_path, path) || matches(&in_query, words));
}

bool wt_route_label_is_command(const char *label)
{
    static Pattern command = {
        /* A longer text is a headline. Alone, "Cancel" leads back and "Archive" to old posts. */
        "(?i)^\\W*(?!(cancel|close|archive|start)\\W*$)((yes|\\w+ly|force|re)\\W+)?"
        "(" CHANGES "|" MAY_CHANGE "|(log|sign) ?in as)(?![\\w-])" NO_COMMAND
        "\\S*(\\s+\\S+){0,4}\\s*$",
        NULL
    };
    return wt_route_label_is_risky(label) || matches(&command, label);
}

/* A site signs a link so that nobody else can make its user open it, which a page to read does not
 * need. A token that only says where a list goes on is no signature. */
static bool is_signed(const char *url)
{
    static Pattern proof = {
        "(?i)[?&;](?![\\w-]*(page|next|prev|continuation|cursor)[_-]?token=)"
        "([\\w.-]*(nonce|token|csrf|xsrf|signature|hmac|sesskey|sesc|form[_-]?key)[\\w-]*|"
        "([\\w-]*[_-])?(sig|otp|jwt))=|[?&;](key|hash|code|auth)=[\\w.=+/-]{16}|[/"
        "=]ey-?J[\\w-]{8,}\\.",
        NULL
    };
    g_autofree char *words = spell_out(url);
    return matches(&proof, words);
}

bool wt_route_is_page_link(const char *url, const char *label)
{
    if (is_signed(url) || wt_route_is_command(url))
        return false;
    if (!label)
        return true;
    return is_in_manual(url) ? !wt_route_label_is_risky(label) : !wt_route_label_is_command(label);
}

bool wt_route_is_named_by(const char *url, const char *label)
{
    g_autofree char *template = wt_route_template(url);
    g_autofree char *name = wt_text_slug(label, "", 60);
    const char *last = strrchr(template, '/');
    return last && *name && !strchr(url, '?') && g_ascii_strcasecmp(last + 1, name) == 0 &&
           wt_route_is_page_link(url, label);
}
