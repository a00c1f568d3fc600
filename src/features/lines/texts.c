#include "features/lines/texts.h"

static WtResource describe(const Script *script)
{
    return (WtResource){
        .url = script->url,
        .text = script->text,
        .map_url = script->map_url,
        .is_inline = script->is_inline,
        .key = script->key,
        .hash = script->hash,
        .is_large = script->is_large,
    };
}

static void on_text(const char *text, void *data)
{
    Script *script = data;
    script->awaits_text = false;
    if (!script->is_read && !script->text)
        script->text = g_strdup(text);
}

static void ask_text(Script *script)
{
    if (script->asked_text || script->lost_id || script->session->gone)
        return;
    script->asked_text = script->awaits_text = true;
    wt_debugger_ask_source(script->session, script->id, on_text, script);
}

static bool recall(Script *script, WtRepo *repo)
{
    if (!script->is_read && !script->is_being_read)
        script->is_read = wt_repo_recall(repo, script->key, &script->served);
    return script->is_read;
}

void wt_script_want(Script *script, WtRepo *repo, WtRun *run)
{
    WtResource resource = describe(script);
    if (script->wanted || !wt_repo_may_have(repo, &resource))
        return;
    script->wanted = true;
    if (recall(script, repo))
        return;
    if (script->is_large)
        wt_repo_read_ahead(repo, run, &resource);
    else
        ask_text(script);
}

void wt_script_save_text(Script *script, WtRepo *repo)
{
    if (script->wanted && !recall(script, repo))
        ask_text(script);
}

typedef struct {
    Script *script;
    WtRun *run;
} Reader;

static bool has_answer(void *script)
{
    return !((Script *)script)->awaits_text;
}

static char *read_text(void *data)
{
    const Reader *reader = data;
    Script *script = reader->script;
    WtDeadline deadline = wt_run_get_wrap_up_deadline(reader->run);
    if (!script->asked_text) {
        ask_text(script);
        wt_context_wait(wt_run_get_context(reader->run), has_answer, script, &deadline, NULL);
    }
    /* Its tab may have closed before it could answer. */
    g_autofree char *fetched =
        script->text || script->is_inline ? NULL : wt_run_fetch_text(reader->run, script->url);
    if (!script->text)
        script->text = g_steal_pointer(&fetched);
    return g_strdup(script->text);
}

static bool has_map(const Script *script)
{
    return script->map_url && *script->map_url;
}

void wt_script_find_sources(Script *script, WtRepo *repo, WtRun *run)
{
    if (!script->wanted || script->is_being_read || recall(script, repo))
        return;
    Reader reader = { script, run };
    WtResource resource = describe(script);
    resource.read_text = read_text;
    resource.data = &reader;
    script->is_being_read = true;
    script->served = wt_repo_load(repo, run, &resource);
    script->is_being_read = false;
    script->is_read = script->served || (script->text && !has_map(script));
    if (script->is_read)
        g_clear_pointer(&script->text, g_free);
}

bool wt_script_needs_counts(Script *script, WtRepo *repo, WtRun *run)
{
    if (!script->wanted)
        return false;
    if (script->text && !has_map(script) && !script->is_large)
        wt_script_find_sources(script, repo, run);
    return !recall(script, repo) || (script->served && script->served->points->len);
}
