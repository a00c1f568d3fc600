#include "run/arrival.h"

#include "base/url.h"
#include "browser/script.h"
#include "flow/route.h"
#include "run/internal.h"
#include "run/parts.h"
#include "run/recorders.h"
#include "run/settle.h"

#define MODULE "inpage/arrival.js"
#define SIGN_IN_WORDS "(log|sign)[-_ ]?(in|on)|passw|user.?name|\\bsso\\b"

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_CASELESS, 0);
}

/* url without its query, which may hold a token, and without a fragment that is no route. */
static char *name_page(const char *url)
{
    const char *route = strstr(url, "#/");
    route = route && !strchr("?", route[2]) ? route : "";
    return g_strdup_printf("%.*s%.*s", (int)strcspn(url, "?#"), url, (int)strcspn(route, "?&="),
                           route);
}

/* What two addresses of one page share, however they are escaped and ended. */
static char *identify_page(const char *url)
{
    g_autofree char *page = name_page(url);
    g_autofree char *origin = wt_url_origin(page);
    const char *host = strstr(page, "://");
    const char *rest = host ? host + 3 + strcspn(host + 3, "/") : page;
    g_autofree char *plain = g_uri_unescape_string(rest, NULL);
    char *identity = g_strconcat(origin ? origin : "", plain ? plain : rest, NULL);
    if (g_str_has_suffix(identity, "/"))
        identity[strlen(identity) - 1] = '\0';
    return identity;
}

static bool is_same_page(const char *left, const char *right)
{
    g_autofree char *one = identify_page(left);
    g_autofree char *other = identify_page(right);
    return g_str_equal(one, other);
}

bool wt_url_names_sign_in(const char *url)
{
    g_autofree char *page = name_page(url);
    return matches("[^/]/(wp-)?(" WT_ROUTE_SIGN_IN "|logon)(/|\\.\\w+$|$)|/sessions?/new$", page);
}

void wt_run_note_landing(WtRun *run)
{
    const char *url = wt_page_get_url(wt_run_get_page(run));
    g_autofree char *page = name_page(url);
    cJSON_DeleteItemFromObjectCaseSensitive(run->result, "landedUrl");
    if (wt_run_has_page(run) && strstr(url, "://") && !is_same_page(url, run->url))
        wt_json_set(run->result, "{landedUrl:%s}", page);
}

/* The flow's steps that were carried out after its URL had loaded. The caller frees the array. */
static GPtrArray *list_done_steps(const WtRun *run)
{
    GPtrArray *done = g_ptr_array_new();
    const cJSON *entry = wt_json_first(wt_json_get(run->result, "steps"));
    WT_EACH(WtStep, step, run->flow->steps) {
        while (entry && wt_json_get(entry, "phase"))
            entry = entry->next;
        if (!entry || step->phase != WT_PHASE_MAIN)
            continue;
        if (wt_json_true(entry, "ok") && !wt_json_get(entry, "error"))
            g_ptr_array_add(done, step);
        entry = entry->next;
    }
    return done;
}

/* Whether the step only waits or looks, and so leaves the tab where it is. */
static bool only_looks(const WtStep *step)
{
    return step->kind->flags & (WT_STEP_CHECKS | WT_STEP_READS) ||
           matches("^(wait|settle)", wt_step_get(step, "kind"));
}

static bool is_positive(const char *expectation)
{
    return !matches("^(no-|gone=|count=.*=\\s*0$)", expectation);
}

/* The texts of the expectations that held on the last page and say that something is there. A
 * step that waits for an element is one too. The caller frees the array. */
static GPtrArray *list_sightings(const WtRun *run, const GPtrArray *steps)
{
    GPtrArray *texts = g_ptr_array_new();
    WT_EACH(const WtStep, step, steps) {
        bool claims = step->kind->flags & WT_STEP_CHECKS ||
                      (wt_json_is(step->fields, "kind", "wait") &&
                       wt_json_is(step->fields, "target.kind", "selector"));
        if (!only_looks(step))
            g_ptr_array_set_size(texts, 0);
        else if (claims && is_positive(step->argument))
            g_ptr_array_add(texts, (char *)step->argument);
    }
    WT_JSON_EACH(entry, wt_json_get(run->result, "expectations"))
        if (wt_json_true(entry, "ok") && is_positive(wt_json_text(entry, "text")))
            g_ptr_array_add(texts, (char *)wt_json_text(entry, "text"));
    return texts;
}

/* A site's name and its menu are on the sign-in page too, so not every sighting is about it. */
static bool names_sign_in_page(const WtRun *run, const char *sighting, const cJSON *form)
{
    const char *equals = strchr(sighting, '=');
    const char *wanted = equals ? equals + 1 : sighting;
    if (g_str_has_prefix(sighting, "url="))
        return !strstr(run->url, wanted);
    g_autofree char *folded = g_utf8_casefold(wanted, -1);
    g_autofree char *form_text = g_utf8_casefold(wt_json_text(form, "formText"), -1);
    bool is_heading = false;
    WT_JSON_EACH(heading, wt_json_get(form, "headings"))
        is_heading |= g_ascii_strcasecmp(heading->valuestring, wanted) == 0;
    return is_heading || strstr(form_text, folded) || matches(SIGN_IN_WORDS, sighting);
}

