#include "flow/route.h"

static void check_pairs(char *(*convert)(const char *), const char *const (*rows)[2], size_t count)
{
    for (size_t i = 0; i < count; i++) {
        g_autofree char *got = convert(rows[i][0]);
        g_assert_cmpstr(got, ==, rows[i][1]);
    }
}

static void check_all(bool (*judge)(const char *), bool expected, const char *list)
{
    g_auto(GStrv) items = g_strsplit(list, "|", 0);
    for (char **item = items; *item; item++)
        if (judge(*item) != expected)
            g_test_fail_printf("%s should be %d", *item, expected);
}

static void test_templates(void)
{
    static const char *const rows[][2] = {
        { "http://h", "/" },
        { "http://h:3000/?page=2", "/" },
        { "/products/12/?tab=1", "/products/:id" },
        { "/u/0F8FAD5B-D9CB-469F-A165-70867728950E/edit", "/u/:id/edit" },
        { "/commit/abcdefabcdef", "/commit/:id" },
        { "/commit/abcdefabcde", "/commit/abcdefabcde" },
        { "/p/mug-123", "/p/:id" },
        { "/p/mug-12", "/p/mug-12" },
        { "/blog/best-of-2024-list", "/blog/:id" },
        { "/v2/a%2020", "/v2/a%2020" },
        { "/docs#part-1234", "/docs" },
        { "/app/#/users/7?tab=1", "/app/#/users/:id" },
    };
    check_pairs(wt_route_template, rows, G_N_ELEMENTS(rows));
}

static void test_cleaning(void)
{
    static const char *const rows[][2] = {
        { "HTTP://User:pw@Host:80?a=1", "http://host/?a=1" },
        { "http://h/a b/é#part", "http://h/a%20b/%C3%A9" },
        { "http://h/?t={{secret.KEY}}", "http://h/?t=%7B%7Bsecret.KEY%7D%7D" },
        { "http://h/#/a#pack=x", "http://h/#/a%23pack=x" },
        { "http://h/#/", "http://h/" },
        { "http://h/100%\n`x`", "http://h/100%%0A%60x%60" },
        { "mailto:a@example.test", NULL },
        { "ftp://h/", NULL },
        { "/path", NULL },
    };
    check_pairs(wt_route_clean, rows, G_N_ELEMENTS(rows));
}

static void test_subtrees(void)
{
    g_assert_true(wt_route_is_within("http://h/docs", "http://h/docs/"));
    g_assert_true(wt_route_is_within("http://h/docs/a", "http://h/docs?x=1"));
    g_assert_true(wt_route_is_within("http://h/docs/a", "http://h/docs/index.html"));
    g_assert_true(wt_route_is_within("http://h/any", "http://h"));
    g_assert_false(wt_route_is_within("http://h/docs-old", "http://h/docs"));
    g_assert_false(wt_route_is_within("http://h/", "http://h/docs"));
    g_assert_false(wt_route_is_within("http://h:81/docs", "http://h/docs"));
}

static void test_risky_addresses(void)
{
    check_all(wt_route_is_risky, true,
              "/logout|/user/log-out|/users/sign_out|/api/auth/signout|/Account/LogOff|/doLogout|"
              "/wp-login.php?action=logout&n=1|/?logout|/%6Cogout|/#/logout|/abmelden|"
              "/admin/auth/user/1/delete/|/deleteUser?id=1|/delete_item.php|/posts?do=del&id=1|"
              "/account/delete-my-user-account|/user-delete/3|/my-saved-card-remove|"
              "/cart/remove/2|/orders/7/cancel|/mail/unsubscribe?u=1|/index.php?delete=4");
    check_all(wt_route_is_risky, false,
              "/|/login|/blog/outdoors|/blog-outline|/catalog/outlet|/design-outline|"
              "/blog/how-to-remove-wine-stains|/deleted-scenes|/costa-del-sol|/shop/trash-can|"
              "/cancellation-policy|/eraser|http://delete.example.test/");
}

