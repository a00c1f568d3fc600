/* base/deadline.h: the time limit that travels with a blocking call. A plain value. */
#pragma once
#include <glib.h>
#include <stdbool.h>

#define WT_HOUR_MS 3600000

typedef struct {
    gint64 end; /* on g_get_monotonic_time()'s clock */
    int limit_ms;
} WtDeadline;

WtDeadline wt_deadline_in(int ms);

/* Ends after ms, or with outer if that is sooner. */
WtDeadline wt_deadline_within(const WtDeadline *outer, int ms);

bool wt_deadline_passed(const WtDeadline *deadline);

/* Never negative. */
int wt_deadline_left_ms(const WtDeadline *deadline);

/* Milliseconds since the epoch. */
double wt_now_ms(void);

/* ISO 8601 in UTC, to the millisecond. The caller frees. */
char *wt_now_iso(void);
