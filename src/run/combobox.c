#include "run/combobox.h"

#include "browser/keyboard.h"
#include "browser/quiet.h"
#include "run/internal.h"
#include "run/search.h"
#include "run/settle.h"
#include "run/target.h"

#define MODULE "inpage/combobox.js"

static const WtQuiet list_changed = { .horizon_ms = WT_HORIZON_PRESENT_MS,
                                      .requests = WT_AWAIT_ALL,
                                      .thorough = true,
                                      .patience_ms = 1000 };

/* The combobox is kept by its handle, since an open list often hides it from role selectors. */
typedef struct {
    WtRun *run;
    WtElement box;
    const char *wanted;
    const WtDeadline *deadline;
    /* From the last look. A handle is 0 for what was not there. */
    WtElement popup, option;
    bool chosen;
} Choice;

bool wt_combobox_find(const WtElement *element, WtCombobox *combobox, const WtDeadline *deadline,
                      GError **error)
{
    g_autoptr(cJSON) found = wt_element_call(element, MODULE, "comboboxOf", deadline, error, NULL);
    if (cJSON_IsObject(found)) {
        *combobox = (WtCombobox){ *element, wt_json_true(found, "editable") };
        combobox->element.handle = wt_json_int(found, "handle");
    }
    return found != NULL;
}

static bool look(Choice *choice, GError **error)
{
    g_autoptr(cJSON) seen = wt_element_call(&choice->box, MODULE, "findOption", choice->deadline,
                                            error, "[%s]", choice->wanted);
    choice->popup = choice->option = choice->box;
    choice->popup.handle = wt_json_int(seen, "popup");
    choice->option.handle = wt_json_int(seen, "option");
    choice->chosen = wt_json_true(seen, "chosen");
    return seen != NULL;
}

static bool await_list(Choice *choice, GError **error)
{
    wt_page_disturb(choice->box.frame->page);
    return wt_page_await_quiet(choice->box.frame->page, &list_changed, choice->deadline, error) &&
           look(choice, error);
}

static bool press_in_box(Choice *choice, const char *key, GError **error)
{
    g_autoptr(cJSON) focused = wt_element_call(&choice->box, "inpage/field.js", "focusField",
                                               choice->deadline, error, NULL);
    if (wt_json_get(focused, "obstacle"))
        return wt_fail(error, WT_ERROR_FAILED, "found its element %s",
                       wt_json_text(focused, "obstacle"));
    return focused && wt_keyboard_press(choice->box.frame->page, key, choice->deadline, error);
}

/* Some open on a click, and some, or those whose input is too small to click, on the down arrow. */
static bool open_list(Choice *choice, GError **error)
{
    if (!look(choice, error) || choice->popup.handle)
        return choice->popup.handle != 0;
    WtPoint point;
    g_autoptr(WtObstacle) obstacle = NULL;
    if (!wt_element_point(&choice->box, NULL, WT_CLICK, WT_NEEDS_CLEAR, &point, &obstacle,
                          choice->deadline, error) ||
        !await_list(choice, error))
        return false;
    return choice->popup.handle ||
           (press_in_box(choice, "ArrowDown", error) && await_list(choice, error));
}

static bool look_in_list(void *data, WtSighting *sighting, GError **error)
{
    Choice *choice = data;
    if (!look(choice, error))
        return false;
    /* With no list there is nothing to scroll, so the search ends too. */
    *sighting = (WtSighting){ choice->option.handle || !choice->popup.handle, choice->popup };
    return true;
}

static bool search_list(Choice *choice, GError **error)
{
    return wt_run_search(choice->run, look_in_list, choice, &(bool){ false }, choice->deadline,
                         error);
}

/* A list that is filtered or fetched shows an option only once its name has been typed. */
static bool type_to_filter(Choice *choice, GError **error)
{
    WtPage *page = choice->box.frame->page;
    return wt_run_check_secret(choice->run, choice->box.frame->url, error) &&
           press_in_box(choice, "ControlOrMeta+a", error) &&
           wt_keyboard_type(page, choice->wanted, choice->deadline, error) &&
           await_list(choice, error) && search_list(choice, error);
}

static bool find_option(WtAttempt *attempt, GError **error)
{
    Choice *choice = attempt->data;
    if (!look(choice, error))
        return false;
    attempt->element = choice->option;
    return choice->option.handle || wt_fail(error, WT_ERROR_NO_MATCH, "matched nothing");
}

static bool attempt_option(WtAttempt *attempt, GError **error)
{
    if (!wt_attempt_point(attempt, WT_CLICK, error))
        return false;
    if (attempt->obstacle) {
        g_autofree char *why = attempt->obstacle->text;
        attempt->obstacle->text = g_strconcat("with that option ", why, NULL);
    }
    return true;
}

/* The choice may have replaced the combobox, or the whole page, which is no error. */
static bool is_expanded(const Choice *choice)
{
    g_autoptr(cJSON) open =
        wt_element_call(&choice->box, MODULE, "isExpanded", choice->deadline, NULL, NULL);
    return cJSON_IsTrue(open);
}

/* A list that takes several options stays open, over whatever the next step needs. One that is
 * only slow to close gets no Escape, which could reach a dialog around it. */
static bool close_list(Choice *choice, GError **error)
{
    bool stays_open = is_expanded(choice) && await_list(choice, NULL) && is_expanded(choice);
    return !stays_open ||
           wt_keyboard_press(choice->box.frame->page, "Escape", choice->deadline, error);
}

bool wt_combobox_choose(WtRun *run, const WtCombobox *combobox, const char *wanted,
                        const WtDeadline *deadline, GError **error)
{
    Choice choice = { run, combobox->element, wanted, .deadline = deadline };
    if (!open_list(&choice, error) || !search_list(&choice, error) ||
        (!choice.option.handle && combobox->editable && !type_to_filter(&choice, error)))
        return false;
    if (!choice.option.handle) {
        g_autoptr(cJSON) labels =
            wt_frame_call(choice.box.frame, MODULE, "listLabelsSeen", deadline, error, NULL);
        if (labels && !choice.popup.handle && !combobox->editable)
            return wt_fail(error, WT_ERROR_FAILED,
                           "found a combobox that opened no list, on a click or on the down arrow");
        return labels &&
               wt_fail(error, WT_ERROR_FAILED, "found its element without that option; it has: %s",
                       labels->valuestring);
    }
    WtAction click = { attempt_option, .data = &choice, .find = find_option };
    return (choice.chosen || wt_run_act(run, NULL, NULL, &click, deadline, error)) &&
           close_list(&choice, error);
}
