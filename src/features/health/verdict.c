#include "features/health/verdict.h"

#include "base/interrupt.h"
#include "base/text.h"
#include "features/health/findings.h"
#include "report/summary.h"

#define UNCHECKED_SHOWN 10

/* One medium finding is a B and one high a C. Low ones alone never cost the A. */
static const char *grade(const cJSON *health, const char *category, const char *viewport)
{
    static const int costs[] = { 2, 12, 25 };
    int lost[G_N_ELEMENTS(costs)] = { 0 };
    WT_JSON_EACH(finding, wt_json_get(health, "findings")) {
        bool everywhere = !wt_json_first(wt_json_get(finding, "viewports"));
        if (!wt_json_true(finding, "intended") &&
            (!category || wt_json_is(finding, "category", category)) &&
            (!viewport || everywhere || wt_health_finding_lists(finding, "viewports", viewport)))
            lost[wt_severity_of(finding)] += costs[wt_severity_of(finding)];
    }
    int sum = MIN(lost[WT_SEVERITY_LOW], 4) + lost[WT_SEVERITY_MEDIUM] + lost[WT_SEVERITY_HIGH];
    return sum < 10 ? "A" : sum < 20 ? "B" : sum < 35 ? "C" : sum < 55 ? "D" : "F";
}

static bool was_checked(const cJSON *health, const char *viewport)
{
    WT_JSON_EACH(page, wt_json_get(health, "pages"))
        WT_JSON_EACH(view, wt_json_get(page, "views"))
            if (wt_json_true(view, "checked") &&
                (!viewport || wt_json_is(view, "viewport", viewport)))
                return true;
    return false;
}

/* Each category's grade and the worst of them, all null where no page was checked. */
static cJSON *grades_at(const cJSON *health, const char *viewport)
{
    bool checked = was_checked(health, viewport);
    cJSON *grades = wt_json_new("{overall:null}");
    const char *worst = "A";
    for (const char *const *category = wt_health_categories; *category; category++) {
        const char *letter = grade(health, *category, viewport);
        worst = *letter > *worst ? letter : worst;
        cJSON_AddItemToObject(grades, *category, wt_json_new("%s", checked ? letter : NULL));
    }
    wt_json_set(grades, "{overall:%s}", checked ? worst : NULL);
    return grades;
}

static void add_grades(cJSON *health)
{
    cJSON *grades = grades_at(health, NULL);
    cJSON *by_size = cJSON_AddObjectToObject(grades, "viewports");
    WT_JSON_EACH(viewport, wt_json_get(health, "viewports")) {
        const char *name = wt_json_text(viewport, "name");
        cJSON_AddItemToObject(by_size, name, grades_at(health, name));
    }
    wt_json_set(health, "{grades:%J}", grades);
}

/* No gate excuses a page that could not be checked. */
static void add_unchecked_pages(WtDraft *draft)
{
    const cJSON *health = wt_draft_get_json(draft);
    g_autoptr(GHashTable) by_reason = g_hash_table_new(g_str_hash, g_str_equal);
    WT_JSON_EACH(page, wt_json_get(health, "pages")) {
        const char *why = wt_json_string(page, "failure");
        WtFinding *known = why ? g_hash_table_lookup(by_reason, why) : NULL;
        if (known) {
            int others = known->count++;
            g_ptr_array_set_size(known->details, 0);
            g_ptr_array_add(known->details,
                            g_strdup_printf("and %d more page%s", others, wt_plural(others)));
        } else if (why) {
            g_hash_table_insert(by_reason, (char *)why,
                                wt_draft_add(draft, WT_PROBLEM, "unchecked",
                                             "%s was not checked: %s", wt_json_text(page, "url"),
                                             why));
        }
    }
    if (!wt_draft_has_problem(draft) && !was_checked(health, NULL) && !wt_interrupted())
        wt_draft_add(draft, WT_PROBLEM, "unchecked", "no URL is a web page");
}

/* The error that kept a page from being checked is already that page's problem. */
static bool is_page_failure(const cJSON *health, const cJSON *finding)
{
    if (!wt_json_is(finding, "check", "page-error") || wt_json_get(finding, "source"))
        return false;
    WT_JSON_EACH(page, wt_json_get(health, "pages"))
        if (wt_json_is(page, "failure", wt_json_text(finding, "measured")))
            return true;
    return false;
}

