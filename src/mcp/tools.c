#include "mcp/tools.h"

#include "base/list.h"
#include "base/text.h"

#include <errno.h>
#include <glib/gstdio.h>

/* Models refuse larger pictures; the report still has them. */
#define IMAGE_LIMIT ((gsize)3500 * 1000)
#define MOST_IMAGES 3

/* Parameters that are no flags. Some clients refuse a parameter that is not listed, and the list
 * has no room for every flag, so the first of these takes any. */
#define FLAGS "flags"
#define FOLDER "folder"
#define ACTION "action"

static bool is_action(const WtCommand *command)
{
    return command->flags & WT_CMD_MCP_ACTION;
}

static char *tool_name(const WtCommand *command)
{
    if (is_action(command))
        return g_strndup(command->name, strcspn(command->name, " "));
    return g_strdelimit(g_strdup(command->name), " ", '_');
}

static bool serves_tool(const WtCommand *command, const char *name)
{
    g_autofree char *own = tool_name(command);
    return command->flags & (WT_CMD_MCP_TOOL | WT_CMD_MCP_ACTION) && g_str_equal(own, name);
}

const WtCommand *wt_tools_find(const char *name)
{
    for (const WtCommand *const *row = wt_commands; *row; row++)
        if (serves_tool(*row, name))
            return *row;
    return NULL;
}

/* The commands that are actions of the same tool as first. The caller frees the array. */
static GPtrArray *list_actions(const WtCommand *first)
{
    g_autofree char *name = tool_name(first);
    GPtrArray *actions = g_ptr_array_new();
    for (const WtCommand *const *row = wt_commands; *row; row++)
        if (is_action(*row) && serves_tool(*row, name))
            g_ptr_array_add(actions, (void *)*row);
    return actions;
}

static const char *get_action(const WtCommand *command)
{
    return strchr(command->name, ' ') + 1;
}

static const char *operand_parameter(const WtCommand *command)
{
    if (!command->max_operands)
        return NULL;
    return command->operand_name ? command->operand_name : "name";
}

static cJSON *strings_schema(bool many)
{
    return wt_json_new(many ? "{type:'array',items:{type:'string'}}" : "{type:'string'}");
}

/* A flag's help without the default or the remark that ends it. The tool `help` has all of it. */
static char *shorten_help(const char *help)
{
    g_auto(GStrv) parts = g_regex_split_simple("; | \\(", help, 0, 0);
    return g_strdup(parts[0]);
}

/* The list is read into every conversation, so a flag that tools share is described once. */
static cJSON *option_schema(const WtOption *option, GHashTable *described)
{
    cJSON *schema = strings_schema(option->type == WT_OPT_LIST);
    if (option->type == WT_OPT_SWITCH || option->type == WT_OPT_INT)
        wt_json_set(schema, "{type:%s}", option->type == WT_OPT_INT ? "integer" : "boolean");
    if (option->choices && option->type == WT_OPT_STRING) {
        g_auto(GStrv) choices = g_strsplit(option->choices, "|", 0);
        for (char **choice = choices; *choice; choice++)
            wt_json_push(wt_json_ensure_array(schema, "enum"), "%s", *choice);
    }
    g_autofree char *help = shorten_help(option->help);
    if (g_hash_table_add(described, (void *)option))
        wt_json_set(schema, "{description:%s}", help);
    return schema;
}

static void add_flags(cJSON *properties, const WtCommand *command, GHashTable *described)
{
    static const WtOption others = { FLAGS, WT_OPT_LIST,
                                     .help = "Other flags that help lists, such as --deep" };
    g_autoptr(GPtrArray) options = wt_command_list_options(command);
    bool has_others = false;
    WT_EACH(const WtOption, option, options) {
        if (option->common && !wt_json_get(properties, option->name))
            cJSON_AddItemToObject(properties, option->name, option_schema(option, described));
        has_others |= !option->common && !g_str_equal(option->name, "json");
    }
    if (has_others && !wt_json_get(properties, FLAGS))
        cJSON_AddItemToObject(properties, FLAGS, option_schema(&others, described));
}

static cJSON *describe_tool(const WtCommand *command, GHashTable *described)
{
    static const WtOption folder = {
        FOLDER, WT_OPT_STRING, .help = "The project's absolute path, if this server runs elsewhere"
    };
    cJSON *properties = cJSON_CreateObject();
    const char *required = command->min_operands ? operand_parameter(command) : NULL;
    if (operand_parameter(command))
        cJSON_AddItemToObject(properties, operand_parameter(command),
                              strings_schema(command->max_operands != 1));
    if (is_action(command)) {
        required = ACTION;
        cJSON *schema = wt_json_new("{type:'string',enum:[]}");
        cJSON_AddItemToObject(properties, ACTION, schema);
        g_autoptr(GPtrArray) actions = list_actions(command);
        WT_EACH(const WtCommand, action, actions) {
            wt_json_push(wt_json_get(schema, "enum"), "%s", get_action(action));
            add_flags(properties, action, described);
        }
    }
    add_flags(properties, command, described);
    cJSON_AddItemToObject(properties, FOLDER, option_schema(&folder, described));
    g_autofree char *name = tool_name(command);
    return wt_json_new(
        "{name:%s,description:%s,inputSchema:{type:'object',properties:%J,required?:%J},"
        "annotations?:%J}",
        name, command->summary, properties, required ? wt_json_new("[%s]", required) : NULL,
        command->flags & WT_CMD_READ_ONLY ? wt_json_new("{readOnlyHint:true}") : NULL);
}

