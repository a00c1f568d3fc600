/* What one command's runs share: settings, the served folder and the features' states. */
#include "base/mask.h"
#include "base/private.h"
#include "base/url.h"
#include "flow/surroundings.h"
#include "net/static_server.h"
#include "run/internal.h"
#include "run/tabs.h"

/* Masking a header's "1" or "en" everywhere would ruin the logs. */
#define SHORTEST_TOKEN 6

bool wt_timeouts_read(const WtProject *project, WtTimeouts *limits, GError **error)
{
    *limits =
        (WtTimeouts){ .goto_ms = 30000, .step_ms = 15000, .settle_ms = 30000, .expect_ms = 5000 };
    return wt_project_get_int(project, "GOTO_TIMEOUT_MS", 1, WT_HOUR_MS, &limits->goto_ms, error) &&
           wt_project_get_int(project, "STEP_TIMEOUT_MS", 1, WT_HOUR_MS, &limits->step_ms, error) &&
           wt_project_get_int(project, "SETTLE_TIMEOUT_MS", 1, WT_HOUR_MS, &limits->settle_ms,
                              error) &&
           wt_project_get_int(project, "EXPECT_TIMEOUT_MS", 1, WT_HOUR_MS, &limits->expect_ms,
                              error);
}

static bool add_header(WtEngine *engine, const char *name, const char *typed, GError **error)
{
    g_autofree char *value = wt_variables_expand_settings(engine->project, typed, error);
    if (!value)
        return false;
    if (strpbrk(g_strstrip(value), "\r\n"))
        return wt_fail(error, WT_ERROR_USAGE, "the header %s has a line break", name);
    const char *last_word = strrchr(value, ' ') ? strrchr(value, ' ') + 1 : value;
    if (strlen(last_word) >= SHORTEST_TOKEN)
        wt_mask_add(last_word);
    if (strlen(value) >= SHORTEST_TOKEN)
        wt_mask_add(value);
    cJSON_DeleteItemFromObject(engine->headers, name);
    cJSON_AddItemToObject(engine->headers, name, wt_json_new("%s", value));
    return true;
}

static bool read_headers(WtEngine *engine, GError **error)
{
    WT_JSON_EACH(header, wt_project_get_headers(engine->project))
        if (!add_header(engine, header->string, header->valuestring, error))
            return false;
    for (const char *const *typed = wt_args_list(engine->args, "header"); *typed; typed++) {
        const char *colon = strchr(*typed, ':');
        g_autofree char *name = g_strstrip(g_strndup(*typed, colon ? colon - *typed : 0));
        if (!colon || !g_regex_match_simple("^[\\w!#$%&'*+.^`|~-]+\\z", name, G_REGEX_RAW, 0))
            return wt_fail(error, WT_ERROR_USAGE, "--header takes 'Name: value'");
        if (!add_header(engine, name, colon + 1, error))
            return false;
    }
    return true;
}

static bool check_flags(const WtEngine *engine, GError **error)
{
    const WtArgs *args = engine->args;
    static const char *const rivals[][2] = { { "cdp", "grid" }, { "serve", "base-url" } };
    for (size_t i = 0; i < G_N_ELEMENTS(rivals); i++)
        if (wt_args_has(args, rivals[i][0]) && wt_args_has(args, rivals[i][1]))
            return wt_fail(error, WT_ERROR_USAGE, "give --%s or --%s, not both", rivals[i][0],
                           rivals[i][1]);
    if (wt_args_has(args, "spa") && !wt_args_has(args, "serve"))
        return wt_fail(error, WT_ERROR_USAGE, "--spa goes with --serve DIR");
    g_autoptr(WtPolicy) policy = wt_engine_make_policy(engine, NULL, false, error);
    g_autoptr(GPtrArray) devices = policy ? wt_engine_list_devices(engine, NULL, error) : NULL;
    return devices != NULL;
}

static void mask_password_of(const char *url)
{
    g_autofree char *password = url ? wt_find_url_password(url) : NULL;
    if (password)
        wt_mask_add(password);
}

WtEngine *wt_engine_new(const WtArgs *args, GError **error)
{
    g_autoptr(WtEngine) engine = g_new0(WtEngine, 1);
    engine->args = args;
    engine->headers = cJSON_CreateObject();
    engine->states = g_hash_table_new(NULL, NULL);
    engine->project = wt_project_open(args, error);
    if (!engine->project || !wt_timeouts_read(engine->project, &engine->timeouts, error) ||
        !read_headers(engine, error) || !check_flags(engine, error))
        return NULL;
    mask_password_of(wt_project_get_base_url(engine->project));
    const char *folder = wt_args_string(args, "serve");
    if (folder && !(engine->server = wt_static_server_new(folder, wt_args_has(args, "spa"), error)))
        return NULL;
    engine->tabs = wt_tabs_new(engine->project, args);
    WT_EACH(const WtFeature, feature, wt_features_get()) {
        void *state = NULL;
        bool started = !feature->engine_start || feature->engine_start(engine, &state, error);
        g_hash_table_insert(engine->states, (void *)feature, state);
        if (!started)
            return NULL;
    }
    return g_steal_pointer(&engine);
}

