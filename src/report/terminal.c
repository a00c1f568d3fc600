#include "report/terminal.h"

#include "base/list.h"
#include "base/text.h"
#include "base/url.h"
#include "flow/policy.h"
#include "report/picture.h"

#define FAILURE_BYTES 1500
#define WARNING_BYTES 900
#define MESSAGE_BYTES 260
#define DETAIL_BYTES 170
#define MOST_DETAILS 6
#define TARGET_BYTES 50
#define VALUE_BYTES 300

typedef struct {
    const cJSON *finding;
    char *text;
    bool shown;
} Item;

static void item_free(void *data)
{
    g_free(((Item *)data)->text);
    g_free(data);
}

char *wt_terminal_describe_finding(const WtResult *result, const cJSON *finding)
{
    const cJSON *steps = wt_json_get(wt_result_get_json(result), "steps");
    WtCause cause = wt_json_finding_cause(finding);
    const char *message = wt_json_text(finding, "message");
    const char *kind = wt_json_text(finding, "kind");
    int number = wt_json_int(finding, "step");
    const cJSON *step = number ? cJSON_GetArrayItem(steps, number - 1) : NULL;
    g_autofree char *action = wt_text_line(wt_json_text(step, "text"), 70);
    if (g_str_equal(kind, wt_kinds[WT_KIND_PAGE_ERRORS].name))
        return step ? g_strdup_printf("step %d %s threw %s", number, action, message)
                    : g_strconcat("the page threw ", message, NULL);
    if (g_str_equal(kind, wt_kinds[WT_KIND_CAUGHT_ERRORS].name))
        return step ? g_strdup_printf("step %d %s crashed, and the page caught it: %s", number,
                                      action, message)
                    : g_strconcat("the page caught a crash: ", message, NULL);
    if (g_str_equal(kind, wt_kinds[WT_KIND_LATE_ERRORS].name))
        return g_strconcat("a timer that was still pending threw ", message, NULL);
    bool from_server = g_str_equal(kind, wt_kinds[WT_KIND_HTTP_5XX].name) ||
                       g_str_equal(kind, wt_kinds[WT_KIND_SERVER_ERRORS].name);
    if (step && from_server && wt_json_get(finding, "source"))
        return g_strdup_printf("step %d %s: %s", number, action, message);
    if (cause == WT_CAUSE_EXPECTATION)
        return g_strconcat("expectation ", message, NULL);
    const char *label =
        g_str_equal(kind, wt_kinds[WT_KIND_CONSOLE_ERRORS].name) ? "console error: " : "";
    /* These messages start with the step's own text, and so read on from its number. */
    if (step &&
        (cause == WT_CAUSE_STEP || cause == WT_CAUSE_NO_EFFECT || cause == WT_CAUSE_AMBIGUOUS))
        return g_strdup_printf("step %d %s", number, message);
    return step ? g_strdup_printf("step %d: %s%s", number, label, message)
                : g_strconcat(label, message, NULL);
}

/* A long step keeps its start, and the words on what went wrong. */
static char *shorten(const char *text)
{
    g_autofree char *line = wt_text_line(text, G_MAXINT);
    size_t length = strlen(line);
    if (length <= MESSAGE_BYTES)
        return g_steal_pointer(&line);
    g_autofree char *start = wt_text_clip(line, MESSAGE_BYTES * 2 / 3);
    return g_strconcat(start, g_utf8_find_next_char(line + length - MESSAGE_BYTES / 3, NULL), NULL);
}

static void add_items(GPtrArray *items, const WtResult *result, WtLevel level)
{
    WT_JSON_EACH(finding, wt_json_findings(wt_result_get_json(result), level)) {
        g_autofree char *described = wt_terminal_describe_finding(result, finding);
        g_autofree char *line = shorten(described);
        GString *text = g_string_new(line);
        if (wt_json_int(finding, "count") > 1)
            g_string_append_printf(text, " (%d times)", wt_json_int(finding, "count"));
        int count = 0;
        WT_JSON_EACH(detail, wt_json_get(finding, "details")) {
            g_autofree char *shown =
                wt_text_line(detail->valuestring ? detail->valuestring : "", DETAIL_BYTES);
            if (count++ < MOST_DETAILS)
                g_string_append_printf(text, "\n   %s", shown);
        }
        g_ptr_array_add(
            items, g_memdup2(&(Item){ finding, .text = g_string_free(text, FALSE) }, sizeof(Item)));
    }
}

