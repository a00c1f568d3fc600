#include "features/map/map.h"

#include "base/text.h"

#define BROKEN_SHOWN 3
#define WARNINGS_SHOWN 4
#define LINE_BYTES 180

static void append_warning(GString *text, const char *message)
{
    g_autofree char *line = wt_text_line(message, LINE_BYTES);
    g_string_append_printf(text, "warning: %s\n", line);
}

static void append_headline(GString *text, const cJSON *map)
{
    int pages = wt_json_int(map, "pageCount");
    int routes = wt_json_int(map, "routeCount");
    g_string_append_printf(text, "Mapped %d page%s as %d route%s", pages, wt_plural(pages), routes,
                           wt_plural(routes));
    const char *joint = ":";
    int count = 0;
    WT_JSON_EACH(group, wt_json_get(map, "groups")) {
        const char *type = wt_json_text(group, "type");
        count++;
        if (wt_json_is(group->next, "type", type))
            continue;
        g_string_append_printf(text, "%s %d %s", joint, count, type);
        joint = ",";
        count = 0;
    }
    g_string_append_printf(text, " (%.1f s)\n", wt_json_number(map, "durationMs") / 1000);
}

static void append_broken(GString *text, const cJSON *map)
{
    int broken = 0;
    WT_JSON_EACH(page, wt_json_get(map, "pages")) {
        if (wt_json_true(page, "ok") || ++broken > BROKEN_SHOWN)
            continue;
        int status = wt_json_int(page, "status");
        g_autoptr(GString) line = g_string_new(wt_json_text(page, "path"));
        if (status >= 400)
            g_string_append_printf(line, " answered %d", status);
        else
            g_string_append_printf(line, ": %s", wt_json_text(page, "error"));
        if (wt_json_is(page, "type", "error") && wt_json_string(page, "linkedFrom"))
            g_string_append_printf(line, " (linked from %s)", wt_json_text(page, "linkedFrom"));
        append_warning(text, line->str);
    }
    if (broken > BROKEN_SHOWN)
        g_string_append_printf(text, "warning: and %d more broken page%s\n", broken - BROKEN_SHOWN,
                               wt_plural(broken - BROKEN_SHOWN));
}

static void append_files(GString *text, const cJSON *map, const WtProject *project)
{
    int drafts = 0;
    int kept = 0;
    g_string_append(text, "wrote in .web-tester/:");
    WT_JSON_EACH(file, wt_json_get(map, "files")) {
        const char *name =
            wt_text_after(wt_json_text(file, "path"), wt_project_get_folder(project));
        if (wt_json_is(file, "kind", "journey"))
            ++*(wt_json_true(file, "written") ? &drafts : &kept);
        else if (name)
            g_string_append_printf(text, "%s %s", wt_json_is(file, "kind", "preset") ? "" : ",",
                                   name + 1);
    }
    if (drafts)
        g_string_append_printf(text, ", %d draft journey%s (group \"draft\")", drafts,
                               wt_plural(drafts));
    if (kept)
        g_string_append_printf(text, "; kept %d journey%s that --force would replace", kept,
                               wt_plural(kept));
    g_string_append_c(text, '\n');
}

void wt_map_print(GString *text, const WtResult *result, const WtProject *project)
{
    const cJSON *map = wt_result_get_json(result);
    append_headline(text, map);
    append_broken(text, map);
    int shown = 0;
    WT_JSON_EACH(warning, wt_json_findings(map, WT_WARNING))
        if (shown++ < WARNINGS_SHOWN)
            append_warning(text, wt_json_text(warning, "message"));
    if (wt_json_first(wt_json_get(map, "files")))
        append_files(text, map, project);
    else
        g_string_append_printf(
            text, "%s, so the project's files stay as they were\n",
            wt_json_true(map, "interrupted") ? "interrupted"
            : wt_json_is(wt_json_first(wt_json_get(map, "groups")), "type", "error")
                ? "no page loaded"
                : "nothing could be written");
    g_autofree char *next = wt_text_printable(wt_json_text(map, "next"));
    if (*next)
        g_string_append_printf(text, "next: %s\n", next);
    g_string_append_printf(text, "%s/map.html\n", wt_json_text(map, "runDir"));
}
