/* base/error.h: the one error domain, and the exit status that each code means. */
#pragma once
#include <glib.h>
#include <stdbool.h>

#define WT_ERROR (wt_error_quark())
GQuark wt_error_quark(void);

typedef enum {
    WT_ERROR_USAGE,       /* a wrong call or a bad project file */
    WT_ERROR_TOOL,        /* web-tester could not do its work */
    WT_ERROR_INTERRUPTED, /* Ctrl-C or SIGTERM */
    WT_ERROR_FAILED,      /* the app did not do what the flow asked */
    WT_ERROR_TIMEOUT,
    WT_ERROR_NAVIGATION, /* a page could not be reached */
    WT_ERROR_DOWNLOAD,   /* an address gave a file to save, and no page */
    WT_ERROR_NO_MATCH,   /* a selector matched nothing that is visible */
    WT_ERROR_CRASHED,    /* the tab's process died */
    WT_ERROR_STALE,      /* the document, node or tab went away during a call; try again */
    WT_ERROR_PROTOCOL,   /* the browser refused a call */
} WtErrorCode;

typedef enum {
    WT_EXIT_PASS = 0,
    WT_EXIT_FAIL = 1,
    WT_EXIT_USAGE = 2,
    WT_EXIT_TOOL = 3,
    WT_EXIT_UNPROVEN = 4,
    WT_EXIT_INTERRUPTED = 130,
} WtExit;

/* Sets error and returns false, so that a failure is one statement. */
bool wt_fail(GError **error, WtErrorCode code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Moves source into error and returns false. */
bool wt_fail_with(GError **error, GError **source);

bool wt_error_is(const GError *error, WtErrorCode code);

static inline bool wt_error_means_no_page(const GError *error)
{
    return wt_error_is(error, WT_ERROR_NAVIGATION) || wt_error_is(error, WT_ERROR_DOWNLOAD);
}

/* Errors of other domains, such as GLib's file errors, are the tool's. */
WtExit wt_error_exit_status(const GError *error);
