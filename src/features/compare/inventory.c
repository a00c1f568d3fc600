#include "features/compare/inventory.h"

#include "base/list.h"
#include "base/mask.h"
#include "base/text.h"

#include <math.h>

#define MODULE "features/compare/inventory.js"
#define ITEM_LIMIT 3000
#define TEXT_BYTES 1000

static double number_at(const cJSON *array, int index)
{
    const cJSON *number = cJSON_GetArrayItem(array, index);
    return cJSON_IsNumber(number) ? CLAMP(number->valuedouble, -1e6, 1e6) : 0;
}

WtRect wt_inventory_read_box(const cJSON *box)
{
    return (WtRect){ (int)number_at(box, 0), (int)number_at(box, 1), (int)number_at(box, 2),
                     (int)number_at(box, 3) };
}

WtRect wt_inventory_locate(const cJSON *inventory, const cJSON *box, bool whole_page)
{
    const cJSON *view = wt_json_get(inventory, whole_page ? "views.page" : "views.viewport");
    double scale = CLAMP(number_at(view, 2), 0.1, 10);
    double x = (number_at(box, 0) + number_at(view, 0)) * scale;
    double y = (number_at(box, 1) + number_at(view, 1)) * scale;
    return (WtRect){ (int)floor(x), (int)floor(y),
                     (int)(ceil(x + number_at(box, 2) * scale) - floor(x)),
                     (int)(ceil(y + number_at(box, 3) * scale) - floor(y)) };
}

static bool overlap(WtRect one, WtRect other)
{
    return one.x < other.x + other.width && other.x < one.x + one.width &&
           one.y < other.y + other.height && other.y < one.y + one.height;
}

/* The innermost item with exactly that box, or NULL. */
static const cJSON *find_item(const cJSON *inventory, WtRect box)
{
    const cJSON *found = NULL;
    WT_JSON_EACH(item, wt_json_get(inventory, "items")) {
        WtRect own = wt_inventory_read_box(wt_json_get(item, "box"));
        found = memcmp(&own, &box, sizeof box) == 0 ? item : found;
    }
    return found;
}

void wt_inventory_share_masks(const cJSON *from, cJSON *to)
{
    WT_JSON_EACH(mask, wt_json_get(from, "masks")) {
        WtRect box = wt_inventory_read_box(mask);
        const char *element = wt_json_string(find_item(from, box), "element");
        WT_JSON_EACH(item, wt_json_get(to, "items"))
            if (wt_json_is(item, "element", element) &&
                overlap(box, wt_inventory_read_box(wt_json_get(item, "box"))))
                wt_json_push(wt_json_ensure_array(to, "masks"), "%j", wt_json_get(item, "box"));
    }
}

GPtrArray *wt_inventory_list_masks(const WtEngine *engine, const WtFlow *flow)
{
    GPtrArray *selectors = g_ptr_array_new();
    WT_JSON_EACH(selector, wt_json_get(flow->extra, "mask"))
        g_ptr_array_add(selectors, selector->valuestring);
    for (const char *const *selector = wt_args_list(wt_engine_get_args(engine), "mask"); *selector;
         selector++)
        g_ptr_array_add(selectors, (void *)*selector);
    return selectors;
}

/* The frame's corner in the tab's viewport, as x and y. */
static bool find_origin(WtFrame *frame, WtRect *origin, const WtDeadline *deadline, GError **error)
{
    *origin = (WtRect){ 0 };
    for (; frame->parent; frame = frame->parent) {
        WtElement owner;
        g_autoptr(cJSON) corner =
            wt_frame_get_owner(frame, &owner, deadline, error)
                ? wt_element_call(&owner, MODULE, "inventoryOriginOf", deadline, error, "[]")
                : NULL;
        if (!corner)
            return false;
        origin->x += (int)number_at(corner, 0);
        origin->y += (int)number_at(corner, 1);
    }
    return true;
}

static cJSON *moved_box(const cJSON *box, WtRect origin)
{
    WtRect rect = wt_inventory_read_box(box);
    return cJSON_CreateIntArray(
        (int[]){ rect.x + origin.x, rect.y + origin.y, rect.width, rect.height }, 4);
}

static bool add_masks(WtRun *run, cJSON *masks, const WtDeadline *deadline, GError **error)
{
    g_autoptr(GPtrArray) selectors =
        wt_inventory_list_masks(wt_run_get_engine(run), wt_run_get_flow(run));
    WT_EACH(const char, selector, selectors) {
        g_autoptr(GArray) matches = wt_page_query(wt_run_get_page(run), selector, deadline, error);
        if (!matches)
            return false;
        for (guint i = 0; i < matches->len; i++) {
            const WtElement *match = &g_array_index(matches, WtElement, i);
            if (!match->visible)
                continue;
            WtRect origin;
            g_autoptr(cJSON) box =
                wt_element_call(match, MODULE, "inventoryBoxOf", deadline, error, "[]");
            if (!box || !find_origin(match->frame, &origin, deadline, error))
                return false;
            cJSON_AddItemToArray(masks, moved_box(box, origin));
        }
    }
    return true;
}

static int add_items(cJSON *items, const cJSON *found, WtRect origin)
{
    int count = 0;
    WT_JSON_EACH(item, wt_json_get(found, "items")) {
        g_autofree char *element = wt_mask_clip(wt_json_text(item, "element"), 120);
        g_autofree char *masked = wt_mask_clip(wt_json_text(item, "text"), TEXT_BYTES);
        g_autofree char *text = wt_text_line(masked, TEXT_BYTES);
        wt_json_push(items, "{element:%s,text?:%s,box:%J}", element, *text ? text : NULL,
                     moved_box(wt_json_get(item, "box"), origin));
        count++;
    }
    return count;
}

static cJSON *ask_frame(WtFrame *frame, bool whole_page, int room, const WtDeadline *deadline,
                        GError **error)
{
    g_autoptr(cJSON) text =
        wt_frame_call(frame, MODULE, "takeInventory", deadline, error, "[%b,%d]", whole_page, room);
    return text ? wt_json_parse(cJSON_IsString(text) ? text->valuestring : "{}", MODULE, error)
                : NULL;
}

cJSON *wt_inventory_take(WtRun *run, bool with_items, bool whole_page, const WtDeadline *deadline,
                         GError **error)
{
    WtPage *page = wt_run_get_page(run);
    int room = with_items ? ITEM_LIMIT : 0;
    g_autoptr(cJSON) top = ask_frame(page->main, whole_page, room, deadline, error);
    if (!top)
        return NULL;
    g_autoptr(cJSON) inventory =
        wt_json_new("{views:%j,masks:[],items:[]}", wt_json_get(top, "views"));
    cJSON *items = wt_json_get(inventory, "items");
    room -= add_items(items, top, (WtRect){ 0 });

    g_autoptr(GPtrArray) frames =
        room > 0 && page->frames->len > 1 ? wt_page_list_shown_frames(page, deadline, NULL) : NULL;
    WT_EACH(WtFrame, frame, frames) {
        WtRect origin;
        /* A frame that is going away has nothing left to compare. */
        g_autoptr(cJSON) found =
            frame->parent && room > 0 && find_origin(frame, &origin, deadline, NULL)
                ? ask_frame(frame, false, room, deadline, NULL)
                : NULL;
        if (found)
            room -= add_items(items, found, origin);
    }
    if (with_items && room <= 0)
        wt_json_set(inventory, "{partial:true}");
    return add_masks(run, wt_json_get(inventory, "masks"), deadline, error)
               ? g_steal_pointer(&inventory)
               : NULL;
}
