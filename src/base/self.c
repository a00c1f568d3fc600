#include "base/self.h"

#include "base/process.h"

#include <stdbool.h>

static char *find_npm_link(void)
{
    g_autofree char *project = wt_process_find_self();
    char *modules = strstr(project, "/node_modules/");
    if (!modules)
        return NULL;
    modules[1] = '\0';
    g_autofree char *folder = g_get_current_dir();
    g_autofree char *inside = g_strconcat(folder, "/", NULL);
    g_autofree char *link = g_strconcat(project, "node_modules/.bin/web-tester", NULL);
    bool is_dependency = g_str_has_prefix(inside, project) && g_file_test(link, G_FILE_TEST_EXISTS);
    return is_dependency ? g_steal_pointer(&link) : NULL;
}

const char *wt_self_get_npm_link(void)
{
    static gsize found;
    static char *link;
    if (g_once_init_enter(&found)) {
        link = find_npm_link();
        g_once_init_leave(&found, 1);
    }
    return link;
}

const char *wt_self_get_command(void)
{
    /* In a checkout with no node_modules yet, plain npx would fetch whatever has that name. */
    return wt_self_get_npm_link() ? "npx --no-install web-tester" : "web-tester";
}

char *wt_self_respell(const char *text)
{
    g_autoptr(GRegex) call = g_regex_new("(^ *|`|Bash\\()\\Kweb-tester(?= [a-z]|`|:\\*)",
                                         G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(call, text, -1, 0, wt_self_get_command(), 0, NULL);
}
