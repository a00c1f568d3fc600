/* What the targets in tests/fuzz share. NAME.txt holds the seeds of NAME.c, one on each line, with
 * \n, \r, \t and \\ as escapes. */
#pragma once
#include "base/error.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The input up to its first NUL. The caller frees. GLib's complaints become crashes from here on.
 */
static inline char *fuzz_string(const uint8_t *data, size_t size)
{
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    return g_strndup(size ? (const char *)data : "", size);
}

/* The same as valid UTF-8, which is all that wt_file_read_text lets through. */
static inline char *fuzz_text(const uint8_t *data, size_t size)
{
    g_autofree char *bytes = fuzz_string(data, size);
    return g_utf8_make_valid(bytes, -1);
}

/* A parser gives a result, or else an error that says something and means exit status 2. */
static inline void fuzz_check_outcome(const void *result, const GError *error)
{
    g_assert_true(!result != !error);
    g_assert_true(!error || (wt_error_is(error, WT_ERROR_USAGE) && *error->message));
}
