#include "features/export/spec.h"

#include "base/text.h"
#include "base/url.h"
#include "flow/action.h"
#include "flow/app_origin.h"
#include "flow/vars.h"
#include "project/credentials.h"

#define TOTP_PERIOD_MS 30000
#define VAR_DEPTH_LIMIT 32

void wt_spec_add(WtSpec *spec, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *text = g_strdup_vprintf(format, values);
    va_end(values);
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    for (char **line = lines; *line; line++) {
        spec->depth -= **line == '}';
        g_string_append_printf(spec->code, "%*s%s\n", **line ? 2 * spec->depth : 0, "", *line);
        spec->depth += g_str_has_suffix(*line, "{");
    }
}

/* A typed value may be a password, so only the start of the text is shown. */
void wt_spec_refuse(WtSpec *spec, const char *text, const char *reason)
{
    bool types = g_regex_match_simple("^(try:)?(fill|react-fill|type):", text, 0, 0);
    g_autofree char *head = g_strndup(text, types ? strcspn(text, "=") : strlen(text));
    g_autofree char *line = wt_text_line(head, 80);
    g_string_append_printf(spec->refused, "\n  %s: %s", line, reason);
}

char *wt_ts_call(const char *function, const char *text)
{
    g_autofree char *quoted = wt_ts_quote(text);
    return g_strdup_printf("%s(%s)", function, quoted);
}

/* NULL if neither a `use:`, a capture, a reply nor the flow's values define the name. */
static char *resolve_own(WtSpec *spec, const char *name)
{
    const char *use = wt_vars_find_argument(spec->use_scope, name, NULL);
    g_autofree char *key = use ? wt_vars_name_argument(use, name) : g_strdup(name);
    if (use || g_hash_table_contains(spec->captures, name))
        return wt_ts_call("kept", key);
    g_autofree char *head = g_strndup(name, strcspn(name, "."));
    if (g_hash_table_contains(spec->replies, head))
        return wt_ts_call("replied", name);
    WtVar var = wt_vars_find(spec->current, spec->use_scope, name);
    if (!var.text)
        return NULL;
    if (spec->refused->len || spec->var_depth == VAR_DEPTH_LIMIT) {
        if (!spec->refused->len)
            wt_spec_refuse(spec, name, "it is made from itself");
        return NULL;
    }
    const cJSON *scope = spec->use_scope;
    spec->use_scope = var.scope;
    spec->var_depth++;
    char *code = wt_ts_string(&spec->scope, var.text, WT_PLACE_TEXT, NULL);
    spec->var_depth--;
    spec->use_scope = scope;
    return code;
}

const char *wt_spec_get_app_origin(void *data)
{
    const WtSpec *spec = data;
    return wt_app_origin_of(spec->current, spec->use_scope);
}

/* With no base URL set, a login or a shared journey stays on the origin that it was saved on. */
static char *print_app_origin(WtSpec *spec)
{
    const char *saved = wt_spec_get_app_origin(spec);
    if (!saved || wt_project_get_base_url_rank(spec->project) == WT_BASE_URL_PROJECT ||
        !g_strcmp0(saved, wt_app_origin_of(spec->flow, NULL)))
        return g_strdup("appOrigin");
    g_autofree char *origin = wt_url_origin(saved);
    g_autofree char *quoted = wt_ts_quote(origin);
    return g_strdup_printf("new URL(process.env.WEB_TESTER_BASE_URL ?? %s).origin", quoted);
}

char *wt_spec_resolve(const char *name, void *data)
{
    WtSpec *spec = data;
    const char *email = wt_credentials_email(spec->project, spec->account);
    g_autofree char *variable = wt_credentials_variable(spec->account, name);
    char *own = resolve_own(spec, name);
    if (own)
        return own;
    if (g_str_equal(name, WT_TS_APP_ORIGIN))
        return print_app_origin(spec);
    if (g_str_has_prefix(name, "env.") || g_str_has_prefix(name, "secret."))
        return wt_ts_call("env", strchr(name, '.') + 1);
    if (g_str_has_prefix(name, "totp.")) {
        const char *key_name = strchr(name, '.') + 1;
        g_autofree char *key =
            wt_ts_call(g_hash_table_contains(spec->captures, key_name) ? "kept" : "env", key_name);
        spec->waits_ms += TOTP_PERIOD_MS;
        return g_strdup_printf("(await totp(%s))", key);
    }
    if (email && g_str_equal(name, "login_email"))
        return wt_ts_quote(email);
    if (variable)
        return wt_ts_call("env", variable);
    if (wt_action_blank(name))
        return wt_ts_quote(wt_action_blank(name));
    if (wt_action_inbox_number(name))
        return g_strdup_printf("`wt${unique}-%d@example.test`", wt_action_inbox_number(name));
    if (g_str_equal(name, "created_password"))
        return g_strdup("`Wt7!${unique}`");
    if (g_str_equal(name, "mailbox_address"))
        return wt_ts_call("env", "MAILBOX_ADDRESS");
    return g_str_equal(name, "unique") ? g_strdup(name) : NULL;
}
