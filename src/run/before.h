/* run/before.h: the picture of the page just before a step acts, with its target's place on it.
 *
 * The newest picture nearly always serves. Another is taken only if the page has changed since, as
 * when the step had to scroll to its element, or to wait for it. */
#pragma once
#include "run/run.h"

/* Watches the aims of steps in the run's current tab, if the run keeps pictures. */
void wt_before_follow(WtRun *run);

/* Remembers that name, in the run's folder, shows the current tab as it now is. */
void wt_before_note_picture(WtRun *run, const char *name);
