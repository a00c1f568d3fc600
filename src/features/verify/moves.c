#include "features/verify/moves.h"

#include "base/list.h"
#include "base/mask.h"
#include "base/text.h"
#include "base/url.h"
#include "features/verify/walk.h"
#include "features/verify/worth.h"
#include "flow/route.h"
#include "suite/pages.h"

#define MOST_MOVES 20000
#define DEEPEST 6
#define HOME_BONUS 25
#define KNOWN_BONUS 70
#define NAMED_BONUS 1000
#define CLOSER_BONUS 12
#define REVEALED_BONUS 12
#define STORING_BONUS 10
#define AT_HAND_FACTOR 1.7 /* a load costs ten times as much as a click */
#define RELEVANT 45
#define LEAST_WORTH 0.3
#define HEIGHT 800

struct WtMoves {
    WtMovesOptions options;
    const WtLeads *leads;
    char *home;
    GPtrArray *all;
    GHashTable *known; /* what tells each move from all others */
    GHashTable *tries; /* how often each kind of move was made */
    char *avoided;
    double avoided_relevance;
};

static void free_move(void *data)
{
    WtMove *move = data;
    cJSON_Delete(move->before);
    cJSON_Delete(move->trail);
    cJSON_Delete(move->steps);
    cJSON_Delete(move->offer);
    g_free(move->page);
    g_free(move->shape);
    g_free(move->label);
    g_free(move);
}

/* The route, with the names in its query. The caller frees. */
static char *find_shape(const WtMoves *moves, const char *url)
{
    const char *path = wt_route_path(url);
    const char *route = NULL;
    WT_EACH(const WtSourceFile, file, moves->options.sources)
        if (file->is_page && wt_source_route_matches(file->route, path, false) &&
            (!route || !strchr(file->route, '[')))
            route = file->route;
    g_autofree char *template = wt_route_template(url);
    GString *shape = g_string_new(route ? route : template);
    for (const char *name = strchr(path, '?'); name; name = strchr(name + 1, '&'))
        g_string_append_len(shape, name, (gssize)strcspn(name + 1, "=&") + 1);
    return g_string_free(shape, FALSE);
}

/* Takes over identity. NULL if such a move is known. */
static WtMove *add_move(WtMoves *moves, char *identity, const char *page, const char *label)
{
    if (!g_hash_table_add(moves->known, identity) || moves->all->len >= MOST_MOVES)
        return NULL;
    WtMove *move = g_new(WtMove, 1);
    *move = (WtMove){ .page = g_strdup(page),
                      .shape = find_shape(moves, page),
                      .label = g_strdup(label) };
    g_ptr_array_add(moves->all, move);
    return move;
}

static bool is_in_scope(const WtMoves *moves, const char *url)
{
    WT_EACH(const char, named, moves->options.named)
        if (wt_route_is_within(url, named))
            return true;
    return !moves->options.named->len && wt_url_same_origin(url, moves->home);
}

/* The page as it is by default, or in a setting. */
static WtMove *add_page_in(WtMoves *moves, const char *url, const char *label, const cJSON *setting)
{
    g_autofree char *printed = setting ? wt_json_print(setting) : NULL;
    WtMove *move = add_move(moves, g_strconcat(url, printed, NULL), url, label);
    if (!move)
        return NULL;
    move->before = wt_json_new("{url:%s,steps:[],colorScheme?:%j,reducedMotion?:%j,setting?:%s}",
                               wt_pages_target(moves->options.engine, url),
                               wt_json_get(setting, "colorScheme"),
                               wt_json_get(setting, "reducedMotion"), printed);
    move->steps = cJSON_CreateArray();
    g_autofree char *resize =
        g_strdup_printf("viewport:%dx%d", wt_json_int(setting, "width"), HEIGHT);
    if (wt_json_get(setting, "width"))
        wt_json_push(move->steps, "%s", resize);
    if (setting) {
        g_autofree char *shape = move->shape;
        move->shape = g_strconcat(printed, shape, NULL);
    }
    wt_move_score(move, moves->leads);
    return move;
}

static WtMove *add_page(WtMoves *moves, const char *url, const char *label, double bonus, int depth)
{
    WtMove *move = add_page_in(moves, url, label, NULL);
    if (move) {
        move->bonus = bonus;
        move->depth = depth;
    }
    WT_JSON_EACH(setting, move ? moves->options.settings : NULL) {
        WtMove *variant = add_page_in(moves, url, label, setting);
        if (variant)
            variant->bonus = MIN(bonus, NAMED_BONUS - 100) + 1;
    }
    return move;
}

