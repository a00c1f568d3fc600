/* features/init/skill.h: the skill that `init` writes, and whose an existing one is. */
#pragma once
#include <glib.h>

/* The caller frees. */
char *wt_skill_print(void);

typedef enum {
    WT_SKILL_USERS,    /* someone wrote or edited it */
    WT_SKILL_OURS,     /* as some version of this program wrote it */
    WT_SKILL_NPM_TOOL, /* web-tester-for-claude's, edited or not */
} WtSkillOwner;

/* text is as wt_file_read_text gives it. */
WtSkillOwner wt_skill_find_owner(const char *text);
