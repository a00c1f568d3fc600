#include "features/map/routes.h"

#include "base/list.h"
#include "flow/route.h"

static const char *const types[] = { "home", "list",   "detail",  "form",
                                     "auth", "search", "content", "error" };

static bool has_long_form(const cJSON *page)
{
    WT_JSON_EACH(form, wt_json_get(page, "forms"))
        if (cJSON_GetArraySize(wt_json_get(form, "fields")) >= 2)
            return true;
    return false;
}

const char *wt_map_classify(const cJSON *page, const char *home)
{
    const char *path = wt_json_text(page, "path");
    const char *template = wt_json_text(page, "template");
    int status = wt_json_int(page, "status");
    g_autofree char *root = wt_route_template(home);
    if (!status || status >= 400)
        return "error";
    if (g_str_equal(template, "/") || g_str_equal(template, root))
        return "home";
    if (wt_json_int(page, "passwordFields") ||
        wt_route_has_segment(path,
                             WT_ROUTE_SIGN_IN "|" WT_ROUTE_SIGN_UP "|auth|forgot|password|reset"))
        return "auth";
    if (wt_json_int(page, "searchInputs") || wt_route_has_segment(path, "search") ||
        g_regex_match_simple("[?&](q|query|s|search)=", path, 0, 0))
        return "search";
    if (wt_json_int(page, "cardLinkCount") >= 3)
        return "list";
    if (has_long_form(page))
        return "form";
    return strstr(template, "/:id") ? "detail" : "content";
}

static int trouble_of(const cJSON *page)
{
    return 4 * wt_json_is(page, "type", "error") + 2 * !wt_json_true(page, "ok") +
           wt_route_met_sign_in(wt_json_text(page, "url"), wt_json_text(page, "finalUrl"));
}

static bool represents_better(const cJSON *page, const cJSON *other)
{
    if (trouble_of(page) != trouble_of(other))
        return trouble_of(page) < trouble_of(other);
    return strlen(wt_json_text(page, "path")) < strlen(wt_json_text(other, "path"));
}

static cJSON *describe_group(const GPtrArray *pages)
{
    const cJSON *best = pages->pdata[0];
    cJSON *paths = cJSON_CreateArray();
    WT_EACH(const cJSON, page, pages) {
        wt_json_push(paths, "%s", wt_json_text(page, "path"));
        if (represents_better(page, best))
            best = page;
    }
    return wt_json_new(
        "{template:%s,type:%s,count:%d,representative:%s,url:%s,pack?:%s,ok:%b,paths:%J}",
        wt_json_text(best, "template"), wt_json_text(best, "type"), (int)pages->len,
        wt_json_text(best, "path"), wt_json_text(best, "url"), wt_json_string(best, "pack"),
        wt_json_true(best, "ok"), paths);
}

static int rank_of(const cJSON *group)
{
    int rank = 0;
    while (rank < (int)G_N_ELEMENTS(types) && !wt_json_is(group, "type", types[rank]))
        rank++;
    return rank;
}

static int by_type_then_template(const void *left, const void *right)
{
    const cJSON *one = *(cJSON *const *)left;
    const cJSON *other = *(cJSON *const *)right;
    int order = rank_of(one) - rank_of(other);
    return order ? order : strcmp(wt_json_text(one, "template"), wt_json_text(other, "template"));
}

cJSON *wt_map_group(const cJSON *pages)
{
    g_autoptr(GHashTable) by_template =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    WT_JSON_EACH(page, pages) {
        char *template = (char *)wt_json_text(page, "template");
        if (!g_hash_table_contains(by_template, template))
            g_hash_table_insert(by_template, template, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(by_template, template), page);
    }
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    GHashTableIter each;
    g_hash_table_iter_init(&each, by_template);
    for (void *members; g_hash_table_iter_next(&each, NULL, &members);)
        g_ptr_array_add(sorted, describe_group(members));
    g_ptr_array_sort(sorted, by_type_then_template);
    cJSON *groups = cJSON_CreateArray();
    WT_EACH(cJSON, group, sorted)
        cJSON_AddItemToArray(groups, group);
    return groups;
}
