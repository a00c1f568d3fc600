#include "run/outline.h"

#include "base/list.h"
#include "base/mask.h"
#include "base/text.h"

#define ROWS_SHOWN 2
#define MENU_ITEMS_SHOWN 6
#define LINE_LIMIT 200
#define FOOTER_BYTES 80
/* Folding fewer rows than this saves next to nothing, and would cut a day from each week. */
#define LEAST_FOLDED 3
#define GAP_MARK "…\n"

typedef struct {
    char *text;
    int rank; /* the lowest are kept when there is too much */
    bool kept;
} Line;

static void line_free(void *data)
{
    g_free(((Line *)data)->text);
    g_free(data);
}

static void add_remark(GString *remarks, const char *label, const char *text, size_t limit)
{
    g_autofree char *shown = wt_mask_clip(text, limit);
    if (*shown)
        g_string_append_printf(remarks, "%s%s%s", remarks->len ? "; " : "", label, shown);
}

static char *print_control(const cJSON *item)
{
    const char *verb = wt_json_text(item, "verb");
    const char *selector = wt_json_text(item, "selector");
    const char *name = wt_json_text(item, "name");
    g_autoptr(GString) remarks = g_string_new(NULL);
    if (!strstr(selector, name))
        add_remark(remarks, "", name, 40);
    WT_JSON_EACH(state, wt_json_get(item, "states"))
        add_remark(remarks, "", state->valuestring, 20);
    if (g_str_equal(verb, "fill") && !wt_json_is(item, "type", "text"))
        add_remark(remarks, "", wt_json_text(item, "type"), 20);
    add_remark(remarks, "now ", wt_json_text(item, "value"), 30);
    g_autoptr(GString) options = g_string_new(NULL);
    WT_JSON_EACH(option, wt_json_get(item, "options"))
        g_string_append_printf(options, "%s%s", options->len ? "|" : "", option->valuestring);
    add_remark(remarks, "", options->str, 70);
    bool takes_value =
        g_strv_contains((const char *[]){ "fill", "select", "upload", "drag", NULL }, verb);
    return g_strdup_printf("%s:%s%s%s%s%s", verb, selector, takes_value ? "=" : "",
                           remarks->len ? "  (" : "", remarks->str, remarks->len ? ")" : "");
}

static void add_line(GPtrArray *lines, char *text, int rank)
{
    g_ptr_array_add(lines, g_memdup2(&(Line){ text, .rank = rank }, sizeof(Line)));
}

static void add_item(GPtrArray *lines, const cJSON *item)
{
    g_autofree char *name = wt_mask_clip(wt_json_text(item, "name"), 80);
    int level = wt_json_int(item, "level");
    const char *within = wt_json_text(item, "within");
    bool aside =
        g_strv_contains((const char *[]){ "nav", "header", "footer", "aside", NULL }, within);
    if (level)
        add_line(lines, g_strdup_printf("%.*s %s", MIN(level, 6), "######", name),
                 level == 1 ? 0 : 2);
    else if (!*wt_json_text(item, "verb"))
        add_line(lines, g_strdup_printf("%s: %s", wt_json_text(item, "role"), name), 0);
    else
        add_line(lines, print_control(item),
                 wt_json_is(item, "role", "link") ? 3 + aside + g_str_equal(within, "footer") : 1);
}

/* Rows are alike when they offer the same things. A list of single links is a menu, not a table. */
static GHashTable *describe_rows(const cJSON *survey)
{
    GHashTable *shapes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    WT_JSON_EACH(item, survey) {
        char *row =
            g_strdup_printf("%s %d", wt_json_text(item, "row"), wt_json_int(item, "rowIndex"));
        const char *earlier = g_hash_table_lookup(shapes, row);
        bool typed = wt_json_is(item, "verb", "fill") || wt_json_is(item, "verb", "select");
        g_hash_table_insert(shapes, row,
                            g_strconcat(earlier ? earlier : wt_json_text(item, "row"), " ",
                                        wt_json_text(item, "tag"),
                                        typed ? wt_json_text(item, "name") : "", NULL));
    }
    return shapes;
}

static const char *shape_of(GHashTable *shapes, const cJSON *item)
{
    g_autofree char *row =
        g_strdup_printf("%s %d", wt_json_text(item, "row"), wt_json_int(item, "rowIndex"));
    return wt_json_get(item, "row") ? g_hash_table_lookup(shapes, row) : NULL;
}

