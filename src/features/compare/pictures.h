/* features/compare/pictures.h: changed parts of a picture, by the elements in them. Any thread. */
#pragma once
#include "base/json.h"
#include "media/image.h"

/* A picture, and the inventory (features/compare/inventory.h) of the page in it, which may be NULL.
 */
typedef struct {
    WtImage *image;
    const cJSON *inventory;
} WtView;

/* Paints the inventory's masks over the image. */
void wt_view_hide_masks(WtView view, bool whole_page);

/* {before{width,height}, after{width,height}, changedPixels, regionCount, regions[]}; a region is
 * {x, y, width, height, pixels, elements[]}. What either view masks is left out, and painted over
 * in both images. The caller frees. */
cJSON *wt_views_compare(WtView before, WtView after, bool whole_page);

/* "2 regions changed (340 pixels)", then a line for each of the first few. */
void wt_views_describe(GPtrArray *lines, const cJSON *comparison);
