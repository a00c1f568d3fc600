#include "flow/plan.h"

#include "base/text.h"
#include "flow/action.h"
#include "flow/surroundings.h"

static const char *const sections[] = { "before", "steps", "after", NULL };

static const char *const plan_fields[] = { "requires_auth", "auth_mode", "auth_label", "access",
                                           NULL };

static const char *const journey_fields[] = { "$schema", "description", "url",       "before",
                                              "steps",   "after",       "failOn",    "expectations",
                                              "groups",  "device",      "persistMs", "account",
                                              "session", "quarantined", "allow",     "remote",
                                              "vars",    "examples",    "mask",      NULL };

static bool is_journey_field(const char *key)
{
    for (const WtSurrounding *row = wt_surroundings; row->key; row++)
        if (g_str_equal(row->key, key))
            return true;
    return g_strv_contains(journey_fields, key);
}

char *wt_plan_step_to_text(const cJSON *step, GError **error)
{
    return cJSON_IsString(step) ? g_strdup(step->valuestring) : wt_action_to_text(step, error);
}

static bool uses_plan_parts(const cJSON *file)
{
    for (const char *const *key = plan_fields; *key; key++)
        if (wt_json_get(file, *key))
            return true;
    for (const char *const *key = sections; *key; key++)
        WT_JSON_EACH(step, wt_json_get(file, *key))
            if (cJSON_IsObject(step))
                return true;
    return false;
}

static bool check_choice(const cJSON *plan, const char *key, const char *one, const char *other,
                         GError **error)
{
    return !wt_json_get(plan, key) || wt_json_is(plan, key, one) || wt_json_is(plan, key, other) ||
           wt_fail(error, WT_ERROR_USAGE, "\"%s\" is \"%s\" or \"%s\"", key, one, other);
}

static bool check_plan_fields(const cJSON *plan, GError **error)
{
    if (wt_json_is(plan, "device", "android") || wt_json_is(plan, "device", "ios"))
        return wt_fail(error, WT_ERROR_USAGE,
                       "a plan for an %s app runs only in Beryl's cloud; use: web-tester remote "
                       "runs trigger",
                       wt_json_text(plan, "device"));
    WT_JSON_EACH(item, plan) {
        if (g_strv_contains(plan_fields, item->string) || is_journey_field(item->string))
            continue;
        g_autofree char *hint = wt_text_suggest(item->string, plan_fields);
        g_autofree char *other = wt_text_suggest(item->string, journey_fields);
        return wt_fail(error, WT_ERROR_USAGE, "unknown field \"%s\"%s", item->string,
                       *hint ? hint : other);
    }
    if (wt_json_get(plan, "requires_auth") && !cJSON_IsBool(wt_json_get(plan, "requires_auth")))
        return wt_fail(error, WT_ERROR_USAGE, "\"requires_auth\" is true or false");
    if (wt_json_get(plan, "auth_label") && !*wt_json_text(plan, "auth_label"))
        return wt_fail(error, WT_ERROR_USAGE, "\"auth_label\" is the name of an account");
    return check_choice(plan, "auth_mode", "session", "inline", error) &&
           check_choice(plan, "access", "read", "write", error);
}

static bool translate_section(cJSON *journey, const char *key, GError **error)
{
    const cJSON *steps = wt_json_get(journey, key);
    if (!steps)
        return true;
    if (!cJSON_IsArray(steps))
        return wt_fail(error, WT_ERROR_USAGE, "\"%s\" is a list of steps", key);
    g_autoptr(cJSON) texts = cJSON_CreateArray();
    int number = 0;
    WT_JSON_EACH(step, steps) {
        number++;
        g_autofree char *text = wt_plan_step_to_text(step, error);
        if (text && g_str_equal(key, "after") && wt_json_is(step, "action", "create_account"))
            wt_fail(error, WT_ERROR_USAGE, "create_account would leave an account behind");
        else if (text && wt_json_push(texts, "%s", text))
            continue;
        g_prefix_error(error, "item %d of \"%s\": ", number, key);
        return false;
    }
    return cJSON_ReplaceItemInObjectCaseSensitive(journey, key, g_steal_pointer(&texts));
}

static const char *opening_url(const cJSON *steps)
{
    const cJSON *first = wt_json_first(steps);
    if (cJSON_IsString(first))
        return wt_text_after(first->valuestring, "goto:");
    return wt_json_is(first, "action", "goto") ? wt_json_string(first, "url") : NULL;
}

/* A journey loads its url between `before` and its steps. So where a plan's steps carry on from
 * the page that `before` left, the two become one list. */
