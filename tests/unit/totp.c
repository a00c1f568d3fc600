#include "features/factors/totp.h"

#define TWENTY "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ" /* "12345678901234567890" */

static void assert_code(const char *text, gint64 time_s, const char *wanted)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(WtTotpKey) key = wt_totp_key_parse(text, &error);
    g_assert_no_error(error);
    g_autofree char *code = wt_totp_make_code(key, time_s);
    g_assert_cmpstr(code, ==, wanted);
}

/* RFC 6238, appendix B. */
static void test_vectors(void)
{
    static const char *const keys[] = {
        "otpauth://totp/a?digits=8&secret=" TWENTY,
        "otpauth://totp/a?digits=8&algorithm=SHA256&secret=" TWENTY "GEZDGNBVGY3TQOJQGEZA",
        "otpauth://totp/a?digits=8&algorithm=sha512&secret=" TWENTY TWENTY TWENTY "GEZDGNA%3D",
    };
    static const struct {
        gint64 time_s;
        const char *codes[3];
    } rows[] = {
        { 59, { "94287082", "46119246", "90693936" } },
        { 1111111109, { "07081804", "68084774", "25091201" } },
        { 1111111111, { "14050471", "67062674", "99943326" } },
        { 1234567890, { "89005924", "91819424", "93441116" } },
        { 2000000000, { "69279037", "90698825", "38618901" } },
        { 20000000000, { "65353130", "77737706", "47863826" } },
    };
    for (size_t row = 0; row < G_N_ELEMENTS(rows); row++)
        for (size_t key = 0; key < G_N_ELEMENTS(keys); key++)
            assert_code(keys[key], rows[row].time_s, rows[row].codes[key]);
}

static void test_forms(void)
{
    assert_code(TWENTY, 59, "287082");
    assert_code(" gezd gnbv gy3t qojq gezd-gnbv-gy3t-qojq\r\n", 59, "287082");
    assert_code("otpauth://totp/Shop:ada%40example.test?period=60&secret=" TWENTY, 118, "287082");
}

static void test_refusals(void)
{
    static const char *const texts[] = {
        "",
        "287082",
        TWENTY "1",
        "otpauth://hotp/a?secret=" TWENTY,
        "otpauth://totp/a",
        "otpauth://totp/a?period=0&secret=" TWENTY,
        "otpauth://totp/a?digits=12&secret=" TWENTY,
        "otpauth://totp/a?algorithm=MD5&secret=" TWENTY,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(wt_totp_key_parse(texts[i], &error));
        g_assert_true(wt_error_is(error, WT_ERROR_USAGE));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/totp/vectors", test_vectors);
    g_test_add_func("/totp/forms", test_forms);
    g_test_add_func("/totp/refusals", test_refusals);
    return g_test_run();
}
