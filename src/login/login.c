#include "login/login.h"

#include "base/file.h"
#include "base/list.h"
#include "base/url.h"
#include "browser/storage.h"
#include "login/accounts.h"
#include "project/credentials.h"
#include "project/logins.h"
#include "project/worktrees.h"
#include "run/arrival.h"
#include "run/feature.h"
#include "run/parts.h"

#define SERVED_ORIGIN "http://served.invalid"

/* What a run began with. */
typedef struct {
    cJSON *state;
    char *account; /* whose saved login it is; NULL for a file of the user's */
} Login;

extern const WtFeature wt_feature_login;

static const WtOption login_options[] = {
    { "account", WT_OPT_STRING, "NAME", .complete = "account", .common = true,
      .help = "Sign in as an account of the config" },
    { "session", WT_OPT_STRING, "FILE", .help = "Start from a Playwright storage state" },
    { .name = "no-session", .help = "Start signed out" },
    { 0 },
};

static void move_origin(cJSON *state, const char *from, const char *to)
{
    WT_JSON_EACH(site, wt_json_get(state, "origins"))
        if (wt_json_is(site, "origin", from))
            wt_json_set(site, "{origin:%s}", to);
}

/* NULL without --serve. */
static char *find_served_origin(const WtEngine *engine)
{
    return wt_args_has(wt_engine_get_args(engine), "serve")
               ? wt_url_origin(wt_engine_get_base_url(engine))
               : NULL;
}

/* Each worktree may serve the app on a port of its own. Cookies ignore the port, so storage that
 * was saved for just one other port of that host is given to this one too. */
static void follow_port(cJSON *state, const WtEngine *engine)
{
    g_auto(GStrv) worktrees = wt_project_list_linked_roots(wt_engine_get_project(engine));
    g_autofree char *origin = wt_url_origin(wt_engine_get_base_url(engine));
    if (!*worktrees || !origin || !wt_url_is_loopback(origin))
        return;
    g_autofree char *host = g_strndup(origin, strrchr(origin, ':') + 1 - origin);
    const cJSON *only = NULL;
    WT_JSON_EACH(site, wt_json_get(state, "origins")) {
        if (!g_str_has_prefix(wt_json_text(site, "origin"), host))
            continue;
        if (only || wt_json_is(site, "origin", origin))
            return;
        only = site;
    }
    if (only && !g_str_has_suffix(host, "http:") && !g_str_has_suffix(host, "https:"))
        wt_json_set(wt_json_push(wt_json_get(state, "origins"), "%j", only), "{origin:%s}", origin);
}

cJSON *wt_login_adapt(const WtEngine *engine, const cJSON *saved)
{
    cJSON *state = cJSON_Duplicate(saved, true);
    g_autofree char *served = find_served_origin(engine);
    if (served)
        move_origin(state, SERVED_ORIGIN, served);
    else
        follow_port(state, engine);
    return state;
}

cJSON *wt_login_capture(WtRun *run, WtPage *page, GError **error)
{
    WtDeadline deadline = wt_run_get_wrap_up_deadline(run);
    cJSON *state = wt_storage_save(page, &deadline, error);
    g_autofree char *served = find_served_origin(wt_run_get_engine(run));
    if (served)
        move_origin(state, served, SERVED_ORIGIN);
    return state;
}

bool wt_login_was_used(const WtRun *run)
{
    return wt_run_get_state(run, &wt_feature_login) != NULL;
}

bool wt_run_is_last_pass(WtRun *run, int *passes)
{
    if (wt_run_is_errand(run) || wt_run_is_trial(run) ||
        !wt_json_true(wt_run_get_result(run), "ok"))
        return false;
    g_autoptr(GPtrArray) devices =
        wt_engine_list_devices(wt_run_get_engine(run), wt_run_get_flow(run), NULL);
    return devices && ++*passes % (int)devices->len == 0;
}

