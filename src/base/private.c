#include "base/private.h"

#include <glib.h>

/* "pass" and "pw" count only as words of their own, so "compass" and "passenger" do not. */
#define PASSWORD                                                                                   \
    "pass(word|wort|wd|phrase|code)|pwd|(?<![a-z])(pass|pw)(?![a-z])|mot de passe|kennwort|"       \
    "contrase|(?<![a-z])senha|пароль"
#define TOKEN "secret|token|(api|private|access).?key|(^|_)key(_|$)"

bool wt_names_password(const char *name)
{
    return g_regex_match_simple(PASSWORD, name, G_REGEX_CASELESS, 0);
}

bool wt_names_secret(const char *name)
{
    return g_regex_match_simple(PASSWORD "|" TOKEN, name, G_REGEX_CASELESS, 0);
}
