/* A connection gives the same replies and mail however its bytes are cut. */
#include "../support/fuzz.h"

#include "features/mail/smtp.h"

static bool deliver(const char *const *recipients, GBytes *message, void *transcript)
{
    g_assert_nonnull(recipients[0]);
    g_string_append_printf(transcript, "[%s %u]", recipients[0], g_bytes_hash(message));
    return true;
}

static char *converse(const char *bytes, size_t size, size_t piece)
{
    GString *transcript = g_string_new(NULL);
    g_autoptr(WtSmtp) smtp = wt_smtp_new(deliver, transcript);
    for (size_t at = 0; at < size; at += piece)
        if (!wt_smtp_feed(smtp, bytes + at, MIN(piece, size - at), transcript))
            break;
    return g_string_free(transcript, FALSE);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *whole = converse((const char *)data, size, size);
    g_autofree char *cut = converse((const char *)data, size, 1 + size % 7);
    g_assert_cmpstr(whole, ==, cut);
    return 0;
}
