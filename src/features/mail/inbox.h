/* features/mail/inbox.h: the mail that arrives during one run, from the catcher or a Mailpit. One
 * thread. */
#pragma once
#include "base/json.h"

typedef struct WtInbox WtInbox;

typedef struct {
    GStrv recipients; /* in lower case */
    double received_at;
    cJSON *message; /* as wt_message_parse gives it, once it has been opened */
    int read_by;    /* the caller's own mark; starts at 0 */
    char *id;       /* private */
    GBytes *raw;    /* private */
} WtLetter;

/* settings is the config's `mail`, or NULL. Earlier mail is never seen. A port that another program
 * has, or a Mailpit that does not answer, is WT_ERROR_TOOL. */
WtInbox *wt_inbox_open(const cJSON *settings, GError **error);
void wt_inbox_free(WtInbox *inbox);

/* Looks once. Lends every WtLetter so far, to any address, oldest first. */
const GPtrArray *wt_inbox_list(WtInbox *inbox, GError **error);

/* Sets letter->message. */
bool wt_inbox_read(WtInbox *inbox, WtLetter *letter, GError **error);

/* Where the app must send its mail, in words. Borrowed. */
const char *wt_inbox_describe(const WtInbox *inbox);

/* How long to leave between two looks. */
int wt_inbox_interval_ms(const WtInbox *inbox);
