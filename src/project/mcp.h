/* project/mcp.h: telling a coding agent about `web-tester mcp`. */
#pragma once
#include "base/error.h"

/* Adds web-tester to the MCP servers in the agent's file under root, keeping all else in it. agent
 * is "claude", "cursor", "vscode" or "opencode". An entry that is there already stays as it is,
 * and *changed is false. A file that cannot be parsed is left alone: the WT_ERROR_USAGE says what
 * to add by hand. Returns the file's path below root, which is static, or NULL. */
const char *wt_mcp_register(const char *root, const char *agent, bool *changed, GError **error);
