/* features/beryl/push_login.h: a saved login into the cloud. */
#pragma once
#include "features/beryl/link.h"

typedef struct {
    const char *label;
    const char *email;  /* or NULL */
    const char *env_id; /* or NULL */
    const char *url;    /* a page on which it is signed in */
    const cJSON *state; /* {cookies, origins}, as saved */
    const cJSON *probe; /* the account's {url, expect}, or NULL */
    bool force;         /* replace even an account that Beryl signs in by itself */
} WtLoginOffer;

/* Returns {account, id, cookies, storageKeys, replaced, noProbe?}, where noProbe says why no probe
 * was sent. The caller owns it. */
cJSON *wt_remote_push_login(const WtCloud *cloud, const WtLoginOffer *offer, GError **error);
