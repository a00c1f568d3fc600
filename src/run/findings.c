/* What a run reports, and whether its policy makes that a problem, a warning or nothing. */
#include "run/internal.h"

#define FORMAT_INTO(message)                                                                       \
    va_list values;                                                                                \
    va_start(values, format);                                                                      \
    g_autofree char *message = g_strdup_vprintf(format, values); /* NOLINT(*-parentheses) */       \
    va_end(values)

static WtFinding *add(WtRun *run, WtLevel level, const char *kind, const char *message)
{
    WtFinding *finding = wt_draft_count_in(run->draft, level, kind, message);
    if (finding->count == 1 && run->entry)
        finding->step = run->step_number;
    return finding;
}

WtFinding *wt_run_report_about(WtRun *run, WtKind kind, const char *message, const char *about)
{
    if (wt_policy_excuses(run->policy, kind, message) ||
        (about && wt_policy_excuses(run->policy, kind, about)))
        return NULL;
    WtLevel level = wt_policy_fails(run->policy, kind) ? WT_PROBLEM : WT_WARNING;
    return add(run, level, wt_kinds[kind].name, message);
}

WtFinding *wt_run_report(WtRun *run, WtKind kind, const char *format, ...)
{
    FORMAT_INTO(message);
    return wt_run_report_about(run, kind, message, NULL);
}

WtFinding *wt_run_fail(WtRun *run, WtCause cause, const char *format, ...)
{
    FORMAT_INTO(message);
    WtFinding *finding = add(run, WT_PROBLEM, wt_cause_get_kind(cause), message);
    finding->cause = cause;
    return finding;
}

WtFinding *wt_run_warn(WtRun *run, const char *kind, const char *format, ...)
{
    FORMAT_INTO(message);
    return add(run, WT_WARNING, kind, message);
}

void wt_run_note(WtRun *run, const char *format, ...)
{
    FORMAT_INTO(text);
    const char *earlier = wt_json_string(run->entry, "output");
    g_autofree char *joined = earlier ? g_strjoin("\n", earlier, text, NULL) : NULL;
    if (run->entry)
        wt_json_set(run->entry, "{output:%s}", joined ? joined : text);
    else
        wt_json_push(wt_json_ensure_array(run->result, "notes"), "%s", text);
}

bool wt_run_would_fail(const WtRun *run, WtKind kind, const char *text)
{
    return wt_policy_fails(run->policy, kind) && !wt_policy_excuses(run->policy, kind, text);
}

bool wt_run_has_failed(const WtRun *run)
{
    return wt_draft_has_problem(run->draft) || run->state == WT_RUN_ABORTED ||
           wt_json_true(run->result, "interrupted");
}

bool wt_run_has_problem(const WtRun *run, WtCause cause)
{
    return wt_draft_count_problems(run->draft, wt_cause_get_kind(cause)) > 0;
}

/* Whether error only repeats what the run has been told already. */
static bool is_reported(const WtRun *run, const GError *error)
{
    return wt_error_is(error, WT_ERROR_INTERRUPTED) || run->state == WT_RUN_ABORTED ||
           (wt_error_is(error, WT_ERROR_CRASHED) && wt_run_has_problem(run, WT_CAUSE_CRASH)) ||
           (wt_error_means_no_page(error) && wt_run_has_problem(run, WT_CAUSE_UNREACHABLE));
}

WtFinding *wt_run_fail_with(WtRun *run, WtCause cause, const char *subject, const GError *error)
{
    if (is_reported(run, error))
        return NULL;
    if (wt_error_exit_status(error) == WT_EXIT_TOOL) {
        cause = WT_CAUSE_TOOL;
        subject = NULL;
    }
    g_auto(GStrv) lines = g_strsplit(error->message, "\n", 0);
    WtFinding *finding = wt_run_fail(run, cause, "%s%s%s", subject ? subject : "",
                                     subject ? " " : "", lines[0] ? lines[0] : "");
    wt_text_set(&finding->subject, subject);
    for (char **line = lines; *line && line[1]; line++)
        wt_finding_add_detail(finding, "%s", line[1]);
    g_autofree char *filled = subject ? wt_run_fill_captures(run, subject) : NULL;
    if (g_strcmp0(filled, subject))
        wt_finding_add_detail(finding, "that is: %s", filled);
    return finding;
}
