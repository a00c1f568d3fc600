#include "media/jpeg.h"

#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>

typedef struct {
    struct jpeg_decompress_struct jpeg; /* first, for libjpeg's callbacks */
    struct jpeg_error_mgr errors;
    jmp_buf escape;
    WtImage *image;
} Decoder;

static void escape(j_common_ptr jpeg)
{
    longjmp(((Decoder *)jpeg)->escape, 1);
}

/* libjpeg only warns of data that ends early, and fills the rest with grey. */
static void escape_on_warning(j_common_ptr jpeg, int level)
{
    if (level < 0)
        escape(jpeg);
}

static bool decode(Decoder *decoder, GBytes *bytes, WtJpegColours colours, int least_width,
                   GError **error)
{
    struct jpeg_decompress_struct *jpeg = &decoder->jpeg;
    if (setjmp(decoder->escape)) {
        char message[JMSG_LENGTH_MAX];
        decoder->errors.format_message((j_common_ptr)jpeg, message);
        return wt_fail(error, WT_ERROR_USAGE, "not a readable JPEG picture: %s", message);
    }
    jpeg_create_decompress(jpeg);
    jpeg_mem_src(jpeg, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    jpeg_read_header(jpeg, TRUE);
    if ((guint64)jpeg->image_width * jpeg->image_height > WT_IMAGE_PIXEL_LIMIT)
        return wt_fail(error, WT_ERROR_USAGE, "larger than the limit of 100 million pixels");

    jpeg->out_color_space = colours == WT_JPEG_RGB ? JCS_RGB : JCS_YCbCr;
    jpeg->do_fancy_upsampling = colours == WT_JPEG_RGB;
    while (least_width > 0 && jpeg->scale_denom < 8 &&
           jpeg->image_width / (jpeg->scale_denom * 2) >= (unsigned)least_width)
        jpeg->scale_denom *= 2;
    jpeg_start_decompress(jpeg);
    decoder->image = wt_image_new((int)jpeg->output_width, (int)jpeg->output_height);
    while (jpeg->output_scanline < jpeg->output_height) {
        guint8 *row = wt_image_at(decoder->image, 0, (int)jpeg->output_scanline);
        jpeg_read_scanlines(jpeg, &row, 1);
    }
    return true;
}

static void decoder_init(Decoder *decoder)
{
    *decoder = (Decoder){ 0 };
    decoder->jpeg.err = jpeg_std_error(&decoder->errors);
    decoder->errors.error_exit = escape;
    decoder->errors.emit_message = escape_on_warning;
}

static bool read_header(Decoder *decoder, GBytes *bytes)
{
    if (setjmp(decoder->escape))
        return false;
    jpeg_create_decompress(&decoder->jpeg);
    jpeg_mem_src(&decoder->jpeg, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    jpeg_read_header(&decoder->jpeg, TRUE);
    return true;
}

WtRect wt_jpeg_measure(GBytes *bytes)
{
    Decoder decoder;
    decoder_init(&decoder);
    WtRect size = { 0 };
    if (read_header(&decoder, bytes))
        size = (WtRect){ 0, 0, (int)decoder.jpeg.image_width, (int)decoder.jpeg.image_height };
    jpeg_destroy_decompress(&decoder.jpeg);
    return size;
}

WtImage *wt_jpeg_decode(GBytes *bytes, WtJpegColours colours, int least_width, GError **error)
{
    Decoder decoder;
    decoder_init(&decoder);
    if (!decode(&decoder, bytes, colours, least_width, error))
        g_clear_pointer(&decoder.image, wt_image_free);
    jpeg_destroy_decompress(&decoder.jpeg);
    return decoder.image;
}

GBytes *wt_jpeg_encode(const WtImage *image, int quality)
{
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = { .err = jpeg_std_error(&errors) };
    unsigned char *data = NULL;
    unsigned long size = 0;
    jpeg_create_compress(&jpeg);
    jpeg_mem_dest(&jpeg, &data, &size);
    jpeg.image_width = MIN(image->width, JPEG_MAX_DIMENSION);
    jpeg.image_height = MIN(image->height, JPEG_MAX_DIMENSION);
    jpeg.input_components = WT_IMAGE_CHANNELS;
    jpeg.in_color_space = JCS_RGB;
    jpeg_set_defaults(&jpeg);
    jpeg_set_quality(&jpeg, quality, TRUE);
    jpeg_start_compress(&jpeg, TRUE);
    while (jpeg.next_scanline < jpeg.image_height) {
        guint8 *row = wt_image_at(image, 0, (int)jpeg.next_scanline);
        jpeg_write_scanlines(&jpeg, &row, 1);
    }
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    return g_bytes_new_with_free_func(data, size, free, data);
}
