#include "features/lines/scripts.h"

#include "base/list.h"
#include "features/lines/client.h"
#include "features/lines/texts.h"
#include "run/parts.h"
#include "source/outdated.h"

/* Each exception holds the page for a round trip. */
#define WORKER_ANSWER_MS 1000
#define THROW_LIMIT 100
#define FRAME_LIMIT 24

/* Our own scripts are ignored too, but for leave.js, whose job is to pause. */
static const char own_scripts_pattern[] = "^" WT_SCRIPT_SCHEME "(?!.*/leave)";
static const char *const library_patterns[] = {
    "node_modules",      "/@vite/", "/@react-refresh", "_next_dist_", "turbopack",
    own_scripts_pattern, NULL,
};

struct WtScripts {
    WtRepo *repo;
    WtRun *run;
    bool every, blocks, deep;
    bool stays_open;        /* so any file may yet be edited */
    GPtrArray *all;         /* of Script */
    GHashTable *by_id;      /* by "ID URL": tabs that share a process share its counts */
    GHashTable *in_session; /* by "SESSION ID" */
    GHashTable *libraries;  /* the WtDelivery of each library's script, by the same */
    GHashTable *profiled;   /* sessions */
    GPtrArray *records;     /* in the order to replay them */
    GPtrArray *throws;      /* Record, until the take that counts them */
    int throw_count;
    bool lacks_throws; /* some since the latest verdict were not followed */
    int asked;         /* replies yet to come */
    bool refused;
    bool shares_process; /* the tab that is about to open */
};

static void on_take(WtSession *session, const GArray *result, void *data)
{
    WtScripts *scripts = data;
    scripts->asked--;
    scripts->refused = scripts->refused || (!result && !session->gone && session->has_frames);
    for (guint i = 0; result && i < result->len; i++) {
        const WtScriptCounts *counts = &g_array_index(result, WtScriptCounts, i);
        g_autofree char *id = g_strconcat(counts->script_id, " ", counts->url, NULL);
        Script *script = g_hash_table_lookup(scripts->by_id, id);
        if (!script || !script->wanted || (script->is_read && !script->served))
            continue;
        Record record = { .script = script, .functions = wt_take_parse(counts->functions) };
        record.functions->lacks_throws = scripts->lacks_throws;
        g_ptr_array_add(scripts->records, g_memdup2(&record, sizeof record));
    }
    /* A worker may be asked just before its script starts, which says nothing of that script. */
    WT_EACH(Script, script, result ? scripts->all : NULL)
        script->counted = script->counted || (script->session == session && session->has_frames);
    for (guint i = 0; i < scripts->throws->len;) {
        const WtSession *thrower = ((Record *)scripts->throws->pdata[i])->session;
        if (thrower == session || !g_hash_table_contains(scripts->profiled, thrower))
            g_ptr_array_add(scripts->records, g_ptr_array_steal_index(scripts->throws, i));
        else
            i++;
    }
}

/* A take of a heavy page is megabytes, and costs the browser a good part of a second. */
static bool is_worth_taking(const WtScripts *scripts, const WtSession *session)
{
    WT_EACH(Script, script, scripts->all)
        if ((session->has_frames ? script->session->has_frames : script->session == session) &&
            wt_script_needs_counts(script, scripts->repo, scripts->run))
            return true;
    return false;
}

static void take(WtScripts *scripts, WtSession *session)
{
    if (session->gone || session->crashed || !g_hash_table_contains(scripts->profiled, session) ||
        !is_worth_taking(scripts, session))
        return;
    scripts->asked++;
    wt_profiler_take(session, on_take, scripts);
}

static void on_session(WtSession *session, void *data)
{
    WtScripts *scripts = data;
    wt_repo_await(scripts->repo, NULL);
    scripts->blocks = scripts->repo->changed_kinds & ~WT_FILE_STYLE || scripts->stays_open;
    if (!session->id || !(scripts->every || scripts->blocks || scripts->repo->changed_kinds))
        return;
    wt_debugger_enable(session);
    wt_debugger_add_script(session, "features/lines/leave.js");
    if (!scripts->every && !scripts->blocks)
        return;
    if (scripts->blocks && !scripts->deep) {
        wt_debugger_ignore_scripts(session, library_patterns);
        wt_debugger_pause_on_throws(session, true);
    }
    /* Cached code has no counters. A browser of our own keeps none. */
    if (scripts->blocks && !wt_browser_is_own(wt_context_get_browser(session->context)))
        wt_profiler_bypass_cache(session);
    /* Coverage belongs to the process: a second start there resets it, and its end stops it. */
    if (session->page && session->page->session == session && session->page->opener &&
        scripts->shares_process)
        return;
    g_hash_table_add(scripts->profiled, session);
    wt_profiler_start(session, scripts->blocks);
}

