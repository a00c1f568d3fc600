#include "project/kb.h"

#include "base/assets.h"
#include "base/file.h"
#include "base/text.h"

#define TITLE_LIMIT 100

static char *find_first(const char *pattern, const char *text, int group)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, group) : NULL;
}

static char *find_title(const char *text, const char *name)
{
    g_autofree char *front = find_first("\\A\\s*---[ \t]*\n(?s:.*?)^---", text, 0);
    g_autofree char *title =
        front ? find_first("^[ \t]*title[ \t]*:[ \t]*([\"']?)(.+?)\\1[ \t]*$", front, 2) : NULL;
    if (!title)
        title = find_first("^ {0,3}#[ \t]+(\\S.*)", text + (front ? strlen(front) : 0), 1);
    return wt_text_line(title ? title : name, TITLE_LIMIT);
}

/* NULL for a file that is no topic. */
static char *topic_name(const char *file)
{
    size_t length = strlen(file);
    if (length <= 3 || g_ascii_strcasecmp(file + length - 3, ".md") != 0 || *file == '.' ||
        g_ascii_strcasecmp(file, "README.md") == 0)
        return NULL;
    return g_strndup(file, length - 3);
}

static void add_own_topics(const WtProject *project, cJSON *topics, GHashTable *taken)
{
    g_autofree char *nested = wt_project_path(project, "instructions");
    const char *folder =
        g_file_test(nested, G_FILE_TEST_IS_DIR) ? nested : wt_project_get_folder(project);
    g_auto(GStrv) files = wt_file_list(folder, "");
    for (char **file = files; *file; file++) {
        g_autofree char *name = topic_name(*file);
        if (!name)
            continue;
        g_autofree char *path = g_build_filename(folder, *file, NULL);
        g_autoptr(GError) error = NULL;
        g_autofree char *text = wt_file_read_text(path, &error);
        g_autofree char *title = find_title(text ? text : "", name);
        wt_json_push(topics, "{name:%s,title:%s,builtIn:false,path:%s,text?:%s,error?:%s}", name,
                     title, path, text, error ? error->message : NULL);
        g_hash_table_add(taken, g_ascii_strdown(name, -1));
    }
}

cJSON *wt_kb_list(const WtProject *project)
{
    cJSON *topics = cJSON_CreateArray();
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    add_own_topics(project, topics, taken);
    for (const WtAsset *asset = wt_assets; asset->path; asset++) {
        const char *file = wt_text_after(asset->path, "instructions/");
        g_autofree char *name = file ? topic_name(file) : NULL;
        if (!name || g_hash_table_contains(taken, name))
            continue;
        g_autofree char *title = find_title(asset->text, name);
        wt_json_push(topics, "{name:%s,title:%s,builtIn:true,text:%s}", name, title, asset->text);
    }
    return topics;
}
