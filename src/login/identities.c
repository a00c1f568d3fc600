/* Several people in one flow: the steps sign-in-as and create-account, and their placeholders. */
#include "base/list.h"
#include "base/mask.h"
#include "base/text.h"
#include "flow/action.h"
#include "login/accounts.h"
#include "project/credentials.h"
#include "project/signup.h"
#include "run/feature.h"

#define START "start"

typedef struct {
    char *account;  /* whose credentials the placeholders mean */
    char *password; /* of the accounts that the run creates */
    /* While the signup journey is replayed: the address that it types, and its {{unique}}. */
    char *alias, *unique;
    bool switched;
} Identities;

extern const WtFeature wt_feature_identities;

static const WtProject *get_project(const WtRun *run)
{
    return wt_engine_get_project(wt_run_get_engine(run));
}

static bool names_start(const WtProject *project, const WtFlow *flow, const char *name)
{
    return wt_json_is(flow->extra, "account", name) ||
           (g_str_equal(name, START) &&
            !wt_json_get(wt_project_get_config(project), "accounts." START));
}

static bool names_account(const WtProject *project, const WtFlow *flow, const char *name)
{
    return !wt_action_inbox_number(name) && !names_start(project, flow, name);
}

static const char *account_meant(const WtProject *project, const WtFlow *flow, const char *name)
{
    return names_account(project, flow, name) ? name : wt_credentials_account(project, flow);
}

/* An alias is kept as its handle, so that it is not filled in as a placeholder. */
static bool parse_identity(const char *argument, cJSON *fields, GError **error G_GNUC_UNUSED)
{
    g_autofree char *name = g_strdup(argument);
    if (wt_action_inbox_number(name))
        g_strdelimit(name, "{}", ' ');
    wt_json_set(fields, "{account:%s}", g_strstrip(name));
    return true;
}

static bool run_sign_in(WtRun *run, const WtStep *step, const WtDeadline *usual G_GNUC_UNUSED,
                        GError **error)
{
    Identities *identities = wt_run_get_state(run, &wt_feature_identities);
    const WtProject *project = get_project(run);
    const WtFlow *flow = wt_run_get_flow(run);
    const char *name = wt_step_get(step, "account");
    const char *identity = names_start(project, flow, name) ? "" : name;
    bool signs_in = names_account(project, flow, name) && !wt_run_has_identity(run, identity);
    g_autoptr(cJSON) state = signs_in ? wt_accounts_sign_in(run, name, error) : NULL;
    /* Signing in may have used up the step's own time. */
    WtDeadline deadline = wt_deadline_in(wt_run_get_timeouts(run)->goto_ms);
    if ((signs_in && !state) || !wt_run_switch_identity(run, identity, state, &deadline, error))
        return false;
    identities->switched = *identity;
    wt_text_set(&identities->account, account_meant(project, flow, name));
    return true;
}

static bool parse_alias(const char *argument, cJSON *fields, GError **error)
{
    g_autoptr(cJSON) step = wt_action_parse("create-account", argument, error);
    wt_json_set(fields, "{inbox:%d}", MAX(wt_action_inbox_number(wt_json_text(step, "value")), 1));
    return step != NULL;
}

static bool replay_step(WtRun *run, const WtStep *step, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (wt_run_perform_step(run, step, &cause) ||
        (step->optional && !wt_error_is(cause, WT_ERROR_INTERRUPTED)))
        return true;
    g_autofree char *masked = wt_mask_text(step->text);
    g_autofree char *shown = wt_text_line(masked, 100);
    /* Not WT_ERROR_NO_MATCH: this step has no selector that could be mended. */
    return wt_fail(error, wt_error_is(cause, WT_ERROR_NO_MATCH) ? WT_ERROR_FAILED : cause->code,
                   "could not sign up: in the journey " WT_SIGNUP_JOURNEY ", %s %s", shown,
                   cause->message);
}

static bool replay_text(WtRun *run, const char *verb, const char *argument, GError **error)
{
    g_autofree char *text = g_strconcat(verb, argument, NULL);
    g_autoptr(WtStep) step = wt_step_parse(text, error);
    return step && replay_step(run, step, error);
}

static bool replay_phase(WtRun *run, const WtFlow *signup, WtPhase phase, GError **error)
{
    bool loaded = phase == WT_PHASE_MAIN;
    if (loaded && !replay_text(run, "goto:", signup->url, error))
        return false;
    WT_EACH(const WtStep, step, signup->steps) {
        if (step->phase != phase)
            continue;
        bool needs_page = !loaded && !(step->kind->flags & WT_STEP_NAVIGATES);
        if ((needs_page && !replay_text(run, "goto:", signup->url, error)) ||
            !replay_step(run, step, error))
            return false;
        loaded = true;
    }
    return true;
}

/* Its `after` is left out: that would delete the account. */
static bool replay(WtRun *run, const WtFlow *signup, GError **error)
{
    if (!replay_phase(run, signup, WT_PHASE_BEFORE, error) ||
        !replay_phase(run, signup, WT_PHASE_MAIN, error))
        return false;
    WT_EACH(const WtExpectation, expectation, signup->expectations)
        if (!replay_text(run, "expect:", expectation->text, error))
            return false;
    return true;
}