static bool starts_signed_out(const WtEngine *engine, const WtFlow *flow)
{
    return wt_args_has(wt_engine_get_args(engine), "no-session") ||
           wt_credentials_starts_signed_out(wt_engine_get_project(engine), flow);
}

/* The call's, the flow's or the config's "default"; else NULL. */
static const char *choose_account(const WtEngine *engine, const WtFlow *flow)
{
    const WtArgs *args = wt_engine_get_args(engine);
    if (wt_args_has(args, "session"))
        return NULL;
    const char *named = wt_args_has(args, "account") ? wt_args_string(args, "account")
                                                     : wt_json_string(flow->extra, "account");
    bool has_default =
        !wt_args_has(args, "save-session") &&
        wt_project_get_account(wt_engine_get_project(engine), WT_DEFAULT_ACCOUNT, NULL);
    return !named && has_default ? WT_DEFAULT_ACCOUNT : named;
}

/* The file of --session or --save-session, or NULL if there is nothing to read yet. */
static char *choose_file(const WtEngine *engine)
{
    const WtArgs *args = wt_engine_get_args(engine);
    const char *given = wt_args_string(args, "session");
    g_autofree char *path =
        given ? g_strdup(given) : wt_login_path(wt_engine_get_project(engine), WT_DEFAULT_ACCOUNT);
    bool required = given && !wt_args_has(args, "save-session");
    return required || g_file_test(path, G_FILE_TEST_EXISTS) ? g_steal_pointer(&path) : NULL;
}

static bool check_flags(WtEngine *engine, void **state, GError **error)
{
    const WtArgs *args = wt_engine_get_args(engine);
    *state = g_new0(int, 1); /* passes, for --save-session */
    int given = 0;
    for (const WtOption *option = login_options; option->name; option++)
        given += wt_args_has(args, option->name);
    if (given > 1)
        return wt_fail(error, WT_ERROR_USAGE,
                       "give only one of --account, --session and --no-session");
    /* Its journey is checked with each flow, when all features have started. */
    const char *account = wt_args_string(args, "account");
    if (account)
        return g_str_equal(account, WT_DEFAULT_ACCOUNT) ||
               wt_project_get_account(wt_engine_get_project(engine), account, error);
    g_autofree char *path = wt_args_has(args, "no-session") ? NULL : choose_file(engine);
    g_autoptr(cJSON) saved = path ? wt_login_read(path, error) : NULL;
    if (path && !saved && !given)
        g_prefix_error(error,
                       "the saved login is damaged (--no-session --save-session replaces it): ");
    return !path || saved;
}

static bool check_flow(WtEngine *engine, const WtFlow *flow, GError **error)
{
    const char *account = choose_account(engine, flow);
    return !account || starts_signed_out(engine, flow) || wt_accounts_check(engine, account, error);
}

static bool start_signed_in(WtRun *run, void **state, GError **error)
{
    WtEngine *engine = wt_run_get_engine(run);
    if (starts_signed_out(engine, wt_run_get_flow(run)))
        return true;
    const char *account = choose_account(engine, wt_run_get_flow(run));
    g_autofree char *path = account ? NULL : choose_file(engine);
    if (!account && !path)
        return true;
    cJSON *saved = account ? wt_accounts_sign_in(run, account, error) : wt_login_read(path, error);
    if (!saved)
        return false;
    g_autoptr(cJSON) adapted = wt_login_adapt(engine, saved);
    wt_run_set_storage(run, adapted);
    if (!account && !wt_args_has(wt_engine_get_args(engine), "session"))
        account = WT_DEFAULT_ACCOUNT;
    wt_json_set(wt_run_get_result(run), "{account?:%s}", account);
    *state = g_memdup2(&(Login){ saved, g_strdup(account) }, sizeof(Login));
    return true;
}

/* The port of --serve changes each time, so the project's base URL stands for it. */
static const char *get_server_url(const WtRun *run)
{
    return wt_args_has(wt_engine_get_args(wt_run_get_engine(run)), "serve") ? NULL
                                                                            : wt_run_get_url(run);
}

