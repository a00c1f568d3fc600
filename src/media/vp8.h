/* media/vp8.h: libvpx, tuned for pictures of web pages. One thread at a time. */
#pragma once
#include "media/image.h"
#include "media/webm.h"

typedef struct WtVp8 WtVp8;

/* output must outlive the encoder. */
WtVp8 *wt_vp8_new(WtWebm *output, int width, int height, GError **error);
void wt_vp8_free(WtVp8 *vp8);

/* Encodes a picture in full-range YCbCr, shrunk and centred if its size is another. NULL repeats
 * the last one. Times must rise. */
bool wt_vp8_encode(WtVp8 *vp8, const WtImage *picture, gint64 time_ms, GError **error);
