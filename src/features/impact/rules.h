/* features/impact/rules.h: impact-rules.json, which says what to check when certain files change.
 */
#pragma once
#include "features/impact/plan.h"

/* health and remote are the members of those parts of a rule. */
WtJsonFile *wt_rules_read(const char *path, const WtField *health, const WtField *remote,
                          GError **error);

/* Picks each part of each rule that a changed file matches. A check's `rule` is its rule's index,
 * and its `with` that part, unless it is a journey. */
void wt_rules_apply(const WtJsonFile *rules, WtImpact *plan);