void wt_engine_free(WtEngine *engine)
{
    if (engine->tabs)
        wt_tabs_free(engine->tabs);
    WT_EACH(const WtFeature, feature, wt_features_get())
        if (feature->engine_free && wt_engine_get_state(engine, feature))
            feature->engine_free(wt_engine_get_state(engine, feature));
    if (engine->server)
        wt_static_server_free(engine->server);
    if (engine->project)
        wt_project_free(engine->project);
    g_hash_table_unref(engine->states);
    cJSON_Delete(engine->headers);
    g_free(engine);
}

bool wt_engine_set_args(WtEngine *engine, const WtArgs *args, GError **error)
{
    engine->args = args;
    return wt_project_reread_dotenv(engine->project, error) &&
           wt_timeouts_read(engine->project, &engine->timeouts, error) &&
           check_flags(engine, error);
}

const WtProject *wt_engine_get_project(const WtEngine *engine)
{
    return engine->project;
}

const WtArgs *wt_engine_get_args(const WtEngine *engine)
{
    return engine->args;
}

const char *wt_engine_get_base_url(const WtEngine *engine)
{
    return engine->server ? wt_static_server_get_url(engine->server)
                          : wt_project_get_base_url(engine->project);
}

bool wt_engine_has_own_base_url(const WtEngine *engine)
{
    return engine->server || wt_project_get_base_url_rank(engine->project) == WT_BASE_URL_PROJECT;
}

char *wt_engine_resolve(WtEngine *engine, const char *target, GError **error)
{
    mask_password_of(target);
    g_autofree char *path = g_strndup(target, strcspn(target, "?#"));
    if (engine->server || !g_regex_match_simple("\\.x?html?$", path, G_REGEX_CASELESS, 0) ||
        !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return wt_url_resolve(wt_engine_get_base_url(engine), target, error);
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *url = g_filename_to_uri(absolute, NULL, error);
    return url ? g_strconcat(url, target + strlen(path), NULL) : NULL;
}

GPtrArray *wt_engine_list_devices(const WtEngine *engine, const WtFlow *flow, GError **error)
{
    g_autoptr(cJSON) chosen =
        wt_surroundings_choose(flow ? flow->extra : NULL, engine->args, error);
    if (!chosen)
        return NULL;
    const char *viewport = wt_json_string(chosen, "viewport");
    const char *asked = wt_args_string(engine->args, "device");
    asked = asked || !flow ? asked : flow->device;
    const char *usual = wt_project_get_setting(engine->project, "WEB_TESTER_DEVICE");
    g_auto(GStrv) names =
        g_strsplit(asked ? asked : (usual && !viewport ? usual : "desktop"), ",", 0);
    g_autoptr(GPtrArray) devices = g_ptr_array_new_with_free_func((GDestroyNotify)wt_device_free);
    for (char **name = names; *name; name++) {
        WtDevice *device =
            wt_device_new(g_strstrip(*name),
                          wt_json_get(wt_project_get_config(engine->project), "devices"), error);
        if (!device)
            return NULL;
        g_ptr_array_add(devices, device);
        if (viewport && !wt_viewport_parse(viewport, &device->width, &device->height, error))
            return NULL;
        if (viewport && !asked)
            wt_text_set(&device->name, "custom");
    }
    if (devices->len)
        return g_steal_pointer(&devices);
    wt_fail(error, WT_ERROR_USAGE, "--device needs a name, such as mobile");
    return NULL;
}

void wt_engine_finish_suite(WtEngine *engine, WtDraft *suite)
{
    WT_TELL_FEATURES(suite_finish, engine, suite);
}

WtPolicy *wt_engine_make_policy(const WtEngine *engine, const WtFlow *flow, bool is_errand,
                                GError **error)
{
    g_autoptr(WtPolicy) policy = wt_policy_new();
    g_autofree char *kinds = g_strjoinv(",", (char **)wt_args_list(engine->args, "fail-on"));
    bool valid = (!flow || !flow->fail_on || wt_policy_fail_on(policy, flow->fail_on, error)) &&
                 (is_errand || wt_policy_fail_on(policy, kinds, error));
    WT_JSON_EACH(rule, wt_json_get(wt_project_get_config(engine->project), "allow"))
        valid = valid && wt_policy_allow(policy, rule->valuestring, error);
    WT_EACH(const char, rule, flow ? flow->allow : NULL)
        valid = valid && wt_policy_allow(policy, rule, error);
    for (const char *const *rule = wt_args_list(engine->args, "allow"); *rule; rule++)
        valid = valid && wt_policy_allow(policy, *rule, error);
    return valid ? g_steal_pointer(&policy) : NULL;
}

cJSON *wt_engine_list_failing_kinds(const WtEngine *engine)
{
    /* The flags were checked when the engine was made. */
    g_autoptr(WtPolicy) policy = wt_engine_make_policy(engine, NULL, false, NULL);
    return wt_policy_list_failing(policy);
}

bool wt_engine_check(WtEngine *engine, const WtFlow *flow, GError **error)
{
    g_autofree char *url =
        strstr(flow->url, "{{") ? g_strdup("") : wt_engine_resolve(engine, flow->url, error);
    g_autoptr(GPtrArray) devices = url ? wt_engine_list_devices(engine, flow, error) : NULL;
    bool valid = devices && wt_variables_check(engine, flow, error);
    WT_EACH(const WtFeature, feature, wt_features_get())
        valid = valid && (!feature->flow_check || feature->flow_check(engine, flow, error));
    return valid;
}
