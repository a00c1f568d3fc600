#include "media/vp8.h"

#include <vpx/vp8cx.h>
#include <vpx/vpx_encoder.h>

#define BLOCK 16
#define KEYFRAME_EVERY 50 /* bounds what a seek has to decode */
#define NOMINAL_FRAME_MS 100
#define MARGIN_YCBCR 0x208080

struct WtVp8 {
    WtWebm *output;
    vpx_codec_ctx_t codec;
    vpx_image_t planes;
    /* The blocks that differ from the last frame. The others cost nothing to encode. */
    vpx_active_map_t changed;
    WtImage *last;
    guint8 luma[256], chroma[256]; /* from full to limited range, the only one all players obey */
    guint frames;
};

static bool check(vpx_codec_err_t status, GError **error)
{
    return status == VPX_CODEC_OK || wt_fail(error, WT_ERROR_TOOL, "cannot encode video: %s",
                                             vpx_codec_err_to_string(status));
}

static bool start_codec(WtVp8 *vp8, int width, int height, GError **error)
{
    vpx_codec_enc_cfg_t config;
    if (!check(vpx_codec_enc_config_default(vpx_codec_vp8_cx(), &config, 0), error))
        return false;
    config.g_w = width;
    config.g_h = height;
    config.g_timebase = (vpx_rational_t){ 1, 1000 };
    config.g_lag_in_frames = 0;
    config.kf_mode = VPX_KF_DISABLED;
    /* The default quantizers smear text and tint flat areas, and a block is not refined until it
     * changes again. Only constant motion reaches this rate. */
    config.rc_target_bitrate = 8000;
    config.rc_min_quantizer = 4;
    config.rc_max_quantizer = 30;
    return check(vpx_codec_enc_init(&vp8->codec, vpx_codec_vp8_cx(), &config, 0), error) &&
           check(vpx_codec_control(&vp8->codec, VP8E_SET_CPUUSED, -4), error);
}

WtVp8 *wt_vp8_new(WtWebm *output, int width, int height, GError **error)
{
    WtVp8 *vp8 = g_new0(WtVp8, 1);
    vp8->output = output;
    if (!start_codec(vp8, width, height, error)) {
        wt_vp8_free(vp8);
        return NULL;
    }
    if (!vpx_img_alloc(&vp8->planes, VPX_IMG_FMT_I420, width, height, BLOCK))
        g_error("out of memory");
    vp8->changed.cols = (width + BLOCK - 1) / BLOCK;
    vp8->changed.rows = (height + BLOCK - 1) / BLOCK;
    vp8->changed.active_map = g_malloc_n(vp8->changed.cols, vp8->changed.rows);
    vp8->last = wt_image_new(width, height);
    for (int value = 0; value < 256; value++) {
        vp8->luma[value] = (guint8)(16.5 + value * 219.0 / 255);
        vp8->chroma[value] = (guint8)(128.5 + (value - 128) * 224.0 / 255);
    }
    return vp8;
}

void wt_vp8_free(WtVp8 *vp8)
{
    if (!vp8)
        return;
    vpx_codec_destroy(&vp8->codec);
    vpx_img_free(&vp8->planes);
    g_free(vp8->changed.active_map);
    wt_image_free(vp8->last);
    g_free(vp8);
}

static guint8 *plane_at(const WtVp8 *vp8, int plane, int x, int y)
{
    return vp8->planes.planes[plane] + (gsize)y * vp8->planes.stride[plane] + x;
}

static void convert_run(WtVp8 *vp8, int left, int y, int count)
{
    const guint8 *from = wt_image_at(vp8->last, left, y);
    guint8 *luma = plane_at(vp8, VPX_PLANE_Y, left, y);
    for (gsize x = 0; x < (gsize)count; x++)
        luma[x] = vp8->luma[from[x * WT_IMAGE_CHANNELS]];
    if (y % 2)
        return;
    guint8 *blue = plane_at(vp8, VPX_PLANE_U, left / 2, y / 2);
    guint8 *red = plane_at(vp8, VPX_PLANE_V, left / 2, y / 2);
    for (gsize x = 0; x < (gsize)count; x += 2) {
        blue[x / 2] = vp8->chroma[from[x * WT_IMAGE_CHANNELS + 1]];
        red[x / 2] = vp8->chroma[from[x * WT_IMAGE_CHANNELS + 2]];
    }
}

/* JPEG's blocks lie on the same grid as VP8's, so an untouched block decodes to equal bytes. */
static void take_changes(WtVp8 *vp8, const WtImage *picture)
{
    for (int y = 0; y < picture->height; y++) {
        guint8 *changed = vp8->changed.active_map + (gsize)(y / BLOCK) * vp8->changed.cols;
        for (int x = 0; x < picture->width; x += BLOCK) {
            int count = MIN(BLOCK, picture->width - x);
            gsize size = (gsize)count * WT_IMAGE_CHANNELS;
            guint8 *known = wt_image_at(vp8->last, x, y);
            if (vp8->frames && memcmp(known, wt_image_at(picture, x, y), size) == 0)
                continue;
            memcpy(known, wt_image_at(picture, x, y), size);
            convert_run(vp8, x, y, count);
            changed[x / BLOCK] = 1;
        }
    }
}

static WtImage *letterbox(const WtImage *picture, int width, int height)
{
    g_autoptr(WtImage) small = wt_image_fit(picture, width, height);
    WtImage *boxed = wt_image_new(width, height);
    wt_image_fill(boxed, (WtRect){ 0, 0, width, height }, MARGIN_YCBCR);
    int left = (width - small->width) / 4 * 2;
    int top = (height - small->height) / 4 * 2;
    for (int y = 0; y < small->height; y++)
        memcpy(wt_image_at(boxed, left, top + y), wt_image_at(small, 0, y),
               (gsize)small->width * WT_IMAGE_CHANNELS);
    return boxed;
}

bool wt_vp8_encode(WtVp8 *vp8, const WtImage *picture, gint64 time_ms, GError **error)
{
    g_autoptr(WtImage) boxed = NULL;
    if (picture && (picture->width != vp8->last->width || picture->height != vp8->last->height))
        picture = boxed = letterbox(picture, vp8->last->width, vp8->last->height);
    memset(vp8->changed.active_map, 0, (gsize)vp8->changed.cols * vp8->changed.rows);
    if (picture)
        take_changes(vp8, picture);

    /* The codec's clock only steers its rate control, which long pauses would mislead. */
    vpx_enc_frame_flags_t flags = vp8->frames % KEYFRAME_EVERY ? 0 : VPX_EFLAG_FORCE_KF;
    if (!check(vpx_codec_control(&vp8->codec, VP8E_SET_ACTIVEMAP, &vp8->changed), error) ||
        !check(vpx_codec_encode(&vp8->codec, &vp8->planes, (gint64)vp8->frames * NOMINAL_FRAME_MS,
                                NOMINAL_FRAME_MS, flags, VPX_DL_REALTIME),
               error))
        return false;
    vp8->frames++;

    vpx_codec_iter_t position = NULL;
    for (const vpx_codec_cx_pkt_t *packet;
         (packet = vpx_codec_get_cx_data(&vp8->codec, &position));)
        if (packet->kind == VPX_CODEC_CX_FRAME_PKT)
            wt_webm_add(vp8->output, packet->data.frame.buf, packet->data.frame.sz, time_ms,
                        packet->data.frame.flags & VPX_FRAME_IS_KEY);
    return true;
}