static bool save_session(WtRun *run, GError **error)
{
    const WtEngine *engine = wt_run_get_engine(run);
    g_autoptr(cJSON) state = wt_login_capture(run, wt_run_get_page(run), error);
    if (!state)
        return false;
    if (wt_login_is_empty(state)) {
        wt_run_warn(run, "session",
                    "no login was saved: the flow left no cookie, local storage or IndexedDB");
        return true;
    }
    const char *file = wt_args_string(wt_engine_get_args(engine), "session");
    g_autofree char *text = wt_json_print_pretty(state);
    return file ? wt_file_write_private(file, text, -1, error)
                : wt_login_save(wt_engine_get_project(engine), WT_DEFAULT_ACCOUNT,
                                get_server_url(run), state, error);
}

/* A tab of the identity that the run began with. */
static WtPage *find_first_tab(const WtRun *run)
{
    const char *profile = NULL;
    WT_EACH(WtPage, page, wt_context_get_pages(wt_run_get_context(run))) {
        profile = profile ? profile : page->profile;
        if (!page->closed && g_strcmp0(page->profile, profile) == 0)
            return page;
    }
    return NULL;
}

static void refresh(WtRun *run, const Login *login)
{
    /* A run that typed a password may have become somebody else, and a sweep's pages must leave
     * no trace. */
    WtPage *page = find_first_tab(run);
    if (!page || !wt_run_is_users_flow(run) || wt_run_shares_tab(run) ||
        wt_json_first(wt_run_get_passwords(run)))
        return;
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) after = wt_login_capture(run, page, &error);
    if (!after || !wt_login_refresh(wt_engine_get_project(wt_run_get_engine(run)), login->account,
                                    get_server_url(run), login->state, after, &error))
        wt_run_warn(run, "session", "the saved login was not refreshed: %s", error->message);
}

/* A saved login has no probe, and changes what a flow sees without being named in the call. */
static void warn_of_saved_login(WtRun *run, const WtArgs *args)
{
    const cJSON *result = wt_run_get_result(run);
    bool asked = wt_url_names_sign_in(wt_json_text(result, "requestedUrl"));
    bool failed = !wt_json_true(result, "ok");
    if (failed && (asked || wt_args_has(args, "save-session")))
        wt_run_warn(run, "session", "it began with a saved login; --no-session starts signed out");
    else if (!asked && wt_url_names_sign_in(wt_json_text(result, "finalUrl")) &&
             (failed || wt_run_get_flow(run)->steps->len == 0))
        wt_run_warn(run, "session",
                    "it ended on a sign-in page; if the saved login has expired, sign in again "
                    "with --save-session");
}

static bool keep_login(WtRun *run, GError **error)
{
    const WtEngine *engine = wt_run_get_engine(run);
    const WtArgs *args = wt_engine_get_args(engine);
    const Login *login = wt_run_get_state(run, &wt_feature_login);
    if (login && !wt_run_is_errand(run) && !wt_run_is_resumed(run) &&
        !choose_account(engine, wt_run_get_flow(run)))
        warn_of_saved_login(run, args);
    if (wt_args_has(args, "save-session"))
        return !wt_run_is_last_pass(run, wt_engine_get_state(engine, &wt_feature_login)) ||
               save_session(run, error);
    if (login && login->account && wt_json_true(wt_run_get_result(run), "ok") &&
        !wt_run_goes_on(run) && !(wt_run_is_trial(run) && wt_run_get_replay(run)->steps->len))
        refresh(run, login);
    return true;
}

static void free_login(void *state)
{
    Login *login = state;
    cJSON_Delete(login->state);
    g_free(login->account);
    g_free(login);
}

const WtFeature wt_feature_login = {
    .options = login_options,
    .engine_start = check_flags,
    .engine_free = g_free,
    .flow_check = check_flow,
    .run_start = start_signed_in,
    .run_judged = keep_login,
    .run_free = free_login,
};
