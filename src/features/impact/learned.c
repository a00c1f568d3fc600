#include "features/impact/learned.h"

#include "base/file.h"
#include "base/list.h"
#include "base/text.h"
#include "project/journey.h"
#include "project/uses.h"
#include "source/kind.h"
#include "source/memory.h"
#include "source/shared_memory.h"

/* A changed line, and the lines of a remembered text that a function must span to hold it. */
typedef struct {
    int line;
    int first, last;
} Edit;

typedef struct {
    WtImpact *plan;
    GStrv journeys;
    GHashTable *changes;  /* by path, old ones too */
    GHashTable *edits;    /* a version to its array of Edit */
    GHashTable *versions; /* all that are in use */
    cJSON *pages;         /* [{url, reasons[]}] */
    int known;
    GHashTable *learned; /* the names of the journeys that are remembered */
} Search;

static void add_edits(GArray *edits, const GArray *drift, const WtHunk *hunk, int line)
{
    const WtHunk *moved = wt_diff_find(drift, line);
    int then = wt_diff_to_old(drift, line);
    Edit edit = { line, then, then };
    if (moved && !moved->old_count) { /* inserted between two lines */
        edit.first = then - 1;
    } else if (!hunk->new_count) { /* taken away */
        int before = wt_diff_to_old(drift, line - 1);
        edit = before + 1 < then ? (Edit){ line, before + 1, before + 1 }
                                 : (Edit){ line, before, then };
        for (; edit.last + 1 < then; edit.first = ++edit.last)
            g_array_append_val(edits, edit);
    } else if (moved && line == moved->new_start + moved->new_count - 1) {
        /* The last line stands for all the old ones that have no partner. */
        for (; edit.last + 1 < moved->old_start + moved->old_count; edit.first = ++edit.last)
            g_array_append_val(edits, edit);
    }
    g_array_append_val(edits, edit);
}

/* NULL where the text is not kept, and the file counts as one piece. */
static const GArray *find_edits(Search *search, const WtChange *change, const char *version)
{
    if (g_hash_table_contains(search->edits, version))
        return g_hash_table_lookup(search->edits, version);
    g_autoptr(GArray) drift = wt_memory_diff(search->plan->project, version, change->new);
    GArray *edits = NULL;
    if (drift && !change->deleted && change->hunks->len) {
        edits = g_array_new(FALSE, FALSE, sizeof(Edit));
        g_autofree bool *old_code = wt_lines_find_code(change->old, true);
        g_autofree bool *new_code = wt_lines_find_code(change->new, true);
        for (guint i = 0; i < change->hunks->len; i++) {
            const WtHunk *hunk = &g_array_index(change->hunks, WtHunk, i);
            g_autoptr(GArray) lines = wt_hunk_list_code(hunk, old_code, new_code);
            for (guint j = 0; j < lines->len; j++)
                add_edits(edits, drift, hunk, g_array_index(lines, int, j));
        }
    }
    g_hash_table_insert(search->edits, g_strdup(version), edits);
    return edits;
}

typedef struct {
    int first, last;
    bool ran;
    const char *name;
} Function;

static GArray *read_functions(const cJSON *file, bool *any_ran)
{
    GArray *functions = g_array_new(FALSE, FALSE, sizeof(Function));
    WT_JSON_EACH(row, wt_json_get(file, "functions")) {
        if (cJSON_GetArraySize(row) != 4 || !cJSON_IsString(cJSON_GetArrayItem(row, 3)))
            continue;
        Function function = { row->child->valueint, row->child->next->valueint,
                              cJSON_IsTrue(cJSON_GetArrayItem(row, 2)),
                              cJSON_GetArrayItem(row, 3)->valuestring };
        *any_ran = *any_ran || function.ran;
        g_array_append_val(functions, function);
    }
    return functions;
}

/* The nearest function with a name around an edit that ran, else NULL. *inside says whether any
 * function holds it. The line on which a function starts is its parent's too. */
