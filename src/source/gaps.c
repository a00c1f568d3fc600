#include "source/gaps.h"

static int compare_offsets(const void *left, const void *right)
{
    return ((const WtScriptPlace *)left)->offset - ((const WtScriptPlace *)right)->offset;
}

static int compare_places(const void *left, const void *right)
{
    const WtScriptPlace *first = left;
    const WtScriptPlace *second = right;
    if (first->origin != second->origin)
        return first->origin - second->origin;
    if (first->line != second->line)
        return first->line - second->line;
    return first->column != second->column ? first->column - second->column
                                           : first->offset - second->offset;
}

static int indent_of(const char *line)
{
    return (int)strspn(line, " \t");
}

/* Moves *from past the line's first word, if that is in the text before end. */
static bool pass_first_word(const char *line, const char **from, const char *end)
{
    while (*line && !g_ascii_isalnum(*line))
        line++;
    size_t length = 0;
    while (g_ascii_isalnum(line[length]))
        length++;
    const char *found = length ? memmem(*from, (size_t)(end - *from), line, length) : NULL;
    if (found)
        *from = found + length;
    return found || !length;
}

/* One file's lines at a time. The tree's own would stay in memory once split, for each of a
 * bundle's thousands of files. */
typedef struct {
    const WtLines *file;
    WtLines *copy;
} Reader;

static const WtLines *read_lines(Reader *reader, const WtLines *file)
{
    if (reader->file != file) {
        wt_lines_free(reader->copy);
        *reader = (Reader){ file, wt_lines_new(file->text) };
    }
    return reader->copy;
}

/* The unmapped lines after a point belong to it while their words are in its served text. */
static void add_continuations(const WtServed *served, const WtScriptPlace *point, int next_line,
                              Reader *reader, GArray *added)
{
    guint next = wt_served_seek(served, point->offset + 1);
    int end = next < served->points->len ? wt_served_point(served, next)->offset : point->offset;
    const char *from = served->units + point->offset;
    if (!strchr("\"'`", *from))
        return;
    const WtLines *file = read_lines(reader, wt_served_origin(served, point->origin)->file);
    for (int line = point->line + 1; line < next_line; line++) {
        const char *text = wt_lines_get(file, line);
        if (!pass_first_word(text, &from, served->units + end))
            return;
        WtScriptPlace more = { point->offset, point->origin, line, indent_of(text), false };
        g_array_append_val(added, more);
    }
}

static int take_number(char **at)
{
    long number = strtol(*at, at, 10);
    return (int)MIN(number, 1 << 24);
}

/* In development Svelte lists the places of a template's elements, and calls the template where
 * it shows them:  var root_1 = $.add_locations(…, Counter[$.FILENAME], [[18, 2], [19, 2]]); */
