#include "source/git.h"

#include "base/process.h"
#include "base/text.h"

#include <git2.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_object, git_object_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_reference, git_reference_free)

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>

/* libgit2 1.5 leaks a block at each regular expression that fails to match a setting's name. A
 * GRegex of ours that leaks still shows, by GLib's own block. */
const char *__lsan_default_suppressions(void)
{
    return "leak:libpcre2-8\n";
}

const char *__lsan_default_options(void)
{
    return "print_suppressions=0";
}
#endif

char *wt_git_find_root(const char *folder)
{
    g_autofree char *at = g_canonicalize_filename(folder, NULL);
    for (;;) {
        g_autofree char *marker = g_build_filename(at, ".git", NULL);
        if (g_file_test(marker, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&at);
        if (g_str_equal(at, "/"))
            return NULL;
        g_autofree char *child = at;
        at = g_path_get_dirname(child);
    }
}

void wt_git_init(void)
{
    static gsize started;
    if (g_once_init_enter(&started)) {
        git_libgit2_init();
        g_once_init_leave(&started, 1);
    }
}

WtGit *wt_git_open(const char *root)
{
    wt_git_init();
    WtGit *git = g_new0(WtGit, 1);
    git->root = g_strdup(root);
    if (git_repository_open_ext(&git->repo, root, GIT_REPOSITORY_OPEN_NO_SEARCH, NULL) != 0)
        git->repo = NULL;
    return git;
}

void wt_git_free(WtGit *git)
{
    git_repository_free(git->repo);
    g_free(git->root);
    g_free(git);
}

static GStrv git_environment(void)
{
    /* A hook inherits these, and they would override the folder that git runs in. */
    static const char *const inherited[] = { "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE" };
    GStrv environment = g_get_environ();
    for (size_t i = 0; i < G_N_ELEMENTS(inherited); i++)
        environment = g_environ_unsetenv(environment, inherited[i]);
    return g_environ_setenv(environment, "GIT_OPTIONAL_LOCKS", "0", TRUE);
}

char *wt_git_run(const WtGit *git, GError **error, ...)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, "git");
    va_list words;
    va_start(words, error);
    for (const char *word; (word = va_arg(words, const char *));)
        g_strv_builder_add(builder, word);
    va_end(words);

    g_auto(GStrv) command = g_strv_builder_end(builder);
    g_auto(GStrv) environment = git_environment();
    WtProgram program = { .words = (const char *const *)command,
                          .folder = git->root,
                          .environment = environment };
    g_autoptr(GError) cause = NULL;
    g_autoptr(WtCapture) capture = wt_process_capture(&program, NULL, &cause);
    if (!capture) {
        wt_fail(error, WT_ERROR_TOOL, "this repository needs git: %s", cause->message);
        return NULL;
    }
    if (capture->status == 0)
        return g_memdup2(capture->out->str, capture->out->len + 1);
    g_autofree char *line = wt_text_line(capture->err->str, 400);
    wt_fail(error, WT_ERROR_USAGE, "git %s: %s", command[1], *line ? line : "failed");
    return NULL;
}

static char *chomp(char *output)
{
    return output ? g_strchomp(output) : NULL;
}

static char *print_id(const git_oid *id)
{
    char text[GIT_OID_HEXSZ + 1];
    return g_strdup(git_oid_tostr(text, sizeof text, id));
}

char *wt_git_resolve(const WtGit *git, const char *revision)
{
    g_autofree char *peeled = g_strconcat(revision, "^{commit}", NULL);
    /* libgit2 knows only a part of git's notation: it takes "@~1" for no commit. */
    if (!git->repo || strpbrk(revision, "@:{"))
        return chomp(
            wt_git_run(git, NULL, "rev-parse", "--verify", "--end-of-options", peeled, NULL));
    g_autoptr(git_object) commit = NULL;
    return git_revparse_single(&commit, git->repo, peeled) == 0 ? print_id(git_object_id(commit))
                                                                : NULL;
}