/* A dev server names a module after its file; a bundle may hold any. */
static bool may_hold_change(const WtScripts *scripts, const Script *script)
{
    if (!(scripts->repo->changed_kinds & ~WT_FILE_STYLE))
        return false;
    if (script->is_inline)
        return scripts->repo->changed_kinds & WT_FILE_PAGE;
    g_autofree char *path = wt_name_to_path(script->url);
    bool plain = g_str_has_suffix(path, ".js") || g_str_has_suffix(path, ".mjs");
    bool module = g_str_has_prefix(script->url, "webpack") || (wt_file_kind(path) && !plain);
    return !module || g_hash_table_contains(scripts->repo->changed_names, wt_path_base(path));
}

static bool is_worth_counting(const WtScripts *scripts, const Script *script)
{
    /* Vite wraps each style sheet in a script, which proves nothing about its rules. */
    g_autofree char *path = wt_name_to_path(script->url);
    bool style = wt_file_kind(path) == WT_FILE_STYLE || strstr(script->url, "type=style");
    return !style && (scripts->every || (scripts->blocks && may_hold_change(scripts, script)));
}

static void on_script(WtSession *session, const WtParsedScript *parsed, void *data)
{
    WtScripts *scripts = data;
    const char *url = parsed->url;
    const char *id = parsed->id;
    g_autofree char *place = g_strconcat(session->id, " ", id, NULL);
    Script *earlier = g_hash_table_lookup(scripts->in_session, place);
    if (earlier)
        earlier->lost_id = true;
    g_hash_table_remove(scripts->in_session, place);
    g_hash_table_remove(scripts->libraries, place);
    /* React makes stand-ins in the browser for the frames of server components. */
    if (!wt_run_may_own(scripts->run, url) || strstr(url, "://React/")) {
        WtDelivery delivery = wt_delivery_now(session);
        if (wt_is_vendor(url))
            g_hash_table_insert(scripts->libraries, g_steal_pointer(&place),
                                g_memdup2(&delivery, sizeof delivery));
        return;
    }
    Script *script = g_new(Script, 1);
    *script = (Script){ .id = g_strdup(id),
                        .hash = g_strdup(parsed->hash),
                        .delivery = wt_delivery_now(session),
                        .url = g_strdup(url),
                        .map_url = g_strdup(parsed->map_url),
                        .key = g_strconcat(parsed->hash, url, NULL),
                        .start_line = parsed->start_line,
                        .start_column = parsed->start_column,
                        .session = session };
    script->is_inline = script->start_line || script->start_column;
    script->is_large = !script->is_inline && parsed->length >= WT_LARGE_RESOURCE;
    g_ptr_array_add(scripts->all, script);
    g_hash_table_insert(scripts->in_session, g_steal_pointer(&place), script);
    g_hash_table_insert(scripts->by_id, g_strconcat(id, " ", url, NULL), script);
    if (is_worth_counting(scripts, script))
        wt_script_want(script, scripts->repo, scripts->run);
}

/* With --deep, the debugger stops at every exception anyway. */
static int get_throw_limit(const WtScripts *scripts)
{
    return scripts->deep ? 10 * THROW_LIMIT : THROW_LIMIT;
}

static void on_throw(WtScripts *scripts, WtSession *session, const WtPause *pause)
{
    Record record = { .frames = g_array_new(FALSE, FALSE, sizeof(Frame)),
                      .uncaught = pause->is_uncaught,
                      .rejection = pause->is_rejection,
                      .session = session };
    for (guint i = 0; i < pause->frames->len; i++) {
        const WtCallFrame *call = &g_array_index(pause->frames, WtCallFrame, i);
        const char *id = call->script_id;
        g_autofree char *place = g_strconcat(session->id, " ", id, NULL);
        Frame frame = { g_hash_table_lookup(scripts->in_session, place),
                        g_hash_table_contains(scripts->libraries, place), call->line,
                        call->column };
        if (frame.script) {
            frame.script->in_throw = true;
            wt_script_want(frame.script, scripts->repo, scripts->run);
        }
        if (g_array_append_val(record.frames, frame)->len == FRAME_LIMIT)
            break;
    }
    g_ptr_array_add(scripts->throws, g_memdup2(&record, sizeof record));
    scripts->lacks_throws |= ++scripts->throw_count >= get_throw_limit(scripts);
    if (scripts->throw_count >= THROW_LIMIT && !scripts->deep)
        wt_debugger_pause_on_throws(session, false);
}

