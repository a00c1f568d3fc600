#include "features/compare/facts.h"

#include "base/list.h"
#include "base/text.h"
#include "base/url.h"
#include "features/compare/inventory.h"
#include "flow/policy.h"
#include "result/finding.h"

#define LIST_LIMIT 200

static GHashTable *string_set_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

/* A run's own origin can have any port, and Vite stamps each edited module's URL with the time. */
static char *lasting_part(const char *message, const cJSON *result)
{
    g_autofree char *origin = wt_url_origin(wt_json_text(result, "requestedUrl"));
    g_autoptr(GString) text = g_string_new_len(message, (gssize)strcspn(message, "\n"));
    if (origin)
        g_string_replace(text, origin, "", 0);
    for (const char *stamp; (stamp = strstr(text->str, "?t="));)
        g_string_erase(text, stamp - text->str, (gssize)(3 + strspn(stamp + 3, G_CSET_DIGITS)));
    return wt_text_line(text->str, 300);
}

typedef struct {
    const cJSON *result;
    cJSON *list; /* of {kind, message, step?, check?} */
    GHashTable *keys;
} Errors;

static void errors_clear(Errors *errors)
{
    cJSON_Delete(errors->list);
    g_hash_table_unref(errors->keys);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Errors, errors_clear)

static char *error_key(const cJSON *error)
{
    const char *check = wt_json_string(error, "check");
    return g_strconcat(wt_json_text(error, "kind"), " ",
                       check ? check : wt_json_text(error, "message"), NULL);
}

static void add_error(Errors *errors, const char *kind, const char *message, int step,
                      const char *check)
{
    g_autofree char *lasting = lasting_part(message, errors->result);
    g_autoptr(cJSON) error =
        wt_json_new("{kind:%s,message:%s,step:%d,check?:%s}", kind, lasting, step, check);
    if (g_hash_table_add(errors->keys, error_key(error)))
        cJSON_AddItemToArray(errors->list, g_steal_pointer(&error));
}

static void add_failed_checks(Errors *errors, const char *list, const char *kind, const char *why)
{
    WT_JSON_EACH(check, wt_json_get(errors->result, list)) {
        if (wt_json_true(check, "ok") || wt_json_true(check, "skipped") ||
            wt_json_true(check, "optional"))
            continue;
        const char *text = wt_json_text(check, "text");
        g_autofree char *message = g_strconcat(text, " ", wt_json_text(check, why), NULL);
        add_error(errors, kind, message, 0, text);
    }
}

static bool is_kind(const cJSON *problem, WtKind kind)
{
    return wt_json_is(problem, "kind", wt_kinds[kind].name);
}

/* Whether the logs, the failed checks or the requests tell of this problem already. */
static bool is_compared_elsewhere(const cJSON *problem)
{
    static const WtKind logged[] = {
        WT_KIND_PAGE_ERRORS,  WT_KIND_CAUGHT_ERRORS, WT_KIND_LATE_ERRORS, WT_KIND_CONSOLE_ERRORS,
        WT_KIND_DOCUMENT_4XX, WT_KIND_HTTP_4XX,      WT_KIND_HTTP_5XX,    WT_KIND_FAILED_REQUESTS,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(logged); i++)
        if (is_kind(problem, logged[i]))
            return true;
    WtCause cause = wt_json_finding_cause(problem);
    return cause == WT_CAUSE_STEP || cause == WT_CAUSE_EXPECTATION;
}

/* Whether a run with this problem never ran the app's page to its end. */
static bool kept_page_from_running(const cJSON *problem)
{
    WtCause cause = wt_json_finding_cause(problem);
    return cause == WT_CAUSE_TOOL || cause == WT_CAUSE_CRASH || cause == WT_CAUSE_UNREACHABLE ||
           cause == WT_CAUSE_SETUP || is_kind(problem, WT_KIND_BUILD_ERRORS) ||
           is_kind(problem, WT_KIND_DOCUMENT_4XX) || is_kind(problem, WT_KIND_WRONG_PAGE) ||
           is_kind(problem, WT_KIND_MISSING_CODE);
}

