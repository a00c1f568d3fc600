/* browser/process.h: a Chromium of our own, with a throwaway profile. */
#pragma once
#include "browser/browser.h"

typedef struct WtBrowserProcess WtBrowserProcess;

/* The caller gets our ends of its debugging pipe. */
WtBrowserProcess *wt_browser_process_new(const char *program, const WtBrowserOptions *options,
                                         int *read_fd, int *write_fd, GError **error);

/* Ends all its processes and removes the profile. */
void wt_browser_process_free(WtBrowserProcess *process);

/* Why it ended, as far as its log says. The caller frees. */
char *wt_browser_process_explain_end(const WtBrowserProcess *process);

/* Once its pipe has closed: whether it ended by a signal or with an error status. */
bool wt_browser_process_has_crashed(const WtBrowserProcess *process);

const char *wt_browser_process_get_profile(const WtBrowserProcess *process, int *group);
