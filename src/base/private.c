#include "base/private.h"

#include <string.h>

/* "pass" counts at the end of a word, as in "userPass", so "passenger" does not. */
#define PASSWORD                                                                                   \
    "pass(w|phrase|code)|pwd|(?<!com|by|sur|tres|over|under)pass(?![a-z])|(?<![a-z])pw(?![a-z])|"  \
    "mot de passe|kennwort|contrase|(?<![a-z])senha|пароль"
#define TOKEN "secret|token|(api|private|access).?key|(^|_)key(_|$)"
#define CREDENTIAL "token|auth|sess|jwt|sid|login|credential|csrf|xsrf|oidc|msal"

/* A name that ends so holds a secret; "token_type" and "max_tokens" do not. */
#define SURE_NAME                                                                                  \
    "(?:token|secret|pass(?:word|wd|phrase)|pwd|jwt|(?:api|private|access|secret|auth)[_-]?key|"   \
    "signature|credential|authorization|sess(?:ion)?[_-]?id|nonce|csrf|xsrf)"
/* One that ends so does only if its value looks random: "code=SAVE10" and "key=name" do not. */
#define LIKELY_NAME "(?<![a-z])(?:key|code|sig|auth|sid|session|ticket|otp|hmac)"

#define TOKEN_LETTER "[\\w.~+/=%|$-]"
#define HAS_DIGIT "(?=" TOKEN_LETTER "{0,100}?\\d)"
/* "{{secret.NAME}}" and "${token}" only stand for a value. */
#define NO_PLACEHOLDER "(?!\\{\\{|\\$\\{|%7B%7B|=|•)"
/* It ends before the line and column of a stack frame, and before a sentence's colon. */
#define URL_VALUE "(?:[^\\s&#\"'`<>\\\\,;):]++|:(?!\\d+:\\d|\\s|$))++"
#define PARAMETER "[\\w.%\\[\\]-]{0,40}?"
#define EQUALS "(?:\\]|%5D)?(?:=|%3D)"
/* In JSON, also inside a JSON string or an HTML attribute. */
#define QUOTE "(?:\\\\{0,3}[\"']|&quot;)"
#define QUOTED_LETTER "(?:[^\\s\"'\\\\&<]|\\\\/|&(?!quot;))"
/* A word such as "required" is more likely a form's complaint than its value. */
#define QUOTED_VALUE                                                                               \
    "(?:(?=" QUOTED_LETTER "{0,100}?\\d)" QUOTED_LETTER "{6,}+|" QUOTED_LETTER "{12,}+)"

#define DISTINCT_LENGTH 16

typedef struct {
    const char *signs; /* the text has one of these, or need not be searched */
    const char *pattern;
    bool is_sure;
} Rule;

// clang-format off
static const Rule rules[] = {
    /* postgres://user:PASSWORD@host */
    { "@", "://[^\\s/:@\"'<>]*+:\\K" NO_PLACEHOLDER "[^\\s/\"<>?#]+(?=@)", true },
    /* ?access_token=… in a URL, also in an encoded one, and token=… in a form's body */
    { "=%", "(?:^|[?&]|&amp;|%3F|%26)" PARAMETER SURE_NAME EQUALS "\\K" NO_PLACEHOLDER URL_VALUE, true },
    /* /callback#token=…, but not the selector in fill:#token=… */
    { "#", "/[^\\s#/]*+#" PARAMETER SURE_NAME "=\\K" NO_PLACEHOLDER URL_VALUE, true },
    /* ?code=… and "session": "…" */
    { "=:", LIKELY_NAME "(?:=|" QUOTE "?: ?" QUOTE ")\\K" HAS_DIGIT TOKEN_LETTER "{16,}+", false },
    /* "token": "…" and token = '…' */
    { "=:", SURE_NAME QUOTE "? ?[:=] ?" QUOTE "\\K" NO_PLACEHOLDER QUOTED_VALUE, true },
    /* API_TOKEN=… and x-api-key: … in a log */
    { "=:", SURE_NAME "(?:=|: )\\K" HAS_DIGIT "[\\w~+/=%|-]{8}" TOKEN_LETTER "*+(?!\\()", true },
    /* <input name="csrf_token" value="…"> and <meta name="csrf-token" content="…"> */
    { "<", SURE_NAME QUOTE "[^<>]{0,200}? (?:value|content)=" QUOTE "\\K" NO_PLACEHOLDER QUOTED_VALUE, true },
    /* /reset-password/… */
    { "/", "/[\\w-]{0,20}?(?:reset|verify|confirm|invit|magic|activat|token|unsubscribe)[\\w-]{0,20}+/(?:\\w{1,12}/)?"
           "\\K(?=(?:[a-z_-]{0,40}\\d){5})[\\w-]{20,}+(?!\\.\\w)", false },
    { " ", "\\b(?:Bearer|Basic) \\K(?:" HAS_DIGIT "|(?=\\w+=))" TOKEN_LETTER "{12,}+", true },
    /* A JSON Web Token, and keys that their issuers mark. */
    { "J", "(?-i)eyJ(?<![\\w-]{4})[\\w-]{8,}+\\.[\\w-]{8,}+(?:\\.[\\w-]*+)?", true },
    { "_-K", "(?-i)\\b(?:[sr]k_(?:live|test)_|whsec_|gh[pousr]_|github_pat_|glpat-|xox[abp]-|sk-(?=[\\w-]{30})|AKIA)[\\w-]{16,}+", true },
    { "K", "PRIVATE KEY-----\\K(?:[\\w\\s+/=\\\\]{20,}+)", false },
};
// clang-format on

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

