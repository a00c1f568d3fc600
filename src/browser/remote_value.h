/* browser/remote_value.h: the page's values, as the protocol describes them, in text. The caller
 * frees each result. */
#pragma once
#include "base/json.h"

/* A RemoteObject as a console shows it. With quoted, a string gets its quotes. */
char *wt_remote_describe(const cJSON *remote, bool quoted);

/* The arguments of a console call, with its %s and the like filled in. */
char *wt_remote_format(const cJSON *arguments);

/* Call frames as [{functionName, url, line, column, scriptId}], counted from 1, without our own. */
cJSON *wt_remote_list_frames(const cJSON *call_frames);

/* An error's description, without the frames of our own scripts. */
char *wt_remote_clean_stack(const char *description);

/* "URL:LINE:COLUMN" of the first of such frames that has a URL, else NULL. */
char *wt_remote_name_location(const cJSON *frames);