/* Whether the search may go to an address that the app offers. Signing out would end the user's
 * saved login, so even with --writes it is left to a change that is about that. */
static bool may_follow(WtMoves *moves, const char *url, const cJSON *labels, bool asks_first)
{
    const char *label = cJSON_GetStringValue(wt_json_first(labels));
    const char *query = strpbrk(url, "?#");
    if (!is_in_scope(moves, url) || (query && wt_mask_finds(query)) || strstr(url, "{{"))
        return false;
    bool is_commanded = false;
    bool is_named = false;
    WT_JSON_EACH(each, labels) {
        is_commanded |= !wt_route_is_page_link(url, each->valuestring);
        is_named |= wt_route_is_named_by(url, each->valuestring);
    }
    if (!asks_first && wt_route_is_page_link(url, NULL) && (!is_commanded || is_named))
        return true;
    double relevance = moves->leads ? wt_score_page(moves->leads, url, label ? label : "") : 0;
    if (moves->options.writes)
        return !wt_route_signs_out(url) && !(label && wt_route_signs_out(label));
    if (relevance > moves->avoided_relevance) {
        moves->avoided_relevance = relevance;
        wt_text_set(&moves->avoided, wt_route_path(url));
    }
    return false;
}

static void add_target(WtMoves *moves, const char *target, double bonus)
{
    g_autofree char *full = wt_engine_resolve(moves->options.engine, target, NULL);
    g_autofree char *url = full ? wt_route_clean(full) : NULL;
    if (url && may_follow(moves, url, NULL, false))
        add_page(moves, url, "", bonus, 1);
}

bool wt_label_may_store(const char *label)
{
    return g_regex_match_simple("^\\W*(add|create|new)\\b", label, G_REGEX_CASELESS, 0);
}

/* A step that only led to another page can be replaced by that page's address. */
static cJSON *find_way_to(const WtMoves *moves, const WtMove *parent, const char *page,
                          const WtMoveOutcome *outcome)
{
    cJSON *way = wt_way_extend(parent->before, parent->steps);
    if (parent->offer && !parent->is_sequel && !outcome->stored &&
        !g_str_equal(page, parent->page) && !wt_json_get(way, "setting") &&
        wt_route_is_page_link(page, NULL))
        wt_json_set(way, "{url:%s,steps:[]}", wt_pages_target(moves->options.engine, page));
    else if (parent->is_command)
        wt_json_set(way, "{isCommand:true}");
    return way;
}

/* A control is new once on each page. With is_again, it is new once more after this very parent. */
static WtMove *add_control(WtMoves *moves, const WtMove *parent, const cJSON *offer,
                           const WtMoveOutcome *outcome, bool is_again)
{
    g_autofree char *page = wt_route_clean(wt_json_text(outcome->view, "url"));
    const char *label = wt_json_text(offer, "label");
    const char *url = wt_json_string(offer, "url");
    g_autoptr(cJSON) labels = wt_json_new("[%s]", label);
    if (wt_route_signs_out(label) ||
        (url && !may_follow(moves, url, labels, wt_json_true(offer, "asksFirst"))))
        return NULL;
    char *identity = g_strdup_printf(
        "%s %s %s %d %p", page, wt_json_text(parent->before, "setting"), wt_json_text(offer, "key"),
        cJSON_GetArraySize(wt_json_get(offer, "steps")), is_again ? (const void *)parent : NULL);
    WtMove *move = add_move(moves, identity, page, label);
    if (!move)
        return NULL;
    move->parent = parent;
    move->depth = parent->offer ? parent->depth + 1 : 1;
    move->offer = cJSON_Duplicate(offer, true);
    move->steps = cJSON_Duplicate(wt_json_get(offer, "steps"), true);
    move->is_command = !url && wt_route_label_is_command(label);
    move->is_sequel = is_again;
    bool is_revealed = parent->offer && !is_again && !url && g_str_equal(page, parent->page);
    move->before = find_way_to(moves, parent, page, outcome);
    if (!cJSON_Compare(wt_json_get(move->before, "steps"), wt_json_get(outcome->trail, "steps"), 1))
        move->trail = cJSON_Duplicate(outcome->trail, true);
    move->bonus = (parent->got_closer ? CLOSER_BONUS : 0) + (is_revealed ? REVEALED_BONUS : 0) +
                  (url && is_again ? STORING_BONUS : 0) +
                  (!url && wt_label_may_store(label) ? STORING_BONUS : 0) - 2 * (move->depth - 1);
    wt_move_score(move, moves->leads);
    return move;
}

