/* The step await-email, the run's own addresses, and result.mail. */
#include "run/feature.h"
#include "base/list.h"
#include "base/mask.h"
#include "base/text.h"
#include "features/mail/await.h"
#include "flow/action.h"
#include "login/accounts.h"
#include "project/signup.h"
#include "run/parts.h"

#define AWAIT "await-email"
#define DEFAULT_DOMAIN "example.test"
#define TEXT_LIMIT 20000
#define REPORT_LIMIT 50

typedef struct {
    char tag[13];      /* makes the aliases this run's own */
    WtInbox *inbox;    /* NULL unless the flow reads mail */
    GHashTable *owned; /* the addresses that the run made or read */
} Mail;

extern const WtFeature wt_feature_mail;

static const cJSON *get_settings(const WtEngine *engine)
{
    return wt_json_get(wt_project_get_config(wt_engine_get_project(engine)), "mail");
}

static bool is_handle(const char *name)
{
    return wt_action_inbox_number(name) || g_str_equal(name, "mailbox_address") ||
           g_str_equal(name, "login_email");
}

static bool cites(const WtFlow *flow, const char *name)
{
    g_autofree char *pattern = g_strdup_printf("\\{\\{\\s*%s\\s*\\}\\}", name);
    WT_EACH(const WtStep, step, flow->steps)
        if (g_regex_match_simple(pattern, step->text, 0, 0))
            return true;
    return g_regex_match_simple(pattern, flow->url, 0, 0);
}

/* A sign-in by mailed code types no alias, and reads the account's own mail. */
static const char *default_handle(const WtFlow *flow)
{
    static const char *const handles[] = { "inbox_address", "mailbox_address", "login_email" };
    if (wt_flow_has_step(flow, "create-account"))
        return "inbox_address";
    for (size_t i = 0; i < G_N_ELEMENTS(handles); i++)
        if (cites(flow, handles[i]))
            return handles[i];
    return NULL;
}

static bool parse_await(const char *argument, cJSON *fields, GError **error)
{
    g_autoptr(cJSON) step = wt_action_parse(AWAIT, argument, error);
    if (!step)
        return false;
    const char *to = wt_json_string(step, "recipient");
    if (to && !is_handle(to) && !strchr(to, '@') && !strstr(to, "{{"))
        return wt_fail(error, WT_ERROR_USAGE,
                       "the recipient is inbox_address to inbox_address_9, login_email, or an "
                       "address");
    const char *extract = wt_json_string(step, "extract");
    const char *name = wt_json_string(step, "capture_as");
    wt_json_set(fields, "{extract?:%s,name?:%s,recipient?:%s,subject?:%s,from?:%s,link?:%s}",
                extract, name ? name : extract, to, wt_json_string(step, "subject_contains"),
                wt_json_string(step, "from_contains"), wt_json_string(step, "link_contains"));
    wt_json_set(fields, "{deadlineS?:%j}", wt_json_get(step, "deadline_s"));
    return true;
}

static char *resolve_recipient(WtRun *run, const WtStep *step, GError **error)
{
    const char *to = wt_step_get(step, "recipient");
    to = to ? to : default_handle(wt_run_get_flow(run));
    to = to ? to : default_handle(wt_run_get_replay(run));
    g_autofree char *text =
        to && !is_handle(to) ? g_strdup(to) : g_strdup_printf("{{%s}}", to ? to : "inbox_address");
    g_autofree char *address = wt_run_expand(run, text, WT_PLACE_TEXT, error);
    return address ? g_strstrip(g_utf8_strdown(address, -1)) : NULL;
}

static bool run_await(WtRun *run, const WtStep *step, const WtDeadline *deadline G_GNUC_UNUSED,
                      GError **error)
{
    Mail *mail = wt_run_get_state(run, &wt_feature_mail);
    if (!mail->inbox)
        return wt_fail(error, WT_ERROR_FAILED, "was not in the flow when the run began");
    const char *name = wt_step_get(step, "name");
    if (name)
        wt_run_capture(run, name, NULL);
    char *address = resolve_recipient(run, step, error);
    if (!address)
        return false;
    g_hash_table_add(mail->owned, address);
    g_autofree char *value = NULL;
    if (!wt_mail_await(run, mail->inbox, address, step->fields, &value, error))
        return false;
    if (name)
        wt_run_capture(run, name, value);
    return true;
}

static bool check_flow(WtEngine *engine G_GNUC_UNUSED, const WtFlow *flow, GError **error)
{
    WT_EACH(const WtStep, step, flow->steps)
        if (step->kind->run == run_await && !wt_step_get(step, "recipient") &&
            !default_handle(flow))
            return wt_fail(error, WT_ERROR_USAGE,
                           "await-email reads the mail of {{inbox_address}}, which no step types; "
                           "type it, or name the recipient with --to");
    return true;
}

static bool reads_mail(const WtEngine *engine, const WtFlow *flow)
{
    const WtProject *project = wt_engine_get_project(engine);
    g_autoptr(WtJourney) signup =
        wt_flow_has_step(flow, "create-account") ? wt_signup_load(project, NULL) : NULL;
    return wt_flow_has_step(flow, AWAIT) || (signup && wt_flow_has_step(signup->flow, AWAIT));
}

