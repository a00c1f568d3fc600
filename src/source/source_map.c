#include "source/source_map.h"

#include "base/json_scan.h"
#include "base/list.h"

#include <string.h>

#define FIELD_LIMIT (1 << 28)

/* Where a section starts in the generated text, and which of the map's sources are its own. */
typedef struct {
    int line, column;
    int first_source, source_count;
    bool is_fenced;       /* it is one of an index, and ends the section before it */
    const char *mappings; /* ends with a quote or NUL; NULL if they are skipped */
    char *copy;           /* what `mappings` points at, if that is not the JSON */
} Section;

/* The values of a map's members, each of which may be NULL. */
typedef struct {
    const char *root, *sources, *contents, *ignored, *mappings, *sections;
} Members;

static void free_source(void *data)
{
    WtOriginalSource *source = data;
    g_free(source->name);
    g_free(source);
}

static void clear_section(void *data)
{
    g_free(((Section *)data)->copy);
}

static int base64_digit(char letter)
{
    if (letter >= 'A' && letter <= 'Z')
        return letter - 'A';
    if (letter >= 'a' && letter <= 'z')
        return letter - 'a' + 26;
    if (letter >= '0' && letter <= '9')
        return letter - '0' + 52;
    return letter == '+' ? 62 : letter == '/' ? 63 : -1;
}

/* Adds the variable-length number at *at to *field. */
static bool add_number(const char **at, int *field)
{
    gint64 bits = 0;
    for (int shift = 0, digit = 32; digit & 32; shift += 5, ++*at) {
        digit = base64_digit(**at);
        if (digit < 0 || shift > 30)
            return false;
        bits |= (gint64)(digit & 31) << shift;
    }
    gint64 sum = *field + (bits & 1 ? -(bits >> 1) : bits >> 1);
    *field = (int)sum;
    return sum >= 0 && sum < FIELD_LIMIT;
}

static bool ends_mappings(char letter)
{
    return letter == '"' || !letter;
}

static bool decode_section(const Section *section, WtOnMapping visit, void *data)
{
    if (section->is_fenced)
        visit(&(WtMapping){ section->line, section->column, -1, 0, 0 }, data);
    int fields[5] = { 0 }; /* column, source, its line, its column, name */
    int line = 0;
    for (const char *at = section->mappings; at && !ends_mappings(*at);) {
        if (*at == ';' || *at == ',') {
            if (*at++ == ';') {
                line++;
                fields[0] = 0;
            }
            continue;
        }
        int count = 0;
        while (!ends_mappings(*at) && *at != ';' && *at != ',')
            if (count == 5 || !add_number(&at, &fields[count++]))
                return false;
        bool has_origin = count >= 4 && fields[1] < section->source_count;
        WtMapping mapping = { section->line + line, fields[0] + (line ? 0 : section->column),
                              has_origin ? section->first_source + fields[1] : -1, fields[2],
                              fields[3] };
        visit(&mapping, data);
    }
    return true;
}

/* In the order in which the map has them. */
static bool decode(const WtSourceMap *map, WtOnMapping visit, void *data)
{
    for (guint i = 0; i < map->sections->len; i++)
        if (!decode_section(&g_array_index(map->sections, Section, i), visit, data))
            return false;
    return true;
}

static bool find_members(const char *object, Members *members)
{
    WtJsonScan member = wt_json_scan_open(object);
    while (wt_json_scan_next(&member)) {
        if (wt_json_scan_is(&member, "sourceRoot"))
            members->root = member.value;
        else if (wt_json_scan_is(&member, "sources"))
            members->sources = member.value;
        else if (wt_json_scan_is(&member, "sourcesContent"))
            members->contents = member.value;
        else if (wt_json_scan_is(&member, "mappings"))
            members->mappings = member.value;
        else if (wt_json_scan_is(&member, "sections"))
            members->sections = member.value;
        else if (wt_json_scan_is(&member, "ignoreList") ||
                 (wt_json_scan_is(&member, "x_google_ignoreList") && !members->ignored))
            members->ignored = member.value;
    }
    return !member.failed;
}

