/* base/options.h: flags as table rows, and the values that one call gave them. */
#pragma once
#include "base/error.h"

typedef enum {
    WT_OPT_SWITCH,
    WT_OPT_STRING, /* the last one counts */
    WT_OPT_INT,
    WT_OPT_LIST, /* may be repeated */
} WtOptionType;

/* A table ends with an empty row. */
typedef struct {
    const char *name; /* without dashes */
    WtOptionType type;
    const char *metavar; /* FILE and DIR complete as such */
    const char *help;
    char letter;
    int min, max;         /* for WT_OPT_INT */
    const char *choices;  /* "on|ask|off": the only values */
    const char *complete; /* what a shell offers: "journey", "preset", "device", "step", … */
    /* Makes the value optional: the next word is taken only if it starts with this. Else the
     * value is "". */
    const char *value_prefix;
    bool common; /* used often enough for the short MCP schema */
} WtOption;

/* Read-only once parsed, so threads may share it. */
typedef struct WtArgs WtArgs;

/* Reads words (ending with NULL) against options, an array of `const WtOption *`. */
WtArgs *wt_args_parse(const GPtrArray *options, const char *const *words, GError **error);

/* No flags: words are all operands. */
WtArgs *wt_args_new(const char *const *words);
void wt_args_free(WtArgs *args);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtArgs, wt_args_free)

/* All results are borrowed, and lists end with NULL. A flag that the command lacks reads as
 * not given. */
bool wt_args_has(const WtArgs *args, const char *name);
const char *wt_args_string(const WtArgs *args, const char *name); /* else NULL */
int wt_args_int(const WtArgs *args, const char *name, int fallback);
const char *const *wt_args_list(const WtArgs *args, const char *name);
const char *const *wt_args_operands(const WtArgs *args);

/* The name of the command that they were given to; else "". name must be static. */
void wt_args_set_command(WtArgs *args, const char *name);
const char *wt_args_get_command(const WtArgs *args);

typedef struct {
    const WtOption *option;
    char *value; /* "" for a switch */
} WtFlag;

/* Every WtFlag, in the order typed. */
const GPtrArray *wt_args_flags(const WtArgs *args);

/* Adds a word for each flag, in the order typed, that parses to that flag again. Flags that the
 * table left_out names get none; it may be NULL. */
void wt_args_spell_flags(const WtArgs *args, const WtOption *left_out, GStrvBuilder *words);
