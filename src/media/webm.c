#include "media/webm.h"

#include <errno.h>
#include <stdio.h>

/* Matroska's element ids (RFC 9559). */
enum {
    EBML = 0x1A45DFA3,
    DOC_TYPE = 0x4282,
    DOC_TYPE_VERSION = 0x4287,
    DOC_TYPE_READ_VERSION = 0x4285,
    SEGMENT = 0x18538067,
    SEEK_HEAD = 0x114D9B74,
    SEEK = 0x4DBB,
    SEEK_ID = 0x53AB,
    SEEK_POSITION = 0x53AC,
    INFO = 0x1549A966,
    TIMESTAMP_SCALE = 0x2AD7B1,
    MUXING_APP = 0x4D80,
    WRITING_APP = 0x5741,
    DURATION = 0x4489,
    TRACKS = 0x1654AE6B,
    TRACK_ENTRY = 0xAE,
    TRACK_NUMBER = 0xD7,
    TRACK_UID = 0x73C5,
    TRACK_TYPE = 0x83,
    CODEC_ID = 0x86,
    VIDEO = 0xE0,
    PIXEL_WIDTH = 0xB0,
    PIXEL_HEIGHT = 0xBA,
    COLOUR = 0x55B0,
    MATRIX_COEFFICIENTS = 0x55B1,
    RANGE = 0x55B9,
    TRANSFER_CHARACTERISTICS = 0x55BA,
    PRIMARIES = 0x55BB,
    CLUSTER = 0x1F43B675,
    TIMESTAMP = 0xE7,
    BLOCK_GROUP = 0xA0,
    BLOCK = 0xA1,
    BLOCK_DURATION = 0x9B,
    REFERENCE_BLOCK = 0xFB,
    CUES = 0x1C53BB6B,
    CUE_POINT = 0xBB,
    CUE_TIME = 0xB3,
    CUE_TRACK_POSITIONS = 0xB7,
    CUE_TRACK = 0xF7,
    CUE_CLUSTER_POSITION = 0xF1,
};

/* Every size and number takes eight bytes, so that it can be filled in later. */
#define WIDE 8
#define SIZE_MARK (G_GUINT64_CONSTANT(1) << 56)
#define TRACK 1

typedef struct {
    gint64 time_ms;
    off_t position;
} Cue;

struct WtWebm {
    char *path;
    FILE *file;
    int failure; /* the first errno */
    bool finished;
    off_t end;
    off_t segment, cluster;  /* where the contents of each begin */
    off_t cues_at, duration; /* where these numbers go */
    off_t frame_duration;    /* and the newest frame's */
    gint64 cluster_ms, frame_ms;
    GArray *cues;
};

static void check(WtWebm *webm, bool ok)
{
    if (!ok && !webm->failure)
        webm->failure = errno;
}

static void put_bytes(WtWebm *webm, const void *data, gsize size)
{
    check(webm, fwrite(data, 1, size, webm->file) == size);
    webm->end += (off_t)size;
}

static void put_number(WtWebm *webm, guint64 number, int size)
{
    guint64 big_endian = GUINT64_TO_BE(number);
    put_bytes(webm, (char *)&big_endian + WIDE - size, size);
}

static void patch_number(WtWebm *webm, off_t at, guint64 number)
{
    off_t end = webm->end;
    check(webm, fseeko(webm->file, at, SEEK_SET) == 0);
    put_number(webm, number, WIDE);
    check(webm, fseeko(webm->file, end, SEEK_SET) == 0);
    webm->end = end;
}

/* Returns where the contents begin. */
static off_t put_header(WtWebm *webm, guint32 id, gsize size)
{
    put_number(webm, id, (int)(g_bit_storage(id) + 7) / 8);
    put_number(webm, SIZE_MARK | size, WIDE);
    return webm->end;
}

static off_t open_element(WtWebm *webm, guint32 id)
{
    return put_header(webm, id, 0);
}

static void close_element(WtWebm *webm, off_t start)
{
    patch_number(webm, start - WIDE, SIZE_MARK | (guint64)(webm->end - start));
}

static off_t put_uint(WtWebm *webm, guint32 id, guint64 value)
{
    off_t at = put_header(webm, id, WIDE);
    put_number(webm, value, WIDE);
    return at;
}

static void put_string(WtWebm *webm, guint32 id, const char *text)
{
    put_header(webm, id, strlen(text));
    put_bytes(webm, text, strlen(text));
}

static void put_preamble(WtWebm *webm)
{
    off_t ebml = open_element(webm, EBML);
    put_string(webm, DOC_TYPE, "webm");
    put_uint(webm, DOC_TYPE_VERSION, 4);
    put_uint(webm, DOC_TYPE_READ_VERSION, 2);
    close_element(webm, ebml);

    webm->segment = open_element(webm, SEGMENT);
    off_t head = open_element(webm, SEEK_HEAD);
    off_t seek = open_element(webm, SEEK);
    put_header(webm, SEEK_ID, 4);
    put_number(webm, CUES, 4);
    webm->cues_at = put_uint(webm, SEEK_POSITION, 0);
    close_element(webm, seek);
    close_element(webm, head);

    off_t info = open_element(webm, INFO);
    put_uint(webm, TIMESTAMP_SCALE, 1000000);
    put_string(webm, MUXING_APP, "web-tester");
    put_string(webm, WRITING_APP, "web-tester");
    webm->duration = put_uint(webm, DURATION, 0);
    close_element(webm, info);
}