static void read_sources(WtSourceMap *map, const Members *members, Section *section)
{
    g_autofree char *root = wt_json_scan_string(members->root);
    const char *slash = root && *root && !g_str_has_suffix(root, "/") ? "/" : "";
    section->first_source = (int)map->sources->len;
    for (WtJsonScan names = wt_json_scan_open(members->sources); wt_json_scan_next(&names);) {
        g_autofree char *name = wt_json_scan_string(names.value);
        WtOriginalSource *source = g_new0(WtOriginalSource, 1);
        source->name = g_strconcat(root ? root : "", slash, name, NULL);
        g_ptr_array_add(map->sources, source);
        section->source_count++;
    }
    for (WtJsonScan list = wt_json_scan_open(members->ignored); wt_json_scan_next(&list);) {
        int index = (int)wt_json_scan_count(list.value, G_MAXINT);
        if (!g_ascii_isdigit(*list.value) || index >= section->source_count)
            continue;
        WtOriginalSource *source = map->sources->pdata[section->first_source + index];
        source->ignored = true;
    }
}

static void find_contents(WtSourceMap *map, const Members *members, const Section *section)
{
    WtJsonScan contents = wt_json_scan_open(members->contents);
    for (int i = 0; i < section->source_count && wt_json_scan_next(&contents); i++) {
        WtOriginalSource *source = map->sources->pdata[section->first_source + i];
        source->content = contents.value;
    }
}

static bool add_section(WtSourceMap *map, const Members *members, Section section,
                        bool (*skip)(const WtOriginalSource *source))
{
    if (!members->mappings || *members->mappings != '"')
        return false;
    read_sources(map, members, &section);
    bool wanted = !skip;
    for (int i = 0; i < section.source_count && !wanted; i++)
        wanted = !skip(map->sources->pdata[section.first_source + i]);
    if (wanted) {
        find_contents(map, members, &section);
        section.mappings = members->mappings + 1;
    }
    /* Some writers escape each slash. */
    if (wanted && section.mappings[strcspn(section.mappings, "\"\\")] == '\\')
        section.mappings = section.copy = wt_json_scan_string(members->mappings);
    g_array_append_val(map->sections, section);
    return !wanted || section.mappings;
}

static bool add_index(WtSourceMap *map, const char *sections,
                      bool (*skip)(const WtOriginalSource *source))
{
    WtJsonScan item = wt_json_scan_open(sections);
    while (wt_json_scan_next(&item)) {
        const char *offset = wt_json_scan_member(item.value, "offset");
        Section section = {
            .line = (int)wt_json_scan_count(wt_json_scan_member(offset, "line"), FIELD_LIMIT),
            .column = (int)wt_json_scan_count(wt_json_scan_member(offset, "column"), FIELD_LIMIT),
            .is_fenced = true,
        };
        Members members = { 0 };
        if (!find_members(wt_json_scan_member(item.value, "map"), &members) ||
            !add_section(map, &members, section, skip))
            return false;
    }
    return !item.failed;
}

static int compare_places(const void *left, const void *right)
{
    const WtMapping *first = left;
    const WtMapping *second = right;
    return first->line != second->line ? first->line - second->line
                                       : first->column - second->column;
}

typedef struct {
    WtMapping previous;
    bool is_sorted;
} Order;

static void check_order(const WtMapping *mapping, void *data)
{
    Order *order = data;
    order->is_sorted = order->is_sorted && compare_places(&order->previous, mapping) <= 0;
    order->previous = *mapping;
}

