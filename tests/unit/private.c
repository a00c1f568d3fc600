#include "base/private.h"

#include <glib.h>

static void test_passwords(void)
{
    static const char *const names[] = { "#password", "#userPass", "DBPASS",  "#passwrd",
                                         "#pw",       "#new-pwd",  "Passwort" };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        g_assert_true(wt_names_password(names[i]));
}

static void test_other_words(void)
{
    static const char *const names[] = { "#compass", "#passenger", "#bypass", "#upward" };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        g_assert_false(wt_names_password(names[i]));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/private/passwords", test_passwords);
    g_test_add_func("/private/other-words", test_other_words);
    return g_test_run();
}
