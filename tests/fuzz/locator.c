#include "../support/fuzz.h"

#include "flow/literal.h"
#include "flow/locator.h"
#include "flow/selector.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_text(data, size);
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) parts = cJSON_CreateArray();
    bool parsed = wt_locator_parse(text, parts, &error);
    fuzz_check_outcome(parsed ? parts : NULL, error);

    g_autofree char *sent = wt_json_print(parts);
    g_assert_true(g_utf8_validate(sent, -1, NULL));

    /* No "=" or ">>" inside a whole locator may end it. */
    g_assert_true(!parsed || !*wt_locator_find_end(text, true));

    /* As an inserted value, the same text is no syntax at all. */
    g_autofree char *value = wt_literal_protect(text);
    g_autofree char *around = g_strdup_printf("getByText('%s').first()", value);
    g_autoptr(cJSON) two = wt_selector_parse(around, NULL);
    g_assert_cmpint(cJSON_GetArraySize(two), ==, 2);
    return 0;
}