static void add_findings(WtDraft *draft)
{
    cJSON *health = wt_draft_get_json(draft);
    WtSeverity gate = wt_severity_parse(wt_json_string(health, "failOn"));
    int sizes = cJSON_GetArraySize(wt_json_get(health, "viewports"));
    int counts[WT_SEVERITY_NEVER] = { 0 };
    int intended = 0;
    int known = 0;
    WT_JSON_EACH(finding, wt_json_get(health, "findings")) {
        WtSeverity severity = wt_severity_of(finding);
        if (wt_json_true(finding, "intended")) {
            intended++;
            continue;
        }
        counts[severity]++;
        bool old = !wt_json_true(finding, "new");
        known += old;
        if ((old && wt_json_true(health, "newOnly")) || severity == WT_SEVERITY_LOW ||
            is_page_failure(health, finding))
            continue;
        WtLevel level = severity >= gate ? WT_PROBLEM : WT_WARNING;
        wt_draft_take(draft, wt_health_finding_describe(finding, sizes, level));
    }
    wt_json_set(health, "{totals:{high:%d,medium:%d,low:%d,known:%d,intended:%d,unchecked:%d}}",
                counts[WT_SEVERITY_HIGH], counts[WT_SEVERITY_MEDIUM], counts[WT_SEVERITY_LOW],
                known, intended, cJSON_GetArraySize(wt_json_get(health, "unchecked")));
}

static void add_headline(cJSON *health)
{
    int pages = cJSON_GetArraySize(wt_json_get(health, "pages"));
    int sizes = cJSON_GetArraySize(wt_json_get(health, "viewports"));
    const char *overall = wt_json_string(health, "grades.overall");
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "health of %d page%s at %d size%s: %s%s", pages, wt_plural(pages), sizes,
                    wt_plural(sizes), overall ? "grade " : "no grade", overall ? overall : "");
    WT_JSON_EACH(total, wt_json_get(health, "totals"))
        if (total->valueint &&
            (!g_str_equal(total->string, "known") || wt_json_true(health, "newOnly")))
            g_string_append_printf(line, ", %d %s", total->valueint, total->string);
    if (wt_interrupted())
        g_string_append(line, ", interrupted");
    wt_json_set(health, "{headline:%s}", line->str);
}

void wt_health_judge(WtDraft *draft)
{
    cJSON *health = wt_draft_get_json(draft);
    if (wt_json_true(health, "newOnly") && !wt_json_string(health, "baseline"))
        wt_draft_add(draft, WT_WARNING, "baseline",
                     "no run has passed yet, so every finding is new; a run with --fail-on never "
                     "accepts those of today");
    add_grades(health);
    add_unchecked_pages(draft);
    add_findings(draft);
    add_headline(health);
}

static void append_grade_row(GString *page, const char *name, const cJSON *grades)
{
    g_autofree char *label = wt_text_slug(name, "_", 40);
    g_string_append_printf(page, "| %s |", label);
    for (const char *const *category = wt_health_categories; *category; category++) {
        const char *letter = wt_json_string(grades, *category);
        g_string_append_printf(page, " %s |", letter ? letter : "–");
    }
    g_string_append_c(page, '\n');
}

char *wt_health_markdown(const WtResult *result)
{
    const cJSON *health = wt_result_get_json(result);
    GString *page = g_string_new(NULL);
    g_autofree char *findings = wt_summary_markdown(result);
    g_string_append(page, findings);
    g_string_append(page, "\n### Grades\n\n| Size | Layout | Accessibility | Performance | Content "
                          "|\n|---|:-:|:-:|:-:|:-:|\n");
    WT_JSON_EACH(grades, wt_json_get(health, "grades.viewports"))
        append_grade_row(page, grades->string, grades);

    /* No line starts with a backtick, so none can end the fence. */
    int shown = 0;
    WT_JSON_EACH(gap, wt_json_get(health, "unchecked"))
        if (shown++ < UNCHECKED_SHOWN)
            g_string_append_printf(page, "%s%s: %s\n",
                                   shown == 1 ? "\n### Unchecked\n\n```text\n" : "",
                                   wt_json_text(gap, "check"), wt_json_text(gap, "reason"));
    if (shown > UNCHECKED_SHOWN)
        g_string_append_printf(page, "and %d more\n", shown - UNCHECKED_SHOWN);
    return g_string_free(g_string_append(page, shown ? "```\n" : ""), FALSE);
}
