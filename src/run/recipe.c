#include "run/recipe.h"

#include "base/list.h"
#include "base/mask.h"
#include "base/text.h"

static const char *const setting_flags[] = {
    "base-url", "env",        "serve",   "device", "viewport", "account",
    "session",  "no-session", "header",  "locale", "timezone", "color-scheme",
    "fail-on",  "allow",      "persist", NULL,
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

static char *mask_value(const WtFlag *flag)
{
    const char *colon = strchr(flag->value, ':');
    if (colon && g_str_equal(flag->option->name, "header") && !strstr(colon, "{{"))
        return g_strdup_printf("%.*s: %s", (int)(colon - flag->value), flag->value, WT_MASK);
    /* These are names and paths, which a password such as "test" must not break. */
    if (g_strv_contains((const char *[]){ "env", "serve", "account", "session", NULL },
                        flag->option->name))
        return g_strdup(flag->value);
    return wt_mask_text(flag->value);
}

void wt_recipe_add_setting(GString *command, const WtArgs *args)
{
    WT_EACH(const WtFlag, flag, wt_args_flags(args)) {
        if (!g_strv_contains(setting_flags, flag->option->name))
            continue;
        g_autofree char *value = flag->option->type == WT_OPT_SWITCH ? NULL : mask_value(flag);
        wt_recipe_add_flag(command, flag->option->name, value);
    }
}

char *wt_recipe_inspect(const WtFlow *flow, const WtArgs *args)
{
    GString *command = g_string_new("web-tester inspect");
    wt_recipe_add_word(command, flow->url);
    WT_EACH(const WtStep, step, flow->steps)
        wt_recipe_add_flag(command, "step", step->text);
    WT_EACH(const WtExpectation, expectation, flow->expectations)
        wt_recipe_add_flag(command, "expect", expectation->text);
    wt_recipe_add_setting(command, args);
    return g_string_free(command, FALSE);
}
