/* JUnit XML as Maven's Surefire writes it, which is what CI services read. */
#include "base/text.h"
#include "report/summary.h"

/* XML 1.0 has no way to write control codes or the two non-characters. */
static void append_escaped(GString *xml, const char *text)
{
    g_autofree char *printable = wt_text_printable(text);
    g_autoptr(GString) legal = g_string_new(printable);
    g_string_replace(legal, "\xef\xbf\xbe", "", 0);
    g_string_replace(legal, "\xef\xbf\xbf", "", 0);
    g_autofree char *escaped = g_markup_escape_text(legal->str, -1);
    g_string_append(xml, escaped);
}

static void append_attribute(GString *xml, const char *name, const char *value)
{
    g_autofree char *line = wt_text_line(value, 1000);
    g_string_append_printf(xml, " %s=\"", name);
    append_escaped(xml, line);
    g_string_append_c(xml, '"');
}

static void append_time(GString *xml, const cJSON *timed)
{
    char seconds[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(seconds, sizeof seconds, "%.3f", wt_json_number(timed, "durationMs") / 1000);
    append_attribute(xml, "time", seconds);
}

static void append_findings(GString *xml, const char *prefix, const cJSON *findings)
{
    WT_JSON_EACH(finding, findings) {
        g_autofree char *description = wt_summary_describe(finding);
        g_string_append(xml, prefix);
        append_escaped(xml, description);
        g_string_append_c(xml, '\n');
    }
}

/* Surefire's elements for retries hold their text one level down. */
static void append_failure(GString *xml, const char *tag, const cJSON *problems)
{
    bool retry = !g_str_equal(tag, "failure");
    g_string_append_printf(xml, "      <%s", tag);
    append_attribute(xml, "message", wt_summary_get_text(wt_json_first(problems)));
    append_attribute(xml, "type", wt_json_text(wt_json_first(problems), "kind"));
    g_string_append(xml, retry ? "><stackTrace>" : ">");
    append_findings(xml, "", problems);
    g_string_append_printf(xml, "%s</%s>\n", retry ? "</stackTrace>" : "", tag);
}

static void append_output(GString *xml, const cJSON *suite, const cJSON *entry)
{
    const char *picture = wt_json_true(entry, "ok") ? NULL : wt_json_string(entry, "screenshot");
    const cJSON *warnings = wt_json_findings(entry, WT_WARNING);
    if (!picture && !wt_json_first(warnings))
        return;
    g_string_append(xml, "      <system-out>");
    append_findings(xml, "warning: ", warnings);
    if (picture) {
        /* GitLab finds an attachment only by its path from the checkout. */
        g_autofree char *path = g_canonicalize_filename(picture, wt_json_text(suite, "runDir"));
        g_autofree char *folder = g_get_current_dir();
        const char *below = wt_text_after(path, folder);
        g_string_append(xml, "[[ATTACHMENT|");
        append_escaped(xml, below && *below == '/' ? below + 1 : path);
        g_string_append(xml, "]]\n");
    }
    g_string_append(xml, "</system-out>\n");
}

static void append_case(GString *xml, const cJSON *suite, const cJSON *entry)
{
    g_autofree char *label = wt_summary_label(entry);
    g_autofree char *class = g_strconcat("web-tester.", wt_json_text(entry, "kind"), NULL);
    g_string_append(xml, "    <testcase");
    append_attribute(xml, "name", label);
    append_attribute(xml, "classname", class);
    append_time(xml, entry);
    g_string_append(xml, ">\n");

    const cJSON *problems = wt_json_findings(entry, WT_PROBLEM);
    bool quarantined = wt_json_is(entry, "outcome", "quarantined");
    if (quarantined || wt_json_is(entry, "outcome", "skipped")) {
        g_autofree char *why =
            g_strconcat("quarantined: ", wt_summary_get_text(wt_json_first(problems)), NULL);
        g_string_append(xml, "      <skipped");
        append_attribute(xml, "message", quarantined ? why : "the suite stopped before it");
        g_string_append(xml, "/>\n");
    } else {
        bool ok = wt_json_true(entry, "ok");
        if (!ok)
            append_failure(xml, "failure", problems);
        WT_JSON_EACH(attempt, wt_json_get(entry, "failedAttempts"))
            append_failure(xml, ok ? "flakyFailure" : "rerunFailure",
                           wt_json_findings(attempt, WT_PROBLEM));
    }
    append_output(xml, suite, entry);
    g_string_append(xml, "    </testcase>\n");
}

/* A suite that failed with no failed entry must not read as green. NULL if there is no need. */
static cJSON *own_case(const cJSON *suite)
{
    const cJSON *problems = wt_json_findings(suite, WT_PROBLEM);
    if (!wt_json_first(problems) && (wt_json_true(suite, "ok") || wt_json_int(suite, "failed")))
        return NULL;
    g_autoptr(cJSON) stopped =
        wt_json_new("[{kind:'interrupted',message:'the suite stopped before its end'}]");
    return wt_json_new("{name:'the whole suite',kind:'suite',problems:%j}",
                       wt_json_first(problems) ? problems : stopped);
}

char *wt_summary_junit(const WtResult *sealed)
{
    const cJSON *suite = wt_result_get_json(sealed);
    g_autoptr(cJSON) own = own_case(suite);
    g_autoptr(GString) totals = g_string_new(NULL);
    g_autofree char *name = g_strconcat("web-tester ", wt_json_text(suite, "kind"), NULL);
    append_attribute(totals, "name", name);
    g_string_append_printf(totals, " tests=\"%d\" failures=\"%d\" errors=\"0\" skipped=\"%d\"",
                           wt_json_int(suite, "total") + !!own,
                           wt_json_int(suite, "failed") + !!own,
                           wt_json_int(suite, "skipped") + wt_json_int(suite, "quarantined"));
    append_time(totals, suite);

    GString *xml = g_string_new("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    g_string_append_printf(xml, "<testsuites%s>\n  <testsuite%s", totals->str, totals->str);
    append_attribute(xml, "timestamp", wt_json_text(suite, "startedAt"));
    g_string_append(xml, ">\n");
    WT_JSON_EACH(entry, wt_json_get(suite, "entries"))
        append_case(xml, suite, entry);
    if (own)
        append_case(xml, suite, own);
    return g_string_free(g_string_append(xml, "  </testsuite>\n</testsuites>\n"), FALSE);
}
