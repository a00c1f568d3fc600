#include "run/tabs.h"

#include "base/list.h"
#include "browser/storage.h"

#define WIPE_MS 3000
/* A tab's process grows with each page that it has shown. */
#define MOST_USES 100

typedef struct {
    WtContext *context;
    char *emulation_key; /* the device and the surroundings, as text */
    int uses;
    bool idle;
} Slot;

struct WtTabs {
    const WtProject *project;
    const WtArgs *args;
    GMutex lock;
    GPtrArray *browsers;      /* dead ones too, since a run may still hold them */
    GPtrArray *free_browsers; /* a grid gives each worker its own */
    GPtrArray *slots;
};

static void slot_free(void *data)
{
    Slot *slot = data;
    wt_context_free(slot->context);
    g_free(slot->emulation_key);
    g_free(slot);
}

WtBrowserOptions wt_browser_options_from(const WtProject *project, const WtArgs *args)
{
    const char *no_sandbox = wt_project_get_setting(project, "WEB_TESTER_NO_SANDBOX");
    return (WtBrowserOptions){
        .program = wt_project_get_setting(project, "WEB_TESTER_BROWSER"),
        .headed = wt_args_has(args, "headed"),
        .no_sandbox = no_sandbox &&
                      g_regex_match_simple("^(1|true|yes|on)$", no_sandbox, G_REGEX_CASELESS, 0),
        .cdp_url = wt_args_string(args, "cdp"),
        .grid_url = wt_args_string(args, "grid"),
    };
}

WtTabs *wt_tabs_new(const WtProject *project, const WtArgs *args)
{
    WtTabs *tabs = g_new0(WtTabs, 1);
    tabs->project = project;
    tabs->args = args;
    g_mutex_init(&tabs->lock);
    tabs->browsers = g_ptr_array_new_with_free_func((GDestroyNotify)wt_browser_free);
    tabs->free_browsers = g_ptr_array_new();
    tabs->slots = g_ptr_array_new_with_free_func(slot_free);
    return tabs;
}

void wt_tabs_free(WtTabs *tabs)
{
    g_ptr_array_unref(tabs->slots);
    g_ptr_array_unref(tabs->free_browsers);
    g_ptr_array_unref(tabs->browsers);
    g_mutex_clear(&tabs->lock);
    g_free(tabs);
}

static WtBrowser *take_browser(WtTabs *tabs, GError **error)
{
    WtBrowserOptions options = wt_browser_options_from(tabs->project, tabs->args);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&tabs->lock);
    WT_EACH(WtBrowser, browser, options.grid_url ? tabs->free_browsers : tabs->browsers) {
        if (!wt_browser_is_lost(browser)) {
            g_ptr_array_remove(tabs->free_browsers, browser);
            return browser;
        }
    }
    /* A grid may keep one worker waiting until another is done. */
    if (options.grid_url)
        g_mutex_unlock(&tabs->lock);
    WtBrowser *browser = wt_browser_new(&options, error);
    if (options.grid_url)
        g_mutex_lock(&tabs->lock);
    if (browser)
        g_ptr_array_add(tabs->browsers, browser);
    return browser;
}

static Slot *take_idle(WtTabs *tabs, const char *emulation_key)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&tabs->lock);
    WT_EACH(Slot, slot, tabs->slots) {
        if (slot->idle && g_str_equal(slot->emulation_key, emulation_key)) {
            slot->idle = false;
            return slot;
        }
    }
    return NULL;
}

WtContext *wt_tabs_take(WtTabs *tabs, const WtDevice *device, const cJSON *surroundings, bool reuse,
                        GError **error)
{
    g_autofree char *settings = wt_json_print(surroundings);
    g_autofree char *emulation_key =
        g_strdup_printf("%s %dx%d %s", device->name, device->width, device->height, settings);
    Slot *idle = reuse ? take_idle(tabs, emulation_key) : NULL;
    if (idle) {
        WtPage *page = wt_context_get_pages(idle->context)->pdata[0];
        WtDeadline deadline = wt_deadline_in(WIPE_MS);
        if (page->width == device->width && page->height == device->height &&
            wt_storage_wipe_tab(page, &deadline))
            return idle->context;
        wt_tabs_give_back(tabs, idle->context, false);
    }
    WtBrowser *browser = take_browser(tabs, error);
    if (!browser)
        return NULL;
    WtEmulation emulation = {
        .device = device,
        .color_scheme = wt_json_string(surroundings, "colorScheme"),
        .locale = wt_json_string(surroundings, "locale"),
        .timezone = wt_json_string(surroundings, "timezone"),
        .test_id_attribute =
            wt_json_string(wt_project_get_config(tabs->project), "testIdAttribute"),
        .reduced_motion = wt_json_true(surroundings, "reducedMotion"),
        .any_certificate = wt_args_has(tabs->args, "insecure"),
    };
    Slot slot = { wt_context_new(browser, &emulation),
                  .emulation_key = g_steal_pointer(&emulation_key) };
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&tabs->lock);
    g_ptr_array_add(tabs->slots, g_memdup2(&slot, sizeof slot));
    return slot.context;
}

void wt_tabs_give_back(WtTabs *tabs, WtContext *context, bool keep)
{
    wt_context_forget_listeners(context);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&tabs->lock);
    WT_EACH(Slot, slot, tabs->slots) {
        if (slot->context != context)
            continue;
        slot->idle = keep && wt_context_get_pages(context)->len && ++slot->uses < MOST_USES;
        if (!slot->idle) {
            if (wt_args_has(tabs->args, "grid"))
                g_ptr_array_add(tabs->free_browsers, wt_context_get_browser(context));
            g_ptr_array_remove(tabs->slots, slot);
        }
        return;
    }
}
