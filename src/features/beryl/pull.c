#include "features/beryl/pull.h"

#include "base/file.h"
#include "base/progress.h"
#include "base/text.h"
#include "flow/action.h"
#include "project/journey.h"

#define TITLE_LIMIT 200

typedef struct {
    const WtCloud *cloud;
    bool force;
    GHashTable *paths;  /* of the journeys that have an id, by that id */
    GPtrArray *damaged; /* the paths of those that are not JSON */
} Pull;

static void find_linked(Pull *pull)
{
    g_auto(GStrv) names = wt_journey_list(pull->cloud->project);
    for (char **name = names; *name; name++) {
        g_autofree char *path = wt_project_path(pull->cloud->project, "journeys/%s.json", *name);
        g_autoptr(cJSON) journey = wt_json_read(path, NULL);
        const char *id = wt_json_string(journey, "remote.id");
        if (!journey)
            g_ptr_array_add(pull->damaged, g_steal_pointer(&path));
        else if (id && !g_hash_table_contains(pull->paths, id))
            g_hash_table_insert(pull->paths, g_strdup(id), g_steal_pointer(&path));
    }
}

static const char *find_path(const Pull *pull, const char *id)
{
    g_autofree char *quoted = wt_json_quote(id);
    const char *path = g_hash_table_lookup(pull->paths, id);
    for (guint i = 0; !path && i < pull->damaged->len; i++) {
        g_autofree char *text = wt_file_read_text(pull->damaged->pdata[i], NULL);
        if (text && strstr(text, quoted))
            path = pull->damaged->pdata[i];
    }
    return path;
}

