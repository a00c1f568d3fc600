/* report/listing.h: the run history as `runs list` shows it. */
#pragma once
#include "project/history.h"

typedef struct {
    int limit;           /* of rows; pass rates count every run */
    bool failed;         /* only runs that failed */
    const char *journey; /* only runs of this journey; may be NULL */
} WtListingFilter;

/* {total, runs[], journeys[]} from an array of WtPastRun, newest first. The caller frees. */
cJSON *wt_listing_new(const GPtrArray *history, const WtListingFilter *filter);

void wt_listing_print(GString *text, const cJSON *listing);

/* One line on when and where a run's JSON was made. The caller frees. */
char *wt_listing_describe_origin(const cJSON *json);
