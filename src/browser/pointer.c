#include "browser/pointer.h"

#include "browser/internal.h"
#include "browser/pointer_internal.h"

/* What one notch of a wheel scrolls. Some pages count notches, and not pixels. */
#define NOTCH_PX 120
#define MOST_NOTCHES 50

WtObstacle *wt_obstacle_new(const char *text)
{
    return g_memdup2(&(WtObstacle){ .text = g_strdup(text) }, sizeof(WtObstacle));
}

WtObstacle *wt_obstacle_read(const cJSON *answer)
{
    if (!wt_json_string(answer, "obstacle"))
        return NULL;
    WtObstacle *obstacle = wt_obstacle_new(wt_json_string(answer, "obstacle"));
    obstacle->cover = g_strdup(wt_json_string(answer, "cover"));
    obstacle->hydrating = wt_json_true(answer, "hydrating");
    return obstacle;
}

void wt_obstacle_free(WtObstacle *obstacle)
{
    g_free(obstacle->text);
    g_free(obstacle->cover);
    g_free(obstacle);
}

static bool read_aim(const cJSON *aim, WtPoint *point, WtObstacle **obstacle)
{
    *obstacle = wt_obstacle_read(aim);
    point->x = wt_json_number(aim, "x");
    point->y = wt_json_number(aim, "y");
    return aim != NULL;
}

bool wt_pointer_drop_guards(const WtElement *element, bool tapped, const WtDeadline *deadline)
{
    bool hit = true;
    for (WtFrame *frame = element->frame; frame; frame = frame->parent) {
        /* Only a hit can have set off a navigation, during which the frame would not answer. */
        if (element->frame->document != element->document || !wt_frame_is_live(frame))
            continue;
        g_autoptr(cJSON) state =
            wt_frame_call(frame, NULL, "dropGuard", deadline, NULL, "[%b]", tapped);
        if (frame == element->frame && state)
            hit = g_str_equal(state->valuestring, "hit");
    }
    return hit;
}

/* Moves a point of frame into the tab's visual viewport. */
static bool leave_frame(WtFrame *frame, bool guarded, WtPoint *point, WtObstacle **obstacle,
                        const WtDeadline *deadline, GError **error)
{
    for (; frame->parent; frame = frame->parent) {
        WtElement owner;
        g_autoptr(cJSON) outer = wt_frame_get_owner(frame, &owner, deadline, error)
                                     ? wt_element_call(&owner, NULL, "aimThrough", deadline, error,
                                                       "[%f,%f,%b]", point->x, point->y, guarded)
                                     : NULL;
        if (!read_aim(outer, point, obstacle) || *obstacle)
            return outer != NULL;
    }
    point->scale = 1;
    if (!frame->page->context->device.mobile)
        return true;
    g_autoptr(cJSON) screen =
        wt_frame_call(frame, NULL, "toScreen", deadline, error, "[%f,%f]", point->x, point->y);
    point->scale = wt_json_number(screen, "scale");
    return read_aim(screen, point, obstacle);
}

bool wt_frame_turn_wheel(WtFrame *frame, const cJSON *wheel, const WtDeadline *deadline,
                         GError **error)
{
    WtPage *page = frame->page;
    WtPoint point = { wt_json_number(wheel, "x"), wt_json_number(wheel, "y"), 1 };
    g_autoptr(WtObstacle) obstacle = NULL;
    if (!leave_frame(frame, false, &point, &obstacle, deadline, error) || obstacle)
        return obstacle != NULL;
    double dx = wt_json_number(wheel, "dx"), dy = wt_json_number(wheel, "dy");
    int notches = (int)MIN(MAX(ABS(dx), ABS(dy)) / NOTCH_PX + 1, MOST_NOTCHES);
    int calls[MOST_NOTCHES];
    for (int i = 0; i < notches; i++)
        calls[i] = wt_session_start(
            page->session, "Input.dispatchMouseEvent",
            "{type:'mouseWheel',x:%f,y:%f,deltaX:%f,deltaY:%f,modifiers:%d}", point.x, point.y,
            dx / notches, dy / notches, page->context->held_modifiers);
    for (int i = 0; i < notches; i++)
        if (!wt_context_confirm(page->context, calls[i], deadline, error))
            return false;
    return true;
}

