#include "features/export/playwright.h"

#include "base/assets.h"
#include "base/list.h"
#include "base/text.h"
#include "base/url.h"
#include "features/export/playwright_reset.h"
#include "features/export/playwright_steps.h"
#include "features/export/playwright_surroundings.h"
#include "features/export/spec.h"
#include "flow/action.h"
#include "flow/app_origin.h"
#include "flow/device.h"
#include "flow/policy.h"
#include "flow/surroundings.h"
#include "flow/vars.h"
#include "project/credentials.h"
#include "project/journey.h"

#define BASE_TIMEOUT_MS 120000
#define SETTLE_MS 5000

static void add_flow(WtSpec *spec, const WtFlow *flow);

/* No saved login leaves this machine, so the spec signs in as the account's journey does. */
static void add_sign_in(WtSpec *spec, const char *name)
{
    g_autoptr(GError) error = NULL;
    const cJSON *account = wt_project_get_account(spec->project, name, &error);
    g_autoptr(WtJourney) login =
        account ? wt_journey_load(spec->project, wt_json_text(account, "login"), &error) : NULL;
    if (!login) {
        wt_spec_refuse(spec, name,
                       account ? error->message : "it has no login journey in the config");
        return;
    }
    g_autofree char *title = g_strconcat("sign in as ", name, NULL);
    g_autofree char *quoted = wt_ts_quote(title);
    wt_spec_add(spec, "await test.step(%s, async () => {", quoted);
    const cJSON *scope = g_steal_pointer(&spec->use_scope);
    spec->current = login->flow;
    add_flow(spec, login->flow);
    spec->current = spec->flow;
    spec->use_scope = scope;
    wt_spec_add(spec, "});");
}

/* Leaving the page at once could cut off the request of the step before. */
static void add_settle(WtSpec *spec)
{
    if (spec->acted)
        wt_spec_add(spec, "await settle(page);");
    spec->acted = false;
}

static void add_page_set_up(WtSpec *spec)
{
    g_autofree char *code = wt_playwright_set_up_page(spec->flow, spec->surroundings);
    if (*code)
        wt_spec_add(spec, "%s", code);
}

static void add_switch(WtSpec *spec, const char *name)
{
    add_settle(spec);
    bool is_start = wt_json_is(spec->flow->extra, "account", name) || g_str_equal(name, "start");
    bool is_account = !is_start && !wt_action_inbox_number(name);
    spec->account = is_account ? name : wt_credentials_account(spec->project, spec->flow);
    g_autofree char *key = wt_ts_quote(is_start ? "start" : name);
    if (is_start || !g_hash_table_add(spec->people, g_strdup(name))) {
        wt_spec_add(spec, "page = people[%s];", key);
        return;
    }
    wt_spec_add(spec, "page = people[%s] = await newPerson(page);", key);
    add_page_set_up(spec);
    if (is_account)
        add_sign_in(spec, name);
}

/* The used journey's steps follow. Its values are filled here, as in a run. */
static void add_use(WtSpec *spec, const WtStep *step)
{
    g_autofree char *id = wt_ts_quote(wt_step_get(step, "id"));
    wt_spec_add(spec, "captured.set(%s, 'begun');", id);
    WT_JSON_EACH(argument, wt_json_get(step->fields, "args")) {
        g_autofree char *name =
            wt_vars_name_argument(wt_step_get(step, "id"), wt_json_text(argument, "name"));
        g_autofree char *key = wt_ts_quote(name);
        g_autofree char *value =
            wt_ts_string(&spec->scope, wt_json_text(argument, "value"), WT_PLACE_TEXT, NULL);
        wt_spec_add(spec, "captured.set(%s, %s);", key, value);
    }
}

