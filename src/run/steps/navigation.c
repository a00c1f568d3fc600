#include "base/url.h"
#include "browser/storage.h"
#include "run/internal.h"
#include "run/settle.h"
#include "run/steps/steps.h"

/* A window opened with no address stays blank. */
#define FIRST_ADDRESS_MS 500

static bool parse_goto(const char *argument G_GNUC_UNUSED, cJSON *fields, GError **error)
{
    const char *target = wt_json_text(fields, "url");
    g_autofree char *url =
        strstr(target, "{{") ? g_strdup("") : wt_url_resolve("http://localhost", target, error);
    return url != NULL;
}

static bool step_goto(WtRun *run, const WtStep *step, const WtDeadline *deadline, GError **error)
{
    WtPage *page = wt_run_get_page(run);
    const char *target = wt_step_get(step, "url");
    const char *here =
        g_str_has_prefix(wt_page_get_url(page), "about:") ? run->url : wt_page_get_url(page);
    g_autofree char *origin = strchr("?#.", *target) ? NULL : wt_url_origin(here);
    g_autofree char *url = wt_json_true(step->fields, "start")
                               ? wt_engine_resolve(run->engine, target, error)
                               : wt_url_resolve(origin ? origin : here, target, error);
    if (url && g_str_has_prefix(url, "file:") && !g_str_has_prefix(run->url, "file:"))
        return wt_fail(error, WT_ERROR_FAILED, "cannot open a local file from a web page");
    return url && wt_run_check_secret(run, url, error) && wt_page_goto(page, url, deadline, error);
}

static bool step_reload(WtRun *run, const WtStep *step G_GNUC_UNUSED, const WtDeadline *deadline,
                        GError **error)
{
    return wt_page_reload(wt_run_get_page(run), deadline, error);
}

static bool step_history(WtRun *run, const WtStep *step, const WtDeadline *deadline, GError **error)
{
    return wt_page_go_by(wt_run_get_page(run), wt_json_is(step->fields, "kind", "back") ? -1 : 1,
                         deadline, error);
}

static bool parse_tab(const char *argument, cJSON *fields, GError **error)
{
    int number;
    if (g_ascii_strcasecmp(argument, "last") == 0)
        wt_json_set(fields, "{tab:'last'}");
    else if (wt_text_to_int(argument, 1, 1000, &number))
        wt_json_set(fields, "{tab:%d}", number);
    else
        return wt_fail(error, WT_ERROR_USAGE, "tabs count from 1");
    return true;
}

static GPtrArray *list_tabs(WtRun *run)
{
    GPtrArray *tabs = g_ptr_array_new();
    WT_EACH(WtPage, page, wt_context_get_pages(run->context))
        if (!page->closed && !page->muted && page->profile == run->page->profile)
            g_ptr_array_add(tabs, page);
    return tabs;
}

/* With number 0, the last: if it is new or, with revisit, just another. */
static WtPage *find_tab(WtRun *run, guint number, bool revisit)
{
    g_autoptr(GPtrArray) tabs = list_tabs(run);
    if (number || !tabs->len)
        return number && number <= tabs->len ? tabs->pdata[number - 1] : NULL;
    WtPage *last = tabs->pdata[tabs->len - 1];
    return !g_ptr_array_find(run->visited_tabs, last, NULL) || (revisit && last != run->page)
               ? last
               : NULL;
}

static bool has_address(void *data)
{
    const WtPage *page = data;
    return page->closed || page->main->navigating || !g_str_equal(page->main->url, "about:blank");
}

static bool step_tab(WtRun *run, const WtStep *step, const WtDeadline *deadline, GError **error)
{
    guint number = (guint)wt_json_int(step->fields, "tab");
    WtPage *page = find_tab(run, number, false);
    /* The last step's tab may be yet to open. */
    if (!page && !wt_run_settle(run, deadline, error))
        return false;
    g_autoptr(GError) cause = NULL;
    for (WtIdleWatch idle = { 0 }; !page && !(page = find_tab(run, number, true));) {
        if (wt_run_await_change_or_idle(run, &idle, deadline, &cause))
            continue;
        g_autoptr(GPtrArray) tabs = list_tabs(run);
        return wt_error_is(cause, WT_ERROR_TIMEOUT)
                   ? wt_fail(error, WT_ERROR_FAILED, "found no such tab: %u %s open", tabs->len,
                             tabs->len == 1 ? "is" : "are")
                   : wt_fail_with(error, &cause);
    }
    wt_run_set_page(run, page);
    wt_page_bring_to_front(page);
    WtDeadline soon = wt_deadline_within(deadline, FIRST_ADDRESS_MS);
    return wt_context_wait_a_while(run->context, has_address, page, &soon, error) &&
           wt_run_await_effects(run, -1, error);
}

static bool step_clear_state(WtRun *run, const WtStep *step G_GNUC_UNUSED,
                             const WtDeadline *deadline, GError **error)
{
    return wt_run_await_writes(run, error) &&
           wt_storage_clear(wt_run_get_page(run), deadline, error);
}

// clang-format off
const WtStepKind wt_navigation_steps[] = {
    { { "goto", "goto:URL", "Load a URL, or a path on the current origin", .fields = { "url" }, .parse = parse_goto },
      WT_STEP_NAVIGATES, step_goto },
    { { "reload", "reload", .summary = "Load the page again" }, WT_STEP_NAVIGATES, step_reload },
    { { "back", "back", .summary = "Go back in the tab's history" }, WT_STEP_NAVIGATES, step_history },
    { { "forward", "forward", .summary = "Go forward in it" }, WT_STEP_NAVIGATES, step_history },
    { { "tab", "tab:N|last", "Switch tabs, counted from 1; last waits for a new one", .parse = parse_tab }, 0, step_tab },
    { { "clear-state", "clear-state", "Clear cookies and storage", .json_kind = "clearState" }, 0, step_clear_state },
    { .run = NULL },
};
// clang-format on
