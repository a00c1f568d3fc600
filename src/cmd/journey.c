#include "base/list.h"
#include "base/self.h"
#include "base/text.h"
#include "cmd/outcome.h"
#include "features/app/reset.h"
#include "features/assist/heal.h"
#include "features/journey/journeys.h"
#include "features/journey/save.h"
#include "flow/vars.h"

static const WtOption journey_options[] = {
    { .name = "all", .common = true, .help = "Run every journey but the drafts" },
    { "group", WT_OPT_LIST, "NAME", .complete = "group", .common = true,
      .help = "Run the journeys of a group" },
    { "file", WT_OPT_LIST, "FILE", .help = "Run a journey or an ActionPlan from any file" },
    { "example", WT_OPT_INT, "N", .min = 1, .max = 1000,
      .help = "Run only that row of the journey's examples" },
    { .name = "heal",
      .common = true,
      .help = "Replace selectors that match nothing, once a replay proves them" },
    { .name = "no-quick", .help = "Keep a video and full-page pictures, as inspect does" },
    { 0 },
};

/* Any of these makes a suite, even of one journey. */
static const char *const suite_flags[] = { "all",   "group",    "retries", "shard",
                                           "junit", "markdown", "repeat",  NULL };

static const char *find_flag(const WtArgs *args, const char *const *names)
{
    while (*names && !wt_args_has(args, *names))
        names++;
    return *names;
}

static void describe(const WtJourney *journey, cJSON *row, GString *line)
{
    const cJSON *json = journey->flow->extra;
    const char *description = wt_json_string(json, "description");
    const cJSON *groups = wt_json_get(json, "groups");
    wt_json_set(row, "{path:%s,url:%s,description?:%s,groups?:%j,account?:%j,quarantined:%b}",
                journey->file->path, journey->flow->url, description, groups,
                wt_json_get(json, "account"), wt_json_true(json, "quarantined"));
    g_autofree char *about = wt_text_line(description ? description : journey->flow->url, 100);
    g_string_append(line, about);
    WT_JSON_EACH(group, groups)
        g_string_append_printf(line, "%s%s%s", group == groups->child ? " [" : ", ",
                               group->valuestring, group->next ? "" : "]");
    if (wt_json_true(json, "quarantined"))
        g_string_append(line, " (quarantined)");
}

static bool list_journeys(WtOutcome *outcome)
{
    g_autoptr(WtProject) project = wt_project_find();
    g_auto(GStrv) names = wt_journey_list(project);
    int width = 0;
    for (char **name = names; *name; name++)
        width = MAX(width, (int)strlen(*name));
    outcome->json = wt_json_new("{journeys:[]}");
    for (char **name = names; *name; name++) {
        cJSON *row = wt_json_push(wt_json_get(outcome->json, "journeys"), "{name:%s}", *name);
        g_autoptr(GError) fault = NULL;
        g_autoptr(WtJourney) journey = wt_journey_load(project, *name, &fault);
        g_string_append_printf(outcome->text, "%-*s  ", width, *name);
        if (journey) {
            describe(journey, row, outcome->text);
        } else {
            wt_json_set(row, "{error:%s}", fault->message);
            g_string_append(outcome->text, fault->message);
            outcome->status = WT_EXIT_USAGE;
        }
        g_string_append_c(outcome->text, '\n');
    }
    if (!*names)
        g_string_append_printf(outcome->text,
                               "No journeys. Save one with: %s inspect URL --save-journey NAME\n",
                               wt_self_get_command());
    return true;
}

/* Takes over journey, which may be NULL after an error. Each file runs once. */
static bool pick(GPtrArray *picked, GHashTable *paths, WtJourney *journey)
{
    if (journey && g_hash_table_add(paths, g_strdup(journey->file->path)))
        g_ptr_array_add(picked, journey);
    else
        wt_journey_free(journey);
    return journey != NULL;
}

/* known is an object whose keys are the groups of all journeys. */
static bool check_groups(const char *const *wanted, const cJSON *known, GError **error)
{
    for (; *wanted; wanted++) {
        if (cJSON_HasObjectItem(known, *wanted))
            continue;
        g_autofree char *hint = wt_json_suggest_key(known, *wanted);
        return wt_fail(error, WT_ERROR_USAGE, "no journey has \"%s\" among its \"groups\"%s",
                       *wanted, hint);
    }
    return true;
}