static void add_step(WtSpec *spec, const WtStep *step, bool in_login)
{
    const char *verb = step->kind->grammar.name;
    if (g_str_equal(verb, "sign-in-as") && !in_login) {
        add_switch(spec, wt_step_get(step, "account"));
        return;
    }
    if (g_str_equal(verb, "use")) {
        add_use(spec, step);
        return;
    }
    if (step->kind->flags & WT_STEP_NAVIGATES || g_str_equal(verb, "api"))
        add_settle(spec);
    spec->acted |= step->kind->flags & WT_STEP_ACTS;
    g_autoptr(GError) error = NULL;
    g_autofree char *code = wt_playwright_step(&spec->scope, step, &error);
    if (!code)
        wt_spec_refuse(spec, step->text, error->message);
    else if (step->optional)
        wt_spec_add(spec, "await attempt(async () => {\n%s\n});", code);
    else
        wt_spec_add(spec, "%s", code);
    if (spec->left_first_tab && step->kind->flags & WT_STEP_ACTS)
        wt_spec_add(spec, "page = await openTab(page);");
    spec->left_first_tab |= g_str_equal(verb, "tab");
    if (g_str_equal(verb, "api"))
        g_hash_table_add(spec->replies, g_strdup(wt_step_get(step, "name")));
    if (g_str_has_prefix(verb, "capture"))
        g_hash_table_add(spec->captures, g_strdup(wt_step_get(step, "name")));
    spec->waits_ms += 1000 * wt_json_number(step->fields, "deadlineS") +
                      wt_json_number(step->fields, "target.ms");
}

static void add_goto(WtSpec *spec, const WtFlow *flow)
{
    g_autofree char *url = wt_ts_string(&spec->scope, flow->url, WT_PLACE_URL, NULL);
    wt_spec_add(spec, "await page.goto(%s);", url);
}

static void add_phase(WtSpec *spec, const WtFlow *flow, WtPhase phase)
{
    if (phase == WT_PHASE_BEFORE && !wt_flow_has_own_start(flow))
        add_goto(spec, flow);
    WT_EACH(const WtStep, step, flow->steps) {
        if (step->phase != phase)
            continue;
        spec->use_scope = wt_step_get_scope(step);
        /* A used journey that never began has nothing to clean up. */
        const char *use = phase == WT_PHASE_AFTER ? wt_json_string(spec->use_scope, "id") : NULL;
        g_autofree char *begun = use ? wt_ts_call("captured.has", use) : NULL;
        if (begun)
            wt_spec_add(spec, "if (%s) {", begun);
        add_step(spec, step, flow != spec->flow);
        if (begun)
            wt_spec_add(spec, "}");
    }
    spec->use_scope = NULL;
}

static void add_flow(WtSpec *spec, const WtFlow *flow)
{
    add_phase(spec, flow, WT_PHASE_BEFORE);
    add_settle(spec);
    add_goto(spec, flow);
    add_phase(spec, flow, WT_PHASE_MAIN);
    spec->acted = true;
    add_settle(spec);
    bool persists = flow->persist_ms && flow->expectations->len;
    if (persists)
        wt_spec_add(spec, "await persist(page, %d, async (expect) => {", flow->persist_ms);
    WT_EACH(const WtExpectation, expectation, flow->expectations) {
        g_autoptr(GError) error = NULL;
        g_autofree char *code = wt_playwright_expectation(&spec->scope, expectation, &error);
        if (code)
            wt_spec_add(spec, "%s", code);
        else
            wt_spec_refuse(spec, expectation->text, error->message);
    }
    if (persists)
        wt_spec_add(spec, "});");
    spec->waits_ms += flow->persist_ms;
}

/* The journey's, else the config's "default"; NULL for one that starts signed out. */
static const char *choose_account(const WtSpec *spec)
{
    const WtFlow *flow = spec->flow;
    const char *named = wt_json_string(flow->extra, "account");
    if (wt_credentials_starts_signed_out(spec->project, flow))
        return NULL;
    return !named && wt_project_get_account(spec->project, WT_DEFAULT_ACCOUNT, NULL)
               ? WT_DEFAULT_ACCOUNT
               : named;
}

