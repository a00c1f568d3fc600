#include "features/beryl/push.h"

#include "features/beryl/withhold.h"
#include "flow/plan.h"

static bool switches_identity(const cJSON *plan)
{
    WT_JSON_EACH(section, plan)
        WT_JSON_EACH(step, section)
            if (wt_json_is(step, "action", "sign_in_as"))
                return true;
    return false;
}

/* Beryl knows the identity with which a test began only by its auth_label. */
static bool name_start(const WtCloud *cloud, cJSON *plan, GError **error)
{
    bool signed_in = wt_json_true(plan, "requires_auth");
    const char *label = signed_in ? wt_json_text(plan, "auth_label") : "";
    bool start_is_account = wt_json_get(wt_project_get_config(cloud->project), "accounts.start");
    WT_JSON_EACH(section, plan) {
        WT_JSON_EACH(step, section) {
            bool returns =
                (wt_json_is(step, "account", "start") && !start_is_account) ||
                (wt_json_is(step, "account", WT_DEFAULT_ACCOUNT) && signed_in && !*label);
            if (!returns)
                continue;
            if (!*label)
                return wt_fail(
                    error, WT_ERROR_USAGE,
                    "nothing was sent: Beryl cannot run sign-in-as:%s in a test that "
                    "starts signed out or as the default account. Give the journey a "
                    "named \"account\", or move these steps to \"after\", which starts as "
                    "the first person",
                    wt_json_text(step, "account"));
            wt_json_set(step, "{account:%s}", label);
        }
    }
    return true;
}

/* The file is read again, since a replay in the cloud leaves minutes in which to edit it. */
static bool save_link(const WtJourney *journey, const cJSON *link, GError **error)
{
    g_autoptr(cJSON) now = wt_json_read(journey->file->path, error);
    if (now)
        wt_json_set(now, "{remote:%j}", link);
    return now && wt_json_write(journey->file->path, now, error);
}

static char *write_brief(const cJSON *brief)
{
    g_autofree char *plan = wt_json_print_pretty(wt_json_get(brief, "plan"));
    return g_strdup_printf(
        "# %s\n\n%s\n\nThis flow was written for a local build of the app. Each `expect` is an "
        "outcome that the test must check. Where a value is withheld, or is {{secret.…}} or "
        "{{env.…}}, use the test account's or make one up.\n\n```json\n%s```\n",
        wt_json_text(brief, "name"), wt_json_text(brief, "description"), plan);
}

static cJSON *create_job(const WtCloud *cloud, const WtJourney *journey, bool force, GError **error)
{
    const cJSON *file = journey->file->json;
    const char *name = journey->flow->name;
    const char *earlier = wt_json_string(file, "remote.job");
    if (earlier && !force) {
        wt_fail(error, WT_ERROR_FAILED,
                "%s went to job %s already. `remote jobs get %s` shows its tests, and `remote "
                "pull` saves them; --force starts another job",
                name, earlier, earlier);
        return NULL;
    }
    cJSON *plan = wt_plan_from_journey(file, WT_PLAN_OUTLINE, error);
    g_autoptr(cJSON) brief = wt_json_new("{name:%s,description:%s,plan:%J}", name,
                                         wt_json_text(file, "description"), plan);
    g_autoptr(GString) withheld = g_string_new(NULL);
    if (!plan || !wt_withhold_secrets(cloud->project, brief, NULL, withheld, error))
        return NULL;
    g_autofree char *text = write_brief(brief);
    const char *label =
        wt_json_true(plan, "requires_auth") ? wt_json_string(plan, "auth_label") : NULL;
    const char *words[] = { "jobs",   "create", "Write one test for the flow in this document",
                            "--text", text,     wt_beryl_is_operand(label) ? "--account" : NULL,
                            label,    NULL };
    g_autoptr(cJSON) job = wt_cloud_ask(cloud, words, NULL, error);
    g_autoptr(cJSON) link = wt_json_new("{job?:%s}", wt_json_string(job, "id"));
    if (!job || (link->child && !save_link(journey, link, error)))
        return NULL;
    return wt_json_new("{name:%s,outcome:'job',job?:%s,withheld?:%s}", name,
                       wt_json_string(job, "id"), withheld->len ? withheld->str : NULL);
}

