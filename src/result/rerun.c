#include "result/rerun.h"

#include "base/list.h"
#include "base/mask.h"
#include "base/self.h"
#include "base/text.h"
#include "flow/surroundings.h"

typedef struct {
    char *prefix; /* "--flag=" for a value that is joined to its flag, else "" */
    char *text;
    bool maskable;
} Word;

struct WtRerun {
    char *command;
    GPtrArray *words;
};

/* These say where a page is opened, and as whom. */
static const char *const site_flags[] = {
    "base-url", "env",     "serve",      "spa",    "insecure",
    "account",  "session", "no-session", "header", NULL,
};

/* These, with those of flow/surroundings.h, say how it is shown and judged. */
static const char *const judging_flags[] = {
    "device", "fail-on", "allow", "persist", "var", "mask", NULL,
};

static void word_free(void *data)
{
    Word *word = data;
    g_free(word->prefix);
    g_free(word->text);
    g_free(word);
}

WtRerun *wt_rerun_new(const char *command)
{
    WtRerun *rerun = g_new(WtRerun, 1);
    *rerun = (WtRerun){ g_strdup(command), g_ptr_array_new_with_free_func(word_free) };
    return rerun;
}

void wt_rerun_free(WtRerun *rerun)
{
    g_ptr_array_unref(rerun->words);
    g_free(rerun->command);
    g_free(rerun);
}

void wt_rerun_set_command(WtRerun *rerun, const char *command)
{
    wt_text_set(&rerun->command, command);
}

static void add_word(WtRerun *rerun, const char *prefix, const char *text, bool maskable)
{
    Word word = { g_strdup(prefix), g_strdup(text), maskable };
    g_ptr_array_add(rerun->words, g_memdup2(&word, sizeof word));
}

void wt_rerun_add_text(WtRerun *rerun, const char *text)
{
    add_word(rerun, "", text, true);
}

void wt_rerun_add_name(WtRerun *rerun, const char *name)
{
    add_word(rerun, "", name, false);
}

/* Some values are private as a whole, however short: a header's, and a browser service's address
 * with a user name or a key in it. */
static char *withhold(const WtFlag *flag)
{
    const char *name = flag->option->name;
    if (g_str_equal(name, "header") && !strstr(flag->value, "{{"))
        return g_strdup_printf("%.*s: " WT_MASK, (int)strcspn(flag->value, ":"), flag->value);
    bool is_service = g_str_equal(name, "cdp") || g_str_equal(name, "grid");
    return g_strdup(is_service && strpbrk(flag->value, "@?") ? WT_MASK : flag->value);
}

static void add_flag(WtRerun *rerun, const WtFlag *flag)
{
    const WtOption *option = flag->option;
    g_autofree char *name = g_strconcat("--", option->name, NULL);
    if (option->type == WT_OPT_SWITCH || (option->value_prefix && !*flag->value)) {
        wt_rerun_add_name(rerun, name);
        return;
    }
    g_autofree char *value = withhold(flag);
    bool is_path = !g_strcmp0(option->metavar, "FILE") || !g_strcmp0(option->metavar, "DIR");
    /* As a word of its own, such a value would be read as a flag or an operand. */
    bool joined = *value == '-' || option->value_prefix;
    g_autofree char *prefix = joined ? g_strconcat(name, "=", NULL) : g_strdup("");
    if (!joined)
        wt_rerun_add_name(rerun, name);
    add_word(rerun, prefix, value, !is_path);
}

void wt_rerun_add_flags(WtRerun *rerun, const WtArgs *args, const char *const *names)
{
    WT_EACH(const WtFlag, flag, wt_args_flags(args))
        if (g_strv_contains(names, flag->option->name))
            add_flag(rerun, flag);
}

void wt_rerun_add_site(WtRerun *rerun, const WtArgs *args)
{
    wt_rerun_add_flags(rerun, args, site_flags);
}

void wt_rerun_add_settings(WtRerun *rerun, const WtArgs *args)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)site_flags);
    g_strv_builder_addv(builder, (const char **)judging_flags);
    for (const WtSurrounding *row = wt_surroundings; row->flag; row++)
        g_strv_builder_add(builder, row->flag);
    g_auto(GStrv) names = g_strv_builder_end(builder);
    wt_rerun_add_flags(rerun, args, (const char *const *)names);
}

WtRerun *wt_rerun_new_for_call(const WtArgs *args)
{
    WtRerun *rerun = wt_rerun_new(wt_args_get_command(args));
    for (const char *const *operand = wt_args_operands(args); *operand; operand++)
        wt_rerun_add_text(rerun, *operand);
    WT_EACH(const WtFlag, flag, wt_args_flags(args))
        add_flag(rerun, flag);
    return rerun;
}

WtRerun *wt_rerun_new_for_flow(const WtFlow *flow, const WtArgs *args)
{
    WtRerun *rerun = wt_rerun_new("inspect");
    wt_rerun_add_text(rerun, flow->url);
    WT_EACH(const WtStep, step, flow->steps) {
        if (step->from)
            continue;
        wt_rerun_add_name(rerun, "--step");
        wt_rerun_add_text(rerun, step->text);
    }
    WT_EACH(const WtExpectation, expectation, flow->expectations) {
        wt_rerun_add_name(rerun, "--expect");
        wt_rerun_add_text(rerun, expectation->text);
    }
    wt_rerun_add_settings(rerun, args);
    return rerun;
}

char *wt_rerun_print(const WtRerun *rerun)
{
    GString *line = g_string_new(NULL);
    g_string_printf(line, "%s %s", wt_self_get_command(), rerun->command);
    WT_EACH(const Word, word, rerun->words) {
        g_autofree char *shown = word->maskable ? wt_mask_text(word->text) : g_strdup(word->text);
        g_autofree char *quoted = wt_text_shell_word(shown);
        g_string_append_printf(line, " %s%s", word->prefix, quoted);
    }
    return g_string_free(line, FALSE);
}
