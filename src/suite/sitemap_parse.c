#include "suite/sitemap.h"

#include "base/text.h"

#include <gio/gio.h>

#define ADDRESS_LIMIT 8000

typedef struct {
    const char *name;
    GPtrArray *pages, *sitemaps;
    int count;
    int depth;
    GPtrArray *entry_list; /* where the open <url> or <sitemap> belongs */
    GError *error;         /* the first */
    GString *address;      /* while a <loc> is open */
} Reader;

static bool fail_size(const char *name, GError **error)
{
    return wt_fail(error, WT_ERROR_USAGE, "%s: larger than a sitemap's limit of 50 MB", name);
}

static GBytes *gunzip(GBytes *bytes, const char *name, GError **error)
{
    g_autoptr(GInputStream) packed = g_memory_input_stream_new_from_bytes(bytes);
    g_autoptr(GZlibDecompressor) zlib = g_zlib_decompressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP);
    g_autoptr(GInputStream) stream = g_converter_input_stream_new(packed, G_CONVERTER(zlib));
    g_autoptr(GByteArray) plain = g_byte_array_new();
    guint8 block[16 * 1024];
    for (gssize size; (size = g_input_stream_read(stream, block, sizeof block, NULL, NULL));) {
        if (size < 0) {
            wt_fail(error, WT_ERROR_FAILED, "%s: its gzip data is damaged or cut short", name);
            return NULL;
        }
        if (plain->len + size > WT_SITEMAP_BYTE_LIMIT) {
            fail_size(name, error);
            return NULL;
        }
        g_byte_array_append(plain, block, (guint)size);
    }
    return g_byte_array_free_to_bytes(g_steal_pointer(&plain));
}

static bool add_address(Reader *reader, GPtrArray *list, char *address, GError **error)
{
    if (!*g_strstrip(address))
        return true;
    if (++reader->count > WT_SITEMAP_URL_LIMIT)
        return wt_fail(error, WT_ERROR_USAGE, "more than a sitemap's limit of 50,000 URLs");
    if (strlen(address) > ADDRESS_LIMIT)
        return wt_fail(error, WT_ERROR_FAILED, "an address of more than 8,000 bytes");
    g_ptr_array_add(list, g_strdup(address));
    return true;
}

static bool is_named(const char *element, const char *name)
{
    const char *colon = strchr(element, ':');
    return g_ascii_strcasecmp(colon ? colon + 1 : element, name) == 0;
}

/* Only <url><loc> and <sitemap><loc> count: <image:loc> lies one level deeper. */
static void on_start(G_GNUC_UNUSED GMarkupParseContext *context, const char *element,
                     G_GNUC_UNUSED const char **keys, G_GNUC_UNUSED const char **values, void *data,
                     GError **error)
{
    Reader *reader = data;
    reader->depth++;
    if (reader->depth == 1 && !is_named(element, "urlset") && !is_named(element, "sitemapindex"))
        wt_fail(error, WT_ERROR_FAILED, "not a sitemap: it starts with <%.40s>, not <urlset>",
                element);
    else if (reader->depth == 2)
        reader->entry_list = is_named(element, "url")       ? reader->pages
                             : is_named(element, "sitemap") ? reader->sitemaps
                                                            : NULL;
    else if (reader->depth == 3 && reader->entry_list && is_named(element, "loc"))
        reader->address = g_string_new(NULL);
    else if (reader->depth > 100)
        wt_fail(error, WT_ERROR_FAILED, "not a sitemap: its elements nest too deeply");
}

static void on_text(G_GNUC_UNUSED GMarkupParseContext *context, const char *text, gsize length,
                    void *data, G_GNUC_UNUSED GError **error)
{
    Reader *reader = data;
    if (reader->address)
        g_string_append_len(reader->address, text, (gssize)length);
}

static void on_end(G_GNUC_UNUSED GMarkupParseContext *context, G_GNUC_UNUSED const char *element,
                   void *data, GError **error)
{
    Reader *reader = data;
    if (reader->depth-- == 3 && reader->address) {
        g_autofree char *address = g_string_free(g_steal_pointer(&reader->address), FALSE);
        add_address(reader, reader->entry_list, address, error);
    }
}