static bool hold_port(WtEngine *engine, const WtFlow *login, void **held, GError **error)
{
    if (!reads_mail(engine, login))
        return true;
    *held = wt_inbox_open(get_settings(engine), error);
    return *held != NULL;
}

static void release_port(void *held)
{
    wt_inbox_free(held);
}

static bool start_engine(WtEngine *engine, void **state G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    static const WtLoginNeed port = { hold_port, release_port };
    wt_accounts_set_need(engine, &port);
    return true;
}

/* On an open page, the mail may come one command before the step that awaits it. */
static bool open_inbox(WtRun *run, Mail *mail, GError **error)
{
    const WtEngine *engine = wt_run_get_engine(run);
    const WtFlow *flow = wt_run_get_flow(run);
    bool reads = reads_mail(engine, flow);
    if (!mail->inbox && (reads || (wt_run_goes_on(run) && cites(flow, "inbox_address(_\\d)?"))))
        mail->inbox = wt_inbox_open(get_settings(engine), reads ? error : NULL);
    return mail->inbox || !reads;
}

static bool start_run(WtRun *run, void **state, GError **error)
{
    WT_EACH(const WtStep, step, wt_run_get_flow(run)->steps)
        if (step->kind->run == run_await && wt_step_get(step, "name"))
            wt_run_capture(run, wt_step_get(step, "name"), NULL);
    Mail *mail = *state = g_new0(Mail, 1);
    mail->owned = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_snprintf(mail->tag, sizeof mail->tag, "%06x%06x", g_random_int() >> 8, g_random_int() >> 8);
    return open_inbox(run, mail, error);
}

static bool resume_run(WtRun *run, GError **error)
{
    return open_inbox(run, wt_run_get_state(run, &wt_feature_mail), error);
}

static bool look_up(WtRun *run, const char *name, char **value, GError **error G_GNUC_UNUSED)
{
    Mail *mail = wt_run_get_state(run, &wt_feature_mail);
    const char *domain = wt_json_text(get_settings(wt_run_get_engine(run)), "domain");
    domain = *domain ? domain + (*domain == '@') : DEFAULT_DOMAIN;
    int number = g_str_has_prefix(name, "inbox_address") ? wt_action_inbox_number(name) : 0;
    if (number && mail) {
        *value = g_strdup_printf("wt%s-%d@%s", mail->tag, number, domain);
        g_hash_table_add(mail->owned, g_utf8_strdown(*value, -1));
    } else if (g_str_equal(name, "mailbox_address")) {
        *value = g_strconcat("web-tester@", domain, NULL);
    }
    return true;
}

static const char *find_own_recipient(const Mail *mail, const WtLetter *letter)
{
    for (char **address = letter->recipients; *address; address++)
        if (g_hash_table_contains(mail->owned, *address))
            return *address;
    return NULL;
}

static void finish_run(WtRun *run)
{
    Mail *mail = wt_run_get_state(run, &wt_feature_mail);
    const GPtrArray *letters = mail && mail->inbox ? wt_inbox_list(mail->inbox, NULL) : NULL;
    int count = 0;
    WT_EACH(WtLetter, letter, letters) {
        const char *to = find_own_recipient(mail, letter);
        if (!to || (!letter->read_by && count++ >= REPORT_LIMIT) ||
            !wt_inbox_read(mail->inbox, letter, NULL))
            continue;
        const cJSON *message = letter->message;
        g_autofree char *text = wt_mask_clip(wt_json_text(message, "text"), TEXT_LIMIT);
        wt_json_push(wt_json_ensure_array(wt_run_get_result(run), "mail"),
                     "{to:%s,from:%s,subject:%s,timestamp:%f,step?:%J,text:%s,links:%j,"
                     "attachments:%j}",
                     to, wt_json_text(message, "from"), wt_json_text(message, "subject"),
                     letter->received_at,
                     letter->read_by ? cJSON_CreateNumber(letter->read_by) : NULL, text,
                     wt_json_get(message, "links"), wt_json_get(message, "attachments"));
    }
}

static void free_run(void *state)
{
    Mail *mail = state;
    g_clear_pointer(&mail->inbox, wt_inbox_free);
    g_hash_table_unref(mail->owned);
    g_free(mail);
}

static const WtStepKind steps[] = {
    { .grammar = { AWAIT,
                   AWAIT ":[link|code] [--as NAME] [--to HANDLE] [--subject "
                         "TEXT] [--from TEXT] "
                         "[--link TEXT] [--deadline S]",
                   "Wait for mail to {{inbox_address}}; keep its link or code as "
                   "{{link}} or {{code}}",
                   .json_kind = "awaitEmail", .optional = true, .parse = parse_await },
      .flags = WT_STEP_CHECKS | WT_STEP_NO_PICTURE,
      .run = run_await },
    { .run = NULL },
};

const WtFeature wt_feature_mail = {
    .steps = steps,
    .engine_start = start_engine,
    .flow_check = check_flow,
    .run_start = start_run,
    .run_resume = resume_run,
    .lookup = look_up,
    .run_finish = finish_run,
    .run_free = free_run,
};
