#include "features/lines/errors.h"

#include "base/assets.h"
#include "base/text.h"

#define ENTRY_LIMIT 200 /* of each list */
#define FRAME_LIMIT 10  /* of the app's, for each entry */

/* Shows the first place of a stack, and the first that was changed. */
static void blame_place(const WtSourceLookup *lookup, const WtSourcePlace *place, cJSON *entry,
                        const char *lead, bool first, bool *changed)
{
    const WtChange *change = wt_changes_load(lookup->repo->changes, place->path);
    bool edited = change && wt_diff_find(change->hunks, place->line);
    if (first) {
        wt_repo_blame(lookup->repo, entry, lead, place);
    } else if (edited && !*changed) {
        /* Sound code throws when an edited caller gives it the wrong thing. */
        g_autofree char *caller =
            g_strdup_printf("called from %s:%d, a line you changed", place->path, place->line);
        wt_json_push(wt_json_get(entry, "details"), "%s", caller);
    }
    *changed = *changed || edited;
}

/* A server's frames name the repository's files already. */
static void blame_server_error(const WtSourceLookup *lookup, cJSON *entry)
{
    const cJSON *frames = wt_json_get(entry, "frames");
    bool changed = false;
    WT_JSON_EACH(frame, frames) {
        WtSourcePlace place = { wt_json_text(frame, "file"), wt_json_int(frame, "line"),
                                wt_json_int(frame, "column"),
                                .function = wt_json_string(frame, "function") };
        blame_place(lookup, &place, entry, NULL, frame == frames->child, &changed);
    }
}

/* The first of the app's frames becomes the entry's source, and they all its sourceFrames. */
static bool blame_frames(const WtSourceLookup *lookup, const cJSON *frames, cJSON *entry,
                         const char *lead)
{
    g_autoptr(cJSON) own = cJSON_CreateArray();
    bool changed = false;
    WT_JSON_EACH(frame, frames) {
        WtSourcePlace place;
        int count = cJSON_GetArraySize(own);
        if (count == (lead ? 1 : FRAME_LIMIT) || !wt_stacks_locate(lookup->stacks, frame, &place))
            continue;
        wt_json_push(own, "{file:%s,line:%d,column:%d,functionName?:%s}", place.path, place.line,
                     place.column, place.function && *place.function ? place.function : NULL);
        blame_place(lookup, &place, entry, lead, !count, &changed);
    }
    bool found = wt_json_first(own) != NULL;
    if (found && !lead)
        wt_json_set(entry, "{sourceFrames:%J}", g_steal_pointer(&own));
    return found;
}

bool wt_errors_blame_maker(const WtSourceLookup *lookup, const cJSON *query, cJSON *finding,
                           const char *lead)
{
    WtPage *page = wt_run_get_page(lookup->run);
    WtDeadline deadline = wt_run_get_wrap_up_deadline(lookup->run);
    g_autofree char *argument = wt_json_print(query);
    g_autofree char *script =
        g_strdup_printf("(() => {\n%s\nreturn findMaker(%s);\n})()",
                        wt_asset_get("features/lines/main-maker.js"), argument);
    g_autoptr(cJSON) maker = page ? wt_frame_evaluate(page->main, script, &deadline, NULL) : NULL;
    WtSourcePlace place = { .path =
                                wt_tree_find(lookup->repo->tree, wt_json_text(maker, "file"), NULL),
                            .line = wt_json_int(maker, "line") };
    if (place.path) {
        wt_repo_blame(lookup->repo, finding, lead, &place);
        return true;
    }
    g_autoptr(cJSON) frames = wt_stack_parse(wt_json_text(maker, "stack"));
    return blame_frames(lookup, frames, finding, lead);
}

/* React ends its message with the tree of elements, where "+" lines are the client's and "-" lines
 * the server's. Its stack has none of the app's frames. */