/* The first of each kind comes before the second of any, so that noise cannot bury a cause. */
static void choose(const GPtrArray *items, bool firsts, int *room)
{
    const char *last_kind = "";
    WT_EACH(Item, item, items) {
        const char *kind = wt_json_text(item->finding, "kind");
        int size = (int)strlen(item->text) + (int)sizeof "warning: ";
        if (!item->shown && (!firsts || !g_str_equal(kind, last_kind)) && size <= *room) {
            item->shown = true;
            *room -= size;
        }
        last_kind = kind;
    }
}

static void print_items(GString *text, const GPtrArray *items, bool numbered)
{
    int shown = 0;
    WT_EACH(const Item, item, items) {
        if (!item->shown)
            continue;
        shown++;
        if (numbered)
            g_string_append_printf(text, "%d. %s\n", shown, item->text);
        else
            g_string_append_printf(text, "warning: %s\n", item->text);
    }
    int left = (int)items->len - shown;
    if (left)
        g_string_append_printf(text, "and %d more %s%s in result.json\n", left,
                               numbered ? "problem" : "warning", wt_plural(left));
}

static void print_verdict(GString *text, const cJSON *result)
{
    const char *name = wt_json_string(result, "name");
    g_autofree char *target =
        wt_text_line(name ? name : wt_json_text(result, "target"), TARGET_BYTES);
    g_autofree char *device = wt_text_line(wt_json_text(result, "device"), 20);
    bool ok = wt_json_true(result, "ok");
    g_string_append_printf(text, "%s %s", ok ? "PASS" : "FAIL", target);
    const char *landed = wt_json_string(result, "landedUrl");
    if (landed) {
        g_autofree char *shown = wt_text_line(
            wt_url_shorten(landed, wt_json_text(result, "requestedUrl")), TARGET_BYTES);
        g_string_append_printf(text, " -> %s", shown);
    }
    if (g_str_equal(device, "custom"))
        g_string_append_printf(text, " at %dx%d", wt_json_int(result, "viewport.width"),
                               wt_json_int(result, "viewport.height"));
    else if (!g_str_equal(device, "desktop"))
        g_string_append_printf(text, " on %s", device);

    int steps = 0, stopped = 0, judged = 0;
    bool skipped = false;
    WT_JSON_EACH(step, wt_json_get(result, "steps")) {
        steps++;
        judged += wt_json_true(step, "model.judgment");
        skipped |= wt_json_true(step, "skipped");
        if (!skipped)
            stopped = steps;
    }
    int problems = cJSON_GetArraySize(wt_json_findings(result, WT_PROBLEM));
    int expectations = cJSON_GetArraySize(wt_json_get(result, "expectations"));
    if (ok)
        g_string_append_printf(text, ": %d step%s, %d expectation%s", steps, wt_plural(steps),
                               expectations, wt_plural(expectations));
    else if (wt_json_true(result, "interrupted"))
        g_string_append(text, ": interrupted");
    else
        g_string_append_printf(text, ": %d problem%s", problems, wt_plural(problems));
    int ran = wt_json_int(result, "changes.totals.ran");
    int changed = ran + wt_json_int(result, "changes.totals.notRun");
    int unseen = wt_json_int(result, "changes.totals.notObservable");
    if (ok && changed)
        g_string_append_printf(text, ", %d of %d changed line%s ran", ran, changed,
                               wt_plural(changed));
    if (ok && unseen)
        g_string_append_printf(text, ", %d changed file%s not observable", unseen,
                               wt_plural(unseen));
    if (ok && judged)
        g_string_append_printf(text, ", %d judged by a model", judged);
    if (skipped && stopped)
        g_string_append_printf(text, ", stopped at step %d of %d", stopped, steps);
    int tenths = (wt_json_int(result, "durationMs") + 50) / 100;
    g_string_append_printf(text, " (%d.%d s)\n", tenths / 10, tenths % 10);
}

