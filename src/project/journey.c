#include "project/journey.h"

#include "base/assets.h"
#include "base/deadline.h"
#include "base/file.h"
#include "base/list.h"
#include "base/text.h"
#include "base/url.h"
#include "flow/plan.h"
#include "flow/policy.h"
#include "flow/surroundings.h"
#include "flow/vars.h"
#include "project/config.h"
#include "project/uses.h"

#define SUFFIX ".json"
#define FOLDER ".web-tester/journeys/"
#define NAME_LIMIT 60
#define EXAMPLE_LIMIT 1000

static const struct {
    const char *key;
    WtPhase phase;
} sections[] = {
    { "before", WT_PHASE_BEFORE },
    { "steps", WT_PHASE_MAIN },
    { "after", WT_PHASE_AFTER },
};

static bool check_step(const cJSON *item, GError **error)
{
    g_autofree char *text = wt_plan_step_to_text(item, error);
    g_autoptr(WtStep) step = text ? wt_step_parse(text, error) : NULL;
    return step != NULL;
}

/* A string as it is, or a list's strings with commas between. */
static char *join_list(const cJSON *value)
{
    GString *list = g_string_new(cJSON_GetStringValue(value));
    WT_JSON_EACH(item, value)
        g_string_append_printf(list, "%s%s", list->len ? "," : "", item->valuestring);
    return g_string_free(list, FALSE);
}

static bool check_fail_on(const cJSON *value, GError **error)
{
    g_autoptr(WtPolicy) trial = wt_policy_new();
    g_autofree char *list = join_list(value);
    return !*list || wt_policy_fail_on(trial, list, error);
}

static bool check_var(const cJSON *value, GError **error)
{
    return wt_vars_check_name(value->string, error);
}

static bool check_origin(const cJSON *value, GError **error)
{
    g_autofree char *origin = wt_url_origin(value->valuestring);
    return origin ||
           wt_fail(error, WT_ERROR_USAGE, "\"appOrigin\" must be like http://localhost:3000");
}

static bool check_examples(const cJSON *rows, GError **error)
{
    int count = cJSON_GetArraySize(rows);
    return (count > 0 && count <= EXAMPLE_LIMIT) ||
           wt_fail(error, WT_ERROR_USAGE, "\"examples\" needs from 1 to 1,000 rows");
}

/* A fraction would not keep its digits: 9.90 would be typed as 9.9. */
static const WtField var = { .types = WT_FIELD_STRING | WT_FIELD_INT | WT_FIELD_BOOL,
                             .check = check_var };

static const WtField step = { .types = WT_FIELD_STRING | WT_FIELD_OBJECT, .check = check_step };

static const WtField fields[] = {
    { "description", .types = WT_FIELD_STRING },
    { "url", .types = WT_FIELD_STRING },
    { "appOrigin", WT_FIELD_STRING, .check = check_origin },
    { "vars", WT_FIELD_OBJECT, .each = &var },
    { "examples", WT_FIELD_ARRAY, .check = check_examples,
      .each = &(const WtField){ .types = WT_FIELD_OBJECT, .each = &var } },
    { "before", WT_FIELD_ARRAY, .each = &step },
    { "steps", WT_FIELD_ARRAY, .each = &step },
    { "after", WT_FIELD_ARRAY, .each = &step },
    { "expectations", WT_FIELD_ARRAY, .each = &wt_field_expectation },
    { "failOn", WT_FIELD_STRING | WT_FIELD_ARRAY, .each = &wt_field_string,
      .check = check_fail_on },
    { "allow", WT_FIELD_ARRAY, .each = &wt_field_allow_rule },
    { "persistMs", WT_FIELD_INT, .max = WT_HOUR_MS },
    { "groups", WT_FIELD_ARRAY, .each = &wt_field_string },
    { "mask", WT_FIELD_ARRAY, .each = &wt_field_string },
    { "device", .types = WT_FIELD_STRING },
    { "account", .types = WT_FIELD_STRING },
    { "session", .types = WT_FIELD_BOOL },
    { "quarantined", .types = WT_FIELD_BOOL },
    { "remote", .types = WT_FIELD_OBJECT },
    /* An ActionPlan's own. */
    { "requires_auth", .types = WT_FIELD_BOOL },
    { "auth_mode", WT_FIELD_STRING, .choices = "session|inline" },
    { "auth_label", .types = WT_FIELD_STRING },
    { "access", WT_FIELD_STRING, .choices = "read|write" },
    { 0 },
};

