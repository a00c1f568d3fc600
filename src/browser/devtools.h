/* browser/devtools.h: what only Chromium's DevTools can do: the debugger, coverage, the matching of
 * style rules, and timing. Another browser would go without the features that include this header.
 *
 * A call without a deadline does not wait. A callback borrows its arguments and must not wait.
 * Calls on one session are carried out in order. Lines and columns count from 0. */
#pragma once
#include "browser/element.h"

typedef struct {
    const char *id; /* unique within its process */
    const char *url;
    const char *map_url;          /* may be NULL */
    const char *hash;             /* the SHA-256 of its text as UTF-8, in hexadecimal */
    int length;                   /* in UTF-16 units */
    int start_line, start_column; /* within its document */
} WtParsedScript;

typedef struct {
    const char *function_name, *script_id;
    int line, column;
} WtCallFrame;

typedef struct {
    const char *type; /* "local", "closure", "global", … */
    const char *object_id;
} WtScope;

typedef struct {
    bool is_throw;     /* an exception or a rejected promise, and not a debugger statement */
    bool is_rejection; /* a rejected promise */
    bool is_uncaught;
    const GArray *frames; /* of WtCallFrame, the innermost first */
    const GArray *scopes; /* of WtScope, for the innermost frame */
    const cJSON *event;   /* private */
} WtPause;

typedef struct {
    const char *id;
    const char *url;     /* "" if it has none */
    const char *map_url; /* may be NULL */
    bool is_inline;
    int owner_node; /* its style or link element, or 0 */
} WtStyleSheet;

/* Each callback is optional. */
typedef struct {
    /* It is called for each live session at once, and then for each new one before it runs. */
    void (*session_started)(WtSession *session, void *data);
    void (*script_parsed)(WtSession *session, const WtParsedScript *script, void *data);
    /* The page resumes by itself, once the questions asked here are answered. */
    void (*paused)(WtSession *session, const WtPause *pause, void *data);
    /* Only the page's own sheets are reported, and not the browser's. */
    void (*sheet_added)(WtSession *session, const WtStyleSheet *sheet, void *data);
    /* A page is about to open a tab, which shares its process if it keeps its opener. */
    void (*tab_opening)(bool keeps_opener, void *data);
} WtDevtoolsObserver;

/* observer must be static. It is called until the context forgets its listeners. */
void wt_devtools_observe(WtContext *context, const WtDevtoolsObserver *observer, void *data);

/* The debugger. Scripts and pauses are reported only while it is enabled. */

void wt_debugger_enable(WtSession *session);
void wt_debugger_disable(WtSession *session);

/* Enables it afresh, and waits until every script that exists has been reported. */
void wt_debugger_report_scripts(WtSession *session, const WtDeadline *deadline);

/* Runs an embedded script in each of the session's documents, so that its debugger statements can
 * pause them. */
void wt_debugger_add_script(WtSession *session, const char *asset);

void wt_debugger_pause_on_throws(WtSession *session, bool pauses);

/* Never pauses in a script that has no URL, or whose URL matches one of the regular expressions.
 * patterns ends with NULL. */
void wt_debugger_ignore_scripts(WtSession *session, const char *const *patterns);

void wt_debugger_ask_source(WtSession *session, const char *script_id, WtOnText on_source,
                            void *data);

/* Waits for a script's text, and returns it or NULL. The caller frees. */
char *wt_debugger_read_source(WtSession *session, const char *script_id,
                              const WtDeadline *deadline);

/* Calls on_variable for each variable of a scope that is not a function. */
typedef void (*WtOnVariable)(const char *name, const char *value, void *data);
void wt_debugger_ask_variables(WtSession *session, const WtScope *scope, WtOnVariable on_variable,
                               void *data);

/* The thrown value as a console shows it. The caller frees. */
char *wt_pause_describe_thrown(const WtPause *pause);

/* The stack in the form of wt_remote_list_frames. A pause names no URLs, so they come from
 * urls_by_script_id, which may be NULL. The caller frees. */