static bool blame_hydration(const WtSourceLookup *lookup, const char *text, cJSON *entry)
{
    const char *tree = strstr(text, "react.dev/link/hydration-mismatch");
    if (!tree)
        return false;
    g_auto(GStrv) lines = g_strsplit(tree, "\n", -1);
    g_autoptr(cJSON) names = cJSON_CreateArray();
    const char *client = NULL;
    const char *server = NULL;
    size_t depth = G_MAXSIZE;
    int first = 0;
    for (int i = 0; lines[i]; i++) {
        const char **side = lines[i][0] == '+' ? &client : lines[i][0] == '-' ? &server : NULL;
        first = side && !first ? i : first;
        if (side && !*side)
            *side = lines[i] + 1 + strspn(lines[i] + 1, " ");
    }
    for (int i = first; i > 0; i--) {
        size_t indent = strspn(lines[i], lines[i][0] == '-' ? "- " : "+ ");
        g_autofree char *name =
            lines[i][indent] == '<' && lines[i][0] != '-' && indent < depth
                ? g_strndup(lines[i] + indent + 1, strcspn(lines[i] + indent + 1, " >"))
                : NULL;
        if (name)
            wt_json_push(names, "%s", name);
        depth = name || i == first ? indent : depth;
    }
    if (!first)
        return false;
    g_autofree char *ours = wt_text_line(client ? client : "nothing", 60);
    g_autofree char *theirs = wt_text_line(server ? server : "nothing", 60);
    g_autofree char *sides =
        g_strdup_printf("the server rendered %s, the browser %s", theirs, ours);
    wt_json_push(wt_json_ensure_array(entry, "details"), "%s", sides);
    const char *quote = client ? strstr(client, "=\"") : NULL;
    g_autofree char *value =
        quote ? g_strndup(quote + 2, strcspn(quote + 2, "\"")) : g_strdup(client);
    g_autoptr(cJSON) query = wt_json_new("{names:%j,value?:%s}", names, value);
    wt_errors_blame_maker(lookup, query, entry, "at");
    return true;
}

/* An Error's own stack says where it was made; the entry's frames only where it was logged. */
static void locate(const WtSourceLookup *lookup, cJSON *entry, const char *text)
{
    if (blame_hydration(lookup, text, entry))
        return;
    g_autoptr(cJSON) frames = wt_stack_parse(text);
    if (blame_frames(lookup, frames, entry, NULL) ||
        blame_frames(lookup, wt_json_get(entry, "frames"), entry, NULL))
        return;
    g_autofree char *line = g_strconcat("at ", wt_json_text(entry, "location"), NULL);
    g_autoptr(cJSON) located = wt_stack_parse(line);
    blame_frames(lookup, located, entry, NULL);
}

static void locate_all(const WtSourceLookup *lookup, const cJSON *entries, const char *key)
{
    g_autoptr(GHashTable) done = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    WT_JSON_EACH(entry, entries) {
        if (wt_json_get(entry, "type") && !wt_json_is(entry, "type", "error") &&
            !wt_json_is(entry, "type", "assert"))
            continue;
        const char *text = wt_json_text(entry, wt_json_string(entry, key) ? key : "message");
        g_autofree char *top =
            wt_json_get(entry, "frames") ? wt_json_print(wt_json_get(entry, "frames")) : NULL;
        g_autofree char *identity = g_strconcat(text, wt_json_text(entry, "location"), top, NULL);
        const cJSON *same = g_hash_table_lookup(done, identity);
        if (same) {
            wt_json_set(entry, "{source?:%j,details?:%j}", wt_json_get(same, "source"),
                        wt_json_get(same, "details"));
        } else if (g_hash_table_size(done) < ENTRY_LIMIT) {
            locate(lookup, entry, text);
            g_hash_table_insert(done, g_steal_pointer(&identity), entry);
        }
    }
}

void wt_errors_locate(const WtSourceLookup *lookup)
{
    const cJSON *result = wt_run_get_result(lookup->run);
    locate_all(lookup, wt_json_get(result, "pageErrors"), "stack");
    locate_all(lookup, wt_json_get(result, "console.entries"), "text");
    locate_all(lookup, wt_json_get(result, "deepErrors"), "reason");
    WT_JSON_EACH(entry, wt_json_get(result, "serverErrors"))
        blame_server_error(lookup, entry);
}