static void on_pause(WtSession *session, const WtPause *pause, void *data)
{
    WtScripts *scripts = data;
    if (wt_pause_is_leaving(pause)) {
        WT_EACH(Script, script, scripts->all)
            if (script->session == session)
                wt_script_save_text(script, scripts->repo);
        WtPage *page = session->page;
        while (!g_hash_table_contains(scripts->profiled, session) && page && page->opener) {
            page = page->opener;
            session = page->session;
        }
        take(scripts, session);
    } else if (scripts->blocks && scripts->throw_count < 10 * THROW_LIMIT && pause->is_throw) {
        on_throw(scripts, session, pause);
    }
}

static void on_tab_opening(bool keeps_opener, void *data)
{
    ((WtScripts *)data)->shares_process = keeps_opener;
}

bool wt_pause_is_leaving(const WtPause *pause)
{
    return pause->frames->len &&
           g_str_equal(g_array_index(pause->frames, WtCallFrame, 0).function_name,
                       "beforeCoverageIsLost");
}

WtScripts *wt_scripts_new(WtRepo *repo, WtRun *run, bool every)
{
    static const WtDevtoolsObserver observer = {
        .session_started = on_session,
        .script_parsed = on_script,
        .paused = on_pause,
        .tab_opening = on_tab_opening,
    };
    WtScripts *scripts = g_new(WtScripts, 1);
    *scripts = (WtScripts){
        .repo = repo,
        .run = run,
        .every = every,
        .stays_open = wt_run_goes_on(run) && !wt_run_is_trial(run) && repo->base,
        .deep = wt_args_has(wt_engine_get_args(wt_run_get_engine(run)), "deep"),
        .all = g_ptr_array_new_with_free_func(wt_script_free),
        .by_id = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .in_session = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .libraries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .profiled = g_hash_table_new(NULL, NULL),
        .records = g_ptr_array_new_with_free_func(wt_record_free),
        .throws = g_ptr_array_new_with_free_func(wt_record_free),
    };
    wt_devtools_observe(wt_run_get_context(run), &observer, scripts);
    return scripts;
}

void wt_scripts_free(WtScripts *scripts)
{
    g_ptr_array_unref(scripts->throws);
    g_ptr_array_unref(scripts->records);
    g_hash_table_unref(scripts->profiled);
    g_hash_table_unref(scripts->libraries);
    g_hash_table_unref(scripts->in_session);
    g_hash_table_unref(scripts->by_id);
    g_ptr_array_unref(scripts->all);
    g_free(scripts);
}

static bool is_answered(void *data)
{
    return ((WtScripts *)data)->asked == 0;
}

void wt_scripts_poll_workers(WtScripts *scripts)
{
    WtContext *context = wt_run_get_context(scripts->run);
    WtDeadline deadline = wt_deadline_in(WORKER_ANSWER_MS);
    WT_EACH(WtSession, session, wt_context_get_sessions(context)) {
        if (session->has_frames || session->gone || !is_worth_taking(scripts, session))
            continue;
        /* A take interrupts the worker, and one at a script's very start loses its count. */
        wt_profiler_await_turn(session, &deadline);
        take(scripts, session);
    }
    /* The next step may end a worker, and its counts with it. */
    wt_context_wait(context, is_answered, scripts, &deadline, NULL);
}

void wt_scripts_take_early(WtScripts *scripts)
{
    WT_EACH(WtSession, session, wt_context_get_sessions(wt_run_get_context(scripts->run)))
        if (session->has_frames)
            take(scripts, session);
}

static void find_sources(WtScripts *scripts, Script *script)
{
    wt_script_find_sources(script, scripts->repo, scripts->run);
}

void wt_scripts_list_older(WtScripts *scripts, cJSON *copies)
{
    WT_EACH(Script, script, scripts->blocks ? scripts->all : NULL) {
        find_sources(scripts, script);
        if (wt_served_has_older(script->served, scripts->repo->changes))
            wt_json_push(copies, "{url:%s,text:%s}", script->url, script->served->units);
    }
}

void wt_scripts_drop_older(WtScripts *scripts)
{
    WT_EACH(Script, script, scripts->all)
        script->dropped = wt_served_has_older(script->served, scripts->repo->changes);
}

void wt_scripts_resume(WtScripts *scripts)
{
    bool asked = false;
    WT_EACH(Script, script, scripts->all) {
        if (script->wanted || !wt_delivery_is_open(&script->delivery) ||
            !is_worth_counting(scripts, script))
            continue;
        wt_script_want(script, scripts->repo, scripts->run);
        asked = true;
    }
    scripts->refused = false;
    WtDeadline deadline = wt_run_get_wrap_up_deadline(scripts->run);
    if (asked)
        wt_page_ping(wt_run_get_page(scripts->run), &deadline, NULL);
}

static gboolean is_surplus(void *key G_GNUC_UNUSED, void *script, void *unused G_GNUC_UNUSED)
{
    return ((Script *)script)->is_surplus;
}

