/* features/record/notepad.h: the steps of a recording, as they come in and are corrected. */
#pragma once
#include "browser/person.h"
#include "flow/flow.h"

typedef struct WtNotepad WtNotepad;

/* first is the tab that the flow starts in. */
WtNotepad *wt_notepad_new(WtPage *first);
void wt_notepad_free(WtNotepad *notepad);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtNotepad, wt_notepad_free)

/* Takes a gesture of record.js: {id, verb, selector?, to?, value?, held[]?, password?}. One with
 * the id of an earlier one replaces that, and one with no verb takes it back. frame is the chain of
 * selectors that leads to its document. */
void wt_notepad_add_gesture(WtNotepad *notepad, WtPage *page, const char *frame,
                            const cJSON *gesture);

void wt_notepad_add_move(WtNotepad *notepad, WtPage *page, const WtMove *move);

/* A flow sets the answer to a dialog before the step that opens it. text may be NULL. */
void wt_notepad_add_answer(WtNotepad *notepad, bool accepted, const char *text);

/* Appends the steps to flow; marks of text at the very end become its expectations. Appends each
 * typed password to passwords, and why a step was left out to omissions. Both are JSON arrays. */
void wt_notepad_write(const WtNotepad *notepad, WtFlow *flow, cJSON *passwords, cJSON *omissions);
