#include "features/lines/styles.h"

#include "base/list.h"
#include "base/mask.h"
#include "base/text.h"
#include "run/target.h"

#define SCRIPTS "features/lines/cascade.js features/lines/box.js"
#define STYLES_BYTES 1200
#define LINE_BYTES 300
#define DECLARATION_BYTES 70
#define SELECTOR_BYTES 50
#define MOST_CLASSES 6
/* A declaration of this weight or more was written for the element, and is no reset. */
#define AIMED_WEIGHT 2
#define MOST_UNCHANGED_LOSERS 3

typedef struct {
    const WtSourceLookup *lookup;
    const WtDeadline *deadline;
    GString *text;
    int left_out;
} Answer;

static void G_GNUC_PRINTF(2, 3) add_line(Answer *answer, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *whole = g_strdup_vprintf(format, values);
    va_end(values);
    g_autofree char *masked = wt_mask_text(whole);
    g_autofree char *line = wt_text_line(masked, LINE_BYTES);
    if (answer->text->len + strlen(line) + sizeof "\n… and 1000 more" < STYLES_BYTES)
        g_string_append_printf(answer->text, "%s\n", line);
    else
        answer->left_out++;
}

/* The declarations of wt_css_list_cascade, each with its Outcome of cascade.js. */
static cJSON *read_cascade(const Answer *answer, const WtElement *element, GError **error)
{
    WtSession *session = element->frame->session;
    g_autofree char *object = wt_element_get_object(element, answer->deadline, error);
    if (!object)
        return NULL;
    wt_sheets_watch(answer->lookup->sheets, session);
    g_autoptr(WtMatchedStyles) styles = wt_css_match(session, object, answer->deadline);
    if (!styles) {
        wt_fail(error, wt_deadline_passed(answer->deadline) ? WT_ERROR_TIMEOUT : WT_ERROR_STALE,
                "got no styles from the browser");
        return NULL;
    }
    g_autoptr(cJSON) cascade = wt_css_list_cascade(styles);
    g_autoptr(cJSON) outcomes = wt_element_call(element, SCRIPTS, "resolveCascade",
                                                answer->deadline, error, "[%j]", cascade);
    const cJSON *outcome = wt_json_first(outcomes);
    for (cJSON *each = cascade->child; each && outcome; each = each->next, outcome = outcome->next)
        wt_json_set(each, "%j", outcome);
    return outcomes ? g_steal_pointer(&cascade) : NULL;
}

/* Gives a declaration its `place`, which may be "", and `changed`. */
static void locate(const Answer *answer, cJSON *declaration)
{
    if (wt_json_get(declaration, "place") || !wt_json_is(declaration, "origin", "rule"))
        return;
    const WtSourceLookup *lookup = answer->lookup;
    WtDeclaration written = { .name = wt_json_text(declaration, "name"),
                              .sheet_id = wt_json_text(declaration, "sheet"),
                              .line = wt_json_int(declaration, "line"),
                              .column = wt_json_int(declaration, "column") };
    WtSourcePlace place = { 0 };
    bool found =
        !wt_deadline_passed(answer->deadline) && wt_sheets_locate(lookup->sheets, &written, &place);
    g_autofree char *text = found ? g_strdup_printf("%s:%d", place.path, place.line)
                                  : wt_sheets_name_place(lookup->sheets, &written);
    const WtChange *change = found ? wt_changes_load(lookup->repo->changes, place.path) : NULL;
    wt_json_set(declaration, "{place:%s,changed:%b}", text ? text : "",
                change && wt_diff_find(change->hunks, place.line));
}

