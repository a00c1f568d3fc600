/* A step that fails after an edit has no stack, but the diff often shows why. */
#include "base/list.h"
#include "base/text.h"
#include "features/lines/errors.h"
#include "source/tally.h"

#define FILE_LIMIT 200

static bool is_word(char letter)
{
    return g_ascii_isalnum(letter) || letter == '_' || letter == '-';
}

/* As whole words. */
static bool mentions(const char *line, const char *text)
{
    for (const char *at = line; (at = strcasestr(at, text)); at++)
        if ((at == line || !is_word(at[-1])) && !is_word(at[strlen(text)]))
            return true;
    return false;
}

/* The first of count lines from start that has text, or 0. */
static int find_line(const WtLines *lines, int start, int count, const char *text)
{
    for (int line = start; line < start + count; line++)
        if (mentions(wt_lines_get(lines, line), text))
            return line;
    return 0;
}

/* The first hunk that takes text away, or else with added, that brings it. */
static bool find_edit(WtRepo *repo, const char *text, bool added, WtSourcePlace *place)
{
    int left = FILE_LIMIT;
    WT_EACH(WtChange, listed, repo->changes && strlen(text) > 2 ? repo->changes->files : NULL) {
        if (!wt_file_kind(listed->path) || listed->deleted || wt_change_is_own(listed) ||
            wt_is_vendor(listed->path) || strstr(listed->path, "test") || left-- <= 0)
            continue;
        const WtChange *change = wt_changes_load(repo->changes, listed->path);
        for (guint i = 0; i < change->hunks->len; i++) {
            const WtHunk *hunk = &g_array_index(change->hunks, WtHunk, i);
            int before = find_line(change->old, hunk->old_start, hunk->old_count, text);
            int now = find_line(change->new, hunk->new_start, hunk->new_count, text);
            if (added ? !now || before : !before || now)
                continue;
            *place = (WtSourcePlace){ .path = change->path,
                                      .line = added ? now : wt_diff_to_new(change->hunks, before) };
            return wt_tree_read(repo->tree, change->path) != NULL;
        }
    }
    return false;
}

/* The lines of wt_repo_blame go after the engine's own. A file that the browser did not get is only
 * named, whatever its kind: components and templates are a server's code too. */
static void append_blame(WtFinding *problem, const cJSON *blamed, const WtCoverage *coverage)
{
    const char *path = wt_json_text(blamed, "source.file");
    bool shown =
        wt_file_kind(path) == WT_FILE_STYLE || (coverage && wt_tally_may_show(coverage, path));
    WT_JSON_EACH(line, wt_json_get(blamed, "details"))
        if (shown || line->valuestring[0] != '>')
            g_ptr_array_add(problem->details, g_strdup(line->valuestring));
    g_autoptr(cJSON) place = wt_json_new("{source:%j}", wt_json_get(blamed, "source"));
    wt_finding_take_place(problem, place);
}

static bool blame_cover(const WtSourceLookup *lookup, const char *cover, cJSON *blamed)
{
    g_autoptr(cJSON) query = wt_json_new("{selector:%s}", cover);
    g_autofree char *lead = g_strconcat(cover, " comes from", NULL);
    if (wt_errors_blame_maker(lookup, query, blamed, lead))
        return true;
    g_auto(GStrv) names = g_strsplit_set(cover, "#.", -1);
    WtSourcePlace place;
    for (int i = 1; names[0] && names[i]; i++)
        if (find_edit(lookup->repo, names[i], true, &place)) {
            wt_repo_blame(lookup->repo, blamed, "see", &place);
            return true;
        }
    return false;
}

/* Quoted text, what follows an engine such as text=, ids and classes. */
static bool blame_removal(WtRepo *repo, const char *asked, cJSON *blamed)
{
    g_autoptr(GRegex) wanted =
        g_regex_new("(?|\"([^\"]+)\"|'([^']+)'|(?<![-\\w])(?:text|label|title|"
                    "placeholder|testid)=([^\"'=>][^=>]*)|[#.]([\\w-]+))",
                    0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(wanted, asked, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *text = g_strstrip(g_match_info_fetch(match, 1));
        WtSourcePlace place;
        if (!find_edit(repo, text, false, &place))
            continue;
        g_autofree char *brief = wt_text_line(text, 40);
        g_autofree char *lead = g_strdup_printf("\"%s\" was at", brief);
        wt_repo_blame(repo, blamed, lead, &place);
        return true;
    }
    return false;
}

static bool is_failed_check(const WtFinding *finding)
{
    return finding->subject &&
           (finding->cause == WT_CAUSE_STEP || finding->cause == WT_CAUSE_COVERED ||
            finding->cause == WT_CAUSE_EXPECTATION);
}

void wt_hints_add(const WtSourceLookup *lookup, const WtCoverage *coverage)
{
    int left = 5;
    WT_EACH(WtFinding, problem, wt_draft_get_findings(wt_run_get_draft(lookup->run))) {
        if (!is_failed_check(problem) || problem->source.file || left-- <= 0)
            continue;
        g_autoptr(cJSON) blamed = cJSON_CreateObject();
        if (problem->cause == WT_CAUSE_COVERED
                ? blame_cover(lookup, problem->cover, blamed)
                : blame_removal(lookup->repo, problem->subject, blamed))
            append_blame(problem, blamed, coverage);
    }
}
