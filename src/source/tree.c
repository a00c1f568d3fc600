#include "source/tree.h"

#include "base/file.h"
#include "base/list.h"
#include "base/text.h"
#include "source/git.h"

#include <sys/stat.h>

/* Outside a repository the root may be any folder, such as the home folder. */
#define WALK_LIMIT 20000
#define PAGE_LIMIT 3000 /* and as many style files */
#define STYLES_LISTED 40

struct WtTree {
    char *root;
    GStrv folders;
    GRecMutex lock;
    GStringChunk *paths;
    GHashTable *texts;   /* path to WtLines or NULL */
    GHashTable *times;   /* path to when that text had been written */
    GPtrArray *replaced; /* the texts of files that have been read again */
    GHashTable *by_base; /* a file's name to an array of paths; NULL until it is needed */
    GPtrArray *pages, *styles;
    WtChanges *changes;
};

WtTree *wt_tree_new(const char *root, const char *const *folders)
{
    WtTree *tree = g_new0(WtTree, 1);
    tree->root = g_strdup(root);
    tree->folders = g_strdupv((GStrv)folders);
    g_rec_mutex_init(&tree->lock);
    tree->paths = g_string_chunk_new(4096);
    tree->texts =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)wt_lines_free);
    tree->times = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    tree->replaced = g_ptr_array_new_with_free_func((GDestroyNotify)wt_lines_free);
    tree->pages = g_ptr_array_new();
    tree->styles = g_ptr_array_new();
    return tree;
}

void wt_tree_free(WtTree *tree)
{
    g_clear_pointer(&tree->by_base, g_hash_table_unref);
    g_ptr_array_unref(tree->pages);
    g_ptr_array_unref(tree->styles);
    g_hash_table_unref(tree->texts);
    g_hash_table_unref(tree->times);
    g_ptr_array_unref(tree->replaced);
    g_string_chunk_free(tree->paths);
    g_rec_mutex_clear(&tree->lock);
    g_strfreev(tree->folders);
    g_free(tree->root);
    g_free(tree);
}

void wt_tree_set_changes(WtTree *tree, WtChanges *changes)
{
    tree->changes = changes;
}

const WtLines *wt_tree_read(WtTree *tree, const char *path)
{
    g_autoptr(GRecMutexLocker) locker G_GNUC_UNUSED = g_rec_mutex_locker_new(&tree->lock);
    if (!g_hash_table_contains(tree->texts, path)) {
        g_autofree char *file = g_build_filename(tree->root, path, NULL);
        gint64 time = wt_tree_get_time(tree, path);
        g_hash_table_insert(tree->times, g_strdup(path), g_memdup2(&time, sizeof time));
        g_hash_table_insert(tree->texts, g_strdup(path), wt_lines_read(file));
    }
    return g_hash_table_lookup(tree->texts, path);
}

/* Whether the file differs from the text that was read before. */
static bool read_again(WtTree *tree, const char *path)
{
    g_autofree char *file = g_build_filename(tree->root, path, NULL);
    WtLines *old = g_hash_table_lookup(tree->texts, path);
    WtLines *new = wt_lines_read(file);
    if (!g_strcmp0(old ? old->text : NULL, new ? new->text : NULL)) {
        wt_lines_free(new);
        return false;
    }
    void *key;
    g_hash_table_steal_extended(tree->texts, path, &key, NULL);
    g_hash_table_insert(tree->texts, key, new);
    g_ptr_array_add(tree->replaced, old);
    return true;
}

GPtrArray *wt_tree_refresh(WtTree *tree, gint64 *written)
{
    GPtrArray *paths = g_ptr_array_new();
    GHashTableIter all;
    g_hash_table_iter_init(&all, tree->times);
    for (void *path, *known; g_hash_table_iter_next(&all, &path, &known);) {
        gint64 time = wt_tree_get_time(tree, path);
        if (time != *(gint64 *)known)
            *written = MAX(*written, time);
        if (time != *(gint64 *)known && read_again(tree, path))
            g_ptr_array_add(paths, path);
        *(gint64 *)known = time;
    }
    return paths;
}

