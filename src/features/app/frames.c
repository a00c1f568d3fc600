#include "features/app/frames.h"

#include "base/text.h"
#include "base/url.h"
#include "browser/resource.h"
#include "source/git.h"
#include "source/kind.h"
#include "source/source_map.h"

#define MOST_FRAMES 10
#define MAP_BYTES ((gsize)64 << 20)
/* A container has the app in a folder such as /app or /var/www/html. */
#define DEEPEST_MOUNT 3
#define LIBRARY                                                                                    \
    "(^|/)(node_modules|(site|dist)-packages|gems|vendor|\\.next|\\.svelte-kit|pkg/mod)/|"         \
    "^/usr/(local/)?(lib|go)/"

typedef struct {
    char *root;
    const char *bases[3]; /* where a relative path may start, the likeliest first */
} Places;

/* The path from the root, if base/name is a file of the app. */
static char *try_file(const Places *places, const char *base, const char *name)
{
    g_autofree char *joined = g_build_filename(base, name, NULL);
    g_autofree char *real = realpath(joined, NULL);
    const char *below = real ? wt_text_after(real, places->root) : NULL;
    bool own = below && *below == '/' && g_file_test(real, G_FILE_TEST_IS_REGULAR) &&
               !g_regex_match_simple(LIBRARY, below + 1, 0, 0);
    return own ? g_strdup(below + 1) : NULL;
}

static char *find_relative(const Places *places, const char *name)
{
    bool on_jvm = g_regex_match_simple("\\.(java|kt|scala)$", name, 0, 0);
    static const char *const folders[] = { "", "src", "src/main/java", "src/main/kotlin",
                                           "src/main/scala" };
    char *path = NULL;
    for (size_t i = 0; !path && i < G_N_ELEMENTS(places->bases); i++) {
        for (size_t j = 0; !path && j < (on_jvm ? G_N_ELEMENTS(folders) : 1); j++) {
            g_autofree char *base = g_build_filename(places->bases[i], folders[j], NULL);
            path = try_file(places, base, name);
        }
    }
    return path;
}

static char *find_file(const Places *places, const char *printed)
{
    g_autofree char *name = strstr(printed, "://") ? wt_name_to_path(printed) : g_strdup(printed);
    if (*name != '/')
        return find_relative(places, name);
    /* A file that this machine has elsewhere, as in another checkout, is not ours. */
    if (g_file_test(name, G_FILE_TEST_EXISTS))
        return try_file(places, "/", name);
    char *path = NULL;
    const char *rest = g_regex_match_simple(LIBRARY, name, 0, 0) ? NULL : name;
    for (int depth = 0; !path && rest && depth <= DEEPEST_MOUNT; depth++) {
        path = find_relative(places, rest + 1);
        rest = strchr(rest + 1, '/');
    }
    return path;
}

/* Next's replies give places in its compiled chunks, and its dev server has their maps. */
static void map_next_frame(WtRun *run, cJSON *frame)
{
    WtPage *page = wt_run_get_page(run);
    const char *file = wt_json_text(frame, "file");
    if (!page || !strstr(file, "/.next/") || strstr(file, "node_modules"))
        return;
    g_autofree char *origin = wt_url_origin(wt_run_get_url(run));
    g_autofree char *escaped = g_uri_escape_string(file, NULL, FALSE);
    g_autofree char *url = g_strconcat(origin, "/__nextjs_source-map?filename=", escaped, NULL);
    WtDeadline deadline = wt_run_get_wrap_up_deadline(run);
    g_autoptr(GBytes) bytes = wt_page_fetch(page, url, MAP_BYTES, NULL, &deadline, NULL);
    gsize size = 0;
    const char *data = bytes ? g_bytes_get_data(bytes, &size) : NULL;
    g_autofree char *json = data ? g_utf8_make_valid(data, (gssize)size) : NULL;
    g_autoptr(WtSourceMap) map = json ? wt_source_map_parse(json, NULL, NULL) : NULL;
    int line = wt_json_int(frame, "line") - 1, column = wt_json_int(frame, "column") - 1;
    WtMapping found = map ? wt_source_map_find(map, line, column) : (WtMapping){ .source = -1 };
    if (found.source >= 0)
        wt_json_set(frame, "{file:%s,line:%d,column:%d}",
                    ((WtOriginalSource *)map->sources->pdata[found.source])->name,
                    found.source_line + 1, found.source_column + 1);
}

void wt_frames_keep_own(WtRun *run, cJSON *exception)
{
    const WtProject *project = wt_engine_get_project(wt_run_get_engine(run));
    g_autofree char *top = realpath(wt_project_get_root(project), NULL);
    g_autofree char *repository = top ? wt_git_find_root(top) : NULL;
    g_autofree char *folder = g_canonicalize_filename(
        wt_json_text(wt_project_get_config(project), "app.cwd"), wt_project_get_root(project));
    Places places = { repository ? repository : top,
                      { folder, top, repository ? repository : top } };
    cJSON *own = cJSON_CreateArray();
    WT_JSON_EACH(frame, wt_json_get(exception, "frames")) {
        if (!top || cJSON_GetArraySize(own) == MOST_FRAMES)
            break;
        map_next_frame(run, frame);
        g_autofree char *path = find_file(&places, wt_json_text(frame, "file"));
        if (path && wt_json_int(frame, "line") > 0)
            wt_json_set(wt_json_push(own, "%j", frame), "{file:%s}", path);
    }
    wt_json_set(exception, "{frames:%J}", own);
}
