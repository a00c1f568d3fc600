/* flow/device.h: screens to emulate. */
#pragma once
#include "base/json.h"

/* The version in the user agents of the built-in devices, until the browser's own is known. */
#define WT_DEVICE_CHROME "Chrome/140.0.0.0"

typedef struct {
    char *name;
    int width, height; /* CSS pixels */
    double scale;
    bool mobile, touch;
    char *user_agent;        /* NULL keeps the browser's own */
    bool claims_own_version; /* the browser's version replaces WT_DEVICE_CHROME */
} WtDevice;

/* Looks in custom (the config's `devices`; may be NULL), then the built-in names, in any case. */
WtDevice *wt_device_new(const char *name, const cJSON *custom, GError **error);
void wt_device_free(WtDevice *device);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtDevice, wt_device_free)

GStrv wt_device_list_names(const cJSON *custom);

/* Parses "1280x900". */
bool wt_viewport_parse(const char *text, int *width, int *height, GError **error);
