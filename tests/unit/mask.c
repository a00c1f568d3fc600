/* Secrets are never forgotten, so each test has its own. */
#include "../support/unit.h"

#include "base/mask.h"

static void test_masks_encoded_forms(void)
{
    wt_mask_add("p@ss w'é/\"<&~");
    static const char *const forms[] = {
        "p@ss w'é/\"<&~",
        "p%40ss%20w'%C3%A9%2F%22%3C%26~",   /* encodeURIComponent */
        "p%40ss+w%27%C3%A9%2F%22%3C%26%7E", /* a form */
        "p@ss%20w'%C3%A9/%22%3C&~",         /* encodeURI */
        "p@ss%20w%27%C3%A9/%22%3C&~",       /* a query in the address bar */
        "p@ss w'é/\\\"<&~",                 /* JSON.stringify */
        "p@ss w'\\u00e9/\\\"<&~",           /* Python's JSON */
        "p@ss w'\\u00e9\\/\\\"<&~",         /* PHP's */
        "p@ss w'é/\\\"\\u003c\\u0026~",     /* Go's */
        "p@ss w'é/\"&lt;&amp;~",            /* outerHTML */
        "p@ss w&#39;é/&quot;&lt;&amp;~",    /* servers' templates */
        "p@ss w&#x27;é/&quot;&lt;&amp;~",
    };
    EACH_ROW(forms) {
        g_autofree char *text = g_strdup_printf("(%s)", *row);
        assert_new_string(wt_mask_text(text), "(" WT_MASK ")");
    }
}

static void test_leaves_no_part_of_overlapping_secrets(void)
{
    wt_mask_add("");
    wt_mask_add("teatime");
    wt_mask_add("teatime123");
    wt_mask_add("123-and-more");
    assert_new_string(wt_mask_text("teatime123, teatime"), WT_MASK ", " WT_MASK);
    assert_new_string(wt_mask_text("teatime123-and-more!"), WT_MASK "!");
    assert_new_string(wt_mask_text("tea time"), "tea time");
}

static void test_clip_leaves_no_half(void)
{
    wt_mask_add("XXXXXXXXXXXXXXXX");
    for (size_t limit = 3; limit < 40; limit++) {
        g_autofree char *clipped = wt_mask_clip("token=XXXXXXXXXXXXXXXX&é", limit);
        g_assert_null(strchr(clipped, 'X'));
        g_assert_cmpuint(strlen(clipped), <=, limit);
        g_assert_true(g_utf8_validate(clipped, -1, NULL));
    }
}

static void test_keeps_keys_kinds_and_paths(void)
{
    wt_mask_add("fill");
    g_autoptr(cJSON) json = wt_json_new("{fill:['fill'],step:{kind:'fill',value:'fill'},screenshot:"
                                        "'01-fill.jpg',evalResult:{kind:'fill'}}");
    wt_mask_json(json, (const char *[]){ "screenshot", "step/kind", NULL });
    assert_json(json, "{`fill`:[`•••`],`step`:{`kind`:`fill`,`value`:`•••`},`screenshot`:`01-fill."
                      "jpg`,`evalResult`:{`kind`:`•••`}}");
}

static void test_any_secret_vanishes(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 200; i++) {
        g_autofree char *middle = random_awkward_text(random);
        g_autofree char *secret = g_strdup_printf("Q%sQ", middle);
        wt_mask_add(secret);
        g_autofree char *quoted = wt_json_quote(secret);
        g_autofree char *encoded = g_uri_escape_string(secret, NULL, FALSE);
        g_autofree char *text = g_strjoin("|", secret, quoted, encoded, NULL);
        assert_new_string(wt_mask_text(text), "•••|\"•••\"|•••");
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/mask/masks-encoded-forms", test_masks_encoded_forms);
    g_test_add_func("/mask/leaves-no-part-of-overlapping-secrets",
                    test_leaves_no_part_of_overlapping_secrets);
    g_test_add_func("/mask/clip-leaves-no-half", test_clip_leaves_no_half);
    g_test_add_func("/mask/keeps-keys-kinds-and-paths", test_keeps_keys_kinds_and_paths);
    g_test_add_func("/mask/any-secret-vanishes", test_any_secret_vanishes);
    return g_test_run();
}
