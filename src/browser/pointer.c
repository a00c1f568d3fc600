#include "browser/pointer.h"

#include "browser/internal.h"

#define GUARDED (1 << 8)
#define DRAG_MOVES 6
/* Past the distance at which browsers and libraries begin a drag. */
#define DRAG_START_PX 12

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

static cJSON *aim_in_frame(const WtElement *element, int needs, const WtDeadline *deadline,
                           GError **error)
{
    return wt_element_call(element, NULL, "aim", deadline, error,
                           "[{enabled:%b,clear:%b,hydrated:%b,typing:%b,guarded:%b}]",
                           needs & WT_NEEDS_ENABLED, needs & WT_NEEDS_CLEAR,
                           needs & WT_NEEDS_HYDRATED, needs & WT_NEEDS_TYPING, needs & GUARDED);
}

bool wt_element_ready(const WtElement *element, WtNeeds needs, WtObstacle **obstacle,
                      const WtDeadline *deadline, GError **error)
{
    g_autoptr(cJSON) aim = aim_in_frame(element, (int)needs, deadline, error);
    return read_aim(aim, &(WtPoint){ 0 }, obstacle);
}

/* Returns whether the element's own document took the input. */
static bool drop_guards(const WtElement *element, bool tapped, const WtDeadline *deadline)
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

static bool aim(const WtElement *element, int needs, WtPoint *point, WtObstacle **obstacle,
                const WtDeadline *deadline, GError **error)
{
    g_autoptr(cJSON) own = aim_in_frame(element, needs, deadline, error);
    bool answered = read_aim(own, point, obstacle);
    WtFrame *frame = element->frame;
    for (; answered && !*obstacle && frame->parent; frame = frame->parent) {
        WtElement owner;
        g_autoptr(cJSON) outer =
            wt_frame_get_owner(frame, &owner, deadline, error)
                ? wt_element_call(&owner, NULL, "aimThrough", deadline, error, "[%f,%f,%b]",
                                  point->x, point->y, needs & GUARDED)
                : NULL;
        answered = read_aim(outer, point, obstacle);
    }
    if (!answered || *obstacle) {
        if (element->frame->parent)
            drop_guards(element, false, deadline);
        return answered;
    }
    point->scale = 1;
    if (!frame->page->context->device.mobile)
        return true;
    g_autoptr(cJSON) screen =
        wt_frame_call(frame, NULL, "toScreen", deadline, error, "[%f,%f]", point->x, point->y);
    point->scale = wt_json_number(screen, "scale");
    return read_aim(screen, point, obstacle);
}

static int send_mouse(WtPage *page, const char *type, const char *button, int count)
{
    int held = g_str_equal(type, "mouseReleased") || g_str_equal(button, "none")
                   ? 0
                   : (*button == 'l' ? 1 : 2);
    return wt_session_start(page->session, "Input.dispatchMouseEvent",
                            "{type:%s,x:%f,y:%f,button:%s,buttons:%d,clickCount:%d,force:%f}", type,
                            page->state->mouse_x, page->state->mouse_y, button, held, count,
                            held ? 0.5 : 0.0);
}

static int move_mouse(WtPage *page, double x, double y, const char *button)
{
    page->state->mouse_x = x;
    page->state->mouse_y = y;
    return send_mouse(page, "mouseMoved", button, 0);
}

/* All at once: the browser holds a lone move back until the next frame. */
static bool send_gesture(WtPage *page, WtGesture gesture, bool tap, const WtPoint *point,
                         const WtDeadline *deadline, GError **error)
{
    int calls[5];
    int count = 0;
    if (tap) {
        calls[count++] =
            wt_session_start(page->session, "Input.dispatchTouchEvent",
                             "{type:'touchStart',touchPoints:[{x:%f,y:%f}]}", point->x, point->y);
        calls[count++] = wt_session_start(page->session, "Input.dispatchTouchEvent",
                                          "{type:'touchEnd',touchPoints:[]}");
    } else {
        calls[count++] = move_mouse(page, point->x, point->y, "none");
        const char *button = gesture == WT_RIGHT_CLICK ? "right" : "left";
        int clicks = gesture == WT_HOVER ? 0 : 1 + (gesture == WT_DOUBLE_CLICK);
        for (int click = 1; click <= clicks; click++) {
            calls[count++] = send_mouse(page, "mousePressed", button, click);
            calls[count++] = send_mouse(page, "mouseReleased", button, click);
        }
    }
    for (int i = 0; i < count; i++)
        if (!wt_context_confirm(page->context, calls[i], deadline, error))
            return false;
    return true;
}

