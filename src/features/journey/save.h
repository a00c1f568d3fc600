/* features/journey/save.h: keeping a flow that passed. The engine's features act on these flags. */
#pragma once
#include "base/options.h"

/* --save-journey and --save-session, for commands that run one flow. */
extern const WtOption wt_save_options[];
