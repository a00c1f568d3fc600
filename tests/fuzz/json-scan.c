#include "../support/fuzz.h"

#include "base/json_scan.h"
#include "source/take.h"

/* The scanner must find in valid JSON what the parser finds. */
static void compare(const char *value, const cJSON *parsed, int depth)
{
    g_autofree char *string = wt_json_scan_string(value);
    g_assert_cmpstr(string, ==, cJSON_GetStringValue(parsed));
    if (depth > 20 || !(cJSON_IsArray(parsed) || cJSON_IsObject(parsed)))
        return;
    WtJsonScan scan = wt_json_scan_open(value);
    WT_JSON_EACH(item, parsed) {
        g_assert_true(wt_json_scan_next(&scan));
        compare(scan.value, item, depth + 1);
    }
    g_assert_false(wt_json_scan_next(&scan));
    g_assert_false(scan.failed);
}

/* The input as any JSON, and as V8's counts. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_string(data, size);
    g_autoptr(WtTake) take = wt_take_parse(text);
    for (guint i = 0; i < take->functions->len; i++) {
        const WtCountedFunction *function = &g_array_index(take->functions, WtCountedFunction, i);
        g_assert_cmpuint(function->range_count, >, 0);
        g_assert_cmpuint(function->first_range + function->range_count, <=, take->ranges->len);
    }
    for (guint i = 0; i < take->ranges->len; i++) {
        const WtCountedRange *range = &g_array_index(take->ranges, WtCountedRange, i);
        g_assert_true(range->start >= 0 && range->end >= 0 && range->count >= 0);
    }

    /* The parser takes some text that is no JSON, so it is printed again first. */
    g_autoptr(cJSON) parsed = wt_json_parse(text, "input", NULL);
    g_autofree char *printed = parsed ? cJSON_Print(parsed) : NULL;
    if (printed)
        compare(printed, parsed, 0);
    return 0;
}
