#include "features/verify/worth.h"

#include "flow/route.h"

#include <math.h>

#define PAGE_WORTH 38

double wt_score_control(const WtLeads *leads, const cJSON *offer)
{
    double by_label = wt_leads_score_label(leads, wt_json_text(offer, "label"));
    WT_JSON_EACH(name, wt_json_get(offer, "names"))
        by_label = MAX(by_label, 0.8 * wt_leads_score_label(leads, name->valuestring));
    double by_maker = 0.55 * wt_leads_score_file(leads, wt_json_text(offer, "file"));
    double share = 0.55;
    WT_JSON_EACH(name, wt_json_get(offer, "components")) {
        by_maker = MAX(by_maker, share * wt_leads_score_code(leads, name->valuestring));
        share *= 0.6;
    }
    double by_code = wt_leads_score_code(leads, wt_json_text(offer, "code"));
    double best = MAX(by_code, MAX(by_label, by_maker));
    return best + 0.2 * (by_code + by_label + by_maker - best);
}

double wt_score_page(const WtLeads *leads, const char *url, const char *label)
{
    return wt_leads_score_address(leads, wt_route_path(url)) +
           0.35 * wt_leads_score_label(leads, label);
}

void wt_move_score(WtMove *move, const WtLeads *leads)
{
    if (!leads)
        return;
    const char *url = move->offer ? wt_json_string(move->offer, "url") : move->page;
    move->relevance =
        url ? wt_score_page(leads, url, move->label) : wt_score_control(leads, move->offer);
    if (!move->offer)
        return;
    /* A link's address is a move too, so a click adds only what its listener or an earlier step
     * does. */
    if (url && !move->is_sequel && !wt_route_is_file(url))
        move->relevance = wt_leads_score_code(leads, wt_json_text(move->offer, "code"));
    bool has_moved = !g_str_equal(move->page, move->parent->page);
    move->inherited = has_moved ? wt_score_page(leads, move->page, "") : move->parent->relevance;
}

/* What the moves have in common that are likely to do the same, from the closest likeness. */
static char *name_likeness(const WtMove *move, int level)
{
    const char *key = wt_json_text(move->offer, "key");
    if (move->offer)
        return g_strjoin("\n", level == 2 ? "" : key, level == 1 ? "" : move->shape, NULL);
    g_autofree char *path = g_strndup(move->shape, strcspn(move->shape, "?"));
    const char *slash = strrchr(path, '/');
    if (level == 3)
        return g_strconcat("ending ", slash, NULL);
    return level == 0     ? g_strconcat("shape ", move->shape, NULL)
           : level == 1   ? g_strconcat("path ", path, NULL)
           : slash > path ? g_strdup_printf("folder %.*s", (int)(slash - path), path)
                          : g_strconcat("top ", path, NULL);
}

static int count_tries(GHashTable *tries, const WtMove *move, int level)
{
    g_autofree char *likeness = name_likeness(move, level);
    return GPOINTER_TO_INT(g_hash_table_lookup(tries, likeness));
}

void wt_move_note_try(GHashTable *tries, const WtMove *move)
{
    for (int level = 0; level < (move->offer ? 3 : 4); level++)
        g_hash_table_insert(tries, name_likeness(move, level),
                            GINT_TO_POINTER(count_tries(tries, move, level) + 1));
}

static double weigh_kind(const cJSON *offer)
{
    static const struct {
        const char *kind;
        double worth;
    } rows[] = { { "style", 150 }, { "reveal", 16 }, { "form", 15 }, { "act", 12 } };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        if (wt_json_is(offer, "kind", rows[i].kind))
            return rows[i].worth;
    return 3;
}

/* Faint leads are mostly chance, so a score counts by its square. */
static double sharpen(double score)
{
    return score * score / 90;
}

/* A section's own page has the links to all that lies below it. */
static int count_segments(const char *url)
{
    int count = 0;
    for (const char *at = wt_route_path(url); *at && *at != '?'; at++)
        count += *at == '/' && at[1] && at[1] != '?';
    return count;
}

double wt_move_estimate(const WtMove *move)
{
    if (!move->offer)
        return MAX(PAGE_WORTH + sharpen(move->relevance) + move->bonus - move->depth -
                       2.5 * count_segments(move->page),
                   5);
    bool is_link = wt_json_get(move->offer, "url") != NULL;
    bool is_minor = !is_link && wt_json_is(move->offer, "kind", "other");
    double inherited = is_link ? 0 : 0.3 * sharpen(MIN(move->inherited, 100));
    double worth = weigh_kind(move->offer) + move->bonus +
                   (sharpen(move->relevance) + inherited) * (is_minor ? 0.6 : 1);
    /* What destroys data, or ends the login, may take the way to a goal with it. */
    return MAX(worth, 2) * pow(0.8, MIN(wt_json_int(move->offer, "rank"), 8)) *
           (wt_route_label_is_risky(move->label) ? 0.7 : 1);
}

double wt_move_discount(GHashTable *tries, const WtMove *move)
{
    if (move->is_named)
        return 1;
    /* The more controls of a route have been tried, the likelier the way lies elsewhere. */
    if (move->offer)
        return pow(0.55, count_tries(tries, move, 0)) *
               MAX(pow(move->depth > 1 ? 0.95 : 0.92, count_tries(tries, move, 2)), 0.3) *
               pow(wt_json_true(move->offer, "isSiteWide") ? 0.25 : 0.8,
                   count_tries(tries, move, 1));
    /* /users/add is likely to run what /groups/add did. */
    int cousins = count_tries(tries, move, 3) - count_tries(tries, move, 1);
    return pow(0.75, count_tries(tries, move, 0)) * pow(0.75, count_tries(tries, move, 1)) *
           pow(0.7, MIN(cousins, 3)) * pow(0.85, MAX(count_tries(tries, move, 2) - 3, 0));
}
