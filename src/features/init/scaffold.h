/* features/init/scaffold.h: the files that `init` writes. */
#pragma once
#include "project/project.h"

typedef struct {
    const char *name;      /* its flag */
    const char *skills;    /* the folder of its skills */
    const char *files[3];  /* where its section goes: the first that exists, else the first */
    const char *local_env; /* the settings that hand it WEB_TESTER_AUTO_USE, or NULL */
} WtAgent;

#define WT_AGENT_COUNT 4
extern const WtAgent wt_agents[WT_AGENT_COUNT];

/* Owns its strings. */
typedef struct {
    char *base_url;
    bool base_url_chosen; /* by the user, so that it replaces the config's */
    char *device;         /* or NULL */
    char *app_command;    /* or NULL */
    bool app_command_chosen;
    char *app_cwd;    /* or NULL */
    char *auto_use;   /* "on", "ask" or "off" */
    char *agent_file; /* absolute; NULL for each agent's own */
    bool agents[WT_AGENT_COUNT];
    bool section, skill, mcp, force;
} WtScaffold;

void wt_scaffold_clear(WtScaffold *scaffold);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WtScaffold, wt_scaffold_clear)

/* The caller frees. */
char *wt_agent_find_file(const WtAgent *agent, const char *root);

/* What an earlier `init` chose for these agents, else "ask". Static. */
const char *wt_scaffold_find_auto_use(const WtScaffold *scaffold, const WtProject *project);

/* Appends {path, action} to files for each one: "created", "updated", "unchanged" or "kept". A
 * file that cannot be merged is found before any is written; MCP entries come last. */
bool wt_scaffold_write(const WtScaffold *scaffold, const WtProject *project, cJSON *files,
                       GError **error);
