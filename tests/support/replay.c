/* Makes a GLib test of a libFuzzer target: it gets each line of tests/fuzz/NAME.txt, then a fixed
 * series of crossings of those lines. */
#include "fuzz.h"

#define MUTANTS 3000

static void feed(const GString *input)
{
    /* A block of the exact size, so that ASan sees a read past its end. */
    g_autofree uint8_t *bytes = g_memdup2(input->str, MAX(input->len, 1));
    LLVMFuzzerTestOneInput(bytes, input->len);
}

/* Replaces a few bytes of input with a few of donor. */
static void graft(GRand *random, GString *input, const char *donor)
{
    int at = g_rand_int_range(random, 0, (int)input->len + 1);
    int from = g_rand_int_range(random, 0, (int)strlen(donor) + 1);
    size_t removed = g_rand_int_range(random, 0, 8);
    g_string_erase(input, at, (gssize)MIN(removed, input->len - at));
    size_t added = strnlen(donor + from, g_rand_int_range(random, 0, 12));
    g_string_insert_len(input, at, donor + from, (gssize)added);
}

static void test_target(const void *name)
{
    g_autofree char *path = g_strdup_printf("tests/fuzz/%s.txt", (const char *)name);
    g_autofree char *text = NULL;
    g_autoptr(GError) error = NULL;
    g_file_get_contents(path, &text, NULL, &error);
    g_assert_no_error(error);
    g_auto(GStrv) seeds = g_strsplit(g_strchomp(text), "\n", 0);
    int count = (int)g_strv_length(seeds);
    for (int i = 0; i < count; i++) {
        g_autofree char *escaped = seeds[i];
        seeds[i] = g_strcompress(escaped);
    }

    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < count + MUTANTS; i++) {
        g_autoptr(GString) input = g_string_new(seeds[i % count]);
        for (int left = i < count ? 0 : g_rand_int_range(random, 1, 4); left > 0; left--)
            graft(random, input, seeds[g_rand_int_range(random, 0, count)]);
        feed(input);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_autofree char *name = g_path_get_basename(argv[0]);
    g_autofree char *path = g_strconcat("/fuzz/", name, NULL);
    g_test_add_data_func(path, name, test_target);
    return g_test_run();
}