static void print_outputs(GString *text, const cJSON *result, int *room)
{
    WT_JSON_EACH(step, wt_json_get(result, "steps")) {
        if (wt_json_string(step, "output"))
            g_string_append_printf(text, "%s\n", wt_json_text(step, "output"));
        if (!wt_json_is(step, "step.kind", "eval") || !wt_json_get(step, "evalResult"))
            continue;
        g_autofree char *value = wt_json_print(wt_json_get(step, "evalResult"));
        g_autofree char *shown = wt_text_line(value, VALUE_BYTES);
        if ((*room -= (int)strlen(shown) + (int)sizeof "step 1 eval: ") >= 0)
            g_string_append_printf(text, "step %d eval: %s\n", wt_json_int(step, "index"), shown);
    }
    WT_JSON_EACH(note, wt_json_get(result, "notes"))
        g_string_append_printf(text, "%s\n", note->valuestring);
    if (wt_json_string(result, "summary"))
        g_string_append_printf(text, "model's diagnosis: %s\n", wt_json_text(result, "summary"));
}

void wt_terminal_print_accept(GString *text, const cJSON *owner)
{
    g_autofree char *command = wt_text_printable(wt_json_text(owner, "accept"));
    if (*command)
        g_string_append_printf(text, "if the new look is right: %s\n", command);
}

/* The pictures that steps asked for, and that of a failure. The caller frees. */
static char *list_pictures(const WtResult *result)
{
    const cJSON *json = wt_result_get_json(result);
    g_autofree char *failure = wt_picture_find_failure(result);
    GString *text = g_string_new(NULL);
    WT_JSON_EACH(step, wt_json_get(json, "steps")) {
        bool asked =
            wt_json_is(step, "step.kind", "look") || wt_json_is(step, "step.kind", "screenshot");
        const char *name = wt_json_string(step, "screenshot");
        if (!asked || !name || !wt_json_true(step, "ok"))
            continue;
        g_autofree char *path = g_canonicalize_filename(name, wt_json_text(json, "runDir"));
        g_string_append_printf(text, "step %d picture: %s\n", wt_json_int(step, "index"), path);
    }
    if (failure)
        g_string_append_printf(text, "picture: %s\n", failure);
    return g_string_free(text, FALSE);
}

void wt_terminal_print_run(GString *text, const WtResult *result, const char *report_path)
{
    gsize start = text->len;
    print_verdict(text, wt_result_get_json(result));
    g_autoptr(GPtrArray) problems = g_ptr_array_new_with_free_func(item_free);
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(item_free);
    add_items(problems, result, WT_PROBLEM);
    add_items(warnings, result, WT_WARNING);
    g_autofree char *pictures = list_pictures(result);
    /* Paths get room for the report and one picture. The user asked for any further ones. */
    size_t paths = (report_path ? strlen(report_path) : 0) + strcspn(pictures, "\n");
    int room = problems->len ? FAILURE_BYTES - (int)(text->len - start + paths) : WARNING_BYTES;
    /* The first problem is shown whatever its size. */
    room = MAX(room, problems->len
                         ? (int)strlen(((Item *)problems->pdata[0])->text) + (int)sizeof "warning: "
                         : 0);
    choose(problems, true, &room);
    choose(warnings, true, &room);
    choose(problems, false, &room);
    choose(warnings, false, &room);
    print_items(text, problems, true);
    print_items(text, warnings, false);
    room += problems->len ? 0 : WARNING_BYTES;
    print_outputs(text, wt_result_get_json(result), &room);
    wt_terminal_print_accept(text, wt_result_get_json(result));
    g_string_append(text, pictures);
    if (report_path)
        g_string_append_printf(text, "%s\n", report_path);
}
