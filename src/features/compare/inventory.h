/* features/compare/inventory.h: what a page showed and where, as a run keeps it in page.json.
 *
 * {items[{element, text?, box}], masks[box], views{viewport, page}, partial?}. A box is [x, y,
 * width, height] in CSS pixels from the viewport's corner. A view is [x, y, scale]: what to add and
 * then multiply by, to get the pixels of that picture. */
#pragma once
#include "media/image.h"
#include "run/run.h"

#define WT_INVENTORY_FILE "page.json"

/* Of the run's current page and its frames, with the boxes that --mask and the journey's `mask`
 * match. Secrets are masked. Without with_items, it has only the rest. The caller frees. */
cJSON *wt_inventory_take(WtRun *run, bool with_items, bool whole_page, const WtDeadline *deadline,
                         GError **error);

/* The selectors of those masks, borrowed. The caller frees the array. */
GPtrArray *wt_inventory_list_masks(const WtEngine *engine, const WtFlow *flow);

/* Masks in `to` the elements that are masked in `from`, at the size that they have there. Either
 * may be NULL. */
void wt_inventory_share_masks(const cJSON *from, cJSON *to);

WtRect wt_inventory_read_box(const cJSON *box);

/* Where a box is in a picture of the viewport, or of the whole page. */
WtRect wt_inventory_locate(const cJSON *inventory, const cJSON *box, bool whole_page);
