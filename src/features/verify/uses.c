#include "features/verify/uses.h"

#include "base/list.h"
#include "features/verify/changed.h"
#include "source/kind.h"

#define MOST_NAMES 40
#define MOST_USES 20
#define LARGEST_TEXT (300 * 1024)

#define QUOTED "\"(?:[^\"\\\\\\n]|\\\\.)*+\"|'(?:[^'\\\\\\n]|\\\\.)*+'"
#define PROSE_IN_PYTHON                                                                            \
    "\\bf(?:" QUOTED ")(*SKIP)(*F)|(?s:\"\"\".*?\"\"\"|'''.*?''')|" QUOTED "|#.*"
/* The value of an attribute such as onclick or :title is code. */
#define PROSE_IN_SCRIPT                                                                            \
    "\\s(?:[@:]|v-|on)[\\w.:-]*=\"[^\"]*\"(*SKIP)(*F)|" QUOTED "|//.*|"                            \
    "`[^`$]*`|(?<=[=(,:] |\\()/(?![*/])(?:[^/\\\\\\n]|\\\\.)++/|"                                  \
    "(?s:/\\*.*?\\*/|<!--.*?-->|<style\\b.*?</style>)"

/* The first group of each match holds only names that are being defined. */
#define DEFINES                                                                                    \
    "\\b(?:function\\*?|def|class|enum|const|let|var)\\s+([\\w$]+)|"                               \
    "\\b(?:const|let|var)\\s*([{\\[][^;]{0,2000}?[}\\]])\\s*(?:=|:|of\\b|in\\b)|"                  \
    "\\bimport\\s+([\\w$\\s,*]{0,200}\\{[^{}]*\\}|\\([^()]*\\)|.*)|"                               \
    "^([\\w$]+)\\s*=(?![=>])"
/* Other ways to give a name a value: as a parameter, in a loop, or by assignment. */
#define BINDS                                                                                      \
    "(?:\\bfunction\\b[\\w$\\s*]*|\\bdef \\w+|\\bcatch\\s*)\\(([^()]*)|"                           \
    "\\(([^()]*)\\)\\s*(?::[^=\\n]*)?=>|\\b(?:for|as|lambda)\\b([\\w$ "                            \
    ",({]*?)(?:\\bin\\b|\\bof\\b|"                                                                 \
    "[^\\w$ ,({])|(?<![\\w$.])([\\w$]+)\\s*=(?!=)|\\bexport\\s*(\\{[^{}]*\\})\\s*from\\b"
#define KEYWORDS "^(as|from|type|default|async|function|const|let|var|class|extends)$"
#define TOP_LEVEL_VALUE                                                                            \
    "^(?:export\\s+)?(?:(?:const|let|var)\\s+)?([\\w$]+)\\s*(?::[^=]+)?=(?![=>])"
/* The name of a value that a module exports as a whole. */
#define WHOLE_MODULE "default"

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

static GRegex *compile(const char *pattern)
{
    return g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
}

/* The text with spaces in place of its strings and comments. The caller frees. */
static WtLines *keep_code(const WtLines *lines, const char *path)
{
    g_autoptr(GRegex) prose =
        compile(g_str_has_suffix(path, ".py") ? PROSE_IN_PYTHON : PROSE_IN_SCRIPT);
    g_autofree char *code = g_strdup(lines->text);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(prose, lines->text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        int start, end;
        g_match_info_fetch_pos(match, 0, &start, &end);
        for (int at = start; at < end; at++)
            code[at] = code[at] == '\n' ? '\n' : ' ';
    }
    return wt_lines_new(code);
}

/* Adds each name in the first group of each match. */
static void add_names(GHashTable *names, const char *alternatives, const WtLines *code)
{
    g_autofree char *pattern = g_strdup_printf("(?|%s)", alternatives);
    g_autoptr(GRegex) regex = compile(pattern);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, code->text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *found = g_match_info_fetch(match, 1);
        g_strcanon(found, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_$", ' ');
        g_auto(GStrv) words = g_strsplit(found, " ", 0);
        for (char **word = words; *word; word++)
            if (strlen(*word) > 1 && !g_ascii_isdigit(**word))
                g_hash_table_add(names, g_strdup(*word));
    }
}

