#include "features/verify/statements.h"

#define STATEMENT                                                                                  \
    "^\\s*(throw|return|await|raise|const|let|var|if|for|while)\\b|^\\s*[\\w$.?]+(\\(.*\\);?\\s*$" \
    "| [-+]?= )"

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

bool wt_line_is_statement(const char *text)
{
    return matches(STATEMENT, text);
}

static size_t measure_indent(const WtLines *lines, int line)
{
    return strspn(wt_lines_get(lines, line), " \t");
}

bool wt_line_always_throws(const WtFileCoverage *file, const WtFunction *function, int line)
{
    const WtLines *lines = file->text;
    const char *text = wt_lines_get(lines, line);
    size_t indent = measure_indent(lines, line);
    bool has_next = false;
    for (guint i = 0; i < file->marks->len; i++) {
        const WtMark *mark = &g_array_index(file->marks, WtMark, i);
        bool is_later = mark->line > line && mark->line <= function->last &&
                        measure_indent(lines, mark->line) >= indent;
        if (is_later && mark->ran)
            return false;
        has_next = has_next || (is_later && mark->line == line + 1 &&
                                measure_indent(lines, mark->line) == indent);
    }
    if (!matches("^\\s*(throw|raise)\\b", text))
        return has_next && wt_line_is_statement(text) &&
               (g_str_has_suffix(file->path, ".py") ? matches("[\\w)\\]]$", text)
                                                    : matches("[;)]$", text)) &&
               !matches("\\b(return|break|continue|yield|await|if|for|while|redirect|notFound|"
                        "error|abort)\\b",
                        text);
    /* A throw inside a condition, or after one that returns, is how the function refuses. */
    for (int above = line - 1; above > function->first; above--) {
        const char *earlier = wt_lines_get(lines, above);
        if (matches("^\\s*(\\}\\s*)?(if|else|elif|switch|for|while|try|catch|except|match)\\b",
                    earlier))
            return false;
    }
    return true;
}

bool wt_place_has_run(const WtFileCoverage *file, int line, int column)
{
    bool has_marks = false;
    bool has_idle_mark = false;
    for (guint i = 0; i < file->marks->len; i++) {
        const WtMark *mark = &g_array_index(file->marks, WtMark, i);
        if (mark->line == line && mark->column == column && mark->ran)
            return true;
        has_marks = has_marks || mark->line == line;
        has_idle_mark = has_idle_mark || (mark->line == line && !mark->ran);
    }
    /* Of a page, only the insides of script elements are counted. */
    if (has_idle_mark || (!has_marks && wt_file_kind(file->path) == WT_FILE_PAGE))
        return false;
    for (guint i = 0; i < file->functions->len; i++) {
        const WtFunction *function = &g_array_index(file->functions, WtFunction, i);
        if (function->first <= line && line <= function->last && !function->ran)
            return false;
    }
    return true;
}
