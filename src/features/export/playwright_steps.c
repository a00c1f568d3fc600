#include "features/export/playwright_steps.h"

#include "base/text.h"

/* In `code`, <how field> stands for that field of the step, or for its whole argument if the field
 * is "*":
 *   first     the first visible match of a selector     all     every match
 *   text      a string                                  number  a number
 *   finds     a RegExp that finds the text, in any case
 *   shown     the seen text in which to look for a part, a "whole text" or a /regex/
 *   anywhere  a RegExp that finds it there              words   the same, from a word's start
 *   markup    every match, with hidden roles too
 *   point     an {x, y}, or undefined
 *   pane      the first part of a chain, or the body
 *   each      an array of every match of each {selector} */
typedef struct {
    const char *name;
    const char *code;
    const char *field, *is; /* the row counts only if the step has that field, with that value */
} Form;

#define CHECK_SCRIPT(field)                                                                        \
    "await expect.poll(() => holds(page, <text " field ">))"                                       \
    ".toBe(true);"

// clang-format off
static const Form step_forms[] = {
    { "goto", "await page.goto(<text url>);", .field = "start" },
    { "goto", .code = "await goTo(page, <text url>);" },
    { "reload", .code = "await page.reload();" },
    { "back", .code = "await page.goBack();" },
    { "forward", .code = "await page.goForward();" },
    { "click:nth", "await <all selector>.nth(<number nth>).click(await at(<all selector>.nth(<number nth>), <point at>));", .field = "at" },
    { "click", "await <first selector>.click(await at(<first selector>, <point at>));", .field = "at" },
    { "dblclick", "await <first selector>.dblclick(await at(<first selector>, <point at>));", .field = "at" },
    { "right-click", "await <first selector>.click({ button: 'right', ...(await at(<first selector>, <point at>)) });", .field = "at" },
    { "hover", "await <first selector>.hover(await at(<first selector>, <point at>));", .field = "at" },
    { "click:nth", .code = "await click(<all selector>.nth(<number nth>));" },
    { "click", .code = "await click(<first selector>);" },
    { "force-click", "await <all selector>.nth(<number nth>).dispatchEvent('click');", .field = "nth" },
    { "force-click", .code = "await <all selector>.first().dispatchEvent('click');" },
    { "dblclick", .code = "await click(<first selector>, { clickCount: 2 });" },
    { "right-click", .code = "await click(<first selector>, { button: 'right' });" },
    { "hover", .code = "await hover(<first selector>);" },
    { "check", .code = "await setChecked(<first selector>, true);" },
    { "uncheck", .code = "await setChecked(<first selector>, false);" },
    { "drag", "await drag(<first selector>, <first to>, <point at>, <point toAt>);", .field = "toAt" },
    { "drag", "await drag(<first selector>, <first to>, <point at>);", .field = "at" },
    { "drag", .code = "await drag(<first selector>, <first to>);" },
    { "fill", .code = "await fill(<all selector>, <text value>);" },
    { "react-fill", .code = "await fill(<all selector>, <text value>);" },
    { "type", "await page.keyboard.type(<text value>);", "selector", "body" },
    { "type", .code = "await typeInto(<all selector>, <text value>);" },
    /* Some pages read a field in a timer between keydown and keyup, so a key is held for a moment. */
    { "press", "await page.keyboard.press(<text key>, { delay: 50 });", "selector", "body" },
    { "press", "await (await keyTarget(<all selector>)).press(<text key>, { delay: 50 });", .field = "selector" },
    { "press", .code = "await page.keyboard.press(<text key>, { delay: 50 });" },
    { "keydown", .code = "await holdKeys(page, 'down', <text key>);" },
    { "keyup", .code = "await holdKeys(page, 'up', <text key>);" },
    { "select", .code = "await choose(<first selector>, <text value>);" },
    { "upload", .code = "await upload(page, <all selector>, <text path>);" },
    { "download", .code = "await download(page, <first selector>);" },
    { "scroll", "await scroll(page, 0);", "target", "top" },
    { "scroll", "await scroll(page, Infinity);", "target", "bottom" },
    { "scroll", "await scroll(page, <number px>);", "target", "px" },
    { "scroll-to", .code = "await scrollUntil(<all selector>, <pane selector>);" },
    { "screenshot", .code = "await screenshot(page, <text *>);" },
    { "screenshot-full", .code = "await screenshot(page, <text *>, true);" },
    { "eval", .code = "await evaluate(page, <text script>);" },
    { "settle", .code = "await settle(page);" },
    { "wait", "await settle(page);", "target.state", "networkidle" },
    { "wait", "await page.waitForLoadState(<text target.state>);", "target.kind", "loadState" },
    { "wait", "await page.waitForTimeout(<number target.ms>);", "target.kind", "ms" },
    { "wait", "await expect.poll(async () => <shown target.text>, { timeout: stepMs }).toMatch(<words target.text>);", "target.kind", "text" },
    { "wait", "await <first target.selector>.waitFor();", "target.kind", "selector" },
    { "wait", CHECK_SCRIPT("target.expression"), "target.kind", "predicate" },
    { "wait", "await urlStable(page, <number target.quietMs>);", "target.kind", "urlStable" },
    { "wait", "await page.waitForURL(urlWith(<text target.substring>), { timeout: <number target.timeoutMs> });", "target.kind", "urlContains" },
    { "wait-until", "await waitUntil(page, <all selector>, <each stopOn>, <number deadlineS>, <number everyS>);", .field = "reload" },
    { "wait-until", .code = "await waitUntil(page, <all selector>, <each stopOn>, <number deadlineS>);" },
    { "clear-state", .code = "await clearState(page);" },
    { "viewport", .code = "await page.setViewportSize({ width: <number width>, height: <number height> });" },
    { "clock", .code = "await settle(page);\nawait page.clock.runFor(<number ms>);" },
    { "offline", .code = "await settle(page);\nawait page.context().setOffline(true);" },
    { "online", .code = "await page.context().setOffline(false);" },
    { "tab", .code = "page = await tab(page, <text *>);" },
    { "dialog", "page.once('dialog', (dialog) => dialog.accept(<text text>));", .field = "text" },
    { "dialog", "page.once('dialog', (dialog) => dialog.accept());", "action", "accept" },
    { "dialog", .code = "page.once('dialog', (dialog) => dialog.dismiss());" },
    { "text", "console.log((await <all selector>.allInnerTexts()).join('\\n'));", .field = "selector" },
    { "text", .code = "console.log(await page.locator('body').innerText());" },
    { "look", "await test.info().attach('look', { contentType: 'image/png', body: await <first selector>.screenshot({ scale: 'css' }) });", .field = "selector" },
    { "look", .code = "await screenshot(page, 'look');" },
    { "styles", .code = "console.log(await <all selector>.first().boundingBox());" },
    { "outline", "console.log(await <first selector>.ariaSnapshot());", .field = "selector" },
    { "outline", .code = "console.log(await page.locator('body').ariaSnapshot());" },
    { "mock", "await mock(page, <text glob>, 'abort');", .field = "abort" },
    { "mock", "await mock(page, <text glob>, { path: <text path> });", .field = "path" },
    { "mock", .code = "await mock(page, <text glob>, { status: <number status> });" },
    { "api", "await api(page, <text name>, <text method>, <text url>, <text json>);", .field = "json" },
    { "api", .code = "await api(page, <text name>, <text method>, <text url>);" },
    { "capture", .code = "captured.set(<text name>, await read(<first selector>));" },
    { "capture-text", .code = "captured.set(<text name>, (await <first selector>.innerText()).trim());" },
    { "capture-value", .code = "captured.set(<text name>, await <first selector>.inputValue());" },
    { 0 },
};

