#include "project/section.h"

#include "base/file.h"

/* A marker inside a sentence is only a mention of one. */
static const char *find_marker(const char *text, const char *from, const char *marker)
{
    for (const char *at = from; (at = strstr(at, marker)); at++) {
        const char *before = at;
        while (before > text && strchr(" \t\xef\xbb\xbf", before[-1]))
            before--;
        if (before == text || before[-1] == '\n')
            return at;
    }
    return NULL;
}

static int line_of(const char *text, const char *place)
{
    int line = 1;
    for (; text < place; text++)
        line += *text == '\n';
    return line;
}

char *wt_section_merge(const char *path, const char *mark, const char *body, GError **error)
{
    g_autofree char *text =
        g_file_test(path, G_FILE_TEST_EXISTS) ? wt_file_read_as_saved(path, error) : g_strdup("");
    if (!text)
        return NULL;
    g_autofree char *opening = g_strdup_printf("<!-- %s:start -->", mark);
    g_autofree char *closing = g_strdup_printf("<!-- %s:end -->", mark);
    const char *start = find_marker(text, text, opening);
    const char *end = find_marker(text, text, closing);
    const char *stray = start && end && start < end ? find_marker(text, start + 1, opening)
                        : end                       ? end
                                                    : start;
    if (stray) {
        wt_fail(error, WT_ERROR_USAGE,
                "%s:%d: the markers must be one pair, %s and then %s; mend or remove them", path,
                line_of(text, stray), opening, closing);
        return NULL;
    }

    g_autoptr(GString) section = g_string_new(NULL);
    if (!start && *text)
        g_string_append(section, g_str_has_suffix(text, "\n") ? "\n" : "\n\n");
    g_string_append_printf(section, "%s\n%s%s%s", opening, body, closing, start ? "" : "\n");
    if (strstr(text, "\r\n"))
        g_string_replace(section, "\n", "\r\n", 0);
    if (!start)
        return g_strconcat(text, section->str, NULL);
    return g_strdup_printf("%.*s%s%s", (int)(start - text), text, section->str,
                           end + strlen(closing));
}
