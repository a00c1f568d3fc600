#include "features/map/kit.h"

#include "base/file.h"
#include "base/mask.h"
#include "base/text.h"
#include "flow/route.h"
#include "project/journey.h"
#include "suite/pages.h"

#define RANKS 4 /* see rank_of */

typedef struct {
    WtEngine *engine;
    const WtMapRequest *request;
    WtDraft *map;
    GHashTable *forms; /* the keys of those that have been met */
    GHashTable *names;
    int room, left_out;
} Drafts;

static char *key_of(const cJSON *page, const cJSON *form)
{
    g_autofree char *template = wt_route_template(wt_json_text(page, "finalUrl"));
    /* The search box in a site's header is one form, on however many routes. */
    GString *key = g_string_new(wt_json_true(form, "siteWide") ? "" : template);
    WT_JSON_EACH(field, wt_json_get(form, "fields"))
        g_string_append_printf(key, "\n%s %s", wt_json_text(field, "type"),
                               wt_json_text(field, "name"));
    return g_string_free(key, FALSE);
}

/* What a form is for, where that is to sign in or up; else NULL. */
static const char *purpose_of(const cJSON *page, const cJSON *form)
{
    int passwords = 0;
    int others = 0;
    WT_JSON_EACH(field, wt_json_get(form, "fields")) {
        passwords += wt_json_is(field, "type", "password");
        others += !wt_json_is(field, "type", "password") && !wt_json_is(field, "type", "checkbox");
    }
    if (!passwords && wt_json_true(form, "siteWide"))
        return NULL;
    const char *places[] = { wt_json_text(form, "action"), wt_json_text(page, "finalUrl") };
    for (size_t i = 0; i < (passwords ? 2 : 1); i++) {
        if (wt_route_has_segment(places[i], WT_ROUTE_SIGN_UP))
            return "signup";
        if (wt_route_has_segment(places[i], WT_ROUTE_SIGN_IN))
            return "login";
    }
    return passwords == 1 && others == 1 ? "login" : NULL;
}

static char *choose_name(Drafts *drafts, const cJSON *page, const char *purpose)
{
    g_autofree char *slug = wt_text_slug(wt_json_text(page, "path"), "", 50);
    const char *stem = purpose ? purpose : *slug ? slug : "home";
    char *name = g_strdup_printf("%s-form", stem);
    for (int number = 2; g_hash_table_contains(drafts->names, name); number++) {
        g_free(name);
        name = g_strdup_printf("%s-form-%d", stem, number);
    }
    g_hash_table_add(drafts->names, g_strdup(name));
    return name;
}

static cJSON *make_journey(const Drafts *drafts, const cJSON *page, const cJSON *form,
                           bool signed_out)
{
    const WtMapRequest *request = drafts->request;
    const char *target = wt_pages_target(drafts->engine, wt_json_text(page, "url"));
    g_autofree char *description = g_strdup_printf(
        "Draft from map: a form on %s. Check the values, and add expectations.", target);
    cJSON *journey =
        wt_json_new("{description:%s,url:%s,steps:['wait:networkidle'],expectations:[],"
                    "failOn:'http-5xx',groups:['draft']}",
                    description, target);
    WT_JSON_EACH(step, wt_json_get(form, "steps"))
        wt_json_push(wt_json_get(journey, "steps"), "%j", step);
    if (signed_out || request->no_session)
        wt_json_set(journey, "{session:false}");
    else
        wt_json_set(journey, "{account?:%s}", request->account);
    const char *devices = request->devices;
    g_autofree char *device = devices ? g_strndup(devices, strcspn(devices, ",")) : NULL;
    wt_json_set(journey, "{device?:%s}", device);
    return journey;
}

static bool may_write(Drafts *drafts, const char *path)
{
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    if (!drafts->request->force)
        return false;
    g_autoptr(GError) cause = NULL;
    g_autoptr(cJSON) earlier = wt_json_read(path, &cause);
    if (!earlier)
        wt_draft_add(drafts->map, WT_WARNING, "draft", "not replaced, since it cannot be read: %s",
                     cause->message);
    return earlier != NULL;
}

