#include "report/verification.h"

#include "base/text.h"
#include "report/document.h"
#include "report/summary.h"

#define OUTPUT_BYTES 1600
#define COUNT_BYTES 45 /* for each line that counts what found no room */
#define MESSAGE_BYTES 260
#define DETAIL_BYTES 170
#define COMMAND_BYTES 600
#define MOST_DETAILS 4

typedef struct {
    GString *text;
    int room;
    const cJSON *result;
} Output;

static void append_line(GString *text, const char *lead, const char *line, size_t limit)
{
    g_autofree char *shown = wt_text_line(line, limit);
    g_string_append_printf(text, "%s%s\n", lead, shown);
}

static void append_verdict(GString *text, const cJSON *result)
{
    int problems = cJSON_GetArraySize(wt_json_findings(result, WT_PROBLEM)) +
                   cJSON_GetArraySize(wt_json_get(result, "failureCauses"));
    int reached = cJSON_GetArraySize(wt_json_get(result, "reached"));
    int all = reached + cJSON_GetArraySize(wt_json_get(result, "unproven"));
    int ran = wt_json_int(result, "changes.totals.ran");
    int lines = ran + wt_json_int(result, "changes.totals.notRun");
    int checks = wt_json_int(result, "passed");
    g_string_append(text, wt_verdict_name(result));
    if (wt_json_true(result, "interrupted"))
        g_string_append(text, " interrupted");
    else if (problems)
        g_string_append_printf(text, " %d problem%s", problems, wt_plural(problems));
    else if (reached < all)
        g_string_append_printf(text, " %d of %d change%s reached", reached, all, wt_plural(all));
    else
        g_string_append_printf(text, " %d change%s reached", all, wt_plural(all));
    if (lines)
        g_string_append_printf(text, ", %d of %d changed line%s ran", ran, lines, wt_plural(lines));
    if (checks)
        g_string_append_printf(text, ", %d known check%s passed", checks, wt_plural(checks));
    g_string_append_printf(text, " (%.1f s)\n", wt_json_number(result, "durationMs") / 1000);
}

static void append_details(GString *text, const cJSON *result, const cJSON *finding)
{
    int count = 0;
    WT_JSON_EACH(detail, wt_json_get(finding, "details"))
        if (count++ < MOST_DETAILS && cJSON_IsString(detail))
            append_line(text, "   ", detail->valuestring, DETAIL_BYTES);
    WT_JSON_EACH(fault, wt_json_get(result, "faults")) {
        const char *command = wt_json_text(fault, "rerun");
        /* Half a command is of no use. */
        if (wt_json_is(fault, "message", wt_json_text(finding, "message")))
            append_line(text, "   ",
                        strlen(command) > COMMAND_BYTES ? "its command is in the report" : command,
                        COMMAND_BYTES);
    }
}

static void describe_problem(GString *text, const cJSON *result, const cJSON *problem, int number)
{
    g_autofree char *lead = g_strdup_printf("%d. ", number);
    bool is_known_check = wt_json_get(problem, "entries") != NULL;
    g_autofree char *checks = is_known_check ? wt_summary_places(result, problem, 3) : NULL;
    g_autofree char *line = checks ? g_strconcat(checks, ": ", wt_json_text(problem, "text"), NULL)
                                   : g_strdup(wt_json_text(problem, "message"));
    append_line(text, lead, line, MESSAGE_BYTES);
    append_details(text, result, problem);
}

static char *name_change(const cJSON *change)
{
    const char *function = wt_json_string(change, "function");
    return g_strconcat(wt_json_text(change, "place"), function ? " in " : NULL, function, NULL);
}

static void describe_unproven(GString *text, const cJSON *result G_GNUC_UNUSED, const cJSON *change,
                              int number G_GNUC_UNUSED)
{
    g_autofree char *name = name_change(change);
    g_autofree char *line = g_strconcat(name, " ", wt_json_text(change, "reason"), NULL);
    append_line(text, "unproven: ", line, MESSAGE_BYTES);
}

static void describe_reached(GString *text, const cJSON *result G_GNUC_UNUSED, const cJSON *change,
                             int number G_GNUC_UNUSED)
{
    g_autofree char *name = name_change(change);
    g_autoptr(GString) line = g_string_new(name);
    const char *url = wt_json_string(change, "url");
    g_string_append_printf(line, ": %s", url ? url : "a known check");
    if (wt_json_string(change, "colorScheme"))
        g_string_append_printf(line, " (%s)", wt_json_text(change, "colorScheme"));
    WT_JSON_EACH(step, wt_json_get(change, "steps"))
        g_string_append_printf(line, ", %s", step->valuestring);
    append_line(text, "reached ", line->str, MESSAGE_BYTES);
    if (wt_json_string(change, "text"))
        append_line(text, "   shows: ", wt_json_text(change, "text"), DETAIL_BYTES);
    if (wt_json_string(change, "stopped"))
        append_line(text, "   not sent: ", wt_json_text(change, "stopped"), DETAIL_BYTES);
}