bool wt_element_point(const WtElement *element, WtGesture gesture, WtNeeds needs, WtPoint *point,
                      WtObstacle **obstacle, const WtDeadline *deadline, GError **error)
{
    WtPage *page = element->frame->page;
    bool guarded = gesture != WT_HOVER;
    if (!aim(element, (int)needs | (guarded ? GUARDED : 0), point, obstacle, deadline, error))
        return false;
    if (*obstacle)
        return true;
    bool tap = gesture == WT_CLICK && page->context->device.touch;
    g_autoptr(GError) cause = NULL;
    /* A click that closes its tab is never acknowledged. */
    if (!send_gesture(page, gesture, tap, point, deadline, &cause))
        return wt_error_is(cause, WT_ERROR_STALE) || wt_fail_with(error, &cause);
    if (guarded && !drop_guards(element, tap, deadline))
        *obstacle = wt_obstacle_new("moved or covered just as the pointer came");
    return true;
}

static bool has_drag(void *page)
{
    return ((WtPage *)page)->state->drag != NULL;
}

static bool send_drag(WtPage *page, const char *type, const WtDeadline *deadline, GError **error)
{
    return wt_context_confirm(
        page->context,
        wt_session_start(page->session, "Input.dispatchDragEvent", "{type:%s,x:%f,y:%f,data:%j}",
                         type, page->state->mouse_x, page->state->mouse_y, page->state->drag),
        deadline, error);
}

/* In small moves, a frame apart, since libraries follow the pointer frame by frame. */
static bool slide(WtPage *page, double x, double y, int moves, const WtDeadline *deadline,
                  GError **error)
{
    struct WtPageState *state = page->state;
    for (int left = moves; left > 0; left--) {
        state->mouse_x += (x - state->mouse_x) / left;
        state->mouse_y += (y - state->mouse_y) / left;
        if (!(state->drag
                  ? send_drag(page, "dragOver", deadline, error)
                  : wt_context_confirm(page->context, send_mouse(page, "mouseMoved", "left", 0),
                                       deadline, error)))
            return false;
    }
    return true;
}

bool wt_element_grab(const WtElement *element, WtNeeds needs, WtPoint *point, WtObstacle **obstacle,
                     const WtDeadline *deadline, GError **error)
{
    WtPage *page = element->frame->page;
    if (!aim(element, (int)needs | GUARDED, point, obstacle, deadline, error))
        return false;
    if (*obstacle)
        return true;
    g_clear_pointer(&page->state->drag, cJSON_Delete);
    wt_session_send(page->session, "Input.setInterceptDrags", "{enabled:true}");
    int moved = move_mouse(page, point->x, point->y, "none");
    int pressed = send_mouse(page, "mousePressed", "left", 1);
    if (!wt_context_confirm(page->context, moved, deadline, error) ||
        !wt_context_confirm(page->context, pressed, deadline, error) ||
        !slide(page, point->x + DRAG_START_PX / 2.0, point->y, 1, deadline, error))
        return false;
    g_autoptr(cJSON) native =
        wt_frame_call(element->frame, NULL, "startedDrag", deadline, error, NULL);
    if (!native)
        return false;
    if (!drop_guards(element, false, deadline)) {
        *obstacle = wt_obstacle_new("moved or covered just as the pointer came");
        return wt_context_confirm(page->context, send_mouse(page, "mouseReleased", "left", 1),
                                  deadline, error);
    }
    if (cJSON_IsTrue(native) && !(wt_context_wait(page->context, has_drag, page, deadline, error) &&
                                  send_drag(page, "dragEnter", deadline, error)))
        return false;
    return slide(page, point->x + DRAG_START_PX, point->y, 1, deadline, error);
}

bool wt_element_drop_on(const WtElement *element, WtObstacle **obstacle, const WtDeadline *deadline,
                        GError **error)
{
    WtPage *page = element->frame->page;
    WtPoint point;
    /* What is being dragged may well lie over the target. */
    if (!aim(element, WT_NEEDS_CLEAR | WT_NEEDS_TYPING, &point, obstacle, deadline, error))
        return false;
    if (*obstacle)
        return true;
    if (!slide(page, point.x, point.y, DRAG_MOVES, deadline, error) ||
        !slide(page, point.x, point.y, 1, deadline, error))
        return false;
    bool dropped =
        page->state->drag
            ? send_drag(page, "drop", deadline, error)
            : wt_context_confirm(page->context, send_mouse(page, "mouseReleased", "left", 1),
                                 deadline, error);
    wt_session_send(page->session, "Input.setInterceptDrags", "{enabled:false}");
    return dropped;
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
