/* run/steps/steps.h: the built-in steps, a file for each family, and the built-in expectations. */
#pragma once
#include "flow/expectation.h"

extern const WtStepKind wt_navigation_steps[];
extern const WtStepKind wt_pointer_steps[];
extern const WtStepKind wt_scroll_steps[];
extern const WtStepKind wt_field_steps[];
extern const WtStepKind wt_key_steps[];
extern const WtStepKind wt_file_steps[];
extern const WtStepKind wt_wait_steps[];
extern const WtStepKind wt_look_steps[];
extern const WtStepKind wt_page_steps[];
extern const WtStepKind wt_data_steps[];

extern const WtExpectationKind wt_built_in_expectations[];

/* A row of that table. Static. */
const WtExpectationKind *wt_built_in_expectation(const char *name);