static bool pick_saved(GPtrArray *picked, GHashTable *paths, const WtProject *project,
                       const WtArgs *args, GPtrArray *drafts, GError **error)
{
    const char *const *groups = wt_args_list(args, "group");
    g_auto(GStrv) names = wt_journey_list(project);
    g_autoptr(cJSON) known = cJSON_CreateObject();
    for (char **name = names; *name; name++) {
        g_autoptr(WtJourney) journey = wt_journey_load(project, *name, error);
        if (!journey)
            return false;
        WT_JSON_EACH(group, wt_json_get(journey->flow->extra, "groups"))
            if (!cJSON_HasObjectItem(known, g_strstrip(group->valuestring)))
                cJSON_AddNullToObject(known, group->valuestring);
        bool wanted = !*groups && !wt_journey_is_example(journey);
        for (const char *const *group = groups; *group; group++)
            wanted |= wt_journey_in_group(journey, *group);
        if (wanted && !*groups && wt_journey_is_draft(journey))
            g_ptr_array_add(drafts, g_strdup(*name));
        else if (wanted)
            pick(picked, paths, g_steal_pointer(&journey));
    }
    if (!picked->len && drafts->len)
        return wt_fail(
            error, WT_ERROR_USAGE,
            "there are only drafts, such as %s; give one an expectation, or run it by name",
            (char *)drafts->pdata[0]);
    return check_groups(groups, known, error) &&
           (picked->len || wt_fail(error, WT_ERROR_USAGE,
                                   "no journeys in %s/journeys to run; save one with: web-tester "
                                   "inspect URL --save-journey NAME",
                                   wt_project_get_folder(project)));
}

static bool choose_example(WtJourney *journey, int row, GError **error)
{
    int rows = wt_flow_count_examples(journey->flow);
    if (row > rows)
        return wt_fail(error, WT_ERROR_USAGE, "--example %d: %s has %d example%s", row,
                       journey->flow->name, rows, wt_plural(rows));
    WtFlow *chosen = wt_flow_copy_example(journey->flow, row);
    wt_flow_free(journey->flow);
    journey->flow = chosen;
    return true;
}

/* After a slip in its name, the journeys would pass with their own values. */
static bool check_given(const GPtrArray *picked, GError **error)
{
    const WtFlow *first = ((const WtJourney *)picked->pdata[0])->flow;
    WT_JSON_EACH(given, wt_json_get(first->extra, "given")) {
        bool used = false;
        WT_EACH(const WtJourney, journey, picked)
            used = used || wt_flow_mentions(journey->flow, given->string);
        g_autofree char *hint =
            wt_json_suggest_key(wt_json_get(first->extra, "vars"), given->string);
        if (!used)
            return wt_fail(error, WT_ERROR_USAGE, "--var: no journey here has {{%s}}%s",
                           given->string, hint);
    }
    return true;
}

static GPtrArray *pick_journeys(const WtProject *project, const WtArgs *args, GPtrArray *drafts,
                                GError **error)
{
    g_autoptr(GPtrArray) picked = g_ptr_array_new_with_free_func((GDestroyNotify)wt_journey_free);
    g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const char *const *name = wt_args_operands(args); *name; name++)
        if (!pick(picked, paths, wt_journey_load(project, *name, error)))
            return NULL;
    for (const char *const *path = wt_args_list(args, "file"); *path; path++)
        if (!pick(picked, paths, wt_journey_read(*path, error)))
            return NULL;
    if ((wt_args_has(args, "all") || wt_args_has(args, "group")) &&
        !pick_saved(picked, paths, project, args, drafts, error))
        return NULL;
    int row = wt_args_int(args, "example", 0);
    WT_EACH(WtJourney, journey, picked)
        if (!wt_flow_apply_args(journey->flow, args, error) ||
            (row && !choose_example(journey, row, error)))
            return NULL;
    return check_given(picked, error) ? g_steal_pointer(&picked) : NULL;
}

/* Each run replaces the outcome of the one before it. */
static bool run_healing(WtEngine *engine, const WtJourney *journey, WtEvidence evidence,
                        WtOutcome *outcome, GError **error)
{
    const char *change =
        find_flag(wt_engine_get_args(engine),
                  (const char *[]){ "step", "steps-file", "expect", "save-journey", NULL });
    if (change)
        return wt_fail(error, WT_ERROR_USAGE,
                       "--heal proves the journey as it is written; drop --%s", change);
    if (!wt_heal_begin(engine, journey, error))
        return false;
    for (const WtFlow *flow; (flow = wt_heal_next(engine));) {
        wt_outcome_clear(outcome);
        outcome->text = g_string_new(NULL);
        if (!wt_outcome_run_flow(outcome, engine, flow, evidence, error))
            return false;
    }
    return true;
}

static bool run_single(WtEngine *engine, const WtJourney *journey, WtOutcome *outcome,
                       GError **error)
{
    WtEvidence evidence = wt_journeys_settings_from_args(wt_engine_get_args(engine)).evidence;
    bool heals = wt_args_has(wt_engine_get_args(engine), "heal");
    if (!wt_journeys_check(engine, journey, error) ||
        !(heals ? run_healing(engine, journey, evidence, outcome, error)
                : wt_outcome_run_flow(outcome, engine, journey->flow, evidence, error)))
        return false;
    if (wt_json_true(journey->flow->extra, "quarantined") &&
        wt_quarantine_excuses(outcome->status)) {
        g_string_insert(outcome->text, strchr(outcome->text->str, '\n') - outcome->text->str,
                        ", quarantined: exit status 0");
        wt_json_set(outcome->json, "{quarantined:true}");
        outcome->status = WT_EXIT_PASS;
    }
    return true;
}

