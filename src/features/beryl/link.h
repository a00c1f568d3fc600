/* features/beryl/link.h: a journey's `remote`, which ties it to a cloud test:
 *   id      the test
 *   cloud   a digest of the cloud's plan at the last pull or push
 *   local   a digest of the journey's own steps at that time
 *   job     in place of those, the job that was asked to write a test from it */
#pragma once
#include "features/beryl/beryl.h"

/* Where in Beryl a bridge command works. NULL leaves the choice to its CLI. */
typedef struct {
    const WtProject *project;
    const char *workspace_id;
    const char *project_id;
} WtCloud;

/* Runs Beryl's CLI with words, which end with NULL, and returns the JSON that it prints; the caller
 * frees. A failure has the code that gives Beryl's own exit status. */
cJSON *wt_cloud_ask(const WtCloud *cloud, const char *const *words, const char *input,
                    GError **error);

/* The same call, for a caller that reads a failure's output too. */
WtBerylReply *wt_cloud_call(const WtCloud *cloud, const char *const *words, const char *input,
                            GError **error);

/* Sets the error of a call that failed, and returns false. */
bool wt_cloud_fail(const char *const *words, const WtBerylReply *reply, GError **error);

/* The array of records that "GROUP list …" prints. The caller frees. */
cJSON *wt_cloud_list(const WtCloud *cloud, const char *const *words, GError **error);

/* The test's current ActionPlan. The caller frees. */
cJSON *wt_cloud_read_plan(const WtCloud *cloud, const char *id, GError **error);

/* Whether a journey's key is for this machine alone, so that a pull keeps it. */
bool wt_link_is_local_key(const char *key);

/* Records that journey and plan agree now. */
void wt_link_set(cJSON *journey, const char *id, const cJSON *plan);

/* Layout, the order of keys and null members count for nothing. */
bool wt_link_journey_changed(const cJSON *journey);
bool wt_link_cloud_changed(const cJSON *journey, const cJSON *plan);