static GHashTable *list_names(const WtLines *code, bool with_bindings)
{
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    add_names(names, DEFINES, code);
    if (with_bindings)
        add_names(names, BINDS, code);
    return names;
}

static void free_use(void *data)
{
    WtUse *use = data;
    g_free(use->name);
    g_free(use->path);
    g_free(use);
}

GPtrArray *wt_uses_new(void)
{
    return g_ptr_array_new_with_free_func(free_use);
}

/* The line at the margin with which the top-level statement around a line starts. */
static const char *find_statement(const WtLines *code, int line)
{
    while (line > 1 && strchr(" \t)]}", *wt_lines_get(code, line)))
        line--;
    return wt_lines_get(code, line);
}

/* An import or an export runs when its module loads, and does nothing with the value. */
static bool only_hands_on(const WtLines *code, int line)
{
    const char *text = wt_lines_get(code, line);
    if (matches("^(import|from)\\s|^(const|let|var)\\s*\\{[^=]*$", find_statement(code, line)) ||
        matches("\\}\\s*=\\s*require\\([^()]*\\);?\\s*$", text))
        return true;
    return matches("^(export\\s*(\\{|default\\b)|(module\\.)?exports\\b)",
                   find_statement(code, line)) &&
           !matches("[^\\w$\\s,.:={};]|\\breturn\\b", text);
}

/* Adds a copy of `like` for each line of code that reads its name, after `owner` and a dot if there
 * is one. A property, a key, and a word among other words are no use. */
static void add_lines(GPtrArray *uses, const WtUse *like, const char *path, const WtLines *code,
                      const char *owner)
{
    g_autofree char *pattern = g_strdup_printf(
        "^(?!\\s*(import|from)\\s).*?(^\\s*|[^\\w$.\\s>/-]\\s*|[-/"
        ">]\\s+|\\.\\.\\.|\\b(return|await|"
        "new|in|of|not|and|or|if|elif|else|while|with|yield|raise|throw|extends)\\s+)"
        "\\K\\Q%s%s%s\\E(?![\\w$-]|\\s*=(?!=)|:\\s+\\S| +(?!(if|else|for|in|is|and|or|as)\\b)\\w)",
        owner ? owner : "", owner ? "." : "", like->name);
    g_autoptr(GRegex) regex = compile(pattern);
    int left = MOST_USES;
    for (int line = 1; regex && line <= code->count && left; line++) {
        const char *text = wt_lines_get(code, line);
        g_autoptr(GMatchInfo) match = NULL;
        if (!strstr(text, like->name) || !g_regex_match(regex, text, 0, &match) ||
            (like->changed_line && only_hands_on(code, line)))
            continue;
        WtUse use = {
            like->change, g_strdup(like->name), like->changed_line, g_strdup(path), line, 0
        };
        g_match_info_fetch_pos(match, 0, &use.column, NULL);
        g_ptr_array_add(uses, g_memdup2(&use, sizeof use));
        left--;
    }
}

/* What a classic script defines is there for every other script of the page. */
static bool is_classic_script(const WtChange *change)
{
    return wt_file_kind(change->path) == WT_FILE_SCRIPT &&
           !matches("^\\s*(import|export)\\b|\\b(exports|require\\()", change->old->text);
}

static bool is_defined_elsewhere(const WtUse *like, const GPtrArray *sources)
{
    g_autofree char *pattern = g_strdup_printf(
        "\\b(function|class|const|let|var|window\\.)\\s*\\Q%s\\E(?![\\w$])", like->name);
    WT_EACH(const WtSourceFile, file, sources)
        if (!g_str_equal(file->path, like->change->path) && strstr(file->lines->text, like->name) &&
            matches(pattern, file->lines->text))
            return true;
    return false;
}

