#include "flow/action.h"

#include "base/text.h"
#include "flow/selector.h"
#include "flow/selector_end.h"

#include <math.h>

#define DAY_SECONDS 86400

typedef enum {
    TEXT,
    SELECTOR,
    VALUE, /* may be empty, or a number */
    NAME,
    INBOX,
    EXTRACT,
    SECONDS,
    SWITCH,
    SELECTORS,
} FieldType;

/* A field with no flag is part of VERB:FIRST=SECOND; the others follow as " --flag VALUE". */
typedef struct {
    const char *key;
    FieldType type;
    const char *flag;
    const char *alias;
    bool omissible;
    bool local; /* an addition of ours, which Beryl would not know */
} Field;

typedef struct {
    const char *action;
    const char *kind;
    const char *prefix;
    Field fields[8];
    bool unpublished; /* Beryl describes it, but not how it is spelt */
} Form;

// clang-format off
#define ON { .key = "selector", .type = SELECTOR }
#define AS { .key = "capture_as", .type = NAME }

static const Form forms[] = {
    { "goto", .prefix = "goto:", .fields = { { .key = "url" } } },
    { "click", .prefix = "click:", .fields = { ON } },
    { "check", .prefix = "check:", .fields = { ON } },
    { "uncheck", .prefix = "uncheck:", .fields = { ON } },
    { "fill", .prefix = "fill:", .fields = { ON, { .key = "value", .type = VALUE } } },
    { "select", .prefix = "select:",
      .fields = { ON, { .key = "option", .type = VALUE, .alias = "value" } } },
    { "upload", .prefix = "upload:", .fields = { ON, { .key = "value", .alias = "file" } },
      .unpublished = true },
    { "capture_text", .prefix = "capture-text:", .fields = { AS, ON } },
    { "capture_value", .prefix = "capture-value:", .fields = { AS, ON } },
    { "expect", "visible", "expect:selector=", .fields = { ON } },
    { "expect", "hidden", "expect:no-selector=", .fields = { ON } },
    { "expect", "gone", "expect:gone=", .fields = { ON } },
    { "expect", "have_value", "expect:value=", .fields = { ON, { .key = "value", .type = VALUE } } },
    { "expect", "count", "expect:count=",
      .fields = { ON, { .key = "count", .type = VALUE, .alias = "value" } }, .unpublished = true },
    { "expect", "url", "expect:url=", .fields = { { .key = "url", .alias = "value" } },
      .unpublished = true },
    { "sign_in_as", .prefix = "sign-in-as:", .fields = { { .key = "account" } } },
    { "create_account", .prefix = "create-account:",
      .fields = { { .key = "value", .type = INBOX, .omissible = true } } },
    { "wait_until", .prefix = "wait-until:", .fields = {
        ON,
        { "deadline_s", SECONDS, .flag = "deadline" },
        { "every_s", SECONDS, .flag = "every" },
        { "reload", SWITCH, .flag = "reload" },
        { "fail_on", SELECTORS, .flag = "fail-on" } } },
    { "await_email", .prefix = "await-email:", .fields = {
        { .key = "extract", .type = EXTRACT, .omissible = true },
        { "capture_as", NAME, .flag = "as" },
        { "recipient", TEXT, .flag = "to" },
        { "subject_contains", TEXT, .flag = "subject", .local = true },
        { "from_contains", TEXT, .flag = "from", .local = true },
        { "link_contains", TEXT, .flag = "link", .local = true },
        { "deadline_s", SECONDS, .flag = "deadline", .local = true } } },
};
// clang-format on

static const char *const cloud_actions[] = { "launch", "third_party_authorize", "await_third_party",
                                             "send_third_party", NULL };

/* A step string is trimmed, so a value's last blank is written as a placeholder. */
static const char *const blanks[][2] = { { " ", "{{space}}" },
                                         { "\t", "{{tab}}" },
                                         { "\n", "{{newline}}" } };

const char *wt_action_blank(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(blanks); i++)
        if (g_strcmp0(wt_text_after(blanks[i][1] + 2, name), "}}") == 0)
            return blanks[i][0];
    return NULL;
}

int wt_action_inbox_number(const char *handle)
{
    if (!g_regex_match_simple("^(\\{\\{\\s*)?inbox_address(_[2-9])?(?(1)\\s*\\}\\})\\z", handle, 0,
                              0))
        return 0;
    const char *digit = strpbrk(handle, "23456789");
    return digit ? *digit - '0' : 1;
}

static const Field *find_field(const Form *form, const char *key)
{
    for (const Field *field = form->fields; field->key; field++)
        if (g_str_equal(field->key, key) || g_strcmp0(field->alias, key) == 0)
            return field;
    return NULL;
}