/* Where the page moves a box's content itself, turns the wheel for the next attempt. */
static bool aim_in_frame(const WtElement *element, const cJSON *at, int needs, WtPoint *point,
                         WtObstacle **obstacle, const WtDeadline *deadline, GError **error)
{
    g_autoptr(cJSON) aim = wt_element_call(
        element, NULL, "aim", deadline, error,
        "[{enabled:%b,clear:%b,hydrated:%b,typing:%b,dropping:%b,guarded:%b,at:%j}]",
        needs & WT_NEEDS_ENABLED, needs & WT_NEEDS_CLEAR, needs & WT_NEEDS_HYDRATED,
        needs & WT_NEEDS_TYPING, needs & WT_NEEDS_DROPPING, needs & WT_GUARDED, at);
    const cJSON *wheel = wt_json_get(aim, "wheel");
    return (!wheel || wt_frame_turn_wheel(element->frame, wheel, deadline, error)) &&
           read_aim(aim, point, obstacle);
}

void wt_page_observe_aims(WtPage *page, WtOnAim on_aim, void *data)
{
    page->state->on_aim = on_aim;
    page->state->on_aim_data = data;
}

static void tell_aim(const WtElement *element, const WtPoint *point, const WtDeadline *deadline)
{
    const struct WtPageState *state = element->frame->page->state;
    if (state->on_aim)
        state->on_aim(element, point, deadline, state->on_aim_data);
}

bool wt_element_ready(const WtElement *element, WtNeeds needs, WtObstacle **obstacle,
                      const WtDeadline *deadline, GError **error)
{
    if (!aim_in_frame(element, NULL, (int)needs, &(WtPoint){ 0 }, obstacle, deadline, error))
        return false;
    if (!*obstacle)
        tell_aim(element, NULL, deadline);
    return true;
}

bool wt_pointer_aim(const WtElement *element, const cJSON *at, int needs, WtPoint *point,
                    WtObstacle **obstacle, const WtDeadline *deadline, GError **error)
{
    bool answered = aim_in_frame(element, at, needs, point, obstacle, deadline, error) &&
                    (*obstacle || leave_frame(element->frame, needs & WT_GUARDED, point, obstacle,
                                              deadline, error));
    if ((!answered || *obstacle) && element->frame->parent)
        wt_pointer_drop_guards(element, false, deadline);
    if (answered && !*obstacle)
        tell_aim(element, needs & WT_NEEDS_DROPPING ? NULL : point, deadline);
    return answered;
}

bool wt_element_reveal(const WtElement *element, WtObstacle **obstacle, const WtDeadline *deadline,
                       GError **error)
{
    return wt_pointer_aim(element, NULL, WT_NEEDS_CLEAR | WT_NEEDS_DROPPING, &(WtPoint){ 0 },
                          obstacle, deadline, error);
}

int wt_pointer_send_touch(WtPage *page, const char *type, const WtPoint *point)
{
    return wt_session_start(
        page->session, "Input.dispatchTouchEvent", "{type:%s,touchPoints:%J,modifiers:%d}", type,
        point ? wt_json_new("[{x:%f,y:%f}]", point->x, point->y) : cJSON_CreateArray(),
        page->context->held_modifiers);
}

int wt_pointer_send_mouse(WtPage *page, const char *type, const char *button, int count)
{
    int held = g_str_equal(type, "mouseReleased") || g_str_equal(button, "none")
                   ? 0
                   : (*button == 'l' ? 1 : 2);
    return wt_session_start(
        page->session, "Input.dispatchMouseEvent",
        "{type:%s,x:%f,y:%f,button:%s,buttons:%d,clickCount:%d,force:%f,modifiers:%d}", type,
        page->state->mouse_x, page->state->mouse_y, button, held, count, held ? 0.5 : 0.0,
        page->context->held_modifiers);
}

int wt_pointer_move_mouse(WtPage *page, double x, double y, const char *button)
{
    page->state->mouse_x = x;
    page->state->mouse_y = y;
    return wt_pointer_send_mouse(page, "mouseMoved", button, 0);
}

