/* media/jpeg.h: libjpeg behind GError. Any thread. */
#pragma once
#include "media/image.h"

typedef enum {
    WT_JPEG_RGB,
    WT_JPEG_YCBCR, /* as stored, in full range: saves a video two conversions */
} WtJpegColours;

/* With a least_width above 0, may shrink by halves down to that width, which is much faster. */
WtImage *wt_jpeg_decode(GBytes *bytes, WtJpegColours colours, int least_width, GError **error);

/* Reads only the header. The size is 0 by 0 if that is damaged. */
WtRect wt_jpeg_measure(GBytes *bytes);

GBytes *wt_jpeg_encode(const WtImage *image, int quality);
