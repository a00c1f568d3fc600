#include "features/init/agents.h"

#include <stdlib.h>

#define SHARED "AGENTS.md"

const WtAgent wt_agents[WT_AGENT_COUNT] = {
    { "claude",
      ".claude/skills",
      "CLAUDE.md",
      { "CLAUDE.md", ".claude/CLAUDE.md", SHARED },
      ".claude/settings.local.json",
      { "CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md" } },
    { "cursor", ".cursor/skills", .usual = SHARED },
    { "vscode", ".github/skills", ".github/copilot-instructions.md",
      .files = { ".github/copilot-instructions.md", SHARED } },
    { "opencode", ".opencode/skills", .usual = SHARED },
    { "codex", ".agents/skills", SHARED, .files = { "AGENTS.override.md" } },
    { "gemini", ".gemini/skills", .usual = "GEMINI.md" },
};

static bool exists(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static bool skips_shared_file(const WtAgent *agent, const char *folder)
{
    g_autofree char *home = realpath(g_get_home_dir(), NULL);
    for (const char *const *name = agent->hiders; *name; name++) {
        /* ~/.claude/CLAUDE.md holds the user's own rules, and hides nothing. */
        bool is_users = g_strcmp0(folder, home) == 0 && **name == '.';
        if (!is_users && exists(folder, *name))
            return true;
    }
    g_autofree char *parent = g_path_get_dirname(folder);
    return !g_str_equal(parent, folder) && skips_shared_file(agent, parent);
}

char *wt_agent_find_file(const WtAgent *agent, const char *root)
{
    for (const char *const *name = agent->files; *name; name++)
        if (exists(root, *name) && !(g_str_equal(*name, SHARED) && skips_shared_file(agent, root)))
            return g_build_filename(root, *name, NULL);
    return g_build_filename(root, agent->usual, NULL);
}

const char *wt_agent_get_preface(const WtAgent *agent, const char *root)
{
    return *agent->hiders && exists(root, SHARED) ? "@" SHARED "\n\n" : "";
}