/* GLib can find two faults in one closing tag, and then complains if it has a GError to fill. */
static void on_error(G_GNUC_UNUSED GMarkupParseContext *context, GError *error, void *data)
{
    Reader *reader = data;
    if (!reader->error)
        reader->error = g_error_copy(error);
}

static bool read_xml(Reader *reader, const char *text, gsize size, GError **error)
{
    static const GMarkupParser parser = {
        .start_element = on_start, .end_element = on_end, .text = on_text, .error = on_error
    };
    g_autoptr(GMarkupParseContext) context =
        g_markup_parse_context_new(&parser, G_MARKUP_TREAT_CDATA_AS_TEXT, reader, NULL);
    if (g_markup_parse_context_parse(context, text, (gssize)size, NULL))
        g_markup_parse_context_end_parse(context, NULL);
    g_autoptr(GError) cause = reader->error;
    if (!cause)
        return true;
    if (reader->address)
        g_string_free(reader->address, TRUE);
    int line;
    g_markup_parse_context_get_position(context, &line, NULL);
    /* GLib's own messages start with the place. */
    const char *after_place = cause->domain == WT_ERROR ? NULL : strstr(cause->message, ": ");
    g_autofree char *why = wt_text_line(after_place ? after_place + 2 : cause->message, 200);
    return wt_fail(error, wt_error_is(cause, WT_ERROR_USAGE) ? WT_ERROR_USAGE : WT_ERROR_FAILED,
                   "%s:%d: %s", reader->name, line, why);
}

static bool read_lines(Reader *reader, const char *text, gsize size, GError **error)
{
    const char *end = text + size;
    for (int number = 1; text < end; number++) {
        const char *stop = memchr(text, '\n', end - text);
        g_autofree char *line = g_strstrip(g_strndup(text, (stop ? stop : end) - text));
        text = stop ? stop + 1 : end;
        if (*line && g_ascii_strncasecmp(line, "http://", 7) &&
            g_ascii_strncasecmp(line, "https://", 8))
            return wt_fail(error, WT_ERROR_FAILED,
                           "%s:%d: not a sitemap: neither XML nor a list of full URLs",
                           reader->name, number);
        if (!add_address(reader, reader->pages, line, error)) {
            g_prefix_error(error, "%s:%d: ", reader->name, number);
            return false;
        }
    }
    return true;
}

bool wt_sitemap_parse(GBytes *bytes, const char *name, GPtrArray *pages, GPtrArray *sitemaps,
                      GError **error)
{
    gsize size;
    const char *text = g_bytes_get_data(bytes, &size);
    g_autoptr(GBytes) plain = NULL;
    if (size > WT_SITEMAP_BYTE_LIMIT)
        return fail_size(name, error);
    if (size >= 2 && memcmp(text, "\x1f\x8b", 2) == 0) {
        if (!(plain = gunzip(bytes, name, error)))
            return false;
        text = g_bytes_get_data(plain, &size);
    }
    gsize mark = size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    gsize first = mark;
    while (first < size && g_ascii_isspace(text[first]))
        first++;
    if (first == size)
        return wt_fail(error, WT_ERROR_FAILED, "%s: not a sitemap: it is empty", name);
    Reader reader = { .name = name, .pages = pages, .sitemaps = sitemaps };
    return (text[first] == '<' ? read_xml : read_lines)(&reader, text + mark, size - mark, error);
}

bool wt_sitemap_is_web_page(GBytes *bytes)
{
    gsize size;
    const char *text = g_bytes_get_data(bytes, &size);
    g_autofree char *start = g_utf8_make_valid(size ? text : "", (gssize)MIN(size, 1000));
    return g_regex_match_simple("<(!doctype\\s+html|html|head|body|title|div|script)\\b", start,
                                G_REGEX_CASELESS, 0);
}
