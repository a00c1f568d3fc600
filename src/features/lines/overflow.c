/* The declaration that makes an element stick out of the viewport. */
#include "features/lines/errors.h"

typedef struct {
    const cJSON *style;
    const cJSON *property;
    int rank;
} Suspect;

/* How likely a declaration is to be the cause; 0 if it cannot be. room is the viewport's width. */
static int rank_of(const char *name, const char *value, int room)
{
    char *unit;
    double number = g_ascii_strtod(value, &unit);
    double pixels = g_str_has_prefix(unit, "px")   ? number
                    : *unit == '%' || *unit == 'v' ? number * room / 100
                    : strstr(unit, "em") == unit || strstr(unit, "rem") == unit ? number * 16
                                                                                : 0;
    bool size = g_regex_match_simple("^(min-)?(width|inline-size)$|^flex-basis$", name, 0, 0);
    if (size && (pixels > room || strstr(value, "max-content")))
        return g_str_has_prefix(name, "min-") ? 9 : 8;
    if (g_str_has_prefix(name, "white-space") &&
        g_regex_match_simple("^(nowrap|pre)$", value, 0, 0))
        return 7;
    if (size && (strstr(value, "var(") || strstr(value, "calc(") || (pixels && *unit != '%')))
        return 6;
    if (g_regex_match_simple("^(left|right|translate|margin(-left|-right|-inline.*)?)$", name, 0,
                             0) &&
        ABS(pixels) > room / 4.0)
        return 5;
    if ((g_str_equal(name, "transform") && strstr(value, "translate")) ||
        (g_str_equal(name, "grid-template-columns") && strstr(value, "px")))
        return 4;
    return size && pixels >= room ? 3 : 0;
}

/* winners maps each property to its Suspect. Styles come from the weakest to the strongest. */
static void add_style(GHashTable *winners, const cJSON *style, int room)
{
    WT_JSON_EACH(property, wt_json_get(style, "cssProperties")) {
        const char *name = wt_json_text(property, "name");
        const Suspect *before = g_hash_table_lookup(winners, name);
        if (!wt_json_get(property, "range") || wt_json_true(property, "disabled") ||
            (before && wt_json_true(before->property, "important") &&
             !wt_json_true(property, "important")))
            continue;
        Suspect suspect = { style, property, rank_of(name, wt_json_text(property, "value"), room) };
        g_hash_table_insert(winners, (char *)name, g_memdup2(&suspect, sizeof suspect));
    }
}

static Suspect find_suspect(const cJSON *styles, int room)
{
    g_autoptr(GHashTable) winners = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    WT_JSON_EACH(match, wt_json_get(styles, "matchedCSSRules"))
        add_style(winners, wt_json_get(match, "rule.style"), room);
    add_style(winners, wt_json_get(styles, "inlineStyle"), room);
    Suspect best = { 0 };
    GHashTableIter all;
    g_hash_table_iter_init(&all, winners);
    for (const Suspect *suspect; g_hash_table_iter_next(&all, NULL, (void **)&suspect);)
        best = suspect->rank > best.rank ? *suspect : best;
    return best;
}

static cJSON *read_styles(const WtSourceLookup *lookup, const char *selector)
{
    WtPage *page = wt_run_get_page(lookup->run);
    WtDeadline deadline = wt_run_get_wrap_up_deadline(lookup->run);
    g_autoptr(GArray) found = page ? wt_page_query(page, selector, &deadline, NULL) : NULL;
    const WtElement *element = found && found->len ? &g_array_index(found, WtElement, 0) : NULL;
    g_autofree char *object = element ? wt_element_get_object(element, &deadline, NULL) : NULL;
    if (!object)
        return NULL;
    WtSession *session = element->frame->session;
    wt_sheets_watch(lookup->sheets, session);
    cJSON_Delete(wt_session_call(session, &deadline, NULL, "CSS.enable", NULL));
    wt_session_send(session, "DOM.getDocument", "{depth:0}");
    g_autoptr(cJSON) node =
        wt_session_call(session, &deadline, NULL, "DOM.requestNode", "{objectId:%s}", object);
    cJSON *styles = wt_session_call(session, &deadline, NULL, "CSS.getMatchedStylesForNode",
                                    "{nodeId:%d}", wt_json_int(node, "nodeId"));
    /* This reply follows the texts of the sheets. */
    cJSON_Delete(wt_session_call(session, &deadline, NULL, "DOM.getDocument", "{depth:0}"));
    return styles;
}

void wt_overflow_locate(const WtSourceLookup *lookup)
{
    cJSON *overflow = wt_json_get(wt_run_get_result(lookup->run), "overflow");
    const char *selector = wt_json_string(overflow, "selector");
    g_autoptr(cJSON) styles = selector ? read_styles(lookup, selector) : NULL;
    if (!styles)
        return;
    int room = wt_json_int(overflow, "viewportWidth");
    Suspect suspect = find_suspect(styles, room);
    /* A row or a grid that does not wrap pushes out a child that has no width of its own. */
    Suspect outer = find_suspect(wt_json_first(wt_json_get(styles, "inherited")), room);
    suspect = outer.rank > suspect.rank + 1 ? outer : suspect;

    const char *name = wt_json_text(suspect.property, "name");
    g_autofree char *cause =
        g_strdup_printf("it has %s: %.60s", name, wt_json_text(suspect.property, "value"));
    WtSourcePlace place = { 0 };
    g_autoptr(cJSON) query = wt_json_new("{selector:%s}", selector);
    if (suspect.rank &&
        wt_sheets_locate(lookup->sheets, wt_json_text(suspect.style, "styleSheetId"),
                         wt_json_get(suspect.property, "range"), name, &place)) {
        wt_repo_blame(lookup->repo, overflow, NULL, &place);
        return;
    }
    wt_errors_blame_maker(lookup, query, overflow, "the element comes from");
    if (suspect.rank)
        wt_json_push(wt_json_ensure_array(overflow, "details"), "%s", cause);
}
