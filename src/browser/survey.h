/* browser/survey.h: what a page offers a person, with a selector for each thing. */
#pragma once
#include "browser/element.h"

/* Headings, controls and messages in document order, in frames too; scope (a selector, or NULL)
 * narrows it. Each item has:
 *   selector             matches that element and no other
 *   role, name           as role= sees them; role is "" for a plain element that takes clicks
 *   tag, verb            verb is the step that suits it: click, fill, check, select, upload or ""
 *   id?, testId?, classes?, field?, type?, placeholder?, href?, value?, options[]?, level?
 *   states[]             such as "checked" and "disabled"
 *   within?              the text of its row, or the name of its form, dialog or landmark
 *   column?              the heading over its cell, for a field or a control with no name
 *   row?, rowIndex?      rows of one list share `row`
 *   rowsLeftOut?         how many rows of a very long list follow it, and are not listed
 *   hidden?              it cannot be seen or used now; with with_hidden only
 * A password's value is left out, but nothing is masked. The caller frees. */
cJSON *wt_page_survey(WtPage *page, const char *scope, bool with_hidden, const WtDeadline *deadline,
                      GError **error);

/* One element as such an item. Its selector holds within its frame. */
cJSON *wt_element_survey(const WtElement *element, const WtDeadline *deadline, GError **error);

/* The chain of selectors that leads into a frame, ending in " >> "; "" for the main one. The caller
 * frees. */
char *wt_frame_name(WtFrame *frame, const WtDeadline *deadline, GError **error);
