#include "../support/unit.h"

#include "flow/device.h"

static void test_finds_devices(void)
{
    g_autoptr(cJSON) custom = wt_json_new("{Tablet:{viewport:{width:600,height:800}}}");
    static const struct {
        const char *typed, *name;
        int width;
        bool touch;
    } rows[] = {
        { "desktop", "desktop", 1280, false },
        { "iphone-15", "iPhone 15", 393, true },
        { "Pixel 7 Landscape", "Pixel 7 landscape", 863, true },
        { "tablet", "Tablet", 600, false },
    };
    EACH_ROW(rows) {
        g_autoptr(WtDevice) device = wt_device_new(row->typed, custom, NULL);
        g_assert_cmpstr(device->name, ==, row->name);
        g_assert_cmpint(device->width, ==, row->width);
        g_assert_cmpint(device->touch, ==, row->touch);
        g_assert_cmpfloat(device->scale, >=, 1);
    }
    g_autoptr(GError) error = NULL;
    g_assert_null(wt_device_new("moblie", NULL, &error));
    assert_refused(error, "did you mean mobile?");
}

static void test_no_name_hides_another(void)
{
    g_auto(GStrv) names = wt_device_list_names(NULL);
    for (char **name = names; *name; name++) {
        g_autoptr(WtDevice) device = wt_device_new(*name, NULL, NULL);
        g_assert_cmpstr(device->name, ==, *name);
    }
}

static void test_viewports(void)
{
    int width, height;
    g_assert_true(wt_viewport_parse("375 X 667", &width, &height, NULL));
    g_assert_true(width == 375 && height == 667);
    static const char *const wrong[] = { "",          "375",   "375x",     "0x667",
                                         "375x667x2", "375px", "99999x667" };
    g_autoptr(GError) error = NULL;
    EACH_ROW(wrong) {
        g_assert_false(wt_viewport_parse(*row, &width, &height, &error));
        assert_refused(error, "give WIDTHxHEIGHT");
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/device/finds-devices", test_finds_devices);
    g_test_add_func("/device/no-name-hides-another", test_no_name_hides_another);
    g_test_add_func("/device/viewports", test_viewports);
    return g_test_run();
}