static const Form expectation_forms[] = {
    { "text", .code = "await expect.poll(async () => <shown text>).toMatch(<words text>);" },
    { "no-text", .code = "await expect.poll(async () => <shown text>).not.toMatch(<anywhere text>);" },
    { "selector", .code = "await expect.poll(async () => seen(<all selector>)).not.toEqual([]);" },
    { "no-selector", .code = "await expect.poll(async () => seen(<all selector>)).toEqual([]);" },
    { "gone", .code = "await expect(<markup selector>).toHaveCount(0);" },
    { "count", .code = "await expect(visible(<all selector>)).toHaveCount(<number count>);" },
    { "value", .code = "await expect(<first selector>).toHaveValue(<text value>);" },
    { "url", .code = "await expect(page).toHaveURL(urlWith(<text *>));" },
    { "title", .code = "await expect(page).toHaveTitle(<finds *>);" },
    { "js", .code = CHECK_SCRIPT("expression") },
    { "dialog", .code = "await expect.poll(() => dialogs.join('\\n')).toMatch(<finds text>);" },
    { "clipboard", .code = "await expect.poll(() => lastCopy(page)).toMatch(<finds text>);" },
    { "attr", .code = "await expect.poll(() => selectedAttr(page, <text name>)).toContain(<text value>);" },
    { "request", .code = "await expect.poll(() => countRequests(<text *>, true)).toBeGreaterThan(0);" },
    { "no-request", .code = "expect(countRequests(<text *>)).toBe(0);" },
    { 0 },
};
// clang-format on

static const Form *find_form(const Form *form, const char *name, const cJSON *fields)
{
    for (; form->name; form++) {
        const cJSON *value = form->field ? wt_json_get(fields, form->field) : NULL;
        bool set = cJSON_IsNumber(value)
                       ? cJSON_GetNumberValue(value) != 0
                       : cJSON_IsString(value) || cJSON_IsTrue(value) || cJSON_IsObject(value);
        if (g_str_equal(form->name, name) &&
            (!form->field || (form->is ? wt_json_is(fields, form->field, form->is) : set)))
            return form;
    }
    return NULL;
}

