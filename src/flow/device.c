#include "flow/device.h"

#include "base/text.h"

/* Every model claims a current Safari, since apps turn old browsers away. Safari 26 gives the
 * system's version as 18.6, whatever it is. */
#define SAFARI(device)                                                                             \
    "Mozilla/5.0 (" device " 18_6 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) "        \
    "Version/26.0 Mobile/15E148 Safari/604.1"
#define IPHONE SAFARI("iPhone; CPU iPhone OS")
#define IPAD SAFARI("iPad; CPU OS")
#define CHROME(system, form)                                                                       \
    "Mozilla/5.0 (" system ") AppleWebKit/537.36 (KHTML, like Gecko) " WT_DEVICE_CHROME " " form   \
    "Safari/537.36"
#define ANDROID(model, form) CHROME("Linux; Android " model, form)
/* Editors choose between Control and Meta by the system, so this must be the real one. */
#ifdef __APPLE__
#define DESKTOP CHROME("Macintosh; Intel Mac OS X 10_15_7", "")
#else
#define DESKTOP CHROME("X11; Linux x86_64", "")
#endif
#define PHONE(model) ANDROID(model, "Mobile ")
#define TABLET(model) ANDROID(model, "")

typedef struct {
    const char *name;
    int width, height;
    double scale;
    const char *user_agent;
    int landscape_width, landscape_height; /* 0 for a screen that does not turn, or take touch */
} Screen;

