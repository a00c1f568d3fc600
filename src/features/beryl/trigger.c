#include "features/beryl/trigger.h"

#include "base/text.h"
#include "features/beryl/beryl.h"

static bool check_word(const cJSON *value, GError **error)
{
    return wt_beryl_is_operand(value->valuestring) ||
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
    { "watch", .types = WT_FIELD_BOOL },
    { 0 },
};

char *wt_remote_trigger(const WtProject *project, const cJSON *rule, const char *commit,
                        const char *branch, GError **error)
{
    bool watch = wt_json_true(rule, "watch");
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "runs", "trigger", watch ? "--watch" : NULL, NULL);
    WT_JSON_EACH(group, wt_json_get(rule, "groups"))
        wt_beryl_add_flag(builder, "--group", group->valuestring);
    wt_beryl_add_flag(builder, "--env", wt_json_string(rule, "env"));
    wt_beryl_add_flag(builder, "--commit", commit);
    wt_beryl_add_flag(builder, "--branch", wt_beryl_is_operand(branch) ? branch : NULL);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    g_autoptr(WtBerylReply) reply = wt_beryl_call(project, (const char *const *)words, NULL, error);
    if (!reply)
        return NULL;
    /* A watched run ends with its outcome. */
    const char *last = watch ? strrchr(reply->said, '\n') : NULL;
    g_autofree char *said = wt_text_line(last && !reply->status ? last + 1 : reply->said, 300);
    if (reply->status == 0)
        return g_strdup_printf("%s in Beryl's cloud: %s", watch ? "passed" : "started", said);
    wt_fail(error, WT_ERROR_FAILED, "beryl runs trigger exited with %d: %s", reply->status, said);
    return NULL;
}