static bool check_private(const WtCloud *cloud, cJSON *plan, const cJSON *current, GError **error)
{
    g_autoptr(GString) found = g_string_new(NULL);
    if (!wt_withhold_secrets(cloud->project, plan, current, found, error))
        return false;
    return !found->len || wt_fail(error, WT_ERROR_USAGE,
                                  "nothing was sent, since no password or secret may be:%s\n"
                                  "Write {{login_password}}, or a value that has {{unique}} in it",
                                  found->str);
}

/* Returns the outcome. Only a verdict other than Beryl's two bad ones counts as verified. */
static const char *send_plan(const WtCloud *cloud, const char *id, const cJSON *plan,
                             GError **error)
{
    bool replays = !switches_identity(plan);
    const char *words[] = { "tests", replays ? "recompile" : "set-plan", id, "--file", "-", NULL };
    g_autofree char *input = wt_json_print(plan);
    g_autoptr(WtBerylReply) reply = wt_cloud_call(cloud, words, input, error);
    if (!reply)
        return NULL;
    g_autoptr(cJSON) answer = wt_json_parse(reply->out, "", NULL);
    if (cJSON_IsFalse(wt_json_get(answer, "persisted")) || wt_json_is(answer, "verdict", "drop")) {
        wt_fail(error, WT_ERROR_FAILED,
                "Beryl replayed the plan and rejected it; the earlier plan stays:\n%s",
                reply->said);
        return NULL;
    }
    bool persisted = wt_json_true(answer, "persisted");
    if (!persisted && (reply->status || replays)) {
        wt_cloud_fail(words, reply, error);
        return NULL;
    }
    bool passed = !reply->status && wt_json_string(answer, "verdict") &&
                  !wt_json_is(answer, "verdict", "flag");
    return replays && passed ? "verified" : "unverified";
}

static bool record_push(const WtCloud *cloud, const WtJourney *journey, const char *id,
                        GError **error)
{
    /* Beryl may store the plan with its defaults filled in. */
    g_autoptr(cJSON) stored = wt_cloud_read_plan(cloud, id, error);
    g_autoptr(cJSON) sent = cJSON_Duplicate(journey->file->json, true);
    if (stored)
        wt_link_set(sent, id, stored);
    if (stored && save_link(journey, wt_json_get(sent, "remote"), error))
        return true;
    g_prefix_error(error, "the plan was saved in the cloud, but then: ");
    return false;
}

static const char *replace_plan(const WtCloud *cloud, const WtJourney *journey, const char *id,
                                bool force, GError **error)
{
    const cJSON *file = journey->file->json;
    g_autoptr(cJSON) plan = wt_plan_from_journey(file, WT_PLAN_EXACT, error);
    if (!plan || !name_start(cloud, plan, error))
        return NULL;
    g_autoptr(cJSON) current = wt_cloud_read_plan(cloud, id, error);
    if (!current || !check_private(cloud, plan, current, error))
        return NULL;
    if (!force && wt_link_cloud_changed(file, current)) {
        wt_fail(error, WT_ERROR_FAILED,
                "the cloud's plan for %s has changed since it was pulled, so nothing was sent. "
                "`remote tests plan %s` shows it; `remote pull --force` takes it, and `remote push "
                "--force` replaces it",
                journey->flow->name, id);
        return NULL;
    }
    if (!force && !wt_link_journey_changed(file))
        return "unchanged";
    const char *outcome = send_plan(cloud, id, plan, error);
    return outcome && record_push(cloud, journey, id, error) ? outcome : NULL;
}

cJSON *wt_remote_push(const WtCloud *cloud, const WtJourney *journey, bool force, GError **error)
{
    const cJSON *link = wt_json_get(journey->file->json, "remote.id");
    if (!link)
        return create_job(cloud, journey, force, error);
    const char *id = cJSON_GetStringValue(link);
    if (!wt_beryl_is_operand(id)) {
        wt_json_file_fail(journey->file, link, error, "\"id\" is not the id of a test");
        return NULL;
    }
    const char *outcome = replace_plan(cloud, journey, id, force, error);
    return outcome ? wt_json_new("{name:%s,outcome:%s,id:%s}", journey->flow->name, outcome, id)
                   : NULL;
}
