#include "base/error.h"

G_DEFINE_QUARK(web_tester_error, wt_error)

bool wt_fail(GError **error, WtErrorCode code, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_propagate_error(error, g_error_new_valist(WT_ERROR, (int)code, format, values));
    va_end(values);
    return false;
}

bool wt_fail_with(GError **error, GError **source)
{
    g_propagate_error(error, g_steal_pointer(source));
    return false;
}

bool wt_error_is(const GError *error, WtErrorCode code)
{
    return g_error_matches(error, WT_ERROR, (int)code);
}

WtExit wt_error_exit_status(const GError *error)
{
    if (error->domain != WT_ERROR || error->code == WT_ERROR_TOOL)
        return WT_EXIT_TOOL;
    if (error->code == WT_ERROR_USAGE)
        return WT_EXIT_USAGE;
    return error->code == WT_ERROR_INTERRUPTED ? WT_EXIT_INTERRUPTED : WT_EXIT_FAIL;
}
