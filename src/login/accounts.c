#include "login/accounts.h"

#include "base/file.h"
#include "base/list.h"
#include "base/progress.h"
#include "base/text.h"
#include "browser/storage.h"
#include "login/login.h"
#include "project/journey.h"
#include "project/lock.h"
#include "project/logins.h"
#include "run/feature.h"

/* A journey probes each time, since the one before it may have signed out. A sweep's pages, which
 * only read, share a probe for this long. */
#define PROBE_LASTS_MS 30000

typedef struct {
    WtJourney *login;
    WtFlow *probe;
    GMutex turn; /* guards the rest */
    WtDeadline trusted_until;
    GError *refusal; /* kept, since trying a wrong password again and again locks accounts */
} Account;

typedef struct {
    GMutex lock;
    GHashTable *by_name;
    const WtLoginNeed *need;
} Accounts;

extern const WtFeature wt_feature_accounts;

static void free_account(Account *account)
{
    wt_journey_free(account->login);
    if (account->probe)
        wt_flow_free(account->probe);
    g_mutex_clear(&account->turn);
    g_clear_error(&account->refusal);
    g_free(account);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Account, free_account)

static Account *load_account(WtEngine *engine, const char *name, GError **error)
{
    const WtProject *project = wt_engine_get_project(engine);
    const WtJsonFile *config = wt_project_get_config_file(project);
    const cJSON *entry = wt_project_get_account(project, name, error);
    if (!entry)
        return NULL;
    g_autoptr(Account) account = g_new0(Account, 1);
    g_mutex_init(&account->turn);
    account->login = wt_journey_load(project, wt_json_text(entry, "login"), error);
    if (!account->login) {
        wt_json_file_blame(config, wt_json_get(entry, "login"), error);
        return NULL;
    }
    wt_json_set(account->login->flow->extra, "{session:false,account:%s}", name);

    /* A probe asks one thing. Other trouble on its page is for the flows to find. */
    WtFlow *probe = account->probe = wt_flow_new(wt_json_text(entry, "probe.url"));
    wt_json_set(probe->extra, "{session:false,account:%s}", name);
    if (!wt_flow_set_fail_on(probe, "none", error) ||
        !wt_flow_add_expectation(probe, wt_json_text(entry, "probe.expect"), error) ||
        !wt_engine_check(engine, probe, error)) {
        wt_json_file_blame(config, wt_json_get(entry, "probe.expect"), error);
        return NULL;
    }
    if (wt_engine_check(engine, account->login->flow, error))
        return g_steal_pointer(&account);
    g_prefix_error(error, "%s: ", account->login->file->path);
    return NULL;
}

static Account *find_account(WtEngine *engine, const char *name, GError **error)
{
    Accounts *accounts = wt_engine_get_state(engine, &wt_feature_accounts);
    g_mutex_lock(&accounts->lock);
    Account *known = g_hash_table_lookup(accounts->by_name, name);
    g_mutex_unlock(&accounts->lock);
    if (known)
        return known;
    /* Checking a login journey comes back here if it has a step that signs in. */
    static _Thread_local bool loading;
    if (loading) {
        wt_fail(error, WT_ERROR_USAGE, "an account's login journey cannot sign in as %s", name);
        return NULL;
    }
    loading = true;
    g_autoptr(Account) loaded = load_account(engine, name, error);
    loading = false;
    if (!loaded)
        return NULL;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&accounts->lock);
    if (!g_hash_table_contains(accounts->by_name, name))
        g_hash_table_insert(accounts->by_name, g_strdup(name), g_steal_pointer(&loaded));
    return g_hash_table_lookup(accounts->by_name, name);
}

static bool is_saved_session(const WtProject *project, const char *name)
{
    return g_str_equal(name, WT_DEFAULT_ACCOUNT) && !wt_project_get_account(project, name, NULL);
}

bool wt_accounts_check(WtEngine *engine, const char *name, GError **error)
{
    const WtProject *project = wt_engine_get_project(engine);
    if (!is_saved_session(project, name))
        return find_account(engine, name, error) != NULL;
    g_autofree char *path = wt_login_path(project, name);
    return g_file_test(path, G_FILE_TEST_EXISTS) ||
           wt_fail(error, WT_ERROR_USAGE,
                   "this flow needs a login, and none is saved: sign in once with --save-session, "
                   "or add the account \"default\" (web-tester kb logins)");
}

static bool keep_state(WtRun *run, void *data, GError **error)
{
    cJSON **state = data;
    if (wt_run_has_failed(run))
        return true;
    *state = wt_login_capture(run, wt_run_get_page(run), error);
    return *state != NULL;
}

/* Runs a login or a probe, and returns the state that it ended with. After a failure, its evidence
 * stays in folder, which is below the run's and may be NULL. */
static cJSON *run_errand(WtRun *run, const WtFlow *flow, const cJSON *start, const char *folder,
                         GError **error)
{
    WtEngine *engine = wt_run_get_engine(run);
    g_autofree char *path = folder && wt_run_get_folder(run)
                                ? g_build_filename(wt_run_get_folder(run), folder, NULL)
                                : NULL;
    g_autoptr(cJSON) storage = wt_login_adapt(engine, start);
    g_autoptr(cJSON) end = NULL;
    WtRunOptions options = { .purpose = WT_PURPOSE_ERRAND,
                             .evidence = path ? WT_EVIDENCE_FILES : 0,
                             .folder = path,
                             .picture = path ? "final" : NULL,
                             .storage = storage,
                             .visit = keep_state,
                             .data = &end };
    g_autoptr(WtResult) result = wt_engine_run(engine, flow, &options, error);
    if (!result || !wt_result_check_conclusive(result, error))
        return NULL;
    const WtFinding *problem = wt_result_get_cause(result);
    if (!problem) {
        if (path)
            wt_file_remove_tree(path);
        return g_steal_pointer(&end);
    }
    g_autoptr(GString) why = g_string_new(problem->message);
    WT_EACH(const char, line, problem->details)
        g_string_append_printf(why, "\n%s", line);
    if (path)
        g_string_append_printf(why, "\nsee %s/", path);
    wt_fail(error, WT_ERROR_FAILED, "%s", why->str);
    return NULL;
}