/* A page may have several links to one address, whose labels count together. */
static cJSON *gather_links(const cJSON *view)
{
    cJSON *gathered = cJSON_CreateArray();
    g_autoptr(GHashTable) by_url = g_hash_table_new(g_str_hash, g_str_equal);
    WT_JSON_EACH(link, wt_json_get(view, "links")) {
        g_autofree char *url = wt_route_clean(wt_json_text(link, "url"));
        cJSON *known = url ? g_hash_table_lookup(by_url, url) : NULL;
        if (!url || wt_route_is_file(url) || wt_json_true(link, "download"))
            continue;
        if (!known) {
            known = wt_json_push(gathered, "{url:%s,labels:[]}", url);
            g_hash_table_insert(by_url, wt_json_get(known, "url")->valuestring, known);
        }
        WT_JSON_EACH(label, wt_json_get(link, "labels"))
            wt_json_push(wt_json_get(known, "labels"), "%j", label);
        if (wt_json_true(link, "asksFirst"))
            wt_json_set(known, "{asksFirst:true}");
    }
    return gathered;
}

static void add_links(WtMoves *moves, const WtMove *parent, const cJSON *view)
{
    g_autoptr(cJSON) links = gather_links(view);
    double bonus = 0.1 * parent->relevance + (parent->got_closer ? CLOSER_BONUS / 3.0 : 0);
    WT_JSON_EACH(link, links) {
        const char *url = wt_json_text(link, "url");
        const cJSON *labels = wt_json_get(link, "labels");
        if (g_hash_table_contains(moves->known, url) ||
            !may_follow(moves, url, labels, wt_json_true(link, "asksFirst")))
            continue;
        const char *best = "";
        WT_JSON_EACH(label, labels)
            if (!*best || wt_leads_score_label(moves->leads, label->valuestring) >
                              wt_leads_score_label(moves->leads, best))
                best = label->valuestring;
        add_page(moves, url, best, bonus, parent->depth + 1);
    }
}

static bool is_waiting(const WtMoves *moves, const cJSON *offer)
{
    WT_EACH(const WtMove, move, moves->all)
        if (!move->is_taken && wt_json_is(move->offer, "key", wt_json_text(offer, "key")))
            return true;
    return false;
}

/* What a step has stored may change any page, as a product does the cart. */
static void add_sequels(WtMoves *moves, const WtMove *move, const WtMoveOutcome *outcome)
{
    WT_JSON_EACH(offer, wt_json_get(outcome->view, "offers")) {
        const char *url = wt_json_string(offer, "url");
        bool is_same = wt_json_is(offer, "key", wt_json_text(move->offer, "key"));
        double relevance = url ? wt_score_page(moves->leads, url, wt_json_text(offer, "label"))
                               : wt_score_control(moves->leads, offer);
        bool is_near = relevance >= (url ? RELEVANT * 0.75 : RELEVANT);
        /* A button such as "Next" does something else each time, unlike a field. */
        bool repeats =
            is_same && !url && wt_json_true(offer, "isButton") && (move->got_closer || is_near);
        bool has_changed = outcome->stored || (outcome->wrote && !url);
        if (repeats || (!is_same && has_changed && is_near && move->depth <= 3 &&
                        (url || !is_waiting(moves, offer))))
            add_control(moves, move, offer, outcome, true);
    }
}

static void add_consent(WtMoves *moves, const WtMove *move)
{
    WtMove *again =
        add_move(moves, g_strdup_printf("consent %p", (const void *)move), move->page, move->label);
    if (!again)
        return;
    again->parent = move->parent;
    again->depth = move->depth;
    again->is_command = true;
    again->bonus = move->bonus + 100;
    again->before = cJSON_Duplicate(move->before, true);
    again->trail = cJSON_Duplicate(move->trail, true);
    again->steps = cJSON_Duplicate(move->steps, true);
    cJSON_InsertItemInArray(again->steps, cJSON_GetArraySize(again->steps) - 1,
                            cJSON_CreateString("dialog:accept=test"));
    again->offer = cJSON_Duplicate(move->offer, true);
    wt_json_set(again->offer, "{consents:true}");
    wt_move_score(again, moves->leads);
}

