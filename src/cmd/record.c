#include "features/record/record.h"
#include "base/interrupt.h"
#include "base/progress.h"
#include "base/self.h"
#include "cmd/outcome.h"
#include "project/journey.h"

extern const WtCommand wt_command_record, wt_command_journey;

static const WtOption record_options[] = {
    { "save-journey", WT_OPT_STRING, "NAME", .common = true,
      .help = "Keep what you do as a journey, and replay it" },
    { .name = "save-session", .common = true, .help = "Keep the login for later runs" },
    { .name = "force", .help = "Let --save-journey replace a journey for another URL" },
    { .name = "no-replay", .help = "Do not replay the journey, which would repeat its writes" },
    { 0 },
};

/* The flags of the call but those of the table left_out, then `last`. */
static GStrv list_words(const WtArgs *args, const WtOption *left_out, const char *last)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    wt_args_spell_flags(args, left_out, words);
    g_strv_builder_add(words, last);
    return g_strv_builder_end(words);
}

static WtArgs *add_window(const WtArgs *args, GError **error)
{
    g_auto(GStrv) words = list_words(args, NULL, "--headed");
    g_autoptr(GPtrArray) options = wt_command_list_options(&wt_command_record);
    WtArgs *headed = wt_args_parse(options, (const char *const *)words, error);
    if (headed)
        wt_args_set_command(headed, wt_command_record.name);
    return headed;
}

static bool check_device(const WtEngine *engine, GError **error)
{
    g_autoptr(GPtrArray) devices = wt_engine_list_devices(engine, NULL, error);
    if (devices && devices->len > 1)
        return wt_fail(error, WT_ERROR_USAGE, "record takes one device");
    return devices != NULL;
}

/* The steps are read back from the file, where the passwords have become secrets. */
static bool print_journey(GString *text, const char *path, GError **error)
{
    g_autoptr(cJSON) journey = wt_json_read(path, error);
    wt_outcome_print_journey(text, journey);
    return journey != NULL;
}

static void print_saved(GString *text, const cJSON *result, const WtRecordOptions *saves)
{
    bool has_login = saves->login;
    WT_JSON_EACH(note, wt_json_get(result, "notes"))
        wt_outcome_print_line(text, "", note->valuestring);
    WT_JSON_EACH(warning, wt_json_findings(result, WT_WARNING)) {
        wt_outcome_print_line(text, "warning: ", wt_json_text(warning, "message"));
        has_login &= !wt_json_is(warning, "kind", "session");
    }
    if (has_login)
        g_string_append(text, "saved the login; later runs start with it\n");
}

/* Leaves *path NULL unless a journey was saved. */
static bool record(const WtArgs *args, const WtRecordOptions *saves, char **path,
                   WtOutcome *outcome, GError **crash, GError **error)
{
    g_autoptr(WtFlow) flow = wt_flow_new(wt_args_operands(args)[0]);
    g_autoptr(WtArgs) headed = add_window(args, error);
    g_autoptr(WtEngine) engine = headed ? wt_engine_new(headed, error) : NULL;
    WtResult *result =
        engine && check_device(engine, error) ? wt_record(engine, flow, saves, crash, error) : NULL;
    if (!result)
        return false;
    const cJSON *json = wt_result_get_json(result);
    bool saved = wt_json_true(json, "ok");
    if (saved)
        print_saved(outcome->text, json, saves);
    WT_JSON_EACH(problem, wt_json_findings(json, WT_PROBLEM))
        wt_outcome_print_line(outcome->text, "FAIL ", wt_json_text(problem, "message"));
    wt_outcome_take(outcome, result);
    if (!saved || !saves->journey)
        return true;
    *path =
        wt_journey_path(wt_engine_get_project(engine), wt_args_string(args, "save-journey"), error);
    return *path && print_journey(outcome->text, *path, error);
}

static bool replay(const WtArgs *args, const char *name, WtOutcome *outcome, GError **error)
{
    g_auto(GStrv) words = list_words(args, record_options, name);
    g_autofree char *saved = g_strdup(outcome->text->str);
    wt_progress_note("saved; replaying it in a new browser");
    wt_outcome_clear(outcome);
    bool ran = wt_command_call(&wt_command_journey, (const char *const *)words, outcome, error);
    g_autofree char *head = g_strdup_printf("%s%s\n", saved,
                                            outcome->status == WT_EXIT_PASS
                                                ? "it replays:"
                                                : "it is saved, but its replay did not pass:");
    g_string_prepend(outcome->text, head);
    return ran;
}

static bool run_record(const WtArgs *args, WtOutcome *outcome, GError **error)
{
    WtRecordOptions saves = { .journey = wt_args_has(args, "save-journey"),
                              .login = wt_args_has(args, "save-session") };
    if (!saves.journey && !saves.login)
        return wt_fail(error, WT_ERROR_USAGE,
                       "record needs --save-journey NAME, --save-session or both");
    g_autofree char *path = NULL;
    g_autoptr(GError) crash = NULL;
    if (!record(args, &saves, &path, outcome, &crash, error))
        return false;
    if (crash) {
        g_clear_pointer(&outcome->json, cJSON_Delete);
        return wt_fail(error, WT_ERROR_TOOL, "the recording was cut short, since %s",
                       crash->message);
    }
    if (!path)
        return true;
    g_autofree char *name = wt_journey_name_of(path);
    bool ran = true;
    if (wt_interrupted() || wt_args_has(args, "no-replay"))
        g_string_append_printf(outcome->text, "not replayed; try it with: %s journey %s\n",
                               wt_self_get_command(), name);
    else
        ran = replay(args, name, outcome, error);
    if (outcome->json)
        wt_json_set(outcome->json, "{journey:{path:%s}}", path);
    return ran;
}

const WtCommand wt_command_record = {
    .name = "record",
    .summary = "Open a window, and save what you do there as a journey or a login",
    .details = "Select text and press F8 to expect it. Close the window or press Finish to save; "
               "the journey is then replayed in a new browser. Ctrl-C saves without a replay. "
               "Passwords become secrets. With --save-session alone it keeps only the login, which "
               "is the way through a single sign-on that no flow can script.",
    .example = "record /cart --save-journey checkout",
    .operands = "URL",
    .operand_name = "url",
    .min_operands = 1,
    .max_operands = 1,
    .flags = WT_CMD_RUNS_FLOWS | WT_CMD_JSON,
    .options = { record_options },
    .run = run_record,
};
