#include "source/diff.h"

#include "base/file.h"
#include "source/git.h"

#include <git2.h>
#include <glib/gstdio.h>

WtLines *wt_lines_new(const char *text)
{
    WtLines *lines = g_new0(WtLines, 1);
    lines->text = g_utf8_make_valid(text + (g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0), -1);
    char *out = lines->text + strcspn(lines->text, "\r");
    for (const char *in = out; *in; in++)
        if (*in != '\r' || in[1] != '\n')
            *out++ = *in;
    *out = '\0';
    for (const char *at = lines->text; at && *at; lines->count++)
        at = (at = strchr(at, '\n')) ? at + 1 : NULL;
    return lines;
}

WtLines *wt_lines_read(const char *path)
{
    GStatBuf status;
    g_autofree char *bytes = NULL;
    gsize size;
    if (g_stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_size > (goffset)WT_FILE_LIMIT ||
        !g_file_get_contents(path, &bytes, &size, NULL) || strlen(bytes) != size)
        return NULL;
    return wt_lines_new(bytes);
}

void wt_lines_free(WtLines *lines)
{
    if (!lines)
        return;
    g_free(lines->text);
    g_free(lines->lines);
    g_free(lines->digest);
    g_free(lines);
}

/* One block, with a pointer to each line and then the lines. */
static char **split(const WtLines *lines)
{
    size_t size = strlen(lines->text) + 1;
    char **starts = g_malloc(sizeof(char *) * (size_t)lines->count + size);
    char *at = memcpy(starts + lines->count, lines->text, size);
    for (int i = 0; i < lines->count; i++) {
        starts[i] = at;
        at += strcspn(at, "\n");
        *at++ = '\0';
    }
    return starts;
}

const char *wt_lines_get(const WtLines *lines, int line)
{
    if (line < 1 || line > lines->count)
        return "";
    char ***starts = &((WtLines *)lines)->lines;
    if (g_once_init_enter(starts))
        g_once_init_leave(starts, split(lines));
    return (*starts)[line - 1];
}

const char *wt_lines_get_digest(const WtLines *lines)
{
    char **digest = &((WtLines *)lines)->digest;
    if (g_once_init_enter(digest))
        g_once_init_leave(digest,
                          g_compute_checksum_for_string(G_CHECKSUM_SHA256, lines->text, -1));
    return *digest;
}

static int add_hunk(const git_diff_delta *delta G_GNUC_UNUSED, const git_diff_hunk *found,
                    void *hunks)
{
    WtHunk hunk = { found->old_start + !found->old_lines, found->old_lines,
                    found->new_start + !found->new_lines, found->new_lines };
    g_array_append_val(hunks, hunk);
    return 0;
}

GArray *wt_diff(const WtLines *old, const WtLines *new)
{
    GArray *hunks = g_array_new(FALSE, FALSE, sizeof(WtHunk));
    if (g_str_equal(old->text, new->text))
        return hunks;
    wt_git_init();
    git_diff_options options = {
        .version = GIT_DIFF_OPTIONS_VERSION,
        .flags = GIT_DIFF_FORCE_TEXT | GIT_DIFF_INDENT_HEURISTIC | GIT_DIFF_IGNORE_WHITESPACE_EOL,
    };
    if (git_diff_buffers(old->text, strlen(old->text), NULL, new->text, strlen(new->text), NULL,
                         &options, NULL, NULL, add_hunk, NULL, hunks) != 0) {
        WtHunk whole = { 1, old->count, 1, new->count };
        g_array_append_val(g_array_set_size(hunks, 0), whole);
    }
    return hunks;
}

/* The last hunk that starts at or before line, or NULL. */
static const WtHunk *last_hunk(const GArray *hunks, int line, bool in_new)
{
    guint low = 0;
    for (guint high = hunks->len; low < high;) {
        guint middle = (low + high) / 2;
        const WtHunk *hunk = &g_array_index(hunks, WtHunk, middle);
        if ((in_new ? hunk->new_start : hunk->old_start) <= line)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &g_array_index(hunks, WtHunk, low - 1) : NULL;
}

const WtHunk *wt_diff_find(const GArray *hunks, int new_line)
{
    const WtHunk *hunk = last_hunk(hunks, new_line, true);
    return hunk && new_line < hunk->new_start + hunk->new_count ? hunk : NULL;
}

static int carry(int offset, int from_count, int to_start, int to_count)
{
    if (offset >= from_count)
        return to_start + to_count + offset - from_count;
    return to_start + MIN(offset, MAX(to_count - 1, 0));
}

int wt_diff_to_new(const GArray *hunks, int old_line)
{
    const WtHunk *hunk = last_hunk(hunks, old_line, false);
    return hunk ? carry(old_line - hunk->old_start, hunk->old_count, hunk->new_start,
                        hunk->new_count)
                : old_line;
}

int wt_diff_to_old(const GArray *hunks, int new_line)
{
    const WtHunk *hunk = last_hunk(hunks, new_line, true);
    return hunk ? carry(new_line - hunk->new_start, hunk->new_count, hunk->old_start,
                        hunk->old_count)
                : new_line;
}

void wt_span_print(GString *text, int first, int last)
{
    g_string_append_printf(text, "%d", first);
    if (last > first)
        g_string_append_printf(text, "-%d", last);
}

bool wt_diff_touches(const GArray *hunks, int start, int count)
{
    for (guint i = 0; i < hunks->len; i++) {
        const WtHunk *hunk = &g_array_index(hunks, WtHunk, i);
        if (hunk->new_start < start + MAX(count, 1) &&
            start < hunk->new_start + MAX(hunk->new_count, 1))
            return true;
    }
    return false;
}
