/* features/init/frameworks.h: dev servers that no package.json starts. */
#pragma once
#include "features/init/guess.h"

/* Recognises Django, Rails, FastAPI and Flask in folder. It leaves cwd unset. */
WtGuess wt_guess_framework(const char *folder);
