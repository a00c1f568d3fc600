/* features/beryl/trigger.h: the `remote` of an impact rule, which starts a run in Beryl's cloud. */
#pragma once
#include "project/project.h"

/* {groups[], env?, workspace?, project?, watch?, timeoutMinutes?}, for the `remote` row of the
 * rules' schema. */
extern const WtField wt_remote_rule_fields[];

/* Triggers the run, which tests whatever is deployed and so says nothing of the work tree. Returns
 * one line for the user, which the caller frees. A refusal by Beryl, or a watched run that failed,
 * is WT_ERROR_FAILED; a missing CLI is WT_ERROR_TOOL. */
char *wt_remote_trigger(const WtProject *project, const cJSON *rule, GError **error);