/* All at once: the browser holds a lone move back until the next frame. */
static bool send_gesture(WtPage *page, WtGesture gesture, bool tap, const WtPoint *point,
                         const WtDeadline *deadline, GError **error)
{
    int calls[5];
    int count = 0;
    if (tap) {
        calls[count++] = wt_pointer_send_touch(page, "touchStart", point);
        calls[count++] = wt_pointer_send_touch(page, "touchEnd", NULL);
    } else {
        calls[count++] = wt_pointer_move_mouse(page, point->x, point->y, "none");
        const char *button = gesture == WT_RIGHT_CLICK ? "right" : "left";
        int clicks = gesture == WT_HOVER ? 0 : 1 + (gesture == WT_DOUBLE_CLICK);
        for (int click = 1; click <= clicks; click++) {
            calls[count++] = wt_pointer_send_mouse(page, "mousePressed", button, click);
            calls[count++] = wt_pointer_send_mouse(page, "mouseReleased", button, click);
        }
    }
    for (int i = 0; i < count; i++)
        if (!wt_context_confirm(page->context, calls[i], deadline, error))
            return false;
    return true;
}

bool wt_element_point(const WtElement *element, const cJSON *at, WtGesture gesture, WtNeeds needs,
                      WtPoint *point, WtObstacle **obstacle, const WtDeadline *deadline,
                      GError **error)
{
    WtPage *page = element->frame->page;
    bool guarded = gesture != WT_HOVER;
    if (!wt_pointer_aim(element, at, (int)needs | (guarded ? WT_GUARDED : 0), point, obstacle,
                        deadline, error))
        return false;
    if (*obstacle)
        return true;
    bool tap = gesture == WT_CLICK && page->context->device.touch;
    g_autoptr(GError) cause = NULL;
    /* A click that closes its tab is never acknowledged. */
    if (!send_gesture(page, gesture, tap, point, deadline, &cause)) {
        if (wt_error_is(cause, WT_ERROR_TIMEOUT))
            return wt_fail(error, WT_ERROR_FAILED,
                           "ran out of time after %d ms, while the page was handling its input",
                           deadline->limit_ms);
        return wt_error_is(cause, WT_ERROR_STALE) || wt_fail_with(error, &cause);
    }
    if (guarded && !wt_pointer_drop_guards(element, tap, deadline))
        *obstacle = wt_obstacle_new("moved or covered just as the pointer came");
    return true;
}

void wt_page_expect_chooser(WtPage *page)
{
    page->state->chooser_frame = NULL;
}

static bool has_chooser(void *page)
{
    return ((WtPage *)page)->state->chooser_frame != NULL;
}

char *wt_page_await_chooser(WtPage *page, WtFrame **frame, const WtDeadline *deadline,
                            GError **error)
{
    if (!wt_context_wait(page->context, has_chooser, page, deadline, error))
        return NULL;
    if (!page->state->chooser_node) {
        wt_fail(error, WT_ERROR_NO_MATCH, "the picker has no file input");
        return NULL;
    }
    *frame = page->state->chooser_frame;
    g_autoptr(cJSON) node = wt_session_call((*frame)->session, deadline, error, "DOM.resolveNode",
                                            "{backendNodeId:%d,executionContextId:%d}",
                                            page->state->chooser_node, (*frame)->own_world);
    return node ? g_strdup(wt_json_text(node, "object.objectId")) : NULL;
}

void wt_input_handle(WtSession *session, const char *method, const cJSON *params)
{
    if (g_str_equal(method, "Input.dragIntercepted")) {
        cJSON_Delete(session->page->state->drag);
        session->page->state->drag = cJSON_Duplicate(wt_json_get(params, "data"), true);
    } else if (g_str_equal(method, "Page.fileChooserOpened")) {
        session->page->state->chooser_frame =
            wt_context_find_frame(session->context, wt_json_string(params, "frameId"));
        session->page->state->chooser_node = wt_json_int(params, "backendNodeId");
        session->context->activity++;
    }
}
