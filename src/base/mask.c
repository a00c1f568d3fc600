#include "base/mask.h"

#include "base/glob.h"
#include "base/list.h"
#include "base/private.h"
#include "base/text.h"

/* A page can issue tokens without end, and each one that is remembered slows all masking down. */
#define TOKENS_REMEMBERED 500
#define SHORTEST_REMEMBERED 12
#define CLIP_MARGIN 16384

static GRWLock lock;
static GPtrArray *forms[256]; /* by their first byte */
static int token_count;

/* Takes over form, and says whether it is new. */
static bool add_form(char *form)
{
    GPtrArray **list = &forms[(guchar)*form];
    if (!*form || (*list && g_ptr_array_find_with_equal_func(*list, form, g_str_equal, NULL))) {
        g_free(form);
        return false;
    }
    *list = *list ? *list : g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(*list, form);
    return true;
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

/* A token that showed in one place, such as a URL, is then masked where it stands alone too. */
static void remember_token(const char *token)
{
    g_autoptr(GRWLockWriterLocker) locker = g_rw_lock_writer_locker_new(&lock);
    if (strlen(token) < SHORTEST_REMEMBERED || token_count >= TOKENS_REMEMBERED ||
        !add_form(g_strdup(token)))
        return;
    token_count++;
    char *decoded = g_uri_unescape_string(token, NULL);
    if (decoded)
        add_form(decoded);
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
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
        g_clear_pointer(&forms[i], g_ptr_array_unref);
    token_count = 0;
}

/* The length of the longest known secret that text starts with. */
static size_t secret_at(const char *text)
{
    size_t longest = 0;
    WT_EACH(const char, form, forms[(guchar)*text])
        longest = MAX(longest, match_form(text, form));
    return longest;
}

GStrv wt_mask_list_secrets(const char *text)
{
    g_autoptr(GRWLockReaderLocker) locker = g_rw_lock_reader_locker_new(&lock);
    g_autoptr(GStrvBuilder) found = g_strv_builder_new();
    while (*text) {
        size_t length = secret_at(text);
        g_autofree char *secret = length ? g_strndup(text, length) : NULL;
        if (secret)
            g_strv_builder_add(found, secret);
        text += MAX(length, 1);
    }
    return g_strv_builder_end(found);
}

/* The spans of wt_find_private_spans, whose tokens are remembered. */
static GArray *find_tokens(const char *text)
{
    GArray *spans = wt_find_private_spans(text);
    for (guint i = 0; spans && i < spans->len; i++) {
        const WtPrivateSpan *span = &g_array_index(spans, WtPrivateSpan, i);
        g_autofree char *token = g_strndup(text + span->start, span->end - span->start);
        if (span->is_distinct)
            remember_token(token);
    }
    return spans;
}

/* Where what is private from `at` on ends, or else `at`. *next is the first span not yet passed. */
static size_t find_private_end(const char *text, size_t at, const GArray *spans, guint *next)
{
    size_t end = at + secret_at(text + at);
    for (; spans && *next < spans->len; ++*next) {
        const WtPrivateSpan *span = &g_array_index(spans, WtPrivateSpan, *next);
        if ((size_t)span->start > at)
            break;
        end = MAX(end, (size_t)span->end);
    }
    return end;
}

static char *mask_prefix(const char *text, size_t limit)
{
    g_autoptr(GArray) spans = find_tokens(text);
    g_autoptr(GRWLockReaderLocker) locker = g_rw_lock_reader_locker_new(&lock);
    GString *masked = g_string_new(NULL);
    guint next = 0;
    for (size_t at = 0; text[at] && masked->len <= limit;) {
        size_t end = find_private_end(text, at, spans, &next);
        /* Another secret may start inside this one and end after it. */
        for (size_t inside = at + 1; inside < end; inside++) {
            size_t later_end = find_private_end(text, inside, spans, &next);
            end = MAX(end, later_end);
        }
        if (end > at)
            g_string_append(masked, WT_MASK);
        else
            g_string_append_c(masked, text[at]);
        at = MAX(end, at + 1);
    }
    return g_string_free(masked, FALSE);
}

char *wt_mask_text(const char *text)
{
    return mask_prefix(text, G_MAXSIZE);
}

char *wt_mask_tokens(const char *text)
{
    g_autoptr(GArray) spans = find_tokens(text);
    return spans ? wt_mask_text(text) : g_strdup(text);
}

char *wt_mask_clip(const char *text, size_t limit)
{
    /* The search for tokens need not read all of a huge text, only well past the cut. */
    g_autofree char *start = strnlen(text, limit + CLIP_MARGIN) == limit + CLIP_MARGIN
                                 ? wt_text_clip(text, limit + CLIP_MARGIN)
                                 : NULL;
    g_autofree char *masked = mask_prefix(start ? start : text, limit);
    return wt_text_clip(masked, limit);
}

char *wt_mask_named(const char *name, const char *value)
{
    if (!wt_is_token(name, value))
        return wt_mask_text(value);
    /* What only looks random may be an id, which other places should go on showing. */
    if (wt_is_token_member(name, value))
        remember_token(value);
    return g_strdup(WT_MASK);
}

static bool has_known_secret(const char *text)
{
    g_autoptr(GRWLockReaderLocker) locker = g_rw_lock_reader_locker_new(&lock);
    for (; *text; text++)
        if (secret_at(text))
            return true;
    return false;
}

bool wt_mask_finds(const char *text)
{
    g_autoptr(GArray) spans = find_tokens(text);
    return spans || has_known_secret(text);
}

static bool is_kept(const char *path, const char *const *kept)
{
    while (kept && *kept && !wt_glob_match(*kept, path))
        kept++;
    return kept && *kept;
}

static bool is_token_member(const cJSON *json)
{
    return json->string && wt_is_token_member(json->string, json->valuestring);
}

static bool has_token(const cJSON *json)
{
    g_autoptr(GArray) spans = wt_find_private_spans(json->valuestring);
    return spans || is_token_member(json);
}

static bool has_secret(const cJSON *json)
{
    return has_known_secret(json->valuestring);
}

static void mask_value(cJSON *json, GString *path, const char *const *kept,
                       bool (*needs_mask)(const cJSON *))
{
    if (cJSON_IsString(json) && needs_mask(json) && !is_kept(path->str, kept)) {
        g_autofree char *masked = is_token_member(json)
                                      ? wt_mask_named(json->string, json->valuestring)
                                      : wt_mask_text(json->valuestring);
        cJSON_SetValuestring(json, masked);
    }
    gsize length = path->len;
    WT_JSON_EACH(member, json) {
        if (cJSON_IsObject(json))
            g_string_append(length ? g_string_append_c(path, '/') : path, member->string);
        mask_value(member, path, kept, needs_mask);
        g_string_truncate(path, length);
    }
}

void wt_mask_json(cJSON *json, const char *const *kept)
{
    g_autoptr(GString) path = g_string_new(NULL);
    /* The first pass learns tokens, which the second then finds in earlier values too. */
    mask_value(json, path, kept, has_token);
    mask_value(json, path, kept, has_secret);
}
