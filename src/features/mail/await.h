/* features/mail/await.h: waiting for one message, and taking a link or a code from it. */
#pragma once
#include "features/mail/inbox.h"
#include "run/run.h"

/* wanted is the fields of an await-email step. Returns the newest unread letter to address that
 * suits it, marked as read, and sets *value, which the caller frees, if it extracts anything. */
const WtLetter *wt_mail_await(WtRun *run, WtInbox *inbox, const char *address, const cJSON *wanted,
                              char **value, GError **error);
