/* remote pull, remote push and remote push-login. */
#include "base/self.h"
#include "base/text.h"
#include "cmd/command.h"
#include "features/beryl/pull.h"
#include "features/beryl/push.h"
#include "features/beryl/push_login.h"
#include "project/credentials.h"
#include "project/logins.h"

static const WtOption cloud_options[] = {
    { "workspace", WT_OPT_STRING, "ID", .help = "Beryl's workspace, if not its CLI's default" },
    { "project", WT_OPT_STRING, "ID", .help = "Beryl's project, if not its CLI's default" },
    { 0 },
};

static WtCloud get_cloud(const WtProject *project, const WtArgs *args)
{
    return (WtCloud){ project, wt_args_string(args, "workspace"), wt_args_string(args, "project") };
}

static void describe_pull(GString *text, const cJSON *tests)
{
    static const struct {
        const char *outcome, *counted_as, *before, *after;
    } rows[] = {
        { "new", "new", "new: ", "" },
        { "updated", "updated", "updated: ", "" },
        { "unchanged", "unchanged", NULL, NULL },
        { "kept", "kept", "kept: ", " has local edits; push them, or drop them with --force" },
        { "conflict", "in conflict", "warning: ",
          " changed here and in the cloud; it was kept, and --force takes the cloud's" },
        { "refused", "not saved", "warning: ", " was not saved: " },
    };
    g_autoptr(GString) counts = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        int count = 0;
        WT_JSON_EACH(test, tests) {
            if (!wt_json_is(test, "outcome", rows[i].outcome))
                continue;
            count++;
            const char *name = wt_json_text(test, wt_json_get(test, "name") ? "name" : "title");
            if (rows[i].before)
                g_string_append_printf(text, "%s%s%s%s\n", rows[i].before, name, rows[i].after,
                                       wt_json_text(test, "reason"));
        }
        if (count)
            g_string_append_printf(counts, "%s%d %s", counts->len ? ", " : ": ", count,
                                   rows[i].counted_as);
    }
    int total = cJSON_GetArraySize(tests);
    g_string_append_printf(text, "%d test%s%s\n", total, wt_plural(total), counts->str);
}

static bool run_pull(const WtArgs *args, WtOutcome *outcome, GError **error)
{
    g_autoptr(WtProject) project = wt_project_open(args, error);
    if (!project)
        return false;
    WtCloud cloud = get_cloud(project, args);
    g_autoptr(cJSON) tests = cJSON_CreateArray();
    bool done = wt_remote_pull(&cloud, wt_args_list(args, "group"), wt_args_has(args, "force"),
                               tests, error);
    if (done || tests->child) {
        describe_pull(outcome->text, tests);
        outcome->json = wt_json_new("{schemaVersion:1,ok:%b,tests:%j}", done, tests);
    }
    return done;
}

static void describe_push(GString *text, const cJSON *sent)
{
    const char *name = wt_json_text(sent, "name");
    const char *id = wt_json_text(sent, "id");
    const char *job = wt_json_string(sent, "job");
    if (wt_json_is(sent, "outcome", "verified"))
        g_string_append_printf(text, "Saved %s as test %s; Beryl's replay passed.\n", name, id);
    else if (wt_json_is(sent, "outcome", "unverified"))
        g_string_append_printf(text,
                               "Saved %s as test %s, unverified: no replay has passed. Prove it "
                               "with: %s remote runs trigger --test %s --watch\n",
                               name, id, wt_self_get_command(), id);
    else if (wt_json_is(sent, "outcome", "unchanged"))
        g_string_append_printf(text, "%s has no edits to send.\n", name);
    else
        g_string_append_printf(text,
                               "Asked Beryl's agent to write a test from %s; none exists yet. "
                               "Follow it with: %s remote jobs %s%s\n",
                               name, wt_self_get_command(), job ? "get " : "list", job ? job : "");
    if (wt_json_get(sent, "withheld"))
        g_string_append_printf(text, "Withheld:%s\n", wt_json_text(sent, "withheld"));
}

static bool run_push(const WtArgs *args, WtOutcome *outcome, GError **error)
{
    g_autoptr(WtProject) project = wt_project_open(args, error);
    g_autoptr(WtJourney) journey =
        project ? wt_journey_load(project, wt_args_operands(args)[0], error) : NULL;
    if (!journey)
        return false;
    WtCloud cloud = get_cloud(project, args);
    outcome->json = wt_remote_push(&cloud, journey, wt_args_has(args, "force"), error);
    if (!outcome->json)
        return false;
    wt_json_set(outcome->json, "{schemaVersion:1,ok:true}");
    describe_push(outcome->text, outcome->json);
    return true;
}

