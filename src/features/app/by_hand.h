/* features/app/by_hand.h: noticing a dev server that someone has just started, as with
 * `npm run dev &`, and that does not listen yet. */
#pragma once
#include <stdbool.h>

/* Whether a process younger than age_ms runs command, or the like of it, in folder. It reads /proc,
 * and so finds none on a system without that. */
bool wt_app_is_starting_by_hand(const char *command, const char *folder, int age_ms);
