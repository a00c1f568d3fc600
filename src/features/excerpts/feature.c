/* Gives each finding that names a line the source around it, so that a report needs no checkout.
 * Only code that a browser got is shown so. No pattern can tell which words of a server's file are
 * private, so there the finding's quote of the faulty line is all. */
#include "run/feature.h"
#include "base/list.h"
#include "base/mask.h"
#include "base/text.h"
#include "source/excerpt.h"
#include "source/git.h"
#include "source/kind.h"
#include "source/tally.h"

#define MOST_EXCERPTS 20
#define COMPARED_BYTES 100 /* a quote is cut not far after this */

/* Whether the finding shows that the browser got the file. React also replays in the browser what
 * its server threw, and a template holds more than the page that was made from it. */
static bool is_public(const WtFinding *finding, const WtLines *text)
{
    const char *file = finding->source.file;
    WtFileKind kind = wt_file_kind(file);
    g_autofree char *origin = finding->origin ? wt_json_print(finding->origin) : NULL;
    bool thrown_in_page = origin && wt_json_get(finding->origin, "sourceFrames") &&
                          wt_json_is(finding->origin, "source.file", file) &&
                          !strstr(origin, "//React/");
    bool stays_on_server =
        kind == WT_FILE_PAGE || g_str_has_suffix(file, ".astro") || wt_lines_have_server_code(text);
    return kind == WT_FILE_STYLE || (thrown_in_page && !stays_on_server);
}

/* Whoever made the finding has decided whether its line may be shown, and may have quoted what the
 * line used to be. */
static bool quotes_line(const WtFinding *finding, const WtLines *text)
{
    g_autofree char *masked = wt_mask_text(wt_lines_get(text, finding->source.line));
    g_autofree char *start = wt_text_line(g_strchug(masked), G_MAXINT);
    g_autofree char *quote = g_strdup_printf("> %.*s", COMPARED_BYTES, start);
    WT_EACH(const char, detail, finding->details)
        if (g_str_has_prefix(detail, quote))
            return true;
    return false;
}

static bool add_excerpts(WtRun *run, GError **error G_GNUC_UNUSED)
{
    const char *project = wt_project_get_root(wt_engine_get_project(wt_run_get_engine(run)));
    g_autofree char *root = realpath(project, NULL);
    g_autofree char *top = root ? wt_git_find_root(root) : NULL;
    int left = root ? MOST_EXCERPTS : 0;
    WT_EACH(WtFinding, finding, wt_draft_get_findings(wt_run_get_draft(run))) {
        const char *file = finding->source.file;
        if (!finding->count || !file || !finding->details->len || left-- <= 0)
            continue;
        g_autofree char *path = g_build_filename(top ? top : root, file, NULL);
        g_autoptr(WtLines) text = wt_lines_read(path);
        if (text && is_public(finding, text) && quotes_line(finding, text))
            finding->excerpt = wt_excerpt_new(text, finding->source.line);
    }
    return true;
}

const WtFeature wt_feature_excerpts = { .run_judged = add_excerpts };
