/* media/image.h: opaque pictures in memory, from and to PNG and JPEG. Any thread. */
#pragma once
#include "base/error.h"

#define WT_IMAGE_CHANNELS 3
#define WT_IMAGE_PIXEL_LIMIT 100000000

typedef struct {
    int width, height;
    guint8 *pixels; /* red, green, blue; rows from the top, with no padding */
} WtImage;

typedef struct {
    int x, y, width, height;
} WtRect;

/* Black. The caller owns every image that this header returns. */
WtImage *wt_image_new(int width, int height);
void wt_image_free(WtImage *image);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtImage, wt_image_free)

static inline guint8 *wt_image_at(const WtImage *image, int x, int y)
{
    return image->pixels + ((gsize)y * image->width + x) * WT_IMAGE_CHANNELS;
}

/* PNG or JPEG, by content. Transparency is laid over white. Damaged data, or more than
 * WT_IMAGE_PIXEL_LIMIT pixels, is WT_ERROR_USAGE. */
WtImage *wt_image_decode(GBytes *bytes, GError **error);
WtImage *wt_image_read(const char *path, GError **error);

/* Atomic, and makes the folders. */
bool wt_image_write_png(const WtImage *image, const char *path, GError **error);

/* Shrinks image by averaging, keeping its shape, until it fits. Never enlarges. */
WtImage *wt_image_fit(const WtImage *image, int width, int height);

/* Paints the part of area that lies in the image with 0xRRGGBB. */
void wt_image_fill(WtImage *image, WtRect area, guint32 colour);

/* A JPEG of the picture file at path, at most width wide and cut off below height. */
GBytes *wt_image_thumbnail(const char *path, int width, int height, GError **error);
