#include "suite/rates.h"

void wt_rates_add(cJSON *suite)
{
    g_autoptr(GHashTable) rates = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    WT_JSON_EACH(entry, wt_json_get(suite, "entries")) {
        const char *name = wt_json_string(entry, "repeat.of");
        if (!name || wt_json_is(entry, "outcome", "skipped"))
            continue;
        g_autofree char *key = g_strconcat(name, "\n", wt_json_text(entry, "device"), NULL);
        cJSON *rate = g_hash_table_lookup(rates, key);
        if (!rate) {
            rate = wt_json_push(wt_json_ensure_array(suite, "passRates"), "{name:%s,device?:%s}",
                                name, wt_json_string(entry, "device"));
            g_hash_table_insert(rates, g_steal_pointer(&key), rate);
        }
        /* A run that passed only on a retry is what a pass rate is there to show. */
        wt_json_set(rate, "{passed:%d,runs:%d}",
                    wt_json_int(rate, "passed") + wt_json_is(entry, "outcome", "passed"),
                    wt_json_int(rate, "runs") + 1);
    }
}
