/* browser/keyboard.h: real key events for whatever has the focus, on a US layout. */
#pragma once
#include "browser/page.h"

/* Checks a key or chord such as "Enter" or "Control+Shift+P". A fault is WT_ERROR_USAGE. */
bool wt_keyboard_check(const char *chord, GError **error);

bool wt_keyboard_press(WtPage *page, const char *chord, const WtDeadline *deadline, GError **error);

/* Puts keys down, or lets them up. A modifier that is down goes with all input, until the run ends.
 */
bool wt_keyboard_hold(WtPage *page, const char *chord, bool down, const WtDeadline *deadline,
                      GError **error);

/* Key by key. A character that the layout lacks arrives as from an input method. */
bool wt_keyboard_type(WtPage *page, const char *text, const WtDeadline *deadline, GError **error);

/* Replaces the selection at once, as a paste does. */
bool wt_keyboard_insert(WtPage *page, const char *text, const WtDeadline *deadline, GError **error);
