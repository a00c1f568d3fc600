/* Placeholders, and the secrets among them. */
#include "base/mask.h"
#include "project/secrets.h"
#include "run/internal.h"

static bool look_up_setting(const char *name, char **value, void *project, GError **error)
{
    const char *variable = wt_text_after(name, "env.");
    const char *secret = wt_text_after(name, "secret.");
    if (variable && !(*value = g_strdup(wt_project_get_variable(project, variable))))
        return wt_fail(error, WT_ERROR_USAGE,
                       "{{%s}} is not set; put %s in the environment or in .env", name, variable);
    if (secret && !(*value = wt_secret_get(project, secret, error)))
        return false;
    if (secret)
        wt_mask_add(*value);
    return true;
}

char *wt_variables_expand_settings(const WtProject *project, const char *text, GError **error)
{
    return wt_placeholders_expand(text, WT_PLACE_TEXT, look_up_setting, (void *)project, error);
}

bool wt_variables_check(WtEngine *engine, const char *text, GError **error)
{
    g_autofree char *expanded = wt_variables_expand_settings(engine->project, text, error);
    return expanded != NULL;
}

static void warn_if_near(WtRun *run, const char *name)
{
    g_autoptr(GStrvBuilder) known = g_strv_builder_new();
    g_strv_builder_add_many(known, "unique", "login_email", "login_password", "inbox_address",
                            NULL);
    g_autofree void *captured = g_hash_table_get_keys_as_array(run->captures, NULL);
    g_strv_builder_addv(known, captured);
    const char *dot = strchr(name, '.');
    g_autofree char *head = g_strndup(name, strcspn(name, "."));
    g_auto(GStrv) names = g_strv_builder_end(known);
    const char *near =
        dot ? wt_text_nearest(head, (const char *[]){ "env", "secret", "totp", NULL })
            : wt_text_nearest(name, (const char *const *)names);
    if (near)
        wt_run_warn(run, "placeholder", "{{%s}} stays as typed; did you mean {{%s%s}}?", name, near,
                    dot ? dot : "");
}

static bool look_up(const char *name, char **value, void *data, GError **error)
{
    WtRun *run = data;
    void *captured;
    if (g_hash_table_lookup_extended(run->captures, name, NULL, &captured))
        return (*value = g_strdup(captured)) ||
               wt_fail(error, WT_ERROR_FAILED, "needs {{%s}}, which got no value", name);
    WT_EACH(const WtFeature, feature, wt_features_get())
        if (!*value && feature->lookup && !feature->lookup(run, name, value, error))
            return false;
    if (!*value && g_str_equal(name, "unique"))
        *value = g_strdup(run->unique);
    if (!*value && !look_up_setting(name, value, run->engine->project, error))
        return false;
    g_autofree char *masked = *value ? wt_mask_text(*value) : NULL;
    run->step_has_secret |= !g_strcmp0(masked, WT_MASK) && !g_str_has_prefix(name, "env.");
    if (!*value)
        warn_if_near(run, name);
    return true;
}

char *wt_run_expand(WtRun *run, const char *text, WtPlace place, GError **error)
{
    return wt_placeholders_expand(text, place, look_up, run, error);
}

bool wt_run_expand_fields(WtRun *run, cJSON *fields, GError **error)
{
    return wt_placeholders_expand_fields(fields, look_up, run, error);
}

static bool look_up_capture(const char *name, char **value, void *data,
                            GError **error G_GNUC_UNUSED)
{
    const WtRun *run = data;
    const char *captured = g_hash_table_lookup(run->captures, name);
    *value = g_strdup(!captured && g_str_equal(name, "unique") ? run->unique : captured);
    return true;
}

char *wt_run_fill_captures(WtRun *run, const char *text)
{
    return wt_placeholders_expand(text, WT_PLACE_TEXT, look_up_capture, run, NULL);
}

void wt_run_capture(WtRun *run, const char *name, const char *value)
{
    g_hash_table_insert(run->captures, g_strdup(name), g_strdup(value));
}

bool wt_run_has_capture(const WtRun *run, const char *name)
{
    return g_hash_table_contains(run->captures, name);
}

const cJSON *wt_run_get_passwords(const WtRun *run)
{
    return run->passwords;
}

bool wt_run_typed_secret(const WtRun *run)
{
    return run->typed_secret;
}
