#include "features/health/checks.h"

#include "base/list.h"
#include "base/text.h"

#define PHONE_WIDTH_LIMIT 600

const char *const wt_health_categories[] = { "layout", "accessibility", "performance", "content",
                                             NULL };

static const WtCheck checks[] = {
    { "overflow", "layout",
      "Let it shrink or wrap (max-width: 100%, min-width: 0), or scroll in a wrapper." },
    { "clipped-text", "layout",
      "Let the box grow or the text wrap, or mark the cut with text-overflow: ellipsis." },
    { "overlap", "layout",
      "Leave room for both. If the cover is decoration, give it pointer-events: none." },
    { "tap-target", "layout", "Pad it to 24 by 24 px, or space it from its neighbours." },
    { "scroll-trap", "layout",
      "Let it scroll (overflow-y: auto), or let the wheel and the finger reach the page." },
    { "layout-shift", "layout",
      "Reserve the space of what loads late above it: width and height, or min-height." },
    { "broken-image", "layout", "Correct its address, or add the file." },
    { "missing-name", "accessibility", "Give it visible text, a <label> or an aria-label." },
    { "contrast", "accessibility", "Move the text's colour further from its background's." },
    { "missing-lang", "accessibility", "Name the page's language, as in <html lang=\"en\">." },
    { "heading-order", "accessibility",
      "Go down one level at a time, and set the heading's size in CSS." },
    { "lcp", "performance",
      "Send the largest image or text sooner: preload it, and defer what blocks the first paint." },
    { "cls", "performance", "Reserve the space of what loads late." },
    { "blocking-time", "performance", "Split long tasks, and run less script during the load." },
    { "bytes", "performance", "Compress or shrink the largest files, or load them later." },
    { "blank-page", "content", "Run inspect on the page to see why nothing was drawn." },
    { "missing-title", "content", "Add a <title> that tells this page from the others." },
    { "missing-description", "content",
      "Add <meta name=\"description\"> with a sentence about the page." },
    { "missing-viewport", "content",
      "Add <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">." },
    { "noindex", "content", "Remove noindex if people should find this page by searching." },
    { "broken-link", "content", "Correct the link, or restore its page." },
    { "robots-txt", "content", "Serve a plain-text /robots.txt that lets crawlers in." },
    { "sitemap", "content", "Serve a valid sitemap, and name it in robots.txt." },
    { "page-error", "content", "Run inspect on the page for its console and network logs." },
};

static const WtCheck axe_rule = { "axe", "accessibility", "" };

static const struct {
    const char *name;
    int width, height;
    const char *like; /* the device whose user agent and touch it has */
} sizes[] = {
    { "phone", 390, 844, "mobile" },
    { "tablet_portrait", 768, 1024, "tablet" },
    { "tablet_landscape", 1024, 768, "tablet" },
    { "desktop", 1440, 900, "desktop" },
    { "desktop_wide", 1920, 1080, "desktop" },
};

WtSeverity wt_severity_parse(const char *name)
{
    static const char *const names[] = { "low", "medium", "high", "never" };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (g_strcmp0(name, names[i]) == 0)
            return (WtSeverity)i;
    return WT_SEVERITY_HIGH;
}

WtSeverity wt_severity_of(const cJSON *finding)
{
    return wt_severity_parse(wt_json_string(finding, "severity"));
}

const WtCheck *wt_check_get(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(checks); i++)
        if (g_str_equal(checks[i].name, name))
            return &checks[i];
    return &axe_rule;
}

static void add_size(GPtrArray *devices, const char *name, int width, int height, WtDevice *like)
{
    wt_text_set(&like->name, name);
    like->width = width;
    like->height = height;
    like->scale = 1; /* more pixels only make the pictures slower */
    WT_EACH(const WtDevice, known, devices) {
        if (g_str_equal(known->name, like->name)) {
            wt_device_free(like);
            return;
        }
    }
    g_ptr_array_add(devices, like);
}

static bool add_named(GPtrArray *devices, const char *typed, const cJSON *custom, GError **error)
{
    g_autofree char *name = g_strdelimit(g_ascii_strdown(typed, -1), "- ", '_');
    const char *known[G_N_ELEMENTS(sizes) + 1] = { 0 };
    bool found = false;
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        known[i] = sizes[i].name;
        if (!g_str_equal(name, "all") && !g_str_equal(name, sizes[i].name))
            continue;
        add_size(devices, sizes[i].name, sizes[i].width, sizes[i].height,
                 wt_device_new(sizes[i].like, NULL, NULL));
        found = true;
    }
    if (found)
        return true;

    if (g_ascii_isdigit(*typed)) {
        int width;
        int height;
        if (!wt_viewport_parse(typed, &width, &height, error))
            return false;
        g_autofree char *plain = g_strdup_printf("%dx%d", width, height);
        add_size(devices, plain, width, height,
                 wt_device_new(width <= PHONE_WIDTH_LIMIT ? "mobile" : "desktop", NULL, NULL));
        return true;
    }
    WtDevice *device = wt_device_new(typed, custom, NULL);
    if (device) {
        g_autofree char *own = g_strdup(device->name);
        add_size(devices, own, device->width, device->height, device);
        return true;
    }
    g_autofree char *all = g_strjoinv(", ", (char **)known);
    g_autofree char *hint = wt_text_suggest(name, known);
    return wt_fail(error, WT_ERROR_USAGE,
                   "\"%s\" is no size: give %s, WIDTHxHEIGHT or a device's name%s", typed, all,
                   hint);
}

GPtrArray *wt_health_list_sizes(const char *const *names, const cJSON *custom, GError **error)
{
    static const char *const usual[] = { "all", NULL };
    g_autoptr(GPtrArray) devices = g_ptr_array_new_with_free_func((GDestroyNotify)wt_device_free);
    for (names = names && *names ? names : usual; *names; names++) {
        g_auto(GStrv) parts = g_strsplit(**names ? *names : " ", ",", 0);
        for (char **part = parts; *part; part++)
            if (!add_named(devices, g_strstrip(*part), custom, error))
                return NULL;
    }
    return g_steal_pointer(&devices);
}
