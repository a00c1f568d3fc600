/* report/picture.h: which picture best shows how a run or a suite ended. Any thread. */
#pragma once
#include "result/result.h"

/* A run's: that of its first failed step, else its last. Borrowed, relative to runDir, or NULL. */
const char *wt_picture_choose(const WtResult *run);

/* The absolute path of a picture of the first failure, or NULL. The caller frees. */
char *wt_picture_find_failure(const WtResult *result);
