#include "source/coverage.h"

#include "source/outdated.h"

static void clear_function(void *data)
{
    g_free(((WtFunction *)data)->name);
}

static void free_file(void *data)
{
    WtFileCoverage *file = data;
    g_free(file->path);
    g_array_unref(file->marks);
    g_array_unref(file->functions);
    g_free(file);
}

WtCoverage *wt_coverage_new(WtChanges *changes)
{
    WtCoverage *coverage = g_new(WtCoverage, 1);
    coverage->files = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_file);
    coverage->changes = changes;
    return coverage;
}

void wt_coverage_free(WtCoverage *coverage)
{
    g_hash_table_unref(coverage->files);
    g_free(coverage);
}

WtFileCoverage *wt_coverage_ensure_file(WtCoverage *coverage, const char *path, const WtLines *text)
{
    WtFileCoverage *file = g_hash_table_lookup(coverage->files, path);
    if (file)
        return file;
    file = g_new(WtFileCoverage, 1);
    *file = (WtFileCoverage){ .path = g_strdup(path),
                              .text = text,
                              .marks = g_array_new(FALSE, FALSE, sizeof(WtMark)),
                              .functions = g_array_new(FALSE, FALSE, sizeof(WtFunction)) };
    g_array_set_clear_func(file->functions, clear_function);
    g_hash_table_insert(coverage->files, file->path, file);
    return file;
}

static bool keeps_removed_line(const WtOrigin *origin, const WtChange *change, const WtHunk *edit)
{
    for (int i = 0; i < edit->old_count; i++) {
        g_autofree char *line =
            g_strstrip(g_strdup(wt_lines_get(change->old, edit->old_start + i)));
        if (strlen(line) > 8 && strstr(origin->copy->text, line) &&
            !strstr(origin->file->text, line))
            return true;
    }
    return false;
}

static bool is_stale(const WtOrigin *origin, const WtChange *change)
{
    if (origin->outdated || !origin->copy)
        return origin->outdated;
    /* A sheet's lines recur in the sheets that it was joined with. */
    if (!origin->exact && wt_file_kind(origin->path) & (WT_FILE_STYLE | WT_FILE_COMPONENT))
        return change->hunks->len && g_str_equal(origin->copy->text, change->old->text);
    for (guint i = 0; i < change->hunks->len; i++) {
        const WtHunk *edit = &g_array_index(change->hunks, WtHunk, i);
        /* Plugins rewrite sources without a map, so only a difference at the change counts. */
        if (origin->exact ? wt_diff_touches(origin->drift, edit->new_start, edit->new_count)
                          : keeps_removed_line(origin, change, edit))
            return true;
    }
    return false;
}

WtFileCoverage *wt_coverage_add(WtCoverage *coverage, const WtOrigin *origin)
{
    WtFileCoverage *file = wt_coverage_ensure_file(coverage, origin->path, origin->file);
    const WtChange *change = wt_changes_load(coverage->changes, origin->path);
    file->older = file->older || wt_origin_is_older(origin, coverage->changes);
    file->stale = file->stale || file->older || (change && is_stale(origin, change));
    file->whole = file->whole || !origin->part;
    return file;
}

void wt_coverage_merge(WtCoverage *coverage, const WtCoverage *other)
{
    GHashTableIter files;
    g_hash_table_iter_init(&files, other->files);
    for (const WtFileCoverage *from; g_hash_table_iter_next(&files, NULL, (void **)&from);) {
        if (!wt_changes_counts_lines(coverage->changes, from->path))
            continue;
        const WtFileCoverage *known = g_hash_table_lookup(coverage->files, from->path);
        if (known && from->is_guess)
            continue;
        if (known && known->is_guess)
            g_hash_table_remove(coverage->files, from->path);
        WtFileCoverage *file = wt_coverage_ensure_file(coverage, from->path, from->text);
        file->is_guess = from->is_guess;
        file->stale = file->stale || from->stale;
        file->older = file->older || from->older;
        file->whole = file->whole || from->whole;
        file->has_doubts = file->has_doubts || from->has_doubts;
        file->on_server = file->on_server || from->on_server;
        g_array_append_vals(file->marks, from->marks->data, from->marks->len);
        for (guint i = 0; i < from->functions->len; i++) {
            const WtFunction *function = &g_array_index(from->functions, WtFunction, i);
            wt_file_coverage_add_function(file, function->name, function->first, function->last,
                                          function->ran);
        }
        wt_file_coverage_sort(file);
    }
}

void wt_file_coverage_mark(WtFileCoverage *file, int line, int column, bool ran)
{
    WtMark mark = { line, column, ran };
    g_array_append_val(file->marks, mark);
}

void wt_file_coverage_add_function(WtFileCoverage *file, const char *name, int first, int last,
                                   bool ran)
{
    WtFunction function = { g_strdup(name), first, last, ran };
    g_array_append_val(file->functions, function);
}

static int compare_marks(const void *left, const void *right)
{
    const WtMark *first = left;
    const WtMark *second = right;
    return first->line != second->line ? first->line - second->line
                                       : first->column - second->column;
}

/* Outer functions come first. */
static int compare_functions(const void *left, const void *right)
{
    const WtFunction *first = left;
    const WtFunction *second = right;
    if (first->first != second->first)
        return first->first - second->first;
    return first->last != second->last ? second->last - first->last
                                       : strcmp(first->name, second->name);
}

void wt_file_coverage_sort(WtFileCoverage *file)
{
    g_array_sort(file->marks, compare_marks);
    WtMark *marks = (WtMark *)file->marks->data;
    guint kept = 0;
    for (guint i = 0; i < file->marks->len; i++) {
        if (kept && !compare_marks(&marks[kept - 1], &marks[i]))
            marks[kept - 1].ran |= marks[i].ran;
        else
            marks[kept++] = marks[i];
    }
    g_array_set_size(file->marks, kept);

    g_array_sort(file->functions, compare_functions);
    WtFunction *functions = (WtFunction *)file->functions->data;
    kept = 0;
    for (guint i = 0; i < file->functions->len; i++) {
        WtFunction function = functions[i];
        functions[i].name = NULL;
        if (kept && !compare_functions(&functions[kept - 1], &function)) {
            functions[kept - 1].ran |= function.ran;
            g_free(function.name);
        } else {
            functions[kept++] = function;
        }
    }
    g_array_set_size(file->functions, kept);
}
