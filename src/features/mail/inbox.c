#include "features/mail/inbox.h"

#include "base/url.h"
#include "features/mail/catcher.h"
#include "features/mail/message.h"
#include "net/http.h"
#include "project/config.h"

#define DEFAULT_PORT 1025
#define REQUEST_MS 10000
#define PAGE_SIZE 50

struct WtInbox {
    WtCatcher *catcher;
    guint next;        /* the first of its deliveries not yet seen */
    char *mailpit;     /* else its URL */
    GHashTable *known; /* the ids of Mailpit's messages that are old or listed */
    char *place;
    GPtrArray *letters;
};

static void letter_free(void *data)
{
    WtLetter *letter = data;
    g_strfreev(letter->recipients);
    cJSON_Delete(letter->message);
    g_free(letter->id);
    g_clear_pointer(&letter->raw, g_bytes_unref);
    g_free(letter);
}

static void add_recipient(GStrvBuilder *recipients, const char *address)
{
    g_autofree char *lower = g_utf8_strdown(address, -1);
    g_strv_builder_add(recipients, lower);
}

static void list_caught(WtInbox *inbox)
{
    while (inbox->next < wt_catcher_count(inbox->catcher)) {
        const WtDelivery *delivery = wt_catcher_get(inbox->catcher, inbox->next++);
        g_autoptr(GStrvBuilder) recipients = g_strv_builder_new();
        for (char **address = delivery->recipients; *address; address++)
            add_recipient(recipients, *address);
        WtLetter letter = { .recipients = g_strv_builder_end(recipients),
                            .received_at = delivery->received_at,
                            .raw = g_bytes_ref(delivery->message) };
        g_ptr_array_add(inbox->letters, g_memdup2(&letter, sizeof letter));
    }
}

static WtHttpReply *ask_mailpit(const WtInbox *inbox, const char *path, GError **error)
{
    g_autofree char *url = g_strconcat(inbox->mailpit, "/api/v1/", path, NULL);
    WtDeadline deadline = wt_deadline_in(REQUEST_MS);
    g_autoptr(GError) cause = NULL;
    g_autoptr(WtHttpReply) reply = wt_http_send(&(WtHttpRequest){ .url = url }, &deadline, &cause);
    if (reply && reply->status == 200)
        return g_steal_pointer(&reply);
    if (reply)
        wt_fail(error, WT_ERROR_TOOL, "%s (mail.mailpit) answered %d", inbox->place, reply->status);
    else if (wt_error_is(cause, WT_ERROR_INTERRUPTED))
        wt_fail_with(error, &cause);
    else
        wt_fail(error, WT_ERROR_TOOL, "cannot reach %s (mail.mailpit): %s", inbox->place,
                cause->message);
    return NULL;
}

/* Newest first. */
static cJSON *fetch_page(const WtInbox *inbox, int start, GError **error)
{
    g_autofree char *path = g_strdup_printf("messages?start=%d&limit=%d", start, PAGE_SIZE);
    g_autoptr(WtHttpReply) reply = ask_mailpit(inbox, path, error);
    g_autoptr(cJSON) page = reply ? wt_json_parse(reply->body->str, "", NULL) : NULL;
    if (cJSON_IsArray(wt_json_get(page, "messages")))
        return cJSON_DetachItemFromObjectCaseSensitive(page, "messages");
    if (reply)
        wt_fail(error, WT_ERROR_TOOL, "%s (mail.mailpit) does not answer as Mailpit does",
                inbox->place);
    return NULL;
}

static WtLetter *letter_from_summary(const cJSON *summary)
{
    g_autoptr(GStrvBuilder) recipients = g_strv_builder_new();
    static const char *const headers[] = { "To", "Cc", "Bcc" };
    for (size_t i = 0; i < G_N_ELEMENTS(headers); i++)
        WT_JSON_EACH(person, wt_json_get(summary, headers[i]))
            add_recipient(recipients, wt_json_text(person, "Address"));
    WtLetter letter = { .recipients = g_strv_builder_end(recipients),
                        .received_at = wt_now_ms(),
                        .id = g_strdup(wt_json_text(summary, "ID")) };
    return g_memdup2(&letter, sizeof letter);
}

