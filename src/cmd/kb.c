#include "cmd/command.h"

#include "base/self.h"
#include "base/text.h"
#include "project/kb.h"

static void list_topics(cJSON *topics, GString *text)
{
    int width = 0;
    WT_JSON_EACH(topic, topics)
        width = MAX(width, (int)strlen(wt_json_text(topic, "name")));
    const char *last_heading = NULL;
    WT_JSON_EACH(topic, topics) {
        const char *heading = wt_json_true(topic, "builtIn") ? "Built in" : "This project";
        if (g_strcmp0(heading, last_heading) != 0)
            g_string_append_printf(text, "%s:\n", heading);
        last_heading = heading;
        g_string_append_printf(
            text, "  %-*s  %s\n", width, wt_json_text(topic, "name"),
            wt_json_text(topic, wt_json_get(topic, "error") ? "error" : "title"));
        cJSON_DeleteItemFromObjectCaseSensitive(topic, "text");
    }
    g_string_append_printf(text, "Read one with: %s kb TOPIC\n", wt_self_get_command());
}

static const cJSON *find_topic(const cJSON *topics, const char *typed, GError **error)
{
    g_autofree char *name =
        g_strndup(typed, strlen(typed) - (g_str_has_suffix(typed, ".md") ? 3 : 0));
    g_autoptr(cJSON) names = cJSON_CreateObject();
    const cJSON *found = NULL;
    WT_JSON_EACH(topic, topics) {
        const char *known = wt_json_text(topic, "name");
        if (g_str_equal(known, name) || (!found && g_ascii_strcasecmp(known, name) == 0))
            found = topic;
        cJSON_AddNullToObject(names, known);
    }
    if (found)
        return found;
    g_autofree char *hint = wt_json_suggest_key(names, name);
    wt_fail(error, WT_ERROR_USAGE, "no topic \"%s\"%s", typed, hint);
    return NULL;
}

static bool run_kb(const WtArgs *args, WtOutcome *outcome, GError **error)
{
    g_autoptr(WtProject) project = wt_project_find();
    g_autoptr(cJSON) topics = wt_kb_list(project);
    const char *typed = wt_args_operands(args)[0];
    if (!typed) {
        list_topics(topics, outcome->text);
        outcome->json = wt_json_new("{topics:%j}", topics);
        return true;
    }
    const cJSON *topic = find_topic(topics, typed, error);
    if (!topic)
        return false;
    const char *text = wt_json_string(topic, "text");
    if (!text)
        return wt_fail(error, WT_ERROR_USAGE, "%s", wt_json_text(topic, "error"));
    g_autofree char *shown = wt_self_respell(text);
    g_string_append_printf(outcome->text, "%s%s", shown, g_str_has_suffix(text, "\n") ? "" : "\n");
    outcome->json = cJSON_Duplicate(topic, true);
    wt_json_set(outcome->json, "{text:%s}", shown);
    return true;
}

const WtCommand wt_command_kb = {
    .name = "kb",
    .summary = "List or print the project's notes and the built-in guide",
    .details = "The project's topics are the Markdown files in .web-tester/instructions/, or in "
               ".web-tester/ if that folder is missing.",
    .example = "kb guide",
    .operands = "[TOPIC]",
    .operand_name = "topic",
    .max_operands = 1,
    .flags = WT_CMD_JSON | WT_CMD_MCP_TOOL | WT_CMD_READ_ONLY,
    .run = run_kb,
};
