#include "features/assist/diagnosis.h"

#include "base/assets.h"
#include "base/interrupt.h"
#include "base/list.h"
#include "base/mask.h"
#include "base/progress.h"
#include "base/self.h"
#include "base/text.h"
#include "features/assist/answer.h"
#include "run/feature.h"

#define TIME_LIMIT_MS 60000
#define DIAGNOSIS_LIMIT 700
#define STRING_LIMIT 400
#define LIST_LIMIT 8
#define STEPS_SHOWN 20

/* A copy that is masked and bounded. */
static cJSON *abridge(const cJSON *json, int depth)
{
    if (cJSON_IsString(json)) {
        g_autofree char *text = wt_mask_clip(json->valuestring, STRING_LIMIT);
        return cJSON_CreateString(text);
    }
    cJSON *copy = cJSON_Duplicate(json, false);
    int room = depth > 0 ? LIST_LIMIT : 0;
    WT_JSON_EACH(member, json) {
        if (room-- == 0)
            break;
        if (cJSON_IsObject(json))
            cJSON_AddItemToObject(copy, member->string, abridge(member, depth - 1));
        else
            cJSON_AddItemToArray(copy, abridge(member, depth - 1));
    }
    return copy;
}

static cJSON *pick(const cJSON *json, const char *keys)
{
    cJSON *picked = cJSON_CreateObject();
    g_auto(GStrv) names = g_strsplit(keys, " ", 0);
    for (char **name = names; *name; name++) {
        const cJSON *value = wt_json_get(json, *name);
        if (value && !cJSON_IsNull(value) && (!cJSON_IsArray(value) || value->child))
            cJSON_AddItemToObject(picked, *name, abridge(value, 3));
    }
    return picked;
}

static bool is_any(const cJSON *item G_GNUC_UNUSED)
{
    return true;
}

static bool has_failed(const cJSON *item)
{
    return !wt_json_true(item, "ok") && !wt_json_true(item, "skipped");
}

static bool is_complaint(const cJSON *entry)
{
    return wt_json_is(entry, "type", "error") || wt_json_is(entry, "type", "warning");
}

static bool is_bad_request(const cJSON *entry)
{
    return wt_json_int(entry, "status") >= 400 || wt_json_string(entry, "failureText");
}

/* Only what is named here is sent: no storage, no cookies, no request bodies and no HTML. */
static const struct {
    const char *path, *name, *keys;
    bool (*wanted)(const cJSON *item);
} lists[] = {
    { "problems", "problems", "kind message count step details source", is_any },
    { "warnings", "warnings", "kind message count step details source", is_any },
    { "expectations", "expectations", "text ok skipped detail", is_any },
    { "pageErrors", "pageErrors", "message stack step source", is_any },
    { "console.entries", "console", "type text location step", is_complaint },
    { "network.entries", "failedRequests", "method url status failureText step", is_bad_request },
    { "entries", "failedEntries", "name url problems", has_failed },
};

/* Those that lead up to the first failure, or to the end. */
static void add_steps(cJSON *digest, const cJSON *steps)
{
    int last = 0;
    WT_JSON_EACH(step, steps) {
        last += !wt_json_true(step, "skipped");
        if (has_failed(step) && !wt_json_true(step, "optional"))
            break;
    }
    int place = 0;
    WT_JSON_EACH(step, steps)
        if (++place <= last && place > last - STEPS_SHOWN)
            cJSON_AddItemToArray(wt_json_ensure_array(digest, "steps"),
                                 pick(step, "index text ok error url"));
}

static char *write_digest(const cJSON *result)
{
    g_autoptr(cJSON) digest =
        pick(result, "ok name target finalUrl title status device total passed failed");
    add_steps(digest, wt_json_get(result, "steps"));
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        int room = LIST_LIMIT;
        WT_JSON_EACH(item, wt_json_get(result, lists[i].path))
            if (lists[i].wanted(item) && room-- > 0)
                cJSON_AddItemToArray(wt_json_ensure_array(digest, lists[i].name),
                                     pick(item, lists[i].keys));
    }
    g_autofree char *json = wt_json_print(digest);
    return g_strconcat("EVIDENCE\n", json, "\n", NULL);
}

