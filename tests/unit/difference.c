#include "media/difference.h"

#define SEED 20260604

static WtImage *page_new(int width, int height)
{
    WtImage *image = wt_image_new(width, height);
    wt_image_fill(image, (WtRect){ 0, 0, width, height }, 0xffffff);
    return image;
}

/* Upright strokes one pixel wide, as in small text, drawn `shift` of a pixel to the right. */
static WtImage *strokes_new(double shift, int ink)
{
    WtImage *image = page_new(100, 40);
    for (int x = 10; x < 90; x += 5) {
        wt_image_fill(image, (WtRect){ x, 10, 1, 12 }, 0x010101 * (int)(ink + (255 - ink) * shift));
        wt_image_fill(image, (WtRect){ x + 1, 10, 1, 12 },
                      0x010101 * (int)(255 - (255 - ink) * shift));
    }
    return image;
}

static guint count_regions(WtImage *before, WtImage *after)
{
    g_autoptr(GArray) regions = wt_image_compare(before, after);
    wt_image_free(before);
    wt_image_free(after);
    return regions->len;
}

static void test_text(void)
{
    g_assert_cmpint(count_regions(strokes_new(0, 0), strokes_new(0.33, 0)), ==, 0);
    g_assert_cmpint(count_regions(strokes_new(0, 0), strokes_new(1, 0)), ==, 1);
    g_assert_cmpint(count_regions(strokes_new(0, 0x22), strokes_new(0, 0x44)), ==, 1);
}

static void test_size(void)
{
    g_autoptr(WtImage) before = page_new(50, 40);
    g_autoptr(WtImage) after = page_new(50, 47);
    g_autoptr(GArray) regions = wt_image_compare(before, after);
    g_assert_cmpint(regions->len, ==, 1);
    g_assert_cmpmem(&g_array_index(regions, WtRegion, 0).box, sizeof(WtRect),
                    (&(WtRect){ 0, 40, 50, 7 }), sizeof(WtRect));
}

static void test_any_box(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int round = 0; round < 300; round++) {
        int width = g_rand_int_range(random, 1, 90);
        int height = g_rand_int_range(random, 1, 90);
        WtRect box = { .x = g_rand_int_range(random, 0, width),
                       .y = g_rand_int_range(random, 0, height) };
        box.width = g_rand_int_range(random, 1, width - box.x + 1);
        box.height = g_rand_int_range(random, 1, height - box.y + 1);
        g_autoptr(WtImage) plain = page_new(width, height);
        g_autoptr(WtImage) marked = page_new(width, height);
        wt_image_fill(marked, box,
                      0xffffff - (g_rand_int_range(random, 5, 256) << 8 * (round % 3)));

        g_autoptr(GArray) regions =
            round % 2 ? wt_image_compare(plain, marked) : wt_image_compare(marked, plain);
        g_assert_cmpint(regions->len, ==, 1);
        WtRegion region = g_array_index(regions, WtRegion, 0);
        g_assert_cmpmem(&region.box, sizeof box, &box, sizeof box);
        g_assert_cmpint(region.pixels, ==, box.width * box.height);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/difference/tells-anti-aliasing-from-a-move-or-a-colour", test_text);
    g_test_add_func("/difference/counts-added-height", test_size);
    g_test_add_func("/difference/finds-any-box-exactly", test_any_box);
    return g_test_run();
}