static const Form *find_form(const cJSON *step, GError **error)
{
    g_autofree char *action = g_strstrip(g_ascii_strdown(wt_json_text(step, "action"), -1));
    g_autofree char *kind = g_strstrip(g_ascii_strdown(wt_json_text(step, "expect_kind"), -1));
    if (!*action) {
        wt_fail(error, WT_ERROR_USAGE, "a step is a string, or an object with an \"action\"");
        return NULL;
    }
    bool is_expect = g_str_equal(action, "expect");
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    for (const Form *form = forms; form < forms + G_N_ELEMENTS(forms); form++) {
        if (g_str_equal(form->action, action) && (!is_expect || g_str_equal(form->kind, kind)))
            return form;
        const char *name = is_expect ? form->kind : form->action;
        if (name && !g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
            g_ptr_array_add(names, (char *)name);
    }
    g_autofree char *known = g_strjoinv(", ", (char **)names->pdata);
    if (g_strv_contains(cloud_actions, action))
        wt_fail(error, WT_ERROR_USAGE,
                "action \"%s\" runs only in Beryl's cloud; use: web-tester remote runs trigger",
                action);
    else if (is_expect && !*kind)
        wt_fail(error, WT_ERROR_USAGE, "expect needs an \"expect_kind\": %s", known);
    else
        wt_fail(error, WT_ERROR_USAGE, "unknown %s \"%s\"; those that run here are %s",
                is_expect ? "expect_kind" : "action",
                wt_json_text(step, is_expect ? "expect_kind" : "action"), known);
    return NULL;
}

static bool is_words(const cJSON *value)
{
    return cJSON_IsString(value) && value->valuestring[strspn(value->valuestring, " \t\r\n")];
}

/* What a value that does not suit its type should have been, or NULL. */
static const char *misfit(FieldType type, const cJSON *value)
{
    const char *text = cJSON_IsString(value) ? value->valuestring : "";
    switch (type) {
    case VALUE:
        return cJSON_IsString(value) || cJSON_IsNumber(value) ? NULL : "a string";
    case NAME:
        return g_regex_match_simple("^[A-Za-z_]\\w*\\z", text, 0, 0)
                   ? NULL
                   : "a name of letters, digits and _";
    case INBOX:
        return wt_action_inbox_number(text) ? NULL : "{{inbox_address}}, or one of _2 to _9";
    case EXTRACT:
        return g_str_equal(text, "link") || g_str_equal(text, "code") ? NULL : "link or code";
    case SECONDS:
        return cJSON_IsNumber(value) && value->valuedouble > 0 && value->valuedouble <= DAY_SECONDS
                   ? NULL
                   : "seconds, above 0 and at most 86400";
    case SWITCH:
        return cJSON_IsBool(value) ? NULL : "true or false";
    case SELECTORS:
        WT_JSON_EACH(item, value)
            if (!is_words(item))
                return "a list of selectors";
        return cJSON_IsArray(value) ? NULL : "a list of selectors";
    default:
        return is_words(value) ? NULL : "a string that is not empty";
    }
}

/* Stored plans spell an unused field as null. */
static const cJSON *field_value(const cJSON *step, const Field *field)
{
    const cJSON *value = wt_json_get(step, field->key);
    if ((!value || cJSON_IsNull(value)) && field->alias)
        value = wt_json_get(step, field->alias);
    return cJSON_IsNull(value) ? NULL : value;
}

static bool check_fields(const Form *form, const cJSON *step, GError **error)
{
    WT_JSON_EACH(item, step) {
        if (cJSON_IsNull(item) || g_str_equal(item->string, "action") ||
            (form->kind && g_str_equal(item->string, "expect_kind")))
            continue;
        static const Field optional = { .key = "optional", .type = SWITCH };
        bool is_optional = g_str_equal(item->string, optional.key);
        const Field *field = is_optional ? &optional : find_field(form, item->string);
        if (!field)
            return wt_fail(error, WT_ERROR_USAGE, "unknown field \"%s\" for %s", item->string,
                           form->kind ? form->kind : form->action);
        if (field_value(step, field) != item)
            return wt_fail(error, WT_ERROR_USAGE, "%s has \"%s\" twice", form->action, field->key);
        const char *wanted = misfit(field->type, item);
        if (wanted)
            return wt_fail(error, WT_ERROR_USAGE, "\"%s\" of %s takes %s", item->string,
                           form->action, wanted);
    }
    for (const Field *field = form->fields; field->key; field++)
        if (!field->flag && !field->omissible && !field_value(step, field))
            return wt_fail(error, WT_ERROR_USAGE, "%s needs \"%s\"", form->action, field->key);
    if (find_field(form, "extract") && wt_json_string(step, "capture_as") &&
        !wt_json_string(step, "extract"))
        return wt_fail(error, WT_ERROR_USAGE, "await_email must extract a link or a code to keep");
    return true;
}

/* Where the next " --flag" of the form starts, and which it is. */
static const char *find_flag(const Form *form, const char *text, const Field **found)
{
    for (const char *at = text; (at = strstr(at, "--")); at++) {
        if (at > text && !g_ascii_isspace(at[-1]))
            continue;
        for (const Field *field = form->fields; field->key; field++) {
            const char *rest = field->flag ? wt_text_after(at + 2, field->flag) : NULL;
            if (rest && (!*rest || *rest == '=' || g_ascii_isspace(*rest))) {
                *found = field;
                return at;
            }
        }
    }
    return NULL;
}

static char *print_value(const Field *field, const cJSON *value)
{
    if (!cJSON_IsString(value))
        return wt_json_print(value);
    GString *text = g_string_new(value->valuestring);
    for (size_t i = 0; field->type == VALUE && i < G_N_ELEMENTS(blanks); i++)
        if (g_str_has_suffix(text->str, blanks[i][0]))
            g_string_append(g_string_truncate(text, text->len - 1), blanks[i][1]);
    char *printed = g_string_free(text, FALSE);
    if (field->type == INBOX)
        g_strdelimit(printed, "{}", ' ');
    return field->type == VALUE ? printed : g_strstrip(printed);
}

static bool append_value(GString *text, const Form *form, const Field *field, const cJSON *value,
                         GError **error)
{
    g_autofree char *printed = print_value(field, value);
    const Field *flag;
    if (find_flag(form, printed, &flag))
        return wt_fail(error, WT_ERROR_USAGE, "\"%s\" of %s cannot hold \" --%s\"", field->key,
                       form->action, flag->flag);
    bool value_follows = field->type == SELECTOR && field[1].key && !field[1].flag;
    g_autofree char *fenced =
        value_follows ? wt_selector_quote_end(printed, error) : g_strdup(printed);
    if (!fenced)
        return false;
    if (field->flag)
        g_string_append_printf(text, " --%s ", field->flag);
    else if (field != form->fields)
        g_string_append_c(text, '=');
    g_string_append(text, fenced);
    return true;
}

bool wt_action_is_unset(const cJSON *value)
{
    bool is_list = cJSON_IsArray(value) || cJSON_IsObject(value);
    return cJSON_IsNull(value) || cJSON_IsFalse(value) || (is_list && !value->child) ||
           (cJSON_IsString(value) && !*value->valuestring);
}

/* Whether a step would lack a required value without this member, such as the "" of a fill. */
static bool is_required(const Form *form, const cJSON *step, const cJSON *member)
{
    const Field *field = find_field(form, member->string);
    if (!field || field->flag || field->omissible)
        return false;
    const char *other_key = g_str_equal(field->key, member->string) ? field->alias : field->key;
    const cJSON *other = other_key ? wt_json_get(step, other_key) : NULL;
    return !other ||
           (wt_action_is_unset(other) && (cJSON_IsNull(other) || other_key == field->alias));
}

/* A stored step may have the fields of every action, with the unused ones at their defaults. */
static cJSON *copy_used_fields(const Form *form, const cJSON *step)
{
    cJSON *copy = cJSON_CreateObject();
    WT_JSON_EACH(member, step) {
        bool is_others_zero =
            cJSON_IsNumber(member) && member->valuedouble == 0 && !find_field(form, member->string);
        if (is_required(form, step, member) || !(wt_action_is_unset(member) || is_others_zero))
            cJSON_AddItemToObject(copy, member->string, cJSON_Duplicate(member, true));
    }
    return copy;
}

char *wt_action_to_text(const cJSON *stored, GError **error)
{
    const Form *form = find_form(stored, error);
    g_autoptr(cJSON) step = form ? copy_used_fields(form, stored) : NULL;
    if (!form || !check_fields(form, step, error))
        return NULL;
    g_autoptr(GString) text = g_string_new(wt_json_true(step, "optional") ? "try:" : "");
    g_string_append(text, form->prefix);
    size_t bare = text->len;
    for (const Field *field = form->fields; field->key; field++) {
        const cJSON *value = field_value(step, field);
        if (field->type == SELECTORS) {
            WT_JSON_EACH(item, value)
                if (!append_value(text, form, field, item, error))
                    return NULL;
        } else if (field->type == SWITCH) {
            if (cJSON_IsTrue(value))
                g_string_append_printf(text, " --%s", field->flag);
        } else if (value && !append_value(text, form, field, value, error)) {
            return NULL;
        }
    }
    return g_strndup(text->str, text->len - (text->len == bare));
}

static cJSON *parse_value(const Field *field, const char *start, const char *end)
{
    g_autofree char *text = g_strndup(start, end - start);
    for (size_t i = 0; field->type == VALUE && i < G_N_ELEMENTS(blanks); i++)
        if (g_str_has_suffix(text, blanks[i][1]))
            g_strlcpy(text + strlen(text) - strlen(blanks[i][1]), blanks[i][0], 2);
    if (field->type != VALUE)
        g_strstrip(text);
    char *rest;
    double number = g_ascii_strtod(text, &rest);
    if (field->type == SECONDS && *text && !*rest && isfinite(number))
        return cJSON_CreateNumber(number);
    if (field->type == SWITCH && !*text)
        return cJSON_CreateTrue();
    if (field->type == INBOX && *text != '{') {
        g_autofree char *handle = g_strdup_printf("{{%s}}", text);
        return wt_json_new("%s", handle);
    }
    return wt_json_new("%s", text);
}

static void parse_head(cJSON *step, const Form *form, const char *head)
{
    const Field *first = form->fields;
    const char *end = head + strlen(head);
    const char *split = NULL;
    if (first[1].key && !first[1].flag)
        split = first->type == SELECTOR ? wt_selector_find_end(head) : strchr(head, '=');
    if (head[strspn(head, " \t")])
        cJSON_AddItemToObject(step, first->key, parse_value(first, head, split ? split : end));
    if (split)
        cJSON_AddItemToObject(step, first[1].key, parse_value(first + 1, split + 1, end));
}

static void parse_fields(cJSON *step, const Form *form, const char *text)
{
    const Field *next = NULL;
    const char *at = find_flag(form, text, &next);
    g_autofree char *head = at ? g_strndup(text, at - text) : g_strdup(text);
    parse_head(step, form, head);
    while (at) {
        const Field *field = next;
        const char *start = at + 2 + strlen(field->flag);
        at = find_flag(form, start, &next);
        cJSON *value = parse_value(field, start + (*start == '='), at ? at : start + strlen(start));
        if (field->type == SELECTORS)
            cJSON_AddItemToArray(wt_json_ensure_array(step, field->key), value);
        else
            cJSON_AddItemToObject(step, field->key, value);
    }
}

/* A slip in a flag would become part of a selector, and be found only at the deadline. */
static bool check_flags(const Form *form, const char *text, GError **error)
{
    const char *names[G_N_ELEMENTS(form->fields)] = { NULL };
    size_t count = 0;
    for (const Field *field = form->fields; field->key; field++)
        if (field->flag)
            names[count++] = field->flag;
    for (const char *at = text; count && (at = strstr(at, "--")); at += 2) {
        g_autofree char *word = g_strndup(at + 2, strcspn(at + 2, " \t\n="));
        bool starts = at == text || g_ascii_isspace(at[-1]);
        const char *nearest = starts && strlen(word) > 2 ? wt_text_nearest(word, names) : NULL;
        if (nearest && !g_strv_contains(names, word))
            return wt_fail(error, WT_ERROR_USAGE, "--%s looks like a slip for --%s", word, nearest);
    }
    return true;
}

/* What follows the form's prefix, whose ":" may be left out when nothing is next. */
static const char *after_prefix(const Form *form, const char *text)
{
    size_t length = strlen(form->prefix) - 1;
    if (strncmp(text, form->prefix, length) != 0)
        return NULL;
    if (text[length] == form->prefix[length])
        return text + length + 1;
    return text[length] ? NULL : text + length;
}

cJSON *wt_action_from_text(const char *text, GError **error)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(text));
    const char *tried = wt_text_after(trimmed, "try:");
    for (const Form *form = forms; form < forms + G_N_ELEMENTS(forms); form++) {
        const char *rest = after_prefix(form, tried ? tried + strspn(tried, " ") : trimmed);
        if (!rest)
            continue;
        g_autoptr(cJSON) step =
            wt_json_new("{action:%s,expect_kind?:%s}", form->action, form->kind);
        parse_fields(step, form, rest);
        if (tried)
            wt_json_set(step, "{optional:true}");
        bool valid = check_flags(form, rest, error) && check_fields(form, step, error);
        return valid ? g_steal_pointer(&step) : NULL;
    }
    wt_fail(error, WT_ERROR_USAGE, "Beryl has no such step");
    return NULL;
}

cJSON *wt_action_parse(const char *verb, const char *argument, GError **error)
{
    g_autofree char *text = g_strconcat(verb, ":", argument, NULL);
    return wt_action_from_text(text, error);
}

bool wt_action_is_published(const cJSON *step)
{
    const Form *form = find_form(step, NULL);
    if (!form)
        return false;
    for (const Field *field = form->fields; field->key; field++)
        if (field->local && field_value(step, field))
            return false;
    return !form->unpublished;
}
