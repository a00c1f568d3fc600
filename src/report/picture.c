#include "report/picture.h"

const char *wt_picture_choose(const WtResult *run)
{
    const cJSON *json = wt_result_get_json(run);
    WT_JSON_EACH(step, wt_json_get(json, "steps"))
        if (!wt_json_true(step, "ok") && wt_json_string(step, "screenshot"))
            return wt_json_string(step, "screenshot");
    const char *last = wt_json_string(json, "final.screenshot");
    return last ? last : wt_json_string(json, "initial.screenshot");
}

char *wt_picture_find_failure(const WtResult *result)
{
    const cJSON *json = wt_result_get_json(result);
    const char *picture = wt_result_is_ok(result) ? NULL : wt_picture_choose(result);
    WT_JSON_EACH(entry, wt_json_get(json, "entries"))
        if (!picture && wt_json_is(entry, "outcome", "failed"))
            picture = wt_json_string(entry, "screenshot");
    return picture ? g_canonicalize_filename(picture, wt_json_text(json, "runDir")) : NULL;
}
