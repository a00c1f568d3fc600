#include "source/source_map.h"

#include "base/json.h"
#include "base/text.h"

#define FIELD_LIMIT (1 << 28)

/* Where a section starts in the generated text, and which of the map's sources are its own. */
typedef struct {
    int line, column;
    int first_source, source_count;
} Section;

static void free_source(void *data)
{
    WtOriginalSource *source = data;
    g_free(source->name);
    g_free(source->content);
    g_free(source);
}

static int base64_digit(char letter)
{
    if (g_ascii_isupper(letter))
        return letter - 'A';
    if (g_ascii_islower(letter))
        return letter - 'a' + 26;
    if (g_ascii_isdigit(letter))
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

static bool read_mappings(WtSourceMap *map, const char *at, const Section *section)
{
    int fields[5] = { 0 }; /* column, source, its line, its column, name */
    for (int line = 0; *at;) {
        if (*at == ';' || *at == ',') {
            if (*at++ == ';') {
                line++;
                fields[0] = 0;
            }
            continue;
        }
        int count = 0;
        while (*at && *at != ';' && *at != ',')
            if (count == 5 || !add_number(&at, &fields[count++]))
                return false;
        bool has_origin = count >= 4 && fields[1] < section->source_count;
        WtMapping mapping = { section->line + line, fields[0] + (line ? 0 : section->column),
                              has_origin ? section->first_source + fields[1] : -1, fields[2],
                              fields[3] };
        g_array_append_val(map->mappings, mapping);
    }
    return true;
}

static void read_sources(WtSourceMap *map, const cJSON *json, Section *section)
{
    const char *root = wt_json_text(json, "sourceRoot");
    const char *slash = *root && !g_str_has_suffix(root, "/") ? "/" : "";
    const cJSON *content = wt_json_first(wt_json_get(json, "sourcesContent"));
    section->first_source = (int)map->sources->len;
    WT_JSON_EACH(name, wt_json_get(json, "sources")) {
        WtOriginalSource *source = g_new0(WtOriginalSource, 1);
        source->name = g_strconcat(root, slash, cJSON_GetStringValue(name), NULL);
        source->content = g_strdup(cJSON_GetStringValue(content));
        content = content ? content->next : NULL;
        g_ptr_array_add(map->sources, source);
        section->source_count++;
    }
    const cJSON *ignored = wt_json_get(json, "ignoreList");
    WT_JSON_EACH(index, ignored ? ignored : wt_json_get(json, "x_google_ignoreList")) {
        if (index->valueint < 0 || index->valueint >= section->source_count)
            continue;
        WtOriginalSource *source = map->sources->pdata[section->first_source + index->valueint];
        source->ignored = true;
    }
}

static bool read_section(WtSourceMap *map, const cJSON *json, Section *section,
                         bool (*skip)(const WtOriginalSource *source))
{
    const char *mappings = wt_json_string(json, "mappings");
    read_sources(map, json, section);
    bool wanted = !skip;
    for (int i = 0; i < section->source_count && !wanted; i++)
        wanted = !skip(map->sources->pdata[section->first_source + i]);
    return mappings && (!wanted || read_mappings(map, mappings, section));
}

static int compare_places(const void *left, const void *right)
{
    const WtMapping *first = left;
    const WtMapping *second = right;
    return first->line != second->line ? first->line - second->line
                                       : first->column - second->column;
}

WtSourceMap *wt_source_map_parse(const char *json, bool (*skip)(const WtOriginalSource *source),
                                 GError **error)
{
    /* A server may put this line first, so that the map cannot be loaded as a script. */
    const char *body = g_str_has_prefix(json, ")]}'") ? json + strcspn(json, "\n") : json;
    g_autoptr(cJSON) document = wt_json_parse(body, "source map", error);
    if (!document)
        return NULL;
    g_autoptr(WtSourceMap) map = g_new0(WtSourceMap, 1);
    map->sources = g_ptr_array_new_with_free_func(free_source);
    map->mappings = g_array_new(FALSE, FALSE, sizeof(WtMapping));

    const cJSON *sections = wt_json_get(document, "sections");
    bool valid = sections || read_section(map, document, &(Section){ 0 }, skip);
    WT_JSON_EACH(item, sections) {
        Section section = { .line = CLAMP(wt_json_int(item, "offset.line"), 0, FIELD_LIMIT),
                            .column = CLAMP(wt_json_int(item, "offset.column"), 0, FIELD_LIMIT) };
        /* The section before must not seem to reach into this one. */
        WtMapping fence = { section.line, section.column, -1, 0, 0 };
        g_array_append_val(map->mappings, fence);
        valid = valid && read_section(map, wt_json_get(item, "map"), &section, skip);
    }
    if (!valid) {
        wt_fail(error, WT_ERROR_USAGE, "source map: its mappings are missing or malformed");
        return NULL;
    }
    g_array_sort(map->mappings, compare_places);
    return g_steal_pointer(&map);
}

void wt_source_map_free(WtSourceMap *map)
{
    g_ptr_array_unref(map->sources);
    g_array_unref(map->mappings);
    g_free(map);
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
