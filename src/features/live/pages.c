#include "features/live/pages.h"

#include "base/progress.h"
#include "base/text.h"
#include "keeper/client.h"
#include "project/private_variables.h"
#include "project/project.h"

#include <glib/gstdio.h>

#define MOST_TRIES 5

static char *find_place(const char *name, GError **error)
{
    if (name && !g_regex_match_simple("^[A-Za-z0-9][\\w-]{0,39}\\z", name, G_REGEX_RAW, 0)) {
        wt_fail(error, WT_ERROR_USAGE,
                "--page takes a name of up to 40 letters, digits, _ and -, such as admin");
        return NULL;
    }
    /* A broken config must not keep a page open. */
    g_autoptr(WtProject) project = wt_project_find();
    g_autofree char *file = g_strconcat("page", name ? "-" : NULL, name, NULL);
    return wt_project_private_path(project, file);
}

static char *describe_page(const char *name)
{
    return name ? g_strdup_printf("the page \"%s\"", name) : g_strdup("the page");
}

static bool find(const char *place, const char *command, WtKeeperFound *found, GError **error)
{
    if (!wt_keeper_find(place, command, found, error))
        return false;
    if (found->busy)
        wt_progress_note("waiting for another command on this page");
    return true;
}

static cJSON *ask(WtKeeperClient *client, const char *name, const char *command,
                  const char *const *words, GError **error)
{
    g_autofree char *folder = g_get_current_dir();
    g_auto(GStrv) environment = g_get_environ();
    g_autoptr(cJSON) request =
        wt_json_new("{command:%s,folder:%s,words:[],environment:[]}", command, folder);
    for (; *words; words++)
        wt_json_push(wt_json_get(request, "words"), "%s", *words);
    for (char **variable = environment; *variable; variable++)
        if (g_utf8_validate(*variable, -1, NULL))
            wt_json_push(wt_json_get(request, "environment"), "%s", *variable);

    /* Each step has a time limit of its own, so this one is only for a keeper that is stuck. */
    WtDeadline deadline = wt_deadline_in(WT_HOUR_MS);
    g_autoptr(GError) cause = NULL;
    cJSON *reply = wt_keeper_ask_cancellably(client, request, &deadline, &cause);
    if (wt_error_is(cause, WT_ERROR_STALE)) {
        g_autofree char *ending = wt_keeper_await_ending(client);
        g_autofree char *page = describe_page(name);
        wt_fail(error, WT_ERROR_TOOL, "%s %s before this command was done", page, ending);
    } else if (cause) {
        wt_fail(error, wt_error_is(cause, WT_ERROR_TIMEOUT) ? WT_ERROR_TOOL : cause->code, "%s",
                cause->message);
    }
    return reply;
}

cJSON *wt_pages_open(const char *name, const char *const *words, GError **error)
{
    g_autofree char *place = find_place(name, error);
    g_autofree char *page = describe_page(name);
    for (int tries = 0; place && tries < MOST_TRIES; tries++) {
        g_auto(WtKeeperFound) found = { 0 };
        if (!find(place, WT_PAGE_KEEPER_COMMAND, &found, error))
            return NULL;
        if (found.started)
            return ask(found.client, name, "inspect", words, error);
        wt_progress_note("closing %s that was open", page);
        cJSON_Delete(ask(found.client, name, "close", (const char *[]){ NULL }, NULL));
        if (!wt_keeper_stop(found.client, error))
            return NULL;
    }
    if (place)
        wt_fail(error, WT_ERROR_TOOL, "other commands keep opening %s; give each its own --page",
                page);
    return NULL;
}

cJSON *wt_pages_ask(const char *name, const char *command, const char *const *words, GError **error)
{
    g_autofree char *place = find_place(name, error);
    g_auto(WtKeeperFound) found = { 0 };
    if (!place || !find(place, NULL, &found, error))
        return NULL;
    if (found.client)
        return ask(found.client, name, command, words, error);
    g_autofree char *page = describe_page(name);
    g_autofree char *state = found.ending ? g_strjoin(" ", page, found.ending, NULL)
                             : name       ? g_strconcat(page, " is not open", NULL)
                                          : g_strdup("no page is open");
    wt_fail(error, WT_ERROR_USAGE, "%s; open one with: web-tester inspect URL --keep%s%s", state,
            name ? " --page " : "", name ? name : "");
    return NULL;
}

void wt_pages_adopt_environment(const cJSON *request)
{
    g_chdir(wt_json_text(request, "folder"));
    /* No variable is unset, since a step that is kept for a journey may still name it. The time
     * limits are the exception: one that was given for one command must not outlast it. */
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        if (g_str_has_suffix(*name, "_TIMEOUT_MS"))
            g_unsetenv(*name);
    WT_JSON_EACH(variable, wt_json_get(request, "environment")) {
        g_auto(GStrv) halves = g_strsplit(variable->valuestring, "=", 2);
        if (halves[0] && *halves[0] && halves[1] && g_strcmp0(g_getenv(halves[0]), halves[1]))
            g_setenv(halves[0], halves[1], TRUE);
    }
    wt_mask_environment();
}
