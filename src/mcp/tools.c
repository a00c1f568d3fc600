#include "mcp/tools.h"

#include "base/list.h"
#include "base/text.h"

/* Models refuse larger pictures; the report still has them. */
#define IMAGE_LIMIT ((gsize)3500 * 1000)

static char *tool_name(const WtCommand *command)
{
    return g_strdelimit(g_strdup(command->name), " ", '_');
}

const WtCommand *wt_tools_find(const char *name)
{
    for (const WtCommand *const *row = wt_commands; *row; row++) {
        g_autofree char *own = tool_name(*row);
        if ((*row)->flags & WT_CMD_MCP_TOOL && g_str_equal(own, name))
            return *row;
    }
    return NULL;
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
    if (g_hash_table_add(described, (void *)option))
        wt_json_set(schema, "{description:%s}", option->help);
    return schema;
}

static cJSON *describe_tool(const WtCommand *command, GHashTable *described)
{
    cJSON *properties = cJSON_CreateObject();
    const char *operand = operand_parameter(command);
    if (operand)
        cJSON_AddItemToObject(properties, operand, strings_schema(command->max_operands != 1));
    g_autoptr(GPtrArray) options = wt_command_list_options(command);
    WT_EACH(const WtOption, option, options)
        if (option->common && !wt_json_get(properties, option->name))
            cJSON_AddItemToObject(properties, option->name, option_schema(option, described));
    g_autofree char *name = tool_name(command);
    return wt_json_new("{name:%s,description:%s,inputSchema:{type:'object',properties:%J,"
                       "required?:%J,additionalProperties:true}}",
                       name, command->summary, properties,
                       command->min_operands ? wt_json_new("[%s]", operand) : NULL);
}

cJSON *wt_tools_list(void)
{
    cJSON *tools = cJSON_CreateArray();
    g_autoptr(GHashTable) described = g_hash_table_new(NULL, NULL);
    const WtCommand *first = wt_tools_find("inspect");
    if (first)
        cJSON_AddItemToArray(tools, describe_tool(first, described));
    for (const WtCommand *const *row = wt_commands; *row; row++)
        if ((*row)->flags & WT_CMD_MCP_TOOL && *row != first)
            cJSON_AddItemToArray(tools, describe_tool(*row, described));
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
        if (cJSON_IsNull(value))
            continue;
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

cJSON *wt_tools_call(const WtCommand *command, const cJSON *arguments)
{
    g_autoptr(GError) error = NULL;
    g_auto(WtOutcome) outcome = { 0 };
    g_auto(GStrv) words = to_words(command, arguments, &error);
    if (words)
        wt_command_call(command, (const char *const *)words, &outcome, &error);
    g_autofree char *text = outcome_text(&outcome, error, wt_json_true(arguments, "json"));
    /* impact exits with 0 so as not to stop a push, but an agent must see that it failed. */
    bool failed = error || outcome.status != WT_EXIT_PASS ||
                  (wt_json_is(outcome.json, "kind", "impact") && !wt_json_true(outcome.json, "ok"));
    cJSON *result = wt_json_new("{content:[{type:'text',text:%s}],isError:%b}", text, failed);
    add_image(wt_json_get(result, "content"), outcome.image);
    return result;
}
