#include "features/live/news.h"

#include "base/mask.h"
#include "base/text.h"
#include "base/url.h"
#include "browser/survey.h"
#include "run/outline.h"
#include "run/request_kind.h"

#define NEWS_BYTES 540
#define TEXT_BYTES 200 /* of those, where there are controls to show too */
#define LINE_BYTES 120
#define URL_BYTES 100
#define MOST_LINES 40
#define MOST_WRITES 3

struct WtNews {
    cJSON *lines, *survey; /* at the last look */
    char *url;
    const WtPage *page;
    int document;
    bool reloaded;
};

WtNews *wt_news_new(void)
{
    return g_new0(WtNews, 1);
}

void wt_news_free(WtNews *news)
{
    cJSON_Delete(news->lines);
    cJSON_Delete(news->survey);
    g_free(news->url);
    g_free(news);
}

void wt_news_begin(WtNews *news, WtRun *run)
{
    const WtPage *page = wt_run_get_page(run);
    news->reloaded = page && page == news->page && page->main->document != news->document &&
                     !g_strcmp0(wt_page_get_url(page), news->url);
}

/* A control that becomes enabled is news. One that a step has filled or ticked is not. */
static char *identify_control(const cJSON *item)
{
    bool disabled = false;
    WT_JSON_EACH(state, wt_json_get(item, "states"))
        disabled |= g_str_equal(state->valuestring, "disabled");
    return g_strdup_printf("%s %s %s %d", wt_json_text(item, "role"), wt_json_text(item, "name"),
                           *wt_json_text(item, "name") ? "" : wt_json_text(item, "selector"),
                           disabled);
}

static char *identify_line(const cJSON *line)
{
    return g_strdup(line->valuestring);
}

/* A control in a new row is new, though other rows have one like it. */
static char *identify_in_place(const cJSON *item)
{
    g_autofree char *control = identify_control(item);
    return g_strjoin(" ", control, wt_json_text(item, "within"), NULL);
}

/* The items of now that before has fewer of. The caller frees the array. */
static cJSON *subtract(const cJSON *now, const cJSON *before, char *(*identify)(const cJSON *))
{
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    WT_JSON_EACH(item, before) {
        char *key = identify(item);
        g_hash_table_insert(counts, key,
                            GINT_TO_POINTER(GPOINTER_TO_INT(g_hash_table_lookup(counts, key)) + 1));
    }
    cJSON *added = cJSON_CreateArray();
    WT_JSON_EACH(item, now) {
        char *key = identify(item);
        int left = GPOINTER_TO_INT(g_hash_table_lookup(counts, key));
        g_hash_table_insert(counts, key, GINT_TO_POINTER(MAX(left - 1, 0)));
        if (!left)
            wt_json_push(added, "%j", item);
    }
    return added;
}

/* Whether the line is no more than the names of items, such as a label or a row of buttons. */
static bool only_names(const char *line, const cJSON *items)
{
    g_autoptr(GString) rest = g_string_new(line);
    WT_JSON_EACH(item, items) {
        const char *name = wt_json_text(item, "name");
        if (g_str_equal(line, name))
            return true;
        if (*name && strstr(line, name))
            g_string_replace(rest, name, "", 1);
        WT_JSON_EACH(option, wt_json_get(item, "options"))
            if (g_str_equal(line, option->valuestring))
                return true;
    }
    return !rest->str[strspn(rest->str, " \t|:*")];
}

/* The lines of now that are not in before, the names of controls or the text `printed`. */
static cJSON *list_lines(const cJSON *now, const cJSON *before, const cJSON *named,
                         const char *printed)
{
    g_autoptr(cJSON) added = subtract(now, before, identify_line);
    cJSON *lines = cJSON_CreateArray();
    int count = 0;
    WT_JSON_EACH(line, added) {
        if (count == MOST_LINES || only_names(line->valuestring, named) ||
            strstr(printed, line->valuestring))
            continue;
        g_autofree char *masked = wt_mask_clip(line->valuestring, LINE_BYTES);
        wt_json_push(lines, "%s", masked);
        count++;
    }
    return lines;
}

static cJSON *list_writes(WtRun *run)
{
    cJSON *writes = cJSON_CreateArray();
    WT_JSON_EACH(entry, wt_json_get(wt_run_get_result(run), "network.entries")) {
        if (!wt_method_writes(wt_json_text(entry, "method")) ||
            wt_url_belongs_to_platform(wt_json_text(entry, "url")))
            continue;
        g_autofree char *url = wt_mask_clip(
            wt_url_shorten(wt_json_text(entry, "url"), wt_run_get_url(run)), URL_BYTES / 2);
        wt_json_push(writes, "{method:%s,url:%s,status:%j}", wt_json_text(entry, "method"), url,
                     wt_json_get(entry, "status"));
    }
    return writes;
}

/* Appends "LABEL: a | b | c" in about limit bytes. */
static void print_lines(GString *text, const char *label, const cJSON *lines, size_t limit)
{
    size_t start = text->len;
    WT_JSON_EACH(line, lines) {
        g_autofree char *shown = wt_text_line(line->valuestring, LINE_BYTES);
        if (text->len > start && text->len - start + strlen(shown) > limit) {
            g_string_append(text, " | …");
            break;
        }
        g_string_append_printf(text, "%s%s", text->len == start ? label : " | ", shown);
    }
    if (text->len > start)
        g_string_append_c(text, '\n');
}