static void warn_of_left_out(WtSuite *suite, const char *why, char **names)
{
    if (!names || !*names)
        return;
    g_autofree char *all = g_strjoinv(", ", names);
    g_autofree char *shown = wt_text_line(all, 300);
    wt_draft_add(wt_suite_get_draft(suite), WT_WARNING, "not-run", "not run, %s: %s", why, shown);
}

static bool has_rows(const WtJourney *journey)
{
    return wt_flow_count_examples(journey->flow) && !wt_json_get(journey->flow->extra, "example");
}

/* Empties picked. */
static bool run_suite(WtEngine *engine, GPtrArray *picked, const GPtrArray *drafts,
                      WtOutcome *outcome, GError **error)
{
    const WtArgs *args = wt_engine_get_args(engine);
    const char *saving =
        find_flag(args, (const char *[]){ "save-journey", "save-session", "heal", NULL });
    if (saving)
        return wt_fail(error, WT_ERROR_USAGE, "--%s is for one journey, not for a suite%s", saving,
                       picked->len == 1 && has_rows(picked->pdata[0])
                           ? "; choose a row with --example N"
                           : "");
    g_autoptr(WtSuite) suite = wt_suite_new(wt_engine_get_project(engine), "suite", args, error);
    if (!suite)
        return false;
    g_auto(GStrv) others = wt_args_has(args, "all")
                               ? wt_journey_list_other_files(wt_engine_get_project(engine))
                               : NULL;
    warn_of_left_out(suite, "since a journey's file ends in .json", others);
    warn_of_left_out(suite, "since a draft needs an expectation", (char **)drafts->pdata);
    WtJourneysSettings settings = wt_journeys_settings_from_args(args);
    if (settings.limits.concurrency > 1 && wt_app_resets(engine)) {
        settings.limits.concurrency = 1;
        wt_draft_add(wt_suite_get_draft(suite), WT_WARNING, "app",
                     "with app.reset, journeys run one at a time");
    }
    g_autoptr(WtJourneys) journeys = wt_journeys_new(engine, suite, settings);
    while (picked->len)
        if (!wt_journeys_add(journeys, g_ptr_array_steal_index(picked, 0), NULL, error))
            return false;
    wt_json_set(wt_suite_get_json(suite), "{baseUrl:%s,concurrency:%d}",
                wt_engine_get_base_url(engine), settings.limits.concurrency);
    bool ran = wt_journeys_run(journeys, error);
    g_autoptr(WtRerun) rerun = wt_rerun_new_for_call(args);
    return wt_outcome_take_suite(outcome, engine, suite, rerun, ran ? error : NULL) && ran;
}

static bool run_journey(const WtArgs *args, WtOutcome *outcome, GError **error)
{
    const char *suite_flag = find_flag(args, suite_flags);
    if (!wt_args_operands(args)[0] &&
        !find_flag(args, (const char *[]){ "all", "group", "file", NULL })) {
        /* A listing that exits 0 would pass for a green suite in CI. */
        WT_EACH(const WtFlag, flag, wt_args_flags(args))
            if (!g_str_equal(flag->option->name, "json"))
                return wt_fail(error, WT_ERROR_USAGE,
                               "--%s needs journeys to run: give their names, --all or --group",
                               flag->option->name);
        return list_journeys(outcome);
    }
    g_autoptr(WtEngine) engine = wt_engine_new(args, error);
    g_autoptr(GPtrArray) drafts = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    g_autoptr(GPtrArray) picked =
        engine ? pick_journeys(wt_engine_get_project(engine), args, drafts, error) : NULL;
    if (!picked)
        return false;
    return suite_flag || picked->len > 1 || has_rows(picked->pdata[0])
               ? run_suite(engine, picked, drafts, outcome, error)
               : run_single(engine, picked->pdata[0], outcome, error);
}

const WtCommand wt_command_journey = {
    .name = "journey",
    .summary = "Replay saved flows, or list them",
    .details = "A journey is a file in .web-tester/journeys/; inspect --save-journey writes one. "
               "It runs as with --quick, and inspect's flags apply after the file's. Several "
               "journeys run as a suite, with one index page. With no name, it lists them.",
    .example = "journey --all --retries 1 --junit report.xml",
    .operands = "[NAME...]",
    .operand_name = "name",
    .max_operands = -1,
    .flags = WT_CMD_RUNS_FLOWS | WT_CMD_JSON | WT_CMD_MCP_TOOL,
    .options = { journey_options, wt_journeys_options, wt_suite_report_options,
                 wt_suite_shard_options, wt_flow_options, wt_save_options },
    .run = run_journey,
};