cJSON *wt_tools_list(void)
{
    cJSON *tools = cJSON_CreateArray();
    g_autoptr(GHashTable) described = g_hash_table_new(NULL, NULL);
    /* The descriptions go with the first tool, and this one has the most use. */
    const WtCommand *first = wt_tools_find("inspect");
    cJSON_AddItemToArray(tools, describe_tool(first, described));
    for (const WtCommand *const *row = wt_commands; *row; row++) {
        g_autofree char *name = tool_name(*row);
        if (wt_tools_find(name) == *row && *row != first)
            cJSON_AddItemToArray(tools, describe_tool(*row, described));
    }
    return tools;
}

/* Models also write fail-on as fail_on and failOn. */
static char *flag_name(const char *parameter)
{
    GString *name = g_string_new(NULL);
    for (const char *at = parameter + strspn(parameter, "-"); *at; at++) {
        if (g_ascii_isupper(*at) && name->len && g_ascii_islower(at[-1]))
            g_string_append_c(name, '-');
        g_string_append_c(name, *at == '_' ? '-' : g_ascii_tolower(*at));
    }
    /* And they use the keys of a journey. */
    if (g_str_equal(name->str, "steps"))
        g_string_assign(name, "step");
    if (g_str_equal(name->str, "expectations"))
        g_string_assign(name, "expect");
    return g_string_free(name, FALSE);
}

static const WtOption *find_option(const WtCommand *command, const char *name, GError **error)
{
    g_autoptr(GPtrArray) options = wt_command_list_options(command);
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    if (operand_parameter(command))
        g_ptr_array_add(names, (char *)operand_parameter(command));
    WT_EACH(const WtOption, option, options) {
        if (g_str_equal(option->name, name))
            return option;
        g_ptr_array_add(names, (char *)option->name);
    }
    g_autofree char *hint = wt_text_suggest(name, (const char *const *)names->pdata);
    g_autofree char *all = names->len ? g_strjoinv(", ", (char **)names->pdata) : g_strdup("none");
    wt_fail(error, WT_ERROR_USAGE, "unknown parameter \"%s\"%s%s", name,
            *hint ? hint : "; there are: ", *hint ? "" : all);
    return NULL;
}

/* option is NULL for an operand. */
static bool add_word(GStrvBuilder *words, const WtOption *option, const char *name,
                     const cJSON *value, GError **error)
{
    bool is_switch = option && option->type == WT_OPT_SWITCH;
    if (cJSON_IsBool(value) && (is_switch || (option && option->value_prefix))) {
        g_autofree char *word = g_strconcat("--", name, is_switch ? "" : "=", NULL);
        if (cJSON_IsTrue(value))
            g_strv_builder_add(words, word);
        return true;
    }
    if (is_switch || !(cJSON_IsString(value) || cJSON_IsNumber(value)))
        return wt_fail(error, WT_ERROR_USAGE, "\"%s\" takes %s", name,
                       is_switch ? "true or false" : "a string or a number");
    g_autofree char *text =
        cJSON_IsString(value) ? g_strdup(value->valuestring) : wt_json_print(value);
    g_autofree char *word = option ? g_strconcat("--", name, "=", text, NULL) : g_strdup(text);
    g_strv_builder_add(words, word);
    return true;
}

static bool add_words(GStrvBuilder *words, const WtOption *option, const char *name,
                      const cJSON *value, GError **error)
{
    if (!cJSON_IsArray(value))
        return add_word(words, option, name, value, error);
    if (option && option->type != WT_OPT_LIST && cJSON_GetArraySize(value) > 1)
        return wt_fail(error, WT_ERROR_USAGE, "\"%s\" takes one value, not a list", name);
    WT_JSON_EACH(item, value)
        if (!add_word(words, option, name, item, error))
            return false;
    return true;
}

