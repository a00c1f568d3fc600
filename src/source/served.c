#include "source/served.h"

#include "base/list.h"
#include "source/gaps.h"

/* Nobody writes so much by hand in one file. It is a library or a build's output. */
#define HUGE_UNITS (1 << 20)

static void free_origin(void *data)
{
    WtOrigin *origin = data;
    if (origin->copy != origin->file)
        wt_lines_free((WtLines *)origin->copy);
    g_array_unref(origin->drift);
    g_free(origin);
}

WtServed *wt_served_new_empty(WtTree *tree, const char *text)
{
    WtServed *served = g_atomic_rc_box_new0(WtServed);
    served->tree = tree;
    served->units = wt_units_new(text);
    served->length = (int)strlen(served->units);
    served->line_starts = g_array_new(FALSE, FALSE, sizeof(int));
    served->origins = g_ptr_array_new_with_free_func(free_origin);
    served->points = g_array_new(FALSE, FALSE, sizeof(WtScriptPlace));
    for (int start = 0; start <= served->length;
         start += (int)strcspn(served->units + start, "\n") + 1)
        g_array_append_val(served->line_starts, start);
    return served;
}

static void clear_served(void *data)
{
    WtServed *served = data;
    g_free(served->units);
    g_array_unref(served->line_starts);
    g_ptr_array_unref(served->origins);
    g_array_unref(served->points);
}

WtServed *wt_served_ref(WtServed *served)
{
    return served ? g_atomic_rc_box_acquire(served) : NULL;
}

void wt_served_unref(WtServed *served)
{
    if (served)
        g_atomic_rc_box_release_full(served, clear_served);
}

/* Takes over copy. */
static WtOrigin *add_origin(WtServed *served, WtTree *tree, const char *path, WtLines *copy)
{
    WtOrigin *origin = g_new(WtOrigin, 1);
    *origin = (WtOrigin){ .path = path, .file = wt_tree_read(tree, path), .copy = copy };
    origin->drift = wt_diff(copy ? copy : origin->file, origin->file);
    if (copy && g_str_equal(copy->text, origin->file->text)) {
        wt_lines_free(copy);
        origin->copy = origin->file;
    }
    g_ptr_array_add(served->origins, origin);
    return origin;
}

WtOrigin *wt_served_add_current(WtServed *served, const char *path)
{
    WtOrigin *origin = add_origin(served, served->tree, wt_tree_intern(served->tree, path), NULL);
    origin->copy = origin->file;
    return origin;
}

bool wt_original_source_is_vendor(const WtOriginalSource *source)
{
    return source->ignored || wt_is_vendor(source->name);
}

static WtLines *copy_content(const WtOriginalSource *source)
{
    g_autofree char *content = wt_original_source_read(source);
    if (!content)
        return NULL;
    g_autoptr(GString) text = g_string_new(content);
    /* Vite's plugin for Svelte adds this rule to the source, for hot updates. */
    if (strstr(source->name, ".svelte"))
        g_string_replace(text, " *{}</style>", "</style>", 1);
    return wt_lines_new(text->str);
}

char *wt_original_source_resolve(const WtOriginalSource *source, const char *base)
{
    bool relative = source->name[0] != '/' && !strstr(source->name, "://");
    g_autofree char *address = wt_name_to_path(base);
    g_autofree char *folder = g_path_get_dirname(*address == '/' ? address : "/");
    return relative ? g_canonicalize_filename(source->name, folder) : g_strdup(source->name);
}

bool wt_served_may_map(WtTree *tree, const WtSourceMap *map, const char *base)
{
    WT_EACH(const WtOriginalSource, source, map->sources) {
        if (wt_original_source_is_vendor(source))
            continue;
        g_autofree char *name = wt_original_source_resolve(source, base);
        if (wt_tree_may_have(tree, name))
            return true;
    }
    return false;
}

/* The index of the source's origin, or -1. */
static int add_source(WtServed *served, WtTree *tree, const WtOriginalSource *source,
                      const char *base)
{
    if (wt_original_source_is_vendor(source))
        return -1;
    g_autofree char *name = wt_original_source_resolve(source, base);
    g_autoptr(WtLines) copy = copy_content(source);
    const char *path = wt_tree_find(tree, name, copy);
    if (!path)
        return -1;
    WtOrigin *origin = add_origin(served, tree, path, g_steal_pointer(&copy));
    origin->mapped = true;
    /* Loaders give the parts of a component, such as its template, as "App.vue?5f2c". */
    origin->exact = origin->copy && !(wt_file_kind(path) != WT_FILE_SCRIPT && strchr(name, '?'));
    origin->part = wt_file_kind(path) == WT_FILE_PAGE;
    return (int)served->origins->len - 1;
}

