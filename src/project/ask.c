#include "project/ask.h"

#include "base/file.h"

#include <stdio.h>
#include <unistd.h>

bool wt_ask_possible(void)
{
    return isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);
}

char *wt_ask_text(const char *question, const char *fallback, GError **error)
{
    fprintf(stderr, "%s [%s]: ", question, fallback);
    g_autofree char *line = NULL;
    size_t size = 0;
    if (getline(&line, &size, stdin) < 0) {
        fputc('\n', stderr);
        wt_fail(error, WT_ERROR_INTERRUPTED, "no answer, so nothing was written");
        return NULL;
    }
    return g_strdup(*g_strstrip(line) ? line : fallback);
}

char *wt_ask_choice(const char *question, const char *choices, const char *fallback, GError **error)
{
    g_auto(GStrv) names = g_strsplit(choices, "|", 0);
    g_autofree char *listed = g_strjoinv(", ", names);
    g_autofree char *whole = g_strdup_printf("%s (%s)", question, listed);
    for (;;) {
        g_autofree char *answer = wt_ask_text(whole, fallback, error);
        if (!answer)
            return NULL;
        const char *chosen = NULL;
        int matches = 0;
        for (char **name = names; *name; name++) {
            if (g_ascii_strncasecmp(*name, answer, strlen(answer)) == 0) {
                chosen = *name;
                matches++;
            }
        }
        if (matches == 1)
            return g_strdup(chosen);
    }
}

bool wt_ask_yes(const char *question, bool *answer, GError **error)
{
    g_autofree char *choice = wt_ask_choice(question, "yes|no", *answer ? "yes" : "no", error);
    *answer = g_strcmp0(choice, "yes") == 0;
    return choice != NULL;
}

char *wt_ask_secret(const char *name, GError **error)
{
    if (isatty(STDIN_FILENO)) {
        g_autofree char *prompt = g_strdup_printf("Value for %s: ", name);
        const char *typed = getpass(prompt);
        return g_strdup(typed ? typed : "");
    }
    g_autofree char *value = g_malloc(WT_FILE_LIMIT + 1);
    size_t size = fread(value, 1, WT_FILE_LIMIT + 1, stdin);
    if (size > (size_t)WT_FILE_LIMIT || !g_utf8_validate_len(value, size, NULL)) {
        wt_fail(error, WT_ERROR_USAGE, "the value for %s must be UTF-8 text within 10 MB", name);
        return NULL;
    }
    size -= size && value[size - 1] == '\n';
    size -= size && value[size - 1] == '\r';
    size_t mark = size >= 3 && memcmp(value, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    return g_strndup(value + mark, size - mark);
}
