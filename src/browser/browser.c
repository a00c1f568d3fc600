#include "browser/browser.h"

#include "base/interrupt.h"
#include "base/url.h"
#include "browser/endpoint.h"
#include "browser/locate.h"
#include "browser/process.h"

#define CONNECT_MS 15000
#define GOODBYE_MS 1000
#define FIRST_ANSWER_MS 30000
/* The page scripts use what this version brought. */
#define OLDEST_CHROMIUM 128

struct WtBrowser {
    WtCdp *cdp;
    WtBrowserProcess *process;
    char *program;
    char *product;
    char *session_url;
    bool local;
};

static WtCdp *connect_remote(WtBrowser *browser, const WtBrowserOptions *options, GError **error)
{
    g_autoptr(GError) cause = NULL;
    WtDeadline deadline = wt_deadline_in(CONNECT_MS);
    g_autofree char *socket =
        options->grid_url ? wt_endpoint_acquire(options->grid_url, options->headed,
                                                options->no_sandbox, &browser->session_url, &cause)
                          : wt_endpoint_resolve(options->cdp_url, &deadline, &cause);
    deadline = wt_deadline_in(CONNECT_MS);
    WtCdp *cdp = socket ? wt_cdp_new_socket(socket, &deadline, &cause) : NULL;
    /* The address is left out, since it often holds a token. */
    if (!cdp)
        wt_fail(error,
                wt_error_is(cause, WT_ERROR_INTERRUPTED) ? WT_ERROR_INTERRUPTED : WT_ERROR_TOOL,
                "no browser at the address of --%s: %s", options->grid_url ? "grid" : "cdp",
                cause->message);
    browser->local = socket && wt_url_is_loopback(socket);
    return cdp;
}

/* Waits for the browser's first answer. Without one, its product stays NULL. */
static bool check_version(WtBrowser *browser, GError **error)
{
    g_autoptr(WtMailbox) mailbox = wt_mailbox_new(browser->cdp);
    WtDeadline deadline = wt_deadline_in(FIRST_ANSWER_MS);
    wt_mailbox_send(mailbox, NULL, "Browser.getVersion", NULL);
    g_autoptr(cJSON) reply = NULL;
    /* A running browser may announce a download first. */
    while ((reply = wt_mailbox_take(mailbox, &deadline, NULL)) && !wt_json_get(reply, "id"))
        cJSON_Delete(reply);
    browser->product = g_strdup(wt_json_string(reply, "result.product"));
    const char *slash = browser->product ? strchr(browser->product, '/') : NULL;
    if (!slash || strtol(slash + 1, NULL, 10) >= OLDEST_CHROMIUM)
        return true;
    return wt_fail(error, WT_ERROR_TOOL, "%s is %s, and web-tester needs Chromium %d or later",
                   browser->program ? browser->program : "the browser", browser->product,
                   OLDEST_CHROMIUM);
}

static WtBrowser *start(const char *program, const WtBrowserOptions *options, GError **error)
{
    g_autoptr(WtBrowser) browser = g_new0(WtBrowser, 1);
    int read_fd, write_fd;
    browser->program = g_strdup(program);
    if (!program)
        browser->cdp = connect_remote(browser, options, error);
    else if ((browser->process =
                  wt_browser_process_new(program, options, &read_fd, &write_fd, error)))
        browser->cdp = wt_cdp_new_pipe(read_fd, write_fd, error);
    return browser->cdp && check_version(browser, error) ? g_steal_pointer(&browser) : NULL;
}

WtBrowser *wt_browser_new(const WtBrowserOptions *options, GError **error)
{
    if (options->cdp_url || options->grid_url)
        return start(NULL, options, error);
    g_auto(GStrv) programs = wt_browser_locate(options->program, options->headed, error);
    if (!programs)
        return NULL;

    g_autoptr(GError) cause = NULL;
    g_autoptr(WtBrowser) best = start(programs[0], options, &cause);
    for (char **next = programs + 1; *next && !(best && best->product); next++) {
        if (!wt_interrupt_check(NULL))
            break;
        g_autoptr(WtBrowser) other = start(*next, options, NULL);
        if (other && other->product)
            return g_steal_pointer(&other);
    }
    /* If none works, the best one's failure is the one to explain. */
    if (!best)
        g_propagate_error(error, g_steal_pointer(&cause));
    return g_steal_pointer(&best);
}

void wt_browser_free(WtBrowser *browser)
{
    WtDeadline deadline = wt_deadline_in(GOODBYE_MS);
    if (browser->process)
        wt_browser_process_free(browser->process);
    else if (browser->cdp)
        wt_cdp_flush(browser->cdp, &deadline);
    if (browser->cdp)
        wt_cdp_free(browser->cdp);
    if (browser->session_url)
        wt_endpoint_release(browser->session_url);
    g_free(browser->session_url);
    g_free(browser->product);
    g_free(browser->program);
    g_free(browser);
}

WtCdp *wt_browser_get_cdp(const WtBrowser *browser)
{
    return browser->cdp;
}

const char *wt_browser_get_program(const WtBrowser *browser)
{
    return browser->program;
}

const char *wt_browser_get_product(const WtBrowser *browser)
{
    return browser->product;
}

bool wt_browser_is_own(const WtBrowser *browser)
{
    return browser->process != NULL;
}

bool wt_browser_is_local(const WtBrowser *browser)
{
    return browser->process || browser->local;
}

bool wt_browser_is_lost(const WtBrowser *browser)
{
    return wt_cdp_is_closed(browser->cdp);
}

bool wt_browser_has_crashed(const WtBrowser *browser)
{
    return browser->process && wt_browser_is_lost(browser) &&
           wt_browser_process_has_crashed(browser->process);
}

bool wt_browser_explain_loss(WtBrowser *browser, GError **error)
{
    g_autofree char *why =
        browser->process ? wt_browser_process_explain_end(browser->process) : NULL;
    return wt_fail(error, WT_ERROR_TOOL, "%s",
                   why ? why : "the connection to the browser was lost");
}

const char *wt_browser_get_profile(const WtBrowser *browser, int *group)
{
    return browser->process ? wt_browser_process_get_profile(browser->process, group) : NULL;
}