/* Counts the like rows that start at item, and sets *after to the item that follows them. */
static int count_like_rows(GHashTable *shapes, const cJSON *item, const cJSON **after)
{
    const char *first = shape_of(shapes, item);
    const char *last = NULL;
    int count = 0;
    for (const char *shape; item && (shape = shape_of(shapes, item)) && !g_strcmp0(shape, first);
         item = item->next) {
        count += shape != last;
        last = shape;
    }
    *after = count ? item : item->next;
    return count;
}

void wt_outline_fold(const cJSON *survey, bool folds_menus, WtFoldVisitor visit, void *data)
{
    g_autoptr(GHashTable) shapes = describe_rows(survey);
    for (const cJSON *item = wt_json_first(survey), *after; item; item = after) {
        int count = count_like_rows(shapes, item, &after);
        const char *shape = shape_of(shapes, item);
        bool single = shape && strchr(shape, ' ') == strrchr(shape, ' ');
        int shown = single ? (folds_menus ? MENU_ITEMS_SHOWN : count) : ROWS_SHOWN;
        int folded = count - shown >= (single ? LEAST_FOLDED : 1) ? count - shown : 0;
        for (int row = 1; item != after; item = item->next) {
            int more = item->next == after ? folded + wt_json_int(item, "rowsLeftOut") : 0;
            visit(item, row > MAX(count - folded, 1), more, data);
            row += shape_of(shapes, item->next) != shape_of(shapes, item);
        }
    }
}

static void add_unless_folded(const cJSON *item, bool is_folded, int folded, void *data)
{
    GPtrArray *lines = data;
    if (!is_folded)
        add_item(lines, item);
    if (folded)
        add_line(lines, g_strdup_printf("… %d more row%s like that", folded, wt_plural(folded)),
                 ((const Line *)lines->pdata[lines->len - 1])->rank);
}

static GPtrArray *list_lines(const cJSON *survey, bool folds_menus)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(line_free);
    wt_outline_fold(survey, folds_menus, add_unless_folded, lines);
    return lines;
}

static size_t measure(const GPtrArray *lines)
{
    size_t size = 0;
    WT_EACH(const Line, line, lines)
        size += strlen(line->text) + 1;
    return size;
}

static bool is_dropped(const GPtrArray *lines, guint index)
{
    return index < lines->len && !((const Line *)lines->pdata[index])->kept;
}

/* Keeps the lines that fit, by rank. Each stretch of dropped lines needs room for its mark. */
static void keep_best(GPtrArray *lines, size_t room)
{
    size_t used = strlen(GAP_MARK);
    for (int rank = 0; rank <= 5; rank++) {
        for (guint i = 0; i < lines->len; i++) {
            Line *line = lines->pdata[i];
            size_t size = strlen(line->text) + 1;
            if (line->rank != rank || size > (size_t)LINE_LIMIT * 2)
                continue;
            size_t gaps = (size_t)(i > 0 && is_dropped(lines, i - 1)) + is_dropped(lines, i + 1);
            size_t total = used + size + gaps * strlen(GAP_MARK) - strlen(GAP_MARK);
            /* Going on to the shorter lines would pick holes in a list. */
            if (total > room)
                break;
            line->kept = true;
            used = total;
        }
    }
}

char *wt_outline_print(const cJSON *survey, size_t limit)
{
    g_autoptr(GPtrArray) whole = list_lines(survey, false);
    g_autoptr(GPtrArray) lines =
        measure(whole) <= limit ? g_ptr_array_ref(whole) : list_lines(survey, true);
    bool cut_short = false;
    WT_JSON_EACH(item, survey)
        cut_short |= wt_json_int(item, "rowsLeftOut") > 0;
    bool fits = measure(lines) <= limit && !cut_short;
    keep_best(lines, fits ? G_MAXSIZE : limit - MIN(limit, FOOTER_BYTES));
    GString *text = g_string_new(NULL);
    int dropped = 0;
    for (guint i = 0; i < lines->len; i++) {
        const Line *line = lines->pdata[i];
        dropped += !line->kept;
        if (line->kept)
            g_string_append_printf(text, "%s%s\n",
                                   i > 0 && is_dropped(lines, i - 1) ? GAP_MARK : "", line->text);
    }
    if (cut_short)
        g_string_append(text, "… long lists are cut short; outline:SELECTOR shows one part");
    else if (dropped)
        g_string_append_printf(text, "… %d more; outline:SELECTOR shows one part", dropped);
    if (!text->len)
        g_string_append(text, "(no headings or controls)");
    return g_strchomp(g_string_free(text, FALSE));
}