char *wt_diagnosis_ask(const WtLlm *llm, const cJSON *result, GError **error)
{
    g_autofree char *digest = write_digest(result);
    WtPrompt prompt = { wt_asset_get("templates/prompts/summary.txt"), .text = digest };
    WtDeadline deadline = wt_deadline_in(llm->timeout_ms);
    g_autoptr(WtLlmReply) reply = wt_llm_ask(llm, &prompt, &deadline, error);
    if (!reply) {
        if (wt_error_is(*error, WT_ERROR_TIMEOUT)) {
            g_prefix_error(error, "the model gave ");
            (*error)->code = WT_ERROR_TOOL;
        }
        return NULL;
    }
    g_autofree char *said = wt_answer_text(reply->text);
    g_autofree char *masked = wt_mask_text(said);
    /* One line, so that none of it can pass for a verdict. */
    g_autofree char *line = wt_text_line(masked, DIAGNOSIS_LIMIT);
    if (*line)
        return g_strconcat(line, reply->truncated && !g_str_has_suffix(line, "…") ? "…" : "", NULL);
    wt_fail(error, WT_ERROR_TOOL, "the model's answer is empty");
    return NULL;
}

/* The later of --summary and --no-summary counts. */
static bool is_asked(const WtArgs *args)
{
    bool asked = false;
    WT_EACH(const WtFlag, flag, wt_args_flags(args))
        if (g_str_equal(flag->option->name, "summary") ||
            g_str_equal(flag->option->name, "no-summary"))
            asked = *flag->option->name == 's';
    return asked;
}

/* Nothing that goes wrong here reaches the verdict. */
static bool summarize(WtRun *run, GError **error G_GNUC_UNUSED)
{
    const WtEngine *engine = wt_run_get_engine(run);
    const WtRunOptions *options = wt_run_get_options(run);
    cJSON *result = wt_run_get_result(run);
    if (!is_asked(wt_engine_get_args(engine)) || wt_run_is_errand(run) ||
        wt_json_true(result, "interrupted"))
        return true;
    if (!(options->evidence & WT_EVIDENCE_FULL_PAGES)) {
        if (options->evidence & WT_EVIDENCE_PICTURES)
            wt_progress_note("a quick run has no --summary; `%s runs explain` gives one afterwards",
                             wt_self_get_command());
        return true;
    }
    const WtProject *project = wt_engine_get_project(engine);
    g_autoptr(GError) cause = NULL;
    g_autoptr(WtLlm) llm = wt_llm_is_set(project) ? wt_llm_open(project, "--summary", &cause)
                                                  : wt_llm_new_command(project, WT_LLM_CLAUDE);
    if (llm)
        llm->timeout_ms = MIN(llm->timeout_ms, TIME_LIMIT_MS);
    /* The wrap-up ignores a first Ctrl-C, but this wait is no clean-up. */
    wt_interrupt_shield(false);
    g_autoptr(WtResult) preview = wt_draft_preview(wt_run_get_draft(run));
    g_autofree char *summary =
        llm ? wt_diagnosis_ask(llm, wt_result_get_json(preview), &cause) : NULL;
    wt_interrupt_shield(true);
    if (summary)
        wt_json_set(result, "{summary:%s}", summary);
    else if (cause)
        wt_progress_note("no summary: %s%s", cause->message,
                         wt_llm_is_set(project) ? "" : "\n" WT_LLM_HOW_TO_SET);
    return true;
}

static const WtOption options[] = {
    { .name = "summary", .help = "Add a model's short diagnosis; not in a quick run" },
    { .name = "no-summary", .help = "Undo --summary" },
    { 0 },
};

const WtFeature wt_feature_summary = { .options = options, .run_judged = summarize };
