/* browser/storage.h: the cookies and storage of a page's profile. States are in Playwright's
 * storage-state format: {cookies[], origins[{origin, localStorage[{name, value}]}]}. */
#pragma once
#include "browser/page.h"

/* Covers every origin that the profile loaded or was given. The caller frees. */
cJSON *wt_storage_save(WtPage *page, const WtDeadline *deadline, GError **error);

/* Copies the cookies, and the storage of the open tabs, without opening a tab. If the browser is
 * lost, wt_storage_save gives the last such copy. */
void wt_storage_back_up(WtPage *page, const WtDeadline *deadline);

/* For a tab that is still blank. */
bool wt_storage_load(WtPage *page, const cJSON *state, const WtDeadline *deadline, GError **error);

/* Cookies, local and session storage, IndexedDB, caches and service workers. */
bool wt_storage_clear(WtPage *page, const WtDeadline *deadline, GError **error);

/* The `cookies` of a state. The caller frees. */
cJSON *wt_storage_list_cookies(WtPage *page, const WtDeadline *deadline, GError **error);

/* Leaves the page and clears its state, for another run. False where that is not sure to work. */
bool wt_storage_wipe_tab(WtPage *page, const WtDeadline *deadline);
