#include "base/interrupt.h"
#include "base/list.h"
#include "base/mask.h"
#include "base/text.h"
#include "cmd/impact_checks.h"
#include "cmd/outcome.h"
#include "features/impact/hook.h"
#include "features/impact/push.h"
#include "features/journey/journeys.h"
#include "features/lines/lines.h"

static const char details[] =
    "Compares the work tree with the merge base: committed, staged, unstaged and untracked files "
    "alike. It runs what the matching rules of .web-tester/impact-rules.json name, and the "
    "journeys and swept pages that ran the changed code when they last ran. It says why it picked "
    "each, and names the changes that nothing covers.\n\n"
    "It is advisory: without --strict it exits 0 whatever happens, so read its output.";

static const WtOption options[] = {
    { .name = "base",
      .type = WT_OPT_STRING,
      .metavar = "REF",
      .common = true,
      .help = "Compare with REF (default: the remote's default branch, else main or master)" },
    { .name = "rules",
      .type = WT_OPT_STRING,
      .metavar = "FILE",
      .help = "Read the rules from FILE" },
    { .name = "plan-only", .common = true, .help = "Say what would run, and run nothing" },
    { .name = "strict", .help = "Exit 1 if a check fails, and 2 or 3 if impact cannot run" },
    { .name = "max-pages",
      .type = WT_OPT_INT,
      .metavar = "N",
      .max = 50000,
      .help = "Pick at most N remembered pages (default 20)" },
    { .name = "install-hook",
      .help = "Run impact before each git push; with --strict it can block" },
    { .name = "pre-push",
      .help = "For a hook: read what is being pushed from stdin, as git gives it" },
    { 0 },
};

static bool install_hook(const WtArgs *args, WtOutcome *outcome, GError **error)
{
    static const char *const carried[] = {
        "base", "rules", "max-pages", "serve", "base-url", "env"
    };
    g_autoptr(WtProject) project = wt_project_find();
    g_auto(WtPlaceInRepository) place = { 0 };
    if (!wt_place_in_repository_find(project, &place, error))
        return false;
    bool strict = wt_args_has(args, "strict");
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "impact", "--pre-push", strict ? "--strict" : NULL, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(carried); i++) {
        const char *value = wt_args_string(args, carried[i]);
        g_autofree char *flag = value ? g_strdup_printf("--%s=%s", carried[i], value) : NULL;
        g_strv_builder_add_many(builder, flag, NULL);
    }
    if (wt_args_has(args, "spa"))
        g_strv_builder_add(builder, "--spa");
    g_auto(GStrv) words = g_strv_builder_end(builder);
    g_autofree char *path =
        wt_hook_install(place.git, place.prefix, (const char *const *)words, strict, error);
    if (!path)
        return false;
    g_string_append_printf(outcome->text, "%s runs impact before each push, and %s\n", path,
                           strict ? "stops it if a check fails" : "never stops one");
    outcome->json = wt_json_new("{schemaVersion:1,hook:%s,strict:%b}", path, strict);
    return true;
}

/* Whether any check runs the work tree's code, which a run in Beryl's cloud does not. */
static bool checks_work_tree(const WtImpact *plan)
{
    WT_JSON_EACH(check, wt_json_get(plan->json, "checks"))
        if (!wt_json_is(check, "kind", "remote"))
            return true;
    return false;
}

static void fill_plan(WtImpact *plan, const WtJsonFile *rules, const WtArgs *args)
{
    int known = wt_impact_pick_checks(plan, rules, wt_args_int(args, "max-pages", WT_IMPACT_PAGES));
    if (checks_work_tree(plan))
        return;
    if (wt_impact_find_uncovered_code(plan))
        wt_json_push(wt_json_ensure_array(plan->json, "notes"), "%s",
                     "code changed, and nothing was checked");
    if (!rules && !known && wt_json_first(wt_json_get(plan->json, "uncovered")))
        wt_json_push(wt_json_ensure_array(plan->json, "notes"), "%s",
                     "there are no rules in .web-tester/impact-rules.json, and nothing has been "
                     "learned yet: run `journey --all` or a sweep once");
}

static bool run_plan(const WtArgs *args, const WtImpact *plan, const WtJsonFile *rules,
                     const WtGit *git, WtOutcome *outcome, GError **error)
{
    bool any = wt_json_first(wt_json_get(plan->json, "checks")) != NULL;
    g_autoptr(WtEngine) engine = wt_engine_new(args, error);
    if (!engine || !wt_impact_run_checks(engine, plan, rules, NULL, error))
        return false;
    /* A CI job expects its files even when there is nothing to run. */
    if (wt_args_has(args, "plan-only") ||
        !(any || wt_args_has(args, "junit") || wt_args_has(args, "markdown"))) {
        outcome->json = wt_json_new("{schemaVersion:1,kind:'impact',ok:true,plan:%j}", plan->json);
        return true;
    }
    g_autoptr(WtSuite) suite = wt_suite_new(plan->project, "impact", args, error);
    if (!suite)
        return false;
    g_autofree char *commit = wt_git_resolve(git, "HEAD");
    g_autofree char *branch = wt_git_branch(git);

    wt_json_set(wt_suite_get_json(suite), "{baseUrl:%s,git:{commit:%s,branch:%s},plan:%j}",
                wt_engine_get_base_url(engine), commit, branch, plan->json);
    wt_changed_lines_use(engine, plan->changes, wt_json_text(plan->json, "base"));

    if (!checks_work_tree(plan) && wt_impact_find_uncovered_code(plan))
        wt_draft_add(wt_suite_get_draft(suite), WT_WARNING, "impact",
                     "code changed, and nothing was checked");
    g_autoptr(GError) cause = NULL;
    if (!wt_impact_run_checks(engine, plan, rules, suite, &cause))
        wt_draft_add(wt_suite_get_draft(suite), WT_PROBLEM, "error", "impact stopped early");
    gsize plan_length = outcome->text->len;
    g_autoptr(WtRerun) rerun = wt_rerun_new_for_call(wt_engine_get_args(engine));
    if (!wt_outcome_take_suite(outcome, engine, suite, rerun, error))
        return false;
    /* With nothing checked there is no pass to print, only the cloud runs that were started. */
    if (!any || (!checks_work_tree(plan) && wt_json_true(outcome->json, "ok"))) {
        g_string_truncate(outcome->text, plan_length);
        WT_JSON_EACH(warning, wt_json_get(outcome->json, "warnings"))
            if (wt_json_is(warning, "kind", "remote"))
                g_string_append_printf(outcome->text, "warning: %s\n",
                                       wt_json_text(warning, "message"));
    }
    return !cause || wt_fail_with(error, &cause);
}

