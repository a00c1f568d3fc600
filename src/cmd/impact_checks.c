#include "cmd/impact_checks.h"

#include "base/interrupt.h"
#include "base/list.h"
#include "features/beryl/trigger.h"
#include "features/health/health.h"
#include "features/impact/learned.h"
#include "features/impact/rules.h"
#include "features/journey/journeys.h"
#include "features/sweep/sweep.h"

void wt_place_in_repository_clear(WtPlaceInRepository *place)
{
    g_clear_pointer(&place->git, wt_git_free);
    g_free(place->prefix);
}

bool wt_place_in_repository_find(const WtProject *project, WtPlaceInRepository *place,
                                 GError **error)
{
    g_autofree char *folder = realpath(wt_project_get_root(project), NULL);
    g_autofree char *root = folder ? wt_git_find_root(folder) : NULL;
    if (!root)
        return wt_fail(error, WT_ERROR_USAGE, "%s is not in a git repository",
                       wt_project_get_root(project));
    const char *rest = folder + strlen(root);
    place->git = wt_git_open(root);
    place->prefix = *rest ? g_strconcat(rest + (*rest == '/'), "/", NULL) : g_strdup("");
    return true;
}

bool wt_impact_read_rules(const WtProject *project, const char *named, WtJsonFile **rules,
                          GError **error)
{
    g_autofree char *usual = wt_project_path(project, "impact-rules.json");
    if (!named && !g_file_test(usual, G_FILE_TEST_EXISTS))
        return true;
    *rules =
        wt_rules_read(named ? named : usual, wt_health_rule_fields, wt_remote_rule_fields, error);
    return *rules != NULL;
}

int wt_impact_pick_checks(WtImpact *plan, const WtJsonFile *rules, int page_limit)
{
    if (rules)
        wt_rules_apply(rules, plan);
    int known = wt_learned_apply(plan, page_limit);
    wt_impact_finish(plan);
    return known;
}

static cJSON *reasons_of(const cJSON *check)
{
    return wt_json_new("{reasons:%j}", wt_json_get(check, "reasons"));
}

static bool add_journey(WtEngine *engine, WtJourneys *journeys, const cJSON *check, GError **error)
{
    g_autoptr(WtJourney) journey =
        wt_journey_load(wt_engine_get_project(engine), wt_json_text(check, "name"), error);
    if (journey && wt_journey_is_draft(journey))
        return wt_fail(error, WT_ERROR_USAGE, "journey %s is a draft; give it an expectation first",
                       journey->flow->name);
    g_autoptr(cJSON) fields = reasons_of(check);
    return journey &&
           (!journeys || wt_journeys_add(journeys, g_steal_pointer(&journey), fields, error));
}

/* A page that several checks name is loaded once, with all their packs and reasons. */
static bool join_page(WtPageList *pages, const WtListedPage *chosen, const cJSON *check,
                      GError **error)
{
    WtListedPage *page = wt_page_list_add(pages, chosen->target, error);
    if (!page)
        return false;
    if (!page->fields)
        page->fields = cJSON_CreateObject();
    WT_JSON_EACH(reason, wt_json_get(check, "reasons"))
        wt_json_push(wt_json_ensure_array(page->fields, "reasons"), "%j", reason);
    WT_EACH(const char, pack, chosen->packs)
        if (!wt_page_list_add_pack(pages, page, pack, error))
            return false;
    WT_JSON_EACH(pack, wt_json_get(check, "with.packs"))
        if (!wt_page_list_add_pack(pages, page, pack->valuestring, error))
            return false;
    return true;
}

