#include "project/credentials.h"

#include "base/mask.h"
#include "project/journey.h"
#include "project/secrets.h"

static const cJSON *get_accounts(const WtProject *project)
{
    return wt_json_get(wt_project_get_config(project), "accounts");
}

/* The account that signs in with flow, or NULL. */
static const char *find_login_account(const WtProject *project, const WtFlow *flow)
{
    WT_JSON_EACH(account, flow->name ? get_accounts(project) : NULL) {
        g_autofree char *path = wt_journey_path(project, wt_json_text(account, "login"), NULL);
        if (wt_json_is(account, "login", flow->name) ||
            (path && wt_json_is(flow->extra, "path", path)))
            return account->string;
    }
    return NULL;
}

bool wt_credentials_starts_signed_out(const WtProject *project, const WtFlow *flow)
{
    return cJSON_IsFalse(wt_json_get(flow->extra, "session")) || find_login_account(project, flow);
}

const char *wt_credentials_account(const WtProject *project, const WtFlow *flow)
{
    const char *account = wt_json_string(flow->extra, "account");
    if (!account)
        account = find_login_account(project, flow);
    return account ? account : WT_DEFAULT_ACCOUNT;
}

char *wt_credentials_variable(const char *account, const char *placeholder)
{
    if (!g_str_equal(placeholder, "login_email") && !g_str_equal(placeholder, "login_password"))
        return NULL;
    bool named = !g_str_equal(account, WT_DEFAULT_ACCOUNT);
    g_autofree char *name = g_strjoin("_", placeholder, named ? account : NULL, NULL);
    return g_strcanon(g_ascii_strup(name, -1), G_CSET_A_2_Z G_CSET_DIGITS, '_');
}

const char *wt_credentials_email(const WtProject *project, const char *account)
{
    return wt_json_string(cJSON_GetObjectItemCaseSensitive(get_accounts(project), account),
                          "email");
}

bool wt_credentials_get(const WtProject *project, const char *account, const char *placeholder,
                        char **value, GError **error)
{
    g_autofree char *variable = wt_credentials_variable(account, placeholder);
    if (!variable)
        return true;
    if (g_str_equal(placeholder, "login_password")) {
        if ((*value = wt_secret_get(project, variable, error)))
            wt_mask_add(*value);
        else
            g_prefix_error(error, "{{login_password}}: ");
        return *value != NULL;
    }
    const char *email = wt_project_get_variable(project, variable);
    *value = g_strdup(email && *email ? email : wt_credentials_email(project, account));
    return *value || wt_fail(error, WT_ERROR_USAGE,
                             "{{login_email}} needs the variable %s, or accounts.%s.email in "
                             ".web-tester/config.json",
                             variable, account);
}