/* The rows above, then one for each of the surroundings. The caller frees. */
static GArray *list_fields(void)
{
    static const WtFieldTypes types[] = { [WT_OPT_SWITCH] = WT_FIELD_BOOL,
                                          [WT_OPT_STRING] = WT_FIELD_STRING,
                                          [WT_OPT_LIST] = WT_FIELD_STRING | WT_FIELD_ARRAY };
    GArray *all = g_array_new(TRUE, FALSE, sizeof(WtField));
    g_array_append_vals(all, fields, G_N_ELEMENTS(fields) - 1);
    for (const WtSurrounding *row = wt_surroundings; row->key; row++) {
        WtField field = { row->key, types[row->type], .each = &wt_field_string,
                          .check = wt_surrounding_check };
        g_array_append_val(all, field);
    }
    return all;
}

static bool check_size(const WtJsonFile *file, GError **error)
{
    int count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
        WT_JSON_EACH(item, wt_json_get(file->json, sections[i].key))
            if (++count > WT_STEP_LIMIT)
                return wt_json_file_fail(file, item, error, "a flow may have at most 1,000 steps");
    return true;
}

/* Without comments and nulls, and with string steps. */
static cJSON *translate(const WtJsonFile *file, const WtField *schema, GError **error)
{
    g_autoptr(cJSON) known = cJSON_CreateObject();
    for (const WtField *row = schema->members; row->key; row++) {
        const cJSON *value = wt_json_get(file->json, row->key);
        if (value && !cJSON_IsNull(value))
            cJSON_AddItemToObject(known, row->key, cJSON_Duplicate(value, true));
    }
    return wt_plan_to_journey(known, error);
}

static void make_texts(cJSON *values)
{
    for (cJSON *value = wt_json_first(values), *next; value; value = next) {
        next = value->next;
        g_autofree char *text = cJSON_IsString(value) ? NULL : wt_json_print(value);
        if (text)
            cJSON_ReplaceItemInObjectCaseSensitive(values, value->string, wt_json_new("%s", text));
    }
}

/* A row that lacks a value would type the placeholder itself. */
static bool check_row(const WtJsonFile *file, const cJSON *row, const cJSON *other, GError **error)
{
    WT_JSON_EACH(value, other)
        if (!cJSON_GetObjectItemCaseSensitive(row, value->string) &&
            !cJSON_GetObjectItemCaseSensitive(wt_json_get(file->json, "vars"), value->string))
            return wt_json_file_fail(file, row, error,
                                     "this row has no \"%s\"; add it here, or to \"vars\"",
                                     value->string);
    return true;
}

static bool fill_flow(WtFlow *flow, const cJSON *json, GError **error)
{
    if (!*flow->url)
        return wt_fail(error, WT_ERROR_USAGE, "a journey needs a \"url\", such as \"/cart\"");
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
        WT_JSON_EACH(item, wt_json_get(json, sections[i].key))
            if (!wt_flow_add_step(flow, sections[i].phase, item->valuestring, error))
                return false;
    WT_JSON_EACH(item, wt_json_get(json, "expectations"))
        if (!wt_flow_add_expectation(flow, item->valuestring, error))
            return false;
    WT_JSON_EACH(item, wt_json_get(json, "allow"))
        if (!wt_flow_add_allow(flow, item->valuestring, error))
            return false;
    flow->persist_ms = wt_json_int(json, "persistMs");
    if (*wt_json_text(json, "device"))
        flow->device = g_strstrip(g_strdup(wt_json_text(json, "device")));
    g_autofree char *fail_on = join_list(wt_json_get(json, "failOn"));
    return !*fail_on || wt_flow_set_fail_on(flow, fail_on, error);
}

static char *strip_suffix(const char *name)
{
    return g_strndup(name, strlen(name) - (g_str_has_suffix(name, SUFFIX) ? strlen(SUFFIX) : 0));
}

char *wt_journey_name_of(const char *path)
{
    const char *folder = g_strrstr(path, FOLDER);
    g_autofree char *base = g_path_get_basename(path);
    return strip_suffix(folder && !strstr(folder, "/../") ? folder + strlen(FOLDER) : base);
}

