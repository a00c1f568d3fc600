#include "flow/surroundings.h"

#include "base/text.h"
#include "flow/device.h"

#include <math.h>

static char *refuse(GError **error, const char *wanted, const char *text)
{
    g_autofree char *shown = wt_text_line(text, 80);
    wt_fail(error, WT_ERROR_USAGE, "takes %s, not \"%s\"", wanted, shown);
    return NULL;
}

static char *match(const char *pattern, const char *wanted, const char *text, GError **error)
{
    return g_regex_match_simple(pattern, text, 0, 0) ? g_strdup(text) : refuse(error, wanted, text);
}

static char *parse_viewport(const char *text, GError **error)
{
    int width, height;
    g_autoptr(GError) cause = NULL;
    if (wt_viewport_parse(text, &width, &height, &cause))
        return g_strdup_printf("%dx%d", width, height);
    wt_fail(error, WT_ERROR_USAGE, "is wrong: %s", cause->message);
    return NULL;
}

static char *parse_color_scheme(const char *text, GError **error)
{
    g_autofree char *lower = g_ascii_strdown(text, -1);
    return match("^(light|dark)\\z", "light or dark", lower, error);
}

static char *parse_locale(const char *text, GError **error)
{
    return match("^[a-zA-Z]{2,3}(-[a-zA-Z\\d]{1,8})*\\z", "a language tag such as de-DE", text,
                 error);
}

static char *parse_timezone(const char *text, GError **error)
{
    return match("^(UTC|GMT|[A-Z]\\w+(/[A-Z][\\w+-]+)+)\\z", "a zone such as Europe/Berlin or UTC",
                 text, error);
}

static char *parse_user_agent(const char *text, GError **error)
{
    return match("^[ -~]+\\z", "one line of ASCII text", text, error);
}

static bool read_position(const char *text, double *latitude, double *longitude)
{
    if (!g_regex_match_simple("^[+-]?\\d+(\\.\\d+)? *, *[+-]?\\d+(\\.\\d+)?\\z", text, 0, 0))
        return false;
    *latitude = g_ascii_strtod(text, NULL);
    *longitude = g_ascii_strtod(strchr(text, ',') + 1, NULL);
    return fabs(*latitude) <= 90 && fabs(*longitude) <= 180;
}

static char *parse_position(const char *text, GError **error)
{
    double latitude, longitude;
    if (read_position(text, &latitude, &longitude))
        return g_strdup(text);
    return refuse(error, "a latitude up to 90 and a longitude up to 180, such as 60.39,5.32", text);
}

/* These are the names that both the Permissions API and Playwright know. */
static char *parse_permission(const char *text, GError **error)
{
    static const char *const names[] = {
        "accelerometer",
        "background-sync",
        "camera",
        "clipboard-read",
        "clipboard-write",
        "geolocation",
        "gyroscope",
        "local-fonts",
        "magnetometer",
        "microphone",
        "midi",
        "notifications",
        "payment-handler",
        NULL,
    };
    g_autofree char *lower = g_ascii_strdown(text, -1);
    if (g_strv_contains(names, lower))
        return g_steal_pointer(&lower);
    g_autofree char *all = g_strjoinv(", ", (char **)names);
    g_autofree char *wanted = g_strconcat("one of ", all, NULL);
    return refuse(error, wanted, text);
}

/* ISO 8601, where the time, its seconds and its offset may be left out. */
static char *parse_clock(const char *text, GError **error)
{
    g_autofree char *upper = g_ascii_strup(text, -1);
    if (g_str_equal(upper, "NOW"))
        return g_strdup("now");
    g_autoptr(GRegex) form = g_regex_new("^(\\d{4}-\\d\\d-\\d\\d)(?:[T ](\\d\\d:\\d\\d)"
                                         "(:\\d\\d(?:\\.\\d+)?)? ?(Z|[+-]\\d\\d:\\d\\d)?)?\\z",
                                         0, 0, NULL);
    g_autofree char *full = NULL;
    if (g_regex_match(form, upper, 0, NULL))
        full = g_regex_replace(form, upper, -1, 0, "\\1|\\2|\\3|\\4", 0, NULL);
    g_auto(GStrv) parts = full ? g_strsplit(full, "|", 0) : NULL;
    g_autofree char *usual = parts ? g_strconcat(parts[0], "T", *parts[1] ? parts[1] : "00:00",
                                                 *parts[2] ? parts[2] : ":00", parts[3], NULL)
                                   : NULL;
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autoptr(GDateTime) time = usual ? g_date_time_new_from_iso8601(usual, utc) : NULL;
    return time ? g_steal_pointer(&usual)
                : refuse(error, "a time such as 2031-04-09 or 2031-04-09T10:00Z, or now", text);
}

