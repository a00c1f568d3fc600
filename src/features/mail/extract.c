#include "features/mail/extract.h"

#include "base/text.h"

#define SEARCH_LIMIT 65536
#define CONTEXT 80

/* A point for or against a candidate, where the pattern is found. */
typedef struct {
    const char *pattern;
    int points;
} Sign;

static int score(const Sign *signs, const char *text)
{
    int total = 0;
    for (; signs->pattern; signs++)
        if (g_regex_match_simple(signs->pattern, text, G_REGEX_CASELESS, 0))
            total += signs->points;
    return total;
}

#define ACTIONS                                                                                    \
    "verif|confirm|activat|invit|accept|reset|recover|magic|log.?in|sign.?in|join|get.started|"    \
    "set.?(up|password)|continue|download"
#define NEVER "unsubscri|opt.?out"
#define SMALL_PRINT                                                                                \
    "privacy|\\bterms\\b|preferences|\\b(help|support|contact|report|decline|reject|revoke)\\b"

static const Sign url_signs[] = {
    { "^[^/]*//[^/]*/.*(" ACTIONS ")", 4 },
    { "[?&#][\\w-]*(token|code|key|otp|hash|signature)=", 4 },
    { "^[^/]*//[^/]*/.*(?<![\\w%-])(?=[a-z_%-]*\\d)[\\w%-]{16}", 4 },
    { "^[^/]*//[^/?#]*/?$", -6 },
    { "\\.(png|jpe?g|gif|svg|css|ico)$", -8 },
    { "^[^/]*//[^/]*/.*(" SMALL_PRINT ")", -9 },
    { "^[^/]*//[^/]*/.*(" NEVER ")", -1000 },
    { 0 },
};

static const Sign label_signs[] = {
    { ACTIONS, 5 },
    { SMALL_PRINT "|(not|n.t) (you|me|request)|in (a |your )?browser$", -9 },
    { NEVER, -1000 },
    { 0 },
};

const char *wt_extract_link(const cJSON *message, const char *part)
{
    const char *best = NULL;
    int most = part ? G_MININT : -500;
    WT_JSON_EACH(link, wt_json_get(message, "links")) {
        const char *url = wt_json_text(link, "url");
        const char *label = wt_json_text(link, "label");
        if (part && !wt_text_contains_caseless(url, part) &&
            !wt_text_contains_caseless(label, part))
            continue;
        g_autofree char *start = g_utf8_make_valid(url, (gssize)MIN(strlen(url), 2048));
        int points = score(url_signs, start) + score(label_signs, label);
        if (points > most) {
            most = points;
            best = url;
        }
    }
    return best;
}

#define CODE_WORDS "(code|otp|\\bpin\\b|one.time|token|c[oó]digo|codice|\\bkod|код|コード|验证码)"
#define SIX_DIGITS "^(\\d[ -]?){6}$"

/* The patterns of a URL and an address come first, so that no code is found inside one. */
static const char candidates[] =
    "(?:https?://\\S+|(?<![\\w.+-])[\\w.+-]++@\\S+)(*SKIP)(*FAIL)|"
    "(?<![A-Za-z0-9_#$€£+/-])(?<!\\d[.,:])(?:"
    "\\d{3}[ -]\\d{3}|\\d(?: \\d){3,7}|\\d{4}[ -]\\d{4}|"
    "[A-Z0-9]{3,5}(?:-[A-Z0-9]{3,5}){1,3}|[A-Z]{5,10}|(?=[A-Za-z]*\\d)[A-Za-z0-9]{4,12}"
    ")(?![A-Za-z0-9_%/-]|[.,:]\\d)";

static const Sign code_signs[] = {
    { SIX_DIGITS, 3 },
    { "^(19|20)\\d\\d$", -4 },
    { "^[a-z]+$", -5 },
    { "(?-i)^(?=.*[a-z])", -3 },
    { "^\\d{3}-\\d{3}-\\d{4}$|^\\d+(st|nd|rd|th|[ap]m|px|min|[kmg]b)$", -20 },
    { 0 },
};

static const Sign before_signs[] = {
    { CODE_WORDS "\\D*\\z", 4 },
    { "(" CODE_WORDS "|\\bis|\\benter|\\buse|:)[\\s:：*\"“-]*\\z", 2 },
    { CODE_WORDS "( is)?[\\s:：*\"“-]*\\z", 2 },
    { "\\b(zip|postal|post|area|promo|discount|coupon|error|status|referral) ?code\\W*\\z", -20 },
    { "\\b(order|invoice|ticket|account|reference|ref|suite|box|call|phone|tel|id|hi|hello|dear)"
      "( number| no| id)?( is)?[ .:#]*\\z",
      -20 },
    { 0 },
};

static const Sign after_signs[] = {
    { "\\A is (your|the) [^.\\n]*" CODE_WORDS, 8 },
    { "\\A (to|and) (verify|confirm|sign|log|continue|finish)", 3 },
    { 0 },
};

static bool is_alone(const char *before, const char *after)
{
    return g_regex_match_simple("(\\A|\\n)[ \\t*]*\\z", before, 0, 0) &&
           g_regex_match_simple("\\A[ \\t*]*(\\n|\\z)", after, 0, 0);
}

static int score_code(const char *text, int start, int end)
{
    int from = MAX(start - CONTEXT, 0);
    g_autofree char *before = g_utf8_make_valid(text + from, start - from);
    g_autofree char *code = g_strndup(text + start, end - start);
    g_autofree char *after = g_utf8_make_valid(text + end, (gssize)strnlen(text + end, CONTEXT));
    return score(code_signs, code) + score(before_signs, before) + score(after_signs, after) +
           (is_alone(before, after) ? 3 : 0);
}

/* Digits are grouped for the eye, and typed without the gaps. */
static char *ungroup(const char *code)
{
    bool digits = !code[strspn(code, "0123456789 -")];
    g_auto(GStrv) groups = g_strsplit_set(code, digits ? " -" : " ", 0);
    return g_strjoinv("", groups);
}

char *wt_extract_code(const cJSON *message)
{
    g_autofree char *all =
        g_strjoin("\n.\n", wt_json_text(message, "subject"), wt_json_text(message, "text"),
                  wt_json_text(message, "htmlText"), NULL);
    g_autofree char *text = g_utf8_make_valid(all, (gssize)strnlen(all, SEARCH_LIMIT));
    g_autoptr(GRegex) regex = g_regex_new(candidates, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *best = NULL;
    int most = 2;
    g_regex_match(regex, text, 0, &match);
    for (int seen = 0; seen < 200 && g_match_info_matches(match); seen++) {
        int start;
        int end;
        g_match_info_fetch_pos(match, 0, &start, &end);
        int points = score_code(text, start, end);
        if (points > most) {
            most = points;
            g_free(best);
            best = g_match_info_fetch(match, 0);
        }
        g_match_info_next(match, NULL);
    }
    return best ? ungroup(best) : NULL;
}