static const Function *find_runner(const GArray *functions, const Edit *edit, bool *inside)
{
    const Function *named = NULL;
    const Function *runner = NULL;
    *inside = false;
    for (guint i = 0; i < functions->len; i++) {
        const Function *function = &g_array_index(functions, Function, i);
        if (function->first > edit->first || function->last < edit->last)
            continue;
        *inside = true;
        named = *function->name || !named ? function : named;
        if (function->ran)
            runner = named;
        else if (function->first < edit->first)
            runner = NULL;
    }
    return runner;
}

/* Adds the reasons why a flow that loaded the file is touched by its change. */
static void judge_file(Search *search, const WtChange *change, const cJSON *file, cJSON *reasons)
{
    bool any_ran = false;
    g_autoptr(GArray) functions = read_functions(file, &any_ran);
    /* A dev server loads every module on every page, so loading counts only where a file has no
     * function that could have run. */
    bool used = any_ran || !functions->len;
    bool style = wt_file_kind(change->path) == WT_FILE_STYLE;
    const GArray *edits = find_edits(search, change, wt_json_text(file, "version"));
    const char *path = change->path;
    g_autofree char *general =
        g_strdup_printf(any_ran && !style ? "ran code of %s" : "uses %s", path);
    if (edits ? !edits->len : used)
        wt_impact_cover(search->plan, path, 0);
    if (!edits && used)
        wt_json_push(reasons, "%s", general);

    const Function *last = NULL;
    bool said_general = false;
    for (guint i = 0; edits && i < edits->len; i++) {
        const Edit *edit = &g_array_index(edits, Edit, i);
        bool inside;
        const Function *runner = find_runner(functions, edit, &inside);
        wt_impact_cover(search->plan, path, runner || (!inside && used) ? edit->line : -1);
        if (runner && runner != last) {
            g_autofree char *name = wt_text_line(*runner->name ? runner->name : "the code", 60);
            g_autofree char *reason = g_strdup_printf("%s %s at %s:%d", style ? "matched" : "ran",
                                                      name, path, edit->line);
            wt_json_push(reasons, "%s", reason);
            last = runner;
        } else if (!inside && used && !said_general) {
            wt_json_push(reasons, "%s", general);
            said_general = true;
        }
    }
}

static void pick(WtImpact *plan, const char *kind, const char *name, const cJSON *reasons)
{
    WT_JSON_EACH(reason, reasons)
        wt_impact_pick(plan, kind, name, "%s", reason->valuestring);
}

static void visit(const cJSON *flow, void *data)
{
    Search *search = data;
    const char *journey = wt_json_string(flow, "journey");
    if (journey && !g_strv_contains((const char *const *)search->journeys, journey))
        return;
    search->known++;
    if (journey)
        g_hash_table_add(search->learned, g_strdup(journey));
    g_autoptr(cJSON) reasons = cJSON_CreateArray();
    WT_JSON_EACH(file, wt_json_get(flow, "files")) {
        g_hash_table_add(search->versions, g_strdup(wt_json_text(file, "version")));
        const WtChange *change =
            file->string ? g_hash_table_lookup(search->changes, file->string) : NULL;
        if (change)
            judge_file(search, wt_changes_load(search->plan->changes, change->path), file, reasons);
    }
    if (journey)
        pick(search->plan, "journey", journey, reasons);
    else if (wt_json_first(reasons))
        wt_json_push(search->pages, "{url:%s,reasons:%j}", wt_json_text(flow, "url"), reasons);
}

static int compare_urls(const void *left, const void *right)
{
    const char *first = wt_json_text(*(cJSON *const *)left, "url");
    const char *second = wt_json_text(*(cJSON *const *)right, "url");
    return strlen(first) != strlen(second) ? (int)strlen(first) - (int)strlen(second)
                                           : strcmp(first, second);
}