static GStrv to_words(const WtCommand *command, const cJSON *arguments, GError **error)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    const cJSON *operands = NULL;
    WT_JSON_EACH(value, arguments) {
        g_autofree char *name = flag_name(value->string);
        if (cJSON_IsNull(value) || g_str_equal(value->string, FOLDER) ||
            (is_action(command) && g_str_equal(value->string, ACTION)))
            continue;
        if (g_str_equal(name, FLAGS)) {
            if (!add_words(words, NULL, name, value, error))
                return NULL;
            continue;
        }
        if (g_strcmp0(name, operand_parameter(command)) == 0) {
            operands = value;
            continue;
        }
        const WtOption *option = find_option(command, name, error);
        if (!option || !add_words(words, option, name, value, error))
            return NULL;
    }
    g_strv_builder_add(words, "--");
    if (operands && !add_words(words, NULL, operands->string, operands, error))
        return NULL;
    return g_strv_builder_end(words);
}

static void add_image(cJSON *content, const char *path)
{
    g_autofree char *bytes = NULL;
    gsize size;
    if (!path || !g_file_get_contents(path, &bytes, &size, NULL) || size > IMAGE_LIMIT)
        return;
    g_autofree char *data = g_base64_encode((const guchar *)bytes, size);
    wt_json_push(content, "{type:'image',mimeType:%s,data:%s}",
                 g_str_has_suffix(path, ".png") ? "image/png" : "image/jpeg", data);
}

static char *outcome_text(const WtOutcome *outcome, const GError *error, bool as_json)
{
    if (as_json && outcome->json)
        return wt_json_print(outcome->json);
    g_autofree char *text =
        g_strconcat(outcome->text ? outcome->text->str : "", error ? error->message : NULL, NULL);
    return wt_text_printable(*g_strchomp(text) ? text : "Done.");
}

/* What the last `look` steps saw. Those of a whole visit have been returned by its commands. */
static void add_looks(cJSON *content, const cJSON *result)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    WT_JSON_EACH(step, wt_json_get(result, "parts") ? NULL : wt_json_get(result, "steps"))
        if (wt_json_is(step, "step.kind", "look") && wt_json_string(step, "screenshot"))
            g_ptr_array_add(paths, g_build_filename(wt_json_text(result, "runDir"),
                                                    wt_json_text(step, "screenshot"), NULL));
    for (guint i = paths->len - MIN(paths->len, MOST_IMAGES); i < paths->len; i++)
        add_image(content, paths->pdata[i]);
    WT_JSON_EACH(run, wt_json_get(result, "runs"))
        add_looks(content, run);
}

static const WtCommand *choose_action(const WtCommand *first, const cJSON *arguments,
                                      GError **error)
{
    g_autoptr(GPtrArray) actions = list_actions(first);
    g_autoptr(GString) names = g_string_new(NULL);
    WT_EACH(const WtCommand, action, actions) {
        if (wt_json_is(arguments, ACTION, get_action(action)))
            return action;
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", get_action(action));
    }
    wt_fail(error, WT_ERROR_USAGE, "\"" ACTION "\" takes one of: %s", names->str);
    return NULL;
}

static bool enter_folder(const cJSON *folder, GError **error)
{
    const char *path = cJSON_GetStringValue(folder);
    if (!folder || cJSON_IsNull(folder) || (path && !*path))
        return true;
    if (!path || !g_path_is_absolute(path))
        return wt_fail(error, WT_ERROR_USAGE, "\"" FOLDER "\" takes the project's absolute path");
    return g_chdir(path) == 0 ||
           wt_fail(error, WT_ERROR_USAGE, "cannot work in %s: %s", path, g_strerror(errno));
}

/* Returns whether the call asked for JSON. */
static bool call(const WtCommand *tool, const cJSON *arguments, WtOutcome *outcome, GError **error)
{
    const WtCommand *command = is_action(tool) ? choose_action(tool, arguments, error) : tool;
    g_auto(GStrv) words = command ? to_words(command, arguments, error) : NULL;
    g_autofree char *start = g_get_current_dir();
    if (!words || !enter_folder(wt_json_get(arguments, FOLDER), error))
        return false;
    wt_command_call(command, (const char *const *)words, outcome, error);
    g_chdir(start);
    return g_strv_contains((const char *const *)words, "--json");
}

cJSON *wt_tools_call(const WtCommand *command, const cJSON *arguments)
{
    g_autoptr(GError) error = NULL;
    g_auto(WtOutcome) outcome = { 0 };
    bool as_json = call(command, arguments, &outcome, &error);
    g_autofree char *text = outcome_text(&outcome, error, as_json);
    /* impact exits with 0 so as not to stop a push, but an agent must see that it failed. */
    bool failed = error || outcome.status != WT_EXIT_PASS ||
                  (wt_json_is(outcome.json, "kind", "impact") && !wt_json_true(outcome.json, "ok"));
    cJSON *result = wt_json_new("{content:[{type:'text',text:%s}],isError:%b}", text, failed);
    cJSON *content = wt_json_get(result, "content");
    /* With an error, some clients drop an image, and others give the model its base64 as text. */
    if (!failed)
        add_looks(content, outcome.json);
    else if (outcome.image && !strstr(text, outcome.image))
        wt_json_push(content, "{type:'text',text:%s}", outcome.image);
    return result;
}
