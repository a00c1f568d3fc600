/* The flags that commands share, and what they mean for a flow. */
#include "flow/plan.h"
#include "flow/vars.h"
#include "project/uses.h"
#include "run/internal.h"

// clang-format off
const WtOption wt_engine_options[] = {
    { "serve", WT_OPT_STRING, "DIR", .help = "Serve a built site on loopback, as the base URL" },
    { "spa", .help = "With --serve, answer unknown paths with index.html" },
    { "device", WT_OPT_STRING, "NAME", .complete = "device", .common = true,
      .help = "desktop, tablet, mobile, a name such as \"iPhone 15\", or a comma list" },
    { "viewport", WT_OPT_STRING, "WxH", .common = true, .help = "The size of the window, such as 375x667" },
    { "color-scheme", WT_OPT_STRING, "SCHEME", .choices = "light|dark", .help = "What the page sees as preferred" },
    { "locale", WT_OPT_STRING, "TAG", .help = "The language, such as de-DE" },
    { "timezone", WT_OPT_STRING, "ZONE", .help = "The time zone, such as Asia/Tokyo" },
    { "reduced-motion", .help = "The page sees a wish for less motion" },
    { "user-agent", WT_OPT_STRING, "TEXT", .help = "The browser's name, in place of the device's" },
    { "header", WT_OPT_LIST, "'NAME: VALUE'", .help = "Send a header to the target's origin" },
    { "insecure", .help = "Accept any TLS certificate" },
    { "fail-on", WT_OPT_LIST, "KINDS", .complete = "kind", .common = true,
      .help = "More kinds that fail the run, such as console-errors,4xx; none clears the defaults" },
    { "allow", WT_OPT_LIST, "KIND[=TEXT]", .complete = "kind", .common = true,
      .help = "Excuse a kind, or its entries that contain TEXT" },
    { "headed", .help = "Show the browser's window" },
    { "cdp", WT_OPT_STRING, "URL", .help = "Use a running browser: ws, wss, or its debugging port's http address" },
    { "grid", WT_OPT_STRING, "URL", .help = "Take browsers from Selenium Grid or another WebDriver service" },
    { 0 },
};

const WtOption wt_flow_options[] = {
    { "step", WT_OPT_LIST, "STEP", .complete = "step", .common = true, .help = "Do a step, such as click:text=Save" },
    { "steps-file", WT_OPT_LIST, "FILE", .help = "Do the steps of a JSON array" },
    { "expect", WT_OPT_LIST, "EXPECTATION", .complete = "expectation", .common = true,
      .help = "Check the page at the end, such as text=Saved" },
    { "var", WT_OPT_LIST, "NAME=VALUE", .help = "Fill {{NAME}}, whatever a journey's vars say" },
    { "persist", WT_OPT_INT, "MS", .max = WT_HOUR_MS, .help = "The expectations must then hold for this long" },
    { "keep-going", .help = "Run the steps after a failed one too" },
    { "quick", .common = true, .help = "No video, full-page pictures or HTML" },
    { "no-video", .help = "Record no video" },
    { "html", .help = "Keep the page's HTML at the start and the end" },
    { "storage", .help = "Keep its cookies and storage at the start and the end" },
    { "all-network", .help = "Keep every request, not only documents, xhr, fetch and failures" },
    { "all-console", .help = "Keep the browser's own notices in the console log too" },
    { "deep", .help = "Keep request and response bodies, and the variables at each throw" },
    { 0 },
};
// clang-format on

static bool add_steps_file(WtFlow *flow, const char *path, GError **error)
{
    g_autoptr(cJSON) steps = wt_json_read(path, error);
    if (!steps)
        return false;
    if (!cJSON_IsArray(steps))
        return wt_fail(error, WT_ERROR_USAGE,
                       "%s: a steps file is a JSON array, such as [\"click:text=Save\"]", path);
    int number = 0;
    WT_JSON_EACH(step, steps) {
        number++;
        g_autofree char *text =
            step->valuestring ? g_strdup(step->valuestring) : wt_plan_step_to_text(step, error);
        if (!text || !wt_flow_add_step(flow, WT_PHASE_MAIN, text, error)) {
            g_prefix_error(error, "%s, item %d: ", path, number);
            return false;
        }
    }
    return true;
}

static bool add_var(WtFlow *flow, const char *typed, GError **error)
{
    const char *equals = strchr(typed, '=');
    if (!equals)
        return wt_fail(error, WT_ERROR_USAGE, "--var takes NAME=VALUE");
    g_autofree char *name = g_strstrip(g_strndup(typed, equals - typed));
    if (!wt_vars_check_name(name, error))
        return false;
    if (!wt_json_get(flow->extra, "given"))
        wt_json_set(flow->extra, "{given:{}}");
    cJSON *given = wt_json_get(flow->extra, "given");
    cJSON_DeleteItemFromObjectCaseSensitive(given, name);
    cJSON_AddItemToObject(given, name, wt_json_new("%s", equals + 1));
    return true;
}

bool wt_flow_apply_args(WtFlow *flow, const WtArgs *args, GError **error)
{
    flow->persist_ms = wt_args_int(args, "persist", flow->persist_ms);
    WT_EACH(const WtFlag, flag, wt_args_flags(args)) {
        const char *name = flag->option->name;
        if ((g_str_equal(name, "step") &&
             !wt_flow_add_step(flow, WT_PHASE_MAIN, flag->value, error)) ||
            (g_str_equal(name, "var") && !add_var(flow, flag->value, error)) ||
            (g_str_equal(name, "steps-file") && !add_steps_file(flow, flag->value, error)) ||
            (g_str_equal(name, "expect") && !wt_flow_add_expectation(flow, flag->value, error)))
            return false;
    }
    return wt_uses_expand(flow, NULL, error);
}

WtEvidence wt_evidence_from_args(const WtArgs *args, bool quick_by_default)
{
    WtEvidence evidence = WT_EVIDENCE_FILES | WT_EVIDENCE_PICTURES;
    if (wt_args_has(args, "quick") || (quick_by_default && !wt_args_has(args, "no-quick")))
        return evidence;
    return evidence | WT_EVIDENCE_FULL_PAGES |
           (wt_args_has(args, "no-video") ? 0 : WT_EVIDENCE_VIDEO) |
           (wt_args_has(args, "html") ? WT_EVIDENCE_HTML : 0);
}
