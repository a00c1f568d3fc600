#include "net/static_site.h"

#include "base/text.h"

#include <stdlib.h>

#define UTF8 "; charset=utf-8"

static const char *const content_types[][2] = {
    { ".html", "text/html" UTF8 },
    { ".htm", "text/html" UTF8 },
    { ".xhtml", "application/xhtml+xml" },
    { ".css", "text/css" UTF8 },
    { ".js", "text/javascript" UTF8 },
    { ".mjs", "text/javascript" UTF8 },
    { ".cjs", "text/javascript" UTF8 },
    { ".json", "application/json" },
    { ".map", "application/json" },
    { ".webmanifest", "application/manifest+json" },
    { ".wasm", "application/wasm" },
    { ".xml", "application/xml" },
    { ".txt", "text/plain" UTF8 },
    { ".md", "text/markdown" UTF8 },
    { ".csv", "text/csv" UTF8 },
    { ".vtt", "text/vtt" UTF8 },
    { ".svg", "image/svg+xml" },
    { ".png", "image/png" },
    { ".jpg", "image/jpeg" },
    { ".jpeg", "image/jpeg" },
    { ".gif", "image/gif" },
    { ".webp", "image/webp" },
    { ".avif", "image/avif" },
    { ".bmp", "image/bmp" },
    { ".ico", "image/x-icon" },
    { ".woff", "font/woff" },
    { ".woff2", "font/woff2" },
    { ".ttf", "font/ttf" },
    { ".otf", "font/otf" },
    { ".mp4", "video/mp4" },
    { ".webm", "video/webm" },
    { ".mp3", "audio/mpeg" },
    { ".m4a", "audio/mp4" },
    { ".ogg", "audio/ogg" },
    { ".wav", "audio/wav" },
    { ".pdf", "application/pdf" },
    { ".zip", "application/zip" },
    { ".gz", "application/gzip" },
};

const char *wt_static_site_content_type(const char *path)
{
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < G_N_ELEMENTS(content_types); i++)
        if (g_ascii_strcasecmp(extension, content_types[i][0]) == 0)
            return content_types[i][1];
    return "application/octet-stream";
}

static char *public_file(const char *root, const char *path, const char *suffix)
{
    g_autofree char *wanted = g_strconcat("/", path, suffix, NULL);
    g_autofree char *joined = g_strconcat(root, wanted, NULL);
    g_autofree char *real = strstr(wanted, "/.") ? NULL : realpath(joined, NULL);
    const char *inside = real ? wt_text_after(real, root) : NULL;
    if (!inside || *inside != '/' || strstr(inside, "/.") ||
        !g_file_test(real, G_FILE_TEST_IS_REGULAR))
        return NULL;
    return g_steal_pointer(&real);
}

char *wt_static_site_find(const char *root, const char *path, bool *add_slash)
{
    char *file = public_file(root, path, "");
    if (!file)
        file = public_file(root, path, ".html");
    *add_slash = !file && !g_str_has_suffix(path, "/");
    if (!file)
        file = public_file(root, path, "/index.html");
    *add_slash = *add_slash && file;
    return file;
}

static bool parse_offset(const char *text, gint64 *offset)
{
    return g_ascii_isdigit(*text) &&
           g_ascii_string_to_signed(text, 10, 0, G_MAXINT64, offset, NULL);
}

/* RFC 9110 lets a server ignore what it cannot read, several ranges included. */
int wt_static_site_range(const char *header, gint64 size, gint64 *start, gint64 *end)
{
    *start = 0;
    *end = size;
    const char *range = header ? wt_text_after(header, "bytes=") : NULL;
    if (!range || !strchr(range, '-'))
        return 200;
    g_auto(GStrv) ends = g_strsplit(range, "-", 2);
    gint64 first = 0;
    gint64 last = G_MAXINT64;
    if (!*ends[0] && parse_offset(ends[1], &last))
        *start = MAX(0, size - last);
    else if (parse_offset(ends[0], &first) && (!*ends[1] || parse_offset(ends[1], &last)) &&
             first <= last) {
        *start = MIN(first, size);
        *end = MIN(last, size - 1) + 1;
    } else {
        return 200;
    }
    return *start < *end ? 206 : 416;
}