WtSourceMap *wt_source_map_parse(const char *json, bool (*skip)(const WtOriginalSource *source),
                                 GError **error)
{
    /* A server may put this line first, so that the map cannot be loaded as a script. */
    const char *body = g_str_has_prefix(json, ")]}'") ? json + strcspn(json, "\n") : json;
    if (g_str_has_prefix(body, "\xef\xbb\xbf"))
        body += 3;
    g_autoptr(WtSourceMap) map = g_new0(WtSourceMap, 1);
    map->sources = g_ptr_array_new_with_free_func(free_source);
    map->sections = g_array_new(FALSE, FALSE, sizeof(Section));
    g_array_set_clear_func(map->sections, clear_section);

    Members members = { 0 };
    Order order = { .is_sorted = true };
    bool valid = find_members(body, &members) &&
                 (members.sections ? add_index(map, members.sections, skip)
                                   : add_section(map, &members, (Section){ 0 }, skip)) &&
                 decode(map, check_order, &order);
    if (!valid) {
        wt_fail(error, WT_ERROR_USAGE, "source map: its mappings are missing or malformed");
        return NULL;
    }
    map->is_sorted = order.is_sorted;
    return g_steal_pointer(&map);
}

void wt_source_map_free(WtSourceMap *map)
{
    g_ptr_array_unref(map->sources);
    g_array_unref(map->sections);
    g_free(map->json);
    g_free(map);
}

void wt_source_map_own_json(WtSourceMap *map, char *json)
{
    map->json = json;
}

void wt_source_map_drop_contents(WtSourceMap *map)
{
    WT_EACH(WtOriginalSource, source, map->sources)
        source->content = NULL;
    for (guint i = 0; map->json && i < map->sections->len; i++) {
        Section *section = &g_array_index(map->sections, Section, i);
        if (section->mappings && !section->copy)
            section->mappings = section->copy =
                g_strndup(section->mappings, strcspn(section->mappings, "\""));
    }
    g_clear_pointer(&map->json, g_free);
}

char *wt_original_source_read(const WtOriginalSource *source)
{
    return wt_json_scan_string(source->content);
}

static void collect(const WtMapping *mapping, void *all)
{
    g_array_append_vals(all, mapping, 1);
}

void wt_source_map_each(const WtSourceMap *map, WtOnMapping visit, void *data)
{
    if (map->is_sorted) {
        decode(map, visit, data);
        return;
    }
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(WtMapping));
    decode(map, collect, all);
    g_array_sort(all, compare_places);
    for (guint i = 0; i < all->len; i++)
        visit(&g_array_index(all, WtMapping, i), data);
}

typedef struct {
    int line, column;
    WtMapping found;
} Search;

static void keep_covering(const WtMapping *mapping, void *data)
{
    Search *search = data;
    if (mapping->line == search->line && mapping->column <= search->column)
        search->found = *mapping;
}

WtMapping wt_source_map_find(const WtSourceMap *map, int line, int column)
{
    Search search = { line, column, { .source = -1 } };
    wt_source_map_each(map, keep_covering, &search);
    return search.found;
}

char *wt_source_map_url_in(const char *text)
{
    const char *marker = "# sourceMappingURL=";
    const char *comment = g_strrstr(text, marker);
    if (!comment || comment - text < 2 || comment[-2] != '/')
        return NULL;
    const char *url = comment + strlen(marker);
    size_t length = strcspn(url, " \t\r\n*\"'`\\");
    return length && !(url[length] && strchr("\"'`\\", url[length])) ? g_strndup(url, length)
                                                                     : NULL;
}

char *wt_source_map_decode_data_url(const char *url)
{
    const char *comma = g_str_has_prefix(url, "data:") ? strchr(url, ',') : NULL;
    if (!comma)
        return NULL;
    if (!g_strstr_len(url, comma - url, ";base64"))
        return g_uri_unescape_string(comma + 1, NULL);
    gsize size;
    g_autofree guchar *bytes = g_base64_decode(comma + 1, &size);
    return g_strndup((char *)bytes, size);
}
