#include "features/lines/stacks.h"

#include "base/list.h"
#include "base/text.h"
#include "browser/devtools.h"
#include "browser/network.h"

#define SCRIPT_LIMIT 40 /* read for one run's errors */
#define FRAME_LIMIT 50

typedef struct {
    WtSession *session;
    char *id; /* of its request, or of the script */
    char *map_url;
    bool is_document;
} Origin;

struct WtStacks {
    WtRepo *repo;
    WtRun *run;
    GHashTable *origins; /* by URL */
    GHashTable *keys;    /* of the latest script at each URL, if the debugger has named it */
    GHashTable *texts;   /* of documents, by URL */
    GHashTable *served;  /* by URL, with "#LINE" for an inline script; may hold NULL */
    bool debugging;
};

static void free_origin(void *data)
{
    Origin *origin = data;
    g_free(origin->id);
    g_free(origin->map_url);
    g_free(origin);
}

static void on_response(const WtResponse *response, void *data)
{
    WtStacks *stacks = data;
    if (!response->is_document && !response->is_script)
        return;
    Origin origin = { .session = response->session,
                      .id = g_strdup(response->request_id),
                      .map_url = g_strdup(wt_response_get_header(response, "SourceMap")),
                      .is_document = response->is_document };
    g_hash_table_insert(stacks->origins, g_strdup(response->url),
                        g_memdup2(&origin, sizeof origin));
}

static void on_script(WtSession *session, const WtParsedScript *script, void *data)
{
    WtStacks *stacks = data;
    if (g_str_has_prefix(script->url, "http"))
        g_hash_table_insert(stacks->keys, g_strdup(script->url),
                            g_strconcat(script->hash, script->url, NULL));
    if (!stacks->debugging || g_str_has_prefix(script->url, "http") ||
        !wt_run_may_own(stacks->run, script->url))
        return;
    Origin origin = { .session = session, .id = g_strdup(script->id) };
    g_hash_table_insert(stacks->origins, g_strdup(script->url), g_memdup2(&origin, sizeof origin));
}

WtStacks *wt_stacks_new(WtRepo *repo, WtRun *run)
{
    static const WtResponseObserver responses = { .response = on_response };
    static const WtDevtoolsObserver scripts = { .script_parsed = on_script };
    WtStacks *stacks = g_new(WtStacks, 1);
    *stacks = (WtStacks){
        .repo = repo,
        .run = run,
        .origins = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_origin),
        .keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .served =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)wt_served_unref),
    };
    wt_responses_observe(wt_run_get_context(run), &responses, stacks);
    wt_devtools_observe(wt_run_get_context(run), &scripts, stacks);
    return stacks;
}

void wt_stacks_free(WtStacks *stacks)
{
    g_hash_table_unref(stacks->served);
    g_hash_table_unref(stacks->keys);
    g_hash_table_unref(stacks->texts);
    g_hash_table_unref(stacks->origins);
    g_free(stacks);
}

void wt_stacks_forget_texts(WtStacks *stacks)
{
    g_hash_table_remove_all(stacks->served);
    g_hash_table_remove_all(stacks->texts);
}

/* Code that was made by eval has no address, so only the debugger has it. */
static void list_evaluated(WtStacks *stacks, const WtDeadline *deadline)
{
    WtPage *page = wt_run_get_page(stacks->run);
    if (stacks->debugging || !page)
        return;
    stacks->debugging = true;
    wt_debugger_report_scripts(page->session, deadline);
}

static char *read_text(WtStacks *stacks, const char *url)
{
    WtDeadline deadline = wt_run_get_wrap_up_deadline(stacks->run);
    bool web = g_str_has_prefix(url, "http") || g_str_has_prefix(url, "file:");
    if (!web)
        list_evaluated(stacks, &deadline);
    const Origin *origin = g_hash_table_lookup(stacks->origins, url);
    g_autofree char *text = NULL;
    if (origin && web)
        text = wt_network_read_body(origin->session, origin->id, &deadline);
    else if (origin)
        text = wt_debugger_read_source(origin->session, origin->id, &deadline);
    /* The browser forgets a body when the tab moves on. */
    return text && *text ? g_steal_pointer(&text) : wt_run_fetch_text(stacks->run, url);
}

/* The script element around a place of a document, or else that line, for an event attribute.
 * *line and *column, from 0, become relative to it. */
static char *cut_script(const char *html, int *line, int *column)
{
    const char *line_start = html;
    for (int i = 0; i < *line && line_start; i++)
        line_start = (line_start = strchr(line_start, '\n')) ? line_start + 1 : NULL;
    if (!line_start)
        return NULL;
    const char *at = wt_units_skip(line_start, *column);
    const char *tag = g_strrstr_len(html, at - html, "<script");
    const char *start = tag ? strchr(tag, '>') : NULL;
    const char *end = start ? strstr(++start, "</script") : NULL;
    if (!end || end < at || start > at) {
        start = line_start;
        end = start + strcspn(start, "\n");
    }
    *line = 0;
    for (const char *in = start; in < line_start; in++)
        *line += *in == '\n';
    if (start > line_start)
        *column = (int)g_utf8_strlen(start, at - start);
    return g_strndup(start, (gsize)(end - start));
}

