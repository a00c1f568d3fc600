/* features/live/news.h: what an open page shows that it did not show after the last command. */
#pragma once
#include "run/run.h"

typedef struct WtNews WtNews;

WtNews *wt_news_new(void);
void wt_news_free(WtNews *news);

/* Looks at the page, and sets the result's `news` to {url?, reloaded?, writes[], text[], gone[],
 * controls?}. At the first look all controls are new, and no text is. */
void wt_news_gather(WtNews *news, WtRun *run);

/* Before a command's steps: notes whether the page has loaded again by itself. */
void wt_news_begin(WtNews *news, WtRun *run);

/* Appends a sealed result's news, in a bounded size. */
void wt_news_print(GString *text, const WtResult *result);