static cJSON *read_login(const WtProject *project, const char *account, GError **error)
{
    bool is_default = g_str_equal(account, WT_DEFAULT_ACCOUNT);
    if (!is_default && !wt_project_get_account(project, account, error))
        return NULL;
    g_autofree char *path = wt_login_path(project, account);
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return wt_login_read(path, error);
    wt_fail(error, WT_ERROR_USAGE, "%s has no saved login yet (%s); %s", account, path,
            is_default ? "sign in with a run that has --save-session"
                       : "run a journey that uses this account");
    return NULL;
}

static void describe_login(GString *text, const cJSON *sent, const char *url)
{
    int cookies = wt_json_int(sent, "cookies");
    int keys = wt_json_int(sent, "storageKeys");
    const char *id = wt_json_text(sent, "id");
    g_string_append_printf(text, "Sent the login of %s at %s: %d cookie%s, %d storage key%s.\n",
                           wt_json_text(sent, "account"), url, cookies, wt_plural(cookies), keys,
                           wt_plural(keys));
    if (wt_json_true(sent, "replaced"))
        g_string_append(text, "It replaced the login that Beryl had for this account.\n");
    if (wt_json_get(sent, "noProbe"))
        g_string_append_printf(text,
                               "No probe was sent: %s\nBeryl needs one: %s remote accounts "
                               "set-login %s --probe FILE\n",
                               wt_json_text(sent, "noProbe"), wt_self_get_command(), id);
    else
        g_string_append_printf(text,
                               "Sent its probe. Prove both with: %s remote accounts check %s\n",
                               wt_self_get_command(), id);
}

static bool run_push_login(const WtArgs *args, WtOutcome *outcome, GError **error)
{
    const char *account = wt_args_operands(args)[0];
    g_autoptr(WtProject) project = wt_project_open(args, error);
    g_autoptr(cJSON) state = project ? read_login(project, account, error) : NULL;
    if (!state)
        return false;
    WtCloud cloud = get_cloud(project, args);
    g_autofree char *url = g_strconcat(wt_project_get_base_url(project), "/", NULL);
    WtLoginOffer offer = {
        .label = account,
        .email = wt_credentials_email(project, account),
        .env_id = wt_args_string(args, "remote-env"),
        .url = url,
        .state = state,
        .probe = wt_json_get(wt_project_get_account(project, account, NULL), "probe"),
        .force = wt_args_has(args, "force"),
    };
    if (!(outcome->json = wt_remote_push_login(&cloud, &offer, error)))
        return false;
    wt_json_set(outcome->json, "{schemaVersion:1,ok:true}");
    describe_login(outcome->text, outcome->json, url);
    return true;
}

static const WtOption pull_options[] = {
    { "group", WT_OPT_LIST, "NAME", .help = "Only the tests of this group", .common = true },
    { "force", .help = "Replace journeys that have local edits" },
    { 0 },
};

const WtCommand wt_command_remote_pull = {
    .name = "remote pull",
    .summary = "Save Beryl's tests as journeys",
    .details = "Each journey remembers its test. One with local edits is kept.",
    .example = "remote pull --group Smoke",
    .flags = WT_CMD_JSON | WT_CMD_MCP_TOOL,
    .options = { pull_options, cloud_options },
    .run = run_pull,
};

static const WtOption push_options[] = {
    { "force", .help = "Replace a plan that changed in the cloud, or start a second job" },
    { 0 },
};

const WtCommand wt_command_remote_push = {
    .name = "remote push",
    .summary = "Send a journey to Beryl",
    .details = "A journey that was pulled replaces its test's plan, once Beryl has replayed it. "
               "Any other goes to Beryl's agent, which writes a test from it. No password or "
               "secret is sent.",
    .example = "remote push checkout",
    .operands = "NAME",
    .operand_name = "name",
    .min_operands = 1,
    .max_operands = 1,
    .flags = WT_CMD_JSON | WT_CMD_MCP_TOOL,
    .options = { push_options, cloud_options },
    .run = run_push,
};

static const WtOption login_options[] = {
    { "remote-env", WT_OPT_STRING, "ID", .help = "Beryl's environment, if not its default" },
    { "force", .help = "Replace an account that Beryl signs in by itself" },
    { 0 },
};

const WtCommand wt_command_remote_push_login = {
    .name = "remote push-login",
    .summary = "Send an account's saved login to Beryl",
    .details = "It sends the cookies and local storage of the base URL's site, and no other's, "
               "and then the account's probe.",
    .example = "remote push-login admin --env staging",
    .operands = "ACCOUNT",
    .operand_name = "account",
    .min_operands = 1,
    .max_operands = 1,
    .flags = WT_CMD_JSON,
    .options = { login_options, wt_project_options, cloud_options },
    .run = run_push_login,
};
