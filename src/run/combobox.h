/* run/combobox.h: choosing an option of an ARIA combobox, as a person does. */
#pragma once
#include "run/run.h"

typedef struct {
    WtElement element; /* has no frame if there is no combobox */
    bool editable;
} WtCombobox;

/* The combobox that element is, labels, wraps or lies in. */
bool wt_combobox_find(const WtElement *element, WtCombobox *combobox, const WtDeadline *deadline,
                      GError **error);

/* Opens its list, scrolls or types until the option with that label or value shows, and clicks it.
 */
bool wt_combobox_choose(WtRun *run, const WtCombobox *combobox, const char *wanted,
                        const WtDeadline *deadline, GError **error);
