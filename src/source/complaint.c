#include "source/complaint.h"

#include "base/text.h"

#define MESSAGE_LIMIT 8000

/* "src/a.js:3:1", "./a.js 3:1", "a.ts(3,1)" and "a.jsx (3:1)", or the name alone. */
#define PLACE                                                                                      \
    "(?<![^\\s\"'`(\\[|])([^\\s\"'`|:]*[^\\s\"'`|:.]\\.[A-Za-z]{2,6})(?![\\w/.])"                  \
    "(?:(?::| ?\\(| (?=\\d+:\\d))(\\d{1,7})(?:[:,](\\d{1,7})(?:-\\d+)?)?\\)?)?"

/* Lines that only lead up to the cause. */
#define PREAMBLE                                                                                   \
    "^(?:Transform failed|Module build failed|Failed to compile|Compiled with problems|ERROR in|"  \
    "Build Error|Open in Editor|Parsing ecmascript|Ecmascript file had|>? *\\d* *[|│]|[╭╰─,`])"

#define LABELS "^(?:\\[[\\w:/ -]+\\]|\\w*Error:|ERROR:|[×x] |[\\s:])+"

static int fetch_number(const GMatchInfo *match, int group)
{
    g_autofree char *digits = g_match_info_fetch(match, group);
    return digits ? (int)strtol(digits, NULL, 10) : 0;
}

/* The first file with a line wins, or else the first file. */
static void find_place(WtComplaint *complaint, WtTree *tree, const GRegex *places, const char *text)
{
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(places, text, 0, &match); g_match_info_matches(match) && !complaint->line;
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        int line = fetch_number(match, 2);
        const char *path =
            line || !complaint->path ? wt_tree_find(tree, name + strspn(name, "(["), NULL) : NULL;
        if (path)
            *complaint = (WtComplaint){ NULL, path, line, fetch_number(match, 3) };
    }
    if (!complaint->path || complaint->line)
        return;
    g_autoptr(GRegex) bare = g_regex_new("(?|\\((\\d{1,7}):(\\d{1,7})\\)|^> *(\\d{1,7}) *\\||"
                                         "\\[(\\d{1,7}):(\\d{1,7})\\]|Line (\\d{1,7}):(\\d{1,7}))",
                                         G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) numbers = NULL;
    if (g_regex_match(bare, text, 0, &numbers)) {
        complaint->line = fetch_number(numbers, 1);
        complaint->column = fetch_number(numbers, 2);
    }
}

static char *summarise(const GRegex *places, const char *text)
{
    g_autoptr(GRegex) labels = g_regex_new(LABELS, 0, 0, NULL);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (int i = 0; lines[i]; i++) {
        g_autofree char *line = g_regex_replace_literal(labels, lines[i], -1, 0, "", 0, NULL);
        g_autoptr(GMatchInfo) match = NULL;
        int start = 0;
        if (g_regex_match(places, line, G_REGEX_MATCH_ANCHORED, &match))
            g_match_info_fetch_pos(match, 0, NULL, &start);
        g_autofree char *rest = g_regex_replace_literal(labels, line + start, -1, 0, "", 0, NULL);
        if (*rest && !g_regex_match_simple(PREAMBLE, rest, 0, 0))
            return wt_text_line(rest, 200);
    }
    return wt_text_line(text, 200);
}

void wt_complaint_read(WtComplaint *complaint, WtTree *tree, const char *message)
{
    g_autofree char *plain = wt_text_printable(message);
    g_autofree char *text = wt_text_clip(plain, MESSAGE_LIMIT);
    g_autoptr(GRegex) places = g_regex_new(PLACE, 0, 0, NULL);
    *complaint = (WtComplaint){ 0 };
    find_place(complaint, tree, places, text);
    complaint->summary = summarise(places, text);
}

void wt_complaint_clear(WtComplaint *complaint)
{
    g_clear_pointer(&complaint->summary, g_free);
}
