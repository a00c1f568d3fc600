#include "features/export/playwright_reset.h"

char *wt_playwright_print_reset(const WtProject *project, const WtScope *scope)
{
    const cJSON *app = wt_json_get(wt_project_get_config(project), "app");
    if (!*wt_json_text(app, "reset"))
        return NULL;
    g_autoptr(GString) variables = g_string_new(NULL);
    WT_JSON_EACH(entry, wt_json_get(app, "env")) {
        g_autofree char *name = wt_ts_quote(entry->string);
        g_autofree char *value = wt_ts_string(scope, entry->valuestring, WT_PLACE_TEXT, NULL);
        g_string_append_printf(variables, " %s: %s,", name, value);
    }
    g_autofree char *command = wt_ts_quote(wt_json_text(app, "reset"));
    g_autofree char *folder =
        wt_ts_quote(*wt_json_text(app, "cwd") ? wt_json_text(app, "cwd") : ".");
    return g_strdup_printf("test.beforeEach(() => resetData(baseURL, %s, %s, {%s }));", command,
                           folder, variables->str);
}
