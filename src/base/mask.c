#include "base/mask.h"

#include "base/glob.h"
#include "base/list.h"
#include "base/text.h"

static GRWLock lock;
static GPtrArray *forms;
static bool starts_a_form[256];

static void add_form(char *form)
{
    if (!*form || g_ptr_array_find_with_equal_func(forms, form, g_str_equal, NULL)) {
        g_free(form);
        return;
    }
    starts_a_form[(guchar)*form] = true;
    g_ptr_array_add(forms, form);
}

static char *replaced(const char *text, const char *from, const char *to)
{
    GString *copy = g_string_new(text);
    g_string_replace(copy, from, to, 0);
    return g_string_free(copy, FALSE);
}

/* text with \uXXXX for each character that is in `also`, or else for each beyond ASCII. */
static char *with_unit_escapes(const char *text, const char *also)
{
    GString *out = g_string_new(NULL);
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        gssize size = g_utf8_next_char(at) - at;
        if (also ? !strchr(also, *at) : size == 1) {
            g_string_append_len(out, at, size);
            continue;
        }
        g_autofree gunichar2 *units = g_utf8_to_utf16(at, size, NULL, NULL, NULL);
        for (const gunichar2 *unit = units; *unit; unit++)
            g_string_append_printf(out, "\\u%04x", *unit);
    }
    return g_string_free(out, FALSE);
}

/* As JavaScript, Go, PHP and Python write it. */
static void add_json_forms(const char *secret)
{
    g_autofree char *quoted = wt_json_quote(secret);
    quoted[strlen(quoted) - 1] = '\0';
    add_form(g_strdup(quoted + 1));
    add_form(with_unit_escapes(quoted + 1, "<>&"));
    char *ascii = with_unit_escapes(quoted + 1, NULL);
    add_form(replaced(ascii, "/", "\\/"));
    add_form(ascii);
}

static void add_html_forms(const char *secret)
{
    g_autofree char *amp = replaced(secret, "&", "&amp;");
    g_autofree char *less = replaced(amp, "<", "&lt;");
    char *text = replaced(less, ">", "&gt;");
    char *attribute = replaced(text, "\"", "&quot;");
    add_form(replaced(attribute, "'", "&#39;"));
    add_form(replaced(attribute, "'", "&#x27;"));
    add_form(attribute);
    add_form(text);
}

void wt_mask_add(const char *secret)
{
    g_autoptr(GRWLockWriterLocker) locker = g_rw_lock_writer_locker_new(&lock);
    forms = forms ? forms : g_ptr_array_new();
    add_form(g_strdup(secret));
    /* What strict encoders, encodeURIComponent, forms, encodeURI and the address bar leave. */
    static const char *const unescaped[] = { "", "!*'()", "*", "!*'();/?:@&=+$,#",
                                             "!*();/?:@&=+$,%[]^`{|}\\" };
    for (size_t i = 0; i < G_N_ELEMENTS(unescaped); i++) {
        char *encoded = g_uri_escape_string(secret, unescaped[i], FALSE);
        g_autofree char *with_plus = replaced(encoded, "%20", "+");
        add_form(replaced(with_plus, "~", "%7E"));
        add_form(g_steal_pointer(&with_plus));
        add_form(encoded);
    }
    add_json_forms(secret);
    add_html_forms(secret);
}

/* A script in the page may have clipped the text in the middle of a secret. */
static size_t match_form(const char *text, const char *form)
{
    size_t length = 0;
    while (form[length] && text[length] == form[length])
        length++;
    return !form[length] || (length >= 4 && wt_text_after(text + length, "…")) ? length : 0;
}

void wt_mask_reset(void)
{
    g_autoptr(GRWLockWriterLocker) locker = g_rw_lock_writer_locker_new(&lock);
    WT_EACH(char, form, forms)
        g_free(form);
    g_clear_pointer(&forms, g_ptr_array_unref);
    memset(starts_a_form, 0, sizeof starts_a_form);
}

/* The length of the longest secret that text starts with. */
static size_t secret_at(const char *text)
{
    size_t longest = 0;
    if (starts_a_form[(guchar)*text])
        WT_EACH(const char, form, forms)
            longest = MAX(longest, match_form(text, form));
    return longest;
}

static char *mask_prefix(const char *text, size_t limit)
{
    g_autoptr(GRWLockReaderLocker) locker = g_rw_lock_reader_locker_new(&lock);
    GString *masked = g_string_new(NULL);
    while (*text && masked->len <= limit) {
        size_t length = secret_at(text);
        /* Another secret may start inside this one and end after it. */
        for (size_t i = 1; i < length; i++) {
            size_t end = i + secret_at(text + i);
            length = MAX(length, end);
        }
        if (length)
            g_string_append(masked, WT_MASK);
        else
            g_string_append_c(masked, *text);
        text += MAX(length, 1);
    }
    return g_string_free(masked, FALSE);
}

char *wt_mask_text(const char *text)
{
    return mask_prefix(text, G_MAXSIZE);
}

char *wt_mask_clip(const char *text, size_t limit)
{
    g_autofree char *masked = mask_prefix(text, limit);
    return wt_text_clip(masked, limit);
}

bool wt_mask_finds(const char *text)
{
    g_autoptr(GRWLockReaderLocker) locker = g_rw_lock_reader_locker_new(&lock);
    for (; forms && *text; text++)
        if (secret_at(text))
            return true;
    return false;
}

static bool is_kept(const char *path, const char *const *kept)
{
    while (kept && *kept && !wt_glob_match(*kept, path))
        kept++;
    return kept && *kept;
}

static void mask_value(cJSON *json, GString *path, const char *const *kept)
{
    if (cJSON_IsString(json) && wt_mask_finds(json->valuestring) && !is_kept(path->str, kept)) {
        g_autofree char *masked = wt_mask_text(json->valuestring);
        cJSON_SetValuestring(json, masked);
    }
    gsize length = path->len;
    WT_JSON_EACH(member, json) {
        if (cJSON_IsObject(json))
            g_string_append(length ? g_string_append_c(path, '/') : path, member->string);
        mask_value(member, path, kept);
        g_string_truncate(path, length);
    }
}

void wt_mask_json(cJSON *json, const char *const *kept)
{
    g_autoptr(GString) path = g_string_new(NULL);
    mask_value(json, path, kept);
}
