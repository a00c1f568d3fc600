#include "../support/fuzz.h"

#include "base/file.h"
#include "source/complaint.h"
#include "source/rules.h"
#include "source/unwind.h"

/* The input as a style sheet, a component, a script and a compiler's message. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_text(data, size);
    g_autofree char *root = g_dir_make_tmp("wt-XXXXXX", NULL);
    g_autoptr(WtTree) tree = wt_tree_new(root, (const char *const[]){ root, NULL });
    g_autoptr(WtCoverage) coverage = wt_coverage_new(NULL);
    g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
    g_hash_table_add(used, GINT_TO_POINTER(1));
    static const char *const names[] = { "a.css", "a.html" };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = g_build_filename(root, names[i], NULL);
        g_assert_true(g_file_set_contents_full(path, text, -1, 0, 0600, NULL));
        g_autoptr(WtServed) served = wt_served_new_from(tree, names[i], text);
        g_autoptr(WtSheet) sheet = wt_sheet_new(served, true);
        wt_sheet_report(sheet, used, coverage);
        g_free(wt_lines_find_code(wt_tree_read(tree, names[i]), false));
    }
    wt_served_unref(wt_served_new_inline(tree, "/a", text));

    g_autofree char *units = wt_units_new(text);
    g_autoptr(GArray) skipped = g_array_new(FALSE, FALSE, sizeof(WtSpan));
    wt_unwind(units, 0, (int)strlen(units), skipped);
    g_auto(WtComplaint) complaint = { 0 };
    wt_complaint_read(&complaint, tree, text);
    g_assert_true(g_utf8_validate(complaint.summary, -1, NULL));
    wt_file_remove_tree(root);
    return 0;
}