cJSON *wt_pause_list_frames(const WtPause *pause, GHashTable *urls_by_script_id);

/* The profiler, which counts how often code runs. */

/* Counts calls of functions, and with blocks their branches too. The counts belong to the process,
 * so a second start there resets them and any stop ends them. */
void wt_profiler_start(WtSession *session, bool blocks);
void wt_profiler_stop(WtSession *session);

/* Turns the HTTP cache off, because code that comes from it has no counters. */
void wt_profiler_bypass_cache(WtSession *session);

/* Waits until the session has finished the script that it is running. */
void wt_profiler_await_turn(WtSession *session, const WtDeadline *deadline);

typedef struct {
    char *script_id, *url;
    const char *functions; /* a JSON value in V8's coverage format, which source/take.h reads */
} WtScriptCounts;

/* Takes the counts since the last take. counts holds WtScriptCounts, or is NULL on a failure. */
typedef void (*WtOnCounts)(WtSession *session, const GArray *counts, void *data);
void wt_profiler_take(WtSession *session, WtOnCounts on_counts, void *data);

/* Style sheets. The other calls need wt_css_enable first. */

/* Has every sheet reported, even those that an earlier run in this tab has seen. */
void wt_css_enable(WtSession *session);

void wt_css_ask_text(WtSession *session, const WtStyleSheet *sheet, WtOnText on_text, void *data);

/* Calls on_value only if the sheet's element has that attribute. name must be static. */
void wt_css_ask_owner_attribute(WtSession *session, const WtStyleSheet *sheet, const char *name,
                                WtOnText on_value, void *data);

void wt_css_start_usage(WtSession *session);

/* Calls on_rule with the start of each rule that has first matched since the last take. */
typedef void (*WtOnUsedRule)(const char *sheet_id, int offset, void *data);
void wt_css_take_usage(WtSession *session, WtOnUsedRule on_rule, void *data);

/* The tracking of rules and the profiler each keep every document that they have seen. This frees
 * those that are gone. Call it in a pause, after a take of the usage; both then go on as before. */
void wt_devtools_free_past_documents(WtSession *session, const WtPause *pause);

/* Stops following usage and reporting sheets, and waits for the texts that were asked for. */
void wt_css_stop_usage(WtSession *session, const WtDeadline *deadline);

typedef struct {
    const char *name, *value;
    bool important;
    const char *sheet_id;
    int line, column; /* within that sheet */
} WtDeclaration;

/* Both arrays hold the WtDeclarations that the page wrote, from the weakest rule to the strongest.
 */
typedef struct {
    GArray *own, *parent;
    cJSON *reply; /* private */
} WtMatchedStyles;

/* The styles of the element with that object id and of its parent, else NULL. It also waits for the
 * texts of sheets that were asked for. */
WtMatchedStyles *wt_css_match(WtSession *session, const char *object_id,
                              const WtDeadline *deadline);
void wt_matched_styles_free(WtMatchedStyles *styles);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtMatchedStyles, wt_matched_styles_free)

/* Every declaration of the element, from the weakest rule to the strongest, and then those of each
 * ancestor: [{name, value, important, depth, origin, selector, specificity, layer, sheet, line,
 * column}]. depth is 0 for its own, and origin is "rule", "inline", "attribute" or "browser".
 * specificity has three digits for each of its parts. The caller frees. */
cJSON *wt_css_list_cascade(const WtMatchedStyles *styles);

/* Waits for a sheet's text, and returns it or NULL. The caller frees. */
char *wt_css_read_text(WtSession *session, const char *sheet_id, const WtDeadline *deadline);

/* Timing. */

typedef struct {
    double by_clock_ms; /* how long the page's tasks took */
    double on_core_ms;  /* how long its thread had a core */
} WtTaskTimes;

void wt_timing_start(WtPage *page);

/* The times since the start. Both are 0 if the page does not answer. */
WtTaskTimes wt_timing_read(WtPage *page, const WtDeadline *deadline);
