#include "project/presets.h"

#include "base/file.h"
#include "base/text.h"

#define PREFIX "urls-"
#define SUFFIX ".txt"
#define PACK_MARK "#\\s*+packs?\\s*+="

typedef struct {
    GRegex *line;  /* the URL, then the rest */
    GRegex *piece; /* of the rest: packs, or anything up to the next "#" */
} Patterns;

GStrv wt_preset_list(const WtProject *project)
{
    g_auto(GStrv) files = wt_file_list(wt_project_get_folder(project), SUFFIX);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (char **file = files; *file; file++) {
        const char *rest = wt_text_after(*file, PREFIX);
        g_autofree char *name = rest ? g_strndup(rest, strlen(rest) - strlen(SUFFIX)) : NULL;
        if (name)
            g_strv_builder_add(names, name);
    }
    return g_strv_builder_end(names);
}

char *wt_preset_find(const WtProject *project, const char *name, GError **error)
{
    if (!wt_project_check_name("preset", name, error))
        return NULL;
    g_auto(GStrv) names = wt_preset_list(project);
    const char *found = NULL;
    for (char **known = names; *known; known++)
        if (g_str_equal(*known, name) || (!found && g_ascii_strcasecmp(*known, name) == 0))
            found = *known;
    if (found)
        return wt_project_path(project, PREFIX "%s" SUFFIX, found);

    g_autofree char *path = wt_project_path(project, PREFIX "%s" SUFFIX, name);
    g_autofree char *hint = wt_text_suggest(name, (const char *const *)names);
    g_autofree char *all = g_strjoinv(", ", names);
    if (*hint || !*names)
        wt_fail(error, WT_ERROR_USAGE, "no preset \"%s\" (%s)%s", name, path,
                *hint ? hint : "; web-tester map writes one");
    else
        wt_fail(error, WT_ERROR_USAGE, "no preset \"%s\" (%s); there are: %s", name, path, all);
    return NULL;
}

static bool add_packs(cJSON *packs, const char *list, GError **error)
{
    g_auto(GStrv) names = g_strsplit(list, ",", 0);
    for (char **name = names; *name; name++)
        wt_json_push(packs, "%s", g_strstrip(*name));
    return *names || wt_fail(error, WT_ERROR_USAGE, "#pack= needs a name, as in #pack=has-h1");
}

/* Taken as a comment, "#pakc=has-h1" would drop a check in silence. */
static bool is_mistyped_pack(const char *comment)
{
    size_t length = strspn(comment + 1, G_CSET_a_2_z G_CSET_A_2_Z);
    g_autofree char *word = g_strndup(comment + 1, length);
    return g_ascii_strcasecmp(word, "pack") == 0 ||
           (comment[length + 1] == '=' && wt_text_similarity(word, "pack") >= 0.5);
}

static bool read_annotations(const Patterns *patterns, const char *rest, cJSON *packs,
                             GError **error)
{
    bool in_comment = false;
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(patterns->piece, rest, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *names = g_match_info_fetch(match, 1);
        g_autofree char *other = g_match_info_fetch(match, 2);
        if (!other || !*other) {
            if (!add_packs(packs, names ? names : "", error))
                return false;
        } else if (!in_comment) {
            g_autofree char *shown = wt_text_line(other, 60);
            if (*other != '#')
                return wt_fail(error, WT_ERROR_USAGE,
                               "unexpected \"%s\": a line has one URL (write a space as %%20), "
                               "then any #pack=NAME, then a # comment",
                               shown);
            if (is_mistyped_pack(other))
                return wt_fail(error, WT_ERROR_USAGE, "\"%s\": did you mean #pack=NAME?", shown);
            in_comment = true;
        }
    }
    return true;
}

static bool read_line(const Patterns *patterns, const char *line, int number, cJSON *entries,
                      int *count, GError **error)
{
    if (strlen(line) > WT_PRESET_LINE_LIMIT)
        return wt_fail(error, WT_ERROR_USAGE, "a line may have at most 8,000 bytes");
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(patterns->line, line, 0, &match))
        return true;
    if (++*count > WT_PRESET_URL_LIMIT)
        return wt_fail(error, WT_ERROR_USAGE, "a list may have at most 50,000 URLs");
    g_autofree char *url = g_match_info_fetch(match, 1);
    g_autofree char *rest = g_match_info_fetch(match, 2);
    cJSON *entry = wt_json_push(entries, "{url:%s,packs:[],line:%d}", url, number);
    return read_annotations(patterns, rest, wt_json_get(entry, "packs"), error);
}

cJSON *wt_preset_parse(const char *text, const char *name, GError **error)
{
    /* A "#" inside the URL is its fragment, unless it starts a pack. */
    g_autoptr(GRegex) line_pattern =
        g_regex_new("^\\s*+([^\\s#]++(?:(?!" PACK_MARK ")#[^\\s#]*+)?)(.*)",
                    G_REGEX_CASELESS | G_REGEX_DOTALL, 0, NULL);
    g_autoptr(GRegex) piece_pattern =
        g_regex_new(PACK_MARK "\\s*+([^\\s#,]++(?:\\s*+,\\s*+[^\\s#,]++)*+)?|(\\S[^#]*+)",
                    G_REGEX_CASELESS, 0, NULL);
    const Patterns patterns = { line_pattern, piece_pattern };
    g_autoptr(cJSON) entries = cJSON_CreateArray();
    int count = 0;
    for (int number = 1; *text; number++) {
        size_t length = strcspn(text, "\n");
        g_autofree char *line = g_utf8_make_valid(text, (gssize)length);
        text += length + (text[length] == '\n');
        if (*line && !read_line(&patterns, line, number, entries, &count, error)) {
            g_prefix_error(error, "%s:%d: ", name, number);
            return NULL;
        }
    }
    return g_steal_pointer(&entries);
}

cJSON *wt_preset_read(const char *path, GError **error)
{
    g_autofree char *text = wt_file_read_text(path, error);
    return text ? wt_preset_parse(text, path, error) : NULL;
}