/* Such as "color: red (.buy, app.css:4)". */
static char *describe(const Answer *answer, cJSON *declaration)
{
    static const char *const origins[][2] = { { "browser", "the browser's own" },
                                              { "inline", "inline style" },
                                              { "attribute", "an attribute" } };
    locate(answer, declaration);
    g_autofree char *written = wt_mask_clip(wt_json_text(declaration, "text"), DECLARATION_BYTES);
    g_autofree char *remark = wt_mask_clip(wt_json_text(declaration, "remark"), DECLARATION_BYTES);
    g_autofree char *selector = wt_mask_clip(wt_json_text(declaration, "selector"), SELECTOR_BYTES);
    const char *source = selector;
    for (size_t i = 0; i < G_N_ELEMENTS(origins); i++)
        source = wt_json_is(declaration, "origin", origins[i][0]) ? origins[i][1] : source;
    const char *place = wt_json_text(declaration, "place");
    return g_strdup_printf("%s%s (%s%s%s%s%s)", written, remark,
                           wt_json_int(declaration, "depth") ? "inherited from " : "", source,
                           *place ? ", " : "", place,
                           wt_json_true(declaration, "changed") ? ", changed" : "");
}

/* The declaration that gives the note's element the first of its properties that any does. */
static char *describe_cause(const Answer *answer, WtElement element, const cJSON *note)
{
    element.handle = wt_json_int(note, "handle");
    g_autoptr(cJSON) cascade =
        wt_json_get(note, "handle") ? read_cascade(answer, &element, NULL) : NULL;
    WT_JSON_EACH(property, wt_json_get(note, "properties"))
        WT_JSON_EACH(declaration, cascade)
            WT_JSON_EACH(won, wt_json_get(declaration, "wins"))
                if (!g_strcmp0(won->valuestring, property->valuestring))
                    return describe(answer, declaration);
    return NULL;
}

/* A utility class has no line of its own, so the line that makes the element stands in. */
static void add_maker(Answer *answer, const char *path)
{
    g_autoptr(cJSON) query = wt_json_new("{selector:%s}", path);
    g_autoptr(cJSON) found = cJSON_CreateObject();
    if (path && wt_errors_blame_maker(answer->lookup, query, found, "made at"))
        add_line(answer, "%s", wt_json_first(wt_json_get(found, "details"))->valuestring);
}

static void add_box(Answer *answer, const WtElement *element, const cJSON *box)
{
    add_line(answer, "%s", wt_json_text(box, "title"));
    add_maker(answer, wt_json_string(box, "path"));
    WT_JSON_EACH(note, wt_json_get(box, "notes")) {
        g_autofree char *cause = describe_cause(answer, *element, note);
        add_line(answer, "%s%s%s", wt_json_text(note, "text"), cause ? "; from " : "",
                 cause ? cause : "");
    }
}

static cJSON *check_classes(const Answer *answer, const WtElement *element, const cJSON *cascade,
                            GError **error)
{
    g_autoptr(cJSON) matched = cJSON_CreateArray();
    WT_JSON_EACH(declaration, cascade)
        if (!wt_json_int(declaration, "depth"))
            wt_json_push(matched, "%s", wt_json_text(declaration, "selector"));
    return wt_element_call(
        element, SCRIPTS, "checkClasses", answer->deadline, error, "[%j,%J]", matched,
        wt_sheets_read_foreign(answer->lookup->sheets, element->frame, answer->deadline));
}

static void add_unknown_classes(Answer *answer, const cJSON *classes)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    WT_JSON_EACH(name, wt_json_get(classes, "known"))
        g_ptr_array_add(known, name->valuestring);
    g_ptr_array_add(known, NULL);
    int count = 0;
    WT_JSON_EACH(name, wt_json_get(classes, "unknown")) {
        if (count++ >= MOST_CLASSES) {
            answer->left_out++;
            continue;
        }
        g_autofree char *hint =
            wt_text_suggest(name->valuestring, (const char *const *)known->pdata);
        add_line(answer, "no rule matches the class %s%s", name->valuestring, hint);
    }
}

static bool has_won(const cJSON *declaration)
{
    return wt_json_first(wt_json_get(declaration, "wins")) != NULL;
}

