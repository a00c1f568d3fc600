#include "base/options.h"

#include "base/list.h"
#include "base/text.h"

struct WtArgs {
    const char *command;
    GPtrArray *flags;
    GHashTable *values; /* name to a NULL-terminated GPtrArray of the flags' values */
    GPtrArray *operands;
};

static void flag_free(void *data)
{
    WtFlag *flag = data;
    g_free(flag->value);
    g_free(flag);
}

WtArgs *wt_args_new(const char *const *words)
{
    WtArgs *args = g_new0(WtArgs, 1);
    args->flags = g_ptr_array_new_with_free_func(flag_free);
    args->values =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    args->operands = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    for (; words && *words; words++)
        g_ptr_array_add(args->operands, g_strdup(*words));
    return args;
}

void wt_args_free(WtArgs *args)
{
    g_hash_table_unref(args->values);
    g_ptr_array_unref(args->flags);
    g_ptr_array_unref(args->operands);
    g_free(args);
}

static const WtOption *find_option(const GPtrArray *options, const char *typed, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    WT_EACH(const WtOption, option, options) {
        if (typed[1] == '-' ? g_str_equal(typed + 2, option->name)
                            : option->letter && typed[1] == option->letter && !typed[2])
            return option;
        g_ptr_array_add(names, (char *)option->name);
    }
    const char *nearest =
        wt_text_nearest(typed + strspn(typed, "-"), (const char *const *)names->pdata);
    if (nearest)
        wt_fail(error, WT_ERROR_USAGE, "unknown flag %s; did you mean --%s?", typed, nearest);
    else
        wt_fail(error, WT_ERROR_USAGE, "unknown flag %s; --help lists the flags", typed);
    return NULL;
}

static bool check_value(const WtOption *option, const char *value, GError **error)
{
    int number;
    if (option->type == WT_OPT_INT && !wt_text_to_int(value, option->min, option->max, &number))
        return wt_fail(error, WT_ERROR_USAGE, "--%s takes a whole number from %d to %d, not \"%s\"",
                       option->name, option->min, option->max, value);
    g_auto(GStrv) choices = option->choices ? g_strsplit(option->choices, "|", 0) : NULL;
    if (choices && !g_strv_contains((const char *const *)choices, value))
        return wt_fail(error, WT_ERROR_USAGE, "--%s takes %s, not \"%s\"", option->name,
                       option->choices, value);
    return true;
}

static void add_flag(WtArgs *args, const WtOption *option, const char *value)
{
    WtFlag *flag = g_memdup2(&(WtFlag){ option, g_strdup(value) }, sizeof(WtFlag));
    g_ptr_array_add(args->flags, flag);
    GPtrArray *values = g_hash_table_lookup(args->values, option->name);
    if (!values) {
        values = g_ptr_array_new_null_terminated(1, NULL, TRUE);
        g_hash_table_insert(args->values, (char *)option->name, values);
    }
    g_ptr_array_add(values, flag->value);
}

/* Reads the flag at **words, and leaves *words on the last word that it used. */
static bool read_flag(WtArgs *args, const GPtrArray *options, const char *const **words,
                      GError **error)
{
    g_auto(GStrv) halves = g_strsplit(**words, "=", 2);
    const WtOption *option = find_option(options, halves[0], error);
    if (!option)
        return false;
    const char *value = halves[1];
    const char *next = (*words)[1];
    if (option->type == WT_OPT_SWITCH && value)
        return wt_fail(error, WT_ERROR_USAGE, "--%s takes no value", option->name);
    if (option->type != WT_OPT_SWITCH && !value) {
        if (next && (option->value_prefix ? g_str_has_prefix(next, option->value_prefix)
                                          : !g_str_has_prefix(next, "--")))
            value = *++*words;
        else if (!option->value_prefix)
            return wt_fail(error, WT_ERROR_USAGE, "--%s needs a value: --%s %s", option->name,
                           option->name, option->choices ? option->choices : option->metavar);
    }
    if (value && !check_value(option, value, error))
        return false;
    add_flag(args, option, value ? value : "");
    return true;
}

WtArgs *wt_args_parse(const GPtrArray *options, const char *const *words, GError **error)
{
    g_autoptr(WtArgs) args = wt_args_new(NULL);
    for (bool flags_ended = false; *words; words++) {
        if (flags_ended || **words != '-' || !(*words)[1])
            g_ptr_array_add(args->operands, g_strdup(*words));
        else if (g_str_equal(*words, "--"))
            flags_ended = true;
        else if (!read_flag(args, options, &words, error))
            return NULL;
    }
    return g_steal_pointer(&args);
}

bool wt_args_has(const WtArgs *args, const char *name)
{
    return g_hash_table_contains(args->values, name);
}

const char *wt_args_string(const WtArgs *args, const char *name)
{
    const GPtrArray *values = g_hash_table_lookup(args->values, name);
    return values ? values->pdata[values->len - 1] : NULL;
}

int wt_args_int(const WtArgs *args, const char *name, int fallback)
{
    if (wt_args_has(args, name))
        wt_text_to_int(wt_args_string(args, name), G_MININT, G_MAXINT, &fallback);
    return fallback;
}

const char *const *wt_args_list(const WtArgs *args, const char *name)
{
    static const char *const none[] = { NULL };
    const GPtrArray *values = g_hash_table_lookup(args->values, name);
    return values ? (const char *const *)values->pdata : none;
}

const char *const *wt_args_operands(const WtArgs *args)
{
    return (const char *const *)args->operands->pdata;
}

const GPtrArray *wt_args_flags(const WtArgs *args)
{
    return args->flags;
}

void wt_args_set_command(WtArgs *args, const char *name)
{
    args->command = name;
}

const char *wt_args_get_command(const WtArgs *args)
{
    return args->command ? args->command : "";
}

static bool has_row(const WtOption *table, const char *name)
{
    for (; table && table->name; table++)
        if (g_str_equal(table->name, name))
            return true;
    return false;
}

void wt_args_spell_flags(const WtArgs *args, const WtOption *left_out, GStrvBuilder *words)
{
    WT_EACH(const WtFlag, flag, args->flags) {
        const WtOption *option = flag->option;
        g_autofree char *word = option->type == WT_OPT_SWITCH
                                    ? g_strdup_printf("--%s", option->name)
                                    : g_strdup_printf("--%s=%s", option->name, flag->value);
        if (!has_row(left_out, option->name))
            g_strv_builder_add(words, word);
    }
}
