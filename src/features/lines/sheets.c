#include "features/lines/sheets.h"

#include "base/list.h"
#include "base/url.h"
#include "features/lines/scripts.h"
#include "run/parts.h"
#include "source/outdated.h"
#include "source/rules.h"

/* Freeing past documents costs the page a full collection of its garbage. */
#define DOCUMENTS_HELD 16

typedef struct {
    char *id, *url, *map_url;
    char *file; /* as Vite names it */
    WtDelivery delivery;
    bool is_inline;
    bool dropped;
    bool awaits_text;
    char *text; /* an interned GRefString, since each load brings the same sheets again */
    GHashTable *used;
} Sheet;

typedef struct {
    WtDelivery delivery;
    char *url;
} Link;

struct WtSheets {
    WtRepo *repo;
    WtRun *run;
    bool every;
    GHashTable *watched, *tracked; /* sessions */
    GHashTable *documents_left;    /* how many, by session, since they were last freed */
    GHashTable *by_id;             /* of Sheet */
    GHashTable *urls; /* a Link by id, for each sheet that is a file, the project's or not */
};

/* A sheet as made from some of the project's files. */
typedef struct {
    WtServed *served;
    WtSheet *rules;
} Reading;

static void clear_reading(Reading *reading)
{
    g_clear_pointer(&reading->rules, wt_sheet_free);
    g_clear_pointer(&reading->served, wt_served_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reading, clear_reading)

static void free_sheet(void *data)
{
    Sheet *sheet = data;
    g_free(sheet->id);
    g_free(sheet->url);
    g_free(sheet->map_url);
    g_free(sheet->file);
    g_clear_pointer(&sheet->text, g_ref_string_release);
    g_hash_table_unref(sheet->used);
    g_free(sheet);
}

static void free_link(void *data)
{
    g_free(((Link *)data)->url);
    g_free(data);
}

static bool has_changed_style(WtRepo *repo)
{
    if (repo->changed_kinds & WT_FILE_STYLE)
        return true;
    WT_EACH(WtChange, change, repo->changed_kinds && repo->changes ? repo->changes->files : NULL)
        if (wt_file_kind(change->path) & (WT_FILE_COMPONENT | WT_FILE_PAGE) &&
            strstr(wt_changes_load(repo->changes, change->path)->new->text, "<style"))
            return true;
    return false;
}

void wt_sheets_watch(WtSheets *sheets, WtSession *session)
{
    if (g_hash_table_add(sheets->watched, session))
        wt_css_enable(session);
}

static void on_session(WtSession *session, void *data)
{
    WtSheets *sheets = data;
    wt_repo_await(sheets->repo, NULL);
    bool may_be_edited =
        wt_run_goes_on(sheets->run) && !wt_run_is_trial(sheets->run) && sheets->repo->base;
    if (!session->has_frames ||
        !(sheets->every || may_be_edited || has_changed_style(sheets->repo)))
        return;
    wt_sheets_watch(sheets, session);
    g_hash_table_add(sheets->tracked, session);
    wt_css_start_usage(session);
}

static void on_text(const char *text, void *data)
{
    Sheet *sheet = data;
    sheet->awaits_text = false;
    sheet->text = text ? g_ref_string_new_intern(text) : NULL;
}

static void on_vite_file(const char *file, void *data)
{
    ((Sheet *)data)->file = g_strdup(file);
}

static void on_sheet(WtSession *session, const WtStyleSheet *added, void *data)
{
    WtSheets *sheets = data;
    if (*added->url && !added->is_inline) {
        Link link = { wt_delivery_now(session), g_strdup(added->url) };
        g_hash_table_insert(sheets->urls, g_strdup(added->id), g_memdup2(&link, sizeof link));
    }
    if (!g_hash_table_contains(sheets->watched, session) ||
        g_hash_table_contains(sheets->by_id, added->id) ||
        (*added->url && !wt_run_may_own(sheets->run, added->url)))
        return;
    Sheet *sheet = g_new(Sheet, 1);
    *sheet = (Sheet){ .delivery = wt_delivery_now(session),
                      .id = g_strdup(added->id),
                      .awaits_text = true,
                      .url = g_strdup(added->url),
                      .map_url = g_strdup(added->map_url),
                      .is_inline = added->is_inline,
                      .used = g_hash_table_new(NULL, NULL) };
    g_hash_table_insert(sheets->by_id, sheet->id, sheet);
    if (!*added->url || added->is_inline)
        wt_css_ask_owner_attribute(session, added, "data-vite-dev-id", on_vite_file, sheet);
    /* This is asked last, so that no answer is due to a sheet once it has had its text. */
    wt_css_ask_text(session, added, on_text, sheet);
}

static void on_used_rule(const char *sheet_id, int offset, void *data)
{
    const WtSheets *sheets = data;
    Sheet *sheet = g_hash_table_lookup(sheets->by_id, sheet_id);
    if (sheet)
        g_hash_table_add(sheet->used, GINT_TO_POINTER(offset + 1));
}

static void on_pause(WtSession *session, const WtPause *pause, void *data)
{
    WtSheets *sheets = data;
    if (!wt_pause_is_leaving(pause) || !g_hash_table_contains(sheets->tracked, session))
        return;
    wt_css_take_usage(session, on_used_rule, sheets);
    int left = GPOINTER_TO_INT(g_hash_table_lookup(sheets->documents_left, session)) + 1;
    g_hash_table_insert(sheets->documents_left, session, GINT_TO_POINTER(left % DOCUMENTS_HELD));
    if (left == DOCUMENTS_HELD && wt_run_goes_on(sheets->run))
        wt_devtools_free_past_documents(session, pause);
}

WtSheets *wt_sheets_new(WtRepo *repo, WtRun *run, bool tracks, bool every)
{
    WtSheets *sheets = g_new(WtSheets, 1);
    *sheets = (WtSheets){ repo,
                          run,
                          every,
                          g_hash_table_new(NULL, NULL),
                          g_hash_table_new(NULL, NULL),
                          g_hash_table_new(NULL, NULL),
                          g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_sheet),
                          g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_link) };
    static const WtDevtoolsObserver tracking = {
        .session_started = on_session,
        .paused = on_pause,
        .sheet_added = on_sheet,
    };
    static const WtDevtoolsObserver idle = { .sheet_added = on_sheet };
    wt_devtools_observe(wt_run_get_context(run), tracks ? &tracking : &idle, sheets);
    return sheets;
}

