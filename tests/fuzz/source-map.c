#include "../support/fuzz.h"

#include "source/source_map.h"

static bool is_ignored(const WtOriginalSource *source)
{
    return source->ignored;
}

static void collect(const WtMapping *mapping, void *all)
{
    g_array_append_vals(all, mapping, 1);
}

static void check_mappings(const WtSourceMap *map)
{
    for (guint i = 0; i < map->sources->len; i++)
        g_free(wt_original_source_read(map->sources->pdata[i]));
    g_autoptr(GArray) mappings = g_array_new(FALSE, FALSE, sizeof(WtMapping));
    wt_source_map_each(map, collect, mappings);
    for (guint i = 0; i < mappings->len; i++) {
        const WtMapping *at = &g_array_index(mappings, WtMapping, i);
        g_assert_true(at->source >= -1 && at->source < (int)map->sources->len);
        g_assert_true(at->line >= 0 && at->column >= 0);
        g_assert_true(at->source < 0 || (at->source_line >= 0 && at->source_column >= 0));
        g_assert_true(i == 0 || at[-1].line < at->line ||
                      (at[-1].line == at->line && at[-1].column <= at->column));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_string(data, size);
    g_autofree char *url = wt_source_map_url_in(text);
    g_autofree char *inlined = url ? wt_source_map_decode_data_url(url) : NULL;

    g_autoptr(GError) error = NULL;
    g_autoptr(WtSourceMap) map = wt_source_map_parse(inlined ? inlined : text, is_ignored, &error);
    g_assert_true(!map != !error);
    if (map)
        check_mappings(map);
    return 0;
}
