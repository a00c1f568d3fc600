/* flow/plan.h: Beryl's ActionPlans as journeys, and back. No I/O; the caller owns each result. */
#pragma once
#include "base/json.h"

/* Takes any journey file's JSON, and returns a journey whose steps are all strings. A journey with
 * no step object and no plan field comes back as a copy. Otherwise:
 *   url       with none given, is taken from an opening goto, else is "/"
 *   account   is the plan's auth_label, or "default" for requires_auth alone
 *   session   is false where the plan starts signed out, whatever login is saved; `account` then
 *             only says whose {{login_email}} is meant
 *   remote    (the cloud test that it was pulled from) is kept, like all of a journey's own fields
 * An action or field that is not known is WT_ERROR_USAGE. The caller adds the file's name. */
cJSON *wt_plan_to_journey(const cJSON *file, GError **error);

/* The string form of one step object, such as an item of a steps file. */
char *wt_plan_step_to_text(const cJSON *step, GError **error);

typedef enum {
    WT_PLAN_EXACT,   /* only names that Beryl publishes: for a plan that it will store */
    WT_PLAN_OUTLINE, /* our selectors and checks too: for a document that its agent will read */
} WtPlanUse;

/* The ActionPlan of a journey file that has been checked. Step objects stay as they are. Pictures
 * and waits for a quiet page, which Beryl makes by itself, are left out. The error lists each step
 * that has no Beryl form. */
cJSON *wt_plan_from_journey(const cJSON *file, WtPlanUse use, GError **error);