void wt_sheets_free(WtSheets *sheets)
{
    g_hash_table_unref(sheets->urls);
    g_hash_table_unref(sheets->by_id);
    g_hash_table_unref(sheets->documents_left);
    g_hash_table_unref(sheets->tracked);
    g_hash_table_unref(sheets->watched);
    g_free(sheets);
}

static int compare_newest_first(const void *left, const void *right)
{
    double gap = ((const Sheet *)right)->delivery.at_ms - ((const Sheet *)left)->delivery.at_ms;
    return (gap > 0) - (gap < 0);
}

void wt_sheets_tidy(WtSheets *sheets, double idle_since_ms)
{
    wt_deliveries_drop_closed(sheets->urls);
    g_auto(WtSurplus) surplus = wt_surplus_new(idle_since_ms);
    g_autoptr(GList) all =
        g_list_sort(g_hash_table_get_values(sheets->by_id), compare_newest_first);
    for (GList *link = all; link; link = link->next) {
        const Sheet *sheet = link->data;
        if (!sheet->awaits_text &&
            wt_surplus_includes(&surplus, &sheet->delivery, GPOINTER_TO_SIZE(sheet->text)))
            g_hash_table_remove(sheets->by_id, sheet->id);
    }
}

static bool has_map(const Sheet *sheet)
{
    return sheet->map_url && *sheet->map_url;
}

/* By what the sheet says of itself. */
static bool read_named(WtSheets *sheets, const Sheet *sheet, Reading *reading)
{
    WtTree *tree = sheets->repo->tree;
    bool by_selector = sheet->file && !has_map(sheet);
    if (by_selector) {
        const char *path = wt_tree_find(tree, sheet->file, NULL);
        reading->served = path ? wt_served_new_from(tree, path, sheet->text) : NULL;
    } else if (*sheet->url || has_map(sheet)) {
        g_autofree char *sum = g_compute_checksum_for_string(G_CHECKSUM_SHA1, sheet->text, -1);
        g_autofree char *key = g_strconcat(sum, sheet->url, NULL);
        if (!wt_repo_recall(sheets->repo, key, &reading->served))
            reading->served =
                wt_repo_load(sheets->repo, sheets->run,
                             &(WtResource){ sheet->file ? sheet->file : sheet->url, sheet->text,
                                            sheet->map_url, sheet->is_inline, key,
                                            .is_large = strlen(sheet->text) >= WT_LARGE_RESOURCE });
    }
    reading->rules = reading->served ? wt_sheet_new(reading->served, by_selector) : NULL;
    return reading->rules != NULL;
}

