#include "../support/unit.h"

#include "base/mask.h"
#include "base/private.h"

/* Each text has its private part between « and ». */
static void test_masks_by_place_and_form(void)
{
    static const char *const texts[] = {
        "http://me:«p@ss»@host/a",
        "cannot reach redis://:«pw»@db:6379",
        "/cb?a=1&access_token=«abc»&b=2",
        "<a href=\"/cb?a=1&amp;api_key=«abc»\">",
        "/cb?x=1#id_token=«abc»&token_type=bearer",
        "/login?next=%2Fa%3Ftoken%3D«abc»",
        "/cb?code=«4f9a8b7c6d5e4f3a2b1c»&state=x",
        "at f (http://h/app.js?token=«abc»:12:3)",
        "cannot load http://h/?token=«abc»: refused",
        "client_secret=«abc»&user%5Bpassword%5D=«x»",
        "{\"accessToken\":\"«a1b2c3»\",\"name\":\"Ada\"}",
        "{\\\"refresh_token\\\": \\\"«only-letters-here»\\\"}",
        "{token: \"«a1\\/b2c3»\"}",
        "started with API_TOKEN=«a1b2c3d4» on 3000",
        "Authorization: Bearer «abcdef123456»",
        "got «eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln» back",
        "<input name=\"csrfmiddlewaretoken\" type=\"hidden\" value=\"«a1b2c3»\">",
        "/accounts/reset/MQ/«c4x9z1-0f3a5b7c9d1e2f4a6b8c»/",
    };
    EACH_ROW(texts) {
        g_autoptr(GRegex) marked = g_regex_new("«(.*?)»", 0, 0, NULL);
        g_autofree char *text = g_regex_replace(marked, *row, -1, 0, "\\1", 0, NULL);
        g_autofree char *masked = g_regex_replace(marked, *row, -1, 0, WT_MASK, 0, NULL);
        assert_new_string(wt_mask_text(text), masked);
        assert_new_string(wt_mask_text(masked), masked);
    }
}

static void test_leaves_ordinary_text(void)
{
    static const char *const texts[] = {
        "http://localhost:3000/?mail=a@b.test",
        "/search?key=name&code=SAVE10&max_tokens=100&token_type=bearer",
        "fill:#token=abc",
        "http://me:{{secret.PW}}@host/?token={{secret.T}}",
        "SyntaxError: Unexpected token: identifier",
        "{\"password\":\"required\",\"token\":\"is not valid\"}",
        "const token = readToken2(request);",
        "fetch(`/a?token=${token}`, { credentials: 'same-origin' })",
        "/orders/3f2a91c0-1b2c-4d5e-8f90-123456789abc",
        "Basic authentication failed",
    };
    EACH_ROW(texts)
        assert_new_string(wt_mask_text(*row), *row);
}

static void test_remembers_a_token(void)
{
    g_autoptr(cJSON) json =
        wt_json_new("{title:'Hi 9z8y7x6w5v4u3t2s1r',url:'/?token=9z8y7x6w5v4u3t2s1r',"
                    "value:{apiKey:'k1k2k3',key:'Enter'}}");
    wt_mask_json(json, NULL);
    g_assert_cmpstr(wt_json_text(json, "title"), ==, "Hi " WT_MASK);
    g_assert_cmpstr(wt_json_text(json, "value.apiKey"), ==, WT_MASK);
    g_assert_cmpstr(wt_json_text(json, "value.key"), ==, "Enter");
}

static void test_tells_private_variables(void)
{
    static const struct {
        const char *name, *value;
        bool is_private;
    } variables[] = {
        { "DATABASE_URL", "postgres://app:app@db/shop", true },
        { "ConnectionStrings__Shop", "Server=db;User Id=sa;Password=horse;", true },
        { "DATABASE", "host=db user=app password=horse", true },
        { "STRIPE_KEY", "a1b2c3d4", true },
        { "SESSION_SECRET", "keyboard cat runs", true },
        { "SLACK_WEBHOOK_URL", "https://hooks.example/T1/B2/x", true },
        { "DB_PASSWORD", "postgres", false },
        { "TOKEN_LIFETIME", "3600000", false },
        { "TOKEN_URL", "https://id.example/token", false },
        { "NEXT_PUBLIC_MAP_KEY", "a1b2c3d4", false },
        { "PWD", "/home/me/project2", false },
        { "NODE_ENV", "development", false },
    };
    EACH_ROW(variables)
        g_assert_cmpint(wt_is_private_variable(row->name, row->value), ==, row->is_private);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/tokens/masks-by-place-and-form", test_masks_by_place_and_form);
    g_test_add_func("/tokens/leaves-ordinary-text", test_leaves_ordinary_text);
    g_test_add_func("/tokens/remembers-a-token", test_remembers_a_token);
    g_test_add_func("/tokens/tells-private-variables", test_tells_private_variables);
    return g_test_run();
}