bool wt_names_password(const char *name)
{
    return g_regex_match_simple(PASSWORD, name, G_REGEX_CASELESS, 0);
}

bool wt_names_secret(const char *name)
{
    return g_regex_match_simple(PASSWORD "|" TOKEN, name, G_REGEX_CASELESS, 0);
}

bool wt_names_credential(const char *name)
{
    return matches(CREDENTIAL, name);
}

static bool is_one_word(const char *value, size_t shortest)
{
    return strlen(value) >= shortest && !strpbrk(value, " \t\r\n{[\"");
}

static bool has_digit_and_letter(const char *value)
{
    return strpbrk(value, G_CSET_DIGITS) && strpbrk(value, G_CSET_a_2_z G_CSET_A_2_Z);
}

/* Words, dates, paths and UUIDs all break up sooner. */
static bool looks_random(const char *value)
{
    return is_one_word(value, 24) && has_digit_and_letter(value) && !strstr(value, "://") &&
           matches("[a-z\\d]{20}", value);
}

/* Unlike "required", "true" or "3600". */
static bool could_be_token(const char *value)
{
    return is_one_word(value, has_digit_and_letter(value) ? 6 : 12) && *value != '/' &&
           !strstr(value, "://") && value[strspn(value, G_CSET_DIGITS "-:.TZ")];
}

bool wt_is_token(const char *name, const char *value)
{
    return looks_random(value) ||
           (could_be_token(value) && (wt_names_secret(name) || wt_names_credential(name)));
}

bool wt_is_token_member(const char *name, const char *value)
{
    static GRegex *sure;
    if (g_once_init_enter(&sure))
        g_once_init_leave(&sure,
                          g_regex_new(SURE_NAME "$", G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL));
    return could_be_token(value) && g_regex_match(sure, name, 0, NULL);
}

bool wt_is_private_variable(const char *name, const char *value)
{
    /* The address of a web server stays readable around its password. */
    g_autofree char *password = wt_find_url_password(value);
    if (password)
        return !g_str_has_prefix(value, "http");
    /* A connection string of ADO.NET or libpq has its password among other settings. */
    if (matches("[; ](password|pwd) ?= ?[^; ]|^(password|pwd)=[^;]+;.", value))
        return true;
    if (matches("(^|_)(PUBLIC|PUBLISHABLE)_|_(PATH|FILE|DIR|NAME|HEADER|TYPE|TTL)$", name))
        return false;
    if (strstr(value, "://"))
        return matches("DSN$|WEBHOOK", name) && !matches("://(localhost|127\\.)", value);
    bool is_named = wt_names_secret(name) || matches("(^|_)(SALT|AUTH|CREDENTIALS?)$", name);
    return is_named && (could_be_token(value) || (strlen(value) >= 12 && *value != '/'));
}

char *wt_find_url_password(const char *url)
{
    g_autoptr(GRegex) regex = g_regex_new(rules[0].pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, url, 0, &match))
        return NULL;
    g_autofree char *password = g_match_info_fetch(match, 0);
    char *decoded = g_uri_unescape_string(password, NULL);
    return decoded ? decoded : g_steal_pointer(&password);
}

static GRegex *const *get_regexes(void)
{
    static GRegex *regexes[G_N_ELEMENTS(rules)];
    static gsize compiled;
    if (g_once_init_enter(&compiled)) {
        for (size_t i = 0; i < G_N_ELEMENTS(rules); i++)
            regexes[i] = g_regex_new(rules[i].pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
        g_once_init_leave(&compiled, 1);
    }
    return regexes;
}

static int compare_starts(const void *left, const void *right)
{
    return ((const WtPrivateSpan *)left)->start - ((const WtPrivateSpan *)right)->start;
}

GArray *wt_find_private_spans(const char *text)
{
    GArray *spans = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
        if (!strpbrk(text, rules[i].signs))
            continue;
        g_autoptr(GMatchInfo) match = NULL;
        for (g_regex_match(get_regexes()[i], text, 0, &match); g_match_info_matches(match);
             g_match_info_next(match, NULL)) {
            WtPrivateSpan span;
            g_match_info_fetch_pos(match, 0, &span.start, &span.end);
            g_autofree char *value = g_match_info_fetch(match, 0);
            span.is_distinct =
                rules[i].is_sure && strlen(value) >= DISTINCT_LENGTH && has_digit_and_letter(value);
            spans = spans ? spans : g_array_new(FALSE, FALSE, sizeof span);
            g_array_append_val(spans, span);
        }
    }
    if (spans)
        g_array_sort(spans, compare_starts);
    return spans;
}
