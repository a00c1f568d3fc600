/* features/verify/account.h: the result's account of each change, and of what would help. */
#pragma once
#include "features/verify/search.h"

/* Sets `changes`, `reached`, `unproven`, `advice` and `search`, and adds the findings on branches
 * that did not run. */
void wt_verify_give_account(WtDraft *draft, const WtGoals *goals, const WtSearchOptions *options,
                            const WtSearchRecord *record);