static void put_track(WtWebm *webm, int width, int height)
{
    off_t tracks = open_element(webm, TRACKS);
    off_t entry = open_element(webm, TRACK_ENTRY);
    put_uint(webm, TRACK_NUMBER, TRACK);
    put_uint(webm, TRACK_UID, TRACK);
    put_uint(webm, TRACK_TYPE, 1);
    put_string(webm, CODEC_ID, "V_VP8");
    off_t video = open_element(webm, VIDEO);
    put_uint(webm, PIXEL_WIDTH, width);
    put_uint(webm, PIXEL_HEIGHT, height);
    /* sRGB under JPEG's BT.601 matrix, in limited range. Untagged, players shift the colours. */
    off_t colour = open_element(webm, COLOUR);
    put_uint(webm, MATRIX_COEFFICIENTS, 6);
    put_uint(webm, RANGE, 1);
    put_uint(webm, TRANSFER_CHARACTERISTICS, 13);
    put_uint(webm, PRIMARIES, 1);
    close_element(webm, colour);
    close_element(webm, video);
    close_element(webm, entry);
    close_element(webm, tracks);
}

WtWebm *wt_webm_new(const char *path, int width, int height, GError **error)
{
    FILE *file = fopen(path, "wbe");
    if (!file) {
        wt_fail(error, WT_ERROR_TOOL, "cannot write %s: %s", path, g_strerror(errno));
        return NULL;
    }
    WtWebm *webm = g_new(WtWebm, 1);
    *webm = (WtWebm){ .path = g_strdup(path),
                      .file = file,
                      .cues = g_array_new(FALSE, FALSE, sizeof(Cue)) };
    put_preamble(webm);
    put_track(webm, width, height);
    return webm;
}

/* With no durations, Chromium guesses one for all frames, and a seek then shows an earlier frame.
 */
static void end_frame(WtWebm *webm, gint64 time_ms)
{
    if (webm->frame_duration)
        patch_number(webm, webm->frame_duration, time_ms - webm->frame_ms);
}

void wt_webm_add(WtWebm *webm, const void *frame, gsize size, gint64 time_ms, bool keyframe)
{
    end_frame(webm, time_ms);
    /* A block's time is a 16-bit offset from its cluster's. */
    if (keyframe || time_ms - webm->cluster_ms > G_MAXINT16) {
        if (webm->cluster)
            close_element(webm, webm->cluster);
        if (keyframe)
            g_array_append_vals(webm->cues, &(Cue){ time_ms, webm->end - webm->segment }, 1);
        webm->cluster = open_element(webm, CLUSTER);
        webm->cluster_ms = time_ms;
        put_uint(webm, TIMESTAMP, time_ms);
    }
    off_t group = open_element(webm, BLOCK_GROUP);
    put_header(webm, BLOCK, size + 4);
    put_number(webm, 0x80 | TRACK, 1);
    put_number(webm, time_ms - webm->cluster_ms, 2);
    put_number(webm, 0, 1);
    put_bytes(webm, frame, size);
    webm->frame_duration = put_uint(webm, BLOCK_DURATION, 0);
    if (!keyframe) /* a signed offset */
        put_uint(webm, REFERENCE_BLOCK, webm->frame_ms - time_ms);
    webm->frame_ms = time_ms;
    close_element(webm, group);
}

static void put_cues(WtWebm *webm)
{
    patch_number(webm, webm->cues_at, webm->end - webm->segment);
    off_t cues = open_element(webm, CUES);
    for (guint i = 0; i < webm->cues->len; i++) {
        Cue cue = g_array_index(webm->cues, Cue, i);
        off_t point = open_element(webm, CUE_POINT);
        put_uint(webm, CUE_TIME, cue.time_ms);
        off_t positions = open_element(webm, CUE_TRACK_POSITIONS);
        put_uint(webm, CUE_TRACK, TRACK);
        put_uint(webm, CUE_CLUSTER_POSITION, cue.position);
        close_element(webm, positions);
        close_element(webm, point);
    }
    close_element(webm, cues);
}

bool wt_webm_finish(WtWebm *webm, gint64 duration_ms, GError **error)
{
    end_frame(webm, duration_ms);
    if (webm->cluster)
        close_element(webm, webm->cluster);
    put_cues(webm);
    close_element(webm, webm->segment);
    union {
        double value;
        guint64 bits;
    } duration = { (double)duration_ms };
    patch_number(webm, webm->duration, duration.bits);
    check(webm, fclose(g_steal_pointer(&webm->file)) == 0);
    webm->finished = !webm->failure;
    return webm->finished || wt_fail(error, WT_ERROR_TOOL, "cannot write %s: %s", webm->path,
                                     g_strerror(webm->failure));
}

void wt_webm_free(WtWebm *webm)
{
    if (!webm)
        return;
    if (webm->file)
        (void)fclose(webm->file);
    if (!webm->finished)
        (void)remove(webm->path);
    g_array_unref(webm->cues);
    g_free(webm->path);
    g_free(webm);
}