/* Sizes leave out the browser's own bars, as Playwright's do. */
static const Screen screens[] = {
    { "desktop", 1280, 900, 1, DESKTOP, 0, 0 },
    { "tablet", 834, 1112, 2, IPAD, 1112, 834 },
    { "mobile", 412, 915, 2.625, PHONE("14; Pixel 7"), 915, 412 },
    { "Desktop Chrome", 1280, 720, 1, DESKTOP, 0, 0 },
    { "Desktop Chrome HiDPI", 1280, 720, 2, DESKTOP, 0, 0 },
    { "Galaxy S8", 360, 740, 3, PHONE("7.0; SM-G950U"), 740, 360 },
    { "Galaxy S9+", 320, 658, 4.5, PHONE("8.0.0; SM-G965U"), 658, 320 },
    { "Galaxy S24", 360, 780, 3, PHONE("14; SM-S921U"), 780, 360 },
    { "Galaxy A55", 480, 1040, 2.25, PHONE("14; SM-A556B"), 1040, 480 },
    { "Galaxy Tab S4", 712, 1138, 2.25, TABLET("8.1.0; SM-T837A"), 1138, 712 },
    { "Galaxy Tab S9", 640, 1024, 2.5, TABLET("14; SM-X710"), 1024, 640 },
    { "iPad (gen 5)", 768, 1024, 2, IPAD, 1024, 768 },
    { "iPad (gen 6)", 768, 1024, 2, IPAD, 1024, 768 },
    { "iPad (gen 7)", 810, 1080, 2, IPAD, 1080, 810 },
    { "iPad (gen 11)", 656, 944, 2.5, IPAD, 944, 656 },
    { "iPad Mini", 768, 1024, 2, IPAD, 1024, 768 },
    { "iPad Pro 11", 834, 1194, 2, IPAD, 1194, 834 },
    { "iPhone 8", 375, 667, 2, IPHONE, 667, 375 },
    { "iPhone 8 Plus", 414, 736, 3, IPHONE, 736, 414 },
    { "iPhone SE", 320, 568, 2, IPHONE, 568, 320 },
    { "iPhone SE (3rd gen)", 375, 667, 2, IPHONE, 667, 375 },
    { "iPhone X", 375, 812, 3, IPHONE, 812, 375 },
    { "iPhone XR", 414, 896, 3, IPHONE, 896, 414 },
    { "iPhone 11", 414, 715, 2, IPHONE, 800, 364 },
    { "iPhone 11 Pro", 375, 635, 3, IPHONE, 724, 325 },
    { "iPhone 11 Pro Max", 414, 715, 3, IPHONE, 808, 364 },
    { "iPhone 12", 390, 664, 3, IPHONE, 750, 340 },
    { "iPhone 12 Pro", 390, 664, 3, IPHONE, 750, 340 },
    { "iPhone 12 Pro Max", 428, 746, 3, IPHONE, 832, 378 },
    { "iPhone 12 Mini", 375, 629, 3, IPHONE, 712, 325 },
    { "iPhone 13", 390, 664, 3, IPHONE, 750, 342 },
    { "iPhone 13 Pro", 390, 664, 3, IPHONE, 750, 342 },
    { "iPhone 13 Pro Max", 428, 746, 3, IPHONE, 832, 380 },
    { "iPhone 13 Mini", 375, 629, 3, IPHONE, 712, 327 },
    { "iPhone 14", 390, 664, 3, IPHONE, 750, 340 },
    { "iPhone 14 Plus", 428, 746, 3, IPHONE, 832, 378 },
    { "iPhone 14 Pro", 393, 660, 3, IPHONE, 734, 343 },
    { "iPhone 14 Pro Max", 430, 740, 3, IPHONE, 814, 380 },
    { "iPhone 15", 393, 659, 3, IPHONE, 734, 343 },
    { "iPhone 15 Plus", 430, 739, 3, IPHONE, 814, 380 },
    { "iPhone 15 Pro", 393, 659, 3, IPHONE, 734, 343 },
    { "iPhone 15 Pro Max", 430, 739, 3, IPHONE, 814, 380 },
    { "iPhone 16", 393, 659, 3, IPHONE, 734, 343 },
    { "iPhone 16 Plus", 430, 739, 3, IPHONE, 814, 380 },
    { "iPhone 16 Pro", 402, 681, 3, IPHONE, 756, 352 },
    { "iPhone 16 Pro Max", 440, 763, 3, IPHONE, 838, 390 },
    { "iPhone 16e", 390, 651, 3, IPHONE, 726, 340 },
    { "iPhone 17", 402, 681, 3, IPHONE, 756, 352 },
    { "iPhone 17 Pro", 402, 681, 3, IPHONE, 756, 352 },
    { "iPhone 17 Pro Max", 440, 763, 3, IPHONE, 838, 390 },
    { "iPhone 17e", 390, 651, 3, IPHONE, 726, 340 },
    { "Pixel 2", 411, 731, 2.625, PHONE("8.0; Pixel 2"), 731, 411 },
    { "Pixel 2 XL", 411, 823, 3.5, PHONE("8.0.0; Pixel 2 XL"), 823, 411 },
    { "Pixel 3", 393, 786, 2.75, PHONE("9; Pixel 3"), 786, 393 },
    { "Pixel 4", 353, 745, 3, PHONE("10; Pixel 4"), 745, 353 },
    { "Pixel 4a (5G)", 412, 765, 2.63, PHONE("11; Pixel 4a (5G)"), 840, 312 },
    { "Pixel 5", 393, 727, 2.75, PHONE("11; Pixel 5"), 802, 293 },
    { "Pixel 6", 412, 839, 2.625, PHONE("12; Pixel 6"), 863, 360 },
    { "Pixel 6 Pro", 412, 816, 3.5, PHONE("12; Pixel 6 Pro"), 840, 360 },
    { "Pixel 6a", 412, 839, 2.625, PHONE("12; Pixel 6a"), 863, 360 },
    { "Pixel 7", 412, 839, 2.625, PHONE("14; Pixel 7"), 863, 360 },
    { "Pixel 7 Pro", 412, 816, 3.5, PHONE("13; Pixel 7 Pro"), 840, 360 },
    { "Pixel 7a", 412, 839, 2.625, PHONE("13; Pixel 7a"), 863, 360 },
    { "Pixel 8", 412, 839, 2.625, PHONE("14; Pixel 8"), 863, 360 },
    { "Pixel 8 Pro", 448, 921, 3, PHONE("14; Pixel 8 Pro"), 945, 396 },
    { "Pixel 8a", 412, 839, 2.625, PHONE("14; Pixel 8a"), 863, 360 },
    { "Pixel 9", 360, 732, 3, PHONE("14; Pixel 9"), 756, 308 },
    { "Pixel 9 Pro", 427, 876, 3, PHONE("14; Pixel 9 Pro"), 900, 375 },
    { "Pixel 9 Pro XL", 448, 921, 3, PHONE("14; Pixel 9 Pro XL"), 945, 396 },
    { "Pixel 10", 360, 732, 3, PHONE("16; Pixel 10"), 756, 308 },
    { "Pixel 10 Pro", 427, 876, 3, PHONE("16; Pixel 10 Pro"), 900, 375 },
    { "Pixel 10 Pro XL", 448, 921, 3, PHONE("16; Pixel 10 Pro XL"), 945, 396 },
};

