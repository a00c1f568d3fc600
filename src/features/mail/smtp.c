#include "features/mail/smtp.h"

#define COMMAND_LIMIT 16384
#define RECIPIENT_LIMIT 1000

typedef enum {
    COMMANDS,
    AUTH_NAME,
    AUTH_SECRET,
    MESSAGE,
    CLOSED,
} State;

struct WtSmtp {
    WtSmtpDeliver deliver;
    void *data;
    State state;
    GString *line;
    bool has_sender;
    GPtrArray *recipients;
    GString *message;
    bool too_big;
};

static void reset(WtSmtp *smtp)
{
    smtp->state = COMMANDS;
    smtp->has_sender = smtp->too_big = false;
    g_ptr_array_set_size(smtp->recipients, 0);
    g_string_truncate(smtp->message, 0);
}

WtSmtp *wt_smtp_new(WtSmtpDeliver deliver, void *data)
{
    WtSmtp *smtp = g_new(WtSmtp, 1);
    *smtp = (WtSmtp){ .deliver = deliver,
                      .data = data,
                      .line = g_string_new(NULL),
                      .recipients = g_ptr_array_new_null_terminated(1, g_free, TRUE),
                      .message = g_string_new(NULL) };
    return smtp;
}

void wt_smtp_free(WtSmtp *smtp)
{
    g_string_free(smtp->line, TRUE);
    g_string_free(smtp->message, TRUE);
    g_ptr_array_unref(smtp->recipients);
    g_free(smtp);
}

static const char *after_word(const char *line, const char *word)
{
    size_t length = strlen(word);
    if (g_ascii_strncasecmp(line, word, length) != 0)
        return NULL;
    bool ends = word[length - 1] == ':' || !line[length] || line[length] == ' ';
    return ends ? line + length + strspn(line + length, " ") : NULL;
}

static const char *on_hello(WtSmtp *smtp, const char *rest G_GNUC_UNUSED)
{
    reset(smtp);
    return "250 OK";
}

static const char *on_extended_hello(WtSmtp *smtp, const char *rest G_GNUC_UNUSED)
{
    reset(smtp);
    return "250-localhost\r\n250-8BITMIME\r\n250-SMTPUTF8\r\n250-PIPELINING\r\n"
           "250 AUTH PLAIN LOGIN";
}

/* Any login will do, so that an app need change only its host and port. */
static const char *on_auth(WtSmtp *smtp, const char *rest)
{
    const char *plain = after_word(rest, "PLAIN");
    const char *login = after_word(rest, "LOGIN");
    if (!plain && !login)
        return "504 Use PLAIN or LOGIN";
    if (plain && *plain)
        return "235 Accepted";
    smtp->state = login && !*login ? AUTH_NAME : AUTH_SECRET;
    if (plain)
        return "334 ";
    return *login ? "334 UGFzc3dvcmQ6" : "334 VXNlcm5hbWU6";
}

static const char *on_sender(WtSmtp *smtp, const char *rest G_GNUC_UNUSED)
{
    reset(smtp);
    smtp->has_sender = true;
    return "250 OK";
}

static const char *on_recipient(WtSmtp *smtp, const char *rest)
{
    if (!smtp->has_sender)
        return "503 Send MAIL first";
    if (smtp->recipients->len >= RECIPIENT_LIMIT)
        return "452 Too many recipients";
    rest += *rest == '<';
    size_t length = strcspn(rest, "> ");
    if (!length)
        return "501 No address";
    g_ptr_array_add(smtp->recipients, g_utf8_make_valid(rest, (gssize)length));
    return "250 OK";
}

static const char *on_data(WtSmtp *smtp, const char *rest G_GNUC_UNUSED)
{
    if (!smtp->recipients->len)
        return "503 Send RCPT first";
    smtp->state = MESSAGE;
    return "354 End with a line that holds one dot";
}

static const char *take_command(WtSmtp *smtp, const char *line)
{
    static const struct {
        const char *word;
        const char *(*handle)(WtSmtp *smtp, const char *rest);
        const char *reply;
        bool closes;
    } commands[] = {
        { "EHLO", .handle = on_extended_hello },
        { "HELO", .handle = on_hello },
        { "RSET", .handle = on_hello },
        { "AUTH", .handle = on_auth },
        { "MAIL FROM:", .handle = on_sender },
        { "RCPT TO:", .handle = on_recipient },
        { "DATA", .handle = on_data },
        { "NOOP", .reply = "250 OK" },
        { "VRFY", .reply = "252 Any address will do" },
        { "STARTTLS", .reply = "502 web-tester's mail catcher has no TLS; turn it off in the app" },
        { "QUIT", .reply = "221 Bye", .closes = true },
        /* Any web page could send SMTP commands here as the body of an HTTP request. */
        { "Host:", .reply = "421 This is SMTP, not HTTP", .closes = true },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        const char *rest = after_word(line, commands[i].word);
        if (!rest)
            continue;
        if (commands[i].closes)
            smtp->state = CLOSED;
        return commands[i].handle ? commands[i].handle(smtp, rest) : commands[i].reply;
    }
    return "500 Unknown command";
}

static const char *take_message_line(WtSmtp *smtp, const GString *line)
{
    bool dotted = line->str[0] == '.';
    if (!dotted || line->len > 1) {
        smtp->too_big |= smtp->message->len + line->len > (gsize)WT_SMTP_MESSAGE_LIMIT;
        if (!smtp->too_big) {
            g_string_append_len(smtp->message, line->str + dotted, (gssize)line->len - dotted);
            g_string_append(smtp->message, "\r\n");
        }
        return NULL;
    }
    g_autoptr(GBytes) message = g_bytes_new(smtp->message->str, smtp->message->len);
    const char *reply = "250 OK";
    if (smtp->too_big)
        reply = "552 The message is over 25 MB";
    else if (!smtp->deliver((const char *const *)smtp->recipients->pdata, message, smtp->data))
        reply = "452 The mail catcher is full";
    reset(smtp);
    return reply;
}

static const char *take_line(WtSmtp *smtp, GString *line)
{
    if (line->len && line->str[line->len - 1] == '\r')
        g_string_truncate(line, line->len - 1);
    switch (smtp->state) {
    case MESSAGE:
        return take_message_line(smtp, line);
    case AUTH_NAME:
        smtp->state = AUTH_SECRET;
        return "334 UGFzc3dvcmQ6";
    case AUTH_SECRET:
        smtp->state = COMMANDS;
        return "235 Accepted";
    default:
        return take_command(smtp, line->str);
    }
}

bool wt_smtp_feed(WtSmtp *smtp, const char *bytes, size_t size, GString *replies)
{
    while (size && smtp->state != CLOSED) {
        const char *end = memchr(bytes, '\n', size);
        size_t length = end ? (size_t)(end - bytes) : size;
        gsize limit = smtp->state == MESSAGE ? WT_SMTP_MESSAGE_LIMIT : COMMAND_LIMIT;
        if (smtp->line->len + length > limit) {
            g_string_append(replies, "421 The line is too long\r\n");
            smtp->state = CLOSED;
            break;
        }
        g_string_append_len(smtp->line, bytes, (gssize)length);
        if (!end)
            break;
        const char *reply = take_line(smtp, smtp->line);
        if (reply)
            g_string_append_printf(replies, "%s\r\n", reply);
        g_string_truncate(smtp->line, 0);
        bytes += length + 1;
        size -= length + 1;
    }
    return smtp->state != CLOSED;
}
