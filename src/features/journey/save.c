#include "features/journey/save.h"

#include "base/list.h"
#include "base/mask.h"
#include "base/text.h"
#include "base/url.h"
#include "features/journey/url_secrets.h"
#include "flow/app_origin.h"
#include "flow/route.h"
#include "login/login.h"
#include "project/journey.h"
#include "project/secrets.h"
#include "run/feature.h"
#include "run/parts.h"

typedef struct {
    char *path; /* NULL unless the call asks for a journey */
    int passes;
} Saving;

extern const WtFeature wt_feature_save_journey;

const WtOption wt_save_options[] = {
    { "save-journey", WT_OPT_STRING, "NAME", .common = true,
      .help = "After a pass, keep the flow for `journey NAME`" },
    { .name = "save-session",
      .common = true,
      .help = "After a pass, keep the login for later runs" },
    { .name = "force", .help = "Let --save-journey replace a journey for another URL" },
    { 0 },
};

/* An empty object if there is no such file. */
static cJSON *read_old(const char *path, GError **error)
{
    static const WtField object = { .types = WT_FIELD_OBJECT };
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return cJSON_CreateObject();
    g_autoptr(WtJsonFile) file = wt_json_file_read(path, &object, error);
    if (!file)
        g_prefix_error(error, "--save-journey will not replace a file that it cannot read: ");
    return file ? g_steal_pointer(&file->json) : NULL;
}

static bool choose_path(Saving *saving, const WtEngine *engine, GError **error)
{
    const char *name = wt_args_string(wt_engine_get_args(engine), "save-journey");
    g_clear_pointer(&saving->path, g_free);
    if (!name)
        return true;
    g_autofree char *path = wt_journey_path(wt_engine_get_project(engine), name, error);
    g_autoptr(cJSON) old = path ? read_old(path, error) : NULL;
    if (old)
        saving->path = g_steal_pointer(&path);
    return old != NULL;
}

static bool check_name(WtEngine *engine, void **state, GError **error)
{
    return choose_path(*state = g_new0(Saving, 1), engine, error);
}

/* "/cart", "cart" and the base URL's own /cart are one address. */
static const char *strip_base(const WtEngine *engine, const char *url)
{
    const char *base = wt_engine_get_base_url(engine);
    const char *path = base && wt_url_same_origin(url, base) ? wt_route_path(url) : url;
    return path + (*path == '/');
}

/* Saving again updates a journey. For another page, the name is more likely taken by chance. */
static bool check_url(WtRun *run, void **state G_GNUC_UNUSED, GError **error)
{
    const WtEngine *engine = wt_run_get_engine(run);
    const Saving *saving = wt_engine_get_state(engine, &wt_feature_save_journey);
    if (!saving->path || wt_run_is_errand(run) || wt_run_is_trial(run) || wt_run_is_in_suite(run) ||
        wt_args_has(wt_engine_get_args(engine), "force"))
        return true;
    g_autoptr(WtJourney) journey = wt_journey_read(saving->path, NULL);
    g_autoptr(cJSON) old = journey ? NULL : read_old(saving->path, NULL);
    const char *url = journey ? journey->flow->url : wt_json_string(old, "url");
    if (!url ||
        g_str_equal(strip_base(engine, url), strip_base(engine, wt_run_get_replay(run)->url)))
        return true;
    return wt_fail(error, WT_ERROR_USAGE,
                   "%s is a journey for %s; choose another name, or replace it with --force",
                   saving->path, url);
}

/* Each command on an open page has flags of its own. */
static bool check_again(WtRun *run, GError **error)
{
    const WtEngine *engine = wt_run_get_engine(run);
    return choose_path(wt_engine_get_state(engine, &wt_feature_save_journey), engine, error) &&
           check_url(run, NULL, error);
}

static char *join_fail_on(const WtFlow *flow, const WtArgs *args)
{
    g_autofree char *more = g_strjoinv(",", (char **)wt_args_list(args, "fail-on"));
    /* Within one list, "none" would not clear the kinds before it. */
    bool clears = g_regex_match_simple("\\bnone\\b", more, G_REGEX_CASELESS, 0);
    GString *list = g_string_new(clears ? NULL : flow->fail_on);
    g_string_append_printf(list, "%s%s", list->len && *more ? "," : "", more);
    return g_string_free(list, list->len == 0);
}

