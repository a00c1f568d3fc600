#include "media/image.h"

#include "base/file.h"
#include "media/jpeg.h"

#include <png.h>

#define THUMBNAIL_QUALITY 75

WtImage *wt_image_new(int width, int height)
{
    WtImage *image = g_new(WtImage, 1);
    *image = (WtImage){ width, height, g_malloc0_n((gsize)width * height, WT_IMAGE_CHANNELS) };
    return image;
}

void wt_image_free(WtImage *image)
{
    if (image)
        g_free(image->pixels);
    g_free(image);
}

static WtImage *decode_png(GBytes *bytes, GError **error)
{
    png_image png = { .version = PNG_IMAGE_VERSION };
    if (png_image_begin_read_from_memory(&png, g_bytes_get_data(bytes, NULL),
                                         g_bytes_get_size(bytes))) {
        if ((guint64)png.width * png.height > WT_IMAGE_PIXEL_LIMIT) {
            png_image_free(&png);
            wt_fail(error, WT_ERROR_USAGE, "larger than the limit of 100 million pixels");
            return NULL;
        }
        png.format = PNG_FORMAT_RGB;
        png.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
        g_autoptr(WtImage) image = wt_image_new((int)png.width, (int)png.height);
        if (png_image_finish_read(&png, &(png_color){ 255, 255, 255 }, image->pixels, 0, NULL))
            return g_steal_pointer(&image);
    }
    wt_fail(error, WT_ERROR_USAGE, "not a readable PNG picture: %s", png.message);
    return NULL;
}

static WtImage *decode(GBytes *bytes, int least_width, GError **error)
{
    gsize size;
    const guint8 *data = g_bytes_get_data(bytes, &size);
    if (size >= 2 && data[0] == 0xff && data[1] == 0xd8)
        return wt_jpeg_decode(bytes, WT_JPEG_RGB, least_width, error);
    if (size >= 8 && png_sig_cmp(data, 0, 8) == 0)
        return decode_png(bytes, error);
    wt_fail(error, WT_ERROR_USAGE, "not a PNG or JPEG picture");
    return NULL;
}

WtImage *wt_image_decode(GBytes *bytes, GError **error)
{
    return decode(bytes, 0, error);
}

static WtImage *read_file(const char *path, int least_width, GError **error)
{
    char *data;
    gsize size;
    if (!g_file_get_contents(path, &data, &size, error))
        return NULL;
    g_autoptr(GBytes) bytes = g_bytes_new_take(data, size);
    WtImage *image = decode(bytes, least_width, error);
    if (!image)
        g_prefix_error(error, "%s: ", path);
    return image;
}

WtImage *wt_image_read(const char *path, GError **error)
{
    return read_file(path, 0, error);
}

bool wt_image_write_png(const WtImage *image, const char *path, GError **error)
{
    png_image png = { .version = PNG_IMAGE_VERSION,
                      .width = image->width,
                      .height = image->height,
                      .format = PNG_FORMAT_RGB,
                      .flags = PNG_IMAGE_FLAG_FAST };
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
    g_autofree char *data = g_malloc(size);
    if (!png_image_write_to_memory(&png, data, &size, 0, image->pixels, 0, NULL))
        return wt_fail(error, WT_ERROR_TOOL, "cannot write %s: %s", path, png.message);
    return wt_file_write(path, data, (gssize)size, error);
}

static void average(const WtImage *image, WtRect area, guint8 *pixel)
{
    guint64 sums[WT_IMAGE_CHANNELS] = { 0 };
    for (int y = area.y; y < area.y + area.height; y++) {
        const guint8 *from = wt_image_at(image, area.x, y);
        for (int x = 0; x < area.width; x++)
            for (int channel = 0; channel < WT_IMAGE_CHANNELS; channel++)
                sums[channel] += *from++;
    }
    float share = 1.0F / ((float)area.width * (float)area.height);
    for (int channel = 0; channel < WT_IMAGE_CHANNELS; channel++)
        pixel[channel] = (guint8)((float)sums[channel] * share + 0.49F);
}

WtImage *wt_image_fit(const WtImage *image, int width, int height)
{
    double scale = MIN(1, MIN((double)width / image->width, (double)height / image->height));
    WtImage *small = wt_image_new(MAX(1, (int)(image->width * scale + 0.5)),
                                  MAX(1, (int)(image->height * scale + 0.5)));
    g_autofree int *lefts = g_new(int, small->width + 1);
    for (int x = 0; x <= small->width; x++)
        lefts[x] = (int)((gint64)x * image->width / small->width);
    for (int y = 0; y < small->height; y++) {
        int top = (int)((gint64)y * image->height / small->height);
        int bottom = (int)((gint64)(y + 1) * image->height / small->height);
        for (int x = 0; x < small->width; x++)
            average(image, (WtRect){ lefts[x], top, lefts[x + 1] - lefts[x], bottom - top },
                    wt_image_at(small, x, y));
    }
    return small;
}

void wt_image_fill(WtImage *image, WtRect area, guint32 colour)
{
    const guint8 pixel[] = { colour >> 16, colour >> 8, colour };
    gint64 right = MIN((gint64)area.x + area.width, image->width);
    gint64 bottom = MIN((gint64)area.y + area.height, image->height);
    for (int y = MAX(area.y, 0); y < bottom; y++)
        for (int x = MAX(area.x, 0); x < right; x++)
            memcpy(wt_image_at(image, x, y), pixel, sizeof pixel);
}

GBytes *wt_image_thumbnail(const char *path, int width, int height, GError **error)
{
    g_autoptr(WtImage) image = read_file(path, width, error);
    if (!image)
        return NULL;
    image->height = (int)MIN(image->height, (gint64)height * MAX(image->width, width) / width);
    g_autoptr(WtImage) small = image->width > width ? wt_image_fit(image, width, height) : NULL;
    return wt_jpeg_encode(small ? small : image, THUMBNAIL_QUALITY);
}
