/* base/private.h: whether a name says that its value is private. Any thread. */
#pragma once
#include <stdbool.h>

/* For a selector, a label or a variable: "#pwd", "label=Passwort", "DB_PASS". */
bool wt_names_password(const char *name);

/* A password, a token or a key. */
bool wt_names_secret(const char *name);
