#include "features/impact/hook.h"

#include "base/file.h"
#include "base/process.h"
#include "base/self.h"
#include "base/text.h"
#include "features/impact/lefthook.h"

#include <glib/gstdio.h>

#define END_MARK "# web-tester:end\n"
#define KEPT_SUFFIX ".before-web-tester"

/* libgit2 ignores core.hooksPath. Husky rewrites the folder that it names there, and runs the
 * user's hooks from the one above. */
static char *find_hook(const WtGit *git, bool *husky, GError **error)
{
    g_autofree char *named = wt_git_run(git, error, "rev-parse", "--git-path", "hooks", NULL);
    if (!named)
        return NULL;
    g_autofree char *folder = g_canonicalize_filename(g_strchomp(named), git->root);
    *husky = g_str_has_suffix(folder, "/.husky/_");
    return g_canonicalize_filename(*husky ? "../pre-push" : "pre-push", folder);
}

/* As a shell word. A project's own copy is named from the checkout's root, where git runs hooks, so
 * that the hook also works in a colleague's clone. */
static char *name_program(const WtGit *git)
{
    const char *link = wt_self_get_npm_link();
    g_autofree char *self = link ? g_strdup(link) : wt_process_find_self();
    const char *inside = link ? wt_text_after(link, git->root) : NULL;
    g_autofree char *word = wt_text_shell_word(inside ? inside + (*inside == '/') : self);
    return g_strconcat(inside ? "\"$PWD\"/" : "", word, NULL);
}

static char *make_block(const WtGit *git, const char *mark, const char *prefix,
                        const char *const *words, bool blocking, bool shared)
{
    g_autofree char *program = name_program(git);
    g_autofree char *relative = g_strconcat("./", prefix, NULL);
    g_autofree char *folder = wt_text_shell_word(relative);
    GString *block = g_string_new(mark);
    /* A folder of hooks outside the repository serves others too. */
    g_string_append_printf(block,
                           "if [ -d %s%s ]; then\n"
                           "  web_tester=%s\n"
                           "  [ -x \"$web_tester\" ] || web_tester=web-tester\n"
                           "  web_tester_push=$(cat)\n"
                           "  (cd %s && printf '%%s\\n' \"$web_tester_push\" | \"$web_tester\"",
                           folder, shared ? ".web-tester" : "", program, folder);
    for (; *words; words++) {
        g_autofree char *word = wt_text_shell_word(*words);
        g_string_append_printf(block, " %s", word);
    }
    /* The rest of the hook gets git's lines back on its stdin. */
    g_string_append_printf(block,
                           ") || %s\n"
                           "  [ -z \"$web_tester_push\" ] || exec <<WEB_TESTER_PUSH\n"
                           "$web_tester_push\n"
                           "WEB_TESTER_PUSH\n"
                           "fi\n" END_MARK,
                           blocking ? "exit 1" : "true");
    return g_string_free(block, FALSE);
}

static bool is_shell_script(const char *text, gsize size)
{
    return strlen(text) == size &&
           (!g_str_has_prefix(text, "#!") ||
            g_regex_match_simple("\\A#![^\\n]*[/ ](ba|da|z|k)?sh\\b", text, G_REGEX_RAW, 0));
}

/* A hook in another language moves aside, and a script of ours hands over to it. */
static bool chain(const char *path, GString *script, GError **error)
{
    g_autofree char *kept = g_strconcat(path, KEPT_SUFFIX, NULL);
    if (g_file_test(kept, G_FILE_TEST_EXISTS))
        return wt_fail(error, WT_ERROR_USAGE, "%s is in the way; nothing was changed", kept);
    /* Not by $0 alone, since pre-commit renames the hook that it finds. */
    g_string_printf(script, "#!/bin/sh\nexec \"$(dirname \"$0\")%s\" \"$@\"\n", strrchr(kept, '/'));
    return g_rename(path, kept) == 0 ||
           wt_fail(error, WT_ERROR_TOOL, "cannot move %s: %s", path, g_strerror(errno));
}

static bool read_hook(const char *path, bool husky, GString *script, GError **error)
{
    g_autofree char *text = NULL;
    gsize size;
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    if (!husky && !g_file_test(path, G_FILE_TEST_IS_EXECUTABLE))
        return wt_fail(error, WT_ERROR_USAGE,
                       "%s is switched off, and installing would switch it on; make it executable "
                       "or remove it",
                       path);
    if (!g_file_get_contents(path, &text, &size, error))
        return false;
    g_string_assign(script, text);
    return is_shell_script(text, size) || chain(path, script, error);
}

static bool add_block(const WtGit *git, const char *path, bool husky, const char *prefix,
                      const char *const *words, bool blocking, GError **error)
{
    g_autoptr(GString) script = g_string_new("#!/bin/sh\n");
    if (!read_hook(path, husky, script, error))
        return false;

    g_autofree char *label = wt_text_line(prefix, 200);
    g_autofree char *mark = g_strconcat("# web-tester:start", *label ? " " : "", label, "\n", NULL);
    const char *start = strstr(script->str, mark);
    const char *end = start ? strstr(start, END_MARK) : NULL;
    if (start && !end)
        return wt_fail(error, WT_ERROR_USAGE, "%s has a start mark but no \"# web-tester:end\"",
                       path);
    /* At the top, since the rest may exit. */
    if (g_str_has_prefix(script->str, "#!") && !strchr(script->str, '\n'))
        g_string_append_c(script, '\n');
    gssize at = start                                 ? start - script->str
                : g_str_has_prefix(script->str, "#!") ? (gssize)strcspn(script->str, "\n") + 1
                                                      : 0;
    if (start)
        g_string_erase(script, at, end - start + (gssize)strlen(END_MARK));
    bool shared = !g_str_has_prefix(path, git->root) && !strstr(path, ".git/");
    g_autofree char *block = make_block(git, mark, prefix, words, blocking, shared);
    g_string_insert(script, at, block);

    GStatBuf status;
    if (!wt_file_write(path, script->str, (gssize)script->len, error))
        return false;
    if (g_stat(path, &status) != 0 || g_chmod(path, status.st_mode | (status.st_mode & 0444) >> 2))
        return wt_fail(error, WT_ERROR_TOOL, "cannot make %s executable: %s", path,
                       g_strerror(errno));
    return true;
}

static bool file_holds(const char *path, const char *words)
{
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) && strstr(text, words);
}

char *wt_hook_install(const WtGit *git, const char *prefix, const char *const *words, bool blocking,
                      GError **error)
{
    bool husky = false;
    g_autofree char *path = find_hook(git, &husky, error);
    if (!path)
        return NULL;
    if (wt_lefthook_is_used(git)) {
        g_autofree char *script = g_build_filename(git->root, WT_LEFTHOOK_SCRIPT, NULL);
        if (!wt_lefthook_register(git, error) ||
            !add_block(git, script, false, prefix, words, blocking, error))
            return NULL;
        /* Until lefthook has taken git's hook over, that needs the block too. */
        if (file_holds(path, "call_lefthook"))
            return g_steal_pointer(&script);
    }
    /* pre-commit rewrites its own script, and runs this one before it with git's stdin. */
    if (file_holds(path, "# File generated by pre-commit")) {
        g_autofree char *own = path;
        path = g_strconcat(own, ".legacy", NULL);
    }
    return add_block(git, path, husky, prefix, words, blocking, error) ? g_steal_pointer(&path)
                                                                       : NULL;
}
