/* ffmpeg is the judge of what a file holds. */
#include "media/video.h"

#include "base/file.h"
#include "media/jpeg.h"

#include <signal.h>
#include <sys/resource.h>

#define WIDTH 161 /* odd, and no whole number of blocks */
#define HEIGHT 91

static char *folder;
static char *path;

static void add_frame(WtVideo *video, int width, int height, guint32 colour, double time_ms,
                      bool keep)
{
    g_autoptr(WtImage) image = wt_image_new(width, height);
    wt_image_fill(image, (WtRect){ 0, 0, width, height }, colour);
    g_autoptr(GBytes) jpeg = wt_jpeg_encode(image, 95);
    wt_video_add(video, jpeg, time_ms, keep);
}

static char *shell(const char *format)
{
    g_autoptr(GString) line = g_string_new(format);
    g_autofree char *quoted = g_shell_quote(path);
    g_string_replace(line, "VIDEO", quoted, 0);
    char *output = NULL;
    g_autofree char *errors = NULL;
    int status;
    g_assert_true(g_spawn_command_line_sync(line->str, &output, &errors, &status, NULL));
    g_assert_cmpstr(errors, ==, "");
    g_assert_cmpint(status, ==, 0);
    return g_strdelimit(g_strstrip(output), "\n", ' ');
}

static void assert_colour(const WtImage *image, int x, int y, guint32 colour)
{
    for (int channel = 0; channel < WT_IMAGE_CHANNELS; channel++)
        g_assert_cmpint(
            abs(wt_image_at(image, x, y)[channel] - (int)(colour >> (16 - 8 * channel) & 0xff)), <=,
            5);
}

static WtImage *read_frame(int number)
{
    g_autofree char *name = g_strdup_printf("%s-%d.png", path, number);
    return wt_image_read(name, NULL);
}

static void test_times_and_colours(void)
{
    static const guint32 colours[] = { 0xf5f5f5, 0xdc2828, 0x2060c0, 0x101010 };
    static const double times[] = { 30, 500, 510, 70000 }; /* the last is past a cluster's reach */
    g_autoptr(WtVideo) video = wt_video_new(path, WIDTH, HEIGHT, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(colours); i++)
        add_frame(video, WIDTH, HEIGHT, colours[i], times[i], true);
    g_assert_true(wt_video_finish(video, 71000, NULL));

    g_autofree char *facts =
        shell("ffprobe -v warning -of default=nw=1:nk=1 -show_entries "
              "packet=pts,duration:stream=codec_name,width,height:format=duration VIDEO");
    g_assert_cmpstr(facts, ==, "0 500 500 10 510 69490 70000 999 70999 1 vp8 161 91 71.000000");
    g_free(shell("ffmpeg -v error -y -i VIDEO -vsync passthrough -enc_time_base 1:1000 -sws_flags "
                 "accurate_rnd+full_chroma_int VIDEO-%d.png"));
    for (size_t i = 0; i < G_N_ELEMENTS(colours); i++) {
        g_autoptr(WtImage) frame = read_frame((int)i + 1);
        assert_colour(frame, 0, 0, colours[i]);
        assert_colour(frame, WIDTH - 1, HEIGHT - 1, colours[i]);
    }
}

static void test_odd_frames(void)
{
    g_autoptr(WtVideo) video = wt_video_new(path, WIDTH, HEIGHT, NULL);
    g_autoptr(GBytes) junk = g_bytes_new_static("\xff\xd8junk", 6);
    wt_video_add(video, junk, 0, true);
    add_frame(video, 100, 400, 0xdc2828, 100, true);
    for (int ms = 101; ms < 140; ms++)
        add_frame(video, 100, 400, 0x010101 * ms, ms, false);
    add_frame(video, WIDTH * 2, HEIGHT * 2, 0x2060c0, 140, true);
    add_frame(video, WIDTH, HEIGHT, 0x2060c0, 300, false);
    add_frame(video, WIDTH / 2, HEIGHT / 2, 0xffffff, 400, false);
    add_frame(video, 50, HEIGHT, 0xffffff, 500, false);
    g_assert_true(wt_video_finish(video, 1000, NULL));

    g_autofree char *times =
        shell("ffprobe -v warning -of default=nw=1:nk=1 -show_entries packet=pts VIDEO");
    g_assert_cmpstr(times, ==, "0 140 300 999");
    g_free(
        shell("ffmpeg -v error -y -i VIDEO -vsync passthrough -enc_time_base 1:1000 VIDEO-%d.png"));
    g_autoptr(WtImage) tall = read_frame(1);
    assert_colour(tall, WIDTH / 2, HEIGHT / 2, 0xdc2828);
    assert_colour(tall, 5, HEIGHT / 2, 0x202020);
    g_autoptr(WtImage) last = read_frame(2);
    assert_colour(last, 5, 5, 0x2060c0);
}

static void test_failed_write(void)
{
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    (void)signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 300, usual.rlim_max });
    WtVideo *video = wt_video_new(path, WIDTH, HEIGHT, NULL);
    add_frame(video, WIDTH, HEIGHT, 0xffffff, 0, true);
    g_autoptr(GError) error = NULL;
    bool finished = wt_video_finish(video, 100, &error);
    wt_video_free(video);
    setrlimit(RLIMIT_FSIZE, &usual);
    g_assert_false(finished);
    g_assert_error(error, WT_ERROR, WT_ERROR_TOOL);
    g_assert_false(g_file_test(path, G_FILE_TEST_EXISTS));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    folder = g_dir_make_tmp("wt-video-XXXXXX", NULL);
    path = g_build_filename(folder, "video.webm", NULL);
    g_test_add_func("/video/keeps-times-and-colours", test_times_and_colours);
    g_test_add_func("/video/fits-odd-frames-and-thins-a-burst", test_odd_frames);
    g_test_add_func("/video/reports-a-failed-write-and-leaves-no-file", test_failed_write);
    int status = g_test_run();
    wt_file_remove_tree(folder);
    return status;
}
