#include "report/document.h"

#include "base/assets.h"
#include "base/list.h"
#include "base/text.h"
#include "media/image.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>

#define EMBED_LIMIT ((gint64)100 * 1024 * 1024)
#define BASE64_CHUNK ((gsize)3 * 16384)
#define THUMBNAIL_WIDTH 320 /* a quarter of the desktop's, which libjpeg decodes at once */
#define THUMBNAIL_HEIGHT 240

typedef struct {
    char *key, *path;
    const char *type;
    bool thumbnail;
} Embed;

struct WtDocument {
    char *folder; /* in templates/ */
    char *title;
    char *plain_text;
    const cJSON *data;
    GPtrArray *embeds;
    GHashTable *keys;
};

static void embed_free(void *data)
{
    Embed *embed = data;
    g_free(embed->key);
    g_free(embed->path);
    g_free(embed);
}

WtDocument *wt_document_new(const char *name, const char *title, const cJSON *data)
{
    WtDocument *document = g_new(WtDocument, 1);
    *document = (WtDocument){ .folder = g_strconcat(name, "/", NULL),
                              .title = wt_text_line(title, 200),
                              .data = data,
                              .embeds = g_ptr_array_new_with_free_func(embed_free),
                              .keys = g_hash_table_new(g_str_hash, g_str_equal) };
    return document;
}

void wt_document_free(WtDocument *document)
{
    if (!document)
        return;
    g_hash_table_unref(document->keys);
    g_ptr_array_unref(document->embeds);
    g_free(document->folder);
    g_free(document->title);
    g_free(document->plain_text);
    g_free(document);
}

void wt_document_set_plain_text(WtDocument *document, const char *text)
{
    g_free(document->plain_text);
    document->plain_text = wt_text_printable(text);
}

static const char *media_type(const char *path)
{
    static const char *const types[][2] = { { ".png", "image/png" },
                                            { ".jpg", "image/jpeg" },
                                            { ".webm", "video/webm" } };
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        if (g_str_has_suffix(path, types[i][0]))
            return types[i][1];
    return NULL;
}

static void add_embed(WtDocument *document, const char *folder, const char *path, bool thumbnail)
{
    if (!path || !media_type(path) || strstr(path, "../"))
        return;
    g_autofree char *key = g_strconcat(thumbnail ? "thumbnail:" : "", path, NULL);
    if (g_hash_table_contains(document->keys, key))
        return;
    Embed *embed = g_new(Embed, 1);
    *embed = (Embed){ g_steal_pointer(&key), g_build_filename(folder, path, NULL),
                      thumbnail ? "image/jpeg" : media_type(path), thumbnail };
    g_ptr_array_add(document->embeds, embed);
    g_hash_table_add(document->keys, embed->key);
}

void wt_document_embed(WtDocument *document, const char *folder, const char *path)
{
    add_embed(document, folder, path, false);
}

void wt_document_embed_thumbnail(WtDocument *document, const char *folder, const char *path)
{
    add_embed(document, folder, path, true);
}

/* Failed writes leave their mark in ferror(), which is read at the end. */
static void put(FILE *out, const char *text, gssize size)
{
    (void)fwrite(text, 1, size < 0 ? strlen(text) : (gsize)size, out);
}

static void put_base64(FILE *out, const guint8 *data, gsize size)
{
    for (gsize at = 0; at < size; at += BASE64_CHUNK) {
        g_autofree char *text = g_base64_encode(data + at, MIN(BASE64_CHUNK, size - at));
        put(out, text, -1);
    }
}

/* With no "<" left, nothing in the JSON can end its script element. */
static void put_json(FILE *out, const char *attributes, const cJSON *json)
{
    g_autofree char *text = wt_json_print(json);
    (void)fprintf(out, "<script %s>", attributes);
    const char *rest = text;
    for (const char *bracket; (bracket = strchr(rest, '<')); rest = bracket + 1) {
        put(out, rest, bracket - rest);
        put(out, "\\u003c", -1);
    }
    (void)fprintf(out, "%s</script>\n", rest);
}

/* The path within templates/, if the asset is such a file in folder. */
static const char *template_name(const WtAsset *asset, const char *folder, const char *suffix)
{
    const char *name = wt_text_after(asset->path, "templates/");
    return name && g_str_has_prefix(name, folder) && g_str_has_suffix(name, suffix) ? name : NULL;
}

static void put_styles(FILE *out, const char *folder)
{
    for (const WtAsset *asset = wt_assets; asset->path; asset++)
        if (template_name(asset, folder, ".css"))
            (void)fprintf(out, "<style>\n%s</style>\n", asset->text);
}