static void add_tests(WtSpec *spec)
{
    const WtFlow *flow = spec->flow;
    g_autofree char *title = wt_ts_quote(flow->name);
    g_autofree char *reset = wt_playwright_print_reset(spec->project, &spec->scope);
    if (reset)
        wt_spec_add(spec, "\n%s", reset);
    wt_spec_add(spec, "\ntest.beforeEach(({ context }) => watch(context));\n");
    wt_spec_add(spec, "test(%s, async ({ page }) => {", title);
    bool cleans_up = false;
    bool switches = false;
    WT_EACH(const WtStep, step, flow->steps) {
        cleans_up |= step->phase == WT_PHASE_AFTER;
        switches |= g_str_equal(step->kind->grammar.name, "sign-in-as");
    }
    add_page_set_up(spec);
    if (switches)
        wt_spec_add(spec, "people['start'] = page;");
    const char *account = choose_account(spec);
    if (account)
        add_sign_in(spec, account);
    add_flow(spec, flow);
    if (wt_policy_fails(spec->policy, WT_KIND_OVERFLOW))
        wt_spec_add(spec, "await checkWidth(page);");
    wt_spec_add(spec, "});\n\ntest.afterEach(async (%s) => {", cleans_up ? "{ page }" : "");
    spec->account = wt_credentials_account(spec->project, flow);
    add_phase(spec, flow, WT_PHASE_AFTER);
    add_settle(spec);
    wt_spec_add(spec, "expect(problems).toEqual([]);\n});");
}

static void add_list(WtSpec *spec, const char *name, const cJSON *items)
{
    g_autoptr(GString) list = g_string_new(NULL);
    WT_JSON_EACH(item, items) {
        g_autofree char *quoted = wt_ts_quote(item->valuestring);
        g_string_append_printf(list, "%s%s", list->len ? ", " : "", quoted);
    }
    wt_spec_add(spec, "const %s: string[] = [%s];", name, list->str);
}

static void add_policy(WtSpec *spec)
{
    g_autoptr(cJSON) watched = cJSON_CreateArray();
    for (WtKind kind = 0; kind < WT_KIND_COUNT; kind++) {
        /* Playwright has no event for the other defaults, which show only in later steps. */
        bool unseen = wt_kinds[kind].fails && kind != WT_KIND_DOCUMENT_4XX &&
                      kind != WT_KIND_PAGE_ERRORS && kind != WT_KIND_HTTP_5XX;
        if (!wt_policy_fails(spec->policy, kind) || unseen)
            continue;
        if (kind == WT_KIND_ERROR_BODIES || kind == WT_KIND_UNRUN_CHANGES ||
            kind == WT_KIND_LEAKED_VALUES)
            wt_spec_refuse(spec, wt_kinds[kind].name, "Playwright cannot fail on it");
        wt_json_push(watched, "%s", wt_kinds[kind].name);
    }
    add_list(spec, "failOn", watched);
    g_autoptr(cJSON) rules = cJSON_CreateArray();
    WT_JSON_EACH(rule, wt_json_get(wt_project_get_config(spec->project), "allow"))
        wt_json_push(rules, "%j", rule);
    WT_EACH(const char, rule, spec->flow->allow)
        wt_json_push(rules, "%s", rule);
    add_list(spec, "allow", rules);
}

static void add_text_option(WtSpec *spec, const char *name, const char *value)
{
    g_autofree char *quoted = value ? wt_ts_quote(value) : NULL;
    if (quoted)
        wt_spec_add(spec, "%s: %s,", name, quoted);
}

