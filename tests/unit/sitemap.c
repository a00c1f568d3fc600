#include "suite/sitemap.h"

#include <gio/gio.h>

/* "PAGE PAGE | SITEMAP", or the exit status and the error. Takes over bytes. */
static char *describe(GBytes *bytes)
{
    g_autoptr(GBytes) owned = bytes;
    g_autoptr(GPtrArray) pages = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    g_autoptr(GPtrArray) sitemaps = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    g_autoptr(GError) error = NULL;
    if (!wt_sitemap_parse(owned, "s", pages, sitemaps, &error))
        return g_strdup_printf("%d %s", wt_error_exit_status(error), error->message);
    g_autofree char *left = g_strjoinv(" ", (char **)pages->pdata);
    g_autofree char *right = g_strjoinv(" ", (char **)sitemaps->pdata);
    return g_strdup_printf("%s | %s", left, right);
}

static void check(GBytes *bytes, const char *glob)
{
    g_autofree char *got = describe(bytes);
    if (!g_pattern_match_simple(glob, got))
        g_test_fail_printf("%.200s is not %s", got, glob);
}

static GBytes *plain(const char *text)
{
    return g_bytes_new(text, strlen(text));
}

static GBytes *gzipped(const char *text)
{
    g_autoptr(GOutputStream) memory = g_memory_output_stream_new_resizable();
    g_autoptr(GZlibCompressor) zlib = g_zlib_compressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP, 1);
    g_autoptr(GOutputStream) stream = g_converter_output_stream_new(memory, G_CONVERTER(zlib));
    g_assert_true(g_output_stream_write_all(stream, text, strlen(text), NULL, NULL, NULL));
    g_assert_true(g_output_stream_close(stream, NULL, NULL));
    return g_memory_output_stream_steal_as_bytes(G_MEMORY_OUTPUT_STREAM(memory));
}

static void test_forms(void)
{
    static const char *const rows[][2] = {
        { "\xef\xbb\xbf\r\n<?xml version='1.0'?><?xml-stylesheet href='a.xsl'?><urlset>\r\n"
          "<url><loc>\r\n  http://h/a?b=1&amp;c=&#50;&#x33;  </loc></url>"
          "<!-- <url><loc>http://h/old</loc></url> -->"
          "<url><loc><![CDATA[http://h/b?x&y]]></loc><lastmod>2020</lastmod></url></urlset>",
          "http://h/a?b=1&c=23 http://h/b?x&y | " },
        { "<urlset><url><image:image><image:loc>http://h/i.png</image:loc></image:image>"
          "<loc>http://h/a</loc></url><url><loc/></url></urlset>",
          "http://h/a | " },
        { "<s:sitemapindex><s:sitemap><s:loc>http://h/1</s:loc></s:sitemap></s:sitemapindex>",
          " | http://h/1" },
        { "http://h/a\r\n\r\n https://h/b", "http://h/a https://h/b | " },
        { " \n", "1 s: not a sitemap: it is empty" },
        { "Not found", "1 s:1: not a sitemap: neither XML*" },
        { "<urlset><url></urlset x>", "1 s:1: *not a valid character*" },
        { "<rss/>", "1 s:1: not a sitemap: it starts with <rss>*" },
        { "<urlset>\n<url><loc>http://h/?a&b</loc></url></urlset>", "1 s:2: *&amp;*" },
        { "<urlset><url><loc>http://h/a", "1 s:1: *ended unexpectedly*" },
        { "<!DOCTYPE u [<!ENTITY e SYSTEM 'other.txt'>]><urlset><url><loc>&e;</loc></url></urlset>",
          "1 s:1: *not known" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        check(plain(rows[i][0]), rows[i][1]);
        check(gzipped(rows[i][0]), rows[i][1]);
    }
}

static void test_cut_gzip(void)
{
    g_autoptr(GBytes) whole = gzipped("http://h/a\nhttp://h/b\n");
    for (gsize size = 2; size < g_bytes_get_size(whole); size++)
        check(g_bytes_new_from_bytes(whole, 0, size), "1 s: its gzip data is damaged*");
}

static void test_limits(void)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < WT_SITEMAP_URL_LIMIT; i++)
        g_string_append(text, "http://h/\n");
    check(plain(text->str), "http://h/ *");
    check(plain(g_string_append(text, "http://h/")->str), "2 s:50001: *limit of 50,000 URLs");
    g_autofree char *huge = g_strnfill(WT_SITEMAP_BYTE_LIMIT + 1, ' ');
    check(gzipped(huge), "2 s: *limit of 50 MB");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/sitemap/forms", test_forms);
    g_test_add_func("/sitemap/cut-gzip", test_cut_gzip);
    g_test_add_func("/sitemap/limits", test_limits);
    return g_test_run();
}
