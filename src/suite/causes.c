#include "suite/causes.h"

#include "base/list.h"
#include "base/url.h"
#include "result/finding.h"

typedef struct {
    const cJSON *finding;
    GArray *entries; /* of int */
} Cause;

static void cause_free(void *data)
{
    Cause *cause = data;
    g_array_unref(cause->entries);
    g_free(cause);
}

/* Ten pages that each answer 404 have one cause, so a page's own address is no part of the key. */
static char *key_of(const cJSON *finding, const cJSON *entry)
{
    GString *key = g_string_new(NULL);
    const char *url = wt_json_text(entry, "finalUrl");
    const char *own[] = { wt_json_text(entry, "name"), url, wt_url_shorten(url, url), NULL };
    g_auto(GStrv) words = g_strsplit(wt_json_text(finding, "message"), " ", 0);
    for (char **word = words; *word; word++) {
        g_autofree char *bare = g_strndup(*word, strlen(*word) - g_str_has_suffix(*word, ":"));
        if (!wt_json_is(entry, "kind", "page") || !g_strv_contains(own, bare))
            g_string_append_printf(key, "%s ", *word);
    }
    g_string_append_printf(key, "\n%s\n%s:%d", wt_json_text(finding, "kind"),
                           wt_json_text(finding, "source.file"),
                           wt_json_int(finding, "source.line"));
    return g_string_free(key, FALSE);
}

static int by_spread(const void *left, const void *right)
{
    return (int)(*(Cause *const *)right)->entries->len - (int)(*(Cause *const *)left)->entries->len;
}

static bool counts(const cJSON *finding, const cJSON *entry, bool failures)
{
    /* A line that one entry did not run may have run in another; the suite says so itself. */
    return failures ? wt_json_is(entry, "outcome", "failed")
                    : !wt_json_is(finding, "kind", "unrun-changes");
}

static cJSON *group(const cJSON *suite, bool failures)
{
    g_autoptr(GPtrArray) causes = g_ptr_array_new_with_free_func(cause_free);
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    int position = -1;
    WT_JSON_EACH(entry, wt_json_get(suite, "entries")) {
        position++;
        WT_JSON_EACH(finding, wt_json_findings(entry, failures ? WT_PROBLEM : WT_WARNING)) {
            if (!counts(finding, entry, failures))
                continue;
            g_autofree char *key = key_of(finding, entry);
            Cause *cause = g_hash_table_lookup(by_key, key);
            if (!cause) {
                cause = g_new(Cause, 1);
                *cause = (Cause){ finding, g_array_new(FALSE, FALSE, sizeof(int)) };
                g_ptr_array_add(causes, cause);
                g_hash_table_insert(by_key, g_steal_pointer(&key), cause);
            }
            GArray *entries = cause->entries;
            if (!entries->len || g_array_index(entries, int, entries->len - 1) != position)
                g_array_append_val(entries, position);
        }
    }
    g_ptr_array_sort(causes, by_spread); /* stable */
    cJSON *list = cJSON_CreateArray();
    WT_EACH(Cause, cause, causes)
        wt_json_set(
            wt_json_push(list, "%j", cause->finding), "{entries:%J}",
            cJSON_CreateIntArray(&g_array_index(cause->entries, int, 0), (int)cause->entries->len));
    return list;
}

void wt_causes_group(cJSON *suite)
{
    wt_json_set(suite, "{failureCauses:%J,warningCauses:%J}", group(suite, true),
                group(suite, false));
}
