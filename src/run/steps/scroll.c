/* Steps that scroll. */
#include "flow/selector.h"
#include "run/internal.h"
#include "run/search.h"
#include "run/steps/steps.h"
#include "run/target.h"

#define MODULE "inpage/scroll.js"
/* Content that the wheel moves may have no end. */
#define MOST_SPINS 20

static bool parse_scroll(const char *argument, cJSON *fields, GError **error)
{
    g_autofree char *place = g_ascii_strdown(argument, -1);
    int pixels;
    if (g_str_equal(place, "top") || g_str_equal(place, "bottom"))
        wt_json_set(fields, "{target:%s}", place);
    else if (wt_text_to_int(place, 0, G_MAXINT, &pixels))
        wt_json_set(fields, "{target:'px',px:%d}", pixels);
    else
        return wt_fail(error, WT_ERROR_USAGE, "it takes top, bottom or a number of pixels");
    return true;
}

static bool step_scroll(WtRun *run, const WtStep *step, const WtDeadline *deadline, GError **error)
{
    WtPage *page = wt_run_get_page(run);
    int top = wt_json_is(step->fields, "target", "bottom") ? -1 : wt_json_int(step->fields, "px");
    for (int spin = 0; spin < MOST_SPINS; spin++) {
        g_autoptr(cJSON) turn =
            wt_frame_call(page->main, MODULE, "scrollPage", deadline, error, "[%d]", top);
        const cJSON *wheel = wt_json_get(turn, "wheel");
        if (!wheel)
            return turn != NULL;
        if (!wt_frame_turn_wheel(page->main, wheel, deadline, error))
            return false;
        /* The wheel knows no top or bottom, so it is turned until nothing moves. */
        g_autoptr(cJSON) moved = wt_frame_call(page->main, MODULE, "hasMovedSince", deadline, error,
                                               "[%s]", wt_json_text(turn, "mark"));
        if (top > 0 || !cJSON_IsTrue(moved))
            return moved != NULL;
    }
    return true;
}

typedef struct {
    WtRun *run;
    const char *selector;
    const WtDeadline *deadline;
} Lookup;

static bool find_visible(const Lookup *lookup, const char *selector, WtElement *element,
                         GError **error)
{
    g_autoptr(GArray) matches =
        wt_page_query(wt_run_get_page(lookup->run), selector, lookup->deadline, error);
    if (matches && wt_elements_first_visible(matches))
        *element = *wt_elements_first_visible(matches);
    return matches != NULL;
}

/* The pane is named by the longest start of the chain that has a match. */
static bool find_pane(const Lookup *lookup, WtElement *pane, GError **error)
{
    g_autofree char *start = g_strdup(lookup->selector);
    for (char *cut; !pane->frame && (cut = g_strrstr(start, ">>"));) {
        *cut = '\0';
        g_autoptr(cJSON) parts = wt_selector_parse(start, NULL);
        /* What scrolls in an iframe is its document. */
        g_autofree char *body = g_strconcat(start, ">> body", NULL);
        if (parts && !(find_visible(lookup, body, pane, error) &&
                       (pane->frame || find_visible(lookup, start, pane, error))))
            return false;
    }
    if (!pane->frame)
        return true;
    g_autoptr(cJSON) scope =
        wt_element_call(pane, MODULE, "scrollScopeOf", lookup->deadline, error, NULL);
    pane->handle = scope ? scope->valueint : 0;
    return scope != NULL;
}

static bool look_for_match(void *data, WtSighting *sighting, GError **error)
{
    const Lookup *lookup = data;
    WtElement match = { 0 };
    if (!find_visible(lookup, lookup->selector, &match, error))
        return false;
    sighting->found = match.frame != NULL;
    return sighting->found || find_pane(lookup, &sighting->pane, error);
}

static bool attempt_reveal(WtAttempt *attempt, GError **error)
{
    return wt_element_reveal(&attempt->element, &attempt->obstacle, attempt->deadline, error);
}

static bool step_scroll_to(WtRun *run, const WtStep *step, const WtDeadline *deadline,
                           GError **error)
{
    Lookup lookup = { run, wt_step_get(step, "selector"), deadline };
    bool found;
    /* Where the search finds nothing, the usual wait explains the miss. */
    return wt_run_search(run, look_for_match, &lookup, &found, deadline, error) &&
           wt_run_act(run, step, lookup.selector, &(WtAction){ .attempt = attempt_reveal },
                      deadline, error);
}

// clang-format off
const WtStepKind wt_scroll_steps[] = {
    { { "scroll", "scroll:top|bottom|PX", "Scroll the page, or its open modal, to a place", .parse = parse_scroll },
      WT_STEP_ACTS, step_scroll },
    { { "scroll-to", "scroll-to:SEL", "Scroll the page, or the pane that SEL starts with, until SEL is there", "scrollTo",
        .fields = { "selector" } }, WT_STEP_ACTS, step_scroll_to },
    { .run = NULL },
};
// clang-format on
