#include "../support/unit.h"

#include "base/url.h"

#define BASE "http://localhost:3000"

static void test_resolves_what_people_type(void)
{
    static const char *const rows[][2] = {
        { "/cart?a=1#top", BASE "/cart?a=1#top" },
        { "cart", BASE "/cart" },
        { "httpbin", BASE "/httpbin" },
        { "/a/../../b", BASE "/b" },
        { "/a%2Fb?q=a%26b", BASE "/a%2Fb?q=a%26b" },
        { "/go?to=http://shop.test/", BASE "/go?to=http://shop.test/" },
        { "wiki:Home", BASE "/wiki:Home" },
        { "//shop.test/x", BASE "/shop.test/x" },
        { "/\\shop.test/x", BASE "/shop.test/x" },
        { " //shop.test/x", BASE "/shop.test/x" },
        { "localhost:5173/cart", "http://localhost:5173/cart" },
        { "127.0.0.1", "http://127.0.0.1" },
        { "[::1]:8080", "http://[::1]:8080" },
        { "HTTPS://shop.test", "HTTPS://shop.test" },
        { "about:blank", "about:blank" },
    };
    EACH_ROW(rows)
        assert_new_string(wt_url_resolve(BASE, (*row)[0], NULL), (*row)[1]);

    static const char *const refused[] = { "ftp://shop.test/", "htp://localhost", "http://",
                                           "http://a b/", "localhost:99999" };
    g_autoptr(GError) error = NULL;
    EACH_ROW(refused) {
        g_assert_null(wt_url_resolve(BASE, *row, &error));
        assert_refused(error, "is not a web address");
    }
}

static void test_path_stays_on_its_host(void)
{
    static const char *const parts[] = { "/", "/", "\\", ".",  "..",  "@",         ":", "?",
                                         "#", " ", "\t", "\n", "%2f", "shop.test", NULL };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 2000; i++) {
        g_autofree char *path = random_text(random, parts, 6);
        g_autofree char *url = wt_url_is_absolute(path) ? NULL : wt_url_resolve(BASE, path, NULL);
        if (url && !(g_str_has_prefix(url, BASE) && strchr("/?#", url[strlen(BASE)])))
            g_test_fail_printf("%s became %s", path, url);
    }
}

static void test_origins_are_the_browsers(void)
{
    static const char *const rows[][2] = {
        { "HTTP://Shop.Test:80/a", "http://shop.test" },
        { "https://user:pass@shop.test:443?q", "https://shop.test" },
        { "https://shop.test:80", "https://shop.test:80" },
        { "http://[::1]:8080/", "http://[::1]:8080" },
        { "http://bücher.test/", "http://xn--bcher-kva.test" },
        { "http://shop.test/100%?[]", "http://shop.test" },
        { "http://shop.test\\@localhost:3000/", "http://shop.test" },
        { "about:blank", NULL },
        { "file:///index.html", NULL },
    };
    EACH_ROW(rows)
        assert_new_string(wt_url_origin((*row)[0]), (*row)[1]);
    g_assert_false(wt_url_same_origin("about:blank", "about:blank"));
    g_assert_false(wt_url_same_origin(BASE, BASE "0"));
    g_assert_cmpstr(wt_url_shorten(BASE "/a?b", BASE "/c"), ==, "/a?b");
    g_assert_cmpstr(wt_url_shorten(BASE "0/a", BASE), ==, BASE "0/a");
}

static void test_knows_loopback(void)
{
    static const char *const local[] = { BASE, "https://app.localhost/", "http://127.8.0.1",
                                         "ws://[::1]:1" };
    static const char *const other[] = { "http://localhost.shop.test", "http://127.0.0.1.shop.test",
                                         "http://localhost@shop.test",
                                         "http://shop.test/localhost" };
    EACH_ROW(local)
        g_assert_true(wt_url_is_loopback(*row));
    EACH_ROW(other)
        g_assert_false(wt_url_is_loopback(*row));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/url/resolves-what-people-type", test_resolves_what_people_type);
    g_test_add_func("/url/path-stays-on-its-host", test_path_stays_on_its_host);
    g_test_add_func("/url/origins-are-the-browsers", test_origins_are_the_browsers);
    g_test_add_func("/url/knows-loopback", test_knows_loopback);
    return g_test_run();
}
