/* `inspect --keep`, `do` and `close`, which pass their words to the page's keeper, and that keeper,
 * which passes back an outcome. */
#include "cmd/live.h"

#include "base/interrupt.h"
#include "base/mask.h"
#include "base/self.h"
#include "base/text.h"
#include "cmd/outcome.h"
#include "features/journey/save.h"
#include "features/live/pages.h"
#include "features/live/visit.h"
#include "keeper/keeper.h"
#include "report/html.h"

extern const WtCommand wt_command_inspect;

// clang-format off
const WtOption wt_keep_options[] = {
    { "keep", .common = true, .help = "Leave the page open for `do`, until `close`" },
    { "page", WT_OPT_STRING, "NAME", .common = true, .help = "Which open page, where there are several" },
    { 0 },
};
// clang-format on

/* The commands */

static GStrv list_words(const WtArgs *args, const char *operand_prefix)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (const char *const *operand = wt_args_operands(args); operand_prefix && *operand;
         operand++) {
        g_autofree char *word = g_strconcat(operand_prefix, *operand, NULL);
        g_strv_builder_add(words, word);
    }
    wt_args_spell_flags(args, NULL, words);
    if (!operand_prefix)
        g_strv_builder_add_many(words, "--", wt_args_operands(args)[0], NULL);
    return g_strv_builder_end(words);
}

/* Takes over reply. */
static bool take_reply(WtOutcome *outcome, cJSON *reply)
{
    g_autoptr(cJSON) owned = reply;
    if (!reply)
        return false;
    outcome->status = wt_json_int(reply, "status");
    g_string_append(outcome->text, wt_json_text(reply, "text"));
    outcome->image = g_strdup(wt_json_string(reply, "image"));
    outcome->json = cJSON_DetachItemFromObjectCaseSensitive(reply, "json");
    return true;
}

bool wt_live_open(const WtArgs *args, WtOutcome *outcome, GError **error)
{
    if (!wt_args_has(args, "keep"))
        return wt_fail(error, WT_ERROR_USAGE, "--page goes with --keep");
    g_auto(GStrv) words = list_words(args, NULL);
    return take_reply(
        outcome, wt_pages_open(wt_args_string(args, "page"), (const char *const *)words, error));
}

static bool run_on_page(const WtArgs *args, WtOutcome *outcome, GError **error)
{
    wt_interrupt_install();
    g_auto(GStrv) words = list_words(args, "--step=");
    return take_reply(outcome, wt_pages_ask(wt_args_string(args, "page"), wt_args_get_command(args),
                                            (const char *const *)words, error));
}

/* The keeper */

/* Takes over result. Only a visit that has ended has a report. */
static bool take_result(WtVisit *visit, WtOutcome *outcome, WtResult *result, GError **error)
{
    bool ended = !wt_visit_is_open(visit);
    g_autofree char *report =
        g_build_filename(wt_json_text(wt_result_get_json(result), "runDir"), "report.html", NULL);
    bool written = ended && wt_html_write_report(result, error);
    wt_visit_print(visit, outcome->text, result, written ? report : NULL);
    wt_outcome_take(outcome, result);
    return written || !ended;
}

static bool carry_out(WtVisit *visit, const cJSON *request, WtOutcome *outcome, GError **error)
{
    g_autoptr(GPtrArray) list = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    WT_JSON_EACH(word, wt_json_get(request, "words"))
        g_ptr_array_add(list, word->valuestring);
    const char *const *words = (const char *const *)list->pdata;
    bool opens = wt_json_is(request, "command", "inspect");
    bool closes = wt_json_is(request, "command", "close");
    if (!opens && !wt_visit_is_open(visit))
        return wt_fail(error, WT_ERROR_USAGE, "the page is still being opened; try again");
    wt_pages_adopt_environment(request);
    WtResult *result = opens    ? wt_visit_open(visit, words, error)
                       : closes ? wt_visit_close(visit, words, error)
                                : wt_visit_do(visit, words, error);
    if (wt_visit_is_open(visit))
        wt_keeper_stay(WT_HOUR_MS);
    if (!result || !take_result(visit, outcome, result, error))
        return false;
    if (opens && wt_visit_is_open(visit))
        g_string_append_printf(outcome->text, "The page stays open for %s do STEP…, until close.\n",
                               wt_self_get_command());
    else if (!closes && !wt_visit_is_open(visit))
        g_string_append(outcome->text, "No page is left open.\n");
    return true;
}

