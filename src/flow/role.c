#include "flow/role.h"

#include "base/text.h"
#include "flow/literal.h"

static const char *const roles[] = {
    "alert",         "alertdialog",   "application",  "article",
    "banner",        "blockquote",    "button",       "caption",
    "cell",          "checkbox",      "code",         "columnheader",
    "combobox",      "complementary", "contentinfo",  "definition",
    "deletion",      "dialog",        "document",     "emphasis",
    "feed",          "figure",        "form",         "generic",
    "grid",          "gridcell",      "group",        "heading",
    "image",         "img",           "insertion",    "link",
    "list",          "listbox",       "listitem",     "log",
    "main",          "mark",          "marquee",      "math",
    "menu",          "menubar",       "menuitem",     "menuitemcheckbox",
    "menuitemradio", "meter",         "navigation",   "note",
    "option",        "paragraph",     "progressbar",  "radio",
    "radiogroup",    "region",        "row",          "rowgroup",
    "rowheader",     "scrollbar",     "search",       "searchbox",
    "separator",     "slider",        "spinbutton",   "status",
    "strong",        "subscript",     "superscript",  "switch",
    "tab",           "table",         "tablist",      "tabpanel",
    "term",          "textbox",       "time",         "timer",
    "toolbar",       "tooltip",       "tree",         "treegrid",
    "treeitem",      "none",          "presentation", NULL,
};

static const char *const attributes[] = { "name",     "checked",        "disabled",
                                          "expanded", "level",          "pressed",
                                          "selected", "include-hidden", NULL };

static bool check_known(const char *what, const char *name, const char *const *names,
                        GError **error)
{
    if (g_strv_contains(names, name))
        return true;
    g_autofree char *hint = wt_text_suggest(name, names);
    return wt_fail(error, WT_ERROR_USAGE, "unknown %s \"%s\"%s", what, name, hint);
}

static cJSON *parse_name(const char *op, const char *value, GError **error)
{
    if (*value == '/')
        return wt_pattern_parse(value, error);
    const char *end = *value == '"' || *value == '\'' ? wt_literal_skip(value) : NULL;
    g_autofree char *text = end ? wt_literal_unquote(value, end) : g_strdup(value);
    return wt_pattern_new(text, op, end && strpbrk(end, "iI"));
}

bool wt_role_set_attribute(cJSON *part, const char *name, const char *op, const char *value,
                           GError **error)
{
    if (!check_known("role attribute", name, attributes, error))
        return false;
    if (g_str_equal(name, "name")) {
        if (!*value)
            return wt_fail(error, WT_ERROR_USAGE, "name needs a value, as in [name=\"Save\"]");
        cJSON *pattern = parse_name(op, value, error);
        wt_json_set(part, "{name?:%J}", pattern);
        return pattern != NULL;
    }
    g_autofree char *state = wt_literal_restore(*value ? value : "true", WT_LITERAL_TEXT);
    g_strstrip(g_strdelimit(state, "\"'", ' '));
    int level;
    if (g_str_equal(name, "level")
            ? !wt_text_to_int(state, 1, 99, &level)
            : !g_strv_contains((const char *[]){ "true", "false", "mixed", NULL }, state))
        return wt_fail(error, WT_ERROR_USAGE, "[%s] cannot be \"%s\"", name, state);
    if (g_str_equal(name, "include-hidden"))
        wt_json_set(part, "{includeHidden:%b}", *state == 't');
    else
        cJSON_AddStringToObject(wt_json_get(part, "states"), name, state);
    return true;
}

/* Reads one [name=value], and returns what follows it. */
static const char *parse_attribute(const char *at, cJSON *part, GError **error)
{
    const char *op = at + strcspn(at, "*^$=]");
    const char *value = op + strspn(op, "*^$");
    value += *value == '=';
    const char *start = value + strspn(value, " ");
    const char *end = *start && strchr("\"'/", *start) ? wt_literal_skip(start) : start;
    end = end ? strchr(end, ']') : NULL;
    if (*at != '[' || !end) {
        wt_fail(error, WT_ERROR_USAGE, "a role is written role=button[name=\"Save\"]");
        return NULL;
    }
    g_autofree char *name = g_strstrip(g_strndup(at + 1, op - at - 1));
    g_autofree char *op_text = g_strndup(op, value - op);
    g_autofree char *text = g_strstrip(g_strndup(start, end - start));
    return wt_role_set_attribute(part, name, op_text, text, error) ? end + 1 : NULL;
}

bool wt_role_parse(const char *body, cJSON *part, GError **error)
{
    const char *at = body + strcspn(body, "[");
    g_autofree char *typed = g_strstrip(g_ascii_strdown(body, at - body));
    g_autofree char *role = wt_literal_restore(typed, WT_LITERAL_TEXT);
    if (!check_known("role", role, roles, error))
        return false;
    wt_json_set(part, "{role:%s,states:{}}", role);
    while (at && *at)
        at = parse_attribute(at + strspn(at, " "), part, error);
    return at != NULL;
}
