/* features/init/scaffold.h: the files that `init` writes. */
#pragma once
#include "features/init/agents.h"
#include "project/project.h"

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

/* What an earlier `init` chose for these agents, else "ask". Static. */
const char *wt_scaffold_find_auto_use(const WtScaffold *scaffold, const WtProject *project);

/* Appends {path, action} to files for each one: "created", "updated", "unchanged" or "kept". A
 * file that cannot be merged is found before any is written. */
bool wt_scaffold_write(const WtScaffold *scaffold, const WtProject *project, cJSON *files,
                       GError **error);
