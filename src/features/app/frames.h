/* features/app/frames.h: which frames of a server's stack are the app's own. */
#pragma once
#include "run/run.h"

/* Keeps only the frames of exception whose file is in the repository and no library's, and gives
 * them paths from its root. Next's compiled places are mapped through the run's browser. */
void wt_frames_keep_own(WtRun *run, cJSON *exception);
