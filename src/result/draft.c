#include "result/draft.h"

#include "base/list.h"
#include "base/mask.h"
#include "base/text.h"
#include "flow/policy.h"

#define MESSAGE_LIMIT 1000
#define DISTINCT_LIMIT 200 /* messages of one kind */

struct WtDraft {
    cJSON *json;
    GPtrArray *findings;
    GHashTable *by_message; /* the findings of wt_draft_count_in */
    GHashTable *distinct;   /* how many of those each kind has */
    bool offers_baselines;
};

WtDraft *wt_draft_new(cJSON *json)
{
    WtDraft *draft = g_new(WtDraft, 1);
    *draft = (WtDraft){ .json = json,
                        .findings = wt_finding_list_new(),
                        .by_message = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                        .distinct = g_hash_table_new(g_str_hash, g_str_equal) };
    return draft;
}

void wt_draft_free(WtDraft *draft)
{
    g_hash_table_unref(draft->by_message);
    g_hash_table_unref(draft->distinct);
    g_ptr_array_unref(draft->findings);
    cJSON_Delete(draft->json);
    g_free(draft);
}

cJSON *wt_draft_get_json(const WtDraft *draft)
{
    return draft->json;
}

GPtrArray *wt_draft_get_findings(const WtDraft *draft)
{
    return draft->findings;
}

WtFinding *wt_draft_take(WtDraft *draft, WtFinding *finding)
{
    g_ptr_array_add(draft->findings, finding);
    return finding;
}

WtFinding *wt_draft_add(WtDraft *draft, WtLevel level, const char *kind, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *message = g_strdup_vprintf(format, values);
    va_end(values);
    return wt_draft_take(draft, wt_finding_new(level, kind, message));
}

WtFinding *wt_draft_count_in(WtDraft *draft, WtLevel level, const char *kind, const char *message)
{
    int distinct = GPOINTER_TO_INT(g_hash_table_lookup(draft->distinct, kind));
    g_autofree char *kept = wt_mask_clip(message, MESSAGE_LIMIT);
    g_autofree char *key = g_strdup_printf("%d %s %s", level, kind, kept);
    if (distinct >= DISTINCT_LIMIT && !g_hash_table_contains(draft->by_message, key)) {
        wt_text_set(&kept, "and others of this kind");
        g_free(key);
        key = g_strdup_printf("%d %s", level, kind);
    }
    WtFinding *finding = g_hash_table_lookup(draft->by_message, key);
    if (finding) {
        finding->count++;
        return finding;
    }
    finding = wt_draft_take(draft, wt_finding_new(level, kind, kept));
    g_hash_table_insert(draft->by_message, g_steal_pointer(&key), finding);
    g_hash_table_insert(draft->distinct, (char *)finding->kind, GINT_TO_POINTER(distinct + 1));
    return finding;
}

void wt_draft_offer_baselines(WtDraft *draft)
{
    draft->offers_baselines = true;
}

bool wt_draft_offers_baselines(const WtDraft *draft)
{
    return draft->offers_baselines;
}

int wt_draft_count_problems(const WtDraft *draft, const char *kind)
{
    int count = 0;
    WT_EACH(const WtFinding, finding, draft->findings)
        if (finding->level == WT_PROBLEM && g_str_equal(finding->kind, kind))
            count += finding->count;
    return count;
}

bool wt_draft_has_problem(const WtDraft *draft)
{
    WT_EACH(const WtFinding, finding, draft->findings)
        if (finding->level == WT_PROBLEM && finding->count)
            return true;
    return false;
}

/* A lost page explains everything, and what the page did explains a failed step or expectation. */
static int rank(const WtFinding *finding)
{
    switch (finding->cause) {
    case WT_CAUSE_TOOL:
    case WT_CAUSE_CRASH:
    case WT_CAUSE_UNREACHABLE:
    case WT_CAUSE_DOWNLOAD:
        return -1;
    case WT_CAUSE_STEP:
    case WT_CAUSE_COVERED:
        return WT_KIND_COUNT + 1;
    case WT_CAUSE_EXPECTATION:
        return WT_KIND_COUNT + 2;
    default:
        break;
    }
    int kind = 0;
    while (kind < WT_KIND_COUNT && !g_str_equal(finding->kind, wt_kinds[kind].name))
        kind++;
    return kind;
}

static int by_rank(const void *left, const void *right)
{
    return rank(*(WtFinding *const *)left) - rank(*(WtFinding *const *)right);
}

void wt_draft_order_findings(WtDraft *draft)
{
    WT_EACH(WtFinding, finding, draft->findings)
        wt_finding_take_place(finding, finding->origin);
    g_ptr_array_sort(draft->findings, by_rank); /* stable */
}