static void answer(WtVisit *visit, const cJSON *request)
{
    g_auto(WtOutcome) outcome = { .text = g_string_new(NULL) };
    g_autoptr(GError) error = NULL;
    bool had_page = wt_visit_is_open(visit) || wt_json_is(request, "command", "inspect");
    if (!carry_out(visit, request, &outcome, &error)) {
        g_autofree char *masked = wt_mask_text(error->message);
        wt_text_set(&error->message, masked);
    }
    if (had_page && !wt_visit_is_open(visit))
        wt_keeper_end(NULL);
    wt_keeper_reply(wt_json_new("{status:%d,text:%s,image?:%s,json?:%J}", (int)outcome.status,
                                outcome.text->str, outcome.image, g_steal_pointer(&outcome.json)),
                    error);
}

/* A visit that nobody closes still leaves its report. */
static void close_unasked(WtVisit *visit)
{
    g_autoptr(WtResult) result = wt_visit_close(visit, (const char *[]){ NULL }, NULL);
    if (result)
        wt_html_write_report(result, NULL);
}

static bool run_keeper(const WtArgs *args, WtOutcome *outcome G_GNUC_UNUSED, GError **error)
{
    if (!wt_keeper_open(wt_args_operands(args)[0], error))
        return false;
    wt_keeper_allow_cancelling();
    g_autoptr(GPtrArray) options = wt_command_list_options(&wt_command_inspect);
    WtVisit *visit = wt_visit_new(options);
    for (const cJSON *request; (request = wt_keeper_next());) {
        answer(visit, request);
        if (wt_visit_is_open(visit) && !wt_visit_idle(visit))
            wt_keeper_end("was lost, since its browser ended unexpectedly");
    }
    if (wt_visit_is_open(visit))
        close_unasked(visit);
    wt_visit_free(visit);
    wt_keeper_close();
    return true;
}

const WtCommand wt_command_do = {
    .name = "do",
    .summary = "Do steps on the page that inspect --keep left open, and show what is new",
    .details = "It prints the verdict, then the URL, writes, text and controls that are new. A "
               "failed step leaves the page open. The page takes the dev server's hot updates, and "
               "an error that came since the last command fails this one. --save-journey keeps the "
               "steps that have passed since the page opened. --allow and --fail-on hold until "
               "the page is closed.",
    .example = "do 'fill:label=Nickname=Kit' 'click:text=Next' --expect 'text=Welcome'",
    .operands = "[STEP...]",
    .operand_name = "step",
    .max_operands = -1,
    .flags = WT_CMD_JSON | WT_CMD_MCP_TOOL,
    .options = { wt_keep_options + 1, wt_save_options },
    .borrowed = (const char *const[]){ "step", "steps-file", "expect", "persist", "keep-going",
                                       "allow", "fail-on", "update-baselines", NULL },
    .run = run_on_page,
};

const WtCommand wt_command_close = {
    .name = "close",
    .summary = "Close the open page, and write one report for the whole visit",
    .details = "The visit fails if the app went wrong during it, unless a command passed after an "
               "edit. A step or an expectation that missed fails it only if no later one passed.",
    .example = "close",
    .flags = WT_CMD_JSON | WT_CMD_MCP_TOOL,
    .options = { wt_keep_options + 1, wt_save_options },
    .run = run_on_page,
};

const WtCommand wt_command_keep_page = {
    .name = WT_PAGE_KEEPER_COMMAND,
    .summary = "Hold an open page for other commands",
    .operands = "PLACE",
    .min_operands = 1,
    .max_operands = 1,
    .flags = WT_CMD_HIDDEN,
    .run = run_keeper,
};
