/* project/mcp.h: telling a coding agent about `web-tester mcp`. */
#pragma once
#include "base/error.h"

/* What the agent's file under root should hold so that it lists web-tester among its MCP servers.
 * All else in it stays as written, and so does an entry that is there already. agent is a name in
 * features/init/agents.h. For a file that cannot be parsed, the WT_ERROR_USAGE says what to add by
 * hand. The caller frees the result and *path. */
char *wt_mcp_merge(const char *root, const char *agent, char **path, GError **error);
