#include "features/compare/pictures.h"

#include "base/text.h"
#include "features/compare/inventory.h"
#include "media/difference.h"

/* No page has this colour by chance, so a saved picture tells what was masked in it. */
#define MASK_COLOUR 0xfe01fd
#define MASK_MARGIN 2 /* letters reach a little past their element's box */
#define REGIONS_KEPT 30
#define REGIONS_SHOWN 3
#define ELEMENTS_KEPT 3

static const guint8 mask_pixel[] = { MASK_COLOUR >> 16, MASK_COLOUR >> 8 & 0xff,
                                     MASK_COLOUR & 0xff };

void wt_view_hide_masks(WtView view, bool whole_page)
{
    WT_JSON_EACH(each, wt_json_get(view.inventory, "masks")) {
        WtRect box = wt_inventory_read_box(each);
        g_autoptr(cJSON) wider =
            wt_json_new("[%d,%d,%d,%d]", box.x - MASK_MARGIN, box.y - MASK_MARGIN,
                        box.width + 2 * MASK_MARGIN, box.height + 2 * MASK_MARGIN);
        wt_image_fill(view.image, wt_inventory_locate(view.inventory, wider, whole_page),
                      MASK_COLOUR);
    }
}

typedef struct {
    int x, y;
} Point;

static void offer_point(const WtImage *saved, bool *seen, GArray *waiting, Point point)
{
    if (point.x < 0 || point.y < 0 || point.x >= saved->width || point.y >= saved->height)
        return;
    bool *mark = &seen[(gsize)point.y * saved->width + point.x];
    if (!*mark &&
        memcmp(wt_image_at(saved, point.x, point.y), mask_pixel, sizeof mask_pixel) == 0) {
        *mark = true;
        g_array_append_val(waiting, point);
    }
}

/* A masked element, such as a clock, is seldom the same size twice, so each of the saved picture's
 * masks that meets one of view's is painted on view too. A saved mask that meets none is no longer
 * asked for, and hides nothing. */
static void follow_saved_masks(const WtImage *saved, WtView view, bool whole_page)
{
    g_autofree bool *seen = g_new0(bool, (gsize)saved->width * saved->height);
    g_autoptr(GArray) waiting = g_array_new(FALSE, FALSE, sizeof(Point));
    WT_JSON_EACH(each, wt_json_get(view.inventory, "masks")) {
        WtRect box = wt_inventory_locate(view.inventory, each, whole_page);
        for (int y = MAX(box.y, 0); y < MIN(box.y + box.height, saved->height); y++)
            for (int x = MAX(box.x, 0); x < MIN(box.x + box.width, saved->width); x++)
                offer_point(saved, seen, waiting, (Point){ x, y });
    }
    while (waiting->len) {
        Point at = g_array_index(waiting, Point, waiting->len - 1);
        g_array_set_size(waiting, waiting->len - 1);
        wt_image_fill(view.image, (WtRect){ at.x, at.y, 1, 1 }, MASK_COLOUR);
        offer_point(saved, seen, waiting, (Point){ at.x - 1, at.y });
        offer_point(saved, seen, waiting, (Point){ at.x + 1, at.y });
        offer_point(saved, seen, waiting, (Point){ at.x, at.y - 1 });
        offer_point(saved, seen, waiting, (Point){ at.x, at.y + 1 });
    }
}

/* The area that they share, as a part of all that they cover. */
static double likeness(WtRect one, WtRect other)
{
    double width = MIN(one.x + one.width, other.x + other.width) - MAX(one.x, other.x);
    double height = MIN(one.y + one.height, other.y + other.height) - MAX(one.y, other.y);
    double shared = MAX(width, 0) * MAX(height, 0);
    return shared > 0 ? shared / ((double)one.width * one.height +
                                  (double)other.width * other.height - shared)
                      : 0;
}

static void add_element(cJSON *elements, const cJSON *item)
{
    if (!item || cJSON_GetArraySize(elements) == ELEMENTS_KEPT)
        return;
    WT_JSON_EACH(known, elements)
        if (wt_json_is(known, "element", wt_json_string(item, "element")))
            return;
    g_autofree char *text = wt_text_clip(wt_json_text(item, "text"), 40);
    wt_json_push(elements, "{element:%s,text?:%s}", wt_json_text(item, "element"),
                 *text ? text : NULL);
}

