#include "source/tally.h"

#include "base/list.h"
#include "base/mask.h"
#include "base/text.h"

#define CONTEXT_LINES 2
#define DIFF_LIMIT 2000 /* lines for each file */
#define NAMED_LIMIT 200 /* files that cannot be observed */

typedef enum {
    LINE_PLAIN, /* unchanged, or no code */
    LINE_RAN,
    LINE_PARTLY,
    LINE_NOT_RUN,
    LINE_UNOBSERVED,
} LineState;

static const char *const state_names[] = { NULL, "ran", "partlyRun", "notRun", "unobserved" };

typedef struct {
    int start, end;
} Columns;

/* A line's units with its comments blanked, since some maps have points in them. */
static char *read_code(const WtLines *lines, int line)
{
    char *units = wt_units_new(wt_lines_get(lines, line));
    char quote = '\0';
    for (char *at = units; *at; at++) {
        bool apart = at == units || strchr(" \t;,{(", at[-1]);
        if (quote) {
            quote = *at == quote && at[-1] != '\\' ? '\0' : quote;
        } else if (strchr("\"'`", *at)) {
            quote = *at;
        } else if (apart && at[0] == '/' && (at[1] == '/' || at[1] == '*')) {
            const char *close = at[1] == '*' ? strstr(at + 2, "*/") : NULL;
            memset(at, ' ', close ? (size_t)(close + 2 - at) : strlen(at));
        }
    }
    return g_strchomp(units);
}

/* The columns in which a line differs from the old line that is most like it, or all of them. */
static Columns find_edit(const WtChange *change, const WtHunk *hunk, int line, const char *units)
{
    int length = (int)strlen(units);
    int indent = (int)strspn(units, " \t");
    Columns edit = { 0, length };
    int most = (length - indent) / 3;
    int near = line - hunk->new_start;
    for (int i = MAX(0, near - 20); i < MIN(hunk->old_count, near + 20); i++) {
        g_autofree char *old = g_strchug(read_code(change->old, hunk->old_start + i));
        int old_length = (int)strlen(old);
        int room = MIN(old_length, length - indent);
        int head = 0;
        int tail = 0;
        while (head < room && old[head] == units[indent + head])
            head++;
        while (tail < room - head && old[old_length - 1 - tail] == units[length - 1 - tail])
            tail++;
        if (head == old_length && head == length - indent) /* only moved, as into a new block */
            return (Columns){ 0, length };
        if (head + tail > most) {
            most = head + tail;
            edit = (Columns){ indent + head, length - tail };
        }
    }
    return edit;
}

/* The brace of `if (x) {` belongs to the block, and says nothing about the line. */
static bool is_telling(char unit)
{
    return g_ascii_isalnum(unit) || (unit && strchr("_$\"'`<.#", unit));
}

/* `?? []`, `|| ''` and `?.name` are rarely what an edit is about. */
static bool is_fallback(const char *units, int column)
{
    while (column && units[column - 1] == ' ')
        column--;
    const char *before = units + MAX(column - 2, 0);
    return g_str_has_prefix(before, "??") || g_str_has_prefix(before, "||") ||
           g_str_has_prefix(before, "?.") || (column && g_str_has_prefix(units + column - 1, "?."));
}

/* Whether column is in the arguments of a call in a chain that a `?.` at start cut short. */
static bool is_skipped_argument(const char *units, int start, int column)
{
    bool is_chain = g_strstr_len(units + MAX(start - 2, 0), 3, "?.") != NULL;
    return is_chain && memchr(units + start, '(', (size_t)(column - start));
}

/* In `const save = async (item) => {`, the name is declared whether or not the function is ever
 * called. */
