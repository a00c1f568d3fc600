/* mcp/tools.h: the command table as MCP tools. The caller owns each result. */
#pragma once
#include "cmd/command.h"

/* The `tools` of tools/list. */
cJSON *wt_tools_list(void);

/* A tool's name is its command's, with "_" for the space. For a tool with actions, this is the
 * first one's command. NULL if there is no such tool. */
const WtCommand *wt_tools_find(const char *name);

/* Runs the command with arguments, an object or NULL, and returns the result of tools/call. */
cJSON *wt_tools_call(const WtCommand *command, const cJSON *arguments);