static bool write_draft(Drafts *drafts, const cJSON *page, const cJSON *form, GError **error)
{
    const char *purpose = purpose_of(page, form);
    g_autofree char *name = choose_name(drafts, page, purpose);
    g_autofree char *path = wt_journey_path(wt_engine_get_project(drafts->engine), name, error);
    if (!path)
        return false;
    /* With a saved login, a sign-in page shows something else. */
    bool signed_out = purpose && wt_route_has_segment(wt_json_text(page, "finalUrl"),
                                                      WT_ROUTE_SIGN_IN "|" WT_ROUTE_SIGN_UP);
    g_autoptr(cJSON) journey = make_journey(drafts, page, form, signed_out);
    g_autofree char *text = wt_json_print_pretty(journey);

    /* One journey that does not load would stop `journey --all`. */
    g_autoptr(GError) cause = NULL;
    g_autoptr(WtJourney) trial = wt_journey_parse(text, name, &cause);
    if (!trial) {
        wt_draft_add(drafts->map, WT_WARNING, "draft", "no draft for a form on %s: %s",
                     wt_json_text(page, "path"), cause->message);
        return true;
    }
    bool written = may_write(drafts, path);
    if (written && !wt_file_write(path, text, -1, error))
        return false;
    wt_json_push(wt_json_get(wt_draft_get_json(drafts->map), "files"),
                 "{kind:'journey',path:%s,written:%b}", path, written);
    drafts->room--;
    return true;
}

/* The draft of a form that changes a password would lock the account out. */
static bool changes_password(const cJSON *page, const cJSON *form)
{
    int passwords = 0;
    int texts = 0;
    WT_JSON_EACH(field, wt_json_get(form, "fields"))
        passwords += wt_json_is(field, "type", "password");
    WT_JSON_EACH(step, wt_json_get(form, "steps"))
        texts += g_str_has_prefix(step->valuestring, "fill:");
    /* A form for a new account asks for a name too, and nothing in it is filled in yet. */
    return passwords && (texts <= passwords || wt_json_true(form, "prefilled")) &&
           !wt_route_has_segment(wt_json_text(page, "finalUrl"),
                                 WT_ROUTE_SIGN_IN "|" WT_ROUTE_SIGN_UP);
}

/* A journey is committed, so it must not hold the token of a page's or a form's address. */
static bool has_token(const char *address)
{
    g_autofree char *masked = wt_mask_tokens(address);
    return !g_str_equal(masked, address);
}

static bool deserves_draft(WtEngine *engine, const cJSON *page, const cJSON *form)
{
    /* A selector names the form by its action only where that has no query. */
    const char *action = wt_json_text(form, "action");
    if (has_token(wt_pages_target(engine, wt_json_text(page, "url"))) ||
        (!strchr(action, '?') && has_token(action)))
        return false;
    WT_JSON_EACH(step, wt_json_get(form, "steps"))
        if (g_str_has_prefix(step->valuestring, "select:") &&
            wt_route_is_risky(strrchr(step->valuestring, '=')))
            return false;
    return wt_json_first(wt_json_get(form, "steps")) && !changes_password(page, form) &&
           !wt_route_is_risky(action) && !wt_route_label_is_risky(wt_json_text(form, "submitText"));
}

/* Search boxes are many and alike, so they get the room that other forms leave. A page that
 * redirects comes after the one that it leads to. */
static int rank_of(const cJSON *page, const cJSON *form)
{
    bool only_asks =
        wt_json_is(form, "method", "get") && cJSON_GetArraySize(wt_json_get(form, "steps")) <= 2;
    return 2 * only_asks + !wt_json_is(page, "finalUrl", wt_json_text(page, "url"));
}

static bool draft_page(Drafts *drafts, const cJSON *page, int rank, GError **error)
{
    WT_JSON_EACH(form, wt_json_get(page, "forms")) {
        if (rank_of(page, form) != rank || !deserves_draft(drafts->engine, page, form) ||
            !g_hash_table_add(drafts->forms, key_of(page, form)))
            continue;
        if (!drafts->room)
            drafts->left_out++;
        else if (!write_draft(drafts, page, form, error))
            return false;
    }
    return true;
}

bool wt_map_write_drafts(WtEngine *engine, const WtMapRequest *request, WtDraft *draft,
                         GError **error)
{
    cJSON *map = wt_draft_get_json(draft);
    g_autoptr(GHashTable) forms = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    int limit = request->max_journeys;
    Drafts drafts = { .engine = engine,
                      .request = request,
                      .map = draft,
                      .forms = forms,
                      .names = names,
                      .room = limit };
    for (int rank = 0; rank < RANKS; rank++)
        WT_JSON_EACH(page, wt_json_get(map, "pages"))
            if (!wt_json_is(page, "type", "error") && !draft_page(&drafts, page, rank, error))
                return false;
    if (drafts.left_out)
        wt_draft_add(draft, WT_WARNING, "limit", "--max-journeys %d left %d form%s without a draft",
                     limit, drafts.left_out, wt_plural(drafts.left_out));
    return true;
}