static void describe_warning(GString *text, const cJSON *result G_GNUC_UNUSED, const cJSON *warning,
                             int number G_GNUC_UNUSED)
{
    append_line(text, "warning: ", wt_json_text(warning, "message"), MESSAGE_BYTES);
}

static void describe_advice(GString *text, const cJSON *result G_GNUC_UNUSED, const cJSON *advice,
                            int number G_GNUC_UNUSED)
{
    append_line(text, "try: ", advice->valuestring, DETAIL_BYTES);
}

typedef void (*Describe)(GString *text, const cJSON *result, const cJSON *item, int number);

/* Leaves `kept` bytes for what follows. The first item of all is shown whatever its size. */
static void append_items(Output *output, const cJSON *items, Describe describe, const char *noun,
                         int kept)
{
    int number = 0;
    int left = 0;
    WT_JSON_EACH(item, items) {
        g_autoptr(GString) text = g_string_new(NULL);
        describe(text, output->result, item, ++number);
        bool is_first = describe == describe_problem && number == 1;
        if (!is_first && (left || (int)text->len > output->room - kept - COUNT_BYTES)) {
            left++;
            continue;
        }
        g_string_append(output->text, text->str);
        output->room -= (int)text->len;
    }
    if (left && noun && output->room >= COUNT_BYTES) {
        g_string_append_printf(output->text, "and %d more %s in the report\n", left, noun);
        output->room -= COUNT_BYTES;
    }
}

/* Those of the known checks, and then the search's. The caller frees. */
static cJSON *join(const cJSON *first, const cJSON *second)
{
    cJSON *both = first ? cJSON_Duplicate(first, true) : cJSON_CreateArray();
    WT_JSON_EACH(item, second)
        wt_json_push(both, "%j", item);
    return both;
}

void wt_verification_print(GString *text, const WtResult *sealed, const char *page)
{
    const cJSON *result = wt_result_get_json(sealed);
    gsize start = text->len;
    append_verdict(text, result);
    Output output = { text, OUTPUT_BYTES - (int)(text->len - start + (page ? strlen(page) + 1 : 0)),
                      result };
    g_autoptr(cJSON) problems =
        join(wt_json_get(result, "failureCauses"), wt_json_findings(result, WT_PROBLEM));
    g_autoptr(cJSON) warnings =
        join(wt_json_findings(result, WT_WARNING), wt_json_get(result, "warningCauses"));
    int for_warnings = warnings->child ? 250 : 0;
    append_items(&output, problems, describe_problem, "problems", 0);
    append_items(&output, wt_json_get(result, "unproven"), describe_unproven, "unproven",
                 problems->child ? 0 : 600);
    append_items(&output, wt_json_get(result, "advice"), describe_advice, NULL, 0);
    if (!problems->child)
        append_items(&output, wt_json_get(result, "reached"), describe_reached, "reached",
                     for_warnings + 100);
    append_items(&output, warnings, describe_warning, "warnings", 0);
    WT_JSON_EACH(note, wt_json_get(result, "notes"))
        append_line(text, "", note->valuestring, 100);
    if (page)
        g_string_append_printf(text, "%s\n", page);
}

bool wt_verification_write_page(const WtResult *sealed, const char *path, GError **error)
{
    const cJSON *result = wt_result_get_json(sealed);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *title = g_strconcat(wt_verdict_name(result), " verify", NULL);
    g_autoptr(cJSON) data = cJSON_Duplicate(result, true);
    wt_json_set(data, "{verdict:%s}", wt_verdict_name(result));
    g_autoptr(WtDocument) document = wt_document_new("verify", title, data);
    g_autoptr(GString) plain = g_string_new(NULL);
    wt_verification_print(plain, sealed, NULL);
    wt_document_set_plain_text(document, plain->str);
    static const char *const lists[] = { "faults", "reached" };
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        WT_JSON_EACH(item, wt_json_get(result, lists[i]))
            if (wt_json_string(item, "screenshot"))
                wt_document_embed(document, folder, wt_json_string(item, "screenshot"));
    return wt_document_write(document, path, error);
}
