#include "features/mail/message.h"

#include "base/text.h"
#include "features/mail/html.h"

#include <gmime/gmime.h>

#define LINK_LIMIT 200
#define LABEL_LIMIT 200

typedef struct {
    GString *plain;
    GString *html;
    cJSON *attachments;
} Parts;

static void collect_part(GMimeObject *parent G_GNUC_UNUSED, GMimeObject *object, void *data)
{
    Parts *parts = data;
    if (!GMIME_IS_PART(object))
        return;
    GMimePart *part = GMIME_PART(object);
    if (!GMIME_IS_TEXT_PART(part) || g_mime_part_is_attachment(part)) {
        const char *name = g_mime_part_get_filename(part);
        wt_json_push(parts->attachments, "%s", name ? name : "unnamed");
        return;
    }
    GMimeContentType *type = g_mime_object_get_content_type(object);
    GString *all = g_mime_content_type_is_type(type, "text", "html") ? parts->html : parts->plain;
    g_autofree char *decoded = g_mime_text_part_get_text(GMIME_TEXT_PART(part));
    g_autofree char *valid = g_utf8_make_valid(decoded ? decoded : "", -1);
    g_autofree char *clean = wt_text_printable(valid);
    g_string_append_printf(all, "%s%s", all->len ? "\n" : "", clean);
}

/* How much of a URL in prose is the URL: not the full stop after it, nor the bracket around it. */
static size_t url_length(const char *start, size_t length)
{
    int open = 0;
    for (size_t i = 0; i < length; i++) {
        open += (start[i] == '(' || start[i] == '[') - (start[i] == ')' || start[i] == ']');
        if (open < 0)
            length = i;
    }
    while (length && strchr(".,;:!?'*", start[length - 1]))
        length--;
    return length;
}

/* A link in prose is labelled by the sentence that leads up to it. */
static void find_text_links(const char *text, cJSON *links)
{
    const char *previous = text;
    for (const char *at = text; *at;) {
        if (strncmp(at, "http://", 7) != 0 && strncmp(at, "https://", 8) != 0) {
            at++;
            continue;
        }
        const char *end = at;
        while (*end && !strchr("<>\"", *end) && !g_unichar_isspace(g_utf8_get_char(end)))
            end = g_utf8_next_char(end);
        g_autofree char *url = g_strndup(at, url_length(at, end - at));
        const char *lead = at;
        while (lead > previous && !g_ascii_isalnum(lead[-1]))
            lead--;
        while (lead > previous && lead[-1] != '\n' && at - lead < LABEL_LIMIT)
            lead--;
        g_autofree char *words = g_utf8_make_valid(lead, at - lead);
        g_autofree char *label = wt_text_line(words, LABEL_LIMIT);
        wt_json_push(links, "{url:%s,label:%s}", url, g_strstrip(label));
        at = previous = end;
    }
}

static cJSON *web_links(const cJSON *found)
{
    cJSON *links = cJSON_CreateArray();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    WT_JSON_EACH(link, found) {
        const char *url = wt_json_text(link, "url");
        bool web = g_ascii_strncasecmp(url, "http://", 7) == 0 ||
                   g_ascii_strncasecmp(url, "https://", 8) == 0;
        if (web && g_hash_table_size(seen) < LINK_LIMIT && g_hash_table_add(seen, (char *)url))
            wt_json_push(links, "%j", link);
    }
    return links;
}

static cJSON *describe(GMimeMessage *mime)
{
    g_autoptr(GString) plain = g_string_new(NULL);
    g_autoptr(GString) html = g_string_new(NULL);
    Parts parts = { plain, html, cJSON_CreateArray() };
    if (mime && g_mime_message_get_mime_part(mime))
        g_mime_message_foreach(mime, collect_part, &parts);
    g_autoptr(cJSON) found = cJSON_CreateArray();
    g_autofree char *words = wt_message_read_html(html->str, found);
    find_text_links(plain->str, found);
    find_text_links(words, found);

    g_autofree char *from =
        mime ? internet_address_list_to_string(g_mime_message_get_from(mime), NULL, FALSE) : NULL;
    const char *subject = mime ? g_mime_message_get_subject(mime) : NULL;
    bool has_plain = *g_strstrip(plain->str);
    return wt_json_new("{from:%s,subject:%s,text:%s,htmlText?:%s,links:%J,attachments:%J}",
                       from ? from : "", subject ? subject : "", has_plain ? plain->str : words,
                       has_plain && *words ? words : NULL, web_links(found), parts.attachments);
}

cJSON *wt_message_parse(GBytes *raw)
{
    /* GMime's set-up and its caches of character sets are global. */
    static GMutex lock;
    static bool ready;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (!ready)
        g_mime_init();
    ready = true;

    gsize size;
    const char *bytes = g_bytes_get_data(raw, &size);
    g_autoptr(GObject) stream =
        G_OBJECT(g_mime_stream_mem_new_with_buffer(size ? bytes : "", size));
    g_autoptr(GObject) parser = G_OBJECT(g_mime_parser_new_with_stream(GMIME_STREAM(stream)));
    g_autoptr(GObject) mime = G_OBJECT(g_mime_parser_construct_message(GMIME_PARSER(parser), NULL));
    return describe(GMIME_MESSAGE(mime));
}
