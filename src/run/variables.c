/* Placeholders, and the secrets among them. */
#include "base/mask.h"
#include "base/private.h"
#include "flow/vars.h"
#include "project/secrets.h"
#include "run/internal.h"

/* Of values that are filled from other values. */
#define DEPTH_LIMIT 32
#define LOOKUP_LIMIT 10000
#define VALUE_LIMIT 1000000

/* One text while its placeholders are filled. */
typedef struct {
    WtEngine *engine;
    const WtFlow *flow;
    WtRun *run; /* NULL in the check before any browser */
    const cJSON *scope;
    int depth, lookups;
} Filling;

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

static void mask_members(const cJSON *json, bool is_reply)
{
    WT_JSON_EACH(member, json) {
        const char *name = member->string ? member->string : "";
        const char *value = cJSON_GetStringValue(member);
        /* In a reply, a short value or one with spaces is more likely a label or a complaint. */
        bool is_label = is_reply && value && (strlen(value) < 6 || strchr(value, ' '));
        bool password = value && wt_names_password(name) && !is_label && !strstr(value, "{{");
        if (password || (value && wt_is_token_member(name, value)))
            wt_mask_add(value);
        mask_members(member, is_reply);
    }
}

void wt_variables_mask_json(const char *text, bool is_reply)
{
    g_autoptr(cJSON) json = text ? wt_json_parse(text, "", NULL) : NULL;
    mask_members(json, is_reply);
}

static void mask_if_private(const char *name, const char *value)
{
    if (!strstr(value, "{{") && (wt_names_password(name) || wt_is_private_variable(name, value)))
        wt_mask_add(value);
}

static bool fill_var(Filling *filling, const char *name, WtVar var, WtLookup lookup, char **value,
                     GError **error)
{
    if (filling->depth == DEPTH_LIMIT || ++filling->lookups > LOOKUP_LIMIT)
        return wt_fail(error, WT_ERROR_USAGE,
                       "{{%s}} is made from itself, or from too many other values", name);
    const cJSON *scope = filling->scope;
    filling->scope = var.scope;
    filling->depth++;
    *value = var.is_literal
                 ? g_strdup(var.text)
                 : wt_placeholders_expand(var.text, WT_PLACE_TEXT, lookup, filling, error);
    filling->depth--;
    filling->scope = scope;
    if (*value && strlen(*value) > VALUE_LIMIT)
        return wt_fail(error, WT_ERROR_USAGE, "{{%s}} is longer than 1 MB", name);
    if (*value)
        mask_if_private(name, *value);
    return *value != NULL;
}

/* Fills all that needs no run. */
static bool look_up_early(const char *name, char **value, void *data, GError **error)
{
    Filling *filling = data;
    WtVar var = wt_vars_find(filling->flow, filling->scope, name);
    return var.text ? fill_var(filling, name, var, look_up_early, value, error)
                    : look_up_setting(name, value, filling->engine->project, error);
}

static char *expand_early(WtEngine *engine, const WtFlow *flow, const WtStep *step,
                          const char *text, WtPlace place, GError **error)
{
    Filling filling = { engine, flow, .scope = wt_step_get_scope(step) };
    return wt_placeholders_expand(text, place, look_up_early, &filling, error);
}

/* A step that fails or is skipped never learns what kind of field it was meant for. */
static void mask_likely_passwords(WtEngine *engine, const WtFlow *flow, const WtStep *step)
{
    const char *selector = wt_step_get(step, "selector");
    const char *typed = wt_step_get(step, "value");
    if (selector && typed && !wt_json_is(step->fields, "kind", "select") &&
        wt_names_password(selector)) {
        g_autofree char *value = expand_early(engine, flow, step, typed, WT_PLACE_TEXT, NULL);
        if (value && !strstr(value, "{{"))
            wt_mask_add(value);
    }
    WT_JSON_EACH(argument, wt_json_get(step->fields, "args"))
        mask_if_private(wt_json_text(argument, "name"), wt_json_text(argument, "value"));
    const char *body = wt_step_get(step, "json");
    g_autofree char *json =
        body ? expand_early(engine, flow, step, body, WT_PLACE_JSON, NULL) : NULL;
    wt_variables_mask_json(json, false);
}

static bool check_text(WtEngine *engine, const WtFlow *flow, const WtStep *step, const char *text,
                       GError **error)
{
    g_autofree char *expanded = expand_early(engine, flow, step, text, WT_PLACE_TEXT, error);
    return expanded != NULL;
}

bool wt_variables_check(WtEngine *engine, const WtFlow *flow, GError **error)
{
    WT_JSON_EACH(given, wt_json_get(flow->extra, "given"))
        mask_if_private(given->string, given->valuestring);
    bool valid = check_text(engine, flow, NULL, flow->url, error);
    WT_EACH(const WtStep, step, flow->steps) {
        mask_likely_passwords(engine, flow, step);
        valid = valid && check_text(engine, flow, step, step->text, error);
    }
    WT_EACH(const WtExpectation, expectation, flow->expectations)
        valid = valid && check_text(engine, flow, NULL, expectation->text, error);
    return valid;
}

