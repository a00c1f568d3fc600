#include "features/map/kit.h"

#include "base/file.h"
#include "base/mask.h"
#include "base/text.h"
#include "project/presets.h"
#include "project/section.h"
#include "result/rerun.h"
#include "suite/pages.h"

#define MARK "web-tester:map"
#define PATH_COLUMN 32

char *wt_map_sweep_command(const WtArgs *args)
{
    g_autoptr(WtRerun) command = wt_rerun_new("sweep --preset map");
    wt_rerun_add_settings(command, args);
    return wt_rerun_print(command);
}

static const char *target_of(WtEngine *engine, const cJSON *group)
{
    return wt_pages_target(engine, wt_json_text(group, "url"));
}

static char *print_preset(WtEngine *engine, const cJSON *groups)
{
    GString *text = g_string_new("# One page for each route. `web-tester map` rewrites this file;\n"
                                 "# keep lines of your own in another preset.\n");
    const char *type = "";
    WT_JSON_EACH(group, groups) {
        bool broken = wt_json_is(group, "type", "error");
        if (!wt_json_is(group, "type", type)) {
            type = wt_json_text(group, "type");
            g_string_append_printf(text, "\n# %s\n", broken ? "These did not load" : type);
        }
        g_autoptr(GString) line = g_string_new(NULL);
        /* An address is of no use without its token, so it is only a comment. */
        g_autofree char *target = wt_mask_tokens(target_of(engine, group));
        bool is_usable = !broken && !strstr(target, WT_MASK);
        g_string_printf(line, "%s%-*s", is_usable ? "" : "# ", PATH_COLUMN, target);
        if (wt_json_string(group, "pack"))
            g_string_append_printf(line, " #pack=%s", wt_json_text(group, "pack"));
        if (wt_json_int(group, "count") > 1)
            g_string_append_printf(line, " # %d pages share %s", wt_json_int(group, "count"),
                                   wt_json_text(group, "template"));
        g_string_append_printf(text, "%s\n", g_strchomp(line->str));
    }
    return g_string_free(text, FALSE);
}

/* How many URLs of the file at path are not in text; -1 if it cannot be read. */
static int count_lost(const char *path, const char *text)
{
    g_autoptr(cJSON) before = wt_preset_read(path, NULL);
    g_autoptr(cJSON) after = wt_preset_parse(text, path, NULL);
    g_autoptr(GHashTable) kept = g_hash_table_new(g_str_hash, g_str_equal);
    WT_JSON_EACH(line, after)
        g_hash_table_add(kept, (char *)wt_json_text(line, "url"));
    int lost = 0;
    WT_JSON_EACH(line, before)
        lost += !g_hash_table_contains(kept, wt_json_text(line, "url"));
    return before ? lost : -1;
}

static bool keep_earlier(WtDraft *draft, const char *path, const char *text, GError **error)
{
    g_autofree char *earlier = NULL;
    gsize size;
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    if (!g_file_get_contents(path, &earlier, &size, error))
        return false;
    if (g_str_equal(earlier, text))
        return true;
    g_autofree char *copy = g_build_filename(wt_json_text(wt_draft_get_json(draft), "runDir"),
                                             "urls-map.earlier.txt", NULL);
    if (!wt_file_write(copy, earlier, (gssize)size, error))
        return false;
    if (count_lost(path, text))
        wt_draft_add(draft, WT_WARNING, "preset",
                     "urls-map.txt had lines that it no longer has; urls-map.earlier.txt, beside "
                     "map.html, is a copy");
    return true;
}

bool wt_map_write_preset(WtEngine *engine, WtDraft *draft, GError **error)
{
    cJSON *map = wt_draft_get_json(draft);
    g_autofree char *path = wt_project_path(wt_engine_get_project(engine), "urls-map.txt");
    g_autofree char *text = print_preset(engine, wt_json_get(map, "groups"));
    if (!keep_earlier(draft, path, text, error) || !wt_file_write(path, text, -1, error))
        return false;
    wt_json_push(wt_json_get(map, "files"), "{kind:'preset',path:%s,written:true}", path);
    return true;
}

/* A new instructions/ would hide the notes that a small project keeps in .web-tester/ itself. */
static char *recipes_path(const WtProject *project)
{
    g_autofree char *folder = wt_project_path(project, "instructions");
    g_auto(GStrv) notes = wt_file_list(wt_project_get_folder(project), ".md");
    bool flat = false;
    for (char **note = notes; *note; note++)
        flat |= g_ascii_strcasecmp(*note, "README.md") != 0;
    return wt_project_path(project, "%srecipes.md",
                           flat && !g_file_test(folder, G_FILE_TEST_IS_DIR) ? "" : "instructions/");
}

bool wt_map_check_recipes(const WtProject *project, GError **error)
{
    g_autofree char *path = recipes_path(project);
    g_autofree char *merged = wt_section_merge(path, MARK, "", error);
    return merged != NULL;
}

/* Of the groups of first's type, one that passes. */
static const cJSON *example_of_type(const cJSON *first)
{
    for (const cJSON *group = first; wt_json_is(group, "type", wt_json_text(first, "type"));
         group = group->next)
        if (wt_json_true(group, "ok"))
            return group;
    return first;
}

static bool append_recipe(GString *body, WtEngine *engine, const WtPacks *packs, const cJSON *group,
                          GError **error)
{
    g_autoptr(WtFlow) flow = wt_flow_new(target_of(engine, group));
    const char *pack = wt_json_string(group, "pack");
    if (pack && !wt_packs_apply(packs, pack, flow, error))
        return false;
    g_autoptr(WtRerun) inspect = wt_rerun_new_for_flow(flow, wt_engine_get_args(engine));
    g_autofree char *command = wt_rerun_print(inspect);
    g_string_append_printf(body, "\n### %s: `%s`\n\n```sh\n%s --quick\n```\n",
                           wt_json_text(group, "type"), wt_json_text(group, "template"), command);
    return true;
}

bool wt_map_write_recipes(WtEngine *engine, const WtPacks *packs, WtDraft *draft, GError **error)
{
    cJSON *map = wt_draft_get_json(draft);
    g_autofree char *sweep = wt_map_sweep_command(wt_engine_get_args(engine));
    g_autoptr(GString) body = g_string_new(NULL);
    g_string_printf(body,
                    "## Checks from the site map\n\n`web-tester map` rewrites this section.\n\n"
                    "### Every route\n\n```sh\n%s\n```\n",
                    sweep);
    const char *type = "";
    WT_JSON_EACH(group, wt_json_get(map, "groups")) {
        if (wt_json_is(group, "type", type) || wt_json_is(group, "type", "error"))
            continue;
        type = wt_json_text(group, "type");
        if (!append_recipe(body, engine, packs, example_of_type(group), error))
            return false;
    }
    g_autofree char *path = recipes_path(wt_engine_get_project(engine));
    g_autofree char *merged = wt_section_merge(path, MARK, body->str, error);
    if (!merged)
        return false;
    g_autofree char *text =
        g_strconcat(g_file_test(path, G_FILE_TEST_EXISTS) ? "" : "# Recipes\n\n", merged, NULL);
    if (!wt_file_write(path, text, -1, error))
        return false;
    wt_json_push(wt_json_get(map, "files"), "{kind:'recipes',path:%s,written:true}", path);
    return true;
}
