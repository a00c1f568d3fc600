/* The hidden command behind the scripts in templates/completion/. It gets the words typed so far,
 * the unfinished one last, and prints a candidate on each line, with any summary after a tab. The
 * lines ":file" and ":dir" ask the shell to complete a path. */
#include "base/file.h"
#include "base/list.h"
#include "base/text.h"
#include "cmd/reference.h"
#include "flow/device.h"
#include "flow/expectation.h"
#include "flow/policy.h"
#include "project/folders.h"
#include "project/journey.h"
#include "project/kb.h"
#include "project/packs.h"
#include "project/presets.h"
#include "project/secrets.h"

typedef struct {
    GString *out;
    const char *typed;
    const char *kept; /* what comes before each value, such as "--device=" */
    const WtProject *project;
    const cJSON *config; /* NULL if it is broken */
} Offers;

static void offer(const Offers *offers, const char *value, const char *summary)
{
    g_autofree char *word = g_strconcat(offers->kept, value, NULL);
    if (!g_str_has_prefix(word, offers->typed) || strpbrk(word, "\t\n"))
        return;
    g_string_append_printf(offers->out, "%s%s%s\n", word, summary ? "\t" : "",
                           summary ? summary : "");
}

/* Takes over values. */
static void offer_all(const Offers *offers, GStrv values)
{
    for (char **value = values; value && *value; value++)
        offer(offers, *value, NULL);
    g_strfreev(values);
}

static void offer_keys(const Offers *offers, const cJSON *object)
{
    WT_JSON_EACH(member, object)
        if (member->string)
            offer(offers, member->string, NULL);
}

static void offer_grammars(const Offers *offers, const GPtrArray *grammars, char separator)
{
    WT_EACH(const WtGrammar, grammar, grammars) {
        size_t length = strlen(grammar->name);
        bool needs_more = grammar->form[length] == separator;
        g_autofree char *start = g_strndup(grammar->form, length + needs_more);
        offer(offers, start, grammar->summary);
    }
}

/* The word after group in each command's name; the first word if group is "". */
static void offer_commands(const Offers *offers, const char *group)
{
    g_autoptr(GPtrArray) commands = wt_reference_list_commands();
    g_autofree char *previous = NULL;
    WT_EACH(const WtCommand, command, commands) {
        const char *rest = wt_text_after(command->name, group);
        g_autofree char *word = rest ? g_strndup(rest, strcspn(rest, " ")) : NULL;
        if (!word || g_strcmp0(word, previous) == 0)
            continue;
        offer(offers, word, strchr(rest, ' ') ? NULL : command->summary);
        wt_text_set(&previous, word);
    }
}

static void offer_help_topics(const Offers *offers)
{
    offer_commands(offers, "");
    offer(offers, "steps", NULL);
    offer(offers, "expectations", NULL);
}

static void offer_journeys(const Offers *offers)
{
    offer_all(offers, wt_journey_list(offers->project));
}

static void offer_groups(const Offers *offers)
{
    g_autoptr(cJSON) groups = cJSON_CreateObject();
    g_auto(GStrv) names = wt_journey_list(offers->project);
    for (char **name = names; *name; name++) {
        g_autoptr(WtJourney) journey = wt_journey_load(offers->project, *name, NULL);
        WT_JSON_EACH(group, journey ? wt_json_get(journey->flow->extra, "groups") : NULL)
            if (!cJSON_HasObjectItem(groups, group->valuestring))
                cJSON_AddNullToObject(groups, group->valuestring);
    }
    offer_keys(offers, groups);
}

static void offer_presets(const Offers *offers)
{
    offer_all(offers, wt_preset_list(offers->project));
}

static void offer_packs(const Offers *offers)
{
    g_autoptr(WtPacks) packs = wt_packs_load(offers->project, NULL);
    if (packs)
        offer_keys(offers, wt_packs_get_all(packs));
}

static void offer_topics(const Offers *offers)
{
    g_autoptr(cJSON) topics = wt_kb_list(offers->project);
    WT_JSON_EACH(topic, topics)
        offer(offers, wt_json_text(topic, "name"), NULL);
}

static void offer_devices(const Offers *offers)
{
    offer_all(offers, wt_device_list_names(wt_json_get(offers->config, "devices")));
}

static void offer_accounts(const Offers *offers)
{
    offer_keys(offers, wt_json_get(offers->config, "accounts"));
}

static void offer_environments(const Offers *offers)
{
    offer_keys(offers, wt_json_get(offers->config, "environments"));
}

static void offer_steps(const Offers *offers)
{
    offer_grammars(offers, wt_step_kinds_get(), ':');
}

static void offer_expectations(const Offers *offers)
{
    offer_grammars(offers, wt_expectation_kinds_get(), '=');
}

static void offer_kinds(const Offers *offers)
{
    for (size_t i = 0; i < WT_KIND_COUNT; i++)
        offer(offers, wt_kinds[i].name, NULL);
}