static void add_device(WtSpec *spec)
{
    const char *name = spec->flow->device;
    name = name ? name : wt_project_get_setting(spec->project, "WEB_TESTER_DEVICE");
    name = name ? name : "desktop";
    g_autoptr(GError) error = NULL;
    g_autoptr(WtDevice) device =
        wt_device_new(name, wt_json_get(wt_project_get_config(spec->project), "devices"), &error);
    if (!device) {
        wt_spec_refuse(spec, name, strchr(name, ',') ? "a spec has one device" : error->message);
        return;
    }
    if (wt_json_string(spec->surroundings, "viewport"))
        wt_viewport_parse(wt_json_text(spec->surroundings, "viewport"), &device->width,
                          &device->height, NULL);
    wt_spec_add(spec, "viewport: { width: %d, height: %d },", device->width, device->height);
    if (device->scale != 1)
        wt_spec_add(spec, "deviceScaleFactor: %g,", device->scale);
    if (device->mobile || device->touch)
        wt_spec_add(spec, "isMobile: %s,\nhasTouch: %s,", device->mobile ? "true" : "false",
                    device->touch ? "true" : "false");
    if (device->mobile && !wt_json_get(spec->surroundings, "userAgent"))
        add_text_option(spec, "userAgent", device->user_agent);
    g_autofree char *options = wt_playwright_print_options(spec->flow, spec->surroundings);
    if (*options)
        wt_spec_add(spec, "%s", options);
}

static bool mentions(const char *code, const char *name, const char *followed_by)
{
    g_autofree char *pattern = g_strdup_printf("(?<![.\\w])%s\\b%s", name, followed_by);
    return g_regex_match_simple(pattern, code, 0, 0);
}

/* Appends those helpers that the code calls, directly or not. */
static void append_helpers(GString *code)
{
    g_auto(GStrv) helpers = g_strsplit(wt_asset_get("templates/export/helpers.ts"), "\n\n", 0);
    g_autoptr(GRegex) head = g_regex_new("function (\\w+)\\(", 0, 0, NULL);
    for (char **helper = helpers; *helper;) {
        g_autoptr(GMatchInfo) match = NULL;
        g_autofree char *name =
            g_regex_match(head, *helper, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
        if (name && mentions(code->str, name, "\\(")) {
            g_string_append_printf(code, "\n%s\n", g_strchomp(*helper));
            **helper = '\0';
            helper = helpers; /* it may call an earlier one */
        } else {
            helper++;
        }
    }
}

/* To JavaScript, U+2028 and U+2029 end a line too. */
static char *print_comment(const char *text)
{
    g_auto(GStrv) lines = g_regex_split_simple("\\v", text, 0, 0);
    g_autofree char *joined = g_strjoinv(" ", lines);
    return wt_text_line(joined, 400);
}

static void add_addresses(WtSpec *spec, const char *rest)
{
    const char *app = wt_app_origin_of(spec->flow, NULL);
    bool is_set = wt_project_get_base_url_rank(spec->project) == WT_BASE_URL_PROJECT;
    const char *url = app && !is_set ? app : wt_project_get_base_url(spec->project);
    g_autoptr(GRegex) login = g_regex_new("(?<=//)[^/]*@", 0, 0, NULL);
    g_autofree char *bare = g_regex_replace_literal(login, url, -1, 0, "", 0, NULL);
    g_autofree char *base = wt_ts_quote(bare);
    wt_spec_add(spec, "const baseURL = process.env.WEB_TESTER_BASE_URL ?? %s;", base);
    if (!mentions(rest, "startURL", ""))
        return;
    /* A path belongs to the origin that the journey starts on. */
    g_autofree char *start = wt_url_resolve(bare, spec->flow->url, NULL);
    g_autofree char *origin = wt_url_is_absolute(spec->flow->url) ? wt_url_origin(start) : NULL;
    g_autofree char *own = origin && !wt_url_same_origin(origin, app) ? wt_ts_quote(origin) : NULL;
    wt_spec_add(spec, "const startURL = %s;", own ? own : "baseURL");
}

static void add_head(WtSpec *spec, const char *rest)
{
    static const char *const variables[][2] = {
        { "appOrigin", "const appOrigin = new URL(baseURL).origin;" },
        { "unique", "const unique = 'u' + Math.random().toString(36).slice(2, 12);" },
        { "captured", "const captured = new Map<string, string>();" },
        { "dialogs", "const dialogs: string[] = [];" },
        { "spentPeriods", "const spentPeriods = new Map<string, number>();" },
        { "people", "const people: Record<string, Page> = {};" },
    };
    const WtTimeouts *limits = &spec->limits;
    g_autofree char *name = print_comment(spec->flow->name);
    g_autofree char *about = print_comment(wt_json_text(spec->flow->extra, "description"));
    g_string_append_printf(spec->code, "// Exported by web-tester from the journey \"%s\".\n%s%s%s",
                           name, *about ? "// " : "", about, *about ? "\n" : "");
    wt_spec_add(spec,
                "import { expect as baseExpect, test, type BrowserContext, %stype Page } from "
                "'@playwright/test';\n",
                mentions(rest, "Locator", "") ? "type Locator, " : "");
    add_addresses(spec, rest);
    wt_spec_add(spec, "test.use({\nbaseURL,");
    wt_spec_add(spec, "actionTimeout: %d,\nnavigationTimeout: %d,", limits->step_ms,
                limits->goto_ms);
    add_device(spec);
    add_text_option(spec, "testIdAttribute",
                    wt_json_string(wt_project_get_config(spec->project), "testIdAttribute"));
    wt_spec_add(
        spec, "});\ntest.describe.configure({ timeout: %.0f });\n",
        MAX(BASE_TIMEOUT_MS, 4.0 * MAX(limits->goto_ms, MAX(limits->step_ms, limits->expect_ms))) +
            spec->waits_ms);
    wt_spec_add(spec, "const expect = baseExpect.configure({ timeout: %d });", limits->expect_ms);
    /* A spec cannot tell a long poll from a slow reply, so by default it waits less than a run. */
    wt_spec_add(spec, "const settleMs = %d;",
                wt_project_get_setting(spec->project, "SETTLE_TIMEOUT_MS") ? limits->settle_ms
                                                                           : SETTLE_MS);
    if (mentions(rest, "stepMs", ""))
        wt_spec_add(spec, "const stepMs = %d;", limits->step_ms);
    add_policy(spec);
    wt_spec_add(spec, "const problems: string[] = [];\n"
                      "const requests: { method: string; url: string; status?: number }[] = [];");
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++)
        if (mentions(rest, variables[i][0], ""))
            wt_spec_add(spec, "%s", variables[i][1]);
}

