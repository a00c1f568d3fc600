#include "features/lines/records.h"

void wt_script_free(void *data)
{
    Script *script = data;
    g_free(script->id);
    g_free(script->hash);
    g_free(script->url);
    g_free(script->map_url);
    g_free(script->key);
    g_free(script->text);
    g_clear_pointer(&script->counts, wt_counts_free);
    wt_served_unref(script->served);
    g_free(script);
}

void wt_record_free(void *data)
{
    Record *record = data;
    g_clear_pointer(&record->functions, wt_take_free);
    g_clear_pointer(&record->frames, g_array_unref);
    g_free(record);
}

/* For a frame whose script has counts; -1 outside its text. */
static int get_offset(const Frame *frame)
{
    const Script *script = frame->script;
    int line = frame->line - script->start_line;
    return wt_served_get_offset(script->served, line,
                                frame->column - (line ? 0 : script->start_column));
}

/* Nothing tells whether a library caught what its callback threw, but if the app's next `catch`
 * further out ran, it is safer to say that the library did not. */
static bool is_caught_beyond(const Record *record, guint library)
{
    for (guint i = library + 1; i < record->frames->len; i++) {
        const Frame *frame = &g_array_index(record->frames, Frame, i);
        WtCatch handler = frame->script && frame->script->counts && get_offset(frame) >= 0
                              ? wt_counts_find_catch(frame->script->counts, get_offset(frame))
                              : WT_CATCH_NONE;
        if (handler != WT_CATCH_NONE)
            return handler == WT_CATCH_RAN;
    }
    return false;
}

void wt_record_replay_throw(const Record *record, bool deep)
{
    bool in_app = false;
    for (guint i = 0; i < record->frames->len; i++) {
        const Frame *frame = &g_array_index(record->frames, Frame, i);
        const Script *script = frame->script;
        if (!script || !script->counts) {
            /* V8 does not stop for what a library throws and catches by itself. */
            if (record->uncaught || (!in_app && frame->library && !deep) ||
                is_caught_beyond(record, i))
                continue;
            return;
        }
        int offset = get_offset(frame);
        /* A call of reject() stops the debugger too, and then returns. */
        if (offset < 0 ||
            (!i && record->rejection && wt_code_starts_with(script->served->units + offset, "rej")))
            return;
        in_app = true;
        if (!wt_counts_add_throw(script->counts, offset))
            return;
    }
}