/* The first group of the first match, or NULL. The caller frees. */
static char *capture(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = compile(pattern);
    g_autoptr(GMatchInfo) match = NULL;
    return regex && g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

/* The name under which a script imports all of a module, or its default export. The caller frees.
 */
static char *name_import(const char *module, const char *text)
{
    g_autofree char *pattern = g_strdup_printf(
        "\\b(?:as|import|const|let|var)\\s+([\\w$]+)\\s*(?:,\\s*\\{[^{}]*\\}\\s*)?"
        "(?:from\\s*|=\\s*require\\()[\"'][^\"']*/\\Q%s\\E(?:/index)?(?:\\.\\w+)?[\"']",
        module);
    return capture(pattern, text);
}

/* The name that a file gives to an imported one, or NULL if it keeps it. The caller frees. */
static char *name_alias(const char *name, const char *text)
{
    g_autofree char *pattern = g_strdup_printf(
        "\\bimport\\s[\\w$\\s,{(]{0,2000}?(?<![\\w$])\\Q%s\\E\\s+as\\s+([\\w$]+)", name);
    return capture(pattern, text);
}

static void add_importers(GPtrArray *uses, const WtUse *like, const GPtrArray *sources)
{
    g_autofree char *module = wt_source_name_module(like->change->path);
    WT_EACH(const WtSourceFile, file, sources) {
        WtUse renamed = *like;
        g_autofree char *name = renamed.name =
            strstr(file->lines->text, module) ? name_import(module, file->lines->text) : NULL;
        g_autoptr(WtLines) code =
            name && !wt_file_is_tooling(file->path) ? keep_code(file->lines, file->path) : NULL;
        if (code)
            add_lines(uses, &renamed, file->path, code, NULL);
    }
}

static void add_other_files(GPtrArray *uses, const WtUse *like, const GPtrArray *sources)
{
    const WtChange *change = like->change;
    g_autofree char *module = wt_source_name_module(change->path);
    g_autofree char *imports_name = g_strdup_printf(
        "\\{[^{}]*(?<![\\w$])\\Q%1$s\\E\\b[^{}]*\\}\\s*(from\\s*|=\\s*require\\()[\"'][^\"']*/"
        "\\Q%2$s\\E(/index)?(\\.\\w+)?[\"']|"
        "^\\s*from\\s+[\\w.]*\\b\\Q%2$s\\E\\s+import\\s+(\\([^()]*|.*)\\b\\Q%1$s\\E\\b",
        like->name, module);
    g_autofree char *imports_module = g_strdup_printf(
        "^\\s*(from\\s+\\S+\\s+)?import\\s[\\w ,]*\\b\\Q%1$s\\E\\b[\\w ,]*$|\\* as \\Q%1$s\\E\\b|"
        "\\b\\Q%1$s\\E\\s*=\\s*require\\(",
        module);
    /* An edited name that no other file defines may come by way of a file that re-exports it. */
    g_autofree char *imports_indirectly = g_strdup_printf(
        "\\bimport\\s*\\{[^{}]*(?<![\\w$])\\Q%s\\E\\b[^{}]*\\}\\s*from\\s*[\"']([.~$#]|@/)",
        like->name);
    bool is_unique = !is_defined_elsewhere(like, sources);
    bool is_global = is_classic_script(change) && is_unique;
    WT_EACH(const WtSourceFile, file, sources) {
        const char *text = file->lines->text;
        if (g_str_equal(file->path, change->path) || !strstr(text, like->name) ||
            (like->changed_line && wt_file_is_tooling(file->path)))
            continue;
        g_autoptr(WtLines) code = keep_code(file->lines, file->path);
        bool may_see = is_global && !g_str_has_suffix(file->path, ".py");
        g_autoptr(GHashTable) own = may_see ? list_names(code, true) : NULL;
        g_autofree char *owner = name_import(module, text);
        g_autofree char *alias = name_alias(like->name, text);
        WtUse renamed = *like;
        renamed.name = alias ? alias : like->name;
        if (matches(imports_name, text) || (own && !g_hash_table_contains(own, like->name)) ||
            (like->changed_line && is_unique && matches(imports_indirectly, text)))
            add_lines(uses, &renamed, file->path, code, NULL);
        else if (owner || matches(imports_module, text))
            add_lines(uses, like, file->path, code, owner ? owner : module);
    }
}

/* Whether other files could have used a name, and cannot get it through this file any more. */
static bool was_offered(const char *name, const WtLines *old_code, const WtLines *new_code)
{
    g_autofree char *definition =
        g_strdup_printf("^(export\\s+)?(async\\s+)?((function\\*?|def|class|enum|const|let|var)\\s+"
                        ")?\\Q%s\\E(?![\\w$])",
                        name);
    return matches(definition, old_code->text) && !matches("^export \\*", new_code->text);
}

static void add_removed(GPtrArray *uses, const WtChange *change, const WtLines *code,
                        const GPtrArray *sources)
{
    g_autoptr(WtLines) old_code = keep_code(change->old, change->path);
    g_autoptr(GHashTable) before = list_names(old_code, false);
    g_autoptr(GHashTable) now = list_names(code, true);
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(before), (GCompareFunc)strcmp);
    /* A star import may bring any name. */
    int left = matches("^from \\S+ import \\*", code->text) ? 0 : MOST_NAMES;
    for (const GList *each = names; each; each = each->next) {
        char *name = each->data;
        if (g_hash_table_contains(now, name) || matches(KEYWORDS, name) || left-- <= 0)
            continue;
        WtUse like = { .change = change, .name = name };
        if (is_classic_script(change) && is_defined_elsewhere(&like, sources))
            continue;
        add_lines(uses, &like, change->path, code, NULL);
        if (was_offered(name, old_code, code))
            add_other_files(uses, &like, sources);
    }
}

