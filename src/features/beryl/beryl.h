/* features/beryl/beryl.h: running Beryl's own CLI, which is the only way to its cloud. It finds its
 * token by itself, in the environment or its config. A CLI that is missing is WT_ERROR_TOOL. */
#pragma once
#include "project/project.h"

typedef struct {
    int status;
    char *out;  /* stdout, untouched: for parsing */
    char *said; /* stdout and stderr, bounded, with tokens masked: for showing */
} WtBerylReply;

void wt_beryl_reply_free(WtBerylReply *reply);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtBerylReply, wt_beryl_reply_free)

/* Becomes the CLI, so that streams, signals and status are its own. Returns only on failure. */
bool wt_beryl_exec(const WtProject *project, const char *const *words, GError **error);

/* Runs it to its end with input, which may be NULL, on stdin. Any exit status is a reply. */
WtBerylReply *wt_beryl_call(const WtProject *project, const char *const *words, const char *input,
                            GError **error);

/* Adds "flag value" to a call's words, unless value is NULL. */
void wt_beryl_add_flag(GStrvBuilder *words, const char *flag, const char *value);

/* Whether text from a file or the cloud can be passed without being read as a flag. */
bool wt_beryl_is_operand(const char *text);
