#include "features/verify/changed.h"

#include "source/kind.h"

/* Code for the build, the database or the type checker, which no page is expected to run. */
#define TOOLING                                                                                    \
    "(^|/)(migrations|scripts|\\.storybook)/|[./](config|stories|story)\\.\\w+$|(^|/"              \
    ")\\.\\w+rc\\.|"                                                                               \
    "(^|/)(setup|manage|[aw]sgi)\\.py$"

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

static bool is_python(const char *path)
{
    return g_str_has_suffix(path, ".py");
}

static bool *find_code(const WtLines *lines, const char *path)
{
    bool *code = wt_lines_find_code(lines, true);
    for (int line = 1; is_python(path) && line <= lines->count; line++) {
        const char *text = wt_lines_get(lines, line);
        code[line] = code[line] && text[strspn(text, " \t")] != '#';
    }
    return code;
}

WtLineState *wt_change_mark_lines(const WtChange *change)
{
    WtLineState *lines = g_new0(WtLineState, change->new->count + 2);
    g_autofree bool *old_code = find_code(change->old, change->path);
    g_autofree bool *new_code = find_code(change->new, change->path);
    for (guint i = 0; i < change->hunks->len; i++) {
        const WtHunk *hunk = &g_array_index(change->hunks, WtHunk, i);
        bool adds = false;
        for (int line = hunk->new_start; line < hunk->new_start + hunk->new_count; line++) {
            adds = adds || new_code[line];
            lines[line] = new_code[line] ? WT_LINE_UNOBSERVED : WT_LINE_NONE;
        }
        for (int old = 0; old < hunk->old_count && !adds; old++)
            if (old_code[hunk->old_start + old])
                lines[CLAMP(hunk->new_start, 1, MAX(change->new->count, 1))] = WT_LINE_GAP;
    }
    /* Opening or closing a comment changes the lines in it, which are in no hunk. */
    for (int line = 1; line <= change->new->count; line++)
        if (!wt_diff_find(change->hunks, line) &&
            new_code[line] != old_code[wt_diff_to_old(change->hunks, line)])
            lines[line] = WT_LINE_GAP;
    return lines;
}

bool wt_file_is_code(const char *path)
{
    return wt_file_kind(path) || is_python(path);
}

bool wt_file_is_tooling(const char *path)
{
    return matches(TOOLING, path);
}

/* A module of types alone is compiled away. */
bool wt_change_is_never_loaded(const WtChange *change)
{
    return wt_file_is_tooling(change->path) ||
           (g_str_has_suffix(change->path, ".ts") &&
            !matches("(?m)^\\s*(export\\s+)?(default|async|function|const|let|var|class|enum)\\b|^["
                     "\\w.]+\\(|^export \\*|^export \\{",
                     change->new->text));
}

bool wt_change_needs_proof(WtChanges *changes, const WtChange *listed)
{
    bool is_lost_picture = listed->deleted &&
                           matches("(?i)\\.(png|jpe?g|gif|webp|ico)$", listed->path) &&
                           !matches("(^|/)docs?/", listed->path);
    if (wt_change_is_own(listed) || listed->is_submodule || wt_is_vendor(listed->path) ||
        (wt_file_is_inert(listed->path) && !is_lost_picture) || wt_file_is_test(listed->path))
        return false;
    if (listed->deleted || !wt_file_is_code(listed->path) ||
        g_strcmp0(listed->path, listed->old_path))
        return true;
    const WtChange *change = wt_changes_load(changes, listed->path);
    g_autofree WtLineState *lines = wt_change_mark_lines(change);
    for (int line = 1; line <= MAX(change->new->count, 1); line++)
        if (lines[line])
            return true;
    /* A file that is too large to read has no lines. */
    return !change->new->count;
}