static bool is_uncalled_signature(const WtMark *marks, guint count, const char *units)
{
    g_autoptr(GRegex) signature = g_regex_new(
        "^\\s*((export|default|const|let|var|static)\\s+)*([\\w$.#]+\\s*(:[^=]+=|[:=])\\s*)?"
        "\\K(async\\s*)?(function\\b[^(]*\\(|(<.*>)?(\\([^()]*\\)(:[^=]+)?|[\\w$]+)\\s*=>)",
        0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int start, end;
    if (!g_regex_match(signature, units, 0, &match) ||
        !g_match_info_fetch_pos(match, 0, &start, &end))
        return false;
    /* The function's first mark tells. A map may give it none before its body. */
    for (guint i = 0; i < count; i++)
        if (marks[i].column >= start)
            return !marks[i].ran;
    return false;
}

static LineState judge_line(const WtMark *marks, guint count, const char *units, Columns edit)
{
    if (is_uncalled_signature(marks, count, units))
        return LINE_NOT_RUN;
    int length = (int)strlen(units);
    const WtMark *covering = NULL;
    for (guint i = 0; i < count && marks[i].column <= edit.start; i++)
        if (marks[i].column < length && is_telling(units[marks[i].column]))
            covering = &marks[i];

    bool ran = false;
    bool idle = false;
    bool in_fallback = false;
    int fallback_start = 0;
    for (const WtMark *mark = covering ? covering : marks; mark < marks + count; mark++) {
        if (mark->column >= length || !is_telling(units[mark->column]))
            continue;
        if (mark->column >= edit.end && (ran || idle))
            break;
        fallback_start = in_fallback ? fallback_start : mark->column;
        in_fallback = !mark->ran && ran && (in_fallback || is_fallback(units, mark->column)) &&
                      !is_skipped_argument(units, fallback_start, mark->column);
        ran = ran || mark->ran;
        idle = idle || (!mark->ran && !in_fallback);
    }
    while (count > 1 && marks[count - 1].column >= length)
        count--;
    if (!ran && !idle) /* `} else {` is mapped at its braces */
        return marks[count - 1].ran ? LINE_RAN : LINE_NOT_RUN;
    return ran && idle ? LINE_PARTLY : ran ? LINE_RAN : LINE_NOT_RUN;
}

/* A state for each line. With no file, all changed code is unrun. */
static LineState *judge_lines(const WtChange *change, const WtFileCoverage *file)
{
    LineState *states = g_new0(LineState, change->new->count + 2);
    g_autofree bool *code = wt_lines_find_code(change->new, false);
    const WtMark *marks = file ? (WtMark *)file->marks->data : NULL;
    guint total = file && !file->stale ? file->marks->len : 0;
    bool is_python = g_str_has_suffix(change->path, ".py");
    guint first = 0;
    for (int line = 1; line <= change->new->count; line++) {
        const char *text = wt_lines_get(change->new, line);
        bool is_comment = is_python && text[strspn(text, " \t")] == '#';
        const WtHunk *hunk = code[line] && !is_comment ? wt_diff_find(change->hunks, line) : NULL;
        if (!hunk)
            continue;
        while (first < total && marks[first].line < line)
            first++;
        guint count = 0;
        while (first + count < total && marks[first + count].line == line)
            count++;
        g_autofree char *units = read_code(change->new, line);
        states[line] = !file    ? LINE_NOT_RUN
                       : !count ? LINE_UNOBSERVED
                                : judge_line(marks + first, count, units,
                                             find_edit(change, hunk, line, units));
    }
    return states;
}

static void add_row(cJSON *rows, const char *sign, int line, const char *text, LineState state)
{
    g_autofree char *clipped = wt_mask_clip(text, 400);
    wt_json_push(rows, "{sign:%s,line:%d,text:%s,state?:%s}", sign, line, clipped,
                 state_names[state]);
}

bool wt_lines_have_server_code(const WtLines *lines)
{
    return g_regex_match_simple(
        "\\b(getServerSideProps|getStaticProps|createServerFn)\\b|[\"']use "
        "server[\"']|\\bexport (async )?(function|const) (loader|action)\\b",
        lines->text, 0, 0);
}

bool wt_tally_may_show(const WtCoverage *coverage, const char *path)
{
    const WtFileCoverage *file = g_hash_table_lookup(coverage->files, path);
    const WtChange *change = wt_changes_load(coverage->changes, path);
    return file && file->whole && !wt_lines_have_server_code(file->text) &&
           !(change && wt_lines_have_server_code(change->old));
}

/* Unless whole, only the changed lines that could be judged. */
static cJSON *list_diff(const WtChange *change, const LineState *states, bool whole)
{
    cJSON *rows = cJSON_CreateArray();
    const WtHunk *hunks = (WtHunk *)change->hunks->data;
    int line = 1;
    int room = DIFF_LIMIT;
    for (guint i = 0; i < change->hunks->len; i++) {
        const WtHunk *hunk = &hunks[i];
        for (line = MAX(line, hunk->new_start - CONTEXT_LINES); line < hunk->new_start; line++)
            if (whole && room-- > 0)
                add_row(rows, " ", line, wt_lines_get(change->new, line), LINE_PLAIN);
        for (int old = hunk->old_start; old < hunk->old_start + hunk->old_count; old++)
            if (whole && room-- > 0)
                add_row(rows, "-", old, wt_lines_get(change->old, old), LINE_PLAIN);
        for (; line < hunk->new_start + hunk->new_count; line++)
            if ((whole || (states[line] && states[line] != LINE_UNOBSERVED)) && room-- > 0)
                add_row(rows, "+", line, wt_lines_get(change->new, line), states[line]);
        int next = i + 1 < change->hunks->len ? hunk[1].new_start : change->new->count + 1;
        for (int end = MIN(line + CONTEXT_LINES, next); line < end; line++)
            if (whole && room-- > 0)
                add_row(rows, " ", line, wt_lines_get(change->new, line), LINE_PLAIN);
    }
    return rows;
}

/* Unrun lines with no other code between them are one range. */
static void add_ranges(cJSON *entry, const WtChange *change, const LineState *states)
{
    g_autofree bool *code = wt_lines_find_code(change->new, false);
    cJSON *ranges = wt_json_ensure_array(entry, "unrunRanges");
    cJSON *open = NULL;
    for (int line = 1; line <= change->new->count; line++) {
        bool partly = states[line] == LINE_PARTLY;
        if (partly || states[line] == LINE_NOT_RUN) {
            if (!open)
                open = wt_json_push(ranges, "{first:%d,partly:true}", line);
            wt_json_set(open, "{last:%d,partly:%b}", line, partly && wt_json_true(open, "partly"));
        } else if (code[line] && states[line] != LINE_UNOBSERVED) {
            open = NULL;
        }
    }
}

static void add_lines(cJSON *entry, const WtChange *change, const WtFileCoverage *file, bool whole)
{
    g_autofree LineState *states = judge_lines(change, file);
    cJSON *lists[G_N_ELEMENTS(state_names)] = { NULL };
    for (size_t state = LINE_RAN; state < G_N_ELEMENTS(state_names); state++)
        lists[state] = wt_json_ensure_array(entry, state_names[state]);
    for (int line = 1; line <= change->new->count; line++) {
        if (states[line])
            wt_json_push(lists[states[line]], "%d", line);
        if (states[line] == LINE_PARTLY)
            wt_json_push(lists[LINE_NOT_RUN], "%d", line);
    }
    add_ranges(entry, change, states);
    wt_json_set(entry, "{observable:true,loaded:%b}", file != NULL);
    if (file && file->on_server)
        wt_json_set(entry, "{server:true}");
    if (file && file->has_doubts)
        wt_json_set(entry, "{unsure:true}");
    if (file && file->stale)
        wt_json_set(entry, "{stale:true,older:%b}", file->older);
    if (file)
        wt_json_set(entry, "{diff:%J}", list_diff(change, states, whole));
}

static const char *why_unobservable(const WtChange *change)
{
    if (change->deleted)
        return "deleted";
    WtFileKind kind = wt_file_kind(change->path);
    return kind == WT_FILE_PAGE ? "markup, or a server's template"
           : kind || wt_file_may_run_on_server(change->path)
               ? "neither the browser nor a server that web-tester started loaded it"
               : "not code that a browser, Node or Python runs";
}

cJSON *wt_tally(WtCoverage *coverage, const char *base, WtIsClient is_client, void *data)
{
    WtChanges *changes = coverage->changes;
    cJSON *files = cJSON_CreateArray();
    int ran = 0;
    int not_run = 0;
    int hidden = 0;
    WT_EACH(WtChange, change, changes->files) {
        if (wt_change_is_own(change) || wt_is_vendor(change->path))
            continue;
        WtFileCoverage *file = g_hash_table_lookup(coverage->files, change->path);
        bool observable = file || (!change->deleted && is_client(change, data));
        if (!observable && hidden++ >= NAMED_LIMIT)
            continue;
        cJSON *entry = wt_json_push(files, "{path:%s,status:%s,observable:false,ran:[],notRun:[]}",
                                    change->path, wt_change_status(change));
        if (file)
            wt_file_coverage_sort(file);
        if (observable)
            add_lines(entry, wt_changes_load(changes, change->path), file,
                      wt_tally_may_show(coverage, change->path));
        else
            wt_json_set(entry, "{reason:%s}", why_unobservable(change));
        ran += cJSON_GetArraySize(wt_json_get(entry, "ran"));
        not_run += cJSON_GetArraySize(wt_json_get(entry, "notRun"));
    }
    return wt_json_new("{base:%s,commit:%s,totals:{ran:%d,notRun:%d,notObservable:%d},files:%J}",
                       base, changes->commit, ran, not_run, hidden, files);
}

static void add_range_finding(cJSON *findings, const cJSON *file, const cJSON *range)
{
    const char *path = wt_json_text(file, "path");
    int first = wt_json_int(range, "first");
    int last = wt_json_int(range, "last");
    g_autoptr(GString) message = g_string_new(NULL);
    bool is_unsure = wt_json_true(file, "unsure");
    if (wt_file_kind(path) == WT_FILE_STYLE)
        g_string_append(message, "changed CSS never matched");
    else if (is_unsure)
        g_string_append_printf(message, "changed line%s not known to have run",
                               last > first ? "s" : "");
    else
        g_string_append_printf(message, "changed line%s %s", last > first ? "s" : "",
                               wt_json_true(range, "partly") ? "ran only in part" : "never ran");
    g_string_append_printf(message, ": %s:", path);
    wt_span_print(message, first, last);
    if (!wt_json_true(file, "loaded"))
        g_string_append(message, " (the file was not loaded)");
    if (is_unsure)
        g_string_append(message, " (not all exceptions could be followed)");
    wt_json_push(findings, "{message:%s,source:{file:%s,line:%d}}", message->str, path, first);
}

cJSON *wt_tally_list_findings(const cJSON *tally)
{
    cJSON *findings = cJSON_CreateArray();
    WT_JSON_EACH(file, wt_json_get(tally, "files")) {
        /* A copy that is proved older has a finding of its own kind. */
        if (!wt_json_true(file, "stale") || wt_json_true(file, "older"))
            continue;
        g_autofree char *message = g_strdup_printf(
            "the server may be stale: its %s differs from your file; rebuild or restart it",
            wt_json_text(file, "path"));
        wt_json_push(findings, "{message:%s}", message);
    }
    WT_JSON_EACH(file, wt_json_get(tally, "files"))
        WT_JSON_EACH(range, wt_json_get(file, "unrunRanges"))
            add_range_finding(findings, file, range);
    return findings;
}