char *wt_playwright_print(const WtProject *project, const WtFlow *flow, GError **error)
{
    g_autoptr(GString) tests = g_string_new(NULL);
    g_autoptr(GString) head = g_string_new(NULL);
    g_autoptr(GString) refused = g_string_new(NULL);
    g_autoptr(GHashTable) captures = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) people = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(WtPolicy) policy = wt_policy_new();
    if (flow->fail_on)
        wt_policy_fail_on(policy, flow->fail_on, NULL);
    g_autoptr(cJSON) surroundings = wt_surroundings_choose(flow->extra, NULL, NULL);
    WtSpec spec = { .project = project,
                    .surroundings = surroundings,
                    .flow = flow,
                    .policy = policy,
                    .code = tests,
                    .refused = refused,
                    .account = wt_credentials_account(project, flow),
                    .captures = captures,
                    .people = people };
    g_autoptr(GHashTable) replies = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    spec.replies = replies;
    spec.current = flow;
    spec.scope = (WtScope){ wt_spec_resolve, wt_spec_get_app_origin, &spec };
    if (!wt_timeouts_read(project, &spec.limits, error))
        return NULL;
    add_tests(&spec);
    append_helpers(tests);
    spec.code = head;
    add_head(&spec, tests->str);
    if (!refused->len)
        return g_strconcat(head->str, tests->str, NULL);
    wt_fail(error, WT_ERROR_USAGE, "%s cannot be exported:%s", flow->name, refused->str);
    return NULL;
}