static void add_svelte_elements(const WtServed *served, int index, GArray *added)
{
    const WtOrigin *origin = wt_served_origin(served, index);
    g_autoptr(GRegex) templates =
        g_regex_new("var (\\w+) = \\$\\.add_locations\\(.*?\\[\\$\\.FILENAME\\],([\\s\\d,\\[\\]]*)",
                    G_REGEX_DOTALL | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(templates, served->units, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        g_autofree char *places = g_match_info_fetch(match, 2);
        g_autofree char *call = g_strdup_printf("= %s()", name);
        int end;
        g_match_info_fetch_pos(match, 0, NULL, &end);
        const char *use = strstr(served->units + end, call);
        for (char *at = places; use && (at = strpbrk(at, "0123456789"));) {
            int line = wt_diff_to_new(origin->drift, take_number(&at));
            at += strspn(at, ", \t\n");
            WtScriptPlace point = { (int)(use - served->units), index, line, take_number(&at),
                                    false };
            if (line >= 1 && line <= origin->file->count)
                g_array_append_val(added, point);
        }
    }
}

/* Where served code shows what is at `at`: there, or for a template, where that is called. */
static const char *find_showing(const WtServed *served, const char *at)
{
    const char *variable = g_strrstr_len(served->units, at - served->units, "\nvar ");
    if (!variable || g_strstr_len(variable, at - variable, "function "))
        return at;
    variable += strlen("\nvar ");
    g_autofree char *call = g_strdup_printf("= %.*s()", (int)strcspn(variable, " "), variable);
    return strstr(at, call);
}

/* Svelte maps no plain text. A line of it that the served code has just once is found there. */
static bool add_svelte_text(const WtServed *served, int origin, int line, GArray *added)
{
    const char *text = wt_lines_get(wt_served_origin(served, origin)->file, line);
    g_autofree char *words = g_strstrip(wt_units_new(text));
    words[strcspn(words, "<>{}'\"`&")] = '\0';
    const char *found = strlen(words) > 2 ? strstr(served->units, words) : NULL;
    const char *shown = found && !strstr(found + 1, words) ? find_showing(served, found) : NULL;
    WtScriptPlace point = { shown ? (int)(shown - served->units) : 0, origin, line, indent_of(text),
                            false };
    if (shown)
        g_array_append_val(added, point);
    return shown != NULL;
}

/* Other lines below an element's tag are shown with it. */
static void add_svelte_markup(const WtServed *served, const WtScriptPlace *before, int next_line,
                              GArray *added)
{
    const WtLines *file = wt_served_origin(served, before->origin)->file;
    const char *tag = wt_lines_get(file, before->line);
    int indent = indent_of(tag);
    bool inside = tag[indent] == '<' && tag[indent + 1] != '/';
    for (int line = before->line + 1; line < next_line; line++) {
        const char *text = wt_lines_get(file, line);
        WtScriptPlace more = { before->offset, before->origin, line, indent_of(text), false };
        if (strstr(text, "<style"))
            return;
        inside = inside && text[more.column] != '{' &&
                 (!*text || more.column > indent || text[more.column] == '>');
        if (!add_svelte_text(served, before->origin, line, added) && inside)
            g_array_append_val(added, more);
    }
}

/* The line of a component's last </script>, or 0. */
static int find_script_end(const WtLines *file)
{
    int line = file->count;
    while (line && !strstr(wt_lines_get(file, line), "</script>"))
        line--;
    return line;
}

static bool is_hoisted(const WtServed *served, int offset, const char *first, const char *last)
{
    const char *at = served->units + offset;
    return first && at >= first && at < last;
}

/* Vue builds an element's fixed attributes once, at load, whether or not it is ever shown. */
static void lower_hoisted(const WtServed *served, GArray *by_place)
{
    const char *first = strstr(served->units, "\nconst _hoisted_");
    const char *last = first ? strstr(first, "render(_ctx") : NULL;
    const WtScriptPlace *tag = NULL;
    for (guint i = 0; last && i < by_place->len; i++) {
        WtScriptPlace *point = &g_array_index(by_place, WtScriptPlace, i);
        if (point->origin < 0)
            continue;
        const WtLines *file = wt_served_origin(served, point->origin)->file;
        if (is_hoisted(served, point->offset, first, last))
            point->offset = tag && tag->origin == point->origin ? tag->offset : point->offset;
        else if (*wt_units_skip(wt_lines_get(file, point->line), point->column) == '<')
            tag = point;
    }
}

static bool has_suffix(const WtServed *served, int origin, const char *suffix)
{
    return g_str_has_suffix(wt_served_origin(served, origin)->path, suffix);
}

/* Works on `count` points from `start`, which hold all the points of their origins. New points go
 * into added. */
static void fill_module(WtServed *served, guint start, guint count, GArray *added)
{
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(WtScriptPlace));
    g_array_append_vals(all, wt_served_point(served, start), count);
    bool alone = served->origins->len == 1;
    int markup_start = G_MAXINT;
    if (alone && has_suffix(served, 0, ".svelte")) {
        add_svelte_elements(served, 0, all);
        markup_start = find_script_end(wt_served_origin(served, 0)->file);
    }
    g_array_sort(all, compare_places);
    if (alone && has_suffix(served, 0, ".vue"))
        lower_hoisted(served, all);

    Reader reader = { 0 };
    WtScriptPlace *points = (WtScriptPlace *)all->data;
    for (guint i = 0; i < all->len; i++) {
        WtScriptPlace *point = &points[i];
        if (point->origin < 0)
            continue;
        point->repeat = i && point[-1].origin == point->origin && point[-1].line == point->line &&
                        point[-1].column == point->column;
        const WtLines *file = wt_served_origin(served, point->origin)->file;
        bool last = i + 1 == all->len || point[1].origin != point->origin;
        int next_line = last ? file->count + 1 : point[1].line;
        if (next_line <= point->line + 1)
            continue;
        const WtScriptPlace *first = point;
        while (first->repeat)
            first--;
        if (point->line >= markup_start)
            add_svelte_markup(served, first, next_line, added);
        else
            add_continuations(served, first, next_line, &reader, added);
    }
    wt_lines_free(reader.copy);
    g_array_sort(all, compare_offsets);
    memcpy(&g_array_index(served->points, WtScriptPlace, start), all->data,
           count * sizeof(WtScriptPlace));
    g_array_append_vals(added, &g_array_index(all, WtScriptPlace, count), all->len - count);
}

/* Both are sorted. It needs no second array of the points' size, as a sort would. */
static void merge_into(GArray *points, const GArray *added)
{
    guint own = points->len;
    WtScriptPlace *all = (WtScriptPlace *)g_array_set_size(points, own + added->len)->data;
    for (guint left = added->len; left > 0;) {
        const WtScriptPlace *next = &g_array_index(added, WtScriptPlace, left - 1);
        guint slot = own + left - 1;
        if (own && all[own - 1].offset > next->offset) {
            all[slot] = all[--own];
        } else {
            all[slot] = *next;
            left--;
        }
    }
}

void wt_served_fill_gaps(WtServed *served)
{
    guint total = served->points->len;
    g_autofree guint *ends = g_new0(guint, served->origins->len);
    for (guint i = 0; i < total; i++)
        if (wt_served_point(served, i)->origin >= 0)
            ends[wt_served_point(served, i)->origin] = served->origins->len == 1 ? total : i + 1;

    /* A bundle is taken one module at a time, so that only that much is copied and sorted. */
    g_autoptr(GArray) added = g_array_new(FALSE, FALSE, sizeof(WtScriptPlace));
    for (guint start = 0, end = 1; start < total; start = end++) {
        for (guint i = start; i < end; i++)
            if (wt_served_point(served, i)->origin >= 0)
                end = MAX(end, ends[wt_served_point(served, i)->origin]);
        fill_module(served, start, end - start, added);
    }
    g_array_sort(added, compare_offsets);
    merge_into(served->points, added);
}