/* First the pages that reach something no other picked page does, then the rest. */
static void pick_pages(Search *search, int limit)
{
    g_autoptr(GPtrArray) pages = g_ptr_array_new();
    WT_JSON_EACH(page, search->pages)
        g_ptr_array_add(pages, page);
    g_ptr_array_sort(pages, compare_urls);
    g_autoptr(GHashTable) reached = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) rest = g_ptr_array_new();
    int picked = 0;
    WT_EACH(cJSON, page, pages) {
        bool adds = false;
        WT_JSON_EACH(reason, wt_json_get(page, "reasons"))
            adds = g_hash_table_add(reached, reason->valuestring) || adds;
        if (adds && picked++ < limit)
            pick(search->plan, "page", wt_json_text(page, "url"), wt_json_get(page, "reasons"));
        else if (!adds)
            g_ptr_array_add(rest, page);
    }
    WT_EACH(cJSON, page, rest)
        if (picked++ < limit)
            pick(search->plan, "page", wt_json_text(page, "url"), wt_json_get(page, "reasons"));
    g_autofree char *note = g_strdup_printf(
        "%d pages ran the changed code, and %d were picked; see --max-pages", picked, limit);
    if (picked > limit)
        wt_json_push(wt_json_ensure_array(search->plan->json, "notes"), "%s", note);
}

static void free_edits(void *edits)
{
    if (edits)
        g_array_unref(edits);
}

/* One that does not load stays in, so that its fault is reported if it is picked. */
static GStrv list_ready_journeys(const WtProject *project)
{
    g_auto(GStrv) names = wt_journey_list(project);
    g_autoptr(GStrvBuilder) ready = g_strv_builder_new();
    for (char **name = names; *name; name++) {
        g_autoptr(WtJourney) journey = wt_journey_load(project, *name, NULL);
        if (!journey || !(wt_journey_is_draft(journey) || wt_journey_is_example(journey)))
            g_strv_builder_add(ready, *name);
    }
    return g_strv_builder_end(ready);
}

static bool was_edited(const WtImpact *plan, GHashTable *changes, const char *journey)
{
    g_autofree char *path =
        g_strdup_printf("%s.web-tester/journeys/%s.json", plan->prefix, journey);
    const WtChange *change = g_hash_table_lookup(changes, path);
    return change && change->old_path;
}

/* One whose used journey has gone no longer loads, and is picked so that this is reported. */
static void pick_if_edited(WtImpact *plan, GHashTable *changes, const char *name)
{
    if (was_edited(plan, changes, name))
        wt_impact_pick(plan, "journey", name, "its file changed");
    g_autofree char *path = wt_journey_path(plan->project, name, NULL);
    g_autofree char *text = path ? wt_file_read_text(path, NULL) : NULL;
    g_autoptr(WtJourney) journey = text ? wt_journey_parse(text, path, NULL) : NULL;
    if (journey && !wt_uses_expand(journey->flow, journey->used, NULL))
        wt_impact_pick(plan, "journey", name, "a journey that it uses cannot be read");
    WT_EACH(const WtJsonFile, file, journey ? journey->used : NULL) {
        g_autofree char *used = wt_journey_name_of(file->path);
        if (was_edited(plan, changes, used))
            wt_impact_pick(plan, "journey", name, "it uses %s, whose file changed", used);
    }
}

int wt_learned_apply(WtImpact *plan, int page_limit)
{
    const char *unruled = wt_impact_find_uncovered_code(plan);
    g_auto(GStrv) journeys = list_ready_journeys(plan->project);
    g_autoptr(GHashTable) learned = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) changes = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) edits =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_edits);
    g_autoptr(GHashTable) versions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(cJSON) pages = cJSON_CreateArray();
    WT_EACH(WtChange, change, plan->changes->files) {
        g_hash_table_insert(changes, change->path, change);
        if (change->old_path)
            g_hash_table_insert(changes, change->old_path, change);
    }
    for (int i = 0; journeys[i]; i++)
        pick_if_edited(plan, changes, journeys[i]);
    Search search = { plan, journeys, changes, edits, versions, pages, 0, learned };
    wt_memory_borrow(plan->project, plan->changes->commit);
    wt_memory_each(plan->project, visit, &search);
    /* No browser was seen to run such a file, as with a server's, so any journey may depend on it.
     */
    const char *unknown = wt_impact_find_uncovered_code(plan);
    for (char **name = journeys; unruled && *name; name++) {
        if (!g_hash_table_contains(learned, *name))
            wt_impact_pick(plan, "journey", *name, "not learned yet, and no rule covers %s",
                           unruled);
        else if (unknown)
            wt_impact_pick(plan, "journey", *name, "nothing is known to cover %s", unknown);
    }
    pick_pages(&search, page_limit);
    wt_memory_prune(plan->project, versions);
    return search.known;
}