static char *choose_path(const WtProject *project, const char *title)
{
    g_autoptr(GRegex) gap = g_regex_new("[^\\pL\\pN\\pM]+", 0, 0, NULL);
    g_autofree char *spaced = g_regex_replace_literal(gap, title, -1, 0, " ", 0, NULL);
    g_autofree char *words = g_utf8_substring(spaced, 0, MIN(g_utf8_strlen(spaced, -1), 50));
    const char *stem = *g_strstrip(words) ? words : "test";
    for (int number = 1;; number++) {
        g_autofree char *name =
            number > 1 ? g_strdup_printf("%s-%d", stem, number) : g_strdup(stem);
        g_autofree char *path = wt_journey_path(project, name, NULL);
        if (!path)
            stem = "test";
        else if (!g_file_test(path, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&path);
    }
}

/* Returns whether the journey lacked any. */
static bool add_groups(cJSON *journey, const cJSON *groups)
{
    bool added = false;
    WT_JSON_EACH(group, groups) {
        bool known = false;
        WT_JSON_EACH(own, wt_json_get(journey, "groups"))
            known |= cJSON_Compare(own, group, true);
        if (!known)
            wt_json_push(wt_json_ensure_array(journey, "groups"), "%j", group);
        added |= !known;
    }
    return added;
}

static cJSON *make_journey(const cJSON *test, const cJSON *plan, const cJSON *old)
{
    cJSON *journey = cJSON_CreateObject();
    if (!wt_json_get(old, "description"))
        wt_json_set(journey, "{description:%s}", wt_json_text(test, "title"));
    WT_JSON_EACH(item, old)
        if (wt_link_is_local_key(item->string) && !g_str_equal(item->string, "remote"))
            cJSON_AddItemToObject(journey, item->string, cJSON_Duplicate(item, true));
    add_groups(journey, wt_json_get(test, "groups"));
    WT_JSON_EACH(item, plan) {
        /* An unused field may be one that no journey has. */
        bool is_used = !wt_action_is_unset(item) || g_str_equal(item->string, "requires_auth");
        if (is_used && !wt_link_is_local_key(item->string))
            cJSON_AddItemToObject(journey, item->string, cJSON_Duplicate(item, true));
    }
    wt_link_set(journey, wt_json_text(test, "id"), plan);
    return journey;
}

static bool conclude(cJSON *test, const char *path, const char *outcome, const char *reason)
{
    g_autofree char *name = path ? g_path_get_basename(path) : NULL;
    if (name)
        *strrchr(name, '.') = '\0';
    wt_json_set(test, "{name?:%s,outcome:%s,reason?:%s}", name, outcome, reason);
    return true;
}

static bool save(const Pull *pull, cJSON *test, const cJSON *plan, const char *known_path,
                 const cJSON *old, GError **error)
{
    g_autoptr(cJSON) journey = make_journey(test, plan, old);
    g_autofree char *text = wt_json_print_pretty(journey);
    g_autoptr(GError) cause = NULL;
    g_autoptr(WtJourney) trial = wt_journey_parse(text, "plan", &cause);
    if (!trial) /* saved, it would stop every run of the whole suite */
        return conclude(test, known_path, "refused",
                        cause->message + strspn(cause->message, "plan:0123456789") + 1);
    g_autofree char *path = known_path
                                ? g_strdup(known_path)
                                : choose_path(pull->cloud->project, wt_json_text(test, "title"));
    return wt_file_write(path, text, -1, error) &&
           conclude(test, path, known_path ? "updated" : "new", NULL);
}

static bool pull_test(const Pull *pull, cJSON *test, GError **error)
{
    const char *id = wt_json_text(test, "id");
    g_autoptr(cJSON) plan = wt_cloud_read_plan(pull->cloud, id, error);
    if (!plan)
        return false;
    const char *path = find_path(pull, id);
    g_autoptr(GError) cause = NULL;
    g_autoptr(cJSON) old = path ? wt_json_read(path, &cause) : NULL;
    if (cause)
        return conclude(test, path, "refused", cause->message);
    bool edited = old && wt_link_journey_changed(old);
    bool moved = !old || wt_link_cloud_changed(old, plan);
    if (edited ? pull->force : moved)
        return save(pull, test, plan, path, old, error);
    if (add_groups(old, wt_json_get(test, "groups")) && !wt_json_write(path, old, error))
        return false;
    return conclude(test, path, !edited ? "unchanged" : moved ? "conflict" : "kept", NULL);
}

static bool list_tests(const WtCloud *cloud, const char *group, cJSON *listed, GHashTable *by_id,
                       GError **error)
{
    g_autoptr(cJSON) records = wt_cloud_list(
        cloud, (const char *[]){ "tests", "list", group ? "--group" : NULL, group, NULL }, error);
    if (!records)
        return false;
    WT_JSON_EACH(record, records) {
        const char *id = wt_json_string(record, "id");
        if (!wt_beryl_is_operand(id))
            return wt_fail(error, WT_ERROR_TOOL, "beryl tests list printed a test with no \"id\"");
        cJSON *test = g_hash_table_lookup(by_id, id);
        if (!test) {
            g_autofree char *title = wt_text_line(wt_json_text(record, "title"), TITLE_LIMIT);
            test = wt_json_push(listed, "{id:%s,title:%s}", id, *title ? title : id);
            g_hash_table_insert(by_id, (char *)wt_json_text(test, "id"), test);
        }
        if (group)
            wt_json_push(wt_json_ensure_array(test, "groups"), "%s", group);
    }
    return true;
}

bool wt_remote_pull(const WtCloud *cloud, const char *const *groups, bool force, cJSON *tests,
                    GError **error)
{
    g_autoptr(cJSON) listed = cJSON_CreateArray();
    g_autoptr(GHashTable) by_id = g_hash_table_new(g_str_hash, g_str_equal);
    if (!*groups && !list_tests(cloud, NULL, listed, by_id, error))
        return false;
    for (const char *const *group = groups; *group; group++)
        if (!list_tests(cloud, *group, listed, by_id, error))
            return false;
    g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GPtrArray) damaged = g_ptr_array_new_with_free_func(g_free);
    Pull pull = { cloud, force, paths, damaged };
    find_linked(&pull);
    int total = (int)g_hash_table_size(by_id);
    int done = 0;
    WT_JSON_EACH(test, listed) {
        if (!pull_test(&pull, test, error))
            return false;
        wt_json_push(tests, "%j", test);
        wt_progress_update(++done, total, wt_json_text(test, "title"));
    }
    return true;
}