/* A data: URL has no folder to resolve a relative import against; the import map's names do. */
static void add_modules(cJSON *imports, const char *folder)
{
    g_autofree char *sibling = g_strconcat("from '", folder, NULL);
    for (const WtAsset *asset = wt_assets; asset->path; asset++) {
        const char *name = template_name(asset, folder, ".js");
        if (!name)
            continue;
        g_autoptr(GString) code = g_string_new(asset->text);
        g_string_replace(code, "from './", sibling, 0);
        g_string_replace(code, "from '../", "from '", 0);
        g_string_append_printf(code, "//# sourceURL=%s\n", name);
        g_autofree char *encoded = g_base64_encode((guint8 *)code->str, code->len);
        g_autofree char *url = g_strconcat("data:text/javascript;base64,", encoded, NULL);
        cJSON_AddStringToObject(imports, name, url);
    }
}

/* One element for each module, so that a fault in one leaves the others running. */
static void put_scripts(FILE *out, const char *folder)
{
    g_autoptr(cJSON) map = wt_json_new("{imports:{}}");
    add_modules(map->child, "shared/");
    add_modules(map->child, folder);
    put_json(out, "type=\"importmap\"", map);
    g_autofree char *entry = g_strconcat(folder, "main.js", NULL);
    WT_JSON_EACH(module, map->child)
        if (g_str_has_prefix(module->string, folder) && !g_str_equal(module->string, entry))
            (void)fprintf(out, "<script type=\"module\">import '%s';</script>\n", module->string);
    (void)fprintf(out, "<script type=\"module\">import '%s';</script>\n", entry);
}

static GBytes *load(const Embed *embed)
{
    if (embed->thumbnail)
        return wt_image_thumbnail(embed->path, THUMBNAIL_WIDTH, THUMBNAIL_HEIGHT, NULL);
    g_autoptr(GMappedFile) file = g_mapped_file_new(embed->path, FALSE, NULL);
    return file ? g_mapped_file_get_bytes(file) : NULL;
}

/* The index maps each key to the number of the element that holds it, or to null if it was left
 * out. Steps that change nothing have equal pictures, and share the previous one's element. */
static void put_files(FILE *out, const GPtrArray *embeds)
{
    g_autoptr(cJSON) index = cJSON_CreateObject();
    g_autoptr(GBytes) previous = NULL;
    gint64 total = 0;
    int count = 0;
    WT_EACH(Embed, embed, embeds) {
        g_autoptr(GBytes) bytes = load(embed);
        if (!bytes)
            continue;
        if (!previous || !g_bytes_equal(previous, bytes)) {
            gsize size;
            const guint8 *data = g_bytes_get_data(bytes, &size);
            if (total + (gint64)size > EMBED_LIMIT) {
                cJSON_AddNullToObject(index, embed->key);
                continue;
            }
            total += (gint64)size;
            (void)fprintf(out, "<script type=\"%s\" id=\"file-%d\">", embed->type, ++count);
            put_base64(out, data, size);
            put(out, "</script>\n", -1);
            g_bytes_unref(previous);
            previous = g_steal_pointer(&bytes);
        }
        cJSON_AddNumberToObject(index, embed->key, count);
    }
    put_json(out, "type=\"application/json\" id=\"files\"", index);
}

static void put_slot(FILE *out, const WtDocument *document, const char *slot)
{
    if (g_str_equal(slot, "title") || g_str_equal(slot, "text")) {
        bool plain = g_str_equal(slot, "text") && document->plain_text;
        g_autofree char *text =
            g_markup_escape_text(plain ? document->plain_text : document->title, -1);
        put(out, text, -1);
    } else if (g_str_equal(slot, "styles")) {
        put_styles(out, "shared/");
        put_styles(out, document->folder);
    } else {
        put_json(out, "type=\"application/json\" id=\"data\"", document->data);
        put_files(out, document->embeds);
        put_scripts(out, document->folder);
    }
}

static bool put_page(FILE *out, const WtDocument *document)
{
    g_auto(GStrv) parts = g_strsplit(wt_asset_get("templates/shared/shell.html"), "%", 0);
    for (int i = 0; parts[i]; i++) {
        if (i % 2)
            put_slot(out, document, parts[i]);
        else
            put(out, parts[i], -1);
    }
    bool written = !ferror(out);
    return fclose(out) == 0 && written;
}

bool wt_document_write(WtDocument *document, const char *path, GError **error)
{
    g_autofree char *draft = g_strconcat(path, ".XXXXXX", NULL);
    int descriptor = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, 0666);
    if (descriptor >= 0 && put_page(fdopen(descriptor, "w"), document) && rename(draft, path) == 0)
        return true;
    wt_fail(error, WT_ERROR_TOOL, "cannot write %s: %s", path, g_strerror(errno));
    g_unlink(draft);
    return false;
}