static void warn_if_near(WtRun *run, const char *name)
{
    g_autoptr(GStrvBuilder) known = g_strv_builder_new();
    g_strv_builder_add_many(known, "unique", "login_email", "login_password", "inbox_address",
                            NULL);
    g_autofree void *captured = g_hash_table_get_keys_as_array(run->captures, NULL);
    g_strv_builder_addv(known, captured);
    WT_JSON_EACH(var, wt_json_get(run->flow->extra, "vars"))
        g_strv_builder_add(known, var->string);
    WT_JSON_EACH(var, wt_json_first(wt_json_get(run->flow->extra, "examples")))
        g_strv_builder_add(known, var->string);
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

/* The member of an `api:` step's reply that "reply.post.id" or "reply.0.name" names. A run keeps
 * the reply's JSON as the capture "reply.". */
static bool look_up_reply(const WtRun *run, const char *name, char **value, GError **error)
{
    g_auto(GStrv) path = g_strsplit(name, ".", 0);
    g_autofree char *key = g_strconcat(path[0], ".", NULL);
    const char *text = g_hash_table_lookup(run->captures, key);
    if (!text) {
        WT_EACH(const WtStep, step, run->flow->steps)
            if (wt_json_is(step->fields, "kind", "api") &&
                wt_json_is(step->fields, "name", path[0]))
                return wt_fail(error, WT_ERROR_FAILED, "needs {{%s}}, and no reply has come", name);
        return true;
    }
    g_autoptr(cJSON) json = wt_json_parse(text, "", NULL);
    if (!json)
        return wt_fail(error, WT_ERROR_FAILED, "needs {{%s}}, but the reply is not JSON", name);
    const cJSON *node = json;
    for (char **part = path + 1; *part; part++) {
        int index;
        const cJSON *parent = node;
        node = cJSON_IsArray(parent) && wt_text_to_int(*part, 0, G_MAXINT, &index)
                   ? cJSON_GetArrayItem(parent, index)
                   : cJSON_GetObjectItemCaseSensitive(parent, *part);
        if (node)
            continue;
        g_autofree char *hint = wt_json_suggest_key(cJSON_IsObject(parent) ? parent : NULL, *part);
        return wt_fail(error, WT_ERROR_FAILED, "needs {{%s}}, but the reply has no \"%s\"%s", name,
                       *part, hint);
    }
    *value = cJSON_IsString(node) ? g_strdup(node->valuestring) : wt_json_print(node);
    return true;
}

static bool look_up(const char *name, char **value, void *data, GError **error);

/* What the flow itself defines: the values of a `use:`, captures, vars and replies. */
static bool look_up_own(Filling *filling, const char *name, char **value, GError **error)
{
    WtRun *run = filling->run;
    const char *use = wt_vars_find_argument(filling->scope, name, NULL);
    g_autofree char *key = use ? wt_vars_name_argument(use, name) : g_strdup(name);
    *value = g_strdup(g_hash_table_lookup(run->captures, key));
    const char *note_of_secret = use ? g_hash_table_lookup(run->captures, use) : NULL;
    if (*value && note_of_secret && *note_of_secret)
        run->step_has_secret |= wt_mask_finds(*value);
    WtVar var = wt_vars_find(run->flow, filling->scope, name);
    if (!*value && var.text)
        return fill_var(filling, name, var, look_up, value, error);
    if (!*value && g_hash_table_contains(run->captures, name))
        return wt_fail(error, WT_ERROR_FAILED, "needs {{%s}}, which got no value", name);
    if (!*value && strchr(name, '.') && !look_up_reply(run, name, value, error))
        return false;
    /* An API may hand out a token under any name. */
    g_autofree char *reply = g_strdup_printf("%.*s.", (int)strcspn(name, "."), name);
    if (*value && g_hash_table_contains(run->captures, reply) && wt_is_token("", *value))
        wt_mask_add(*value);
    return true;
}

static bool look_up(const char *name, char **value, void *data, GError **error)
{
    Filling *filling = data;
    WtRun *run = filling->run;
    if (!look_up_own(filling, name, value, error))
        return false;
    /* What was read from the page is no secret of the project's. */
    if (*value && g_hash_table_contains(run->captures, name) &&
        !wt_vars_find_argument(filling->scope, name, NULL))
        return true;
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
    Filling filling = { run->engine, run->flow, run, .scope = wt_step_get_scope(run->step) };
    return wt_placeholders_expand(text, place, look_up, &filling, error);
}

bool wt_run_expand_fields(WtRun *run, cJSON *fields, GError **error)
{
    Filling filling = { run->engine, run->flow, run, .scope = wt_step_get_scope(run->step) };
    wt_run_follow_base_url(run, run->step, fields);
    return wt_placeholders_expand_fields(fields, look_up, &filling, error);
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
