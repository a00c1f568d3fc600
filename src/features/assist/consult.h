/* features/assist/consult.h: one step's questions to the model, with their budgets and their
 * record. */
#pragma once
#include "features/assist/llm.h"
#include "run/feature.h"

typedef struct {
    WtRun *run;
    const WtLlm *llm;
    cJSON *record; /* the step's `model` in the result */
    WtDeadline deadline;
} WtConsult;

/* The `model` of a step's entry, which is made if it is missing. */
cJSON *wt_consult_get_record(cJSON *entry);

/* Before any browser: whether user, such as a step, will have a model that it can use. */
bool wt_consult_check(WtEngine *engine, const char *user, GError **error);

/* Starts the clock. Holds nothing that needs freeing. */
bool wt_consult_begin(WtConsult *consult, WtRun *run, cJSON *entry, GError **error);

/* Its error tells the model what to put right. */
typedef bool (*WtCheckAnswer)(const cJSON *answer, void *data, GError **error);

/* Sends text, which is masked already, and with --vision a screenshot. An answer that is malformed
 * gets one repair. The caller frees the answer. */
cJSON *wt_consult_ask(WtConsult *consult, const char *rules, const char *text, WtCheckAnswer check,
                      void *data, GError **error);

/* What --vision would send now, or NULL. The caller frees. */
GBytes *wt_consult_take_picture(const WtConsult *consult);

/* An answer's `reason` as one short line. The caller frees. */
char *wt_consult_get_reason(const cJSON *answer);
