#include "features/factors/totp.h"

#include "base/text.h"

#include <string.h>

#define ALPHABET "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"
/* Sites give at least 80 bits. A shorter text is rather a code or a label. */
#define SHORTEST_KEY 16

static bool read_base32(WtTotpKey *key, const char *text, GError **error)
{
    g_autoptr(GRegex) filler = g_regex_new("[\\s\\x{a0}=-]", 0, 0, NULL);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *bare = g_regex_replace_literal(filler, valid, -1, 0, "", 0, NULL);
    key->base32 = g_ascii_strup(bare, -1);
    size_t length = strspn(key->base32, ALPHABET);
    if (key->base32[length] || length < SHORTEST_KEY)
        return wt_fail(error, WT_ERROR_USAGE,
                       "is no authenticator key: that is %d or more of A-Z and 2-7, or an "
                       "otpauth:// address",
                       SHORTEST_KEY);
    return true;
}

static bool read_hash(WtTotpKey *key, const char *name, GError **error)
{
    static const struct {
        const char *name;
        GChecksumType type;
    } hashes[] = { { "SHA1", G_CHECKSUM_SHA1 },
                   { "SHA256", G_CHECKSUM_SHA256 },
                   { "SHA512", G_CHECKSUM_SHA512 } };
    for (size_t i = 0; i < G_N_ELEMENTS(hashes); i++) {
        if (g_ascii_strcasecmp(name, hashes[i].name) == 0) {
            key->hash = hashes[i].type;
            return true;
        }
    }
    return wt_fail(error, WT_ERROR_USAGE, "has an algorithm other than SHA1, SHA256 or SHA512");
}

static bool read_address(WtTotpKey *key, const char *address, GError **error)
{
    const char *query = strchr(address, '?');
    g_autoptr(GHashTable) values =
        g_uri_parse_params(query ? query + 1 : "", -1, "&",
                           G_URI_PARAMS_CASE_INSENSITIVE | G_URI_PARAMS_WWW_FORM, NULL);
    const char *secret = values ? g_hash_table_lookup(values, "secret") : NULL;
    if (!secret || !g_regex_match_simple("^otpauth://totp[/?]", address, G_REGEX_CASELESS, 0))
        return wt_fail(error, WT_ERROR_USAGE, "is no otpauth://totp/ address with a secret");
    const char *hash = g_hash_table_lookup(values, "algorithm");
    const char *digits = g_hash_table_lookup(values, "digits");
    const char *period = g_hash_table_lookup(values, "period");
    if (digits && !wt_text_to_int(digits, 6, 9, &key->digits))
        return wt_fail(error, WT_ERROR_USAGE, "needs from 6 to 9 digits");
    if (period && !wt_text_to_int(period, 1, 300, &key->period_s))
        return wt_fail(error, WT_ERROR_USAGE, "needs a period from 1 to 300 seconds");
    return (!hash || read_hash(key, hash, error)) && read_base32(key, secret, error);
}

WtTotpKey *wt_totp_key_parse(const char *text, GError **error)
{
    g_autoptr(WtTotpKey) key = g_new(WtTotpKey, 1);
    *key = (WtTotpKey){ .hash = G_CHECKSUM_SHA1, .digits = 6, .period_s = 30 };
    g_autofree char *trimmed = g_strstrip(g_strdup(text));
    bool valid = strstr(trimmed, "://") ? read_address(key, trimmed, error)
                                        : read_base32(key, trimmed, error);
    return valid ? g_steal_pointer(&key) : NULL;
}

void wt_totp_key_free(WtTotpKey *key)
{
    g_free(key->base32);
    g_free(key);
}

static GByteArray *decode_base32(const char *text)
{
    GByteArray *bytes = g_byte_array_new();
    guint bits = 0;
    int count = 0;
    for (; *text; text++) {
        bits = (bits & 0xff) << 5 | (guint)strcspn(ALPHABET, (char[]){ *text, 0 });
        count += 5;
        if (count >= 8) {
            count -= 8;
            g_byte_array_append(bytes, &(guint8){ (guint8)(bits >> count) }, 1);
        }
    }
    return bytes;
}

char *wt_totp_make_code(const WtTotpKey *key, gint64 time_s)
{
    g_autoptr(GByteArray) secret = decode_base32(key->base32);
    guint64 counter = GUINT64_TO_BE((guint64)(time_s / key->period_s));
    g_autoptr(GHmac) hmac = g_hmac_new(key->hash, secret->data, secret->len);
    g_hmac_update(hmac, (const guchar *)&counter, sizeof counter);
    guint8 digest[64];
    gsize size = sizeof digest;
    g_hmac_get_digest(hmac, digest, &size);

    /* The last four bits say where the 31 bits of the code are (RFC 4226, section 5.3). */
    guint32 number;
    memcpy(&number, digest + (digest[size - 1] & 0xf), sizeof number);
    g_autofree char *all = g_strdup_printf("%010u", GUINT32_FROM_BE(number) & 0x7fffffff);
    return g_strdup(all + strlen(all) - key->digits);
}
