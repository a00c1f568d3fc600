/* The input is a sitemap. Each address that it gives cleans to one word, which a preset keeps. */
#include "../support/fuzz.h"

#include "base/list.h"
#include "flow/route.h"
#include "project/presets.h"
#include "suite/sitemap.h"

static void check_address(const char *address)
{
    g_autofree char *url = wt_route_clean(address);
    if (!url)
        return;
    const char *path = wt_route_path(url);
    g_assert_null(strstr(path, "{{"));
    g_autoptr(cJSON) lines = wt_preset_parse(path, "urls.txt", NULL);
    if (strlen(path) <= WT_PRESET_LINE_LIMIT)
        g_assert_cmpstr(wt_json_text(wt_json_first(lines), "url"), ==, path);
    g_autofree char *template = wt_route_template(url);
    g_assert_cmpint(*template, ==, '/');
    wt_route_is_page_link(url, url);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_free(fuzz_string(data, 0));
    g_autoptr(GBytes) bytes = g_bytes_new(data, size);
    g_autoptr(GPtrArray) addresses = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) error = NULL;
    g_assert_true(wt_sitemap_parse(bytes, "sitemap.xml", addresses, addresses, &error) == !error);
    wt_sitemap_is_web_page(bytes);
    WT_EACH(const char, address, addresses)
        check_address(address);
    return 0;
}
