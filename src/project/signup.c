#include "project/signup.h"

#include "base/list.h"

WtJourney *wt_signup_load(const WtProject *project, GError **error)
{
    g_autofree char *path = wt_journey_path(project, WT_SIGNUP_JOURNEY, NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        wt_fail(error, WT_ERROR_USAGE,
                "create-account replays the journey \"" WT_SIGNUP_JOURNEY "\", and there is none. "
                "Write %s so that it signs up with {{inbox_address}} and {{created_password}}",
                path);
        return NULL;
    }
    g_autoptr(WtJourney) journey = wt_journey_read(path, error);
    if (journey && wt_flow_has_step(journey->flow, "create-account")) {
        wt_json_file_fail(journey->file, journey->file->json, error,
                          "this journey cannot use create-account, since that step replays it");
        return NULL;
    }
    /* Its steps run inside another flow, and so take their `vars` with them. */
    const cJSON *vars = journey ? wt_json_get(journey->flow->extra, "vars") : NULL;
    WT_EACH(WtStep, step, vars ? journey->flow->steps : NULL)
        if (!step->from)
            step->from = wt_json_new("{scope:{vars:%j}}", vars);
    return g_steal_pointer(&journey);
}