static void take_url(cJSON *journey)
{
    cJSON *steps = wt_json_get(journey, "steps");
    if (!opening_url(steps) && wt_json_get(journey, "before")) {
        g_autoptr(cJSON) before = cJSON_DetachItemFromObjectCaseSensitive(journey, "before");
        while (before->child)
            cJSON_InsertItemInArray(steps, 0,
                                    cJSON_DetachItemViaPointer(before, before->child->prev));
    }
    const char *url = opening_url(steps);
    wt_json_set(journey, "{url:%s}", url ? url : "/");
    if (url)
        cJSON_DeleteItemFromArray(steps, 0);
}

static void translate_auth(cJSON *journey, bool whole_plan)
{
    bool required = wt_json_true(journey, "requires_auth");
    const char *label = wt_json_string(journey, "auth_label");
    if (!required && wt_json_get(journey, "account"))
        return;
    if (label || required)
        wt_json_set(journey, "{account:%s}", label ? label : "default");
    bool stated = whole_plan || label || wt_json_get(journey, "requires_auth");
    if (required ? wt_json_is(journey, "auth_mode", "inline")
                 : stated && !wt_json_get(journey, "session"))
        wt_json_set(journey, "{session:false}");
}

static cJSON *copy_used_fields(const cJSON *plan)
{
    cJSON *copy = cJSON_CreateObject();
    WT_JSON_EACH(item, plan) {
        /* These mean something even when false or empty, as "session": false does. */
        bool always_counts =
            is_journey_field(item->string) || g_str_equal(item->string, "requires_auth");
        if (always_counts ? !cJSON_IsNull(item) : !wt_action_is_unset(item))
            cJSON_AddItemToObject(copy, item->string, cJSON_Duplicate(item, true));
    }
    return copy;
}

cJSON *wt_plan_to_journey(const cJSON *file, GError **error)
{
    if (!cJSON_IsObject(file) || !uses_plan_parts(file))
        return cJSON_Duplicate(file, true);
    g_autoptr(cJSON) journey = copy_used_fields(file);
    if (!check_plan_fields(journey, error))
        return NULL;
    for (const char *const *key = sections; *key; key++)
        if (!translate_section(journey, *key, error))
            return NULL;
    bool whole_plan = !wt_json_get(journey, "url");
    if (whole_plan && !wt_json_first(wt_json_get(journey, "steps"))) {
        wt_fail(error, WT_ERROR_USAGE, "a plan needs \"steps\"");
        return NULL;
    }
    if (whole_plan)
        take_url(journey);
    translate_auth(journey, whole_plan);
    const char *surface = wt_text_after(wt_json_text(journey, "device"), "web-");
    if (surface)
        wt_json_set(journey, "{device:%s}", surface);
    for (const char *const *key = plan_fields; *key; key++)
        cJSON_DeleteItemFromObjectCaseSensitive(journey, *key);
    return g_steal_pointer(&journey);
}

typedef struct {
    WtPlanUse use;
    GString *refused;
} Conversion;

/* The step that says the same in words that have an object form; "" for one that Beryl needs not
 * be told. The first row that matches counts. */
static char *reword(const char *text)
{
    static const char *const rows[][2] = {
        { "^(try:)?(settle(:\\d+)?|wait:(load|domcontentloaded|networkidle))$", "" },
        { "^(try:)?wait:url-contains:(.*?)(@\\d+)?$", "\\1expect:url=\\2" },
        { "^(try:)?wait:(?!\\d+$|js:|url-stable)(.*)", "\\1expect:selector=\\2" },
        { "^(try:)?expect:text=", "\\1expect:selector=text=" },
        { "^(try:)?expect:no-text=", "\\1expect:no-selector=text=" },
        { "^(try:)?expect:count=(.*)=0$", "\\1expect:no-selector=\\2" },
        { "^(try:)?click:nth=(\\d+):(.*)", "\\1click:\\3 >> nth=\\2" },
        { "^(try:)?react-fill:", "\\1fill:" },
        { "^(try:)?(screenshot(-full)?|outline|text|look|styles)(:.*)?$", "" },
    };
    g_autofree char *trimmed = g_strstrip(g_strdup(text));
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(GRegex) regex = g_regex_new(rows[i][0], G_REGEX_DOTALL, 0, NULL);
        if (g_regex_match(regex, trimmed, 0, NULL))
            return g_regex_replace(regex, trimmed, -1, 0, rows[i][1], 0, NULL);
    }
    return g_steal_pointer(&trimmed);
}

static const char *why_not_sendable(const Conversion *conversion, const cJSON *step)
{
    if (conversion->use == WT_PLAN_EXACT && !wt_action_is_published(step))
        return "Beryl does not publish how to write it";
    if (conversion->use == WT_PLAN_EXACT &&
        g_regex_match_simple(
            "(^|>>)\\s*(label|placeholder|testid)=", wt_json_text(step, "selector"), 0, 0))
        return "label=, placeholder= and testid= exist only here; use role= or CSS";
    return NULL;
}

