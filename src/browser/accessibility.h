/* browser/accessibility.h: roles, names and states from Chromium's accessibility tree. */
#pragma once
#include "browser/element.h"

/* The handles of the elements that a selector's role part matches below scopes (handles, or NULL
 * for the document). The caller frees. */
cJSON *wt_frame_query_role(WtFrame *frame, const cJSON *part, const cJSON *scopes,
                           const WtDeadline *deadline, GError **error);

/* A state such as "checked" or "level" as text: "true", "2". Absent is "false". The caller frees.
 */
char *wt_node_get_state(const cJSON *node, const char *name);

/* Gives [{index, role, name}] for the elements of an array in the page, leaving out those that the
 * tree ignores. elements is what wt_frame_invoke returned without by_value. The caller frees. */
cJSON *wt_frame_list_accessible_names(WtFrame *frame, const cJSON *elements,
                                      const WtDeadline *deadline, GError **error);
