#include "features/record/notepad.h"

#include "base/list.h"
#include "base/private.h"
#include "base/text.h"
#include "base/url.h"
#include "flow/selector_end.h"

struct WtNotepad {
    cJSON *entries; /* gestures, and {text} for a step that is ready; each may have `answer` */
    WtPage *tab;    /* the one that a replay would be in */
    GHashTable *visited_tabs;
};

WtNotepad *wt_notepad_new(WtPage *first)
{
    WtNotepad *notepad = g_new0(WtNotepad, 1);
    notepad->entries = cJSON_CreateArray();
    notepad->tab = first;
    notepad->visited_tabs = g_hash_table_new(NULL, NULL);
    g_hash_table_add(notepad->visited_tabs, first);
    return notepad;
}

void wt_notepad_free(WtNotepad *notepad)
{
    cJSON_Delete(notepad->entries);
    g_hash_table_unref(notepad->visited_tabs);
    g_free(notepad);
}

static void switch_tab(WtNotepad *notepad, WtPage *page)
{
    if (page == notepad->tab)
        return;
    int number = 0, count = 0;
    /* The tab itself may have closed since, as a sign-in popup does at its last click. */
    WT_EACH(const WtPage, other, wt_context_get_pages(page->context)) {
        count += other == page || !other->closed;
        number = other == page ? count : number;
    }
    bool is_new = g_hash_table_add(notepad->visited_tabs, page);
    g_autofree char *text =
        is_new && number == count ? g_strdup("tab:last") : g_strdup_printf("tab:%d", number);
    wt_json_push(notepad->entries, "{text:%s}", text);
    notepad->tab = page;
}

/* A page's own "{{…}}" must not become a placeholder, which could hand it a secret in a replay. */
static char *join_selector(const char *frame, const char *selector)
{
    if (!selector)
        return NULL;
    g_autofree char *whole = g_strconcat(frame, selector, NULL);
    g_autoptr(GRegex) second_brace = g_regex_new("(?<=\\{)\\{", 0, 0, NULL);
    return g_regex_replace_literal(second_brace, whole, -1, 0, "\\{", 0, NULL);
}

void wt_notepad_add_gesture(WtNotepad *notepad, WtPage *page, const char *frame,
                            const cJSON *gesture)
{
    cJSON *earlier = NULL;
    WT_JSON_EACH(entry, notepad->entries)
        if (wt_json_is(entry, "id", wt_json_text(gesture, "id")))
            earlier = entry;
    if (!wt_json_get(gesture, "verb")) {
        if (earlier)
            cJSON_Delete(cJSON_DetachItemViaPointer(notepad->entries, earlier));
        return;
    }
    g_autofree char *selector = join_selector(frame, wt_json_string(gesture, "selector"));
    g_autofree char *to = join_selector(frame, wt_json_string(gesture, "to"));
    cJSON *entry = cJSON_Duplicate(gesture, true);
    wt_json_set(entry, "{selector?:%s,to?:%s,answer?:%j}", selector, to,
                wt_json_get(earlier, "answer"));
    if (earlier) {
        cJSON_ReplaceItemViaPointer(notepad->entries, earlier, entry);
    } else {
        switch_tab(notepad, page);
        cJSON_AddItemToArray(notepad->entries, entry);
    }
}

/* As opposed to a blank tab, or one of the browser's own pages. */
static bool is_page_address(const char *url)
{
    return g_regex_match_simple("^(https?|file):", url, 0, 0);
}

void wt_notepad_add_move(WtNotepad *notepad, WtPage *page, const WtMove *move)
{
    bool is_typed = move->kind == WT_MOVE_TYPED;
    if (is_typed && !is_page_address(move->url))
        return;
    /* No step opens an empty tab, but a script can. */
    if (is_typed && !is_page_address(move->from_url) &&
        !g_hash_table_contains(notepad->visited_tabs, page))
        wt_json_push(notepad->entries, "{text:'eval:void open()'}");
    switch_tab(notepad, page);
    if (is_typed) {
        wt_json_push(notepad->entries, "{url:%s,from:%s}", move->url, move->from_url);
    } else if (move->kind == WT_MOVE_RELOAD) {
        wt_json_push(notepad->entries, "{text:'reload'}");
    } else {
        for (int i = 0; i < move->distance; i++)
            wt_json_push(notepad->entries, "{text:%s}",
                         move->kind == WT_MOVE_BACK ? "back" : "forward");
    }
}

void wt_notepad_add_answer(WtNotepad *notepad, bool accepted, const char *text)
{
    cJSON *last = cJSON_GetArrayItem(notepad->entries, cJSON_GetArraySize(notepad->entries) - 1);
    g_autofree char *step = g_strconcat(accepted ? "dialog:accept" : "dialog:dismiss",
                                        accepted && text ? "=" : NULL, text, NULL);
    if (last && !wt_json_get(last, "answer"))
        wt_json_set(last, "{answer:%s}", step);
}

typedef struct {
    WtFlow *flow;
    cJSON *passwords, *omissions;
} Writer;