WtJourney *wt_journey_parse(const char *text, const char *path, GError **error)
{
    g_autoptr(WtJourney) journey = g_new0(WtJourney, 1);
    g_autoptr(GArray) members = list_fields();
    const WtField schema = { .types = WT_FIELD_OBJECT,
                             .members = &g_array_index(members, WtField, 0) };
    WtJsonFile *file = journey->file = wt_json_file_parse(text, path, NULL, error);
    if (!file || !check_size(file, error) || !wt_json_file_check(file, file->json, &schema, error))
        return NULL;
    const cJSON *rows = wt_json_get(file->json, "examples");
    WT_JSON_EACH(row, rows)
        if (!check_row(file, row, rows->child, error) || !check_row(file, rows->child, row, error))
            return NULL;
    journey->used = g_ptr_array_new_with_free_func((GDestroyNotify)wt_json_file_free);
    g_autoptr(cJSON) json = translate(file, &schema, error);
    WtFlow *flow = journey->flow = wt_flow_new(wt_json_text(json, "url"));
    if (!json || !fill_flow(flow, json, error)) {
        wt_json_file_blame(file, file->json, error);
        return NULL;
    }
    flow->name = wt_journey_name_of(path);
    wt_json_set(json, "{path:%s}", path);
    if (wt_json_string(json, "account"))
        g_strstrip(wt_json_get(json, "account")->valuestring);
    make_texts(wt_json_get(json, "vars"));
    WT_JSON_EACH(row, wt_json_get(json, "examples"))
        make_texts(row);
    cJSON_Delete(flow->extra);
    flow->extra = g_steal_pointer(&json);
    return g_steal_pointer(&journey);
}

/* Takes over journey, which may be NULL. */
static WtJourney *expand(WtJourney *journey, GError **error)
{
    g_autoptr(WtJourney) owned = journey;
    if (!journey || wt_uses_expand(journey->flow, journey->used, error))
        return g_steal_pointer(&owned);
    g_prefix_error(error, "%s: ", journey->file->path);
    return NULL;
}

WtJourney *wt_journey_read(const char *path, GError **error)
{
    g_autofree char *text = wt_file_read_text(path, error);
    return text ? expand(wt_journey_parse(text, path, error), error) : NULL;
}

WtJourney *wt_journey_edit(const WtJourney *journey, const char *path, const char *text,
                           GError **error)
{
    const WtJsonFile *own = journey->file;
    g_autoptr(WtJourney) edited =
        wt_journey_parse(g_str_equal(own->path, path) ? text : own->text, own->path, error);
    WT_EACH(const WtJsonFile, file, edited ? journey->used : NULL) {
        WtJsonFile *copy = wt_json_file_parse(g_str_equal(file->path, path) ? text : file->text,
                                              file->path, NULL, error);
        if (!copy)
            return NULL;
        g_ptr_array_add(edited->used, copy);
    }
    return expand(g_steal_pointer(&edited), error);
}

/* Adds the journeys below prefix to names, or with others the files that are none. A link to a
 * folder is not followed, since it may lead in a circle. */
static void list_folder(const WtProject *project, const char *prefix, bool others,
                        GStrvBuilder *names)
{
    g_autofree char *folder = wt_project_path(project, "journeys/%s", prefix);
    g_auto(GStrv) files = wt_file_list(folder, "");
    for (char **file = files; *file; file++) {
        /* replays/ holds what the `act` step has recorded. */
        if (**file == '.' || (!*prefix && g_str_equal(*file, "replays")))
            continue;
        g_autofree char *path = g_build_filename(folder, *file, NULL);
        g_autofree char *name = g_build_filename(prefix, *file, NULL);
        g_autofree char *bare = strip_suffix(name);
        if (g_file_test(path, G_FILE_TEST_IS_DIR) && !g_file_test(path, G_FILE_TEST_IS_SYMLINK))
            list_folder(project, name, others, names);
        else if (g_str_has_suffix(name, SUFFIX) != others)
            g_strv_builder_add(names, bare);
    }
}

GStrv wt_journey_list(const WtProject *project)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    list_folder(project, "", false, names);
    return g_strv_builder_end(names);
}

GStrv wt_journey_list_other_files(const WtProject *project)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    list_folder(project, "", true, names);
    return g_strv_builder_end(names);
}