void wt_moves_learn(WtMoves *moves, WtMove *move, const WtMoveOutcome *outcome)
{
    g_autofree char *page = wt_route_clean(wt_json_text(outcome->view, "url"));
    move->got_closer = outcome->got_closer;
    if (move->offer && outcome->asked && !wt_json_true(move->offer, "consents"))
        add_consent(moves, move);
    if (!page || !wt_url_same_origin(page, moves->home))
        return;
    add_links(moves, move, outcome->view);
    /* Another record of the same route may take the branch that this one did not. */
    WT_EACH(WtMove, other, move->got_closer && !move->offer ? moves->all : NULL)
        if (!other->offer && g_str_equal(other->shape, move->shape))
            other->bonus = MAX(other->bonus, 2 * CLOSER_BONUS);
    if (move->offer && (move->depth >= DEEPEST || !is_in_scope(moves, page)))
        return;
    WT_JSON_EACH(offer, wt_json_get(outcome->view, "offers"))
        if (!wt_json_is(offer, "kind", "link") || wt_route_is_file(wt_json_text(offer, "url")))
            add_control(moves, move, offer, outcome, false);
    if (move->offer)
        add_sequels(moves, move, outcome);
}

WtMoves *wt_moves_new(const WtMovesOptions *options)
{
    WtMoves *moves = g_new(WtMoves, 1);
    const char *first =
        options->named->len ? options->named->pdata[0] : wt_engine_get_base_url(options->engine);
    *moves = (WtMoves){ .options = *options,
                        .home = wt_route_clean(first),
                        .all = g_ptr_array_new_with_free_func(free_move),
                        .known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                        .tries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL) };
    WT_EACH(const char, url, options->named) {
        WtMove *move = add_page(moves, url, "", NAMED_BONUS, 0);
        if (move)
            move->is_start = move->is_named = true;
    }
    if (!options->named->len)
        add_page(moves, moves->home, "", HOME_BONUS, 0)->is_start = true;
    WT_EACH(const char, target, options->known)
        add_target(moves, target, KNOWN_BONUS);
    WT_EACH(const WtSourceFile, file, options->sources)
        if (file->is_page && !strchr(file->route, '['))
            add_target(moves, file->route, -2);
    return moves;
}

void wt_moves_free(WtMoves *moves)
{
    g_ptr_array_unref(moves->all);
    g_hash_table_unref(moves->known);
    g_hash_table_unref(moves->tries);
    g_free(moves->home);
    g_free(moves->avoided);
    g_free(moves);
}

void wt_moves_follow(WtMoves *moves, const WtLeads *leads)
{
    moves->leads = leads;
    WT_EACH(WtMove, move, moves->all)
        wt_move_score(move, moves->leads);
    WT_EACH(const char, address, wt_leads_get_addresses(leads))
        add_target(moves, address, 0);
}

const cJSON *wt_move_find_in(const WtMove *move, const cJSON *view)
{
    g_autofree char *page = move->offer ? wt_route_clean(wt_json_text(view, "url")) : NULL;
    bool is_there = page && g_str_equal(page, move->page) &&
                    wt_json_is(view, "setting", wt_json_text(move->before, "setting"));
    WT_JSON_EACH(offer, is_there ? wt_json_get(view, "offers") : NULL)
        if (wt_json_is(offer, "key", wt_json_text(move->offer, "key")) &&
            cJSON_Compare(wt_json_get(offer, "steps"), wt_json_get(move->offer, "steps"), true))
            return move->steps;
    return NULL;
}

WtMove *wt_moves_take(WtMoves *moves, const cJSON *view, bool only_pages)
{
    WtMove *best = NULL;
    double most = LEAST_WORTH;
    WT_EACH(WtMove, move, moves->all) {
        double worth = move->is_taken || (only_pages && move->offer) ? 0 : wt_move_estimate(move);
        if (worth * AT_HAND_FACTOR <= most)
            continue;
        worth *= (wt_move_find_in(move, view) ? AT_HAND_FACTOR : 1) *
                 wt_move_discount(moves->tries, move);
        if (worth > most) {
            best = move;
            most = worth;
        }
    }
    if (best) {
        best->is_taken = true;
        wt_move_note_try(moves->tries, best);
    }
    return best;
}

void wt_move_fall_back(WtMove *move)
{
    if (!move->trail)
        return;
    cJSON_Delete(move->before);
    move->before = g_steal_pointer(&move->trail);
    move->is_taken = false;
}

const char *wt_moves_get_avoided(const WtMoves *moves)
{
    return moves->avoided;
}
