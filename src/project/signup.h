/* project/signup.h: the journey that the step create-account replays. */
#pragma once
#include "project/journey.h"

#define WT_SIGNUP_JOURNEY "signup"

/* The caller frees. Where the project has none, the error says what to write. */
WtJourney *wt_signup_load(const WtProject *project, GError **error);