static bool log_in(WtRun *run, const Account *account, const char *name, GError **error)
{
    g_autofree char *slug = wt_text_slug(name, "", 40);
    g_autofree char *folder = g_strconcat("login-", slug, NULL);
    const WtFlow *login = account->login->flow;
    wt_progress_note("Signing in as %s", name);
    g_autoptr(cJSON) fresh = run_errand(run, login, NULL, folder, error);
    if (!fresh) {
        g_prefix_error(error, "could not sign in as %s: in journey %s, ", name, login->name);
        return false;
    }
    g_autoptr(cJSON) proven = run_errand(run, account->probe, fresh, folder, error);
    if (!proven) {
        g_prefix_error(error, "could not sign in as %s: journey %s passed, but on the probe's %s, ",
                       name, login->name, account->probe->url);
        return false;
    }
    return wt_login_save(wt_engine_get_project(wt_run_get_engine(run)), name, NULL, proven, error);
}

/* Commands that run at once take turns, so that they sign in once. Without may_log_in, a
 * saved login that no longer works is left in *stale, which spares the next turn a probe. */
static bool take_turn(WtRun *run, const Account *account, const char *name, bool may_log_in,
                      cJSON **stale, GError **error)
{
    const WtProject *project = wt_engine_get_project(wt_run_get_engine(run));
    g_autofree char *path = wt_login_path(project, name);
    g_autofree char *lock_path = g_strconcat(path, ".lock", NULL);
    g_autofree char *what = g_strconcat("the account ", name, NULL);
    g_autoptr(WtLock) lock = wt_lock_await(lock_path, what, error);
    if (!lock)
        return false;
    g_autoptr(cJSON) saved = wt_login_read(path, NULL);
    if (saved && !cJSON_Compare(saved, *stale, true)) {
        g_autoptr(GError) cause = NULL;
        g_autoptr(cJSON) probed = run_errand(run, account->probe, saved, NULL, &cause);
        if (probed)
            return wt_login_refresh(project, name, NULL, saved, probed, error);
        if (!wt_error_is(cause, WT_ERROR_FAILED))
            return wt_fail_with(error, &cause);
    }
    if (may_log_in)
        return log_in(run, account, name, error);
    *stale = saved ? g_steal_pointer(&saved) : cJSON_CreateNull();
    return true;
}

static bool renew(WtRun *run, const Account *account, const char *name, GError **error)
{
    g_autoptr(cJSON) stale = NULL;
    if (!take_turn(run, account, name, false, &stale, error))
        return false;
    if (!stale)
        return true;
    /* The account's lock is free during this wait, and another command may sign in meanwhile. */
    WtEngine *engine = wt_run_get_engine(run);
    const Accounts *accounts = wt_engine_get_state(engine, &wt_feature_accounts);
    void *held = NULL;
    if (accounts->need && !accounts->need->take(engine, account->login->flow, &held, error))
        return false;
    bool renewed = take_turn(run, account, name, true, &stale, error);
    if (held)
        accounts->need->release(held);
    return renewed;
}

void wt_accounts_set_need(WtEngine *engine, const WtLoginNeed *need)
{
    Accounts *accounts = wt_engine_get_state(engine, &wt_feature_accounts);
    accounts->need = need;
}

/* Signing in may have given this worktree a file of its own, so the path is not kept. */
static cJSON *read_saved(const WtEngine *engine, const char *name, GError **error)
{
    g_autofree char *path = wt_login_path(wt_engine_get_project(engine), name);
    return wt_login_read(path, error);
}

cJSON *wt_accounts_sign_in(WtRun *run, const char *name, GError **error)
{
    WtEngine *engine = wt_run_get_engine(run);
    if (!wt_accounts_check(engine, name, error))
        return NULL;
    if (is_saved_session(wt_engine_get_project(engine), name))
        return read_saved(engine, name, error);

    Account *account = find_account(engine, name, error);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&account->turn);
    bool trusted = !wt_run_get_flow(run)->name && !wt_deadline_passed(&account->trusted_until);
    if (!account->refusal && !trusted && renew(run, account, name, &account->refusal))
        account->trusted_until = wt_deadline_in(PROBE_LASTS_MS);
    if (!account->refusal)
        return read_saved(engine, name, error);
    g_propagate_error(error, g_error_copy(account->refusal));
    if (!wt_error_is(account->refusal, WT_ERROR_FAILED))
        g_clear_error(&account->refusal);
    return NULL;
}

static bool start_accounts(WtEngine *engine G_GNUC_UNUSED, void **state,
                           GError **error G_GNUC_UNUSED)
{
    Accounts *accounts = *state = g_new0(Accounts, 1);
    g_mutex_init(&accounts->lock);
    accounts->by_name =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)free_account);
    return true;
}

static void free_accounts(void *state)
{
    Accounts *accounts = state;
    g_hash_table_unref(accounts->by_name);
    g_mutex_clear(&accounts->lock);
    g_free(accounts);
}

const WtFeature wt_feature_accounts = {
    .engine_start = start_accounts,
    .engine_free = free_accounts,
};