static void date_origins(WtServed *served, WtTree *tree, const char *url, const char *text)
{
    g_autoptr(WtLines) lines = NULL;
    const char *built = NULL;
    WT_EACH(WtOrigin, origin, served->origins) {
        if (origin->copy)
            continue;
        if (!lines)
            built = wt_tree_find(tree, url, lines = wt_lines_new(text));
        origin->outdated =
            built && wt_tree_get_time(tree, built) < wt_tree_get_time(tree, origin->path);
    }
}

typedef struct {
    WtServed *served;
    const int *origins; /* for each of the map's sources */
    bool in_origin;     /* the last point has one */
} Mapper;

/* Of other code, only the point that ends the project's own is kept. */
static void add_mapping(const WtMapping *mapping, void *data)
{
    Mapper *mapper = data;
    WtServed *served = mapper->served;
    WtScriptPlace point = { .origin = mapping->source < 0 ? -1 : mapper->origins[mapping->source],
                            .column = mapping->source_column };
    if (point.origin >= 0) {
        const WtOrigin *origin = wt_served_origin(served, point.origin);
        point.line = wt_diff_to_new(origin->drift, mapping->source_line + 1);
        /* Astro pins its own code to the fence that opens a component. */
        bool is_fence = !mapping->source_line && wt_code_starts_with(origin->file->text, "---");
        if (point.line > origin->file->count || is_fence)
            point.origin = -1;
    }
    if (point.origin < 0 && !mapper->in_origin)
        return;
    point.offset = wt_served_get_offset(served, mapping->line, mapping->column);
    if (point.offset < 0)
        return;
    g_array_append_val(served->points, point);
    mapper->in_origin = point.origin >= 0;
}

WtServed *wt_served_new_mapped(WtTree *tree, const char *url, char *text, WtSourceMap *map,
                               const char *base)
{
    g_autoptr(WtServed) served = wt_served_new_empty(tree, text);
    g_autofree int *origins = g_new(int, map->sources->len + 1);
    for (guint i = 0; i < map->sources->len; i++) {
        origins[i] = add_source(served, tree, map->sources->pdata[i], base);
        if (origins[i] >= 0)
            ((WtOrigin *)served->origins->pdata[origins[i]])->source = i;
    }
    date_origins(served, tree, url, text);
    g_free(text);
    wt_source_map_drop_contents(map);
    if (!served->origins->len)
        return NULL;
    wt_source_map_each(map, add_mapping, &(Mapper){ served, origins, false });
    wt_served_fill_gaps(served);
    return g_steal_pointer(&served);
}

bool wt_served_has_changed_file(const WtServed *served)
{
    WT_EACH(const WtOrigin, origin, served->origins)
        if (wt_tree_is_changed(served->tree, origin->path))
            return true;
    return false;
}

/* Among units, an underscore also stands for each character outside ASCII. */
static const char *skip_uncertain(const char *at)
{
    while (*at & 0x80 || *at == '_' || *at == '\r')
        at++;
    return at;
}

bool wt_served_has_text(const WtServed *served, const char *text)
{
    for (const char *own = served->units;; own++, text++) {
        own = skip_uncertain(own);
        text = skip_uncertain(text);
        if (!*own || *own != *text)
            return *own == *text;
    }
}

void wt_served_mark_replaced(WtServed *served)
{
    served->is_replaced = true;
    WT_EACH(WtOrigin, origin, served->origins)
        origin->outdated = origin->outdated || wt_tree_is_changed(served->tree, origin->path);
}

static bool is_word(char unit)
{
    return g_ascii_isalnum(unit) || unit == '_' || unit == '$';
}

/* A point for each word and sign of a served line (from 0), which is line of the only origin. */
static void add_line(WtServed *served, int served_line, int line, int shift)
{
    int start = g_array_index(served->line_starts, int, served_line);
    const char *units = served->units + start;
    for (int at = 0; units[at] && units[at] != '\n'; at++) {
        WtScriptPlace point = { start + at, 0, line, MAX(at + shift, 0), false };
        if (!g_ascii_isspace(units[at]) && !(at && is_word(units[at]) && is_word(units[at - 1])))
            g_array_append_val(served->points, point);
    }
}