/* The values of --var become the journey's own. A run of one example knows no other row, so it
 * leaves those of the old file. */
static void add_values(cJSON *journey, const WtFlow *flow, const cJSON *old)
{
    bool keeps_old =
        !flow->name || (wt_json_get(flow->extra, "example") && wt_json_get(old, "examples"));
    const cJSON *source = keeps_old ? old : flow->extra;
    wt_json_set(journey, "{vars?:%j,examples?:%j}", wt_json_get(source, "vars"),
                wt_json_get(source, "examples"));
    const cJSON *given = wt_json_get(flow->extra, "given");
    if (given && cJSON_IsObject(wt_json_get(journey, "vars")))
        wt_json_set(wt_json_get(journey, "vars"), "%j", given);
    else if (given)
        wt_json_set(journey, "{vars:%j}", given);
}

/* An address that was typed in full follows the base URL later, if it was the app's. With no base
 * URL set, the app is where the flow starts. */
static void add_app_origin(cJSON *json, WtRun *run)
{
    const WtEngine *engine = wt_run_get_engine(run);
    const char *app = wt_app_origin_of(wt_run_get_replay(run), NULL);
    if (!app)
        app = wt_engine_has_own_base_url(engine) ? wt_engine_get_base_url(engine)
                                                 : wt_run_get_url(run);
    g_autofree char *origin = wt_url_origin(app);
    g_autoptr(cJSON) trial = cJSON_Duplicate(json, true);
    if (origin && wt_app_origin_move_all(trial, origin, ""))
        wt_json_set(json, "{appOrigin:%s}", origin);
}

static void add_settings(cJSON *journey, WtRun *run)
{
    const WtFlow *flow = wt_run_get_replay(run);
    const WtArgs *args = wt_engine_get_args(wt_run_get_engine(run));
    g_autofree char *fail_on = join_fail_on(flow, args);
    wt_json_set(journey, "{failOn?:%s}", fail_on);
    WT_EACH(const char, rule, flow->allow)
        wt_json_push(wt_json_ensure_array(journey, "allow"), "%s", rule);
    for (const char *const *rule = wt_args_list(args, "allow"); *rule; rule++)
        wt_json_push(wt_json_ensure_array(journey, "allow"), "%s", *rule);
    wt_json_set(journey, "{mask?:%j}", wt_json_get(flow->extra, "mask"));
    for (const char *const *selector = wt_args_list(args, "mask"); *selector; selector++)
        wt_json_push(wt_json_ensure_array(journey, "mask"), "%s", *selector);
    if (flow->persist_ms)
        wt_json_set(journey, "{persistMs:%d}", flow->persist_ms);
    const char *device = wt_args_string(args, "device");
    const char *account = wt_args_string(args, "account");
    wt_json_set(journey, "{device?:%s,account?:%s}", device ? device : flow->device,
                account ? account : wt_json_string(flow->extra, "account"));
    wt_json_set(journey, "%j", wt_run_get_surroundings(run));

    /* A flow that signs in would not find its form under the login that it saves. */
    bool signs_in = wt_json_first(wt_run_get_passwords(run)) || wt_args_has(args, "save-session");
    if (wt_args_has(args, "no-session") || cJSON_IsFalse(wt_json_get(flow->extra, "session")) ||
        (signs_in && !wt_login_was_used(run)))
        wt_json_set(journey, "{session:false}");
}

/* Of the file that is replaced, what the call had no way to say. */
static void keep_old(cJSON *journey, const cJSON *old, bool steps)
{
    static const char *const notes[] = { "description", "groups", "quarantined", "remote", NULL };
    static const char *const hooks[] = { "before", "after", NULL };
    WT_JSON_EACH(member, old) {
        const char *key = member->string;
        bool comment = wt_json_is_comment(key);
        bool wanted = steps ? g_strv_contains(hooks, key) : comment || g_strv_contains(notes, key);
        if (wanted && !cJSON_GetObjectItemCaseSensitive(journey, key))
            cJSON_AddItemToObject(journey, key, cJSON_Duplicate(member, true));
    }
}

static bool is_literal(WtRun *run, const char *value)
{
    g_autofree char *filled = value ? wt_run_expand(run, value, WT_PLACE_TEXT, NULL) : NULL;
    return filled && *filled && g_str_equal(filled, value);
}

