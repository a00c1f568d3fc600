/* features/factors/totp.h: the codes of an authenticator app, after RFC 6238. */
#pragma once
#include "base/error.h"

typedef struct {
    char *base32; /* in upper case, without spaces or padding */
    GChecksumType hash;
    int digits, period_s;
} WtTotpKey;

/* Reads base32 as sites show it, in any case and in groups, or an otpauth:// address. The error
 * reads on from the key's name, and never quotes it. */
WtTotpKey *wt_totp_key_parse(const char *text, GError **error);
void wt_totp_key_free(WtTotpKey *key);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtTotpKey, wt_totp_key_free)

/* The code at a time in seconds since 1970. The caller frees. */
char *wt_totp_make_code(const WtTotpKey *key, gint64 time_s);
