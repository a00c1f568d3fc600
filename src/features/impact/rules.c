#include "features/impact/rules.h"

#include "base/glob.h"
#include "base/list.h"
#include "base/text.h"
#include "project/journey.h"

#define FILES_NAMED 3

static const char *const parts[] = { "journey", "sweep", "health", "remote" };

static const WtField word = { .types = WT_FIELD_STRING, .required = true };

static const WtField sweep_fields[] = {
    { "preset", WT_FIELD_STRING, .required = false },
    { "urls", WT_FIELD_ARRAY, .each = &word },
    { "packs", WT_FIELD_ARRAY, .each = &word },
    { 0 },
};

static bool check_sweep(const cJSON *sweep, GError **error)
{
    return wt_json_string(sweep, "preset") || wt_json_first(wt_json_get(sweep, "urls")) ||
           wt_fail(error, WT_ERROR_USAGE, "a sweep needs a \"preset\" or \"urls\"");
}

static const cJSON *get_part(const cJSON *rule, const char *key)
{
    const cJSON *part = wt_json_get(rule, key);
    return cJSON_IsNull(part) ? NULL : part;
}

static bool check_rule(const cJSON *rule, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (get_part(rule, parts[i]))
            return true;
    return wt_fail(
        error, WT_ERROR_USAGE,
        "a rule needs something to run: \"journey\", \"sweep\", \"health\" or \"remote\"");
}

WtJsonFile *wt_rules_read(const char *path, const WtField *health, const WtField *remote,
                          GError **error)
{
    const WtField rule_fields[] = {
        { "name", WT_FIELD_STRING, .required = false },
        { "when_changed_any", WT_FIELD_ARRAY, .required = true, .each = &word },
        { "journey", WT_FIELD_STRING, .required = false },
        { "sweep", WT_FIELD_OBJECT, .members = sweep_fields, .open = true, .check = check_sweep },
        { "health", WT_FIELD_OBJECT, .members = health },
        { "remote", WT_FIELD_OBJECT, .members = remote },
        { 0 },
    };
    const WtField rule = {
        .types = WT_FIELD_OBJECT, .members = rule_fields, .open = true, .check = check_rule
    };
    const WtField fields[] = { { "rules", WT_FIELD_ARRAY, .required = true, .each = &rule },
                               { 0 } };
    return wt_json_file_read(
        path, &(WtField){ .types = WT_FIELD_OBJECT, .members = fields, .open = true }, error);
}

/* "./src/" is "src/" and then anything. A "!" stays first. */
static GPtrArray *list_globs(const cJSON *rule)
{
    GPtrArray *globs = g_ptr_array_new_with_free_func(g_free);
    WT_JSON_EACH(item, wt_json_get(rule, "when_changed_any")) {
        g_autofree char *typed = g_strstrip(g_strdup(item->valuestring));
        const char *glob = typed + (*typed == '!');
        glob += g_str_has_prefix(glob, "./") ? 2 : *glob == '/';
        g_ptr_array_add(globs, g_strconcat(*typed == '!' ? "!" : "+", glob,
                                           g_str_has_suffix(glob, "/") ? "**" : "", NULL));
    }
    return globs;
}

/* Globs may start at the repository's root or at the project's. The last match decides. */
static bool matches(const GPtrArray *globs, const char *prefix, const char *path)
{
    const char *inside = path && *prefix ? wt_text_after(path, prefix) : NULL;
    bool matched = false;
    WT_EACH(const char, glob, path ? globs : NULL)
        if (wt_glob_match(glob + 1, path) || (inside && wt_glob_match(glob + 1, inside)))
            matched = *glob == '+';
    return matched;
}

/* A run in Beryl's cloud covers no change, since it tests what is deployed. */
static bool runs_here(const cJSON *rule)
{
    return get_part(rule, "journey") || get_part(rule, "sweep") || get_part(rule, "health");
}

/* The files that match, in a few words; NULL if none does. */
static char *match_rule(const cJSON *rule, WtImpact *plan)
{
    g_autoptr(GPtrArray) globs = list_globs(rule);
    GString *names = g_string_new(NULL);
    int count = 0;
    WT_EACH(WtChange, change, plan->changes->files) {
        bool renamed = g_strcmp0(change->old_path, change->path) != 0;
        if (!matches(globs, plan->prefix, change->path) &&
            !(renamed && matches(globs, plan->prefix, change->old_path)))
            continue;
        if (runs_here(rule))
            wt_impact_cover(plan, change->path, 0);
        if (count++ < FILES_NAMED)
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", change->path);
    }
    if (count > FILES_NAMED)
        g_string_append_printf(names, " and %d more", count - FILES_NAMED);
    return g_string_free(names, !count);
}

static void append_values(GString *name, const cJSON *value)
{
    g_autofree char *text = g_strdup(cJSON_GetStringValue(value));
    if (text)
        g_string_append_printf(name, "%s%s", name->len ? " " : "", g_strstrip(text));
    else if (cJSON_IsTrue(value))
        g_string_append_printf(name, "%s%s", name->len ? " " : "", value->string);
    WT_JSON_EACH(inner, cJSON_IsArray(value) ? value : NULL)
        append_values(name, inner);
    static const char *const keys[] = { "preset", "urls",      "groups", "env",
                                        "packs",  "viewports", "failOn", "newOnly",
                                        "watch",  "workspace", "project" };
    for (size_t i = 0; cJSON_IsObject(value) && i < G_N_ELEMENTS(keys); i++)
        append_values(name, wt_json_get(value, keys[i]));
}

/* The same for parts that ask for the same. */
static char *name_part(const WtImpact *plan, const cJSON *part)
{
    g_autofree char *path =
        cJSON_IsString(part) ? wt_journey_path(plan->project, part->valuestring, NULL) : NULL;
    if (path && g_file_test(path, G_FILE_TEST_EXISTS))
        return wt_journey_name_of(path);
    GString *name = g_string_new(NULL);
    append_values(name, part);
    return g_string_free(name, FALSE);
}

void wt_rules_apply(const WtJsonFile *rules, WtImpact *plan)
{
    int index = 0;
    WT_JSON_EACH(rule, wt_json_get(rules->json, "rules")) {
        g_autofree char *files = match_rule(rule, plan);
        g_autofree char *title = wt_json_string(rule, "name")
                                     ? g_strdup_printf("\"%s\"", wt_json_string(rule, "name"))
                                     : g_strdup_printf("%d", index + 1);
        for (size_t i = 0; files && i < G_N_ELEMENTS(parts); i++) {
            const cJSON *part = get_part(rule, parts[i]);
            g_autofree char *name = part ? name_part(plan, part) : NULL;
            cJSON *check =
                name ? wt_impact_pick(plan, parts[i], name, "%s matched rule %s", files, title)
                     : NULL;
            if (check && !wt_json_get(check, "rule"))
                wt_json_set(check, "{rule:%d,with?:%j}", index, cJSON_IsObject(part) ? part : NULL);
        }
        index++;
    }
}
