#include "run/recipe.h"

#include "base/list.h"
#include "base/mask.h"
#include "base/text.h"

static const char *const setting_flags[] = {
    "base-url", "env",          "serve",   "spa",        "insecure", "device",
    "viewport", "account",      "session", "no-session", "header",   "locale",
    "timezone", "color-scheme", "fail-on", "allow",      "persist",  NULL,
};

void wt_recipe_add_word(GString *command, const char *word)
{
    g_autofree char *quoted = wt_text_shell_word(word);
    g_string_append_printf(command, " %s", quoted);
}

void wt_recipe_add_flag(GString *command, const char *flag, const char *value)
{
    g_string_append_printf(command, " --%s", flag);
    if (value)
        wt_recipe_add_word(command, value);
}

static void add_part(GString *command, const char *flag, const char *word, bool masked)
{
    g_autofree char *shown = masked ? wt_mask_text(word) : g_strdup(word);
    if (flag)
        wt_recipe_add_flag(command, flag, NULL);
    wt_recipe_add_word(command, shown);
}

void wt_recipe_add_setting(GString *command, const WtArgs *args)
{
    WT_EACH(const WtFlag, flag, wt_args_flags(args))
        if (g_strv_contains(setting_flags, flag->option->name))
            wt_flag_append(command, flag);
}

char *wt_recipe_inspect(const WtFlow *flow, const WtArgs *args, bool masked)
{
    GString *command = g_string_new("web-tester inspect");
    add_part(command, NULL, flow->url, masked);
    WT_EACH(const WtStep, step, flow->steps)
        add_part(command, "step", step->text, masked);
    WT_EACH(const WtExpectation, expectation, flow->expectations)
        add_part(command, "expect", expectation->text, masked);
    wt_recipe_add_setting(command, args);
    return g_string_free(command, FALSE);
}