/* Where a symbolic reference points, less the prefix; else NULL. */
static char *follow(const WtGit *git, const char *name, const char *prefix)
{
    g_autofree char *target = NULL;
    g_autoptr(git_reference) reference = NULL;
    if (!git->repo)
        target = chomp(wt_git_run(git, NULL, "symbolic-ref", name, NULL));
    else if (git_reference_lookup(&reference, git->repo, name) == 0)
        target = g_strdup(git_reference_symbolic_target(reference));
    return target ? g_strdup(wt_text_after(target, prefix)) : NULL;
}

char *wt_git_branch(const WtGit *git)
{
    return follow(git, "HEAD", "refs/heads/");
}

/* "origin", unless the only remote has another name. */
static char *main_remote(const WtGit *git)
{
    g_autofree char *names = chomp(wt_git_run(git, NULL, "remote", NULL));
    return g_strdup(names && *names && !strchr(names, '\n') ? names : "origin");
}

char *wt_git_default_base(const WtGit *git)
{
    g_autofree char *remote = main_remote(git);
    g_autofree char *head = g_strdup_printf("refs/remotes/%s/HEAD", remote);
    g_autofree char *named = follow(git, head, "refs/remotes/");
    g_autofree char *main = g_strconcat(remote, "/main", NULL);
    g_autofree char *master = g_strconcat(remote, "/master", NULL);
    const char *candidates[] = { named, main, master, "main", "master" };
    for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++) {
        g_autofree char *commit = candidates[i] ? wt_git_resolve(git, candidates[i]) : NULL;
        if (commit)
            return g_strdup(candidates[i]);
    }
    return NULL;
}

static char *shared_commit(const WtGit *git, const char *left, const char *right)
{
    if (g_str_equal(left, right))
        return g_strdup(left);
    git_oid ids[2];
    git_oid shared;
    if (git->repo && !git_repository_is_shallow(git->repo) && !git_oid_fromstr(&ids[0], left) &&
        !git_oid_fromstr(&ids[1], right) && !git_merge_base(&shared, git->repo, &ids[0], &ids[1]))
        return print_id(&shared);
    return chomp(wt_git_run(git, NULL, "merge-base", left, right, NULL));
}

char *wt_git_merge_base(const WtGit *git, const char *base, GError **error)
{
    /* A repository that neither can open must not read as one with no commits. */
    g_autofree char *opened = git->repo ? NULL : wt_git_run(git, error, "rev-parse", NULL);
    if (!git->repo && !opened)
        return NULL;
    g_autofree char *head = wt_git_resolve(git, "HEAD");
    g_autofree char *other = head ? wt_git_resolve(git, base) : NULL;
    char *shared = other ? shared_commit(git, head, other) : NULL;
    if (!head)
        wt_fail(error, WT_ERROR_USAGE, "the repository has no commits to compare with");
    else if (!other)
        wt_fail(error, WT_ERROR_USAGE,
                "\"%s\" names no commit here; check the name, or run git fetch (in CI, check out "
                "with fetch-depth: 0)",
                base);
    else if (!shared)
        wt_fail(error, WT_ERROR_USAGE,
                "HEAD shares no history with \"%s\"; in a shallow clone, run git fetch --unshallow",
                base);
    return shared;
}

bool wt_git_is_shallow(const WtGit *git)
{
    g_autofree char *answer =
        chomp(wt_git_run(git, NULL, "rev-parse", "--is-shallow-repository", NULL));
    return !g_strcmp0(answer, "true");
}

bool wt_git_is_filtered(const WtGit *git, const char *path)
{
    const char *value = NULL;
    return git_attr_get(&value, git->repo, 0, path, "filter") == 0 && GIT_ATTR_HAS_VALUE(value);
}

char *wt_git_read_file(const WtGit *git, const char *commit, const char *path)
{
    g_autofree char *name = g_strconcat(commit, ":", path, NULL);
    g_autoptr(git_object) object = NULL;
    if (!git->repo || wt_git_is_filtered(git, path) ||
        git_revparse_single(&object, git->repo, name) != 0 ||
        git_object_type(object) != GIT_OBJECT_BLOB)
        return wt_git_run(git, NULL, "cat-file", "--filters", name, NULL);
    const git_blob *blob = (git_blob *)object;
    return g_strndup(git_blob_rawcontent(blob), git_blob_rawsize(blob));
}