static char *print_each(const WtScope *scope, const cJSON *items, GError **error)
{
    g_autoptr(GString) list = g_string_new(NULL);
    WT_JSON_EACH(item, items) {
        g_autofree char *locator = wt_ts_locator(scope, wt_json_text(item, "selector"), error);
        if (!locator)
            return NULL;
        g_string_append_printf(list, "%s%s", list->len ? ", " : "", locator);
    }
    return g_strdup_printf("[%s]", list->str);
}

static char *print_pane(const WtScope *scope, const char *selector, GError **error)
{
    g_autofree char *start = g_strdup(selector);
    for (char *cut = start; (cut = strstr(cut, ">>")); *cut++ = '>') {
        *cut = '\0';
        char *locator = wt_ts_locator(scope, start, NULL);
        if (locator)
            return locator;
    }
    return wt_ts_locator(scope, "body", error);
}

static char *print_field(const WtScope *scope, const char *how, const cJSON *value, GError **error)
{
    if (g_str_equal(how, "each"))
        return print_each(scope, value, error);
    if (g_str_equal(how, "point"))
        return value ? wt_json_print(value) : g_strdup("undefined");
    if (cJSON_IsNumber(value))
        return wt_json_print(value);
    if (!cJSON_IsString(value)) {
        wt_fail(error, WT_ERROR_USAGE, "this form of it has no Playwright form");
        return NULL;
    }
    const char *text = value->valuestring;
    if (g_str_equal(how, "pane"))
        return print_pane(scope, text, error);
    if (g_str_equal(how, "shown"))
        return wt_ts_shown_text(scope, text, error);
    if (g_str_equal(how, "anywhere") || g_str_equal(how, "words"))
        return wt_ts_text_finder(scope, text, how, error);
    if (g_str_equal(how, "markup"))
        return wt_ts_markup_locator(scope, text, error);
    if (g_str_equal(how, "finds"))
        return wt_ts_finder(scope, text);
    bool selects = g_str_equal(how, "all") || g_str_equal(how, "first");
    g_autofree char *code =
        selects ? wt_ts_locator(scope, text, error)
                : wt_ts_string(scope, text, wt_place_of_field(value->string), error);
    if (code && (g_str_equal(how, "first") || g_str_equal(how, "number")))
        return g_strdup_printf("%s(%s)", selects ? "first" : "Number", code);
    return g_steal_pointer(&code);
}

static char *print_form(const WtScope *scope, const Form *forms, const char *name,
                        const cJSON *fields, const char *argument, GError **error)
{
    const Form *form = find_form(forms, name, fields);
    if (!form) {
        wt_fail(error, WT_ERROR_USAGE, "Playwright has no form of it");
        return NULL;
    }
    g_autoptr(cJSON) whole = wt_json_new("%s", argument);
    g_auto(GStrv) pieces = g_regex_split_simple("<(\\w+) ([\\w.*]+)>", form->code, 0, 0);
    g_autoptr(GString) code = g_string_new(pieces[0]);
    for (char **piece = pieces + 1; *piece; piece += 3) {
        const cJSON *value = *piece[1] == '*' ? whole : wt_json_get(fields, piece[1]);
        g_autofree char *printed = print_field(scope, piece[0], value, error);
        if (!printed)
            return NULL;
        g_string_append_printf(code, "%s%s", printed, piece[2]);
    }
    return g_string_free(g_steal_pointer(&code), FALSE);
}

char *wt_playwright_expectation(const WtScope *scope, const WtExpectation *expectation,
                                GError **error)
{
    const char *argument = expectation->text + strcspn(expectation->text, "=");
    return print_form(scope, expectation_forms, expectation->kind->grammar.name,
                      expectation->fields, argument + strspn(argument, "= "), error);
}

char *wt_playwright_step(const WtScope *scope, const WtStep *step, GError **error)
{
    const char *name = step->kind->grammar.name;
    /* A position counts hidden matches too, so even nth=0 differs from none. */
    if (g_str_equal(name, "click") && g_regex_match_simple("^nth=\\d+:", step->argument, 0, 0))
        name = "click:nth";
    if (!g_str_equal(name, "expect"))
        return print_form(scope, step_forms, name, step->fields, step->argument, error);
    g_autoptr(WtExpectation) expectation = wt_expectation_parse(step->argument, error);
    g_autofree char *code =
        expectation ? wt_playwright_expectation(scope, expectation, error) : NULL;
    bool absence = code && expectation->kind->timing == WT_WHEN_ABSENT;
    return absence ? g_strconcat("await settle(page);\n", code, NULL) : g_steal_pointer(&code);
}
