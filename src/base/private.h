/* base/private.h: what is private, by its name, its place or its form. Any thread. */
#pragma once
#include <glib.h>
#include <stdbool.h>

/* For a selector, a label or a variable: "#pwd", "label=Passwort", "DB_PASS". */
bool wt_names_password(const char *name);

/* A password, a token or a key. */
bool wt_names_secret(const char *name);

/* For a cookie, a storage key or a script's variable: whether it may hold a login. */
bool wt_names_credential(const char *name);

/* Whether the value of such a name is a token, by the name or by its own looks. */
bool wt_is_token(const char *name, const char *value);

/* The same for a member of JSON, whose name must leave no doubt: "accessToken", but not "key". */
bool wt_is_token_member(const char *name, const char *value);

/* Whether an environment variable's value is private, and distinct enough to be masked wherever it
 * occurs: "postgres" or "3000" would make nonsense of a log. */
bool wt_is_private_variable(const char *name, const char *value);

/* The decoded password of "scheme://user:PASSWORD@host", or NULL. The caller frees. */
char *wt_find_url_password(const char *url);

/* A password or a token that shows by its place or its form. Offsets are bytes. */
typedef struct {
    int start, end;
    bool is_distinct; /* so surely a token that it is private wherever else it occurs */
} WtPrivateSpan;

/* Each WtPrivateSpan of text, by its start; they may overlap. NULL if there is none. The caller
 * frees. */
GArray *wt_find_private_spans(const char *text);
