#include "../support/fuzz.h"

#include "flow/literal.h"
#include "flow/selector.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_text(data, size);
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) parts = wt_selector_parse(text, &error);
    fuzz_check_outcome(parts, error);

    /* The browser answers a message that is not UTF-8 with an error that names no call. */
    g_autofree char *sent = wt_json_print(parts);
    g_assert_true(g_utf8_validate(sent, -1, NULL));

    const char *end = wt_selector_find_end(text);
    g_assert_true(!end || *end == '=');

    /* As an inserted value, the same text is no syntax at all. */
    g_autofree char *value = wt_literal_protect(text);
    g_autofree char *around = g_strdup_printf("li:has-text('%s') >> text=\"%s\"", value, value);
    g_autoptr(cJSON) two = wt_selector_parse(around, NULL);
    g_assert_cmpint(cJSON_GetArraySize(two), ==, 2);
    return 0;
}