/* The script at url, if it has been read for its counts and in full. The caller unrefs. */
static WtServed *recall(const WtStacks *stacks, const char *url)
{
    const char *key = g_hash_table_lookup(stacks->keys, url);
    g_autoptr(WtServed) served = NULL;
    if (key)
        wt_repo_recall(stacks->repo, key, &served);
    return served && served->points->len && wt_served_origin(served, 0)->mapped
               ? g_steal_pointer(&served)
               : NULL;
}

static WtServed *find_served(WtStacks *stacks, const char *url, int *line, int *column)
{
    const Origin *origin = g_hash_table_lookup(stacks->origins, url);
    bool is_inline = origin && origin->is_document;
    g_autofree char *map_url = origin ? g_strdup(origin->map_url) : NULL;
    g_autofree char *key =
        is_inline ? g_strdup_printf("%s#%d:%d", url, *line, *column) : g_strdup(url);
    bool known = g_hash_table_contains(stacks->served, key);
    WtServed *counted = known || is_inline ? NULL : recall(stacks, url);
    if (counted) {
        g_hash_table_insert(stacks->served, g_steal_pointer(&key), counted);
        return counted;
    }
    if (!known && g_hash_table_size(stacks->served) >= SCRIPT_LIMIT)
        return NULL;
    if (is_inline && !g_hash_table_contains(stacks->texts, url))
        g_hash_table_insert(stacks->texts, g_strdup(url), read_text(stacks, url));
    const char *html = g_hash_table_lookup(stacks->texts, url);
    g_autofree char *text = html                 ? cut_script(html, line, column)
                            : known || is_inline ? NULL
                                                 : read_text(stacks, url);
    if (!known) {
        if (text && !map_url)
            map_url = wt_source_map_url_in(text);
        WtResource resource = { url, text, map_url, is_inline,
                                .is_large = text && strlen(text) >= WT_LARGE_RESOURCE };
        g_hash_table_insert(stacks->served, g_strdup(key),
                            text ? wt_repo_load(stacks->repo, stacks->run, &resource) : NULL);
    }
    return g_hash_table_lookup(stacks->served, key);
}

/* Drops the class from a name like HTMLButtonElement.add, and any name that a tool made up. */
static const char *plain_name(const char *name, const WtOrigin *origin)
{
    const char *dot = strrchr(name, '.');
    const char *last = dot ? dot + 1 : name;
    bool made_up = strpbrk(name, "/<[ ") || g_str_equal(name, "eval") || strlen(last) < 3 ||
                   !strstr(origin->file->text, last);
    return made_up ? NULL : last;
}

bool wt_stacks_locate(WtStacks *stacks, const cJSON *frame, WtSourcePlace *place)
{
    g_autofree char *url = g_strdup(wt_json_text(frame, "url"));
    url[strcspn(url, "#")] = '\0';
    int line = wt_json_int(frame, "line") - 1;
    int column = MAX(wt_json_int(frame, "column") - 1, 0);
    const WtServed *served =
        wt_run_may_own(stacks->run, url) ? find_served(stacks, url, &line, &column) : NULL;
    const WtScriptPlace *point =
        served ? wt_served_find(served, wt_served_get_offset(served, line, column)) : NULL;
    if (!point)
        return false;
    const WtOrigin *origin = wt_served_origin(served, point->origin);
    *place = (WtSourcePlace){ origin->path, point->line, point->column + 1,
                              plain_name(wt_json_text(frame, "functionName"), origin),
                              origin->outdated ||
                                  (origin->exact && wt_diff_find(origin->drift, point->line)) };
    return true;
}

cJSON *wt_stack_parse(const char *text)
{
    g_autoptr(GRegex) pattern = g_regex_new(
        "^\\s*at (?:async |new )?(?:(\\S.*?) \\()?([a-z-]+://\\S+?):(\\d{1,8}):(\\d{1,8})\\)?$",
        G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    cJSON *frames = cJSON_CreateArray();
    g_regex_match(pattern, text, 0, &match);
    for (int count = 0; g_match_info_matches(match) && count < FRAME_LIMIT; count++) {
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        wt_json_push(frames, "{functionName:%s,url:%s,line:%d,column:%d}", parts[1], parts[2],
                     (int)strtol(parts[3], NULL, 10), (int)strtol(parts[4], NULL, 10));
        g_match_info_next(match, NULL);
    }
    return frames;
}