/* The name of the top-level value that holds a line, or NULL. The caller frees. */
static char *name_value(const WtLines *code, int line)
{
    const char *text = find_statement(code, line);
    /* A function has counts of its own. */
    if (matches("=>|\\bfunction\\b", text))
        return NULL;
    return matches("^(export default|module\\.exports\\s*=)\\s*[{\\[]", text)
               ? g_strdup(WHOLE_MODULE)
               : capture(TOP_LEVEL_VALUE, text);
}

static void add_edited(GPtrArray *uses, const WtChange *change, const WtLines *code,
                       const GPtrArray *sources)
{
    for (guint i = 0; i < MIN(change->hunks->len, MOST_NAMES); i++) {
        const WtHunk *hunk = &g_array_index(change->hunks, WtHunk, i);
        /* A gap at the margin lies between two definitions, and is in neither. */
        if (!hunk->new_count && !strchr(" \t", *wt_lines_get(change->old, hunk->old_start)))
            continue;
        g_autofree char *name = name_value(code, hunk->new_start);
        WtUse like = { .change = change, .name = name, .changed_line = hunk->new_start };
        if (!g_strcmp0(name, WHOLE_MODULE)) {
            add_importers(uses, &like, sources);
        } else if (name && strstr(change->old->text, name)) {
            /* The users of a new name have changed too, so only an old one is followed. */
            add_lines(uses, &like, change->path, code, NULL);
            add_other_files(uses, &like, sources);
        }
    }
}

void wt_uses_find(GPtrArray *uses, const WtChange *change, const GPtrArray *sources)
{
    if (!change->old->count || strlen(change->old->text) > LARGEST_TEXT ||
        strlen(change->new->text) > LARGEST_TEXT)
        return;
    g_autoptr(WtLines) code = keep_code(change->new, change->path);
    add_removed(uses, change, code, sources);
    add_edited(uses, change, code, sources);
}
