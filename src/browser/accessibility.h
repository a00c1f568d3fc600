/* browser/accessibility.h: roles and names from Chromium's accessibility tree. */
#pragma once
#include "browser/element.h"

/* Gives [{index, role, name}] for the elements of an array in the page, leaving out those that the
 * tree ignores. elements is what wt_frame_invoke returned without by_value. The caller frees. */
cJSON *wt_frame_list_accessible_names(WtFrame *frame, const cJSON *elements,
                                      const WtDeadline *deadline, GError **error);
