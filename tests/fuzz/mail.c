/* The input is a MIME message, and also the HTML of one. */
#include "../support/fuzz.h"

#include "features/mail/extract.h"
#include "features/mail/html.h"
#include "features/mail/message.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *html = fuzz_text(data, size);
    g_autoptr(cJSON) links = cJSON_CreateArray();
    g_autofree char *words = wt_message_read_html(html, links);
    g_assert_true(g_utf8_validate(words, -1, NULL));

    g_autoptr(GBytes) raw = g_bytes_new(data, size);
    g_autoptr(cJSON) message = wt_message_parse(raw);
    g_autofree char *printed = wt_json_print(message);
    g_assert_true(g_utf8_validate(printed, -1, NULL));
    const char *link = wt_extract_link(message, NULL);
    g_assert_true(!link || g_ascii_strncasecmp(link, "http", 4) == 0);
    g_autofree char *code = wt_extract_code(message);
    g_assert_true(!code || *code);
    return 0;
}