static void test_risky_labels(void)
{
    check_all(wt_route_label_is_risky, true,
              "Log out|SIGN OUT|Sign out (ada)|ada · Logout|Delete|🗑 Delete this post|"
              "Permanently delete it|Yes, delete|Close my account|Konto löschen|Déconnexion|退出");
    check_all(
        wt_route_label_is_risky, false,
        "|Log in|Cancel|Deleted scenes|How to remove wine stains|Blog outline|Catalog outlet");
}

static bool is_page(const char *url)
{
    return wt_route_is_page_link(url, NULL);
}

static void test_addresses_to_leave_alone(void)
{
    check_all(is_page, false,
              "/comment.php?action=unapprovecomment&c=1|/x?_wpnonce=1a2b|/x?a=1&csrfToken=z|"
              "/f?X-Amz-Signature=1|/f?sig=1|/course?sesskey=a|/in/eyJhbGciOiJIUzI1NiJ9.e30.x|"
              "/admin/reset-database|/orders/7/refund|/users/ada/ban|/ban/ada|/banUser?id=1|"
              "/jobs/7/run|/posts/7/archive/|/?add-to-cart=7|/x?do=frobnicate|/cache_clear.php|"
              "/notifications/mark-all-read|/#/users/7/suspend|/docs/7/publish|/logout|"
              "/admin/faq/shipping/unpublish");
}

static void test_addresses_to_read(void)
{
    check_all(is_page, true,
              "/|/?do=dashboard|/refund-policy|/archive|/archive/2024|/install|/docs/reset|/"
              "banners|/stars|"
              "/post.php?post=1&action=edit|/items?pageToken=abc|/settings/tokens|/design?page=2|"
              "/admin/auth/user/add/|/admin/auth/user/1/change/|/ada/tea/issues?state=closed|"
              "/edit-comments.php?comment_status=spam|/blog/reset-your-router-in-five-steps");
}

static void test_command_labels(void)
{
    check_all(wt_route_label_is_command, true,
              "Reset database|Refund|Ban|🚫 Ban user|Unapprove|Mark all as read|Add to cart|Save|"
              "Cancel order|Yes, publish|Run now|Log in as ada|Delete");
    check_all(wt_route_label_is_command, false,
              "|Refund policy|Banners|Cancel|Archive|Add user|Edit|Settings|Clear all filters|"
              "Updates|Start here|Run a faster site with these ten small tricks|Drop-in parts");
}

static void test_page_names(void)
{
    g_assert_true(wt_route_is_named_by("http://h/our-prices/", "Our prices"));
    g_assert_false(wt_route_is_named_by("http://h/x/7", "7"));
    g_assert_false(wt_route_is_named_by("http://h/sync", "Sync"));
}

static void test_sign_in(void)
{
    g_assert_true(wt_route_met_sign_in("/settings", "http://h/user/login?next=/settings"));
    g_assert_true(wt_route_met_sign_in("/settings", "http://h/Login.aspx"));
    g_assert_false(wt_route_met_sign_in("/login", "http://h/login/"));
    g_assert_false(wt_route_met_sign_in("/a", "http://h/b?from=/login"));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/route/templates", test_templates);
    g_test_add_func("/route/cleaning", test_cleaning);
    g_test_add_func("/route/subtrees", test_subtrees);
    g_test_add_func("/route/risky-addresses", test_risky_addresses);
    g_test_add_func("/route/risky-labels", test_risky_labels);
    g_test_add_func("/route/addresses-to-leave-alone", test_addresses_to_leave_alone);
    g_test_add_func("/route/addresses-to-read", test_addresses_to_read);
    g_test_add_func("/route/command-labels", test_command_labels);
    g_test_add_func("/route/page-names", test_page_names);
    g_test_add_func("/route/sign-in", test_sign_in);
    return g_test_run();
}