/* As wt_text_slug, but a name in another script keeps its letters. */
static char *make_slug(const char *name)
{
    if (g_str_is_ascii(name))
        return wt_text_slug(name, "_", NAME_LIMIT);
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    g_autofree char *lower = g_utf8_strdown(valid, -1);
    g_autoptr(GRegex) word_gap = g_regex_new("[^\\pL\\pN\\pM_]+", 0, 0, NULL);
    g_autofree char *spaced = g_regex_replace_literal(word_gap, lower, -1, 0, " ", 0, NULL);
    return g_strdelimit(g_strdup(g_strstrip(spaced)), " ", '-');
}

char *wt_journey_path(const WtProject *project, const char *name, GError **error)
{
    g_autofree char *bare = g_strstrip(strip_suffix(name));
    g_auto(GStrv) nested = strchr(bare, '/') ? wt_journey_list(project) : NULL;
    if (nested && g_strv_contains((const char *const *)nested, bare))
        return wt_project_path(project, "journeys/%s" SUFFIX, bare);
    if (!wt_project_check_name("journey", bare, error))
        return NULL;
    g_autofree char *exact = wt_project_path(project, "journeys/%s" SUFFIX, bare);
    if (g_file_test(exact, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&exact);
    g_autofree char *slug = make_slug(bare);
    if (!*slug) {
        wt_fail(error, WT_ERROR_USAGE, "a journey's name needs a letter or a digit");
        return NULL;
    }
    g_auto(GStrv) names = wt_journey_list(project);
    for (char **known = names; *known; known++) {
        g_autofree char *known_slug = make_slug(*known);
        if (g_str_equal(known_slug, slug) && !strchr(*known, '/'))
            return wt_project_path(project, "journeys/%s" SUFFIX, *known);
    }
    return wt_project_path(project, "journeys/%s" SUFFIX, slug);
}

char *wt_journey_find(const WtProject *project, const char *name, GError **error)
{
    g_autofree char *path = wt_journey_path(project, name, error);
    if (!path || g_file_test(path, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&path);
    g_auto(GStrv) names = wt_journey_list(project);
    g_autofree char *hint = wt_text_suggest(name, (const char *const *)names);
    wt_fail(error, WT_ERROR_USAGE, "no journey \"%s\" in %s/journeys%s", name,
            wt_project_get_folder(project),
            *hint    ? hint
            : *names ? "; web-tester journey lists them"
                     : "; save one with: web-tester inspect URL --save-journey NAME");
    return NULL;
}

WtJourney *wt_journey_load(const WtProject *project, const char *name, GError **error)
{
    g_autofree char *path = wt_journey_find(project, name, error);
    return path ? wt_journey_read(path, error) : NULL;
}

bool wt_journey_check(const WtProject *project, const WtJourney *journey, GError **error)
{
    const WtJsonFile *file = journey->file;
    const char *devices = journey->flow->device;
    if (devices && !wt_project_check_devices(project, devices, error))
        return wt_json_file_blame(file, wt_json_get(file->json, "device"), error);
    const cJSON *json = journey->flow->extra;
    const char *account = wt_json_string(json, "account");
    if (!account || g_str_equal(account, WT_DEFAULT_ACCOUNT) ||
        cJSON_IsFalse(wt_json_get(json, "session")) ||
        wt_project_get_account(project, account, error))
        return true;
    const cJSON *label = wt_json_get(file->json, "auth_label");
    return wt_json_file_blame(file, label ? label : wt_json_get(file->json, "account"), error);
}

bool wt_journey_is_example(const WtJourney *journey)
{
    return g_str_equal(journey->file->text,
                       wt_asset_get("templates/init/journeys/example-signup.json"));
}

bool wt_journey_is_draft(const WtJourney *journey)
{
    const cJSON *json = journey->flow->extra;
    WT_JSON_EACH(item, wt_json_get(json, "steps"))
        if (g_str_has_prefix(item->valuestring, "expect:"))
            return false;
    return wt_journey_in_group(journey, "draft") &&
           !wt_json_first(wt_json_get(json, "expectations"));
}

bool wt_journey_in_group(const WtJourney *journey, const char *group)
{
    WT_JSON_EACH(item, wt_json_get(journey->flow->extra, "groups")) {
        g_autofree char *name = g_strstrip(g_strdup(item->valuestring));
        if (g_ascii_strcasecmp(name, group) == 0)
            return true;
    }
    return false;
}

void wt_journey_free(WtJourney *journey)
{
    if (!journey)
        return;
    wt_json_file_free(journey->file);
    if (journey->flow)
        wt_flow_free(journey->flow);
    g_clear_pointer(&journey->used, g_ptr_array_unref);
    g_free(journey);
}
