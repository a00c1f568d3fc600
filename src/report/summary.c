#include "report/summary.h"

#include "base/text.h"
#include "report/terminal.h"

#define CAUSES_BYTES 1000 /* the terminal's share for each of these, counted from its start */
#define EXCUSED_BYTES 1200
#define WARNINGS_BYTES 1400
#define MESSAGE_BYTES 220
#define DETAIL_BYTES 160
#define DETAILS_SHOWN 3
#define EXCUSED_SHOWN 3
#define ACCEPTS_SHOWN 3
#define RATES_SHOWN 5
#define LABEL_BYTES 200
#define PLACE_BYTES 60

static const char *noun_of(const cJSON *suite)
{
    const char *usual = wt_json_is(suite, "kind", "sweep")   ? "page"
                        : wt_json_is(suite, "kind", "suite") ? "journey"
                                                             : "check";
    WT_JSON_EACH(entry, wt_json_get(suite, "entries"))
        if (!wt_json_is(entry, "kind", usual))
            return "check";
    return usual;
}

char *wt_summary_counts(const cJSON *suite)
{
    /* A health check has no entries to count. */
    if (wt_json_string(suite, "headline"))
        return g_strdup(wt_json_text(suite, "headline"));
    int total = wt_json_int(suite, "total");
    int failed = wt_json_int(suite, "failed");
    int passed = wt_json_int(suite, "passed");
    GString *line = g_string_new(NULL);
    if (passed < total)
        g_string_append_printf(line, "%d of ", failed ? failed : passed);
    g_string_append_printf(line, "%d %s%s", total, noun_of(suite), wt_plural(total));
    if (passed < total || !wt_json_true(suite, "ok"))
        g_string_append(line, failed ? " failed" : " passed");
    static const char *const counts[] = { "flaky", "quarantined", "skipped" };
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        if (wt_json_int(suite, counts[i]))
            g_string_append_printf(line, ", %d %s", wt_json_int(suite, counts[i]), counts[i]);
    int problems = cJSON_GetArraySize(wt_json_findings(suite, WT_PROBLEM));
    if (problems)
        g_string_append_printf(line, ", %d other problem%s", problems, wt_plural(problems));
    if (wt_json_true(suite, "interrupted"))
        g_string_append(line, ", interrupted");
    if (wt_json_get(suite, "shard"))
        g_string_append_printf(line, ", shard %d/%d", wt_json_int(suite, "shard.index"),
                               wt_json_int(suite, "shard.count"));
    return g_string_free(line, FALSE);
}

char *wt_summary_headline(const cJSON *suite)
{
    g_autofree char *counts = wt_summary_counts(suite);
    return g_strdup_printf("%s %s (%.1f s)", wt_json_true(suite, "ok") ? "PASS" : "FAIL", counts,
                           wt_json_number(suite, "durationMs") / 1000);
}

char *wt_summary_label(const cJSON *entry)
{
    const char *device = wt_json_string(entry, "device");
    g_autofree char *label =
        g_strconcat(wt_json_text(entry, "name"), device ? " on " : NULL, device, NULL);
    return wt_text_line(label, LABEL_BYTES);
}

char *wt_summary_places(const cJSON *suite, const cJSON *cause, int shown)
{
    GString *text = g_string_new(NULL);
    int count = 0;
    WT_JSON_EACH(position, wt_json_get(cause, "entries")) {
        if (++count > shown)
            continue;
        g_autofree char *label =
            wt_summary_label(cJSON_GetArrayItem(wt_json_get(suite, "entries"), position->valueint));
        g_autofree char *brief = wt_text_clip(label, PLACE_BYTES);
        g_string_append_printf(text, "%s%s", count > 1 ? ", " : "", brief);
    }
    if (count > shown)
        g_string_append_printf(text, " and %d more", count - shown);
    return g_string_free(text, FALSE);
}

const char *wt_summary_get_text(const cJSON *finding)
{
    return wt_json_text(finding, wt_json_string(finding, "text") ? "text" : "message");
}

char *wt_summary_describe(const cJSON *finding)
{
    g_autofree char *message = wt_text_line(wt_summary_get_text(finding), 1000);
    g_autoptr(GString) text = g_string_new(message);
    WT_JSON_EACH(detail, wt_json_get(finding, "details"))
        if (cJSON_IsString(detail))
            g_string_append_printf(text, "\n%s", detail->valuestring);
    g_autofree char *place = g_strdup_printf("\n%s:%d", wt_json_text(finding, "source.file"),
                                             wt_json_int(finding, "source.line"));
    if (wt_json_string(finding, "source.file") && !strstr(text->str, place + 1))
        g_string_insert(text, (gssize)strlen(message), place);
    return wt_text_printable(text->str);
}

const cJSON *wt_summary_get_problems(const cJSON *entry)
{
    const cJSON *problems = wt_json_findings(entry, WT_PROBLEM);
    if (wt_json_first(problems))
        return problems;
    problems = NULL;
    WT_JSON_EACH(attempt, wt_json_get(entry, "failedAttempts"))
        problems = wt_json_findings(attempt, WT_PROBLEM);
    return problems;
}

/* Lines that share one budget of bytes. The first always shows; the rest are counted. */
typedef struct {
    GString *text;
    size_t limit; /* the length that text may reach */
    int shown, hidden;
} Section;