/* Whether the changes leave out what was committed, for want of history to compare with. */
static bool lacks_base(const WtGit *git, const char *base, const WtChanges *changes)
{
    if (!base)
        return true;
    /* In a depth-1 checkout, the branch that was fetched passes for the default one. */
    g_autofree char *parent = wt_git_resolve(git, "HEAD~1");
    WT_EACH(const WtChange, change, changes->files)
        if (change->old_path)
            return false;
    return !parent && wt_git_is_shallow(git);
}

static bool fail_without_base(GError **error)
{
    return wt_fail(
        error, WT_ERROR_USAGE,
        "there is no base to compare the commits with; name one with --base, or fetch "
        "the history: git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*' "
        "(in CI, check out with fetch-depth: 0 or GIT_DEPTH: 0)");
}

static bool assess(const WtArgs *args, WtOutcome *outcome, GError **error)
{
    g_autoptr(WtProject) project = wt_project_open(args, error);
    g_autoptr(WtJsonFile) rules = NULL;
    g_auto(WtPlaceInRepository) place = { 0 };
    if (!project || !wt_suite_check_args(args, error) ||
        !wt_place_in_repository_find(project, &place, error))
        return false;
    bool only_deletes = false;
    g_autoptr(cJSON) push =
        wt_args_has(args, "pre-push") ? wt_push_read(place.git, &only_deletes) : NULL;
    if (only_deletes) {
        g_string_append(outcome->text, "the push only deletes; nothing to run\n");
        outcome->json = wt_json_new("{schemaVersion:1,kind:'impact',ok:true}");
        return true;
    }
    if (!wt_impact_read_rules(project, wt_args_string(args, "rules"), &rules, error))
        return false;
    const char *named = wt_args_string(args, "base");
    g_autofree char *base = named ? g_strdup(named) : wt_git_default_base(place.git);
    if (!wt_push_check_work_tree(place.git, push, base, error))
        return false;
    const char *older = named ? NULL : wt_push_find_older_base(place.git, push, base);
    if (older)
        wt_text_set(&base, older);
    g_autoptr(WtChanges) changes = wt_changes_new(place.git, base ? base : "HEAD", error);
    if (!changes)
        return false;
    bool baseless = !named && lacks_base(place.git, base, changes);
    if (baseless && wt_args_has(args, "strict"))
        return fail_without_base(error);

    g_autoptr(WtImpact) plan = wt_impact_new(project, changes, base ? base : "HEAD", place.prefix);
    if (baseless)
        wt_json_push(wt_json_ensure_array(plan->json, "notes"), "%s",
                     "there is no base to compare with, so only uncommitted changes "
                     "count; name one with --base");
    fill_plan(plan, rules, args);
    if (baseless && !wt_json_first(wt_json_get(plan->json, "checks")))
        return fail_without_base(error);
    wt_impact_print(plan, outcome->text);
    return run_plan(args, plan, rules, place.git, outcome, error);
}

static bool run(const WtArgs *args, WtOutcome *outcome, GError **error)
{
    if (wt_args_has(args, "install-hook"))
        return install_hook(args, outcome, error);
    g_autoptr(GError) cause = NULL;
    bool done = assess(args, outcome, &cause);
    if (wt_interrupted())
        outcome->status = WT_EXIT_INTERRUPTED;
    if (wt_args_has(args, "strict") || wt_interrupted())
        return done || wt_fail_with(error, &cause);

    outcome->status = WT_EXIT_PASS;
    if (done)
        return true;
    g_autofree char *masked = wt_mask_text(cause->message);
    g_autofree char *message = wt_text_printable(masked);
    g_string_append_printf(outcome->text, "FAIL impact could not run: %s\n", message);
    if (!outcome->json)
        outcome->json = wt_json_new("{schemaVersion:1,kind:'impact'}");
    wt_json_set(outcome->json, "{ok:false,error:%s}", message);
    return true;
}

const WtCommand wt_command_impact = {
    .name = "impact",
    .summary = "Run the checks that your git changes touch",
    .details = details,
    .example = "impact --base origin/main --plan-only",
    .flags = WT_CMD_RUNS_FLOWS | WT_CMD_JSON | WT_CMD_MCP_TOOL,
    .options = { options, wt_journeys_options, wt_suite_report_options },
    .run = run,
};