/* Mail is told from old mail by its id, since Mailpit's clock may not be ours. New mail ends at
 * the first id that is known. */
static bool list_mailpit(WtInbox *inbox, GError **error)
{
    int position = (int)inbox->letters->len;
    g_autoptr(GHashTable) fresh = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int start = 0, count = PAGE_SIZE; count == PAGE_SIZE; start += PAGE_SIZE) {
        g_autoptr(cJSON) page = fetch_page(inbox, start, error);
        if (!page)
            return false;
        count = 0;
        WT_JSON_EACH(summary, page) {
            const char *id = wt_json_text(summary, "ID");
            if (g_hash_table_contains(fresh, id)) { /* pushed onto this page by newer mail */
                count++;
                continue;
            }
            if (!g_hash_table_add(inbox->known, g_strdup(id)))
                return true;
            g_hash_table_add(fresh, g_strdup(id));
            g_ptr_array_insert(inbox->letters, position, letter_from_summary(summary));
            count++;
        }
    }
    return true;
}

static bool open_mailpit(WtInbox *inbox, const char *typed, GError **error)
{
    inbox->mailpit = wt_config_parse_url(typed, error);
    g_autofree char *origin = wt_url_origin(inbox->mailpit);
    inbox->place = g_strdup_printf("Mailpit at %s", origin);
    g_autoptr(cJSON) old = inbox->mailpit ? fetch_page(inbox, 0, error) : NULL;
    WT_JSON_EACH(summary, old)
        g_hash_table_add(inbox->known, g_strdup(wt_json_text(summary, "ID")));
    return old != NULL;
}

static bool open_catcher(WtInbox *inbox, int port, GError **error)
{
    inbox->place = g_strdup_printf("the SMTP catcher at localhost:%d", port);
    inbox->catcher = wt_catcher_acquire(port, error);
    inbox->next = inbox->catcher ? wt_catcher_count(inbox->catcher) : 0;
    return inbox->catcher != NULL;
}

WtInbox *wt_inbox_open(const cJSON *settings, GError **error)
{
    WtInbox *inbox = g_new0(WtInbox, 1);
    inbox->letters = g_ptr_array_new_with_free_func(letter_free);
    inbox->known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const char *mailpit = wt_json_string(settings, "mailpit");
    int port = wt_json_int(settings, "smtpPort");
    if (mailpit ? open_mailpit(inbox, mailpit, error)
                : open_catcher(inbox, port ? port : DEFAULT_PORT, error))
        return inbox;
    wt_inbox_free(inbox);
    return NULL;
}

void wt_inbox_free(WtInbox *inbox)
{
    g_clear_pointer(&inbox->catcher, wt_catcher_release);
    g_ptr_array_unref(inbox->letters);
    g_hash_table_unref(inbox->known);
    g_free(inbox->mailpit);
    g_free(inbox->place);
    g_free(inbox);
}

const GPtrArray *wt_inbox_list(WtInbox *inbox, GError **error)
{
    if (inbox->catcher)
        list_caught(inbox);
    return inbox->catcher || list_mailpit(inbox, error) ? inbox->letters : NULL;
}

bool wt_inbox_read(WtInbox *inbox, WtLetter *letter, GError **error)
{
    if (!letter->raw) {
        g_autofree char *id = g_uri_escape_string(letter->id, NULL, FALSE);
        g_autofree char *path = g_strdup_printf("message/%s/raw", id);
        g_autoptr(WtHttpReply) reply = ask_mailpit(inbox, path, error);
        if (!reply)
            return false;
        letter->raw = g_bytes_new(reply->body->str, reply->body->len);
    }
    if (!letter->message)
        letter->message = wt_message_parse(letter->raw);
    return true;
}

const char *wt_inbox_describe(const WtInbox *inbox)
{
    return inbox->place;
}

int wt_inbox_interval_ms(const WtInbox *inbox)
{
    return inbox->catcher ? 15 : 100;
}
