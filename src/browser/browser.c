#include "browser/browser.h"

#include "base/url.h"
#include "browser/endpoint.h"
#include "browser/process.h"

#define CONNECT_MS 15000
#define GOODBYE_MS 1000

struct WtBrowser {
    WtCdp *cdp;
    WtBrowserProcess *process;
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

WtBrowser *wt_browser_new(const WtBrowserOptions *options, GError **error)
{
    g_autoptr(WtBrowser) browser = g_new0(WtBrowser, 1);
    int read_fd, write_fd;
    if (options->cdp_url || options->grid_url)
        browser->cdp = connect_remote(browser, options, error);
    else if ((browser->process = wt_browser_process_new(options, &read_fd, &write_fd, error)))
        browser->cdp = wt_cdp_new_pipe(read_fd, write_fd, error);
    return browser->cdp ? g_steal_pointer(&browser) : NULL;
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
    g_free(browser);
}

WtCdp *wt_browser_get_cdp(const WtBrowser *browser)
{
    return browser->cdp;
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

bool wt_browser_explain_loss(WtBrowser *browser, GError **error)
{
    g_autofree char *why =
        browser->process ? wt_browser_process_explain_end(browser->process) : NULL;
    return wt_fail(error, WT_ERROR_TOOL, "%s",
                   why ? why : "the connection to the browser was lost");
}
