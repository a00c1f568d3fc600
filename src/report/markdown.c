/* Text from a page goes only into code spans and fences, where it can neither link nor mention.
 * The limits keep a summary below the 65,536 characters of a GitHub comment. */
#include "base/text.h"
#include "report/summary.h"

#define FINDINGS_SHOWN 10
#define FINDING_BYTES 1200
#define ROWS_SHOWN 40

/* More backticks than any run of them in text, and at least `least`. */
static char *fence_for(const char *text, size_t least)
{
    for (const char *at = text; (at = strchr(at, '`')); at += strspn(at, "`"))
        least = MAX(least, strspn(at, "`") + 1);
    return g_strnfill(least, '`');
}

static void append_span(GString *page, const char *line, bool in_table)
{
    g_autofree char *fence = fence_for(line, 1);
    g_autoptr(GString) text = g_string_new(*line ? line : " ");
    if (in_table)
        g_string_replace(text, "|", "\\|", 0);
    const char *pad = fence[1] ? " " : "";
    g_string_append_printf(page, "%s%s%s%s%s", fence, pad, text->str, pad, fence);
}

static void append_finding(GString *page, const cJSON *suite, const cJSON *finding)
{
    g_autofree char *places = wt_summary_places(suite, finding, 5);
    if (*places) {
        g_string_append(page, "\nIn ");
        append_span(page, places, false);
        g_string_append(page, ":\n");
    }
    g_autofree char *whole = wt_summary_describe(finding);
    g_autofree char *text = wt_text_clip(whole, FINDING_BYTES);
    g_autofree char *fence = fence_for(text, 3);
    g_string_append_printf(page, "\n%stext\n%s\n%s\n", fence, text, fence);
}

static void append_findings(GString *page, const char *title, const cJSON *suite, WtLevel level,
                            const char *grouped)
{
    const char *lists[] = { wt_level_get_key(level), grouped };
    int count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        WT_JSON_EACH(finding, wt_json_get(suite, lists[i])) {
            if (++count == 1)
                g_string_append_printf(page, "\n### %s\n", title);
            if (count <= FINDINGS_SHOWN)
                append_finding(page, suite, finding);
        }
    }
    if (count > FINDINGS_SHOWN)
        g_string_append_printf(page, "\nThe report has %d more.\n", count - FINDINGS_SHOWN);
}

static void append_table(GString *page, const cJSON *suite)
{
    static const char *const outcomes[][2] = { { "failed", "❌" },
                                               { "flaky", "⚠️" },
                                               { "quarantined", "🚧" },
                                               { "skipped", "⏭️" },
                                               { "passed", "✅" } };
    int count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(outcomes); i++) {
        WT_JSON_EACH(entry, wt_json_get(suite, "entries")) {
            if (!wt_json_is(entry, "outcome", outcomes[i][0]) || ++count > ROWS_SHOWN)
                continue;
            if (count == 1)
                g_string_append(page, "\n| Result | Name | Time |\n|---|---|--:|\n");
            g_autofree char *label = wt_summary_label(entry);
            g_string_append_printf(page, "| %s %s | ", outcomes[i][1], outcomes[i][0]);
            append_span(page, label, true);
            g_string_append_printf(page, " | %.1f s |\n",
                                   wt_json_number(entry, "durationMs") / 1000);
        }
    }
    if (count > ROWS_SHOWN)
        g_string_append_printf(page, "\nThe report has %d more.\n", count - ROWS_SHOWN);
}

static void append_pass_rates(GString *page, const cJSON *suite)
{
    int count = 0;
    WT_JSON_EACH(rate, wt_json_get(suite, "passRates")) {
        if (wt_json_int(rate, "passed") == wt_json_int(rate, "runs") || ++count > ROWS_SHOWN)
            continue;
        g_autofree char *label = wt_summary_label(rate);
        g_string_append(page, count == 1 ? "\n### Pass rates under 100%\n\n- " : "- ");
        append_span(page, label, false);
        g_string_append_printf(page, ": %d of %d\n", wt_json_int(rate, "passed"),
                               wt_json_int(rate, "runs"));
    }
}

char *wt_summary_markdown(const WtResult *sealed)
{
    const cJSON *suite = wt_result_get_json(sealed);
    g_autofree char *headline = wt_summary_headline(suite);
    GString *page = g_string_new(NULL);
    g_string_printf(page, "## %s web-tester: %s\n", wt_json_true(suite, "ok") ? "✅" : "❌",
                    headline);
    append_findings(page, "Why it failed", suite, WT_PROBLEM, "failureCauses");
    append_pass_rates(page, suite);
    append_table(page, suite);
    append_findings(page, "Warnings", suite, WT_WARNING, "warningCauses");
    return g_string_free(page, FALSE);
}