void wt_tree_forget_names(WtTree *tree)
{
    g_clear_pointer(&tree->by_base, g_hash_table_unref);
    g_ptr_array_set_size(tree->pages, 0);
    g_ptr_array_set_size(tree->styles, 0);
}

gint64 wt_tree_get_time(const WtTree *tree, const char *path)
{
    g_autofree char *file = g_build_filename(tree->root, path, NULL);
    return (gint64)(wt_file_get_time(file) * 1000);
}

const char *wt_tree_intern(WtTree *tree, const char *path)
{
    g_autoptr(GRecMutexLocker) locker G_GNUC_UNUSED = g_rec_mutex_locker_new(&tree->lock);
    return g_string_chunk_insert_const(tree->paths, path);
}

bool wt_tree_is_changed(const WtTree *tree, const char *path)
{
    return tree->changes && g_hash_table_contains(tree->changes->by_path, path);
}

bool wt_tree_counts_lines(const WtTree *tree, const char *path)
{
    return wt_changes_counts_lines(tree->changes, path);
}

static void index_file(WtTree *tree, const char *name)
{
    WtFileKind kind = wt_file_kind(name);
    if (!kind || wt_is_vendor(name))
        return;
    char *path = g_string_chunk_insert_const(tree->paths, name);
    GPtrArray *namesakes = g_hash_table_lookup(tree->by_base, wt_path_base(path));
    if (!namesakes) {
        namesakes = g_ptr_array_new();
        g_hash_table_insert(tree->by_base, (char *)wt_path_base(path), namesakes);
    }
    g_ptr_array_add(namesakes, path);
    GPtrArray *list = kind == WT_FILE_PAGE ? tree->pages : tree->styles;
    if (kind & (WT_FILE_PAGE | WT_FILE_STYLE) && list->len < PAGE_LIMIT)
        g_ptr_array_add(list, path);
}

static void index_folders(WtTree *tree)
{
    g_autoptr(GPtrArray) queue = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(queue, g_strdup(""));
    int seen = 0;
    WT_EACH(char, folder, queue) {
        g_autofree char *absolute = g_build_filename(tree->root, folder, NULL);
        g_autoptr(GDir) entries = seen < WALK_LIMIT ? g_dir_open(absolute, 0, NULL) : NULL;
        for (const char *name; entries && (name = g_dir_read_name(entries)); seen++) {
            g_autofree char *path = g_build_filename(folder, name, NULL);
            g_autofree char *file = g_build_filename(absolute, name, NULL);
            struct stat status;
            if (name[0] == '.' || wt_is_vendor(name) || lstat(file, &status) != 0)
                continue;
            if (S_ISDIR(status.st_mode))
                g_ptr_array_add(queue, g_steal_pointer(&path));
            else
                index_file(tree, path);
        }
    }
}

static void index_tree(WtTree *tree)
{
    if (tree->by_base)
        return;
    tree->by_base =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autofree char *repository = wt_git_find_root(tree->root);
    g_autofree char *list = repository ? wt_git_run(&(WtGit){ .root = tree->root }, NULL,
                                                    "ls-files", "-coz", "--exclude-standard", NULL)
                                       : NULL;
    if (!list)
        index_folders(tree);
    for (const char *at = list; at && *at; at += strlen(at) + 1)
        index_file(tree, at);
}

/* Adds folder/path, if that is a source file inside the tree. */
static void add_probe(WtTree *tree, GPtrArray *candidates, const char *folder, const char *path)
{
    g_autofree char *joined = g_build_filename(folder, path, NULL);
    g_autofree char *real = realpath(joined, NULL);
    const char *rest = real ? wt_text_after(real, tree->root) : NULL;
    if (rest && *rest == '/' && wt_file_kind(rest) && !wt_is_vendor(rest))
        g_ptr_array_add(candidates, g_string_chunk_insert_const(tree->paths, rest + 1));
}

