/* The declaration that makes an element stick out of the viewport. */
#include "features/lines/errors.h"

typedef struct {
    const WtDeclaration *declaration;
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

static Suspect find_suspect(const GArray *declarations, int room)
{
    /* For each property, only the declaration that wins the cascade can be the cause. */
    g_autoptr(GHashTable) winners = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (guint i = 0; i < declarations->len; i++) {
        const WtDeclaration *declaration = &g_array_index(declarations, WtDeclaration, i);
        const Suspect *before = g_hash_table_lookup(winners, declaration->name);
        if (before && before->declaration->important && !declaration->important)
            continue;
        Suspect suspect = { declaration, rank_of(declaration->name, declaration->value, room) };
        g_hash_table_insert(winners, (char *)declaration->name,
                            g_memdup2(&suspect, sizeof suspect));
    }
    Suspect best = { 0 };
    GHashTableIter all;
    g_hash_table_iter_init(&all, winners);
    for (const Suspect *suspect; g_hash_table_iter_next(&all, NULL, (void **)&suspect);)
        best = suspect->rank > best.rank ? *suspect : best;
    return best;
}

static WtMatchedStyles *read_styles(const WtSourceLookup *lookup, const char *selector)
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
    return wt_css_match(session, object, &deadline);
}

void wt_overflow_locate(const WtSourceLookup *lookup)
{
    cJSON *overflow = wt_json_get(wt_run_get_result(lookup->run), "overflow");
    const char *selector = wt_json_string(overflow, "selector");
    g_autoptr(WtMatchedStyles) styles = selector ? read_styles(lookup, selector) : NULL;
    if (!styles)
        return;
    int room = wt_json_int(overflow, "viewportWidth");
    Suspect suspect = find_suspect(styles->own, room);
    /* A row or a grid that does not wrap pushes out a child that has no width of its own. */
    Suspect outer = find_suspect(styles->parent, room);
    suspect = outer.rank > suspect.rank + 1 ? outer : suspect;

    const WtDeclaration *declaration = suspect.declaration;
    g_autofree char *cause =
        declaration ? g_strdup_printf("it has %s: %.60s", declaration->name, declaration->value)
                    : NULL;
    WtSourcePlace place = { 0 };
    g_autoptr(cJSON) query = wt_json_new("{selector:%s}", selector);
    if (declaration && wt_sheets_locate(lookup->sheets, declaration, &place)) {
        wt_repo_blame(lookup->repo, overflow, NULL, &place);
        return;
    }
    wt_errors_blame_maker(lookup, query, overflow, "the element comes from");
    if (suspect.rank)
        wt_json_push(wt_json_ensure_array(overflow, "details"), "%s", cause);
}
