#include "features/init/skill.h"

#include "base/assets.h"
#include "base/self.h"

#include <string.h>

#define STAMP "\n<!-- web-tester init renews this file unless you edit it: "
/* The SHA-256 of the skill of 0.1.0, which had no stamp. */
#define FIRST_SKILL "0a5e588c744f688204c7def7ad996e9a8ae462a3f8130bf60e906834092fa90e"

/* The last line holds a digest of the rest, by which a later version can tell an edit. */
static char *add_stamp(const char *body)
{
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, body, -1);
    return g_strdup_printf("%s" STAMP "%.12s -->\n", body, digest);
}

char *wt_skill_print(void)
{
    g_autofree char *body = g_strconcat(wt_asset_get("templates/init/skill-head.md"), "\n",
                                        wt_asset_get("instructions/guide.md"), NULL);
    g_autofree char *runnable = wt_self_respell(body);
    return add_stamp(runnable);
}

WtSkillOwner wt_skill_find_owner(const char *text)
{
    const char *stamp = g_strrstr(text, STAMP);
    g_autofree char *body = g_strndup(text, stamp ? stamp - text : 0);
    g_autofree char *unedited = add_stamp(body);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    if (g_str_equal(text, unedited) || g_str_equal(digest, FIRST_SKILL))
        return WT_SKILL_OURS;
    return strstr(text, "Bash(npx web-tester-for-claude") ? WT_SKILL_NPM_TOOL : WT_SKILL_USERS;
}
