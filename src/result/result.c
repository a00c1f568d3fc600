#include "result/result.h"

#include "base/list.h"
#include "base/mask.h"

struct WtResult {
    cJSON *json;
    GPtrArray *problems;
};

#define FINDINGS "{{,entries/,entries/failedAttempts/}{problems,warnings},{failure,warning}Causes}"

/* The strings that masking leaves whole, by their full path without array positions. They are names
 * that the tool chose and paths of files, which programs act on: a password such as "test" or
 * "step" must not break them. Nothing that a page or a user's step supplies belongs here. */
static const char *const own_words[] = {
    /* Any result. */
    "{kind,runId,sweepId,mapId,runDir,startedAt,device,failOn,verdictTriggers,triggers}",
    "{git,changes}/commit",
    "changes/{files/path,files/status,files/diff/state,excused/file}",
    (FINDINGS "/{kind,source/file}"),
    /* A run. */
    "{name,video,appLog/file,model/file,downloads/path,dialogs/type,deepErrors/scopes/type}",
    "{initial,final}/{screenshot,screenshotFull,html}",
    "steps/{startedAt,phase,screenshot,before/screenshot}",
    "steps/{step/kind,step/target/kind,step/expectation/kind}",
    "{,entries/}expectations/expectation/kind",
    "{console/entries,steps/console}/type",
    "{network/entries,steps/network}/{method,resourceType}",
    "{console/entries,steps/console,{,steps/}pageErrors,deepErrors,overflow}/source{,Frames}/file",
    "serverErrors/{how,source/file,frames/file}",
    "{baselines,comparison/picture}/*/screenshot",
    "comparison/{{before,after}/{runId,runDir,startedAt},errors/*/kind}",
    /* A suite. */
    "entries/{kind,outcome,device,groups,reasons,triggers,screenshot,report,detailJson}",
    "entries/failedAttempts/{report,screenshot}",
    "{merged,shard,plan}/**",
    /* A map, and a health check. */
    "{files/kind,files/path,groups/type,pages/type,pages/screenshot}",
    "pages/views/{viewport,screens/screenshot,screens/outlines/key}",
    "{,steps/health/}findings/{key,check,category,severity,viewports,source/file}",
    "{headline,viewports/name,grades/**}",
    /* Commands, whose words were masked one by one before they were quoted for the shell. */
    "{next,{,entries/}{rerun,accept},pages/rerun}",
    NULL,
};

static WtResult *wrap(cJSON *json)
{
    WtResult *result = g_new(WtResult, 1);
    *result = (WtResult){ json, wt_finding_list_new() };
    WT_JSON_EACH(problem, wt_json_findings(json, WT_PROBLEM))
        g_ptr_array_add(result->problems, wt_finding_from_json(WT_PROBLEM, problem));
    return result;
}

WtResult *wt_result_from_stored(cJSON *json)
{
    return wrap(json);
}

/* A journey's name is that of its file, by which history and CI know it. A page's name is a URL,
 * which may hold a secret. */
static void mask_all_but_names(cJSON *json)
{
    g_autoptr(cJSON) names = cJSON_CreateArray();
    WT_JSON_EACH(entry, wt_json_get(json, "entries"))
        wt_json_push(names, "%s",
                     wt_json_is(entry, "kind", "journey") ? wt_json_string(entry, "name") : NULL);
    wt_mask_json(json, own_words);
    const cJSON *name = names->child;
    WT_JSON_EACH(entry, wt_json_get(json, "entries")) {
        wt_json_set(entry, "{name?:%s}", cJSON_GetStringValue(name));
        name = name->next;
    }
}

/* Takes over json, which has the members of draft. */
static WtResult *seal(cJSON *json, const WtDraft *draft)
{
    g_autoptr(GPtrArray) problems = g_ptr_array_new();
    WT_EACH(WtFinding, finding, wt_draft_get_findings(draft)) {
        if (!finding->count)
            continue;
        cJSON_AddItemToArray(wt_json_ensure_array(json, wt_level_get_key(finding->level)),
                             wt_finding_to_json(finding));
        if (finding->level == WT_PROBLEM)
            g_ptr_array_add(problems, finding);
    }
    mask_all_but_names(json);
    WtResult *result = wrap(json);
    /* JSON keeps only the kind, which several causes may share. */
    for (guint i = 0; i < problems->len; i++)
        ((WtFinding *)result->problems->pdata[i])->cause = ((WtFinding *)problems->pdata[i])->cause;
    return result;
}

WtResult *wt_draft_seal(WtDraft *draft, const WtRerun *rerun)
{
    wt_draft_judge(draft);
    cJSON *members = wt_draft_get_json(draft);
    g_autofree char *command = rerun ? wt_rerun_print(rerun) : NULL;
    wt_json_set(members, "{rerun?:%s}", command);
    if (command && wt_draft_offers_baselines(draft) && !wt_json_true(members, "ok")) {
        g_autofree char *accept = g_strconcat(command, " --update-baselines", NULL);
        wt_json_set(members, "{accept:%s}", accept);
    }
    /* The members move rather than being copied, since a noisy page's logs are large. */
    cJSON *json = cJSON_CreateObject();
    json->child = g_steal_pointer(&members->child);
    WtResult *result = seal(json, draft);
    wt_draft_free(draft);
    return result;
}

WtResult *wt_draft_preview(const WtDraft *draft)
{
    return seal(cJSON_Duplicate(wt_draft_get_json(draft), true), draft);
}

cJSON *wt_result_unwrap(WtResult *result)
{
    cJSON *json = result->json;
    g_ptr_array_unref(result->problems);
    g_free(result);
    return json;
}

void wt_result_free(WtResult *result)
{
    cJSON_Delete(wt_result_unwrap(result));
}

const cJSON *wt_result_get_json(const WtResult *result)
{
    return result ? result->json : NULL;
}

const GPtrArray *wt_result_get_problems(const WtResult *result)
{
    return result->problems;
}

const WtFinding *wt_result_get_cause(const WtResult *result)
{
    return result->problems->len ? result->problems->pdata[0] : NULL;
}

bool wt_result_is_ok(const WtResult *result)
{
    return wt_json_true(wt_result_get_json(result), "ok");
}

WtExit wt_result_exit_status(const WtResult *result)
{
    return wt_verdict_exit_status(result->json);
}

bool wt_result_check_conclusive(const WtResult *result, GError **error)
{
    if (wt_json_true(result->json, "interrupted"))
        return wt_fail(error, WT_ERROR_INTERRUPTED, "interrupted");
    WT_EACH(const WtFinding, problem, result->problems)
        if (problem->cause == WT_CAUSE_TOOL)
            return wt_fail(error, WT_ERROR_TOOL, "%s", problem->message);
    return true;
}
