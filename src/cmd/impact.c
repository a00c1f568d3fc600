#include "base/interrupt.h"
#include "base/mask.h"
#include "base/text.h"
#include "cmd/impact_checks.h"
#include "cmd/outcome.h"
#include "features/beryl/trigger.h"
#include "features/health/health.h"
#include "features/impact/hook.h"
#include "features/impact/learned.h"
#include "features/impact/rules.h"
#include "features/journey/journeys.h"
#include "features/lines/lines.h"

#define PAGE_LIMIT 20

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
    { 0 },
};

/* Where the project is in its repository. */
typedef struct {
    WtGit *git;
    char *prefix;
} Place;

static void clear_place(Place *place)
{
    g_clear_pointer(&place->git, wt_git_free);
    g_free(place->prefix);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Place, clear_place)

static bool find_place(const WtProject *project, Place *place, GError **error)
{
    g_autofree char *folder = realpath(wt_project_get_root(project), NULL);
    g_autofree char *root = folder ? wt_git_find_root(folder) : NULL;
    if (!root)
        return wt_fail(error, WT_ERROR_USAGE, "%s is not in a git repository",
                       wt_project_get_root(project));
    const char *rest = folder + strlen(root);
    place->git = wt_git_open(root);
    place->prefix = *rest ? g_strconcat(rest + (*rest == '/'), "/", NULL) : g_strdup("");
    return true;
}

static bool install_hook(const WtArgs *args, WtOutcome *outcome, GError **error)
{
    static const char *const carried[] = {
        "base", "rules", "max-pages", "serve", "base-url", "env"
    };
    g_autoptr(WtProject) project = wt_project_find();
    g_auto(Place) place = { 0 };
    if (!find_place(project, &place, error))
        return false;
    bool strict = wt_args_has(args, "strict");
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "impact", strict ? "--strict" : NULL, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(carried); i++) {
        const char *value = wt_args_string(args, carried[i]);
        g_autofree char *flag = value ? g_strdup_printf("--%s=%s", carried[i], value) : NULL;
        g_strv_builder_add_many(builder, flag, NULL);
    }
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

/* *rules stays NULL where the project has none. */
static bool read_rules(const WtProject *project, const WtArgs *args, WtJsonFile **rules,
                       GError **error)
{
    const char *named = wt_args_string(args, "rules");
    g_autofree char *usual = wt_project_path(project, "impact-rules.json");
    if (!named && !g_file_test(usual, G_FILE_TEST_EXISTS))
        return true;
    *rules =
        wt_rules_read(named ? named : usual, wt_health_rule_fields, wt_remote_rule_fields, error);
    return *rules != NULL;
}

static void fill_plan(WtImpact *plan, const WtJsonFile *rules, const WtArgs *args)
{
    if (rules)
        wt_rules_apply(rules, plan);
    int known = wt_learned_apply(plan, wt_args_int(args, "max-pages", PAGE_LIMIT));
    wt_impact_finish(plan);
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

    g_autoptr(GError) cause = NULL;
    if (!wt_impact_run_checks(engine, plan, rules, suite, &cause))
        wt_draft_add(wt_suite_get_draft(suite), WT_PROBLEM, "error", "impact stopped early");
    gsize plan_length = outcome->text->len;
    if (!wt_outcome_take_suite(outcome, engine, suite, NULL, error))
        return false;
    /* With nothing to run, the plan has said all there is to say. */
    if (!any)
        g_string_truncate(outcome->text, plan_length);
    return !cause || wt_fail_with(error, &cause);
}

static bool assess(const WtArgs *args, WtOutcome *outcome, GError **error)
{
    g_autoptr(WtProject) project = wt_project_open(args, error);
    g_autoptr(WtJsonFile) rules = NULL;
    g_auto(Place) place = { 0 };
    if (!project || !wt_suite_check_args(args, error) || !find_place(project, &place, error) ||
        !read_rules(project, args, &rules, error))
        return false;
    const char *named = wt_args_string(args, "base");
    g_autofree char *base = named ? g_strdup(named) : wt_git_default_base(place.git);
    g_autoptr(WtChanges) changes = wt_changes_new(place.git, base ? base : "HEAD", error);
    if (!changes)
        return false;

    g_autoptr(WtImpact) plan = wt_impact_new(project, changes, base ? base : "HEAD", place.prefix);
    if (!base)
        wt_json_push(wt_json_ensure_array(plan->json, "notes"), "%s",
                     "there is no default branch, main or master, so only uncommitted changes "
                     "count; name one with --base");
    fill_plan(plan, rules, args);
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