const WtSurrounding wt_surroundings[] = {
    { "viewport", "viewport", WT_OPT_STRING, parse_viewport },
    { "color-scheme", "colorScheme", WT_OPT_STRING, parse_color_scheme },
    { "reduced-motion", "reducedMotion", WT_OPT_SWITCH, NULL },
    { "locale", "locale", WT_OPT_STRING, parse_locale },
    { "timezone", "timezone", WT_OPT_STRING, parse_timezone },
    { "clock", "clock", WT_OPT_STRING, parse_clock },
    { "user-agent", "userAgent", WT_OPT_STRING, parse_user_agent },
    { "geolocation", "geolocation", WT_OPT_STRING, parse_position },
    { "permission", "permissions", WT_OPT_LIST, parse_permission },
    { "passkeys", "passkeys", WT_OPT_SWITCH, NULL },
    { 0 },
};

static void add_once(cJSON *list, const char *text)
{
    WT_JSON_EACH(item, list)
        if (g_str_equal(item->valuestring, text))
            return;
    wt_json_push(list, "%s", text);
}

/* Takes over value. */
static void put(cJSON *chosen, const WtSurrounding *row, cJSON *value)
{
    cJSON_DeleteItemFromObjectCaseSensitive(chosen, row->key);
    cJSON_AddItemToObject(chosen, row->key, value);
}

static bool add_text(cJSON *chosen, const WtSurrounding *row, const char *text, GError **error)
{
    bool is_list = row->type == WT_OPT_LIST;
    g_auto(GStrv) pieces = g_strsplit(*text ? text : " ", ",", is_list ? 0 : 1);
    for (char **piece = pieces; *piece; piece++) {
        g_autofree char *value = row->parse(g_strstrip(*piece), error);
        if (!value)
            return false;
        if (is_list)
            add_once(wt_json_ensure_array(chosen, row->key), value);
        else
            put(chosen, row, wt_json_new("%s", value));
    }
    return true;
}

static bool add_member(cJSON *chosen, const WtSurrounding *row, const cJSON *member, GError **error)
{
    if (cJSON_IsTrue(member))
        put(chosen, row, cJSON_CreateTrue());
    bool valid = !cJSON_IsString(member) || add_text(chosen, row, member->valuestring, error);
    WT_JSON_EACH(item, member)
        valid = valid && add_text(chosen, row, item->valuestring, error);
    if (!valid)
        g_prefix_error(error, "\"%s\" ", row->key);
    return valid;
}

static bool add_flags(cJSON *chosen, const WtSurrounding *row, const WtArgs *args, GError **error)
{
    if (!args || !wt_args_has(args, row->flag))
        return true;
    if (row->type == WT_OPT_SWITCH) {
        put(chosen, row, cJSON_CreateTrue());
        return true;
    }
    g_autofree char *text = row->type == WT_OPT_LIST
                                ? g_strjoinv(",", (char **)wt_args_list(args, row->flag))
                                : g_strdup(wt_args_string(args, row->flag));
    if (add_text(chosen, row, text, error))
        return true;
    g_prefix_error(error, "--%s ", row->flag);
    return false;
}

bool wt_surrounding_check(const cJSON *member, GError **error)
{
    const WtSurrounding *row = wt_surroundings;
    while (!g_str_equal(row->key, member->string))
        row++;
    g_autoptr(cJSON) trial = cJSON_CreateObject();
    return add_member(trial, row, member, error);
}

cJSON *wt_surroundings_choose(const cJSON *journey, const WtArgs *args, GError **error)
{
    g_autoptr(cJSON) chosen = cJSON_CreateObject();
    for (const WtSurrounding *row = wt_surroundings; row->key; row++)
        if (!add_member(chosen, row, wt_json_get(journey, row->key), error) ||
            !add_flags(chosen, row, args, error))
            return NULL;
    /* Whoever names a device means its size, and not the one that the journey kept. */
    if (args && wt_args_has(args, "device") && !wt_args_has(args, "viewport"))
        cJSON_DeleteItemFromObjectCaseSensitive(chosen, "viewport");
    return g_steal_pointer(&chosen);
}

bool wt_surroundings_get_position(const cJSON *chosen, double *latitude, double *longitude)
{
    return read_position(wt_json_text(chosen, "geolocation"), latitude, longitude);
}

bool wt_surroundings_get_start_time(const cJSON *chosen, double *time_ms)
{
    /* A time with no offset is what the page's own zone shows. */
    const char *name = wt_json_string(chosen, "timezone");
    g_autoptr(GTimeZone) zone = name ? g_time_zone_new_identifier(name) : NULL;
    zone = zone ? zone : g_time_zone_new_local();
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(wt_json_text(chosen, "clock"), zone);
    if (time)
        *time_ms = (double)g_date_time_to_unix(time) * 1000 +
                   floor(g_date_time_get_microsecond(time) / 1000.0);
    return time != NULL;
}
