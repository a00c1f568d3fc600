/* What the tests in tests/unit share. Macros, so that a failure names the caller's line. */
#pragma once
#include "base/json.h"

/* Declares `row`, a pointer to each element of an array. */
#define EACH_ROW(rows) for (typeof(&(rows)[0]) row = rows; row < (rows) + G_N_ELEMENTS(rows); row++)

/* Compares a string that the expression gives away, and frees it. */
#define assert_new_string(expression, expected)                                                    \
    do {                                                                                           \
        g_autofree char *actual = (expression);                                                    \
        g_assert_cmpstr(actual, ==, expected);                                                     \
    } while (0)

/* expected is compact JSON, with ` for each double quote. */
#define assert_json(json, expected)                                                                \
    do {                                                                                           \
        g_autofree char *wanted = g_strdelimit(g_strdup(expected), "`", '"');                      \
        assert_new_string(wt_json_print(json), wanted);                                            \
    } while (0)

/* Requires a WT_ERROR_USAGE whose message holds part, and clears it. */
#define assert_refused(error, part)                                                                \
    do {                                                                                           \
        if (!wt_error_is(error, WT_ERROR_USAGE) || !strstr((error)->message, part))                \
            g_test_fail_printf("%s: wanted \"%s\", got \"%s\"", G_STRLOC, part,                    \
                               (error) ? (error)->message : "no error");                           \
        g_clear_error(&(error));                                                                   \
    } while (0)

/* Up to most of parts, which ends with NULL, in a row. The caller frees. */
static inline char *random_text(GRand *random, const char *const *parts, int most)
{
    GString *text = g_string_new(NULL);
    int count = (int)g_strv_length((char **)parts);
    for (int left = g_rand_int_range(random, 0, most + 1); left > 0; left--)
        g_string_append(text, parts[g_rand_int_range(random, 0, count)]);
    return g_string_free(text, FALSE);
}

/* Valid UTF-8 that is syntax in a selector, script, URL, shell or terminal. The caller frees. */
static inline char *random_awkward_text(GRand *random)
{
    static const char *const parts[] = {
        "a", "Z", "7", " ",  "\"", "'",  "`", "\\", "/",    ">>", "=", "[",
        "]", "(", ")", "{{", "}}", "$",  "&", "<",  "%",    "#",  "?", ":",
        ",", "*", "+", "~",  "é",  "語", "😀", "\n", "\033", NULL,
    };
    return random_text(random, parts, 10);
}
