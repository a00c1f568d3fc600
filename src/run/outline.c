#include "run/outline.h"

#include "base/list.h"
#include "base/mask.h"
#include "base/text.h"

#define ROWS_SHOWN 2
#define LINE_LIMIT 200
#define FOOTER_BYTES 80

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
    bool takes_value = g_strv_contains((const char *[]){ "fill", "select", "upload", NULL }, verb);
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

static GPtrArray *list_lines(const cJSON *survey, bool folds_menus)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(line_free);
    g_autoptr(GHashTable) shapes = describe_rows(survey);
    const char *last_shape = NULL;
    int streak = 0;
    Line *fold = NULL;
    WT_JSON_EACH(item, survey) {
        g_autofree char *row =
            g_strdup_printf("%s %d", wt_json_text(item, "row"), wt_json_int(item, "rowIndex"));
        const char *shape = wt_json_get(item, "row") ? g_hash_table_lookup(shapes, row) : NULL;
        bool single = shape && strchr(shape, ' ') == strrchr(shape, ' ');
        if (shape != last_shape)
            streak = shape && !g_strcmp0(shape, last_shape) ? streak + 1 : 1;
        last_shape = shape;
        int shown = single ? (folds_menus ? 6 : G_MAXINT) : ROWS_SHOWN;
        if (!shape || streak <= shown) {
            add_item(lines, item);
            fold = NULL;
            continue;
        }
        if (!fold) {
            add_line(lines, NULL, 2);
            fold = lines->pdata[lines->len - 1];
        }
        g_free(fold->text);
        fold->text =
            g_strdup_printf("… %d more row%s like that", streak - shown, wt_plural(streak - shown));
    }
    return lines;
}

static size_t measure(const GPtrArray *lines)
{
    size_t size = 0;
    WT_EACH(const Line, line, lines)
        size += strlen(line->text) + 1;
    return size;
}

char *wt_outline_print(const cJSON *survey, size_t limit)
{
    g_autoptr(GPtrArray) whole = list_lines(survey, false);
    g_autoptr(GPtrArray) lines =
        measure(whole) <= limit ? g_ptr_array_ref(whole) : list_lines(survey, true);
    size_t room = measure(lines) <= limit ? limit : limit - MIN(limit, FOOTER_BYTES);
    for (int rank = 0; rank <= 5; rank++) {
        WT_EACH(Line, line, lines) {
            size_t size = strlen(line->text) + 1;
            if (line->rank == rank && size <= MIN(room, LINE_LIMIT * 2)) {
                line->kept = true;
                room -= size;
            }
        }
    }
    GString *text = g_string_new(NULL);
    int dropped = 0;
    WT_EACH(const Line, line, lines) {
        dropped += !line->kept;
        if (line->kept)
            g_string_append_printf(text, "%s\n", line->text);
    }
    if (dropped)
        g_string_append_printf(text, "… %d more; outline:SELECTOR shows one part", dropped);
    if (!text->len)
        g_string_append(text, "(no headings or controls)");
    return g_strchomp(g_string_free(text, FALSE));
}