static void write_step(const Writer *writer, const char *text)
{
    g_autoptr(GError) error = NULL;
    if (strstr(text, "{{"))
        wt_json_push(writer->omissions, "%s", "its text would be read as a placeholder");
    else if (!wt_flow_add_step(writer->flow, WT_PHASE_MAIN, text, &error))
        wt_json_push(writer->omissions, "%s", error->message);
}

static void write_pair(const Writer *writer, const char *verb, const char *selector,
                       const char *value)
{
    g_autofree char *fenced = selector && value && !strstr(selector, ">> at=")
                                  ? wt_selector_quote_end(selector, NULL)
                                  : NULL;
    g_autofree char *text = g_strdup_printf("%s:%s%s%s", verb,
                                            fenced     ? fenced
                                            : selector ? selector
                                                       : "",
                                            selector && value ? "=" : "", value ? value : "");
    write_step(writer, text);
}

/* Text with "{{" is typed in pieces, so that it stays text. */
static void write_typing(const Writer *writer, const cJSON *entry)
{
    const char *verb = wt_json_text(entry, "verb");
    const char *selector = wt_json_text(entry, "selector");
    const char *rest = wt_json_text(entry, "value");
    bool is_password = wt_json_true(entry, "password") || wt_names_password(selector);
    do {
        const char *braces = strstr(rest, "{{");
        g_autofree char *piece = braces ? g_strndup(rest, braces + 1 - rest) : g_strdup(rest);
        if (is_password && *piece)
            wt_json_push(writer->passwords, "%s", piece);
        write_pair(writer, verb, selector, piece);
        rest += strlen(piece);
        verb = "type";
    } while (*rest);
}

/* A path suits any base URL, but `goto` reads it against the origin that the tab is on. */
static void write_address(const Writer *writer, const cJSON *entry)
{
    g_autoptr(GString) text =
        g_string_new(wt_url_shorten(wt_json_text(entry, "url"), wt_json_text(entry, "from")));
    g_string_replace(text, "{", "%7B", 0);
    write_step(writer, g_string_prepend(text, "goto:")->str);
}

/* A regex serves where plain text would be read as something else. */
static char *print_mark(const cJSON *entry)
{
    const char *text = wt_json_text(entry, "value");
    if (!strchr("\"'/", *text) && !strstr(text, "{{"))
        return g_strconcat("text=", text, NULL);
    g_autofree char *escaped = g_regex_escape_string(text, -1);
    g_autoptr(GString) pattern = g_string_new(escaped);
    g_string_replace(pattern, "/", "\\/", 0);
    return g_strdup_printf("text=/%s/i", pattern->str);
}

static void write_mark(const Writer *writer, const cJSON *entry)
{
    const cJSON *later = entry;
    while (wt_json_is(later, "verb", "expect"))
        later = later->next;
    g_autofree char *expectation = print_mark(entry);
    if (later || !wt_flow_add_expectation(writer->flow, expectation, NULL))
        write_pair(writer, "expect", NULL, expectation);
}

static void write_gesture(const Writer *writer, const cJSON *entry)
{
    const char *value = wt_json_string(entry, wt_json_get(entry, "to") ? "to" : "value");
    WT_JSON_EACH(key, wt_json_get(entry, "held"))
        write_pair(writer, "keydown", NULL, key->valuestring);
    write_pair(writer, wt_json_text(entry, "verb"), wt_json_string(entry, "selector"), value);
    WT_JSON_EACH(key, wt_json_get(entry, "held"))
        write_pair(writer, "keyup", NULL, key->valuestring);
}

/* A fill replaces the whole text, and moves the focus as the Tab key before it did. */
static bool is_redundant(const cJSON *entry)
{
    if (!wt_json_is(entry->next, "verb", "fill") || wt_json_get(entry, "answer"))
        return false;
    bool same_field = wt_json_is(entry->next, "selector", wt_json_text(entry, "selector"));
    if (same_field)
        return wt_json_is(entry, "verb", "fill") || wt_json_is(entry, "verb", "click");
    return wt_json_is(entry, "verb", "press") && wt_json_is(entry, "value", "Tab");
}

void wt_notepad_write(const WtNotepad *notepad, WtFlow *flow, cJSON *passwords, cJSON *omissions)
{
    const Writer writer = { flow, passwords, omissions };
    WT_JSON_EACH(entry, notepad->entries) {
        if (is_redundant(entry))
            continue;
        if (wt_json_get(entry, "answer"))
            write_step(&writer, wt_json_text(entry, "answer"));
        if (wt_json_get(entry, "text"))
            write_step(&writer, wt_json_text(entry, "text"));
        else if (wt_json_get(entry, "url"))
            write_address(&writer, entry);
        else if (wt_json_is(entry, "verb", "expect"))
            write_mark(&writer, entry);
        else if (wt_json_is(entry, "verb", "fill") || wt_json_is(entry, "verb", "type"))
            write_typing(&writer, entry);
        else
            write_gesture(&writer, entry);
    }
}
