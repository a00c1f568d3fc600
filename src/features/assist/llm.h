/* features/assist/llm.h: the user's language model, behind an endpoint or a command. Any thread. */
#pragma once
#include "base/deadline.h"
#include "project/project.h"

/* What --summary asks when no model is set. */
#define WT_LLM_CLAUDE "claude -p"

#define WT_LLM_HOW_TO_SET                                                                          \
    "set WEB_TESTER_MODEL_URL (ending in /v1) and WEB_TESTER_MODEL, or WEB_TESTER_MODEL_COMMAND "  \
    "(such as \"claude -p\"), or [model] in ~/.config/web-tester/config.ini"

/* Owns every member. It has a url or a command. */
typedef struct {
    char *url; /* of chat/completions */
    char *key; /* may be NULL */
    char *command;
    GStrv secret_names; /* of the project's stored secrets, which a command must not inherit */
    char *name;         /* the endpoint's model, or the command's first word */
    int timeout_ms, wait_for_ms, max_calls, max_actions; /* the budgets of one step */
} WtLlm;

bool wt_llm_is_set(const WtProject *project);

/* No model, or a bad setting, is WT_ERROR_USAGE; the message says that user needs one. */
WtLlm *wt_llm_open(const WtProject *project, const char *user, GError **error);
WtLlm *wt_llm_new_command(const WtProject *project, const char *command);
void wt_llm_free(WtLlm *llm);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtLlm, wt_llm_free)

/* It is sent as it is, so whoever builds it masks it. */
typedef struct {
    const char *rules;
    const char *text;
    GBytes *jpeg; /* may be NULL; for an endpoint only */
    bool wants_json;
} WtPrompt;

typedef struct {
    char *text;
    bool truncated;
    bool counted; /* whether the tokens are known */
    int input_tokens, output_tokens;
} WtLlmReply;

/* WT_ERROR_TIMEOUT at the deadline, and WT_ERROR_TOOL if the model cannot be used. */
WtLlmReply *wt_llm_ask(const WtLlm *llm, const WtPrompt *prompt, const WtDeadline *deadline,
                       GError **error);
void wt_llm_reply_free(WtLlmReply *reply);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtLlmReply, wt_llm_reply_free)

/* The two halves of wt_llm_ask. */
WtLlmReply *wt_llm_ask_endpoint(const WtLlm *llm, const WtPrompt *prompt,
                                const WtDeadline *deadline, GError **error);
WtLlmReply *wt_llm_ask_command(const WtLlm *llm, const WtPrompt *prompt, const WtDeadline *deadline,
                               GError **error);