static void print_writes(GString *text, const cJSON *writes)
{
    int count = 0;
    WT_JSON_EACH(write, writes) {
        if (count++ >= MOST_WRITES)
            continue;
        g_string_append_printf(text, "%s%s %s ",
                               count > 1 ? ", " : "sent: ", wt_json_text(write, "method"),
                               wt_json_text(write, "url"));
        if (wt_json_int(write, "status"))
            g_string_append_printf(text, "%d", wt_json_int(write, "status"));
        else
            g_string_append(text, "(no answer)");
    }
    if (count > MOST_WRITES)
        g_string_append_printf(text, " and %d more", count - MOST_WRITES);
    if (count)
        g_string_append_c(text, '\n');
}

/* All but the controls. */
static void print_head(GString *text, const cJSON *news, bool leaves_room)
{
    size_t start = text->len;
    if (wt_json_true(news, "reloaded"))
        g_string_append(text, "the page has loaded again by itself since the last command\n");
    g_autofree char *url = wt_text_line(wt_json_text(news, "url"), URL_BYTES);
    if (*url)
        g_string_append_printf(text, "url: %s\n", url);
    print_writes(text, wt_json_get(news, "writes"));
    size_t room = NEWS_BYTES - MIN(text->len - start, NEWS_BYTES);
    print_lines(text, "text: ", wt_json_get(news, "text"),
                leaves_room ? MIN(room, TEXT_BYTES) : room);
    print_lines(text, "gone: ", wt_json_get(news, "gone"), MIN(room, TEXT_BYTES));
}

/* What the steps of this kind have printed since the last step that did more than read. The caller
 * frees. */
static char *join_last_outputs(WtRun *run, const char *kind)
{
    GString *text = g_string_new(NULL);
    WT_JSON_EACH(entry, wt_json_get(wt_run_get_result(run), "steps")) {
        g_autoptr(WtStep) step = wt_step_parse(wt_json_text(entry, "text"), NULL);
        if (wt_json_is(entry, "step.kind", kind))
            g_string_append_printf(text, "%s\n", wt_json_text(entry, "output"));
        else if (!step || !(step->kind->flags & WT_STEP_READS))
            g_string_truncate(text, 0);
    }
    return g_string_free(text, FALSE);
}

/* The new controls that no `outline` step has just listed. The caller frees the array. */
static cJSON *list_controls(const cJSON *now, const cJSON *before, const char *printed)
{
    g_autoptr(cJSON) anywhere = subtract(now, before, identify_control);
    g_autoptr(cJSON) in_place = subtract(now, before, identify_in_place);
    /* A row whose text has changed still has the controls that it had, so the place only says
     * which of several like controls are the new ones. */
    bool places_agree = cJSON_GetArraySize(in_place) == cJSON_GetArraySize(anywhere);
    cJSON *controls = cJSON_CreateArray();
    WT_JSON_EACH(item, places_agree ? in_place : anywhere) {
        g_autofree char *step =
            g_strjoin(":", wt_json_text(item, "verb"), wt_json_text(item, "selector"), NULL);
        if (!strstr(printed, step))
            wt_json_push(controls, "%j", item);
    }
    return controls;
}

static bool showed_outline(WtRun *run)
{
    const cJSON *last = wt_json_first(wt_json_get(wt_run_get_result(run), "steps"));
    last = last ? last->prev : NULL;
    return wt_json_true(last, "ok") && wt_json_is(last, "text", "outline");
}

void wt_news_gather(WtNews *news, WtRun *run)
{
    WtPage *page = wt_run_get_page(run);
    WtDeadline deadline = wt_run_get_wrap_up_deadline(run);
    g_autoptr(cJSON) survey = wt_page_survey(page, NULL, false, &deadline, NULL);
    g_autoptr(cJSON) lines =
        wt_frame_call(page->main, "features/live/news.js", "readNewsLines", &deadline, NULL, NULL);
    const char *url = wt_page_get_url(page);
    bool is_first = !news->url;
    bool moved = !is_first && !g_str_equal(url, news->url);
    cJSON *json = wt_json_new("{url?:%s,reloaded?:%J,writes:%J,text:[],gone:[]}",
                              moved ? wt_url_shorten(url, wt_run_get_url(run)) : NULL,
                              news->reloaded ? cJSON_CreateTrue() : NULL, list_writes(run));
    wt_json_set(wt_run_get_result(run), "{news:%J}", json);
    wt_text_set(&news->url, url);
    news->page = page;
    news->document = page->main->document;
    /* A page that could not be read is compared at the next look. */
    if (!survey || !lines)
        return;

    g_autofree char *printed_outline = join_last_outputs(run, "outline");
    g_autofree char *printed_text = join_last_outputs(run, "text");
    g_autoptr(cJSON) controls = list_controls(survey, news->survey, printed_outline);
    if (!is_first)
        wt_json_set(json, "{text:%J}", list_lines(lines, news->lines, survey, printed_text));
    if (!is_first && !moved && !controls->child && !*printed_text &&
        !wt_json_first(wt_json_get(json, "text")))
        wt_json_set(json, "{gone:%J}", list_lines(news->lines, lines, NULL, ""));
    g_autoptr(GString) head = g_string_new(NULL);
    print_head(head, json, true);
    size_t room = is_first ? WT_OUTLINE_BYTES : NEWS_BYTES - MIN(head->len, NEWS_BYTES * 2 / 3);
    g_autofree char *outline =
        controls->child && !showed_outline(run) ? wt_outline_print(controls, room) : NULL;
    wt_json_set(json, "{controls?:%s}", outline);

    cJSON_Delete(news->survey);
    cJSON_Delete(news->lines);
    news->survey = g_steal_pointer(&survey);
    news->lines = g_steal_pointer(&lines);
}

void wt_news_print(GString *text, const WtResult *result)
{
    const cJSON *news = wt_json_get(wt_result_get_json(result), "news");
    const char *controls = wt_json_string(news, "controls");
    print_head(text, news, controls != NULL);
    if (controls)
        g_string_append_printf(text, "%s\n", controls);
}