static Errors list_errors(const cJSON *result)
{
    Errors errors = { result, cJSON_CreateArray(), string_set_new() };
    WT_JSON_EACH(error, wt_json_get(result, "pageErrors"))
        add_error(&errors, wt_kinds[WT_KIND_PAGE_ERRORS].name, wt_json_text(error, "message"),
                  wt_json_int(error, "step"), NULL);
    add_failed_checks(&errors, "steps", "step", "error");
    add_failed_checks(&errors, "expectations", "expectation", "detail");
    WT_JSON_EACH(entry, wt_json_get(result, "console.entries")) {
        /* The browser's echo of a failed request is among the requests. */
        if (wt_json_is(entry, "type", "error") &&
            !g_str_has_prefix(wt_json_text(entry, "text"), "Failed to load resource"))
            add_error(&errors, wt_kinds[WT_KIND_CONSOLE_ERRORS].name, wt_json_text(entry, "text"),
                      wt_json_int(entry, "step"), NULL);
    }
    WT_JSON_EACH(problem, wt_json_findings(result, WT_PROBLEM))
        if (!is_compared_elsewhere(problem))
            add_error(&errors, wt_json_text(problem, "kind"), wt_json_text(problem, "message"),
                      wt_json_int(problem, "step"), NULL);
    return errors;
}

static bool passed(const cJSON *checks, const char *text)
{
    WT_JSON_EACH(check, checks)
        if (wt_json_is(check, "text", text) && wt_json_true(check, "ok") &&
            !wt_json_true(check, "skipped"))
            return true;
    return false;
}

/* Whether the later run did again what brought the error on. */
static bool tried_again(const cJSON *error, const cJSON *before, const cJSON *after)
{
    WT_JSON_EACH(problem, wt_json_findings(after, WT_PROBLEM))
        if (kept_page_from_running(problem))
            return false;
    const char *check = wt_json_string(error, "check");
    if (check)
        return passed(
            wt_json_get(after, wt_json_is(error, "kind", "step") ? "steps" : "expectations"),
            check);
    WT_JSON_EACH(step, wt_json_get(before, "steps"))
        if (wt_json_int(step, "index") == wt_json_int(error, "step"))
            return passed(wt_json_get(after, "steps"), wt_json_text(step, "text"));
    return !wt_json_true(after, "interrupted");
}

/* Those of errors that others lacks; with `later`, only those that it gave a chance to happen. */
static cJSON *subtract(const Errors *errors, const Errors *others, const cJSON *later)
{
    cJSON *list = cJSON_CreateArray();
    int count = 0;
    WT_JSON_EACH(error, errors->list) {
        g_autofree char *key = error_key(error);
        if (count < LIST_LIMIT && !g_hash_table_contains(others->keys, key) &&
            (!later || tried_again(error, errors->result, later))) {
            wt_json_push(list, "{kind:%s,message:%s}", wt_json_text(error, "kind"),
                         wt_json_text(error, "message"));
            count++;
        }
    }
    return list;
}

cJSON *wt_facts_compare_errors(const cJSON *before, const cJSON *after)
{
    g_auto(Errors) old = list_errors(before);
    g_auto(Errors) new = list_errors(after);
    return wt_json_new("{new:%J,fixed:%J}", subtract(&new, &old, NULL),
                       subtract(&old, &new, after));
}

typedef struct {
    GPtrArray *statuses[2]; /* before and after: distinct strings */
    bool failed;
} Request;

static void request_free(void *data)
{
    Request *request = data;
    g_ptr_array_unref(request->statuses[0]);
    g_ptr_array_unref(request->statuses[1]);
    g_free(request);
}

static int compare_keys(const void *left, const void *right, void *data G_GNUC_UNUSED)
{
    return strcmp(left, right);
}