/* For a file that was imported or joined into a sheet with no map. */
static bool read_as(WtSheets *sheets, const Sheet *sheet, const char *path, Reading *reading)
{
    if (has_map(sheet) || wt_file_kind(path) != WT_FILE_STYLE || wt_is_vendor(path))
        return false;
    reading->served = wt_served_new_from(sheets->repo->tree, path, sheet->text);
    reading->rules = reading->served ? wt_sheet_new(reading->served, true) : NULL;
    return reading->rules && wt_sheet_is_convincing(reading->rules);
}

/* Vite names the one file that such a sheet was made from, but gives no copy of it. */
static bool has_older_rule(const WtSheets *sheets, const Sheet *sheet, const Reading *reading)
{
    return sheet->file && !has_map(sheet) && reading->rules &&
           !g_strcmp0(wt_served_origin(reading->served, 0)->path,
                      wt_tree_find(sheets->repo->tree, sheet->file, NULL)) &&
           wt_sheet_is_older(reading->rules, sheets->repo->changes);
}

/* Sheets may be announced while a map is fetched. */
static GPtrArray *list_sheets(const WtSheets *sheets)
{
    GPtrArray *list = g_ptr_array_new();
    GHashTableIter all;
    g_hash_table_iter_init(&all, sheets->by_id);
    for (Sheet *sheet; g_hash_table_iter_next(&all, NULL, (void **)&sheet);)
        if (sheet->text && !sheet->dropped)
            g_ptr_array_add(list, sheet);
    return list;
}

void wt_sheets_list_older(WtSheets *sheets, cJSON *copies)
{
    g_autoptr(GPtrArray) list = has_changed_style(sheets->repo) ? list_sheets(sheets) : NULL;
    WT_EACH(Sheet, sheet, list) {
        g_auto(Reading) reading = { 0 };
        read_named(sheets, sheet, &reading);
        if (wt_served_has_older(reading.served, sheets->repo->changes) ||
            has_older_rule(sheets, sheet, &reading))
            wt_json_push(copies, "{url:%s,text:%s}", sheet->url, sheet->text);
    }
}

void wt_sheets_drop_all(WtSheets *sheets)
{
    g_autoptr(GPtrArray) list = list_sheets(sheets);
    WT_EACH(Sheet, sheet, list)
        sheet->dropped = true;
}

void wt_sheets_note_held(WtSheets *sheets, WtHeldFiles *held)
{
    g_autoptr(GPtrArray) list = has_changed_style(sheets->repo) ? list_sheets(sheets) : NULL;
    WT_EACH(Sheet, sheet, list) {
        g_auto(Reading) reading = { 0 };
        if (wt_delivery_is_open(&sheet->delivery))
            read_named(sheets, sheet, &reading);
        wt_held_files_note(held, sheets->repo, reading.served, &sheet->delivery);
    }
}

static void report(const WtSheets *sheets, const Sheet *sheet, const Reading *reading,
                   WtCoverage *coverage)
{
    g_autoptr(WtCoverage) own =
        wt_run_is_resumed(sheets->run) ? wt_coverage_new(coverage->changes) : NULL;
    wt_sheet_report(reading->rules, sheet->used, own ? own : coverage);
    if (has_older_rule(sheets, sheet, reading))
        wt_coverage_add(own ? own : coverage, wt_served_origin(reading->served, 0))->older = true;
    if (own)
        wt_coverage_merge_current(coverage, own, sheets->repo, &sheet->delivery);
}

void wt_sheets_take_early(WtSheets *sheets)
{
    WT_EACH(WtSession, session, wt_context_get_sessions(wt_run_get_context(sheets->run)))
        if (!session->gone && g_hash_table_contains(sheets->tracked, session))
            wt_css_take_usage(session, on_used_rule, sheets);
}

