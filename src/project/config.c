#include "project/config.h"

#include "base/deadline.h"
#include "base/text.h"
#include "flow/expectation.h"
#include "flow/policy.h"

#define FIELDS(...) ((const WtField[]){ __VA_ARGS__, { 0 } })

char *wt_config_parse_url(const char *typed, GError **error)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(typed));
    g_autofree char *url = g_strconcat(strstr(trimmed, "://") ? "" : "http://", trimmed, NULL);
    g_autofree char *scheme = NULL;
    g_autofree char *host = NULL;
    if (!g_uri_split_network(url, G_URI_FLAGS_ENCODED, &scheme, &host, NULL, NULL) || !*host ||
        strpbrk(url, " \t\r\n") || !(g_str_equal(scheme, "http") || g_str_equal(scheme, "https"))) {
        wt_fail(error, WT_ERROR_USAGE, "\"%s\" is not an address such as http://localhost:3000",
                trimmed);
        return NULL;
    }
    memcpy(url, scheme, strlen(scheme)); // NOLINT(*-not-null-terminated-result): lowers its case
    while (g_str_has_suffix(url, "/"))
        url[strlen(url) - 1] = '\0';
    return g_steal_pointer(&url);
}

static void trim_strings(cJSON *json)
{
    if (cJSON_IsString(json))
        g_strstrip(json->valuestring);
    /* Spaces in a variable's value may be meant. */
    WT_JSON_EACH(member, json)
        if (g_strcmp0(member->string, "env") != 0 && g_strcmp0(member->string, "variables") != 0)
            trim_strings(member);
}

void wt_config_tidy(cJSON *json)
{
    trim_strings(json);
    WT_JSON_EACH(origin, wt_json_get(json, "allowedOrigins")) {
        g_autofree char *url = wt_config_parse_url(origin->valuestring, NULL);
        cJSON_SetValuestring(origin, url);
    }
}

static bool check_url(const cJSON *value, GError **error)
{
    g_autofree char *url = wt_config_parse_url(value->valuestring, error);
    return url != NULL;
}

static bool check_header(const cJSON *header, GError **error)
{
    const char *token = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "!#$%&'*+-.^_`|~";
    if (!*header->string || header->string[strspn(header->string, token)])
        return wt_fail(error, WT_ERROR_USAGE, "\"%s\" is not a header name", header->string);
    return !strpbrk(header->valuestring, "\r\n") ||
           wt_fail(error, WT_ERROR_USAGE, "the header %s has a line break", header->string);
}

/* An error page or a blank one would satisfy a negative check. */
static bool check_positive(const cJSON *expectation, GError **error)
{
    const char *text = expectation->valuestring + strspn(expectation->valuestring, " \t");
    return !wt_text_after(text, "no-") ||
           wt_fail(error, WT_ERROR_USAGE,
                   "a probe must expect something that only a signed-in user sees, such as "
                   "\"text=Sign out\"");
}

static bool check_allow(const cJSON *rule, GError **error)
{
    g_autoptr(WtPolicy) trial = wt_policy_new();
    return wt_policy_allow(trial, rule->valuestring, error);
}

const WtField wt_field_allow_rule = { .types = WT_FIELD_STRING, .check = check_allow };

static bool check_expectation(const cJSON *item, GError **error)
{
    g_autoptr(WtExpectation) expectation = wt_expectation_parse(item->valuestring, error);
    return expectation != NULL;
}

const WtField wt_field_expectation = { .types = WT_FIELD_STRING, .check = check_expectation };

static const WtField url = { .types = WT_FIELD_STRING, .check = check_url };
static const WtField header = { .types = WT_FIELD_STRING, .check = check_header };

static const WtField device = {
    .types = WT_FIELD_OBJECT,
    .open = true, /* people paste Playwright's descriptors */
    .members = FIELDS(
        { "viewport", WT_FIELD_OBJECT, .required = true,
          .members = FIELDS({ "width", WT_FIELD_INT, .required = true, .min = 1, .max = 10000 },
                            { "height", WT_FIELD_INT, .required = true, .min = 1, .max = 10000 }) },
        { "userAgent", .types = WT_FIELD_STRING },
        { "deviceScaleFactor", WT_FIELD_NUMBER, .min = 0.1, .max = 10 },
        { "isMobile", .types = WT_FIELD_BOOL }, { "hasTouch", .types = WT_FIELD_BOOL }),
};