static bool uses_sign_in_page(const GPtrArray *steps)
{
    WT_EACH(const WtStep, step, steps)
        if (matches("^(fill|type)$", wt_step_get(step, "kind")) ||
            (!only_looks(step) && matches(SIGN_IN_WORDS "|submit", step->text)))
            return true;
    return false;
}

static void check_sign_in(WtRun *run, const GPtrArray *steps, const GPtrArray *sightings)
{
    const char *landed = wt_json_string(run->result, "landedUrl");
    WtPage *page = wt_run_get_page(run);
    if (!landed || !is_same_page(landed, wt_page_get_url(page)) || wt_url_names_sign_in(run->url) ||
        uses_sign_in_page(steps))
        return;
    /* A page that only gained a prefix, such as a language, is the one that was asked for. And
     * signing out is meant to end here. */
    g_autofree char *asked = name_page(wt_url_shorten(run->url, run->url));
    if ((strlen(asked) > 1 && g_str_has_suffix(landed, asked)) ||
        matches("(log|sign)[-_]?(out|off)", run->url))
        return;
    WtDeadline deadline = wt_run_get_wrap_up_deadline(run);
    g_autoptr(cJSON) form =
        wt_frame_call(page->main, MODULE, "readSignInForm", &deadline, NULL, NULL);
    if (!wt_json_true(form, "asksForPassword") && !wt_url_names_sign_in(landed))
        return;
    WT_EACH(const char, sighting, sightings)
        if (names_sign_in_page(run, sighting, form))
            return;
    const char *shown = wt_url_shorten(landed, run->url);
    g_autofree char *message = g_strconcat("the load ended on the sign-in page ", shown, NULL);
    wt_finding_add_detail(
        wt_run_report_about(run, WT_KIND_WRONG_PAGE, message, run->url),
        "sign in with --account or --save-session; if this is right, expect url=%s", shown);
}

static cJSON *read_arrival(WtRun *run)
{
    WtDeadline deadline = wt_run_get_wrap_up_deadline(run);
    return wt_frame_call(wt_run_get_page(run)->main, MODULE, "readArrival", &deadline, NULL, NULL);
}

const char *wt_describe_textless_page(WtPage *page, const WtDeadline *deadline)
{
    g_autoptr(cJSON) blank = wt_frame_call(page->main, MODULE, "isBlank", deadline, NULL, NULL);
    return cJSON_IsTrue(blank) ? "the page is blank" : "the page shows no text";
}

/* Whether the flow acted on this very page, and then expected an element to be gone. */
static bool was_emptied(WtRun *run, bool has_acted)
{
    bool expects_removal = false;
    WT_EACH(const WtExpectation, expectation, run->flow->expectations)
        expects_removal |= wt_json_get(expectation->fields, "selector") != NULL;
    return has_acted && expects_removal && wt_run_get_page(run)->url_changes == run->url_changes;
}

/* A slow start is no failure, so the page gets as long as an expectation would. */
static bool stays_blank(WtRun *run)
{
    WtDeadline deadline = wt_deadline_in(run->engine->timeouts.expect_ms);
    WtIdleWatch idle = { 0 };
    while (wt_run_await_change_or_idle(run, &idle, &deadline, NULL)) {
        g_autoptr(cJSON) arrival = read_arrival(run);
        if (arrival && !wt_json_true(arrival, "blank"))
            return false;
    }
    return true;
}

/* An image whose request failed has been reported already. */
static void report_undrawn(WtRun *run, const char *url)
{
    g_autofree char *answered = g_strdup_printf("GET %s 200", url);
    g_autofree char *shown = wt_text_clip(wt_url_shorten(url, run->url), 110);
    g_autofree char *message = g_strdup_printf("the image %s arrived, but cannot be drawn", shown);
    if (g_ptr_array_find_with_equal_func((GPtrArray *)wt_traffic_list(run->traffic), answered,
                                         g_str_equal, NULL))
        wt_run_report_about(run, WT_KIND_FAILED_REQUESTS, message, url);
}

void wt_run_check_arrival(WtRun *run)
{
    if (run->state > WT_RUN_STOPPED || !run->page || !wt_run_loads_page(run) ||
        wt_json_true(run->result, "interrupted"))
        return;
    g_autoptr(GPtrArray) steps = list_done_steps(run);
    g_autoptr(GPtrArray) sightings = list_sightings(run, steps);
    bool moved = false;
    WT_EACH(const WtStep, step, steps)
        moved |= !only_looks(step);
    /* A script may have redirected the page some time after its load. */
    if (!moved && !wt_run_is_resumed(run))
        wt_run_note_landing(run);
    /* The checks of health have their own words for these. */
    if (!wt_run_is_users_flow(run))
        return;
    check_sign_in(run, steps, sightings);

    g_autoptr(cJSON) arrival = read_arrival(run);
    WT_JSON_EACH(url, wt_json_get(arrival, "undrawn"))
        report_undrawn(run, url->valuestring);
    g_autofree char *url = name_page(wt_page_get_url(wt_run_get_page(run)));
    bool is_suspect = wt_json_true(arrival, "blank") && !sightings->len && strstr(url, "://") &&
                      !wt_run_has_failed(run) &&
                      !wt_policy_excuses(run->policy, WT_KIND_BLANK_PAGE, url);
    if (is_suspect && !was_emptied(run, moved) && stays_blank(run))
        wt_run_report(run, WT_KIND_BLANK_PAGE, "the page %s is blank: it shows nothing at all",
                      wt_url_shorten(url, run->url));
}
