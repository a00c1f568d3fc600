/* features/assist/rewrite.h: new selectors in a journey's file, with every other byte left as it
 * is. */
#pragma once
#include "project/journey.h"

/* step's text with selector in its field "selector" or "to", or NULL if that would not be the same
 * step on another element. The caller frees. */
char *wt_step_retarget(const WtStep *step, const char *field, const char *selector);

/* journey with a new text for the step at that place in its flow. The caller frees. */
WtJourney *wt_journey_replace_step(const WtJourney *journey, int place, const char *text,
                                   GError **error);

/* Writes healed, which differs from original only inside strings, over original's file and those
 * that it uses. That keeps their BOM and line ends. A file that has changed since it was read is an
 * error. paths gets those that were written, borrowed from original. */
bool wt_journey_overwrite(const WtJourney *original, const WtJourney *healed, GPtrArray *paths,
                          GError **error);
