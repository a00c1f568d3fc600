/* media/difference.h: where two pictures differ in ways that a person could see. Any thread. */
#pragma once
#include "media/image.h"

typedef struct {
    WtRect box;
    int pixels; /* that changed in it */
} WtRegion;

/* Every WtRegion, the most changed first; the caller frees the array. Changes close together are
 * one region, and so is what only the larger picture has.
 *
 * Anti-aliasing is no change: edges may be drawn up to a third of a pixel apart. A move by a whole
 * pixel is one, and so is any other colour, on thin text too. */
GArray *wt_image_compare(const WtImage *before, const WtImage *after);
