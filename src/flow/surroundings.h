/* flow/surroundings.h: what a page sees around it, such as its language, its place and the time.
 * Each setting is a flag and a member of a journey, and one table lists them all. */
#pragma once
#include "base/json.h"
#include "base/options.h"

typedef struct {
    const char *flag;
    const char *key;   /* in a journey, and in the objects below */
    WtOptionType type; /* a string, a switch or a list */
    /* Checks one trimmed text, and returns its usual form. Its error reads on from the setting's
     * name. The caller frees. */
    char *(*parse)(const char *text, GError **error);
} WtSurrounding;

/* Ends with an empty row. */
extern const WtSurrounding wt_surroundings[];

/* Checks a journey's member, whose name and type are those of a row. */
bool wt_surrounding_check(const cJSON *member, GError **error);

/* An object of the settings that are set: the journey's, with the call's flags on top. Either may
 * be NULL. The caller frees. */
cJSON *wt_surroundings_choose(const cJSON *journey, const WtArgs *args, GError **error);

/* Each is false if its setting is not among chosen. */
bool wt_surroundings_get_position(const cJSON *chosen, double *latitude, double *longitude);

/* When the page's clock starts, in ms since 1970. Also false for "now". */
bool wt_surroundings_get_start_time(const cJSON *chosen, double *time_ms);
