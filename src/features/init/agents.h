/* features/init/agents.h: the coding agents, and the files that each one reads. */
#pragma once
#include <glib.h>
#include <stdbool.h>

typedef struct {
    const char *name;      /* its flag */
    const char *skills;    /* the folder of its skills */
    const char *usual;     /* the file that is made for its section, if none of `files` exists */
    const char *files[4];  /* where its section goes: the first that exists and that it reads */
    const char *local_env; /* the settings that hand it WEB_TESTER_AUTO_USE, or NULL */
    const char *hiders[4]; /* it skips AGENTS.md if one of these is in that folder or above */
} WtAgent;

#define WT_AGENT_COUNT 6
#define WT_AGENT_NAMES "claude|cursor|vscode|opencode|codex|gemini"
extern const WtAgent wt_agents[WT_AGENT_COUNT];

/* Where its section goes. The caller frees. */
char *wt_agent_find_file(const WtAgent *agent, const char *root);

/* What a new file for its section must start with, so as not to hide the project's AGENTS.md.
 * Static. */
const char *wt_agent_get_preface(const WtAgent *agent, const char *root);