static WtServed *read_plain(WtTree *tree, const char *url, const char *text, bool may_be_coarse)
{
    g_autoptr(WtLines) copy = wt_lines_new(text);
    const char *path = wt_tree_find(tree, url, copy);
    if (!path)
        return NULL;
    WtServed *served = wt_served_new_empty(tree, text);
    WtOrigin *origin = add_origin(served, tree, path, g_steal_pointer(&copy));
    origin->exact = !g_str_has_prefix(url, "webpack") && wt_file_kind(path) != WT_FILE_COMPONENT &&
                    origin->copy->count < 2 * origin->file->count + 20;
    if (may_be_coarse && served->length > HUGE_UNITS && !wt_tree_is_changed(tree, path))
        return served;
    guint next = 0;
    for (int line = 1; line <= origin->copy->count; line++) {
        const WtHunk *hunks = (WtHunk *)origin->drift->data;
        while (next < origin->drift->len && hunks[next].old_start + hunks[next].old_count <= line)
            next++;
        /* Lines that a bundler put in stand for no line of the file. */
        bool foreign = next < origin->drift->len && hunks[next].old_start <= line &&
                       hunks[next].old_count != hunks[next].new_count && !origin->exact;
        int now = wt_diff_to_new(origin->drift, line);
        if (!foreign && now <= origin->file->count)
            add_line(served, line - 1, now, 0);
    }
    return served;
}

WtServed *wt_served_new_plain(WtTree *tree, const char *url, const char *text)
{
    return read_plain(tree, url, text, false);
}

WtServed *wt_served_new_coarse(WtTree *tree, const char *url, const char *text)
{
    return read_plain(tree, url, text, true);
}

WtServed *wt_served_new_from(WtTree *tree, const char *path, const char *text)
{
    if (!wt_tree_read(tree, path))
        return NULL;
    WtServed *served = wt_served_new_empty(tree, text);
    add_origin(served, tree, path, NULL)->copy = wt_lines_new(text);
    return served;
}

/* Where part starts in a page's text, as far as its longest line that the page has can tell. */
static const char *find_start(const char *page, const WtLines *part)
{
    const char *found = strstr(page, part->text);
    if (found)
        return found;
    size_t longest = 0;
    for (int i = 0; i < part->count; i++) {
        g_autofree char *line = g_strstrip(g_strdup(wt_lines_get(part, i + 1)));
        const char *at = strlen(line) > longest ? strstr(page, line) : NULL;
        if (at) {
            found = at;
            longest = strlen(line);
        }
    }
    const char *script = found ? g_strrstr_len(page, found - page, "<script") : NULL;
    const char *style = found ? g_strrstr_len(page, found - page, "<style") : NULL;
    return MAX(script ? script : page, style ? style : page);
}

WtServed *wt_served_new_inline(WtTree *tree, const char *url, const char *text)
{
    g_autoptr(WtLines) copy = wt_lines_new(text);
    const char *path = wt_tree_find_page(tree, url, copy);
    if (!path)
        return NULL;
    WtServed *served = wt_served_new_empty(tree, text);
    WtOrigin *origin = add_origin(served, tree, path, NULL);
    origin->copy = g_steal_pointer(&copy);
    origin->part = true;

    const char *line_start = origin->file->text;
    const char *from = find_start(line_start, origin->copy);
    for (int i = 0, line = 1; i < origin->copy->count; i++) {
        g_autofree char *wanted = g_strstrip(g_strdup(wt_lines_get(origin->copy, i + 1)));
        const char *at = *wanted ? strstr(from, wanted) : NULL;
        if (!at) /* a template filled this line in */
            continue;
        from = at + strlen(wanted);
        for (const char *end; (end = memchr(line_start, '\n', (size_t)(at - line_start))); line++)
            line_start = end + 1;
        int indent = (int)strspn(wt_lines_get(origin->copy, i + 1), " \t");
        add_line(served, i, line, (int)g_utf8_strlen(line_start, at - line_start) - indent);
    }
    return served;
}

int wt_served_get_offset(const WtServed *served, int line, int column)
{
    if (line < 0 || column < 0 || line >= (int)served->line_starts->len)
        return -1;
    const int *starts = (int *)served->line_starts->data;
    int end = line + 1 < (int)served->line_starts->len ? starts[line + 1] - 1 : served->length;
    return starts[line] + MIN(column, end - starts[line]);
}

guint wt_served_seek(const WtServed *served, int offset)
{
    guint low = 0;
    for (guint high = served->points->len; low < high;) {
        guint middle = (low + high) / 2;
        if (wt_served_point(served, middle)->offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool share_line(const WtServed *served, int first, int second)
{
    return !memchr(served->units + MIN(first, second), '\n', (size_t)ABS(second - first));
}

const WtScriptPlace *wt_served_find(const WtServed *served, int offset)
{
    if (offset < 0)
        return NULL;
    guint index = wt_served_seek(served, offset + 1);
    if (index && share_line(served, wt_served_point(served, index - 1)->offset, offset))
        index = wt_served_seek(served, wt_served_point(served, index - 1)->offset);
    /* A map that has only lines starts each one after its indentation. */
    const WtScriptPlace *point =
        index < served->points->len ? wt_served_point(served, index) : NULL;
    while (point && point->origin < 0 && ++index < served->points->len &&
           point[1].offset == point->offset)
        point++;
    return point && point->origin >= 0 && share_line(served, point->offset, offset) ? point : NULL;
}