static int count_shared_segments(const char *left, const char *right)
{
    g_auto(GStrv) first = g_strsplit(left, "/", -1);
    g_auto(GStrv) second = g_strsplit(right, "/", -1);
    int count = 0;
    for (guint i = g_strv_length(first), j = g_strv_length(second);
         i && j && g_str_equal(first[--i], second[--j]);)
        count++;
    return count;
}

static GHashTable *list_telling_lines(const WtLines *text)
{
    GHashTable *lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int i = 0; i < text->count; i++) {
        g_autofree char *line = g_strstrip(g_strdup(wt_lines_get(text, i + 1)));
        if (strlen(line) > 3)
            g_hash_table_add(lines, g_steal_pointer(&line));
    }
    return lines;
}

/* From 0 to 100: the share of the shorter text's lines that the other has too. */
static int likeness(const WtLines *served, const WtLines *file)
{
    if (g_str_equal(served->text, file->text))
        return 100;
    g_autoptr(GHashTable) first = list_telling_lines(served);
    g_autoptr(GHashTable) second = list_telling_lines(file);
    guint shared = 0;
    GHashTableIter lines;
    g_hash_table_iter_init(&lines, first);
    for (void *line; g_hash_table_iter_next(&lines, &line, NULL);)
        shared += g_hash_table_contains(second, line);
    return (int)(99 * shared / MAX(1, MIN(g_hash_table_size(first), g_hash_table_size(second))));
}

/* The first `probed` candidates are exactly where the path says. */
static const char *choose(WtTree *tree, const GPtrArray *candidates, guint probed, const char *path,
                          const WtLines *served)
{
    const char *best = NULL;
    int best_score = 0;
    for (guint i = 0; i < candidates->len; i++) {
        const char *candidate = candidates->pdata[i];
        const WtLines *file = wt_tree_read(tree, candidate);
        int like = file && served ? likeness(served, file) : 0;
        /* A short file may share no line with its older copy. */
        const WtChange *change =
            served && like < 99 ? wt_changes_load(tree->changes, candidate) : NULL;
        if (change && *served->text && g_str_equal(served->text, change->old->text))
            like = 99;
        int segments = i < probed ? 9 : MIN(count_shared_segments(path, candidate), 8);
        bool plausible =
            i < probed || like >= 50 || segments > 1 || (!served && candidates->len == 1);
        int score = (like == 100) * 10000 + (like >= 50) * 2000 + segments * 100 + like + 1;
        if (file && plausible && score > best_score) {
            best = candidate;
            best_score = score;
        }
    }
    return best;
}

/* "app.3f2a91c0.js" is "app.js" as Rails, Django and others publish it. */
static char *drop_fingerprint(const char *base)
{
    const char *dot = strrchr(base, '.');
    const char *start = dot;
    while (start && start > base && g_ascii_isxdigit(start[-1]))
        start--;
    if (!dot || dot - start < 8 || start == base || !strchr(".-", start[-1]))
        return g_strdup(base);
    return g_strdup_printf("%.*s%s", (int)(start - 1 - base), base, dot);
}

static bool is_listed_before(GStrv list, int index)
{
    for (int i = 0; i < index; i++)
        if (g_str_equal(list[i], list[index]))
            return true;
    return false;
}

/* Adds the files that are exactly where path says. */
static void add_probes(WtTree *tree, GPtrArray *candidates, const char *path)
{
    add_probe(tree, candidates, "/", path);
    for (int i = 0; tree->folders[i]; i++)
        if (!is_listed_before(tree->folders, i))
            add_probe(tree, candidates, tree->folders[i], path);
}

/* The files elsewhere with the name that path has, or NULL. */
static GPtrArray *find_namesakes(WtTree *tree, const char *path)
{
    index_tree(tree);
    g_autofree char *base = drop_fingerprint(wt_path_base(path));
    GPtrArray *namesakes = g_hash_table_lookup(tree->by_base, wt_path_base(path));
    return namesakes ? namesakes : g_hash_table_lookup(tree->by_base, base);
}

bool wt_tree_may_have(WtTree *tree, const char *name)
{
    g_autofree char *path = wt_name_to_path(name);
    if (!wt_file_kind(path) || wt_is_vendor(name))
        return false;
    g_autoptr(GRecMutexLocker) locker G_GNUC_UNUSED = g_rec_mutex_locker_new(&tree->lock);
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    add_probes(tree, candidates, path);
    return candidates->len || find_namesakes(tree, path);
}

