/* features/lines/stacks.h: stack frames as places in the project. It reads a script only when
 * asked. */
#pragma once
#include "features/lines/repo.h"

typedef struct WtStacks WtStacks;

WtStacks *wt_stacks_new(WtRepo *repo, WtRun *run);
void wt_stacks_free(WtStacks *stacks);

/* For a page that stays open, where an address may give other code than before. */
void wt_stacks_forget_texts(WtStacks *stacks);

/* A frame is {functionName, url, line, column}, counted from 1. False for a library's. The place
 * borrows from frame. */
bool wt_stacks_locate(WtStacks *stacks, const cJSON *frame, WtSourcePlace *place);

/* The frames of the "at …" lines in text. The caller frees. */
cJSON *wt_stack_parse(const char *text);