/* The element that fits the region best, on the old page too since it may be gone; then those with
 * text there. Of two with one box, the later is the inner. */
static cJSON *name_elements(WtRect region, const cJSON *before, const cJSON *after, bool whole_page)
{
    const cJSON *inventories[] = { before, after };
    const cJSON *best = NULL;
    double best_score = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(inventories); i++) {
        WT_JSON_EACH(item, wt_json_get(inventories[i], "items")) {
            double score = likeness(
                region, wt_inventory_locate(inventories[i], wt_json_get(item, "box"), whole_page));
            bool same = wt_json_is(item, "element", wt_json_string(best, "element"));
            if (score > 0 && (score >= best_score || (same && i))) {
                best = item;
                best_score = MAX(score, best_score);
            }
        }
    }
    cJSON *elements = cJSON_CreateArray();
    add_element(elements, best);
    WT_JSON_EACH(item, wt_json_get(after, "items"))
        if (wt_json_get(item, "text") &&
            likeness(region, wt_inventory_locate(after, wt_json_get(item, "box"), whole_page)) >
                best_score / 20)
            add_element(elements, item);
    return elements;
}

cJSON *wt_views_compare(WtView before, WtView after, bool whole_page)
{
    if (!before.inventory)
        follow_saved_masks(before.image, after, whole_page);
    WtImage *images[] = { before.image, after.image };
    for (size_t i = 0; i < G_N_ELEMENTS(images); i++) {
        wt_view_hide_masks((WtView){ images[i], before.inventory }, whole_page);
        wt_view_hide_masks((WtView){ images[i], after.inventory }, whole_page);
    }
    g_autoptr(GArray) regions = wt_image_compare(before.image, after.image);
    cJSON *list = cJSON_CreateArray();
    double pixels = 0;
    for (guint i = 0; i < regions->len; i++) {
        WtRegion region = g_array_index(regions, WtRegion, i);
        pixels += region.pixels;
        if (i < REGIONS_KEPT)
            wt_json_push(list, "{x:%d,y:%d,width:%d,height:%d,pixels:%d,elements:%J}", region.box.x,
                         region.box.y, region.box.width, region.box.height, region.pixels,
                         name_elements(region.box, before.inventory, after.inventory, whole_page));
    }
    return wt_json_new("{before:{width:%d,height:%d},after:{width:%d,height:%d},changedPixels:%f,"
                       "regionCount:%d,regions:%J}",
                       before.image->width, before.image->height, after.image->width,
                       after.image->height, pixels, (int)regions->len, list);
}

static char *describe_region(const cJSON *region)
{
    GString *line = g_string_new(NULL);
    g_string_printf(line, "%dx%d at %d,%d", wt_json_int(region, "width"),
                    wt_json_int(region, "height"), wt_json_int(region, "x"),
                    wt_json_int(region, "y"));
    const cJSON *elements = wt_json_get(region, "elements");
    WT_JSON_EACH(item, elements) {
        g_string_append_printf(line, "%s %s", item == elements->child ? ":" : ",",
                               wt_json_text(item, "element"));
        if (wt_json_string(item, "text"))
            g_string_append_printf(line, " \"%s\"", wt_json_string(item, "text"));
    }
    return g_string_free(line, FALSE);
}

void wt_views_describe(GPtrArray *lines, const cJSON *comparison)
{
    int count = wt_json_int(comparison, "regionCount");
    int pixels = wt_json_int(comparison, "changedPixels");
    GString *head = g_string_new(NULL);
    g_string_printf(head, "%d region%s changed (%d pixel%s)", count, wt_plural(count), pixels,
                    wt_plural(pixels));
    int width = wt_json_int(comparison, "before.width");
    int height = wt_json_int(comparison, "before.height");
    if (width != wt_json_int(comparison, "after.width") ||
        height != wt_json_int(comparison, "after.height"))
        g_string_append_printf(head, "; it was %dx%d and is %dx%d", width, height,
                               wt_json_int(comparison, "after.width"),
                               wt_json_int(comparison, "after.height"));
    g_ptr_array_add(lines, g_string_free(head, FALSE));
    int shown = 0;
    WT_JSON_EACH(region, wt_json_get(comparison, "regions"))
        if (shown++ < REGIONS_SHOWN)
            g_ptr_array_add(lines, describe_region(region));
}
