#include "../support/fuzz.h"

#include "base/list.h"
#include "features/verify/uses.h"

/* The input is a file before an edit and, after a "~", the same file after it. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_text(data, size);
    g_auto(GStrv) sides = g_strsplit(text, "~", 2);
    if (g_strv_length(sides) != 2)
        return 0;
    g_autoptr(WtLines) old = wt_lines_new(sides[0]);
    g_autoptr(WtLines) new = wt_lines_new(sides[1]);
    g_autoptr(GArray) hunks = wt_diff(old, new);
    WtChange change = { .path = size % 2 ? "a.py" : "a.js", .old = old, .new = new };
    change.hunks = hunks;
    WtSourceFile other = { .path = size % 2 ? "b.py" : "b.js", .lines = new };
    g_autoptr(GPtrArray) sources = g_ptr_array_new();
    g_ptr_array_add(sources, &other);

    g_autoptr(GPtrArray) uses = wt_uses_new();
    wt_uses_find(uses, &change, sources);
    WT_EACH(const WtUse, use, uses)
        g_assert_nonnull(strstr(wt_lines_get(new, use->line), use->name));
    return 0;
}