static void offer_secrets(const Offers *offers)
{
    offer_all(offers, wt_secret_list(offers->project, NULL));
}

static void offer_runs(const Offers *offers)
{
    g_autofree char *folder = wt_project_runs_path(offers->project);
    g_auto(GStrv) names = wt_file_list(folder, "");
    offer(offers, "last", NULL);
    for (char **name = names; *name; name++)
        if (**name != '.')
            offer(offers, *name, NULL);
}

/* A row serves its name in the plural too. */
static const struct {
    const char *name;
    void (*offer)(const Offers *offers);
} sources[] = {
    { "account", offer_accounts },
    { "command", offer_help_topics },
    { "device", offer_devices },
    { "environment", offer_environments },
    { "expectation", offer_expectations },
    { "group", offer_groups },
    { "journey", offer_journeys },
    { "kind", offer_kinds },
    { "name", offer_journeys },
    { "pack", offer_packs },
    { "preset", offer_presets },
    { "run", offer_runs },
    { "secret", offer_secrets },
    { "step", offer_steps },
    { "topic", offer_topics },
};

/* form is a metavar or the operands as help shows them. Either argument may be NULL. */
static void offer_values(const Offers *offers, const char *source, const char *form)
{
    for (size_t i = 0; source && i < G_N_ELEMENTS(sources); i++) {
        const char *rest = wt_text_after(source, sources[i].name);
        if (rest && (!*rest || g_str_equal(rest, "s")))
            sources[i].offer(offers);
    }
    if (!form)
        return;
    if (strstr(form, "FILE"))
        g_string_append(offers->out, ":file\n");
    else if (strstr(form, "DIR"))
        g_string_append(offers->out, ":dir\n");
    else if (g_regex_match_simple("^[a-z0-9_|-]+$", form, 0, 0))
        offer_all(offers, g_strsplit(form, "|", 0));
}

static const WtOption *find_valued_option(const GPtrArray *options, const char *word)
{
    const char *name = wt_text_after(word, "--");
    WT_EACH(const WtOption, option, options)
        if (option->type != WT_OPT_SWITCH && g_strcmp0(name, option->name) == 0)
            return option;
    return NULL;
}

static void offer_flags(const Offers *offers, const GPtrArray *options)
{
    Offers flags = *offers;
    flags.kept = "--";
    WT_EACH(const WtOption, option, options)
        offer(&flags, option->name, option->help);
    offer(&flags, "help", "Describe this command");
}

static void offer_arguments(Offers offers, const WtCommand *command, const char *previous)
{
    g_autoptr(GPtrArray) options = wt_command_list_options(command);
    g_autofree char *flag = g_strndup(offers.typed, strcspn(offers.typed, "="));
    g_autofree char *joined = g_strconcat(flag, "=", NULL);
    const WtOption *option = find_valued_option(options, previous);
    if (*flag == '-' && strchr(offers.typed, '=')) {
        option = find_valued_option(options, flag);
        offers.kept = joined;
    } else if (*flag == '-') {
        offer_flags(&offers, options);
        return;
    }
    /* Unless its row says otherwise, "secret delete" takes a secret. */
    g_autofree char *group = g_strndup(command->name, strcspn(command->name, " "));
    if (option)
        offer_values(&offers, option->complete,
                     option->choices ? option->choices : option->metavar);
    else
        offer_values(&offers, command->operand_name ? command->operand_name : group,
                     command->operands);
}

static bool run_complete(const WtArgs *args, WtOutcome *outcome, GError **error G_GNUC_UNUSED)
{
    g_auto(GStrv) words = g_strdupv((char **)wt_args_operands(args));
    size_t count = g_strv_length(words) - 1;
    g_autofree char *typed = g_steal_pointer(&words[count]);

    g_autoptr(WtProject) places = wt_project_find();
    g_autoptr(WtProject) opened = wt_project_open(NULL, NULL);
    Offers offers = { outcome->text, typed, "", places,
                      opened ? wt_project_get_config(opened) : NULL };
    if (count == 0) {
        offer_commands(&offers, "");
        if (*typed == '-')
            offer(&offers, "--version", "Print the version");
        return true;
    }
    if (count == 1) {
        g_autofree char *group = g_strconcat(words[0], " ", NULL);
        offer_commands(&offers, group);
    }
    int used;
    const WtCommand *command = wt_command_find((const char *const *)words, &used, NULL);
    if (command)
        offer_arguments(offers, command, words[count - 1]);
    return true;
}

const WtCommand wt_command_complete = {
    .name = "complete",
    .summary = "List the ways to finish the last word",
    .example = "complete inspect --dev",
    .operands = "WORD...",
    .min_operands = 1,
    .max_operands = -1,
    .flags = WT_CMD_RAW | WT_CMD_HIDDEN,
    .run = run_complete,
};
