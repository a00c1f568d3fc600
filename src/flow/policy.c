#include "flow/policy.h"

#include "base/list.h"
#include "base/text.h"

const WtKindInfo wt_kinds[WT_KIND_COUNT] = {
    [WT_KIND_BUILD_ERRORS] = { "build-errors", "build error(s)", true },
    [WT_KIND_STALE_CODE] = { "stale-code", "stale file(s)", true },
    [WT_KIND_SERVER_ERRORS] = { "server-errors", "uncaught server error(s)", true },
    [WT_KIND_DOCUMENT_4XX] = { "document-4xx", "4xx document(s)", true },
    [WT_KIND_PAGE_ERRORS] = { "page-errors", "uncaught page error(s)", true },
    [WT_KIND_WRONG_PAGE] = { "wrong-page", "wrong page(s)", true },
    [WT_KIND_MISSING_CODE] = { "missing-code", "missing script(s) or style sheet(s)", true },
    [WT_KIND_CAUGHT_ERRORS] = { "caught-errors", "caught crash(es)", true },
    [WT_KIND_LATE_ERRORS] = { "late-errors", "late error(s)", true },
    [WT_KIND_LOOPS] = { "loops", "loop(s)", true },
    [WT_KIND_LOST_WRITES] = { "lost-writes", "lost write(s)", true },
    [WT_KIND_BROKEN_DOWNLOADS] = { "broken-downloads", "broken download(s)", true },
    [WT_KIND_BLANK_PAGE] = { "blank-page", "blank page(s)", true },
    [WT_KIND_HTTP_5XX] = { "http-5xx", "5xx response(s)", true },
    [WT_KIND_PENDING_REQUESTS] = { "pending-requests", "unanswered request(s)", true },
    [WT_KIND_ERROR_BODIES] = { "error-bodies", "error body(ies)", false },
    [WT_KIND_HTTP_4XX] = { "http-4xx", "4xx response(s)", false },
    [WT_KIND_FAILED_REQUESTS] = { "failed-requests", "failed request(s)", false },
    [WT_KIND_LOGGED_ERRORS] = { "logged-errors", "logged server error(s)", false },
    [WT_KIND_CONSOLE_ERRORS] = { "console-errors", "console error(s)", false },
    [WT_KIND_OVERFLOW] = { "overflow", "overflow(s)", false },
    [WT_KIND_LEAKED_VALUES] = { "leaked-values", "leaked value(s)", false },
    [WT_KIND_UNRUN_CHANGES] = { "unrun-changes", "unrun change(s)", false },
};

struct WtPolicy {
    bool fails[WT_KIND_COUNT];
    GPtrArray *excused[WT_KIND_COUNT]; /* texts; "" excuses all */
};

WtPolicy *wt_policy_new(void)
{
    WtPolicy *policy = g_new(WtPolicy, 1);
    for (int kind = 0; kind < WT_KIND_COUNT; kind++) {
        policy->fails[kind] = wt_kinds[kind].fails;
        policy->excused[kind] = g_ptr_array_new_with_free_func(g_free);
    }
    return policy;
}

void wt_policy_free(WtPolicy *policy)
{
    for (int kind = 0; kind < WT_KIND_COUNT; kind++)
        g_ptr_array_unref(policy->excused[kind]);
    g_free(policy);
}

static int find_kind(const char *typed, GError **error)
{
    g_autofree char *name = g_strstrip(g_ascii_strdown(typed, -1));
    const char *names[WT_KIND_COUNT + 1] = { NULL };
    for (int kind = 0; kind < WT_KIND_COUNT; kind++) {
        names[kind] = wt_kinds[kind].name;
        if (g_str_equal(name, names[kind]) || !g_strcmp0(name, wt_text_after(names[kind], "http-")))
            return kind;
    }
    g_autofree char *hint = wt_text_suggest(name, names);
    g_autofree char *all = g_strjoinv(", ", (char **)names);
    wt_fail(error, WT_ERROR_USAGE, "unknown kind \"%s\"%s%s", name,
            *hint ? hint : "; the kinds are ", *hint ? "" : all);
    return -1;
}

bool wt_policy_fail_on(WtPolicy *policy, const char *list, GError **error)
{
    g_auto(GStrv) names = g_strsplit(list, ",", 0);
    for (char **name = names; *name; name++) {
        if (g_ascii_strcasecmp(g_strstrip(*name), "none") == 0) {
            memset(policy->fails, 0, sizeof policy->fails);
            **name = '\0';
        }
    }
    for (char **name = names; *name; name++) {
        if (!**name)
            continue;
        int kind = find_kind(*name, error);
        if (kind < 0)
            return false;
        policy->fails[kind] = true;
    }
    return true;
}

bool wt_policy_allow(WtPolicy *policy, const char *rule, GError **error)
{
    size_t length = strcspn(rule, "=");
    g_autofree char *name = g_strndup(rule, length);
    int kind = find_kind(name, error);
    if (kind < 0)
        return false;
    g_autofree char *text = g_strstrip(g_strdup(rule + length + (rule[length] != '\0')));
    /* An unset shell variable must not excuse a whole kind. */
    if (rule[length] && !*text)
        return wt_fail(error, WT_ERROR_USAGE, "\"%s\" has no text after \"=\"", rule);
    g_ptr_array_add(policy->excused[kind], g_steal_pointer(&text));
    return true;
}

bool wt_policy_fails(const WtPolicy *policy, WtKind kind)
{
    return policy->fails[kind];
}

bool wt_policy_excuses(const WtPolicy *policy, WtKind kind, const char *entry)
{
    WT_EACH(const char, text, policy->excused[kind])
        if (strstr(entry, text))
            return true;
    return false;
}

bool wt_policy_names(const WtPolicy *policy, WtKind kind, const char *entry)
{
    WT_EACH(const char, text, policy->excused[kind])
        if (*text && strstr(entry, text))
            return true;
    return false;
}

WtKind wt_policy_choose(const WtPolicy *policy, WtKind narrow, WtKind wide, const char *entry)
{
    if (wt_policy_names(policy, wide, entry))
        return wide;
    bool wide_fails = policy->fails[wide] && !wt_policy_excuses(policy, wide, entry);
    bool narrow_fails = policy->fails[narrow] && !wt_policy_excuses(policy, narrow, entry);
    return narrow_fails && !wide_fails ? narrow : wide;
}

cJSON *wt_policy_list_failing(const WtPolicy *policy)
{
    cJSON *names = cJSON_CreateArray();
    for (int kind = 0; kind < WT_KIND_COUNT; kind++)
        if (policy->fails[kind])
            wt_json_push(names, "%s", wt_kinds[kind].name);
    return names;
}
