#include "features/assist/match.h"

static const struct {
    const char *key, *label;
} traits[] = {
    { "within", "surroundings" },     { "name", "name" },
    { "testId", "test id" },          { "id", "id" },
    { "field", "field name" },        { "href", "link" },
    { "placeholder", "placeholder" },
};

enum {
    SURROUNDINGS = 1 << 0,
    NAME = 1 << 1,
};

static bool agree(const cJSON *target, const cJSON *item, const char *key)
{
    return g_str_equal(wt_json_text(target, key), wt_json_text(item, key));
}

/* The traits that item shares with target; none if it is of another kind. */
static unsigned compare(const cJSON *target, const cJSON *item)
{
    if (!agree(target, item, "role") ||
        wt_json_is(target, "type", "password") != wt_json_is(item, "type", "password"))
        return 0;
    unsigned shared = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(traits); i++)
        if (*wt_json_text(target, traits[i].key) && agree(target, item, traits[i].key))
            shared |= 1U << i;
    /* A row's checkbox or icon has nothing but its place. */
    if ((shared & SURROUNDINGS) && agree(target, item, "name") && agree(target, item, "tag") &&
        agree(target, item, "type"))
        shared |= NAME;
    return shared & ~SURROUNDINGS ? shared : 0;
}

/* A trait that look-alikes had too counts only in the same place, and only if they were elsewhere.
 */
static bool identifies(const cJSON *target, unsigned shared)
{
    for (size_t i = 1; i < G_N_ELEMENTS(traits); i++) {
        const cJSON *twins = wt_json_get(wt_json_get(target, "twins"), traits[i].key);
        if ((shared & 1U << i) && (!twins || (cJSON_IsFalse(twins) && (shared & SURROUNDINGS))))
            return true;
    }
    return false;
}

static bool beats(unsigned shared, unsigned other)
{
    return shared != other && (shared & other) == other;
}

WtMatch wt_match_find(const cJSON *target, const cJSON *survey)
{
    WtMatch match = { .kind = WT_MATCH_NONE };
    WT_JSON_EACH(item, survey) {
        unsigned shared = compare(target, item);
        if (identifies(target, shared) && beats(shared, match.shared))
            match = (WtMatch){ WT_MATCH_FOUND, .item = item, .shared = shared };
        else if (shared && !match.item)
            match.kind = WT_MATCH_TWINS;
    }
    WT_JSON_EACH(item, match.item ? survey : NULL) {
        unsigned shared = compare(target, item);
        if (item != match.item && identifies(target, shared) && !beats(match.shared, shared))
            return (WtMatch){ WT_MATCH_AMBIGUOUS, .item = match.item, .rival = item };
    }
    return match;
}

char *wt_match_explain(const WtMatch *match)
{
    GString *text = g_string_new("same role");
    for (size_t i = 1; i < G_N_ELEMENTS(traits); i++)
        if (match->shared & 1U << i)
            g_string_append_printf(text, ", %s", traits[i].label);
    if (match->shared & SURROUNDINGS)
        g_string_append_printf(text, ", %s", traits[0].label);
    return g_string_free(text, FALSE);
}