static void offer(Section *section, const char *lines)
{
    if (section->hidden ||
        (section->shown && section->text->len + strlen(lines) > section->limit)) {
        section->hidden++;
        return;
    }
    section->shown++;
    g_string_append(section->text, lines);
}

static void offer_finding(Section *section, const cJSON *suite, const cJSON *finding, bool failure)
{
    if (section->hidden) {
        section->hidden++;
        return;
    }
    g_autoptr(GString) block = g_string_new("warning: ");
    if (failure)
        g_string_printf(block, "%d. ", section->shown + 1);
    g_autofree char *places = wt_summary_places(suite, finding, failure ? 3 : 2);
    g_autofree char *description = wt_summary_describe(finding);
    g_auto(GStrv) lines = g_strsplit(description, "\n", 0);
    g_autofree char *message = wt_text_line(lines[0] ? lines[0] : "", MESSAGE_BYTES);
    g_string_append(block, message);
    for (int i = 1; failure && lines[0] && lines[i] && i <= DETAILS_SHOWN; i++) {
        g_autofree char *detail = wt_text_line(lines[i], DETAIL_BYTES);
        g_string_append_printf(block, "\n   %s", detail);
    }
    if (*places)
        g_string_append_printf(block, failure ? "\n   in %s" : " (in %s)", places);
    offer(section, g_string_append_c(block, '\n')->str);
}

static void append_findings(GString *text, size_t limit, const cJSON *suite, bool failures)
{
    Section section = { .text = text, .limit = limit };
    WT_JSON_EACH(finding, wt_json_findings(suite, failures ? WT_PROBLEM : WT_WARNING))
        offer_finding(&section, suite, finding, failures);
    WT_JSON_EACH(cause, wt_json_get(suite, failures ? "failureCauses" : "warningCauses"))
        offer_finding(&section, suite, cause, failures);
    if (section.hidden)
        g_string_append_printf(text, "and %d more %s%s\n", section.hidden,
                               failures ? "cause" : "warning", wt_plural(section.hidden));
}

/* The headline has their number, so those that do not fit need no line. */
static void append_excused(GString *text, size_t limit, const cJSON *suite)
{
    Section section = { .text = text, .limit = limit };
    WT_JSON_EACH(entry, wt_json_get(suite, "entries")) {
        bool flaky = wt_json_is(entry, "outcome", "flaky");
        if (section.shown == EXCUSED_SHOWN ||
            !(flaky || wt_json_is(entry, "outcome", "quarantined")))
            continue;
        g_autofree char *label = wt_summary_label(entry);
        g_autofree char *whole =
            g_strdup_printf("%s: %s %s: %s", wt_json_text(entry, "outcome"), label,
                            flaky ? "passed only on a retry" : "failed",
                            wt_summary_get_text(wt_json_first(wt_summary_get_problems(entry))));
        g_autofree char *brief = wt_text_line(whole, DETAIL_BYTES);
        g_autofree char *line = g_strconcat(brief, "\n", NULL);
        offer(&section, line);
    }
}

/* One entry's own command is the quickest. For several, the suite's does them all. */
static void append_accept(GString *text, const cJSON *suite)
{
    int count = 0;
    WT_JSON_EACH(entry, wt_json_get(suite, "entries"))
        count += wt_json_get(entry, "accept") != NULL;
    if (count > 1 && wt_json_get(suite, "accept")) {
        wt_terminal_print_accept(text, suite);
        return;
    }
    int left = ACCEPTS_SHOWN;
    WT_JSON_EACH(entry, wt_json_get(suite, "entries"))
        if (wt_json_get(entry, "accept") && left-- > 0)
            wt_terminal_print_accept(text, entry);
}

/* A line for each journey that did not always pass, and one for the rest. */
static void append_pass_rates(GString *text, const cJSON *suite)
{
    int unsteady = 0, steady = 0;
    WT_JSON_EACH(rate, wt_json_get(suite, "passRates")) {
        int passed = wt_json_int(rate, "passed"), runs = wt_json_int(rate, "runs");
        steady += passed == runs;
        if (passed == runs || ++unsteady > RATES_SHOWN)
            continue;
        g_autofree char *label = wt_summary_label(rate);
        g_string_append_printf(text, "pass rate: %d%% (%d of %d) for %s\n", 100 * passed / runs,
                               passed, runs, label);
    }
    if (unsteady > RATES_SHOWN)
        g_string_append_printf(text, "pass rate: under 100%% for %d more\n",
                               unsteady - RATES_SHOWN);
    if (steady)
        g_string_append_printf(text, "pass rate: 100%% for %d%s journey%s\n", steady,
                               unsteady ? " other" : "", wt_plural(steady));
}

void wt_summary_append_terminal(GString *text, const WtResult *sealed, const char *page)
{
    const cJSON *suite = wt_result_get_json(sealed);
    size_t start = text->len;
    g_autofree char *headline = wt_summary_headline(suite);
    g_string_append_printf(text, "%s\n", headline);
    append_findings(text, start + CAUSES_BYTES, suite, true);
    append_excused(text, start + EXCUSED_BYTES, suite);
    append_findings(text, start + WARNINGS_BYTES, suite, false);
    append_accept(text, suite);
    append_pass_rates(text, suite);
    if (page)
        g_string_append_printf(text, "%s\n", page);
}