static char *fold(const char *name)
{
    return wt_text_slug(name, "+", 80);
}

static bool same_name(const char *left, const char *right)
{
    g_autofree char *one = fold(left);
    g_autofree char *other = fold(right);
    return g_str_equal(left, right) || (*one && g_str_equal(one, other));
}

static WtDevice *from_config(const cJSON *entry)
{
    double scale = wt_json_number(entry, "deviceScaleFactor");
    WtDevice device = { .name = g_strdup(entry->string),
                        .width = wt_json_int(entry, "viewport.width"),
                        .height = wt_json_int(entry, "viewport.height"),
                        .scale = scale > 0 ? scale : 1,
                        .mobile = wt_json_true(entry, "isMobile"),
                        .touch = wt_json_true(entry, "hasTouch"),
                        .user_agent = g_strdup(wt_json_string(entry, "userAgent")) };
    return g_memdup2(&device, sizeof device);
}

static WtDevice *from_screen(const Screen *screen, const char *name, bool turned)
{
    WtDevice device = { .name = g_strdup(name),
                        .width = turned ? screen->landscape_width : screen->width,
                        .height = turned ? screen->landscape_height : screen->height,
                        .scale = screen->scale,
                        .mobile = screen->landscape_width > 0,
                        .touch = screen->landscape_width > 0,
                        .user_agent = g_strdup(screen->user_agent),
                        .claims_own_version = true };
    return g_memdup2(&device, sizeof device);
}

WtDevice *wt_device_new(const char *name, const cJSON *custom, GError **error)
{
    WT_JSON_EACH(entry, custom)
        if (same_name(entry->string, name))
            return from_config(entry);
    for (const Screen *screen = screens; screen < screens + G_N_ELEMENTS(screens); screen++) {
        g_autofree char *turned = g_strconcat(screen->name, " landscape", NULL);
        if (same_name(screen->name, name))
            return from_screen(screen, screen->name, false);
        if (screen->landscape_width && same_name(turned, name))
            return from_screen(screen, turned, true);
    }
    g_auto(GStrv) names = wt_device_list_names(custom);
    g_autofree char *hint = wt_text_suggest(name, (const char *const *)names);
    wt_fail(error, WT_ERROR_USAGE, "unknown device \"%s\"%s", name,
            *hint ? hint : "; try desktop, tablet, mobile or a name such as \"iPhone 15\"");
    return NULL;
}

void wt_device_free(WtDevice *device)
{
    g_free(device->name);
    g_free(device->user_agent);
    g_free(device);
}

GStrv wt_device_list_names(const cJSON *custom)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    WT_JSON_EACH(entry, custom)
        g_strv_builder_add(names, entry->string);
    for (size_t i = 0; i < G_N_ELEMENTS(screens); i++)
        g_strv_builder_add(names, screens[i].name);
    return g_strv_builder_end(names);
}

bool wt_viewport_parse(const char *text, int *width, int *height, GError **error)
{
    g_auto(GStrv) sides = g_strsplit_set(text, "xX", 0);
    return (g_strv_length(sides) == 2 && wt_text_to_int(g_strstrip(sides[0]), 16, 10000, width) &&
            wt_text_to_int(g_strstrip(sides[1]), 16, 10000, height)) ||
           wt_fail(error, WT_ERROR_USAGE,
                   "\"%s\" is no viewport: give WIDTHxHEIGHT, each from 16 to 10000, as in 375x667",
                   text);
}
