/* The input is a server's log, and then its reply. */
#include "../support/fuzz.h"

#include "source/trace.h"

static void check(const cJSON *exception)
{
    const char *message = wt_json_string(exception, "message");
    g_assert_true(message && g_utf8_validate(message, -1, NULL) && !strchr(message, '\n'));
    WT_JSON_EACH(frame, wt_json_get(exception, "frames")) {
        g_assert_nonnull(wt_json_string(frame, "file"));
        g_assert_cmpint(wt_json_int(frame, "line"), >=, 0);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_text(data, size);
    g_autoptr(cJSON) logged = wt_trace_read_log(text);
    WT_JSON_EACH(exception, logged)
        check(exception);
    g_autoptr(cJSON) shown = wt_trace_read_reply(text);
    if (shown)
        check(shown);
    return 0;
}