static const WtField probe[] = {
    { "url", WT_FIELD_STRING, .required = true },
    { "expect", WT_FIELD_STRING, .required = true, .check = check_positive },
    { 0 },
};

static const WtField account[] = {
    { "login", WT_FIELD_STRING, .required = true },
    { "probe", WT_FIELD_OBJECT, .required = true, .members = probe },
    { "email", .types = WT_FIELD_STRING },
    { 0 },
};

static const WtField app[] = {
    { "command", .types = WT_FIELD_STRING },
    { "url", WT_FIELD_STRING, .check = check_url },
    { "reset", .types = WT_FIELD_STRING },
    { "log", .types = WT_FIELD_STRING },
    { "probe", .types = WT_FIELD_BOOL },
    { "disposable", .types = WT_FIELD_BOOL },
    { "cwd", .types = WT_FIELD_STRING },
    { "env", WT_FIELD_OBJECT, .each = &wt_field_string },
    { "timeoutMs", WT_FIELD_INT, .min = 1, .max = WT_HOUR_MS },
    { 0 },
};

static const WtField environment[] = {
    { "baseUrl", WT_FIELD_STRING, .check = check_url },
    { "headers", WT_FIELD_OBJECT, .each = &header },
    { "variables", WT_FIELD_OBJECT, .each = &wt_field_string },
    { 0 },
};

static const WtField timeouts[] = {
    { "gotoMs", WT_FIELD_INT, .min = 1, .max = WT_HOUR_MS },
    { "stepMs", WT_FIELD_INT, .min = 1, .max = WT_HOUR_MS },
    { "settleMs", WT_FIELD_INT, .min = 1, .max = WT_HOUR_MS },
    { "expectMs", WT_FIELD_INT, .min = 1, .max = WT_HOUR_MS },
    { 0 },
};

static const WtField mail[] = {
    { "smtpPort", WT_FIELD_INT, .min = 1, .max = 65535 },
    { "mailpit", WT_FIELD_STRING, .check = check_url },
    { "domain", .types = WT_FIELD_STRING },
    { 0 },
};

static const WtField budgets[] = {
    { "lcpMs", WT_FIELD_NUMBER, .max = WT_HOUR_MS },
    { "cls", WT_FIELD_NUMBER, .max = 100 },
    { "blockingMs", WT_FIELD_NUMBER, .max = WT_HOUR_MS },
    { "bytes", WT_FIELD_INT, .max = G_MAXINT },
    { 0 },
};

static const WtField config[] = {
    { "baseUrl", WT_FIELD_STRING, .check = check_url },
    { "device", .types = WT_FIELD_STRING },
    { "devices", WT_FIELD_OBJECT, .each = &device },
    { "allow", WT_FIELD_ARRAY, .each = &wt_field_allow_rule },
    { "allowedOrigins", WT_FIELD_ARRAY, .each = &url },
    { "testIdAttribute", .types = WT_FIELD_STRING },
    { "timeouts", WT_FIELD_OBJECT, .members = timeouts },
    { "accounts", WT_FIELD_OBJECT,
      .each = &(const WtField){ .types = WT_FIELD_OBJECT, .members = account } },
    { "app", WT_FIELD_OBJECT, .members = app },
    { "environments", WT_FIELD_OBJECT,
      .each = &(const WtField){ .types = WT_FIELD_OBJECT, .members = environment } },
    { "mail", WT_FIELD_OBJECT, .members = mail },
    { "health", WT_FIELD_OBJECT,
      .members = FIELDS({ "budgets", WT_FIELD_OBJECT, .members = budgets }) },
    { 0 },
};

const WtField wt_config_schema = { .types = WT_FIELD_OBJECT, .members = config };