static bool add_pages(WtPageList *pages, const cJSON *check, GError **error)
{
    g_autoptr(WtPageList) chosen = wt_page_list_new(pages->engine, error);
    const char *preset = wt_json_string(check, "with.preset");
    if (!chosen || (preset && !wt_page_list_add_preset(chosen, preset, error)))
        return false;
    WT_JSON_EACH(url, wt_json_get(check, "with.urls"))
        if (!wt_page_list_add(chosen, url->valuestring, error))
            return false;
    if (wt_json_is(check, "kind", "page") &&
        !wt_page_list_add(chosen, wt_json_text(check, "name"), error))
        return false;
    if (!chosen->pages->len)
        return wt_fail(error, WT_ERROR_USAGE, "the preset %s has no URLs", preset);
    WT_EACH(const WtListedPage, page, chosen->pages)
        if (!join_page(pages, page, check, error))
            return false;
    return true;
}

static bool prepare(const cJSON *check, const WtJsonFile *rules, WtJourneys *journeys,
                    WtPageList *pages, GError **error)
{
    bool sound = true;
    if (wt_json_is(check, "kind", "journey"))
        sound = add_journey(pages->engine, journeys, check, error);
    else if (wt_json_is(check, "kind", "sweep") || wt_json_is(check, "kind", "page"))
        sound = add_pages(pages, check, error);
    if (sound || !wt_json_get(check, "rule"))
        return sound;
    const cJSON *rule =
        cJSON_GetArrayItem(wt_json_get(rules->json, "rules"), wt_json_int(check, "rule"));
    return wt_json_file_blame(rules, wt_json_get(rule, wt_json_text(check, "kind")), error);
}

static void run_health(WtEngine *engine, WtSuite *suite, const cJSON *check)
{
    int slot = wt_suite_add(suite, "health", wt_json_text(check, "name"), reasons_of(check));
    if (wt_interrupted())
        return;
    g_autofree char *folder = wt_suite_entry_path(suite, slot);
    g_autofree char *name = g_path_get_basename(folder);
    g_autofree char *report = g_build_filename(name, "health.html", NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(WtResult) result =
        wt_health_run_rule(engine, wt_json_get(check, "with"), folder, &error);
    if (result)
        wt_suite_record(suite, slot, result, wt_json_new("{report:%s}", report));
    else
        wt_suite_record_error(suite, slot, error);
}

/* A cloud run tests what is deployed, so it can fail the suite but never counts as a pass. */
static void run_remote(WtEngine *engine, WtSuite *suite, const cJSON *check)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *said =
        wt_interrupt_check(&error)
            ? wt_remote_trigger(wt_engine_get_project(engine), wt_json_get(check, "with"), &error)
            : NULL;
    if (said) {
        wt_draft_add(wt_suite_get_draft(suite), WT_WARNING, "remote", "%s", said);
        return;
    }
    int slot = wt_suite_add(suite, "remote", wt_json_text(check, "name"), reasons_of(check));
    wt_suite_record_error(suite, slot, error);
}

bool wt_impact_run_checks(WtEngine *engine, const WtImpact *plan, const WtJsonFile *rules,
                          WtSuite *suite, GError **error)
{
    const cJSON *checks = wt_json_get(plan->json, "checks");
    WtJourneysSettings settings = wt_journeys_settings_from_args(wt_engine_get_args(engine));
    g_autoptr(WtJourneys) journeys = suite ? wt_journeys_new(engine, suite, settings) : NULL;
    g_autoptr(WtPageList) pages = wt_page_list_new(engine, error);
    if (!pages)
        return false;
    WT_JSON_EACH(check, checks)
        if (!prepare(check, rules, journeys, pages, error))
            return false;
    if (!wt_sweep_check(pages, error) || (suite && !wt_journeys_run(journeys, error)) ||
        (suite && pages->pages->len && !wt_sweep_run(pages, suite, error)))
        return false;
    WT_JSON_EACH(check, suite ? checks : NULL) {
        if (wt_json_is(check, "kind", "health"))
            run_health(engine, suite, check);
        else if (wt_json_is(check, "kind", "remote"))
            run_remote(engine, suite, check);
    }
    return true;
}