static void take_last_usage(WtSheets *sheets)
{
    WtDeadline deadline = wt_run_get_wrap_up_deadline(sheets->run);
    WT_EACH(WtSession, session, wt_context_get_sessions(wt_run_get_context(sheets->run))) {
        if (session->gone || !g_hash_table_contains(sheets->tracked, session))
            continue;
        wt_css_take_usage(session, on_used_rule, sheets);
        if (wt_run_goes_on(sheets->run)) {
            wt_profiler_await_turn(session, &deadline);
            continue;
        }
        wt_css_stop_usage(session, &deadline);
        g_hash_table_remove(sheets->watched, session);
    }
}

void wt_sheets_finish(WtSheets *sheets, WtCoverage *coverage)
{
    if (!g_hash_table_size(sheets->tracked) || !(sheets->every || has_changed_style(sheets->repo)))
        return;
    take_last_usage(sheets);
    g_autoptr(GPtrArray) list = list_sheets(sheets);
    WT_EACH(Sheet, sheet, list) {
        g_auto(Reading) reading = { 0 };
        if (read_named(sheets, sheet, &reading))
            report(sheets, sheet, &reading, coverage);
    }
    WT_EACH(WtChange, change, sheets->repo->changes ? sheets->repo->changes->files : NULL) {
        bool named = g_hash_table_contains(coverage->files, change->path);
        WT_EACH(Sheet, sheet, named ? NULL : list) {
            g_auto(Reading) reading = { 0 };
            if (read_as(sheets, sheet, change->path, &reading))
                report(sheets, sheet, &reading, coverage);
        }
    }
}

static bool locate_in(const Reading *reading, const WtDeclaration *declaration,
                      WtSourcePlace *place)
{
    int offset = wt_served_get_offset(reading->served, declaration->line, declaration->column);
    const WtOrigin *origin =
        wt_sheet_locate(reading->rules, offset, declaration->name, &place->line);
    place->path = origin ? origin->path : NULL;
    return origin != NULL;
}

bool wt_sheets_locate(WtSheets *sheets, const WtDeclaration *declaration, WtSourcePlace *place)
{
    const Sheet *sheet = g_hash_table_lookup(sheets->by_id, declaration->sheet_id);
    if (!sheet || !sheet->text)
        return false;
    g_auto(Reading) named = { 0 };
    if (read_named(sheets, sheet, &named) && locate_in(&named, declaration, place))
        return true;
    g_autoptr(GPtrArray) styles = wt_tree_list_styles(sheets->repo->tree, declaration->name);
    WT_EACH(const char, path, styles) {
        g_auto(Reading) reading = { 0 };
        if (read_as(sheets, sheet, path, &reading) && locate_in(&reading, declaration, place))
            return true;
    }
    return false;
}

char *wt_sheets_name_place(const WtSheets *sheets, const WtDeclaration *declaration)
{
    const Sheet *sheet = g_hash_table_lookup(sheets->by_id, declaration->sheet_id);
    const Link *link = g_hash_table_lookup(sheets->urls, declaration->sheet_id);
    const char *url = link ? link->url : NULL;
    if (sheet && sheet->file)
        return g_strconcat("via ", wt_path_base(sheet->file), NULL);
    if (!url || g_str_has_prefix(url, "data:"))
        return NULL;
    g_autofree char *path = g_strndup(url, strcspn(url, "?#"));
    return g_strdup_printf("served as %s:%d", wt_path_base(path), declaration->line + 1);
}

cJSON *wt_sheets_read_foreign(const WtSheets *sheets, WtFrame *frame, const WtDeadline *deadline)
{
    /* More sheets may be announced while one is read. */
    g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
    GHashTableIter all;
    g_hash_table_iter_init(&all, sheets->urls);
    for (void *id, *link; g_hash_table_iter_next(&all, &id, &link);)
        if (!wt_url_same_origin(((Link *)link)->url, frame->url))
            g_ptr_array_add(ids, g_strdup(id));
    cJSON *texts = cJSON_CreateArray();
    WT_EACH(const char, id, ids) {
        g_autofree char *text = wt_css_read_text(frame->session, id, deadline);
        if (text)
            wt_json_push(texts, "%s", text);
    }
    return texts;
}