/* The step's verb and selector: a value may be a password. */
static void refuse(Conversion *conversion, const char *text, const char *reason)
{
    bool has_values =
        g_regex_match_simple("^(try:)?(fill|react-fill|type|use|api|dialog):", text, 0, 0);
    g_autofree char *head = g_strndup(text, has_values ? strcspn(text, "={") : strlen(text));
    g_autofree char *line = wt_text_line(head, 80);
    g_string_append_printf(conversion->refused, "\n  %s%s: %s", line,
                           strlen(head) < strlen(text) ? "…" : "", reason);
}

static bool check_placeholders(Conversion *conversion, const char *text)
{
    if (conversion->use != WT_PLAN_EXACT ||
        !g_regex_match_simple("\\{\\{\\s*(secret|env|totp)\\.", text, 0, 0))
        return true;
    refuse(conversion, text,
           "{{secret.…}}, {{totp.…}} and {{env.…}} exist only here; Beryl has {{login_email}} and "
           "{{login_password}}");
    return false;
}

static void convert_text(Conversion *conversion, cJSON *steps, const char *text)
{
    g_autofree char *words = reword(text);
    if (!*words || !check_placeholders(conversion, text))
        return;
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) step = wt_action_from_text(words, &error);
    const char *reason = step ? why_not_sendable(conversion, step) : error->message;
    if (reason)
        refuse(conversion, text, reason);
    else
        cJSON_AddItemToArray(steps, g_steal_pointer(&step));
}

static cJSON *convert_section(Conversion *conversion, const cJSON *file, const char *key)
{
    cJSON *steps = cJSON_CreateArray();
    const char *url = wt_json_string(file, "url");
    const cJSON *own = wt_json_get(file, key);
    bool needs_page = g_str_equal(key, "before") && wt_json_first(own) && !opening_url(own);
    if (url && (needs_page || g_str_equal(key, "steps")) && check_placeholders(conversion, url))
        wt_json_push(steps, "{action:'goto',url:%s}", url);
    WT_JSON_EACH(step, own) {
        g_autofree char *text = wt_plan_step_to_text(step, NULL);
        if (cJSON_IsString(step))
            convert_text(conversion, steps, text);
        else if (check_placeholders(conversion, text))
            wt_json_push(steps, "%j", step);
    }
    WT_JSON_EACH(check, g_str_equal(key, "steps") ? wt_json_get(file, "expectations") : NULL) {
        g_autofree char *text = g_strconcat("expect:", cJSON_GetStringValue(check), NULL);
        convert_text(conversion, steps, text);
    }
    return steps;
}

static void convert_settings(Conversion *conversion, cJSON *plan, const cJSON *file)
{
    WT_JSON_EACH(item, file)
        if (!cJSON_IsNull(item) &&
            (g_strv_contains(plan_fields, item->string) || g_str_equal(item->string, "device")))
            cJSON_AddItemToObject(plan, item->string, cJSON_Duplicate(item, true));
    const char *device = wt_json_string(file, "device");
    if (device && !g_regex_match_simple("^(web-)?(desktop|tablet|mobile)$", device, 0, 0))
        refuse(conversion, device, "Beryl's devices are desktop, tablet and mobile");
    if (wt_json_first(wt_json_get(file, "vars")) || wt_json_first(wt_json_get(file, "examples")))
        refuse(conversion, "vars and examples", "a plan has no values of its own");
    if (wt_json_number(file, "persistMs") > 0)
        refuse(conversion, "persistMs", "Beryl checks each expectation once");
    g_autoptr(cJSON) surroundings = wt_surroundings_choose(file, NULL, NULL);
    WT_JSON_EACH(setting, surroundings)
        refuse(conversion, setting->string, "a plan has no such setting");
    const char *account = wt_json_string(file, "account");
    if (!account)
        return;
    bool signed_out = cJSON_IsFalse(wt_json_get(file, "session"));
    wt_json_set(plan, "{requires_auth:true,auth_mode:%s,auth_label?:%s}",
                signed_out ? "inline" : "session",
                g_str_equal(account, "default") ? NULL : account);
}

cJSON *wt_plan_from_journey(const cJSON *file, WtPlanUse use, GError **error)
{
    g_autoptr(GString) refused = g_string_new(NULL);
    Conversion conversion = { use, refused };
    g_autoptr(cJSON) plan = cJSON_CreateObject();
    convert_settings(&conversion, plan, file);
    for (const char *const *key = sections; *key; key++) {
        g_autoptr(cJSON) steps = convert_section(&conversion, file, *key);
        if (steps->child)
            cJSON_AddItemToObject(plan, *key, g_steal_pointer(&steps));
    }
    if (!refused->len)
        return g_steal_pointer(&plan);
    wt_fail(error, WT_ERROR_USAGE, "these have no Beryl form:%s", refused->str);
    return NULL;
}