static int compare_slots(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

/* By method and path: a query often holds a time or a token. */
static void add_requests(GTree *requests, const cJSON *result, int side)
{
    WT_JSON_EACH(entry, wt_json_get(result, "network.entries")) {
        int code = wt_json_int(entry, "status");
        const char *failure = wt_json_string(entry, "failureText");
        /* Whether the page moves on before an answer comes is a matter of chance. */
        if (!code && (!failure || strstr(failure, "ERR_ABORTED")))
            continue;
        const char *url =
            wt_url_shorten(wt_json_text(entry, "url"), wt_json_text(result, "requestedUrl"));
        g_autofree char *key = g_strdup_printf("%s %.*s", wt_json_text(entry, "method"),
                                               (int)MIN(strcspn(url, "?#"), G_MAXINT), url);
        Request *request = g_tree_lookup(requests, key);
        if (!request) {
            request = g_new(Request, 1);
            *request =
                (Request){ .statuses = { g_ptr_array_new_null_terminated(1, g_free, TRUE),
                                         g_ptr_array_new_null_terminated(1, g_free, TRUE) } };
            g_tree_insert(requests, g_steal_pointer(&key), request);
        }
        request->failed |= !code || code >= 400;
        g_autofree char *status =
            code ? g_strdup_printf("%d", code == 304 ? 200 : code) : g_strdup(failure);
        if (!g_ptr_array_find_with_equal_func(request->statuses[side], status, g_str_equal, NULL))
            g_ptr_array_add(request->statuses[side], g_steal_pointer(&status));
    }
}

static char *join_statuses(GPtrArray *statuses)
{
    g_ptr_array_sort(statuses, compare_slots);
    return statuses->len ? g_strjoinv(", ", (char **)statuses->pdata) : NULL;
}

static gboolean add_change(void *key, void *value, void *list)
{
    Request *request = value;
    g_autofree char *before = join_statuses(request->statuses[0]);
    g_autofree char *after = join_statuses(request->statuses[1]);
    /* A run keeps an image's or a script's request only if it failed. */
    if (g_strcmp0(before, after) != 0 && (request->failed || (before && after)))
        wt_json_push(list, "{request:%s,before:%s,after:%s}", (const char *)key, before, after);
    return cJSON_GetArraySize(list) == LIST_LIMIT;
}

cJSON *wt_facts_compare_requests(const cJSON *before, const cJSON *after)
{
    g_autoptr(GTree) requests = g_tree_new_full(compare_keys, NULL, g_free, request_free);
    add_requests(requests, before, 0);
    add_requests(requests, after, 1);
    cJSON *list = cJSON_CreateArray();
    g_tree_foreach(requests, add_change, list);
    return list;
}

static bool is_masked(const cJSON *item, const cJSON *inventory)
{
    WtRect box = wt_inventory_read_box(wt_json_get(item, "box"));
    int x = box.x + box.width / 2;
    int y = box.y + box.height / 2;
    WT_JSON_EACH(each, wt_json_get(inventory, "masks")) {
        WtRect mask = wt_inventory_read_box(each);
        if (x >= mask.x && x < mask.x + mask.width && y >= mask.y && y < mask.y + mask.height &&
            box.width <= mask.width * 2 && box.height <= mask.height * 2)
            return true;
    }
    return false;
}

/* The items of one whose text other lacks, or has fewer times. Text that only moved is no change.
 */
static GPtrArray *surplus(const cJSON *one, const cJSON *other)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    WT_JSON_EACH(item, wt_json_get(other, "items")) {
        char *text = (char *)wt_json_text(item, "text");
        g_hash_table_insert(
            counts, text, GINT_TO_POINTER(GPOINTER_TO_INT(g_hash_table_lookup(counts, text)) + 1));
    }
    GPtrArray *items = g_ptr_array_new();
    WT_JSON_EACH(item, wt_json_get(one, "items")) {
        char *text = (char *)wt_json_text(item, "text");
        int left = GPOINTER_TO_INT(g_hash_table_lookup(counts, text));
        if (left)
            g_hash_table_insert(counts, text, GINT_TO_POINTER(left - 1));
        else if (*text && items->len < LIST_LIMIT && !is_masked(item, one) &&
                 !is_masked(item, other))
            g_ptr_array_add(items, item);
    }
    return items;
}

static gboolean same_element(const void *one, const void *other)
{
    return wt_json_is(one, "element", wt_json_string(other, "element"));
}

cJSON *wt_facts_compare_text(const cJSON *before, const cJSON *after)
{
    g_autoptr(GPtrArray) gone = surplus(before, after);
    g_autoptr(GPtrArray) come = surplus(after, before);
    cJSON *list = cJSON_CreateArray();
    WT_EACH(cJSON, item, come) {
        guint at;
        const cJSON *old = g_ptr_array_find_with_equal_func(gone, item, same_element, &at)
                               ? g_ptr_array_steal_index(gone, at)
                               : NULL;
        wt_json_push(list, "{element:%s,before?:%s,after:%s}", wt_json_text(item, "element"),
                     wt_json_string(old, "text"), wt_json_text(item, "text"));
    }
    WT_EACH(cJSON, item, gone)
        wt_json_push(list, "{element:%s,before:%s}", wt_json_text(item, "element"),
                     wt_json_text(item, "text"));
    return list;
}
