#include "source/outdated.h"

#include "base/list.h"
#include "source/kind.h"

/* What a server or a build fills in. */
#define PLACEHOLDER "__[A-Z]\\w*__|%[A-Z_]+%|@[A-Z_]+@|\\{%|<[%?]|process\\.env|import\\.meta"
/* What one may also drop or rewrite, while it leaves the lines around it alone. */
#define REWRITTEN                                                                                  \
    PLACEHOLDER "|\\{\\{|\\$\\{[A-Z_]+\\}|\\b(import|from|require|url|console|debugger|[A-Z]+_[A-" \
                "Z_]+)\\b|"                                                                        \
                "\\.(js|css|png|svg)\\b"
/* So many lines that came through unchanged show that the server sends the file as it is. */
#define WITNESS_LINES 3

static bool has_match(const char *pattern, const WtLines *lines, int start, int count)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    for (int line = start; line < start + count; line++)
        if (g_regex_match(regex, wt_lines_get(lines, line), 0, NULL))
            return true;
    return false;
}

static bool has_code(const bool *code, int start, int count)
{
    for (int line = start; line < start + count; line++)
        if (code[line])
            return true;
    return false;
}

/* Whether the copy is the file as it was before the change: all of it, or where a source map
 * vouches for the copy, at one edit. */
static bool is_base_version(const WtOrigin *origin, const WtChange *change)
{
    bool is_whole = g_str_equal(origin->copy->text, change->old->text);
    if (!is_whole && !(origin->mapped && origin->exact))
        return false;
    g_autoptr(GArray) from_base = wt_diff(origin->copy, change->old);
    g_autofree bool *old_code = wt_lines_find_code(change->old, true);
    g_autofree bool *new_code = wt_lines_find_code(change->new, true);
    const char *filled =
        wt_file_kind(origin->path) == WT_FILE_PAGE ? PLACEHOLDER "|\\{\\{" : PLACEHOLDER;
    for (guint i = 0; i < change->hunks->len; i++) {
        const WtHunk *edit = &g_array_index(change->hunks, WtHunk, i);
        bool changes_code = has_code(old_code, edit->old_start, edit->old_count) ||
                            has_code(new_code, edit->new_start, edit->new_count);
        if (changes_code && !has_match(filled, change->new, edit->new_start, edit->new_count) &&
            !wt_diff_touches(from_base, edit->old_start, edit->old_count) &&
            wt_diff_touches(origin->drift, edit->new_start, edit->new_count))
            return true;
    }
    return false;
}

/* Whether the copy is from between two edits: it differs from the file only in changed lines, and
 * there in code that no tool would rewrite. */
static bool is_earlier_edit(const WtOrigin *origin, const WtChange *change)
{
    if (!origin->exact || wt_file_kind(origin->path) == WT_FILE_PAGE)
        return false;
    g_autofree bool *code = wt_lines_find_code(origin->file, false);
    int equal_lines = origin->file->count;
    bool differs_in_code = false;
    for (guint i = 0; i < origin->drift->len; i++) {
        const WtHunk *hunk = &g_array_index(origin->drift, WtHunk, i);
        if (!wt_diff_touches(change->hunks, hunk->new_start, hunk->new_count))
            return false;
        equal_lines -= hunk->new_count;
        /* A compiler may spread a line over several. */
        differs_in_code = differs_in_code ||
                          (hunk->old_count <= hunk->new_count &&
                           has_code(code, hunk->new_start, hunk->new_count) &&
                           !has_match(REWRITTEN, origin->file, hunk->new_start, hunk->new_count));
    }
    return differs_in_code && equal_lines >= WITNESS_LINES;
}

bool wt_origin_is_older(const WtOrigin *origin, WtChanges *changes)
{
    const WtChange *change = origin->copy ? wt_changes_load(changes, origin->path) : NULL;
    /* The two are read at different times, and differ if the file was saved in between. */
    if (!change || !g_str_equal(change->new->text, origin->file->text))
        return false;
    /* Without a map, what a browser gets of any other file is a compiler's output. */
    bool is_source =
        origin->mapped || g_regex_match_simple("\\.(m?js|css|html?)$", origin->path, 0, 0);
    return is_source && (is_base_version(origin, change) || is_earlier_edit(origin, change));
}

bool wt_served_has_older(const WtServed *served, WtChanges *changes)
{
    WT_EACH(const WtOrigin, origin, served ? served->origins : NULL)
        if (wt_origin_is_older(origin, changes))
            return true;
    return served && served->is_replaced;
}