static void add_loser(Answer *answer, const cJSON *cascade, cJSON *declaration)
{
    g_autofree char *loser = describe(answer, declaration);
    if (wt_json_true(declaration, "invalid")) {
        add_line(answer, "not valid: %s", loser);
        return;
    }
    g_autofree char *winner =
        describe(answer, cJSON_GetArrayItem(cascade, wt_json_int(declaration, "lostTo")));
    add_line(answer, "lost%s: %s to %s, %s", has_won(declaration) ? " in part" : "", loser, winner,
             wt_json_text(declaration, "reason"));
}

/* The changed ones, or else a few of the others. The strongest come first. */
static void add_losers(Answer *answer, const cJSON *cascade, bool changed)
{
    int count = 0;
    for (int i = cJSON_GetArraySize(cascade); i-- > 0;) {
        cJSON *declaration = cJSON_GetArrayItem(cascade, i);
        bool failed = wt_json_get(declaration, "lostTo") || wt_json_true(declaration, "invalid");
        if (failed && answer->lookup->repo->changed_kinds)
            locate(answer, declaration);
        if (!failed || wt_json_true(declaration, "changed") != changed)
            continue;
        bool matters = wt_json_int(declaration, "weight") >= AIMED_WEIGHT && !has_won(declaration);
        if (changed || (matters && count++ < MOST_UNCHANGED_LOSERS))
            add_loser(answer, cascade, declaration);
        else
            answer->left_out += matters;
    }
}

static void add_winners(Answer *answer, const cJSON *cascade, int weight)
{
    for (int i = cJSON_GetArraySize(cascade); i-- > 0;) {
        cJSON *declaration = cJSON_GetArrayItem(cascade, i);
        if (!has_won(declaration) || wt_json_int(declaration, "weight") != weight)
            continue;
        g_autofree char *line = describe(answer, declaration);
        add_line(answer, "%s", line);
    }
}

static bool attempt_styles(WtAttempt *attempt, GError **error)
{
    Answer *answer = attempt->data;
    const WtElement *element = &attempt->element;
    g_autoptr(cJSON) cascade = read_cascade(answer, element, error);
    g_autoptr(cJSON) classes = cascade ? check_classes(answer, element, cascade, error) : NULL;
    g_autoptr(cJSON) box =
        classes ? wt_element_call(element, SCRIPTS, "explainBox", answer->deadline, error, NULL)
                : NULL;
    if (!box)
        return false;
    /* What is likely to be wrong comes first, since the end may not fit. */
    add_box(answer, element, box);
    add_losers(answer, cascade, true);
    add_unknown_classes(answer, classes);
    add_losers(answer, cascade, false);
    add_winners(answer, cascade, AIMED_WEIGHT + 1);
    WT_JSON_EACH(line, wt_json_get(classes, "waiting"))
        add_line(answer, "%s", line->valuestring);
    add_winners(answer, cascade, AIMED_WEIGHT);
    add_winners(answer, cascade, AIMED_WEIGHT - 1);
    return true;
}

bool wt_styles_explain(const WtSourceLookup *lookup, const WtStep *step, const WtDeadline *deadline,
                       GError **error)
{
    if (!wt_run_await_present(lookup->run, error))
        return false;
    wt_repo_await(lookup->repo, NULL);
    WtDeadline own = wt_deadline_in(deadline->limit_ms);
    g_autoptr(GString) text = g_string_new(NULL);
    Answer answer = { lookup, &own, text, 0 };
    WtAction action = { attempt_styles, .takes_hidden = true, .data = &answer };
    if (!wt_run_act(lookup->run, step, wt_step_get(step, "selector"), &action, &own, error))
        return false;
    if (answer.left_out)
        g_string_append_printf(text, "… and %d more", answer.left_out);
    wt_run_note(lookup->run, "%s", g_strchomp(text->str));
    return true;
}
