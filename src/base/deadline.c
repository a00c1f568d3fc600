#include "base/deadline.h"

WtDeadline wt_deadline_in(int ms)
{
    return (WtDeadline){ g_get_monotonic_time() + ms * G_TIME_SPAN_MILLISECOND, ms };
}

WtDeadline wt_deadline_within(const WtDeadline *outer, int ms)
{
    WtDeadline inner = wt_deadline_in(ms);
    return inner.end < outer->end ? inner : *outer;
}

bool wt_deadline_passed(const WtDeadline *deadline)
{
    return g_get_monotonic_time() >= deadline->end;
}

int wt_deadline_left_ms(const WtDeadline *deadline)
{
    gint64 left = (deadline->end - g_get_monotonic_time()) / G_TIME_SPAN_MILLISECOND;
    return (int)MAX(left, 0);
}

double wt_now_ms(void)
{
    gint64 whole = g_get_real_time() / G_TIME_SPAN_MILLISECOND;
    return (double)whole;
}

char *wt_now_iso(void)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *seconds = g_date_time_format(now, "%FT%T");
    return g_strdup_printf("%s.%03dZ", seconds, g_date_time_get_microsecond(now) / 1000);
}