static int compare_lengths(const void *left, const void *right)
{
    return (int)strlen(*(char *const *)right) - (int)strlen(*(char *const *)left);
}

static void add_if_masked(WtRun *run, GPtrArray *passwords, const char *value)
{
    g_autofree char *masked = is_literal(run, value) ? wt_mask_text(value) : NULL;
    if (!g_strcmp0(masked, WT_MASK))
        g_ptr_array_add(passwords, g_strdup(value));
}

static void add_masked_values(WtRun *run, GPtrArray *passwords, const cJSON *json)
{
    add_if_masked(run, passwords, cJSON_GetStringValue(json));
    WT_JSON_EACH(member, json)
        add_masked_values(run, passwords, member);
}

/* The longest first, since one may hold another. */
static GPtrArray *list_passwords(WtRun *run, const cJSON *flow)
{
    GPtrArray *passwords = g_ptr_array_new_with_free_func(g_free);
    WT_JSON_EACH(typed, wt_run_get_passwords(run))
        if (is_literal(run, wt_json_string(typed, "value")))
            g_ptr_array_add(passwords, g_strdup(wt_json_string(typed, "value")));
    /* What the run masks must not be written here either, even if it was never typed: an optional
     * step may have found no field. */
    WT_EACH(const WtStep, step, wt_run_get_replay(run)->steps) {
        if (step->from)
            continue;
        add_if_masked(run, passwords, wt_step_get(step, "value"));
        WT_JSON_EACH(argument, wt_json_get(step->fields, "args"))
            add_if_masked(run, passwords, wt_json_text(argument, "value"));
        g_autoptr(cJSON) body = wt_json_parse(wt_json_text(step->fields, "json"), "", NULL);
        add_masked_values(run, passwords, body);
    }
    add_masked_values(run, passwords, wt_json_get(flow, "vars"));
    add_masked_values(run, passwords, wt_json_get(flow, "examples"));
    g_ptr_array_sort(passwords, compare_lengths);
    return passwords;
}

/* A plain word such as "test" or "password" also occurs by chance, in selectors and addresses, so
 * it is replaced only where it is a whole value. */
static GRegex *match_password(const char *password)
{
    /* The body of `api:` and a quoted value of `use:` have it with JSON's escapes. */
    g_autofree char *quoted = wt_json_quote(password);
    g_autofree char *in_json = g_regex_escape_string(quoted + 1, (int)strlen(quoted) - 2);
    g_autofree char *as_typed = g_regex_escape_string(password, -1);
    g_autofree char *escaped = g_strdup_printf("(?:%s|%s)", in_json, as_typed);
    bool distinct = strlen(password) >= 6 && password[strspn(password, G_CSET_a_2_z)];
    /* A whole value is that of a step that types, of `vars`, of `use:` or of a member in `api:`. */
    g_autofree char *pattern =
        distinct ? g_strdup_printf("\\{\\{secret\\.\\w+\\}\\}(*SKIP)(*FAIL)|%s", escaped)
                 : g_strdup_printf(
                       "^(try:|expect:)*(fill:|react-fill:|type:|value=).*=\\s*\\K%s\\z|^%s\\z|"
                       "(^(try:)?use:|\\G(?!^)).*?=[\"']?\\K%s(?=[\"'\\s]|\\z)|"
                       "(^(try:)?api:|\\G(?!^)).*?:\\s*\"\\K%s(?=\")",
                       escaped, escaped, escaped, escaped);
    return g_regex_new(pattern, G_REGEX_DOTALL, 0, NULL);
}

static void replace_all(cJSON *json, const GRegex *pattern, const char *placeholder)
{
    if (cJSON_IsString(json)) {
        g_autofree char *text =
            g_regex_replace_literal(pattern, json->valuestring, -1, 0, placeholder, 0, NULL);
        cJSON_SetValuestring(json, text);
    }
    WT_JSON_EACH(member, json)
        replace_all(member, pattern, placeholder);
}

static char *name_secret(const char *journey)
{
    g_autofree char *slug = wt_text_slug(journey, "", 40);
    g_autofree char *name =
        g_strconcat(g_ascii_isalpha(*slug) ? slug : "journey", "_password", NULL);
    return g_strdelimit(g_ascii_strup(name, -1), "-", '_');
}

