/* features/lines/records.h: what features/lines/scripts.c notes during a run, to replay at its end.
 */
#pragma once
#include "browser/devtools.h"
#include "features/lines/edits.h"
#include "source/counts.h"

typedef struct {
    char *id, *url, *map_url, *hash, *key;
    WtDelivery delivery;
    int start_line, start_column; /* within its document */
    bool is_inline;
    bool is_large;
    bool lost_id; /* a script of the session's next process has the same */
    bool wanted;
    bool asked_text, awaits_text;
    bool is_being_read; /* that may wait, and events then come here again */
    bool is_read;       /* `served` is final, even if it is NULL */
    bool in_throw;      /* an exception had a frame in it */
    bool counted;       /* a take came after it was parsed */
    bool dropped;       /* an older copy, which a later load replaced */
    bool is_surplus;    /* it is about to be freed; see wt_scripts_tidy */
    WtSession *session;
    char *text;
    WtServed *served;
    WtCounts *counts;
} Script;

typedef struct {
    Script *script; /* NULL for other code than the app's */
    bool library;
    int line, column;
} Frame;

/* A script's counts, or else an exception. */
typedef struct {
    Script *script;
    WtTake *functions;
    GArray *frames;
    bool uncaught, rejection;
    WtSession *session;
} Record;

void wt_script_free(void *data);
void wt_record_free(void *data);

/* Takes back the counts of the code that an exception passed over, in each frame that it left. With
 * deep, the debugger stopped in libraries too. */
void wt_record_replay_throw(const Record *record, bool deep);