static bool run_create(WtRun *run, const WtStep *step, const WtDeadline *usual G_GNUC_UNUSED,
                       GError **error)
{
    Identities *identities = wt_run_get_state(run, &wt_feature_identities);
    g_autoptr(WtJourney) signup = wt_signup_load(get_project(run), error);
    if (!signup)
        return false;
    int number = wt_json_int(step->fields, "inbox");
    g_autofree char *suffix = number > 1 ? g_strdup_printf("_%d", number) : g_strdup("");
    g_autofree char *handle = g_strdup_printf("{{inbox_address%s}}", suffix);
    g_autofree char *unique = g_strconcat("{{unique}}", suffix + (number > 1), NULL);
    identities->unique = wt_run_expand(run, unique, WT_PLACE_TEXT, NULL);
    identities->alias = wt_run_expand(run, handle, WT_PLACE_TEXT, NULL);
    bool created = replay(run, signup->flow, error);
    g_clear_pointer(&identities->alias, g_free);
    g_clear_pointer(&identities->unique, g_free);
    return created;
}

static const char *get_password(Identities *identities)
{
    if (!identities->password) {
        g_autofree char *uuid = g_uuid_string_random();
        /* Of every class of character that a signup form may ask for. */
        identities->password = g_strdup_printf("Wt7!%.8s%.8s", uuid, uuid + 24);
        wt_mask_add(identities->password);
    }
    return identities->password;
}

static bool look_up(WtRun *run, const char *name, char **value, GError **error)
{
    static const char *const addresses[] = { "inbox_address", "mailbox_address", "login_email",
                                             NULL };
    Identities *identities = wt_run_get_state(run, &wt_feature_identities);
    if (!identities)
        return true;
    if (identities->alias && g_strv_contains(addresses, name))
        *value = g_strdup(identities->alias);
    else if (identities->alias && g_str_equal(name, "unique"))
        *value = g_strdup(identities->unique);
    else if (g_str_equal(name, "created_password") ||
             (identities->alias && g_str_equal(name, "login_password")))
        *value = g_strdup(get_password(identities));
    return *value || wt_credentials_get(get_project(run), identities->account, name, value, error);
}

typedef struct {
    const WtProject *project;
    const char *account;
} Check;

static bool check_placeholder(const char *name, char **value, void *data, GError **error)
{
    const Check *check = data;
    return wt_credentials_get(check->project, check->account, name, value, error);
}

static bool check_text(Check *check, const char *text, GError **error)
{
    g_autofree char *filled =
        wt_placeholders_expand(text, WT_PLACE_TEXT, check_placeholder, check, error);
    return filled != NULL;
}

static bool check_signup(WtEngine *engine, const WtStep *step, GError **error)
{
    if (step->phase == WT_PHASE_AFTER)
        return wt_fail(error, WT_ERROR_USAGE,
                       "create-account in \"after\" would leave an account behind");
    g_autoptr(WtJourney) signup = wt_signup_load(wt_engine_get_project(engine), error);
    if (signup)
        wt_json_set(signup->flow->extra, "{replayed:true}");
    return signup && wt_engine_check(engine, signup->flow, error);
}

static bool check_flow(WtEngine *engine, const WtFlow *flow, GError **error)
{
    if (wt_json_true(flow->extra, "replayed")) /* its credentials are the new account's */
        return true;
    const WtProject *project = wt_engine_get_project(engine);
    const char *own = wt_credentials_account(project, flow);
    Check check = { project, own };
    WtPhase phase = WT_PHASE_BEFORE;
    WT_EACH(const WtStep, step, flow->steps) {
        const char *name = step->kind->run == run_sign_in ? wt_step_get(step, "account") : NULL;
        if (step->phase == WT_PHASE_AFTER && phase != WT_PHASE_AFTER)
            check.account = own;
        phase = step->phase;
        if (name)
            check.account = account_meant(project, flow, name);
        if ((name && names_account(project, flow, name) &&
             !wt_accounts_check(engine, name, error)) ||
            (step->kind->run == run_create && !check_signup(engine, step, error)) ||
            !check_text(&check, step->text, error))
            return false;
    }
    return true;
}

static bool start_run(WtRun *run, void **state, GError **error G_GNUC_UNUSED)
{
    Identities *identities = *state = g_new0(Identities, 1);
    identities->account = g_strdup(wt_credentials_account(get_project(run), wt_run_get_flow(run)));
    return true;
}

/* `after` starts as the flow's own account. */
static void return_to_start(WtRun *run)
{
    Identities *identities = wt_run_get_state(run, &wt_feature_identities);
    bool cleans_up = false;
    WT_EACH(const WtStep, step, wt_run_get_flow(run)->steps)
        cleans_up |= step->phase == WT_PHASE_AFTER;
    if (!identities || !identities->switched || !cleans_up)
        return;
    WtDeadline deadline = wt_run_get_wrap_up_deadline(run);
    g_autoptr(GError) error = NULL;
    if (!wt_run_switch_identity(run, "", NULL, &deadline, &error))
        wt_run_fail(run, WT_CAUSE_STEP, "could not return to the first identity: %s",
                    error->message);
    wt_text_set(&identities->account,
                wt_credentials_account(get_project(run), wt_run_get_flow(run)));
}

static void free_run(void *state)
{
    Identities *identities = state;
    g_free(identities->account);
    g_free(identities->password);
    g_free(identities);
}

static const WtStepKind steps[] = {
    { .grammar = { "sign-in-as", "sign-in-as:ACCOUNT|inbox_address[_N]|" START,
                   "Go on as another person, in a browser of their own", .json_kind = "signInAs",
                   .parse = parse_identity },
      .run = run_sign_in },
    { .grammar = { "create-account", "create-account[:inbox_address_N]",
                   "Sign up a new user, by replaying the journey \"" WT_SIGNUP_JOURNEY "\"",
                   .json_kind = "createAccount", .optional = true, .parse = parse_alias },
      .run = run_create },
    { .run = NULL },
};

const WtFeature wt_feature_identities = {
    .steps = steps,
    .flow_check = check_flow,
    .run_start = start_run,
    .lookup = look_up,
    .flow_done = return_to_start,
    .run_free = free_run,
};