static bool move_passwords(WtRun *run, cJSON *flow, const char *name, GString *note, GError **error)
{
    const WtProject *project = wt_engine_get_project(wt_run_get_engine(run));
    g_autofree char *wanted = name_secret(name);
    g_autoptr(GPtrArray) passwords = list_passwords(run, flow);
    WT_EACH(const char, password, passwords) {
        g_autofree char *secret = wt_secret_keep(project, wanted, password, error);
        if (!secret)
            return false;
        g_autofree char *placeholder = g_strdup_printf("{{secret.%s}}", secret);
        g_autoptr(GRegex) pattern = match_password(password);
        replace_all(flow, pattern, placeholder);
        if (!strstr(note->str, placeholder))
            g_string_append_printf(note, "; the password is %s", placeholder);
    }
    return wt_move_url_secrets(project, flow, wanted, note, error);
}

/* Flags that shaped the run, and that a journey has no field for. */
static void warn_of_flags(WtRun *run)
{
    static const char *const names[] = { "header", "session", "insecure" };
    g_autoptr(GString) given = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (wt_args_has(wt_engine_get_args(wt_run_get_engine(run)), names[i]))
            g_string_append_printf(given, "%s--%s", given->len ? ", " : "", names[i]);
    if (given->len)
        wt_run_warn(run, "save-journey", "a journey does not keep %s; give it again to replay",
                    given->str);
}

/* The literal password went anywhere; as a secret it goes only where the project says. */
static void warn_of_origin(WtRun *run)
{
    const char *url = wt_json_text(wt_run_get_result(run), "requestedUrl");
    g_autofree char *origin = wt_url_origin(url);
    if (origin && wt_json_first(wt_run_get_passwords(run)) && !wt_run_trusts(run, url))
        wt_run_warn(run, "save-journey",
                    "to replay, add %s to allowedOrigins in the config, or give it as --base-url",
                    origin);
}

/* In a file, a placeholder in a value is filled, so the replay would differ from this run. */
static bool check_values(const WtFlow *flow, GError **error)
{
    WT_JSON_EACH(given, wt_json_get(flow->extra, "given"))
        if (strstr(given->valuestring, "{{"))
            return wt_fail(
                error, WT_ERROR_USAGE,
                "--save-journey cannot keep --var %s, whose \"{{\" would begin a placeholder",
                given->string);
    return true;
}

static bool save_journey(WtRun *run, GError **error)
{
    Saving *saving = wt_engine_get_state(wt_run_get_engine(run), &wt_feature_save_journey);
    if (!saving->path || wt_run_is_in_suite(run) || !wt_run_is_last_pass(run, &saving->passes))
        return true;
    g_autoptr(cJSON) old = read_old(saving->path, error);
    g_autofree char *name = wt_journey_name_of(saving->path);
    g_autoptr(GString) note = g_string_new(NULL);
    g_string_printf(note, "%s journey %s", wt_json_first(old) ? "replaced" : "saved", name);
    g_autoptr(cJSON) flow = wt_flow_to_json(wt_run_get_replay(run));
    add_app_origin(flow, run);
    add_values(flow, wt_run_get_replay(run), old);
    if (!old || !check_values(wt_run_get_replay(run), error) ||
        !move_passwords(run, flow, name, note, error))
        return false;

    g_autoptr(cJSON) journey = cJSON_CreateObject();
    keep_old(journey, old, false);
    WT_JSON_EACH(member, flow)
        cJSON_AddItemToObject(journey, member->string, cJSON_Duplicate(member, true));
    int size = cJSON_GetArraySize(journey);
    keep_old(journey, old, true);
    if (cJSON_GetArraySize(journey) > size)
        g_string_append(note, "; its before and after steps stay");
    add_settings(journey, run);
    if (!wt_json_write(saving->path, journey, error))
        return false;
    wt_run_note(run, "%s", note->str);
    warn_of_flags(run);
    warn_of_origin(run);
    return true;
}

static void free_saving(void *state)
{
    g_free(((Saving *)state)->path);
    g_free(state);
}

const WtFeature wt_feature_save_journey = {
    .engine_start = check_name,
    .engine_free = free_saving,
    .run_start = check_url,
    .run_resume = check_again,
    .run_judged = save_journey,
};
