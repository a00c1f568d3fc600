#include "features/mail/extract.h"
#include "features/mail/message.h"
#include "features/mail/smtp.h"

#define PLAIN "Subject: Hello\r\nContent-Type: text/plain; charset=utf-8\r\n\r\n"
#define HTML "Subject: Hello\r\nContent-Type: text/html; charset=utf-8\r\n\r\n"

static cJSON *parse(const char *text)
{
    g_autoptr(GBytes) raw = g_bytes_new(text, strlen(text));
    return wt_message_parse(raw);
}

static void test_links(void)
{
    static const char *const rows[][2] = {
        { PLAIN "Open http://a.test/verify?t=1.", "http://a.test/verify?t=1" },
        { PLAIN "Confirm [here](http://a.test/c/(1))", "http://a.test/c/(1)" },
        { PLAIN "Home: http://a.test/\nTo confirm, open:\n\n<http://a.test/x/9>\nHelp: "
                "http://a.test/help",
          "http://a.test/x/9" },
        { HTML
          "<a href='http://a.test/'><img src='http://a.test/l.png'></a><!-- <a "
          "href=http://a.test/verify> --><A HREF=\"http://a.test/go?a=1&amp;b=2&copy=3\">Accept"
          "</A><a href=http://a.test/unsubscribe?token=1>Leave</a>",
          "http://a.test/go?a=1&b=2&copy=3" },
        { HTML "<a href=http://a.test/i/1/decline>Decline the invitation</a> <a "
               "href=http://a.test/i/1>Join</a>",
          "http://a.test/i/1" },
        { "Content-Type: text/html\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n"
          "<a href=3D\"http://a.test/act?co=\r\nde=3D12\">Activate</a>",
          "http://a.test/act?code=12" },
        { "Content-Type: multipart/mixed; boundary=b\r\n\r\n--b\r\n"
          "Content-Disposition: attachment; filename=a.txt\r\n\r\nhttp://a.test/verify?token=0\r\n"
          "--b\r\nContent-Transfer-Encoding: base64\r\n\r\naHR0cDovL2EudGVzdC9iNjQ=\r\n--b--\r\n",
          "http://a.test/b64" },
        { HTML "<a href='javascript:verify()'>Verify</a> http://a.test/unsubscribe", NULL },
        { "", NULL },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(cJSON) message = parse(rows[i][0]);
        g_assert_cmpstr(wt_extract_link(message, NULL), ==, rows[i][1]);
    }
}

static void test_codes(void)
{
    static const char *const rows[][2] = {
        { PLAIN "Your code is 048213. It expires in 10 minutes. © 2026", "048213" },
        { PLAIN "Order 123456 is ready. Verification code: 9931", "9931" },
        { PLAIN "Enter this code:\n\n  482 913\n\nCall 555-123-4567", "482913" },
        { PLAIN "Your sign-in code: K7P-2QX", "K7P-2QX" },
        { "Subject: =?utf-8?B?NzcxMjA0IGlzIHlvdXIgY29kZQ==?=\r\n\r\nWelcome", "771204" },
        { HTML "<style>p{color:#123456}</style><p>Your code</p><p><b>65</b>4321</p>", "654321" },
        { "Content-Type: text/plain; charset=iso-8859-1\r\n\r\nSu c\xf3"
          "digo: 5521",
          "5521" },
        { PLAIN "Hi wt123456-1@example.test, see http://a.test/654321 by 2026.", NULL },
        { PLAIN "Thanks for order 482913. Use promo code SAVE20.", NULL },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(cJSON) message = parse(rows[i][0]);
        g_autofree char *code = wt_extract_code(message);
        g_assert_cmpstr(code, ==, rows[i][1]);
    }
}

static bool keep(const char *const *recipients, GBytes *message, void *data)
{
    g_autofree char *all = g_strjoinv(",", (char **)recipients);
    g_string_append_printf(data, "%s|", all);
    g_string_append_len(data, g_bytes_get_data(message, NULL), (gssize)g_bytes_get_size(message));
    return true;
}

static void test_smtp_cut_anywhere(void)
{
    static const char talk[] = "EHLO a\r\nAUTH LOGIN\r\ndQ==\r\ncA==\r\nDATA\r\nmail from:<a@b>\r\n"
                               "RCPT TO: <c@d> NOTIFY=NEVER\r\nRCPT TO:e@f\nDATA\r\n"
                               "..dot\r\n\r\nQUIT\r\n.\r\nQUIT\r\n";
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    g_autoptr(GRegex) codes = g_regex_new("^(?:(\\d{3}) .*|.*)\r\n", G_REGEX_MULTILINE, 0, NULL);
    for (int round = 0; round < 300; round++) {
        g_autoptr(GString) kept = g_string_new(NULL);
        g_autoptr(GString) replies = g_string_new(NULL);
        g_autoptr(WtSmtp) smtp = wt_smtp_new(keep, kept);
        for (size_t at = 0, size; at < strlen(talk); at += size) {
            size = g_rand_int_range(random, 1, 40);
            size = MIN(size, strlen(talk) - at);
            g_assert_cmpint(wt_smtp_feed(smtp, talk + at, size, replies), ==, talk[at + size] != 0);
        }
        g_assert_cmpstr(kept->str, ==, "c@d,e@f|.dot\r\n\r\nQUIT\r\n");
        g_autofree char *seen = g_regex_replace(codes, replies->str, -1, 0, "\\1", 0, NULL);
        g_assert_cmpstr(seen, ==, "250334334235503250250250354250221");
    }
}

static void test_smtp_refuses_http(void)
{
    static const char talk[] = "POST / HTTP/1.1\r\nHost: a\r\n\r\nMAIL FROM:<a@b>\r\n";
    g_autoptr(GString) replies = g_string_new(NULL);
    g_autoptr(WtSmtp) smtp = wt_smtp_new(keep, NULL);
    g_assert_false(wt_smtp_feed(smtp, talk, strlen(talk), replies));
    g_assert_null(strstr(replies->str, "250"));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/mail/links", test_links);
    g_test_add_func("/mail/codes", test_codes);
    g_test_add_func("/mail/smtp-cut-anywhere", test_smtp_cut_anywhere);
    g_test_add_func("/mail/smtp-refuses-http", test_smtp_refuses_http);
    return g_test_run();
}
