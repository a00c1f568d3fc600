/* features/health/checks.h: the names of checks, categories, severities and sizes. Any thread. */
#pragma once
#include "flow/device.h"

#define WT_HEALTH_GATES "high|medium|never"

typedef enum {
    WT_SEVERITY_LOW,
    WT_SEVERITY_MEDIUM,
    WT_SEVERITY_HIGH,
    WT_SEVERITY_NEVER, /* a gate that no finding reaches */
} WtSeverity;

/* Any other name, and NULL, is high. */
WtSeverity wt_severity_parse(const char *name);

/* That of an object's `severity`. */
WtSeverity wt_severity_of(const cJSON *finding);

extern const char *const wt_health_categories[]; /* ends with NULL */

typedef struct {
    const char *name, *category, *recommendation;
} WtCheck;

/* Static. A name that is not in the table is one of axe-core's rules. */
const WtCheck *wt_check_get(const char *name);

/* A WtDevice for each of names, which may hold comma lists: one of the five sizes, "all",
 * WIDTHxHEIGHT or a device. Without any it is the five. custom is the config's `devices`. The
 * caller frees the array. */
GPtrArray *wt_health_list_sizes(const char *const *names, const cJSON *custom, GError **error);
