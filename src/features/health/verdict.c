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
            (!viewport || everywhere || wt_finding_lists(finding, "viewports", viewport)))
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
static void add_unchecked_pages(cJSON *health)
{
    cJSON *problems = wt_json_get(health, "problems");
    g_autoptr(GHashTable) by_reason = g_hash_table_new(g_str_hash, g_str_equal);
    WT_JSON_EACH(page, wt_json_get(health, "pages")) {
        const char *why = wt_json_string(page, "failure");
        cJSON *known = why ? g_hash_table_lookup(by_reason, why) : NULL;
        if (known) {
            int count = wt_json_int(known, "count");
            g_autofree char *more = g_strdup_printf("and %d more page%s", count, wt_plural(count));
            wt_json_set(known, "{count:%d,details:[%s]}", count + 1, more);
        } else if (why) {
            g_autofree char *message =
                g_strdup_printf("%s was not checked: %s", wt_json_text(page, "url"), why);
            g_hash_table_insert(by_reason, (char *)why,
                                wt_json_push(problems,
                                             "{kind:'unchecked',message:%s,count:1,details:[]}",
                                             message));
        }
    }
    if (!problems->child && !was_checked(health, NULL) && !wt_interrupted())
        wt_json_push(problems,
                     "{kind:'unchecked',message:'no URL is a web page',count:1,details:[]}");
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

static void add_findings(cJSON *health)
{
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
        cJSON_AddItemToArray(wt_json_get(health, severity >= gate ? "problems" : "warnings"),
                             wt_finding_describe(finding, sizes, severity < gate));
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
    if (wt_json_true(health, "interrupted"))
        g_string_append(line, ", interrupted");
    wt_json_set(health, "{headline:%s}", line->str);
}

void wt_health_judge(cJSON *health)
{
    if (wt_interrupted())
        wt_json_set(health, "{interrupted:true}");
    if (wt_json_true(health, "newOnly") && !wt_json_string(health, "baseline"))
        wt_json_push(wt_json_get(health, "warnings"),
                     "{kind:'baseline',message:%s,count:1,details:[]}",
                     "no run has passed yet, so every finding is new; a run with --fail-on never "
                     "accepts those of today");
    add_grades(health);
    add_unchecked_pages(health);
    add_findings(health);
    add_headline(health);
    wt_json_set(health, "{ok:%b}",
                !wt_json_first(wt_json_get(health, "problems")) && !wt_interrupted());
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

char *wt_health_markdown(const cJSON *health)
{
    GString *page = g_string_new(NULL);
    g_autofree char *findings = wt_summary_markdown(health);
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
