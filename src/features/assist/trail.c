#include "features/assist/trail.h"

#include "run/request_kind.h"

static int count_writes(WtRun *run)
{
    int count = 0;
    WT_JSON_EACH(entry, wt_json_get(wt_run_get_result(run), "network.entries"))
        count += wt_method_writes(wt_json_text(entry, "method"));
    return count;
}

void wt_trail_add(cJSON *trail, WtRun *run, const WtView *view, const cJSON *steps)
{
    g_autofree char *digest = wt_view_digest(view);
    wt_json_push(trail, "{digest:%s,writes:%d,steps:%d}", digest, count_writes(run),
                 cJSON_GetArraySize(steps));
}

static void shorten(cJSON *array, int length)
{
    for (int i = cJSON_GetArraySize(array) - 1; i >= length; i--)
        cJSON_DeleteItemFromArray(array, i);
}

int wt_trail_cut_loop(cJSON *trail, cJSON *steps)
{
    int last = cJSON_GetArraySize(trail) - 1;
    const cJSON *now = cJSON_GetArrayItem(trail, last);
    /* The latest match counts, since a step before it may have had an effect that does not show. */
    for (int i = last - 1; i >= 0; i--) {
        const cJSON *then = cJSON_GetArrayItem(trail, i);
        int dropped = wt_json_int(now, "steps") - wt_json_int(then, "steps");
        if (!dropped || !wt_json_is(then, "digest", wt_json_text(now, "digest")) ||
            wt_json_int(then, "writes") != wt_json_int(now, "writes"))
            continue;
        shorten(steps, wt_json_int(then, "steps"));
        shorten(trail, i + 1);
        return dropped;
    }
    return 0;
}
