#include "../support/fuzz.h"

#include "project/presets.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_text(data, size);
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) entries = wt_preset_parse(text, "urls.txt", &error);
    fuzz_check_outcome(entries, error);
    g_assert_true(!error || g_str_has_prefix(error->message, "urls.txt:"));

    /* Each URL stands on the line that its entry names. */
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    int count = (int)g_strv_length(lines);
    WT_JSON_EACH(entry, entries) {
        int line = wt_json_int(entry, "line");
        const char *url = wt_json_text(entry, "url");
        g_assert_true(*url && line >= 1 && line <= count && strstr(lines[line - 1], url));
        WT_JSON_EACH(pack, wt_json_get(entry, "packs"))
            g_assert_true(*pack->valuestring && strstr(lines[line - 1], pack->valuestring));
    }
    return 0;
}
