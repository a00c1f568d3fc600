/* base/mask.h: the secrets that this process knows, and their removal from text. Any thread.
 * Passwords and tokens that show by their place or form (base/private.h) are masked unasked.
 *
 * There is one set for the process, so that what one run learned is masked in a suite's summary
 * and in the app's log too. */
#pragma once
#include "base/json.h"

#define WT_MASK "•••"

/* Also learns secret's URL-encoded, JSON-escaped and HTML-escaped forms. */
void wt_mask_add(const char *secret);

/* For a front end that outlives a command: the next one starts with no secrets. */
void wt_mask_reset(void);

/* The caller frees. */
char *wt_mask_text(const char *text);

/* Only what shows by its place or form, for text that must stay usable where a password is a plain
 * word that it has by chance. */
char *wt_mask_tokens(const char *text);

/* Masks first, so that the cut cannot leave half a secret. */
char *wt_mask_clip(const char *text, size_t limit);

/* The value of a cookie, a storage key or a variable, masked whole if it is a token. */
char *wt_mask_named(const char *name, const char *value);

bool wt_mask_finds(const char *text);

/* The known secrets that text holds, as it spells them. The caller frees. */
GStrv wt_mask_list_secrets(const char *text);

/* Masks string values in place; keys stay. So do the values whose path, such as "steps/screenshot"
 * (array positions are left out), matches a glob of kept. kept ends with NULL, and may be NULL. */
void wt_mask_json(cJSON *json, const char *const *kept);
