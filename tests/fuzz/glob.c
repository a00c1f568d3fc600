/* The input is a glob, a line break and a path. */
#include "../support/fuzz.h"

#include "base/glob.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *input = fuzz_string(data, MIN(size, 512));
    const char *line_end = input + strcspn(input, "\n");
    g_autofree char *glob = g_strndup(input, line_end - input);
    g_autofree char *path = g_strdup(line_end + (*line_end != '\0'));
    bool matches = wt_glob_match(glob, path);

    /* Git's paths are any bytes, but the rules below speak of characters. */
    if (!g_utf8_validate(input, -1, NULL))
        return 0;
    if (!strpbrk(glob, "*?[{\\"))
        g_assert_cmpint(matches, ==, g_str_equal(glob, path));
    if (matches && !strpbrk(glob, "{},[\\")) {
        g_autofree char *either = g_strdup_printf("{other,%s}", glob);
        g_assert_true(wt_glob_match(either, path));
    }
    g_assert_true(wt_glob_match("**", path));

    g_autoptr(GString) escaped = g_string_new(NULL);
    for (const char *at = path; *at; at++)
        g_string_append_printf(escaped, "%s%c", strchr("*?[]{},\\", *at) ? "\\" : "", *at);
    g_assert_true(wt_glob_match(escaped->str, path));
    return 0;
}