char *wt_tree_hash_candidates(WtTree *tree, const char *name)
{
    if (!wt_tree_may_have(tree, name))
        return g_strdup("");
    g_autofree char *path = wt_name_to_path(name);
    g_autoptr(GRecMutexLocker) locker G_GNUC_UNUSED = g_rec_mutex_locker_new(&tree->lock);
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    add_probes(tree, candidates, path);
    GPtrArray *namesakes = find_namesakes(tree, path);
    if (namesakes)
        g_ptr_array_extend(candidates, namesakes, NULL, NULL);
    g_autoptr(GString) facts = g_string_new(NULL);
    WT_EACH(const char, candidate, candidates) {
        const WtLines *file = wt_tree_read(tree, candidate);
        const WtChange *change = wt_changes_load(tree->changes, candidate);
        g_string_append_printf(facts, "%s %s %s\n", candidate,
                               file ? wt_lines_get_digest(file) : "",
                               change ? wt_lines_get_digest(change->old) : "");
    }
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, facts->str, -1);
}

const char *wt_tree_find(WtTree *tree, const char *name, const WtLines *served)
{
    g_autofree char *path = wt_name_to_path(name);
    if (!wt_file_kind(path) || wt_is_vendor(name))
        return NULL;
    g_autoptr(GRecMutexLocker) locker G_GNUC_UNUSED = g_rec_mutex_locker_new(&tree->lock);
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    add_probes(tree, candidates, path);
    guint probed = candidates->len;
    const char *near = choose(tree, candidates, probed, path, served);
    if (near && (!served || g_str_equal(served->text, wt_tree_read(tree, near)->text)))
        return near;

    GPtrArray *namesakes = find_namesakes(tree, path);
    if (namesakes)
        g_ptr_array_extend(candidates, namesakes, NULL, NULL);
    return choose(tree, candidates, probed, path, served);
}

GPtrArray *wt_tree_list_styles(WtTree *tree, const char *text)
{
    g_autoptr(GRecMutexLocker) locker G_GNUC_UNUSED = g_rec_mutex_locker_new(&tree->lock);
    index_tree(tree);
    GPtrArray *found = g_ptr_array_new();
    WT_EACH(char, path, tree->styles) {
        const WtLines *file = found->len < STYLES_LISTED ? wt_tree_read(tree, path) : NULL;
        if (file && strstr(file->text, text))
            g_ptr_array_add(found, path);
    }
    return found;
}

const char *wt_tree_find_page(WtTree *tree, const char *url, const WtLines *part)
{
    g_autofree char *path = wt_name_to_path(url);
    g_autofree char *index = g_build_filename(path, "index.html", NULL);
    g_autofree char *named = g_strconcat(path, ".html", NULL);
    g_autoptr(GHashTable) wanted = list_telling_lines(part);
    g_autoptr(GRecMutexLocker) locker G_GNUC_UNUSED = g_rec_mutex_locker_new(&tree->lock);
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    const char *const forms[] = { path, index, named };
    for (size_t form = 0; form < G_N_ELEMENTS(forms); form++)
        add_probes(tree, candidates, forms[form]);
    index_tree(tree);
    g_ptr_array_extend(candidates, tree->pages, NULL, NULL);

    const char *best = NULL;
    guint total = g_hash_table_size(wanted);
    guint fewest = total / 2 + 1; /* lines that the best one lacks */
    WT_EACH(const char, candidate, candidates) {
        const WtLines *file = fewest && total ? wt_tree_read(tree, candidate) : NULL;
        guint lacking = 0;
        GHashTableIter lines;
        g_hash_table_iter_init(&lines, wanted);
        for (void *line; file && lacking < fewest && g_hash_table_iter_next(&lines, &line, NULL);)
            lacking += !strstr(file->text, line);
        if (file && lacking < fewest) {
            best = candidate;
            fewest = lacking;
        }
    }
    return best;
}
