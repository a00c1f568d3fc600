#include "server/copies.h"

#include "base/list.h"

struct WtCopies {
    WtChanges *changes;
    GPtrArray *coverages;
    GArray *all; /* of WtCopy */
};

WtCopies *wt_copies_new(WtChanges *changes)
{
    WtCopies *copies = g_new(WtCopies, 1);
    *copies = (WtCopies){ changes, g_ptr_array_new_with_free_func((GDestroyNotify)wt_coverage_free),
                          g_array_new(FALSE, FALSE, sizeof(WtCopy)) };
    return copies;
}

void wt_copies_free(WtCopies *copies)
{
    g_array_unref(copies->all);
    g_ptr_array_unref(copies->coverages);
    g_free(copies);
}

WtCoverage *wt_copies_new_coverage(WtCopies *copies)
{
    WtCoverage *coverage = wt_coverage_new(copies->changes);
    g_ptr_array_add(copies->coverages, coverage);
    return coverage;
}

void wt_copies_add(WtCopies *copies, const WtCopy *copy)
{
    g_array_append_vals(copies->all, copy, 1);
}

/* For each line, whether any of its marks ran. The caller frees. */
static bool *find_reached(const WtFileCoverage *file)
{
    bool *reached = g_new0(bool, file->text->count + 1);
    for (guint i = 0; i < file->marks->len; i++) {
        const WtMark *mark = &g_array_index(file->marks, WtMark, i);
        if (mark->ran && mark->line <= file->text->count)
            reached[mark->line] = true;
    }
    return reached;
}

/* Two compilers mark different columns, so a copy that never came to a line has no say in it. */
static void keep_telling_marks(GArray *kept, const WtFileCoverage *file,
                               const WtFileCoverage *other)
{
    g_autofree bool *reached = find_reached(file);
    g_autofree bool *other_reached = find_reached(other);
    for (guint i = 0; i < file->marks->len; i++) {
        const WtMark *mark = &g_array_index(file->marks, WtMark, i);
        if (mark->line <= file->text->count && (reached[mark->line] || !other_reached[mark->line]))
            g_array_append_vals(kept, mark, 1);
    }
}

static void join_marks(WtFileCoverage *file, const WtFileCoverage *copy)
{
    GArray *marks = g_array_new(FALSE, FALSE, sizeof(WtMark));
    keep_telling_marks(marks, file, copy);
    keep_telling_marks(marks, copy, file);
    g_array_unref(file->marks);
    file->marks = marks;
}

/* A component's server build leaves its handlers out, and what it marks around them says nothing of
 * them. It only adds to the places that the browser's build has too. Both are sorted. */
static void confirm_marks(WtFileCoverage *file, const WtFileCoverage *copy)
{
    const WtMark *theirs = (WtMark *)copy->marks->data;
    guint next = 0;
    for (guint i = 0; i < file->marks->len; i++) {
        WtMark *mark = &g_array_index(file->marks, WtMark, i);
        while (next < copy->marks->len &&
               (theirs[next].line < mark->line ||
                (theirs[next].line == mark->line && theirs[next].column < mark->column)))
            next++;
        if (next < copy->marks->len && theirs[next].line == mark->line &&
            theirs[next].column == mark->column)
            mark->ran |= theirs[next].ran;
    }
}

static WtFileCoverage *join(WtCoverage *coverage, WtFileCoverage *copy)
{
    WtFileCoverage *file = wt_coverage_ensure_file(coverage, copy->path, copy->text);
    file->on_server = true;
    file->stale = file->stale || copy->stale;
    file->has_doubts = file->has_doubts || copy->has_doubts;
    /* Of an Astro component, the browser runs only the scripts, and the server all the rest. */
    if (file->whole && wt_file_kind(file->path) == WT_FILE_COMPONENT &&
        !g_str_has_suffix(file->path, ".astro")) {
        wt_file_coverage_sort(file);
        wt_file_coverage_sort(copy);
        confirm_marks(file, copy);
    } else {
        join_marks(file, copy);
    }
    for (guint i = 0; i < copy->functions->len; i++) {
        const WtFunction *function = &g_array_index(copy->functions, WtFunction, i);
        wt_file_coverage_add_function(file, function->name, function->first, function->last,
                                      function->ran);
    }
    return file;
}

/* An idle copy that the next request would replace is not stale. Its file's changes have not run.
 */
static void join_as_unrun(WtCoverage *coverage, const WtFileCoverage *copy)
{
    if (g_hash_table_contains(coverage->files, copy->path))
        return;
    WtFileCoverage *file = wt_coverage_ensure_file(coverage, copy->path, copy->text);
    file->on_server = file->is_guess = true;
    for (int line = 1; line <= copy->text->count; line++)
        wt_file_coverage_mark(file, line, (int)strspn(wt_lines_get(copy->text, line), " \t"),
                              false);
    for (guint i = 0; i < copy->functions->len; i++) {
        const WtFunction *function = &g_array_index(copy->functions, WtFunction, i);
        wt_file_coverage_add_function(file, function->name, function->first, function->last, false);
    }
}

void wt_copies_report(const WtCopies *copies, WtCoverage *coverage)
{
    const WtCopy *all = (WtCopy *)copies->all->data;
    g_autoptr(GHashTable) joined = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < copies->all->len; i++) {
        if (all[i].current) {
            join(coverage, all[i].file);
            g_hash_table_add(joined, all[i].file->path);
        }
    }
    /* An old copy may run on beside the current one, as in a timer. Alone, it is what the run got.
     */
    g_autoptr(GPtrArray) active = g_ptr_array_new();
    for (guint i = 0; i < copies->all->len; i++)
        if (all[i].active && !g_hash_table_contains(joined, all[i].file->path))
            g_ptr_array_add(active, all[i].file);
    WT_EACH(WtFileCoverage, copy, active) {
        join(coverage, copy)->older |= copy->older;
        g_hash_table_add(joined, copy->path);
    }
    /* Of any other file there are only old and idle copies, and the latest stands for them. */
    for (guint i = copies->all->len; i-- > 0;) {
        if (!g_hash_table_add(joined, all[i].file->path))
            continue;
        if (all[i].hot && all[i].file->stale)
            join_as_unrun(coverage, all[i].file);
        else
            join(coverage, all[i].file);
    }
}
