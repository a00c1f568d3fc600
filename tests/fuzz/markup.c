#include "../support/fuzz.h"

#include "features/verify/markup.h"
#include "features/verify/sources.h"
#include "features/verify/writes.h"

/* The input as a style sheet, a template, a route and the body of a request. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_text(data, size);
    g_autoptr(WtLines) lines = wt_lines_new(text);
    for (int line = 1; line <= MIN(lines->count, 2); line++) {
        const char *own = wt_lines_get(lines, line);
        g_autoptr(cJSON) rule = wt_markup_read_rule(lines, line);
        g_assert_cmpint(wt_json_int(rule, "width"), >=, 0);
        g_assert_cmpint(wt_markup_find_element(lines, line, "script|style"), <=, line);
        g_autoptr(cJSON) texts = wt_markup_list_texts(own, line % 2);
        WT_JSON_EACH(found, texts)
            g_assert_nonnull(strstr(own, found->valuestring));
    }
    wt_source_route_matches(text, "/a/b?c", false);
    WtOutgoing post = { WT_OUTGOING_CALL, "POST", "http://127.0.0.1/graphql", .body = text };
    g_assert_true(wt_outgoing_may_write(&post) || strchr(text, '{'));
    return 0;
}
