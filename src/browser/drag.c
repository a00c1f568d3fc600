#include "browser/drag.h"

#include "browser/internal.h"
#include "browser/pointer_internal.h"

#define DRAG_MOVES 6
/* Past the distances at which browsers and libraries begin a drag. */
#define MOUSE_START_PX 12
#define FINGER_START_PX 32

static bool has_drag(void *page)
{
    return ((WtPage *)page)->state->drag != NULL;
}

static int send_drag(WtPage *page, const char *type)
{
    return wt_session_start(page->session, "Input.dispatchDragEvent",
                            "{type:%s,x:%f,y:%f,data:%j,modifiers:%d}", type, page->state->mouse_x,
                            page->state->mouse_y, page->state->drag, page->context->held_modifiers);
}

static int send_move(WtPage *page)
{
    struct WtPageState *state = page->state;
    if (state->finger_down)
        return wt_pointer_send_touch(page, "touchMove",
                                     &(WtPoint){ state->mouse_x, state->mouse_y, 1 });
    return state->drag ? send_drag(page, "dragOver")
                       : wt_pointer_send_mouse(page, "mouseMoved", "left", 0);
}

/* In small moves, a frame apart, since libraries follow the pointer frame by frame. */
static bool slide(WtPage *page, double x, double y, int moves, const WtDeadline *deadline,
                  GError **error)
{
    struct WtPageState *state = page->state;
    for (int left = moves; left > 0; left--) {
        state->mouse_x += (x - state->mouse_x) / left;
        state->mouse_y += (y - state->mouse_y) / left;
        if (!wt_context_confirm(page->context, send_move(page), deadline, error))
            return false;
    }
    return true;
}

static bool press(WtPage *page, const WtPoint *point, bool finger, const WtDeadline *deadline,
                  GError **error)
{
    g_clear_pointer(&page->state->drag, cJSON_Delete);
    page->state->finger_down = finger;
    page->state->mouse_x = point->x;
    page->state->mouse_y = point->y;
    if (finger)
        return wt_context_confirm(page->context, wt_pointer_send_touch(page, "touchStart", point),
                                  deadline, error);
    wt_session_send(page->session, "Input.setInterceptDrags", "{enabled:true}");
    int moved = wt_pointer_move_mouse(page, point->x, point->y, "none");
    int pressed = wt_pointer_send_mouse(page, "mousePressed", "left", 1);
    return wt_context_confirm(page->context, moved, deadline, error) &&
           wt_context_confirm(page->context, pressed, deadline, error);
}

static bool release(WtPage *page, bool drop, const WtDeadline *deadline, GError **error)
{
    int call;
    if (page->state->finger_down)
        call = wt_pointer_send_touch(page, drop ? "touchEnd" : "touchCancel", NULL);
    else if (page->state->drag)
        call = send_drag(page, drop ? "drop" : "dragCancel");
    else
        call = wt_pointer_send_mouse(page, "mouseReleased", "left", 1);
    page->state->finger_down = false;
    g_clear_pointer(&page->state->drag, cJSON_Delete);
    bool released = wt_context_confirm(page->context, call, deadline, error);
    wt_session_send(page->session, "Input.setInterceptDrags", "{enabled:false}");
    return released;
}

void wt_page_cancel_drag(WtPage *page, const WtDeadline *deadline)
{
    release(page, false, deadline, NULL);
}

bool wt_element_grab(const WtElement *element, const WtDragPlan *plan, WtNeeds needs,
                     WtPoint *point, WtObstacle **obstacle, const WtDeadline *deadline,
                     GError **error)
{
    WtFrame *frame = element->frame;
    WtPage *page = frame->page;
    int to = plan->to && plan->to->frame == frame ? plan->to->handle : 0;
    g_autoptr(cJSON) way = wt_element_call(element, NULL, "planDrag", deadline, error, "[%j,%d,%j]",
                                           plan->at, to, plan->to_at);
    if (!way || !wt_pointer_aim(element, plan->at, (int)needs | WT_GUARDED, point, obstacle,
                                deadline, error))
        return false;
    if (*obstacle)
        return true;
    /* A phone starts a native drag from a long press, which the browser does not emulate. */
    bool finger = page->context->device.touch && !wt_json_true(way, "native");
    double start = finger ? FINGER_START_PX : MOUSE_START_PX;
    double dx = wt_json_number(way, "x") * start, dy = wt_json_number(way, "y") * start;
    g_autoptr(cJSON) held = press(page, point, finger, deadline, error)
                                ? wt_frame_call(frame, NULL, "holdStill", deadline, error, NULL)
                                : NULL;
    g_autoptr(cJSON) native =
        held && slide(page, point->x + dx / 2, point->y + dy / 2, 1, deadline, error)
            ? wt_frame_call(frame, NULL, "startedDrag", deadline, error, NULL)
            : NULL;
    if (!native)
        return false;
    if (!wt_pointer_drop_guards(element, false, deadline)) {
        *obstacle = wt_obstacle_new("moved or covered just as the pointer came");
        return release(page, false, deadline, error);
    }
    if (cJSON_IsTrue(native) && !finger &&
        !(wt_context_wait(page->context, has_drag, page, deadline, error) &&
          wt_context_confirm(page->context, send_drag(page, "dragEnter"), deadline, error)))
        return false;
    return slide(page, point->x + dx, point->y + dy, 1, deadline, error);
}

bool wt_element_drop_on(const WtElement *element, const cJSON *at, WtObstacle **obstacle,
                        const WtDeadline *deadline, GError **error)
{
    WtPage *page = element->frame->page;
    WtPoint point;
    if (!wt_pointer_aim(element, at, WT_NEEDS_CLEAR | WT_NEEDS_DROPPING, &point, obstacle, deadline,
                        error))
        return false;
    if (*obstacle)
        return true;
    /* A sortable list ignores moves while its rows make room, so the pointer rests and moves again.
     */
    g_autoptr(cJSON) held =
        slide(page, point.x, point.y, DRAG_MOVES, deadline, error)
            ? wt_frame_call(element->frame, NULL, "holdStill", deadline, error, NULL)
            : NULL;
    return held && slide(page, point.x, point.y, 1, deadline, error) &&
           release(page, true, deadline, error);
}

bool wt_element_drop_files(const WtElement *element, const cJSON *paths, bool *accepted,
                           WtObstacle **obstacle, const WtDeadline *deadline, GError **error)
{
    WtPage *page = element->frame->page;
    WtPoint point;
    if (!wt_pointer_aim(element, NULL, WT_NEEDS_CLEAR, &point, obstacle, deadline, error))
        return false;
    if (*obstacle)
        return true;
    cJSON_Delete(page->state->drag);
    page->state->drag = wt_json_new("{items:[],files:%j,dragOperationsMask:1}", paths);
    page->state->mouse_x = point.x;
    page->state->mouse_y = point.y;
    /* The later moves reach any layer that the page shows once a file is over it. */
    g_autoptr(cJSON) accepts =
        wt_context_confirm(page->context, send_drag(page, "dragEnter"), deadline, error) &&
                slide(page, point.x, point.y, 3, deadline, error)
            ? wt_frame_call(element->frame, NULL, "acceptsDrop", deadline, error, NULL)
            : NULL;
    /* A file that the page does not accept would be opened in its place. */
    *accepted = cJSON_IsTrue(accepts);
    return release(page, *accepted, deadline, accepts ? error : NULL) && accepts;
}
