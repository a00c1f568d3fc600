#include "features/export/playwright_surroundings.h"

#include "features/export/typescript.h"
#include "flow/surroundings.h"

static void append_permissions(GString *code, const WtFlow *flow, const cJSON *surroundings)
{
    g_autoptr(GString) list = g_string_new(NULL);
    WT_JSON_EACH(name, wt_json_get(surroundings, "permissions"))
        g_string_append_printf(list, ", '%s'", name->valuestring);
    if (wt_json_get(surroundings, "geolocation"))
        g_string_append(list, ", 'geolocation'");
    if (wt_flow_has_expectation(flow, "clipboard"))
        g_string_append(list, ", 'clipboard-read', 'clipboard-write'");
    if (list->len)
        g_string_append_printf(code, "permissions: [%s],\n", list->str + strlen(", "));
}

char *wt_playwright_print_options(const WtFlow *flow, const cJSON *surroundings)
{
    static const char *const texts[][2] = { { "colorScheme", "colorScheme" },
                                            { "locale", "locale" },
                                            { "timezone", "timezoneId" },
                                            { "userAgent", "userAgent" } };
    GString *code = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        const char *value = wt_json_string(surroundings, texts[i][0]);
        g_autofree char *quoted = value ? wt_ts_quote(value) : NULL;
        if (quoted)
            g_string_append_printf(code, "%s: %s,\n", texts[i][1], quoted);
    }
    if (wt_json_true(surroundings, "reducedMotion"))
        g_string_append(code, "contextOptions: { reducedMotion: 'reduce' },\n");
    double latitude, longitude;
    if (wt_surroundings_get_position(surroundings, &latitude, &longitude)) {
        g_autoptr(cJSON) position = wt_json_new("{latitude:%f,longitude:%f}", latitude, longitude);
        g_autofree char *printed = wt_json_print(position);
        g_string_append_printf(code, "geolocation: %s,\n", printed);
    }
    append_permissions(code, flow, surroundings);
    return g_strchomp(g_string_free(code, FALSE));
}

static void append_clock(GString *code, const WtFlow *flow, const cJSON *surroundings)
{
    const char *time = wt_json_string(surroundings, "clock");
    double start_ms;
    if (!wt_surroundings_get_start_time(surroundings, &start_ms)) {
        if (time || wt_flow_has_step(flow, "clock"))
            g_string_append(code, "await page.clock.install();\n");
        return;
    }
    /* Node would read a time with no offset in its own zone, and not in the page's. */
    g_autoptr(GDateTime) start = g_date_time_new_from_unix_utc((gint64)(start_ms / 1000));
    g_autofree char *in_utc = g_date_time_format_iso8601(start);
    g_string_append_printf(code, "await page.clock.install({ time: '%s' });\n",
                           wt_json_get(surroundings, "timezone") ? in_utc : time);
}

char *wt_playwright_set_up_page(const WtFlow *flow, const cJSON *surroundings)
{
    GString *code = g_string_new(NULL);
    append_clock(code, flow, surroundings);
    if (wt_json_true(surroundings, "passkeys"))
        g_string_append(code, "await addPasskeys(page);\n");
    if (wt_flow_has_expectation(flow, "dialog"))
        g_string_append(code, "recordDialogs(page.context());\n");
    return g_strchomp(g_string_free(code, FALSE));
}