void wt_scripts_tidy(WtScripts *scripts, double idle_since_ms)
{
    wt_deliveries_drop_closed(scripts->libraries);
    g_auto(WtSurplus) surplus = wt_surplus_new(idle_since_ms);
    for (guint i = scripts->all->len; i-- > 0;) {
        Script *script = scripts->all->pdata[i];
        /* An exception's record, or a question to the browser, still points at such a one. */
        script->is_surplus =
            !script->in_throw && !script->awaits_text &&
            wt_surplus_includes(&surplus, &script->delivery, g_str_hash(script->hash));
    }
    for (guint i = scripts->records->len; i-- > 0;) {
        const Script *script = ((Record *)scripts->records->pdata[i])->script;
        if (script && script->is_surplus)
            g_ptr_array_remove_index(scripts->records, i);
    }
    g_hash_table_foreach_remove(scripts->by_id, is_surplus, NULL);
    g_hash_table_foreach_remove(scripts->in_session, is_surplus, NULL);
    for (guint i = scripts->all->len; i-- > 0;)
        if (((Script *)scripts->all->pdata[i])->is_surplus)
            g_ptr_array_remove_index(scripts->all, i);
}

void wt_scripts_note_held(WtScripts *scripts, WtHeldFiles *held)
{
    WT_EACH(Script, script, scripts->all) {
        find_sources(scripts, script);
        wt_held_files_note(held, scripts->repo, script->served, &script->delivery);
    }
}

static void report(const WtScripts *scripts, const Script *script, WtCoverage *coverage)
{
    g_autoptr(WtCoverage) own = scripts->stays_open ? wt_coverage_new(coverage->changes) : NULL;
    if (script->counts && script->counted)
        wt_counts_report(script->counts, own ? own : coverage);
    WT_EACH(WtOrigin, origin, script->served ? script->served->origins : NULL)
        wt_coverage_add(own ? own : coverage, origin);
    if (own)
        wt_coverage_merge_current(coverage, own, scripts->repo, &script->delivery);
}

static void load(WtScripts *scripts, Script *script, GHashTable *neighbours)
{
    find_sources(scripts, script);
    g_clear_pointer(&script->counts, wt_counts_free);
    if (script->dropped)
        g_clear_pointer(&script->served, wt_served_unref);
    if (script->served)
        script->counts = wt_counts_new(script->served);
    if (script->served && !script->in_throw)
        wt_counts_skip_libraries(script->counts);
    bool as_is = script->served && !script->is_inline && !(script->map_url && *script->map_url) &&
                 wt_served_origin(script->served, 0)->exact;
    wt_client_note(neighbours, script->url,
                   as_is ? wt_served_origin(script->served, 0)->path : NULL);
}

/* This comes before the last take, so that no exception falls between the two. */
static void follow_throws_again(WtScripts *scripts)
{
    WT_EACH(WtSession, session, wt_context_get_sessions(wt_run_get_context(scripts->run)))
        if (scripts->throw_count >= THROW_LIMIT && !session->gone && wt_run_goes_on(scripts->run))
            wt_debugger_pause_on_throws(session, true);
    scripts->throw_count = 0;
}

bool wt_scripts_finish(WtScripts *scripts, WtCoverage *coverage, GHashTable *neighbours)
{
    WtContext *context = wt_run_get_context(scripts->run);
    WtDeadline deadline = wt_run_get_wrap_up_deadline(scripts->run);
    follow_throws_again(scripts);
    if (scripts->stays_open && !scripts->every && !scripts->repo->changed_kinds) {
        scripts->lacks_throws = false;
        return true;
    }
    WT_EACH(WtSession, session, wt_context_get_sessions(context))
        take(scripts, session);
    bool answered = wt_context_wait(context, is_answered, scripts, &deadline, NULL);
    scripts->lacks_throws = scripts->throw_count >= get_throw_limit(scripts);
    WT_EACH(Script, script, scripts->all)
        load(scripts, script, neighbours);

    WT_EACH(Record, record, scripts->records) {
        if (!record->script) {
            wt_record_replay_throw(record, scripts->deep);
        } else if (record->script->counts) {
            wt_counts_add_take(record->script->counts, record->functions, scripts->blocks);
            record->script->counted = true;
        }
    }
    WT_EACH(const Script, script, scripts->all)
        report(scripts, script, coverage);
    /* Stopping takes V8 a walk of its heap, and matters only to a tab that serves another run. */
    WT_EACH(WtSession, session, wt_context_get_sessions(context))
        if (!session->gone && !wt_run_goes_on(scripts->run) &&
            g_hash_table_remove(scripts->profiled, session) && wt_run_shares_tab(scripts->run))
            wt_profiler_stop(session);
    return answered && !scripts->refused;
}
