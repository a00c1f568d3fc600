#include "features/beryl/trigger.h"

#include "base/text.h"
#include "features/beryl/beryl.h"

static bool check_word(const cJSON *value, GError **error)
{
    g_autofree char *name = g_strstrip(g_strdup(value->valuestring));
    return wt_beryl_is_operand(name) ||
           wt_fail(error, WT_ERROR_USAGE, "a name in \"remote\" cannot be empty or start with -");
}

/* With no group Beryl would run, and bill, the whole suite. */
static bool check_groups(const cJSON *groups, GError **error)
{
    return groups->child || wt_fail(error, WT_ERROR_USAGE, "\"groups\" must name a group");
}

static const WtField word = { .types = WT_FIELD_STRING, .check = check_word };

const WtField wt_remote_rule_fields[] = {
    { "groups", WT_FIELD_ARRAY, .required = true, .each = &word, .check = check_groups },
    { "env", WT_FIELD_STRING, .check = check_word },
    { "workspace", WT_FIELD_STRING, .check = check_word },
    { "project", WT_FIELD_STRING, .check = check_word },
    { "watch", .types = WT_FIELD_BOOL },
    { "timeoutMinutes", WT_FIELD_INT, .min = 1, .max = 24 * 60 },
    { 0 },
};

static void add_name(GStrvBuilder *builder, const char *flag, const char *typed)
{
    g_autofree char *name = typed ? g_strstrip(g_strdup(typed)) : NULL;
    wt_beryl_add_flag(builder, flag, name);
}

/* It gives no --commit or --branch. They say what is deployed, which HEAD need not be, and in CI
 * they would replace the pull request that Beryl's CLI finds with the merge commit. */
char *wt_remote_trigger(const WtProject *project, const cJSON *rule, GError **error)
{
    bool watch = wt_json_true(rule, "watch");
    int minutes = wt_json_int(rule, "timeoutMinutes");
    g_autofree char *timeout = watch && minutes ? g_strdup_printf("%d", minutes) : NULL;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "runs", "trigger", watch ? "--watch" : NULL, NULL);
    wt_beryl_add_flag(builder, "--timeout", timeout);
    WT_JSON_EACH(group, wt_json_get(rule, "groups"))
        add_name(builder, "--group", group->valuestring);
    add_name(builder, "--env", wt_json_string(rule, "env"));
    add_name(builder, "--workspace", wt_json_string(rule, "workspace"));
    add_name(builder, "--project", wt_json_string(rule, "project"));
    g_auto(GStrv) words = g_strv_builder_end(builder);
    g_autoptr(WtBerylReply) reply = wt_beryl_call(project, (const char *const *)words, NULL, error);
    if (!reply)
        return NULL;
    /* A watched run ends with its outcome. */
    const char *last = watch ? strrchr(reply->said, '\n') : NULL;
    g_autofree char *said = wt_text_line(last && !reply->status ? last + 1 : reply->said, 300);
    if (reply->status == 0)
        return g_strdup_printf("%s in Beryl's cloud, on the deployed code and not on yours: %s",
                               watch ? "passed" : "started", said);
    wt_fail(error, WT_ERROR_FAILED, "beryl runs trigger exited with %d: %s", reply->status, said);
    return NULL;
}
