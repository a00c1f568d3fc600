#include "../support/fuzz.h"

#include "project/jsonc.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_text(data, size);
    g_autoptr(cJSON) value = wt_json_new("{args:['a']}");
    g_autofree char *added = wt_jsonc_add(text, "file", false, "servers", "ours", value, NULL);
    if (!added)
        return 0;
    /* No byte is lost. */
    const char *at = added;
    for (const char *byte = text; *byte; byte++, at++)
        g_assert_nonnull(at = strchr(at, *byte));

    /* The result can be read, and has the key. */
    g_autofree char *again = wt_jsonc_add(added, "file", false, "servers", "ours", value, NULL);
    g_assert_cmpstr(again, ==, added);
    return 0;
}
