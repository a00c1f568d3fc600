/* The step `health`: the layout and accessibility checks, on the page as the flow has left it. */
#include "base/list.h"
#include "base/text.h"
#include "features/health/audit.h"
#include "features/health/findings.h"
#include "features/health/intended.h"
#include "run/feature.h"

#define FAULTS_SHOWN 4

static bool parse_gate(const char *argument, cJSON *fields, GError **error)
{
    static const char *const gates[] = { "high", "medium", "never", NULL };
    g_autofree char *gate = g_strstrip(g_ascii_strdown(argument ? argument : "", -1));
    if (*gate && !g_strv_contains(gates, gate))
        return wt_fail(error, WT_ERROR_USAGE, "\"%s\" is no severity to fail on", argument);
    wt_json_set(fields, "{failOn:%s}", *gate ? gate : "high");
    return true;
}

/* {findings[], unchecked[]}, as in health.json. */
static cJSON *check_page(WtRun *run, GError **error)
{
    WtEngine *engine = wt_run_get_engine(run);
    g_autoptr(cJSON) intended = wt_intended_load(wt_engine_get_project(engine), error);
    g_autofree char *axe = NULL;
    if (!intended || !wt_audit_read_axe(wt_engine_get_project(engine), &axe, error))
        return NULL;
    g_autoptr(cJSON) audit =
        wt_audit_page(run, &(WtAuditOptions){ .axe = axe, .still = true }, error);
    if (!audit)
        return NULL;
    const char *url = wt_health_finding_place(engine, wt_page_get_url(wt_run_get_page(run)));
    const char *size = wt_run_get_device(run)->name;
    g_autoptr(WtHealthFindings) findings = wt_health_findings_new();
    WT_JSON_EACH(sighting, wt_json_get(audit, "findings"))
        wt_health_findings_add(findings, sighting, url, size);
    WT_JSON_EACH(gap, wt_json_get(audit, "unchecked"))
        wt_health_findings_add_unchecked(findings, gap, url, size);
    cJSON *health = cJSON_CreateObject();
    wt_health_findings_finish(findings, health);
    wt_intended_apply(intended, wt_json_get(health, "findings"));
    return health;
}

static bool step_health(WtRun *run, const WtStep *step, const WtDeadline *deadline, GError **error)
{
    g_autoptr(cJSON) health = wt_run_settle(run, deadline, error) ? check_page(run, error) : NULL;
    if (!health)
        return false;
    wt_json_set(wt_run_get_entry(run), "{health:%j}", health);

    WtSeverity gate = wt_severity_parse(wt_step_get(step, "failOn"));
    g_autoptr(GString) lines = g_string_new(NULL);
    int faults = 0;
    WT_JSON_EACH(finding, wt_json_get(health, "findings")) {
        WtSeverity severity = wt_severity_of(finding);
        if (severity == WT_SEVERITY_LOW || wt_json_true(finding, "intended"))
            continue;
        g_autoptr(WtFinding) described = wt_health_finding_describe(finding, 1, WT_WARNING);
        if (severity < gate) {
            WtFinding *warning = wt_run_warn(run, "health", "%s", described->message);
            WT_EACH(const char, detail, described->details)
                wt_finding_add_detail(warning, "%s", detail);
        } else if (faults++ < FAULTS_SHOWN) {
            g_string_append_printf(lines, "\n%s", described->message);
        }
    }
    return !faults || wt_fail(error, WT_ERROR_FAILED, "found %d fault%s%s", faults,
                              wt_plural(faults), lines->str);
}

static const WtStepKind steps[] = {
    { .grammar = { .name = "health",
                   .form = "health[:" WT_HEALTH_GATES "]",
                   .summary = "Check the layout and accessibility of the page as it is",
                   .optional = true,
                   .parse = parse_gate },
      .flags = WT_STEP_CHECKS,
      .run = step_health },
    { .run = NULL },
};

static bool check_flow(WtEngine *engine, const WtFlow *flow, GError **error)
{
    WT_EACH(const WtStep, step, flow->steps) {
        if (step->kind != steps)
            continue;
        g_autoptr(cJSON) intended = wt_intended_load(wt_engine_get_project(engine), error);
        return intended != NULL;
    }
    return true;
}

const WtFeature wt_feature_health = { .steps = steps, .flow_check = check_flow };
