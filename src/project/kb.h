/* project/kb.h: the notes for agents, the project's own and the built-in ones. */
#pragma once
#include "project/project.h"

/* An array of {name, title, builtIn, path?, text}, the project's first. A project's topic hides a
 * built-in one of its name. One that cannot be read has `error` in place of its text. The caller
 * frees. */
cJSON *wt_kb_list(const WtProject *project);
