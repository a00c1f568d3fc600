#include "base/private.h"

#include <glib.h>

/* "pass" counts at the end of a word, as in "userPass", so "passenger" does not. */
#define PASSWORD                                                                                   \
    "pass(w|phrase|code)|pwd|(?<!com|by|sur|tres|over|under)pass(?![a-z])|(?<![a-z])pw(?![a-z])|"  \
    "mot de passe|kennwort|contrase|(?<![a-z])senha|пароль"
#define TOKEN "secret|token|(api|private|access).?key|(^|_)key(_|$)"

bool wt_names_password(const char *name)
{
    return g_regex_match_simple(PASSWORD, name, G_REGEX_CASELESS, 0);
}

bool wt_names_secret(const char *name)
{
    return g_regex_match_simple(PASSWORD "|" TOKEN, name, G_REGEX_CASELESS, 0);
}
